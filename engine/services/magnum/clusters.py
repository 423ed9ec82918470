"""Container clusters, and the cluster templates that they are built from."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from ...clouds import ObjectKind, Rest, Status
from ...resources.contract import Consequence, PlanContext, Properties
from ...resources.demand import Demand
from ...resources.object_type import ObjectType
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing

CLUSTER, CLUSTER_TEMPLATE = "magnum.cluster", "magnum.cluster_template"
_API: dict[str, Any] = {
    "wrapped": False,
    "id_field": "uuid",
    "update": "JSON_PATCH",
    "detail": "/detail",
}

ObjectKind(
    CLUSTER_TEMPLATE,
    Rest("/clustertemplates", plural="clustertemplates", **_API),
    noun="cluster template",
    references={
        "external_network_id": "network",
        "fixed_network": "network",
        "fixed_subnet": "subnet",
    },
)
ObjectKind(
    CLUSTER,
    Rest("/clusters", **_API),
    Status(
        pending=["CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS", "ROLLBACK_IN_PROGRESS"],
        failed=["CREATE_FAILED", "UPDATE_FAILED", "DELETE_FAILED", "ROLLBACK_FAILED"],
        deleting=["DELETE_IN_PROGRESS"],
    ),
    defaults={"status": "CREATE_COMPLETE", "master_addresses": [], "node_addresses": []},
    references={"cluster_template_id": CLUSTER_TEMPLATE},
)


class SendsNames(ObjectType):
    """Sends the names of images, flavors and key pairs as they are, for Magnum to look up."""

    def to_fields(self, existing: Existing, names: Iterable[str]) -> dict[str, Any]:
        given, wanted = existing.properties, {*names}
        named = wanted & given.keys() & {"image", "flavor", "master_flavor", "keypair"}
        plain = {self.rename.get(name, name): given[name] for name in named}
        return super().to_fields(existing, wanted - named) | plain


class Cluster(SendsNames):
    def keeps_data(self, properties: Properties) -> bool:
        return True

    def demand(self, properties: Properties, context: PlanContext) -> Demand:
        return Demand(unknown="Magnum decides which servers, volumes and addresses it needs")

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        count = after.get("node_count")
        if name == "node_count" and not (isinstance(count, int) and count > before[name]):
            # Magnum deletes the surplus nodes with their disks.
            return Consequence(effects=("downtime", "data-loss"), certain=isinstance(count, int))
        return super().consequence(name, before, after)

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return ("node_count", "node_addresses", "status", "status_reason")

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        # Magnum takes fewer characters in a name than a stack or a resource does.
        name = re.sub(r"[^a-zA-Z0-9_.-]", "-", existing.default_name)
        existing.data["default_name"] = name if name[0].isalpha() else f"c{name}"
        return super().creation_fields(existing)


_KUBERNETES = {
    "image": "cirros",
    "coe": "kubernetes",
    "external_network": "public",
    "docker_volume_size": 5,
}

ResourceSpec(
    "OS::Magnum::ClusterTemplate",
    kind=CLUSTER_TEMPLATE,
    hooks=SendsNames,
    rename={
        name: f"{name}_id"
        for name in ("image", "flavor", "master_flavor", "keypair", "external_network")
    },
    admin_only=["public"],
    example=_KUBERNETES
    | {"flavor": "m1.small", "fixed_network": "private", "labels": {"kube_tag": "v1.30.0"}},
    update_example={"public": True},
)
ResourceSpec(
    "OS::Magnum::Cluster",
    kind=CLUSTER,
    hooks=Cluster,
    rename={"cluster_template": "cluster_template_id"},
    unchangeable=["create_timeout", "discovery_url", "master_count"],
    example={
        "cluster_template": Example("OS::Magnum::ClusterTemplate", **_KUBERNETES),
        "keypair": "default",
    },
    update_example={"node_count": 2},
)
