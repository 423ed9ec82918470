"""The three-tier sample is created, updated and deleted, locally and as a plain member."""

from bench import actions

from stackview.engine import Inputs
from stackview.tui.samples import sample


def three_tier(**parameters):
    small = {"db_flavor": "m1.small", "web_flavor": "m1.tiny", "db_size": "1"}
    return Inputs(sample("templates/three-tier.yaml"), parameters=small | parameters)


def test_the_balancer_follows_the_web_servers(as_member):
    world, engine, cloud = as_member, as_member.engine, as_member.behind_its_back

    def apply(**parameters):
        outputs = world.complete(engine.preview("s", three_tier(**parameters))).outputs
        members = cloud.search("member", pool_id=world.ids()["pool"])
        assert sorted(member["address"] for member in members) == sorted(outputs["web_addresses"])
        assert len(members) == int(parameters["web_count"])
        assert actions(engine.preview("s", three_tier(**parameters), refresh=True)) == {}
        return outputs["site_address"], world.ids()

    before = world.objects("loadbalancer", "server", "volume", "port", "network")
    site, first = apply(web_count="1")
    assert site == cloud.read("loadbalancer", first["balancer"])["vip_address"]
    same_site, grown = apply(web_count="2", release="v2")
    assert same_site == site and {path for path in first if first[path] != grown[path]} == {"app"}
    assert apply(web_count="1", release="v2") == (site, first | {"app": grown["app"]})
    assert world.run_check().succeeded

    world.delete()
    assert world.objects("loadbalancer", "server", "volume", "port", "network") == before
