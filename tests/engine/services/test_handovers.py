"""A port, an address, a rule or a volume moves between resources within one update."""

import pytest
from bench import Bench, actions, attr, change_of, hot, probe, ref, resource, server
from checked_apply import apply_and_check
from kill_support import kills
from sample_stacks import SSH, copy_state, count_by_kind

from stackview.engine import InvalidInput

PORT = resource("Neutron::Port", network="private")
NO_NETWORK = [{"allocate_network": "none"}]


def floating(**more):
    return resource("Neutron::FloatingIP", floating_network="public", **more)


def association(address="fip", port="port"):
    ends = {"floatingip_id": ref(address), "port_id": ref(port)}
    return resource("Neutron::FloatingIPAssociation", **ends)


def attachment(volume="data", **more):
    ends = {"instance_uuid": ref("srv"), "volume_id": ref(volume)}
    return resource("Cinder::VolumeAttachment", **ends, **more)


def on_port(port, **more):
    return server(flavor="m1.tiny", networks=[{"port": ref(port)}], **more)


def fixed(address):
    return resource("Neutron::Port", network="private", fixed_ips=[{"ip_address": address}])


def mapping(**more):
    devices = [{"volume_id": ref("data"), "boot_index": -1, **more}]
    return server(networks=NO_NETWORK, block_device_mapping_v2=devices)


def booted(user_data, *disks, **more):
    devices = [{"volume_id": ref("root"), "delete_on_termination": True}, *disks]
    given = {"flavor": "m1.tiny", "networks": [{"network": "private"}], "user_data": user_data}
    return resource("Nova::Server", block_device_mapping_v2=devices, **given, **more)


ROOT = {"root": resource("Cinder::Volume", size=1, image="cirros")}
DATA = {"data": resource("Cinder::Volume", size=1)}
OWN_VOLUME = {"image": "cirros", "volume_size": 1, "boot_index": -1}
TWO_PORTS = {"p": PORT, "q": PORT}
ATTACHED = {**DATA, "srv": server(networks=NO_NETWORK), "link": attachment()}
# Each move goes from the first template to the second, and back.
MOVES = {
    "binding": (
        {"port": PORT, "fip": floating(), "link": association()},
        {"port": PORT, "fip": floating(port_id=ref("port"))},
    ),
    "other floating IP": (
        {"port": PORT, "fip": floating(), "spare": floating(), "link": association()},
        {"port": PORT, "fip": floating(), "spare": floating(port_id=ref("port"))},
    ),
    "floating IPs swapped": tuple(
        {**TWO_PORTS, "a": floating(port_id=ref(a)), "b": floating(port_id=ref(b))}
        for a, b in ("pq", "qp")
    ),
    "rule": (
        {"sg": resource("Neutron::SecurityGroup", rules=[SSH])},
        {
            "sg": resource("Neutron::SecurityGroup"),
            "ssh": resource("Neutron::SecurityGroupRule", security_group=ref("sg"), **SSH),
        },
    ),
    "volume": ({**DATA, "srv": mapping()}, ATTACHED),
    "flagged volume": ({**DATA, "srv": mapping(delete_on_termination=True)}, ATTACHED),
    "devices swapped": tuple(
        {
            **ATTACHED,
            "logs": DATA["data"],
            "link": attachment(mountpoint=f"/dev/vd{a}"),
            "other": attachment("logs", mountpoint=f"/dev/vd{b}"),
        }
        for a, b in ("bc", "cb")
    ),
    "ports swapped": tuple(
        {**TWO_PORTS, "a": on_port(a), "b": on_port(b, _depends_on="a")} for a, b in ("pq", "qp")
    ),
    "addresses swapped": tuple(
        {"a": fixed(f"10.0.0.{a}"), "b": fixed(f"10.0.0.{b}")} for a, b in ((50, 60), (60, 50))
    ),
    "boot volume": tuple({**ROOT, **DATA, "srv": booted(v), "link": attachment()} for v in "ab"),
}
BOTH_WAYS = [
    pytest.param(*pair[::way], id=f"{name}-{'forth' if way > 0 else 'back'}")
    for name, pair in MOVES.items()
    for way in ((1,) if name.endswith(("swapped", "boot volume")) else (1, -1))
]

