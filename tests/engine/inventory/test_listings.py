"""What a preview reads of a real cloud, and what it makes of objects that the peer cannot have."""

from collections import Counter

import pytest
from bench import group, hot, ref, resource

from stackview.engine.inventory.listings import read_inventory
from stackview.engine.model.values import MASK

NETWORK = {
    "net": resource("Neutron::Net"),
    "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
}


@pytest.fixture(autouse=True)
def neutron_s_defaults(mock):
    mock.defaults["subnet"] = {"gateway_ip": "10.9.0.1", "ip_version": 4}
    mock.defaults["port"] = {"device_id": "", "device_owner": "", "fixed_ips": []}


def add_port(mock, subnet_id, address, **fields):
    network = mock.all("subnet")[subnet_id]["network_id"]
    fixed_ips = [{"subnet_id": subnet_id, "ip_address": address}]
    return mock.add("port", network_id=network, fixed_ips=fixed_ips, **fields)


def calls_of(mock, preview):
    mock.calls.clear()
    plan = preview()
    assert plan.fit.verdict == "fits", plan.fit
    return Counter(mock.calls)


def test_the_calls_do_not_grow_with_the_stack(mock, mocked):
    def preview(count):
        ports = group(count, resource("Neutron::Port", network=ref("net")), _depends_on="subnet")
        return lambda: mocked.preview(hot(NETWORK | {"ports": ports}))

    preview(1)()
    few = calls_of(mock, preview(2))
    assert few == calls_of(mock, preview(40))
    assert few["GET /network/v2.0/ports"] == few["GET /network/v2.0/subnets"] == 1


def test_only_what_a_plan_can_touch_is_listed(mock, mocked):
    template = hot({"door": resource("Neutron::SecurityGroup")})
    listed = " ".join(calls_of(mock, lambda: mocked.preview(template)))
    assert "security-groups" in listed
    assert not any(word in listed for word in ("servers", "routers", "lbaas"))


def test_a_plan_that_changes_nothing_lists_nothing(mock, mocked):
    mocked.apply(hot(NETWORK))
    assert calls_of(mock, lambda: mocked.preview(hot(NETWORK))) == {}


def test_a_listing_that_fails_leaves_the_fit_unknown(mock, mocked):
    mock.fail("GET .*/ports$", 403, times=9)
    fit = mocked.preview(hot(NETWORK | {"port": resource("Neutron::Port", network=ref("net"))})).fit
    assert fit.verdict == "unknown" and "the ports cannot be listed" in fit.reasons[0]


@pytest.mark.parametrize(
    ("fields", "blocks"),
    [
        ({"device_owner": "network:dhcp"}, False),
        ({"device_owner": "network:distributed"}, False),
        ({"device_owner": "network:router_centralized_snat", "project_id": ""}, False),
        ({"name": "octavia-lb-vrrp-1", "device_owner": "compute:nova", "project_id": "p2"}, False),
        ({"name": "octavia-lb-member-1", "device_owner": "compute:nova", "project_id": "p2"}, True),
        ({"device_owner": "compute:nova", "device_id": "theirs", "project_id": "p2"}, True),
    ],
)
def test_a_port_that_the_cloud_clears_away_blocks_no_delete(mock, mocked, fields, blocks):
    subnet = mocked.apply(hot(NETWORK)).resources["subnet"].id
    add_port(mock, subnet, "10.9.0.2", **fields)
    plan = mocked.engine.preview_delete("s")
    assert (plan.fit.verdict, plan.warnings) == ("no-fit" if blocks else "fits", ())

    same = resource("Neutron::Port", network=ref("net"), fixed_ips=[{"ip_address": "10.9.0.2"}])
    assert mocked.preview(hot(NETWORK | {"same": same})).fit.verdict == "no-fit"


def test_the_project_s_own_network_goes_before_a_shared_one_of_its_name(mock, mocked):
    for project in ("p1", "p2"):
        network = mock.add("network", name="lan", project_id=project, shared=project == "p2")
        mock.add("subnet", network_id=network["id"], cidr="10.9.0.0/24", project_id=project)
    plan = mocked.preview(hot({"port": resource("Neutron::Port", network="lan")}))
    assert plan.fit.verdict == "fits"


