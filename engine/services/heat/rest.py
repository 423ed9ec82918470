"""Finds the stack in a real Heat that owns a cloud object."""

from ...clouds import CloudObject
from ...clouds.openstack.driver import RestDriver
from ...clouds.openstack.errors import MissingService
from ...clouds.openstack.heat_api import HeatApi, stack_ref

# Heat lowers this to its own limit on nesting.
_ANY_DEPTH = 100


class HeatResourceDriver(RestDriver, kind="heat.heat_resource"):
    """Searches the resources of all Heat's stacks by `physical_resource_id`. It can only search."""

    def search(self, **fields: str) -> list[CloudObject]:
        heat, id = HeatApi(self.cloud.connection, patient=True), fields["physical_resource_id"]
        try:
            stacks = heat.stacks()
        except MissingService:
            return []
        return [
            {"id": id, "stack_id": stack["id"], "stack_name": stack["stack_name"]}
            for stack in stacks
            for resource in heat.resources(stack_ref(stack), _ANY_DEPTH)
            if resource.get("physical_resource_id") == id
        ]