BALANCER = resource("Octavia::LoadBalancer", vip_subnet="private-subnet", vip_address="10.0.0.50")
POOL = {
    "lb": BALANCER,
    "pool": resource(
        "Octavia::Pool", loadbalancer=ref("lb"), protocol="HTTP", lb_algorithm="ROUND_ROBIN"
    ),
}


def members(*hosts):
    given = {"pool": ref("pool"), "protocol_port": 80}
    return POOL | {
        f"m{n}": resource("Octavia::PoolMember", address=f"10.0.0.{host}", **given)
        for n, host in enumerate(hosts)
    }


def gateway(host):
    given = {"network": "public", "external_fixed_ips": [{"ip_address": f"203.0.113.{host}"}]}
    return resource("Neutron::Router", external_gateway_info=given)


def on_private(*others, user_data="a", **entry):
    networks = [{"network": "private", **entry}, *others]
    return server(flavor="m1.tiny", networks=networks, user_data=user_data)


# The address that the local cloud chooses first.
CHOSEN = "10.0.0.2"
ONE_WAY_MOVES = {
    "port to balancer": ({"p": fixed("10.0.0.50")}, POOL),
    "gateway to floating IP": (
        {"r": gateway(50)},
        {"f": floating(floating_ip_address="203.0.113.50"), "r": gateway(51)},
    ),
    "gateways swapped": (
        {"a": gateway(50), "b": gateway(51)},
        {"a": gateway(51), "b": gateway(50)},
    ),
    "members shifted": (members(5, 6, 7), members(6, 7)),
    "chosen for a port": ({"a": PORT}, {"a": fixed("10.0.0.9"), "b": fixed(CHOSEN)}),
    "chosen for a server": (
        {"srv": on_private()},
        {"p": fixed(CHOSEN), "srv": on_port("p", user_data="a")},
    ),
    "pinned in a replacement": (
        {"srv": on_private()},
        {"srv": on_private(user_data="b", fixed_ip=CHOSEN)},
    ),
}


def assert_matches(bench, resources):
    assert bench.run_check().succeeded
    assert actions(bench.preview(hot(resources), refresh=True)) == {}


def addresses_in_use(bench):
    ports = bench.behind_its_back.search("port")
    return sorted(entry["ip_address"] for port in ports for entry in port["fixed_ips"])


@pytest.mark.parametrize(
    ("first", "second"),
    [*BOTH_WAYS, *(pytest.param(*pair, id=name) for name, pair in ONE_WAY_MOVES.items())],
)
def test_a_move_is_rolled_back_and_then_made(local, first, second):
    local.apply(hot(first))
    before, counts, addresses = local.ids(), count_by_kind(local), addresses_in_use(local)
    failing = second | {"last": probe(fail=True, _depends_on=list(second))}
    local.run(local.preview(hot(failing)), rollback=True)
    stack = local.engine.show("s")
    assert stack.status == "ROLLBACK_COMPLETE", stack.reason
    assert (count_by_kind(local), addresses_in_use(local)) == (counts, addresses)
    assert_matches(local, first)
    apply_and_check(local, hot(second))
    assert all(local.ids()[name] == before[name] for name in before.keys() & {"data", "root"})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PORT, resource("Neutron::Port", network="private", name="renamed")),
        (on_private(), on_private({"subnet": "private-subnet"})),
    ],
    ids=["port", "server"],
)
def test_an_update_that_keeps_its_chosen_address_does_not_hand_it_over(local, first, second):
    local.apply(hot({"a": first}))
    fit = local.preview(hot({"a": second, "b": fixed(CHOSEN)})).fit
    assert fit.verdict == "no-fit" and "held by a of stack 's'" in fit.reasons[0]


