"""The volumes and disks that lose their data when a server is deleted or rebuilt."""

from collections.abc import Iterator
from dataclasses import replace

from ...clouds import ASSUMED, CloudObject
from ...model.errors import CloudError
from ...model.values import Value
from ...resources.contract import Collateral
from ...resources.step import Existing
from . import features
from .server_volumes import attached_volumes, block_devices, boot_volume, is_ephemeral


def _resolve_volume_id(existing: Existing, name_or_id: Value) -> str | None:
    """Return the id of the volume that a mapping names, or else the name as it was given.

    Return None if the name is not known yet.
    """
    if not isinstance(name_or_id, str):
        return None
    try:
        volume = existing.cloud.lookup("volume", name_or_id)
    except CloudError:
        return name_or_id  # The name has become ambiguous since the server was made.
    return str(volume["id"]) if volume and not volume.get(ASSUMED) else name_or_id


def _mapped_volumes(existing: Existing) -> list[tuple[CloudObject, Collateral]]:
    """Pair each of a server's volume mappings with its volume.

    A volume that Nova makes for the server has no id here.
    """
    found = []
    for mapping in block_devices(existing.properties):
        if mapping["source_type"] == "volume":
            id, name = _resolve_volume_id(existing, mapping["uuid"]), mapping["uuid"]
            found.append((mapping, Collateral("volume", id, name if id and name != id else "")))
        elif mapping["destination_type"] == "volume":
            noun = "boot volume" if mapping["boot_index"] == 0 else "volume"
            found.append((mapping, Collateral(noun, built_in=True)))
    return found


def _ephemeral_disk(existing: Existing, server: CloudObject, wiped: bool) -> Iterator[Collateral]:
    """Yield the server's ephemeral disk, if its flavor or its mappings give it one.

    `wiped` says that the disk is overwritten, as in a rebuild, and not deleted.
    """
    mapped = any(map(is_ephemeral, block_devices(existing.properties)))
    if mapped or server.get("flavor", {}).get("ephemeral"):
        yield Collateral("ephemeral disk", wiped=wiped, built_in=True)


def on_delete(existing: Existing, server: CloudObject) -> Iterator[Collateral]:
    """List the disks and volumes that Nova deletes with a server.

    The cloud's `delete_on_termination` flags decide, since anybody may have changed them or
    attached another volume. The template's flags are used where the cloud gives none.
    """
    yield from _ephemeral_disk(existing, server, wiped=False)
    attached = attached_volumes(server)
    if not (attached or server.get(ASSUMED)):
        return
    mapped = _mapped_volumes(existing)
    flagged = [volume for mapping, volume in mapped if mapping["delete_on_termination"]]
    if attached and None not in attached.values():
        given = {volume.id: volume for _, volume in mapped if not volume.built_in}
        ids = [id for id, is_flagged in attached.items() if is_flagged]
        # If more unnamed volumes are flagged than the template had Nova create, there is no telling
        # which are the template's, so none counts as built in.
        built_in = len({*ids} - {*given}) <= sum(volume.built_in for volume in flagged)
        flagged = [given.get(id) or Collateral("volume", id, built_in=built_in) for id in ids]
    if flagged:
        unavoidable = existing.cloud.unavailable_reason(features.SET_DELETE_ON_TERMINATION)
        yield from (replace(volume, unavoidable=unavoidable) for volume in flagged)


def on_rebuild(existing: Existing, server: CloudObject) -> Iterator[Collateral]:
    """List the disks that a server's rebuild overwrites: the ephemeral disk and the boot volume."""
    yield from _ephemeral_disk(existing, server, wiped=True)
    volume = next(
        (v for mapping, v in _mapped_volumes(existing) if mapping["boot_index"] == 0), None
    )
    if volume is None and server.get("image") == "":
        volume = Collateral("volume")  # An adopted server's template need not map it.
    if volume:
        actual = boot_volume(existing, server)
        id = actual["id"] if actual else volume.id
        yield replace(volume, noun="boot volume", id=id, wiped=True)
