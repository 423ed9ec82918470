"""A full disk damages nothing. It is simulated with the kernel's limit on the size of a file."""

import pytest
from faults import ROUNDS, assert_sound, prepare, recover, seeded_cases, shop, trial

from stackview.engine import Inputs, InvalidInput

pytestmark = pytest.mark.sqlite
COMMANDS = {
    "create": "create s -t main.yaml --yes",
    "replace": "update s -t main.yaml --yes --enable-rollback",
    "delete": "delete s --yes",
}


@pytest.mark.timeout(180 * ROUNDS)
@pytest.mark.parametrize("operation", COMMANDS)
def test_the_state_fills_its_disk_during_an_operation(tmp_path, forks, operation):
    for name, rng in seeded_cases(1, operation):
        with trial(tmp_path / name) as bench:
            prepare(bench, operation)
            bench.objects()
        # The state was closed, so its write-ahead log begins empty and fills during the operation.
        with trial(tmp_path / name) as bench:
            room = rng.randrange(33_000, 250_000)
            (ended,) = forks.commands(bench, COMMANDS[operation], largest_file=room)
            assert ended.status in (1, 2) and "state.db" in ended.output, ended.output
            assert "unexpected" not in ended.output and "Traceback" not in ended.output
            recover(bench, rng.choice(["retry", "delete"]))


@pytest.mark.parametrize("room", [0, 5000, 40_000])
def test_a_state_that_could_not_be_made_is_made_once_there_is_room(bench, forks, room):
    prepare(bench, "create")
    (ended,) = forks.commands(bench, COMMANDS["create"], largest_file=room)
    assert ended.status == 2 and "state" in ended.output and "unexpected" not in ended.output
    bench.apply(shop(bench, 1))
    assert_sound(bench)


@pytest.fixture
def large_stack(bench):
    """Create a stack whose plan and abandon file are larger than any write to the state."""
    template = shop(bench, 1)
    template["parameters"] = {"notes": {"type": "string", "default": "é" * 100_000}}
    bench.apply(template)
    bench.engine.close()
    bench.engine = bench.reopened()


def test_a_stack_is_not_abandoned_to_half_a_file(bench, forks, large_stack):
    before = set(bench.folder.iterdir())
    command = "abandon s --output-file out.json --yes"
    (ended,) = forks.commands(bench, command, largest_file=50_000)
    assert ended.status == 2 and "out.json: cannot write it" in ended.output
    assert set(bench.folder.iterdir()) == before
    assert_sound(bench)
    assert forks.commands(bench, command)[0].status == 0


def test_a_plan_that_cannot_be_saved_leaves_the_earlier_one(bench, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    bench.write("main.yaml", shop(bench, 1))
    plan, file = bench.engine.preview("s", Inputs(bench.folder / "main.yaml")), bench.folder / "p"
    bench.engine.save_plan(plan, file)
    before = set(bench.folder.iterdir())
    # The larger full plan is first written to the state, so a size limit cannot fail just the file.
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InvalidInput, match="cannot write it: No space left"):
        bench.engine.save_plan(bench.preview(shop(bench, 2)), file)
    assert bench.engine.load_plan(file).id == plan.id and set(bench.folder.iterdir()) == before
