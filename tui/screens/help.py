"""Builds the help for the focused pane: its actions, and the legend of marks."""

from collections.abc import Sequence

from rich.text import Text

from .. import keys
from ..actions import BoundAction, resolve_keys
from ..widgets.text_viewer import LabelledLine

# Pairs of a mark and its meaning.
Marks = Sequence[tuple[str, str]]

# The headings of the general scopes, which come last in the help.
_GENERAL = {"move": "Moving", "page": "Everywhere", "app": "Everywhere"}
_KEYS_WIDTH, _NAME_WIDTH, _MARK_WIDTH = 10, 16, 11
STATE_MARKS: Marks = (
    ("○", "Not started, or waiting for another resource"),
    ("◌", "Queued for a worker"),
    ("◐", "In progress"),
    ("✔", "Complete"),
    ("✖", "Failed"),
    ("‖", "Suspended, or paused at a hook"),
    ("↺", "Rolled back"),
    ("·", "Deleted or skipped"),
)
TREE_MARKS: Marks = (
    ("└─", "A resource is drawn once, below one that it uses"),
    ("also uses", "What else it uses, which the lines cannot show"),
    ("↑", "The selection uses this"),
    ("↓", "This uses the selection"),
    ("▸", "Folded: rows below it are hidden"),
    ("depth 9", "How deep the row is, where its lines do not fit"),
)
CHANGE_MARKS: Marks = (
    ("~", "Changing this property updates the object in place"),
    ("±", "Changing it replaces the object"),
    ("!", "Changing it is refused"),
)
_COMMON_MARKS: Marks = (
    ("!", "A warning"),
    ("?", "stackview cannot tell"),
    ("…", "Cut short for lack of room"),
    ("******", "A secret, which is hidden"),
)


def help_lines(offered: Sequence[BoundAction], marks: Marks) -> list[Text]:
    """Return the help text: the actions by scope, faint if they do not apply, then the marks."""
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
    legend = (
        LabelledLine(Text(f" {mark:<{_MARK_WIDTH}}", "accent.bold"), meaning)
        for mark, meaning in (*marks, *_COMMON_MARKS)
    )
    return [*lines, Text("Marks", "bold"), *legend]


def _line(offer: BoundAction, bound: list[str]) -> Text:
    action, usable = offer.action, offer.is_available
    labels = [keys.label(key) for key in bound]
    while len(labels) > 1 and len(" ".join(labels)) > _KEYS_WIDTH:
        labels.pop()
    ways = Text.assemble(
        (f" {' '.join(labels):<{_KEYS_WIDTH}} ", "accent.bold" if usable else "muted"),
        (f"{action.shown_name:<{_NAME_WIDTH}} ", "muted"),
    )
    return LabelledLine(ways, Text(action.help, "" if usable else "muted"))
