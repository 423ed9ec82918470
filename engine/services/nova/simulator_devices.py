"""Simulates attaching ports and volumes to servers, and detaching them."""

from string import ascii_lowercase

from ...clouds import ASSUMED, CloudObject, Fields, describe, in_use_error
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError
from ..cinder.simulator import VOLUME, allows_multiattach
from ..neutron.simulator import PORT, subnets_of


def attach_port(store: ObjectStore, server: CloudObject, request: Fields) -> None:
    """Attach to a server the request's `port`, or else a new port on the network `uuid`."""
    device = {"device_id": server["id"], "device_owner": f"compute:{server['availability_zone']}"}
    if request.get("port"):
        port = store.require("port", request["port"])
        if port.get(ASSUMED):
            return
        if holder := store.get("server", port["device_id"]):
            raise in_use_error(port, [holder])
        PORT.update(store, port, device)
    else:
        network = store.require("network", request["uuid"])
        if not subnets_of(store, network):
            raise CloudError(f"{describe(network)} needs a subnet before a server can use it")
        fields = {**device, "network_id": network["id"], "made_for_server": True}
        if server["security_groups"]:
            fields["security_groups"] = server["security_groups"]
        port = PORT.add(store, fields)
    store.save(port)
    server["ports"] = [*server["ports"], port["id"]]


def detach_port(store: ObjectStore, server: CloudObject, port_id: str) -> None:
    """Detach a port from a server, and delete it if the server's creation or an attach made it."""
    if port_id not in server["ports"]:
        raise CloudError(f"port {port_id} is not attached to {describe(server)}")
    server["ports"] = [id for id in server["ports"] if id != port_id]
    port = store.require("port", port_id)
    PORT.update(store, port, {"device_id": "", "device_owner": ""})
    if port.get("made_for_server"):
        PORT.remove(store, port)
    else:
        store.save(port)


def attach_volume(
    store: ObjectStore,
    server: CloudObject,
    volume_id: str,
    device: str | None = None,
    **flags: bool,
) -> None:
    """Attach a volume to a server, as `device` or else under the first free device name.

    The flags `boot` and `delete_on_termination` are kept in the server's list of volumes.
    """
    volume = store.require("volume", volume_id)
    if volume.get(ASSUMED):
        return
    for attachment in volume["attachments"]:
        if attachment["server_id"] == server["id"] or not allows_multiattach(store, volume):
            holder = store.require("server", attachment["server_id"])
            raise CloudError(f"{describe(volume)} is already attached to {describe(holder)}")
    taken = {entry["device"] for entry in server["volumes"]}
    if device and not device.startswith("/"):
        device = f"/dev/{device}"
    if device in taken:
        raise CloudError(f"{device} is in use on {describe(server)}")
    names = (f"/dev/vd{letter}" for letter in ascii_lowercase[0 if flags.get("boot") else 1 :])
    device = device or next((name for name in names if name not in taken), None)
    if device is None:
        raise CloudError(f"{describe(server)} has no free device name")
    server["volumes"] = [*server["volumes"], {"id": volume_id, "device": device, **flags}]
    attachment = {"server_id": server["id"], "volume_id": volume_id, "device": device}
    volume["attachments"] = [*volume["attachments"], attachment]
    store.save(volume)


def detach_volume(store: ObjectStore, server: CloudObject, volume_id: str) -> CloudObject:
    volume = store.require("volume", volume_id)
    server["volumes"] = [entry for entry in server["volumes"] if entry["id"] != volume_id]
    volume["attachments"] = [a for a in volume["attachments"] if a["server_id"] != server["id"]]
    store.save(volume)
    return volume


def attach_block_device(store: ObjectStore, server: CloudObject, mapping: Fields) -> None:
    """Attach the volume of a block device mapping to a server, after creating it if necessary."""
    if mapping["destination_type"] != "volume":
        return
    volume_id = mapping.get("uuid", "")
    if mapping["source_type"] != "volume":
        source = {"image": "imageRef", "snapshot": "snapshot_id"}.get(mapping["source_type"])
        fields = {"size": mapping.get("volume_size"), "volume_type": mapping.get("volume_type")}
        fields = {name: v for name, v in (fields | {source or "": volume_id}).items() if v}
        if "size" not in fields and source != "snapshot_id":
            raise CloudError("a volume that is not made from a snapshot needs a volume_size")
        volume_id = VOLUME.add(store, fields)["id"]
    boot = mapping.get("boot_index") == 0
    if boot and store.require("volume", volume_id)["bootable"] != "true":
        raise CloudError(f"{describe(store.require('volume', volume_id))} is not bootable")
    delete = bool(mapping.get("delete_on_termination"))
    device = mapping.get("device_name")
    attach_volume(store, server, volume_id, device, boot=boot, delete_on_termination=delete)


def detach_all(store: ObjectStore, server: CloudObject) -> None:
    """Detach all of a server's ports and volumes, and delete those that go with the server."""
    for port_id in server["ports"]:
        detach_port(store, server, port_id)
    for entry in server["volumes"]:
        volume = detach_volume(store, server, entry["id"])
        if entry.get("delete_on_termination") and not volume["attachments"]:
            VOLUME.remove(store, volume)
