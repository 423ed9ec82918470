"""The kinds of hardware in a fleet, and what a new host of one kind would be like."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from math import isclose

from ..model.plurals import counted
from ..placement import CellUsage, Fleet, Provider, describe_amounts
from ..placement.layout import HostTree
from ..placement.names import CELL_CLASSES, DISABLED_TRAIT, DISK, MEMORY, page_size_of
from ..placement.providers import MAX_AMOUNT
from .demands import hardware

# Machines of one model report slightly different amounts of memory and disk.
_SAME_SIZE = 0.002


def hosts_by_kind(fleet: Fleet) -> list[list[HostTree]]:
    """Group the hosts by their hardware, whatever is taken of it and whether they are enabled.

    Within a kind, the smallest host comes first.
    """
    exact: dict[Hashable, list[HostTree]] = defaultdict(list)
    for tree in fleet.layout.hosts.values():
        exact[hardware(tree)].append(tree)
    models: dict[Hashable, list[list[HostTree]]] = defaultdict(list)
    for trees in sorted(exact.values(), key=lambda trees: _sizes(trees[0])):
        blank = Fleet(map(_without_sizes, unused_copy(trees[0], "new", frozenset())))
        kinds = models[hardware(blank.layout.hosts["new"])]
        if kind := next((kind for kind in kinds if _is_as_large(kind[0], trees[0])), None):
            kind += trees
        else:
            kinds.append(trees)
    order = {host: at for at, host in enumerate(fleet.layout.hosts)}
    found = (kind for kinds in models.values() for kind in kinds)
    return sorted(found, key=lambda kind: order[kind[0].root.name])


def _sizes(tree: HostTree) -> list[int]:
    """Return the amounts that `_without_sizes` leaves out."""
    sizes: list[int] = []
    for member in tree.members:
        sizes += (member.inventories[c].total for c in (MEMORY, DISK) if c in member.inventories)
        sizes += [member.cell.memory] if member.cell else []
    return sizes


def _is_as_large(one: HostTree, other: HostTree) -> bool:
    pairs = zip(_sizes(one), _sizes(other), strict=True)
    return all(isclose(first, second, rel_tol=_SAME_SIZE) for first, second in pairs)


def _without_sizes(provider: Provider) -> Provider:
    """Return a provider in which the memory, the small pages and the disk have fixed amounts."""
    inventories = dict(provider.inventories)
    for cls in inventories.keys() & {MEMORY, DISK}:
        old = inventories[cls]
        most = old.max_unit if old.max_unit < old.total else MAX_AMOUNT
        inventories[cls] = replace(old, total=MAX_AMOUNT, max_unit=most)
    if cell := provider.cell:
        small = (replace(pool, total=MAX_AMOUNT) for pool in cell.pages[:1])
        cell = replace(cell, memory=MAX_AMOUNT, pages=(*small, *cell.pages[1:]))
    return provider._replace(inventories=inventories, cell=cell)


def unused_copy(tree: HostTree, name: str, aggregates: frozenset[str]) -> Iterator[Provider]:
    """Yield the providers of a new host like this one, whose root is in `aggregates`."""
    names = {member.name: f"{name}/{member.name}" for member in tree.members[1:]}
    names[tree.root.name] = name
    for member in tree.members:
        facts = member.host
        if facts and facts.devices:
            facts = replace(facts, devices=tuple(replace(pool, used=0) for pool in facts.devices))
        yield member._replace(
            name=names[member.name],
            parent=member.parent and names[member.parent],
            root=name,
            traits=member.traits - {DISABLED_TRAIT},
            aggregates=member.aggregates if member.parent else aggregates,
            cell=member.cell and replace(member.cell, used=CellUsage()),
            host=facts,
        )


def describe_hardware(tree: HostTree) -> str:
    """Describe a host's hardware, such as `32 PCPU, 128 GiB, 2 cells, 4 PCI devices`."""
    totals: Counter[str] = Counter()
    for member in tree.members:
        totals.update({cls: inventory.total for cls, inventory in member.inventories.items()})
    classes = dict.fromkeys((*CELL_CLASSES, DISK, *totals))
    sizes = describe_amounts({c: totals[c] for c in classes if totals[c] and not page_size_of(c)})
    devices = sum(pool.count for pool in tree.facts.devices or ())
    counts = ((len(tree.cells), "cell"), (devices, "PCI device"))
    return ", ".join([sizes, *(counted(n, noun) for n, noun in counts if n)])
