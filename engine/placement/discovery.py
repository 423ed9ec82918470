"""Building a host's entry in a fleet file from Linux's sysfs or from `virsh capabilities`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from ..model import limits
from ..model.cpu_sets import HOST_CPUS, cpu_mask, parse_cpu_set
from ..model.errors import InvalidInput, Problem
from .cells import SMALL_PAGE_KIB, Cell, PagePool, with_small_pages
from .names import CELL_TRAIT, DISK, HUGE_PAGES, MEMORY, PCPU, THREADS_TRAIT, VCPU
from .topology_file import cell_document

_NODES = "sys/devices/system/node"
_CPUS = "sys/devices/system/cpu"
# The huge page sizes of x86, Arm, POWER and s390, in KiB.
_HUGE_PAGE_SIZES = (1024, 2048, 16384, 32768, 524288, 1048576, 2097152, 16777216)
_MEMORY_TOTAL = re.compile(r"MemTotal:\s+([0-9]+) kB")
_BYTES_PER_UNIT = {"b": 1, "bytes": 1, "kb": 1000, "mb": 1000**2, "gb": 1000**3} | {
    spelling: 1024**power
    for power, letter in enumerate("kmgt", 1)
    for spelling in (letter, f"{letter}ib")
}


@dataclass(frozen=True, slots=True)
class NumaNode:
    """One NUMA node of a machine.

    A machine that reports none is one node whose `number` is None.
    """

    number: int | None
    cpus: set[int]
    memory_kib: int
    huge_pages: Mapping[int, int]
    """The number of huge pages, by their size in KiB."""
    siblings: Mapping[int, set[int]]
    """For each CPU of which it is known, the threads of its core."""
    socket: int | None = None
    small_page_kib: int = SMALL_PAGE_KIB


@dataclass(frozen=True, slots=True)
class HostTopology:
    """A machine's NUMA nodes, and whether its cores have several hardware threads."""

    nodes: Sequence[NumaNode]
    has_threads: bool


def topology_from_sysfs(root: Path) -> HostTopology:
    """Read a machine's topology from the `sys` and `proc` folders in `root`."""

    def read(path: str) -> str | None:
        try:
            return (root / path).read_text(encoding="ascii", errors="replace")
        except OSError:
            return None

    def unreadable(path: str, what: str) -> InvalidInput:
        message = f"cannot read {what}; this needs Linux, or the saved output of virsh capabilities"
        return InvalidInput(Problem(message, str(root / path)))

    def numbers(path: str) -> set[int]:
        text = read(path)
        if text is None or (found := parse_cpu_set(text.strip("\0\n"))) is None:
            raise unreadable(path, "a list such as 0-3")
        return found

    def memory(path: str) -> int:
        if not (match := _MEMORY_TOTAL.search(read(path) or "")):
            raise unreadable(path, "MemTotal")
        return int(match[1])

    def huge_pages(folder: str) -> dict[int, int]:
        counts = {
            size: (read(f"{folder}/hugepages/hugepages-{size}kB/nr_hugepages") or "").strip()
            for size in _HUGE_PAGE_SIZES
        }
        return {size: int(count) for size, count in counts.items() if count.isdecimal()}

    def node(number: int | None, cpus: set[int], meminfo: str, folder: str) -> NumaNode:
        def fact(cpu: int, name: str) -> str:
            return (read(f"{_CPUS}/cpu{cpu}/topology/{name}") or "").strip("\0\n")

        siblings = {cpu: parse_cpu_set(fact(cpu, "thread_siblings_list")) or set() for cpu in cpus}
        socket = _only_socket(fact(cpu, "physical_package_id") for cpu in cpus)
        return NumaNode(number, cpus, memory(meminfo), huge_pages(folder), siblings, socket)

    online = numbers(f"{_CPUS}/online")
    if read(f"{_NODES}/online") is None:
        nodes = [node(None, online, "proc/meminfo", "sys/kernel/mm")]
    else:
        nodes = [
            node(
                number,
                numbers(f"{_NODES}/node{number}/cpulist") & online,
                f"{_NODES}/node{number}/meminfo",
                f"{_NODES}/node{number}",
            )
            for number in sorted(numbers(f"{_NODES}/online"))
        ]
    return HostTopology(nodes, (read(f"{_CPUS}/smt/active") or "").strip() == "1")


