"""The registry of actions, which feeds the keys, the footer, the help, the palette and `:`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from inspect import isawaitable
from pkgutil import walk_packages
from typing import TYPE_CHECKING, Any, cast

from textual.dom import DOMNode
from textual.screen import Screen

from . import keys

if TYPE_CHECKING:
    from .app import Stackview

# The actions, by scope, that are hidden when the engine is read-only, since it would refuse them.
_WRITING_ACTIONS = {
    "stack": (
        "new cancel retry delete check check_all "
        "refresh suspend resume abandon adopt import_objects"
    ),
    "resource": "clear_hook restart unhealthy healthy protect unprotect move signal forget",
    "preview": "apply rollback force message move unprotect forget refresh",
    "history": "message",
    "capacity": "migrate",
}
# The keys, by action id, that the configuration gives in place of the defaults.
_remapped: dict[str, tuple[str, ...]] = {}


@dataclass(frozen=True, slots=True)
class Action:
    """Something that the user can do by a key, by a command or from the palette.

    The object that lists it in `ACTIONS` carries it out in a method `action_<name>`, and may define
    `can_<name>` to say when it applies, and `suggests_<name>` to say when the footer shows it.
    """

    name: str
    # Textual's names for its default keys, separated by spaces.
    keys: str
    # The action's one name. The footer, the help, the palette and the titles all use it.
    label: str
    help: str
    # Its rank in the footer. Low ranks come first, and high ones are dropped when room is short.
    footer: int | None = None
    # The word that runs it after `:`, which is its label with hyphens for spaces.
    command: str | None = None
    # The name of the command's argument. If there is one, `action_<name>` is given the typed text,
    # and `complete_<name>` may suggest values.
    argument: str | None = None
    scope: str = ""

    @property
    def id(self) -> str:
        """The name, such as `stack.new`, that configuration files use. It must never change."""
        return f"{self.scope}.{self.name}"

    @property
    def shown_name(self) -> str:
        """The name in the help and the palette: its `:command`, or else its label."""
        return f":{self.command}" if self.command else self.label

    @property
    def changes_something(self) -> bool:
        """Whether the action changes a stack, and so is hidden in read-only mode."""
        return self.name in _WRITING_ACTIONS.get(self.scope, "").split()

    @property
    def active_keys(self) -> tuple[str, ...]:
        """The keys that run the action: those in the configuration, or else its defaults."""
        return _remapped.get(self.id, tuple(self.keys.split()))

    @property
    def added_keys(self) -> list[str]:
        """The keys that the configuration gives the action and that are not among its defaults."""
        return [key for key in _remapped.get(self.id, ()) if key not in self.keys.split()]


REGISTRY: dict[str, Action] = {}


def declare(scope: str, *actions: Action) -> tuple[Action, ...]:
    """Register actions under a scope, and return them for a class's `ACTIONS`.

    An action that already has a scope, such as one from `shared`, keeps its id.
    """
    scoped = tuple(action if action.scope else replace(action, scope=scope) for action in actions)
    for action in scoped:
        REGISTRY.setdefault(action.id, action)
    return scoped


MOVES = declare(
    "move",
    Action("down", "j down", "down", "Down"),
    Action("up", "k up", "up", "Up"),
    Action("first", "g home", "top", "To the start"),
    Action("last", "G end", "bottom", "To the end"),
    Action("next_page", "pagedown ctrl+f", "page down", "Next page"),
    Action("previous_page", "pageup ctrl+b", "page up", "Previous page"),
)
# Pages and dialogs both offer this. It is not called suspend, which is an action on a stack.
(SHELL,) = declare("app", Action("shell", "ctrl+z", "shell", "Go to the shell; fg comes back"))
_SHARED = (
    *declare(
        "move",
        Action("left", "h left", "left", "Left"),
        Action("right", "l right", "right", "Right"),
    ),
    *declare(
        "pane",
        Action("choose", "enter", "open", "Open the selection"),
        Action("describe", "d", "describe", "Show the details at full size"),
        Action("copy", "c", "copy", "Copy the selection, or the text"),
        Action("fold", "h left", "fold", "Hide what is below the selection"),
        Action("unfold", "l right", "unfold", "Show what is below the selection"),
    ),
)


def shared(name: str, help: str, footer: int | None = None, command: str | None = None) -> Action:
    """Return one of the actions that many panes have, such as `copy`, with this pane's help text.

    All panes use one id for it, and so the same keys.
    """
    action = next(action for action in _SHARED if action.name == name)
    return replace(action, help=help, footer=footer, command=command)


def load_all_actions() -> Mapping[str, Action]:
    """Import every screen, and return all actions by id. This is too slow for start-up."""
    screens = import_module(".screens", __package__)
    for module in walk_packages(screens.__path__, f"{screens.__name__}."):
        import_module(module.name)
    import_module(".app", __package__)
    return REGISTRY


def remap(given: Mapping[str, tuple[str, ...]]) -> None:
    """Put the configuration's keys in force. `given` maps action ids to keys."""
    _remapped.clear()
    _remapped.update(given)


