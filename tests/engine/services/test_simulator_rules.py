"""What the simulators refuse and allow. Where it can, a test also asks the real services."""

import itertools
from contextlib import contextmanager

import pytest
from bench import group, hot, ref, resource, server

from stackview.engine.clouds.simulated.copies import CloudCopy
from stackview.engine.model.errors import CloudError


def failure(world, resources, name="s"):
    """Apply a template even if it does not fit, and return why it failed."""
    return world.run(world.preview(hot(resources), name=name), force=True).failure.reason


def network(world, cidr="10.8.0.0/29", **fields):
    net = world.make("network", name="small", **fields)
    return net, world.make("subnet", network_id=net["id"], cidr=cidr, ip_version=4)


def refusal(world, kind, **fields):
    with pytest.raises(CloudError) as raised:
        world.make(kind, **fields)
    return raised.value


def boot(world, **fields):
    ids = {
        "flavorRef": world.id_of("flavor", "m1.tiny"),
        "imageRef": world.id_of("image", "cirros"),
    }
    return {"name": "vm", "networks": "none", **ids, **fields}


def test_a_subnet_runs_out(world):
    net, _ = network(world)
    ports = [world.make("port", network_id=net["id"])["id"] for _ in range(5)]
    error = refusal(world, "port", network_id=net["id"])
    if not world.is_real:
        assert "all 5 are taken" in str(error) and "10.8.0." not in str(error)
        assert sorted(error.holders) == sorted(ports)


def test_a_fixed_address_that_is_taken_or_outside_the_range(world):
    net, subnet = network(world)

    def port(address, **more):
        return {"network_id": net["id"], "fixed_ips": [{"ip_address": address, **more}]}

    holder = world.make("port", **port("10.8.0.3"))
    taken = refusal(world, "port", **port("10.8.0.3"))
    assert "10.8.0.3" in str(taken) and (world.is_real or taken.holders == (holder["id"],))
    for fields in (port("10.8.0.9"), port("10.8.0.9", subnet_id=subnet["id"])):
        text = str(refusal(world, "port", **fields))
        assert "10.8.0.9" in text and (
            world.is_real or (subnet["id"] in text and "/29" not in text)
        )


def test_which_rules_are_duplicates(world):
    firewall = world.make("security_group", name="firewall")

    def rule(**fields):
        ours = {"security_group_id": firewall["id"], "direction": "ingress", "ethertype": "IPv4"}
        return ours | {"protocol": "tcp", **fields}

    first = world.make("security_group_rule", **rule())
    for same in (
        rule(description="other"),
        rule(protocol="6", remote_ip_prefix="0.0.0.0/0"),
        rule(port_range_min=1, port_range_max=65535),
    ):
        error = refusal(world, "security_group_rule", **same)
        assert first["id"] in (str(error) if world.is_real else error.holders)
    world.make("security_group_rule", **rule(remote_ip_prefix="10.0.0.0/24"))
    world.make("security_group_rule", **rule(remote_ip_prefix="10.0.0.1/24"))


def test_a_rule_of_an_older_state_still_has_duplicates(local):
    store = (copy := CloudCopy.of_real(local.behind_its_back)).store
    rule = {"security_group_id": "g", "direction": "egress", "ethertype": "IPv4"}
    store.put({"kind": "security_group", "id": "g", "name": "old"})
    store.put({"kind": "security_group_rule", "id": "r", "name": "", **rule}, ["g"])
    with pytest.raises(CloudError, match="'egress IPv4' already exists") as raised:
        copy.create("security_group_rule", rule, "token")
    assert raised.value.holders == ("r",)


def test_security_groups_need_port_security(world):
    net, _ = network(world, port_security_enabled=False)
    groups = [world.make("security_group", name="firewall")["id"]]
    text = str(refusal(world, "port", network_id=net["id"], security_groups=groups))
    assert world.is_real or ("'firewall'" in text and "off on network 'small'" in text)
    world.make("port", network_id=net["id"], security_groups=groups, port_security_enabled=True)


