"""Places simulated servers, and keeps their claims in step with their images and ports."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from ...clouds import ASSUMED, CloudObject, Fields, describe
from ...clouds.server_needs import NeedsReader
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.stack_aggregates import with_stack_aggregates
from ...model.errors import CloudError, NoFit
from ...model.fit import Placement
from ...placement import Fleet, Guest, check_guest, same_topology, server_requests
from ...placement.fitting import HostFit
from ...placement.fleet_additions import without_port_devices
from ...placement.rejections import NoHost
from ...placement.scheduler import Scheduler
from . import simulator_groups
from .stored_needs import IMAGE, simulated_guest, store_ports, stored_ports


def _reader(store: ObjectStore) -> NeedsReader:
    return NeedsReader(lambda kind, id: id and store.get(kind, id), simulated=True)


def _with_aggregates(store: ObjectStore, scheduler: Scheduler) -> Scheduler:
    """Return a scheduler, only for asking, that also knows the aggregates that stacks made."""
    fleet = with_stack_aggregates(scheduler.fleet, store.all("aggregate"))
    return scheduler if fleet is scheduler.fleet else Scheduler(fleet, scheduler.policy)


def _guest_with_affinity(store: ObjectStore, server: CloudObject, fleet: Fleet) -> Guest:
    """Return what a server needs of a host, including its group's policy and its hints."""
    guest, hints = simulated_guest(server), server["scheduler_hints"]
    if server.get("host"):
        guest = guest.for_move()
    if group := simulator_groups.group_of(store, server):
        counts = simulator_groups.members_by_host(store, group)
        most = server_requests.max_per_host(group)
        # A server that is being resized does not count against itself.
        hosts = [host for host, n in counts.items() if n - (host == server.get("host")) >= most]
        guest = guest.with_group_policy(group.get("policy", "soft-anti-affinity"), hosts)
    for name, policy in server_requests.heeded_hints(fleet).items():
        others = (store.get("server", id) for id in server_requests.hinted_servers(hints, name))
        guest = guest.with_group_policy(policy, [o["host"] for o in others if o and o.get("host")])
    return guest


def record_needs(store: ObjectStore, server: CloudObject, networks: Iterable[Fields]) -> None:
    """Keep with a new server its image's properties, and what the ports in `networks` ask for."""
    if store.copies_real_cloud:
        return
    reader, image = _reader(store), server["image"] and server["image"]["id"]
    server[IMAGE] = dict(reader.boot_image(image, server["block_device_mapping_v2"]) or {})
    ids = (request["port"] for request in networks if request.get("port"))
    found = {id: reader.port(store.get("port", id))[0] for id in ids}
    store_ports(server, {id: port for id, port in found.items() if port})


def place(store: ObjectStore, server: CloudObject, placement: Placement | None) -> None:
    """Allocate a host's capacity to a server, at the preview's `placement` if that is still free.

    What the server already holds is freed only afterwards.
    """
    flavor = server["flavor"]
    if flavor.get(ASSUMED):
        store.charge(server, instances=1)
        store.claim(server["id"], {})
        simulator_groups.record_move(store, server, None)
        server |= {"host": None, "cells": []}
        return
    store.charge(server, instances=1, cores=flavor["vcpus"], ram=flavor["ram"])
    if (scheduler := store.scheduler()) is None:
        server |= {"host": None, "cells": []}
        return
    placed = _claim(store, scheduler, server, placement)
    simulator_groups.record_move(store, server, placed.host)
    server |= {"host": placed.host, "cells": list(placed.cells)}
    if not server.get("zone_assumed"):
        server["availability_zone"] = scheduler.fleet.layout.hosts[placed.host].zone


def _claim(
    store: ObjectStore, scheduler: Scheduler, server: CloudObject, planned: Placement | None
) -> Placement | HostFit:
    fleet = scheduler.fleet
    guest = _guest_with_affinity(store, server, fleet)
    host = fleet.layout.hosts.get(planned.host) if planned else None
    if planned and host and guest.may_use(host):
        with suppress(NoFit):
            if server_requests.has_room(fleet, planned.allocation):
                store.claim(server["id"], planned.allocation, planned.claim)
                return planned
    placed = _with_aggregates(store, scheduler).place(guest)
    if isinstance(placed, NoHost):
        raise CloudError(f"no valid host: {placed.summary}")
    store.claim(server["id"], placed.allocation, placed.claim)
    return placed


def change_image(store: ObjectStore, server: CloudObject, image_id: str) -> None:
    """Give a server another image's properties, or raise `CloudError`. It keeps its claim."""
    if store.copies_real_cloud:
        return
    had = server.get(IMAGE, {})
    server[IMAGE] = dict(_reader(store).image_of("image", image_id) or {})
    if had == server[IMAGE] or not server["host"] or (scheduler := store.scheduler()) is None:
        return
    guest = simulated_guest(server)
    why: str | None = "; ".join(check_guest(guest, scheduler.fleet.config))
    if not why and not same_topology(replace(guest, image=had), guest):
        why = "the new image changes its NUMA topology"
    if why := why or _with_aggregates(store, scheduler).rebuild_rejection(guest, server["host"]):
        raise CloudError(f"{describe(server)} cannot be rebuilt: {why}")


def add_port(store: ObjectStore, server: CloudObject, port_id: str) -> None:
    """Note a port that a running server gains, and claim a device for it if it needs one."""
    port = None if store.copies_real_cloud else _reader(store).port(store.get("port", port_id))[0]
    if port is None:
        return
    store_ports(server, stored_ports(server) | {port_id: port})
    if not port.takes_device or not server["host"] or not (scheduler := store.scheduler()):
        return
    id, fleet, guest = server["id"], scheduler.fleet, simulated_guest(server)
    is_listed = fleet.layout.hosts[server["host"]].facts.devices is not None
    if is_listed and not check_guest(guest, fleet.config):
        if not (grown := scheduler.claim_ports(id, guest, [port])):
            raise CloudError(f"{server['host']} has no free device for the port {port_id}")
        store.claim(id, fleet.allocations[id], grown)


def remove_port(store: ObjectStore, server: CloudObject, port_id: str) -> None:
    """Forget a port that a server has given up, and free its device."""
    ports = stored_ports(server)
    if (port := ports.pop(port_id, None)) is None:
        return
    store_ports(server, ports)
    if port.takes_device and (scheduler := store.scheduler()):
        id, fleet = server["id"], scheduler.fleet
        if left := without_port_devices(fleet, id, [port]):
            store.claim(id, fleet.allocations[id], left)
