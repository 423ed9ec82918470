"""The type that attaches a volume to a server."""

from collections.abc import Iterable, Mapping

from ...clouds import ASSUMED, Cloud
from ...model.values import Value
from ...resources.association_type import AssociationType, Ends
from ...resources.contract import PlanContext, Properties, Shareable
from ...resources.interactions import Claim, IdOf, Rank, Turn
from ...resources.property_values import is_text
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from ..nova import server_volumes
from ..nova.examples import SERVER
from .volume import Volume


class VolumeAttachment(AssociationType):
    """Attaches a volume to a server. A change detaches the volume and attaches it again."""

    absent_reason = "the volume is not attached"
    exists_error = "the volume is already attached to this server"
    deletion_is_downtime = True

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["volume_id"], str):
            yield Shareable(f"volume {properties['volume_id']}")  # It may be multi-attach.

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        if is_text(properties["volume_id"]):
            yield server_volumes.on_volume(id_of("volume", properties["volume_id"]))
        server, device = properties["instance_uuid"], properties.get("mountpoint")
        if is_text(server) and is_text(device):
            yield Claim(f"{device.removeprefix('/dev/')} of server {id_of('server', server)}")

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        server, device = properties["instance_uuid"], properties.get("mountpoint")
        yield Turn(("devices", server), Rank.NAMES if device else Rank.TAKES_ANY, device)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties.get("mountpoint", ""))

    def resolve_ends(self, existing: Existing) -> Ends:
        given = existing.properties
        return {
            "server": existing.id_of("server", given["instance_uuid"]),
            "volume": existing.id_of("volume", given["volume_id"]),
            "device": given.get("mountpoint"),
        }

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        volume = cloud.read("volume", ends["volume"]) or {"attachments": ()}
        if server_volumes.is_attached(volume, ends["server"]):
            return True
        # Only a simulated cloud assumes objects.
        server = (cloud.read("server", ends["server"]) if cloud.simulated else None) or {}
        return None if volume.get(ASSUMED) or server.get(ASSUMED) else False

    def collides(self, cloud: Cloud, ends: Ends, other: Ends) -> bool:
        return ends["volume"] == other["volume"] or bool(ends["server"] == other["server"])

    async def join(self, step: Step, ends: Ends) -> None:
        await server_volumes.attach(step, ends["server"], ends["volume"], ends["device"])

    async def after_join(self, step: Step, ends: Ends) -> None:
        if not step.just_read:  # `join` has waited already, unless an earlier attempt joined them.
            await step.wait_ready("volume", ends["volume"])

    async def separate(self, step: Step, ends: Ends) -> None:
        await server_volumes.detach(step, ends["server"], ends["volume"])


VOLUME_ATTACHMENT = ResourceSpec(
    "OS::Cinder::VolumeAttachment",
    kind=Volume.kind,
    references={"instance_uuid": "nova.server"},
    hooks=VolumeAttachment,
    example={"instance_uuid": SERVER, "volume_id": Example("OS::Cinder::Volume", size=1)},
    update_example={"volume_id": Example("OS::Cinder::Volume", size=1), "mountpoint": "/dev/vdc"},
)
