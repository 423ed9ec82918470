"""A project's inventory together with the owner and the users of each object."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from ..clouds.kinds import find_kind, noun_of
from ..clouds.openstack.driver import looks_like_id
from ..inventory.items import InventoryItem, ItemKey
from ..inventory.owners import ObjectOwner
from ..inventory.snapshot import ProjectInventory
from ..model.records import is_within
from .kinds import EVERY_PROJECT_HAS, belongs_to_cloud
from .objects import ObjectBuilder, ProjectObject
from .ownership import Ownership
from .search import SearchIndex, matched_by
from .stack_resources import StackResource
from .uses import Use, find_uses


class ProjectSnapshot:
    """What a project held at one moment. It asks the cloud nothing more, so any thread may use it.

    `inventory` and `resources` are not masked. All else is.
    """

    def __init__(
        self,
        inventory: ProjectInventory,
        resources: Sequence[StackResource],
        owners_unread: Mapping[str, str],
    ) -> None:
        self.inventory, self.resources = inventory, resources
        # Why Heat's stacks, or one of them, could not be read. Their objects then seem unowned.
        self.owners_unread = owners_unread
        self.ownership = Ownership(inventory, resources)

    @property
    def age_seconds(self) -> float:
        return self.inventory.age_seconds

    @cached_property
    def unread(self) -> dict[str, str]:
        """Return why something could not be read, by its name in words, such as `ports`.

        A kind that only others may list is left out, unless a stack has an object of that kind.
        """
        expected = {*EVERY_PROJECT_HAS, *(resource.kind for resource in self.resources)}
        return {
            f"{noun_of(kind)}s": why
            for kind, why in self.inventory.unread.items()
            if kind in expected or kind not in self.inventory.forbidden
        } | dict(self.owners_unread)

    @cached_property
    def hides_hosts(self) -> bool:
        """Say whether there are servers, and the cloud shows this user none of their hosts."""
        servers = [item for item in self.inventory.items if item.kind == "server"]
        return bool(servers) and not any(server.fields.get("host") for server in servers)

    @cached_property
    def _builder(self) -> ObjectBuilder:
        return ObjectBuilder(self.inventory, self.ownership)

    @cached_property
    def _objects(self) -> dict[ItemKey, ProjectObject]:
        return self._builder.build_all()

    @property
    def objects(self) -> list[ProjectObject]:
        return list(self._objects.values())

    def shown(self, item: InventoryItem) -> ProjectObject:
        """Return the masked form of one of the inventory's items."""
        return self._objects[item.key]

    def owner(self, kind: str, id: str) -> ObjectOwner | None:
        """Return the resource that has an object, as its own or as a part, or None."""
        item = self.inventory.get(id, kind)
        return self.ownership.owner_of(item) if item else None

    def unowned(self) -> list[ProjectObject]:
        """List the project's own objects that no stack has and that are no part of another."""
        return [
            self.shown(item)
            for item in self.inventory.items
            if not (self.ownership.resource_of(item) or item.key in self.ownership.wholes)
            if not belongs_to_cloud(item)
        ]

    @cached_property
    def _index(self) -> SearchIndex:
        # An object that no listing showed is still found by the id that its stack has for it.
        unlisted = [
            ProjectObject(r.type, r.id, "", r.owner)
            for r in self.resources
            if r.id and looks_like_id(r.id) and r.has_own_object and not self.inventory.get(r.id)
            if r.secret is not None and r.owner.in_heat and not r.type.startswith("OS::Heat::")
            if not (r.kind and find_kind(r.kind))
        ]
        return SearchIndex([*self._objects.values(), *unlisted])

    def find(self, text: str, *, unfinished: bool = False) -> list[ProjectObject]:
        """Return the objects with this address, id, name, host, image or flavor, the best first.

        A name matches in part, and an id or an address by its start. A whole IP address matches
        only itself, unless it is still being typed, as `unfinished` says. No secret is matched.
        """
        return self._index.find(text, unfinished=unfinished)

    matched_by = staticmethod(matched_by)

    @cached_property
    def uses(self) -> dict[str, list[Use]]:
        """Return, by the address of each stack that is used from outside, those uses."""
        return find_uses(
            self.inventory, self.resources, self.ownership, self._builder, self._objects
        )

    def used_by(self, stack: str, resource: str | None = None) -> list[Use]:
        """Return the uses from outside of the stack at this address, or of one of its resources."""
        uses = self.uses.get(stack, [])
        return [use for use in uses if not resource or is_within(use.used.resource, resource)]

    def addresses_in(self, stack: str) -> dict[str, list[str]]:
        """Return, by the path of each resource of a stack, the addresses and ids of its objects."""
        found: dict[str, list[str]] = {}
        for owner, item in self._by_stack.get(stack, ()):
            found.setdefault(owner.resource, []).extend((item.id, *item.addresses))
        return found

    @cached_property
    def _by_stack(self) -> dict[str, list[tuple[ObjectOwner, ProjectObject]]]:
        found: dict[str, list[tuple[ObjectOwner, ProjectObject]]] = {}
        for item in self._objects.values():
            if item.owner:
                found.setdefault(item.owner.address, []).append((item.owner, item))
        return found

    def prepare(self) -> "ProjectSnapshot":
        """Build every index now, so that the screen's questions do not wait for one."""
        _ = self._index, self.uses, self._by_stack, self.unread, self.hides_hosts
        return self
