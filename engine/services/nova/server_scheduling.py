"""Waits for a server's build or resize, and explains why when Nova finds no host for it."""

from collections.abc import Iterable
from dataclasses import replace

from ...clouds import CloudObject
from ...clouds.server_needs import NeedsReader
from ...model.errors import CloudError
from ...placement import Guest, server_requests
from ...placement.rejections import NoHost
from ...placement.scheduler import Scheduler
from ...resources.property_values import map_entries
from ...resources.step import Step
from .server_volumes import block_devices

_UNCONFIRMED = "VERIFY_RESIZE"
# Nova's own words. The code of a server's fault is 500 whatever the cause.
_NO_VALID_HOST = "No valid host"


def _read_guest(step: Step, flavor: CloudObject, ports: Iterable[str]) -> Guest:
    """Return what the step's server needs of a host, with this flavor and these ports."""
    cloud, properties = step.cloud, step.properties
    reader = NeedsReader(lambda kind, id: id and cloud.lookup(kind, id), cloud.simulated)
    mappings, zone = block_devices(properties), properties.get("availability_zone")
    guest = server_requests.build_guest(server_requests.parse_flavor(flavor), zone, mappings)
    image = reader.boot_image((step.before or properties).get("image"), mappings)
    return reader.complete(guest, image, (cloud.read("port", id) for id in ports))


def _explain_no_host(
    step: Step, flavor_id: str, ports: Iterable[str], leaving: str | None = None
) -> str:
    """Work out from the cloud's capacity why Nova found no host for the step's server.

    `leaving` is the present host of a server that was to be resized.
    """
    cloud = step.cloud
    try:
        flavor, capacity = cloud.read("flavor", flavor_id), cloud.read_capacity(["instances"])
        if capacity.fleet is None or flavor is None:
            why = capacity.why_no_fleet if flavor else "no such flavor"
            return f"stackview cannot say why: {why}"
        guest = _read_guest(step, flavor, ports)
    except CloudError as error:
        return f"stackview cannot say why: {error}"
    scheduler = Scheduler(capacity.fleet)
    placed = scheduler.place(guest)
    if isinstance(placed, NoHost):
        return placed.summary
    if leaving and not scheduler.find(replace(guest, excluded_hosts=frozenset([leaving]))):
        return f"only its own host, {leaving}, has room, and Nova did not resize within it"
    cause = f": {'; '.join(placed.unknown)}" if placed.unknown else ", such as a server group"
    return f"Placement has room now, so the cause is one that only Nova sees{cause}"


async def wait_for_build(step: Step, item: CloudObject, fields: CloudObject) -> None:
    """Wait for the server of these `fields` to be built. If Nova finds no host, say why."""
    try:
        await step.wait_ready("server", item)
    except CloudError as error:
        if _NO_VALID_HOST not in str(error):
            raise
        ports = [entry["port"] for entry in map_entries(fields["networks"])]
        why = await step.call(_explain_no_host, step, fields["flavorRef"], ports)
        raise CloudError(f"{str(error).rstrip('. ')}: {why}") from None


async def wait_and_confirm_resize(step: Step) -> CloudObject:
    """Wait until the step's server is ready, confirm a resize that we began, and return the server.

    Raise `CloudError` if somebody else's resize awaits confirmation.
    """
    id = str(step.id)
    item = await step.wait_ready("server", id)
    if item.get("status") == _UNCONFIRMED:
        if not step.data.get("resizing"):
            raise CloudError(f"somebody has resized server {id}; confirm or revert that first")
        item = await step.run_action("server", id, "confirm_resize")
        while item["status"] == _UNCONFIRMED:
            await step.sleep(step.cloud.poll_seconds)
            item = await step.wait_ready("server", id)
    step.data.pop("resizing", None)
    return item


async def resize(step: Step, flavor_id: str) -> None:
    """Resize the step's server and confirm that. Raise `CloudError` if it keeps its old flavor."""
    step.data["resizing"] = True
    await step.save()
    step.report("resizing")
    arguments = {"flavor_id": flavor_id, "placement": step.placement}
    await step.run_action("server", str(step.id), "resize", **arguments)
    item = await wait_and_confirm_resize(step)
    if item["flavor"]["id"] == flavor_id:
        return
    # After a failed resize the server is ACTIVE as before. Only its actions show the failure.
    actions = await step.call(step.cloud.search, "server_action", server_id=item["id"])
    failed = [name for action in actions for name in action["failed"]]
    if any(name.startswith("compute_") for name in failed) or not failed:
        why = f"it failed in {', '.join(failed)}" if failed else "Nova gives no reason"
    else:
        ports = step.data.get("attached", ())
        why = await step.call(_explain_no_host, step, flavor_id, ports, item["host"])
        why = f"no valid host: {why}"
    raise CloudError(f"server {item['id']} stays on {item['flavor']['name']}; {why}")
