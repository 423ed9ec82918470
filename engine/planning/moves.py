"""Keeps `stackview move` in effect for the definitions that were stored before the move.

Otherwise a retry or a rollback would delete the moved resource and create it at its old path.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from ..model.changes import Change
from ..model.definition import Definition
from ..model.records import Record, is_within, moved_path, parent_path
from ..model.remedies import Remedy
from ..store import StackRow

# The key of a stack's contents under which its moves are kept.
_MOVES = "moves"


@dataclass(frozen=True, slots=True)
class RecordedMove:
    """One `stackview move`, as it is stored with the stack.

    `operation` is its operation's number.
    """

    operation: int
    source: str
    destination: str
    # For a member of a nested stack: the file that defines it, and that stack's token.
    file: str | None
    container: str | None

    @property
    def names(self) -> tuple[str, str] | None:
        """Return the old and the new name, or None if the resource went to another container."""
        outer, _, old = self.source.rpartition("/")
        other, _, new = self.destination.rpartition("/")
        return (old, new) if outer == other else None


def record_move(stack: StackRow, record: Record, destination: str) -> None:
    """Add a move of this record to the stack's list of moves, under the current operation."""
    file = record.file if parent_path(record.path) else None
    move = RecordedMove(stack.latest.number, record.path, destination, file, record.parent)
    stack.contents = stack.contents | {_MOVES: [*stack.contents.get(_MOVES, ()), asdict(move)]}


def moves_since(stack: StackRow, operation: int) -> list[RecordedMove]:
    moves = (RecordedMove(**entry) for entry in stack.contents.get(_MOVES, ()))
    return [move for move in moves if move.operation > operation]


def with_renames(
    definition: Definition, moves: Sequence[RecordedMove], records: Sequence[Record]
) -> Definition:
    """Return the definition with the moved resources renamed in the text of its files.

    What cannot be renamed in the text stays as it was, and `undone_move_refusals` then guards it.
    """
    from ..language.renaming import rename_in_environment, rename_in_template

    files = dict(definition.files)
    for move in _safe_renames(moves, definition, records):
        assert move.names
        key, (old, new) = move.file or definition.template, move.names
        text = rename_in_template(files[key], old, new)
        if text is None:
            continue
        path = move.source.split("/")
        edited = {e: rename_in_environment(files[e], path, new) for e in definition.environments}
        if None not in edited.values():
            files |= {name: text for name, text in edited.items() if text} | {key: text}
    return replace(definition, files=files)


def _safe_renames(
    moves: Sequence[RecordedMove], definition: Definition, records: Sequence[Record]
) -> Iterator[RecordedMove]:
    """Yield the moves that can safely be written into their template files as renames.

    A nested template may serve several nested stacks, and all must have had the same renames.
    """
    nested = {r.token for r in records if r.container and "parameters" in r.data}
    for move in moves:
        if not parent_path(move.source):
            yield move
        elif move.file in definition.files and move.container in nested and move.names:
            users = {r.parent for r in records if r.file == move.file and r.parent in nested}
            renames = {tuple(m.names for m in moves if m.container == user) for user in users}
            # A parent can reach into a nested stack by an attribute such as `resource.db.name`.
            reached = any(f"resource.{move.names[0]}" in text for text in definition.files.values())
            if len(renames) == 1 and not reached:
                yield move


def undone_move_refusals(
    stack: StackRow, operation: int, unrecorded: bool, changes: Sequence[Change]
) -> Iterator[tuple[str, Remedy]]:
    """Yield a refusal and its remedy for each move since `operation` that the changes undo.

    `unrecorded` says that a move was stored without its paths, as in revision 0001 of the database
    schema. A deletion and a creation of the same type then count as an undone move.
    """
    created = [change for change in changes if change.action == "create" and not change.cause]
    deleted = [change for change in changes if change.action == "delete" and not change.cause]
    # Pairs of a path that a resource once had and the path that it has now.
    origins: list[tuple[str, str]] = []
    for move in moves_since(stack, operation):
        origins = [
            (before, moved_path(now, move.source, move.destination)) for before, now in origins
        ]
        origins.append((move.source, move.destination))
    if unrecorded:
        by_type = {change.type: change.resource for change in created}
        origins += [(by_type[c.type], c.resource) for c in deleted if c.type in by_type]
    # The old paths that the template still uses, although their resources have moved.
    stale = {old for old, _ in origins if any(is_within(c.resource, old) for c in created)}
    # If an old path is stale, so is its new path: the template means another resource by it.
    while more := {now for before, now in origins if before in stale} - stale:
        stale |= more
    for before, now in origins:
        if before in stale and any(is_within(change.resource, now) for change in deleted):
            back = Remedy("move", stack.name, (now, before))
            refusal = (
                f"{before} was moved to {now}, but the template does not have {now}, so it would "
                f"be deleted; use a template that has it, or go back with {back}"
            )
            yield refusal, back
