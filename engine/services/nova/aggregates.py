"""Host aggregates, and the availability zones that they define."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...clouds import ASSUMED, NO_STATUS, ZONE, CloudObject, ObjectKind, Rest
from ...model.plurals import counted
from ...model.values import Value, has_unknown
from ...placement import Guest
from ...placement.fleet_additions import Aggregate
from ...resources.contract import Consequence, PlanContext, Properties
from ...resources.demand import Demand
from ...resources.interactions import Rank, Turn
from ...resources.object_type import refuse_replacement
from ...resources.spec import ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import RenameFirstType

ObjectKind("nova.availability_zone", Rest("/os-availability-zone"))
ObjectKind("nova.host", Rest("/os-services"))

# The queue in which servers wait for the aggregates of their plan, which decide where they fit.
AGGREGATES_QUEUE = "host aggregates"


def is_zone_assumed(zone: Value, context: PlanContext) -> bool:
    """Say whether an availability zone exists only because a rehearsal assumes that it does."""
    return bool(zone and (context.find(ZONE, zone) or {}).get(ASSUMED))


def restrict_to_planned_zone(guest: Guest, context: PlanContext) -> Guest | None:
    """Limit a guest to the hosts that an aggregate in this plan will put in the guest's zone.

    Return the guest unchanged if no aggregate of the plan has that zone, and None if the zone's
    hosts cannot be known yet.
    """
    aggregate = context.planned_by_name(ZONE, guest.zone)
    if aggregate is None:
        return guest
    hosts = aggregate.get("hosts", [])
    if has_unknown(hosts) or guest.zone in context.cloud.zones():
        return None
    return replace(guest, zone=None, only_hosts=frozenset(hosts) & (guest.only_hosts or {*hosts}))


class HostAggregate(RenameFirstType):
    """A host aggregate. Its hosts and its metadata are changed through actions."""

    unordered = ("hosts",)
    text_maps = {"metadata": str}

    def provided_name(self, properties: Properties) -> tuple[str, Value] | None:
        return ZONE, properties.get(ZONE)

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        hosts, metadata = properties.get("hosts") or [], properties.get("metadata") or {}
        if metadata and has_unknown([hosts, metadata]):
            return Demand(aggregates=[None])
        as_text = {key: str(value) for key, value in metadata.items() if key != ZONE}
        return Demand(aggregates=[Aggregate(frozenset(hosts if as_text else ()), as_text)])

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        request = repr([properties.get(name) for name in ("hosts", "metadata")])
        yield Turn(AGGREGATES_QUEUE, Rank.SUPPLIES, request)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        metadata = after.get("metadata")
        in_metadata = has_unknown(metadata) or (metadata or {}).get(ZONE)
        if name == ZONE and before.get(ZONE) and not (after.get(ZONE) or in_metadata):
            return refuse_replacement("Nova cannot take an aggregate's zone away", "the aggregate")
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if before.get("hosts") and before.get(ZONE):
            why = "its hosts cannot have their zone from two aggregates at once"
            return refuse_replacement(why)
        return super().replacement(before, after)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        count = len(properties.get("hosts", ()))
        return counted(count, "host")

    def creation_fields(self, existing: Existing) -> CloudObject:
        return {name: v for name, v in self.to_fields(existing, ["name", ZONE]).items() if v}

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "metadata":  # Nova repeats the zone in the metadata.
            return bool({**wanted, ZONE: None} == {**actual, ZONE: None})
        return super().values_match(name, wanted, actual)

    async def create(self, step: Step) -> None:
        await super().create(step)
        await self.update(step)

    async def update(self, step: Step) -> None:
        id, wanted = str(step.id), await step.call(self.to_fields, step, self.sent)
        item = await step.wait_ready(self.kind, id)
        await self._remove_hosts(step, item, keep=wanted["hosts"])
        wanted[ZONE] = wanted[ZONE] or wanted["metadata"].get(ZONE)
        if plain := {name: wanted[name] for name in ("name", ZONE) if wanted[name] != item[name]}:
            await step.call(step.cloud.update, self.kind, id, plain)
        if not self.values_match("metadata", wanted["metadata"], item["metadata"]):
            metadata = dict.fromkeys(item["metadata"]) | wanted["metadata"]
            metadata.pop(ZONE, None)
            await step.run_action(self.kind, id, "set_metadata", metadata=metadata)
        for host in dict.fromkeys(wanted["hosts"]):
            if host not in item["hosts"]:
                await step.run_action(self.kind, id, "add_host", host=host)

    async def delete(self, step: Step) -> None:
        if item := await step.call(self.read_own, step):
            await self._remove_hosts(step, item)
            await step.delete_and_wait(self.kind, item["id"])

    async def _remove_hosts(self, step: Step, item: CloudObject, keep: Iterable[str] = ()) -> None:
        for host in sorted({*item["hosts"]} - {*keep}):
            await step.run_action(self.kind, item["id"], "remove_host", host=host)


ResourceSpec(
    "OS::Nova::HostAggregate",
    kind="nova.aggregate",
    api=Rest("/os-aggregates"),
    status=NO_STATUS,
    when_removed={ZONE: None, "hosts": []},
    hooks=HostAggregate,
    # An empty name is generated, which alone proves after a kill whose aggregate it is.
    admin_only=[""],
    example={"name": "", "metadata": {"a": "x"}},
    update_example={"metadata": {"b": 1}, ZONE: "east"},
)
