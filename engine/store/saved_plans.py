"""A saved plan: a masked file for people, which names the full plan in the store."""

import json
from pathlib import Path

from pydantic import TypeAdapter

from ..language.files import read_text
from ..language.reader import parse_json
from ..model import limits
from ..model.errors import InvalidInput, NotFound, Problem, Refused, StalePlan
from ..model.plan import Plan
from ..model.writing import is_state, write_whole
from . import plan_rows
from .store import Store
from .writer import stack_for

_FORMAT = 1
_LARGEST_BYTES = 2 * limits.DEFINITION_BYTES
_PLAN = TypeAdapter(Plan)


def _document(plan: Plan) -> dict[str, object]:
    return {"stackview_plan": _FORMAT, "id": plan.id, **plan.to_json()}


def keep(store: Store, plan: Plan) -> None:
    owner = plan_rows.owner_of(plan.stack, plan._basis.stack_id, plan.in_heat)
    store.save_plan(plan.id, json.dumps(_PLAN.dump_python(plan), default=sorted), owner)


def recall(store: Store, id: str) -> Plan | None:
    contents = store.plan(id)
    if contents == plan_rows.ERASED:
        raise StalePlan("the stack was deleted after the plan was made; preview again")
    try:
        return None if contents is None else _PLAN.validate_python(json.loads(contents))
    except ValueError:
        raise StalePlan("another version of stackview made the plan; preview again") from None


def _holds_something_else(path: Path) -> bool:
    """An earlier plan may go, however it was saved since, and so may `mktemp`'s empty file."""
    if not path.is_file():
        return False
    if is_state(path.resolve()):
        return True
    with path.open("rb") as file:
        contents = file.read(_LARGEST_BYTES).replace(b"\0", b"")
    return bool(contents.strip()) and b'"stackview_plan"' not in contents


def save(store: Store, plan: Plan, path: Path) -> None:
    try:
        if _holds_something_else(path):
            raise Refused(f"{path} exists and is not a saved plan; name another file")
        keep(store, plan)
        write_whole(path, json.dumps(_document(plan), indent=1) + "\n", replace=True)
    except OSError as error:
        raise InvalidInput(Problem(f"cannot write it: {error.strerror}", str(path))) from None


def load(store: Store, path: Path) -> Plan:
    doubled: list[Problem] = []
    document = parse_json(read_text(path, _LARGEST_BYTES), str(path), doubled)
    if doubled:
        raise InvalidInput([Problem("the plan was edited after it was saved", str(path)), *doubled])
    if not isinstance(document, dict) or not {"stackview_plan", "id"} <= document.keys():
        raise InvalidInput(Problem("this is not a plan saved by `preview --out`", str(path)))
    plan = recall(store, str(document["id"]))
    if plan is None:
        raise NotFound(f"{path}: this state does not have the plan; plans are kept for 30 days")
    # What was reviewed must be what is applied.
    expected = _document(plan)
    for key in {"cloud", "region"} - document.keys():
        expected.pop(key, None)  # Plans that were saved before these were added lack them.
    if json.dumps(document, sort_keys=True) != json.dumps(expected, sort_keys=True):
        raise InvalidInput(Problem("the plan was edited after it was saved", str(path)))
    if plan.in_heat:
        return plan  # Heat is asked at the apply.
    with store.database.reading() as connection:
        basis = plan._basis
        stack_for(
            store,
            connection,
            basis.stack_id,
            basis.revision,
            None if basis.revision else plan.stack,
        )
    return plan
