"""Barbican's secrets, orders and containers, whose payloads are shown only on request."""

import base64

from bench import attr, change_of, hot, ref, resource
from click.testing import CliRunner
from sample_stacks import SPECS

from stackview.engine.language.secret_properties import SECRET_PROPERTIES
from stackview.engine.resources.catalog import schema_of
from stackview.tui.cli import main

WRITTEN, GIVEN, CHANGED = "written-in-the-clear", "given-as-a-parameter", "changed-later-on"


def test_no_command_shows_a_payload(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    resources = {
        "written": resource("Barbican::Secret", payload=WRITTEN),
        "given": resource("Barbican::Secret", payload={"get_param": "word"}),
    }
    outputs = {name: {"value": attr(name, "decrypted_payload")} for name in resources}
    template = hot(resources, parameters={"word": {"type": "string"}}, outputs=outputs)
    bench.write("t.yaml", template)
    for command in (
        f"create s -t t.yaml -P word={GIVEN} --yes",
        f"preview s -t t.yaml -P word={CHANGED} --out plan.json",
        f"preview s -t t.yaml -P word={CHANGED} --json",
        "apply --plan plan.json --yes",
        *("show s", "show s --json", "events s", "history s", "template s", "cloud show"),
    ):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert not any(payload in result.output for payload in (WRITTEN, GIVEN, CHANGED)), command
    for shown in (
        bench.folder.joinpath("plan.json").read_text(),
        repr(bench.behind_its_back.objects()),
    ):
        assert not any(payload in shown for payload in (WRITTEN, GIVEN, CHANGED))
    assert bench.engine.show("s", reveal=True).outputs == {"written": WRITTEN, "given": CHANGED}
    assert "data-loss" in change_of(bench.engine.preview_delete("s"), "given").effects


def test_a_parameter_is_hidden_however_it_reaches_a_payload(bench):
    def passing(type_name, to, parameter):
        given = resource(type_name, **{to: {"get_param": parameter}})
        return hot({"it": given}, parameters={parameter: {"type": "string"}})

    bench.write("inner.yaml", passing("OS::Site::Secret", "payload", "value"))
    bench.write("middle.yaml", passing("inner.yaml", "value", "token"))
    outer = passing("middle.yaml", "token", "word")
    outer["parameters"]["plain"] = {"type": "string", "default": "in view"}
    registry = {"resource_registry": {"OS::Site::Secret": "OS::Barbican::Secret"}}
    stack = bench.apply(outer, {"word": GIVEN}, registry)
    assert GIVEN not in repr(stack) and stack.parameters["plain"] == "in view"
    plan = bench.preview(outer, {"word": CHANGED}, registry)
    assert not any(text in repr((plan.changes, plan.parameters)) for text in (GIVEN, CHANGED))


def test_the_attributes_are_those_of_the_service(world):
    binary = {
        "payload_content_type": "application/octet-stream",
        "payload_content_encoding": "base64",
    }
    resources = {
        "secret": resource(
            "Barbican::Secret",
            name="token",
            payload=base64.b64encode(b"some bytes").decode(),
            **binary,
        ),
        "box": resource("Barbican::GenericContainer", secrets=[{"name": "a", "ref": "token"}]),
        "pair": resource("Barbican::Order", type="asymmetric", algorithm="rsa", bit_length=1024),
    }
    read = {
        "ref": ref("secret"),
        "payload": attr("secret", "decrypted_payload"),
        "held": attr("box", "secret_refs"),
        "consumers": attr("box", "consumers"),
        "key": attr("pair", "private_key"),
        "generated": attr("pair", "container_ref"),
    }
    stack = world.apply(hot(resources, outputs={name: {"value": v} for name, v in read.items()}))
    assert (stack.outputs["key"], stack.outputs["payload"]) == ("******", "******")
    found, cloud = world.engine.show("s", reveal=True).outputs, world.behind_its_back
    assert (found["held"], found["consumers"]) == ({"a": found["ref"]}, [])
    assert found["payload"] == "some bytes" and "/secrets/" in found["ref"]
    if world.is_real:
        assert "PRIVATE KEY" in found["key"]
        assert cloud.read("barbican.payload", found["ref"])["text"] == "some bytes"

    world.delete()
    for entry in cloud.read("barbican.container", found["generated"])["secret_refs"]:
        assert cloud.read("barbican.secret", entry["secret_ref"])
        world.remove("barbican.secret", entry["secret_ref"])
    world.remove("barbican.container", found["generated"])


def test_the_reader_of_templates_knows_every_secret_property():
    declared = {(name, secret) for name, spec in SPECS.items() for secret in spec.secret}
    texts = {
        (n, secret) for n, secret in declared if schema_of(n).properties[secret].type == "string"
    }
    assert texts == {*SECRET_PROPERTIES.items()}
