"""How states, names and values look on the screen."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from rich.text import Text

from stackview.engine import Diff, Failure, StackSummary

from .samples import sample
from .widgets.drawing import fit_width
from .widgets.text_viewer import LabelledLine
from .wording import (
    STATE_GLYPHS,
    UNKNOWN,
    Phase,
    clean,
    format_duration,
    format_value,
    label_missing_values,
    phase,
)

_TONES: dict[Phase, str] = {
    "waiting": "muted",
    "running": "busy",
    "complete": "ok",
    "failed": "bad",
    "suspended": "warn",
    "undone": "warn",
    "gone": "muted",
}
_LABEL_WIDTH = 10
_MOST_LINES = 500


def status_style(status: str) -> str:
    return _TONES[phase(status)]


def status_glyph(status: str) -> Text:
    return Text(STATE_GLYPHS[phase(status)], status_style(status))


def status_text(status: str) -> Text:
    return Text.assemble(status_glyph(status), " ", (status, status_style(status)))


def status_column(status: str) -> Text:
    return status_text(status).append(" " * max(1, 20 - len(status)))


def is_broken(stack: StackSummary) -> bool:
    return phase(stack.status) in ("failed", "undone")


def short_type(name: str, roomy: bool) -> str:
    """`Nova::Server` or `Server`, and a nested template's file name."""
    return clean("::".join(name.rpartition("/")[2].split("::")[-2 if roomy else -1 :]))


def short_file(file: str) -> str:
    """From the nearest place that the operator knows: the samples, here, or home."""
    # The working folder may have been deleted, and a user may have no home.
    with suppress(OSError, RuntimeError):
        for folder, label in ((sample(""), "samples/"), (Path.cwd(), ""), (Path.home(), "~/")):
            if folder != folder.parent and Path(file).is_relative_to(folder):
                return clean(f"{label}{Path(file).relative_to(folder)}")
    return clean(file)


def location(file: str | None, line: int | None) -> str:
    return f"{short_file(file)}{f':{line}' if line else ''}" if file else ""


def clock(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local:%H:%M:%S}" if local.date() == datetime.now().date() else f"{local:%b %d %H:%M}"


def elapsed(started: datetime | None, finished: datetime | None) -> str:
    return (
        format_duration(((finished or datetime.now(UTC)) - started).total_seconds())
        if started
        else ""
    )


def short_names(paths: Iterable[str], most: int = 3) -> str:
    """Siblings, by the last part of their paths."""
    first = [clean(path.rpartition("/")[2]) for path in islice(paths, most + 1)]
    return ", ".join(first[:most]) + ", …" * (len(first) > most)


def heading(title: str) -> list[Text]:
    return [Text(), Text(title, "bold")]


def field_lines(label: str, value: str | Text, style: str = "") -> list[Text]:
    """Nothing, if there is no value."""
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
    """As YAML reads, with whatever is short kept on one line."""
    lines = (line for name, value in values.items() for line in _entry(f"{name}:", value, ""))
    yield from islice(lines, _MOST_LINES)
    if next(lines, None):
        yield Text("… and more", "muted")


def _entry(label: str, value: object, indent: str, bullet: bool = False) -> Iterator[Text]:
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
            yield from _entry(f"{name}:", item, inner, bullet=not number)
    elif isinstance(value, dict):
        yield head
        for name, item in value.items():
            yield from _entry(f"{name}:", item, inner)
    else:
        yield head
        for item in value:
            yield from _entry("-", item, inner)


def diff_lines(diffs: Iterable[Diff]) -> Iterator[Text]:
    """Down to the entries that differ, so that one changed key does not print a whole map."""
    for diff in diffs:
        found = list(_differences(diff.property, label_missing_values(diff.before), diff.after))
        for name, before, after in found:
            yield Text(clean(name), "accent")
            yield from islice(_before_and_after(before, after), _MOST_LINES)
        if "******" in format_value(diff.before) and "******" in format_value(diff.after):
            yield from [] if found else [Text(clean(diff.property), "accent")]
            verb = "may change too" if found else "changes"
            yield Text(f"  ~ ****** {verb}, and holds a secret", "warn")
        elif not found:
            yield Text.assemble((clean(diff.property), "accent"), " changes")


def _differences(name: str, before: object, after: object) -> Iterator[tuple[str, object, object]]:
    if format_value(before) == (new := format_value(after)):
        return
    if isinstance(before, dict) and isinstance(after, dict) and new != UNKNOWN:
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
    from difflib import unified_diff

    for line in islice(unified_diff(before.splitlines(), after.splitlines(), n=2), 3, None):
        style = {"+": "ok", "-": "bad"}.get(line[0], "muted")
        yield Text("  ⋯" if line[0] == "@" else f"{line[0]} {clean(line[1:])}", style)


def column(text: str, width: int, style: str = "") -> Text:
    return fit_width(Text(text, style), width)
