"""The forms in which a fleet file has cells, hosts' facts, claims and the scheduler's settings.

Each `parse_` function raises pydantic's `ValidationError` for a document that is not valid.
"""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import lru_cache, reduce
from operator import or_
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..model.cpu_sets import CpuMask, cpu_mask, cpu_numbers, format_cpus, parse_cpu_set
from ..model.errors import did_you_mean
from .cells import Cell, CellClaim, CellUsage, HostClaim, PagePool, with_small_pages
from .hosts import NUMA_POLICIES, DeviceAlias, DevicePool, HostFacts, SchedulerConfig
from .providers import MAX_AMOUNT


@lru_cache(maxsize=4096)
def _mask_of(text: str) -> CpuMask:
    if (cpus := parse_cpu_set(text)) is None:
        raise ValueError(f"CPUs are listed as in 0-3,8, not '{text[:40]}'")
    return cpu_mask(cpus)


def _read_cpus(value: object) -> CpuMask:
    return _mask_of(",".join(map(str, value)) if isinstance(value, list) else str(value))


def boolean_as_text(value: object) -> object:
    """Turn `true` and `false` into text, which pydantic would refuse as text or take as 1 and 0."""
    return str(value).lower() if isinstance(value, bool) else value


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _as_pool(value: object) -> object:
    return value if isinstance(value, dict) else {"total": value}


_ALIAS_KEYS = (
    *("vendor_id", "product_id", "device_type", "numa_policy"),
    *("live_migratable", "resource_class", "traits"),
)
_Cpus = Annotated[int, BeforeValidator(_read_cpus)]
_Text = Annotated[str, BeforeValidator(boolean_as_text)]
_Count = Annotated[int, Field(ge=0, le=MAX_AMOUNT * 1024)]
_Positive = Annotated[int, Field(ge=1, le=MAX_AMOUNT)]
_Ratio = Annotated[float, Field(ge=0, le=MAX_AMOUNT)]


class StrictEntry(BaseModel):
    """An entry of a fleet file, in which unknown keys are refused."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class _PoolEntry(StrictEntry):
    total: _Count
    reserved: _Count = 0


class _UsageEntry(StrictEntry):
    pinned: _Cpus = 0
    cpus: _Count = 0
    memory: _Count = 0
    pages: dict[_Positive, _Count] = {}


class CellEntry(StrictEntry):
    cpus: _Cpus = 0
    shared: _Cpus = 0
    dedicated: _Cpus = 0
    threads: _Positive = 1
    siblings: str | list[_Cpus] = ""
    memory: _Count
    pages: dict[_Positive, Annotated[_PoolEntry, BeforeValidator(_as_pool)]] = {}
    socket: _Count | None = None
    physnets: list[str] = []
    tunneled: bool = False
    used: _UsageEntry | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cpus and (self.shared or self.dedicated):
            raise ValueError("give either cpus, or shared and dedicated")
        if self.shared != self.dedicated and (both := self.shared & self.dedicated):
            raise ValueError(f"the CPUs {format_cpus(both)} are both shared and dedicated")
        if self.threads > 1 and self.siblings:
            raise ValueError("give either threads or siblings")
        huge = sum(size * pool.total for size, pool in self.pages.items() if size >= 1024)
        if huge > (self.memory + 1) * 1024:
            raise ValueError(f"its huge pages add up to more than its {self.memory} MiB")
        self._cores()
        return self

    def _cores(self) -> tuple[CpuMask, ...]:
        listed = self.siblings if isinstance(self.siblings, str) else tuple(self.siblings)
        return _cores_of(self.cpus | self.shared | self.dedicated, self.threads, listed)

    def build(self) -> Cell:
        pools = [PagePool(size, pool.total, pool.reserved) for size, pool in self.pages.items()]
        return Cell(
            self.cpus or self.shared,
            self.cpus or self.dedicated,
            self.memory,
            self._cores(),
            with_small_pages(self.memory * 1024, pools),
            self.socket,
            frozenset(self.physnets) or _NO_NAMES,
            self.tunneled,
            CellUsage(**dict(self.used)) if self.used else _UNUSED,
        )


_NO_NAMES, _UNUSED = frozenset[str](), CellUsage()


@lru_cache(maxsize=1024)
def _cores_of(cpus: CpuMask, threads: int, listed: str | tuple[CpuMask, ...]) -> tuple[int, ...]:
    """Group a cell's CPUs into cores. One that is not listed shares a core with its neighbours."""
    cores = list(map(_mask_of, listed.split()) if isinstance(listed, str) else listed)
    covered = reduce(or_, cores, 0)
    if sum(cores) != covered:
        raise ValueError("siblings lists a CPU twice")
    rest = cpu_numbers(cpus & ~covered)
    return (*cores, *(cpu_mask(rest[at : at + threads]) for at in range(0, len(rest), threads)))


class _DeviceEntry(StrictEntry):
    name: str
    count: _Count = 1
    cell: _Count | None = None
    vendor_id: str = ""
    product_id: str = ""
    type: Literal["type-PCI", "type-PF", "type-VF", "vdpa"] = "type-PCI"
    address: str = ""
    tags: dict[str, _Text] = {}
    used: _Count = 0


class HostEntry(StrictEntry):
    devices: list[_DeviceEntry] | None = None
    capabilities: dict[str, Any] | None = None
    supported: list[list[str]] | None = None
    cpu_ratio: _Ratio | None = None
    ram_ratio: _Ratio | None = None
    has_numa: bool = True
    cells_unknown: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({pool.name for pool in self.devices or ()}) < len(self.devices or ()):
            raise ValueError("two pools of devices have the same name")
        return self

    def build(self) -> HostFacts:
        given = dict(self)
        if self.devices is not None:
            given["devices"] = tuple(DevicePool(**dict(pool)) for pool in self.devices)
        if self.supported is not None:
            given["supported"] = tuple(map(tuple, self.supported))
        return HostFacts(**given)


