"""The volume type, `OS::Cinder::Volume`, and the kinds of Cinder's objects."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ...clouds import MARK_KEY, CloudObject, Fields, InDescription, InMap, ObjectKind, Rest, Status
from ...model.errors import CloudError
from ...model.plan_inputs import Observation
from ...model.values import Value, has_unknown, reveal
from ...resources.contract import (
    Consequence,
    Diagnostic,
    PlanContext,
    PlannedStep,
    Properties,
    PropertyError,
)
from ...resources.demand import Demand
from ...resources.interactions import Rank, Turn
from ...resources.object_type import ObjectType
from ...resources.step import Existing, Step
from ..nova.aggregates import is_zone_assumed
from .volume_detach import reattach, temporarily_detached, why_not_detachable
from .volume_types import volume_type_turn

# The properties that name an object to copy the volume from, and the kind of each.
SOURCES = {"source_volid": "volume", "snapshot_id": "snapshot", "backup_id": "backup"}
# For these fields, empty text means that none is given. Cinder would refuse it.
_OPTIONAL = ("availability_zone", "volume_type", "imageRef", *SOURCES)
# The key in a volume's data for the `backup_id` that its content was last restored from.
_RESTORED = "restored"
# Cinder shows these among a volume's metadata, though it sets them itself.
_SET_BY_CINDER = ("readonly", "attached_mode", "src_backup_id")
_VOLUME_STATUS = Status(
    pending=[
        *("creating", "downloading", "attaching", "detaching", "reserved", "extending"),
        *("retyping", "backing-up", "restoring-backup", "deleting"),
    ],
    failed=[
        *("error", "error_deleting", "error_restoring", "error_extending", "error_managing"),
        "error_backing-up",
    ],
    deleting=["deleting", "deleted"],
    listable=["creating", "downloading", "deleting"],
)
_COPY_STATUS = Status(["creating", "backing-up", "deleting"], failed=["error", "error_deleting"])

ObjectKind("cinder.backup", Rest("/backups", mark=InDescription(), detail="/detail"), _COPY_STATUS)
ObjectKind(
    "cinder.snapshot", Rest("/snapshots", detail="/detail"), _COPY_STATUS, also_uses=["volume_id"]
)


def user_metadata(metadata: Fields | None) -> CloudObject:
    """Return a volume's metadata without the keys that Cinder sets itself."""
    return {key: value for key, value in (metadata or {}).items() if key not in _SET_BY_CINDER}


def _changes_needing_detach(changed: Collection[str], after: Properties) -> list[str]:
    """List the changed properties that Cinder can apply only while the volume is detached."""
    names = ("backup_id", "read_only") if after.get("backup_id") else ("read_only",)
    return [name for name in names if name in changed]


