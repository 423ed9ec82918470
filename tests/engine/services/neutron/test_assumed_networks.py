"""The networks that a rehearsal assumes have room, and both IP versions."""

from ipaddress import ip_address, ip_network

from bench import actions, attr, group, hot, ref, resource, server

from stackview.engine.services.neutron.assumed_networks import assumed_subnet
from stackview.engine.services.neutron.subnet_ranges import check_pools, pool_size


def rehearse(bench, resources, **values):
    """Create a stack that then plans nothing, and return these values of it."""
    before = bench.objects()
    template = hot(resources, outputs={name: {"value": value} for name, value in values.items()})
    outputs = bench.apply(template, rehearse=True).outputs
    assert not actions(bench.preview(template)) and bench.run_check().succeeded
    bench.delete()
    assert bench.objects() == before
    return outputs


def port(**properties):
    return resource("Neutron::Port", network="lab", **properties)


def floating(name):
    return resource("Neutron::FloatingIP", floating_network="outside", port_id=ref(name))


def test_a_server_has_an_address_of_each_version(bench):
    second = attr("vm", "networks", "lab", 1)
    resources = {
        "vm": server(networks=[{"network": "lab"}]),
        "reader": port(allowed_address_pairs=[{"ip_address": second}]),
        "fixed": port(fixed_ips=[{"ip_address": "2001:db8::5"}, {"ip_address": "10.9.9.9"}]),
        "named": port(fixed_ips=[{"subnet": "lab-4"}, {"subnet": "lab-6"}]),
    }
    resources |= {f"to_{name}": floating(name) for name in ("reader", "fixed", "named")}
    found = rehearse(
        bench,
        resources,
        vm=attr("vm", "networks", "lab"),
        fixed=attr("fixed", "subnets"),
        floating=attr("to_reader", "floating_ip_address"),
    )
    assert [ip_address(address).version for address in found["vm"]] == [4, 6]
    assert [subnet["ip_version"] for subnet in found["fixed"]] == [6, 4]
    assert ip_address(found["floating"]) in ip_network("198.18.0.0/16")


def test_there_is_room_when_a_subnet_that_the_stack_adds_is_full(bench):
    resources = {
        "small": resource("Neutron::Subnet", network="lab", cidr="10.7.0.0/30"),
        "only_six": resource("Neutron::Subnet", network="outside", cidr="fd00::/64", ip_version=6),
        "ports": group(3, port(), _depends_on="small"),
        "address": resource(
            "Neutron::FloatingIP", floating_network="outside", _depends_on="only_six"
        ),
    }
    found = rehearse(bench, resources, ports=attr("ports", "fixed_ips", 0, "ip_address"))
    assert sorted(address.split(".")[0] for address in found["ports"]) == ["10", "198", "198"]


def test_every_assumed_subnet_has_valid_pools_with_room():
    for name in (f"net{number}{end}" for number in range(300) for end in ("", ":ipv6")):
        check_pools(subnet := assumed_subnet(name))
        assert pool_size(subnet) >= 65_000
