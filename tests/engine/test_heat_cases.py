"""Behaviour recorded from Heat 27.0.1. The inputs are model-written; see heat_cases/README.md."""

import json
from pathlib import Path

import pytest

from stackview.engine import Inputs, Refused

CASES = {
    f"{file.stem}/{case['name']}": case["steps"]
    for file in sorted((Path(__file__).parent / "heat_cases").glob("*.json"))
    for case in json.loads(file.read_text())
}
PLAN_AGREES = {
    "created": lambda change: change.action == "create",
    "deleted": lambda change: change.action == "delete",
    "replaced": lambda change: change.action == "replace",
    # Heat also reports a resource as updated when it only checked it again.
    "updated": lambda change: change.action in ("update", "keep") or not change.certain,
    "unchanged": lambda change: change.action == "keep" or not change.certain,
}


def as_json(value):
    return json.dumps(value, sort_keys=True)


def plan_for(bench, step):
    if "files" not in step:
        return getattr(bench.engine, f"preview_{step['action']}")("s")
    for name, text in step["files"].items():
        (bench.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (bench.folder / name).write_bytes(text.encode())
    environments = [bench.folder / name for name in step["environment"]]
    inputs = Inputs(bench.folder / "main.yaml", environments, step["parameters"])
    return bench.engine.preview("s", inputs, only=step["action"])


def check_complete(stack, expected, earlier, undisturbed):
    """Assert that a stack matches Heat's recorded result.

    `earlier` is the stack after the last step that completed. `undisturbed` says that this was the
    previous step, and only then are the changes since `earlier` checked in detail.
    """
    assert sorted(stack.resources) == sorted(expected["resources"])
    assert all(item.status.endswith("_COMPLETE") for item in stack.resources.values())
    for name, value in expected.get("outputs", {}).items():
        assert as_json(stack.outputs[name]) == as_json(value), name
    assert sorted(stack.output_errors) == sorted(expected.get("output_errors", []))
    for name, facts in expected.get("opaque_outputs", {}).items():
        if "length" in facts:
            assert len(stack.outputs[name]) == facts["length"]
        if facts.get("same_as_before") or (undisturbed and "same_as_before" in facts):
            assert (stack.outputs[name] == earlier.outputs[name]) == facts["same_as_before"]
    for path, did in expected.get("changes", {}).items() if undisturbed else ():
        if did in ("replaced", "updated", "unchanged"):
            assert (earlier.resources[path].id != stack.resources[path].id) == (did == "replaced")


def check_order(events, pairs):
    """Assert, for each pair of paths, that the first completed before the second started."""

    def seqs(path, ending):
        return [e.seq for e in events if e.resource == path and e.status.endswith(ending)]

    for first, second in pairs:
        assert seqs(first, "_COMPLETE")[-1] < seqs(second, "_IN_PROGRESS")[0]


@pytest.mark.parametrize("name", CASES)
def test_as_heat_does(bench, name):
    earlier, undisturbed = None, False
    for step in CASES[name]:
        expected = step["expect"]
        before = bench.engine.stacks()
        try:
            plan = plan_for(bench, step)
            operation = bench.run(plan, rollback=bool(step.get("rollback")))
        except Refused as refusal:
            # We may refuse beforehand what fails half-way in Heat, unless the failure was injected.
            injected = any("fail" in text for text in step.get("files", {}).values())
            assert expected["result"] == "refused" or (
                expected["result"] == "failed" and not injected
            ), refusal
            assert all(word in str(refusal) for word in expected.get("mentions", [])), refusal
            assert bench.engine.stacks() == before
            undisturbed = False
            continue

        events = list(operation.events())
        said = f"{events} {plan.warnings}"
        assert expected["result"] == ("complete" if operation.succeeded else "failed"), said
        assert all(word in said for word in expected.get("mentions", []))
        assert (events[-1].resource, events[-1].status) == (None, expected["status"])
        check_order(events, expected.get("order", []))
        if expected["status"] == "DELETE_COMPLETE":
            assert bench.engine.stacks() == []
            continue
        stack = bench.engine.show("s", reveal=True)
        assert stack.status == expected["status"]
        if operation.succeeded:
            planned = {change.resource: change for change in plan.changes}
            for path, did in expected.get("changes", {}).items() if undisturbed else ():
                assert PLAN_AGREES[did](planned[path]), (did, planned[path])
            check_complete(stack, expected, earlier, undisturbed)
            earlier = stack
        for path, status in expected.get("resources", {}).items():
            if status.endswith("_FAILED"):
                assert stack.resources[path].status.endswith("_FAILED")
        undisturbed = operation.succeeded
