"""Sets of CPUs as bit masks, and their text form, such as `0-3,^2,8`."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from . import limits

CpuMask: TypeAlias = int
"""A set of CPUs, in which bit N stands for CPU N."""

HOST_CPUS = 8192
"""The most CPUs that Linux supports. A mask grows with its highest number, so that is limited."""

_CPU_RANGE = re.compile(r"(\^?)\s*([0-9]{1,5})(?:\s*-\s*([0-9]{1,5}))?")
_RUN_OF_BITS = re.compile("1+")


def cpu_mask(cpus: Iterable[int]) -> CpuMask:
    """Return the mask of these CPUs, or raise `ValueError` for a number that no host has."""
    mask = 0
    for cpu in cpus:
        if not 0 <= cpu < HOST_CPUS:
            raise ValueError(f"a host's CPUs are numbered from 0 to {HOST_CPUS - 1} at most")
        mask |= 1 << cpu
    return mask


def cpu_numbers(mask: CpuMask) -> list[int]:
    """Return the CPUs of a mask, lowest first."""
    numbers = []
    while mask:
        numbers.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return numbers


def format_cpus(mask: CpuMask) -> str:
    """Format a set of CPUs, such as `0-3,8`."""
    runs = (run.span() for run in _RUN_OF_BITS.finditer(f"{mask:b}"[::-1]))
    return ",".join(f"{start}-{end - 1}" if end - start > 1 else str(start) for start, end in runs)


def parse_cpu_set(text: str) -> set[int] | None:
    """Return the CPU numbers of a list such as `0-3,^2,8`, or None if the list is invalid."""
    chosen: set[int] = set()
    dropped: set[int] = set()
    listed = 0
    for part in filter(None, map(str.strip, text.split(","))):
        match = _CPU_RANGE.fullmatch(part)
        if not match or int(match[2]) > int(match[3] or match[2]):
            return None
        cpus = range(int(match[2]), int(match[3] or match[2]) + 1)
        listed += len(cpus)
        if listed > limits.CPUS:
            return None
        (dropped if match[1] else chosen).update(cpus)
    return chosen - dropped
