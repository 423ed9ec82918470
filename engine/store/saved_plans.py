"""Saving and loading plans. The file is masked, and names the full plan in the store."""

import json
import re
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from ..language.files import read_text
from ..language.reader import parse_json
from ..model import limits
from ..model.atomic_write import is_state_file, write_atomically
from ..model.errors import InvalidInput, NotFound, Problem, Refused, StalePlan
from ..model.plan import Plan
from . import plan_rows
from .store import Store
from .writer import find_stack_for_plan

_FORMAT = 1
_LARGEST_BYTES = 2 * limits.DEFINITION_BYTES
_PLAN = TypeAdapter(Plan)
# The fields of `PlanInputs` that have another key in the released format.
_STORED_KEYS = {
    "starting_records": "chosen",
    "deletable_records": "doomed",
    "lost_volumes": "lost",
    "spared_volumes": "spared",
    "protected_paths": "protects",
    "placements": "spots",
    "awaited_steps": "waits_for",
    "rollback_of": "undoes",
    "forced_replacements": "forced",
}
_FIELD_NAMES = {key: name for name, key in _STORED_KEYS.items()}


def _document(plan: Plan) -> dict[str, object]:
    return {"stackview_plan": _FORMAT, "id": plan.id, **plan.to_json()}


def put_in_store(store: Store, plan: Plan) -> None:
    """Store the full plan, secrets included, under its id."""
    owner = plan_rows.plan_owner(plan.stack, plan.inputs.stack_id, plan.in_heat)
    stored = _PLAN.dump_python(plan)
    inputs = stored.pop("inputs")
    stored[plan_rows.INPUTS_KEY] = {_STORED_KEYS.get(name, name): v for name, v in inputs.items()}
    store.save_plan(plan.id, json.dumps(stored, default=sorted), owner)


def read_from_store(store: Store, id: str) -> Plan | None:
    """Return the stored plan, or None. Raises `StalePlan` if it was erased or cannot be read."""
    contents = store.plan(id)
    if contents == plan_rows.ERASED:
        raise StalePlan("the stack was deleted after the plan was made; preview again")
    if contents is None:
        return None
    try:
        stored = json.loads(contents)
        inputs = {_FIELD_NAMES.get(key, key): v for key, v in stored[plan_rows.INPUTS_KEY].items()}
        return _PLAN.validate_python(stored | {"inputs": inputs})
    except (KeyError, ValueError):
        raise StalePlan("another version of stackview made the plan; preview again") from None


def _holds_something_else(path: Path) -> bool:
    """Return whether saving a plan here would overwrite anything but a plan or an empty file."""
    if not path.is_file():
        return False
    if is_state_file(path.resolve()):
        return True
    with path.open("rb") as file:
        contents = file.read(_LARGEST_BYTES).replace(b"\0", b"")
    return bool(contents.strip()) and b'"stackview_plan"' not in contents


def is_saved_plan(path: Path) -> bool:
    """Return whether a file looks like one that `save` wrote. It never raises."""
    with suppress(OSError, ValueError, InvalidInput):
        text = read_text(path, _LARGEST_BYTES) if path.is_file() else ""
        return text.lstrip().startswith("{") and bool(re.search(r'"stackview_plan"\s*:', text))
    return False


def save(store: Store, plan: Plan, path: Path) -> None:
    """Store the plan and write its masked file. A file that is not a plan is never overwritten."""
    try:
        if _holds_something_else(path):
            raise Refused(f"{path} exists and is not a saved plan; name another file")
        put_in_store(store, plan)
        write_atomically(path, json.dumps(_document(plan), indent=1) + "\n", replace=True)
    except OSError as error:
        raise InvalidInput(Problem(f"cannot write it: {error.strerror}", str(path))) from None


def load(store: Store, path: Path) -> Plan:
    """Return the plan that a file names.

    It is refused if the file was edited or the plan is stale.
    """
    doubled: list[Problem] = []
    document = parse_json(read_text(path, _LARGEST_BYTES), str(path), doubled)
    if doubled:
        raise InvalidInput([Problem("the plan was edited after it was saved", str(path)), *doubled])
    if not isinstance(document, dict) or not {"stackview_plan", "id"} <= document.keys():
        raise InvalidInput(Problem("this is not a plan saved by `preview --out`", str(path)))
    plan = read_from_store(store, str(document["id"]))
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
        id, revision = plan.inputs.stack_id, plan.inputs.revision
        find_stack_for_plan(store, connection, id, revision, None if revision else plan.stack)
    return plan
