"""Working out a guest's own NUMA topology from its flavor and image, by Nova's rules."""

import re
from dataclasses import dataclass
from itertools import count, takewhile
from typing import NamedTuple

from ..model.cpu_sets import parse_cpu_set
from .guest_settings import GuestSettings
from .names import PCPU, THREADS_TRAIT, VCPU
from .search import MAX_GROUPS

_PAGE_SIZE = re.compile(r"([0-9]{1,12})(?:([KMGT])i?B)?")
_KIB_PER_UNIT = {None: 1, "K": 1, "M": 1024, "G": 1024**2, "T": 1024**3}
_STRICTNESS = ("shared", "mixed", "dedicated")
_Node = tuple[set[int], int]
"""The CPUs and the memory of one of a guest's cells."""


class GuestCell(NamedTuple):
    """What one of a guest's cells needs of the host's cell that it goes on."""

    shared: int
    pinned: int
    memory: int
    pages: int | str = 0
    """A page size in KiB, or `small`, `large` or `any`. It is 0 if none is asked for."""
    emulator: int = 0
    """How many more CPUs are pinned, for the guest's emulator threads."""


@dataclass(frozen=True, slots=True)
class GuestTopology:
    """A guest's cells, each of which needs a different cell of one host."""

    cells: tuple[GuestCell, ...]
    cpu_policy: str = "shared"
    thread_policy: str | None = None

    @property
    def needs_whole_cores(self) -> bool:
        """Whether it matters to the guest which cores the free CPUs are on."""
        return self.thread_policy in ("isolate", "require")


def read_topology(settings: GuestSettings) -> GuestTopology | None:
    """Return a guest's topology, or None if it may float over the whole host."""
    policy = _cpu_policy(settings)
    threads, pinned = _thread_policy(settings), _pinned_cpus(settings, policy)
    emulator, pages, cells = _emulator_cpus(settings), _pages(settings), _cell_count(settings)
    if policy == "shared" and (threads or emulator):
        what = "hw:emulator_threads_policy=isolate" if emulator else "hw:cpu_thread_policy"
        if not emulator and THREADS_TRAIT in settings.traits[""]:
            what = f"trait:{THREADS_TRAIT}"
        settings.refusals.append(f"{what} needs hw:cpu_policy=dedicated")
    if settings.switched_on("hw:locked_memory") and not pages:
        settings.refusals.append("hw:locked_memory needs hw:mem_page_size")
    if not (cells or pages or policy != "shared" or settings.specs.get("hw:pmem")):
        return None
    nodes = _listed_nodes(settings, cells or 1) or _even_nodes(settings, cells or 1)
    found = [GuestCell(len(cpus - pinned), len(cpus & pinned), mib, pages) for cpus, mib in nodes]
    found[0] = found[0]._replace(emulator=emulator)
    return GuestTopology(tuple(found), policy, threads)


def _emulator_cpus(settings: GuestSettings) -> int:
    return int(settings.specs.get("hw:emulator_threads_policy") == "isolate")


def _cpu_policy(settings: GuestSettings) -> str:
    """Return the CPU policy. An image may ask for less pinning than its flavor, but not more."""
    key = "hw:cpu_policy"
    own, theirs = settings.specs.get(key), settings.from_image(key)
    if own and own in _STRICTNESS and theirs in _STRICTNESS[_STRICTNESS.index(own) + 1 :]:
        settings.conflict(key)
    shared, dedicated = settings.override(VCPU), settings.override(PCPU)
    wanted = settings.flavor.vcpus + _emulator_cpus(settings)
    if ((own or theirs) and (shared or dedicated)) or (shared and dedicated):
        settings.problems.append("use only one of hw:cpu_policy, resources:VCPU and resources:PCPU")
    elif dedicated and dedicated != wanted:
        settings.problems.append(f"resources:PCPU must be {wanted} here, not {dedicated}")
    return "dedicated" if dedicated else own or theirs or "shared"


def stated_thread_policy(settings: GuestSettings) -> str | None:
    """Return the thread policy that the flavor or else the image names."""
    return settings.specs.get("hw:cpu_thread_policy") or settings.from_image("hw:cpu_thread_policy")


def _thread_policy(settings: GuestSettings) -> str | None:
    """Return the thread policy, which the trait for hardware threads may also imply."""
    key, policy = "hw:cpu_thread_policy", stated_thread_policy(settings)
    if policy != "prefer" and settings.from_image(key) not in (None, policy):
        settings.conflict(key)
    rule = settings.traits[""].get(THREADS_TRAIT)
    if policy and rule:
        settings.problems.append(f"use only one of {key} and trait:{THREADS_TRAIT}")
    return {"required": "require", "forbidden": "isolate"}.get(rule or "", policy)


def _masked(settings: GuestSettings, mask: str) -> set[int]:
    """Return the guest's CPUs that a mask names. One that starts with `^` names all the others."""
    every = f"0-{settings.flavor.vcpus - 1}"
    return parse_cpu_set(f"{every},{mask}" if mask.startswith("^") else mask or every) or set()


