"""Two stacks of which one uses the other, and the changes that people make to them by hand."""

from bench import hot, ref, resource

SECRET = "project-falcon"
SSH = {"direction": "ingress", "protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
ROUTE = {"destination": "172.16.9.0/24", "nexthop": "10.8.0.99"}


def core(prefix="core"):
    """Return a routed network, with a security group and a floating IP for others to use."""
    gateway = {"network": "public"}
    return hot(
        {
            "net": resource("Neutron::Net", name=f"{prefix}-net"),
            "subnet": resource(
                "Neutron::Subnet", name=f"{prefix}-subnet", network=ref("net"), cidr="10.8.0.0/24"
            ),
            "router": resource(
                "Neutron::Router", name=f"{prefix}-router", external_gateway_info=gateway
            ),
            "link": resource(
                "Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
            ),
            "group": resource(
                "Neutron::SecurityGroup", name=f"{prefix}-group", rules=[{"protocol": "icmp"}]
            ),
            "address": resource("Neutron::FloatingIP", floating_network="public"),
        }
    )


def app(core_ids, host=7, associate=True):
    """Return a stack that is on the core's subnet, and adds a rule, a route and a binding to it."""
    fixed_ips = [{"subnet": core_ids["subnet"], "ip_address": f"10.8.0.{host}"}]
    resources = {
        "port": resource(
            "Neutron::Port",
            name={"get_param": "word"},
            network=core_ids["net"],
            fixed_ips=fixed_ips,
        ),
        "rule": resource(
            "Neutron::SecurityGroupRule",
            security_group=core_ids["group"],
            port_range_min=8000 + host,
            port_range_max=8000 + host,
        ),
        "route": resource(
            "Neutron::ExtraRoute",
            router_id=core_ids["router"],
            destination=f"172.16.{host}.0/24",
            nexthop="10.8.0.250",
        ),
    }
    if associate:
        resources["binding"] = resource(
            "Neutron::FloatingIPAssociation", floatingip_id=core_ids["address"], port_id=ref("port")
        )
    return hot(resources, parameters={"word": {"type": "string", "hidden": True}})


def machine(subnet, **more):
    """Return a server that makes its own port and boot volume."""
    boot = [{"image": "cirros", "volume_size": 1, "delete_on_termination": True}]
    networks = [{"subnet": subnet}]
    return resource(
        "Nova::Server", flavor="m1.tiny", networks=networks, block_device_mapping_v2=boot, **more
    )
