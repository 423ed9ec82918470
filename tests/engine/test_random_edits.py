"""Realistic stacks under random edits: a preview's verdict holds, and its plan tells everything.

STACKVIEW_TEST_SEED and STACKVIEW_TEST_ROUNDS choose other cases, and more of them. With `-s`, each
case prints how many of its plans were applied, forced, rolled back and refused.
"""

import random
from collections import Counter

import pytest
from bench import actions
from faults import ROUNDS, SEED, seeded_cases
from random_stacks import (
    EVERYTHING,
    NESTED,
    NETWORKING,
    edited,
    first_choices,
    template_of,
)

from stackview.engine import InvalidInput
from stackview.engine.clouds.openstack.cloud import OpenStackCloud
from stackview.engine.clouds.simulated.cloud import LocalCloud


def state_of(world):
    """Return the stack's outputs, and its objects as paths with ids, spare ones included."""
    if not world.engine.stacks():
        return set(), {}
    stack = world.engine.show("s")
    ids = {path: (item.id, *item.predecessors) for path, item in stack.resources.items()}
    return {(path, id) for path in ids for id in ids[path] if id}, stack.outputs


def assert_only_listed_changes(plan, before, after, events):
    (old, old_outputs), (new, new_outputs) = before, after
    updated = {event.resource for event in events if event.status == "UPDATE_COMPLETE"}
    deferred = tuple(f"{change.resource}/" for change in plan.changes if change.deferred)
    for did, paths, allowed in (
        ("made", {path for path, _ in new - old}, ("create", "replace")),
        ("deleted", {path for path, _ in old - new}, ("delete", "replace")),
        ("updated", updated & {path for path, _ in old & new}, ("update", "replace")),
    ):
        listed = {change.resource for change in plan.changes if change.action in allowed}
        unlisted = [path for path in paths - listed if not path.startswith(deferred)]
        assert not unlisted, f"the plan did not say that {unlisted} would be {did}"
    if plan.action == "update":
        changed = {name for name in new_outputs if new_outputs[name] != old_outputs.get(name)}
        unlisted = changed - {diff.property for diff in plan.outputs}
        assert not unlisted, f"the plan left out the change of the outputs {sorted(unlisted)}"
    for diff in plan.outputs:
        if "unknown" not in str(diff.after):
            assert new_outputs.get(diff.property) == diff.after, f"the output {diff.property}"


def assert_settled(world, template):
    check = world.run_check()
    assert check.succeeded, f"the check failed: {check.failure}"
    again = world.preview(template, refresh=True)
    assert (actions(again), again.outputs) == ({}, ()), "more is left to plan"


def preview_and_apply(world, template, back_to=None):
    """Preview a template, and check the plan by applying it. Return what became of the plan.

    If the stack's present template is given as `back_to`, a forced plan is rolled back to it.
    """
    try:
        plan = world.preview(template)
    except InvalidInput:
        return "refused"
    if plan.refusals:
        return "refused"
    before, forced = state_of(world), plan.fit.verdict == "no-fit"
    undoable = bool(back_to) and not any("a rollback" in w.message for w in plan.warnings)
    operation = world.run(plan, force=forced, rollback=forced and undoable)
    if forced:
        assert not operation.succeeded, f"a false alarm: {plan.fit.reasons}"
        stack = world.engine.show("s")
        # A failure in the clean-up is not rolled back.
        if not stack.status.startswith("ROLLBACK"):
            return "forced"
        assert stack.status == "ROLLBACK_COMPLETE", f"the rollback failed: {operation.failure}"
        assert stack.outputs == before[1], f"the rollback left {stack.outputs}, not {before[1]}"
        assert_settled(world, back_to)
        return "rolled back"
    assert operation.succeeded, f"a clean plan failed: {operation.failure}"
    assert_only_listed_changes(plan, before, state_of(world), operation.events())
    assert_settled(world, template)
    return "applied"


def edit_at_random(world, rng, options, edits):
    """Create a stack, edit it several times and delete it, with a check of each plan.

    An edit that is refused or fails is taken back, so the next plan may start from a failed stack.
    """
    world.write("nested.yaml", NESTED)
    first = working = first_choices(options)
    outcomes, history, is_sound = Counter(), [], False
    try:
        for number in range(edits):
            choices = edited(rng, options, working, rng.randint(1, 4) if number else 8)
            history.append({name: v for name, v in choices.items() if v != first[name]})
            back_to = template_of(working) if is_sound and number % 2 else None
            outcome = preview_and_apply(world, template_of(choices), back_to)
            history.append(outcome)
            outcomes[outcome] += 1
            if outcome == "applied":
                working, is_sound = choices, True
            elif outcome == "forced":
                # The volume may have grown, and every plan that shrank it would be refused.
                working, is_sound = working | {"volume_size": choices["volume_size"]}, False
        if world.engine.stacks():
            world.delete()
            outcomes["deleted"] += 1
    except Exception as error:
        error.add_note("\n".join(map(str, ["Choices that differ from the first ones:", *history])))
        raise
    finally:
        print(dict(outcomes))  # noqa: T201


@pytest.mark.parametrize(
    "rng", [pytest.param(rng, id=name) for name, rng in seeded_cases(3, "all")]
)
def test_edits_on_the_local_cloud(local, rng, monkeypatch):
    monkeypatch.setattr(LocalCloud, "poll_seconds", 0.001)
    edit_at_random(local, rng, EVERYTHING, edits=10)


@pytest.mark.peer
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("case", range(ROUNDS))
def test_edits_on_the_real_services(member, case, monkeypatch):
    """Servers and balancers are slow, so only every third case has them."""
    monkeypatch.setattr(OpenStackCloud, "poll_seconds", 0.2)
    options = EVERYTHING if case % 3 == 2 else NETWORKING
    edit_at_random(member, random.Random(f"real-{SEED}-{case}"), options, edits=4)
