"""The generic type for a resource that is one object of the cloud."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..clouds import Cloud, CloudObject
from ..clouds.kinds import AddRemove, in_words, is_declared, noun_of, require_kind
from ..model.errors import CloudError
from ..model.plan_inputs import Observation
from ..model.values import Value, conceal
from .catalog import schema_of
from .contract import Consequence, PlanContext, Properties, ResourceType
from .demand import Demand
from .imported import still_unread
from .normalising import GIVEN_A_DEFAULT, normalise, satisfies
from .property_values import is_text
from .references import reference_paths, resolve_references, values_at
from .registry import register_type
from .snapshot_policy import copy_before_delete
from .step import Existing, Step


def only_properties(names: Collection[str], seen: Observation) -> Observation:
    """Return an observation with only the named properties' differences."""
    return replace(seen, properties={n: v for n, v in seen.properties.items() if n in names})


def refuse_replacement(why: str, what: str = "it") -> Consequence:
    """Return a `Consequence` that refuses a replacement, because the old resource is in the way.

    The message gives `why`, and advises removing `what` in a separate update first.
    """
    return Consequence(refusal=f"{why}; remove {what} in an update of its own first")


class BuiltInType(ResourceType):
    """A type whose schema is Heat's. A subclass that sets `name` registers itself."""

    name: str
    # Unless it is pure, its steps act on the cloud, so a dry run tries them.
    makes_cloud_calls = True

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            if issubclass(cls, ObjectType) and not is_declared(cls.kind or ""):
                raise TypeError(f"{cls.name} needs a kind that an ObjectKind has declared")
            register_type(cls.name, cls, cls.__module__)

    def __init__(self, name: str = "") -> None:
        self.name = name or self.name
        schema = schema_of(self.name)
        assert schema, self.name
        self.schema = schema

    def observe_update(self, step: Step) -> Observation:
        """Return the resource's health after an update, and the changes that had no effect."""
        return only_properties(step.changed, self.observe(step))


