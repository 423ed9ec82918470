"""What a server gives up to another resource: its ports, floating IPs and volumes."""

from collections.abc import Iterator
from functools import partial

from ...model.errors import CloudError, NotYetPossible
from ...model.values import Value
from ...resources.association_type import retry_on_conflict
from ...resources.contract import Properties
from ...resources.interactions import Claim, IdOf, as_given
from ...resources.object_type import ObjectType
from ...resources.property_values import is_text, map_entries, may_equal
from ...resources.step import Existing, Step
from ..neutron import claims
from . import features, server_ports, server_volumes
from .server_volumes import attached_volumes, boot_volumes, existing_volumes, on_volume

# In a server's data: it was shut down in order to be deleted.
_STOPPED = "stopped"


def server_claims(properties: Properties, id: Value, id_of: IdOf) -> Iterator[Claim]:
    """Yield the claims of a server that has these properties."""
    for entry in map_entries(properties.get("networks")):
        port = id_of("port", entry["port"]) if is_text(entry.get("port")) else None
        if port:
            yield claims.on_port(port)
        if is_text(entry.get("floating_ip")):
            yield claims.on_floating_ip(id_of("floatingip", entry["floating_ip"]))
            yield from [claims.on_binding("port", port)] if port else ()
            yield from [claims.on_binding("server", id)] if is_text(id) else ()
        request = entry.get("network"), entry.get("subnet"), entry.get("fixed_ip")
        yield from claims.on_address(*request, id_of)
    boot = boot_volumes(properties)
    has_own = any(map(server_volumes.makes_volume, server_volumes.block_devices(properties)))
    why = "a rollback could not give it back the volume that its mapping made" if has_own else ""
    for volume in filter(is_text, existing_volumes(properties)):
        claim = on_volume(id_of("volume", volume))
        yield Claim(claim.what, for_life=True, irreversible=why) if volume in boot else claim


def _may_keep_port(entry: Properties, successor: Properties) -> bool:
    """Say whether an update may keep the port that was made for an entry of `networks`."""
    listed = successor.get("networks") or []
    return not isinstance(listed, list) or any(
        not isinstance(other, dict)
        or all(may_equal(entry.get(key), other.get(key)) for key in ("port", "fixed_ip"))
        for other in listed
    )


def cloud_chosen_claims(
    existing: Existing, addresses: Properties, successor: Properties | None
) -> Iterator[Claim]:
    """Yield the claims on the addresses of the ports that were made for a server, and that go."""
    entries = map_entries(existing.properties.get("networks"))
    leaving = {
        port
        for entry, port in zip(entries, existing.data.get("attached", ()), strict=False)
        if not (entry.get("port") or entry.get("allocate_network"))
        if successor is None or not _may_keep_port(entry, successor)
    }
    for held in (each for listed in addresses.values() for each in listed):
        if held.get("port") in leaving and held.get("OS-EXT-IPS:type") == "fixed":
            network = (held.get("network") or {}).get("id")
            yield from claims.on_address(network, None, held["addr"], as_given)


async def give_up(server: ObjectType, step: Step, wanted: set[str]) -> None:
    """Free the `wanted` claims of the step's server. For its boot volume, delete the server."""
    for name in filter(is_text, boot_volumes(step.properties)):
        volume = await step.call(step.cloud.lookup, "volume", name)
        if volume and on_volume(volume["id"]).what in wanted:
            await _delete_and_keep(server, step, volume["id"])
            return
    item = await step.call(server.read_own, step)
    if item is None:
        return
    staying = [
        (id, port)
        for id, port in step.data.get("floating", {}).items()
        if claims.on_floating_ip(id).what not in wanted
        and claims.on_binding("port", port).what not in wanted
        and claims.on_binding("server", item["id"]).what not in wanted
        and claims.on_port(port).what not in wanted
    ]
    await server_ports.unbind_floating_ips(step, keep=staying)
    ports = await step.call(server_ports.attached_ids, step)
    await server_ports.detach_ports(step, [id for id in ports if claims.on_port(id).what in wanted])
    await server_ports.give_up_addresses(step, wanted)
    for id in attached_volumes(item):
        if on_volume(id).what in wanted:
            volume = await step.wait_ready("volume", id)
            if server_volumes.is_attached(volume, step.id) and not volume.get("multiattach"):
                await server_volumes.detach(step, item["id"], id)


async def _delete_and_keep(server: ObjectType, step: Step, boot: str) -> None:
    """Shut the step's server down and delete it, and wait until its volumes are free again."""
    volumes = {boot}
    if await step.call(server.read_own, step):
        id = str(step.id)
        attached = attached_volumes(await step.wait_ready("server", id))
        volumes |= attached.keys()
        too_old = await step.call(step.cloud.unavailable_reason, features.SET_DELETE_ON_TERMINATION)
        # The stack deletes its own volumes at the end, so that a rollback still finds them.
        for volume in () if too_old else attached:
            if attached[volume] and (volume == boot or step.runtime.peer(volume)):
                await server_volumes.set_delete_on_termination(step, volume, False)
        item = await step.wait_ready("server", id)
        if attached_volumes(item).get(boot):
            raise CloudError(f"deleting server {id} would delete its boot volume, {boot}")
        # Nova pulls the plug on a server that it deletes, which would lose unwritten data.
        if item["status"] == "ACTIVE":
            step.data[_STOPPED] = True
            await step.save()
            step.report("shutting down")
            await step.run_action("server", id, "stop")
    await server_ports.remember_own_addresses(step)
    await server.delete(step)
    for volume in sorted(volumes):
        await retry_on_conflict(step, partial(_require_free, step, volume))


async def _require_free(step: Step, id: str) -> None:
    volume = await step.call(step.cloud.read, "volume", id)
    if volume and (volume["status"] == "detaching" or server_volumes.is_attached(volume, step.id)):
        raise NotYetPossible(f"volume {id} is still attached to the deleted server {step.id}")


async def start_if_stopped(step: Step) -> None:
    """Start the step's server, if it was shut down for a deletion that did not happen."""
    if step.data.get(_STOPPED):
        if (await step.wait_ready("server", str(step.id)))["status"] == "SHUTOFF":
            await step.run_action("server", str(step.id), "start")
        del step.data[_STOPPED]
