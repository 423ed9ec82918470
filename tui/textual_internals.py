"""Every use of Textual's private names. Check this file when Textual's pinned version changes."""

import os
from collections.abc import Callable, Iterable

import textual.screen
import textual.scrollbar  # Left for later, it would hold up a key behind the engine's imports.
from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.keys import _character_to_key
from textual.widgets import Input

# Returns Textual's name for the key that types a character, such as `slash` for `/`.
character_to_key = _character_to_key
_parse_sequence = XTermParser._sequence_to_key_events
_HOLD_SECONDS = 0.1


class SecretSafeApp(App[None], inherit_bindings=False):
    """An app without Textual's crash report, which prints local variables and so secrets."""

    def record_crash(self, error: Exception) -> bool:
        """Handle an uncaught error. Return True if it should count as a crash."""
        raise NotImplementedError

    def _handle_exception(self, error: Exception) -> None:
        if self._exception is None and self.record_crash(error):
            self._return_code, self._exception = 1, error
            self._exception_event.set()
        self._close_messages_no_wait()


class CoverableScreen(textual.screen.Screen[None]):
    """A screen that is not painted while another of its kind covers it, or while it is held.

    Textual takes the screen below for visible, and repaints all of the top one when that changes.
    """

    has_painted = _is_held = False

    def hold_painting(self) -> None:
        """Put off painting for a moment, so that a quick first read is not preceded by a blank."""
        self._is_held = True
        self.set_timer(_HOLD_SECONDS, self.release_painting)

    def release_painting(self) -> None:
        if self._is_held:
            self._is_held = False
            self.refresh()

    def _compositor_refresh(self) -> None:
        top = self.app.screen
        if self._is_held:
            self._dirty_widgets.clear()
        elif top is self or not isinstance(top, CoverableScreen):
            self.has_painted = True
            super()._compositor_refresh()


class PasswordAwareInput(Input):
    """An input that counts one cell for each dot of a password, even if it hides a wide letter."""

    def cursor_cell(self) -> int:
        """Return the number of cells before the cursor."""
        return self._position_to_cell(self.cursor_position)

    def _position_to_cell(self, position: int) -> int:
        return position if self.password else super()._position_to_cell(position)


def set_frame_period(seconds: float) -> None:
    """Set how long Textual holds back a repaint, unless the user has set TEXTUAL_FPS.

    Setting that variable instead would pass it on to editors and tasks.
    """
    if "TEXTUAL_FPS" not in os.environ:
        vars(textual.screen)["UPDATE_PERIOD"] = seconds


def split_alt_keys(is_bound: Callable[[str], bool]) -> None:
    """Make alt with a key count as escape and then that key, as in vim, unless it `is_bound`.

    A terminal sends both the same way. Textual takes any key soon after an escape for an alt
    chord, and so loses the escape.
    """

    def parse(self: XTermParser, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        keys = list(_parse_sequence(self, sequence, alt))
        # `[` starts the code of a key that Textual does not know.
        if not alt or sequence == "[" or any("alt+" in k.key and is_bound(k.key) for k in keys):
            return keys
        return [events.Key("escape", "\x1b"), *_parse_sequence(self, sequence)]

    XTermParser._sequence_to_key_events = parse  # type: ignore[method-assign]
