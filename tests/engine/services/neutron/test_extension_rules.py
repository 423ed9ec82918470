"""Neutron's optional extensions: the simulator and the real service allow and refuse the same."""

import pytest
from bench import actions, attr, hot, ref, resource
from checked_apply import apply_and_check

from stackview.engine.clouds.openstack import api
from stackview.engine.model.errors import CloudError, InvalidInput

KEY = "a-key-in-the-clear"
DHCP_AGENTS = [f"d0000000-0000-4000-8000-00000000000{n}" for n in (1, 2)]
L3_AGENTS = [f"30000000-0000-4000-8000-00000000000{n}" for n in (1, 2)]


def neutron(type_name, **properties):
    return resource(f"Neutron::{type_name}", **properties)


def outputs(**values):
    return {name: {"value": value} for name, value in values.items()}


def refusals_of(world, monkeypatch):
    """Return a function that asserts that the cloud refuses a call, for the simulator's reason."""

    def check(reason, call, kind, *arguments):
        token = ["token"] if call == "create" else []
        expected = r"HTTP (400|409)|Failed to allocate subnet" if world.is_real else reason
        with monkeypatch.context() as patch, pytest.raises(CloudError, match=expected):
            patch.setattr(api, "FIRST_PAUSE_SECONDS", 0.001)  # A conflict is retried for a while.
            getattr(world.behind_its_back, call)(kind, *arguments, *token)

    return check


def no_fit(world, resources, name="s"):
    plan = world.preview(hot(resources), name=name)
    assert plan.fit.verdict == "no-fit", plan.fit
    return " ".join(plan.fit.reasons)


def test_subnets_take_their_ranges_from_a_pool(world, monkeypatch):
    refuses = refusals_of(world, monkeypatch)

    def from_pool(pool, after=(), **more):
        given = {"network": ref("net"), "subnetpool": ref(pool), "_depends_on": [*after]}
        return neutron("Subnet", **given, **more)

    prefixes = ["10.64.0.0/24", "10.65.0.0/26"]
    resources = {
        "scope": neutron("AddressScope", shared=True),
        "pool": neutron(
            "SubnetPool", prefixes=prefixes, default_prefixlen=26, address_scope=ref("scope")
        ),
        "pool6": neutron("SubnetPool", prefixes=["fd00:64::/48"], default_quota=1),
        "net": neutron("Net"),
        "small": from_pool("pool", gateway_ip=None),
        "large": from_pool("pool", ["small"], prefixlen=25),
        "chosen": from_pool("pool", gateway_ip="10.64.0.200"),
        "six": from_pool("pool6", ip_version=6, gateway_ip=None),
    }
    subnets = ("small", "large", "chosen", "six")
    ranges = outputs(**{name: [attr(name, "cidr"), attr(name, "gateway_ip")] for name in subnets})
    assert apply_and_check(world, hot(resources, outputs=ranges)).outputs == {
        "small": ["10.64.0.128/26", "10.64.0.129"],
        "large": ["10.64.0.0/25", "10.64.0.1"],
        "chosen": ["10.64.0.192/26", "10.64.0.200"],
        "six": ["fd00:64::/64", "fd00:64::1"],
    }
    ids = world.ids()
    subnet = {"network_id": ids["net"], "ip_version": 4, "subnetpool_id": ids["pool"]}
    pools = [{"start": "10.65.0.5", "end": "10.65.0.9"}]
    for reason, changes in (
        ("no /25 left", {"prefixlen": 25}),
        ("gives only /8 to /32", {"prefixlen": 7}),
        ("range free", {"gateway_ip": "10.64.0.9"}),
        ("cannot have allocation_pools", {"allocation_pools": pools}),
        ("is for IPv4", {"ip_version": 6}),
        ("default_quota", {"ip_version": 6, "subnetpool_id": ids["pool6"]}),
        ("same subnet pool", {"subnetpool_id": None, "cidr": "10.1.0.0/24"}),
    ):
        refuses(reason, "create", "subnet", subnet | changes)
    pool = {"name": "p", "prefixes": ["10.64.0.0/16"], "address_scope_id": ids["scope"]}
    refuses("overlap", "create", "subnetpool", pool)
    refuses("is for IPv4", "create", "subnetpool", pool | {"prefixes": ["fd00:65::/48"]})
    refuses("can only grow", "update", "subnetpool", ids["pool"], {"prefixes": prefixes[:1]})
    refuses("in use by subnet", "delete", "subnetpool", ids["pool"])
    refuses("in use by subnetpool", "delete", "neutron.address_scope", ids["scope"])
    refuses("cannot undo", "update", "neutron.address_scope", ids["scope"], {"shared": False})
    more = resources | {"more": from_pool("pool", prefixlen=25)}
    assert "has no /25 left" in no_fit(world, more)


