"""Describes a kind of cloud object, such as `neutron.port`, once for both clouds and all types."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from ..model.errors import CloudError, join_names
from .contract import CloudObject, Fields
from .discovery import load_service
from .marks import Marking

# States and saved plans hold these kinds without their service. This is a stored format, so the
# list never changes: every other kind is stored under its full name.
_STORED_BARE = {
    "cinder": "backup snapshot volume volume_type",
    "glance": "image",
    "heat": "heat_resource",
    "keystone": "domain group project role user",
    "neutron": "floatingip network port qos_policy router security_group security_group_rule "
    "segment subnet subnetpool",
    "nova": "aggregate availability_zone flavor host keypair server server_action server_group",
    "octavia": "healthmonitor listener loadbalancer loadbalancer_flavor loadbalancer_zone member "
    "pool",
    "swift": "container",
}
_OWNERS = {name: service for service, names in _STORED_BARE.items() for name in names.split()}
_declared: dict[str, "ObjectKind"] = {}

# The field that marks another project's object in a copy of a real cloud.
FOREIGN = "foreign"


@dataclass(frozen=True, slots=True)
class Status:
    """Which of an object's statuses mean pending, failed or deleting. Any other means ready."""

    # A step waits while the object has one of these. The simulator shows the first as it builds.
    pending: Sequence[str]
    failed: Sequence[str] = ()
    # The object is being deleted, so `check` reports it as broken.
    deleting: Sequence[str] = ()
    # The pending values by which a listing can be filtered, to poll many objects in one call.
    listable: Sequence[str] = ()
    field: str = "status"

    def is_pending(self, item: CloudObject) -> bool:
        return item.get(self.field) in self.pending

    def is_failed(self, item: CloudObject) -> bool:
        return item.get(self.field) in self.failed


# For an API that shows no status. Only the simulator's `latency` makes such an object pending.
NO_STATUS = Status(pending=["BUILD"])


@dataclass(frozen=True, slots=True)
class Rest:
    """Where and how a service's REST API keeps the objects of one kind."""

    # The collection. A child's has the field for its parent's id: `/pools/{pool_id}/members`.
    path: str
    _: KW_ONLY
    # The key that wraps one object in a body. By default, the kind's name without its service.
    key: str = ""
    # False if a body is the object itself.
    wrapped: bool = True
    # The key of a listing. By default, the plural of `key`.
    plural: str = ""
    # How an object is changed. None if it cannot be.
    update: Literal["PUT", "PATCH", "JSON_PATCH"] | None = "PUT"
    # True if the object has gone once its driver's `delete` returns, so that nothing need wait.
    deletes_at_once: bool = False
    # The extension, such as `qos`, or the microversion, such as `2.42`, that the kind needs.
    needs: str = ""
    # Where an object carries its step's token. Without it, recovery can only go by the name.
    mark: Marking | None = None
    # In place of a mark: the fields in which no two objects agree. Recovery then goes by those.
    identity: Sequence[str] = ()
    # What follows `path` in the address of a listing with every field.
    detail: str = ""
    name_field: str = "name"
    # Whether an id may be something other than a UUID.
    free_ids: bool = False
    # The field that is shown as `id`.
    id_field: str = "id"
    # An id is a URL. Only its last segment is used, so that no call leaves the catalog's address.
    href_ids: bool = False
    # For a child: its parent's kind, and the field in which the parent lists its children's ids.
    # That field is empty if the parent does not list them.
    parent: tuple[str, str] | None = None
    # For a singleton, such as a quota set: the field for the id of its owner, which has exactly
    # one, at `path/ID`. A create sets its fields, and a delete resets them.
    owner_field: str = ""

    @property
    def parent_field(self) -> str:
        """Return the field in a child's `path`, such as `pool_id`."""
        return self.path.partition("{")[2].partition("}")[0]


@dataclass(frozen=True, slots=True)
class AddRemove:
    """The names of the actions that add and remove entries of a list that an update cannot set.

    `key` identifies an entry.
    """

    add: str
    remove: str
    key: str


