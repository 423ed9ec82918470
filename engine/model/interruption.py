"""Stops a plan or a dry run whose result is no longer wanted, so that it frees the processor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class NoLongerWanted(Exception):
    """The work was stopped, because nobody waits for its result."""


_is_wanted: ContextVar[Callable[[], bool] | None] = ContextVar("is_wanted", default=None)


@contextmanager
def only_while(is_wanted: Callable[[], bool]) -> Iterator[None]:
    """Let `stop_if_unwanted` end a block. Use it only for work that writes nothing."""
    token = _is_wanted.set(is_wanted)
    try:
        yield
    finally:
        _is_wanted.reset(token)


def stop_if_unwanted() -> None:
    """Raise `NoLongerWanted` inside an `only_while` block whose condition has become false."""
    if (is_wanted := _is_wanted.get()) and not is_wanted():
        raise NoLongerWanted
