"""The project's quotas, from each service that keeps some."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from ...model.errors import CloudError
from ..contract import Quota
from .api import path_segment
from .errors import MissingService

if TYPE_CHECKING:
    from .cloud import OpenStackCloud

_NOVA = {
    "instances": ("maxTotalInstances", "totalInstancesUsed"),
    "cores": ("maxTotalCores", "totalCoresUsed"),
    "ram": ("maxTotalRAMSize", "totalRAMUsed"),
    "server_groups": ("maxServerGroups", "totalServerGroupsUsed"),
}
_CINDER = {
    "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
    "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
}
_NEUTRON = {
    "networks": "network",
    "subnets": "subnet",
    "ports": "port",
    "routers": "router",
    "floating_ips": "floatingip",
    "security_groups": "security_group",
    "security_group_rules": "security_group_rule",
}


def _limits(cloud: "OpenStackCloud", service: str) -> dict[str, int]:
    return dict(cloud.connection.api(service).get("/limits")["limits"]["absolute"])


def _nova(cloud: "OpenStackCloud") -> dict[str, Quota]:
    found = _limits(cloud, "compute")
    return {name: Quota(found[limit], found[used]) for name, (limit, used) in _NOVA.items()}


def _key_pairs(cloud: "OpenStackCloud") -> dict[str, Quota]:
    limit = _limits(cloud, "compute")["maxTotalKeypairs"]
    return {"key_pairs": Quota(limit, len(cloud.search("keypair")))}


def _cinder(cloud: "OpenStackCloud") -> dict[str, Quota]:
    found = _limits(cloud, "block-storage")
    return {name: Quota(found[limit], found[used]) for name, (limit, used) in _CINDER.items()}


def _neutron(cloud: "OpenStackCloud") -> dict[str, Quota]:
    project = path_segment(cloud.connection.binding.project_id)
    found = cloud.connection.api("network").get(f"/quotas/{project}/details")["quota"]
    return {
        name: Quota(found[key]["limit"], found[key]["used"] + found[key]["reserved"])
        for name, key in _NEUTRON.items()
        if key in found
    }


def _octavia(cloud: "OpenStackCloud") -> dict[str, Quota]:
    api, project = cloud.connection.api("load-balancer"), cloud.connection.binding.project_id
    for whose in (path_segment(project), "defaults"):
        # Null stands for the default.
        limit = api.get(f"/lbaas/quotas/{whose}")["quota"].get("load_balancer")
        if limit is not None:
            used = len(cloud.search("loadbalancer", project_id=project))
            return {"load_balancers": Quota(limit, used)}
    return {}


_READERS: list[tuple[Collection[str], Callable[["OpenStackCloud"], dict[str, Quota]]]] = [
    (_NOVA, _nova),
    (["key_pairs"], _key_pairs),
    (_CINDER, _cinder),
    (_NEUTRON, _neutron),
    (["load_balancers"], _octavia),
]


def read_quotas(
    cloud: "OpenStackCloud", wanted: Collection[str] | None
) -> tuple[dict[str, Quota], dict[str, str]]:
    """Those that have a limit, and why others could not be read. None asks for all."""
    quotas: dict[str, Quota] = {}
    unread: dict[str, str] = {}
    for names, read in _READERS:
        if wanted is None or any(name in wanted for name in names):
            try:
                quotas |= {name: quota for name, quota in read(cloud).items() if quota.limit >= 0}
            except MissingService:
                continue
            except CloudError as error:
                unread |= dict.fromkeys(names, str(error))
    return quotas, unread
