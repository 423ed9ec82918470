"""A server's network interfaces, and the floating IPs that are bound to them.

In a server's data, `attached` has the ids of the ports that it was given, `own_ports` names the
ports that were made for it, and `floating` maps each floating IP that it has bound to a port.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from ipaddress import ip_address

from ...clouds import ASSUMED, CloudObject
from ...model.errors import CloudError
from ...resources.association_type import retry_on_conflict
from ...resources.contract import Properties, ResourceType
from ...resources.normalising import canonical_address
from ...resources.property_values import map_entries
from ...resources.references import resolve_references
from ...resources.step import Existing, Step
from ..neutron import claims, floating_ip_binding, subnet_choice
from ..neutron.ports import fixed_ip_request, read_network_and_subnets


def automatic_networks(properties: Properties) -> str | None:
    """Return `auto` or `none` if a server leaves its networks to Nova, or None if it lists them."""
    networks = map_entries(properties.get("networks"))
    return networks[0].get("allocate_network") if networks else "auto"


def desired_interfaces(server: ResourceType, existing: Existing) -> dict[str, Properties]:
    """Return a server's `networks` entries, with names resolved to ids.

    Each is keyed by a hash, which also names its port and changes only when the entry does.
    """
    if automatic_networks(existing.properties):
        return {}
    given = {"networks": existing.properties["networks"]}
    seen: Counter[str] = Counter()
    wanted = {}
    for entry in resolve_references(server, given, existing.id_of)["networks"]:
        # A change of floating IP needs no new port, and a given port ignores the extra properties.
        ignored = {"floating_ip", *(["port_extra_properties"] if entry.get("port") else [])}
        shape = {key: value for key, value in entry.items() if key not in ignored}
        digest = hashlib.sha256(json.dumps(shape, sort_keys=True).encode()).hexdigest()[:8]
        seen[digest] += 1
        wanted[f"port-{digest}-{seen[digest]}"] = entry
    return wanted


def _port_fields(existing: Existing, entry: Properties) -> CloudObject:
    """Return the fields of the port to create for a `networks` entry that names none."""
    extra = dict(entry.get("port_extra_properties", {}))
    network = entry.get("network")
    if not network:
        subnet = existing.cloud.read("subnet", entry["subnet"])
        if subnet is None:
            raise CloudError(f"subnet {entry['subnet']} does not exist")
        network = subnet["network_id"]
    fields = {"name": f"{existing.default_name}-port", "network_id": network}
    address = {"subnet": entry.get("subnet"), "ip_address": entry.get("fixed_ip")}
    if request := fixed_ip_request(address):
        fields["fixed_ips"] = [request]
    if extra.pop("no_fixed_ips", False):
        fields["fixed_ips"] = []
    if "qos_policy" in extra:
        fields["qos_policy_id"] = extra.pop("qos_policy")
    if groups := existing.properties["security_groups"]:
        fields["security_groups"] = [existing.id_of("security_group", name) for name in groups]
    specs = extra.pop("value_specs", {})
    return {**fields, **specs, **extra}


async def prepare_ports(server: ResourceType, step: Step) -> list[dict[str, str]]:
    """Create a port for each entry that names none, and return the `networks` to send to Nova."""
    wanted = await step.call(desired_interfaces, server, step)
    own = step.data.setdefault("own_ports", [])
    own += [part for part, entry in wanted.items() if not entry.get("port") and part not in own]
    found = []
    for part, entry in wanted.items():
        port = entry.get("port")
        if not port:
            fields = await step.call(_port_fields, step, entry)
            create = partial(step.create_part, "port", part)
            former = claims.former_addresses(step, part)
            port = (await subnet_choice.create_port(step, fields, create, former))["id"]
            await claims.restore_addresses(step, part, port)
        found.append({"port": port} | ({"tag": entry["tag"]} if "tag" in entry else {}))
    return found


def _attached_ports(existing: Existing) -> list[CloudObject]:
    """Read the ports that are attached to the server, in the order of its `networks`."""
    order = {id: index for index, id in enumerate(existing.data.get("attached", ()))}
    ports = existing.cloud.search("port", device_id=existing.id) if existing.id else []
    return sorted(ports, key=lambda port: order.get(port["id"], len(order)))


def attached_ids(existing: Existing) -> list[str]:
    """Read the ids of the server's attached ports, in the order of its `networks`."""
    return [port["id"] for port in _attached_ports(existing)]