class Volume(ObjectType):
    """A volume. It can be extended, retyped, restored from a backup and made read-only in place."""

    name = "OS::Cinder::Volume"
    kind = ObjectKind(
        "cinder.volume",
        Rest("/volumes", mark=InMap("metadata", MARK_KEY), detail="/detail"),
        _VOLUME_STATUS,
        quota="volumes",
        size_quotas=["gigabytes"],
        assumed=lambda _: {"status": "available", "attachments": [], "size": 1, "bootable": "true"},
    ).key
    deletes_by_id = True
    zone_property = "availability_zone"
    sent = (
        *("name", "description", "metadata", "size", "availability_zone", "volume_type"),
        *("image", "scheduler_hints", *SOURCES),
    )
    rename = {"image": "imageRef"}
    write_only = ("backup_id", "scheduler_hints")
    text_maps = {"metadata": json.dumps}
    when_removed = {"description": None}
    attribute_fields = {
        "display_name": "name",
        "display_description": "description",
        "attachments_list": "attachments",
        "metadata_values": "metadata",
    }
    attribute_sources = {
        "display_name": ["name"],
        "display_description": ["description"],
        "metadata_values": ["metadata"],
        "multiattach": ["volume_type"],
        "bootable": ["backup_id"],
    }

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if not properties.get("size") and not any(map(properties.get, SOURCES)):
            yield [], "a volume needs a size, unless it is made from a volume, snapshot or backup"

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        multiattach = reveal(planned_step.properties.get("multiattach"))
        if planned_step.action == "CREATE" and multiattach is True:
            text = (
                "'multiattach' is ignored, as in Heat: several servers can share the volume only "
                "if its volume_type allows that"
            )
            yield Diagnostic("warning", text, ["multiattach"])

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        sizes = [before.get("size"), after.get("size")]
        if name == "size" and all(isinstance(n, int) for n in sizes) and after[name] < before[name]:
            return Consequence(refusal="a volume cannot shrink")
        if name == "backup_id" and after.get(name):
            return Consequence(effects=("data-loss", "downtime"))
        if name == "read_only":
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def check_update(self, existing: Existing, changed: Collection[str]) -> Iterable[PropertyError]:
        given = existing.properties
        known = [name for name in changed if not has_unknown(given.get(name))]
        names = _changes_needing_detach(known, given)
        item = self.read_own(existing) if names else None
        if item is None:
            return
        for name in self._unapplied_changes(existing, item, names):
            if why := why_not_detachable(existing, item):
                yield [name], f"Cinder changes '{name}' only on a detached volume, and {why}"
        size = given.get("size", item["size"]) if "size" in changed else item["size"]
        if "backup_id" in names and isinstance(size, int):
            backup = existing.cloud.lookup("backup", given["backup_id"]) or {}
            if (backup.get("size") or 0) > size:
                yield ["backup_id"], f"the backup needs a volume of at least {backup['size']} GB"

    def _unapplied_changes(
        self, existing: Existing, item: CloudObject, names: Iterable[str]
    ) -> list[str]:
        """Return the properties in `names` (`read_only`, `backup_id`) that are yet to apply."""
        given = existing.properties
        done = {
            "read_only": given.get("read_only", False) == item.get("read_only", False),
            "backup_id": given.get("backup_id") == existing.data.get(_RESTORED),
        }
        return [name for name in names if not done[name]]

    def keeps_data(self, properties: Properties) -> bool:
        return True

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        size, zone = properties.get("size"), properties.get("availability_zone") or None
        for name, kind in SOURCES.items():
            if size is None and (given := properties.get(name)):
                size = (context.find(kind, given) or context.planned_by_id(given) or {}).get("size")
        if not isinstance(size, int) or has_unknown(zone):
            return Demand({"volumes": 1}, unknown="its size or zone is not known yet")
        if is_zone_assumed(zone, context):
            return Demand({"volumes": 1, "gigabytes": size}, unknown="its zone is assumed")
        hinted = (
            "its scheduler hints are not modelled" if properties.get("scheduler_hints") else None
        )
        return Demand({"volumes": 1, "gigabytes": size}, volumes=[(size, zone)], unknown=hinted)

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        if given := properties.get("volume_type"):
            yield volume_type_turn(given, Rank.NAMES, context)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{reveal(attributes['size'])} GB"

    def to_fields(self, existing: Existing, names: Iterable[str]) -> CloudObject:
        fields = super().to_fields(existing, names)
        return {name: v for name, v in fields.items() if name not in _OPTIONAL or v != ""}

    def is_observable(self, name: str) -> bool:
        return name == "read_only" or super().is_observable(name)

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found, given = super().find_drift(existing, item), existing.properties
        if "volume_type" in found:
            # Cinder answers with the type's name, where the template may have its id.
            wanted = existing.cloud.lookup("volume_type", given["volume_type"])
            if wanted is None or wanted["name"] == found["volume_type"]:
                del found["volume_type"]
        if "read_only" in given and given["read_only"] != item.get("read_only", False):
            found["read_only"] = item.get("read_only", False)
        return found

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "metadata":
            return user_metadata(wanted) == user_metadata(actual)
        return super().values_match(name, wanted, actual)

    def observe_update(self, step: Step) -> Observation:
        # A volume whose `read_only` is no longer given is made writable.
        properties = {"read_only": False} | step.properties
        return super().observe_update(replace(step, properties=properties))

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        # Heat gives most of a volume's attributes as text.
        as_text = ("size", "encrypted", "attachments", "snapshot_id", "source_volid")
        metadata = json.dumps(item.get("metadata", {}))
        return {name: str(item.get(name)) for name in as_text} | {"metadata": metadata}

    async def create(self, step: Step) -> None:
        await super().create(step)
        if step.properties.get("backup_id"):
            await self._reapply_metadata(step)
        if "read_only" in step.properties:
            await self._set_read_only(step)

    async def update(self, step: Step) -> None:
        id, wanted = str(step.id), await step.call(self.to_fields, step, step.changed)
        # Neither a retry nor a rollback may restore a backup that the volume already has.
        step.data.setdefault(_RESTORED, step.before.get("backup_id"))
        if not step.properties.get("backup_id"):
            step.data[_RESTORED] = None
        item = await step.wait_ready("volume", id)
        for _, why in await step.call(list, self.check_update(step, step.changed)):
            raise CloudError(why)
        if wanted.get("volume_type"):
            await step.run_action("volume", id, "retype", volume_type=wanted["volume_type"])
        # Extend before a restore, which may need the room.
        if wanted.get("size", item["size"]) != item["size"]:
            await step.run_action("volume", id, "extend", size=wanted["size"])
        names = _changes_needing_detach(step.changed, step.properties)
        if pending := self._unapplied_changes(step, item, names):
            async with temporarily_detached(step):
                if "backup_id" in pending:
                    await self._restore_backup(step, wanted["backup_id"])
                if "read_only" in pending:
                    await self._set_read_only(step)
        else:
            await reattach(step)
        if "backup_id" in names:
            await self._reapply_metadata(step)
        if plain := {n: v for n, v in wanted.items() if n in ("name", "description", "metadata")}:
            await step.call(step.cloud.update, "volume", id, plain)

    async def _set_read_only(self, step: Step) -> None:
        read_only = step.properties.get("read_only", False)
        await step.run_action("volume", str(step.id), "set_read_only", read_only=read_only)

    async def _restore_backup(self, step: Step, backup_id: str) -> None:
        step.report(f"restoring backup {backup_id}")
        await step.call(step.cloud.act, "volume", str(step.id), "restore", {"backup_id": backup_id})
        # Cinder has accepted it. If it fails from here on, the volume is left in an error state.
        step.data[_RESTORED] = step.properties["backup_id"]
        await step.save()
        await step.wait_ready("volume", str(step.id))

    async def _reapply_metadata(self, step: Step) -> None:
        """Set the template's metadata again, since a restore replaces it with the backup's."""
        fields = await step.call(self.to_fields, step, ["metadata"])
        await step.call(step.cloud.update, "volume", str(step.id), fields)

    async def snapshot(self, step: Step) -> None:
        await self.keep_copy(step, "backup", "volume_id", "backup")
