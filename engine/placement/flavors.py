"""Turning a flavor into a request for a host's resources, by Nova's rules for extra specs."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from ..model import limits
from ..model.errors import did_you_mean
from .cpu_sets import parse_cpu_set
from .names import DISK, HUGE_PAGES, MEMORY, PCPU, VCPU
from .search import MAX_GROUPS, Amounts, RequestGroup
from .validation import check_class, check_trait

_GROUP_KEY = re.compile(r"(resources|trait)([A-Za-z0-9_-]{1,64})?:(.*)")
_PAGE_SIZE = re.compile(r"([0-9]{1,12})(?:([KMG])i?B)?")
_KIB_PER_UNIT = {None: 1, "K": 1, "M": 1024, "G": 1024**2}
_SMALL_PAGE_KIB = 64
_THREADS_TRAIT = "HW_CPU_HYPERTHREADING"
_CHOICES = {
    "hw:cpu_policy": ("shared", "dedicated", "mixed"),
    "hw:cpu_thread_policy": ("prefer", "isolate", "require"),
    "hw:emulator_threads_policy": ("share", "isolate"),
    "group_policy": ("none", "isolate"),
}
_KEYS = (*_CHOICES, "hw:numa_nodes", "hw:mem_page_size", "hw:cpu_dedicated_mask")
_TRUE = ("1", "t", "true", "on", "y", "yes")
# These decide where Nova puts a server, from facts that a fleet does not hold.
_NOT_MODELLED = (
    "pci_passthrough:alias",
    "accel:device_profile",
    "hw:pmem",
    "aggregate_instance_extra_specs:",
    "capabilities:",
)


@dataclass(frozen=True, slots=True)
class Flavor:
    """A Nova flavor. `ram` and `swap` are in MiB, and `disk` and `ephemeral` in GB."""

    name: str
    vcpus: int
    ram: int
    disk: int
    extra_specs: Mapping[str, str] = field(default_factory=dict, hash=False)
    ephemeral: int = 0
    swap: int = 0

    @property
    def quota_costs(self) -> dict[str, int]:
        """How much of each Nova quota one server of this flavor uses."""
        return {"instances": 1, "cores": self.vcpus, "ram": self.ram}


@dataclass(frozen=True, slots=True)
class HostRequest:
    """The resources and traits that one server needs from its host.

    Each entry of `cells` must come from a different NUMA cell. `anywhere` may come from any of the
    host's providers. `groups` are the flavor's suffixed request groups.
    """

    cells: tuple[Amounts, ...]
    anywhere: Amounts
    groups: tuple[RequestGroup, ...] = ()
    isolate: bool = False
    required: frozenset[str] = frozenset()
    forbidden: frozenset[str] = frozenset()

    @property
    def totals(self) -> dict[str, int]:
        """The whole request, added up by resource class."""
        totals: Counter[str] = Counter()
        for amounts in (*self.cells, self.anywhere, *(group.amounts for group in self.groups)):
            totals.update(dict(amounts))
        return dict(totals)


class FlavorError(ValueError):
    """Raised for a flavor whose extra specs are invalid. `problems` has a message for each."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__("; ".join(problems))
        self.problems = problems


def check_flavor(flavor: Flavor) -> list[str]:
    """Return a message for each thing that is wrong with a flavor's extra specs."""
    try:
        flavor_request(flavor)
    except FlavorError as error:
        return list(error.problems)
    return []


def unmodelled_specs(flavor: Flavor) -> list[str]:
    """Return the flavor's extra specs that affect Nova's choice of host but are ignored here."""
    return [key for key in flavor.extra_specs if key.startswith(_NOT_MODELLED)]


def has_unchecked_huge_pages(flavor: Flavor, page_sizes: frozenset[int]) -> bool:
    """Say whether a flavor wants huge pages that cannot be counted against the fleet's pools."""
    specs = _ExtraSpecs(flavor, page_sizes)
    return specs.wants_huge_pages() and not specs.pool_kib()