def read_addresses(existing: Existing) -> dict[str, list[CloudObject]]:
    """Read the server's `addresses` attribute, which has each network under its name and its id."""
    addresses: dict[str, list[CloudObject]] = {}
    for port in _attached_ports(existing):
        found, subnets = read_network_and_subnets(existing, port)
        network = found or {}
        held = [(entry["ip_address"], "fixed") for entry in port["fixed_ips"]]
        bound = existing.cloud.search("floatingip", port_id=port["id"])
        for address, address_type in held + [(f["floating_ip_address"], "floating") for f in bound]:
            entry = {
                "addr": address,
                "version": ip_address(address).version,
                "OS-EXT-IPS-MAC:mac_addr": port["mac_address"],
                "OS-EXT-IPS:type": address_type,
                "port": port["id"],
                "subnets": subnets,
                "network": network,
            }
            for key in dict.fromkeys((network.get("name", ""), port["network_id"])):
                addresses.setdefault(key, []).append(entry)
    return addresses


def has_drifted(existing: Existing) -> bool:
    """Say whether one of the server's ports has been detached, or a floating IP unbound."""
    missing = {*existing.data.get("attached", ())} - {*attached_ids(existing)}
    if any(not (existing.cloud.read("port", id) or {}).get(ASSUMED) for id in missing):
        return True
    pairs = existing.data.get("floating", {}).items()
    return any(floating_ip_binding.is_bound(existing.cloud, *pair) is False for pair in pairs)


async def detach_ports(step: Step, ports: Iterable[str]) -> None:
    """Detach from the step's server those of the given ports that are attached to it."""
    for port in {*ports}.intersection(await step.call(attached_ids, step)):
        await step.run_action("server", str(step.id), "detach_interface", port_id=port)


async def delete_own_ports(step: Step, keep: Iterable[str] = ()) -> None:
    """Detach and delete the ports that were made for the server, except those named in `keep`."""
    for part in sorted({*step.data.get("own_ports", ())} - {*keep}):
        if port := await step.call(step.find_part, "port", part):
            await detach_ports(step, [port["id"]])
            await step.delete_and_wait("port", port["id"])
        step.data["own_ports"].remove(part)
        step.data.get("parts", {}).pop(part, None)


async def remember_own_addresses(step: Step) -> None:
    """Note the addresses of the ports that were made for the server, for a rollback."""
    for part in step.data.get("own_ports", ()):
        if port := await step.call(step.find_part, "port", part):
            claims.remember_addresses(step, part, port)
            await step.save()


async def give_up_addresses(step: Step, wanted: set[str]) -> None:
    """Delete those of the server's own ports that have an address among the `wanted` claims."""
    keep = []
    for part in step.data.get("own_ports", ()):
        port = await step.call(step.find_part, "port", part)
        if port and any(claims.is_wanted(port, ip, wanted) for ip in port["fixed_ips"]):
            claims.remember_addresses(step, part, port)
            await step.save()
        else:
            keep.append(part)
    await delete_own_ports(step, keep)


async def release_addresses(server: ResourceType, step: Step, addresses: set[str]) -> None:
    """Delete those of the server's own ports that were asked to have one of these addresses."""
    wanted = await step.call(desired_interfaces, server, step)
    asked = {part: canonical_address(entry.get("fixed_ip") or "") for part, entry in wanted.items()}
    holding = {part for part, address in asked.items() if address in addresses}
    await delete_own_ports(step, keep={*step.data.get("own_ports", ())} - holding)


