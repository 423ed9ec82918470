"""Glyphs and short texts about a stack's status, for the list, the title and notices."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from stackview.engine import StackSummary

from . import render
from .stack_reader import is_live
from .wording import clean, phase

QUEUED_GLYPH = "◌"
DRIFT_GLYPH = "~"


def has_only_drifted(stack: StackSummary) -> bool:
    """Say whether the stack has drifted, and no operation on it is running or has gone wrong."""
    is_well = phase(stack.status) == "complete" or stack.status == "CHECK_FAILED"
    return stack.drifted and is_well and not stack.interrupted


def stack_glyph(stack: StackSummary) -> Text:
    if has_only_drifted(stack):
        return Text(DRIFT_GLYPH, "warn")
    return Text(QUEUED_GLYPH, "warn") if stack.queued else render.status_glyph(stack.status)


def other_cloud(stack: StackSummary, current: str) -> str:
    """Return the name of the stack's cloud, unless that is the `current` one."""
    return clean(stack.cloud) if stack.kind.on_cloud and stack.cloud != current else ""


def other_user(stack: StackSummary) -> str:
    """Return who ran the stack's latest operation.

    Return an empty text if that was the current user, or if Heat owns the stack.
    """
    # The store is imported by now, but must not be before the first frame.
    from stackview.engine import current_operator

    own = stack.kind.remote or stack.latest.user == current_operator()
    return "" if own else clean(stack.latest.user)


def completion_notices(
    before: Sequence[StackSummary], now: Sequence[StackSummary]
) -> Iterator[tuple[str, bool]]:
    """Yield a message, and whether it failed, for each operation that ended between two reads."""
    was = {stack.id: stack for stack in before if is_live(stack)}
    for stack in now:
        known, latest = was.pop(stack.id, None), stack.latest
        if known:
            ended = (known.latest.number, known.latest.running) != (latest.number, False)
        else:
            # Heat's stacks and deleted stacks may appear in the list without a new operation.
            ended = is_live(stack) and not stack.kind.remote
        if ended and not latest.running:
            words = f"{render.status_glyph(latest.status).plain} {stack.name}: {latest.status}"
            if who := other_user(stack):
                words += f", by {who}"
            if latest.failure and latest.failure.resource:
                words += f", at {latest.failure.resource}"
            yield words, latest.failure is not None
    for stack in was.values():
        yield f"{stack.name} no longer exists. :deleted lists it, with its history.", False
