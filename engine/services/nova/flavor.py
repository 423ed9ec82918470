"""The flavor type."""

import uuid
from collections.abc import Iterable, Mapping

from ...clouds import ASSUMED, NO_STATUS, CloudObject, InDescription, Rest
from ...model.values import Value, has_unknown, reveal
from ...placement import check_flavor, server_requests
from ...resources.contract import Diagnostic, PlanContext, PlannedStep, Properties, PropertyError
from ...resources.property_values import may_equal
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import DeleteFirstType, UniqueNameType

_SIZES = ("vcpus", "ram", "disk", "ephemeral", "swap")


def planned_flavor(properties: Properties | None) -> CloudObject | None:
    """Return the flavor that a planned resource's properties will make.

    Return None if they are not a flavor's, or if a size or an extra spec is not known yet.
    """
    if not properties or "vcpus" not in properties:
        return None
    item = {name: properties[name] for name in _SIZES}
    specs, name = properties.get("extra_specs", {}), properties.get("name")
    if has_unknown([item, specs]):
        return None
    as_text = {key: str(value) for key, value in specs.items()}
    return item | {"name": name if isinstance(name, str) else "", "extra_specs": as_text}


class NovaFlavor(DeleteFirstType, UniqueNameType):
    """A flavor. Its extra specs and its projects' access are set by calls after the create."""

    unordered = ("tenants",)
    text_maps = {"extra_specs": str}

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        plain = reveal(properties)
        for name in _SIZES:
            least = int(name in ("vcpus", "ram"))
            if isinstance(plain[name], int) and plain[name] < least:
                yield [name], f"it must be at least {least}"
                return
        if item := planned_flavor(plain):
            for why in check_flavor(server_requests.parse_flavor(item)):
                yield ["extra_specs"], why

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        plain = reveal(planned_step.properties)
        ignored = plain.get("is_public") is True and plain.get("tenants")
        if ignored and planned_step.action in ("CREATE", "UPDATE"):
            text = "'tenants' has no effect on a public flavor, which every project can use"
            yield Diagnostic("warning", text, ["tenants"])

    def to_fields(self, existing: Existing, names: Iterable[str]) -> CloudObject:
        ignored = {"tenants"} if existing.properties.get("is_public") else set()
        return super().to_fields(existing, {*names} - ignored)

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

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        # A template that lists no tenants does not say who may use the flavor.
        return (name == "tenants" and not wanted) or super().values_match(name, wanted, actual)

    def creation_fields(self, existing: Existing) -> CloudObject:
        id = existing.properties.get("flavorid")
        if not self.has_given_id(existing.properties):
            # The id comes from the token, so it is the same when a rollback makes the flavor again.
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
        current, tenants = {*item.get("tenants", ())}, {*wanted.get("tenants", ())}
        if tenants or step.before.get("tenants"):
            for tenant in sorted(current - tenants):
                await step.run_action("flavor", id, "remove_tenant_access", tenant=tenant)
            current &= tenants
        # A private flavor with no tenants is given to the project that made it.
        for tenant in sorted(tenants - current) if tenants or current else [None]:
            await step.run_action("flavor", id, "add_tenant_access", tenant=tenant)


ResourceSpec(
    "OS::Nova::Flavor",
    kind="nova.flavor",
    api=Rest("/flavors", mark=InDescription(), detail="/detail", free_ids=True),
    status=NO_STATUS,
    defaults={"is_public": True, "extra_specs": {}, "tenants": []},
    not_sent=["flavorid"],
    when_removed={"extra_specs": {}},
    hooks=NovaFlavor,
    admin_only=[""],
    example={"ram": 256, "vcpus": 1, "is_public": False, "extra_specs": {"note:a": "x"}},
    update_example={"extra_specs": {"note:b": 1}, "tenants": [Example("OS::Keystone::Project")]},
)