@dataclass(frozen=True, eq=False)
class ObjectKind:
    """A kind of cloud object. Making one registers it. Paths are dotted names of API fields."""

    # The service's package, a dot, and the API's singular name.
    name: str
    api: Rest
    status: Status = NO_STATUS
    _: KW_ONLY
    # What a preview's messages call it, if not its name.
    noun: str = ""
    # The quota that counts each object as one, and those that count its size.
    quota: str = ""
    size_quotas: Sequence[str] = ()
    # For a quota set: returns, by field, the name of each quota whose use is counted.
    limits: Callable[[], Mapping[str, str]] = dict
    # The values that the simulator gives to fields that were not sent.
    defaults: Fields = field(default_factory=dict)
    # The kind of object whose id is at each path. That object must exist and, if it is of the
    # same service, cannot be deleted while this one uses it.
    references: Mapping[str, str] = field(default_factory=dict)
    # The references whose target takes this object along when it is deleted.
    deleted_with: Sequence[str] = ()
    # The references whose target can be deleted all the same.
    weak: Sequence[str] = ()
    # The references whose target only one object of this kind can use.
    exclusive: Sequence[str] = ()
    collections: Mapping[str, AddRemove] = field(default_factory=dict)
    # For the inventory: the paths of its addresses, and of further ids of objects that it uses.
    addresses: Sequence[str] = ()
    also_uses: Sequence[str] = ()
    # False if the local cloud cannot hold one. It then takes a reference to one on trust.
    simulated: bool = True
    # Given a name, returns the fields of the stand-in that `--rehearse` assumes for it.
    assumed: Callable[[str], CloudObject] = lambda name: {}

    def __post_init__(self) -> None:
        if "." not in self.name or self.key in _declared:
            raise TypeError(f"the kind '{self.name}' needs a service and a name that is not taken")
        if not {*self.deleted_with, *self.weak, *self.exclusive} <= self.references.keys():
            raise TypeError(f"{self.name}: deleted_with, weak and exclusive must list references")
        _declared[self.key] = self

    @property
    def key(self) -> str:
        """Return the name under which the kind is stored and passed around."""
        return kind_key(self.name)

    @property
    def service(self) -> str:
        return self.name.partition(".")[0]

    def singleton_id(self, owner_id: str) -> str:
        """Return the id of an owner's singleton, which the API knows only by the owner's id."""
        return f"{self.name}:{owner_id}"

    def collection_of(self, action: str) -> str | None:
        """Return the list that an action adds to or removes from, if it is such an action."""
        return next((n for n, c in self.collections.items() if action in (c.add, c.remove)), None)


def kind_key(kind: str) -> str:
    """Return a kind's stored name: `port` for `neutron.port`, but `neutron.trunk` as it is."""
    service, _, name = kind.partition(".")
    return name if _OWNERS.get(name) == service else kind


def display_name(kind: str) -> str:
    """Return a kind's name for users, normally without its service, such as `port`.

    The service is kept if the short name is the stored name of another service's kind.
    """
    name = kind.rpartition(".")[2]
    return kind_key(kind) if name in _OWNERS else name


def in_words(kind: str) -> str:
    """Return a kind's name as a cloud's errors write it, such as `security group`."""
    return kind.rpartition(".")[2].replace("_", " ")


def is_declared(kind: str) -> bool:
    """Say whether a module that has been imported declares this kind."""
    return kind_key(kind) in _declared


def find_kind(kind: str) -> ObjectKind | None:
    """Return the kind of this full or stored name, importing its service if necessary."""
    if not is_declared(kind):
        load_service(_OWNERS.get(kind) or kind.partition(".")[0])
    return _declared.get(kind_key(kind))


def require_kind(kind: str) -> ObjectKind:
    """Return the kind of this name. Raise `CloudError` if no service declares it."""
    if found := find_kind(kind):
        return found
    raise CloudError(f"stackview cannot reach a cloud's {in_words(kind)}s")


def kinds_of(service: str) -> list[ObjectKind]:
    """Return all the kinds that a service declares."""
    load_service(service)
    return [kind for kind in list(_declared.values()) if kind.service == service]


def noun_of(kind: str) -> str:
    """Return what a preview's messages call a kind, such as `floating IP`."""
    found = find_kind(kind)
    return (found and found.noun) or in_words(kind)


def describe(item: CloudObject) -> str:
    """Return how a message names an object that has its `kind`: by name, if any, and by id."""
    noun = in_words(item["kind"])
    return f"{noun} '{item['name']}' ({item['id']})" if item.get("name") else f"{noun} {item['id']}"


def in_use_error(item: CloudObject, holders: Iterable[CloudObject]) -> CloudError:
    """Return the error for an object that cannot be deleted or taken while others use it."""
    named = {holder["id"]: describe(holder) for holder in holders}
    return CloudError(
        f"{describe(item)} is in use by {join_names([*named.values()])}", holders=named
    )


def only_match(found: Sequence[CloudObject], kind: str, name: str) -> CloudObject | None:
    """Return the one object that was found under a name, or None. Several are an error.

    The project's own object goes before those that other projects share with it.
    """
    found = [item for item in found if not item.get(FOREIGN)] or found
    if len(found) > 1:
        raise CloudError(f"{len(found)} {in_words(kind)}s are named '{name}'; give the id")
    return found[0] if found else None
