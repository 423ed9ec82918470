"""DNS zones and their record sets.

A description has too little room for a mark. None is needed, since their names are unique.
"""

from collections.abc import Iterable, Mapping

from ...clouds import CloudObject, Rest, Status
from ...model.values import Value
from ...resources.contract import Consequence, PlanContext, Properties
from ...resources.interactions import Rank, Turn
from ...resources.normalising import canonical_address
from ...resources.object_type import ObjectType, refuse_replacement
from ...resources.property_values import is_text, may_equal
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing
from ...resources.unique_types import DeleteFirstType

ZONE, RECORD_SET = "designate.zone", "designate.recordset"
_STATUS = Status(["PENDING"], ["ERROR"], deleting=["DELETED"])


class Zone(ObjectType):
    """A zone. Deleting it deletes all its records, whoever made them."""

    unordered = ("masters",)
    text_maps = {"attributes": str}
    attribute_sources = {"serial": ["email", "ttl", "description"]}
    supplies_others = True

    def keeps_data(self, properties: Properties) -> bool:
        return True

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if self.conflicts(before, after):
            return refuse_replacement("its replacement needs its name")
        return Consequence(True, ("downtime",))

    def holds(self, properties: Properties) -> Iterable[str]:
        if is_text(properties["name"]):
            yield f"the zone name '{properties['name'].lower()}'"

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        """Make a zone after the zones above it, and delete it before them."""
        labels = properties["name"].lower().split(".") if is_text(properties["name"]) else []
        for start in range(len(labels) - 2):
            yield Turn(("DNS zone", *labels[start:]), Rank.NAMES if start else Rank.SUPPLIES)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties["name"])

    def creation_fields(self, existing: Existing) -> CloudObject:
        return {name: value for name, value in super().creation_fields(existing).items() if value}


class RecordSet(DeleteFirstType):
    """The records of one name and type. A name without a final dot is relative to the zone."""

    def provided_name(self, properties: Properties) -> None:
        return None

    def collides(self, before: Properties, after: Properties) -> bool:
        old, new = before.get("name"), after.get("name")
        if not (old and new and may_equal(before["zone"], after["zone"])):
            return False
        if isinstance(new, str):
            # One name may be the other with its zone written out.
            short, full = sorted((old.lower(), new.lower()), key=len)
            if short != full and not (full.endswith(".") and full.startswith(f"{short}.")):
                return False
        return may_equal(before["type"], after["type"]) or "CNAME" in (
            before["type"],
            after["type"],
        )

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['type']} {properties.get('name', '')}".strip()

    def to_fields(self, existing: Existing, names: Iterable[str]) -> CloudObject:
        fields = super().to_fields(existing, names)
        if "records" in fields:
            fields["records"] = [str(record) for record in fields["records"]]
        if "name" in fields and not fields["name"].endswith("."):
            zone = existing.cloud.lookup(ZONE, existing.properties["zone"]) or {"name": ""}
            fields["name"] += f".{zone['name']}"
        return fields

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "records":
            return {*map(canonical_address, wanted)} == {*map(canonical_address, actual)}
        return super().values_match(name, wanted, actual)


ResourceSpec(
    "OS::Designate::Zone",
    kind=ZONE,
    api=Rest("/zones", wrapped=False, update="PATCH", identity=["name"]),
    status=_STATUS,
    noun="DNS zone",
    quota="dns_zones",
    defaults={"status": "ACTIVE", "serial": 1, "ttl": 3600, "description": None, "masters": []},
    when_removed={"description": None},
    hooks=Zone,
    example={"name": "shop.example.", "email": "admin@example.org"},
    update_example={"ttl": 600, "description": "changed"},
)
ResourceSpec(
    "OS::Designate::RecordSet",
    kind=RECORD_SET,
    api=Rest(
        "/zones/{zone_id}/recordsets",
        wrapped=False,
        identity=["zone_id", "name", "type"],
        parent=(ZONE, ""),
    ),
    status=_STATUS,
    noun="record set",
    defaults={"status": "ACTIVE", "ttl": None, "description": None},
    addresses=["records"],
    rename={"zone": "zone_id"},
    deleted_with=["zone"],
    when_removed={"description": None, "ttl": None},
    hooks=RecordSet,
    example={
        "zone": Example("OS::Designate::Zone", name="records.example.", email="admin@example.org"),
        "name": "www",
        "type": "A",
        "records": ["192.0.2.1"],
    },
    update_example={"records": ["192.0.2.3", "192.0.2.2"], "ttl": 60},
)