def test_an_external_network_need_not_show_its_subnets(mock, mocked):
    external = {"router:external": True, "subnets": ["hidden"], "project_id": "p2"}
    network = mock.add("network", name="public", **external)
    taken = {"floating_network_id": network["id"], "floating_ip_address": "203.0.113.7"}
    mock.add("floatingip", port_id=None, **taken)

    def verdict(address):
        ip = resource("Neutron::FloatingIP", floating_network="public", floating_ip_address=address)
        return mocked.preview(hot({"ip": ip})).fit.verdict

    assert (verdict("203.0.113.8"), verdict("203.0.113.7")) == ("unknown", "no-fit")


def test_the_inventory_has_owners_and_users_and_masks_a_secret_name(mock, mocked):
    parameters = {"name": {"type": "string", "hidden": True, "default": "project-falcon"}}
    net = resource("Neutron::Net", name={"get_param": "name"})
    mocked.apply(hot(NETWORK | {"net": net}, parameters=parameters))
    ids = mocked.ids()
    port = add_port(mock, ids["subnet"], "10.9.0.2")

    store = mocked.engine._wiring.store
    inventory = read_inventory(mocked.behind_its_back, store, ["network", "subnet", "port"], ())
    assert inventory.get(ids["net"]).name == MASK and "falcon" not in repr(inventory.by_kind)
    assert inventory.get(port["id"]).addresses == ("10.9.0.2",)
    assert {user.id for user in inventory.users_of(ids["net"])} == {ids["subnet"], port["id"]}
    assert str(inventory.owner(ids["subnet"])) == "subnet of stack 's'"
    assert inventory.owner(port["id"]) is None
    assert inventory.age_seconds > 0 and inventory.unread == {}

    ip = resource("Neutron::FloatingIP", floating_network=ids["net"])
    mock.all("network")[ids["net"]]["router:external"] = True
    del mock.all("subnet")[ids["subnet"]]
    fit = mocked.preview(hot({"ip": ip}), name="other").fit
    assert fit.verdict == "no-fit" and "falcon" not in str(fit)


def test_a_retry_finds_the_port_that_was_made_before_the_answer_was_lost(mock, mocked):
    fixed_ips = [{"subnet": ref("subnet"), "ip_address": "10.9.0.5"}]
    port = resource("Neutron::Port", network=ref("net"), fixed_ips=fixed_ips)
    mocked.apply(hot(NETWORK))
    plan = mocked.preview(hot(NETWORK | {"port": port}))
    mock.fail("POST .*/ports", 504, acts=True)
    mock.fail("GET .*/ports$", 403, times=99)
    assert not mocked.run(plan, rollback=False).succeeded
    mock.faults.clear()
    assert len(mock.all("port")) == 1
    assert mocked.engine.preview_retry("s").fit.verdict == "fits"


def test_an_amphora_s_port_goes_with_the_stack_s_members(mock, mocked):
    front = mock.add("network")
    front = mock.add("subnet", network_id=front["id"], cidr="10.0.0.0/24", gateway_ip=None)
    parts = {
        "lb": resource("Octavia::LoadBalancer", vip_subnet=front["id"]),
        "pool": resource(
            "Octavia::Pool", loadbalancer=ref("lb"), protocol="HTTP", lb_algorithm="ROUND_ROBIN"
        ),
        "member": resource(
            "Octavia::PoolMember",
            pool=ref("pool"),
            subnet=ref("subnet"),
            address="10.9.0.7",
            protocol_port=80,
        ),
    }
    subnet = mocked.apply(hot(NETWORK | parts)).resources["subnet"].id
    add_port(mock, subnet, "10.9.0.2", name="octavia-lb-member-1", project_id="p2")
    plan = mocked.engine.preview_delete("s")
    assert (plan.fit.verdict, plan.warnings) == ("fits", ())
