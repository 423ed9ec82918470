"""Simulates servers."""

from collections.abc import Iterable
from typing import Any

from ...clouds import ASSUMED, CloudObject, Fields, describe
from ...clouds.simulated.checks import check_metadata
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, Simulator
from ...model.errors import CloudError
from ...model.fit import Placement
from ...placement.consumers import ConsumerInfo
from ...placement.server_requests import max_per_host
from . import simulator_devices, simulator_groups, simulator_images, simulator_scheduling
from .stored_needs import simulated_guest


def _check_metadata(store: ObjectStore, metadata: Fields | None) -> None:
    check_metadata(metadata, "-_:.")
    limit, count = store.limit("metadata_items"), len(metadata or ())
    if limit is not None and 0 <= limit < count:
        raise CloudError(f"quota exceeded for metadata_items: {count} given, {limit} allowed")


class ServerSimulator(Simulator, kind="nova.server"):
    """Simulates servers, which take capacity and hold ports and volumes, but never boot."""

    defaults = {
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

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        # These are not stored: no guest will read them, and they often hold secrets.
        for field in ("user_data", "adminPass", "personality"):
            item.pop(field, None)
        item["flavor"] = store.require("flavor", item.pop("flavorRef"))
        image = item.pop("imageRef", None)
        item["image"] = {"id": image} if image else ""
        item["requested_zone"] = item.get("availability_zone")
        item["availability_zone"] = (item["requested_zone"] or "").partition(":")[0] or "nova"
        item["instance_name"] = f"instance-{item['id'][:8]}"
        simulator_images.check_image(store, item)
        _check_metadata(store, item["metadata"])
        if group := item["scheduler_hints"].get("group"):
            simulator_groups.check_room_for_member(store, group)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        _check_metadata(store, fields.get("metadata"))
        super().update(store, item, fields)

    def allocate(self, store: ObjectStore, item: CloudObject, where: Placement | None) -> None:
        networks = item.pop("networks", "auto")
        simulator_scheduling.record_needs(
            store, item, () if isinstance(networks, str) else networks
        )
        simulator_scheduling.place(store, item, where)
        store.link(item, [item["scheduler_hints"].get("group")])
        if isinstance(networks, str):
            networks = simulator_devices.automatic_network(store) if networks == "auto" else []
        for request in networks:
            simulator_devices.check_has_address(store, request)
            simulator_devices.attach_port(store, item, request)
        for mapping in item["block_device_mapping_v2"]:
            simulator_devices.attach_block_device(store, item, mapping)

    def after_migration(
        self, store: ObjectStore, item: CloudObject, host: str | None, cells: Iterable[int]
    ) -> None:
        simulator_groups.record_move(store, item, host)
        place: CloudObject = {"host": host, "cells": list(cells)}
        if host and not item.get("zone_assumed") and (scheduler := store.scheduler()):
            tree = scheduler.fleet.layout.hosts.get(host)
            place["availability_zone"] = tree.zone if tree else item["availability_zone"]
        store.save(item | place)

    def do_resize(
        self,
        store: ObjectStore,
        item: CloudObject,
        flavor_id: str,
        placement: Placement | None = None,
    ) -> None:
        flavor = store.require("flavor", flavor_id)
        simulator_images.check_resize(store, item, flavor)
        item["flavor"] = flavor
        simulator_scheduling.place(store, item, placement)
        store.start_building(item)

    def do_rebuild(self, store: ObjectStore, item: CloudObject, image_id: str, **_: Any) -> None:
        if item["image"]:
            item["image"] = {"id": image_id}
            simulator_images.check_image(store, item)
            simulator_scheduling.change_image(store, item, image_id)
        store.start_building(item)

    def do_set_delete_on_termination(
        self, store: ObjectStore, item: CloudObject, volume_id: str, delete: bool
    ) -> None:
        entry = next((entry for entry in item["volumes"] if entry["id"] == volume_id), None)
        if entry is None:
            raise CloudError(f"volume {volume_id} is not attached to {describe(item)}")
        entry["delete_on_termination"] = delete

    def do_change_password(self, store: ObjectStore, item: CloudObject, password: str) -> None:
        """Do nothing, since a simulated server has no guest whose password could change."""

    def do_stop(self, store: ObjectStore, item: CloudObject) -> None:
        item["status"] = "SHUTOFF"

    def do_start(self, store: ObjectStore, item: CloudObject) -> None:
        item["status"] = "ACTIVE"

    def do_suspend(self, store: ObjectStore, item: CloudObject) -> None:
        item["status"] = "SUSPENDED"

    def do_resume(self, store: ObjectStore, item: CloudObject) -> None:
        item["status"] = "ACTIVE"

    def do_attach_interface(self, store: ObjectStore, item: CloudObject, **given: Any) -> None:
        for request in [given] if given else simulator_devices.automatic_network(store):
            simulator_devices.attach_port(store, item, request)
        if given.get("port"):
            simulator_scheduling.add_port(store, item, given["port"])

    def do_detach_interface(self, store: ObjectStore, item: CloudObject, port_id: str) -> None:
        simulator_devices.detach_port(store, item, port_id)
        simulator_scheduling.remove_port(store, item, port_id)

    do_attach_volume = staticmethod(simulator_devices.attach_volume)

    def do_detach_volume(self, store: ObjectStore, item: CloudObject, volume_id: str) -> None:
        if any(entry["id"] == volume_id and entry.get("boot") for entry in item["volumes"]):
            raise CloudError(f"the boot volume of {describe(item)} cannot be detached")
        simulator_devices.detach_volume(store, item, volume_id)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        simulator_devices.detach_all(store, item)
        simulator_groups.record_move(store, item, None)
        store.claim(item["id"], {})

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        attached = [
            {"id": entry["id"], "delete_on_termination": entry.get("delete_on_termination", False)}
            for entry in item["volumes"]
        ]
        return {"os-extended-volumes:volumes_attached": attached}

    def consumers(self, store: ObjectStore) -> Iterable[ConsumerInfo]:
        rules = {g["id"]: (g["policy"], max_per_host(g)) for g in store.all("server_group")}
        for item in store.all("server"):
            guest = None if item["flavor"].get(ASSUMED) else simulated_guest(item)
            group = item["scheduler_hints"].get("group")
            id, name = item["id"], item["name"] or item["id"]
            yield ConsumerInfo(id, name, "server", None, None, guest, group, *rules.get(group, ()))
