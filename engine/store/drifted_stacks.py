"""Tells which of stackview's stacks have a resource in which the last check found drift."""

from collections.abc import Sequence

from sqlalchemy import or_, select

from .rows import StackRow
from .store import Store
from .tables import resources

# A record's field is stored only while it differs from its default.
_HAS_DRIFTED = or_(
    *(resources.c.facts.contains(f'"{name}":') for name in ("drift", "additions", "damage"))
) & ~resources.c.facts.contains('"retired_by":', autoescape=True)
_MOST_BY_ID = 20


class DriftedStacks:
    """Caches the answer for each stack until that stack is written to."""

    def __init__(self, store: Store) -> None:
        self._store = store
        # By a stack's id: its stamp when it was last asked about, and the answer.
        self._known: dict[str, tuple[int, bool]] = {}

    def among(self, stacks: Sequence[StackRow]) -> set[str]:
        """Return the ids of those of these stacks that have drifted."""
        known = self._known
        changed = [s for s in stacks if s.id not in known or known[s.id][0] != s.stamp]
        if changed:
            query = select(resources.c.stack).where(_HAS_DRIFTED).distinct()
            if len(changed) <= _MOST_BY_ID:
                query = query.where(resources.c.stack.in_([stack.id for stack in changed]))
            with self._store.database.reading() as connection:
                drifted = set(connection.scalars(query))
            known |= {stack.id: (stack.stamp, stack.id in drifted) for stack in changed}
        return {stack.id for stack in stacks if known[stack.id][1]}
