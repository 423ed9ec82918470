"""The Preview page, which shows a plan and applies exactly that plan."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from stackview.engine import Inputs, InvalidInput, Operation, Plan, StalePlan, planned_key

from ..actions import Action, declare, key_hint
from ..difference_wording import commit_label
from ..widgets import plan_view
from ..widgets.drawing import set_title
from ..widgets.landing_map import LandingMap
from ..widgets.placement_bars import PlacementBars, PlacementReader
from ..widgets.text_viewer import TextViewer
from ..wording import clean, plan_summary
from .dialogs import Confirm, Notice, Prompt
from .help import TREE_MARKS
from .page import BACK, Page
from .remedies import RemedyActions

if TYPE_CHECKING:
    from ..app import Stackview

# The lines that the header, the verdict, the borders and the footer take.
_OTHER_LINES = 9
_CHECKING = Text("◐ trying it on a copy of the cloud…", "busy")


def _differs(first: Plan, complete: Plan) -> bool:
    """Return whether a verdict has changed anything that the page shows of a plan."""
    return replace(first, inputs=complete.inputs) != complete


def preview_refresh(app: "Stackview", stack: str) -> None:
    """Open the preview of the repair of a stack's drift."""
    make = partial(app.engine.preview, stack, Inputs(existing=True), refresh=True, wait=False)
    app.push_screen(PreviewPage(f"Refresh {stack}", make))


