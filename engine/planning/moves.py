"""Making a `move` hold for the templates that the state stored before it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from shlex import quote

from ..model.definition import Definition
from ..model.plan import Change
from ..model.records import Record, is_within, parent_path
from ..store import StackRow, Store

# The key of a stack's contents under which its moves are kept.
_MOVES = "moves"


@dataclass(frozen=True, slots=True)
class Move:
    operation: int
    source: str
    destination: str
    # For a member of a nested stack: the file that defines it, and that stack's token.
    file: str | None
    container: str | None

    @property
    def names(self) -> tuple[str, str] | None:
        """The old and the new name, or None if the resource went to another container."""
        (outer, _, old), (other, _, new) = (
            p.rpartition("/") for p in (self.source, self.destination)
        )
        return (old, new) if outer == other else None

    def new_path(self, path: str) -> str:
        """Return what a path becomes."""
        within = is_within(path, self.source)
        return self.destination + path[len(self.source) :] if within else path


def record_move(stack: StackRow, record: Record, destination: str) -> None:
    """Note in the stack that its running operation moves this record."""
    file = record.file if parent_path(record.path) else None
    move = Move(stack.latest.number, record.path, destination, file, record.parent)
    stack.contents = stack.contents | {_MOVES: [*stack.contents.get(_MOVES, ()), asdict(move)]}


def _moves_since(stack: StackRow, operation: int) -> list[Move]:
    moves = (Move(**entry) for entry in stack.contents.get(_MOVES, ()))
    return [move for move in moves if move.operation > operation]


def stored_definition(store: Store, stack: StackRow, id: str, operation: int) -> Definition:
    """Load the definition that an operation applied, with the resources renamed since then.

    What cannot be renamed in the text stays as it was, and `undone_move_refusals` then guards it.
    """
    definition = store.definition(id)
    if not (moves := [move for move in _moves_since(stack, operation) if move.names]):
        return definition
    from ..language.renaming import rename_in_environment, rename_in_template

    files = dict(definition.files)
    for move in _safe_renames(moves, definition, store.records(stack)):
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


def rollback_definition(store: Store, stack: StackRow, id: str) -> Definition:
    """Load the definition that was in force before the running operation, as moved since."""
    operation = max(op.number for op in store.history(stack) if op.definition == id)
    return stored_definition(store, stack, id, operation)


def _safe_renames(
    moves: Sequence[Move], definition: Definition, records: Sequence[Record]
) -> Iterator[Move]:
    """Yield the renames that may be written into their files.

    A nested template may serve several stacks, and all of them must have had the same renames.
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
) -> Iterator[str]:
    """Yield a refusal for each move since `operation` that these changes would undo.

    With `untold`, the stack has had a move whose paths were not kept, as in state format 0001.
    """
    created = [change for change in changes if change.action == "create" and not change.cause]
    deleted = [change for change in changes if change.action == "delete" and not change.cause]
    # Each path that a resource has had, beside the one that it has now.
    origins: list[tuple[str, str]] = []
    for move in _moves_since(stack, operation):
        origins = [(before, move.new_path(now)) for before, now in origins]
        origins.append((move.source, move.destination))
    if unrecorded:
        by_type = {change.type: change.resource for change in created}
        origins += [(by_type[c.type], c.resource) for c in deleted if c.type in by_type]
    # The paths that the template still has for a resource that has left them.
    stale = {old for old, _ in origins if any(is_within(c.resource, old) for c in created)}
    # If it has one, then what it has at that resource's new path is meant for another, too.
    while more := {now for before, now in origins if before in stale} - stale:
        stale |= more
    for before, now in origins:
        if before in stale and any(is_within(change.resource, now) for change in deleted):
            back = " ".join(map(quote, ("stackview", "move", stack.name, now, before)))
            yield (
                f"{before} was moved to {now}, but the template does not have {now}, so it would "
                f"be deleted; give a template that has it with -t, or run `{back}`"
            )


def has_unrecorded_moves(store: Store, stack: StackRow, operation: int) -> bool:
    later = (op for op in store.history(stack) if op.number > operation and op.action == "move")
    return sum(1 for _ in later) > len(_moves_since(stack, operation))
