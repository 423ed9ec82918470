"""The Timeline page: an operation's steps on a time axis, with the critical path marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise

from rich.text import Text
from textual.app import ComposeResult

from stackview.engine import Engine, StackSummary, counted

from .. import render
from ..actions import Action, declare, no_match_text, shared
from ..critical_path import OperationTiming, TimedStep, split_operations
from ..stack_reader import is_live
from ..widgets.cached_border import Frame
from ..widgets.drawing import cell_width, fit_width, set_title
from ..widgets.form_fields import Caption
from ..widgets.row_list import RowList
from ..widgets.text_viewer import LabelledLine, TextViewer
from ..wording import clean, format_duration, phase
from .help import STATE_MARKS
from .page import BACK, Page

_FOLLOW_SECONDS = 0.3
_MAX_NAMED = 12
_COLUMNS = len("◆ ✔ ") + len(" rollback") + len("  12m 05s ")


@dataclass(frozen=True, slots=True)
class _Timeline:
    """One operation's steps and times, as last read."""

    number: int
    newest: int
    status: str
    running: bool
    steps: list[TimedStep]
    # The critical path. Each step maps to whether it depends on the one before.
    critical: dict[TimedStep, bool]
    started: datetime
    ended: datetime

    @property
    def now(self) -> datetime:
        return max(datetime.now(UTC), self.ended) if self.running else self.ended

    @property
    def seconds(self) -> float:
        return (self.now - self.started).total_seconds()


class _TimelineReader:
    """Reads an operation's timeline, fetching only new events where it can. It blocks."""

    def __init__(self, engine: Engine, stack: StackSummary) -> None:
        self._engine, self._id = engine, stack.id
        self._number, self._timing = 0, OperationTiming()

    def read(self, wanted: int | None) -> _Timeline:
        """Return the timeline of the operation numbered `wanted`, or else of the latest one."""
        engine = self._engine
        # Only the first read waits for Heat. After that, `change_token` keeps the engine polling it
        # at its own pace.
        engine.change_token()
        stack = engine.show(self._id, deleted=True, wait=self._timing.first is None)
        if stack.kind.remote:
            operations = split_operations(engine.events(self._id, wait=False)) or [[]]
            newest, revision = len(operations), stack.latest
            number, self._timing = min(wanted or newest, newest), OperationTiming()
            self._timing.add(events := operations[number - 1])
            own = (event.status for event in reversed(events) if event.resource is None)
            status = next(own, stack.status)
        else:
            history = {one.number: one for one in engine.history(self._id)}
            newest = max(history)
            revision = history[number := wanted if wanted in history else newest]
            if number != self._number:
                self._number, self._timing = number, OperationTiming()
            after = self._timing.last.seq if self._timing.last else 0
            self._timing.add(engine.events(self._id, after=after, operation=number))
            status = revision.status
        timing, failure = self._timing, revision.failure
        needs = {path: resource.requires for path, resource in stack.resources.items()}
        slack = stack.kind.step_slack_seconds
        return _Timeline(
            number,
            newest,
            status,
            revision.running and number == newest,
            list(timing.steps),
            timing.critical_path(needs, slack, failure.resource if failure else None),
            timing.first.time if timing.first else revision.started,
            timing.last.time if timing.last else revision.started,
        )


