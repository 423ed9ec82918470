"""Plans for Heat's stacks name the volumes that are deleted with a server.

Heat deletes a server without detaching them, so a plan is refused if one of them must survive.
"""

import pytest

from stackview.engine import Inputs, InvalidInput, Refused

DISK = """
heat_template_version: 2021-04-16
resources:
  disk: {type: OS::Cinder::Volume, deletion_policy: POLICY, properties: {size: 1}}
"""
SERVER = """
  vm:
    type: OS::Nova::Server
    properties:
      flavor: small
      block_device_mapping_v2: [{volume_id: {get_resource: disk}, delete_on_termination: true}]
"""


def test_a_delete_names_the_volume(heat, engine):
    heat.add("shop", DISK.replace("POLICY", "Delete") + SERVER)
    plan = engine.preview_delete("shop")
    losses = {change.resource: change.losses for change in plan.changes}
    assert (losses["vm"], plan.refusals) == (("volume disk (id-disk)",), ())


@pytest.mark.parametrize("policy", ["Retain", "Snapshot"])
def test_a_delete_that_would_defeat_a_deletion_policy_is_refused(heat, engine, policy):
    heat.add("shop", DISK.replace("POLICY", policy) + SERVER)
    with pytest.raises(Refused, match=f"deletion policy is {policy}; Heat would not leave it"):
        engine.apply(engine.preview_delete("shop"))
    assert heat.changes == []


def test_an_update_that_would_delete_a_volume_that_it_keeps_is_refused(heat, engine):
    disk = DISK.replace("POLICY", "Delete")
    heat.add("shop", disk + SERVER)
    plan = engine.preview("shop", Inputs("shop.yaml", text=disk))
    assert "but the plan keeps it" in plan.refusals[0]


def test_a_delete_that_would_take_a_volume_of_one_of_our_stacks_is_refused(heat, engine, bench):
    id = bench.apply(DISK.replace("POLICY", "Delete"), name="data").resources["disk"].id
    heat.add("shop", DISK.replace("POLICY", "Delete") + SERVER.replace("{get_resource: disk}", id))
    assert "it belongs to stack 'data'" in engine.preview_delete("shop").refusals[0]


def test_heat_cannot_replace_a_server_on_its_boot_volume(heat, engine):
    text = DISK.replace("POLICY", "Delete") + SERVER
    heat.add("shop", text)
    with pytest.raises(InvalidInput, match="Heat deletes it last"):
        engine.preview("shop", Inputs("shop.yaml", text=text + "      user_data: new\n"))
