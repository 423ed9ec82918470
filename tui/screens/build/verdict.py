"""The dry run's verdict on the text in the editor, in a pane below the graph."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from textwrap import wrap

from rich.text import Text

from stackview.engine import Forecast, Inputs, Problem

from ... import crash
from ...background import JobRunner
from ...debouncer import Debouncer
from ...render import short_names
from ...widgets.drawing import set_title
from ...widgets.text_viewer import TextViewer
from ...wording import ACTION_GLYPHS, STATE_GLYPHS, clean, describe_action, format_duration

_TICK_SECONDS = 5
_CHANGE_TONES = {"delete": "bad", "replace": "warn", "update": "busy", "create": "ok"}
# On a pane of less than this width, names are left out.
_ROOM_FOR_NAMES = 30


class VerdictPane(TextViewer):
    """Shows a forecast, or why there is none."""

    def __init__(self) -> None:
        super().__init__(id="forecast")

    def allow_focus(self) -> bool:
        """Take the focus only if there is more to read than the pane shows."""
        return self.max_scroll_y > 0

    def on_blur(self) -> None:
        self.scroll_home(animate=False)  # The verdict itself is the first line.

    def show_note(self, note: str) -> None:
        self.show([Text(note, "muted")])
        set_title(self, "Verdict")

    def show_forecast(self, forecast: Forecast, stack: str | None) -> None:
        self.show(partial(_lines, forecast), from_top=True)
        self.show_age(forecast, stack)

    def show_age(self, forecast: Forecast, stack: str | None) -> None:
        age = Text()
        if forecast.read_at is not None:
            words = format_duration(max(time.time() - forecast.read_at, 1)).replace(".0s", "s")
            age = (
                Text(f"offline, {words} old", "warn") if forecast.offline else Text(f"{words} old")
            )
        set_title(self, f"To update {clean(stack)}" if stack else "As a new stack", age)


def _lines(forecast: Forecast, width: int) -> Iterator[Text]:
    """Yield the verdict, the changes with the gravest first, any doubts, and the quotas."""
    if forecast.is_refused or forecast.verdict == "no-fit":
        words = "refused" if forecast.is_refused else "does not fit"
        yield Text(f"{STATE_GLYPHS['failed']} {words}", "bad")
    elif forecast.verdict == "fits":
        yield Text(f"{STATE_GLYPHS['complete']} fits", "ok")
    else:
        yield Text("? may not fit" if forecast.changes is not None else "? fit unknown", "warn")
    changes = [change for change in forecast.changes or () if change.action != "keep"]
    if losing := [change.resource for change in changes if "data-loss" in change.effects]:
        yield Text(f"! would lose data: {clean(short_names(losing))}", "bad")
    for action, tone in _CHANGE_TONES.items():
        alike = [change for change in changes if change.action == action]
        for words, number in Counter(map(describe_action, alike)).items():
            said = f"to {words}" if words == action else words
            line = Text(f"{ACTION_GLYPHS[action]} {number:,} {said}", tone, no_wrap=True)
            names = short_names(one.resource for one in alike if describe_action(one) == words)
            yield line + Text(f"  {clean(names)}" * (width >= _ROOM_FOR_NAMES), "muted")
    if forecast.changes is not None and not changes:
        yield Text("no resource changes", "muted")
    yield from (Text(clean(doubt), "warn") for doubt in forecast.doubts)
    # The quota that would be fullest comes first.
    quotas = sorted(forecast.quotas, key=lambda q: -((q.used or 0) + q.change) / (q.limit or 1e12))
    parts = [
        f"{quota.name} {quota.change:+,}"
        + (
            ""
            if quota.limit is None
            else f" ({(quota.used or 0) + quota.change:,}/{quota.limit:,})"
        )
        for quota in quotas
    ]
    # No-break spaces keep each quota on one line.
    listed = ", ".join(part.replace(" ", "\xa0") for part in parts)
    for row in wrap(f"quota: {listed}", max(width - 1, 1), break_long_words=False) if parts else ():
        yield Text(row.replace("\xa0", " "), "muted")


@dataclass
class LiveVerdict:
    """Asks for a forecast in the background, and keeps the pane true to the text."""

    jobs: JobRunner
    pane: VerdictPane
    # What was last typed in the parameter form, by stack.
    typed_values: Mapping[str | None, Mapping[str, str]]
    show_obstacles: Callable[[tuple[Problem, ...]], None]

    def __post_init__(self) -> None:
        self._pause = Debouncer(self.pane, self._run)
        # The inputs and the stack that the pane is about, and their forecast once it has come.
        self._wanted: tuple[Inputs, str | None] | None = None
        self._shown: Forecast | None = None
        self._token: object = None
        self._is_ticking = False

    def withdraw(self, note: str = f"{STATE_GLYPHS['running']} working it out…") -> None:
        """Take the verdict off the screen, and drop any that is on its way."""
        self._wanted = self._shown = None
        self.pane.show_note(note)

    def start(self, inputs: Inputs, stack: str | None, after_seconds: float) -> None:
        """Work out the verdict on a valid template, unless it is withdrawn before then."""
        self.withdraw()
        self._wanted = replace(inputs, parameters=dict(self.typed_values.get(stack, {}))), stack
        self._pause.trigger_after(after_seconds)
        if not self._is_ticking:
            self._is_ticking = True
            self.pane.set_interval(_TICK_SECONDS, self._tick)

    def _run(self) -> None:
        if not (wanted := self._wanted):
            return
        engine, (inputs, stack) = self.jobs.app.engine, wanted

        def work() -> tuple[object, Forecast]:
            token = engine.change_token()
            return token, engine.forecaster.forecast(inputs, stack, lambda: wanted is self._wanted)

        def arrived(result: tuple[object, Forecast]) -> None:
            if wanted is self._wanted:
                self._token, forecast = result
                self._shown = forecast
                self.pane.show_forecast(forecast, stack)
                self.show_obstacles(forecast.obstacles)
                if forecast.is_due:
                    renew = partial(engine.forecaster.renew, stack)
                    self.jobs.ask(renew, lambda _: self._run(), failed=failed, queue="renewal")

        def failed(error: Exception) -> None:
            if wanted is self._wanted:
                self.withdraw(clean(crash.format_error(error)))

        self.jobs.ask(work, arrived, failed=failed, queue="verdict")

    def _tick(self) -> None:
        """Keep the age true, and start again if a stack has changed, in any process."""

        def compare(token: object) -> None:
            if self._shown and self._wanted and token != self._token:
                self.start(*self._wanted, _TICK_SECONDS / 10)

        if self._shown and self._wanted and self.pane.screen.is_current:
            self.pane.show_age(self._shown, self._wanted[1])
            token = self.jobs.app.engine.change_token
            self.jobs.ask(token, compare, failed=lambda _: None, queue="token")
