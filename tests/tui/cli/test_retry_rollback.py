"""A retry starts from the choice of rollback with which the failed operation was applied."""

from bench import hot, probe
from screen_support import terminal

FAILING = hot({"good": probe(), "bad": probe(fail=True)})


def fail_with_rollback(bench):
    bench.apply(hot({"good": probe()}))
    assert bench.run(bench.preview(FAILING), rollback=True).status == "ROLLBACK_COMPLETE"


def test_python_and_the_command_keep_the_choice_unless_told_otherwise(bench, cli):
    fail_with_rollback(bench)
    with bench.reopened() as engine:
        retried = engine.apply(engine.preview_retry("s"))
        retried.wait(60)
        assert retried.status == "ROLLBACK_COMPLETE"
    assert "rollback is on" in cli("retry s --yes", status=1).stderr
    assert bench.engine.show("s").status == "ROLLBACK_COMPLETE"
    assert not bench.preview(FAILING).rollback_by_default
    for flag, status in (
        ("--disable-rollback", "UPDATE_FAILED"),
        ("", "UPDATE_FAILED"),
        ("--enable-rollback", "ROLLBACK_FAILED"),
    ):
        cli(f"retry s --yes {flag}", status=1)
        assert bench.engine.show("s").status == status
    # The template in force is now the one that fails, so there is nothing to roll back to.
    assert "a retry cannot undo it" in cli("retry s --yes", status=1).stderr
    assert bench.engine.show("s").status == "UPDATE_FAILED"


async def test_the_screen_shows_the_choice_and_lets_it_be_changed(bench):
    fail_with_rollback(bench)
    async with terminal(bench.engine) as screen:
        await screen.see("s · ROLLBACK_COMPLETE", "rolled back")
        await screen.press("R")
        await screen.see("rollback on failure: on", "a apply")
        await screen.press("b", "p")
        await screen.see("rollback on failure: off", "a apply")
        await screen.press("a")
        await screen.see("s · UPDATE_FAILED")