@lru_cache(maxsize=512)
def flavor_request(
    flavor: Flavor,
    boots_from_volume: bool = False,
    counts_disk: bool = True,
    page_sizes: frozenset[int] = frozenset(),
) -> HostRequest:
    """Return what a server of this flavor needs from its host, or raise `FlavorError`.

    `page_sizes` are the sizes, in KiB, of which the fleet has pools of huge pages.
    """
    if flavor.vcpus > limits.CPUS:
        raise FlavorError([f"a flavor is over the limit of {limits.CPUS:,} CPUs"])
    specs = _ExtraSpecs(flavor, page_sizes)
    request = specs.request(boots_from_volume, counts_disk)
    if specs.problems:
        raise FlavorError(specs.problems)
    return request


class _ExtraSpecs:
    """A parser of one flavor's extra specs, which collects what is wrong in `problems`."""

    def __init__(self, flavor: Flavor, page_sizes: frozenset[int]) -> None:
        self.flavor, self.page_sizes = flavor, page_sizes
        self.specs = {str(key): str(value).strip() for key, value in flavor.extra_specs.items()}
        self.problems: list[str] = []
        self.resources: dict[str, dict[str, int]] = {"": {}}
        self.traits: dict[str, dict[str, str]] = {"": {}}
        for key, value in self.specs.items():
            self._read(key, value)

    def _read(self, key: str, value: str) -> None:
        if key in _CHOICES and value not in _CHOICES[key]:
            self.problems.append(f"{key} must be {' or '.join(_CHOICES[key])}, not '{value}'")
        elif match := _GROUP_KEY.fullmatch(key):
            kind, suffix, name = match[1], match[2] or "", match[3]
            if wrong := (check_trait if kind == "trait" else check_class)(name):
                self.problems.append(f"{key}: {wrong}")
            elif kind == "resources":
                self.resources.setdefault(suffix, {})[name] = self._integer(key, least=0)
            elif value in ("required", "forbidden"):
                self.traits.setdefault(suffix, {})[name] = value
            else:
                self.problems.append(f"{key} must be required or forbidden, not '{value}'")
        elif key not in _KEYS and key.replace("_", "").rstrip("s") in _MISSPELLINGS:
            self.problems.append(f"unknown extra spec '{key}'{did_you_mean(key, _KEYS)}")

    def _integer(self, key: str, least: int) -> int:
        value = self.specs[key]
        if value.isdecimal() and len(value) <= 10 and int(value) >= least:
            return int(value)
        self.problems.append(f"{key} must be a whole number of at least {least}, not '{value}'")
        return least

    def _override(self, cls: str) -> int | None:
        """Return what `resources*:CLASS` specs ask for in place of the flavor's figure, or None."""
        amounts = [group[cls] for group in self.resources.values() if cls in group]
        return sum(amounts) if amounts else None

    def request(self, boots_from_volume: bool, counts_disk: bool) -> HostRequest:
        flavor = self.flavor
        pinned = self._pinned_cpus()
        cells = self._cells(pinned)
        anywhere = dict(self.resources[""])
        if not cells and self._override(VCPU) is None and self._override(PCPU) is None:
            anywhere = {VCPU: flavor.vcpus, **anywhere}
        if not cells and self._override(MEMORY) is None:
            anywhere[MEMORY] = flavor.ram
        for cls in (VCPU, PCPU, MEMORY) if cells else ():
            asked = self._override(cls)
            if asked == anywhere.get(cls) == sum(cell.get(cls, 0) for cell in cells):
                del anywhere[cls]
            elif asked is not None:
                for cell in cells:
                    cell.pop(cls, None)
        if self._override(DISK) is None and counts_disk:
            root_disk = 0 if boots_from_volume else flavor.disk
            anywhere[DISK] = root_disk + flavor.ephemeral + -(-flavor.swap // 1024)
        if self.specs.get("hw:mem_encryption", "").lower() in _TRUE:
            anywhere["MEM_ENCRYPTION_CONTEXT"] = 1
        self._apply_thread_policy(pinned)
        return HostRequest(
            tuple(filter(None, map(_nonzero_amounts, cells))),
            _nonzero_amounts(anywhere),
            self._groups(),
            self.specs.get("group_policy") == "isolate",
            self._traits("", "required"),
            self._traits("", "forbidden"),
        )

    def _traits(self, suffix: str, rule: str) -> frozenset[str]:
        return frozenset(name for name, how in self.traits.get(suffix, {}).items() if how == rule)

    def _groups(self) -> tuple[RequestGroup, ...]:
        groups = []
        for suffix in sorted({*self.resources, *self.traits} - {""}):
            required = tuple(frozenset([name]) for name in sorted(self._traits(suffix, "required")))
            if amounts := _nonzero_amounts(self.resources.get(suffix, {})):
                forbidden = self._traits(suffix, "forbidden")
                groups.append(RequestGroup(suffix, amounts, required, forbidden))
            elif suffix in self.traits:
                self.problems.append(f"trait{suffix} needs resources{suffix} beside it")
        if len(groups) > MAX_GROUPS:
            self.problems.append(f"a flavor may have {MAX_GROUPS} groups of resources at most")
        return tuple(groups)

    def _pinned_cpus(self) -> set[int]:
        """Return the guest's CPUs that each get a host CPU to themselves."""
        every = set(range(self.flavor.vcpus))
        policy = self.specs.get("hw:cpu_policy")
        shared, dedicated = self._override(VCPU), self._override(PCPU)
        if (policy and (shared or dedicated)) or (shared and dedicated):
            self.problems.append("use only one of hw:cpu_policy, resources:VCPU and resources:PCPU")
        elif dedicated and dedicated != (wanted := len(every) + self._emulator_cpus()):
            self.problems.append(f"resources:PCPU must be {wanted} here, not {dedicated}")
        if policy != "mixed":
            if "hw:cpu_dedicated_mask" in self.specs:
                self.problems.append("hw:cpu_dedicated_mask needs hw:cpu_policy=mixed")
            return every if dedicated or policy == "dedicated" else set()
        mask = self.specs.get("hw:cpu_dedicated_mask") or self.specs.get("hw:cpu_realtime_mask", "")
        pinned = parse_cpu_set(f"0-{len(every) - 1},{mask}" if mask.startswith("^") else mask)
        if not pinned or not pinned < every:
            self.problems.append(
                "hw:cpu_policy=mixed needs an hw:cpu_dedicated_mask that names some of the CPUs "
                f"0-{len(every) - 1}, but not all"
            )
        return pinned or every

    def _emulator_cpus(self) -> int:
        return int(self.specs.get("hw:emulator_threads_policy") == "isolate")

    def _apply_thread_policy(self, pinned: set[int]) -> None:
        policy = self.specs.get("hw:cpu_thread_policy")
        if not pinned and (policy or self._emulator_cpus()):
            key = "hw:cpu_thread_policy" if policy else "hw:emulator_threads_policy=isolate"
            self.problems.append(f"{key} needs hw:cpu_policy=dedicated")
        if policy and _THREADS_TRAIT in self.traits[""]:
            self.problems.append(f"use only one of hw:cpu_thread_policy and trait:{_THREADS_TRAIT}")
        elif policy in ("isolate", "require"):
            self.traits[""][_THREADS_TRAIT] = "forbidden" if policy == "isolate" else "required"

    def _cells(self, pinned: set[int]) -> list[dict[str, int]]:
        """Return the amounts that each of the guest's NUMA nodes needs, if it has any."""
        page = self._page_kib()
        count = self._integer("hw:numa_nodes", least=1) if "hw:numa_nodes" in self.specs else 0
        if count > MAX_GROUPS:
            self.problems.append(f"hw:numa_nodes may be {MAX_GROUPS} at most")
            return []
        nodes = self._listed_nodes(count) or self._even_nodes(count or int(bool(pinned or page)))
        if page and any(memory * 1024 % page for _, memory in nodes):
            self.problems.append("each cell's memory must be a multiple of hw:mem_page_size")
        cells = [
            {VCPU: len(cpus - pinned), PCPU: len(cpus & pinned), MEMORY: memory}
            for cpus, memory in nodes
        ]
        if size := self.pool_kib():
            for cell in cells:
                cell[HUGE_PAGES.format(size)] = -(-cell[MEMORY] * 1024 // size)
        if cells and pinned:
            cells[0][PCPU] += self._emulator_cpus()
        return cells

    def wants_huge_pages(self) -> bool:
        return self.specs.get("hw:mem_page_size") == "large" or self._page_kib() > _SMALL_PAGE_KIB

    def pool_kib(self) -> int:
        """Return the page size, in KiB, of the huge-page pool that the guest takes memory from.

        Return 0 if it wants no huge pages, if the fleet has no pools, or if it asks for `large` and
        the fleet has several sizes.
        """
        if not (self.page_sizes and self.wants_huge_pages()):
            return 0
        if self.specs["hw:mem_page_size"] != "large":
            return self._page_kib()
        return min(self.page_sizes) if len(self.page_sizes) == 1 else 0

    def _page_kib(self) -> int:
        """Return the page size that is asked for: 0 for none, and 1 if the host chooses it."""
        size = self.specs.get("hw:mem_page_size")
        if size is None or size in ("small", "large", "any"):
            return int(size is not None)
        if (match := _PAGE_SIZE.fullmatch(size)) and int(match[1]):
            return int(match[1]) * _KIB_PER_UNIT[match[2]]
        self.problems.append(
            f"hw:mem_page_size must be small, large, any or a size such as 2MB, not '{size}'"
        )
        return 0

    def _even_nodes(self, count: int) -> list[tuple[set[int], int]]:
        """Divide the guest's CPUs and memory evenly over `count` NUMA nodes."""
        vcpus, ram = self.flavor.vcpus, self.flavor.ram
        if count and not self.problems and (vcpus % count or ram % count):
            self.problems.append(
                f"{vcpus} CPUs and {ram} MiB do not divide evenly over hw:numa_nodes={count}; "
                "set hw:numa_cpus.N and hw:numa_mem.N"
            )
        return [
            (set(range(node * vcpus // count, (node + 1) * vcpus // count)), ram // count)
            for node in range(count)
        ]

    def _listed_nodes(self, count: int) -> list[tuple[set[int], int]]:
        """Return each NUMA node's CPUs and memory from `hw:numa_cpus.N` and `hw:numa_mem.N`."""
        given = {key for key in self.specs if key.startswith(("hw:numa_cpus.", "hw:numa_mem."))}
        if not given:
            return []
        wanted = {f"hw:numa_{part}.{node}" for part in ("cpus", "mem") for node in range(count)}
        for key in sorted(given ^ wanted):
            problem = "is missing" if key in wanted else "names a cell beyond hw:numa_nodes"
            self.problems.append(f"{key} {problem}")
        if given != wanted:
            return []
        nodes = []
        for node in range(count):
            key = f"hw:numa_cpus.{node}"
            if not (cpus := parse_cpu_set(self.specs[key])):
                self.problems.append(f"{key} must list CPUs as in 0-3,6, not '{self.specs[key]}'")
            nodes.append((cpus or set(), self._integer(f"hw:numa_mem.{node}", least=1)))
        if sorted(cpu for cpus, _ in nodes for cpu in cpus) != list(range(self.flavor.vcpus)):
            last = self.flavor.vcpus - 1
            self.problems.append(f"hw:numa_cpus.N must name each of the CPUs 0-{last} exactly once")
        if (total := sum(memory for _, memory in nodes)) != self.flavor.ram:
            self.problems.append(f"hw:numa_mem.N add up to {total} MiB, not to {self.flavor.ram}")
        return nodes


_MISSPELLINGS = {key.replace("_", "").rstrip("s") for key in _KEYS}


def _nonzero_amounts(amounts: Mapping[str, int]) -> Amounts:
    return tuple((cls, amount) for cls, amount in amounts.items() if amount)
