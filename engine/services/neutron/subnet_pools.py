"""Subnet pools, and the address scopes that keep pools from overlapping."""

from collections.abc import Iterable, Mapping

from ...clouds import NO_STATUS, InDescription, Rest
from ...model.errors import CloudError
from ...model.values import Value, has_unknown, reveal
from ...resources.contract import Properties, PropertyError
from ...resources.object_type import ObjectType
from ...resources.spec import Example, ResourceSpec
from .sharing import ShareableType
from .subnet_ranges import merged_ranges

ResourceSpec(
    "OS::Neutron::AddressScope",
    kind="neutron.address_scope",
    api=Rest("/address-scopes", needs="address-scope"),
    status=NO_STATUS,
    hooks=ShareableType,
    admin_only=["shared"],
    example={"ip_version": 6},
    update_example={"name": "second", "shared": True},
)


class SubnetPool(ObjectType):
    """A pool. Neutron merges its adjacent prefixes, and shows its prefix lengths as text."""

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if not has_unknown(prefixes := reveal(properties["prefixes"])):
            try:
                merged_ranges(prefixes)
            except CloudError as error:
                yield ["prefixes"], str(error)

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "prefixes":
            return merged_ranges(wanted) == merged_ranges(actual)
        return str(wanted) == str(actual) or super().values_match(name, wanted, actual)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return ", ".join(map(str, properties["prefixes"]))


ResourceSpec(
    "OS::Neutron::SubnetPool",
    kind="neutron.subnetpool",
    api=Rest("/subnetpools", needs="subnet_allocation", mark=InDescription()),
    status=NO_STATUS,
    noun="subnet pool",
    quota="subnetpools",
    addresses=["prefixes"],
    defaults={"description": "", "address_scope_id": None, "default_quota": None, "tags": []},
    rename={"address_scope": "address_scope_id"},
    when_removed={"tags": [], "address_scope": None, "default_quota": 0},
    features={"tags": "standard-attr-tag"},
    hooks=SubnetPool,
    admin_only=["shared", "is_default"],
    example={"prefixes": ["10.64.0.0/17"], "default_prefixlen": 24, "tags": ["a"]},
    update_example={
        "prefixes": ["10.64.128.0/17", "10.64.0.0/17"],
        "default_prefixlen": 26,
        "default_quota": 512,
        "address_scope": Example("OS::Neutron::AddressScope"),
    },
)
