"""Indexes of a fleet's provider trees.

Claims do not change them, so copies of a fleet share them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter

from ..model.gc_pause import gc_paused
from .hosts import HostFacts
from .names import (
    CELL_CLASSES,
    CELL_TRAIT,
    DEFAULT_ZONE,
    DISABLED_TRAIT,
    DISK,
    MEMORY,
    PCPU,
    SHARING_TRAIT,
    VCPU,
    VOLUME_TRAIT,
    page_size_of,
)
from .providers import Provider

_NO_FACTS = HostFacts()
_DIGITS, _MOST_DIGITS = "0123456789", 6


class HostTree:
    """A root provider and its descendants. It does not change once it is built.

    `members` lists them with parents first. `pool` adds the sharing providers that they may draw
    on, and `cells` are the members that are NUMA cells. Whatever is not needed to list a large
    fleet is worked out on first use.
    """

    def __init__(self, members: tuple[Provider, ...], pool: tuple[Provider, ...]) -> None:
        self.root = root = members[0]
        self.members, self.pool, self.cells = members, pool, _find_cells(members)
        self.zone = (root.aggregates and root.zone) or DEFAULT_ZONE
        self.facts = root.host or _NO_FACTS
        self.lists_traits = _lists_traits(root.traits)
        """Whether it has the traits that Nova reports, so that it lacks any that are not listed."""

    @cached_property
    def cell_numbers(self) -> Mapping[str, int]:
        """Each cell's number: the digits that end its name, or else its position.

        The digits count only if every cell has them, and no two are the same.
        """
        named = {
            cell.name: int(digits[-_MOST_DIGITS:])
            for cell in self.cells
            if cell.parent is not None and (digits := cell.name[len(cell.name.rstrip(_DIGITS)) :])
        }
        if len(set(named.values())) == len(self.cells):
            return named
        return {cell.name: position for position, cell in enumerate(self.cells)}

    @cached_property
    def cell_classes(self) -> frozenset[str]:
        """The resource classes of which its cells have inventories."""
        return _shared_set(frozenset().union(*[cell.inventories for cell in self.cells]))

    @cached_property
    def is_flat(self) -> bool:
        """Whether a server here takes everything from the root."""
        suppliers = [other for other in self.pool[1:] if other.inventories]
        return not (VOLUME_TRAIT in self.root.traits or suppliers)

    @cached_property
    def is_described(self) -> bool:
        """Whether it has cells, and the CPUs and pages of each are known."""
        return bool(self.cells) and all(cell.cell for cell in self.cells)

    @property
    def has_nova_record(self) -> bool:
        """Whether it stands for a host of Nova's, of which inventories do not say everything."""
        return self.is_described or self.lists_traits or self.root.host is not None

    @property
    def cells_unknown(self) -> str:
        """Why the host's cells are not known, or nothing if they are."""
        unlisted = self.facts.has_numa and not self.cells
        return self.facts.cells_unknown or ("only its totals were checked" if unlisted else "")


class Layout:
    """Indexes of a fleet's providers: its trees, hosts, classes, traits and storage.

    The generations of the providers here go out of date. `Fleet.providers` has the current ones.
    """

    @gc_paused()
    def __init__(self, providers: Mapping[str, Provider]) -> None:
        self._providers = dict(providers)
        self.children: dict[str, list[Provider]] = {}
        everyone, roots = providers.values(), []
        for provider in everyone:
            if (parent := provider.parent) is None:
                roots.append(provider)
            elif parent in self.children:
                self.children[parent].append(provider)
            else:
                self.children[parent] = [provider]
        self.classes: set[str] = set().union(*map(attrgetter("inventories"), everyone))
        self.traits: set[str] = set().union(*set(map(attrgetter("traits"), everyone)))
        self.page_sizes = frozenset(filter(None, map(page_size_of, self.classes)))
        disks = [one for one in everyone if DISK in one.inventories] if DISK in self.classes else []
        self.volume_stores = [one for one in disks if VOLUME_TRAIT in one.traits]
        self.counts_disk = len(disks) > len(self.volume_stores)
        self.sharing: set[str] = set()
        sharers: dict[str, list[Provider]] = defaultdict(list)
        for provider in everyone if SHARING_TRAIT in self.traits else ():
            if SHARING_TRAIT in provider.traits:
                self.sharing.add(provider.name)
                for aggregate in provider.aggregates:
                    sharers[aggregate].append(provider)
        self.trees = {root.name: self._tree(root, sharers) for root in roots}
        self.hosts = {name: tree for name, tree in self.trees.items() if _runs_servers(tree)}

    def subtree(self, top: Provider) -> list[Provider]:
        """Return a provider and all its descendants, parents first."""
        found, pending, children = [], [top], self.children
        while pending:
            found.append(provider := pending.pop())
            if provider.name in children:
                pending += reversed(children[provider.name])
        return found

    def lineage(self, name: str) -> list[str]:
        """Return the names of a provider and its ancestors, nearest first."""
        names = [name]
        while (parent := self._providers[names[-1]].parent) is not None:
            names.append(parent)
        return names

    def _tree(self, root: Provider, sharers: Mapping[str, list[Provider]]) -> HostTree:
        pool = members = tuple(self.subtree(root))
        if sharers:
            shared = {
                sharer.name: sharer
                for member in members
                for aggregate in member.aggregates
                for sharer in sharers.get(aggregate, ())
                if sharer.root != root.name
            }
            pool += tuple(shared[name] for name in sorted(shared))
        return HostTree(members, pool)


@lru_cache(maxsize=256)
def _shared_set(names: frozenset[str]) -> frozenset[str]:
    """Return one object for all equal sets, which is quicker to use as a key."""
    return names


@lru_cache(maxsize=256)
def _lists_traits(traits: frozenset[str]) -> bool:
    return any(trait.startswith("COMPUTE_") and trait != DISABLED_TRAIT for trait in traits)


def _find_cells(members: Sequence[Provider]) -> tuple[Provider, ...]:
    """Return the members of a tree that are NUMA cells.

    They are the children with the cell trait. Failing that, they are the children that have both
    CPUs and memory, or else the root if it has the trait.
    """
    root, *below = members
    cells = [member for member in below if member.cell or CELL_TRAIT in member.traits] or [
        member
        for member in below
        if MEMORY in member.inventories
        and (VCPU in member.inventories or PCPU in member.inventories)
    ]
    return tuple(cells or ([root] if CELL_TRAIT in root.traits else []))


def _runs_servers(tree: HostTree) -> bool:
    for member in tree.members:
        if not member.inventories.keys().isdisjoint(CELL_CLASSES):
            return True
    # A bare-metal node offers only a custom class.
    classes = {name for member in tree.members for name in member.inventories}
    return SHARING_TRAIT not in tree.root.traits and bool(classes - {DISK})
