"""A server's network interfaces and block devices."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any

from ...clouds import ASSUMED, CloudObject
from ...model.errors import CloudError
from ...model.values import Value
from ..contract import Properties, ResourceType
from ..naming import with_ids
from ..neutron import floating
from ..neutron.networks import address_wish, entries
from ..shapes.link import patiently
from ..step import Existing, Step

_SOURCES = {"volume_id": "volume", "snapshot_id": "snapshot", "image": "image"}
_LOCAL_DISK = {"swap_size", "ephemeral_size", "ephemeral_format"}
_PASSED = ("device_name", "volume_size", "volume_type", "device_type", "disk_bus")


def block_devices(properties: Properties) -> list[dict[str, Any]]:
    """Both forms of the mapping, as Nova's `block_device_mapping_v2`."""
    old = [
        entry | {"boot_index": 0 if entry.get("device_name") == "vda" else -1}
        for entry in entries(properties.get("block_device_mapping"))
    ]
    mappings = []
    for entry in old + entries(properties.get("block_device_mapping_v2")):
        mapping = {name: entry[name] for name in _PASSED if name in entry}
        if source := next((name for name in _SOURCES if entry.get(name)), None):
            mapping |= {
                "source_type": _SOURCES[source],
                "destination_type": "volume",
                "uuid": entry[source],
                "boot_index": entry.get("boot_index", 0),
                "delete_on_termination": entry.get("delete_on_termination", False),
            }
        elif "volume_size" in entry and not entry.keys() & _LOCAL_DISK:
            mapping |= {
                "source_type": "blank",
                "destination_type": "volume",
                "boot_index": -1,
                "delete_on_termination": entry.get("delete_on_termination", False),
            }
        else:
            mapping |= {
                "source_type": "blank",
                "destination_type": "local",
                "boot_index": -1,
                "delete_on_termination": True,
                "guest_format": "swap" if "swap_size" in entry else entry.get("ephemeral_format"),
                "volume_size": entry.get("swap_size", entry.get("ephemeral_size")),
            }
        mappings.append(mapping)
    return mappings


def automatic_networks(properties: Properties) -> str | None:
    """`auto` or `none`, if the choice of networks is left to the cloud."""
    networks = entries(properties.get("networks"))
    return networks[0].get("allocate_network") if networks else "auto"


def _wanted(kind: ResourceType, existing: Existing) -> dict[str, Properties]:
    """Each interface, with ids for names, under a name that changes only when the entry does."""
    if automatic_networks(existing.properties):
        return {}
    given = {"networks": existing.properties["networks"]}
    seen: Counter[str] = Counter()
    wanted = {}
    for entry in with_ids(kind, given, existing.id_of)["networks"]:
        # Another floating IP needs no other port.
        shape = {key: value for key, value in entry.items() if key != "floating_ip"}
        digest = hashlib.sha256(json.dumps(shape, sort_keys=True).encode()).hexdigest()[:8]
        seen[digest] += 1
        wanted[f"port-{digest}-{seen[digest]}"] = entry
    return wanted


def _port_fields(existing: Existing, entry: Properties) -> dict[str, Any]:
    extra = dict(entry.get("port_extra_properties", {}))
    network = entry.get("network")
    if not network:
        subnet = existing.cloud.read("subnet", entry["subnet"])
        if subnet is None:
            raise CloudError(f"subnet {entry['subnet']} does not exist")
        network = subnet["network_id"]
    fields = {"name": f"{existing.default_name}-port", "network_id": network}
    if wish := address_wish({"subnet": entry.get("subnet"), "ip_address": entry.get("fixed_ip")}):
        fields["fixed_ips"] = [wish]
    if extra.pop("no_fixed_ips", False):
        fields["fixed_ips"] = []
    if "qos_policy" in extra:
        fields["qos_policy_id"] = extra.pop("qos_policy")
    if groups := existing.properties["security_groups"]:
        fields["security_groups"] = [existing.id_of("security_group", name) for name in groups]
    specs = extra.pop("value_specs", {})
    return {**fields, **specs, **extra}


async def interfaces(kind: ResourceType, step: Step) -> list[dict[str, str]]:
    """Nova's `networks`. Where an entry names no port, the server has one of its own."""
    wanted = await step.call(_wanted, kind, step)
    own = step.data.setdefault("own_ports", [])
    own += [part for part, entry in wanted.items() if not entry.get("port") and part not in own]
    found = []
    for part, entry in wanted.items():
        port = entry.get("port")
        if not port:
            fields = await step.call(_port_fields, step, entry)
            port = (await step.make_part("port", part, fields))["id"]
        found.append({"port": port} | ({"tag": entry["tag"]} if "tag" in entry else {}))
    return found


def attached_ports(existing: Existing) -> list[CloudObject]:
    """In the order of the server's `networks`."""
    order = {id: index for index, id in enumerate(existing.data.get("attached", ()))}
    ports = existing.cloud.search("port", device_id=existing.id) if existing.id else []
    return sorted(ports, key=lambda port: order.get(port["id"], len(order)))


