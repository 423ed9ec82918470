"""Trunks, as a test of the references, collections and quota that a `ResourceSpec` declares."""

import pytest
from bench import actions, hot, ref, resource

from stackview.engine.model.errors import CloudError


def trunk(**vlans):
    """Return a template whose trunk has these subports, each with its VLAN."""
    ports = {name: resource("Neutron::Port", network="private") for name in ("parent", "a", "b")}
    sub_ports = [entry(ref(name), vlan, "port") for name, vlan in vlans.items()]
    return hot(
        ports | {"trunk": resource("Neutron::Trunk", port=ref("parent"), sub_ports=sub_ports)}
    )


def entry(port, vlan, key="port_id"):
    return {key: port, "segmentation_type": "vlan", "segmentation_id": vlan}


def test_its_ports_are_held_and_its_subports_are_kept_as_given(world):
    world.apply(trunk(a=10))
    cloud, ids = world.behind_its_back, world.ids()

    def act(action, *entries):
        cloud.act("neutron.trunk", ids["trunk"], action, {"sub_ports": list(entries)})

    def vlans():
        held = cloud.read("neutron.trunk", ids["trunk"])["sub_ports"]
        return {sub["port_id"]: sub["segmentation_id"] for sub in held}

    for name in ("parent", "a"):
        with pytest.raises(CloudError, match="trunk"):
            cloud.delete("port", ids[name])
        with pytest.raises(CloudError, match="in use"):
            cloud.create("neutron.trunk", {"port_id": ids[name]}, name)
    with pytest.raises(CloudError, match=r"does not exist|could not be found"):
        act("add_subports", entry(ids["trunk"], 5))

    # Somebody else's subport is no drift, but a change to ours is.
    act("add_subports", entry(ids["b"], 20))
    assert world.run_check().succeeded
    act("remove_subports", entry(ids["a"], 10))
    act("add_subports", entry(ids["a"], 11))
    assert not world.run_check().succeeded
    [drift] = world.engine.show("s").resources["trunk"].drift
    assert entry(ids["a"], 11, "port") in drift.after
    plan = world.preview(trunk(a=10), refresh=True)
    assert actions(plan) == {"trunk": "update"}
    world.complete(plan)
    assert vlans() == {ids["a"]: 10, ids["b"]: 20}
    world.apply(trunk())
    assert vlans() == {ids["b"]: 20}
    act("remove_subports", entry(ids["b"], 20))


def test_the_quota_is_read(world):
    if world.is_real:
        cloud = world.behind_its_back
        url = f"/quotas/{cloud.connection.binding.project_id}"
        neutron = cloud.connection.api("network")
        neutron.call("PUT", url, {"quota": {"trunk": 0}})
        try:
            fit = world.preview(trunk()).fit
        finally:
            neutron.call("PUT", url, {"quota": {"trunk": -1}})
    else:
        world.cloud(quotas={"trunks": 0})
        fit = world.preview(trunk()).fit
    assert fit.verdict == "no-fit" and "quota for trunks" in fit.reasons[0]


@pytest.mark.parametrize("kind", ["trunk", "neutron.trunk", "neutron.t*"])
def test_a_fault_names_a_kind_with_or_without_its_service(bench, kind):
    bench.cloud(faults=[{"call": "create", "kind": kind}])
    assert bench.run(bench.preview(trunk())).failure.resource == "trunk"
