"""How the local cloud treats the ids that a Neutron object refers to."""

import pytest
from bench import hot, ref, resource, server

from stackview.engine import NoFit


@pytest.mark.parametrize("field", ["segment_id", "subnetpool_id"])
def test_the_id_of_what_the_local_cloud_cannot_hold_is_taken_on_trust(bench, field):
    def template(name):
        given = {"name": name, "cidr": "10.1.0.0/24", "value_specs": {field: "abc"}}
        net = resource("Neutron::Net", name=name, value_specs={"qos_policy_id": "abc"})
        return hot({"net": net, "subnet": resource("Neutron::Subnet", network=ref("net"), **given)})

    bench.apply(template("first"))
    bench.apply(template("second"))
    assert bench.engine.describe("s", "net").attributes["qos_policy_id"] == "abc"


@pytest.mark.parametrize("subnet", [{}, {"subnet": "theirs"}])
def test_a_refused_address_does_not_show_another_stacks_range(bench, subnet):
    given = {"name": "theirs", "network": ref("net"), "cidr": {"get_param": "range"}}
    theirs = {
        "net": resource("Neutron::Net", name="theirs"),
        "subnet": resource("Neutron::Subnet", **given),
    }
    hidden = {"range": {"type": "string", "hidden": True}}
    bench.apply(hot(theirs, parameters=hidden), {"range": "172.29.77.0/24"}, name="other")
    fixed_ips = [{"ip_address": "10.9.9.9", **subnet}]
    port = resource("Neutron::Port", network="theirs", fixed_ips=fixed_ips)
    plan = bench.preview(hot({"port": port, "web": server(networks=[{"network": "private"}])}))
    # A change of capacity makes the apply work out the fit again.
    bench.apply(hot({"web": server(networks=[{"network": "private"}])}), name="third")
    with pytest.raises(NoFit, match=r"10\.9\.9\.9 is not .*subnet of stack 'other'") as refusal:
        bench.engine.apply(plan)
    assert "172.29.77" not in f"{plan.to_json()} {refusal.value}"
