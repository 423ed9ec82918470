"""Reads the definitions that a stack was given earlier, with later moves and secrets applied."""

from collections.abc import Iterator, Sequence
from functools import cache

from ..language import secrecy
from ..model.definition import Definition
from ..model.errors import NotFound
from ..model.git_commit import GitCommit
from ..model.records import Record
from ..store import OperationRow, StackRow, Store
from .moves import moves_since, with_renames

# The operations for which the operator gives a template.
APPLYING_ACTIONS = ("create", "update", "adopt")
_ROLLBACK = "rollback_on_failure"


def remember_rollback(stack: StackRow, rollback: bool) -> None:
    """Record whether the create or update that now begins has rollback on, for its retry."""
    if rollback != had_rollback_on(stack):
        stack.contents = stack.contents | {_ROLLBACK: rollback}


def had_rollback_on(stack: StackRow) -> bool:
    """Return whether the stack's latest create or update was applied with rollback on."""
    return bool(stack.contents.get(_ROLLBACK))


class StackHistory:
    """The operations of one stack, read once. `number` always means an operation's number."""

    def __init__(self, store: Store, stack: StackRow) -> None:
        self._store, self.stack = store, stack
        self.operations = store.history(stack)
        # This returns a stored definition by its id, exactly as it was given.
        self.load = cache(store.definition)

    def applied_operation(self, number: int | None = None) -> OperationRow:
        """Return the operation `number` or, by default, the one whose template is in force.

        Raises `NotFound` if that operation applied no template.
        """
        applied = [op for op in self.operations if op.definition]
        if number is not None:
            found = [op for op in applied if op.number == number]
        else:
            found = [op for op in applied if op.definition == self.stack.definition] or applied
        if not found:
            numbers = ", ".join(str(op.number) for op in applied)
            raise NotFound(
                f"stack '{self.stack.name}' has no template at revision {number}; it has {numbers}"
            )
        return found[-1]

    def as_given(self, number: int | None = None) -> Definition:
        """Return the definition of `applied_operation(number)`, exactly as it was given."""
        return self.load(self.applied_operation(number).definition or "")

    def definition(self, number: int | None = None) -> Definition:
        """Return `as_given(number)`, with the new names of the resources that were moved since."""
        given, since = self.as_given(number), self.applied_operation(number).number
        moves = [move for move in moves_since(self.stack, since) if move.names]
        return with_renames(given, moves, self._store.records(self.stack)) if moves else given

    def definition_by_id(self, id: str) -> Definition:
        """Return the stored definition `id`, with the moves made since it was last applied."""
        return self.definition(max(op.number for op in self.operations if op.definition == id))

    def definitions_in_use(self) -> list[Definition]:
        """Return the definitions that the stack's resources may have been made from, newest first.

        After a failed update, those that it did not reach still follow an earlier definition.
        """
        ids = [self.stack.definition]
        for operation in reversed(self.operations):
            if operation.definition and operation.status != "ROLLBACK_COMPLETE":
                ids.append(operation.definition)
                if operation.action in APPLYING_ACTIONS and operation.status.endswith("_COMPLETE"):
                    break
        return [self.definition_by_id(id) for id in dict.fromkeys(ids) if id]

    def commit_of(self, definition: Definition) -> GitCommit | None:
        """Return the commit of the latest operation that was given the same files, if any."""
        for operation in reversed(self.operations):
            stored, commit = operation.definition, operation.git_commit
            if stored and commit and self.load(stored).files == definition.files:
                return GitCommit(commit, bool(operation.git_dirty))
        return None

    def has_unrecorded_moves(self, number: int) -> bool:
        """Return whether a move after operation `number` was stored without its paths.

        Revision 0001 of the database schema did not keep them.
        """
        later = [op for op in self.operations if op.number > number and op.action == "move"]
        return len(later) > len(moves_since(self.stack, number))

    def with_secrets(self, definition: Definition, records: Sequence[Record] = ()) -> Definition:
        """Return the definition with all of the stack's past secrets added to its known secrets.

        `records` give the values that nested templates were passed for their hidden parameters.
        """
        earlier = list(self._definitions_with_secrets())
        if not earlier:
            return definition
        own, nested = secrecy.accumulate_secrets(earlier[::-1]), _nested_secrets(earlier, records)
        return secrecy.inherit_secrets(definition, secrecy.merge_secrets(own, nested), earlier[0])

    def _definitions_with_secrets(self) -> Iterator[Definition]:
        """Yield the stack's definitions, newest first, until all of its secrets are covered.

        The last one yielded already lists the secrets of all those before it.
        """
        seen = set()
        for operation in reversed(self.operations):
            if operation.definition and operation.definition not in seen:
                seen.add(operation.definition)
                yield (definition := self.load(operation.definition))
                if definition.secrets is not None and operation.action in APPLYING_ACTIONS:
                    return


def _nested_secrets(earlier: list[Definition], records: Sequence[Record]) -> secrecy.SecretTexts:
    """Return the secrets that nested templates were passed for their hidden parameters."""
    passed = (record.data.get("parameters", {}) for record in records if record.container)
    marked = secrecy.merge_secrets(*map(secrecy.marked_texts, passed))
    if not marked:
        return {}
    # Keep only hidden parameters. Any other is secret only while it is passed a secret value.
    hidden = {name for definition in earlier for name in secrecy.hidden_texts(definition)}
    return {name: texts for name, texts in marked.items() if name in hidden}
