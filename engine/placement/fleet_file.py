"""Reading a fleet file's content into a `Fleet`, with every error reported at its line."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from ..model.errors import InvalidInput, Location, Problem, did_you_mean
from ..model.gc_pause import gc_paused
from ..model.values import Value, format_value
from .cells import Cell, HostClaim
from .fleet import Fleet
from .host_usage import claim_conflicts
from .names import CELL_CLASSES, CELL_TRAIT, MEMORY, PCPU, VCPU
from .providers import MAX_AMOUNT, Allocation, Inventory, Provider
from .topology_file import (
    CellEntry,
    ClaimEntry,
    ConfigEntry,
    HostEntry,
    StrictEntry,
    boolean_as_text,
)
from .validation import (
    MAX_DEPTH,
    check_aggregates,
    check_class,
    check_inventory,
    check_name,
    check_trait,
)

_Path = tuple[object, ...]
_Entry = TypeVar("_Entry", bound=BaseModel)

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "string": "text",
    "list": "a list",
    "dict": "a map",
    "model": "a map",
}


_Integer = Annotated[int, BeforeValidator(boolean_as_text)]


class _InventoryEntry(StrictEntry):
    total: _Integer
    reserved: _Integer = 0
    allocation_ratio: Annotated[float, BeforeValidator(boolean_as_text)] = 1.0
    min_unit: _Integer = 1
    max_unit: _Integer = MAX_AMOUNT
    step_size: _Integer = 1


class _ProviderEntry(StrictEntry):
    name: str
    traits: list[str] | None = None
    aggregates: list[str] | None = None
    inventories: dict[str, Any] | None = None
    host: Any = None
    cell: Any = None
    children: list[Any] | None = None


class _FleetEntry(StrictEntry):
    providers: list[Any] | None = None
    allocations: dict[str, dict[str, dict[str, _Integer]] | None] | None = None
    claims: dict[str, Any] | None = None


class _FleetParser:
    """Checks a fleet file entry by entry, and collects its providers and its problems."""

    def __init__(self, locate: Callable[[Sequence[object]], Location]) -> None:
        self._locate = locate
        self.problems: list[Problem] = []
        self.providers: dict[str, Provider] = {}
        self.skipped = False
        # A large fleet repeats a few inventories and sets of names: check and keep each once.
        self._inventories: dict[str, Inventory] = {}
        self._sets: dict[frozenset[str], frozenset[str]] = {}

    def report(self, path: _Path, message: str | None) -> None:
        if message:
            self.problems.append(self._locate(path).problem(message))

    def validate(self, model: type[_Entry], value: Value, path: _Path) -> _Entry | None:
        """Return `value` as a `model`, or record what is wrong with it and return None."""
        try:
            return model.model_validate(value)
        except ValidationError as error:
            for detail in error.errors():
                place = tuple(part for part in detail["loc"] if part != "[key]")
                if detail["type"] == "missing":
                    place, message = place[:-1], f"'{place[-1]}' is missing"
                elif detail["type"] == "extra_forbidden":
                    hint = did_you_mean(place[-1], model.model_fields) if len(place) == 1 else ""
                    message = f"unknown key '{place[-1]}'{hint}"
                elif expected := _EXPECTED.get(detail["type"].partition("_")[0]):
                    message = f"expected {expected}, not {format_value(detail['input'])}"
                else:
                    message = detail["msg"].removeprefix("Value error, ")
                self.report((*path, *place), message)
            return None

    def add_provider(self, value: Value, path: _Path, parent: Provider | None) -> list[Provider]:
        """Add a provider and its descendants, and return those that could be read."""
        entry = self.validate(_ProviderEntry, value, path)
        if entry is None:
            self.skipped = True
            return []
        if len(path) > 2 * MAX_DEPTH:
            self.report(path, f"providers are nested more than {MAX_DEPTH} deep")
            return []
        if entry.name in self.providers:
            self.report((*path, "name"), f"two providers are named '{entry.name}'")
            return []
        self.report((*path, "name"), check_name("provider", entry.name))
        for index, trait in enumerate(entry.traits or ()):
            self.report((*path, "traits", index), check_trait(trait))
        if entry.aggregates:
            self.report((*path, "aggregates"), check_aggregates(entry.aggregates))
        traits, aggregates = frozenset(entry.traits or ()), frozenset(entry.aggregates or ())
        cell = host = None
        if entry.cell is not None:
            traits |= {CELL_TRAIT}
            cell = self.validate(CellEntry, entry.cell, (*path, "cell"))
        if entry.host is not None:
            self.report((*path, "host"), "only a root can have 'host'" if parent else None)
            host = self.validate(HostEntry, entry.host, (*path, "host"))
        provider = self.providers[entry.name] = Provider(
            entry.name,
            parent.name if parent else None,
            parent.root if parent else entry.name,
            self._sets.setdefault(traits, traits),
            self._sets.setdefault(aggregates, aggregates),
            {
                cls: self._inventory(cls, given, (*path, "inventories", cls))
                for cls, given in (entry.inventories or {}).items()
            },
            cell=cell.build() if cell else None,
            host=host.build() if host else None,
        )
        tree = [provider]
        for index, child in enumerate(entry.children or ()):
            tree += self.add_provider(child, (*path, "children", index), provider)
        cells = [member.cell for member in tree if member.cell] if parent is None else []
        if cells and not any(cls in p.inventories for p in tree for cls in CELL_CLASSES):
            totals = {**_summed_inventories(cells), **provider.inventories}
            self.providers[entry.name] = provider._replace(inventories=totals)
        return tree

    def _inventory(self, cls: str, value: Value, path: _Path) -> Inventory:
        spelling = f"{cls} {value!r}"
        if spelling in self._inventories:
            return self._inventories[spelling]
        problems = len(self.problems)
        self.report(path, check_class(cls))
        given = value if isinstance(value, dict) else {"total": value}
        entry = self.validate(_InventoryEntry, given, path)
        inventory = Inventory(**entry.model_dump()) if entry else Inventory(1)
        self.report(path, check_inventory(inventory))
        if len(self.problems) == problems:
            self._inventories[spelling] = inventory
        return inventory

    def check_allocation(self, consumer: str, allocation: Allocation, *, all_read: bool) -> None:
        """Record the problems of a consumer's allocation.

        An unknown provider is reported only if `all_read`, since it may be one that failed to
        parse.
        """
        self.report(("allocations", consumer), check_name("consumer", consumer))
        for name, amounts in allocation.items():
            path = ("allocations", consumer, name)
            if name not in self.providers:
                if all_read:
                    # Looking for a near name is slow, and a few are enough.
                    hint = did_you_mean(name, self.providers) if len(self.problems) < 5 else ""
                    self.report(path, f"no provider is named '{name}'{hint}")
                continue
            inventories = self.providers[name].inventories
            for cls, amount in amounts.items():
                if cls not in inventories:
                    hint = did_you_mean(cls, inventories)
                    self.report((*path, cls), f"{name} has no inventory of {cls}{hint}")
                elif not 1 <= amount <= MAX_AMOUNT:
                    limits = f"between 1 and {MAX_AMOUNT}"
                    self.report((*path, cls), f"an amount must be {limits}, not {amount}")

    def read_claims(self, entries: dict[str, Any], fleet: Fleet) -> dict[str, HostClaim]:
        """Return the claims that can be read, and record what they name that the fleet lacks."""
        claims = {}
        for consumer, value in entries.items():
            path = ("claims", consumer)
            if entry := self.validate(ClaimEntry, value, path):
                claim = claims[consumer] = entry.build()
                held = fleet.allocations.get(consumer, {})
                if not any(fleet.providers[name].root == claim.host for name in held):
                    self.report(path, f"'{consumer}' has no allocation on a host '{claim.host}'")
                    continue
                for conflict in claim_conflicts(claim, fleet.layout.trees[claim.host]):
                    self.report(path, conflict)
        return claims


def _summed_inventories(cells: Sequence[Cell]) -> dict[str, Inventory]:
    """Return the inventories of a host for which the file gives only the cells."""
    totals = {
        VCPU: sum(cell.shared.bit_count() for cell in cells),
        PCPU: sum((cell.dedicated & ~cell.shared).bit_count() for cell in cells),
        MEMORY: sum(cell.memory for cell in cells),
    }
    return {cls: Inventory(min(total, MAX_AMOUNT)) for cls, total in totals.items() if total}


@gc_paused()
def read_fleet(document: Value, locate: Callable[[Sequence[object]], Location]) -> Fleet:
    """Build a fleet from the `providers`, `allocations`, `claims` and `scheduler` of a parsed file.

    `locate` gives the place in the file of a path of keys. Raises `InvalidInput` with every error.
    """
    reader = _FleetParser(locate)
    if not isinstance(document, dict):
        message = f"a fleet is a map with the key 'providers', not {format_value(document)}"
        raise InvalidInput(locate(()).problem(message))
    listed = reader.validate(_FleetEntry, {"providers": document.get("providers")}, ())
    for index, value in enumerate((listed and listed.providers) or ()):
        reader.add_provider(value, ("providers", index), None)
    all_read = listed is not None and not reader.skipped
    held = reader.validate(_FleetEntry, {"allocations": document.get("allocations")}, ())
    allocations = {
        consumer: {name: amounts for name, amounts in (allocation or {}).items() if amounts}
        for consumer, allocation in ((held and held.allocations) or {}).items()
    }
    for consumer, allocation in allocations.items():
        reader.check_allocation(consumer, allocation, all_read=all_read)
    settings = reader.validate(ConfigEntry, document.get("scheduler") or {}, ("scheduler",))
    claimed = reader.validate(_FleetEntry, {"claims": document.get("claims")}, ())
    if reader.problems or not (settings and claimed):
        raise InvalidInput(reader.problems)
    fleet = Fleet(reader.providers.values(), allocations, None, settings.build())
    if claimed.claims:
        fleet.reset(
            reader.providers.values(), allocations, reader.read_claims(claimed.claims, fleet)
        )
    if reader.problems:
        raise InvalidInput(reader.problems)
    return fleet
