"""The key that carries out the migrations of a plan on the local cloud."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from stackview import engine
from stackview.engine import counted

from ...actions import Action, declare
from ...tabs import TABS
from ...wording import clean, format_place
from ..dialogs import Confirm
from ..page import Page
from .questions import Questions

if TYPE_CHECKING:
    from stackview.engine import Move, MovePlan, Plan

    from ...app import Stackview


class ConfirmMigrations(Confirm):
    """Lists the migrations that are about to be made, and asks whether to make them."""

    def __init__(self, moves: Sequence[Move], is_partial: bool) -> None:
        lines = []
        for move in moves:
            source, target = (format_place(at.host, at.cells) for at in (move.before, move.after))
            lines.append(Text.assemble((clean(move.name), "bold"), clean(f"  {source} → {target}")))
            if move.cold:
                lines.append(Text(clean(f"  ! it is stopped meanwhile, as {move.cold}"), "warn"))
            lines += [Text(clean(f"  ? {reason}"), "warn") for reason in move.after.unknown]
        lines += [Text("! Some guests found no place, and stay.", "warn")] * is_partial
        lines += [Text(), Text("This changes only the local cloud, which is simulated.", "muted")]
        super().__init__(f"Migrate {_guests(moves)}?", lines, "warn")


def _guests(moves: Sequence[Move]) -> str:
    return counted(len({move.consumer for move in moves}), "guest")


class MigrateKey:
    """Makes the migrations of the plan that is shown, once the operator has confirmed them.

    It is not offered on a real cloud, whose migrations are saved as a script instead.
    """

    ACTIONS = declare(
        "capacity",
        Action("migrate", "a", "migrate", "Make the migrations on the local cloud", 0, "migrate"),
    )

    def __init__(self, page: Page, questions: Questions) -> None:
        self._page, self._questions = page, questions

    def can_migrate(self) -> bool:
        plan = self._questions.pane.answer.plan
        return (
            bool(plan and engine.server_moves(plan.moves))
            and not self._page.engine.capacity.is_remote
        )

    def action_migrate(self) -> None:
        answer = self._questions.pane.answer
        span = next(row.span for row in answer.entries if row.span)
        moves = engine.server_moves(span.plan.moves)

        def migrate(_: bool) -> None:
            self._page.ask_first(
                partial(self._page.engine.migrate, span.view, moves),
                lambda _: self._migrated(span.plan, moves),
                failed=lambda error: self._page.shell.show_error(error, "Nothing was migrated"),
            )

        ConfirmMigrations(moves, answer.is_partial).open(migrate)

    def _migrated(self, plan: MovePlan, moves: Sequence[Move]) -> None:
        """Close the plan and, if it has made room for a preview, go back to that preview."""
        app = self._page.shell
        app.show_toast(f"Migrated {_guests(moves)}.")
        self._questions.close()
        if plan.boots and (tab := next(iter(previews_awaiting_room(app)), None)):
            app.call_later(app.show_tab, tab)


def previews_awaiting_room(app: Stackview) -> dict[str, Plan]:
    """Return, by the name of its tab, the plan of each preview that was left to make room."""
    from ..preview import PreviewPage

    return {
        tab.name: page.plan
        for tab in TABS
        for page in app.screens_of(tab.name)
        if isinstance(page, PreviewPage) and page.awaits_room and page.plan
    }
