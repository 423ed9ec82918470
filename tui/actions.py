"""The one registry of actions. It feeds the keys, the footer, the help, the palette and `:`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, cast

from textual.dom import DOMNode
from textual.keys import key_to_character
from textual.screen import Screen

if TYPE_CHECKING:
    from .app import Stackview

_KEY_LABELS = {"escape": "esc", "space": "space", "up": "↑", "down": "↓", "left": "←", "right": "→"}
# By scope: the actions that are hidden from an engine that is read-only, and would refuse them.
_CHANGING = {
    "stack": "new cancel retry delete check refresh suspend resume abandon adopt",
    "resource": "clear_hook restart unhealthy healthy protect unprotect move signal forget",
    "preview": "apply rollback force",
}


@dataclass(frozen=True, slots=True)
class Action:
    """Its owner's method `action_<name>` carries it out, and `can_<name>` may withhold it."""

    name: str
    # Textual's names for them, separated by spaces.
    keys: str
    label: str
    help: str
    # Its place in the footer, where the lowest come first and the highest are dropped for room.
    footer: int | None = None
    # The word that runs it after `:`.
    command: str | None = None
    # What may follow that word. The method is then given it, and `complete_<name>` suggests it.
    argument: str | None = None
    scope: str = ""

    @property
    def id(self) -> str:
        return f"{self.scope}.{self.name}"

    @property
    def changes_something(self) -> bool:
        return self.name in _CHANGING.get(self.scope, "").split()

    @property
    def key_labels(self) -> list[str]:
        return [_KEY_LABELS.get(key) or _character(key) or key for key in self.keys.split()]


def _character(key: str) -> str | None:
    character = "/" if key == "slash" else key_to_character(key)
    return character if character and character.isprintable() else None


REGISTRY: dict[str, Action] = {}


def declare(scope: str, *actions: Action) -> tuple[Action, ...]:
    """The value for a widget's, a screen's or the app's `ACTIONS`."""
    scoped = tuple(replace(action, scope=scope) for action in actions)
    REGISTRY.update((action.id, action) for action in scoped)
    return scoped


@dataclass(frozen=True, slots=True)
class Offer:
    """An action, and who would carry it out."""

    action: Action
    owner: DOMNode

    @property
    def available(self) -> bool:
        check = getattr(self.owner, f"can_{self.action.name}", None)
        return not callable(check) or bool(check())

    def completions(self) -> list[str]:
        return list(getattr(self.owner, f"complete_{self.action.name}", list)())

    async def run(self, argument: str = "") -> None:
        method = getattr(self.owner, f"action_{self.action.name}")
        result = method(argument) if self.action.argument else method()
        if isawaitable(result):
            await result


def offers(screen: Screen[Any], focused: DOMNode | None = None) -> Iterator[Offer]:
    """From the focused widget outward. Nothing behind a dialog is offered."""
    read_only = cast("Stackview", screen.app).engine.read_only
    for node in (focused or screen.focused or screen).ancestors_with_self:
        for kind in type(node).__mro__:
            for action in vars(kind).get("ACTIONS", ()):
                if not (read_only and action.changes_something):
                    yield Offer(action, node)
        if node is screen and screen.is_modal:
            return


def by_key(screen: Screen[Any]) -> dict[str, Offer]:
    """What each key does now. The innermost action wins, and a text field keeps its letters."""
    found: dict[str, Offer] = {}
    focused = screen.focused
    for offer in offers(screen):
        if offer.action.keys and offer.available:
            for key in offer.action.keys.split():
                if not (focused and focused.check_consume_key(key, _character(key))):
                    found.setdefault(key, offer)
    return found
