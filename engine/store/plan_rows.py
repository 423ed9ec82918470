"""Erasing the plans that were saved for a stack."""

import json
from contextlib import suppress

from sqlalchemy import Connection, select, update

from ..model.views import HEAT_PREFIX
from .damage import UnreadableRow
from .database import Database
from .tables import plans

# What is left of a plan, so that applying it can be refused with the right reason.
ERASED = "{}"
# The key under which a stored plan has `Plan.inputs`. It is part of the released format.
INPUTS_KEY = "_basis"


def plan_owner(name: str, id: str, in_heat: bool) -> str:
    """Return the value of a saved plan's `stack` column.

    stackview's own stacks go by name, since each plan to create one has a new id.
    """
    return HEAT_PREFIX + id if in_heat else name


def erase(
    database: Database, connection: Connection, owner: str, until: float | None = None
) -> None:
    """Erase the plans that were saved for `owner`, except those saved after `until`."""
    _fill_in_owners(database, connection)
    statement = update(plans).where(plans.c.stack == owner)
    if until is not None:
        statement = statement.where(plans.c.created <= until)
    connection.execute(statement.values(stack="", contents=database.cipher.seal(ERASED)))


def _fill_in_owners(database: Database, connection: Connection) -> None:
    """Fill in the `stack` column of the plans that an earlier version saved without it."""
    for id in connection.scalars(select(plans.c.id).where(plans.c.stack.is_(None))).all():
        own, owner = plans.c.id == id, ""
        stored = connection.scalar(select(plans.c.contents).where(own)) or ""
        # A worker's job is stored among the plans. It has no inputs, and no secrets.
        with suppress(UnreadableRow, ValueError, KeyError):
            plan = json.loads(database.cipher.open(stored))
            plan_inputs = plan[INPUTS_KEY]
            owner = plan_owner(plan["stack"], plan_inputs["stack_id"], bool(plan_inputs["heat"]))
        connection.execute(update(plans).where(own).values(stack=owner))
