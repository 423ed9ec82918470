"""Reads an object, or the links between objects, into the drafts of resources.

Both importers work from a type's spec and schema alone. A subclass in a service's `importers.py`
holds quirks, and names what it is for: `class X(ObjectImporter, kind="neutron.port")`.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product

from ..clouds import CloudObject
from ..clouds.discovery import load_service, service_names
from ..clouds.kinds import kind_key, require_kind
from ..clouds.openstack.driver import looks_like_id
from ..editing.template_text import type_stem
from ..inventory.items import InventoryItem
from ..model.errors import CloudError
from ..model.values import Value, leaves
from ..resources import catalog
from ..resources.association_type import AssociationType, Ends
from ..resources.link_set_type import LinkSetType
from ..resources.object_type import ObjectType
from ..resources.references import reference_paths
from ..resources.registry import built_in_type
from ..resources.spec import ResourceSpec
from ..resources.step import Existing
from .drafts import Draft, ObjectRef, refs_in, with_ids
from .project_view import ProjectView, describe_item, ref_to
from .schema_values import is_current, is_empty, to_property

_PROJECT_FIELDS = ("project_id", "tenant_id", "owner", "os-vol-tenant-attr:tenant_id")
# By the stored name of a kind, and by the name of a type.
_for_objects: dict[str, type["ObjectImporter"]] = {}
_for_links: dict[str, type["LinkImporter"]] = {}
_NO_REFERENCES = ("name", "description", *_PROJECT_FIELDS)
_ABSENT = object()


class ObjectImporter:
    """Reads the objects of one kind."""

    # The type to write, if no spec has this kind.
    type_name = ""
    # Whether the service lists only the project's objects, though they do not name their project.
    is_project_scoped = False

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            _for_objects[kind_key(kind)] = cls

    def __init__(self, kind: str, view: ProjectView) -> None:
        self.kind, self.view = require_kind(kind), view

    def refusal(self, item: InventoryItem) -> str | None:
        """Return why an object cannot be imported, as a sentence about "it", or None."""
        whole = self.view.snapshot.ownership.wholes.get(item.key)
        return f"the cloud keeps it for {describe_item(whole)}" if whole else None

    def parent(self, item: InventoryItem) -> ObjectRef | None:
        """Return the object that this one is a child of, if there is one."""
        api = self.kind.api
        id = api.parent and item.fields.get(api.parent_field)
        return ObjectRef(kind_key(api.parent[0]), id) if api.parent and id else None

    def is_in_project(self, item: InventoryItem) -> bool:
        """Say whether `--all` takes an object. It leaves what the whole cloud shares."""
        fields, cloud = item.fields, self.view.cloud
        if cloud.simulated:
            return not fields.get("declared")
        if project := next(filter(None, map(fields.get, _PROJECT_FIELDS)), None):
            return bool(project == cloud.project_id)
        return bool(self.is_project_scoped or self.kind.quota or self.parent(item))

    def is_listed(self, item: InventoryItem) -> bool:
        """Say whether the operator is offered an object, which is not so if it is a mere part."""
        return True

    def choose_type(self, fields: CloudObject) -> str:
        """Return the type that describes an object best, by the properties that it can fill."""

        def rank(kind: ObjectType) -> tuple[bool, bool, bool, int]:
            spec = built_in_type(kind.name)
            known = {n for n in kind.sent if not is_empty(fields.get(kind.rename.get(n, n)))}
            required = {n for n, part in kind.schema.properties.items() if part.required}
            declares = isinstance(spec, ResourceSpec) and spec.api is not None
            return kind.schema.status != "hidden", required <= known, declares, len(known)

        return self.type_name or max(self.types(), key=rank).name

    def types(self) -> list[ObjectType]:
        """Return the types whose specs have this kind."""
        return [*map(self._type, _specs_by_kind()[self.kind.key])]

    def flatten(self, fields: CloudObject) -> CloudObject:
        """Return an object's fields, with those of its properties at the top level."""
        return fields

    def _type(self, name: str) -> ObjectType:
        kind = built_in_instance(name)
        assert isinstance(kind, ObjectType)
        return kind

    def read(self, item: InventoryItem) -> Draft:
        """Return the draft of an object's resource."""
        fields = self.flatten(self.view.read(item))
        name = self.choose_type(fields)
        kind = self._type(name)
        draft = Draft(type_name=name, type=kind, own=ref_to(item))
        hidden = {*kind.write_only, *kind.secret}
        for key, spec in kind.schema.properties.items():
            value = _field(fields, kind.rename.get(key, key))
            if key in kind.secret and value is not _ABSENT and not is_empty(value):
                draft.withhold(key, "it is a secret")
            if key in hidden or not is_current(spec) or key in kind.unsupported:
                continue
            if value is not _ABSENT:
                self._read_property(draft, kind, key, value)
            elif self.view.cloud.simulated and key in kind.sent:
                draft.write(key, None)  # The simulator stores no field that it was not sent.
        if parent := self.parent(item):
            draft.named_after = [parent]
        self.adjust(draft, fields)
        return draft

    def _read_property(self, draft: Draft, kind: ObjectType, name: str, field: Value) -> None:
        """Write a property, unless leaving it out would give the object the same value."""
        spec = kind.schema.properties[name]
        value = to_property(kind, name, spec, field)
        # A schema does not mark every property that takes an id.
        is_id = isinstance(value, str) and looks_like_id(value) and name not in _NO_REFERENCES
        if (item := self.view.inventory.get(value) if is_id else None) and ref_to(
            item
        ) != draft.own:
            value = ref_to(item)
        draft.write(name, value)
        if spec.required:
            return
        if spec.default is not None:
            if is_empty(value) and spec.default and spec.type == "string":
                draft.write(name, "")
            elif value == spec.default or (is_empty(value) and not spec.default):
                draft.omit(name)
            return
        usual = self.kind.defaults.get(kind.rename.get(name, name)), kind.when_removed.get(name)
        is_ours = name in _PROJECT_FIELDS and field == self.view.cloud.project_id
        if is_empty(value) or field in usual or is_ours:
            draft.omit(name)

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        """Correct the draft that the spec and the schema gave for an object with these fields."""

    def complete_data(self, draft: Draft, existing: Existing) -> None:
        """Add to `existing.data` what depends on the final properties."""


