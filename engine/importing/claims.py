"""Finds the objects and the links that stackview's own stacks have, so that none is taken twice."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..model.cloud_binding import LOCAL, MANIFEST, CloudBinding
from ..model.records import Record
from ..model.values import Value, reveal
from ..resources.registry import TypeRegistry
from ..store import StackRow, Store

# The stored name of a kind, and an object's id. An empty kind stands for any.
ClaimKey = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Holder:
    """The resource that has an object or a link."""

    stack: StackRow
    record: Record = field(repr=False)

    def __str__(self) -> str:
        return f"{self.record.path} of stack '{self.stack.name}'"


def link_key(ends: Mapping[str, Value]) -> ClaimKey:
    """Return the key of a link. A volume's device and a port's address are no ends of it."""
    own = {key: value for key, value in ends.items() if key not in ("device", "address")}
    return "link", json.dumps(reveal(own), sort_keys=True)


def keys_of(record: Record, types: TypeRegistry) -> Iterator[ClaimKey]:
    """Yield the keys of all that a resource has. An external resource has nothing."""
    kind = types.get(record.type)
    if record.external or record.container:
        return
    if record.id:
        yield "" if kind is None or kind.is_link else kind.kind or "", record.id
    data = reveal(record.data)
    if isinstance(parts := data.get("parts"), dict):
        yield from (("", id) for id in parts.values() if isinstance(id, str))
    if kind and kind.is_link:
        yield from map(link_key, [*data.get("joined", ()), *data.get("found", ())])


def _is_same_cloud(one: str, other: str) -> bool:
    """Say whether two bindings may be of one cloud, which can have several names and addresses."""
    if LOCAL in (one, other) or MANIFEST in (one, other):
        return one == other
    first, second = CloudBinding.parse(one), CloudBinding.parse(other)
    shared = ("endpoint", "project_id", "user_id")
    return any(getattr(first, name) == getattr(second, name) for name in shared)


class StackClaims:
    """What the stacks of one cloud have, read from the state at one moment."""

    def __init__(
        self, store: Store, types: TypeRegistry, cloud: str, skip: Mapping[str, int] | None = None
    ) -> None:
        """Read the stacks that are bound to `cloud`, but not those at their revision in `skip`."""
        # By stack's id: the revision that was read, if no operation was running.
        self.revisions: dict[str, int] = {}
        # The resources whose objects may exist, though their ids have not been saved.
        self.unfinished: list[Holder] = []
        self._holders: dict[ClaimKey, Holder] = {}
        for stack in store.stacks():
            known = (skip or {}).get(stack.id) == stack.latest.number
            if known or not _is_same_cloud(stack.cloud, cloud):
                continue
            if not stack.running:
                self.revisions[stack.id] = stack.latest.number
            for record in store.records(stack):
                holder = Holder(stack, record)
                self._holders |= dict.fromkeys(keys_of(record, types), holder)
                if not (record.built or record.is_placeholder or record.hollow):
                    self.unfinished.append(holder)

    def add(self, key: ClaimKey, holder: Holder) -> None:
        self._holders[key] = holder

    def holder(self, kind: str, id: str) -> Holder | None:
        return self._holders.get((kind, id)) or self._holders.get(("", id))
