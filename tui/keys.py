"""Converts between keys as people write them, Textual's names for them, and their labels."""

from string import ascii_lowercase, digits, punctuation

from textual.keys import key_to_character

from stackview.engine import did_you_mean

from .textual_internals import character_to_key

_LABELS = {"escape": "esc", "space": "space", "up": "↑", "down": "↓", "left": "←", "right": "→"}
_NAMED = [
    *("enter", "escape", "tab", "space", "backspace", "delete", "insert", "home", "end"),
    *("pageup", "pagedown", "up", "down", "left", "right"),
    *(f"f{number}" for number in range(1, 25)),
]
_PUNCTUATION = {character_to_key(sign): sign for sign in punctuation}
_MODIFIERS = ("alt", "ctrl", "shift")
_SPELLINGS = {"esc": "escape", "return": "enter", "del": "delete", "control": "ctrl"}
_SPELLINGS |= {"pgup": "pageup", "pgdn": "pagedown"}
# A terminal sends the same code for both keys of each pair.
_EQUIVALENTS = {"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+h": "backspace"}
_EQUIVALENTS |= {"ctrl+left_square_bracket": "escape", "ctrl+space": "ctrl+@"}


def typed_character(key: str) -> str | None:
    """Return the character that a key types, or None if it types none."""
    typed = _PUNCTUATION.get(key) or key_to_character(key)
    return typed if typed and typed.isprintable() else None


def label(key: str) -> str:
    """Return a key as the screen shows it, such as `?` for `question_mark`."""
    return _LABELS.get(key) or typed_character(key) or key


def parse(written: str) -> str:
    """Return Textual's name for a key such as `N`, `?`, `F5` or `Ctrl+R`, or raise ValueError."""
    if len(written) == 1 and written.isprintable():
        return character_to_key(written)
    *held, key = (_SPELLINGS.get(part, part) for part in written.lower().split("+"))
    known = [*_NAMED, *_PUNCTUATION]
    if not ({*held} <= {*_MODIFIERS} and (key in known or len(key) == 1)):
        chords = [f"{m}+{k}" for m in _MODIFIERS for k in (*ascii_lowercase, *digits, *_NAMED)]
        raise ValueError(f"'{written}' is not a key{did_you_mean(written, [*known, *chords])}")
    if held == ["shift"] and key.isalpha() and len(key) == 1:
        return key.upper()
    name = "+".join([*sorted({*held}), character_to_key(key) if len(key) == 1 else key])
    return _EQUIVALENTS.get(name, name)
