"""Servers and server groups, by Nova's rules."""

from collections.abc import Mapping
from typing import Any

from ...model.errors import CloudError
from ...model.plan import Spot
from ...placement import Fleet, Guest, NoHost
from .. import guests
from ..contract import ASSUMED, CloudObject
from ..guests import has_room
from . import devices
from .books import Books, title
from .kind import PROJECT, Kind


def bare_guest(server: CloudObject) -> Guest:
    """What a server asks of a host, leaving other servers aside."""
    flavor = guests.flavor_of(server["flavor"])
    zone = None if server.get("zone_assumed") else server["requested_zone"]
    return guests.guest_of(flavor, zone, server["block_device_mapping_v2"])


def _guest(books: Books, server: CloudObject) -> Guest:
    guest, hints = bare_guest(server), server["scheduler_hints"]
    if hints.get("group"):
        group = books.need("server_group", hints["group"])
        members = [m for m in books.using("server", group["id"]) if m["id"] != server["id"]]
        hosts = guests.full_hosts((m["host"] for m in members if m["host"]), group.get("rules"))
        guest = guest.beside(group.get("policy", "soft-anti-affinity"), hosts)
    for name, policy in guests.NEIGHBOUR_HINTS.items():
        others = (books.get("server", id) for id in guests.hinted_servers(hints, name))
        guest = guest.beside(policy, [o["host"] for o in others if o and o.get("host")])
    return guest


def _is_open(fleet: Fleet, guest: Guest, spot: Spot) -> bool:
    """Whether the guest can still go where the preview put it."""
    host = fleet.layout.hosts.get(spot.host)
    return host is not None and guest.may_use(host) and has_room(fleet, spot.allocation)


def _place(books: Books, server: CloudObject, spot: Spot | None) -> None:
    """Claim room for the server's flavor. What it already holds is freed only afterwards."""
    flavor = server["flavor"]
    if flavor.get(ASSUMED):
        books.charge(server, instances=1)
        books.ledger.claim(books.connection, {server["id"]: {}})
        server |= {"host": None, "cells": []}
        return
    books.charge(server, instances=1, cores=flavor["vcpus"], ram=flavor["ram"])
    scheduler, guest = books.scheduler(), _guest(books, server)
    placed = spot if spot and _is_open(scheduler.fleet, guest, spot) else scheduler.place(guest)
    if isinstance(placed, NoHost):
        raise CloudError(f"no valid host: {placed.summary}")
    books.ledger.claim(books.connection, {server["id"]: placed.allocation})
    server |= {"host": placed.host, "cells": list(placed.cells)}
    if not server.get("zone_assumed"):
        server["availability_zone"] = scheduler.fleet.layout.hosts[placed.host].zone


def _check_image(books: Books, server: CloudObject) -> None:
    if not server["image"]:
        return
    image, flavor = books.need("image", server["image"]["id"]), server["flavor"]
    if shortfall := guests.too_small(flavor, image):
        raise CloudError(f"{title(image)} {shortfall}")


def _default_networks(books: Books) -> list[dict[str, str]]:
    """The first that the cloud file declares, where Nova would take the project's only one."""
    declared = [n for n in books.all("network") if not n["router:external"] and n.get("default")]
    return [{"uuid": network["id"]} for network in declared[:1]]


class Server(Kind):
    defaults: Mapping[str, Any] = {
        "status": "ACTIVE",
        "metadata": {},
        "tags": [],
        "security_groups": [],
        "scheduler_hints": {},
        "block_device_mapping_v2": [],
        "key_name": None,
        "accessIPv4": "",
        "accessIPv6": "",
        "tenant_id": PROJECT,
        "ports": [],
        "volumes": [],
    }

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        # No guest will ever read these, and they often hold secrets.
        for field in ("user_data", "adminPass", "personality"):
            item.pop(field, None)
        item["flavor"] = books.need("flavor", item.pop("flavorRef"))
        image = item.pop("imageRef", None)
        item["image"] = {"id": image} if image else ""
        item["requested_zone"] = item.get("availability_zone")
        item["availability_zone"] = (item["requested_zone"] or "").partition(":")[0] or "nova"
        item["instance_name"] = f"instance-{item['id'][:8]}"
        _check_image(books, item)
        _place(books, item, spot)
        books.link(item, [item["scheduler_hints"].get("group")])
        networks = item.pop("networks", "auto")
        if isinstance(networks, str):
            networks = _default_networks(books) if networks == "auto" else []
        for wish in networks:
            devices.attach_port(books, item, wish)
        for mapping in item["block_device_mapping_v2"]:
            devices.attach_block_device(books, item, mapping)

    def do_resize(
        self, books: Books, item: CloudObject, flavor_id: str, spot: Spot | None = None
    ) -> None:
        item["flavor"] = books.need("flavor", flavor_id)
        _check_image(books, item)
        _place(books, item, spot)
        books.start_building(item)

    def do_rebuild(self, books: Books, item: CloudObject, image_id: str, **_: Any) -> None:
        if item["image"]:
            item["image"] = {"id": image_id}
        _check_image(books, item)
        books.start_building(item)

    def do_set_delete_on_termination(
        self, books: Books, item: CloudObject, volume_id: str, delete: bool
    ) -> None:
        if all(entry["id"] != volume_id for entry in item["volumes"]):
            raise CloudError(f"volume {volume_id} is not attached to {title(item)}")
        item["volumes"] = [
            entry | {"delete_on_termination": delete} if entry["id"] == volume_id else entry
            for entry in item["volumes"]
        ]

    def do_change_password(self, books: Books, item: CloudObject, password: str) -> None:
        """There is no guest to tell."""

    def do_suspend(self, books: Books, item: CloudObject) -> None:
        item["status"] = "SUSPENDED"

    def do_resume(self, books: Books, item: CloudObject) -> None:
        item["status"] = "ACTIVE"

    def do_attach_interface(self, books: Books, item: CloudObject, **wish: Any) -> None:
        for each in [wish] if wish else _default_networks(books):
            devices.attach_port(books, item, each)

    def do_detach_interface(self, books: Books, item: CloudObject, port_id: str) -> None:
        devices.detach_port(books, item, port_id)

    def do_attach_volume(
        self, books: Books, item: CloudObject, volume_id: str, device: str | None = None
    ) -> None:
        devices.attach_volume(books, item, volume_id, device)

    def do_detach_volume(self, books: Books, item: CloudObject, volume_id: str) -> None:
        if any(entry["id"] == volume_id and entry.get("boot") for entry in item["volumes"]):
            raise CloudError(f"the boot volume of {title(item)} cannot be detached")
        devices.detach_volume(books, item, volume_id)

    def delete(self, books: Books, item: CloudObject) -> None:
        devices.unplug_all(books, item)
        books.ledger.claim(books.connection, {item["id"]: {}})

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        attached = [
            {"id": entry["id"], "delete_on_termination": entry.get("delete_on_termination", False)}
            for entry in item["volumes"]
        ]
        return {"os-extended-volumes:volumes_attached": attached}


class ServerGroup(Kind):
    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        books.charge(item, server_groups=1)

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        return {"members": [server["id"] for server in books.using("server", item["id"])]}


class Image(Kind):
    defaults: Mapping[str, Any] = {"status": "active", "min_ram": 0, "min_disk": 0}
    building_status = "saving"