class _CellClaimEntry(StrictEntry):
    cell: _Count
    memory: _Count
    cpus: _Count = 0
    pinned: _Cpus = 0
    emulator: _Cpus = 0
    idle: _Cpus = 0
    page_kib: _Count = 0


class ClaimEntry(StrictEntry):
    host: str
    cells: list[_CellClaimEntry] = []
    devices: dict[str, _Positive] = {}
    thread_policy: Literal["prefer", "isolate", "require"] | None = None

    def build(self) -> HostClaim:
        cells = tuple(CellClaim(**dict(part)) for part in self.cells)
        return HostClaim(self.host, cells, self.devices, self.thread_policy)


class ConfigEntry(StrictEntry):
    filters: list[str] | None = None
    aliases: dict[str, Annotated[list[dict[str, _Text]], BeforeValidator(_as_list)]] | None = None
    pack_cells: bool = False
    aggregates: dict[str, dict[str, _Text]] | None = None
    default_architecture: str | None = None
    pcpu_fallback: bool = True
    unread: str = ""
    unmodelled: list[str] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, specs in (self.aliases or {}).items():
            for key in (key for spec in specs for key in spec if key not in _ALIAS_KEYS):
                hint = did_you_mean(key, _ALIAS_KEYS)
                raise ValueError(f"the alias '{name}' has the unknown key '{key}'{hint}")
            policies = {spec.get("numa_policy", "legacy") for spec in specs}
            if len(policies) != 1 or not policies.issubset(NUMA_POLICIES):
                choices = ", ".join(NUMA_POLICIES)
                raise ValueError(f"the alias '{name}' needs one numa_policy of {choices}")
        return self

    def build(self) -> SchedulerConfig:
        given: dict[str, Any] = dict(self) | {"unmodelled": tuple(self.unmodelled)}
        if self.filters is not None:
            given["filters"] = tuple(self.filters)
        if self.aliases is not None:
            given["aliases"] = {
                name: DeviceAlias(
                    tuple({k: v for k, v in spec.items() if k != "numa_policy"} for spec in specs),
                    specs[0].get("numa_policy", "legacy"),
                )
                for name, specs in self.aliases.items()
            }
        return SchedulerConfig(**given)


def parse_cell(document: Mapping[str, Any]) -> Cell:
    return CellEntry.model_validate(document).build()


def parse_host(document: Mapping[str, Any]) -> HostFacts:
    return HostEntry.model_validate(document).build()


def parse_claim(document: Mapping[str, Any]) -> HostClaim:
    return ClaimEntry.model_validate(document).build()


def parse_config(document: Mapping[str, Any]) -> SchedulerConfig:
    return ConfigEntry.model_validate(document).build()


def _changed_fields(value: Any, *cpu_fields: str) -> dict[str, Any]:
    """Return the fields of a dataclass that are not at their default, with CPUs as text."""
    found = {}
    for field in fields(value):
        given, factory = getattr(value, field.name), field.default_factory
        if given != (field.default if factory is MISSING else factory()):
            found[field.name] = format_cpus(given) if field.name in cpu_fields else _plain(given)
    return found


def _plain(value: Any) -> Any:
    """Return a copy of a value that is made only of what JSON has."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return sorted(value) if isinstance(value, frozenset) else value


def cell_document(cell: Cell) -> dict[str, Any]:
    """Return a cell as a fleet file has it."""
    sets = {"shared": cell.shared, "dedicated": cell.dedicated}
    if cell.shared == cell.dedicated:
        sets = {"cpus": cell.shared}
    document: dict[str, Any] = {name: format_cpus(mask) for name, mask in sets.items() if mask}
    if cell.cores != _cores_of(cell.shared | cell.dedicated, cell.threads, ""):
        document["siblings"] = _format_cores(cell.cores)
    elif cell.threads > 1:
        document["threads"] = cell.threads
    document["memory"] = cell.memory
    huge = cell.pages[1:]
    rest_is_small = cell.pages == with_small_pages(cell.memory * 1024, list(huge))
    if pools := huge if rest_is_small else cell.pages:
        document["pages"] = {
            str(p.size_kib): {"total": p.total, "reserved": p.reserved} if p.reserved else p.total
            for p in pools
        }
    changed = _changed_fields(cell)
    document |= {key: changed[key] for key in ("socket", "physnets", "tunneled") if key in changed}
    return document | ({"used": _changed_fields(cell.used, "pinned")} if "used" in changed else {})


@lru_cache(maxsize=1024)
def _format_cores(cores: tuple[CpuMask, ...]) -> str:
    return " ".join(map(format_cpus, cores))


def host_document(facts: HostFacts) -> dict[str, Any]:
    """Return a host's facts as a fleet file has them."""
    pools = {"devices": list(map(_changed_fields, facts.devices))} if facts.devices else {}
    return _changed_fields(facts) | pools


def claim_document(claim: HostClaim) -> dict[str, Any]:
    """Return a guest's claim as a fleet file has it."""
    cells = [_changed_fields(part, "pinned", "emulator", "idle") for part in claim.cells]
    return _changed_fields(claim) | ({"cells": cells} if cells else {})


def config_document(config: SchedulerConfig) -> dict[str, Any]:
    """Return the scheduler's settings as a fleet file has them."""
    aliases = {
        name: [{**spec, "numa_policy": alias.numa_policy} for spec in alias.specs]
        for name, alias in (config.aliases or {}).items()
    }
    return _changed_fields(config) | ({"aliases": aliases} if aliases else {})
