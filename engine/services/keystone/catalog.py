"""The regions, services and endpoints of Keystone's catalog."""

from collections.abc import Iterable

from ...clouds import ASSUMED, NO_STATUS, Rest
from ...model.values import Value
from ...resources.contract import PlanContext, Properties, PropertyError
from ...resources.object_type import ObjectType
from ...resources.property_values import is_text, may_equal
from ...resources.spec import Example, ResourceSpec
from ...resources.unique_types import DeleteFirstType
from .identities import keystone_api


class CatalogEntry(ObjectType):
    """A service or an endpoint, which leaves the catalog while it is disabled."""

    enabled_property = "enabled"


class Region(DeleteFirstType):
    """A region, which others name by its id. The template may choose that."""

    def provided_name(self, properties: Properties) -> tuple[str, Value]:
        return self.kind, properties.get("id")

    def holds(self, properties: Properties) -> Iterable[str]:
        if is_text(properties.get("id")):
            yield f"the region id '{properties['id']}'"

    def collides(self, before: Properties, after: Properties) -> bool:
        return bool(before.get("id")) and may_equal(before["id"], after.get("id"))

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        item = context.find(self.kind, properties.get("id"))
        if item and not item.get(ASSUMED) and not context.owns(item["id"]):
            yield ["id"], "the cloud already has a region with this id, which is not this stack's"


ResourceSpec(
    "OS::Keystone::Region",
    kind="keystone.region",
    api=keystone_api("/regions"),
    status=NO_STATUS,
    defaults={"description": "", "parent_region_id": None},
    rename={"parent_region": "parent_region_id"},
    when_removed={"description": "", "parent_region": None},
    hooks=Region,
    admin_only=[""],
    example={"id": "Annex"},
    update_example={"description": "changed", "parent_region": Example("OS::Keystone::Region")},
)
ResourceSpec(
    "OS::Keystone::Service",
    kind="keystone.service",
    api=keystone_api("/services"),
    status=NO_STATUS,
    when_removed={"description": ""},
    hooks=CatalogEntry,
    admin_only=[""],
    example={"type": "ledger"},
    update_example={"type": "archive", "description": "changed", "enabled": False},
)
ResourceSpec(
    "OS::Keystone::Endpoint",
    kind="keystone.endpoint",
    # A mark in a description would show in every user's catalog.
    api=Rest("/endpoints", update="PATCH", identity=("service_id", "interface", "url", "name")),
    status=NO_STATUS,
    rename={"service": "service_id", "region": "region_id"},
    when_removed={"region": None},
    hooks=CatalogEntry,
    admin_only=[""],
    example={
        "service": Example("OS::Keystone::Service", type="ledger"),
        "interface": "public",
        "url": "https://ledger.invalid/v1",
    },
    update_example={"interface": "internal", "region": Example("OS::Keystone::Region")},
)
