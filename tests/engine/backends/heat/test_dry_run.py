"""The dry run of a stack that Heat owns claims only what holds in any order of the steps."""

import pytest
import yaml
from bench import hot, ref, resource
from heat_mock import MockStack

from stackview.engine import Engine, Inputs

ADDRESS = [{"subnet_id": "id-subnet", "ip_address": "10.9.0.5"}]
NETWORK = {
    "net": resource("Neutron::Net"),
    "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
}


def port(**more):
    return resource("Neutron::Port", network="id-net", **more)


FIXED = port(fixed_ips=[{"ip_address": "10.9.0.5"}])


@pytest.fixture
def engine(heat, mock):
    """Return an engine on a cloud that has the objects of `NETWORK`, under the ids in Heat."""
    mock.configure(mock=mock.entry(orchestration_endpoint_override=heat.endpoint))
    mock.defaults["port"] = {"network_id": "id-net", "device_id": "", "device_owner": ""}
    mock.add("network", id="id-net", name="id-net")
    mock.add("subnet", id="id-subnet", network_id="id-net", cidr="10.9.0.0/24", gateway_ip=None)
    with Engine(cloud="mock") as made:
        yield made


def add(heat, name, resources):
    return heat.add(name, yaml.safe_dump(hot(resources)))


def preview(engine, resources):
    return engine.preview("shop", Inputs("shop.yaml", text=yaml.safe_dump(hot(resources))))


def test_an_address_that_another_stack_has_does_not_fit(heat, mock, engine):
    add(heat, "shop", NETWORK)
    assert preview(engine, NETWORK | {"web": FIXED}).fit.verdict == "fits"

    data = add(heat, "data", {"tier": {"type": "tier.yaml"}})
    data.nested["tier"] = MockStack("data-tier", yaml.safe_dump(hot({"db": FIXED})))
    mock.add("port", id="id-db", fixed_ips=ADDRESS)
    fit = preview(engine, NETWORK | {"web": FIXED}).fit
    assert fit.verdict == "no-fit" and "tier/db of Heat's stack 'data'" in fit.reasons[0]
    fit = engine.preview_delete("shop").fit
    assert fit.verdict == "no-fit" and "tier/db of Heat's stack 'data'" in fit.reasons[0]


def test_an_address_that_heat_may_free_in_time_is_no_certain_failure(heat, mock, engine):
    add(heat, "shop", NETWORK | {"old": port()})
    mock.add("port", id="id-old", fixed_ips=ADDRESS)
    assert preview(engine, NETWORK | {"old": port(), "web": FIXED}).fit.verdict == "no-fit"
    plan = preview(engine, NETWORK | {"web": FIXED})
    assert (plan.fit.verdict, plan.refusals) == ("unknown", ())


def test_the_port_that_heat_made_for_a_server_goes_with_it(heat, mock, engine):
    vm = resource("Nova::Server", flavor="f", image="i", networks=[{"subnet": ref("subnet")}])
    add(heat, "shop", NETWORK | {"vm": vm})
    mock.add("server", id="id-vm", status="ACTIVE")
    device = {"device_id": "id-vm", "device_owner": "compute:nova"}
    mock.add("port", name="vm-port-0", fixed_ips=ADDRESS, **device)
    fit = engine.preview_delete("shop").fit
    assert fit.verdict == "fits", fit.reasons


def test_what_only_stackview_would_refuse_to_delete_is_no_certain_failure(heat, mock, engine):
    add(heat, "shop", {"net": NETWORK["net"]})
    assert engine.preview_delete("shop").fit.verdict == "unknown"


def test_a_reason_quotes_no_name_or_range_of_another_stack_in_heat(heat, mock, engine):
    id, fields = "5f1c09be-27a0-4d8e-8b33-000000000001", {"name": "hush", "gateway_ip": None}
    mock.add("subnet", id=id, network_id="id-net", cidr="172.29.77.0/24", **fields)
    data = add(heat, "data", {"subnet": NETWORK["subnet"]})
    listed = data.resources
    data.resources = lambda *given: (row | {"physical_resource_id": id} for row in listed(*given))
    outside = port(fixed_ips=[{"subnet": id, "ip_address": "10.1.1.1"}])
    plan = engine.preview("new", Inputs("new.yaml", text=yaml.safe_dump(hot({"web": outside}))))
    [reason] = plan.fit.reasons
    assert "10.1.1.1 is not an address of" in reason and "subnet of Heat's stack 'data'" in reason
    assert "172.29.77" not in reason and "hush" not in reason


def test_a_type_that_cannot_be_tried_leaves_the_fit_unknown(heat, engine):
    add(heat, "shop", NETWORK)
    fit = preview(engine, NETWORK | {"jobs": resource("Zaqar::Queue", name="jobs")}).fit
    assert (fit.verdict, fit.reasons) == ("unknown", ("jobs: the dry run cannot try its type",))
