"""Keeps an apply, and its rollback, from doing more than the plan showed."""

from ..model.changes import Change
from ..model.plan import Plan
from ..model.records import is_within_any
from ..planning.decision import Decision

_SEVERITY = {"keep": 0, "update": 1, "create": 2, "replace": 3}
PREVIEW_AGAIN = "nothing was destroyed, and a new preview will show it"


def check_step(planned: Change | None, decision: Decision) -> str | None:
    """Return an error message if a step would do more than its planned change, or else None.

    `planned` is None for a member of a deferred container, which may not be replaced or have
    effects.
    """
    allowed = _SEVERITY[planned.action if planned else "create"]
    unseen = decision.changed - {entry.property for entry in (planned.diff if planned else ())}
    if _SEVERITY[decision.action] > allowed:
        beyond = f"to {decision.action} it"
    elif effects := [e for e in decision.effects if not planned or e not in planned.effects]:
        beyond = f"the effect {effects[0]}"
    elif planned and planned.action != "create" and unseen:
        beyond = f"a change of {min(unseen)}"
    else:
        return None
    return f"this step needs {beyond}, which the plan did not show; {PREVIEW_AGAIN}"


def check_rollback(failed: Plan, rollback: Plan) -> str | None:
    """Return what a rollback would do beyond undoing the `failed` plan, or None if nothing.

    The previous template need not describe the stack as it was: its own update may have failed, or
    a resource may have been moved or forgotten since.
    """
    shown = [change for change in failed.changes if change.action != "keep"]
    touched = {change.resource for change in shown}
    wiped = {change.resource for change in shown if "data-loss" in change.effects}
    deferred = [change.resource for change in shown if change.deferred]
    for change in rollback.changes:
        path = change.resource
        if change.action in ("keep", "delete") or change.container:
            continue
        if "data-loss" in change.effects and path not in wiped:
            return f"lose the data of {path}"
        if change.certain and not (path in touched or is_within_any(path, deferred)):
            return f"{change.action} {path}"
    return None
