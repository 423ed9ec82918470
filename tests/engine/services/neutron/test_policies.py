"""Guarantees, sharing and the replacement of ports."""

import pytest
from bench import actions, hot, ref, resource, server
from checked_apply import apply_and_check

UNDER_A_SERVER = "while a server's port has that policy"


def guaranteed(kbps):
    return hot(
        {
            "port": resource("Neutron::Port", network="private", qos_policy=ref("policy")),
            "web": server(networks=[{"port": ref("port")}]),
            "policy": resource("Neutron::QoSPolicy"),
            "floor": resource(
                "Neutron::QoSMinimumBandwidthRule", policy=ref("policy"), min_kbps=kbps
            ),
        }
    )


def test_a_guarantee_outlasts_its_server(local):
    local.apply(guaranteed(100))
    assert UNDER_A_SERVER in local.preview(guaranteed(200)).fit.reasons[0]
    assert local.engine.preview_delete("s").fit.verdict == "fits"


def test_a_guarantee_cannot_change_while_a_server_has_its_port(world):
    # The real hosts offer no bandwidth, so the port only claims to be a server's.
    def template(kbps):
        resources = guaranteed(kbps)["resources"]
        resources["port"]["properties"]["device_owner"] = "compute:nova"
        return hot({name: given for name, given in resources.items() if name != "web"})

    world.apply(template(100))
    failure = world.force(world.preview(template(200)), UNDER_A_SERVER)
    assert failure.resource == "floor" and (not world.is_real or "HTTP 501" in failure.reason)


def test_a_policy_makes_a_network_external(world):
    network = {
        "net": resource("Neutron::ProviderNet", network_type="flat", physical_network="example"),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
    }
    given = {"object_type": "network", "action": "access_as_external", "target_tenant": "other"}
    external = resource("Neutron::RBACPolicy", object_id=ref("net"), **given)
    gateway = {"network": ref("net")}
    router = resource("Neutron::Router", external_gateway_info=gateway, _depends_on="external")
    apply_and_check(world, hot(network | {"external": external, "router": router}))
    apply_and_check(world, hot(network))
    assert not world.behind_its_back.read("network", world.ids()["net"])["router:external"]


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_access_is_not_taken_from_a_project_that_has_a_port(real):
    given = {"object_type": "network", "action": "access_as_shared", "target_tenant": "other"}
    network = {"net": resource("Neutron::Net")}
    sharing = resource("Neutron::RBACPolicy", object_id=ref("net"), **given)
    real.apply(hot(network | {"sharing": sharing}))
    port = real.make("port", name="theirs", network_id=real.ids()["net"], tenant_id="other")
    try:
        assert "HTTP 409" in real.force(real.preview(hot(network)), "in use").reason
    finally:
        real.remove("port", port["id"])


def test_a_port_that_is_always_replaced_is_kept_until_it_changes(local):
    def template(name):
        given = {"network": "private", "name": name, "replacement_policy": "REPLACE_ALWAYS"}
        return hot({"port": resource("Neutron::Port", **given)})

    assert "replaced whenever it changes" in str(local.preview(template("a")).warnings)
    apply_and_check(local, template("a"))
    assert actions(local.preview(template("b"))) == {"port": "replace"}
