"""The Textual app around the pages: tabs, keys, clouds, errors and quitting."""

import asyncio
import sys
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.filter import LineFilter
from textual.notifications import SeverityLevel
from textual.screen import Screen

from stackview.engine import Engine, StackviewError

from . import crash, latency
from .actions import Action, declare, is_configured_key, key_hint
from .ascii_mode import terminal_encoding
from .background import JobRunner
from .host_names import HostNames
from .keymap import Keymap
from .screens.dialogs import Notice, Option, Pick
from .screens.page import Page
from .screens.password import PasswordPrompt, open_or_ask
from .screens.start_over import StartOver
from .shutdown import graceful_shutdown
from .tabs import TABS
from .textual_internals import SecretSafeApp, set_frame_period, split_alt_keys
from .theme_switcher import ThemeSwitcher
from .type_ahead import KeyQueue, UserInput
from .widgets.command_bar import CommandBar
from .widgets.drawing import AsciiFilter
from .widgets.guide_line import GuideLine, GuideStep
from .widgets.header_footer import Header
from .wording import clean

if TYPE_CHECKING:
    from stackview.engine import Operation, Plan

Guide = Callable[["Stackview"], GuideStep]

_KEPT_WARNINGS = 200
# More toasts than this at once would cover the screen.
_MAX_TOASTS = 3


