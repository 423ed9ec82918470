"""Measures the reading of a large Nova database: its queries, CPU time and peak memory.

python tests/benchmarks/nova_database.py [HOSTS]

Each host has two cells of 48 threads, four pools of VFs, and ten pinned guests with a VF each.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from nova_tables import (
    VF,
    cell,
    compute_node,
    instance_extra,
    pci_device,
    pinned_guest,
    pool,
    write_database,
)

from stackview.engine import debug_log
from stackview.engine.capacity.nova_hosts import Resident, share_out
from stackview.engine.capacity.nova_record import read_guests, read_nodes
from stackview.engine.placement import Fleet, Inventory, Provider

GUESTS = range(10)
CARDS = [f"0000:{0x17 + card:02x}:00.0" for card in range(4)]


def server_id(host, guest):
    return f"{host:08x}-0000-4000-8000-{guest:012x}"


def pins(host, guest):
    first = guest % 2 * 48 + 8 + (guest // 2 + host) % 10 * 4
    return list(range(first, first + 4))


def node(host):
    def one(id):
        pinned = [cpu for guest in GUESTS[id::2] for cpu in pins(host, guest)]
        cpus = range(id * 48, id * 48 + 48)
        return cell(id, cpus[:8], cpus[8:], 96000 + host % 50, pinned, used=5 * 4096)

    tags = {"dev_type": "type-VF", "physical_network": "core"}
    pools = [pool(VF, 5, n // 2, address=card, **tags) for n, card in enumerate(CARDS)]
    return compute_node(host, f"cn-{host}", [one(0), one(1)], pools)


def guest_row(host, guest):
    id = server_id(host, guest)
    port = {"request_id": f"request-{id}", "spec": [{"physical_network": "core"}]}
    return instance_extra(id, pinned_guest(guest % 2, pins(host, guest), 4096), requests=[port])


def device(host, guest):
    card = CARDS[guest % 2 * 2]
    return pci_device(
        host, server_id(host, guest), VF, "type-VF", f"{card}{guest}", guest % 2, card
    )


def build_fleet(nodes, guests):
    providers, allocations, claims = [], {}, {}
    inventories = {"PCPU": Inventory(80), "MEMORY_MB": Inventory(192000)}
    for host, (uuid, found) in enumerate(nodes.nodes.items()):
        name, ids = uuid.removeprefix("id-"), [server_id(host, guest) for guest in GUESTS]
        residents = {id: Resident(id, guests.guests[id]) for id in ids}
        described = share_out(name, found, residents, guests.devices[nodes.keys[uuid]])
        providers += described.providers(Provider(name, None, name, inventories=inventories))
        allocations |= {id: {name: {"PCPU": 4, "MEMORY_MB": 4096}} for id in ids}
        claims |= described.claims
    return Fleet(providers, allocations, claims)


def measure(title, work):
    began, queries = time.process_time(), []
    with debug_log(queries.append):
        result = work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{title}: {len(queries)} queries, {time.process_time() - began:.1f} s, {peak:.0f} MiB")
    return result


def main(hosts=10_000):
    def rows(make):
        return (make(host, guest) for host in range(hosts) for guest in GUESTS)

    with tempfile.TemporaryDirectory() as folder:
        tables = map(node, range(hosts)), rows(guest_row), rows(device)
        urls = [write_database(Path(folder) / "nova.db", *tables)]
        print("Memory is the peak of the whole process so far.")
        nodes = measure(f"{hosts:,} hosts", lambda: read_nodes(urls))
        guests = measure("Their guests and devices", lambda: read_guests(urls, None))
    fleet = measure("A fleet of them", lambda: build_fleet(nodes, guests))
    assert len(fleet.claims) == hosts * len(GUESTS)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
