"""ASCII mode: replaces the glyphs in all that is drawn or printed, without changing any width."""

import locale
import sys
import unicodedata
from codecs import lookup
from functools import cache

# Glyphs that are seen side by side, such as the states or a bar's parts, need different
# replacements.
_REPLACEMENTS = {
    **dict(zip("○◌◐✔✖‖↺·", "oq*+X=<.", strict=True)),
    **dict(zip("■□█▓▒░━┄", "#=#@=:=.", strict=True)),
    **dict(zip("↑↓←→▲▼◀▶▴▾◂▸", "^v<>^v<>^v<>", strict=True)),
    **dict(zip("◓◑◒●•◆◇✱✓✗⚠±×∞≤≥", "|/-**@o*+X!!x!<>", strict=True)),
    **dict(zip("…▌├└↵�\u00a0", "~>|`$? ", strict=True)),
}


def _line_drawing(character: str) -> str:
    words = set(unicodedata.name(character).split())
    across, down = words & {"HORIZONTAL", "LEFT", "RIGHT"}, words & {"VERTICAL", "UP", "DOWN"}
    return "+" if bool(across) == bool(down) else "-" if across else "|"


@cache
def _table() -> dict[int, str]:
    lines = {code: _line_drawing(chr(code)) for code in range(0x2500, 0x2580)}
    blocks = dict.fromkeys(range(0x2580, 0x25A0), " ")
    return lines | blocks | str.maketrans(_REPLACEMENTS)


def to_ascii(text: str, encoding: str = "utf-8") -> str:
    """Return the text with stackview's glyphs replaced by ASCII.

    Other characters are the user's own, and stay if `encoding` can hold them.
    """
    if text.isascii():
        return text
    text = text.replace("…   ", "... ").translate(_table())
    if text.isascii() or encoding == "utf-8":
        return text
    return "".join(_nearest(character, encoding) for character in text)


@cache
def _nearest(character: str, encoding: str) -> str:
    """Return the character if `encoding` has it, or else an ASCII text of the same width."""
    if character.encode(encoding, "ignore"):
        return character
    from rich.cells import cell_len

    width = cell_len(character)
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return bare if len(bare) == width else "?" * width


def terminal_encoding() -> str:
    """Return the terminal's encoding.

    Python writes UTF-8 even under LC_ALL=C, so the locale is checked as well as standard output.
    """
    for name in (getattr(sys.stdout, "encoding", None), locale.getencoding()):
        if name and lookup(name).name != "utf-8":
            return lookup(name).name
    return "utf-8"
