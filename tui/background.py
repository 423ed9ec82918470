"""Runs blocking calls, such as the engine's, on threads, so that the screen keeps answering."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from textual.dom import DOMNode

from .import_lock import serialize_imports
from .type_ahead import KeyBlocker

if TYPE_CHECKING:
    from .app import Stackview

_Result = TypeVar("_Result")


class JobRunner:
    """Runs calls on threads, and hands their results back through `owner`'s message queue.

    A result is dropped if `owner` has been removed or the app has closed meanwhile.
    """

    def __init__(self, owner: DOMNode, app: "Stackview") -> None:
        serialize_imports()
        self._owner, self.app = owner, app
        self.hold = KeyBlocker(app)
        # For each queue that has a job running: the thread that is to start next, if any.
        self._queues: dict[str, threading.Thread | None] = {}

    def ask(
        self,
        work: Callable[[], _Result],
        then: Callable[[_Result], object] = lambda _: None,
        *,
        failed: Callable[[Exception], object] | None = None,
        queue: str | None = None,
    ) -> None:
        """Run `work` on a thread, then call `then` with its result on the screen's event loop.

        If `work` raises, `failed` gets the error; by default it is shown in a dialog. Jobs with
        the same `queue` run one at a time, and a new job replaces one that is still waiting.
        """

        def run() -> None:
            try:
                callback = partial(then, work())
            except Exception as error:
                callback = partial(failed or self.app.show_error, error)
            with suppress(RuntimeError):  # The event loop has ended.
                self._owner.call_later(self._deliver, callback, queue)

        # The thread is a daemon, so that a call that hangs cannot keep the program from ending.
        thread = threading.Thread(target=run, daemon=True)
        if queue in self._queues:
            self._queues[queue] = thread
            return
        if queue is not None:
            self._queues[queue] = None
        thread.start()

    def ask_first(
        self,
        work: Callable[[], _Result],
        then: Callable[[_Result], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run `work` as `ask` does, and make keys wait until its result has been handled.

        Use this when `then` opens the dialog or page that the next keys are meant for.
        """
        release = self.hold.block()

        def finish(callback: Callable[[Any], object], value: object) -> None:
            callback(value)
            release()

        on_error = partial(finish, failed or self.app.show_error)
        self.ask(work, partial(finish, then), failed=on_error)

    def _deliver(self, callback: Callable[[], object], queue: str | None) -> None:
        if queue is not None and (waiting := self._queues.pop(queue)):
            self._queues[queue] = None
            waiting.start()
        if self._owner.is_attached and self.app.is_running:
            callback()
