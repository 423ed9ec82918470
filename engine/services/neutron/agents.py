"""Puts a network on the DHCP agents, or a router on the L3 agents, that its template names."""

from collections.abc import Iterable

from ...clouds import CloudObject, ObjectKind, Rest
from ...model.errors import CloudError
from ...resources.contract import PlanContext, Properties, PropertyError
from ...resources.object_type import ObjectType
from ...resources.property_values import is_text
from ...resources.step import Existing, Step

AGENT = ObjectKind("neutron.agent", Rest("/agents"), simulated=False).key


class HostedType(ObjectType):
    """An object that agents host. If its template names none, Neutron's choice is left as it is.

    A simulated cloud has no agents, and only records their ids.
    """

    # The property that lists the agents, and their `agent_type`.
    agents_property: str
    agent_type: str

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        name = self.agents_property
        ids = properties.get(name)
        if context.cloud.simulated or not isinstance(ids, list) or ids == (before or {}).get(name):
            return
        for index, id in enumerate(ids):
            if not is_text(id):
                continue
            try:
                agent = context.cloud.read(AGENT, id) or {}
            except CloudError:
                continue  # A policy may let a user schedule without reading agents.
            if agent.get("agent_type") != self.agent_type:
                yield [name, index], f"the cloud shows this user no {self.agent_type} with this id"

    def is_observable(self, name: str) -> bool:
        return name == self.agents_property or super().is_observable(name)

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().find_drift(existing, item)
        wanted = existing.properties.get(self.agents_property)
        if wanted and not existing.cloud.simulated:
            agents = existing.cloud.search(AGENT, **{f"{self.kind}_id": item["id"]})
            # Neutron's scheduler may add more, for redundancy.
            if not {*wanted} <= {*(hosting := [agent["id"] for agent in agents])}:
                found[self.agents_property] = hosting
        return found

    async def _schedule(self, step: Step) -> None:
        if ids := step.properties.get(self.agents_property):
            await step.run_action(self.kind, str(step.id), "set_agents", ids=ids)

    async def create(self, step: Step) -> None:
        await super().create(step)
        await self._schedule(step)

    async def update(self, step: Step) -> None:
        await super().update(step)
        if self.agents_property in step.changed:
            await self._schedule(step)
