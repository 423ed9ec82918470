"""A stack can always be recovered after the cloud refuses calls, loses answers or hangs."""

import threading
from contextlib import contextmanager
from itertools import count

import pytest
from bench import actions, eventually, hot, resource
from faults import (
    CHANGING_CALLS,
    ROUNDS,
    assert_nothing_left,
    created_objects,
    prepare,
    recover,
    seeded_cases,
    shop,
    trial,
)
from sample_stacks import HANDOVERS, STACKS, count_by_kind, stack

from stackview.engine.clouds.simulated.cloud import LocalCloud
from stackview.engine.model.errors import CloudError, OutcomeUnknown

READING_CALLS = ("read", "find", "search", "lookup")
VOLUME = hot({"disk": resource("Cinder::Volume", size=1)})


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("stackview.engine.running.context._GRACE_SECONDS", 0.05)
    monkeypatch.setattr(LocalCloud, "poll_seconds", 0.001)


@contextmanager
def intercept_calls(names, behave):
    """Route an operation's calls of these cloud methods through `behave(name, call)`."""

    def wrapped(call):
        def calling(*arguments, **more):
            if threading.current_thread() is threading.main_thread():
                return call(*arguments, **more)
            return behave(call.__name__, lambda: call(*arguments, **more))

        return calling

    with pytest.MonkeyPatch.context() as patch:
        for name in names:
            patch.setattr(LocalCloud, name, wrapped(getattr(LocalCloud, name)))
        yield


def fail_calls_at_random(rng):
    rate = rng.choice([0.03, 0.1, 0.25])

    def behave(name, call):
        if rng.random() > (rate if name in CHANGING_CALLS else rate / 4):
            return call()
        if rng.random() < 0.5:
            raise CloudError("refused")
        if rng.random() < 0.7:
            call()
        raise OutcomeUnknown("no answer")

    return intercept_calls((*CHANGING_CALLS, *READING_CALLS), behave)


class HangingCall:
    """A `behave` function that blocks one call until `let_go` is set, and then makes it."""

    def __init__(self, number=0):
        self._calls, self._number = count(), number
        self.begun, self.let_go, self.landed = (threading.Event() for _ in range(3))

    def __call__(self, _, call):
        if next(self._calls) != self._number:
            return call()
        self.begun.set()
        self.let_go.wait(120)
        try:
            return call()
        finally:
            self.landed.set()


def is_waiting_for_late_call(bench):
    return "late call" in bench.engine.events("s")[-1].reason


@pytest.mark.timeout(180 * ROUNDS)
@pytest.mark.parametrize("family", STACKS)
def test_calls_fail_at_random(tmp_path, family):
    with trial(tmp_path / "undisturbed") as bench:
        bench.apply(stack(family))
        expected = count_by_kind(bench)
    templates = [stack(family), stack(family, **HANDOVERS.get(family, {}))]
    for name, rng in seeded_cases(1, family):
        with trial(tmp_path / name) as bench:
            empty = bench.objects()
            if rng.random() < 0.6:
                bench.apply(templates[0])
            with fail_calls_at_random(rng):
                for _ in range(rng.randint(1, 3)):
                    plan = bench.preview(template := rng.choice(templates))
                    concurrency, rollback = rng.choice([1, 32]), rng.random() < 0.5
                    bench.run(plan, rollback=rollback, concurrency=concurrency)
            if rng.random() < 0.7:
                bench.apply(template)
                assert count_by_kind(bench) == expected
                assert actions(bench.preview(template, refresh=True)) == {}
            with fail_calls_at_random(rng):
                bench.run(bench.engine.preview_delete("s"))
            if bench.engine.stacks():
                bench.delete()
            assert bench.objects() == empty
            assert_nothing_left(bench)


@pytest.mark.timeout(180 * ROUNDS)
def test_a_call_hangs_at_random_and_lands_late(tmp_path):
    for name, rng in seeded_cases(2, "hang"):
        with trial(tmp_path / name) as bench:
            prepare(bench, rng.choice(["create", "replace"]))
            hang = HangingCall(rng.randrange(6))
            with intercept_calls(CHANGING_CALLS, hang):
                plan = bench.preview(shop(bench, 2))
                operation = bench.engine.apply(plan, rollback=rng.random() < 0.5)
                eventually(lambda: hang.begun.is_set() or operation.done)  # noqa: B023
                operation.cancel()
                eventually(lambda: operation.done or is_waiting_for_late_call(bench))  # noqa: B023
                hang.let_go.set()
                assert operation.wait(60)
            recover(bench, rng.choice(["retry", "delete"]))


def test_a_rollback_waits_for_the_call_that_timed_out(bench):
    with intercept_calls(["create"], hang := HangingCall()):
        operation = bench.engine.apply(bench.preview(VOLUME), rollback=True)
        assert hang.begun.wait(60)
        operation.cancel()
        eventually(lambda: operation.done or is_waiting_for_late_call(bench))
        hang.let_go.set()
        assert operation.wait(60) and hang.landed.wait(60)
    assert operation.status == "ROLLBACK_COMPLETE"
    assert_nothing_left(bench)


@pytest.mark.parametrize("recovery", ["retry", "delete"])
def test_the_next_operation_waits_for_a_call_that_was_given_up(bench, recovery):
    with intercept_calls(["create"], hang := HangingCall()), bench.reopened() as other:
        operation = bench.engine.apply(bench.preview(VOLUME))
        assert hang.begun.wait(60)
        operation.cancel()
        assert operation.wait(60) and operation.status == "CREATE_FAILED"

        preview = getattr(other, f"preview_{recovery}")
        impatient = other.apply(preview("s"), timeout=0.001)
        assert impatient.wait(60) and "timed out" in impatient.failure.reason
        patient = other.apply(other.preview_retry("s"))
        eventually(lambda: patient.done or is_waiting_for_late_call(bench))
        hang.let_go.set()
        assert patient.wait(60) and hang.landed.wait(60) and patient.succeeded
    assert list(created_objects(bench)) == ([bench.ids()["disk"]] if recovery == "retry" else [])


def test_a_timeout_ends_an_operation_whose_calls_all_hang(bench):
    """There are more hanging calls here than the pool has threads."""
    disks = hot({f"disk{n}": resource("Cinder::Volume", size=1) for n in range(40)})
    let_go = threading.Event()
    with intercept_calls(["create"], lambda _, call: let_go.wait(120) and call()):
        operation = bench.run(bench.preview(disks), timeout=0.005, concurrency=0)
        let_go.set()
    assert (operation.status, operation.failure.reason) == (
        "CREATE_FAILED",
        "timed out after 0.005 minutes",
    )
    bench.delete()
    assert_nothing_left(bench)


@pytest.mark.parametrize("operation", ["check", "update"])
def test_a_read_that_hangs_does_not_outlast_a_cancel(bench, operation):
    bench.apply(shop(bench, 1))
    plan = bench.preview(shop(bench, 2))
    with intercept_calls(READING_CALLS, hang := HangingCall()):
        running = bench.engine.check("s") if operation == "check" else bench.engine.apply(plan)
        assert hang.begun.wait(60)
        running.cancel()
        assert running.wait(60) and not running.succeeded and not hang.landed.is_set()
        hang.let_go.set()
    recover(bench, "retry")
