"""Texts and glyphs that the command line and the screen share. All have been through `clean`."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from stackview.engine import counted

if TYPE_CHECKING:
    from stackview.engine import Change, Failure, FleetView, HostMap, Plan, Usage

Phase = Literal["waiting", "running", "complete", "failed", "suspended", "undone", "gone"]

STATE_GLYPHS: dict[Phase, str] = {
    "waiting": "○",
    "running": "◐",
    "complete": "✔",
    "failed": "✖",
    "suspended": "‖",
    "undone": "↺",
    "gone": "·",
}
ACTION_GLYPHS = {"create": "+", "update": "~", "replace": "±", "delete": "-", "keep": " "}
ACTION_GLYPHS |= {"run": "▸", "skip": "·"}
SHADE_LEGEND = "· empty  ░ under 1/3  ▒ under 2/3  ▓ more  █ full  ! over capacity"
OWNER_COLOURS = 6
UNKNOWN = "(known after apply)"

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
# Control characters, the marks that reorder a line, and the surrogates that stand for undecodable
# bytes.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile("\r\n|[\r\u2028\u2029]")
_PHASES: dict[str, Phase] = {
    "INIT": "waiting",
    "SUSPEND": "suspended",
    "ROLLBACK": "undone",
    "DELETE": "gone",
    "ABANDON": "gone",
    "SKIP": "gone",
}
_DONE = {"create": "created", "update": "updated", "replace": "replaced", "delete": "deleted"}
_DONE |= {"run": "run", "skip": "skipped"}


def clean(text: object, *, lines: bool = False) -> str:
    """Strip escape sequences and control characters, and also line breaks unless `lines`."""
    plain = str(text)
    if plain.isprintable():
        return plain
    plain = _BREAKS.sub("\n", _ESCAPES.sub("", plain)).replace("\t", "    ")
    plain = _CONTROLS.sub("", plain)
    return plain if lines else plain.replace("\n", " ")


def phase(status: str) -> Phase:
    """Classify a status such as `CREATE_COMPLETE`, for choosing a glyph or a colour."""
    action, _, outcome = status.partition("_")
    if outcome == "COMPLETE":
        return _PHASES.get(action, "complete")
    return "failed" if outcome == "FAILED" else "running" if outcome else "waiting"


def state_glyph(status: str) -> str:
    return STATE_GLYPHS[phase(status)]


def format_duration(seconds: float) -> str:
    """Return a duration such as `0.4s`, `12s`, `3m 05s`, `2h 10m` or `3d 4h`."""
    if seconds < 9.95:
        return f"{max(seconds, 0):.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 24:
        return f"{hours // 24}d {hours % 24}h"
    if hours:
        return f"{hours}h {minutes:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def describe_action(change: Change) -> str:
    """Return what a plan does to a resource, such as `replace` or `may be replaced`."""
    if change.cause and change.cause.kind == "state" and change.cause.name in ("suspend", "resume"):
        return change.cause.name
    if change.certain or change.action == "keep":
        return change.action
    return f"may be {_DONE[change.action]}"


def describe_cause(change: Change) -> str:
    """Return the reason for a change, such as `flavor changes`, or "" if it needs none."""
    cause, certain = change.cause, change.certain
    if cause is None or (cause.kind == "state" and cause.name in ("suspend", "resume")):
        return ""
    name = clean(cause.name)
    if cause.kind == "property":
        return f"{name} {'changes' if certain else 'may change'}"
    if cause.kind == "resource":
        return f"it depends on {name}, which {'changes' if certain else 'may change'}"
    if name.isupper():
        return _describe_status_as_cause(name, change.action)
    return "you asked to replace it" if name == "restart" else f"it is {name}"


def _describe_status_as_cause(status: str, action: str) -> str:
    """Return why a resource in a status such as `CREATE_FAILED` needs this action."""
    last, _, outcome = status.lower().partition("_")
    if action == "delete":
        return "an earlier operation left it behind"
    if status == "CHECK_FAILED":
        return "it failed a check, or was marked unhealthy"
    if outcome != "complete":
        return f"its last {last} {'failed' if outcome == 'failed' else 'did not finish'}"
    if action == "replace":
        return "its object is missing or broken"
    return "an earlier operation left it unfinished"


def describe_effects(effects: Iterable[str]) -> str:
    return ", ".join(effect.replace("-", " ") for effect in effects)


def label_missing_values(value: object) -> object:
    """Return a diff's old value with each unknown part replaced by `(not given by Heat)`.

    Only a stack that Heat owns can have unknown old values.
    """
    if value == {"unknown": True}:
        return "(not given by Heat)"
    if isinstance(value, dict):
        return {key: label_missing_values(item) for key, item in value.items()}
    return [label_missing_values(item) for item in value] if isinstance(value, list) else value


def format_value(value: object) -> str:
    """Return a diff's value on one line. Text is quoted, so that `"1"` differs from `1`."""
    if value is None:
        return "(none)"
    if value == "******":
        return "******"
    if isinstance(value, dict):
        if len(value) == 1 and value.get("unknown") is True:
            return UNKNOWN
        return "{" + ", ".join(f"{clean(k)}: {format_value(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(format_value, value)) + "]"
    return clean(json.dumps(value, ensure_ascii=False, default=str))