def test_policies_segments_metering_and_agents(world, monkeypatch):
    refuses = refusals_of(world, monkeypatch)

    def stack(limit, direction, agent):
        on_policy = {"policy": ref("policy")}
        vlan = {"network_type": "vlan", "physical_network": "example"}
        provider = {f"provider:{name}": value for name, value in vlan.items()}
        on_net = {"network": ref("net")}
        return {
            "policy": neutron("QoSPolicy"),
            # These sort so that the minimum is tried before the limit has been raised.
            "floor": neutron("QoSMinimumBandwidthRule", **on_policy, min_kbps=limit),
            "limit": neutron("QoSBandwidthLimitRule", **on_policy, max_kbps=limit),
            f"rate_{limit}": neutron("QoSMinimumPacketRateRule", **on_policy, min_kpps=limit),
            "net": neutron(
                "Net",
                qos_policy=ref("policy"),
                dhcp_agent_ids=[DHCP_AGENTS[agent]],
                value_specs=provider | {"provider:segmentation_id": 301},
            ),
            "segment": neutron("Segment", **on_net, **vlan, segmentation_id=302),
            "first": neutron(
                "Subnet", **on_net, cidr="10.1.0.0/24", segment=attr("net", "segments", 0, "id")
            ),
            "second": neutron("Subnet", **on_net, cidr="10.2.0.0/24", segment=ref("segment")),
            "sharing": neutron(
                "RBACPolicy",
                object_type="network",
                object_id=ref("net"),
                action="access_as_shared",
                target_tenant="*",
            ),
            "router": neutron("Router", l3_agent_id=L3_AGENTS[agent]),
            "label": neutron("MeteringLabel"),
            "counted": neutron(
                "MeteringRule",
                metering_label_id=ref("label"),
                remote_ip_prefix="10.1.0.0/16",
                direction=direction,
            ),
        }

    apply_and_check(world, hot(stack(100, "ingress", 0)))
    resources = stack(200, "egress", 1)
    shown = outputs(rules=attr("policy", "rules"), segments=attr("net", "segments"))
    found = apply_and_check(world, hot(resources, outputs=shown)).outputs
    assert sorted((rule["type"], rule["direction"]) for rule in found["rules"]) == [
        (name, "egress") for name in ("bandwidth_limit", "minimum_bandwidth", "minimum_packet_rate")
    ]
    assert [segment["segmentation_id"] for segment in found["segments"]] == [301, 302]
    ids, cloud = world.ids(), world.behind_its_back
    assert cloud.read("network", ids["net"])["shared"]
    if world.is_real:
        for agents, hosted in (
            (DHCP_AGENTS, {"network_id": ids["net"]}),
            (L3_AGENTS, {"router_id": ids["router"]}),
        ):
            assert [agent["id"] for agent in cloud.search("neutron.agent", **hosted)] == agents[1:]
        misplaced = {"router": neutron("Router", l3_agent_ids=DHCP_AGENTS[:1])}
        with pytest.raises(InvalidInput, match="no L3 agent"):
            world.preview(hot(misplaced), name="other")

    rule = {"qos_policy_id": ids["policy"], "direction": "egress"}
    refuses("such a rule", "create", "neutron.bandwidth_limit_rule", rule | {"max_kbps": 900})
    anywhere = rule | {"min_kpps": 1, "direction": "any"}
    refuses("such a rule", "create", "neutron.minimum_packet_rate_rule", anywhere)
    refuses(
        "its limit", "update", "neutron.minimum_bandwidth_rule", ids["floor"], {"min_kbps": 900}
    )
    refuses("in use by network", "delete", "qos_policy", ids["policy"])
    refuses("in use by subnet", "delete", "segment", ids["segment"])
    subnet = {"network_id": ids["net"], "cidr": "10.3.0.0/24", "ip_version": 4}
    refuses("both be on a segment", "create", "subnet", subnet)
    refuses("another segment", "update", "subnet", ids["first"], {"segment_id": ids["segment"]})
    taken = {"network_type": "vlan", "physical_network": "example", "segmentation_id": 301}
    refuses("in use", "create", "segment", {"name": "s", "network_id": ids["net"], **taken})
    again = resources["sharing"]["properties"] | {"object_id": ids["net"]}
    refuses("already has", "create", "neutron.rbac_policy", again)
    counted = {"metering_label_id": ids["label"], "direction": "egress", "excluded": False}
    counted["remote_ip_prefix"] = "10.1.2.0/24"
    refuses("overlaps", "create", "neutron.metering_label_rule", counted)
    theirs = {"limit": neutron("QoSBandwidthLimitRule", policy=ids["policy"], max_kbps=300)}
    assert "limit of stack 's'" in no_fit(world, theirs, name="other")