def _field(fields: CloudObject, name: str) -> Value:
    """Return a field, or `_ABSENT`. Some APIs take `pool_id`, and answer with a list `pools`."""
    listed = fields.get(f"{name.removesuffix('_id')}s") if name.endswith("_id") else None
    if not fields.get(name) and isinstance(listed, list) and len(listed) == 1:
        return listed[0]
    return fields.get(name, _ABSENT)


@dataclass(frozen=True, slots=True)
class Link:
    """The properties of an association that may exist, with an `ObjectRef` for each end."""

    properties: dict[str, Value]
    id: str | None = None
    # The ids of the subnets whose router interfaces it needs.
    routed_subnets: tuple[str, ...] = ()
    # The last word of its resource's name, if not that of its type's name.
    noun: str = ""


class LinkImporter:
    """Finds the associations of one type."""

    def __init_subclass__(cls, type_name: str = "") -> None:
        if type_name:
            _for_links[type_name] = cls

    def __init__(self, type_name: str, view: ProjectView) -> None:
        kind = built_in_instance(type_name)
        assert isinstance(kind, AssociationType)
        self.type_name, self.type, self.view = type_name, kind, view

    def links_in(self, holder: InventoryItem) -> Iterable[Link]:
        """Yield the links that an object of the spec's kind may hold. Each is then checked.

        By default, a list is read from the holder's field of the property's name. Any other
        end is looked for among the objects that the holder names, or that name it.
        """
        options: dict[str, list[Value]] = {}
        for name, spec in self.type.schema.properties.items():
            named = reference_paths(self.type).get(name)
            if not is_current(spec):
                continue
            if named == holder.kind and spec.type != "list":
                options[name] = [to_property(self.type, name, spec, holder.fields["id"])]
            elif spec.type == "list" and holder.fields.get(name):
                entries = to_property(self.type, name, spec, holder.fields[name])
                if ref_to(holder) not in self.view.chosen:
                    entries = [e for e in entries if any(r in self.view.chosen for r in refs_in(e))]
                options[name] = [entries] if entries else []
            elif named and spec.required:
                ids = self._related(holder, named)
                values = ids if spec.type != "list" else [ids] if ids else []
                options[name] = [to_property(self.type, name, spec, value) for value in values]
            elif spec.required:
                return []
        if len(options) < 2:
            return []
        return [Link(dict(zip(options, each, strict=True))) for each in product(*options.values())]

    def _related(self, holder: InventoryItem, kind: str) -> list[str]:
        named = (id for id in leaves(holder.fields) if self.view.get(kind, id))
        naming = (user.fields["id"] for user in self.view.inventory.users_of(holder.id, kind))
        return list(dict.fromkeys([*named, *naming]))

    def draft(self, link: Link) -> Draft | None:
        """Return the draft of a link, or None if the cloud does not have it."""
        draft = Draft(type_name=self.type_name, type=self.type, link_id=link.id)
        draft.properties, draft.routed_subnets = link.properties, [*link.routed_subnets]
        noun = link.noun or type_stem(self.type_name).rpartition("_")[2]
        draft.named_after = [*[*refs_in(link.properties)][:2], noun]
        schema = self.type.schema.properties
        given = {name: spec.default for name, spec in schema.items() if spec.default is not None}
        with suppress(CloudError):
            existing = self.view.existing(None, given | with_ids(link.properties))
            joined = self.ends_of(existing)
            if joined and all(self.type.is_joined(self.view.cloud, ends) for ends in joined):
                draft.data = {"joined": joined, "found": []}
                return draft
        return None

    def ends_of(self, existing: Existing) -> list[Ends]:
        """Return the ends of each link that a resource with these properties makes."""
        if isinstance(self.type, LinkSetType):
            return self.type.resolve_links(existing)
        return [self.type.resolve_ends(existing)]


