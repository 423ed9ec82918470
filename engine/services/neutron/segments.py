"""The segments of routed provider networks."""

from collections.abc import Iterable, Mapping

from ...clouds import NO_STATUS, InDescription, Rest
from ...model.values import Value
from ...resources.contract import Properties
from ...resources.spec import ResourceSpec
from .examples import NETWORK
from .keyed_type import KeyedType

SEGMENT_FIELDS = ("network_type", "physical_network", "segmentation_id")


def is_reserved(segment: Properties) -> bool:
    """Say whether a segment names its place in the fabric, which no other segment can then have."""
    return segment.get("network_type") == "flat" or bool(segment.get("segmentation_id"))


class Segment(KeyedType):
    """A segment. It is deleted before a replacement that needs its VLAN or its tunnel id."""

    key = SEGMENT_FIELDS

    def collides(self, before: Properties, after: Properties) -> bool:
        return is_reserved(before) and super().collides(before, after)

    def holds(self, properties: Properties) -> Iterable[str]:
        return super().holds(properties) if is_reserved(properties) else ()

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return " ".join(str(properties[name]) for name in self.key if properties.get(name))


ResourceSpec(
    "OS::Neutron::Segment",
    kind="neutron.segment",
    api=Rest("/segments", needs="segment", mark=InDescription()),
    status=NO_STATUS,
    defaults={"description": None, "physical_network": None, "segmentation_id": None},
    rename={"network": "network_id"},
    deleted_with=["network"],
    when_removed={"description": ""},
    hooks=Segment,
    admin_only=[""],
    example={"network": NETWORK, "network_type": "vxlan", "segmentation_id": 70001},
    update_example={"name": "second", "description": "changed"},
)
