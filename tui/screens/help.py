"""Builds the help for the focused pane from the registry of actions."""

from collections.abc import Sequence

from rich.text import Text

from .. import keys
from ..actions import BoundAction, resolve_keys
from ..stack_status import QUEUED_GLYPH
from ..widgets.text_viewer import LabelledLine
from ..wording import STATE_GLYPHS

# The headings of the general scopes, which come last in the help.
_GENERAL = {"move": "Moving", "page": "Everywhere", "app": "Everywhere"}
_KEYS_WIDTH = 10


def help_lines(offered: Sequence[BoundAction]) -> list[Text]:
    """Return the help text for these actions, by scope. Those that do not apply now are faint."""
    # Where several actions share an id, list the one that its key would run.
    reached: dict[str, BoundAction] = {}
    for offer in offered:
        if offer.action.id not in reached or not reached[offer.action.id].is_available:
            reached[offer.action.id] = offer
    keys_of = resolve_keys(offer.action for offer in reached.values())
    groups: dict[str, list[Text]] = {}
    for offer in sorted(reached.values(), key=lambda offer: offer.action.scope in _GENERAL):
        scope = offer.action.scope
        title = _GENERAL.get(scope) or scope.capitalize().replace("_", " ")
        groups.setdefault(title, []).append(_line(offer, keys_of[offer.action]))
    lines = [line for title, own in groups.items() for line in (Text(title, "bold"), *own, Text())]
    states = [("queued", QUEUED_GLYPH), *STATE_GLYPHS.items()]
    legend = "  ".join(f"{glyph}\u00a0{phase}" for phase, glyph in states)
    return [*lines, Text("States", "bold"), Text(f" {legend}")]


def _line(offer: BoundAction, bound: list[str]) -> Text:
    action, usable = offer.action, offer.is_available
    labels = [keys.label(key) for key in bound]
    while len(labels) > 1 and len(" ".join(labels)) > _KEYS_WIDTH:
        labels.pop()
    command = f":{action.command}" if action.command else ""
    ways = Text.assemble(
        (f" {' '.join(labels):<{_KEYS_WIDTH}} ", "accent.bold" if usable else "muted"),
        (f"{command:<11} ", "muted"),
    )
    return LabelledLine(ways, Text(action.help, "" if usable else "muted"))
