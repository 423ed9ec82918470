"""A signal or a closed terminal, while the screen is open."""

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

if TYPE_CHECKING:
    from .app import Stackview

_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


@contextmanager
def graceful_shutdown(app: "Stackview") -> Iterator[None]:
    """As with a command, a signal cancels this window's operations and a lost terminal does not.

    Once they have ended and the terminal is restored, the signal does what it would have done.
    """
    # A handler may take no lock, but it may put to this kind of queue.
    wishes: SimpleQueue[int | None] = SimpleQueue()
    received: list[int] = []
    gone, ended = threading.Event(), threading.Event()
    # What `nohup` has set stays.
    before = {n: was for n in _SIGNALS if (was := signal.getsignal(n)) != signal.SIG_IGN}

    def stand_down() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received.pop())

    def handle(number: int, _: object) -> None:
        received[:] = received or [number]
        wishes.put(number)
        if ended.is_set():
            stand_down()

    def watch_terminal() -> None:
        _wait_for_hangup()
        gone.set()
        wishes.put(None)

    def attend() -> None:
        wish = wishes.get()
        while running := app.running_operations:
            for operation in running if wish else ():
                with suppress(StackviewError):
                    operation.cancel()
            running[0].wait(0.1)
            wish = None if wishes.empty() else wishes.get()
        ended.set()
        if not gone.is_set():
            app.call_later(app.exit)
            gone.wait()
        # Textual may be stuck in a write that nobody will take, and so cannot be asked to leave.
        # A signal that comes just as a thread begins to wait does not wake it, so it is repeated.
        while signal.getsignal(signal.SIGTERM) is handle:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
            time.sleep(0.2)

    for number in before:
        signal.signal(number, handle)
    for job in (watch_terminal, attend):
        threading.Thread(target=job, daemon=True).start()
    try:
        yield
    finally:
        stand_down()


def _wait_for_hangup() -> None:
    terminal = select.poll()
    terminal.register(0, select.POLLHUP)
    terminal.poll()
    # Textual would read the end of its input again and again, with all of a processor.
    os.dup2(os.pipe()[0], 0)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
