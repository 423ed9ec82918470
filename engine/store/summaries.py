"""The summaries of stackview's stacks, as the list of stacks shows them."""

from collections.abc import Sequence

from ..model.cloud_binding import CloudBinding
from ..model.views import Revision, StackSummary
from .database import Database
from .rows import OperationRow, StackRow, optional_datetime, to_datetime
from .stack_rows import list_stacks

# A record's field is stored only while it differs from its default.
_DRIFTED = """
SELECT DISTINCT stack FROM resources
WHERE (facts LIKE '%"drift":%' OR facts LIKE '%"additions":%' OR facts LIKE '%"damage":%')
AND facts NOT LIKE '%"retired/_by":%' ESCAPE '/'
"""
_MOST_BY_ID = 20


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

    def __init__(self, database: Database) -> None:
        self._database = database
        # By a stack's id: its stamp when it was last asked about, and whether it had drifted.
        self._known: dict[str, tuple[int, bool]] = {}

    def all(self, deleted: bool) -> list[StackSummary]:
        return self.of(list_stacks(self._database, deleted))

    def of(self, stacks: Sequence[StackRow]) -> list[StackSummary]:
        known = self._known
        changed = [s for s in stacks if s.id not in known or known[s.id][0] != s.stamp]
        if changed:
            drifted = self._drifted([stack.id for stack in changed])
            known |= {stack.id: (stack.stamp, stack.id in drifted) for stack in changed}
        return [summary_view(stack, known[stack.id][1]) for stack in stacks]

    def _drifted(self, ids: list[str]) -> set[str]:
        """Return the ids of stacks in which the last check found drift, at least among these."""
        named = {f"id{n}": id for n, id in enumerate(ids)} if len(ids) <= _MOST_BY_ID else {}
        among = f"AND stack IN (:{', :'.join(named)})" if named else ""
        with self._database.querying() as query:
            return {id for (id,) in query(_DRIFTED + among, **named)}
