"""Changes the local cloud behind its stacks' backs, so that drift can be tried out."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..clouds.kinds import display_name, kind_key, noun_of, require_kind
from ..clouds.simulated.cloud import LocalCloud
from ..clouds.simulated.simulator import simulator_for
from ..inventory.items import InventoryItem
from ..model.errors import CloudError, NotFound, Refused, did_you_mean, join_names
from ..model.values import Scrubber, Secret, Value
from ..store import Store
from .kinds import all_kinds
from .objects import ProjectObject
from .service import ProjectReader

# Fields that the simulator works out, or that only an action changes.
_FIXED_FIELDS = {
    *("id", "kind", "flavor", "image", "host", "cells", "ports", "volumes", "attachments", "cidr"),
    *("network_id", "pool_id", "security_group_id", "security_group_rules", "subnets", "declared"),
    *("floating_ip_address", "floating_network_id", "os-extended-volumes:volumes_attached"),
}
# What a new object needs, beside what its simulator asks for.
_REQUIRED = {
    "member": ("pool_id", "address", "protocol_port"),
    "security_group_rule": ("security_group_id", "direction"),
}
# Fields that name an object although they do not end in `_id`, with that object's kind.
_NAMING_FIELDS = {
    "port": "neutron.port",
    "security_groups": "neutron.security_group",
    "flavorRef": "nova.flavor",
    "imageRef": "glance.image",
}


class HandEdits:
    """Makes one change to the local cloud. No stack's records learn of it.

    An object is given by its id, by its name, or as `STACK/RESOURCE`, and so is the value of a
    field that refers to another object. Every method raises `Refused` if nothing was changed.
    """

    def __init__(self, cloud: LocalCloud, project: ProjectReader, store: Store) -> None:
        self._cloud, self._project, self._store = cloud, project, store
        self._snapshot = project.read(fresh=True)

    def find(self, name: str, kind: str | None = None) -> ProjectObject:
        return self._snapshot.shown(self._item(name, kind))

    def _item(self, name: str, kind: str | None = None) -> InventoryItem:
        labels: dict[str, list[InventoryItem]] = {}
        for item in self._snapshot.inventory.items:
            shown, owner = self._snapshot.shown(item), self._snapshot.ownership.owner_of(item)
            path = f"{owner.stack}/{owner.resource}" if owner and not owner.is_part else ""
            for label in {shown.id, shown.name, path} - {""} if kind in (None, item.kind) else ():
                labels.setdefault(label, []).append(item)
        if name not in labels:
            what = noun_of(kind) if kind else "object"
            raise NotFound(f"the local cloud has no {what} '{name}'{did_you_mean(name, labels)}")
        if len(labels[name]) > 1:
            shown_all = map(self._snapshot.shown, labels[name])
            found = join_names([f"{one.kind} {one.id}" for one in shown_all])
            raise Refused(f"'{name}' may be {found}; give the id")
        return labels[name][0]

    def _resolved(self, kind: str, fields: Mapping[str, Value]) -> dict[str, Value]:
        """Return the fields with an id in place of each name of an object."""
        references = {**_NAMING_FIELDS, **require_kind(kind).references}

        def convert(field: str, value: Value) -> Value:
            if isinstance(value, list):
                return [convert(field, entry) for entry in value]
            if not (value and isinstance(value, str)):
                return value
            named = kind_key(references[field]) if field in references else None
            return self._item(value, named).fields["id"]

        return {
            field: convert(field, value)
            if field.endswith("_id") or field in _NAMING_FIELDS
            else value
            for field, value in fields.items()
        }

    @contextmanager
    def _as_refusal(self, kind: str) -> Iterator[None]:
        try:
            yield
        except CloudError as error:
            scrubber = Scrubber([Secret(sorted(self._store.secret_texts()))])
            scrubber.learn_names(self._store.orphaned_secret_names())
            raise Refused(scrubber.scrub(str(error))) from None
        except KeyError as error:
            raise Refused(f"a {noun_of(kind)} needs the field {error} for that") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Refused(f"a {noun_of(kind)} does not take those fields or values") from None
        finally:
            self._project.forget()

    def _check_values(
        self, kind: str, fields: Mapping[str, Value], like: Mapping[str, Value]
    ) -> None:
        """Refuse a value of another type than the same field has in `like`."""
        for name, value in fields.items():
            usual = "" if name == "name" else like.get(name)
            may_be_null = value is None and name.endswith(("_id", "_info", "_ip"))
            if usual is not None and type(usual) is not type(value) and not may_be_null:
                words = {str: "text", bool: "true or false", list: "a list", dict: "a map"}
                raise Refused(f"a {noun_of(kind)}'s {name} is {words.get(type(usual), 'a number')}")

    def set(self, name: str, fields: Mapping[str, Value]) -> ProjectObject:
        """Change some fields of an object."""
        item = self._item(name)
        known = {*item.fields, "description", "tags"} - _FIXED_FIELDS
        for field in fields.keys() - known:
            hint = did_you_mean(field, known)
            raise Refused(f"a {noun_of(item.kind)} has no field '{field}' that can be set{hint}")
        self._check_values(item.kind, fields, {"tags": [], "description": ""} | item.fields)
        resolved = self._resolved(item.kind, fields)
        with self._as_refusal(item.kind):
            self._cloud.update(item.kind, item.fields["id"], resolved)
        return self._snapshot.shown(item)

    def add(self, kind: str, fields: Mapping[str, Value]) -> ProjectObject:
        """Make an object that no stack owns."""
        kinds = {display_name(key): key for key in all_kinds() if require_kind(key).simulated}
        if (key := kinds.get(kind)) is None:
            raise Refused(f"the local cloud has no kind '{kind}'{did_you_mean(kind, kinds)}")
        if missing := [field for field in _REQUIRED.get(key, ()) if field not in fields]:
            raise Refused(f"a {noun_of(key)} needs {join_names(missing)}")
        simulator = simulator_for(key)
        self._check_values(key, fields, {**simulator.kind.defaults, **simulator.defaults})
        resolved = self._resolved(key, fields)
        with self._as_refusal(key):
            made = self._cloud.create(key, resolved, uuid.uuid4().hex)
        return ProjectObject(kind, made["id"], made["name"], None)

    def remove(self, name: str) -> ProjectObject:
        """Delete an object, unless the cloud refuses that because it is in use."""
        item = self._item(name)
        with self._as_refusal(item.kind):
            self._cloud.delete(item.kind, item.fields["id"])
        return self._snapshot.shown(item)

    def act(self, name: str, action: str, arguments: Mapping[str, Value]) -> ProjectObject:
        """Carry out an action, such as a server's `attach_volume`."""
        item = self._item(name)
        simulator = simulator_for(item.kind)
        actions = [method[3:] for method in dir(simulator) if method.startswith("do_")]
        actions += [
            a for pair in simulator.kind.collections.values() for a in (pair.add, pair.remove)
        ]
        if action not in actions:
            offered = f"; it has {', '.join(sorted(actions))}" if actions else ""
            raise Refused(f"a {noun_of(item.kind)} has no action '{action}'{offered}")
        resolved = self._resolved(item.kind, arguments)
        with self._as_refusal(item.kind):
            self._cloud.act(item.kind, item.fields["id"], action, resolved)
        return self._snapshot.shown(item)
