"""The cloud's flavors, images, networks and the like, as lists to pick from.

They are taken from the inventory, and kept in a file so that they can be used offline.
"""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..capacity.service import Capacity
from ..clouds.directory import CloudDirectory
from ..inventory.items import InventoryItem
from ..model.atomic_write import write_atomically
from ..model.cloud_binding import LOCAL, CloudBinding
from ..model.errors import StackviewError
from ..model.values import MASK
from ..placement import describe_amount
from ..project.service import ProjectReader
from ..project.snapshot import ProjectSnapshot
from ..store import Store
from .views import ValueChoice

# For this long, a real cloud is not asked again, whether it answered or not.
_REUSE_SECONDS = 120
_ESSENTIAL = ("flavor", "image", "network", "subnet")
# A project has too many of these to pick from, and templates hardly name them.
_UNLISTED = ("port", "security_group_rule", "member")


@dataclass(frozen=True, slots=True)
class CloudEntry:
    """One object that a template may name."""

    # Its name or, if that is empty or not unique, its id.
    name: str
    detail: str = ""
    # Words that tell what it is good for: external, routed, pinned, special or owned.
    traits: Sequence[str] = ()
    # A flavor's memory, disk and CPUs, or the least memory and disk that an image needs.
    size: Sequence[int] = (0, 0)
    # A subnet's range, and the `name` of its network.
    cidr: str = ""
    network: str = ""


@dataclass(frozen=True, slots=True)
class CloudChoices:
    """What one cloud held when it was last read. `error` says why it cannot be read now."""

    entries: Mapping[str, Sequence[CloudEntry]] = field(default_factory=dict)
    read_at: float | None = None
    error: str | None = None
    # By flavor: how many more servers fit, in words.
    headroom: Mapping[str, str] = field(default_factory=dict)

    @property
    def age_seconds(self) -> float | None:
        return None if self.read_at is None else time.time() - self.read_at

    def of(self, kind: str) -> list[ValueChoice]:
        """List the objects of a kind, such as `flavor`, with the most ordinary first."""
        return [self.choice(kind, entry) for entry in self.entries.get(kind, ())]

    def choice(self, kind: str, entry: CloudEntry) -> ValueChoice:
        room = self.headroom.get(entry.name) if kind == "flavor" else None
        detail = f"{entry.detail} · {room}" if room else entry.detail
        return ValueChoice("cloud", entry.name, detail, entry.name)

    def named(self, kind: str, name: object) -> CloudEntry | None:
        return next((entry for entry in self.entries.get(kind, ()) if entry.name == name), None)


class CloudChoiceCache:
    """Reads each cloud's choices, and remembers them in memory and in `folder`."""

    def __init__(
        self,
        folder: Path,
        store: Callable[[], Store],
        clouds: CloudDirectory,
        project: Callable[[], ProjectReader],
        capacity: Callable[[], Capacity],
    ) -> None:
        self._store, self._clouds = store, clouds
        self._folder, self._project, self._capacity = folder, project, capacity
        self._known: dict[str, CloudChoices] = {}
        self._tried_at: dict[str, float] = {}

    def read(self, stack: str | None, wait: bool, headroom: bool) -> CloudChoices:
        """Return the choices of a stack's cloud, or else of the current one."""
        row = self._store().find(stack) if stack else None
        is_elsewhere = row and CloudBinding.parse(row.cloud).name != self._clouds.name
        binding = row.cloud if row and is_elsewhere else None
        # Unlike the current cloud's binding, its label is known without signing in.
        label = binding or (LOCAL if self._clouds.is_local else self._clouds.label)
        file = self._folder / f"{hashlib.sha256(label.encode()).hexdigest()[:16]}.json"
        is_local = label == LOCAL
        known = self._known.get(label) or (CloudChoices() if is_local else _load(file))
        since = time.time() - self._tried_at.get(label, known.read_at or 0)
        if wait and (is_local or not 0 <= since < _REUSE_SECONDS):
            try:
                known = _from_snapshot(self._project().read(binding), known)
                if not (is_local or known.error):
                    _save(file, known)
            except StackviewError as error:
                known = replace(known, error=str(error))
            self._tried_at[label] = time.time()
        if wait and headroom and not (binding or known.error or known.headroom):
            known = replace(known, headroom=self._count_headroom())
        self._known[label] = known
        return known

    def _count_headroom(self) -> dict[str, str]:
        try:
            counts = self._capacity().view("inventories").headroom()
        except StackviewError:
            return {}  # Only an administrator may read a real cloud's capacity.
        return {
            count.flavor: f"room for {count.count_text}"
            + (f", quota for {count.quota_allows:,}" if count.quota_allows is not None else "")
            for count in counts
        }


