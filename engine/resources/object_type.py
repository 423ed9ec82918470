"""The common shape of a type that stands for one object of the cloud."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..clouds import Cloud, CloudObject
from ..model.errors import CloudError
from ..model.plan import Observation
from ..model.values import Value
from ..services.cinder.snapshot_policy import copy_before_delete
from .catalog import schema_of
from .contract import Consequence, Demand, PlanContext, Properties, ResourceType
from .normalising import GIVEN_A_DEFAULT, normalise, satisfies
from .references import noun_of, resolve_references
from .step import Existing, Step, is_broken


def only_properties(names: Collection[str], seen: Observation) -> Observation:
    """An observation without the differences in any other property."""
    return replace(seen, properties={n: v for n, v in seen.properties.items() if n in names})


def refuse_replacement(why: str, what: str = "it") -> Consequence:
    """Of a replacement that cannot be made while its predecessor exists."""
    return Consequence(refusal=f"{why}; remove {what} in an update of its own first")


class BuiltInType(ResourceType):
    """A type whose schema is Heat's."""

    name: str

    def __init__(self) -> None:
        schema = schema_of(self.name)
        assert schema, self.name
        self.schema = schema

    def observe_update(self, step: Step) -> Observation:
        """Its health after an update, and the changed properties that it lacks. It blocks."""
        return only_properties(step.changed, self.observe(step))


class ObjectType(BuiltInType):
    kind: str
    quota: str | None = None
    # Properties that are sent as they are, under their own name or the one in `renamed`.
    sent: Sequence[str] = ()
    renamed: Mapping[str, str] = {}
    # Those of them that cannot be read back.
    write_only: Sequence[str] = ()
    # What a field goes back to when its property is removed. Others are left as they are.
    blanks: Mapping[str, Value] = {}
    # Lists whose order means nothing.
    unordered: Sequence[str] = ("tags", "security_groups")
    # Maps of which the cloud takes only text, and how any other value is spelt.
    text_maps: Mapping[str, Callable[[Value], str]] = {}
    # The property that stops the object's service when it is not true.
    switch: str | None = "admin_state_up"
    # Attribute to field, where they differ.
    attribute_fields: Mapping[str, str] = {}
    # Attribute to the properties that it follows, besides the one of its own name.
    attribute_sources: Mapping[str, Sequence[str]] = {}

    @property
    def noun(self) -> str:
        return noun_of(self.kind)

    def read_own(self, existing: Existing) -> CloudObject | None:
        return existing.find_own(self.kind)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == self.switch and after[name] is not True:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def conflicts(self, before: Properties, after: Properties) -> bool:
        """Whether a successor needs something that it holds."""
        return not {*self.holds(before)}.isdisjoint(self.holds(after))

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        if "value_specs" in changed:
            return self.schema.attributes
        return [
            name
            for name in self.schema.attributes
            if name in changed or any(s in changed for s in self.attribute_sources.get(name, ()))
        ]

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return Demand({self.quota: 1}) if self.quota else None

    def descriptions(self, properties: Properties) -> Iterable[tuple[list[str | int], str, Value]]:
        for name in self.sent:
            if self.renamed.get(name, name) == "description":
                yield [name], self.kind, properties.get(name)

    def provided_name(self, properties: Properties) -> tuple[str, Value] | None:
        return self.kind, properties.get("name")

    def to_fields(self, existing: Existing, names: Iterable[str]) -> dict[str, Any]:
        """The cloud's fields for these properties. It blocks, to turn names into ids."""
        given = existing.properties
        wanted = [name for name in names if name in self.sent]
        values = resolve_references(
            self, {n: given[n] for n in wanted if n in given}, existing.id_of
        )
        values |= {n: self.blanks[n] for n in wanted if n not in given and n in self.blanks}
        if "name" in wanted and not values.get("name"):
            values["name"] = existing.default_name
        for name in self.text_maps.keys() & values.keys():
            spell = self.text_maps[name]
            values[name] = {
                k: v if isinstance(v, str) else spell(v) for k, v in values[name].items()
            }
        return {self.renamed.get(name, name): value for name, value in values.items()}

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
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
        if is_broken(item) or str(item.get("status")).lower() in ("deleting", "deleted"):
            return Observation("broken", reason=f"its status is {item['status']}")
        return Observation("sound", self.find_drift(existing, item))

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
        """The properties that were given and that the object no longer has, as they are now."""
        return self._differences(existing, item, existing.properties)

    def _differences(
        self, existing: Existing, item: CloudObject, names: Collection[str]
    ) -> Properties:
        found = {}
        for name in self.sent:
            field = self.renamed.get(name, name)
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
                found[name] = item[field]
        return found

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name in self.unordered:
            return {*(wanted or ())} == {*(actual or ())}
        return bool(wanted == actual or not (wanted or actual))

    def attributes(self, existing: Existing) -> dict[str, Value]:
        item = self.read_own(existing)
        if item is None:
            raise CloudError(f"{self.kind} {existing.id} does not exist")
        fields = self.attribute_fields
        plain = {name: item.get(fields.get(name, name)) for name in self.schema.attributes}
        return plain | {"show": item} | self.extra_attributes(existing, item)

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        """The attributes that are more than a field."""
        return {}

    async def create_object(self, step: Step) -> CloudObject:
        return await step.create_own(self.kind, await step.call(self.creation_fields, step))

    async def create(self, step: Step) -> None:
        await step.wait_ready(self.kind, await self.create_object(step))

    async def update(self, step: Step) -> None:
        assert step.id
        fields = await step.call(self.to_fields, step, step.changed)
        fields |= self._changed_specs(step)
        item = await step.call(step.cloud.update, self.kind, step.id, fields) if fields else step.id
        await step.wait_ready(self.kind, item)

    def _changed_specs(self, step: Step) -> dict[str, Any]:
        if "value_specs" not in step.changed:
            return {}
        old, new = step.before.get("value_specs", {}), step.properties["value_specs"]
        return {key: value for key, value in new.items() if old.get(key) != value}

    async def delete(self, step: Step) -> None:
        if item := await step.call(self.read_own, step):
            await step.delete_and_wait(self.kind, item["id"])

    async def keep_copy(self, step: Step, kind: str, source_field: str, suffix: str) -> None:
        """For the Snapshot policy. `source_field` is where the copy names its original."""
        if item := await step.call(self.read_own, step):
            fields = {"name": f"{item['name']}-{suffix}", source_field: item["id"]}
            await copy_before_delete(step, self.kind, item, kind, fields)
