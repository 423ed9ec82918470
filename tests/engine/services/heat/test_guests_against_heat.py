"""Real Heat and stackview talk to the same guest, and must tell it and the template the same."""

import json
import time

import pytest
from bench import attr, eventually, hot, ref, resource
from guest_support import PlainGuest, call, inputs_of
from heat_stack import HeatStack

pytestmark = pytest.mark.peer

DEFAULTS = {
    "String": 1,
    "Number": "2.5",
    "Boolean": "True",
    "Json": '{"a": 1}',
    "CommaDelimitedList": "a, b",
}
RESOURCES = {
    "machine": resource(
        "Heat::DeployedServer",
        name="rack",
        software_config_transport="POLL_TEMP_URL",
        _metadata={"role": "web"},
    ),
    "config": resource(
        "Heat::StructuredConfig",
        group="script",
        config={"port": {"get_input": "port"}, "words": [{"get_input": "word"}]},
        options={"quiet": True},
        inputs=[
            {"name": "port", "type": "Number", "default": 80},
            *({"name": f"unset_{kind}", "type": kind} for kind in DEFAULTS),
            *({"name": kind, "type": kind, "default": DEFAULTS[kind]} for kind in DEFAULTS),
        ],
        outputs=[{"name": "result"}, {"name": "unsent"}],
    ),
    "deploy": resource(
        "Heat::StructuredDeployment",
        name="first",
        config=ref("config"),
        server=ref("machine"),
        input_values={"word": "é"},
        signal_transport="TEMP_URL_SIGNAL",
    ),
    "handle": resource("Heat::SwiftSignalHandle"),
    "wait": resource("Heat::SwiftSignal", handle=ref("handle"), count=2, timeout=100),
    "user": resource("AWS::IAM::User"),
}
READ = {
    "machine": ["name"],
    "deploy": ["result", "unsent", "deploy_stdout", "deploy_stderr", "deploy_status_code"],
    "handle": ["token"],
    "wait": ["data"],
}
TEMPLATE = hot(
    RESOURCES,
    outputs={f"{r}.{name}": {"value": attr(r, name)} for r in READ for name in READ[r]},
)
# The inputs whose values differ between any two stacks.
CHOSEN = ("deploy_server_id", "deploy_stack_id", "deploy_signal_id")


class WatchedHeatStack(HeatStack):
    def attributes(self, name):
        """Return a resource's attributes, or none until it is created."""
        time.sleep(0.5)
        answer = self._heat.get(f"{self._url}/resources/{name}", raise_exc=False).json()
        status = answer.get("resource", {}).get("resource_status", "")
        assert "FAILED" not in status, answer
        return answer["resource"]["attributes"] if status == "CREATE_COMPLETE" else {}


def act_as_guest(attributes_of):
    """Answer the deployment and signal the handle. Return what the guest was told."""

    def ready(name, attribute):
        return eventually(lambda: attributes_of(name).get(attribute), 60)

    settings = eventually(lambda: "request" in (s := ready("machine", "os_collect_config")) and s)
    guest = PlainGuest(settings)
    (entry,) = guest.new_entries()
    answer = {"result": [1], "undeclared": 2, "deploy_stdout": "out", "deploy_status_code": 0}
    assert guest.answer(entry, answer) == 201
    for body in ({"data": "one"}, {"id": "x", "data": {"two": 2}}):
        assert call("PUT", ready("handle", "endpoint"), body)[0] == 201
    inputs = inputs_of(entry)
    return {
        "collectors": settings["collectors"],
        "document": sorted(guest.document()),
        "keys": sorted(entry),
        "inputs": inputs | {name: bool(inputs[name]) for name in CHOSEN},
        "outputs": [(output["name"], output["type"]) for output in entry["outputs"]],
        **{key: entry[key] for key in ("name", "group", "config", "options")},
    }


def test_a_guest_and_the_template_get_the_same_from_heat(real, real_services):
    def our_attributes(name):
        created = real.engine.show("s").resources[name].status == "CREATE_COMPLETE"
        return real.engine.describe("s", name, reveal=True).attributes if created else {}

    stack = WatchedHeatStack(real_services, TEMPLATE)
    try:
        told_by_heat = act_as_guest(stack.attributes)
        stack.wait_for("CREATE_COMPLETE")
        theirs = stack.outputs()
    finally:
        stack.delete()
        # Heat signs with a key of the account, and leaves that behind.
        unset = {"headers": {"x-account-meta-temp-url-key": ""}}
        real.behind_its_back.update("swift.account", "own", unset)

    operation = real.engine.apply(real.preview(TEMPLATE))
    told = act_as_guest(our_attributes)
    assert operation.wait(60) and operation.succeeded, operation.failure
    ours = real.engine.show("s", reveal=True).outputs
    for outputs in (ours, theirs):
        outputs["wait.data"] = json.loads(outputs["wait.data"])
    ours, theirs = ours | told, theirs | told_by_heat
    if differences := {key: (ours[key], theirs[key]) for key in ours if ours[key] != theirs[key]}:
        pytest.fail(f"ours and Heat's differ: {differences}")
