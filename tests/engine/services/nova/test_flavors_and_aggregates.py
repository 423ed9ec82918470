"""Cases for flavors and host aggregates that test_life_cycle.py lacks, on local and real clouds."""

from bench import hot, resource
from checked_apply import apply_and_check


def test_a_flavor_is_replaced_under_its_name_and_an_aggregate_changes_hosts(world):
    cloud = world.behind_its_back
    for ram, host in zip((256, 512), cloud.search("host"), strict=False):
        resources = {
            "flavor": resource("Nova::Flavor", name="contract", ram=ram, vcpus=1),
            "rack": resource("Nova::HostAggregate", name="rack", hosts=[host["name"]]),
        }
        apply_and_check(world, hot(resources))
        assert cloud.read("aggregate", world.ids()["rack"])["hosts"] == [host["name"]]
    assert cloud.lookup("flavor", "contract")["ram"] == 512


def test_a_flavor_that_somebody_recreated_with_the_same_id_is_left_alone(world):
    sizes = {"ram": 512, "vcpus": 1, "disk": 1}
    apply_and_check(
        world, hot({"flavor": resource("Nova::Flavor", name="given", flavorid="77", **sizes)})
    )
    world.remove("flavor", "77")
    world.make("flavor", id="77", name="given", **sizes)
    assert not world.run_check().succeeded
    world.delete()
    assert world.behind_its_back.read("flavor", "77")
