"""The modules that read and write tables: excel, csv, export-excel and print."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

import yaml

from ...language.files import read_bytes
from ...model.values import Value
from ...model.writing import write_whole
from .call import Call, TaskFailed
from .delimited import Delimited, as_text
from .files import extend_file, reading, writing
from .grid import laid_out

if TYPE_CHECKING:
    from .workbooks import Workbook


def _open(call: Call, path: Path, data: bytes) -> "Delimited | Workbook":
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TaskFailed(f"{path}: this is an old .xls file, or has a password; save it as .xlsx")
    if not data and path.suffix.lower() in (".xls", ".xlsm", ".xlsb", ".ods"):
        raise TaskFailed(f"{path}: only .xlsx and CSV files are written")
    if data.startswith(b"PK\x03\x04") or (not data and path.suffix.lower() == ".xlsx"):
        from .workbooks import Workbook

        return Workbook(path, data, call.spec)
    return Delimited(path, data, call.spec)


def _load(call: Call, path: Path, booleans: bool) -> list[dict[str, Value]]:
    with reading(path, call.watch()):
        data = read_bytes(path)
    table = _open(call, path, data)
    return table.rows(call.say, booleans) if isinstance(table, Delimited) else table.rows()


def _holds_secret(call: Call, rows: Value, header: Sequence[str] = ()) -> bool:
    """Whether data to be written has a secret, or a cell in a column with a secret's name."""
    if call.secrets.shown(rows) != rows:
        return True
    if not isinstance(rows, list) or (not header and dict in map(type, rows)):
        return False
    cells = laid_out(rows, header)
    names, *body = [list(header), *cells] if header else cells or [[]]
    named = [dict(zip(map(str, names), row, strict=False)) for row in body]
    return bool(call.secrets.shown(named) != named)


def read_csv(call: Call) -> Value:
    return _load(call, call.file(call.spec["file"]), booleans=True)


def excel(call: Call) -> Value:
    path, action = call.file(call.spec["file_path"]), call.spec["action"]
    if_absent = call.spec.get("not_exists") or ("create" if action == "append" else "error")
    if not path.exists() and if_absent != "error" and (action != "append" or if_absent == "ignore"):
        call.say(f"there is no file {path}")
        return {"appended": 0} if action == "append" else []
    if action == "append":
        if if_absent == "error" and not path.exists():
            raise TaskFailed(f"{path}: no such file")
        return {"appended": _append(call, path, call.spec["data"])}
    rows = _load(call, path, booleans=False)
    call.secrets.notice(rows)
    if action == "print":
        call.say(_spelled(call.secrets.shown(rows), "table"))
    return rows


def _append(call: Call, path: Path, rows: Value) -> int:
    if not rows:
        return 0
    with writing(path, call.watch()):
        old = read_bytes(path) if path.exists() else b""
        table = _open(call, path, old)
        new = table.with_rows(rows)
        extend_file(path, old, new, _holds_secret(call, rows, table.header))
    lone = isinstance(rows, dict) or not all(isinstance(row, dict | list) for row in rows)
    return 1 if lone else len(rows)


def export_excel(call: Call) -> Value:
    from .workbooks import with_sheet

    spec, path = call.spec, call.file(call.spec["path"])
    missing = "" if spec.get("fill_na") is None else spec["fill_na"]
    cells = laid_out(spec["data"], (), missing)
    private = _holds_secret(call, spec["data"]) or _holds_secret(call, missing)
    with writing(path, call.watch()):
        data = read_bytes(path) if path.exists() and not spec.get("reset") else b""
        content = with_sheet(path, data, spec["sheet"], cells)
        write_whole(path, content, replace=True, private=private)
    return {}


def print_data(call: Call) -> Value:
    data, style = call.spec["data"], call.spec.get("output") or "json"
    if not call.spec.get("path"):
        call.say(_spelled(call.secrets.shown(data), style))
        return {}
    if isinstance(data, list) and style in ("json", "yaml"):
        data = {"results": data}
    elif isinstance(data, dict) and style == "csv":
        data = data.get("results", data)
    path = call.file(call.spec["path"])
    content = (_spelled(data, style).removesuffix("\n") + "\n").encode(errors="replace")
    with writing(path, call.watch()):
        write_whole(path, content, replace=True, private=_holds_secret(call, call.spec["data"]))
    call.say(f"wrote {path}")
    return {}


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(character) in "WF") for character in text)


def _spelled(data: Value, style: str) -> str:
    if style == "json":
        return json.dumps(data, indent=4, ensure_ascii=False)
    if style == "yaml":
        return yaml.safe_dump(json.loads(json.dumps(data)), allow_unicode=True, sort_keys=False)
    if style == "text" or not isinstance(data, dict | list):
        return str(data)
    cells = laid_out(data)
    if style == "csv":
        return as_text(cells)
    rows = [[" ".join(str(cell).split()) for cell in row] for row in cells]
    if style == "quiet":
        named = isinstance(data, dict) or any(isinstance(row, dict) for row in data)
        return " ".join(cell for row in rows[named:] for cell in row)
    widths: dict[int, int] = {}
    for row in rows:
        for index, cell in enumerate(row):
            widths[index] = max(widths.get(index, 0), _width(cell))
    padded = ([c + " " * (widths[n] - _width(c)) for n, c in enumerate(row)] for row in rows)
    return "\n".join("  ".join(row).rstrip() for row in padded)
