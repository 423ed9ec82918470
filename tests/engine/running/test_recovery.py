"""S6: wherever the engine is stopped, nothing is lost and nothing is made twice."""

from contextlib import closing
from itertools import count

import pytest
from faults import (
    OPERATIONS,
    ROUNDS,
    Victims,
    around_writes,
    carry_out,
    cases,
    made,
    prepare,
    recover,
    settled,
    trial,
)
from infrastructure import copy_state

WAYS_ON = ("retry", "delete")


@pytest.fixture(scope="module")
def victims():
    with closing(Victims()) as forked:
        yield forked


@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_state_after_every_write_can_be_recovered(bench, operation):
    prepare(bench, operation)
    if not (bench.folder / "state" / "state.db").exists() and OPERATIONS[operation][0]:
        pytest.skip("only SQLite's state can be copied; the kills cover the same moments")
    copies, numbers = [], count()

    def copy(when):
        for way_on in WAYS_ON if when == "after" else ():
            to = bench.folder / f"{next(numbers)}-{way_on}"
            copies.append((copy_state(bench.folder, to), way_on))

    bench.objects()
    with around_writes(copy):
        carry_out(bench, operation, concurrency=1)
    assert len(copies) > 10
    for folder, way_on in copies:
        with trial(folder) as stopped:
            recover(stopped, way_on)


@pytest.mark.skipif(ROUNDS == 1, reason="part of a soak")
@pytest.mark.timeout(0)
@pytest.mark.parametrize("way_on", WAYS_ON)
@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_kill_within_and_after_every_write(tmp_path, victims, operation, way_on):
    for moment in count():
        with trial(tmp_path / str(moment)) as bench:
            prepare(bench, operation)
            if not victims.kill(bench, operation, moment):
                break
            recover(bench, way_on)
    assert moment > 10


@pytest.mark.timeout(180 * ROUNDS)
@pytest.mark.parametrize("operation", OPERATIONS)
def test_kills_at_random_moments_and_again_on_the_way_on(tmp_path, victims, operation):
    for name, chance in cases(2, operation):
        with trial(tmp_path / name) as bench:
            prepare(bench, operation)
            concurrency, way_on = chance.choice([1, 32]), chance.choice(WAYS_ON)
            moment = chance.randrange(60 if operation in ("rollback", "undo-create") else 30)
            victims.kill(bench, operation, moment, chance.uniform(0, 0.005), concurrency)
            for _ in range(chance.choice([1, 1, 2])):
                if (stack := settled(bench)) and stack.interrupted:
                    again = chance.randrange(20), chance.uniform(0, 0.005), concurrency
                    victims.kill(bench, way_on, *again)
            recover(bench, way_on)


def test_a_server_whose_id_was_never_saved_is_taken_up(tmp_path, victims):
    def cache(bench):
        return [id for id, item in made(bench).items() if item["name"].startswith("s-cache")]

    with trial(tmp_path) as bench:
        prepare(bench, "create")
        assert victims.kill(bench, "create", "s-cache")
        stack, (orphan,) = settled(bench), cache(bench)
        assert (stack.status, stack.interrupted) == ("CREATE_FAILED", True)
        assert stack.resources["cache"].id is None
        assert list(bench.engine.follow("s"))[-1].status == "CREATE_FAILED"
        recover(bench, "retry")
        assert cache(bench) == [orphan] == [bench.ids()["cache"]]
