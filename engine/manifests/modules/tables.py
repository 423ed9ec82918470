"""The modules that read and write tables: excel, csv, export-excel and print."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

import yaml

from ...language.files import read_bytes
from ...model.atomic_write import write_atomically
from ...model.values import Value
from ..errors import TaskFailed
from ..tables.csv_files import CsvFile, format_csv
from ..tables.grid import as_rows, to_cells
from ..tables.locking import extend_file, read_lock, write_lock
from .context import TaskContext

if TYPE_CHECKING:
    from ..tables.workbooks import WorkbookFile


def _open_table(call: TaskContext, path: Path, data: bytes) -> "CsvFile | WorkbookFile":
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TaskFailed(f"{path}: this is an old .xls file, or has a password; save it as .xlsx")
    if not data and path.suffix.lower() in (".xls", ".xlsm", ".xlsb", ".ods"):
        raise TaskFailed(f"{path}: only .xlsx and CSV files are written")
    if data.startswith(b"PK\x03\x04") or (not data and path.suffix.lower() == ".xlsx"):
        from ..tables.workbooks import WorkbookFile

        return WorkbookFile(path, data, call.spec)
    return CsvFile(path, data, call.spec)


def _load_rows(call: TaskContext, path: Path, booleans: bool) -> list[dict[str, Value]]:
    with read_lock(path, call.stop_check()):
        data = read_bytes(path)
    table = _open_table(call, path, data)
    return table.rows(call.log, booleans) if isinstance(table, CsvFile) else table.rows()


def _holds_secret(call: TaskContext, rows: Value, header: Sequence[str] = ()) -> bool:
    """Return whether rows to be written hold a secret, or fill a column with a secret's name."""
    if call.secrets.mask_value(rows) != rows:
        return True
    if not isinstance(rows, list) or (not header and dict in map(type, rows)):
        return False
    cells = to_cells(rows, header)
    names, *body = [list(header), *cells] if header else cells or [[]]
    named = [dict(zip(map(str, names), row, strict=False)) for row in body]
    return bool(call.secrets.mask_value(named) != named)


def read_csv(call: TaskContext) -> Value:
    return _load_rows(call, call.data_path(call.spec["file"]), booleans=True)


def excel(call: TaskContext) -> Value:
    """Load, print or append the rows of a workbook or a CSV file, as `action` says."""
    path, action = call.data_path(call.spec["file_path"]), call.spec["action"]
    if_absent = call.spec.get("not_exists") or ("create" if action == "append" else "error")
    if not path.exists() and if_absent != "error" and (action != "append" or if_absent == "ignore"):
        call.log(f"there is no file {path}")
        return {"appended": 0} if action == "append" else []
    if action == "append":
        if if_absent == "error" and not path.exists():
            raise TaskFailed(f"{path}: no such file")
        return {"appended": _append(call, path, call.spec["data"])}
    rows = _load_rows(call, path, booleans=False)
    call.secrets.collect(rows)
    if action == "print":
        call.log(_format_data(call.secrets.mask_value(rows), "table"))
    return rows


def _append(call: TaskContext, path: Path, rows: Value) -> int:
    if not rows:
        return 0
    with write_lock(path, call.stop_check()):
        old = read_bytes(path) if path.exists() else b""
        table = _open_table(call, path, old)
        new = table.append_rows(rows)
        extend_file(path, old, new, _holds_secret(call, rows, table.header))
    return len(as_rows(rows))


def export_excel(call: TaskContext) -> Value:
    """Write `data` to a new sheet of a workbook."""
    from ..tables.workbooks import add_sheet

    spec, path = call.spec, call.data_path(call.spec["path"])
    missing = "" if spec.get("fill_na") is None else spec["fill_na"]
    cells = to_cells(spec["data"], (), missing)
    private = _holds_secret(call, spec["data"]) or _holds_secret(call, missing)
    with write_lock(path, call.stop_check()):
        data = read_bytes(path) if path.exists() and not spec.get("reset") else b""
        content = add_sheet(path, data, spec["sheet"], cells)
        write_atomically(path, content, replace=True, private=private)
    return {}


def print_data(call: TaskContext) -> Value:
    """Format `data`, and log it or write it to the file `path`."""
    data, style = call.spec["data"], call.spec.get("output") or "json"
    if not call.spec.get("path"):
        call.log(_format_data(call.secrets.mask_value(data), style))
        return {}
    if isinstance(data, list) and style in ("json", "yaml"):
        data = {"results": data}
    elif isinstance(data, dict) and style == "csv":
        data = data.get("results", data)
    path = call.data_path(call.spec["path"])
    content = (_format_data(data, style).removesuffix("\n") + "\n").encode(errors="replace")
    private = _holds_secret(call, call.spec["data"])
    with write_lock(path, call.stop_check()):
        write_atomically(path, content, replace=True, private=private)
    call.log(f"wrote {path}")
    return {}


def _display_width(text: str) -> int:
    return sum(1 + (east_asian_width(character) in "WF") for character in text)


def _format_data(data: Value, style: str) -> str:
    if style == "json":
        return json.dumps(data, indent=4, ensure_ascii=False)
    if style == "yaml":
        return yaml.safe_dump(json.loads(json.dumps(data)), allow_unicode=True, sort_keys=False)
    if style == "text" or not isinstance(data, dict | list):
        return str(data)
    cells = to_cells(data)
    if style == "csv":
        return format_csv(cells)
    rows = [[" ".join(str(cell).split()) for cell in row] for row in cells]
    if style == "quiet":
        named = isinstance(data, dict) or any(isinstance(row, dict) for row in data)
        return " ".join(cell for row in rows[named:] for cell in row)
    widths: dict[int, int] = {}
    for row in rows:
        for index, cell in enumerate(row):
            widths[index] = max(widths.get(index, 0), _display_width(cell))
    padded = (
        [c + " " * (widths[n] - _display_width(c)) for n, c in enumerate(row)] for row in rows
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)
