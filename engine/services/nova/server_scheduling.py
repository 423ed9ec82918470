"""What Nova reports late, or not at all, when it finds no host for a server."""

from dataclasses import replace
from typing import Any

from ...clouds import Cloud, CloudObject, Fields
from ...model.errors import CloudError
from ...placement import NoHost, Scheduler, server_requests
from ...resources.step import Step

_UNCONFIRMED = "VERIFY_RESIZE"


def _explain_no_host(
    cloud: Cloud, flavor_id: str, zone: str | None, mappings: list[Any], leaving: str | None = None
) -> str:
    try:
        flavor, survey = cloud.read("flavor", flavor_id), cloud.read_capacity(["instances"])
    except CloudError as error:
        return f"stackview cannot say why: {error}"
    if survey.fleet is None or flavor is None:
        return f"stackview cannot say why: {survey.why_no_fleet if flavor else 'no such flavor'}"
    guest = server_requests.build_guest(server_requests.parse_flavor(flavor), zone, mappings)
    scheduler = Scheduler(survey.fleet)
    placed = scheduler.place(guest)
    if isinstance(placed, NoHost):
        return placed.summary
    if leaving and not scheduler.find(replace(guest, excluded_hosts=frozenset([leaving]))):
        return f"only its own host, {leaving}, has room, and Nova did not resize within it"
    return (
        "Placement has room now, so the cause is one that only Nova sees, such as a server "
        "group, NUMA cells or an aggregate's rules"
    )


async def wait_for_build(step: Step, item: CloudObject, fields: Fields) -> CloudObject:
    """Wait for a new server, which was asked for with these fields."""
    try:
        return await step.wait_ready("server", item)
    except CloudError as error:
        if "No valid host" not in str(error):
            raise
        zone, mappings = fields.get("availability_zone"), fields["block_device_mapping_v2"]
        why = await step.call(_explain_no_host, step.cloud, fields["flavorRef"], zone, mappings)
        raise CloudError(f"{str(error).rstrip('. ')}: {why}") from None


async def wait_and_confirm_resize(step: Step) -> CloudObject:
    """The step's server, with any resize of ours brought to its end."""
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


async def resize(step: Step, flavor_id: str, mappings: list[Any]) -> None:
    step.data["resizing"] = True
    await step.save()
    step.report("resizing")
    await step.run_action(
        "server", str(step.id), "resize", flavor_id=flavor_id, placement=step.placement
    )
    item = await wait_and_confirm_resize(step)
    if item["flavor"]["id"] == flavor_id:
        return
    # It is ACTIVE as if nothing had been asked. Only its list of actions tells otherwise.
    actions = await step.call(step.cloud.search, "server_action", server_id=item["id"])
    failed = [name for action in actions for name in action["failed"]]
    if any(name.startswith("compute_") for name in failed) or not failed:
        why = f"it failed in {', '.join(failed)}" if failed else "Nova gives no reason"
    else:
        zone = step.properties.get("availability_zone")
        why = "no valid host: " + await step.call(
            _explain_no_host, step.cloud, flavor_id, zone, mappings, item["host"]
        )
    raise CloudError(f"server {item['id']} stays on {item['flavor']['name']}; {why}")