def is_configured_key(key: str) -> bool:
    """Return whether the configuration gives this key to some action."""
    return any(key in given for given in _remapped.values())


def key_hint(id: str) -> str:
    """Return an action's key, or else its `:command`, for use in a hint.

    Call this when the hint is drawn, since the configuration may remap the key.
    """
    action = REGISTRY.get(id) or load_all_actions()[id]
    if action.active_keys:
        return keys.label(action.active_keys[0])
    return f":{action.command}" if action.command else "(no key)"


def named_hint(id: str) -> str:
    """Return an action's key with its name, such as `R retry`, or else its `:command`."""
    hint = key_hint(id)
    return f"{hint} {REGISTRY[id].label}" if REGISTRY[id].active_keys else hint


def no_match_text() -> str:
    """Return what a list says when its filter leaves no row."""
    return f"No match. {key_hint('page.back')} clears the filter."


@dataclass(frozen=True, slots=True)
class BoundAction:
    """An action together with the widget, page or page's part that carries it out."""

    action: Action
    owner: object

    @property
    def is_available(self) -> bool:
        """Whether the action applies now: its owner is `enabled`, and `can_<name>` agrees."""
        check = getattr(self.owner, f"can_{self.action.name}", None)
        return getattr(self.owner, "enabled", True) and (not callable(check) or bool(check()))

    @property
    def is_suggested(self) -> bool:
        """Whether the footer shows the action: it has a rank, and `suggests_<name>` agrees."""
        check = getattr(self.owner, f"suggests_{self.action.name}", None)
        return self.action.footer is not None and (not callable(check) or bool(check()))

    def completions(self) -> list[str]:
        """Return the values to suggest for the command's argument."""
        return list(getattr(self.owner, f"complete_{self.action.name}", list)())

    async def run(self, argument: str = "") -> None:
        method = getattr(self.owner, f"action_{self.action.name}")
        result = method(argument) if self.action.argument else method()
        if isawaitable(result):
            await result


def _actions_of(owner: object) -> Iterator[BoundAction]:
    """Yield the actions of the owner's own class, then of its `delegates`, then of its bases."""
    for kind in type(owner).__mro__:
        yield from (BoundAction(action, owner) for action in vars(kind).get("ACTIONS", ()))
        for delegate in getattr(owner, "delegates", ()) if kind is type(owner) else ():
            yield from _actions_of(delegate)


def actions_in_reach(screen: Screen[Any], focused: DOMNode | None = None) -> Iterator[BoundAction]:
    """Yield the actions of the focused widget and of its ancestors, innermost first.

    A dialog hides the app's actions, and read-only mode those that change something.
    """
    read_only = cast("Stackview", screen.app).engine.read_only
    for node in (focused or screen.focused or screen).ancestors_with_self:
        for offer in _actions_of(node):
            if not (read_only and offer.action.changes_something):
                yield offer
        if node is screen and screen.is_modal:
            return


def resolve_keys(actions: Iterable[Action]) -> dict[Action, list[str]]:
    """Return the keys of each action, for actions that are offered together.

    Where two have the same key, the one that got it from the configuration keeps it.
    """
    together = list(actions)
    taken = {key: action.id for action in reversed(together) for key in action.added_keys}
    return {one: [k for k in one.active_keys if taken.get(k, one.id) == one.id] for one in together}


def actions_by_key(screen: Screen[Any]) -> dict[str, BoundAction]:
    """Return the action that each key would run now.

    The innermost action wins, and a focused text field keeps the keys that it uses.
    """
    found: dict[str, BoundAction] = {}
    focused = screen.focused
    offered = [offer for offer in actions_in_reach(screen) if offer.action.active_keys]
    keys_of = resolve_keys(offer.action for offer in offered)
    for offer in offered:
        for key in keys_of[offer.action] if offer.is_available else ():
            if not (focused and focused.check_consume_key(key, keys.typed_character(key))):
                found.setdefault(key, offer)
    return found
