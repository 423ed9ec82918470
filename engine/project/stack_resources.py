"""What the inventory needs to know of each stack's resources, and how ours are read for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from ..clouds.kinds import kind_key
from ..clouds.marks import mark_for
from ..clouds.openstack.driver import looks_like_id
from ..inventory.owners import ObjectOwner
from ..inventory.snapshot import ProjectInventory
from ..model.cloud_binding import CloudBinding
from ..model.records import Record
from ..model.values import Value, has_secret, has_unknown, leaves, reveal
from ..resources.contract import Properties, ResourceType
from ..resources.registry import TypeRegistry
from ..running.context import UUID
from ..services.nova.server_volumes import block_devices, makes_volume
from ..store import Store
from ..store.all_records import all_records

# The kinds whose resources tie other objects together in their own properties.
_TYING_KINDS = ("server", "port", "floatingip", "router")
_LONGEST_NAME = 255


@dataclass(frozen=True, slots=True)
class StackResource:
    """One resource of a stack, ours or Heat's. Nothing here is masked, so never show it."""

    owner: ObjectOwner
    type: str
    # The kind of object that it makes or changes. None if stackview does not know its type.
    kind: str | None
    id: str | None = field(repr=False)
    # It joins other objects, and has none of its own.
    is_link: bool = False
    external: bool = False
    # The names of the properties that hold a secret. None if any of them may.
    secret: tuple[str, ...] | None = ()
    # Its id and the short texts in its properties, among which are the objects that it names.
    mentioned: str = field(default="", repr=False)
    # The ids of the further objects that it has made, as far as those are recorded.
    parts: tuple[str, ...] = ()
    # For a server: how many volumes Nova made for it. None if that is not known.
    made_volumes: int | None = None
    # The mark of its object, if its step has not got as far as recording the id.
    mark: str | None = None
    # It may tie objects together that `mentioned` lacks, since Heat lists no properties.
    is_vague: bool = False

    @property
    def has_own_object(self) -> bool:
        return not (self.is_link or self.external)

    @property
    def mentioned_ids(self) -> list[str]:
        return UUID.findall(self.mentioned)

    def mentions(self, *texts: str | None) -> bool:
        """Say whether it names an object by one of these ids, names or addresses."""
        present = (text for text in texts if text and text in self.mentioned)
        whole = (rf"(?<![\w.-]){re.escape(text)}(?![\w.-])" for text in present)
        return any(re.search(pattern, self.mentioned) for pattern in whole)


def kind_of(resource_type: ResourceType | None) -> str | None:
    return kind_key(resource_type.kind) if resource_type and resource_type.kind else None


def mentioned_in(*values: Value) -> str:
    """Return the texts in these values that are short enough to name an object, one to a line."""
    texts = (text for text in leaves(reveal(values)) if isinstance(text, str))
    return "\n".join(text for text in texts if 0 < len(text) <= _LONGEST_NAME)


def count_made_volumes(type: str, properties: Properties) -> int | None:
    """Return how many volumes Nova makes for a server, or None if its properties do not tell."""
    lists = [properties.get(f"block_device_mapping{version}") or [] for version in ("", "_v2")]
    if type != "OS::Nova::Server" or not all(isinstance(entries, list) for entries in lists):
        return None
    return sum(map(makes_volume, block_devices(properties)))


def from_record(owner: ObjectOwner, record: Record, resource_type: ResourceType) -> StackResource:
    kind, data, properties = kind_of(resource_type), record.data, record.properties
    is_link = resource_type.is_link
    # A record's data has the ids of what its properties may give by name.
    ends = [data.get("joined"), data.get("found"), list(data.get("floating") or ())]
    named = properties if is_link or kind in _TYING_KINDS else None
    parts = data.get("parts")
    given = properties | (record.attempted or {})
    return StackResource(
        owner,
        record.type,
        kind,
        record.id,
        is_link,
        record.external,
        tuple(name for name, value in given.items() if has_secret(value)),
        mentioned_in(record.id, named, ends) if named or record.external else "",
        tuple(filter(None, parts.values())) if isinstance(parts, dict) else (),
        count_made_volumes(record.type, reveal(properties)) if kind == "server" else None,
        None if record.id else mark_for(record.token),
        is_link and has_unknown(properties),
    )


def read_own_resources(
    store: Store, types: TypeRegistry, cloud: str, inventory: ProjectInventory
) -> Iterator[StackResource]:
    """Yield the resources of stackview's stacks in the project that the binding `cloud` names."""
    here = CloudBinding.parse(cloud)

    @cache
    def is_here(stored: str) -> bool:
        there = CloudBinding.parse(stored)
        return not there.describe_mismatch(here) and bool(here.endpoint or there.name == here.name)

    for stack, stored, record in all_records(store):
        if record.container or record.is_placeholder or record.hollow:
            continue
        # The same project may have been reached at another address, but a UUID is unique.
        first = (record.id or "").partition(":")[0]
        if is_here(record.cloud or stored) or (looks_like_id(first) and inventory.get(first)):
            resource_type = types.get(record.type) or ResourceType()
            if not resource_type.pure or "parts" in record.data:
                yield from_record(ObjectOwner(stack, record.path), record, resource_type)
