"""Simulates attaching ports and volumes to servers, and detaching them."""

from collections.abc import Iterator
from itertools import count, product
from string import ascii_lowercase

from ...clouds import ASSUMED, CloudObject, Fields, describe, in_use_error
from ...clouds.simulated.checks import refuse_if_real
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import simulator_for
from ...model.errors import CloudError, join_names
from ..neutron.simulator import PORT, subnets_of


def automatic_network(store: ObjectStore) -> list[dict[str, str]]:
    """Return the request for the network that a server joins if it names none, in a list.

    Nova takes the only network that the project owns or shares, and refuses if there are several.
    The local cloud refuses only if the cloud file declares several, and otherwise warns.
    """
    networks = [network for network in store.all("network") if network.get("default", True)]
    declared = [network for network in networks if network.get("declared")]
    if len(networks) > 1:
        names = join_names([*map(describe, networks)])
        why = f"the server names no network, and there are several to choose from: {names}"
        if len(declared) > 1 and not store.rehearsing:
            raise CloudError(why)
        refuse_if_real(store, why)
    chosen = networks if store.copies_real_cloud else declared
    return [{"uuid": network["id"]} for network in chosen[:1]]


def check_has_address(store: ObjectStore, request: Fields) -> None:
    """Refuse to boot a server with a port that has no address, unless none was asked for."""
    port = store.require("port", request["port"]) if request.get("port") else {}
    if port.get("ip_allocation") == "immediate" and not port["fixed_ips"]:
        network = store.require("network", port["network_id"])
        if not subnets_of(store, network):
            refuse_if_real(store, f"{describe(network)} needs a subnet before a server can use it")


def attach_port(store: ObjectStore, server: CloudObject, request: Fields) -> None:
    """Attach to a server the request's `port`, or else a new port on the network `uuid`."""
    device = {"device_id": server["id"], "device_owner": f"compute:{server['availability_zone']}"}
    if request.get("port"):
        port = store.require("port", request["port"])
        if port.get(ASSUMED):
            return
        if holder := store.get("server", port["device_id"]):
            raise in_use_error(port, [holder])
        if port["device_id"]:
            refuse_if_real(store, f"{describe(port)} is in use by the device {port['device_id']}")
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


def _device_names() -> Iterator[str]:
    """Yield /dev/vda to /dev/vdz, then /dev/vdaa and so on."""
    for length in count(1):
        for letters in product(ascii_lowercase, repeat=length):
            yield f"/dev/vd{''.join(letters)}"


def _choose_device(store: ObjectStore, server: CloudObject, wanted: str | None, boot: bool) -> str:
    """Return the wanted device name if it is free, or else the first free one.

    The libvirt driver ignores a name that is in use, and Nova's other drivers refuse it. A copy of
    a real cloud cannot tell which applies, so it warns. The local cloud refuses, unless the name
    was given out automatically.
    """
    taken = {entry["device"]: entry for entry in server["volumes"]}
    if wanted and not wanted.startswith("/"):
        wanted = f"/dev/{wanted}"
    if wanted and wanted not in taken:
        return wanted
    if wanted:
        holder = taken[wanted]
        why = f"{wanted} is in use on {describe(server)} by volume {holder['id']}"
        if not (store.copies_real_cloud or holder.get("named_automatically")):
            raise CloudError(why, holders=[holder["id"]])
        store.warn(f"{why}; libvirt will give another name, and other hypervisors will refuse")
    return next(n for n in _device_names() if n not in taken and (boot or n != "/dev/vda"))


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
        if attachment["server_id"] == server["id"] or not _allows_multiattach(store, volume):
            holder = store.get("server", attachment["server_id"])
            name = describe(holder) if holder else f"server {attachment['server_id']}"
            raise CloudError(f"{describe(volume)} is already attached to {name}")
    wanted, device = device, _choose_device(store, server, device, bool(flags.get("boot")))
    entry = {"id": volume_id, "device": device, "named_automatically": not wanted, **flags}
    server["volumes"] = [*server["volumes"], entry]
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
        volume_id = simulator_for("volume").add(store, fields)["id"]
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
        # Nova ignores it if Cinder refuses to delete a volume.
        is_held = volume["attachments"] or store.user_ids("snapshot", volume["id"])
        if entry.get("delete_on_termination") and not is_held:
            simulator_for("volume").remove(store, volume)


def _allows_multiattach(store: ObjectStore, volume: CloudObject) -> bool:
    # It is imported here, so that a plan without volumes does not load Cinder.
    from ..cinder.simulator import allows_multiattach

    return allows_multiattach(store, volume)
