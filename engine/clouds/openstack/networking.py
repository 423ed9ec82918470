"""Neutron. The mark is in the description: many clouds take no tags in the creating call."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..contract import CloudObject
from .kind import Kind
from .marks import InDescription, Marking

_FOR_FINDING = ["id", "description"]


class Neutron(Kind):
    service = "network"
    marking: Marking | None = InDescription()

    def scan(self) -> Iterable[CloudObject]:
        # Not by project: an admin's template may make an object in another one.
        return self.raws(fields=_FOR_FINDING)

    def candidates(self, mark: str) -> Iterator[CloudObject]:
        # Neutron filters on the whole description only, which is most often the mark alone.
        yield from self.raws(description=f"[{mark}]", fields=_FOR_FINDING)
        yield from super().candidates(mark)

    def create(self, fields: Mapping[str, Any], mark: str) -> CloudObject:
        item = super().create(_without_tags(fields), mark)
        return self.update(item["id"], {"tags": fields["tags"]}) if fields.get("tags") else item

    def update(self, id: str, fields: Mapping[str, Any]) -> CloudObject:
        if "tags" in fields:
            self.api.call("PUT", f"{self.url(id)}/tags", {"tags": fields["tags"] or []})
        plain = _without_tags(fields)
        return super().update(id, plain) if plain else self.reread(id)


def _without_tags(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name != "tags"}


class Network(Neutron):
    def delete(self, id: str) -> None:
        self.refuse_if_used(id, "subnet", self.cloud.search("subnet", network_id=id))
        super().delete(id)


class Port(Neutron):
    def delete(self, id: str) -> None:
        port = self.raw(id)
        if port and port["device_id"] and port["device_owner"].startswith("compute:"):
            server = self.cloud.read("server", port["device_id"])
            self.refuse_if_used(id, "server", [server] if server else [])
        super().delete(id)


class SecurityGroup(Neutron):
    def view(self, raw: CloudObject) -> CloudObject:
        rules = map(self.cloud.kind("security_group_rule").view, raw["security_group_rules"])
        return super().view(raw) | {"security_group_rules": list(rules)}

    def named(self, name: str) -> list[CloudObject]:
        found = self.search(name=name, project_id=self.project_id)
        # Every project has a `default` of its own. Another group may be shared with this one.
        return found or [group for group in self.search(name=name) if group.get("shared")]


class FloatingIp(Neutron):
    name_field = "floating_ip_address"


class Router(Neutron):
    def do_add_router_interface(self, id: str, **interface: str) -> None:
        self.api.once("PUT", f"{self.url(id)}/add_router_interface", interface)

    def do_remove_router_interface(self, id: str, **interface: str) -> None:
        self.api.once("PUT", f"{self.url(id)}/remove_router_interface", interface)

    def do_add_extraroutes(self, id: str, routes: list[dict[str, str]]) -> None:
        self.api.call("PUT", f"{self.url(id)}/add_extraroutes", {"router": {"routes": routes}})

    def do_remove_extraroutes(self, id: str, routes: list[dict[str, str]]) -> None:
        self.api.call("PUT", f"{self.url(id)}/remove_extraroutes", {"router": {"routes": routes}})
