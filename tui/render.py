"""Draws statuses, names, values and diffs as styled text for the screen."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from rich.text import Text

from stackview.engine import Diff, Failure, StackSummary

from . import wording
from .samples import sample
from .widgets.drawing import fit_width
from .widgets.text_viewer import LabelledLine
from .wording import STATE_GLYPHS, Phase, clean, format_value, phase

_PHASE_STYLES: dict[Phase, str] = {
    "waiting": "muted",
    "running": "busy",
    "complete": "ok",
    "failed": "bad",
    "suspended": "warn",
    "undone": "warn",
    "gone": "muted",
}
_LABEL_WIDTH = 10
_MAX_LINES = 500


def status_style(status: str) -> str:
    """Return the name of the theme's style for a status such as `CREATE_FAILED`."""
    return _PHASE_STYLES[phase(status)]


def status_glyph(status: str) -> Text:
    return Text(STATE_GLYPHS[phase(status)], status_style(status))


def status_text(status: str) -> Text:
    return Text.assemble(status_glyph(status), " ", (status, status_style(status)))


def status_column(status: str) -> Text:
    """Return a status with its glyph, padded to the width of a table's column."""
    return status_text(status).append(" " * max(1, 20 - len(status)))


def is_broken(stack: StackSummary) -> bool:
    """Return whether the stack's latest operation failed or was rolled back."""
    return phase(stack.status) in ("failed", "undone")


def short_type(name: str, wide: bool) -> str:
    """Shorten a type to `Nova::Server` if `wide`, else to `Server`, and a path to its file name."""
    return clean("::".join(name.rpartition("/")[2].split("::")[-2 if wide else -1 :]))


# Further folders whose paths are shortened, such as the demo's, with what stands for each.
FOLDER_LABELS: dict[Path, str] = {}


def short_file(file: str) -> str:
    """Shorten a path to start at the samples, the working folder or the home folder."""
    # The working folder may have been deleted, and a user may have no home.
    with suppress(OSError, RuntimeError):
        usual = ((sample(""), "samples/"), (Path.cwd(), ""), (Path.home(), "~/"))
        for folder, label in (*FOLDER_LABELS.items(), *usual):
            if folder != folder.parent and Path(file).is_relative_to(folder):
                return clean(f"{label}{Path(file).relative_to(folder)}")
    return clean(file)


def location(file: str | None, line: int | None) -> str:
    """Return `file:line` with a shortened path, or an empty text if there is no file."""
    return f"{short_file(file)}{f':{line}' if line else ''}" if file else ""


def clock(moment: datetime) -> str:
    """Return the local time of a moment, with its date unless that is today."""
    local = moment.astimezone()
    return f"{local:%H:%M:%S}" if local.date() == datetime.now().date() else f"{local:%b %d %H:%M}"


def elapsed(started: datetime | None, finished: datetime | None) -> str:
    """Return the time from `started` to `finished`, or to now. It is empty without a start."""
    end = finished or datetime.now(UTC)
    return wording.format_duration((end - started).total_seconds()) if started else ""


def short_names(paths: Iterable[str], most: int = 3) -> str:
    """Join the last parts of up to `most` paths with commas, and add `…` if there are more."""
    first = [clean(path.rpartition("/")[2]) for path in islice(paths, most + 1)]
    return ", ".join(first[:most]) + ", …" * (len(first) > most)


def heading(title: str) -> list[Text]:
    return [Text(), Text(title, "bold")]


def field_lines(label: str, value: str | Text, style: str = "") -> list[Text]:
    """Return a line with a label and its value, or no line if the value is empty."""
    shown = value if isinstance(value, Text) else Text(clean(value), style)
    return [LabelledLine(Text(f"{label:<{_LABEL_WIDTH}}", "muted"), shown)] if value else []


def failure_lines(failure: Failure) -> list[Text]:
    where = f"{clean(failure.resource)}: " if failure.resource else ""
    lines = [Text.assemble((f"✖ {where}", "bad.bold"), (clean(failure.reason), "bad"))]
    if failure.file:
        lines.append(Text(f"  {location(failure.file, failure.line)}", "muted"))
    return lines