def routed_services(routes, outer_ports):
    """Return resources that need a router's interface, though none of them says so."""
    on_router = {"router": ref("router")}
    forwards = {
        f"forward{n}": neutron(
            "FloatingIPPortForward",
            floating_ip=ref("floating"),
            protocol="tcp",
            external_port=outer,
            internal_port=ref("port"),
            internal_ip_address=attr("port", "fixed_ips", 0, "ip_address"),
            internal_port_number=80 + n,
        )
        for n, outer in enumerate(outer_ports)
    }
    return forwards | {
        "net": neutron("Net"),
        "subnet": neutron("Subnet", network=ref("net"), cidr="10.7.0.0/24"),
        "router": neutron("Router", external_gateway_info={"network": "public"}),
        "vpn": neutron("VPNService", router_id=ref("router"), subnet_id=ref("subnet")),
        "ike": neutron("IKEPolicy"),
        "ipsec": neutron("IPsecPolicy"),
        "tunnel": neutron(
            "IPsecSiteConnection",
            vpnservice_id=ref("vpn"),
            ikepolicy_id=ref("ike"),
            ipsecpolicy_id=ref("ipsec"),
            peer_address="192.0.2.10",
            peer_id="peer",
            peer_cidrs=["10.9.0.0/24"],
            psk=KEY,
            dpd={"actions": "restart"},
        ),
        "port": neutron("Port", network=ref("net")),
        "spare": neutron("Port", network=ref("net")),
        "floating": neutron("FloatingIP", floating_network="public"),
        "bound": neutron("FloatingIP", floating_network="public", port_id=ref("spare")),
        "routes": neutron(
            "ExtraRouteSet",
            **on_router,
            routes=[{"destination": each, "nexthop": "10.7.0.99"} for each in routes],
        ),
        "to_subnet": neutron("RouterInterface", **on_router, subnet=ref("subnet")),
    }


def test_forwardings_routes_and_vpns_need_their_router(as_member, monkeypatch):
    world, refuses = as_member, refusals_of(as_member, monkeypatch)
    resources = routed_services(["172.16.1.0/24", "172.16.2.0/24"], [8080, 8081])
    shown = outputs(
        psk=attr("tunnel", "psk"), dpd=attr("tunnel", "dpd"), all=attr("tunnel", "show")
    )
    plan = world.preview(hot(resources, outputs=shown))
    stack = world.complete(plan)
    assert stack.outputs["dpd"] == {"action": "restart", "interval": 30, "timeout": 120}
    assert KEY not in f"{plan.to_json()} {stack} {world.engine.describe('s', 'tunnel')}"
    assert world.engine.show("s", reveal=True).outputs["psk"] == KEY

    ids, cloud = world.ids(), world.behind_its_back
    lost = [{"destination": "172.16.2.0/24", "nexthop": "10.7.0.99"}]
    cloud.act("router", ids["router"], "remove_extraroutes", {"routes": lost})
    assert actions(world.preview(hot(resources), refresh=True)) == {"routes": "update"}
    # The forwardings exchange their ports.
    resources = routed_services(["172.16.2.0/24", "172.16.3.0/24"], [8081, 8080])
    apply_and_check(world, hot(resources))
    routes = cloud.read("router", ids["router"])["routes"]
    assert sorted(route["destination"] for route in routes) == ["172.16.2.0/24", "172.16.3.0/24"]

    def without(*names):
        return {name: each for name, each in resources.items() if name not in names}

    assert "is in use by vpnservice" in no_fit(
        world, without("to_subnet", "bound", "routes", "forward0", "forward1")
    )
    assert "floating IPs" in no_fit(world, without("to_subnet", "bound", "routes", "vpn", "tunnel"))
    assert "cannot change" in no_fit(
        world, resources | {"ike": neutron("IKEPolicy", pfs="group14")}
    )

    ids, kind = world.ids(), "neutron.port_forwarding"
    address = cloud.read("port", ids["port"])["fixed_ips"][0]["ip_address"]
    free = {"floatingip_id": ids["floating"], "protocol": "tcp", "external_port": 9}
    free |= {"internal_port_id": ids["port"], "internal_ip_address": address, "internal_port": 9}
    for reason, changes in (
        ("external tcp port 8080", {"external_port": 8080}),
        ("internal tcp port 80", {"internal_port": 80}),
        ("is bound to a port", {"floatingip_id": ids["bound"]}),
        ("floating IP of its own", {"internal_port_id": ids["spare"]}),
        ("no IPv4 address", {"internal_ip_address": "10.7.0.1"}),
    ):
        refuses(reason, "create", kind, free | changes)
    refuses("forwards ports", "update", "floatingip", ids["floating"], {"port_id": ids["port"]})
    astray = [{"destination": "172.16.4.0/24", "nexthop": "10.99.0.1"}]
    refuses("on no subnet", "act", "router", ids["router"], "add_extraroutes", {"routes": astray})
    refuses("cannot change", "update", "neutron.ikepolicy", ids["ike"], {"pfs": "group14"})
    refuses("in use", "delete", "neutron.ipsecpolicy", ids["ipsec"])
    refuses("in use", "delete", "neutron.vpnservice", ids["vpn"])
    elsewhere = {"router_id": ids["router"], "subnet_id": world.id_of("subnet", "private-subnet")}
    refuses("has no interface", "create", "neutron.vpnservice", elsewhere)
