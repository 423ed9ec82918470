"""The summaries of stackview's stacks, as the list of stacks shows them."""

from collections.abc import Sequence

from ..model.cloud_binding import CloudBinding
from ..model.views import Revision, StackSummary
from .rows import OperationRow, StackRow, optional_datetime, to_datetime
from .stack_queries import StackQueries


def revision_view(row: OperationRow) -> Revision:
    return Revision(
        row.number,
        row.action,
        row.status,
        row.operator,
        to_datetime(row.started),
        optional_datetime(row.finished),
        row.done,
        row.total,
        running=row.lease is not None,
        failure=row.failure,
        has_template=row.definition is not None,
        message=row.message or "",
        commit=row.git_commit,
        dirty=row.git_dirty,
    )


def summary_view(row: StackRow, drifted: bool = False) -> StackSummary:
    return StackSummary(
        row.name,
        row.id,
        row.status,
        row.reason,
        row.interrupted,
        row.failure,
        CloudBinding.parse(row.cloud).name,
        to_datetime(row.created),
        revision_view(row.latest),
        queued=row.queued,
        drifted=drifted,
    )


class StackSummaries:
    """Summarizes stacks. Whether one has drifted is cached until that stack is written to."""

    def __init__(self, queries: StackQueries) -> None:
        self._queries = queries
        # By a stack's id: its stamp when it was last asked about, and whether it had drifted.
        self._known: dict[str, tuple[int, bool]] = {}

    def all(self, deleted: bool) -> list[StackSummary]:
        return self.of(self._queries.stacks(deleted))

    def of(self, stacks: Sequence[StackRow]) -> list[StackSummary]:
        known = self._known
        changed = [s for s in stacks if s.id not in known or known[s.id][0] != s.stamp]
        if changed:
            drifted = self._queries.drifted([stack.id for stack in changed])
            known |= {stack.id: (stack.stamp, stack.id in drifted) for stack in changed}
        return [summary_view(stack, known[stack.id][1]) for stack in stacks]
