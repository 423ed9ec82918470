"""Volume types, their encryption and QoS specs, and the volumes that use them."""

from bench import attr, hot, ref, resource, server
from checked_apply import apply_and_check


def volume_type(name="gold", **properties):
    return resource("Cinder::VolumeType", name=name, **properties)


def test_a_volume_of_a_new_type_waits_for_its_settings_which_it_then_freezes(bench):
    resources = {
        "volume": resource("Cinder::Volume", size=1, volume_type="gold"),
        "type": volume_type(metadata={"multiattach": "<is> True"}),
        "sealed": resource("Cinder::EncryptedVolumeType", volume_type=ref("type"), provider="luks"),
    }
    for name in ("a", "b"):
        resources[name] = server()
        resources[f"on_{name}"] = resource(
            "Cinder::VolumeAttachment", instance_uuid=ref(name), volume_id=ref("volume")
        )
    outputs = {"encrypted": {"value": attr("volume", "encrypted")}, "ref": {"value": ref("sealed")}}
    empty = bench.objects()
    stack = apply_and_check(bench, hot(resources, outputs=outputs))
    assert stack.outputs == {"encrypted": "True", "ref": bench.ids()["type"]}

    resources["type"] = volume_type(metadata={})
    plan = bench.preview(hot(resources))
    assert plan.fit.verdict == "no-fit" and "in use by" in plan.fit.reasons[0]
    assert bench.engine.preview_delete("s").fit.verdict == "fits"
    bench.delete()
    assert bench.objects() == empty


def test_a_type_moves_to_other_qos_specs_and_takes_a_volume_with_hints(world):
    def template(chosen):
        specs = {n: resource("Cinder::QoSSpecs", specs={"total_iops_sec": 10}) for n in "ab"}
        link = resource("Cinder::QoSAssociation", qos_specs=ref(chosen), volume_types=["gold"])
        hinted = resource("Cinder::Volume", size=1, volume_type="gold", scheduler_hints={"x": "y"})
        return hot(specs | {"type": volume_type(), "link": link, "volume": hinted})

    plan = world.preview(template("a"))
    assert plan.fit.verdict == "unknown" and "scheduler hints" in plan.fit.reasons[0]
    world.complete(plan)
    world.apply(template("b"))
    ids = world.ids()
    assert world.behind_its_back.read("volume_type", ids["type"])["qos_specs_id"] == ids["b"]
