"""Finds the stacks in a real Heat that own cloud objects."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ...clouds import CloudObject
from ...clouds.openstack.driver import RestDriver
from ...clouds.openstack.errors import MissingService
from ...clouds.openstack.heat_api import HeatApi, HeatItem, linked_stack, stack_ref

# Heat lowers this to its own limit on nesting.
_ANY_DEPTH = 100
_READS_AT_ONCE = 4


def _resources_of(heat: HeatApi, stack: HeatItem) -> list[CloudObject]:
    """List a stack's resources, nested ones included, each under the id of its object."""
    resources = heat.resources(stack_ref(stack), _ANY_DEPTH)
    containers = {nested: r for r in resources if (nested := linked_stack(r, "nested"))}

    def names(resource: HeatItem) -> Iterator[str]:
        if (ref := linked_stack(resource, "stack")) and ref in containers:
            yield from names(containers[ref])
        yield resource["resource_name"]

    owner = {"stack_id": stack["id"], "stack_name": stack["stack_name"]}
    return [
        {"id": resource["physical_resource_id"], "path": "/".join(names(resource)), **owner}
        for resource in resources
        if resource.get("physical_resource_id")
    ]


class HeatResourceDriver(RestDriver, kind="heat.heat_resource"):
    """Searches the resources of all Heat's stacks, with one call for each. It can only search."""

    def search(self, **fields: str) -> list[CloudObject]:
        heat = HeatApi(self.cloud.connection, patient=True)
        try:
            stacks = heat.stacks()
        except MissingService:
            return []
        with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            found = pool.map(partial(_resources_of, heat), stacks)
            return [item for items in found for item in items if fields.items() <= item.items()]