def test_a_slaac_subnet_is_deleted_under_its_ports(world):
    net, subnet = network(world)
    modes = {"ipv6_address_mode": "slaac", "ipv6_ra_mode": "slaac"}
    slaac = world.make("subnet", network_id=net["id"], cidr="fd00::/64", ip_version=6, **modes)
    port = world.make("port", network_id=net["id"])
    assert len(port["fixed_ips"]) == 2
    world.remove("subnet", slaac["id"])
    (left,) = world.behind_its_back.read("port", port["id"])["fixed_ips"]
    assert left["subnet_id"] == subnet["id"]


def test_a_router_takes_the_first_address_of_an_ipv6_range(world):
    subnet = {"cidr": "fd00::/64", "ip_version": 6, "gateway_ip": "fd00::"}
    resources = {
        "net": resource("Neutron::Net"),
        "subnet": resource("Neutron::Subnet", network=ref("net"), **subnet),
        "router": resource("Neutron::Router"),
        "link": resource("Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")),
    }
    assert world.apply(hot(resources)).status == "CREATE_COMPLETE"


@pytest.mark.parametrize("metadata", [{"app/tier": "web"}, {"größe": "1"}, {"key": "x" * 256}])
def test_metadata_that_nova_refuses(world, metadata):
    text = str(refusal(world, "server", **boot(world, metadata=metadata)))
    assert ("Invalid input" if world.is_real else f"metadata key '{next(iter(metadata))}'") in text


def test_cinder_allows_a_slash_in_a_metadata_key(world):
    world.make("volume", size=1, metadata={"app/tier": "web"})
    assert "app@tier" in str(refusal(world, "volume", size=1, metadata={"app@tier": "web"}))


def test_metadata_is_checked_on_update_and_counted(local):
    local.cloud(quotas={"metadata_items": 1})
    local.apply(hot({"vm": server(metadata={"a b-c_d:e.f": "x" * 255})}))
    assert "'a/b'" in failure(local, {"vm": server(metadata={"a/b": "1"})})
    assert "2 given, 1 allowed" in failure(local, {"vm": server(metadata={"a": "1", "b": "2"})})


def on_volume(flavor, image, size):
    mapping = {"image": image, "volume_size": size}
    return resource("Nova::Server", flavor=flavor, block_device_mapping_v2=[mapping])


def test_a_volume_smaller_than_its_image(bench):
    bench.cloud(images={"big": {"min_disk": 40}})
    mapped = on_volume("m1.tiny", "big", 10)
    for made in (resource("Cinder::Volume", size=10, image="big"), mapped):
        assert "needs a volume of 40 GB, and this has 10" in failure(bench, {"made": made})
    bench.apply(hot({"made": on_volume("m1.tiny", "big", 40)}))


def test_only_an_admin_boots_a_flavor_with_no_disk_from_an_image(bench):
    flavors = {"bare": {"vcpus": 1, "ram": 512}}
    bench.cloud(flavors=flavors)
    bench.apply(hot({"vm": server(flavor="bare")}), name="admins")
    bench.cloud(flavors=flavors, admin=False)
    assert "flavor 'bare' has no disk" in failure(bench, {"vm": server(flavor="bare")})
    bench.apply(hot({"vm": on_volume("bare", "cirros", 1)}))


def test_a_server_must_choose_among_several_networks(bench):
    bench.cloud(networks={name: {"subnets": {name: {"cidr": "10.0.0.0/24"}}} for name in "ab"})
    reason = failure(bench, {"vm": server()})
    assert "names no network" in reason and "'a'" in reason and "'b'" in reason
    bench.apply(hot({"vm": server()}), name="rehearsed", rehearse=True)


def members(count, **policy):
    member = server(flavor="m1.tiny", scheduler_hints={"group": ref("group")})
    return {"group": resource("Nova::ServerGroup", **policy), "members": group(count, member)}


