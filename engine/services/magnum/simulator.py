"""Magnum's rules on the local cloud, whose clusters have no nodes."""

import re

from ...clouds import CloudObject
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator
from ...model.errors import CloudError
from .clusters import CLUSTER, CLUSTER_TEMPLATE


class ClusterTemplateSimulator(Simulator, kind=CLUSTER_TEMPLATE):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        is_small = (item.get("docker_volume_size") or 0) < 3
        if is_small and item.get("docker_storage_driver") == "devicemapper":
            raise CloudError(
                "the docker_storage_driver devicemapper, which is the default, needs a "
                "docker_volume_size of at least 3"
            )


class ClusterSimulator(Simulator, kind=CLUSTER):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        if not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9_.-]{0,241}", item["name"]):
            raise CloudError(
                "a cluster's name must start with a letter, and have only letters, digits and _.-"
            )
        template = store.get(CLUSTER_TEMPLATE, item["cluster_template_id"]) or {}
        item.setdefault("keypair", template.get("keypair_id"))
        item["api_address"] = "https://192.0.2.1:6443"