def _pinned_cpus(settings: GuestSettings, policy: str) -> set[int]:
    """Return the guest's CPUs that each get a host CPU to themselves."""
    specs, every = settings.specs, set(range(settings.flavor.vcpus))
    mask, realtime = specs.get("hw:cpu_dedicated_mask"), set[int]()
    if settings.switched_on("hw:cpu_realtime"):
        key = "hw:cpu_realtime_mask"
        realtime = _masked(settings, settings.from_image(key) or specs.get(key, ""))
        spare = realtime < every or (realtime == every and "hw:emulator_threads_policy" in specs)
        if policy == "shared":
            settings.refusals.append("hw:cpu_realtime needs hw:cpu_policy=dedicated")
        elif not (realtime and spare):
            settings.refusals.append(
                f"hw:cpu_realtime needs an {key} that names some of the guest's CPUs; "
                "to name all, it also needs hw:emulator_threads_policy"
            )
    if policy != "mixed":
        if mask:
            found = settings.problems if "hw:cpu_policy" in specs else settings.refusals
            found.append("hw:cpu_dedicated_mask needs hw:cpu_policy=mixed")
        return every if policy == "dedicated" else set()
    if mask and realtime:
        settings.refusals.append("use only one of hw:cpu_dedicated_mask and hw:cpu_realtime")
    pinned = _masked(settings, mask) if mask else realtime
    if not realtime and not (pinned and pinned < every):
        found = settings.refusals if "hw:cpu_realtime_mask" in specs else settings.problems
        found.append(
            "hw:cpu_policy=mixed needs an hw:cpu_dedicated_mask that names some of the CPUs "
            f"0-{len(every) - 1}, but not all"
        )
    return pinned


def _pages(settings: GuestSettings) -> int | str:
    """Return the page size. An image may name one only where its flavor leaves the choice open."""
    key = "hw:mem_page_size"
    own, theirs = settings.specs.get(key), settings.from_image(key)
    if theirs and own not in ("large", "any"):
        settings.conflict(key)
    size = theirs or own
    if size is None or size in ("small", "large", "any"):
        return size or 0
    if (match := _PAGE_SIZE.fullmatch(size)) and int(match[1]):
        return int(match[1]) * _KIB_PER_UNIT[match[2]]
    settings.problems.append(f"{key} must be small, large, any or a size such as 2MB, not '{size}'")
    return 0


def _cell_count(settings: GuestSettings) -> int:
    key = "hw:numa_nodes"
    own, theirs = settings.specs.get(key), settings.from_image(key)
    if own and theirs:
        settings.conflict(key)
    given = theirs if own is None else own
    cells = 0 if given is None else settings.integer(key, given, least=1)
    if cells > MAX_GROUPS:
        settings.problems.append(f"{key} may be {MAX_GROUPS} at most")
        return 0
    return cells


def _even_nodes(settings: GuestSettings, cells: int) -> list[_Node]:
    """Divide the guest's CPUs and memory evenly over its cells."""
    vcpus, ram = settings.flavor.vcpus, settings.flavor.ram
    if not settings.problems and (vcpus % cells or ram % cells):
        settings.problems.append(
            f"{vcpus} CPUs and {ram} MiB do not divide evenly over hw:numa_nodes={cells}; "
            "set hw:numa_cpus.N and hw:numa_mem.N"
        )
    share = vcpus // cells
    return [(set(range(n * share, (n + 1) * share)), ram // cells) for n in range(cells)]


def _numbered_values(settings: GuestSettings, stem: str) -> list[str]:
    """Return the values of `STEM.0`, `STEM.1` and so on, from the flavor or else the image."""
    own, theirs = (
        [value or "" for value in takewhile(bool, (read(f"{stem}.{n}") for n in count()))]
        for read in (settings.specs.get, settings.from_image)
    )
    if own and theirs:
        settings.conflict(f"{stem}.0")
    return own or theirs


def _listed_nodes(settings: GuestSettings, cells: int) -> list[_Node]:
    """Return each cell's CPUs and memory from `hw:numa_cpus.N` and `hw:numa_mem.N`."""
    listed = {stem: _numbered_values(settings, stem) for stem in ("hw:numa_cpus", "hw:numa_mem")}
    if not any(listed.values()):
        return []
    problems, flavor = settings.problems, settings.flavor
    if uneven := {stem: len(values) for stem, values in listed.items() if len(values) != cells}:
        problems += (
            f"{stem}.{given} is missing"
            if given < cells
            else f"{stem}.{cells} names a cell beyond hw:numa_nodes"
            for stem, given in uneven.items()
        )
        return []
    nodes = []
    for number, (text, memory) in enumerate(zip(*listed.values(), strict=True)):
        if not (cpus := parse_cpu_set(text)):
            problems.append(f"hw:numa_cpus.{number} must list CPUs as in 0-3,6, not '{text}'")
        nodes.append((cpus or set(), settings.integer(f"hw:numa_mem.{number}", memory, least=1)))
    if sorted(cpu for cpus, _ in nodes for cpu in cpus) != list(range(flavor.vcpus)):
        last = flavor.vcpus - 1
        problems.append(f"hw:numa_cpus.N must name each of the CPUs 0-{last} exactly once")
    if (total := sum(memory for _, memory in nodes)) != flavor.ram:
        problems.append(f"hw:numa_mem.N add up to {total} MiB, not to {flavor.ram}")
    return nodes
