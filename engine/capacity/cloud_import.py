"""Saving a real cloud as a cloud file, which the local cloud can load."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import yaml

from ..clouds.contract import CloudObject
from ..clouds.openstack.quotas import read_quotas
from ..clouds.server_needs import NeedsReader
from ..clouds.simulated.cloud_file import parse_cloud_file
from ..model.errors import CloudError, InvalidInput, Refused, blank_unprintable
from ..placement import Flavor, GuestPort, check_flavor, scheduling_properties
from ..placement.consumers import ConsumerInfo
from .newer_traits import without_newer_traits
from .reader import CapacityReader


class CloudImport:
    """Reads a real cloud when it is built.

    `text` is the cloud file, and `warnings` say what it lacks.
    """

    def __init__(self, reader: CapacityReader) -> None:
        self._reader, self._sources = reader, reader.sources
        self._connection, self._cloud = reader.sources.connection, reader.sources.cloud()
        name = self._connection.name
        self.warnings: list[str] = []
        sections: list[tuple[str, str, Callable[[], object]]] = [
            ("flavors", "compute", self._flavors),
            ("images", "image", self._images),
            ("networks", "network", self._networks),
            ("keypairs", "compute", self._keypairs),
            ("security_groups", "network", self._security_groups),
            ("volume_types", "block-storage", self._volume_types),
        ]
        document: dict[str, Any] = {}
        for section, service, read in sections:
            try:
                self._sources.require_service(service)
                document[section] = read()
            except CloudError as error:
                self.warnings.append(f"{section} not read, so the built-in ones apply: {error}")
        document |= self._quotas()
        try:
            document |= self._fleet(document.get("flavors", {}))
        except Refused as error:
            if not document:
                raise
            # A file without this section would get the built-in hosts.
            document["providers"] = []
            self.warnings.append(
                f"providers not read, so no server fits until you add some: {error}"
            )
        try:
            parse_cloud_file(document, name, [])
        except InvalidInput as error:
            self.warnings += (f"correct this before loading it: {p}" for p in error.problems)
        heading = [f"The cloud {name}, as of {datetime.now(UTC):%Y-%m-%d %H:%M} UTC."]
        self.text = "".join(map(_comment, heading + self.warnings)) + yaml.dump(
            document, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=100
        )

    def _by_name(self, kind: str, items: Iterable[CloudObject]) -> dict[str, CloudObject]:
        """Return the objects by name, or by id if the name is missing or already taken.

        Where names clash, an object of the current project keeps the name.
        """
        project = self._connection.binding.project_id
        named: dict[str, CloudObject] = {}
        for item in sorted(items, key=lambda i: i.get("project_id", i.get("owner")) != project):
            name, id = item.get("name"), item["id"]
            if name in named:
                self.warnings.append(f"a second {kind} is named '{name}', and goes by its id, {id}")
            named[name if name and name not in named else id] = item
        return named

    def _keypairs(self) -> list[str]:
        return list({item["name"]: None for item in self._cloud.search("keypair")})

    def _volume_types(self) -> list[str | dict[str, Any]]:
        return [
            {"name": item["name"], "multiattach": True}
            if (item.get("extra_specs") or {}).get("multiattach") == "<is> True"
            else item["name"]
            for item in self._cloud.search("volume_type")
        ]

    def _security_groups(self) -> dict[str, Any]:
        project = self._connection.binding.project_id
        groups = self._cloud.search("security_group", project_id=project)
        return {n: {"id": g["id"]} for n, g in self._by_name("security group", groups).items()}

    def _flavors(self) -> dict[str, Any]:
        usable = []
        for id, flavor in self._sources.flavors().items():
            if problems := check_flavor(flavor):
                self.warnings.append(f"the flavor {flavor.name} is left out: {problems[0]}")
            else:
                usable.append({"id": id, "name": flavor.name, "sizes": _sizes(flavor)})
        named = self._by_name("flavor", usable)
        return {name: {"id": item["id"], **item["sizes"]} for name, item in named.items()}

    def _images(self) -> dict[str, Any]:
        keys = ("id", "min_ram", "min_disk", "properties")
        listed = (i | {"properties": scheduling_properties(i)} for i in self._cloud.search("image"))
        return {
            name: {key: image[key] for key in keys if image.get(key)}
            for name, image in self._by_name("image", listed).items()
        }

    def _networks(self) -> dict[str, Any]:
        subnets: dict[str, list[CloudObject]] = defaultdict(list)
        for subnet in self._cloud.search("subnet"):
            subnets[subnet["network_id"]].append(subnet)
        return {
            name: {
                "id": network["id"],
                "external": bool(network.get("router:external")),
                **_physical_network(network),
                "subnets": {
                    own: {"id": subnet["id"], "cidr": subnet["cidr"]}
                    for own, subnet in self._by_name("subnet", subnets[network["id"]]).items()
                },
            }
            for name, network in self._by_name("network", self._cloud.search("network")).items()
        }

    def _quotas(self) -> dict[str, Any]:
        if not any(map(self._connection.may_have_service, ("compute", "network", "block-storage"))):
            self.warnings.append("quotas not read, so there are none: no service keeps any")
            return {}
        quotas, unread = read_quotas(self._cloud, None)
        for why in dict.fromkeys(unread.values()):
            names = ", ".join(name for name in unread if unread[name] == why)
            self.warnings.append(f"the quotas of {names} not read, so they have no limit: {why}")
        limits = {name: quota.limit for name, quota in quotas.items()}
        used = {name: max(quota.used, 0) for name, quota in quotas.items()}
        return {"quotas": limits, "quotas_used": used} if quotas else {}

    def _fleet(self, flavors: Mapping[str, Any]) -> dict[str, Any]:
        view = self._reader.view("consumers")
        self.warnings += (warning for warning in view.warnings if warning not in self.warnings)
        fleet = without_newer_traits(view.fleet, self.warnings)
        infos = (view.consumers[id] for id in fleet.allocations)
        consumers = {c.id: entry for c in infos if (entry := _consumer(c, flavors))}
        return fleet.to_document() | ({"consumers": consumers} if consumers else {})


def _physical_network(network: CloudObject) -> dict[str, str]:
    physnet = NeedsReader(lambda *_: None, simulated=False).on_network(network).physnet
    return {"physical_network": physnet} if physnet else {}


def _port(port: GuestPort) -> dict[str, Any]:
    usual = asdict(GuestPort())
    return {key: value for key, value in asdict(port).items() if value != usual[key]}


def _sizes(flavor: Flavor) -> dict[str, Any]:
    return {key: value for key, value in asdict(flavor).items() if value and key != "name"}


def _consumer(info: ConsumerInfo, flavors: Mapping[str, Any]) -> dict[str, Any]:
    """Return a consumer's entry for the cloud file, given the file's `flavors`."""
    entry: dict[str, Any] = {"name": info.label if info.label != info.id else None}
    if guest := info.guest:
        name, sizes = guest.flavor.name, _sizes(guest.flavor)
        listed = {key: value for key, value in flavors.get(name, {}).items() if key != "id"}
        # A server keeps the flavor that it was built with, which may since have changed or gone.
        entry["flavor"] = name if listed == sizes else {"name": name, **sizes}
        entry |= {"zone": guest.zone, "boots_from_volume": guest.boots_from_volume}
        entry |= {"image": dict(guest.image), "ports": list(map(_port, guest.ports))}
        entry["unknown"] = list(guest.unknown)
    entry |= {"group": info.group, "group_policy": info.group_policy}
    if info.max_server_per_host > 1:
        entry["max_server_per_host"] = info.max_server_per_host
    return {key: value for key, value in entry.items() if value}


def _comment(text: str) -> str:
    return f"# {blank_unprintable(text)}\n"


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True