def test_the_quota_of_a_groups_members(local):
    local.cloud(quotas={"server_group_members": 2})
    local.apply(hot(members(2)))
    assert "already has 2 of 2 members" in failure(local, members(3))


def test_a_host_is_free_again_once_a_member_has_gone(local):
    for count in (4, 1, 4):
        local.apply(hot(members(count, policies=["anti-affinity"])))
    assert len({item["host"] for item in local.behind_its_back.search("server")}) == 4
    assert "no valid host" in failure(local, members(5, policies=["anti-affinity"]))


def test_a_server_is_resized_after_its_group_and_its_image_have_gone(local):
    image, policy = local.make("image", name="old"), local.make("server_group", policy="affinity")
    made = {"imageRef": image["id"], "scheduler_hints": {"group": policy["id"]}}
    id = local.make("server", **boot(local, **made))["id"]
    local.remove("image", image["id"])
    local.remove("server_group", policy["id"])
    local.behind_its_back.act(
        "server", id, "resize", {"flavor_id": local.id_of("flavor", "m1.small")}
    )
    assert local.behind_its_back.read("server", id)["flavor"]["name"] == "m1.small"


def test_cinders_quotas_by_type_and_by_volume(local):
    def volumes(**sizes):
        return {n: resource("Cinder::Volume", size=s, volume_type=n[:3]) for n, s in sizes.items()}

    local.cloud(volume_types=["ssd", "hdd"])
    local.apply(hot(volumes(ssd=40, hdd=100)), name="earlier")
    quotas = {"gigabytes_ssd": 50, "volumes_hdd": 1, "per_volume_gigabytes": 100}
    local.cloud(volume_types=["ssd", "hdd"], quotas=quotas)
    assert "gigabytes_ssd: 11 more requested, 40 of 50 used" in failure(local, volumes(ssd=11))
    assert "volumes_hdd" in failure(local, volumes(hdd=1))
    assert "per_volume_gigabytes: 101 requested" in failure(local, volumes(hdd=101))
    local.apply(hot(volumes(ssd=10)))


def test_a_device_name_is_refused_only_if_another_volume_asked_for_it(local):
    id = local.make("server", **boot(local))["id"]
    volumes = [local.make("volume", size=1)["id"] for _ in range(3)]

    def attach(volume, device):
        local.behind_its_back.act(
            "server", id, "attach_volume", {"volume_id": volume, "device": device}
        )

    attach(volumes[0], None)
    attach(volumes[1], "/dev/vdb")
    with pytest.raises(CloudError, match=f"/dev/vdc is in use on .* by volume {volumes[1]}"):
        attach(volumes[2], "/dev/vdc")
    local.remove("server", id)


def test_a_monitor_must_suit_its_pool(local):
    _, subnet = network(local)
    balancer = local.make("loadbalancer", vip_subnet_id=subnet["id"])
    pool = local.make("pool", loadbalancer_id=balancer["id"], protocol="UDP")
    error = refusal(local, "healthmonitor", pool_id=pool["id"], type="PING")
    assert "a UDP pool cannot have a PING monitor" in str(error)


@pytest.mark.sqlite
def test_a_port_costs_sqlite_the_same_however_many_its_network_has(local):
    (net, _), steps = network(local, "10.8.0.0/24"), []

    @contextmanager
    def counting():
        with local.behind_its_back.writing() as connection:
            steps.append(itertools.count())
            driver = connection.connection.driver_connection
            driver.set_progress_handler(lambda: next(steps[-1]) and 0, 1)
            yield connection
            driver.set_progress_handler(None, 1)

    cloud = local.behind_its_back.writing_through(counting)
    ports = [cloud.create("port", {"network_id": net["id"]}, str(n)) for n in range(40)]
    assert next(steps[-1]) < 1.1 * next(steps[3])
    for port in ports:
        local.remove("port", port["id"])