def plan_summary(plan: Plan) -> str:
    """Return a plan's counts, such as `2 to create, 1 may be replaced, 9 unchanged`."""
    counts = Counter(map(describe_action, plan.changes))
    kept = counts.pop("keep", 0)
    parts = [f"{counts.pop(w):,} to {w}" for w in (*_DONE, "suspend", "resume") if w in counts]
    parts += [f"{number:,} {words}" for words, number in sorted(counts.items())]
    stored = [
        counted(len(diff), noun)
        for noun, diff in (("parameter", plan.parameters), ("output", plan.outputs))
        if diff
    ]
    if stored and not parts:
        parts = [f"{' and '.join(stored)} to store, no resource changes"]
    return ", ".join((parts or ["no changes"]) + [f"{kept:,} unchanged"] * bool(kept))


def describe_failure(failure: Failure) -> str:
    """Return a failure on one line, such as `site/disk: no room (main.yaml:12)`."""
    text = f"{failure.resource}: {failure.reason}" if failure.resource else failure.reason
    place = ":".join(str(part) for part in (failure.file, failure.line) if part)
    return clean(f"{text} ({place})" if failure.file else text)


def grid_glyph(share: float | None) -> str:
    """Return the fleet grid's glyph for the share that is allocated, where 1 is full."""
    if share is None or share > 1:
        return " " if share is None else "!"
    return "·░▒▓█"[-1 if share == 1 else 0 if share == 0 else 1 + int(share * 3)]


def usage_tone(share: float) -> str:
    """Return the colour, by its role in a theme, for the share that is allocated.

    Every bar and map uses this one scale.
    """
    return "bad" if share >= 1 else "warn" if share * 3 >= 2 else "ok"


def format_place(host: str | None, cells: Sequence[int | None]) -> str:
    """Return a host with its NUMA cells, such as `cn-1 cell 0+1`."""
    numbers = [str(cell) for cell in cells if cell is not None]
    return clean(host or "-") + (f" cell {'+'.join(numbers)}" if numbers else "")


def provider_label(usage: Usage) -> str:
    return clean(usage.provider) if usage.cell is None else format_place(usage.host, [usage.cell])


def why_no_cells(host: HostMap) -> str:
    """Return why a host's map has no cells, or nothing if it has some."""
    if host.unknown:
        return f"? Its cells are unknown: {clean(host.unknown)}"
    return "" if host.cells else "It reports no NUMA topology to Nova."


def unset_allocation_command(view: FleetView) -> str:
    """Return the command that removes an allocation from this fleet.

    stackview does not write to a real cloud's Placement, so for that it is an `openstack` command.
    """
    if view.coverage.read_at:
        return "openstack resource provider allocation delete"
    return "stackview capacity allocation unset"
