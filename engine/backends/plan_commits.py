"""Gives a plan the git commit of its files, which the history keeps with the operation."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..model.errors import NotFound

if TYPE_CHECKING:
    from ..model.plan import Plan
    from ..planning.history import StackHistory


def with_commit(plan: "Plan", other_files: Iterable[Path | str] = ()) -> "Plan":
    """Return the plan with the git commit of the files that its preview has just read."""
    from ..language.git_commits import find_commit

    inputs = plan.inputs
    named_by_tasks = (
        [f for f, digest in inputs.tasks.files.items() if digest] if inputs.tasks else []
    )
    commit = inputs.definition and find_commit(inputs.definition, [*other_files, *named_by_tasks])
    return replace(plan, inputs=replace(inputs, commit=commit)) if commit else plan


def with_earlier_commit(plan: "Plan", history: Callable[[], "StackHistory"]) -> "Plan":
    """Return a plan that read no files, such as a retry, with the commit that they once had."""
    inputs = plan.inputs
    if inputs.definition and inputs.revision and not inputs.commit:
        with suppress(NotFound):  # The plan is then refused as stale.
            commit = history().commit_of(inputs.definition)
            return replace(plan, inputs=replace(inputs, commit=commit))
    return plan
