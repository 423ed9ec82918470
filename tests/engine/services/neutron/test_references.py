"""How the local cloud treats the ids that a Neutron object refers to."""

import pytest
from bench import hot, ref, resource


@pytest.mark.parametrize("field", ["segment_id", "subnetpool_id"])
def test_the_id_of_what_the_local_cloud_cannot_hold_is_taken_on_trust(bench, field):
    def template(name):
        given = {"name": name, "cidr": "10.1.0.0/24", "value_specs": {field: "abc"}}
        net = resource("Neutron::Net", name=name, value_specs={"qos_policy_id": "abc"})
        return hot({"net": net, "subnet": resource("Neutron::Subnet", network=ref("net"), **given)})

    bench.apply(template("first"))
    bench.apply(template("second"))
    assert bench.engine.describe("s", "net").attributes["qos_policy_id"] == "abc"
