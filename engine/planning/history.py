"""What a stack's earlier definitions mean for its next one."""

from collections.abc import Iterator, Sequence

from ..language import secrecy
from ..model.definition import Definition
from ..model.records import Record
from ..store import StackRow, Store
from .moves import rollback_definition

_TAKE_NEW_INPUTS = ("create", "update", "adopt")


def definitions_in_use(store: Store, stack: StackRow) -> list[Definition]:
    """Return the definitions that the stack's resources may have been made from, newest first.

    After a failed update, those that it did not reach still follow an earlier definition.
    """
    ids = [stack.definition]
    for operation in reversed(store.history(stack)):
        if operation.definition and operation.status != "ROLLBACK_COMPLETE":
            ids.append(operation.definition)
            if operation.action in _TAKE_NEW_INPUTS and operation.status.endswith("_COMPLETE"):
                break
    return [rollback_definition(store, stack, id) for id in dict.fromkeys(ids) if id]


def with_stack_secrets(
    definition: Definition, store: Store, stack: StackRow, records: Sequence[Record] = ()
) -> Definition:
    """Return the definition with every parameter value that was ever secret in the stack.

    `records` give the values that nested templates were passed for their hidden parameters.
    """
    earlier = list(_definitions_with_secrets(store, stack))
    if not earlier:
        return definition
    known = secrecy.merge_secrets(
        secrecy.accumulate_secrets(earlier[::-1]), _nested_secrets(earlier, records)
    )
    return secrecy.inherit_secrets(definition, known, earlier[0])


def _definitions_with_secrets(store: Store, stack: StackRow) -> Iterator[Definition]:
    """Go back as far as a definition that was stored with the secrets of all before it."""
    seen = set()
    for operation in reversed(store.history(stack)):
        if operation.definition and operation.definition not in seen:
            seen.add(operation.definition)
            yield (definition := store.definition(operation.definition))
            if definition.secrets is not None and operation.action in _TAKE_NEW_INPUTS:
                return


def _nested_secrets(earlier: list[Definition], records: Sequence[Record]) -> secrecy.SecretTexts:
    passed = (record.data.get("parameters", {}) for record in records if record.container)
    marked = secrecy.merge_secrets(*map(secrecy.marked_texts, passed))
    if not marked:
        return {}
    # A parameter that was merely passed a secret is as secret as that value, now and later.
    hidden = {name for definition in earlier for name in secrecy.hidden_texts(definition)}
    return {name: texts for name, texts in marked.items() if name in hidden}