def _names_only_network(entry: Properties) -> bool:
    return bool(entry.get("network")) and not any(map(entry.get, ("port", "subnet", "fixed_ip")))


def outgoing_in_use(
    existing: Existing, addresses: Properties, outgoing: Collection[str]
) -> Properties:
    """Return a server's `networks` with the `outgoing` subnets that its own ports are on."""
    subnets = {each["port"]: each.get("subnets", ()) for on in addresses.values() for each in on}
    given = list(map_entries(existing.properties.get("networks")))
    actual = list(given)
    for index, port in enumerate(existing.data.get("attached", ())[: len(given)]):
        subnet = subnet_choice.outgoing_subnet(subnets.get(port, ()), outgoing)
        if subnet and _names_only_network(given[index]):
            actual[index] = given[index] | {"subnet": subnet}
    return {} if actual == given else {"networks": actual}


async def _move_own_ports(step: Step, wanted: dict[str, Properties]) -> None:
    """Move the server's own ports off the subnets that go, unless their entries name those."""
    for part, entry in wanted.items() if step.outgoing else ():
        port = await step.call(step.find_part, "port", part) if _names_only_network(entry) else None
        if port and subnet_choice.is_on_outgoing(step, port):
            await floating_ip_binding.unbind_temporarily(step, [port["id"]])
            await claims.restore_addresses(step, part, port["id"])
            await subnet_choice.move_port(step, port["id"])
    await floating_ip_binding.rebind(step)


async def sync_interfaces(server: ResourceType, step: Step) -> None:
    """Attach and detach ports and floating IPs until the server matches its `networks`.

    Interfaces that are unchanged, or that somebody else has attached, are left alone.
    """
    present = await step.call(attached_ids, step)
    ours = step.data.get("attached", present)
    await remember_own_addresses(step)
    # Delete first, since a new port may want the address of an old one.
    entries = await step.call(desired_interfaces, server, step)
    await delete_own_ports(step, keep=entries)
    await _move_own_ports(step, entries)
    wanted = await prepare_ports(server, step)
    ids = [entry["port"] for entry in wanted]
    step.data["attached"] = list(dict.fromkeys(ids + ours))
    await step.save()
    automatic = automatic_networks(step.properties) == "auto"
    if not (automatic and automatic_networks(step.before or step.properties) == "auto"):
        await detach_ports(step, {*ours} - {*ids})
    for entry in wanted:
        if entry["port"] not in present:
            await step.run_action("server", str(step.id), "attach_interface", **entry)
    if automatic:
        if not await step.call(attached_ids, step):
            await step.run_action("server", str(step.id), "attach_interface")
        ids = await step.call(attached_ids, step)
    step.data["attached"] = ids
    await sync_floating_ips(server, step, ids)


async def sync_floating_ips(server: ResourceType, step: Step, ports: Sequence[str]) -> None:
    """Bind the floating IPs that the server's `networks` name, and unbind those that it had before.

    `ports` has the port of each entry, in order.
    """
    if not any(entry.get("floating_ip") for entry in map_entries(step.properties.get("networks"))):
        await unbind_floating_ips(step)
        return
    listed = (await step.call(desired_interfaces, server, step)).values()
    pairs = zip(listed, ports, strict=True)
    wanted = {entry["floating_ip"]: port for entry, port in pairs if entry.get("floating_ip")}
    await unbind_floating_ips(step, keep=wanted.items())
    step.data["floating"] = wanted
    await step.save()
    for id, port in wanted.items():
        await retry_on_conflict(step, partial(floating_ip_binding.bind, step, id, port))


async def unbind_floating_ips(step: Step, keep: Collection[tuple[str, str]] = ()) -> None:
    """Unbind the floating IPs that the server has bound, except the (id, port) pairs in `keep`."""
    for id, port in list(step.data.get("floating", {}).items()):
        if (id, port) not in keep:
            await floating_ip_binding.unbind(step, id, port)
            del step.data["floating"][id]