def topology_from_capabilities(text: str, file: str) -> HostTopology:
    """Read a topology from the XML of `virsh capabilities`. Errors name `file`."""
    if not text.strip():
        raise InvalidInput(Problem("the file is empty", file))
    if "<!DOCTYPE" in text:
        raise InvalidInput(Problem("virsh capabilities has no DOCTYPE, so none is read", file))
    try:
        document = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        line = error.position[0] + text[: len(text) - len(text.lstrip())].count("\n")
        raise InvalidInput(Problem(f"not XML: {ErrorString(error.code)}", file, line)) from None
    cells = document.findall("host/topology/cells/cell")
    if not cells:
        message = "no host/topology/cells/cell: is this the output of virsh capabilities?"
        raise InvalidInput(Problem(message, file))
    nodes = [_parse_cell(cell, file) for cell in cells]
    if len({node.number for node in nodes}) < len(nodes):
        raise InvalidInput(Problem("two cells have the same id", file))
    return HostTopology(nodes, any(len(core) > 1 for n in nodes for core in n.siblings.values()))


def _only_socket(sockets: Iterable[str]) -> int | None:
    """Return the socket that all of a node's CPUs are on, or None if there is no one such."""
    found = set(sockets)
    return int(only) if len(found) == 1 and (only := found.pop()).isdecimal() else None


def _in_kib(element: ElementTree.Element, number: str | None) -> int:
    return int(number or "") * _BYTES_PER_UNIT[element.get("unit", "KiB").lower()] // 1024


def _parse_cell(cell: ElementTree.Element, file: str) -> NumaNode:
    memory = cell.find("memory")
    try:
        cpus = {int(cpu.attrib["id"]): cpu for cpu in cell.iterfind("cpus/cpu")}
        if not all(0 <= number < limits.CPUS for number in cpus):
            raise ValueError
        siblings = {n: parse_cpu_set(cpu.get("siblings", "")) or set() for n, cpu in cpus.items()}
        socket = _only_socket(cpu.get("socket_id", "") for cpu in cpus.values())
        kib = 0 if memory is None else _in_kib(memory, memory.text)
        pages = {_in_kib(p, p.attrib["size"]): int(p.text or "") for p in cell.iterfind("pages")}
        huge = {size: count for size, count in pages.items() if size >= _HUGE_PAGE_SIZES[0]}
        small = min(
            (size for size in pages if size > 0 and size not in huge), default=SMALL_PAGE_KIB
        )
        return NumaNode(int(cell.attrib["id"]), set(cpus), kib, huge, siblings, socket, small)
    except (KeyError, ValueError):
        message = f"cell {cell.get('id', '?')} has an id, a CPU or a memory size that is not valid"
        raise InvalidInput(Problem(message, file)) from None


def _described(node: NumaNode, pinned: set[int]) -> Cell:
    """Return a node as a cell whose CPUs in `pinned` are dedicated."""
    cores, left = [], set(node.cpus)
    for cpu in sorted(node.cpus):
        if core := left & {cpu, *node.siblings.get(cpu, ())}:
            cores.append(cpu_mask(core))
            left -= core
    memory = node.memory_kib // 1024
    huge = [PagePool(size, count) for size, count in node.huge_pages.items() if count]
    small, *pools = with_small_pages(memory * 1024, huge)
    small = PagePool(node.small_page_kib, small.total * small.size_kib // node.small_page_kib)
    sets = cpu_mask(node.cpus - pinned), cpu_mask(node.cpus & pinned)
    return Cell(*sets, memory, tuple(cores), (small, *pools), node.socket)


def host_entry(
    name: str, topology: HostTopology, dedicated: str = "", disk_gb: int | None = None
) -> dict[str, Any]:
    """Return a host's entry for a fleet file.

    The CPUs in `dedicated` become PCPU, the rest VCPU.
    """
    pinned = parse_cpu_set(dedicated)
    if pinned is None:
        raise InvalidInput(Problem(f"dedicated CPUs are listed as in 4-15,^8, not '{dedicated}'"))
    if absent := pinned.difference(*(node.cpus for node in topology.nodes)):
        raise InvalidInput(Problem(f"{name} has no CPU {min(absent)} to dedicate"))
    if any(cpu >= HOST_CPUS for node in topology.nodes for cpu in node.cpus):
        raise InvalidInput(Problem(f"{name} has a CPU with a number above {HOST_CPUS - 1}"))
    own = {DISK: disk_gb} if disk_gb else {}
    children = []
    for node in topology.nodes:
        counted = {
            VCPU: len(node.cpus - pinned),
            PCPU: len(node.cpus & pinned),
            MEMORY: node.memory_kib // 1024,
            **{HUGE_PAGES.format(size): count for size, count in node.huge_pages.items()},
        }
        inventories = {cls: total for cls, total in counted.items() if total}
        if node.number is None:
            own |= inventories
        else:
            cell = f"{name}_numa{node.number}"
            child = {"name": cell, "traits": [CELL_TRAIT], "inventories": inventories}
            children.append(child | {"cell": cell_document(_described(node, pinned))})
    traits = [THREADS_TRAIT] if topology.has_threads else []
    entry = {"name": name, "traits": traits, "inventories": own, "children": children}
    return {key: value for key, value in entry.items() if value}
