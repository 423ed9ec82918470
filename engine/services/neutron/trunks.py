"""Trunks, which carry several VLANs over one port."""

from ...clouds import AddRemove, InDescription, Rest, Status
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Step
from ...resources.unique_types import DeleteFirstType


class Trunk(DeleteFirstType):
    """A trunk. If it is disabled, it is enabled for the duration of an update or a delete.

    On a trunk, `admin_state_up: false` blocks changes, not traffic.
    """

    enabled_property = None

    async def _set_locked(self, step: Step, locked: bool) -> None:
        states = [given.get("admin_state_up") for given in (step.before, step.properties)]
        if False in states and (item := await step.call(self.read_own, step)):
            fields = {"admin_state_up": not locked}
            await step.call(step.cloud.update, self.kind, item["id"], fields)

    async def update(self, step: Step) -> None:
        await self._set_locked(step, False)
        await super().update(step)
        await self._set_locked(step, step.properties.get("admin_state_up") is False)

    async def delete(self, step: Step) -> None:
        await self._set_locked(step, False)
        await super().delete(step)


_PARENT, _FIRST, _SECOND = (Example("OS::Neutron::Port", network="private") for _ in range(3))
_VLAN = {"segmentation_type": "vlan", "segmentation_id": 101}

ResourceSpec(
    "OS::Neutron::Trunk",
    kind="neutron.trunk",
    api=Rest("/trunks", needs="trunk", mark=InDescription()),
    status=Status(pending=["BUILD"], failed=["ERROR", "DEGRADED"]),
    quota="trunks",
    defaults={"status": "DOWN", "admin_state_up": True, "description": "", "sub_ports": []},
    rename={"port": "port_id", "sub_ports.port": "port_id"},
    when_removed={"admin_state_up": True, "description": ""},
    collections={"sub_ports": AddRemove("add_subports", "remove_subports", key="port_id")},
    exclusive=["port", "sub_ports.port"],
    hooks=Trunk,
    example={"port": _PARENT, "sub_ports": [{"port": _FIRST, **_VLAN}], "admin_state_up": False},
    update_example={"description": "changed", "sub_ports": [{"port": _SECOND, **_VLAN}]},
)
