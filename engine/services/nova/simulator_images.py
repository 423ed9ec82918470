"""Checks that a simulated server's flavor suits its image, as Nova does."""

from math import ceil

from ...clouds import ASSUMED, CloudObject, describe
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError
from ...placement.server_requests import flavor_shortfall

_GIB = 2**30


def _boot_mapping(server: CloudObject) -> CloudObject | None:
    """Return the block device mapping of the volume that a server boots from, if any."""
    mappings = (m for m in server["block_device_mapping_v2"] if m["destination_type"] == "volume")
    return next((mapping for mapping in mappings if mapping.get("boot_index") == 0), None)


def check_image(store: ObjectStore, server: CloudObject) -> None:
    """Raise `CloudError` if a server cannot be built from its image with its flavor."""
    flavor, mapping = server["flavor"], _boot_mapping(server)
    image_id = server["image"] and server["image"]["id"]
    if not image_id and mapping and mapping.get("source_type") == "image":
        image_id = mapping["uuid"]
    if not image_id:
        return
    image = store.require("image", image_id)
    # The flavor's disk is not used by a server that boots from a volume.
    _check_minimums(flavor | {"disk": 0} if mapping else flavor, image)
    if mapping or flavor.get(ASSUMED):
        return
    if not flavor["disk"] and not store.is_admin:
        raise CloudError(
            f"flavor '{flavor['name']}' has no disk, so the server must boot from a volume; by "
            "Nova's default policy, only an admin may boot it from an image"
        )
    if 0 < flavor["disk"] < (size := ceil((image.get("size") or 0) / _GIB)):
        raise CloudError(f"{describe(image)} takes {size} GB, and the flavor has {flavor['disk']}")


def check_resize(store: ObjectStore, server: CloudObject, flavor: CloudObject) -> None:
    """Raise `CloudError` if a server's root disk or image does not allow this new flavor."""
    if not server["image"] or _boot_mapping(server):
        return
    # A server can be resized after its image has been deleted.
    if image := store.get("image", server["image"]["id"]):
        _check_minimums(flavor, image)
    # On the local cloud the planner's warning is enough, since no disk exists.
    if store.copies_real_cloud and flavor["disk"] < (disk := server["flavor"].get("disk", 0)):
        raise CloudError(
            f"the root disk of {describe(server)} has {disk} GB, and cannot shrink to the "
            f"{flavor['disk']} GB of flavor '{flavor['name']}'"
        )


def _check_minimums(flavor: CloudObject, image: CloudObject) -> None:
    if shortfall := flavor_shortfall(flavor, image):
        raise CloudError(f"{describe(image)} {shortfall}")
