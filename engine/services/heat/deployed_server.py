"""A machine that exists outside the cloud, and to which software can be deployed."""

from collections.abc import Collection, Iterable

from ...model.values import Value
from ...resources.contract import Diagnostic, PlannedStep
from ...resources.object_type import BuiltInType
from ...resources.step import Existing, Step
from . import guest_channels
from .guest_delivery import channel_warnings


class DeployedServer(guest_channels.HasGuest, BuiltInType):
    """Opens a channel for deployments, and creates no server.

    The operator gives the attribute `os_collect_config` to the machine's agent.
    """

    name = "OS::Heat::DeployedServer"
    pure = True

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        return channel_warnings(planned, expects_to_poll=True)

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return {"name"} & {*changed}

    def attributes(self, existing: Existing) -> dict[str, Value]:
        name = existing.properties.get("name") or existing.default_name
        return {"name": name, "os_collect_config": guest_channels.collector_settings(existing)}

    async def create(self, step: Step) -> None:
        await guest_channels.open_channel(step, ["request", "local"])

    async def update_metadata(self, step: Step) -> None:
        await guest_channels.update_document(step)

    async def delete(self, step: Step) -> None:
        await guest_channels.close_channel(step)