class ObjectType(BuiltInType):
    """Creates, updates, observes and deletes one object of the given `kind`.

    A `ResourceSpec` sets the attributes below, or else a hand-written subclass does.
    """

    kind: str
    # Properties that are sent as they are, under their own name or the one in `rename`.
    sent: Sequence[str] = ()
    rename: Mapping[str, str] = {}
    # The sent properties that cannot be read back.
    write_only: Sequence[str] = ()
    # What a field goes back to when its property is removed. Others are left as they are.
    when_removed: Mapping[str, Value] = {}
    # Properties that Heat would update in place, but that the service cannot change.
    unchangeable: Sequence[str] = ()
    # Lists that change through actions. Entries that somebody else has added are left alone.
    collections: Mapping[str, AddRemove] = {}
    # Properties that refer to something that only one object of this kind can use at a time.
    exclusive: Sequence[str] = ()
    # Lists whose order means nothing.
    unordered: Sequence[str] = ("tags", "security_groups")
    # Maps whose values the cloud takes only as text, each with a function that formats any others.
    text_maps: Mapping[str, Callable[[Value], str]] = {}
    # The property that enables the object. Unless it is true, the object is out of service.
    enabled_property: str | None = "admin_state_up"
    # The field that an attribute is read from, where their names differ.
    attribute_fields: Mapping[str, str] = {}
    # The properties that an attribute depends on, besides the one that is sent under its name.
    attribute_sources: Mapping[str, Sequence[str]] = {}
    # True if the recorded id is all that a delete needs, so that the object is not read first.
    deletes_by_id = False

    @property
    def noun(self) -> str:
        return noun_of(self.kind)

    def read_own(self, existing: Existing) -> CloudObject | None:
        """Return the resource's object, or None if it does not exist. It blocks."""
        return existing.find_own(self.kind)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name in self.unchangeable:
            service = require_kind(self.kind).service.title()
            return Consequence(refusal=f"{service} cannot change the {name} of a {self.noun}")
        if name == self.enabled_property and after[name] is not True:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def holds(self, properties: Properties) -> Iterable[str]:
        for path in self.exclusive:
            noun = noun_of(reference_paths(self)[path])
            found = (value for _, value in values_at(properties, path.split(".")))
            yield from (f"{noun} {id} for a {self.noun}" for id in found if is_text(id))

    def conflicts(self, before: Properties, after: Properties) -> bool:
        """Say whether a replacement needs something that the old resource holds."""
        return not {*self.holds(before)}.isdisjoint(self.holds(after))

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        if "value_specs" in changed:
            return self.schema.attributes
        fields = {*changed, *(self.rename.get(name) for name in changed)}
        return [
            name
            for name in self.schema.attributes
            if name in fields or any(s in changed for s in self.attribute_sources.get(name, ()))
        ]

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        quota = require_kind(self.kind).quota
        return Demand({quota: 1}) if quota else None

    def descriptions(self, properties: Properties) -> Iterable[tuple[list[str | int], str, Value]]:
        for name in self.sent:
            if self.rename.get(name, name) == "description":
                yield [name], self.kind, properties.get(name)

    def provided_name(self, properties: Properties) -> tuple[str, Value] | None:
        return self.kind, properties.get("name")

    def to_fields(self, existing: Existing, names: Iterable[str]) -> dict[str, Any]:
        """Return the API fields for the named properties. It blocks, to turn names into ids."""
        given = existing.properties
        wanted = [name for name in names if name in self.sent]
        values = resolve_references(
            self, {n: given[n] for n in wanted if n in given}, existing.id_of
        )
        values |= {
            n: self.when_removed[n] for n in wanted if n not in given and n in self.when_removed
        }
        if "name" in wanted and not values.get("name"):
            values["name"] = existing.default_name
        for name in self.text_maps.keys() & values.keys():
            spell = self.text_maps[name]
            values[name] = {
                k: v if isinstance(v, str) else spell(v) for k, v in values[name].items()
            }
        fields: dict[str, Any] = self._rename_keys(values)
        return fields

    def _rename_keys(self, value: Value, prefix: str = "", back: bool = False) -> Value:
        """Give a value's keys their API names or, going `back`, their names in the schema."""
        if isinstance(value, list):
            return [self._rename_keys(entry, prefix, back) for entry in value]
        if not isinstance(value, dict):
            return value
        names = {p.removeprefix(prefix): n for p, n in self.rename.items() if p.startswith(prefix)}
        names = {new: old for old, new in names.items()} if back else names
        renamed = {}
        for key, part in value.items():
            new = names.get(key, key)
            renamed[new] = self._rename_keys(part, f"{prefix}{new if back else key}.", back)
        return renamed

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        """Return the API fields with which the object is created. It blocks."""
        fields = self.to_fields(existing, {"name", *existing.properties})
        return {**fields, **existing.properties.get("value_specs", {})}

    def is_observable(self, name: str) -> bool:
        return name in self.sent and name not in self.write_only

    def find_external(self, cloud: Cloud, external_id: str) -> str | None:
        item = cloud.lookup(self.kind, external_id)
        return item["id"] if item else None

    def observe(self, existing: Existing) -> Observation:
        item = self.read_own(existing)
        if item is None:
            return Observation("absent", reason="it is gone from the cloud")
        status = require_kind(self.kind).status
        if item.get(status.field) in (*status.failed, *status.deleting):
            reason = f"its {in_words(status.field)} is {item[status.field]}"
            return Observation("broken", reason=reason)
        found = self.find_drift(existing, item)
        unread = still_unread(existing.data, existing.properties)
        return Observation("sound", {n: value for n, value in found.items() if n not in unread})

    def observe_update(self, step: Step) -> Observation:
        seen = super().observe_update(step)
        # `observe` looks neither at a property that is no longer given nor at `value_specs`.
        unseen = (step.changed - step.properties.keys()) | (step.changed & {"value_specs"})
        item = self.read_own(step) if unseen and seen.health == "sound" else None
        if item is None:
            return seen
        removed = [name for name in unseen if name not in GIVEN_A_DEFAULT]
        found = self._differences(step, item, removed)
        specs = self._changed_specs(step)
        if not satisfies(normalise("", item), normalise("", specs)):
            found["value_specs"] = {key: item[key] for key in specs if key in item}
        return replace(seen, properties=seen.properties | found)

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        """Return the current value of each given property in which the object `item` differs."""
        return self._differences(existing, item, existing.properties)

    def _differences(
        self, existing: Existing, item: CloudObject, names: Collection[str]
    ) -> Properties:
        found = {}
        for name in self.sent:
            field = self.rename.get(name, name)
            overridden = field in existing.properties.get("value_specs", ())
            if name not in names or field not in item or overridden:
                continue
            if name in self.write_only or not self.schema.properties[name].update_allowed:
                continue
            try:
                wanted = self.to_fields(existing, [name]).get(field, item[field])
            except CloudError:
                continue  # What it named has gone, so there is nothing to compare.
            if not self.values_match(name, normalise(field, wanted), normalise(field, item[field])):
                actual = self._rename_keys(item[field], f"{name}.", back=True)
                found[name] = conceal(actual) if name in self.secret else actual
        return found

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        """Say whether the cloud's value of the property `name` counts as the wanted one."""
        if name in self.collections:
            return all(entry in (actual or ()) for entry in wanted or ())
        # A quota set has a number under the name of such a list.
        if name in self.unordered and isinstance(wanted or actual, list):
            return {*(wanted or ())} == {*(actual or ())}
        return bool(wanted == actual or not (wanted or actual))

    def attributes(self, existing: Existing) -> dict[str, Value]:
        item = self.read_own(existing)
        if item is None:
            raise CloudError(f"{in_words(self.kind)} {existing.id} does not exist")
        fields, secret = self.attribute_fields, {self.rename.get(n, n) for n in self.secret}
        item |= {name: conceal(item[name]) for name in secret & item.keys()}
        plain = {name: item.get(fields.get(name, name)) for name in self.schema.attributes}
        return plain | {"show": item} | self.extra_attributes(existing, item)

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        """Return the attributes that are not simply a field of the object `item`."""
        return {}

    async def create_object(self, step: Step) -> CloudObject:
        """Create the resource's object, or find it again, without waiting until it is ready."""
        return await step.create_own(self.kind, await step.call(self.creation_fields, step))

    async def create(self, step: Step) -> None:
        await step.wait_ready(self.kind, await self.create_object(step))
        await self._sync_collections(step, step.properties)

    async def update(self, step: Step) -> None:
        assert step.id
        await self._sync_collections(step, step.changed)
        fields = await step.call(self.to_fields, step, step.changed - self.collections.keys())
        fields |= self._changed_specs(step)
        item = await step.call(step.cloud.update, self.kind, step.id, fields) if fields else step.id
        await step.wait_ready(self.kind, item)

    async def _sync_collections(self, step: Step, names: Collection[str]) -> None:
        """Add and remove entries of the named list properties until they match the template.

        `step.data` keeps the keys of the entries that this resource added. No others are removed.
        """
        for name in self.collections.keys() & names:
            actions, field = self.collections[name], self.rename.get(name, name)
            wanted = (await step.call(self.to_fields, step, [name])).get(field) or []
            if name not in step.data:  # The resource is new, or was adopted.
                old = await step.call(self.to_fields, step.with_properties(step.before), [name])
                step.data[name] = [entry[actions.key] for entry in old.get(field) or ()]
            keys = [entry[actions.key] for entry in wanted]
            ours = step.data[name] = sorted({*step.data[name], *keys})
            await step.save()
            held = (await step.wait_ready(self.kind, str(step.id))).get(field) or []
            for action, entries in (
                (actions.remove, [e for e in held if e[actions.key] in ours and e not in wanted]),
                (actions.add, [entry for entry in wanted if entry not in held]),
            ):
                if entries:
                    await step.run_action(self.kind, str(step.id), action, **{field: entries})
            step.data[name] = keys

    def _changed_specs(self, step: Step) -> dict[str, Any]:
        if "value_specs" not in step.changed:
            return {}
        old, new = step.before.get("value_specs", {}), step.properties["value_specs"]
        return {key: value for key, value in new.items() if old.get(key) != value}

    async def delete(self, step: Step) -> None:
        if step.id and self.deletes_by_id:
            await step.delete_and_wait(self.kind, step.id)
        elif item := await step.call(self.read_own, step):
            await step.delete_and_wait(self.kind, item["id"])

    async def keep_copy(self, step: Step, kind: str, source_field: str, suffix: str) -> None:
        """Make a copy of the object, of the given `kind`, for the Snapshot deletion policy.

        `source_field` is the field in which the copy names its original.
        """
        if item := await step.call(self.read_own, step):
            fields = {"name": f"{item['name']}-{suffix}", source_field: item["id"]}
            await copy_before_delete(step, self.kind, item, kind, fields)
