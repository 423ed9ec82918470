"""An apply never does more than its plan showed."""

from ..model.plan import Change
from ..planning.decision import Decision

_REACH = {"keep": 0, "update": 1, "create": 2, "replace": 3}
PREVIEW_AGAIN = "nothing was destroyed, and a new preview will show it"


def excess(planned: Change | None, decision: Decision) -> str | None:
    """How a step would go beyond its plan, if it would. A deferred member has no planned change."""
    reach = _REACH[planned.action if planned else "create"]
    if _REACH[decision.action] > reach:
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
