"""ASCII mode: one table, applied to all that is drawn or printed. No text changes its width."""

import locale
import sys
import unicodedata
from codecs import lookup
from functools import cache

# Glyphs that are seen side by side, as the states or a bar's parts are, must stay apart.
_STAND_INS = {
    **dict(zip("○◌◐✔✖‖↺·", "oq*+X=<.", strict=True)),
    **dict(zip("█▓▒░▄╳━┄", "#@=:^/=.", strict=True)),
    **dict(zip("↑↓←→▲▼◀▶▴▾◂▸", "^v<>^v<>^v<>", strict=True)),
    **dict(zip("◓◑◒●•◆◇✱✓✗⚠±×∞≤≥", "|/-**@o*+X!!x!<>", strict=True)),
    **dict(zip("…⋯▌├└↵�\u00a0", "~:>|`$? ", strict=True)),
}


def _line_drawing(character: str) -> str:
    words = set(unicodedata.name(character).split())
    across, down = words & {"HORIZONTAL", "LEFT", "RIGHT"}, words & {"VERTICAL", "UP", "DOWN"}
    return "+" if bool(across) == bool(down) else "-" if across else "|"


@cache
def _table() -> dict[int, str]:
    lines = {code: _line_drawing(chr(code)) for code in range(0x2500, 0x2580)}
    blocks = dict.fromkeys(range(0x2580, 0x25A0), " ")
    return lines | blocks | str.maketrans(_STAND_INS)


def to_ascii(text: str, encoding: str = "utf-8") -> str:
    """Our glyphs give way. Other characters are the user's, and stay if `encoding` has them."""
    if text.isascii():
        return text
    text = text.replace("…   ", "... ").translate(_table())
    if text.isascii() or encoding == "utf-8":
        return text
    return "".join(_nearest(character, encoding) for character in text)


@cache
def _nearest(character: str, encoding: str) -> str:
    if character.encode(encoding, "ignore"):
        return character
    from rich.cells import cell_len

    width = cell_len(character)
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return bare if len(bare) == width else "?" * width


def terminal_encoding() -> str:
    """Python writes UTF-8 even under LC_ALL=C, so the locale is asked too."""
    for name in (getattr(sys.stdout, "encoding", None), locale.getencoding()):
        if name and lookup(name).name != "utf-8":
            return lookup(name).name
    return "utf-8"
