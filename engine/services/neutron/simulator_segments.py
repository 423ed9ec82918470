"""Simulates the segments of networks, and checks the subnets that are put on them."""

from ...clouds import ASSUMED, CloudObject, describe
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError
from .segments import SEGMENT_FIELDS, is_reserved
from .simulator_shared import NeutronSimulator

# A subnet for this service alone may be on no segment, whatever the network's other subnets are.
_ROUTED = "network:routed"


def _place(segment: CloudObject) -> list[str]:
    return [str(segment.get(name) or "") for name in SEGMENT_FIELDS]


class SegmentSimulator(NeutronSimulator, kind="neutron.segment"):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        # The segment that comes with a network has no name.
        for other in store.all("segment") if item["name"] and is_reserved(item) else ():
            if other["id"] != item["id"] and _place(other) == _place(item):
                network = describe(store.require("network", other["network_id"]))
                what = " ".join(filter(None, _place(item)))
                raise CloudError(f"the segment {what} is in use by {network}")


def sync_first_segment(store: ObjectStore, network: CloudObject, is_new: bool) -> None:
    """Make or update the unnamed segment that Neutron gives to each network.

    The local cloud has no fabric to choose from, so there only a provider network gets one.
    """
    place = {name: network.get(f"provider:{name}") for name in SEGMENT_FIELDS}
    if str(place["segmentation_id"]).isdecimal():
        place["segmentation_id"] = int(place["segmentation_id"] or 0)
    if not is_new:
        for segment in store.users_of("segment", network["id"]):
            if not segment["name"]:
                store.save(segment | place)
    elif not network.get("declared") and (store.copies_real_cloud or any(place.values())):
        SegmentSimulator().add(store, place | {"network_id": network["id"], "name": None})


def check_segment(store: ObjectStore, subnet: CloudObject, is_new: bool) -> None:
    """Refuse a subnet's segment if it is another network's, or if other subnets have none."""
    network_id, segment_id = subnet["network_id"], subnet.get("segment_id")
    segment = store.get("segment", segment_id) if segment_id and store.is_admin else None
    if segment and not segment.get(ASSUMED) and segment["network_id"] != network_id:
        raise CloudError(f"{describe(segment)} is on another network")
    others = [
        other
        for other in store.users_of("subnet", network_id)
        if other["id"] != subnet["id"] and _ROUTED not in (other.get("service_types") or ())
    ]
    mixed = [other for other in others if bool(other.get("segment_id")) != bool(segment_id)]
    if is_new and (not mixed or _ROUTED in (subnet.get("service_types") or ())):
        return
    segments = store.users_of("segment", network_id)
    # Without the network's first segment, a template had no way to name it.
    if not store.copies_real_cloud and all(each["name"] for each in segments):
        return
    if is_new:
        raise CloudError(
            f"it and {describe(mixed[0])} must both be on a segment, or else neither of them"
        )
    if others or len(segments) > 1:
        raise CloudError("a subnet can join a segment only on a network that has one of each")
