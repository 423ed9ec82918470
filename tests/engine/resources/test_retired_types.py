"""The types that Heat has retired are placeholders, and the plan says so."""

import json

import pytest
from bench import actions, attr, hot, ref, resource

from stackview.engine import Inputs, InvalidInput


def retired(**properties):
    resources = {"pool": resource("Neutron::Pool", **properties)}
    return hot(resources, outputs={"vip": {"value": attr("pool", "vip", "address")}})


def test_a_retired_type_makes_nothing_and_warns(bench):
    before = bench.objects()
    plan = bench.preview(retired(subnet="missing", anything=1))
    assert "OS::Neutron::Pool makes nothing" in str(plan.warnings)
    stack = bench.complete(plan)
    assert stack.outputs == {"vip": None} and stack.resources["pool"].id
    assert bench.objects() == before
    assert not actions(bench.preview(retired(anything=2)))
    bench.delete()
    with pytest.raises(InvalidInput, match="OS::Trove::Cluster cannot be created"):
        bench.preview(hot({"db": resource("Trove::Cluster")}))


def test_only_a_rehearsal_goes_without_the_port_of_a_retired_pool(bench):
    template = retired()
    link = {"floatingip_id": ref("address"), "port_id": attr("pool", "vip", "port_id")}
    template["resources"] |= {
        "address": resource("Neutron::FloatingIP", floating_network="public"),
        "link": resource("Neutron::FloatingIPAssociation", **link),
    }
    with pytest.raises(InvalidInput, match="empty, since the retired OS::Neutron::Pool makes"):
        bench.preview(template)
    plan = bench.preview(template, rehearse=True)
    assert "on a real cloud this fails" in str(plan.warnings)
    bench.complete(plan)
    assert bench.behind_its_back.read("floatingip", bench.ids()["address"])["port_id"] is None
    assert bench.run_check().succeeded and not actions(bench.preview(template))
    bench.delete()

    link["port_id"] = ""
    template["resources"]["link"] = resource("Neutron::FloatingIPAssociation", **link)
    with pytest.raises(InvalidInput, match=r"the port's name is empty$"):
        bench.preview(template, rehearse=True)


@pytest.mark.parametrize("data", [{"is_placeholder": "True"}, {}])
def test_an_adopted_one_is_deleted_only_if_heat_made_nothing_either(bench, data):
    entry = {"resource_id": "1", "resource_data": data}
    file = bench.write(
        "heat.json", json.dumps({"template": retired(), "resources": {"pool": entry}})
    )
    bench.complete(bench.engine.preview_adopt("s", file, Inputs()))
    refusals = bench.engine.preview_delete("s").refusals
    assert ("`stackview forget s " in str(refusals)) if not data else not refusals