def is_detached(existing: Existing) -> bool:
    """Whether a port that was plugged in has been taken out."""
    missing = {*existing.data.get("attached", ())} - {
        port["id"] for port in attached_ports(existing)
    }
    return any(not (existing.cloud.read("port", id) or {}).get(ASSUMED) for id in missing)


async def unplug(step: Step, ports: Iterable[str]) -> None:
    attached = {port["id"] for port in await step.call(attached_ports, step)}
    for port in attached.intersection(ports):
        await step.act("server", str(step.id), "detach_interface", port_id=port)


async def drop_own_ports(step: Step, keep: Iterable[str] = ()) -> None:
    for part in sorted({*step.data.get("own_ports", ())} - {*keep}):
        if port := await step.call(step.own_part, "port", part):
            await unplug(step, [port["id"]])
            await step.remove("port", port["id"])
        step.data["own_ports"].remove(part)
        step.data.get("parts", {}).pop(part, None)


async def converge_interfaces(kind: ResourceType, step: Step) -> None:
    """Leave the interfaces that stay alone, and those that somebody else plugged in."""
    present = [port["id"] for port in await step.call(attached_ports, step)]
    ours: list[Value] = step.data.get("attached", present)
    # First, since a new port may want the address of one that goes.
    await drop_own_ports(step, keep=await step.call(_wanted, kind, step))
    wanted = await interfaces(kind, step)
    ids = [entry["port"] for entry in wanted]
    step.data["attached"] = list(dict.fromkeys(ids + ours))
    await step.save()
    automatic = automatic_networks(step.properties) == "auto"
    if not (automatic and automatic_networks(step.before or step.properties) == "auto"):
        await unplug(step, {*ours} - {*ids})
    for entry in wanted:
        if entry["port"] not in present:
            await step.act("server", str(step.id), "attach_interface", **entry)
    if automatic:
        if not await step.call(attached_ports, step):
            await step.act("server", str(step.id), "attach_interface")
        ids = [port["id"] for port in await step.call(attached_ports, step)]
    step.data["attached"] = ids
    await converge_floating_ips(kind, step, ids)


async def converge_floating_ips(kind: ResourceType, step: Step, ports: Sequence[str]) -> None:
    """`ports` are those of the server's `networks`, in order."""
    if not any(entry.get("floating_ip") for entry in entries(step.properties.get("networks"))):
        await drop_floating_ips(step)
        return
    listed = (await step.call(_wanted, kind, step)).values()
    pairs = zip(listed, ports, strict=True)
    wanted = {entry["floating_ip"]: port for entry, port in pairs if entry.get("floating_ip")}
    await drop_floating_ips(step, keep=wanted.items())
    step.data["floating"] = wanted
    await step.save()
    for id, port in wanted.items():
        await patiently(step, partial(floating.bind, step, id, port))


async def drop_floating_ips(step: Step, keep: Collection[tuple[str, str]] = ()) -> None:
    for id, port in list(step.data.get("floating", {}).items()):
        if (id, port) not in keep:
            await floating.unbind(step, id, port)
            del step.data["floating"][id]


def lost_floating_ip(existing: Existing) -> bool:
    pairs = existing.data.get("floating", {}).items()
    return any(floating.is_bound(existing.cloud, *pair) is False for pair in pairs)


async def set_volumes_attached(step: Step, volumes: Collection[Value], attached: bool) -> None:
    """Of the volumes that the server's block devices name."""
    for mapping in block_devices(step.properties):
        if mapping["source_type"] != "volume" or mapping["uuid"] not in volumes:
            continue
        id = await step.call(step.id_of, "volume", mapping["uuid"])
        volume = await step.settled("volume", id)
        if attached == any(entry["server_id"] == step.id for entry in volume["attachments"]):
            continue
        action = "attach_volume" if attached else "detach_volume"
        device = {"device": mapping.get("device_name")} if attached else {}
        await step.act("server", str(step.id), action, volume_id=id, **device)
        await step.settled("volume", id)


def image_of(existing: Existing, server: CloudObject) -> str:
    """The image that a server runs, also from a volume."""
    if server["image"]:
        return str(server["image"]["id"])
    for entry in server.get("os-extended-volumes:volumes_attached", ()):
        volume = existing.cloud.read("volume", entry["id"]) or {}
        devices = [a["device"] for a in volume.get("attachments", ())]
        image = (volume.get("volume_image_metadata") or {}).get("image_id")
        if image and any(device.endswith("da") for device in devices):
            return str(image)
    raise CloudError("its boot volume was not made from an image, so it cannot be rebuilt")


def own_ports_at(kind: ResourceType, existing: Existing, addresses: set[str]) -> list[str]:
    """The server's own ports that were asked to have one of these addresses."""
    return [
        part
        for part, entry in _wanted(kind, existing).items()
        if entry.get("fixed_ip") in addresses
    ]
