"""Floating IPs and routes survive changes of interface, and previews catch bad routing early."""

import pytest
from bench import actions, change_of, hot, ref, resource, server
from sample_stacks import cloud_object, stack

BINDERS = {
    "nova": resource(
        "Nova::FloatingIPAssociation", floating_ip=ref("floating"), server_id=ref("server")
    ),
    "aws": resource("AWS::EC2::EIPAssociation", EIP=ref("floating"), InstanceId=ref("server")),
    "elastic": resource("AWS::EC2::EIP", InstanceId=ref("server")),
}


@pytest.mark.parametrize("binder", BINDERS)
def test_a_floating_ip_follows_a_servers_new_interface(bench, binder):
    def template(address):
        return hot(
            {
                "server": server(networks=[{"network": "private", "fixed_ip": address}]),
                "floating": resource("AWS::EC2::EIP"),
                "binder": BINDERS[binder],
            }
        )

    bench.apply(template("10.0.0.50"))
    plan = bench.preview(template("10.0.0.51"))
    assert actions(plan) == {"server": "update", "binder": "update"}
    assert change_of(plan, "binder").effects == ("downtime",)
    bench.complete(plan)
    bound = cloud_object(bench, "binder" if binder == "elastic" else "floating")
    assert bound["fixed_ip_address"] == "10.0.0.51"
    assert actions(bench.preview(template("10.0.0.51"), refresh=True)) == {}


def routed(**router):
    made = stack("routing", router=router)["resources"]
    return {name: made[name] for name in ("net", "subnet", "router", "interface", "route")} | {
        "port": resource("Neutron::Port", network=ref("net")),
        "floating": resource("Neutron::FloatingIP", floating_network="public"),
        "association": resource(
            "Neutron::FloatingIPAssociation", floatingip_id=ref("floating"), port_id=ref("port")
        ),
    }


@pytest.mark.parametrize("by_itself", [False, True])
@pytest.mark.parametrize("removed", [False, True])
def test_only_what_stays_is_put_back_behind_a_new_interface(bench, removed, by_itself):
    made = routed()
    made["route"]["depends_on"] = "interface"
    if by_itself:
        del made["association"]
        made["floating"]["properties"]["port_id"] = ref("port")
    made["floating"]["depends_on"] = "interface"
    bench.apply(hot(made))
    gateway = [{"ip_address": "10.1.0.200"}]
    made["leg"] = resource("Neutron::Port", network=ref("net"), fixed_ips=gateway)
    made["interface"] = resource("Neutron::RouterInterface", router=ref("router"), port=ref("leg"))
    if removed:
        del made["route"]
        made.pop("association", None)
        made["floating"]["properties"].pop("port_id", None)
    bench.apply(hot(made))
    assert bool(cloud_object(bench, "floating")["port_id"]) != removed
    assert bool(cloud_object(bench, "router")["routes"]) != removed


def test_a_router_needs_its_gateway_on_the_floating_ips_network(bench):
    outside = {"external": True, "subnets": {"a": {"cidr": "203.0.113.0/24"}}}
    other = {"external": True, "subnets": {"b": {"cidr": "198.51.100.0/24"}}}
    bench.cloud(networks={"public": outside, "other": other})
    for gateway in (None, {"network": "other"}):
        fit = bench.preview(hot(routed(external_gateway_info=gateway))).fit
        assert fit.verdict == "no-fit" and "needs a router with a gateway on" in fit.reasons[0]
    made = routed(external_gateway_info=None)
    made["gateway"] = resource("Neutron::RouterGateway", router_id=ref("router"), network="public")
    bench.apply(hot(made))
    assert cloud_object(bench, "floating")["port_id"] == bench.ids()["port"]


@pytest.mark.parametrize("joined_by", ["pool", "listener"])
def test_a_pool_of_the_wrong_protocol_is_refused_at_preview(bench, joined_by):
    on = {"loadbalancer": ref("lb")}
    listener = on | ({"default_pool": ref("pool")} if joined_by == "listener" else {})
    pool = {"listener": ref("listener")} if joined_by == "pool" else on
    made = {
        "lb": resource("Octavia::LoadBalancer", vip_subnet="private-subnet"),
        "listener": resource("Octavia::Listener", protocol="HTTP", protocol_port=80, **listener),
        "pool": resource("Octavia::Pool", protocol="UDP", lb_algorithm="ROUND_ROBIN", **pool),
    }
    fit = bench.preview(hot(made)).fit
    assert fit.verdict == "no-fit"
    assert fit.reasons == (f"{joined_by}: a HTTP listener cannot use a UDP pool",)
