"""Loads themes, which are YAML files of colours by role.

Text is styled by role, as in `bad.bold`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import as_file, files
from importlib.resources.abc import Traversable
from pathlib import Path

import yaml
from rich.style import Style
from rich.theme import Theme as RichTheme
from textual.color import Color, ColorParseError
from textual.theme import Theme as TextualTheme

from stackview.engine import InvalidInput, Problem, decode_file, did_you_mean, read_bytes

DEFAULT = "dark"
_BACKGROUND_ROLES = ("background", "surface", "selection", "border")
_TEXT_ROLES = ("text", "muted", "accent", "ok", "busy", "warn", "bad", "needs", "needed")
_ROLES = (*_BACKGROUND_ROLES, *_TEXT_ROLES)
# The guests on a host's map take turns at these colours, each of which is a mix of two roles.
_OWNER_MIXES = (
    *(("needs", "needs"), ("needed", "needed"), ("warn", "bad")),
    *(("busy", "busy"), ("needs", "bad"), ("ok", "warn")),
)
_THEME_FILE = re.compile(r"[^.].*\.ya?ml", re.IGNORECASE)
_MAX_BYTES = 8192


@dataclass(frozen=True, slots=True)
class Theme:
    """A theme's name, and its colour for each role."""

    name: str
    colours: Mapping[str, Color]

    def to_textual(self) -> TextualTheme:
        of = {role: colour.hex for role, colour in self.colours.items()}
        return TextualTheme(
            self.name,
            primary=of["accent"],
            accent=of["accent"],
            warning=of["warn"],
            error=of["bad"],
            success=of["ok"],
            foreground=of["text"],
            background=of["background"],
            surface=of["surface"],
            panel=of["surface"],
            dark=self.colours["background"].brightness < 0.5,
            variables={
                "border": of["accent"],
                "border-blurred": of["border"],
                "text-muted": of["muted"],
                "block-cursor-blurred-background": of["selection"],
                "scrollbar": of["border"],
                "scrollbar-background": of["background"],
            },
        )

    def to_rich(self) -> RichTheme:
        of = {role: colour.rich_color for role, colour in self.colours.items()}
        styles = {role: Style(color=of[role]) for role in (*_TEXT_ROLES, "border")}
        for role in _TEXT_ROLES:
            styles[f"{role}.bold"] = Style(color=of[role], bold=True)
            styles[f"{role}.badge"] = Style(color=of["background"], bgcolor=of[role], bold=True)
        for number, (first, second) in enumerate(_OWNER_MIXES):
            colour = self.colours[first].blend(self.colours[second], 0.5).rich_color
            styles[f"owner{number}.badge"] = Style(
                color=of["background"], bgcolor=colour, bold=True
            )
        styles["free"] = Style(color=of["text"], bgcolor=of["selection"])
        styles["cursor"] = Style(bgcolor=of["selection"])
        styles["cursor.blurred"] = Style(bgcolor=of["surface"])
        return RichTheme(styles)


def load_themes(config: Path) -> tuple[dict[str, Theme], list[Problem]]:
    """Return the built-in themes and the user's by name, and warnings about unusable files."""
    themes: dict[str, Theme] = {}
    warnings: list[Problem] = []
    for file in (*_theme_files(files("stackview.themes")), *_theme_files(config / "themes")):
        name = file.name.rpartition(".")[0]
        try:
            colours = _read_colours(file, warnings)
        except InvalidInput as error:
            warnings += error.problems
            continue
        if len(colours) < len(_ROLES):
            on_light = "background" in colours and colours["background"].brightness >= 0.5
            rest = themes.get(name) or themes["light" if on_light else DEFAULT]
            colours = {**rest.colours, **colours}
        themes[name] = Theme(name, colours)
    return themes, warnings


def _theme_files(folder: Traversable) -> list[Traversable]:
    try:
        found = [file for file in folder.iterdir() if _THEME_FILE.fullmatch(file.name)]
        return sorted(found, key=lambda file: file.name)
    except OSError:
        return []


def _read_colours(file: Traversable, warnings: list[Problem]) -> dict[str, Color]:
    document, colours = _parse_theme(file), {}
    if not isinstance(document, yaml.MappingNode):
        raise _theme_error(file, f"a theme gives colours to some of {', '.join(_ROLES)}")
    lines: dict[str, int] = {}
    for key, value in document.value:
        role, line = key.value if isinstance(key, yaml.ScalarNode) else "?", key.start_mark.line + 1
        if role in lines:
            message = f"duplicate key '{role}' on lines {lines[role]} and {line}"
            warnings.append(Problem(f"{message}; the last one is used", str(file), line))
        lines[role] = line
        if role not in _ROLES:
            hint = did_you_mean(role, _ROLES) or f"; they are {', '.join(_ROLES)}"
            raise _theme_error(file, f"'{role}' is not a role{hint}", key.start_mark)
        try:
            colour = Color.parse(value.value if isinstance(value, yaml.ScalarNode) else "")
        except (ColorParseError, ValueError):
            message = f'{role} needs a colour in quotes, such as "#7aa2f7"'
            raise _theme_error(file, message, key.start_mark) from None
        colours[role] = Color(*colour.clamped.rgb)
    return colours


def _parse_theme(file: Traversable) -> object:
    try:
        with as_file(file) as path:
            data = read_bytes(path)
        if len(data) > _MAX_BYTES:
            raise _theme_error(file, f"it is larger than the limit of {_MAX_BYTES:,} bytes")
        text = decode_file(data, str(file)).text
        return yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        message = getattr(error, "problem", None) or "it is not YAML text"
        raise _theme_error(file, message, getattr(error, "problem_mark", None)) from None


def _theme_error(file: Traversable, message: str, mark: yaml.Mark | None = None) -> InvalidInput:
    return InvalidInput(Problem(message, str(file), mark.line + 1 if mark else None))


def read_theme_choice(config: Path) -> str:
    """Return the name of the theme that the user last chose, or the default."""
    file = config / "theme"
    try:
        return decode_file(read_bytes(file), str(file)).text.strip()
    except InvalidInput:
        return DEFAULT


def save_theme_choice(config: Path, name: str) -> None:
    config.mkdir(parents=True, exist_ok=True)
    (config / "theme").write_text(f"{name}\n", encoding="utf-8")
