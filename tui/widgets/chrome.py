"""The line above every screen, and the line of keys below it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from .. import keys
from ..actions import REGISTRY, Offer, by_key
from ..tabs import TABS
from ..wording import safe
from .drawing import strip_of

if TYPE_CHECKING:
    from ..app import Stackview

Part = tuple[Text, Callable[[], Awaitable[object]] | None]
# From this rank on, a key keeps its place however narrow the footer is.
ALWAYS = 90


class Line(Widget):
    """One line of parts, each of which may be clicked."""

    ALLOW_SELECT = False

    def parts(self, width: int) -> list[Part]:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        return strip_of(self, Text.assemble(*(text for text, _ in self.parts(width))), width)

    def on_click(self, event: events.Click) -> None:
        left = 0
        for text, act in self.parts(self.size.width):
            if act and left <= event.x < left + text.cell_len:
                self.app.call_later(act)
            left += text.cell_len


class Header(Line):
    def parts(self, width: int) -> list[Part]:
        app = cast("Stackview", self.app)
        parts: list[Part] = [
            (Text(" stackview ", "accent.badge"), None),
            (Text(f" {safe(app.engine.cloud_label)} ", "warn"), None),
            (Text.assemble((" read-only " * app.engine.read_only, "accent.badge"), " "), None),
        ]
        for tab in TABS:
            key = "".join(f" {keys.label(k)}" for k in REGISTRY[f"app.tab_{tab.name}"].bound[:1])
            label = Text.assemble((f"{key} ", "muted"), f"{tab.title} ")
            if tab.name == app.current_mode:
                label.stylize("cursor")
                label.stylize("bold underline", len(key) + 1, -1)
            parts.append((label, partial(app.show_tab, tab.name)))
        room = width - sum(text.cell_len for text, _ in parts)
        headline = Text("  ").join(app.headline)
        if headline.cell_len >= room:
            headline = Text("  ").join(part[: part.plain.rindex(" ")] for part in app.headline)
        if headline.cell_len < room:
            parts.append((Text.assemble(" " * (room - headline.cell_len - 1), headline), None))
        return parts


class Footer(Line):
    """The keys that work now. A `hint` takes their place."""

    hint: Text | None = None
    _offered: list[tuple[Offer, str]] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.update())
        self.update()

    def update(self) -> None:
        first_keys: dict[Offer, str] = {}
        for key, offer in by_key(self.screen).items():
            if offer.action.footer is not None:
                first_keys.setdefault(offer, keys.label(key))
        offered = sorted(first_keys.items(), key=lambda entry: entry[0].action.footer or 0)
        if offered != self._offered:
            self._offered = offered
            self.refresh()

    def parts(self, width: int) -> list[Part]:
        if self.hint is not None:
            return [(self.hint, None)]
        labels = {
            offer: Text.assemble((f" {key} ", "accent.bold"), f"{offer.action.label} ")
            for offer, key in self._offered
        }
        spare = [offer for offer in labels if (offer.action.footer or 0) < ALWAYS]
        while spare and sum(label.cell_len for label in labels.values()) > width:
            del labels[spare.pop()]
        return [(label, offer.run) for offer, label in labels.items()]
