"""The keys that ask about draining, losing and emptying hosts, and those that act on a plan."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from stackview.engine import Refused, host_sets

from ...actions import Action, declare
from ..page import Page
from . import plan_answers, resilience_answer
from .export import save_moves
from .fleet_pane import FleetPane
from .questions import Questions
from .searches import LongQuestion

if TYPE_CHECKING:
    from stackview.engine import Plan


@dataclass(slots=True)
class _Words:
    """What follows a command such as `:drain rack-1 --keep shop`."""

    places: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    time_limit: str = ""
    batch_size: int | None = None


def _parse(typed: str, *allowed: str) -> _Words:
    """Read a command's words, or raise `Refused`. `allowed` has `PLACE` and further options."""
    try:
        words, found = iter(shlex.split(typed)), _Words()
    except ValueError:
        raise Refused("a quote is not closed") from None
    for word in words:
        option, _, value = word.partition("=")
        if not word.startswith("--") and "PLACE" in allowed:
            found.places.append(word)
        elif option not in (options := ("--keep", "--time-limit", *allowed[1:])):
            raise Refused(f"'{word}' is none of {', '.join(options)}")
        elif not (value := value or next(words, "")):
            raise Refused(f"{option} needs a value")
        elif option == "--keep":
            found.keep.append(value)
        elif option == "--time-limit":
            found.time_limit = value
        elif value.isdecimal() and len(value) < 10 and int(value):
            found.batch_size = int(value)
        else:
            raise Refused(f"{option} takes a number of hosts above 0")
    return found


class UpkeepQuestions:
    """Asks the questions that may take long: a drain, its batches, resilience and consolidation."""

    ACTIONS = declare(
        "capacity",
        Action(
            *("drain", "w", "drain?", "Plan emptying this host, or those marked"),
            *(3, "drain", "[PLACE]"),
        ),
        Action(
            *(
                "rolling",
                "W",
                "rolling drain",
                "Plan draining many hosts in batches",
            ),
            *(11, "rolling-drain", "[PLACE]"),
        ),
        Action(
            *("resilience", "R", "resilience", "Test losing each host, aggregate or zone"),
            *(7, "resilience", "[PLACE]"),
        ),
        Action(
            *("consolidate", "C", "consolidate", "Find the most hosts that can be emptied"),
            *(10, "consolidate", "[--keep NAME]"),
        ),
    )

    def __init__(self, page: Page, fleet: FleetPane, questions: Questions) -> None:
        self._page, self._fleet, self._questions = page, fleet, questions

    def _ask(
        self, title: str, typed: str, allowed: str, search: Callable[[_Words], LongQuestion]
    ) -> None:
        """Open a question. If it takes places and names none, it follows the marked hosts."""
        try:
            words = _parse(typed, *allowed.split())
        except Refused as error:
            self._page.shell.show_error(error)
            return

        def about(hosts: list[str]) -> LongQuestion:
            return search(replace(words, places=hosts))

        if words.places or not allowed:
            self._questions.open(search(words), title, "consumers")
        else:
            self._questions.open(about(self._fleet.marked_hosts), title, "consumers", about)

    def complete_drain(self) -> list[str]:
        places = host_sets(self._fleet.display.view.fleet) if self._fleet.display else []
        return [shlex.quote(place.name) for place in reversed(places)]

    complete_rolling = complete_resilience = complete_drain

    def can_drain(self) -> bool:
        return self._fleet.selected is not None

    def action_drain(self, typed: str) -> None:
        selected = [self._fleet.selected.root] if self._fleet.selected else []

        def search(words: _Words) -> LongQuestion:
            work = partial(plan_answers.drain, words.places or selected, words.keep)
            return LongQuestion(work, words.time_limit)

        self._ask("What if", typed, "PLACE", search)

    def action_rolling(self, typed: str) -> None:
        def search(words: _Words) -> LongQuestion:
            work = partial(plan_answers.rolling, words.places, words.keep, words.batch_size)
            return LongQuestion(work, words.time_limit)

        self._ask("Rolling drain", typed, "PLACE --batch-size", search)

    def action_resilience(self, typed: str) -> None:
        capacity = self._page.engine.capacity

        def search(words: _Words) -> LongQuestion:
            work = partial(resilience_answer.resilience, capacity, words.places, words.keep)
            return LongQuestion(work, words.time_limit)

        self._ask(resilience_answer.TITLE, typed, "PLACE", search)

    def action_consolidate(self, typed: str) -> None:
        def search(words: _Words) -> LongQuestion:
            return LongQuestion(partial(plan_answers.consolidate, words.keep), words.time_limit)

        self._ask("Consolidate", typed, "", search)

    def make_room_for(self, plan: Plan) -> None:
        """Look for what to migrate or add, so that the servers of a preview fit."""
        self._questions.host.close()
        search = LongQuestion(
            partial(plan_answers.room_for_preview, self._page.engine.capacity, plan)
        )
        self._questions.open(search, "Room", "consumers")


class PlanKeys:
    """Stops a search, steps through the plan that it found, and saves that plan's moves."""

    ACTIONS = declare(
        "capacity",
        Action("stop", "x", "stop", "Stop the search, and show the best so far", 0, "stop"),
        Action("next_step", "n", "next step", "Draw the plan's next step on the bars", 0),
        Action("previous_step", "N", "previous step", "Draw the plan's previous step", 4),
        Action("before", "b", "before/after", "Draw the fleet before this step, or after", 0),
        Action(
            *("save", "M", "save migrations", "Save the migrations as CSV or a script"),
            *(0, "save-migrations", "FILE"),
        ),
    )

    def __init__(self, page: Page, fleet: FleetPane, questions: Questions) -> None:
        self._page, self._fleet, self._questions = page, fleet, questions
        self._pane = questions.pane

    def can_stop(self) -> bool:
        return bool(self._questions.search and self._questions.search.is_running)

    def action_stop(self) -> None:
        if search := self._questions.search:
            search.cancel()

    def can_next_step(self) -> bool:
        return bool(self._pane.answer.plan and self._pane.answer.plan.steps)

    can_previous_step = can_before = can_next_step

    def action_next_step(self) -> None:
        self._pane.rows.move_to(self._pane.rows.cursor + 1)

    def action_previous_step(self) -> None:
        self._pane.rows.move_to(self._pane.rows.cursor - 1)

    def action_before(self) -> None:
        if (row := self._pane.selected) and (span := row.span):
            start = span.start if span.stop > span.start else 0
            label = f"before step {start + 1:,}" if start else "before the plan"
            before = replace(span, start=start, stop=start, label=label)
            self._fleet.show_span(before if self._fleet.span is span else span)

    def can_save(self) -> bool:
        return bool(self._pane.answer.plan and self._pane.answer.plan.moves)

    def action_save(self, name: str) -> None:
        if (answer := self._pane.answer).plan:
            save_moves(self._page, answer.plan.moves, answer.batches, name, answer.is_partial)
