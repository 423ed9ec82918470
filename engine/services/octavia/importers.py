"""Reads Octavia's load balancers, pools and health monitors for an import."""

from ...clouds import CloudObject
from ...importing.drafts import Draft, ObjectRef, refs_in
from ...importing.importers import ObjectImporter


class LoadBalancerImporter(ObjectImporter, kind="octavia.loadbalancer"):
    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        if port := fields.get("vip_port_id"):
            draft.exposes[ObjectRef("port", port)] = "vip_port_id"


class PoolImporter(ObjectImporter, kind="octavia.pool"):
    """Names the balancer, and leaves it to each listener to name its default pool."""

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        if "loadbalancer" in draft.properties:
            draft.omit("listener")
        for monitor in self.view.inventory.users_of(fields["id"], "healthmonitor"):
            self.view.take_along(monitor)


class HealthMonitorImporter(ObjectImporter, kind="octavia.healthmonitor"):
    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        for name, usual in (("expected_codes", "200"), ("http_method", "GET"), ("url_path", "/")):
            draft.write(name, fields.get(name), usual)
        draft.named_after = [*refs_in(draft.properties.get("pool")), "monitor"]