class Stackview(SecretSafeApp, inherit_bindings=False):
    """The app. It owns the engine, the tabs, and the operations that run in this window.

    `file` is opened at the start: a saved plan for review, and any other in Build.
    Without `other_clouds`, `:cloud` is not offered. `guide` gives the text of the demo's top line,
    and `open_fresh` an engine on which the demo begins again.
    """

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
        guide: Guide | None = None,
        open_fresh: Callable[[], Engine] | None = None,
    ) -> None:
        super().__init__()
        preferences = engine.preferences
        self._user_keys = Keymap(preferences)
        self._problems_shown: set[str] = set()
        configured = encoding != "utf-8" if preferences.ascii is None else preferences.ascii
        self._ascii = AsciiFilter(ascii or configured, encoding if ascii or configured else "utf-8")
        self._first_file = file
        self._guide = guide
        self.engine = engine
        self._other_clouds = other_clouds
        self._clouds: list[str] | None = None
        self.animation_level = "none"
        # The counts for the header, such as `✖ 2 failed`. Each loses its last word when room is
        # short.
        self.headline: list[Text] = []
        # The last plan that was previewed and not applied, which Capacity draws on its bars.
        self.previewed_plan: Plan | None = None
        # Whichever page reads the fleet keeps this up to date.
        self.host_names = HostNames()
        self.crash_report: str | None = None
        # Called before quitting or switching clouds, with a function to call to go on. Build
        # replaces it, to ask about unsaved edits.
        self.before_closing: Callable[[Callable[[], object]], object] = lambda then: then()
        self._operations: list[Operation] = []
        self._has_opened = self._quit_when_idle = False
        self._warnings_shown = 0
        self._warned: deque[str] = deque(maxlen=_KEPT_WARNINGS)
        self.jobs = JobRunner(self, self)
        self.key_queue = KeyQueue(self, super().on_event)
        for tab in TABS:
            setattr(self, f"action_tab_{tab.name}", partial(self.show_tab, tab.name))
        self._themes = ThemeSwitcher(self)
        self._config_problems: list[object] = [*preferences.warnings, *self._themes.warnings]
        self.delegates = (self._themes, *([StartOver(self, open_fresh)] if open_fresh else ()))

    def on_mount(self) -> None:
        self._has_opened = True
        if self._user_keys or self._config_problems:
            self.call_after_refresh(self._check_configuration)
        if file := self._first_file:
            from .screens.saved_plan import open_plan_or

            open_plan_or(self.jobs, file, lambda: self.call_later(self.show_file, file))

    def compose_guide(self) -> ComposeResult:
        """Yield the demo's guide line, if there is one. Each page and dialog has its own."""
        if self._guide:
            yield GuideLine(partial(self._guide, self))

    # The configuration

    def _check_configuration(self) -> None:
        """Warn of problems in the configuration. The slow check of the keys runs on a thread."""
        check = self._user_keys.problems if self._user_keys else list
        self.jobs.ask(check, lambda found: self._show_problems([*self._config_problems, *found]))

    def check_key_conflicts(self, screen: Screen[Any]) -> None:
        """Warn if a configured key hides another action on this screen, once it is drawn."""
        if keymap := self._user_keys:
            screen.call_after_refresh(lambda: self._show_problems(keymap.find_conflicts(screen)))

    def _show_problems(self, problems: Iterable[object]) -> None:
        texts = dict.fromkeys(map(str, problems))
        new = [text for text in texts if text not in self._problems_shown]
        self._problems_shown.update(new)
        if len(new) > _MAX_TOASTS:
            self._warned.extend(map(clean, new))
            how = key_hint("app.warnings")
            new = [f"The configuration has {len(new)} faults; {how} shows them."]
        for problem in new:
            self.show_toast(problem, "warning")

    def refresh_css(self, animate: bool = True) -> None:
        """Parse and apply all styles again, unless the theme is still the first one.

        Textual asks for this at the start and for each new tab, where it would change nothing.
        """
        if self._themes.has_switched:
            super().refresh_css(animate)

    def get_line_filters(self) -> list[LineFilter]:
        return [*super().get_line_filters(), *[self._ascii] * self._ascii.enabled]

    def action_ascii(self) -> None:
        self._ascii.enabled = not self._ascii.enabled
        for screen in self.screen_stack:
            screen.query("*").refresh()
        super().refresh_css(animate=False)

    # Keys

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, UserInput) and not event.is_forwarded and self.screen_stack:
            await self.key_queue.receive(event)
        else:
            await super().on_event(event)

    @property
    def page(self) -> Page | None:
        """The page in front, or None while a dialog is in front."""
        return self.screen if isinstance(self.screen, Page) else None

    def stop_waiting(self) -> None:
        """Let keys through again, when the operator gives up on a slow load."""
        self.clear_notifications()
        self.jobs.hold.clear()
        if self.page:
            self.page.stop_waiting()

    # Tabs

    async def show_tab(self, name: str) -> Page:
        """Switch to a tab, and return its own page, which other pages may be covering."""
        await self.switch_mode(name)
        return cast(Page, self.screen_stack[0])

    def screens_of(self, tab: str) -> list[Screen[Any]]:
        """Return a tab's page and the screens that cover it, or none if it was never opened."""
        try:
            return self.get_screen_stack(tab)
        except KeyError:
            return []

    async def _show_tab_page(self, name: str) -> Page:
        """Switch to a tab, close the pages that cover its own page, and return that page."""
        page = await self.show_tab(name)
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        return page

    async def show_resource(self, stack: str, path: str | None = None) -> None:
        """Go to the Stacks tab, and select a stack or one of its resources."""
        await self._jump("stacks", "show_resource", stack, path)

    async def show_started(self, stack: str, from_tab: str) -> None:
        """Show a stack whose operation has just started, and close the pages that led to it."""
        with self.batch_update():
            await self._show_tab_page(from_tab)
            await self.show_resource(stack)

    async def show_provider(self, name: str, guest: str | None = None) -> None:
        """Go to the Capacity tab, and select a provider, or a guest on its host's map."""
        await self._jump("capacity", "show_provider", name, guest)

    async def make_room_for(self, plan: "Plan") -> None:
        """Go to the Capacity tab, and look for the moves or hosts that a plan's servers need."""
        await self._jump("capacity", "make_room_for", plan)

    async def show_file(
        self, file: Path, line: int | None = None, stack: str | None = None
    ) -> None:
        """Open a file in the Build tab, optionally at a line and for an existing stack."""
        await self._jump("build", "show_file", file, line, stack)

    async def insert_resource(self, type_name: str) -> None:
        """Go to the Build tab, and add a resource of this type to its template."""
        await self._jump("build", "insert_resource", type_name)

    async def _jump(self, tab: str, entry: str, *where: object) -> None:
        """Go to a tab's page, and call its method named `entry` with `where`."""
        page = await self._show_tab_page(tab)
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
            # Reading the clouds' names imports the OpenStack SDK, which is slow.
            self._clouds = []
            self.jobs.ask(self.engine.cloud_names, found)
        return self._clouds

    def action_cloud(self, name: str) -> None:
        def pick(names: list[str]) -> None:
            Pick("Cloud", [Option(n, n) for n in names]).open(self.action_cloud)

        def open_cloud(password: str | None = None) -> None:
            self.jobs.ask_first(partial(open_or_ask, self.engine, name, password), opened)

        def opened(result: Engine | str) -> None:
            if isinstance(result, Engine):
                self.call_later(self.switch_engine, result)
            else:
                PasswordPrompt(result).open(open_cloud)

        if name:
            self.before_closing(open_cloud)
        else:
            self.jobs.ask_first(self.engine.cloud_names, pick)

    async def switch_engine(self, engine: Engine) -> None:
        """Switch to another cloud's engine.

        All pages are rebuilt, so that none acts on the old one.
        """
        if running := self.running_operations:
            self.show_error(f"An operation on {running[0].stack} is running in this window.")
            return
        old, shown = self.engine, self.current_mode
        self.add_mode("between", Screen)
        await self.switch_mode("between")
        for tab in TABS:
            await self.remove_mode(tab.name)
            self.add_mode(tab.name, tab.open)
        self.engine, self.previewed_plan, self.headline, self._warnings_shown = engine, None, [], 0
        self.host_names = HostNames()
        await self.switch_mode(shown)
        await self.remove_mode("between")
        self.jobs.ask(old.close)

    # Notices and errors

    def show_toast(self, text: str, severity: SeverityLevel = "information") -> None:
        """Show a notice that fades.

        Warnings are kept for `:warnings`; for errors use `show_error`.
        """
        timeout = 3 if severity == "information" else 8
        if severity != "information":
            self._warned.append(clean(text))
        self.notify(clean(text), severity=severity, timeout=timeout, markup=False)

    def action_warnings(self) -> None:
        self.clear_notifications()
        text = "\n\n".join(reversed(self._warned)) or "There have been none."
        self.push_screen(Notice("Warnings, the latest first", text, "warn"))

    def show_new_warnings(self) -> None:
        """Show the engine's warnings that have not been shown yet.

        They can come at any time, since the engine reads its configuration and plugins on first
        use.
        """
        for warning in self.engine.warnings[self._warnings_shown :]:
            self._warnings_shown += 1
            self.show_toast(str(warning), "warning")

    def show_error(
        self, error: Exception | str, title: str = "", then: Callable[[], None] = lambda: None
    ) -> None:
        """Show an error in a dialog, drop the keys typed ahead, and call `then` on closing."""
        expected = isinstance(error, str | StackviewError)
        text = error if isinstance(error, str) else crash.format_error(error)
        title = title or ("That did not work" if expected else "Unexpected error")
        self.key_queue.drop()
        self.push_screen(Notice(f"✖ {title}", clean(text, lines=True), "bad"), lambda _: then())

    def copy_to_clipboard(self, text: str) -> None:
        super().copy_to_clipboard(text)
        lines = text.count("\n") + 1
        self.show_toast("Copied" if lines == 1 else f"Copied {lines} lines")

    def record_crash(self, error: Exception) -> bool:
        # Work that is under way when the app closes finds its screens gone, which is no crash.
        if self.is_running or not self._has_opened:
            self.crash_report = crash.format_error(getattr(error, "error", None) or error)
        return self.crash_report is not None

    # Operations, and leaving while they run

    @property
    def running_operations(self) -> list["Operation"]:
        """The operations that would be interrupted if this window closed.

        Those that Heat or a worker runs are left out, since they go on without it.
        """
        return [one for one in self._operations if not (one.detached or one.done)]

    def track_operation(self, operation: "Operation") -> None:
        """Keep track of an operation that this window started, so that quitting can wait for it."""

        def ended(_: object) -> None:
            self._operations.remove(operation)
            self.jobs.ask(latency.collect_garbage)
            for warning in operation.warnings:
                self.show_toast(warning, "warning")
            if self._quit_when_idle and not self.running_operations:
                self.before_closing(self.exit)

        self._operations.append(operation)
        self.jobs.ask(operation.wait, ended)

    async def action_quit(self) -> None:
        self.before_closing(self._quit)

    def _quit(self) -> None:
        names = ", ".join(operation.stack for operation in self.running_operations)
        if not names:
            self.exit()
            return
        options = [
            Option("wait", "Wait for it to end, then quit"),
            Option("cancel", "Cancel it, then quit"),
            Option("now", "Quit now", "leaves it interrupted, to be retried"),
        ]
        self._quit_when_idle = False
        text = f"An operation on {names} is running in this window."
        Pick("Quit?", options, text, "warn").open(self._quit_as_chosen)

    action_interrupt = action_quit

    def _quit_as_chosen(self, how: str) -> None:
        if how == "now" or not self.running_operations:
            self.exit()
        else:
            self._quit_when_idle = True
            for operation in self.running_operations if how == "cancel" else ():
                self.jobs.ask(operation.cancel)
            self.show_toast("stackview will quit when the operation has ended.", "warning")


def run(
    engine: Engine,
    other_clouds: bool = True,
    file: Path | None = None,
    ascii: bool = False,
    guide: Guide | None = None,
    open_fresh: Callable[[], Engine] | None = None,
) -> None:
    """Run the app in the terminal until the user quits. After a crash, exit with its report."""
    latency.tune_interpreter()
    set_frame_period(latency.FRAME_SECONDS)
    split_alt_keys(is_configured_key)
    app = Stackview(engine, other_clouds, file, ascii, terminal_encoding(), guide, open_fresh)
    with graceful_shutdown(app), asyncio.Runner(loop_factory=latency.event_loop) as runner:
        runner.run(app.run_async())
    if app.crash_report:
        sys.exit(f"stackview stopped unexpectedly.\n\n{app.crash_report}")
