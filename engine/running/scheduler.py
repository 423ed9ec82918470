"""Runs the steps of a dependency graph concurrently. It knows nothing of stacks or clouds."""

import asyncio
from collections.abc import Awaitable, Callable

from ..planning.graphs import Requirements, reversed_edges


async def run_graph(requires: Requirements, step: Callable[[str], Awaitable[bool]]) -> bool:
    """Run `step` for each name as soon as its dependencies succeed. Return whether all succeeded.

    A step that returns False holds back all that depend on it.
    """
    waiting = {name: len(needed) for name, needed in requires.items()}
    dependents = reversed_edges(requires)
    succeeded = 0

    async def run(name: str) -> None:
        nonlocal succeeded
        if await step(name):
            succeeded += 1
            for dependent in dependents[name]:
                waiting[dependent] -= 1
                if not waiting[dependent]:
                    tasks.create_task(run(dependent))

    try:
        async with asyncio.TaskGroup() as tasks:
            for name in [name for name, count in waiting.items() if not count]:
                tasks.create_task(run(name))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return succeeded == len(requires)
