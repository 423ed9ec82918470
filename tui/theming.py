"""Themes: YAML files of colours by role. Rich text names a role, such as `bad` or `bad.bold`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import yaml
from rich.style import Style
from rich.theme import Theme as RichTheme
from textual.color import Color, ColorParseError
from textual.theme import Theme as TextualTheme

DEFAULT = "dark"
_SURFACES = ("background", "surface", "selection", "border")
_INKS = ("text", "muted", "accent", "ok", "busy", "warn", "bad", "needs", "needed")


@dataclass(frozen=True, slots=True)
class Theme:
    name: str
    colours: Mapping[str, Color]

    def for_widgets(self) -> TextualTheme:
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

    def for_text(self) -> RichTheme:
        of = {role: colour.rich_color for role, colour in self.colours.items()}
        styles = {role: Style(color=of[role]) for role in (*_INKS, "border")}
        for role in _INKS:
            styles[f"{role}.bold"] = Style(color=of[role], bold=True)
            styles[f"{role}.badge"] = Style(color=of["background"], bgcolor=of[role], bold=True)
        styles["cursor"] = Style(bgcolor=of["selection"])
        styles["cursor.blurred"] = Style(bgcolor=of["surface"])
        return RichTheme(styles)


def load_themes(config: Path) -> tuple[dict[str, Theme], list[str]]:
    """The built-in themes, then the user's own, and a warning for each that cannot be used."""
    themes: dict[str, Theme] = {}
    warnings = []
    for file in (*_files(files("stackview.themes")), *_files(config / "themes")):
        name = file.name.removesuffix(".yaml")
        try:
            themes[name] = Theme(name, _colours(file))
        except (OSError, ValueError) as error:
            warnings.append(f"{file}: {error}")
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f"{file}:{mark.line + 1}" if mark else file
            warnings.append(f"{place}: {getattr(error, 'problem', None) or 'it is not YAML text'}")
    return themes, warnings


def _files(folder: Traversable) -> Iterator[Traversable]:
    if folder.is_dir():
        found = (file for file in folder.iterdir() if file.name.endswith(".yaml"))
        yield from sorted(found, key=lambda file: file.name)


def _colours(file: Traversable) -> dict[str, Color]:
    # The base loader leaves every value as the text that was written.
    document = yaml.load(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    roles = (*_SURFACES, *_INKS)
    if not isinstance(document, dict):
        raise ValueError(f"a theme gives a colour to each of {', '.join(roles)}")
    if unknown := [role for role in document if role not in roles]:
        raise ValueError(f"'{unknown[0]}' is not one of {', '.join(roles)}")
    colours = {}
    for role in roles:
        try:
            colours[role] = Color.parse(str(document.get(role, "")))
        except ColorParseError:
            raise ValueError(f'{role} needs a colour in quotes, such as "#7aa2f7"') from None
    return colours


def remembered(config: Path) -> str:
    try:
        return (config / "theme").read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError:
        return DEFAULT


def remember(config: Path, name: str) -> None:
    config.mkdir(parents=True, exist_ok=True)
    (config / "theme").write_text(f"{name}\n", encoding="utf-8")
