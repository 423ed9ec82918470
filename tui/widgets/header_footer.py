"""The header line above every page, and the footer line of keys below it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from .. import keys
from ..actions import REGISTRY, BoundAction, actions_by_key
from ..tabs import TABS, Tab
from ..wording import clean
from .drawing import fit_width, to_strip

if TYPE_CHECKING:
    from ..app import Stackview

LinePart = tuple[Text, Callable[[], Awaitable[object]] | None]
# From this rank on, a key keeps its place however narrow the footer is.
ALWAYS_SHOWN = 90


class ClickableLine(Widget):
    """A line of text parts, each of which may run a function when it is clicked."""

    ALLOW_SELECT = False

    def parts(self, width: int) -> list[LinePart]:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        return to_strip(self, Text.assemble(*(text for text, _ in self.parts(width))), width)

    def on_click(self, event: events.Click) -> None:
        left = 0
        for text, act in self.parts(self.size.width):
            if act and left <= event.x < left + text.cell_len:
                self.app.call_later(act)
            left += text.cell_len


class Header(ClickableLine):
    """Shows the program's name, the cloud, the tabs and the counts of stacks.

    When room is short, the name is dropped first and the cloud is cut last.
    """

    def parts(self, width: int) -> list[LinePart]:
        app = cast("Stackview", self.app)
        name = Text(" stackview ", "accent.badge")
        cloud = Text(f" {clean(app.engine.cloud_label)} ", "warn")
        mode = Text.assemble((" read-only " * app.engine.read_only, "accent.badge"), " ")
        whole = Text("  ").join(app.headline)
        brief = Text("  ").join(part[: part.plain.rindex(" ")] for part in app.headline)
        for first, headline, titles in (
            (name, whole, True),
            (Text(), whole, True),
            (Text(), brief, True),
            (Text(), brief, False),
        ):
            tabs = [_tab(app, tab, titles) for tab in TABS]
            others = (first, mode, headline, *(label for label, _ in tabs))
            room = width - sum(text.cell_len for text in others) - 2 * bool(headline)
            if cloud.cell_len <= room:
                break
        cloud = fit_width(cloud, min(cloud.cell_len, room))
        last = Text.assemble(" " * (room - cloud.cell_len + bool(headline)), headline)
        return [(first, None), (cloud, None), (mode, None), *tabs, (last, None)]


def _tab(app: "Stackview", tab: Tab, titled: bool) -> LinePart:
    key = "".join(f" {keys.label(k)}" for k in REGISTRY[f"app.tab_{tab.name}"].active_keys[:1])
    shown = tab.name == app.current_mode
    label = Text.assemble((f"{key} ", "muted"), f"{tab.title} " * (titled or shown))
    if shown:
        label.stylize("cursor")
        label.stylize("bold underline", len(key) + 1, -1)
    return label, partial(app.show_tab, tab.name)


class Footer(ClickableLine):
    """Shows the keys that work now, or else its `hint` if one is set."""

    hint: Text | None = None
    _offered: list[tuple[BoundAction, str]] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.update())
        self.update()

    def update(self) -> None:
        first_keys: dict[BoundAction, str] = {}
        for key, offer in actions_by_key(self.screen).items():
            if offer.is_suggested:
                first_keys.setdefault(offer, keys.label(key))
        offered = sorted(first_keys.items(), key=lambda entry: entry[0].action.footer or 0)
        if offered != self._offered:
            self._offered = offered
            self.refresh()

    def parts(self, width: int) -> list[LinePart]:
        if self.hint is not None:
            return [(self.hint, None)]
        labels = {
            offer: Text.assemble((f" {key} ", "accent.bold"), f"{offer.action.label} ")
            for offer, key in self._offered
        }
        spare = [offer for offer in labels if (offer.action.footer or 0) < ALWAYS_SHOWN]
        while spare and sum(label.cell_len for label in labels.values()) > width:
            del labels[spare.pop()]
        return [(label, partial(_run_if_available, offer)) for offer, label in labels.items()]


async def _run_if_available(offer: BoundAction) -> None:
    """Run a clicked action, unless the selection has changed and it no longer applies."""
    if offer.is_available:
        await offer.run()
