"""The quirks of Manila's API, and its quotas."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ...clouds import CloudObject, Fields
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.api_settings import ApiSettings
from ...clouds.openstack.driver import RestDriver
from ...clouds.openstack.errors import sanitize_message, suppress_status
from ...clouds.openstack.quotas import limits_reader
from ...model.errors import CloudError
from .share_networks import SECURITY_SERVICE, SERVICES, SHARE_NETWORK
from .shares import SHARE, SHARE_TYPE

# The attributes that templates read have the form of this version, which is the one Heat uses.
_VERSION = (2, 13)
# The first version that says why a share has failed.
_MESSAGES = (2, 37)
ApiSettings(
    "Manila", "shared-file-system", "v2", project_path="/{}", newest=_VERSION, oldest=_VERSION
)

QUOTA_READERS = [
    limits_reader(
        "shared-file-system",
        {
            "shares": ("maxTotalShares", "totalSharesUsed"),
            "share_gigabytes": ("maxTotalShareGigabytes", "totalShareGigabytesUsed"),
            "share_networks": ("maxTotalShareNetworks", "totalShareNetworksUsed"),
        },
    )
]
_RULE_FIELDS = ("access_type", "access_to", "access_level")


class ShareDriver(RestDriver, kind=SHARE):
    """Reads a share together with its access rules and its export locations."""

    def _rules(self, id: str) -> list[CloudObject]:
        listing = self.api.call("POST", f"{self.url(id)}/action", {"access_list": None})
        return list(listing["access_list"])

    def _fault(self, id: str) -> CloudObject:
        """Return Manila's last message about a share as the field `fault`, if it has one."""
        with suppress(CloudError):
            query = {"resource_id": id}
            listed = self.api.call("GET", "/messages", query=query, exactly=_MESSAGES)["messages"]
            if last := max(listed, key=lambda message: message["created_at"], default=None):
                return {"fault": {"message": sanitize_message(last["user_message"])}}
        return {}

    def read(self, id: str) -> CloudObject | None:
        item = super().read(id)
        if item and self.kind.status.is_failed(item):
            return item | self._fault(id)
        if not item or item["status"] != "available":
            return item
        with suppress_status(404):
            rules = [{name: rule[name] for name in _RULE_FIELDS} for rule in self._rules(id)]
            places = self.api.get(f"{self.url(id)}/export_locations")["export_locations"]
            return item | {"access_rules": rules, "export_locations": [p["path"] for p in places]}
        return None

    def post(self, fields: dict[str, Any]) -> CloudObject:
        return super().post({name: v for name, v in fields.items() if name != "access_rules"})

    def update(self, id: str, fields: Fields) -> CloudObject:
        plain = self.with_current_mark(id, fields)
        if "metadata" in plain:
            self.api.call("PUT", f"{self.url(id)}/metadata", {"metadata": plain.pop("metadata")})
        shown = {f"display_{n}": plain.pop(n) for n in ("name", "description") if n in plain}
        if body := plain | shown:
            self.api.call("PUT", self.url(id), self.wrap(body))
        return self.reread(id)

    def _wait_for_rules(self, id: str) -> None:
        self.wait_until(
            lambda: self.require_raw(id)["access_rules_status"] in ("active", "error"),
            "apply the access rules",
        )

    def do_allow(self, id: str, access_rules: list[Fields]) -> None:
        for rule in access_rules:
            self.post_action(id, "allow_access", rule)
        self._wait_for_rules(id)
        added = {rule["access_to"] for rule in access_rules}
        if any(rule["state"] == "error" and rule["access_to"] in added for rule in self._rules(id)):
            raise CloudError("Manila's back end refused one of the access_rules")

    def do_deny(self, id: str, access_rules: list[Fields]) -> None:
        def left() -> list[CloudObject]:
            return [r for r in self._rules(id) if {n: r[n] for n in _RULE_FIELDS} in access_rules]

        for rule in left():
            self.post_action(id, "deny_access", {"access_id": rule["id"]})
        self.wait_until(lambda: not left(), "remove the access rules")

    def delete(self, id: str) -> None:
        raw = self.get_raw(id)
        if raw and raw["status"] not in self.kind.status.deleting:
            super().delete(id)


class ShareTypeDriver(RestDriver, kind=SHARE_TYPE):
    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return super().list_raw(is_public="all")

    def update(self, id: str, fields: Fields) -> CloudObject:
        """Set some extra specs. A null value unsets one."""
        specs, url = fields["extra_specs"], f"{self.url(id)}/extra_specs"
        given = {key: value for key, value in specs.items() if value is not None}
        self.api.call("POST", url, {"extra_specs": given})
        for key in specs.keys() - given.keys():
            self.api.request_or_none("DELETE", f"{url}/{path_segment(key)}")
        return self.reread(id)


class ShareNetworkDriver(RestDriver, kind=SHARE_NETWORK):
    """Shows the ids of a share network's security services as one of its fields."""

    def _services(self, id: str) -> list[str]:
        listing = self.cloud.driver(SECURITY_SERVICE).list_raw(share_network_id=id)
        return [service["id"] for service in listing]

    def read(self, id: str) -> CloudObject | None:
        item = super().read(id)
        return item and item | {SERVICES: self._services(id)}

    def post(self, fields: dict[str, Any]) -> CloudObject:
        return super().post({name: v for name, v in fields.items() if name != SERVICES})

    def update(self, id: str, fields: Fields) -> CloudObject:
        plain = dict(fields)
        if SERVICES in plain:
            wanted, held = {*plain.pop(SERVICES)}, {*self._services(id)}
            # Removals come first, since a network can have only one service of each type.
            for verb, services in (("remove", held - wanted), ("add", wanted - held)):
                for each in sorted(services):
                    self.post_action(id, f"{verb}_security_service", {"security_service_id": each})
        return super().update(id, plain)
