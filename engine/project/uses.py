"""Works out which stacks and unowned objects use the objects of each stack."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..inventory.items import InventoryItem, ItemKey
from ..inventory.owners import ObjectOwner
from ..inventory.snapshot import ProjectInventory
from .objects import ObjectBuilder, ProjectObject
from .ownership import Ownership, is_on_server
from .stack_resources import StackResource


@dataclass(frozen=True, slots=True)
class Use:
    """One use of a stack's resource from outside that stack."""

    # The resource that is used.
    used: ObjectOwner
    # The resource of another stack that uses it, or None if no stack owns the user.
    by: ObjectOwner | None
    # The user. For a link or an external resource, which has no object, `kind` is its type.
    kind: str
    id: str | None
    name: str

    @property
    def user_in_words(self) -> str:
        if self.by:
            return f"{self.by.address}/{self.by.resource}"
        return f"{self.kind} {self.name or self.id}"


def _resource(owner: ObjectOwner) -> ObjectOwner:
    return ObjectOwner(owner.stack, owner.resource, owner.in_heat)


def _pairs(
    inventory: ProjectInventory, builder: ObjectBuilder
) -> Iterator[tuple[InventoryItem, InventoryItem]]:
    """Yield each object with each object that it uses."""
    ports = {
        (ip["subnet_id"], ip["ip_address"]): item
        for item in inventory.items
        if item.kind == "port"
        for ip in item.fields.get("fixed_ips", ())
    }
    by_address: dict[str, list[InventoryItem]] = {}
    for (_, address), port in ports.items():
        by_address.setdefault(address, []).append(port)
    for item in inventory.items:
        for other in filter(None, (inventory.get(*pair) for pair in item.typed_links())):
            # A port names its server, and a group its members, but it is the server that uses them.
            if other.kind == "server" and (item.kind == "server_group" or is_on_server(item)):
                yield other, item
            elif not (item.kind == "server" and other.kind == "image"):
                yield item, other
        if item.kind == "server":
            yield from ((item, other) for _, other in builder.made_from(item))
        if item.kind == "member":  # It names the port behind it only by an address.
            address = item.fields.get("address", "")
            alike = by_address.get(address, ())
            behind = ports.get((item.fields.get("subnet_id"), address))
            if behind := behind or (alike[0] if len(alike) == 1 else None):
                yield item, behind


def find_uses(
    inventory: ProjectInventory,
    resources: Sequence[StackResource],
    ownership: Ownership,
    builder: ObjectBuilder,
    objects: Mapping[ItemKey, ProjectObject],
) -> dict[str, list[Use]]:
    """Return, by the address of a stack, the uses of its resources from outside it."""
    uses: dict[Use, None] = {}
    for user, used in _pairs(inventory, builder):
        owner, by = objects[used.key].owner, objects[user.key].owner
        if owner and not (by and by.address == owner.address):
            maker = ownership.makers.get(user.key)
            whole = ownership.wholes.get(user.key, user)
            # A link is added below. An unowned server stands for its own ports.
            if not (maker and maker.is_link) and whole is not used:
                shown = objects[whole.key]
                use = Use(_resource(owner), by and _resource(by), shown.kind, shown.id, shown.name)
                uses[use] = None
    for resource in resources:
        if not resource.has_own_object:
            named = [inventory.get(id) for id in resource.mentioned_ids]
            own = inventory.get(resource.id or "", resource.kind) if resource.external else None
            for used in filter(None, (own, *named)):
                owner = objects[used.key].owner
                if owner and owner.address != resource.owner.address:
                    uses[Use(_resource(owner), resource.owner, resource.type, None, "")] = None
    by_stack: dict[str, list[Use]] = {}
    for use in sorted(uses, key=lambda u: (u.used.resource, u.by is None, u.user_in_words)):
        by_stack.setdefault(use.used.address, []).append(use)
    return dict(sorted(by_stack.items()))
