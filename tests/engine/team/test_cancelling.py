"""Cancelling an operation that is queued, is running on a worker, or was left by a dead worker."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from bench import eventually, hot, probe, server
from faults import trial
from sample_stacks import copy_state
from takeover_support import after_every_write, queue, run_worker, start_worker, use_fake_temporal

from stackview.engine import Refused
from stackview.engine.clouds.directory import CloudDirectory
from stackview.engine.clouds.simulated.cloud import LocalCloud
from stackview.engine.store import Writer


@pytest.fixture
def temporal(monkeypatch):
    return use_fake_temporal(monkeypatch)


@pytest.mark.parametrize(
    ("rollback", "status"), [(False, "UPDATE_FAILED"), (True, "ROLLBACK_COMPLETE")]
)
def test_what_is_queued_can_be_cancelled_with_no_worker(bench, temporal, rollback, status):
    bench.apply(hot({"a": probe()}))
    plan = bench.preview(hot({"a": probe(), "vm": server()}))
    operation = queue(bench, plan)
    operation.cancel(rollback)
    assert operation.wait(60) and operation.status == status
    assert operation.failure.reason.startswith("cancelled by")
    assert bench.objects("server") == set()
    assert ("vm" in bench.engine.template("s")) != rollback
    assert start_worker(bench, plan) is None


def test_a_cancel_reaches_the_worker(bench, temporal):
    plan = bench.preview(hot({"a": probe(wait_secs=600)}))
    operation = queue(bench, plan)
    start_worker(bench, plan)
    eventually(lambda: bench.engine.show("s").resources["a"].status == "CREATE_IN_PROGRESS")
    assert not bench.engine.show("s").queued
    bench.engine.cancel("s")
    assert operation.wait(60) and operation.status == "CREATE_FAILED"


@pytest.mark.parametrize("action", ["delete", "suspend"])
def test_a_stack_is_as_it_was_if_the_operation_never_began(bench, temporal, action):
    bench.apply(hot({"a": probe()}))
    operation = queue(bench, getattr(bench.engine, f"preview_{action}")("s"))
    bench.engine.cancel("s")
    assert operation.done and operation.status == f"{action.upper()}_FAILED"
    assert operation.failure.reason.startswith("cancelled by")
    stack = bench.engine.show("s")
    assert (stack.status, stack.reason, stack.failure) == ("CREATE_COMPLETE", "", None)
    assert stack.resources["a"].pending is None
    bench.apply(hot({"a": probe(value="new")}))


def test_a_cancel_outwaits_the_lease_of_a_worker_that_is_dead(bench, temporal):
    plan, store = bench.preview(hot({"a": probe()})), bench.engine._wiring.store
    operation = queue(bench, plan)
    lease = Writer.take_over(store, plan.inputs.stack_id, plan.id).lease
    with ThreadPoolExecutor() as thread:
        cancelling = thread.submit(bench.engine.cancel, "s")
        try:
            eventually(lambda: store.messages([lease.id], 0))
        finally:
            lease.release()
        cancelling.result()
    assert operation.wait(20) and operation.failure.reason.startswith("cancelled by")


def test_a_rollback_that_is_queued_is_stopped_by_a_new_cancel_only(bench, temporal):
    bench.apply(hot({"a": probe()}))
    slow = probe(action_wait_secs={"create": 600})
    plan = bench.preview(hot({"a": probe(), "vm": server(), "z": slow}))
    queue(bench, plan, rollback=True)
    create, tried = LocalCloud.create, 0

    def cancelled_meanwhile(*given):
        made = create(*given)
        stack = bench.engine._wiring.store.stack("s")
        message = {"cancel": "first", "rollback": None, "during": stack.status}
        bench.engine._wiring.store.send(stack.latest.lease, message)
        return made

    with patch.object(LocalCloud, "create", cancelled_meanwhile):
        for stopped in after_every_write(bench, plan):
            if stopped.engine.show("s").status != "ROLLBACK_IN_PROGRESS":
                continue
            with trial(copy_state(stopped.folder, bench.folder / f"left-{tried}")) as left_alone:
                assert run_worker(left_alone, plan).status == "ROLLBACK_COMPLETE"
            before, tried = stopped.objects("server"), tried + 1
            stopped.engine.cancel("s")
            stack = stopped.engine.show("s")
            assert stack.status == "ROLLBACK_FAILED"
            assert "then the rollback failed: cancelled by" in stack.reason
            assert stopped.objects("server") == before
    assert tried > 1


def test_a_canceller_without_the_cloud_says_that_nothing_was_rolled_back(bench, temporal):
    operation = queue(bench, bench.preview(hot({"a": probe()})), rollback=True)
    with patch.object(CloudDirectory, "get", side_effect=Refused("no such cloud")):
        operation.cancel()
    reasons = [event.reason for event in operation.events()]
    assert operation.status == "CREATE_FAILED"
    assert "it cannot be rolled back: no such cloud" in reasons
