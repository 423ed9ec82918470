"""The shell around the screens: tabs, keys, themes, errors, and leaving."""

import asyncio
import sys
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from rich.text import Text
from textual import events
from textual.app import App
from textual.notifications import SeverityLevel
from textual.screen import Screen

from stackview.engine import Engine, Plan, StackviewError

from . import crash, debouncer, theming
from .actions import Action, declare, key_hint
from .ascii_mode import terminal_encoding
from .background import JobRunner
from .keymap import Keymap
from .screens.dialogs import Notice, Option, Pick
from .screens.page import Page
from .screens.password import PasswordPrompt, open_or_ask
from .shutdown import graceful_shutdown
from .tabs import TABS
from .type_ahead import KeyBlocker, KeyQueue, UserInput, keep_quick_escapes
from .widgets.command_bar import CommandBar
from .widgets.drawing import AsciiFilter, recolour_titles
from .widgets.header_footer import Header
from .wording import clean

if TYPE_CHECKING:
    from stackview.engine import Operation

_Leaving = Literal["wait", "cancel", "now"]
_KEPT_WARNINGS = 200
# More notices at once would cover the screen.
_MOST_TOLD = 3


class Stackview(App[None], inherit_bindings=False):
    TITLE = "stackview"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    MODES = {tab.name: tab.open for tab in TABS}
    DEFAULT_MODE = TABS[0].name
    ACTIONS = declare(
        "app",
        *(
            Action(f"tab_{tab.name}", str(n), tab.title, f"Go to {tab.title}", command=tab.name)
            for n, tab in enumerate(TABS, 1)
        ),
        Action("theme", "", "theme", "Change the colours", command="theme", argument="NAME"),
        Action("ascii", "", "ascii", "Draw with ASCII alone, or not", command="ascii"),
        Action("warnings", "", "warnings", "Read and copy the warnings so far", command="warnings"),
        Action("cloud", "", "cloud", "Go to another cloud", command="cloud", argument="NAME"),
        Action("quit", "q", "quit", "Quit", footer=80, command="quit"),
        Action("interrupt", "ctrl+c ctrl+q", "quit", "Quit, also from a form or a preview"),
    )

    def __init__(
        self,
        engine: Engine,
        other_clouds: bool = True,
        file: Path | None = None,
        ascii: bool = False,
        encoding: str = "utf-8",
    ) -> None:
        super().__init__()
        preferences = engine.preferences
        self._own_keys = Keymap(preferences)
        self._faults = preferences.warnings
        self._faults_told: set[str] = set()
        wanted = encoding != "utf-8" if preferences.ascii is None else preferences.ascii
        self._ascii = AsciiFilter(ascii or wanted, encoding if ascii or wanted else "utf-8")
        self._filters.append(self._ascii)
        self._first_file = file
        self.engine = engine
        self._other_clouds = other_clouds
        self._clouds: list[str] | None = None
        self.animation_level = "none"
        # For the header, such as `✖ 2 failed`. The last word of each goes when room is short.
        self.headline: list[Text] = []
        # The last plan that was previewed and not applied, which Capacity draws on its bars.
        self.previewed_plan: Plan | None = None
        self.crash_report: str | None = None
        # Build puts its question about unsaved edits here. It calls its argument to go on.
        self.before_closing: Callable[[Callable[[], object]], object] = lambda then: then()
        self._operations: list[Operation] = []
        self._has_opened = self._leaving = False
        self._warnings_told = 0
        self._warned: deque[str] = deque(maxlen=_KEPT_WARNINGS)
        self._background = JobRunner(self)
        self.hold = KeyBlocker(self)
        self.key_queue = KeyQueue(self, super().on_event)
        for tab in TABS:
            setattr(self, f"action_tab_{tab.name}", partial(self.show_tab, tab.name))
        self._palettes, self._theme_faults = theming.load_themes(engine.config)
        for theme in self._palettes.values():
            self.register_theme(theme.to_textual())
        theme_name = theming.read_theme_choice(engine.config)
        self._use_theme(theme_name if theme_name in self._palettes else theming.DEFAULT)

    def on_mount(self) -> None:
        self._has_opened = True
        if self._own_keys or self._faults or self._theme_faults:
            self.call_after_refresh(self._check_configuration)
        if self._first_file:
            self.call_later(self.show_file, self._first_file)

    # The configuration

    def _check_configuration(self) -> None:
        def check() -> list[object]:
            themes = [f"A theme was left out. {fault}" for fault in self._theme_faults]
            return [*self._faults, *(self._own_keys.problems() if self._own_keys else ()), *themes]

        self._background.run(check, self._tell_faults, self.show_error)

    def check_key_conflicts(self, screen: Screen[Any]) -> None:
        if self._own_keys:
            screen.call_after_refresh(
                lambda: self._tell_faults(self._own_keys.find_conflicts(screen))
            )

    def _tell_faults(self, faults: Iterable[object]) -> None:
        new = [fault for fault in dict.fromkeys(map(str, faults)) if fault not in self._faults_told]
        self._faults_told.update(new)
        if len(new) > _MOST_TOLD:
            self._warned.extend(map(clean, new))
            how = key_hint("app.warnings")
            new = [f"The configuration has {len(new)} faults; {how} shows them."]
        for fault in new:
            self.show_toast(fault, "warning")

    def action_ascii(self) -> None:
        self._ascii.enabled = not self._ascii.enabled
        for screen in self.screen_stack:
            screen.query("*").refresh()
        self.refresh_css(animate=False)

    # Keys

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, UserInput) and not event.is_forwarded and self.screen_stack:
            await self.key_queue.receive(event)
        else:
            await super().on_event(event)

    @property
    def page(self) -> Page | None:
        """The screen in front, unless that is a dialog."""
        return self.screen if isinstance(self.screen, Page) else None

    def stop_waiting(self) -> None:
        """Let keys through again, when the operator gives up on a slow load."""
        self.clear_notifications()
        self.hold.clear()
        if self.page:
            self.page.stop_waiting()

    # Tabs

    async def show_tab(self, name: str) -> Page:
        """Returns the tab's own page, which others may lie on top of."""
        await self.switch_mode(name)
        return cast(Page, self.screen_stack[0])

    async def _uncover(self, name: str) -> Page:
        page = await self.show_tab(name)
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        return page

    async def show_resource(self, stack: str, path: str | None = None) -> None:
        await self._jump("stacks", "show_resource", stack, path)

    async def show_started(self, stack: str, from_tab: str) -> None:
        """The pages that led to its operation are of no more use."""
        with self.batch_update():
            await self._uncover(from_tab)
            await self.show_resource(stack)

    async def show_provider(self, name: str) -> None:
        await self._jump("capacity", "show_provider", name)

    async def show_file(
        self, file: Path, line: int | None = None, stack: str | None = None
    ) -> None:
        await self._jump("build", "show_file", file, line, stack)

    async def insert_resource(self, type_name: str) -> None:
        await self._jump("build", "insert_resource", type_name)

    async def _jump(self, tab: str, entry: str, *where: object) -> None:
        page = await self._uncover(tab)
        # The app may have begun to close meanwhile.
        if self.is_running:
            getattr(page, entry)(*where)

    def set_headline(self, headline: list[Text]) -> None:
        if headline != self.headline:
            self.headline = headline
            self.screen.query(Header).refresh()

    # Clouds

    def can_cloud(self) -> bool:
        return self._other_clouds

    def complete_cloud(self) -> list[str]:
        def found(names: list[str]) -> None:
            self._clouds = names
            for bar in self.screen.query(CommandBar):
                bar.suggest_again()

        if self._clouds is None:
            # Reading them imports the SDK, which is slow.
            self._clouds = []
            self._background.run(self.engine.cloud_names, found, self.show_error)
        return self._clouds

    def action_cloud(self, name: str | None) -> None:
        old = self.engine

        def pick(names: list[str]) -> None:
            self.push_screen(Pick("Cloud", [Option(n, n) for n in names]), self.action_cloud)

        def open_cloud(password: str | None = None) -> None:
            ask_first(partial(open_or_ask, old, str(name), password), opened, self.show_error)

        def opened(result: Engine | str) -> None:
            if isinstance(result, Engine):
                self.call_later(self._switch, result)
            else:
                self.push_screen(PasswordPrompt(result), answered)

        def answered(password: str | None) -> None:
            if password is not None:
                open_cloud(password)

        ask_first = partial(self._background.run_holding, self.hold)
        if name:
            self.before_closing(open_cloud)
        elif name is not None:
            ask_first(old.cloud_names, pick, self.show_error)

    async def _switch(self, engine: Engine) -> None:
        """Every page is made anew, so that nothing of the old cloud is left to act on."""
        if running := self.running_operations:
            self.show_error(f"An operation on {running[0].stack} is running in this window.")
            return
        old, shown = self.engine, self.current_mode
        self.add_mode("between", Screen)
        await self.switch_mode("between")
        for tab in TABS:
            await self.remove_mode(tab.name)
            self.add_mode(tab.name, tab.open)
        self.engine, self.previewed_plan, self.headline, self._warnings_told = engine, None, [], 0
        await self.switch_mode(shown)
        await self.remove_mode("between")
        self._background.run(old.close, None, self.show_error)

    # Telling

    def show_toast(self, text: str, severity: SeverityLevel = "information") -> None:
        """A passing notice. Errors go to `show_error`."""
        timeout = 3 if severity == "information" else 8
        if severity != "information":
            self._warned.append(clean(text))
        self.notify(clean(text), severity=severity, timeout=timeout, markup=False)

    def action_warnings(self) -> None:
        self.clear_notifications()
        text = "\n\n".join(reversed(self._warned)) or "There have been none."
        self.push_screen(Notice("Warnings, the latest first", text, "warn"))

    def show_new_warnings(self) -> None:
        """The engine reads its configuration and plugins only when it first needs them."""
        for warning in self.engine.warnings[self._warnings_told :]:
            self._warnings_told += 1
            self.show_toast(str(warning), "warning")

    def show_error(
        self, error: Exception | str, title: str = "", then: Callable[[], object] = lambda: None
    ) -> None:
        expected = isinstance(error, str | StackviewError)
        text = error if isinstance(error, str) else crash.format_error(error)
        title = title or ("That did not work" if expected else "Unexpected error")

        def closed(_: None) -> None:
            then()

        self.key_queue.drop()
        self.push_screen(Notice(f"✖ {title}", clean(text, lines=True), "bad"), closed)

    def copy_to_clipboard(self, text: str) -> None:
        super().copy_to_clipboard(text)
        lines = text.count("\n") + 1
        self.show_toast("Copied" if lines == 1 else f"Copied {lines} lines")

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables, and so secrets."""
        # Work that is under way when the app closes finds its screens gone, which is no crash.
        closing = self._has_opened and not self.is_running
        if self._exception is None and not closing:
            self._return_code = 1
            self._exception = error
            self._exception_event.set()
            self.crash_report = crash.format_error(getattr(error, "error", None) or error)
        self._close_messages_no_wait()

    # Themes

    def _use_theme(self, name: str) -> None:
        self.console.push_theme(self._palettes[name].to_rich())
        self.theme = name

    def complete_theme(self) -> list[str]:
        return list(self._palettes)

    def action_theme(self, name: str | None) -> None:
        if name in self._palettes:
            self._use_theme(name)
            recolour_titles()
            keep = partial(theming.save_theme_choice, self.engine.config, name)
            unkept = "The configuration cannot be written, so this theme will not be remembered."
            self._background.run(keep, None, lambda _: self.show_toast(unkept, "warning"))
        elif name is not None:
            options = [Option(n, n, "in use" if n == self.theme else "") for n in self._palettes]
            missing = f"There is no theme '{clean(name)}'." if name else ""
            self.push_screen(Pick("Theme", options, missing), self.action_theme)

    # Operations, and leaving while they run

    @property
    def running_operations(self) -> list["Operation"]:
        """Heat's and a worker's are left out: they go on without this window."""
        return [one for one in self._operations if not (one.detached or one.done)]

    def track_operation(self, operation: "Operation") -> None:
        """It runs in this process, so quitting has to reckon with it."""

        def ended(_: object) -> None:
            self._operations.remove(operation)
            self._background.run(debouncer.tidy_up, None, self.show_error)
            for warning in operation.warnings:
                self.show_toast(warning, "warning")
            if self._leaving and not self.running_operations:
                self.before_closing(self.exit)

        self._operations.append(operation)
        self._background.run(operation.wait, ended, self.show_error)

    async def action_quit(self) -> None:
        self.before_closing(self._quit)

    def _quit(self) -> None:
        names = ", ".join(operation.stack for operation in self.running_operations)
        if not names:
            self.exit()
            return
        options: list[Option[_Leaving]] = [
            Option("wait", "Wait for it to end, then quit"),
            Option("cancel", "Cancel it, then quit"),
            Option("now", "Quit now", "leaves it interrupted, to be retried"),
        ]
        self._leaving = False
        text = f"An operation on {names} is running in this window."
        self.push_screen(Pick("Quit?", options, text, "warn"), self._leave)

    action_interrupt = action_quit

    def _leave(self, how: _Leaving | None) -> None:
        if how == "now" or (how and not self.running_operations):
            self.exit()
        elif how:
            self._leaving = True
            for operation in self.running_operations if how == "cancel" else ():
                self._background.run(operation.cancel, None, self.show_error)
            self.show_toast("stackview will quit when the operation has ended.", "warning")


def run(
    engine: Engine, other_clouds: bool = True, file: Path | None = None, ascii: bool = False
) -> None:
    debouncer.tune_interpreter()
    debouncer.paint_without_waiting()
    keep_quick_escapes()
    app = Stackview(engine, other_clouds, file, ascii, terminal_encoding())
    with graceful_shutdown(app), asyncio.Runner(loop_factory=debouncer.event_loop) as runner:
        runner.run(app.run_async())
    if app.crash_report:
        sys.exit(f"stackview stopped unexpectedly.\n\n{app.crash_report}")
