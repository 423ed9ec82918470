"""`Audit`: comparing stacks and revisions, and the messages that the history keeps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..model.audit_views import StackComparison
from ..model.errors import Problem, Refused
from ..model.plan import Plan
from ..model.storable import to_storable_text
from ..model.values import Scrubber, Value
from ..store import Store, current_operator
from ..store.operation_messages import append_message
from .contract import StackVersion
from .directory import BackendDirectory

if TYPE_CHECKING:
    from ..resources.registry import TypeRegistry

LONGEST_MESSAGE = 2000
_NOT_FOR_HEAT = "Heat keeps no history of its stacks, so the message is not recorded"


@dataclass(frozen=True, slots=True)
class Audit:
    """Compares stacks and revisions, and puts the operator's messages into the history."""

    backends: BackendDirectory
    store: Store
    types: Callable[[], "TypeRegistry"]
    require_writable: Callable[[str], None]
    warn: Callable[[str], None]

    def compare(self, before: str, after: str, *, reveal: bool = False) -> StackComparison:
        """Return how two stacks or revisions differ. Each is named as `NAME` or `NAME@REVISION`."""
        from .comparison import compare

        self.store.require_key("comparing stacks")
        return compare(self._version(before), self._version(after), self.types(), reveal)

    def _version(self, given: str) -> StackVersion:
        name, at, number = given.partition("@")
        if not name or (at and not (number.isascii() and number.isdecimal() and len(number) < 10)):
            raise Refused(f"'{given}' is neither a stack nor a revision such as shop@3")
        return self.backends.find(name, deleted=True).version(int(number) if at else None)

    def with_message(self, plan: Plan, message: str | None) -> Plan:
        """Return the plan with a message for the history. With None, it keeps the one it has."""
        if message is None:
            return plan
        if plan.in_heat:
            warnings = (*plan.warnings, Problem(_NOT_FOR_HEAT)) if message else plan.warnings
            return replace(plan, warnings=tuple(dict.fromkeys(warnings)))
        secrets = self.backends.for_plan(plan).plan_secrets(plan) if message else None
        return replace(
            plan, inputs=replace(plan.inputs, message=storable_message(message, secrets))
        )

    def checked_message(self, name: str, message: str) -> str:
        """Return a message as a stack's history would keep it, or refuse it."""
        return message and storable_message(
            message, self.backends.find(name, deleted=True).secrets()
        )

    def add_message(self, name: str, message: str, revision: int | None = None) -> None:
        """Add a signed message to an operation, by default the latest. Its earlier ones stay."""
        if not (text := self.checked_message(name, message)):
            return
        self.require_writable("adding a message")
        stack = self.backends.show(name, True, False, True)
        if stack.in_heat:
            self.warn(_NOT_FOR_HEAT)
        else:
            number = revision or stack.latest.number
            append_message(self.store, stack.id, number, f"{text} ({current_operator()})")


def storable_message(message: str, secrets: Value) -> str:
    """Return a message as the history keeps it, without these secrets, or refuse it."""
    if len(message) > LONGEST_MESSAGE:
        raise Refused(f"a message has at most {LONGEST_MESSAGE:,} characters")
    return to_storable_text(Scrubber([secrets]).scrub(message.replace("\0", "")).strip())
