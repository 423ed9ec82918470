"""Measures stored periods, such as a cooldown, even across a jump of the system clock."""

import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from .values import Value


@cache
def _boot_id() -> str | None:
    """Return an id that changes each time the machine boots. Only Linux has one."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
    except OSError:
        return None


def start_period(seconds: float) -> dict[str, Value]:
    """Return a period that starts now, as plain data to store and pass to `seconds_left`."""
    return {"seconds": seconds, "time": time.time(), "boot": _boot_id(), "uptime": time.monotonic()}


def seconds_left(period: Mapping[str, Value] | None) -> float:
    """Return how many seconds remain of a period. This is never more than the period's length.

    The period ends when either the system clock says so, or the monotonic clock of the machine that
    started it. On another machine, a start that lies further in the future than the period is long
    must come from a wrong clock, and the period counts as over.
    """
    if not period:
        return 0
    seconds, elapsed = period["seconds"], time.time() - period["time"]
    if _boot_id() and period.get("boot") == _boot_id():
        elapsed = max(elapsed, time.monotonic() - period["uptime"])
    return float(seconds - max(elapsed, 0)) if abs(elapsed) < seconds else 0


def is_due_within(moment: float, seconds: float) -> bool:
    """Return whether the timestamp `moment` lies in the future, by at most `seconds`.

    A stored deadline that is further off than it could have been set comes from a wrong clock.
    """
    return 0 < moment - time.time() <= seconds
