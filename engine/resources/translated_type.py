"""The generic type for a resource that is another type under other property names."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..clouds import Cloud
from ..model.plan_inputs import Observation
from ..model.values import Value
from .contract import Collateral, Consequence, PlanContext, Properties, PropertyError
from .demand import Demand
from .interactions import Claim, IdOf, Turn
from .object_type import BuiltInType
from .step import Existing, Step


class TranslatedType(BuiltInType):
    """A type that delegates to the `original` type, after translating its properties."""

    original: Callable[[], BuiltInType]
    inner: BuiltInType
    # Each property, and the original's property that it becomes or adds to.
    property_map: Mapping[str, str]

    def __init__(self) -> None:
        super().__init__()
        self.inner = type(self).original()
        self.stops_on_suspend = self.inner.stops_on_suspend
        self.deletion_is_downtime = self.inner.deletion_is_downtime
        self.kind, self.is_link = self.inner.kind, self.inner.is_link

    def convert(self, properties: Properties) -> Properties:
        """Compute the `original` type's properties that `property_map` cannot give by renaming."""
        return {}

    def translate(self, properties: Properties) -> Properties:
        """Return the original type's properties for the given ones, with its defaults."""
        schema = self.inner.schema.properties
        defaults = {name: spec.default for name, spec in schema.items() if spec.default is not None}
        renamed = {
            self.property_map[n]: value for n, value in properties.items() if n in self.property_map
        }
        merged = defaults | renamed | self.convert(properties)
        return {name: value for name, value in merged.items() if value is not None}

    def convert_back(self, name: str, value: Value) -> Value:
        """Convert a value of the `original` type back to a value of this type's property `name`."""
        return value

    def _outer_name(self, name: object) -> str:
        return next(ours for ours, theirs in self.property_map.items() if theirs == name)

    def _inner_names(self, names: Collection[str]) -> frozenset[str]:
        return frozenset(self.property_map[name] for name in names if name in self.property_map)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if not self.schema.properties[name].update_allowed:
            return super().consequence(name, before, after)
        sides = self.translate(before), self.translate(after)
        return self.inner.consequence(self.property_map[name], *sides)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return self.inner.replacement(self.translate(before), self.translate(after))

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        earlier = None if before is None else self.translate(before)
        for keys, why in self.inner.check_in_cloud(self.translate(properties), earlier, context):
            yield [self._outer_name(key) for key in keys[:1]], why

    def keeps_data(self, properties: Properties) -> bool:
        return self.inner.keeps_data(self.translate(properties))

    def holds(self, properties: Properties) -> Iterable[str]:
        return self.inner.holds(self.translate(properties))

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        return self.inner.claims(self.translate(properties), id, id_of)

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        return self.inner.turns(self.translate(properties), context)

    def address_sources(self, properties: Properties, data: Mapping[str, Value]) -> Iterable[Value]:
        return self.inner.address_sources(self.translate(properties), data)

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return ()

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return self.inner.demand(self.translate(properties), context)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return self.inner.summary(self.translate(properties), attributes)

    def is_observable(self, name: str) -> bool:
        return name in self.property_map and self.inner.is_observable(self.property_map[name])

    def find_external(self, cloud: Cloud, external_id: str) -> str | None:
        return self.inner.find_external(cloud, external_id)

    def observe(self, existing: Existing) -> Observation:
        seen = self.inner.observe(existing.with_properties(self.translate(existing.properties)))
        return self._translate_back(seen, ())

    def observe_update(self, step: Step) -> Observation:
        inner_step = replace(step)
        with self._translating(inner_step):
            return self._translate_back(self.inner.observe_update(inner_step), step.changed)

    def _translate_back(self, seen: Observation, preferred: Collection[str]) -> Observation:
        """Return an observation of the original under this type's property names.

        Where several properties become one, a difference goes to the first `preferred` one.
        """
        drift = {}
        for name, value in seen.properties.items():
            if sources := [ours for ours, theirs in self.property_map.items() if theirs == name]:
                source = next((ours for ours in sources if ours in preferred), sources[0])
                drift[source] = self.convert_back(source, value)
        return replace(seen, properties=drift)

    def collateral(
        self, existing: Existing, changed: Collection[str] | None, after: Properties
    ) -> Sequence[Collateral]:
        changed = None if changed is None else self._inner_names(changed)
        translated = existing.with_properties(self.translate(existing.properties))
        return self.inner.collateral(translated, changed, after and self.translate(after))

    def attributes(self, existing: Existing) -> dict[str, Value]:
        return self.inner.attributes(existing.with_properties(self.translate(existing.properties)))

    @contextmanager
    def _translating(self, step: Step) -> Iterator[None]:
        """Give the step the original's properties for the duration of the block."""
        # In place, since the runner reads the id and the data from this very step.
        ours = step.properties, step.before, step.changed
        step.properties = self.translate(step.properties)
        step.before = step.before and self.translate(step.before)
        step.changed = self._inner_names(step.changed)
        try:
            yield
        finally:
            step.properties, step.before, step.changed = ours

    async def create(self, step: Step) -> None:
        with self._translating(step):
            await self.inner.create(step)

    async def update(self, step: Step) -> None:
        with self._translating(step):
            await self.inner.update(step)

    async def delete(self, step: Step) -> None:
        with self._translating(step):
            await self.inner.delete(step)

    async def preserve_collateral(self, step: Step, id: str) -> None:
        with self._translating(step):
            await self.inner.preserve_collateral(step, id)

    async def release(self, step: Step, successor: Properties) -> bool:
        with self._translating(step):
            return await self.inner.release(step, self.translate(successor))

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        with self._translating(step):
            await self.inner.give_up(step, wanted)

    async def restore(self, step: Step) -> None:
        with self._translating(step):
            await self.inner.restore(step)

    async def snapshot(self, step: Step) -> None:
        with self._translating(step):
            await self.inner.snapshot(step)

    async def suspend(self, step: Step) -> None:
        with self._translating(step):
            await self.inner.suspend(step)

    async def resume(self, step: Step) -> None:
        with self._translating(step):
            await self.inner.resume(step)
