"""Rows of Nova's tables as it stores them, and a SQLite database of them."""

import json
import sqlite3
from contextlib import closing

GPU = {"vendor_id": "10de", "product_id": "20b5"}
VF = {"vendor_id": "8086", "product_id": "154c"}


def stored(name, version, **data):
    return {"nova_object.name": name, "nova_object.version": version, "nova_object.data": data}


def cell(id, shared, dedicated, memory, pinned=(), cpus=0, used=0, version="1.5"):
    """Return a host's cell, in which neighbouring CPUs share a core and all pages are small."""
    every = sorted({*shared, *dedicated})
    pages = stored("NUMAPagesTopology", "1.1", size_kb=4, total=memory * 256, used=used * 256)
    data = {"id": id, "cpuset": list(shared), "pcpuset": list(dedicated), "memory": memory}
    data |= {"pinned_cpus": list(pinned), "cpu_usage": cpus, "memory_usage": used}
    data |= {"siblings": [every[at : at + 2] for at in range(0, len(every), 2)]}
    return stored("NUMACell", version, mempages=[pages], **data)


def pool(model, count, numa_node, **tags):
    return stored("PciDevicePool", "1.1", **model, count=count, numa_node=numa_node, tags=tags)


def compute_node(id, name, cells, pools=(), memory=4608, memory_used=512, cpus_used=0):
    return {
        "id": id,
        "uuid": f"id-{name}",
        "host": f"{name}.service",
        "hypervisor_hostname": name,
        "hypervisor_type": "QEMU",
        "hypervisor_version": 8002000,
        "cpu_info": json.dumps({"arch": "x86_64", "features": ["aes", "avx2"]}),
        "supported_instances": json.dumps([["x86_64", "kvm", "hvm"]]),
        "stats": json.dumps({"failed_builds": "0", "num_proj_p1": "1"}),
        "vcpus_used": cpus_used,
        "memory_mb": memory,
        "memory_mb_used": memory_used,
        "cpu_allocation_ratio": 4.0,
        "ram_allocation_ratio": 1.0,
        "numa_topology": json.dumps(stored("NUMATopology", "1.2", cells=cells)),
        "pci_stats": json.dumps(stored("PciDevicePoolList", "1.1", objects=list(pools))),
        "deleted": 0,
    }


def pinned_guest(id, cpus, memory=1024, version="1.6", thread_policy=None):
    """Return the topology of a guest that is pinned to `cpus` of the cell `id`."""
    own = list(range(len(cpus)))
    sets = {"cpuset": own} if version == "1.4" else {"cpuset": [], "pcpuset": own}
    data = {"cpu_pinning_raw": dict(enumerate(cpus)), "cpu_thread_policy": thread_policy}
    part = stored("InstanceNUMACell", version, id=id, memory=memory, **sets, **data)
    return stored("InstanceNUMATopology", "1.3", cells=[part])


def instance_extra(id, topology, moving_to=None, requests=()):
    sides = {"old_numa_topology": topology, "new_numa_topology": moving_to}
    return {
        "instance_uuid": id,
        "numa_topology": topology and json.dumps(topology),
        "migration_context": moving_to and json.dumps(stored("MigrationContext", "1.2", **sides)),
        "pci_requests": json.dumps(list(requests)),
        "deleted": 0,
    }


def pci_device(node, server, model, kind, address, numa_node, parent=None):
    return {
        "compute_node_id": node,
        "instance_uuid": server,
        "request_id": f"request-{server}",
        "address": address,
        "parent_addr": parent,
        "dev_type": kind,
        "numa_node": numa_node,
        "deleted": 0,
        **model,
    }


def write_database(path, nodes, guests=(), devices=()):
    """Write the three tables, in place of any that are there, and return the database's URL."""
    tables = [
        ("compute_nodes", compute_node(0, "", []), nodes),
        ("instance_extra", instance_extra("", None), guests),
        ("pci_devices", pci_device(0, "", GPU, "", "", 0), devices),
    ]
    with closing(sqlite3.connect(path)) as database, database:
        for name, columns, rows in tables:
            database.execute(f"DROP TABLE IF EXISTS {name}")
            database.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            values = ", ".join(f":{column}" for column in columns)
            database.executemany(f"INSERT INTO {name} VALUES ({values})", rows)
    return f"sqlite:///{path}"
