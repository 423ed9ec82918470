"""S6: wherever the engine is stopped, nothing is lost and nothing is made twice."""

from itertools import count

import pytest
from faults import (
    OPERATIONS,
    ROUNDS,
    UNDONE,
    around_writes,
    carry_out,
    cases,
    made,
    prepare,
    recover,
    settled,
    trial,
)
from sample_stacks import copy_state

RECOVERY_ACTIONS = ("retry", "delete")


@pytest.mark.sqlite
@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_state_after_every_write_can_be_recovered(bench, operation):
    """A copy is what a kill would leave, at a fraction of its cost."""
    copies = []

    def copy(when):
        # Until a rollback begins, it is one of the other operations.
        begun = operation not in UNDONE or copies or is_rolling_back(bench)
        for way_on in RECOVERY_ACTIONS if when == "after" and begun else ():
            to = bench.folder / f"{len(copies)}-{way_on}"
            copies.append((copy_state(bench.folder, to), way_on))

    prepare(bench, operation)
    bench.objects()
    with around_writes(copy):
        carry_out(bench, operation, concurrency=1)
    assert len(copies) > 10
    for folder, way_on in copies:
        with trial(folder) as stopped:
            recover(stopped, way_on)


@pytest.mark.sqlite
def test_the_moments_include_those_when_only_the_cloud_knows_of_an_object(bench):
    unrecorded = set()

    def look(when):
        if when == "after" and bench.engine.stacks():
            unrecorded.update(made(bench).keys() - bench.ids().values())

    prepare(bench, "create")
    bench.objects()
    with around_writes(look):
        carry_out(bench, "create", concurrency=1)
    assert {bench.ids()[path] for path in ("port", "cache", "storage/disk")} <= unrecorded


def is_rolling_back(bench):
    return any(stack.status.startswith("ROLLBACK") for stack in bench.engine.stacks())


@pytest.mark.skipif(ROUNDS == 1, reason="part of a soak")
@pytest.mark.timeout(0)
@pytest.mark.parametrize("way_on", RECOVERY_ACTIONS)
@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_kill_within_and_after_every_write(tmp_path, forks, operation, way_on):
    for moment in count():
        with trial(tmp_path / str(moment)) as bench:
            prepare(bench, operation)
            if not forks.kill(bench, operation, moment):
                break
            recover(bench, way_on)
    assert moment > 10


@pytest.mark.timeout(180 * ROUNDS)
@pytest.mark.parametrize("operation", OPERATIONS)
def test_kills_at_random_moments_and_again_on_the_way_on(tmp_path, forks, operation):
    for name, chance in cases(1, operation):
        with trial(tmp_path / name) as bench:
            prepare(bench, operation)
            concurrency, way_on = chance.choice([1, 32]), chance.choice(RECOVERY_ACTIONS)
            moment = chance.randrange(60 if operation in UNDONE else 30)
            forks.kill(bench, operation, moment, chance.uniform(0, 0.005), concurrency)
            for _ in range(chance.choice([1, 1, 2])):
                if (stack := settled(bench)) and stack.interrupted:
                    again = chance.randrange(20), chance.uniform(0, 0.005), concurrency
                    forks.kill(bench, way_on, *again)
            recover(bench, way_on)


def test_a_server_whose_id_was_never_saved_is_taken_up(tmp_path, forks):
    def cache(bench):
        return [id for id, item in made(bench).items() if item["name"].startswith("s-cache")]

    with trial(tmp_path) as bench:
        prepare(bench, "create")
        assert forks.kill(bench, "create", "s-cache")
        stack, (orphan,) = settled(bench), cache(bench)
        assert (stack.status, stack.interrupted) == ("CREATE_FAILED", True)
        assert stack.resources["cache"].id is None
        assert list(bench.engine.follow("s"))[-1].status == "CREATE_FAILED"
        recover(bench, "retry")
        assert cache(bench) == [orphan] == [bench.ids()["cache"]]
