"""`Engine.drift`: checks stacks against the cloud, and says what a refresh would repair."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ..backends.directory import BackendDirectory
from ..model.changes import Diff
from ..model.errors import StackviewError
from ..model.inputs import Inputs
from ..model.plan import Plan
from ..model.views import Resource
from .addition_finder import AdditionFinder

if TYPE_CHECKING:
    from ..running.operation import Operation

_IN_HEAT = "the stack is Heat's, so undo it by hand or change the template"
_LEFT_ALONE = "it leaves such changes alone, so undo this by hand"


@dataclass(frozen=True, slots=True)
class DriftFinding:
    """One thing that the last check found, and whether `preview --refresh` plans its repair."""

    resource: str
    # What is missing, broken or added. It is empty if only properties differ.
    text: str
    diff: tuple[Diff, ...]
    # None if that cannot be told now.
    is_repaired: bool | None
    # How it is repaired, or why it is not.
    repair: str


class Drift:
    """Starts checks, and reports what they have found. Every method blocks."""

    def __init__(
        self,
        backends: BackendDirectory,
        new_finder: Callable[[bool], AdditionFinder],
        require_writable: Callable[[str], None],
    ) -> None:
        """`new_finder` is told whether its finder will serve many stacks."""
        self._backends, self._new_finder = backends, new_finder
        self._require_writable = partial(require_writable, "check, which records what it finds,")

    def check(self, name: str) -> "Operation":
        """Start to compare a stack with the cloud. The operation fails if anything has drifted."""
        self._require_writable()
        return self._backends.find(name).check(self._new_finder(False))

    def check_all(self) -> Iterator[tuple[str, Callable[[], "Operation"]]]:
        """Yield the address of each stack, with a function that starts its check.

        The checks share one reading of the project, so run one at a time. If a cloud was named,
        other clouds' stacks are left out. Raises `Refused` at the end if Heat's cannot be listed.
        """
        self._require_writable()
        finder = self._new_finder(True)

        def start(address: str) -> "Operation":
            return self._backends.find(address).check(finder)

        for address in self._backends.addresses_on_cloud():
            yield address, partial(start, address)

    def findings(self, name: str) -> list[DriftFinding]:
        """Return what a stack's last check found. It previews a refresh, to tell what that does."""
        backend = self._backends.find(name)
        stack = backend.show(False, True)
        drifted = [resource for resource in stack.resources.values() if resource.has_drifted]
        plan: Plan | str | None = None
        if not stack.in_heat and any(one.drift or one.damage for one in drifted):
            try:
                plan = backend.preview(Inputs(existing=True), None, True)
                if plan.changes_something and not plan.refusals:
                    plan = backend.dry_run(plan)
            except StackviewError as error:
                plan = str(error)
        return list(_findings(drifted, plan, stack.in_heat))


def _findings(
    resources: Sequence[Resource], plan: Plan | str | None, in_heat: bool
) -> Iterator[DriftFinding]:
    changes = {change.resource: change for change in plan.changes} if isinstance(plan, Plan) else {}
    for resource in resources:
        change, path = changes.get(resource.path), resource.path
        outcome: tuple[bool | None, str]
        if not isinstance(plan, Plan):
            outcome = (False, _IN_HEAT) if in_heat else (None, f"the preview fails: {plan}")
        elif plan.refusals:
            outcome = False, f"its plan is refused: {plan.refusals[0]}"
        elif plan.fit.verdict == "no-fit":
            outcome = False, f"its plan does not fit: {plan.fit.reasons[0]}"
        elif change and change.action != "keep":
            effects = f", with {' and '.join(change.effects)}" if change.effects else ""
            outcome = True, f"it will {change.action} the resource{effects}"
        else:
            outcome = False, "its plan does not change this resource"
        if resource.drift or resource.damage:
            yield DriftFinding(path, resource.damage, resource.drift, *outcome)
        if not (outcome[0] and change and change.action == "replace"):
            outcome = False, _IN_HEAT if in_heat else _LEFT_ALONE
        yield from (DriftFinding(path, text, (), *outcome) for text in resource.additions)
