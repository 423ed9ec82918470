"""Calls to the engine, kept off the screen's event loop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from textual.dom import DOMNode

from .type_ahead import KeyBlocker

_Result = TypeVar("_Result")


@dataclass(frozen=True, slots=True)
class _Call:
    work: Callable[[], Any]
    then: Callable[[Any], object] | None
    failed: Callable[[Exception], object]


class JobRunner:
    """A thread does the work, and a message to `owner` brings back its outcome."""

    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        # By lane that is in use: the job that goes next.
        self._lanes: dict[str, _Call | None] = {}

    def run(
        self,
        work: Callable[[], _Result],
        then: Callable[[_Result], object] | None,
        failed: Callable[[Exception], object],
        queue: str | None = None,
    ) -> None:
        job = _Call(work, then, failed)
        if queue is not None and queue in self._lanes:
            self._lanes[queue] = job
            return
        if queue is not None:
            self._lanes[queue] = None
        # A call that hangs must not keep the program from ending.
        threading.Thread(target=self._work, args=(job, queue), daemon=True).start()

    def run_holding(
        self,
        hold: KeyBlocker,
        work: Callable[[], _Result],
        then: Callable[[_Result], object],
        failed: Callable[[Exception], object],
    ) -> None:
        """As `run`, and keys wait until the outcome has been shown."""
        release = hold.block()

        def ending(outcome: Callable[[Any], object], value: object) -> None:
            outcome(value)
            release()

        self.run(work, partial(ending, then), partial(ending, failed))

    def _work(self, job: _Call, queue: str | None) -> None:
        try:
            result = job.work()
            outcome = partial(job.then, result) if job.then else None
        except Exception as error:
            outcome = partial(job.failed, error)
        try:
            self._owner.call_later(self._deliver, outcome, queue)
        except RuntimeError:
            return  # The event loop has ended.

    def _deliver(self, outcome: Callable[[], object] | None, queue: str | None) -> None:
        if queue is not None and (waiting := self._lanes.pop(queue)):
            self.run(waiting.work, waiting.then, waiting.failed, queue)
        if outcome and self._owner.is_attached and self._owner.app.is_running:
            outcome()