@cache
def built_in_instance(name: str) -> object:
    make = built_in_type(name)
    assert make
    return make()


@cache
def _specs() -> list[ResourceSpec]:
    for service in service_names():
        load_service(service, "importers")
    # The AWS types are other names for objects that OpenStack's own types describe.
    names = (name for name in catalog.type_names() if name.startswith("OS::"))
    return [spec for spec in map(built_in_type, names) if isinstance(spec, ResourceSpec)]


@cache
def _specs_by_kind() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for spec in _specs():
        if isinstance(built_in_instance(spec.name), ObjectType):
            found.setdefault(kind_key(spec.kind), []).append(spec.name)
    return found


def importable_kinds() -> set[str]:
    """Return the stored names of the kinds whose objects can become resources."""
    return {*_specs_by_kind(), *_for_objects}


def importer_for(kind: str, view: ProjectView) -> ObjectImporter:
    _specs()
    return _for_objects.get(kind, ObjectImporter)(kind, view)


def link_importers(view: ProjectView) -> Iterator[tuple[str, LinkImporter]]:
    """Yield the importer of each type of association, with the kind that holds its links.

    Types that Heat hides are left out, since a current one describes the same links.
    """
    for spec in _specs():
        kind = built_in_instance(spec.name)
        if isinstance(kind, AssociationType) and kind.schema.status != "hidden":
            yield kind_key(spec.kind), _for_links.get(spec.name, LinkImporter)(spec.name, view)