def drop_empty(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}


def value_lines(values: Mapping[str, object]) -> Iterator[Text]:
    """Yield the values as lines of YAML, keeping short lists and maps on one line."""
    lines = (line for name, value in values.items() for line in _entry_lines(f"{name}:", value, ""))
    yield from islice(lines, _MAX_LINES)
    if next(lines, None):
        yield Text("… and more", "muted")


def _entry_lines(label: str, value: object, indent: str, bullet: bool = False) -> Iterator[Text]:
    start = f"{indent[2:]}- " if bullet else indent
    head, inner = Text(f"{start}{clean(label)} ", "accent"), f"{indent}  "
    if isinstance(value, str) and "\n" in value.strip():
        yield head
        yield from (Text(inner + line) for line in clean(value, lines=True).splitlines())
        return
    words = clean(value) if isinstance(value, str) else format_value(value)
    if len(words) <= 32 or not isinstance(value, dict | list):
        yield LabelledLine(head, words)
    elif isinstance(value, dict) and label == "-":
        for number, (name, item) in enumerate(value.items()):
            yield from _entry_lines(f"{name}:", item, inner, bullet=not number)
    elif isinstance(value, dict):
        yield head
        for name, item in value.items():
            yield from _entry_lines(f"{name}:", item, inner)
    else:
        yield head
        for item in value:
            yield from _entry_lines("-", item, inner)


def diff_lines(diffs: Iterable[Diff]) -> Iterator[Text]:
    """Yield the old and new values of each diff. Of a map or list, only what differs is shown."""
    for diff in diffs:
        found = list(
            _differences(diff.property, wording.label_missing_values(diff.before), diff.after)
        )
        for name, before, after in found:
            yield Text(clean(name), "accent")
            yield from islice(_before_and_after(before, after), _MAX_LINES)
        if "******" in format_value(diff.before) and "******" in format_value(diff.after):
            yield from [] if found else [Text(clean(diff.property), "accent")]
            verb = "may change too" if found else "changes"
            yield Text(f"  ~ ****** {verb}, and holds a secret", "warn")
        elif not found:
            yield Text.assemble((clean(diff.property), "accent"), " changes")


def _differences(name: str, before: object, after: object) -> Iterator[tuple[str, object, object]]:
    """Yield the dotted name, old value and new value of each innermost part that differs."""
    if format_value(before) == (new := format_value(after)):
        return
    if isinstance(before, dict) and isinstance(after, dict) and new != wording.UNKNOWN:
        for key in {**before, **after}:
            yield from _differences(f"{name}.{key}", before.get(key), after.get(key))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for number, pair in enumerate(zip(before, after, strict=True)):
            yield from _differences(f"{name}.{number}", *pair)
    else:
        yield name, before, after


def _before_and_after(before: object, after: object) -> Iterator[Text]:
    scripts = isinstance(before, str) and isinstance(after, str) and "\n" in before + after
    if scripts and (lines := list(text_diff(str(before), str(after)))):
        yield from (Text.assemble("  ", line) for line in lines)
        return
    if before is not None:
        yield Text(f"  - {format_value(before)}", "bad")
    if after is not None:
        yield Text(f"  + {format_value(after)}", "ok")


def text_diff(before: str, after: str) -> Iterator[Text]:
    """Yield a coloured unified diff of two texts, without its header."""
    from difflib import unified_diff

    for line in islice(unified_diff(before.splitlines(), after.splitlines(), n=2), 3, None):
        style = {"+": "ok", "-": "bad"}.get(line[0], "muted")
        yield Text("  …" if line[0] == "@" else f"{line[0]} {clean(line[1:])}", style)


def column(text: str, width: int, style: str = "") -> Text:
    """Return the text padded or cut to exactly `width` cells."""
    return fit_width(Text(text, style), width)


def place_column(place: str, width: int, style: str = "") -> Text:
    """Return a place such as `cn-1 cell 0` at exactly `width` cells. Only the host is ever cut."""
    host, word, cells = place.rpartition(" cell ")
    if not word or len(place) <= width:
        return column(place, width, style)
    return column(column(host, width - len(word + cells)).plain + word + cells, width, style)
