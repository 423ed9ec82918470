"""Periods that are stored, such as a cooldown, and that outlast a jump of the system clock."""

import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from .values import Value


@cache
def _boot_id() -> str | None:
    """Identifies this run of the machine. Only Linux has one."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
    except OSError:
        return None


def start_period(seconds: float) -> dict[str, Value]:
    """A period that starts now, as plain data for `seconds_left`."""
    return {"seconds": seconds, "time": time.time(), "boot": _boot_id(), "uptime": time.monotonic()}


def seconds_left(period: Mapping[str, Value] | None) -> float:
    """What is left of a period. It is never more than the period's length.

    The period ends when the system clock says so, or the monotonic clock of the machine that
    started it. On another machine, a start that lies further in the future than the period is long
    was read from a wrong clock, and the period counts as over.
    """
    if not period:
        return 0
    seconds, elapsed = period["seconds"], time.time() - period["time"]
    if _boot_id() and period.get("boot") == _boot_id():
        elapsed = max(elapsed, time.monotonic() - period["uptime"])
    return float(seconds - max(elapsed, 0)) if abs(elapsed) < seconds else 0


def is_due_within(moment: float, seconds: float) -> bool:
    """Whether a stored moment is still to come, and no further off than it could have been set."""
    return 0 < moment - time.time() <= seconds
