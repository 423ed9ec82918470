"""The dependencies that a template implies without writing them."""

import pytest
from bench import attr, hot, ref, resource, server

from stackview.engine import InvalidInput


def neutron(kind, **properties):
    return resource(f"Neutron::{kind}", **properties)


NETWORKS = {
    "net": neutron("Net", name="inside"),
    "sub": neutron("Subnet", network_id=ref("net"), cidr="10.0.0.0/24"),
    "other_net": neutron("Net"),
    "other_sub": neutron("Subnet", network=ref("other_net"), cidr="10.0.1.0/24"),
    "net_id": resource("Heat::Value", value=ref("net")),
    "router": neutron("Router", external_gateway_info={"network": "public"}),
    "link": neutron("RouterInterface", router_id=ref("router"), subnet_id=ref("sub")),
    "other_link": neutron("RouterInterface", router="old", subnet=ref("other_sub")),
    "port": neutron("Port", network=ref("net")),
    "pinned": neutron("Port", network=ref("net"), fixed_ips=[{"subnet": ref("sub")}]),
    "vpc": resource("AWS::EC2::VPC"),
    "table": resource("AWS::EC2::RouteTable", VpcId=ref("vpc")),
    "other_table": resource("AWS::EC2::RouteTable", VpcId="old"),
}


@pytest.mark.parametrize(
    ("item", "needs"),
    [
        (server(networks=[{"network": ref("net")}]), "net sub"),
        (server(networks=[{"network": "inside"}]), "sub"),
        (server(networks=[{"network": "private"}]), ""),
        (server(networks=[{"network": attr("net_id", "value")}]), "net_id sub"),
        (server(networks=[{"port": ref("port")}]), "port"),
        (server(networks=attr("net_id", "value")), "net_id"),
        (neutron("Port", network_id=ref("net")), "net sub"),
        (neutron("Port", network=attr("net", "name")), "net sub"),
        (neutron("Router", external_gateway_info={"network": ref("net")}), "net sub"),
        (neutron("RouterGateway", router_id="old", network=ref("net")), "net sub other_link"),
        (neutron("FloatingIP", floating_network="public", port_id=ref("port")), "port router link"),
        (neutron("FloatingIP", floating_network="far", port_id=ref("pinned")), "pinned link"),
        (neutron("FloatingIPAssociation", floatingip_id="f", port_id=ref("pinned")), "pinned link"),
        (neutron("FloatingIPAssociation", floatingip_id="f", port_id=ref("port")), "port"),
        (neutron("ExtraRouteSet", router=ref("router")), "router link"),
        (
            neutron("ExtraRoute", router_id="old", destination="10.0.0.0/8", nexthop="10.0.0.9"),
            "other_link",
        ),
        (resource("AWS::EC2::VPCGatewayAttachment", VpcId=ref("vpc")), "vpc table"),
    ],
)
def test_only_the_implicit_edges_that_are_needed(bench, item, needs):
    graph = bench.engine.graph(bench.inputs(hot(NETWORKS | {"it": item})))
    assert sorted(needed for name, needed in graph.edges if name == "it") == sorted(needs.split())


def test_an_implicit_edge_that_closes_a_loop_is_explained(bench):
    late = neutron("Subnet", network=ref("net"), cidr="10.0.2.0/24", _depends_on="port")
    with pytest.raises(InvalidInput, match="port waits for late because"):
        bench.engine.graph(bench.inputs(hot(NETWORKS | {"late": late})))
    # A port that names its subnet waits for no other.
    graph = bench.engine.graph(
        bench.inputs(hot(NETWORKS | {"late": late | {"depends_on": "pinned"}}))
    )
    assert ("late", "pinned") in graph.edges
