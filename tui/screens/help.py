"""The help for the focused pane, from the registry of actions."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from ..actions import Offer
from ..widgets.paper import Labelled
from ..wording import STATE_GLYPHS

_HEADINGS = {"list": "Moving", "text": "Moving", "page": "Everywhere", "app": "Everywhere"}


def help_lines(offered: Sequence[Offer]) -> list[Text]:
    """What does not apply to the selection is faint."""

    def heading(offer: Offer) -> str:
        return _HEADINGS.get(offer.action.scope) or offer.action.scope.capitalize()

    lines = []
    general_last = sorted(offered, key=lambda offer: offer.action.scope in _HEADINGS)
    for title, group in groupby(general_last, heading):
        lines += [Text(), Text(title, "bold")]
        for offer in group:
            action, usable = offer.action, offer.available
            keys = " ".join(action.key_labels[: 1 if len(action.keys) > 12 else None])
            command = f":{action.command}" if action.command else ""
            ways = Text.assemble(
                (f" {keys:<10}", "accent.bold" if usable else "muted"), (f"{command:<12}", "muted")
            )
            lines.append(Labelled(ways, Text(action.help, "" if usable else "muted")))
    states = "  ".join(f"{glyph}\u00a0{phase}" for phase, glyph in STATE_GLYPHS.items())
    return [*lines[1:], Text(), Text("States", "bold"), Text(f" {states}")]
