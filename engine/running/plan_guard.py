"""An apply never does more than its plan showed."""

from ..model.plan import Change, Plan
from ..model.records import is_within
from ..planning.decision import Decision

_SEVERITY = {"keep": 0, "update": 1, "create": 2, "replace": 3}
PREVIEW_AGAIN = "nothing was destroyed, and a new preview will show it"


def check_step(planned: Change | None, decision: Decision) -> str | None:
    """How a step would go beyond its plan, if it would. A deferred member has no planned change."""
    reach = _SEVERITY[planned.action if planned else "create"]
    if _SEVERITY[decision.action] > reach:
        beyond = f"to {decision.action} it"
    elif effects := [e for e in decision.effects if not planned or e not in planned.effects]:
        beyond = f"the effect {effects[0]}"
    elif (
        planned
        and planned.action != "create"
        and (unseen := decision.changed - {entry.property for entry in planned.diff})
    ):
        beyond = f"a change of {min(unseen)}"
    else:
        return None
    return f"this step needs {beyond}, which the plan did not show; {PREVIEW_AGAIN}"


def check_rollback(failed: Plan, undoing: Plan) -> str | None:
    """How a rollback would do more than undo, if it would.

    The previous template need not describe the stack as it was: its own update may have failed,
    or a resource may have been moved or forgotten since.
    """
    shown = [change for change in failed.changes if change.action != "keep"]
    touched = {change.resource for change in shown}
    wiped = {change.resource for change in shown if "data-loss" in change.effects}
    deferred = [change.resource for change in shown if change.deferred]
    for change in undoing.changes:
        path = change.resource
        if change.action in ("keep", "delete") or change.container:
            continue
        if "data-loss" in change.effects and path not in wiped:
            return f"lose the data of {path}"
        if change.certain and not (path in touched or any(is_within(path, p) for p in deferred)):
            return f"{change.action} {path}"
    return None
