"""Shares, which are file systems that servers mount, and their types."""

from collections.abc import Collection, Iterable
from typing import Any

from ...clouds import NO_STATUS, AddRemove, CloudObject, InDescription, ObjectKind, Rest, Status
from ...model.plan_inputs import Observation
from ...model.values import Value
from ...resources.contract import Consequence, PlanContext, Properties
from ...resources.demand import Demand
from ...resources.object_type import ObjectType
from ...resources.property_values import is_text
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import DeleteFirstType

SHARE, SHARE_TYPE = "manila.share", "manila.share_type"
HANDLES_SERVERS = "driver_handles_share_servers"
# The properties of a share type that Manila keeps among its extra specs.
_AS_EXTRA_SPECS = (HANDLES_SERVERS, "snapshot_support")
_ACCESS = AddRemove("allow", "deny", key="access_to")

ObjectKind("manila.share_snapshot", Rest("/snapshots", key="snapshot"), simulated=False)
ObjectKind(
    SHARE,
    Rest("/shares", mark=InDescription(), detail="/detail"),
    Status(
        pending=["creating", "creating_from_snapshot", "extending", "shrinking"],
        failed=["error", "error_deleting"],
        deleting=["deleting", "deferred_deleting"],
    ),
    quota="shares",
    size_quotas=["share_gigabytes"],
    defaults={"status": "available", "description": "", "availability_zone": "nova"},
    references={
        "share_type": SHARE_TYPE,
        "share_network_id": "manila.share_network",
        "snapshot_id": "manila.share_snapshot",
    },
    collections={"access_rules": _ACCESS},
)


class Share(ObjectType):
    text_maps = {"metadata": str}

    def keeps_data(self, properties: Properties) -> bool:
        return True

    def demand(self, properties: Properties, context: PlanContext) -> Demand:
        if isinstance(size := properties["size"], int):
            return Demand({"shares": 1, "share_gigabytes": size})
        return Demand({"shares": 1}, unknown="its size is not known yet")

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == "access_rules":
            kept = after[name] if isinstance(after[name], list) else []
            if any(rule not in kept for rule in before.get(name) or ()):
                return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return ()

    def to_fields(self, existing: Existing, names: Iterable[str]) -> dict[str, Any]:
        fields = super().to_fields(existing, names)
        if rules := fields.get("access_rules"):
            fields["access_rules"] = [
                rule | {"access_level": rule.get("access_level") or "rw"} for rule in rules
            ]
        return fields


class ShareType(DeleteFirstType):
    text_maps = {"extra_specs": str}

    def holds(self, properties: Properties) -> Iterable[str]:
        return [f"the share type name {name}"] if is_text(name := properties["name"]) else ()

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        fields = super().creation_fields(existing)
        specs = {name: str(existing.properties[name]) for name in _AS_EXTRA_SPECS}
        return fields | {"extra_specs": specs | fields.get("extra_specs", {})}

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        return bool(wanted.items() <= actual.items())  # Only the extra specs can change.

    def observe_update(self, step: Step) -> Observation:
        return self.observe(step)

    async def update(self, step: Step) -> None:
        """Set the template's extra specs, and unset those that have left it."""
        assert step.id
        removed: CloudObject = dict.fromkeys(step.before.get("extra_specs") or ())
        specs = (await step.call(self.creation_fields, step))["extra_specs"]
        await step.call(step.cloud.update, self.kind, step.id, {"extra_specs": removed | specs})


ResourceSpec(
    "OS::Manila::ShareType",
    kind=SHARE_TYPE,
    api=Rest("/types", identity=["name"]),
    status=NO_STATUS,
    hooks=ShareType,
    rename={"is_public": "share_type_access:is_public"},
    not_sent=_AS_EXTRA_SPECS,
    admin_only=[""],
    example={"name": "example", HANDLES_SERVERS: False, "extra_specs": {"tier": "gold", "a": "1"}},
    update_example={"extra_specs": {"tier": "silver"}},
)

_OFFICE = {"access_type": "ip", "access_to": "10.0.0.0/24"}
ResourceSpec(
    "OS::Manila::Share",
    kind=SHARE,
    hooks=Share,
    rename={
        "share_protocol": "share_proto",
        "share_network": "share_network_id",
        "snapshot": "snapshot_id",
    },
    when_removed={"description": "", "metadata": {}},
    collections={"access_rules": _ACCESS},
    admin_only=["is_public"],
    example={
        "share_protocol": "NFS",
        "size": 1,
        "share_type": Example("OS::Manila::ShareType", name="plain", **{HANDLES_SERVERS: False}),
        "metadata": {"owner": "web"},
        "access_rules": [_OFFICE, {"access_type": "ip", "access_to": "10.0.1.5"}],
    },
    update_example={
        "name": "renamed",
        "description": "changed",
        "metadata": {"tier": "gold"},
        "access_rules": [_OFFICE | {"access_level": "ro"}],
    },
)
