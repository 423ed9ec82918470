"""Ends the app in good order when a signal arrives or the terminal is closed."""

import os
import select
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING

from stackview.engine import StackviewError

from .job_control import is_in_background

if TYPE_CHECKING:
    from .app import Stackview

_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


@contextmanager
def graceful_shutdown(app: "Stackview") -> Iterator[None]:
    """Handle signals and the loss of the terminal while the app runs.

    As with a command, a signal cancels this window's operations, and a lost terminal lets them
    finish. Once they have ended and the terminal is restored, the signal has its usual effect.
    """
    # A signal handler must take no lock, but it may put to a SimpleQueue. None means a hangup.
    requests: SimpleQueue[int | None] = SimpleQueue()
    received: list[int] = []
    terminal_gone, operations_ended = threading.Event(), threading.Event()
    # A signal that is ignored, as under `nohup`, stays ignored.
    before = {n: was for n in _SIGNALS if (was := signal.getsignal(n)) != signal.SIG_IGN}

    def restore_handlers() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received.pop())

    def handle(number: int, _: object) -> None:
        received[:] = received or [number]
        requests.put(number)
        if operations_ended.is_set():
            restore_handlers()

    def watch_terminal() -> None:
        _wait_for_hangup()
        terminal_gone.set()
        requests.put(None)

    def wait_for_operations() -> None:
        request = requests.get()
        while running := app.running_operations:
            for operation in running if request else ():
                with suppress(StackviewError):
                    operation.cancel()
            running[0].wait(0.1)
            request = None if requests.empty() else requests.get()
        operations_ended.set()
        # After ctrl+z the terminal is restored already, and the app takes no messages.
        if not (terminal_gone.is_set() or is_in_background()):
            app.call_later(app.exit)
            terminal_gone.wait()
        # Textual may be stuck in a write that nobody will take, and so cannot be asked to leave.
        # A signal that comes just as a thread begins to wait does not wake it, so it is repeated.
        while signal.getsignal(signal.SIGTERM) is handle:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
            time.sleep(0.2)

    for number in before:
        signal.signal(number, handle)
    for job in (watch_terminal, wait_for_operations):
        threading.Thread(target=job, daemon=True).start()
    try:
        yield
    finally:
        restore_handlers()


def _wait_for_hangup() -> None:
    """Block until the terminal is closed, then point the standard streams away from it."""
    terminal = select.poll()
    terminal.register(0, select.POLLHUP)
    terminal.poll()
    # Otherwise Textual would spin, reading the end of its input again and again.
    os.dup2(os.pipe()[0], 0)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