def _load(file: Path) -> CloudChoices:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        saved = json.loads(file.read_bytes())
        entries = {kind: [CloudEntry(**e) for e in all] for kind, all in saved["entries"].items()}
        return CloudChoices(entries, float(saved["read_at"]))
    return CloudChoices()


def _save(file: Path, choices: CloudChoices) -> None:
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(file, json.dumps(asdict(choices)), replace=True, private=True)


def _from_snapshot(snapshot: ProjectSnapshot, earlier: CloudChoices) -> CloudChoices:
    """Return a snapshot's choices. A kind that could not be read keeps its `earlier` ones."""
    inventory, entries = snapshot.inventory, dict[str, list[CloudEntry]]()
    uses = Counter((item.kind, item.name) for item in inventory.items)
    shown = {item.key: snapshot.shown(item) for item in inventory.items}
    names = {
        item.key: item.name if item.name and uses[item.kind, item.name] == 1 else item.id
        for item in inventory.items
        if item.kind not in _UNLISTED and MASK not in (shown[item.key].id, shown[item.key].name)
    }
    routed = set(_routed_networks(snapshot))
    for item in inventory.items:
        if item.key in names:
            network = item.fields.get("network_id", item.id)
            around = inventory.get(network, "network")
            traits = {
                "external": around and around.fields.get("router:external"),
                "routed": network in routed,
                "owned": snapshot.ownership.owner_of(item),
            }
            item = replace(item, addresses=shown[item.key].addresses)
            entry = _entry(item, names[item.key], [name for name, has in traits.items() if has])
            entry = replace(entry, network=names.get(("network", network), ""))
            entries.setdefault(item.kind, []).append(entry)
    for listed in entries.values():
        listed.sort(key=lambda e: ("special" in e.traits, "owned" in e.traits, e.size, e.name))
    failed = [kind for kind in inventory.unread if kind not in inventory.forbidden]
    kept = {kind: earlier.entries[kind] for kind in failed if kind in earlier.entries}
    error = next((inventory.unread[k] for k in failed if k in (*kept, *_ESSENTIAL)), None)
    read_at = earlier.read_at if kept else time.time() - snapshot.age_seconds
    return CloudChoices({**entries, **kept}, read_at, error)


def _routed_networks(snapshot: ProjectSnapshot) -> Iterator[str]:
    """Yield the id of each network that a router with a gateway has a port on."""
    for port in snapshot.inventory.items:
        if port.kind == "port" and (device := port.fields.get("device_id")):
            router = snapshot.inventory.get(device, "router")
            if router and router.kind == "router" and router.fields.get("external_gateway_info"):
                yield port.fields["network_id"]


def _entry(item: InventoryItem, name: str, traits: list[str]) -> CloudEntry:
    fields: dict[str, Any] = item.fields
    if item.kind == "flavor":
        size = ram, disk, cpus = [fields.get(key) or 0 for key in ("ram", "disk", "vcpus")]
        specs = fields.get("extra_specs") or {}
        traits += ["pinned"] * (specs.get("hw:cpu_policy") == "dedicated")
        scarce = ("hw:cpu_policy", "hw:mem_page_size", "pci_passthrough:", "resources", "trait")
        traits += ["special"] * (not disk or any(key.startswith(scarce) for key in specs))
        kind = "pinned CPU" if "pinned" in traits else "vCPU"
        detail = f"{cpus} {kind}, {describe_amount('MEMORY_MB', ram)}, {disk} GB disk"
        return CloudEntry(name, detail, traits, size)
    if item.kind == "image":
        bootable = fields.get("disk_format") not in ("aki", "ari") and "amphora" not in name.lower()
        traits += ["special"] * (fields.get("status", "active") != "active" or not bootable)
        return CloudEntry(name, "", traits, [fields.get(k) or 0 for k in ("min_ram", "min_disk")])
    cidr = item.addresses[0] if item.kind == "subnet" and item.addresses else ""
    traits += ["special"] * (item.kind == "network" and not fields.get("subnets"))
    return CloudEntry(name, cidr or "external" * ("external" in traits), traits, cidr=cidr)