class TimelinePage(Page):
    """Shows the steps of one of a stack's operations, and follows it while it runs."""

    FILTERS = True
    AUTO_FOCUS = "#steps"
    MARKS = (
        ("◆ ■", "The critical path: only speeding up these steps ends the operation sooner"),
        ("□", "Any other step"),
        ("─", "A group or a nested stack, from its first step to its last"),
        *STATE_MARKS,
    )
    ACTIONS = declare(
        "timeline",
        Action("critical", "o", "critical only", "Show only the critical path, or all", 1),
        Action("sort", "s", "longest first", "Sort by duration, or by start", 2),
        Action("earlier", "left_square_bracket", "earlier", "Show the operation before", 3),
        Action("later", "right_square_bracket", "later", "Show the operation after", 4),
        shared("copy", "Copy the critical path", footer=50),
        BACK,
    )

    def __init__(self, stack: StackSummary, revision: int | None = None) -> None:
        super().__init__()
        self._stack, self._number = stack, revision
        self._reader = _TimelineReader(self.engine, stack)
        self._timeline: _Timeline | None = None
        self._only_critical = self._longest_first = False
        self._longest_name = 0
        self._summary, self._about = TextViewer(id="summary"), TextViewer(id="step")
        self._about.can_focus = False
        self._axis = Caption(self._draw_axis)
        self._rows: RowList[TimedStep] = RowList(
            self._draw, empty="Reading…", id="steps", classes=None
        )
        self._chart = Frame("chart", self._axis, self._rows)

    def compose_body(self) -> ComposeResult:
        yield from (self._summary, self._chart, self._about)

    def on_mount(self) -> None:
        set_title(self._summary, f"Timeline of {self._stack.name}")
        self._read()

    def is_loading(self, action: Action | None) -> bool:
        return self._timeline is None or self._timeline.number != self._number

    def _read(self) -> None:
        read = partial(self._reader.read, self._number)
        self.ask(
            read, partial(self._show, self._number), failed=self.close_with_error, queue="timeline"
        )

    def _show(self, wanted: int | None, timeline: _Timeline) -> None:
        if wanted != self._number:
            return
        self._timeline, self._number = timeline, timeline.number
        self._longest_name = max((cell_width(step.path) for step in timeline.steps), default=0)
        title = Text.assemble(
            (f"Timeline of {clean(self._stack.name)}", "bold"),
            f" · operation {timeline.number} of {timeline.newest} · ",
            (timeline.status, render.status_style(timeline.status)),
        )
        set_title(self._summary, title)
        self._summary.show(_summary(timeline))
        self.filter_changed()
        self.update_footer()
        if timeline.running:
            self.set_timer(_FOLLOW_SECONDS + len(timeline.steps) / 20_000, self._read)

    def filter_changed(self) -> None:
        if not (timeline := self._timeline):
            return
        steps = list(timeline.critical) if self._only_critical else timeline.steps
        if words := self.filter_text.lower().split():
            texts = ((step, f"{step.path} {step.last.status}".lower()) for step in steps)
            steps = [step for step, text in texts if all(word in text for word in words)]
        if self._longest_first:
            now = timeline.now
            steps = sorted(steps, key=lambda step: -step.seconds(now))
        idle = "No step has begun yet." if timeline.running else "It changed no resource."
        self._rows.empty_text = no_match_text() if timeline.steps else idle
        self._rows.set_rows(steps)
        shown = counted(len(timeline.steps), "step")
        if len(steps) != len(timeline.steps):
            shown = f"{len(steps):,} of {shown}"
        notes = ["longest first"] * self._longest_first + [f"/{self.filter_text}"] * bool(words)
        legend = Text.assemble(
            ("◆ ■", "accent"), " critical path  □ other  ─ group or nested stack"
        )
        set_title(self._chart, " · ".join([shown, *notes]), legend)
        self._axis.refresh()
        self.on_row_list_highlighted()

    def _name_width(self, width: int) -> int:
        return max(8, min(self._longest_name, width // 3))

    def _draw(self, step: TimedStep, width: int) -> Text:
        timeline, name_width = self._timeline, self._name_width(width)
        assert timeline
        critical, status = step in timeline.critical, _status(step, timeline)
        seconds, room = step.seconds(timeline.now), max(width - name_width - _COLUMNS, 1)
        scale = room / (timeline.seconds or 1)
        offset = (step.first.time - timeline.started).total_seconds()
        left = max(0, min(int(offset * scale), room - 1))
        length = max(1, round((offset + seconds) * scale) - left)
        mark = "─" if step.has_members else "■" if critical else "□"
        settled = "accent" if critical else "muted"
        tone = render.status_style(status) if phase(status) in ("failed", "running") else settled
        # A long path is cut at its start, since a group's members differ at the end.
        name = step.path if len(step.path) <= name_width else f"…{step.path[1 - name_width :]}"
        return Text.assemble(
            ("◆ " if critical else "  ", "accent"),
            render.status_glyph(status),
            " ",
            fit_width(Text(clean(name), "bold" if critical else ""), name_width),
            render.column(f" {step.action}", 9, "muted"),
            f"{_duration(seconds):>9} ",
            " " * left,
            (mark * min(length, room - left), tone),
        )

    def _draw_axis(self, width: int) -> Text:
        # A row begins with the cursor's mark, and ends before the scrollbar if there is one.
        width -= 1 + (len(self._rows.keys) > self._chart.size.height - 1)
        name_width = self._name_width(width)
        room = width - name_width - _COLUMNS
        line = f"     {'RESOURCE':<{name_width}} {'ACTION':<8}{'TOOK':>9} "
        if self._timeline and room > 16:
            parts, seconds = max(room // 18, 1), self._timeline.seconds
            edges = [room * part // parts for part in range(parts + 1)]
            for left, right in pairwise(edges):
                line += f"│{_duration(seconds * left / room) if left else 0}".ljust(right - left)
            end = f"{_duration(seconds)}│"
            line = line[: -len(end)] + end
        return Text(line, "muted")

    def on_row_list_highlighted(self) -> None:
        step, timeline = self._rows.selected, self._timeline
        set_title(self._about, clean(step.path) if step else "")
        self._about.show(_about(step, timeline) if step and timeline else ())

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if is_live(self._stack):
            self.app.call_later(self.shell.show_resource, self._stack.name, event.key.path)

    def action_critical(self) -> None:
        self._only_critical = not self._only_critical
        self.filter_changed()

    def action_sort(self) -> None:
        self._longest_first = not self._longest_first
        self.filter_changed()
        self._rows.action_first()

    def can_earlier(self) -> bool:
        return (self._number or 0) > 1

    def can_later(self) -> bool:
        return bool(self._timeline and self._number and self._number < self._timeline.newest)

    def _step_operation(self, by: int) -> None:
        self._number = (self._number or 0) + by
        self._rows.action_first()
        self._read()

    def action_earlier(self) -> None:
        self._step_operation(-1)

    def action_later(self) -> None:
        self._step_operation(1)

    def action_copy(self) -> None:
        if timeline := self._timeline:
            steps, now = _critical_leaves(timeline), timeline.now
            lines = (f"{clean(s.path)}\t{s.action}\t{_duration(s.seconds(now))}" for s in steps)
            self.app.copy_to_clipboard("\n".join(lines))


def _duration(seconds: float) -> str:
    return f"{max(seconds, 0) * 1000:.0f}ms" if seconds < 0.9995 else format_duration(seconds)


def _critical_leaves(timeline: _Timeline) -> list[TimedStep]:
    """Return the steps on the critical path, without those of groups and nested stacks."""
    return [step for step in timeline.critical if not step.has_members]


def _status(step: TimedStep, timeline: _Timeline) -> str:
    """Return a step's status. One that an interrupted operation left open counts as failed."""
    cut_off = step.is_open and not timeline.running
    return f"{step.action.upper()}_FAILED" if cut_off else step.last.status


def _summary(timeline: _Timeline) -> Iterator[Text]:
    def label(words: str) -> Text:
        return Text(f"{words:<15}", "muted")

    now, leaves, so_far = timeline.now, _critical_leaves(timeline), " so far" * timeline.running
    began = f"{_duration(timeline.seconds)}{so_far}, from {render.clock(timeline.started)}"
    yield LabelledLine(label("took"), began)
    if not leaves:
        return
    names = [clean(step.path) for step in leaves]
    if len(names) > _MAX_NAMED:
        half = _MAX_NAMED // 2
        names[half:-half] = [f"({len(names) - _MAX_NAMED:,} more)"]
    yield LabelledLine(label("critical path"), Text(" → ".join(names), "accent"))
    longest = max(leaves, key=lambda step: step.seconds(now))
    seconds = longest.seconds(now)
    share = f", {seconds / timeline.seconds:.0%} of the whole" if timeline.seconds else ""
    yield LabelledLine(label("slowest step"), f"{clean(longest.path)}: {_duration(seconds)}{share}")


def _about(step: TimedStep, timeline: _Timeline) -> Iterator[Text]:
    offset = _duration((step.first.time - timeline.started).total_seconds())
    line = Text.assemble(render.status_text(_status(step, timeline)), f"  began {offset} in")
    if step in timeline.critical:
        earlier = [s for s in timeline.critical if not s.is_open and s.last.seq < step.first.seq]
        peers = [s for s in earlier if s.within is step.within]
        if peers:
            why = "which used it" if step.action == "delete" else "which it uses"
            line.append(f", after {clean(peers[-1].path)}" + f", {why}" * timeline.critical[step])
    yield line
    yield Text(clean(step.last.reason or step.first.reason), "muted")
