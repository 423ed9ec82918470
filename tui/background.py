"""Calls to the engine, kept off the screen's event loop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from textual.dom import DOMNode

from .typing_ahead import Hold

_Result = TypeVar("_Result")


@dataclass(frozen=True, slots=True)
class _Job:
    work: Callable[[], Any]
    then: Callable[[Any], object] | None
    failed: Callable[[Exception], object]


class Background:
    """A thread does the work, and a message to `owner` brings back its outcome."""

    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        # By lane that is in use: the job that goes next.
        self._lanes: dict[str, _Job | None] = {}

    def run(
        self,
        work: Callable[[], _Result],
        then: Callable[[_Result], object] | None,
        failed: Callable[[Exception], object],
        lane: str | None = None,
    ) -> None:
        job = _Job(work, then, failed)
        if lane is not None and lane in self._lanes:
            self._lanes[lane] = job
            return
        if lane is not None:
            self._lanes[lane] = None
        # A call that hangs must not keep the program from ending.
        threading.Thread(target=self._work, args=(job, lane), daemon=True).start()

    def run_holding(
        self,
        hold: Hold,
        work: Callable[[], _Result],
        then: Callable[[_Result], object],
        failed: Callable[[Exception], object],
    ) -> None:
        """As `run`, and keys wait until the outcome has been shown."""
        release = hold.begin()

        def ending(outcome: Callable[[Any], object], value: object) -> None:
            outcome(value)
            release()

        self.run(work, partial(ending, then), partial(ending, failed))

    def _work(self, job: _Job, lane: str | None) -> None:
        try:
            result = job.work()
            outcome = partial(job.then, result) if job.then else None
        except Exception as error:
            outcome = partial(job.failed, error)
        try:
            self._owner.call_later(self._deliver, outcome, lane)
        except RuntimeError:
            return  # The event loop has ended.

    def _deliver(self, outcome: Callable[[], object] | None, lane: str | None) -> None:
        if lane is not None and (waiting := self._lanes.pop(lane)):
            self.run(waiting.work, waiting.then, waiting.failed, lane)
        if outcome and self._owner.is_attached and self._owner.app.is_running:
            outcome()
