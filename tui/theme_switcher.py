"""The app's themes, and the command that changes between them."""

from functools import partial
from typing import TYPE_CHECKING

from . import theming
from .actions import Action, declare
from .screens.dialogs import Option, Pick
from .widgets.drawing import recolour_titles
from .wording import clean

if TYPE_CHECKING:
    from .app import Stackview


class ThemeSwitcher:
    """Gives the app the theme that was last chosen, and remembers a new choice."""

    ACTIONS = declare(
        "app", Action("theme", "", "theme", "Change the colours", command="theme", argument="NAME")
    )

    def __init__(self, app: "Stackview") -> None:
        self._app = app
        self._themes, problems = theming.load_themes(app.engine.config)
        self.warnings = [f"A theme was left out. {problem}" for problem in problems]
        self.has_switched = False
        for theme in self._themes.values():
            app.register_theme(theme.to_textual())
        chosen = theming.read_theme_choice(app.engine.config)
        self._use(chosen if chosen in self._themes else theming.DEFAULT)
        # The styles are parsed with this theme from the start: see the app's `refresh_css`.
        app.stylesheet.set_variables(app.get_css_variables())

    def _use(self, name: str) -> None:
        self._app.console.push_theme(self._themes[name].to_rich())
        self._app.theme = name

    def complete_theme(self) -> list[str]:
        return list(self._themes)

    def action_theme(self, name: str) -> None:
        app = self._app
        if name in self._themes:
            self.has_switched = True
            self._use(name)
            recolour_titles()
            save = partial(theming.save_theme_choice, app.engine.config, name)
            warning = "The configuration cannot be written, so this theme will not be remembered."
            app.jobs.ask(save, failed=lambda _: app.show_toast(warning, "warning"))
        else:
            options = [Option(n, n, "in use" if n == app.theme else "") for n in self._themes]
            missing = f"There is no theme '{clean(name)}'." if name else ""
            Pick("Theme", options, missing).open(self.action_theme)
