"""REST drivers for Neutron's objects.

Ownership marks go in descriptions, since many clouds accept no tags on create.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ...clouds import CloudObject, Fields, Quota
from ...clouds.kinds import kinds_of
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver
from ...clouds.openstack.driver_shapes import ChildDriver
from ...clouds.openstack.errors import ApiError, suppress_status
from .agents import AGENT

if TYPE_CHECKING:
    from ...clouds.openstack.cloud import OpenStackCloud

# Neutron calls each quota by the name of the kind that it counts.
_QUOTAS = {kind.quota: kind.name.partition(".")[2] for kind in kinds_of("neutron") if kind.quota}
# In multiples of the first pause: how long an object may stay after its delete has got a 404.
_PATIENCE_FOR_DELETES = 60
_FOR_FINDING = ["id", "description"]
# By the kind that it places: the name of each scheduler in a URL.
_SCHEDULERS = {"network": "dhcp", "router": "l3"}


class NeutronDriver(RestDriver, service="neutron"):
    """The base of Neutron's drivers.

    It sets tags by a separate call, and finds marks in descriptions.
    """

    def list_for_marks(self) -> Iterable[CloudObject]:
        # Do not filter by project: an admin's template may create an object in another one.
        return self.list_raw(fields=_FOR_FINDING)

    def mark_candidates(self, mark: str) -> Iterator[CloudObject]:
        # Neutron filters on the whole description only, which is most often the mark alone.
        yield from self.list_raw(description=f"[{mark}]", fields=_FOR_FINDING)
        yield from super().mark_candidates(mark)

    def create(self, fields: Fields, mark: str) -> CloudObject:
        item = super().create(_without_tags(fields), mark)
        return self.update(item["id"], {"tags": fields["tags"]}) if fields.get("tags") else item

    def update(self, id: str, fields: Fields) -> CloudObject:
        if "tags" in fields:
            self.api.call("PUT", f"{self.url(id)}/tags", {"tags": fields["tags"] or []})
        plain = _without_tags(fields)
        return super().update(id, plain) if plain else self.reread(id)

    def delete(self, id: str) -> None:
        try:
            self.api.call("DELETE", self.url(id))
        except ApiError as error:
            # A 404 may also be about a part of the object, which an earlier call is still deleting.
            reads = (self.get_raw(id) for _ in self.api.backoff(_PATIENCE_FOR_DELETES))
            if error.status != 404 or all(reads):
                raise


def _without_tags(fields: Fields) -> CloudObject:
    return {name: value for name, value in fields.items() if name != "tags"}


class _HostedDriver(NeutronDriver):
    """Puts an object on the agents that are asked for, and takes it off all others."""

    def do_set_agents(self, id: str, ids: list[str]) -> None:
        field = f"{self.key}_id"
        # A second round undoes what Neutron's own scheduler may have done during the first.
        for is_last in (False, True):
            hosting = {agent["id"] for agent in self.cloud.search(AGENT, **{field: id})}
            if hosting == {*ids}:
                return
            for agent in sorted(hosting - {*ids}):
                with suppress_status(409):
                    self.api.request_or_none("DELETE", f"{self._on(agent)}/{path_segment(id)}")
            for agent in sorted({*ids} - hosting):
                with suppress_status(*([] if is_last else [409])):
                    self.api.call("POST", self._on(agent), {field: id})

    def _on(self, agent: str) -> str:
        return f"/agents/{path_segment(agent)}/{_SCHEDULERS[self.key]}-{self.plural}"


class AgentDriver(NeutronDriver, kind="neutron.agent"):
    """Searches by `network_id` or `router_id` for the agents that host that object."""

    def search(self, **fields: str) -> list[CloudObject]:
        for kind, scheduler in _SCHEDULERS.items():
            if id := fields.get(f"{kind}_id"):
                url = f"{self.cloud.driver(kind).url(id)}/{scheduler}-agents"
                return [*map(self.from_raw, self.list_at(url))]
        return super().search(**fields)


class PortForwardingDriver(ChildDriver, NeutronDriver, kind="neutron.port_forwarding"):
    """Finds forwardings even where Neutron is too old to give their ids in a floating IP."""

    def _read_parents(self) -> list[str]:
        parents = [p for p in self.cloud.driver("floatingip").list_raw() if p.get(self.plural)]
        for parent in parents:
            listed = parent[self.plural]
            if "id" not in listed[0]:
                listed = self.list_raw(floatingip_id=parent["id"])
            self._parent_ids |= {child["id"]: parent["id"] for child in listed}
        return [parent["id"] for parent in parents]


class NetworkDriver(_HostedDriver, kind="neutron.network"):
    """Refuses to delete a network that has subnets, which may be another stack's."""

    def delete(self, id: str) -> None:
        self.refuse_if_used(id, "subnet", self.cloud.search("subnet", network_id=id))
        super().delete(id)


class PortDriver(NeutronDriver, kind="neutron.port"):
    """Refuses to delete a port that a server uses, which Neutron would allow."""

    def delete(self, id: str) -> None:
        port = self.get_raw(id)
        if port and port["device_id"] and port["device_owner"].startswith("compute:"):
            server = self.cloud.read("server", port["device_id"])
            self.refuse_if_used(id, "server", [server] if server else [])
        super().delete(id)


class SecurityGroupDriver(NeutronDriver, kind="neutron.security_group"):
    """The REST driver for security groups.

    It removes the ownership marks from a group's rules, and looks a name up in the user's own
    project first.
    """

    def from_raw(self, raw: CloudObject) -> CloudObject:
        rules = map(self.cloud.driver("security_group_rule").from_raw, raw["security_group_rules"])
        return super().from_raw(raw) | {"security_group_rules": list(rules)}

    def find_by_name(self, name: str) -> list[CloudObject]:
        found = self.search(name=name, project_id=self.project_id)
        # Every project has a `default` of its own. Another group may be shared with this one.
        return found or [group for group in self.search(name=name) if group.get("shared")]


class RouterDriver(_HostedDriver, kind="neutron.router"):
    """Carries out a router's actions for interfaces and routes."""

    def do_add_router_interface(self, id: str, **interface: str) -> None:
        self.api.call_once("PUT", f"{self.url(id)}/add_router_interface", interface)

    def do_remove_router_interface(self, id: str, **interface: str) -> None:
        self.api.call_once("PUT", f"{self.url(id)}/remove_router_interface", interface)

    def do_add_extraroutes(self, id: str, routes: list[dict[str, str]]) -> None:
        self.api.call("PUT", f"{self.url(id)}/add_extraroutes", {"router": {"routes": routes}})

    def do_remove_extraroutes(self, id: str, routes: list[dict[str, str]]) -> None:
        self.api.call("PUT", f"{self.url(id)}/remove_extraroutes", {"router": {"routes": routes}})


def _read_quotas(cloud: "OpenStackCloud") -> dict[str, Quota]:
    project = path_segment(cloud.connection.binding.project_id)
    found = cloud.connection.api("network").get(f"/quotas/{project}/details")["quota"]
    return {
        name: Quota(found[key]["limit"], found[key]["used"] + found[key]["reserved"])
        for name, key in _QUOTAS.items()
        if key in found
    }


QUOTA_READERS = [(_QUOTAS, _read_quotas)]
