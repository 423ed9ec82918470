"""Flavors and host aggregates."""

import uuid
from collections.abc import Iterable, Mapping

from ...clouds import ASSUMED, ZONE, CloudObject, InDescription, ObjectKind, Rest
from ...model.values import Value, has_unknown, reveal
from ...placement import check_flavor, server_requests
from ...resources.contract import Consequence, PlanContext, Properties, PropertyError
from ...resources.object_type import refuse_replacement
from ...resources.property_values import may_equal
from ...resources.step import Existing, Step
from ...resources.unique_types import DeleteFirstType, RenameFirstType, UniqueNameType

ObjectKind("nova.availability_zone", Rest("/os-availability-zone"))
ObjectKind("nova.host", Rest("/os-services"))

_SIZES = ("vcpus", "ram", "disk", "ephemeral", "swap")


def planned_flavor(properties: Properties | None) -> CloudObject | None:
    """The flavor that a resource of the plan will be, if all of it is known."""
    if not properties or "vcpus" not in properties:
        return None
    item = {name: properties[name] for name in _SIZES}
    specs, name = properties.get("extra_specs", {}), properties.get("name")
    if has_unknown([item, specs]):
        return None
    as_text = {key: str(value) for key, value in specs.items()}
    return item | {"name": name if isinstance(name, str) else "", "extra_specs": as_text}


class NovaFlavor(DeleteFirstType, UniqueNameType):
    name = "OS::Nova::Flavor"
    kind = ObjectKind(
        "nova.flavor", Rest("/flavors", mark=InDescription(), detail="/detail", free_ids=True)
    ).key
    sent = ("name", "is_public", "rxtx_factor", "extra_specs", "tenants", *_SIZES)
    when_removed = {"extra_specs": {}}
    unordered = ("tenants",)
    text_maps = {"extra_specs": str}

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        plain = reveal(properties)
        if plain["is_public"] is True and plain["tenants"]:
            yield ["tenants"], "'tenants' has no effect on a public flavor"
        for name in _SIZES:
            least = int(name in ("vcpus", "ram"))
            if isinstance(plain[name], int) and plain[name] < least:
                yield [name], f"it must be at least {least}"
                return
        if item := planned_flavor(plain):
            yield from (
                (["extra_specs"], why) for why in check_flavor(server_requests.parse_flavor(item))
            )

    def has_given_id(self, properties: Properties) -> bool:
        return properties.get("flavorid") not in (None, "", "auto")

    def collides(self, before: Properties, after: Properties) -> bool:
        same_id = self.has_given_id(before) and may_equal(before["flavorid"], after.get("flavorid"))
        return same_id or self.shares_name(before, after)

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        yield from super().check_in_cloud(properties, before, context)
        id = properties.get("flavorid")
        item = context.find("flavor", id)
        if item and item["id"] == id and not item.get(ASSUMED) and not context.owns(item["id"]):
            yield ["flavorid"], "the cloud already has a flavor with this id"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return "{vcpus} vCPU, {ram} MiB, {disk} GB".format_map(properties)

    def to_fields(self, existing: Existing, names: Iterable[str]) -> CloudObject:
        fields = super().to_fields(existing, names)
        if not fields.get("tenants"):
            fields.pop("tenants", None)
        return fields

    def creation_fields(self, existing: Existing) -> CloudObject:
        id = existing.properties.get("flavorid")
        if not self.has_given_id(existing.properties):
            # It is the same when a rollback makes the flavor again.
            id = str(uuid.uuid5(uuid.NAMESPACE_OID, existing.token))
        return self.to_fields(existing, {*self.sent} - {"extra_specs", "tenants"}) | {"id": id}

    async def create(self, step: Step) -> None:
        await super().create(step)
        await self.update(step)

    async def update(self, step: Step) -> None:
        id, wanted = str(step.id), await step.call(self.to_fields, step, ["extra_specs", "tenants"])
        item = await step.wait_ready("flavor", id)
        if wanted["extra_specs"] != item.get("extra_specs", {}):
            await step.call(step.cloud.update, "flavor", id, {"extra_specs": wanted["extra_specs"]})
        if step.properties["is_public"]:
            return
        has, tenants = {*item.get("tenants", ())}, {*wanted.get("tenants", ())}
        if tenants or step.before.get("tenants"):
            for tenant in sorted(has - tenants):
                await step.run_action("flavor", id, "remove_tenant_access", tenant=tenant)
            has &= tenants
        # Without any, it is for the project that made it.
        for tenant in sorted(tenants - has) if tenants or has else [None]:
            await step.run_action("flavor", id, "add_tenant_access", tenant=tenant)


class HostAggregate(RenameFirstType):
    name = "OS::Nova::HostAggregate"
    kind = ObjectKind("nova.aggregate", Rest("/os-aggregates")).key
    sent = ("name", ZONE, "hosts", "metadata")
    when_removed = {ZONE: None, "hosts": []}
    unordered = ("hosts",)
    text_maps = {"metadata": str}

    def provided_name(self, properties: Properties) -> tuple[str, Value] | None:
        return ZONE, properties.get(ZONE)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        metadata = after.get("metadata")
        in_metadata = has_unknown(metadata) or (metadata or {}).get(ZONE)
        if name == ZONE and before.get(ZONE) and not (after.get(ZONE) or in_metadata):
            return refuse_replacement("Nova cannot take an aggregate's zone away", "the aggregate")
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if before.get("hosts") and before.get(ZONE):
            return refuse_replacement(
                "its hosts cannot have their zone from two aggregates at once"
            )
        return super().replacement(before, after)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        count = len(properties.get("hosts", ()))
        return f"{count} host{'' if count == 1 else 's'}"

    def creation_fields(self, existing: Existing) -> CloudObject:
        return {name: v for name, v in self.to_fields(existing, ["name", ZONE]).items() if v}

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "metadata":  # Nova keeps the zone there too.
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
