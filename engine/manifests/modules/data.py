"""The modules that only compute a value: concat, join and date."""

import json
import re
import time
from datetime import UTC, datetime, timedelta

from ...model import limits
from ...model.values import Value
from ..errors import TaskFailed
from .columns import ColumnSelection
from .context import TaskContext

_RELATIVE = re.compile(r"\s*now(?:/([dwm]))?\s*(?:([+-])\s*(\d{1,6})([smhdw]))?\s*")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def concat(call: TaskContext) -> Value:
    """Return the list that the previous task with the same id gave, with `data` appended."""
    earlier = call.step.earlier_output or []
    if not isinstance(earlier, list):
        raise TaskFailed(f"the earlier output of '{call.step.id}' is not a list")
    return earlier + call.spec["data"]


def join(call: TaskContext) -> Value:
    """Join two lists of rows on `join_keys`, and return the chosen columns."""
    spec = call.spec
    left, right, keys = spec["origin_data"], spec["other_data"], spec["join_keys"]
    if not all(isinstance(row, dict) for row in left + right):
        raise TaskFailed("'origin_data' and 'other_data' must be lists of maps")
    keys = [keys] if isinstance(keys, str) else [str(key) for key in keys]
    rows = _join_rows(left, right, keys, spec.get("how") or "left")
    output = spec.get("output") or {}
    if not output.get("columns"):
        return rows
    more = output.get("append_origin_columns") or {}
    start, end = more.get("start"), more.get("end") or None
    if not (isinstance(start, int | None) and isinstance(end, int | None)):
        raise TaskFailed("'start' and 'end' must be whole numbers")
    if not isinstance(output["columns"], list):
        raise TaskFailed("'output.columns' must be a list")
    origin = _column_names(left)[start:end]
    before, after = (origin * (more.get("location") == side) for side in ("LEFT", "RIGHT"))
    return list(map(ColumnSelection([*before, *output["columns"], *after]).select, rows))


def _column_names(rows: list[Value]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _join_rows(left: list[Value], right: list[Value], keys: list[str], how: str) -> list[Value]:
    """Join rows as SQL does. A column that both sides have gets the suffixes `_x` and `_y`."""
    sides = _column_names(left), _column_names(right)
    for names, key in ((names, key) for names in sides for key in keys):
        if names and key not in names:
            raise TaskFailed(f"both lists need the join key '{key}'")
    shared = {*sides[0]} & {*sides[1]} - {*keys}

    def identity(row: Value) -> str:
        values = (row.get(key) for key in keys)
        plain = [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
        return json.dumps(plain, sort_keys=True)

    def merged(first: Value, second: Value) -> Value:
        row: dict[str, Value] = {}
        for names, side, suffix in ((sides[0], first, "_x"), (sides[1], second, "_y")):
            row |= {name + suffix * (name in shared): side.get(name) for name in names}
        return row | {key: (first or second).get(key) for key in keys}

    leading, other = (right, left) if how == "right" else (left, right)
    index: dict[str, list[Value]] = {}
    for row in other:
        index.setdefault(identity(row), []).append(row)
    alone: list[Value] = [] if how == "inner" else [{}]
    partners = [index.get(identity(row), alone) for row in leading]
    if sum(map(len, partners)) * len(sides[0] + sides[1]) > limits.TABLE_CELLS:
        raise TaskFailed(f"the join is over the limit of {limits.TABLE_CELLS:,} cells")
    pairs = [
        (row, partner) for row, found in zip(leading, partners, strict=True) for partner in found
    ]
    if how == "outer":
        met = set(map(identity, left))
        pairs += [({}, row) for row in right if identity(row) not in met]
    return [merged(*pair[:: -1 if how == "right" else 1]) for pair in pairs]


def _parse_date(text: str) -> datetime:
    now = datetime.now(UTC)
    if not (found := _RELATIVE.fullmatch(text)):
        given = datetime.fromisoformat(text)
        return given.astimezone(UTC) if given.tzinfo else given
    start, sign, count, unit = found.groups()
    if start:
        back = {"d": 0, "w": now.weekday(), "m": now.day - 1}[start]
        now = now.replace(hour=0, minute=0, second=0) - timedelta(days=back)
    return now + timedelta(**{_UNITS[unit]: int(sign + count)}) if sign else now


def date(call: TaskContext) -> Value:
    """Return a map of dates relative to `base_date`, with keys such as `month` and `date-7d`."""
    try:
        return _date_values(_parse_date(call.spec.get("base_date") or "now"))
    except (ValueError, OverflowError):
        raise TaskFailed("'base_date' is a date, or such as now, now/m or now/d-7d") from None


def _date_values(base: datetime) -> dict[str, Value]:
    def month(offset: int) -> str:
        year, index = divmod(base.year * 12 + base.month - 1 + offset, 12)
        return f"{year}-{index + 1:02}"

    def day(offset: int) -> str:
        return (base + timedelta(days=offset)).date().isoformat()

    return {
        "year": str(base.year),
        **{f"year-{n}y": str(base.year - n) for n in (1, 2, 3)},
        "month": month(0),
        **{f"month{n:+}m": month(n) for n in (1, *range(-1, -12, -1))},
        "date": day(0),
        **{f"date{n:+}d": day(n) for n in (1, *range(-1, -16, -1))},
        "year_start_month": f"{base.year}-01",
        "month_start_date": f"{month(0)}-01",
        "datetime": f"{base:%Y-%m-%dT%H:%M:%S}Z",
        "timestamp": int(time.time()),
    }
