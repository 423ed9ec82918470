"""Volume types, with their encryption and their QoS specs."""

from collections.abc import Iterable

from ...clouds import ASSUMED, NO_STATUS, Cloud, CloudObject, InDescription, Rest
from ...model.values import Value
from ...resources.association_type import Ends
from ...resources.contract import Consequence, PlanContext, Properties
from ...resources.interactions import Rank, Turn
from ...resources.link_set_type import LinkSetType
from ...resources.object_type import refuse_replacement
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import DeleteFirstType, RenameFirstType, UniqueNameType

QOS_SPECS, ENCRYPTION = "cinder.qos_specs", "cinder.encryption"
# Where QoS specs that name no `consumer` are enforced.
DEFAULT_CONSUMER = {"consumer": "back-end"}


def volume_type_turn(given: Value, rank: Rank, context: PlanContext) -> Turn:
    """Return a step's turn on a volume type. Its settings are made before its volumes."""
    planned = context.planned_by_id(given) or context.planned_by_name("volume_type", given)
    found = planned or context.find("volume_type", given) or {}
    # An encryption's reference stands for its type.
    if planned and "volume_type" in planned:
        return volume_type_turn(planned["volume_type"], rank, context)
    return Turn(("volume type", found.get("name", given)), rank)


class VolumeType(RenameFirstType):
    """A volume type. The projects that may use a private one are set after the create."""

    unordered = ("projects",)
    text_maps = {"metadata": str}

    def creation_fields(self, existing: Existing) -> CloudObject:
        return self.to_fields(existing, {*existing.properties} - {"projects"})

    async def create(self, step: Step) -> None:
        await super().create(step)
        if step.properties["projects"]:
            fields = await step.call(self.to_fields, step, ["projects"])
            await step.call(step.cloud.update, self.kind, str(step.id), fields)


ResourceSpec(
    "OS::Cinder::VolumeType",
    kind="cinder.volume_type",
    api=Rest("/types", mark=InDescription()),
    status=NO_STATUS,
    defaults={"is_public": True, "description": None, "qos_specs_id": None},
    also_uses=["qos_specs_id"],
    rename={"metadata": "extra_specs"},
    when_removed={"metadata": {}, "description": ""},
    hooks=VolumeType,
    admin_only=[""],
    example={"name": "bronze", "is_public": False, "metadata": {"tier": "3", "old": "x"}},
    update_example={
        "name": "silver",
        "metadata": {"tier": "2"},
        "projects": [Example("OS::Keystone::Project")],
    },
)


class Encryption(DeleteFirstType):
    """The encryption of a volume type. As in Heat, a reference to it gives the type's id."""

    reference_attribute = "volume_type_id"
    supplies_others = True

    def provided_name(self, properties: Properties) -> None:
        return None

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        yield volume_type_turn(properties["volume_type"], Rank.SUPPLIES, context)

    def affected_attributes(self, changed: object) -> list[str]:
        return []

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        return {"volume_type_id": item["volume_type_id"]}


ResourceSpec(
    "OS::Cinder::EncryptedVolumeType",
    kind=ENCRYPTION,
    api=Rest(
        "/types/{volume_type_id}/encryption",
        id_field="encryption_id",
        identity=["volume_type_id"],
        parent=("cinder.volume_type", ""),
    ),
    status=NO_STATUS,
    noun="volume type encryption",
    rename={"volume_type": "volume_type_id"},
    when_removed={"cipher": None, "key_size": None},
    deleted_with=["volume_type"],
    exclusive=["volume_type"],
    hooks=Encryption,
    admin_only=[""],
    example={"volume_type": Example("OS::Cinder::VolumeType", name="sealed"), "provider": "luks"},
    update_example={"cipher": "aes-xts-plain64", "key_size": 256},
)


class QoSSpecs(UniqueNameType):
    """A named set of limits. It cannot be renamed, nor deleted while a volume type uses it."""

    text_maps = {"specs": str}

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if before.get("name") and before["name"] == after.get("name"):
            return refuse_replacement("its replacement needs its name")
        return super().replacement(before, after)

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "specs":
            return bool(DEFAULT_CONSUMER | wanted == DEFAULT_CONSUMER | actual)
        return super().values_match(name, wanted, actual)


ResourceSpec(
    "OS::Cinder::QoSSpecs",
    kind=QOS_SPECS,
    api=Rest("/qos-specs", plural="qos_specs"),
    status=NO_STATUS,
    noun="QoS spec",
    hooks=QoSSpecs,
    admin_only=[""],
    example={"specs": {"read_iops_sec": "100", "consumer": "front-end"}},
    update_example={"specs": {"write_iops_sec": "50"}},
)


class QoSAssociation(LinkSetType):
    """Gives QoS specs to volume types, each of which can have only one."""

    absent_reason = "a volume type no longer has the QoS specs"

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        listed = properties["volume_types"]
        for given in listed if isinstance(listed, list) else ():
            yield volume_type_turn(given, Rank.SUPPLIES, context)

    def resolve_links(self, existing: Existing) -> list[Ends]:
        specs = existing.id_of(QOS_SPECS, existing.properties["qos_specs"])
        types = (existing.id_of("volume_type", t) for t in existing.properties["volume_types"])
        return [{"volume_type": id, "qos_specs": specs} for id in types]

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        item = cloud.read("volume_type", ends["volume_type"]) or {}
        return None if item.get(ASSUMED) else item.get("qos_specs_id") == ends["qos_specs"]

    def collides(self, cloud: Cloud, ends: Ends, other: Ends) -> bool:
        return ends != other and ends["volume_type"] == other["volume_type"]

    async def join(self, step: Step, ends: Ends) -> None:
        await step.run_action("volume_type", ends["volume_type"], "associate", to=ends["qos_specs"])

    async def separate(self, step: Step, ends: Ends) -> None:
        id = ends["volume_type"]
        await step.run_action("volume_type", id, "disassociate", to=ends["qos_specs"])


ResourceSpec(
    "OS::Cinder::QoSAssociation",
    kind="cinder.volume_type",
    hooks=QoSAssociation,
    admin_only=[""],
    example={
        "qos_specs": Example("OS::Cinder::QoSSpecs", specs={"total_iops_sec": "10"}),
        "volume_types": [Example("OS::Cinder::VolumeType", name="slow")],
    },
    update_example={"volume_types": [Example("OS::Cinder::VolumeType", name="slower")]},
)