@pytest.mark.parametrize(("first", "second"), BOTH_WAYS)
def test_a_killed_move_is_finished_or_turned_back(bench, monkeypatch, first, second):
    bench.apply(hot(first))
    volumes = bench.objects("volume")
    plan = bench.preview(hot(second))
    assert (plan.fit.verdict, plan.warnings) == ("fits", ())
    for folder in kills(bench, plan, monkeypatch):
        with Bench(copy_state(folder, folder / "back")) as killed:
            killed.apply(hot(first))
            assert killed.objects("volume") == volumes
            assert actions(killed.preview(hot(first), refresh=True)) == {}, folder.name
            servers = killed.behind_its_back.search("server")
            assert all(item["status"] == "ACTIVE" for item in servers), folder.name
        with Bench(folder) as killed:
            killed.complete(killed.engine.preview_retry("s"))
            assert count_by_kind(killed) == count_by_kind(bench), folder.name
            assert killed.objects("volume") == volumes
            assert actions(killed.preview(hot(second), refresh=True)) == {}, folder.name


def test_a_floating_ip_moves_between_an_association_and_its_port_id(world):
    linked, direct = MOVES["binding"]
    world.apply(hot(linked))
    assert change_of(world.preview(hot(direct)), "link").effects == ("downtime",)
    for resources in (direct, linked):
        world.apply(hot(resources))
        ids = world.ids()
        assert world.behind_its_back.read("floatingip", ids["fip"])["port_id"] == ids["port"]


def test_an_association_leaves_a_binding_that_the_floating_ip_asks_for(local):
    linked, direct = MOVES["binding"]
    for resources in (linked, linked | direct, direct):
        apply_and_check(local, hot(resources))


def test_a_rule_moves_into_its_group_s_list_in_two_updates(local):
    listed, apart = MOVES["rule"]
    for resources in (apart, apart | listed, listed, {"sg": apart["sg"]}):
        apply_and_check(local, hot(resources))
    rules = local.behind_its_back.read("security_group", local.ids()["sg"])["security_group_rules"]
    assert {rule["direction"] for rule in rules} == {"egress"}


def test_two_servers_swap_their_ports(world):
    first, second = ({**TWO_PORTS, "a": on_port(a), "b": on_port(b)} for a, b in ("pq", "qp"))
    world.apply(hot(first))
    ids, plan = world.ids(), world.preview(hot(second))
    assert {change_of(plan, name).effects for name in "ab"} == {("downtime", "address-change")}
    world.complete(plan)
    devices = [world.behind_its_back.read("port", ids[port])["device_id"] for port in "qp"]
    assert devices == [ids["a"], ids["b"]]


def test_a_server_is_replaced_on_its_boot_volume(world):
    world.apply(hot({**ROOT, "srv": booted("a")}))
    old, plan = world.ids(), world.preview(hot({**ROOT, "srv": booted("b")}))
    change = change_of(plan, "srv")
    assert change.effects == ("downtime", "address-change") and "deleted first" in change.note
    world.complete(plan)
    cloud, new = world.behind_its_back, world.ids()["srv"]
    assert cloud.read("server", old["srv"]) is None
    assert [a["server_id"] for a in cloud.read("volume", old["root"])["attachments"]] == [new]


def test_a_replacement_that_fails_to_boot_is_rolled_back_onto_the_volume(local):
    shown = {"ip": {"value": attr("srv", "first_address")}}
    first = hot({**ROOT, "early": PORT, "srv": booted("a", _depends_on="early")}, outputs=shown)
    local.apply(first)
    # A lower address is now free, which a new port would get.
    first = hot({**ROOT, "srv": booted("a")}, outputs=shown)
    before, root = local.apply(first).outputs, local.ids()["root"]
    second = hot({**ROOT, "srv": booted("b", availability_zone="nova:nowhere")})
    local.run(local.preview(second), rollback=True, force=True)
    stack = local.engine.show("s")
    assert (stack.status, stack.outputs) == ("ROLLBACK_COMPLETE", before)
    attached = local.behind_its_back.read("volume", root)["attachments"]
    assert [entry["server_id"] for entry in attached] == [local.ids()["srv"]]
    assert actions(local.preview(first, refresh=True)) == {}