class PreviewPage(Page):
    """Calls `make` in the background, shows the plan that it returns, and offers to apply it.

    A plan whose verdict is pending is shown at once, and can be applied when that has arrived.
    """

    FILTERS = True
    AUTO_FOCUS = "#changes"
    MARKS = (*plan_view.MARKS, *TREE_MARKS)
    ACTIONS = declare(
        "preview",
        Action("apply", "a", "apply", "Apply the plan that is shown", 1, "apply"),
        Action("rollback", "b", "rollback", "Roll back if it fails, or not", 2, "rollback"),
        Action("unchanged", "u", "unchanged", "Hide or show what stays as it is", 10),
        Action("again", "p", "preview", "Make the preview again", 11, "preview"),
        Action("host", "H", "host", "Show where this server would land", 9),
        Action(
            "room", "r", "make room", "Find migrations or hosts that let it fit", 3, "make-room"
        ),
        Action("message", "m", "message", "Say why, for the history", 12, "message", "[TEXT]"),
        Action("force", "", "force", "Apply it although it does not fit", command="force"),
        BACK,
    )

    def __init__(self, title: str, make: Callable[[], Plan]) -> None:
        super().__init__()
        self._title, self._make = title, make
        self._tab = self.app.current_mode
        self._plan: Plan | None = None
        # The plan as it was shown before its verdict, and the row that was selected for the user.
        self._first_shown: Plan | None = None
        self._first_selected: str | None = None
        self._status: Text | None = None
        # The message that was typed here, with its secrets masked. It replaces the plan's own.
        self._message: str | None = None
        self._shown_at = self._complete_at = 0.0
        self._verdict = TextViewer(id="verdict")
        self._tree = plan_view.PlanTree("changes", "pane")
        self._change, self._usage = TextViewer(id="change"), TextViewer(id="usage")
        self._landing = LandingMap(self.jobs)
        refresh = partial(preview_refresh, self.shell)
        self._remedies = RemedyActions(self.jobs, self.action_again, refresh)
        self.delegates = (self._remedies,)
        self._rollback = self._hide_unchanged = self._applying = self._checking = False
        # Whether the operator has turned rollback on or off, which then outlasts a new preview.
        self._rollback_is_chosen = False
        # Whether the user has gone to make room. The plan is then made again on their return.
        self.awaits_room = False

    @property
    def plan(self) -> Plan | None:
        """The plan that is shown, or None while it is being made."""
        return self._plan

    def compose_body(self) -> ComposeResult:
        yield self._verdict
        with Container(id="body"):
            yield Vertical(self._tree, self._landing, id="plan")
            yield from (self._change, self._usage)

    def on_mount(self) -> None:
        self._tree.host_names = self.shell.host_names
        self.action_again()

    def on_screen_resume(self) -> None:
        if self.awaits_room:
            self.awaits_room = False
            self.action_again()

    def action_again(self) -> None:
        self._plan, self._checking = None, False
        self._remedies.offer()
        self._verdict.show([Text("◐ Planning…", "busy")])
        self._show_titles()
        self.ask(self._make, self._show, failed=self._not_planned, queue="plan")

    def _not_planned(self, error: Exception) -> None:
        """Show why there is no plan. The page stays open only if it can offer a remedy."""
        problems = error.problems if isinstance(error, InvalidInput) else []
        self._remedies.offer(problems)
        if not (self._remedies.enabled and self._remedies.can_move()):
            self.close_with_error(error)
            return
        self.shell.key_queue.drop()
        self._verdict.add_class("-bad")
        texts = (self._remedies.reword(str(one), one.remedies) for one in problems)
        self._verdict.show(Text(f"✖ {clean(text)}", "bad") for text in texts)
        self._tree.changes, self._tree.empty_text = {}, "There is no plan until this is resolved."
        self._tree.set_graph({}, (), reset=True)
        self.on_row_list_highlighted()
        self.update_footer()

    def _show(self, plan: Plan) -> None:
        self._plan = self._first_shown = self.shell.previewed_plan = plan
        self._shown_at = self._complete_at = time.monotonic()
        if not self._rollback_is_chosen:
            self._rollback = plan.rollback_by_default
        self._checking = plan.verdict_pending
        if self._checking:
            arrived, failed = partial(self._add_verdict, plan), partial(self._lacks_verdict, plan)
            self.ask(partial(self.engine.verdict, plan), arrived, failed=failed, queue="verdict")
        # Where the tree would scroll, a change could be missed among the rest.
        room = (self.app.size.height - _OTHER_LINES) // (2 if self.has_class("-narrow") else 1)
        mixed = plan.changes_something and any(change.action == "keep" for change in plan.changes)
        self._hide_unchanged = mixed and len(plan.changes) > room
        self._show_verdict(plan, _CHECKING if self._checking else None)
        self._show_changes(plan)
        self._show_usage(plan)
        if not self._tree.host_names.domain and any("." in use.host for use in plan.fit.usage):
            read = PlacementReader(self.engine).read
            self.ask(read, self._shorten_hosts, failed=lambda _: None, queue="hosts")

    def _shorten_hosts(self, fleet: PlacementBars) -> None:
        self._tree.host_names = self.shell.host_names = fleet.host_names
        self._tree.refresh()
        if self._plan:
            self._show_verdict(self._plan, self._status)
            self._show_usage(self._plan)
            self.on_row_list_highlighted()

    def _add_verdict(self, pending: Plan, plan: Plan) -> None:
        if self._plan is not pending:
            return  # The preview has been made again.
        self._plan = self.shell.previewed_plan = plan
        self._checking, self._complete_at = False, time.monotonic()
        self._show_verdict(plan, plan_view.FITS if plan.fit.verdict == "fits" else None)
        if (plan.changes, plan.fit) != (pending.changes, pending.fit):
            moved = self._tree.selected != self._first_selected
            self._show_changes(plan, self._tree.selected if moved else None)
        elif plan.outputs != pending.outputs:
            self.on_row_list_highlighted()
        self.update_footer()

    def _lacks_verdict(self, pending: Plan, error: Exception) -> None:
        if self._plan is pending:
            self._checking = False
            again = f"✖ it could not be tried; {key_hint('preview.again')} previews it again"
            self._show_verdict(pending, Text(again, "bad.bold"))
            self._report(error, "The plan could not be tried")

    def _show_verdict(self, plan: Plan, status: Text | None) -> None:
        self._verdict.set_class(bool(plan.refusals) or plan.fit.verdict == "no-fit", "-bad")
        self._status, shown = status, replace(plan, warnings=plan.warnings_for(self._rollback))
        self._remedies.offer(shown.warnings, plan.remedies)
        shown = self._remedies.reword_plan(shown)
        lines = [*plan_view.verdict_lines(shown, status), *self._origin_lines(plan)]
        if plan.needs_room:
            advice = "makes room: it finds guests to migrate, or hosts to add."
            lines.append(Text(f"{key_hint('preview.room')} {advice}", "accent"))
        self._verdict.show(map(self._tree.host_names.shorten_styled, lines))

    def _message_of(self, plan: Plan) -> str:
        return plan.message if self._message is None else self._message

    def _origin_lines(self, plan: Plan) -> list[Text]:
        """Return a line with the commit and the message that the history will keep, if any."""
        commit, message = plan.commit, self._message_of(plan)
        parts = [f"commit {commit_label(commit.id, commit.dirty)}"] if commit else []
        parts += [f"message: {clean(message)}"] * bool(message)
        return [Text("   ".join(parts), "muted")] if parts else []

    def _show_changes(self, plan: Plan, selected: str | None = None) -> None:
        self._tree.empty_text = f"The plan has no resources. {key_hint('page.close')} goes back."
        self._tree.show(plan)
        self.filter_changed()
        stuck = plan_view.reasons_by_path(plan) if plan.fit.verdict == "no-fit" else ()
        most_severe = self._tree.most_severe_change() if plan.action != "delete" else None
        if key := selected or next(iter(stuck), most_severe):
            self._tree.select(key)
        self._first_selected = self._tree.selected
        self.on_row_list_highlighted()

    def _show_usage(self, plan: Plan) -> None:
        if usage := plan_view.changed_usage(plan):
            peaks = any(use.peak > max(use.before, use.after) for use in usage)
            legend = "■ allocated  □ planned" + "  ▲ peak" * peaks
            set_title(self._usage, "Capacity, before → after", legend)
            self._usage.show(partial(plan_view.usage_lines, usage, self._tree.host_names))
        elif plan.fit.verdict == "no-fit":
            set_title(self._usage, "Capacity, as allocated now")
            self.ask(
                PlacementReader(self.engine).read,
                lambda now: self._usage.show(now.lines),
                failed=lambda _: self._usage.show([Text("Not known.", "muted")]),
            )
        else:
            set_title(self._usage, "Capacity")
            known = plan.fit.verdict == "fits"
            self._usage.show(
                [Text("This plan leaves it as it is." if known else "Not known.", "muted")]
            )

    @property
    def _unchanged_hint(self) -> str:
        return f"{key_hint('preview.unchanged')} shows the unchanged too"

    def _show_titles(self) -> None:
        rollback = Text("on" if self._rollback else "off", "accent")
        on_failure = Text.assemble("rollback on failure: ", rollback) if self.can_rollback() else ""
        set_title(self._verdict, Text(f"Preview · {clean(self._title)}", "bold"), on_failure)
        notes = [self._unchanged_hint] * self._hide_unchanged
        notes += [f"/{self.filter_text}"] * bool(self.filter_text)
        tasks = self._plan and self._plan.action == "run"
        glyphs = "▸ run  · skip" if tasks else "+ create  ~ update  ± replace  - delete"
        legend = "  ".join(notes) or glyphs
        set_title(self._tree, "Changes", legend)
        self.update_footer()

    def on_row_list_highlighted(self) -> None:
        change = self._tree.changes.get(self._tree.selected or "")
        set_title(self._change, clean(change.resource) if change else "")
        lines = (
            plan_view.change_lines(change, self._plan, self._tree.host_names)
            if change and self._plan
            else ()
        )
        stored = plan_view.stored_value_diff(self._plan) if self._plan else ()
        self._change.show([*lines, *stored], from_top=True)
        if self._plan:
            self._landing.follow(self._plan, change.resource if change else None)
            if self._plan.fit.placements:
                self.update_footer()

    def on_row_list_chosen(self) -> None:
        self.zoom(self._change)

    def unzoom(self) -> bool:
        was = super().unzoom()
        if was:
            self.set_focus(self._tree)
        return was

    def filter_changed(self) -> None:
        words = self.filter_text.lower().split()

        def wanted(key: str) -> bool:
            change = self._tree.changes[key]
            text = " ".join((key, change.type, change.action, change.note, *change.effects)).lower()
            hidden = self._hide_unchanged and change.action == "keep"
            return not hidden and all(word in text for word in words)

        self._tree.filter_rows(wanted if words or self._hide_unchanged else None)
        self._tree.no_match = "" if words else f"Nothing changes. {self._unchanged_hint}."
        self._show_titles()

    def go_back(self) -> None:
        if not self._applying:
            super().go_back()

    def is_loading(self, action: Action | None) -> bool:
        # Until the verdict arrives, the key that applies is bound to nothing.
        return self._checking and (action is None or action.id == "preview.force")

    def can_again(self) -> bool:
        return self._plan is not None and not self._applying

    def can_apply(self) -> bool:
        return bool(self.can_again() and self._plan and not self._plan.verdict_pending)

    def suggests_apply(self) -> bool:
        """Keep the key out of the footer where it would only say why it cannot apply."""
        return bool(self._plan and not self._plan.refusals and self._plan.fit.verdict != "no-fit")

    suggests_rollback = suggests_apply

    def can_force(self) -> bool:
        return bool(self.can_again() and self._plan and self._plan.fit.verdict == "no-fit")

    def can_rollback(self) -> bool:
        return bool(self._plan and self._plan.action in ("create", "update"))

    def _placed_server(self) -> tuple[str, str] | None:
        """Return the selected server, or else the one on the map, with its host or cell."""
        placements = self._plan.fit.placements if self._plan else {}
        paths = (self._tree.selected, self._landing.path) if self._tree.keys else ()
        for path in filter(None, paths):
            for provider, amounts in placements.get(path, {}).items():
                if "MEMORY_MB" in amounts:
                    return path, provider
        return None

    def can_host(self) -> bool:
        return self._placed_server() is not None

    def action_host(self) -> None:
        if placed := self._placed_server():
            path, provider = placed
            # Another tab may have previewed something else since.
            self.shell.previewed_plan = self._plan
            self.app.call_later(self.shell.show_provider, provider, planned_key(path))

    def can_room(self) -> bool:
        return bool(self._plan and self._plan.needs_room)

    def action_room(self) -> None:
        self.awaits_room = True
        self.app.call_later(self.shell.make_room_for, self._plan)

    def action_rollback(self) -> None:
        self._rollback, self._rollback_is_chosen = not self._rollback, True
        if self._plan:
            self._show_verdict(self._plan, self._status)
        self._show_titles()

    def can_message(self) -> bool:
        return bool(self.can_again() and self._plan and not self._plan.in_heat)

    def action_message(self, text: str) -> None:
        plan = self._plan
        assert plan

        def check(typed: str) -> None:
            self.ask_first(lambda: self.engine.audit.with_message(plan, typed).message, keep)

        def keep(message: str) -> None:
            self._message = message
            if self._plan:
                self._show_verdict(self._plan, self._status)

        if text:
            check(text)
        else:
            question = "Why is this change made? The history keeps the answer."
            Prompt("Message", question, value=clean(self._message_of(plan))).open(check)

    def action_unchanged(self) -> None:
        self._hide_unchanged = not self._hide_unchanged
        self.filter_changed()

    def action_force(self) -> None:
        self.action_apply(force=True)

    def action_apply(self, force: bool = False) -> None:
        """Apply the plan that is shown. Ask for the stack's name first if that is dangerous.

        If the key was typed before a verdict that has added to the plan, ask again.
        """
        plan, keys = self._plan, self.shell.key_queue
        assert plan and self._first_shown
        if keys.typed_at < self._shown_at:
            return  # The key was typed before this plan could be seen.
        if plan.verdict_pending:
            self.shell.show_toast("It cannot be applied before its verdict has arrived.", "warning")
            return
        unseen = keys.typed_at < self._complete_at and _differs(self._first_shown, plan)
        if unseen:
            keys.drop()  # Any answer that was typed ahead is to a question that has changed.
        apply = partial(self._apply, plan, force)
        lines = [Text(f"{plan_summary(plan)}.", "bold"), *plan_view.loss_lines(plan)]
        lines += [Text(plan.kind.plan_notice, "warn")] if plan.kind.plan_notice else []
        lines += [Text("If it fails, it is rolled back.")] * self._rollback
        shown = self._remedies.reword_plan(plan)
        if unseen:
            notice = Text("The verdict arrived after you pressed the key.", "warn")
            lines = [notice, Text(), *plan_view.verdict_lines(shown)]
        if plan.refusals:
            self.shell.show_error("\n".join(shown.refusals), "This plan cannot be applied")
        elif plan.fit.verdict == "no-fit" and not force:
            room = f"make room ({key_hint('preview.room')}), " * plan.needs_room
            ways = f"{room}go back and change it, or try it anyway ({key_hint('preview.force')})"
            lines = [*plan_view.obstacle_lines(plan), Text(), Text(f"Close this, then {ways}.")]
            Notice("✖ It does not fit, so it was not applied", lines, "bad").open()
        elif force or plan.loses_data or plan.action == "delete":
            lines += [Text("! it does not fit, and will probably fail part way", "bad")] * force
            lines += [Text(), Text.assemble("Type ", (plan.stack, "bold"), " to go on.")]
            Prompt(f"{self._title}?", lines, "bad", expected=plan.stack).open(lambda _: apply())
        elif unseen:
            Confirm(f"{self._title}?", lines, "warn").open(lambda _: apply())
        else:
            apply()

    def _apply(self, plan: Plan, force: bool) -> None:
        self._applying = True
        self._remedies.offer()
        self.update_footer()
        start = partial(
            self.engine.apply, plan, force=force, rollback=self._rollback, message=self._message
        )
        self.ask_first(start, self._started, failed=self._not_started)

    def _started(self, operation: Operation) -> None:
        self.shell.previewed_plan = None
        self.shell.track_operation(operation)
        self.app.call_later(self.shell.show_started, operation.stack, self._tab)

    def _not_started(self, error: Exception) -> None:
        self._applying = False
        if self._plan:
            self._show_verdict(self._plan, self._status)
        self.update_footer()
        self._report(error, "It was not applied")

    def _report(self, error: Exception, title: str) -> None:
        if isinstance(error, StalePlan):
            text = f"{error}\n\nNothing was changed. Make a new preview?"
            self.shell.key_queue.drop()
            Confirm("This plan is out of date", text, "warn").open(lambda _: self.action_again())
        else:
            self.shell.show_error(error, title)
