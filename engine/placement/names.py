"""The names of the resource classes, traits and aggregates that have a meaning to stackview."""

import re

VCPU = "VCPU"
PCPU = "PCPU"
MEMORY = "MEMORY_MB"
DISK = "DISK_GB"
CELL_CLASSES = (VCPU, PCPU, MEMORY)

HUGE_PAGES = "CUSTOM_HUGE_PAGES_{}K"
"""The resource class that counts huge pages, to be formatted with their size in KiB."""

CELL_TRAIT = "HW_NUMA_ROOT"
SHARING_TRAIT = "MISC_SHARES_VIA_AGGREGATE"
DISABLED_TRAIT = "COMPUTE_STATUS_DISABLED"
THREADS_TRAIT = "HW_CPU_HYPERTHREADING"
VOLUME_TRAIT = "CUSTOM_VOLUME_STORAGE"

ZONE_PREFIX = "zone:"
DEFAULT_ZONE = "nova"

_POOL_CLASS = re.compile(HUGE_PAGES.format("([1-9][0-9]{0,11})"))


def page_size_of(resource_class: str) -> int:
    """Return the size in KiB of the huge pages that a resource class counts, or 0."""
    return int(match[1]) if (match := _POOL_CLASS.fullmatch(resource_class)) else 0