def test_a_retained_server_is_not_deleted_for_its_boot_volume(bench):
    bench.apply(hot({**ROOT, "srv": booted("a", _deletion_policy="Retain")}))
    with pytest.raises(InvalidInput, match="policy is Retain; change that policy to Delete"):
        bench.preview(hot({**ROOT, "srv": booted("b")}))
    bench.apply(hot({**ROOT, "srv": booted("a")}))
    bench.apply(hot({**ROOT, "srv": booted("b")}))


@pytest.mark.parametrize("name", ["srv", "renamed"])
def test_a_server_that_made_a_volume_is_not_deleted_for_its_boot_volume(bench, name):
    bench.apply(hot({**ROOT, "srv": booted("a", OWN_VOLUME)}))
    with pytest.raises(InvalidInput, match="a rollback could not give it back the volume"):
        bench.preview(hot({**ROOT, name: booted("b", OWN_VOLUME)}))


def test_a_rollback_deletes_a_new_server_that_made_a_volume(bench):
    bench.apply(hot({**ROOT, "srv": booted("a")}))
    failing = {"srv": booted("b", OWN_VOLUME), "last": probe(fail=True, _depends_on="srv")}
    bench.run(bench.preview(hot(ROOT | failing)), rollback=True)
    assert bench.engine.show("s").status == "ROLLBACK_COMPLETE"


def test_the_preview_warns_that_a_rollback_cannot_restore_an_ephemeral_disk(bench):
    first, second = (hot({**ROOT, "srv": booted(v, {"ephemeral_size": 1})}) for v in "ab")
    bench.cloud(flavors=[{"name": "m1.tiny", "vcpus": 1, "ram": 512, "disk": 1, "ephemeral": 1}])
    bench.apply(first)
    warnings = [warning.message for warning in bench.preview(second).warnings]
    assert any("cannot bring back the data of its ephemeral disk" in text for text in warnings)


@pytest.mark.parametrize(
    ("policy", "disks"), [("Retain", []), ("Snapshot", []), ("Delete", [OWN_VOLUME])]
)
def test_a_server_that_cannot_be_replaced_stops_the_update_only_if_it_must_be(bench, policy, disks):
    def template(*ends):
        addresses = [{"ip_address": f"10.0.0.{end}"} for end in ends]
        port = resource("Neutron::Port", network="private", fixed_ips=addresses)
        text = attr("p", "fixed_ips", 0, "ip_address")
        return hot({**ROOT, "p": port, "srv": booted(text, *disks, _deletion_policy=policy)})

    bench.apply(template(50))
    ids, plan = bench.ids(), bench.preview(template(50, 51))
    assert not change_of(plan, "srv").certain
    bench.complete(plan)
    before = bench.objects("server", "volume", "port")
    assert "cannot give up while it exists" in bench.run(bench.preview(template(60))).failure.reason
    assert (bench.ids(), bench.objects("server", "volume", "port")) == (ids, before)
    assert bench.behind_its_back.read("server", ids["srv"])["status"] == "ACTIVE"


def test_a_server_is_shut_down_only_once_its_pre_delete_hook_is_cleared(local):
    hooked = {"resource_registry": {"resources": {"srv": {"hooks": "pre-delete"}}}}
    local.apply(hot({**ROOT, "srv": booted("a")}), environment=hooked)
    old = local.ids()["srv"]
    operation = local.engine.apply(local.preview(hot({**ROOT, "srv": booted("b")})))
    local.until(lambda: local.engine.show("s").resources["srv"].hook)
    assert local.behind_its_back.read("server", old)["status"] == "ACTIVE"
    local.engine.clear_hook("s", "srv")
    assert operation.wait(60) and operation.succeeded
