"""What the record of a host leaves open about a guest for which it seems to have room."""

from collections.abc import Iterator

from .cells import LARGEST_SMALL_PAGE_KIB, SMALL_PAGE_KIB
from .fleet import Fleet
from .layout import HostTree
from .names import MEMORY, PCPU, VCPU
from .providers import MAX_AMOUNT, describe_amount
from .requests import HostRequest
from .topology import GuestTopology


def size_limit(tree: HostTree, cls: str) -> int:
    """Return the most of a class that Nova would let one guest have on a host.

    Nova reports the real total as `max_unit`, whatever the overcommit. A file may leave that out.
    """
    most = 0
    for provider in tree.members:
        if inventory := provider.inventories.get(cls):
            most += inventory.total if inventory.max_unit == MAX_AMOUNT else inventory.max_unit
    return most


def size_doubts(tree: HostTree, request: HostRequest) -> Iterator[str]:
    """Yield a reason if a guest would fit on a host only by being overcommitted against itself."""
    for cls, amount in request.anywhere:
        if cls in (VCPU, MEMORY) and amount > (most := size_limit(tree, cls)):
            yield (
                f"the host really has only {describe_amount(cls, most)}, which Nova "
                "takes as the max_unit that is not given here"
            )


def cell_doubts(fleet: Fleet, tree: HostTree, topology: GuestTopology) -> Iterator[str]:
    """Yield what is not known of a host's cells, and matters to a guest with this topology."""
    if not tree.is_described:
        if topology.thread_policy == "require":
            yield "it is not known which of the host's CPUs share a core"
        pages = topology.cells[0].pages
        if (
            isinstance(pages, int)
            and pages not in (0, SMALL_PAGE_KIB)
            and pages <= LARGEST_SMALL_PAGE_KIB
        ):
            yield f"it is not known whether the host has pages of {pages} KiB"
    elif topology.cpu_policy != "shared":
        host = tree.root.name
        states = fleet.cells(host)
        # PCPU that is allocated on a cell counts there. On the root, it may be in any cell.
        anywhere = fleet.used(host, PCPU) > sum(s.used.pinned.bit_count() for s in states)
        if (anywhere and len(states) > 1) or (
            topology.needs_whole_cores and (anywhere or any(s.used.unlisted_pins for s in states))
        ):
            yield "some PCPU is allocated without a claim that says which CPUs"
