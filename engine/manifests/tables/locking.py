"""Locks and extends the files that tasks write, so that none is left or read half-written."""

import fcntl
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ...model.atomic_write import write_atomically
from ..errors import TaskFailed

_PRIVATE = 0o600
_LOCK_POLL_SECONDS = 0.005
# A kill could cut a longer write short, so more than this is added by replacing the file.
_LONGEST_IN_PLACE = 2**16


@contextmanager
def write_lock(path: Path, check: Callable[[], None]) -> Iterator[None]:
    """Keep other tasks, in any process, from writing the file. `check` raises to stop waiting.

    The lock is on the file itself or, until there is one, on its folder, so no lock file is left.
    An OSError from the body fails the task.
    """
    try:
        path = Path(os.path.realpath(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        while True:
            with ExitStack() as opened:
                exists = path.exists()
                if exists and not (path.is_file() and os.access(path, os.W_OK)):
                    raise TaskFailed(f"cannot write {path}: it is read-only, or not a plain file")
                held = os.open(path, os.O_WRONLY) if exists else os.open(path.parent, os.O_RDONLY)
                opened.callback(os.close, held)
                _lock(held, fcntl.LOCK_EX, check)
                # The writer before this one may have created or replaced the file.
                now = path if path.exists() else path.parent
                if os.path.samestat(os.fstat(held), now.stat()):
                    yield
                    return
    except OSError as error:
        raise TaskFailed(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def read_lock(path: Path, check: Callable[[], None]) -> Iterator[None]:
    """Wait for any task that is adding to the file, so that half of a row is never read."""
    with ExitStack() as opened:
        with suppress(OSError):  # Reading it will report the cause.
            if path.is_file():
                _lock(opened.enter_context(path.open("rb")).fileno(), fcntl.LOCK_SH, check)
        yield


def _lock(descriptor: int, kind: int, check: Callable[[], None]) -> None:
    while True:
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        check()
        time.sleep(_LOCK_POLL_SECONDS)


def extend_file(path: Path, old: bytes, new: bytes, private: bool) -> None:
    """Change a file's content from `old` to `new`. Call it within `write_lock`.

    A short addition is written in place, which keeps the lines that other programs add with `>>`.
    """
    added = new[len(old) :]
    in_place = old and new.startswith(old) and len(added) <= _LONGEST_IN_PLACE
    # A secret is never added to a readable file, which somebody else may have open already.
    if not in_place or (private and stat.S_IMODE(path.stat().st_mode) != _PRIVATE):
        return write_atomically(path, new, replace=True, private=private)
    with path.open("ab", buffering=0) as stream:
        done = 0
        try:
            while done < len(added):
                done += stream.write(added[done:])
            os.fsync(stream.fileno())
        except OSError:
            if done:
                stream.truncate(stream.tell() - done)
            raise
    return None
