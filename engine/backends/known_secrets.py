"""Gathers the secrets of a stored stack or of a plan, so that a `Scrubber` can mask them."""

from collections.abc import Callable

from ..language.secrecy import secrets_of
from ..model.definition import Definition
from ..model.plan import Plan
from ..model.values import Secret, Value
from ..planning.history import StackHistory
from ..store import StackRow, Store

# By parameter: its secret texts.
_Texts = dict[str, list[str]]


def of_stack(
    store: Store, stack: StackRow, history: StackHistory, secrets_in: Callable[[Definition], _Texts]
) -> Value:
    """Return a value that holds the secrets of a stack's parameters, records and definition."""
    if stack.reduced:
        return None
    held = [[r.properties, r.attempted, r.attributes, r.data] for r in store.records(stack)]
    applied = any(operation.definition for operation in history.operations)
    given = secrets_in(history.as_given()) if applied else None
    return [stack.contents.get("parameters"), held, _as_secret(given)]


def of_plan(plan: Plan) -> list[Value]:
    """Return the values that hold the secrets of what a plan applies."""
    inputs = plan.inputs
    if inputs.tasks:
        return [Secret(inputs.tasks.secrets)]
    if inputs.definition:
        return [inputs.definition.parameters, _as_secret(secrets_of(inputs.definition))]
    return []


def _as_secret(texts: _Texts | None) -> Secret:
    return Secret([text for found in (texts or {}).values() for text in found])
