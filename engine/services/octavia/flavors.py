"""The flavors and availability zones of load balancers, and the profiles behind them."""

from ...clouds import NO_STATUS, CloudObject, InDescription, Rest
from ...model.values import Value
from ...resources.contract import Properties
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing
from ...resources.unique_types import DeleteFirstType, RenameFirstType, UniqueNameType

FLAVOR, FLAVOR_PROFILE = "loadbalancer_flavor", "octavia.flavorprofile"
ZONE, ZONE_PROFILE = "loadbalancer_zone", "octavia.availabilityzoneprofile"
# The provider is the one that the test cloud has.
_FLAVOR_PROFILE = Example("OS::Octavia::FlavorProfile", provider_name="peer", flavor_data="{}")
_ZONE_PROFILE = Example(
    "OS::Octavia::AvailabilityZoneProfile", provider_name="peer", availability_zone_data="{}"
)


class BalancerZone(DeleteFirstType, UniqueNameType):
    """An availability zone. Its name is its id, and is what a reference to it gives."""

    reference_attribute = "name"

    def collides(self, before: Properties, after: Properties) -> bool:
        return self.shares_name(before, after)

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return {"name": properties["name"]} if properties.get("name") else {}

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        return {"name": item["name"]}


ResourceSpec(
    "OS::Octavia::FlavorProfile",
    kind=FLAVOR_PROFILE,
    api=Rest("/lbaas/flavorprofiles"),
    status=NO_STATUS,
    noun="flavor profile",
    admin_only=[""],
    example=_FLAVOR_PROFILE.properties,
    update_example={"flavor_data": '{"loadbalancer_topology": "SINGLE"}'},
)
ResourceSpec(
    "OS::Octavia::Flavor",
    kind=f"octavia.{FLAVOR}",
    api=Rest("/lbaas/flavors", key="flavor", mark=InDescription()),
    status=NO_STATUS,
    noun="load balancer flavor",
    rename={"flavor_profile": "flavor_profile_id"},
    hooks=RenameFirstType,
    admin_only=[""],
    example={"flavor_profile": _FLAVOR_PROFILE},
    update_example={"name": "single", "description": "changed", "enabled": False},
)
ResourceSpec(
    "OS::Octavia::AvailabilityZoneProfile",
    kind=ZONE_PROFILE,
    api=Rest("/lbaas/availabilityzoneprofiles", key="availability_zone_profile"),
    status=NO_STATUS,
    noun="availability zone profile",
    admin_only=[""],
    example=_ZONE_PROFILE.properties,
    update_example={"availability_zone_data": '{"compute_zone": "nova"}'},
)
ResourceSpec(
    "OS::Octavia::AvailabilityZone",
    kind=f"octavia.{ZONE}",
    api=Rest(
        "/lbaas/availabilityzones",
        key="availability_zone",
        mark=InDescription(),
        id_field="name",
        free_ids=True,
    ),
    status=NO_STATUS,
    noun="load balancer zone",
    rename={"availability_zone_profile": "availability_zone_profile_id"},
    unchangeable=["name"],
    hooks=BalancerZone,
    admin_only=[""],
    example={"availability_zone_profile": _ZONE_PROFILE},
    update_example={"description": "changed", "enabled": False},
)
