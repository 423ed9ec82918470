"""Wherever the engine is killed, nothing is lost and nothing is created twice."""

from itertools import count

import pytest
from faults import (
    OPERATIONS,
    ROLLED_BACK,
    ROUNDS,
    around_writes,
    carry_out,
    created_objects,
    prepare,
    recover,
    seeded_cases,
    trial,
    wait_until_idle,
)
from sample_stacks import copy_state

RECOVERY_ACTIONS = ("retry", "delete")


@pytest.mark.sqlite
@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_state_after_every_write_can_be_recovered(bench, operation):
    """A copy of the state after each write simulates a kill, which would be much slower."""
    copies = []

    def copy(when):
        # Skip the writes before the rollback, which another of the `OPERATIONS` covers.
        begun = operation not in ROLLED_BACK or copies or is_rolling_back(bench)
        for recovery in RECOVERY_ACTIONS if when == "after" and begun else ():
            to = bench.folder / f"{len(copies)}-{recovery}"
            copies.append((copy_state(bench.folder, to), recovery))

    prepare(bench, operation)
    bench.objects()
    with around_writes(copy):
        carry_out(bench, operation, concurrency=1)
    assert len(copies) > 10
    for folder, recovery in copies:
        with trial(folder) as stopped:
            recover(stopped, recovery)


@pytest.mark.sqlite
def test_some_copies_are_made_when_only_the_cloud_knows_of_an_object(bench):
    unrecorded = set()

    def look(when):
        if when == "after" and bench.engine.stacks():
            unrecorded.update(created_objects(bench).keys() - bench.ids().values())

    prepare(bench, "create")
    bench.objects()
    with around_writes(look):
        carry_out(bench, "create", concurrency=1)
    assert {bench.ids()[path] for path in ("port", "cache", "storage/disk")} <= unrecorded


def is_rolling_back(bench):
    return any(stack.status.startswith("ROLLBACK") for stack in bench.engine.stacks())


@pytest.mark.skipif(ROUNDS == 1, reason="part of a soak")
@pytest.mark.timeout(0)
@pytest.mark.parametrize("recovery", RECOVERY_ACTIONS)
@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_kill_within_and_after_every_write(tmp_path, forks, operation, recovery):
    for moment in count():
        with trial(tmp_path / str(moment)) as bench:
            prepare(bench, operation)
            if not forks.kill(bench, operation, moment):
                break
            recover(bench, recovery)
    assert moment > 10


@pytest.mark.timeout(180 * ROUNDS)
@pytest.mark.parametrize("operation", OPERATIONS)
def test_kills_at_random_moments_and_again_during_the_recovery(tmp_path, forks, operation):
    for name, rng in seeded_cases(1, operation):
        with trial(tmp_path / name) as bench:
            prepare(bench, operation)
            concurrency, recovery = rng.choice([1, 32]), rng.choice(RECOVERY_ACTIONS)
            moment = rng.randrange(60 if operation in ROLLED_BACK else 30)
            forks.kill(bench, operation, moment, rng.uniform(0, 0.005), concurrency)
            for _ in range(rng.choice([1, 1, 2])):
                if (stack := wait_until_idle(bench)) and stack.interrupted:
                    again = rng.randrange(20), rng.uniform(0, 0.005), concurrency
                    forks.kill(bench, recovery, *again)
            recover(bench, recovery)


def test_a_retry_finds_a_server_whose_id_was_never_saved(tmp_path, forks):
    def cache(bench):
        return [
            id for id, item in created_objects(bench).items() if item["name"].startswith("s-cache")
        ]

    with trial(tmp_path) as bench:
        prepare(bench, "create")
        assert forks.kill(bench, "create", "s-cache")
        stack, (orphan,) = wait_until_idle(bench), cache(bench)
        assert (stack.status, stack.interrupted) == ("CREATE_FAILED", True)
        assert stack.resources["cache"].id is None
        assert list(bench.engine.follow("s"))[-1].status == "CREATE_FAILED"
        recover(bench, "retry")
        assert cache(bench) == [orphan] == [bench.ids()["cache"]]
