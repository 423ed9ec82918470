"""Applies the `keys` section of the configuration, and finds the mistakes in it."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from textual.screen import Screen

from stackview.engine import Preferences, Problem, did_you_mean

from . import keys
from .actions import Action, actions_in_reach, load_all_actions, remap, resolve_keys

# These actions lead out of text fields, so each needs a key that does not type a character.
_EXIT_ACTIONS = ("dialog.close", "command_line.leave")
_scope = attrgetter("scope")


class Keymap:
    """The keys that the user has remapped in the configuration.

    Creating a `Keymap` applies them, and an empty one is falsy. An entry with a mistake is left
    out, so that its action keeps its default keys.
    """

    def __init__(self, preferences: Preferences) -> None:
        self._locations = preferences.key_locations
        self._configured: dict[str, tuple[str, ...]] = {}
        self._problems: list[Problem] = []
        for id, written in preferences.keys.items():
            try:
                self._configured[id] = _parse_keys(id, written)
            except ValueError as error:
                self._problems.append(self._locations[id].problem(str(error)))
        remap(self._configured)

    def __bool__(self) -> bool:
        return bool(self._locations)

    def problems(self) -> list[Problem]:
        """Return the bad keys, unknown action ids and conflicts within a scope.

        This imports every screen, which is slow, so call it on a thread.
        """
        known, found = dict(load_all_actions()), list(self._problems)
        for id, place in self._locations.items():
            if id not in known:
                alike = [other for other in known if other.partition(".")[2] == id]
                hint = did_you_mean(id, known) if not alike else f"; did you mean '{alike[0]}'?"
                found.append(place.problem(f"there is no such action{hint}"))
        for scope, actions in groupby(sorted(known.values(), key=_scope), _scope):
            # Each kind of dialog has only some of the dialogs' actions.
            found += self._conflicts(actions) if scope != "dialog" else ()
        return found

    def find_conflicts(self, screen: Screen[Any]) -> Iterator[Problem]:
        """Yield a problem for each configured key that hides another action on an open screen.

        Only an open screen shows which panes, and so which actions, are offered together.
        """
        for pane in screen.query("*") if self._configured else ():
            if pane.can_focus:
                yield from self._conflicts(offer.action for offer in actions_in_reach(screen, pane))

    def _conflicts(self, together: Iterable[Action]) -> Iterator[Problem]:
        kept = resolve_keys(together)
        for loser, left in kept.items():
            for key in (key for key in loser.active_keys if key not in left):
                winner = next(action for action in kept if key in action.added_keys)
                if winner.name != loser.name:
                    yield self._locations[winner.id].problem(
                        f"'{keys.label(key)}' is also the key of {loser.id}, which loses it; "
                        "give that one another key, or []"
                    )


def _parse_keys(id: str, written: Iterable[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(map(keys.parse, written)))
    if id in _EXIT_ACTIONS and all(map(keys.typed_character, names)):
        raise ValueError("it needs a key that types nothing, such as escape")
    return names
