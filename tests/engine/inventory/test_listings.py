"""What a preview reads of a real cloud, and what it makes of objects that the peer cannot have."""

from collections import Counter

import openstack_mock
import pytest
from bench import group, hot, ref, resource, server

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


def calls_of_dry_run(mock, engine, plan):
    mock.calls.clear()
    fit = engine.verdict(plan).inputs.dry_run_fit
    assert fit.verdict == "fits", fit
    return Counter(mock.calls)


def test_the_calls_do_not_grow_with_the_stack(mock, mocked, monkeypatch):
    monkeypatch.setattr(openstack_mock, "PAGE", 1000)
    mock.catalog["image"] = "/image"
    mock.canned["/image/v2/images"] = lambda query: mock.page("image", images, query)
    mock.canned["/octavia/v2.0/lbaas/quotas/p1"] = {"quota": {"load_balancer": -1}}
    images = [mock.add("image", name=f"image{n}", status="active") for n in range(40)]
    mock.add("flavor", name="m1.small", vcpus=1, ram=64, disk=1, extra_specs={})
    mocked.apply(hot(NETWORK), name="base")
    net, subnet = (mocked.ids("base")[name] for name in NETWORK)

    def balanced(count, ports):
        made = {}
        for n in range(count):
            pool = {"loadbalancer": ref(f"lb{n}"), "protocol": "TCP", "lb_algorithm": "SOURCE_IP"}
            member = {"pool": ref(f"pool{n}"), "subnet": subnet, "address": "10.9.0.7"}
            made[f"lb{n}"] = resource("Octavia::LoadBalancer", vip_subnet=subnet)
            made[f"pool{n}"] = resource("Octavia::Pool", **pool)
            for port in ports:
                made[f"m{n}-{port}"] = resource("Octavia::PoolMember", protocol_port=port, **member)
        return made

    def calls(count):
        name = f"s{count}"
        mocked.apply(hot(balanced(count, [80])), name=name)
        more = {
            f"vm{n}": server(image=f"image{n}", networks=[{"network": net}])
            for n in range(4 * count)
        }
        more["ports"] = group(count, resource("Neutron::Port", network=net))
        more["files"] = group(count, resource("Swift::Container"))
        inputs = mocked.inputs(hot(balanced(count, [80, 81]) | more))
        plan = mocked.engine.preview(name, inputs, wait=False)
        return calls_of_dry_run(mock, mocked.engine, plan)

    small = calls(1)
    assert calls(10) == small
    assert small["GET /network/v2.0/ports"] == small["GET /network/v2.0/subnets"] == 1


def test_a_member_that_a_pool_has_already_is_found_whoever_made_it(mock, mocked):
    pool = {"loadbalancer": ref("lb"), "protocol": "TCP", "lb_algorithm": "SOURCE_IP"}
    parts = {
        "lb": resource("Octavia::LoadBalancer", vip_subnet=ref("subnet")),
        "pool": resource("Octavia::Pool", **pool),
    }

    def member(pool):
        return resource("Octavia::PoolMember", pool=pool, address="10.9.0.7", protocol_port=80)

    pool_id = mocked.apply(hot(NETWORK | parts | {"web": member(ref("pool"))})).resources["pool"].id
    fit = mocked.preview(hot({"again": member(pool_id)}), name="other").fit
    assert fit.verdict == "no-fit" and "web of stack 's'" in fit.reasons[0]


def test_a_spec_alone_puts_its_kind_in_the_dry_run(mock, mocked):
    """Roles and aggregates have no reader of their own, and may share an id with another kind."""
    mock.roles = ["admin"]
    mock.defaults["aggregate"] = {"metadata": {}, "hosts": ["h1"], "availability_zone": "east"}
    mock.add("aggregate", id="1", name="old")
    mock.add("flavor", id="1", name="tiny", vcpus=1, ram=64, disk=1, extra_specs={})
    mock.canned["/compute/v2.1/os-services"] = {"services": [{"host": "h1"}]}
    flavor = resource("Nova::Flavor", vcpus=1, ram=64, flavorid="2")

    def fit(zone):
        new = resource("Nova::HostAggregate", name="new", hosts=["h1"], availability_zone=zone)
        return mocked.preview(hot({"new": new, "flavor": flavor})).fit

    mock.add("aggregate", id="2", name="empty", hosts=[])
    assert fit("east").verdict == "fits"
    assert fit("west").verdict == "no-fit" and "already in the zone 'east'" in str(fit("west"))

    role = hot({"role": resource("Keystone::Role")})
    assert mocked.preview(role).fit.verdict == "fits"
    mock.canned["/identity/v3/roles"] = {"roles": [], "truncated": True}
    assert mocked.preview(role).fit.reasons == (
        "role: the roles cannot be listed: Keystone shows only the first of them",
    )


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
    external = {"router:external": True, "subnets": ["hidden", "six"], "project_id": "p2"}
    network = mock.add("network", name="public", **external)
    taken = {"floating_network_id": network["id"], "floating_ip_address": "203.0.113.7"}
    mock.add("floatingip", port_id=None, **taken)

    def fit(count=1, **more):
        ip = resource("Neutron::FloatingIP", floating_network="public", **more)
        return mocked.preview(hot({"ip": group(count, ip)})).fit

    assert fit(floating_ip_address="203.0.113.8").verdict == "unknown"
    assert fit(floating_ip_address="203.0.113.7").verdict == "no-fit"
    assert fit(2).reasons == (
        "ip/0, ip/1: only an admin can see whether an address is left on the network 'public'; "
        "all else fits",
    )

    # Some clouds let members read how many addresses are used.
    counts = [
        {"subnet_id": "hidden", "ip_version": 4, "used_ips": 251, "total_ips": 253},
        {"subnet_id": "six", "ip_version": 6, "used_ips": 1, "total_ips": 2**64},
    ]
    answer = {"network_ip_availabilities": [{"subnet_ip_availability": counts}]}
    mock.canned["/network/v2.0/network-ip-availabilities"] = answer
    assert fit(2).verdict == "fits"
    assert fit(3).verdict == "no-fit" and "no address is left in network 'public'" in str(fit(3))


def test_a_reason_masks_another_stack_s_secret_name(mock, mocked):
    parameters = {"name": {"type": "string", "hidden": True, "default": "project-falcon"}}
    net = resource("Neutron::Net", name={"get_param": "name"})
    mocked.apply(hot(NETWORK | {"net": net}, parameters=parameters))
    ids = mocked.ids()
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
