"""Copies the state at each moment at which a kill would leave a different one."""

from contextlib import nullcontext

from faults import CHANGING_CALLS, ROUNDS, around_writes
from sample_stacks import copy_state

from stackview.engine.clouds.simulated.cloud import LocalCloud

SOAK = ROUNDS > 1


def kills(bench, plan, monkeypatch):
    """Apply a plan, and return folders with copies of the state, each as a kill would leave it.

    A copy is made after each call that changes the cloud or, with `SOAK`, after each state write.
    """
    folders = []

    def copy():
        folders.append(copy_state(bench.folder, bench.folder / f"kill-{len(folders)}"))

    def after_each_write(when):
        if when == "after" and any(stack.latest.running for stack in bench.engine.stacks()):
            copy()

    def watched(call):
        def wrapped(*arguments):
            result = call(*arguments)
            copy()
            return result

        return wrapped

    with monkeypatch.context() as patch, around_writes(after_each_write) if SOAK else nullcontext():
        for name in () if SOAK else CHANGING_CALLS:
            patch.setattr(LocalCloud, name, watched(getattr(LocalCloud, name)))
        bench.complete(plan, concurrency=1)
    assert folders
    return folders
