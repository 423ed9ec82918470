"""The same templates, with the same outcomes, on either cloud."""

from bench import actions, attr, hot, ref, resource


def apply_and_verify(world, template):
    """Apply a template, and assert that nothing has drifted or is left to plan."""
    stack = world.apply(template)
    check = world.run_check()
    assert check.succeeded, check.failure
    assert actions(world.preview(template, refresh=True)) == {}
    return stack


def outputs(**values):
    return {name: {"value": value} for name, value in values.items()}


def routed(version):
    port = 22 if version == 1 else 2222
    rules = [
        {"protocol": "tcp", "port_range_min": port, "port_range_max": port},
        {"protocol": "icmp", "remote_mode": "remote_group_id", "description": f"v{version}"},
    ]
    return hot(
        {
            "net": resource("Neutron::Net", name=f"net{version}"),
            "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.7.0.0/24"),
            "router": resource("Neutron::Router", external_gateway_info={"network": "public"}),
            "interface": resource(
                "Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
            ),
            "group": resource("Neutron::SecurityGroup", description=f"v{version}", rules=rules),
            "rule": resource(
                "Neutron::SecurityGroupRule",
                security_group=ref("group"),
                port_range_min=80,
                port_range_max=80 + version,
            ),
            "port": resource(
                "Neutron::Port",
                network=ref("net"),
                fixed_ips=[{"subnet": ref("subnet"), "ip_address": "10.7.0.11"}],
                security_groups=[ref("group")],
            ),
            # It does not name the interface that Neutron needs first.
            "bound": resource(
                "Neutron::FloatingIP", floating_network="public", port_id=ref("port")
            ),
        },
        outputs=outputs(leads_to=attr("bound", "fixed_ip_address"), name=attr("net", "name")),
    )


def test_implicit_order_attributes_and_two_sources_of_rules(world):
    assert world.apply(routed(1)).outputs == {"leads_to": "10.7.0.11", "name": "net1"}
    assert apply_and_verify(world, routed(2)).outputs == {"leads_to": "10.7.0.11", "name": "net2"}
    rules = world.behind_its_back.read("security_group", world.ids()["group"])[
        "security_group_rules"
    ]
    assert {rule["port_range_max"] for rule in rules} == {None, 82, 2222}


def test_a_network_with_another_s_subnet_is_not_deleted(world):
    world.apply(hot({"net": resource("Neutron::Net")}))
    foreign = world.make("subnet", network_id=world.ids()["net"], cidr="10.8.0.0/24", ip_version=4)
    reason = f"in use by subnet {foreign['id']}"
    assert reason in world.force(world.engine.preview_delete("s"), reason).reason
    world.remove("subnet", foreign["id"])
    world.complete(world.engine.preview_retry("s"))
