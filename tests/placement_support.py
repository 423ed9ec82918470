"""Fleets, queries and the real Placement, for tests and benchmarks of capacity."""

import http.client
import json
import os
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from stackview.engine.model.errors import Location
from stackview.engine.placement import Flavor
from stackview.engine.placement.fleet_file import read_fleet

PEERS = Path(__file__).parent / "peers"
CASES = sorted((Path(__file__).parent / "engine/placement/cases").glob("*.json"))
GIB = 1024
TRAITS = ["CUSTOM_A", "CUSTOM_B"]
CLASSES = ["VCPU", "MEMORY_MB", "DISK_GB"]

_SIZES = {"big": ("cn1", 6), "small": ("cn2", 3), "tiny": ("cn3", 1)}
# Only once `small` has joined `tiny` is there room for `big`, or for another like it.
TIGHT_CLOUD = {
    "providers": [
        {"name": name, "aggregates": racks, "inventories": {"VCPU": 8, "MEMORY_MB": gib * GIB}}
        for name, racks, gib in (("cn1", ["rack-1"], 6), ("cn2", [], 8), ("cn3", [], 4))
    ],
    "allocations": {n: {on: {"VCPU": 1, "MEMORY_MB": g * GIB}} for n, (on, g) in _SIZES.items()},
    "flavors": {name: {"vcpus": 1, "ram": gib * GIB} for name, (_, gib) in _SIZES.items()},
    "consumers": {name: {"flavor": name} for name in _SIZES},
}


def fleet_of(*providers, **allocations):
    document = {"providers": list(providers), "allocations": allocations}
    return read_fleet(document, lambda keys: Location(path=".".join(map(str, keys))))


def host(name, *cells, cpu="VCPU", **more):
    """Return a fleet file's entry for a host, with a NUMA cell for each pair of CPUs and GiB."""
    children = [
        {
            "name": f"{name}_numa{number}",
            "traits": ["HW_NUMA_ROOT"],
            "inventories": {cpu: cpus, "MEMORY_MB": memory * GIB},
        }
        for number, (cpus, memory) in enumerate(cells)
    ]
    return {"name": name, "children": children, **more}


def gpu_host(count):
    children = [{"name": f"gpu{n}", "inventories": {"PGPU": 1}} for n in range(count)]
    return {"name": "trainer", "inventories": {"VCPU": 64}, "children": children}


def gpu_query(groups, policy="none"):
    return "&".join([*(f"resources{n}=PGPU:1" for n in range(groups)), f"group_policy={policy}"])


def flavor(cpus, gib, specs=None, *, nodes=None, disk=0):
    specs = (specs or {}) | ({"hw:numa_nodes": str(nodes)} if nodes else {})
    return Flavor("wanted", cpus, gib * GIB, disk, specs)


def canonical(candidates):
    """Return candidates in a form that can be compared whatever their order."""
    return sorted(json.dumps(candidate, sort_keys=True) for candidate in candidates)


def random_providers(rng):
    def provider(name, depth):
        inventories = {
            cls: {
                "total": rng.randint(1, 6),
                "max_unit": rng.choice([2, 3, 9, 9]),
                "step_size": rng.choice([1, 1, 1, 2]),
            }
            for cls in CLASSES
            if rng.random() < 0.6
        }
        width = rng.randint(0, 3 - 2 * depth) if depth < 2 else 0
        return {
            "name": name,
            "traits": [trait for trait in TRAITS if rng.random() < 0.5],
            "aggregates": [group for group in "ab" if rng.random() < 0.35],
            "inventories": inventories,
            "children": [provider(f"{name}_{n}", depth + 1) for n in range(width)],
        }

    shared = provider("pool", 2) | {"traits": ["MISC_SHARES_VIA_AGGREGATE", *TRAITS]}
    return [provider("h0", 0), provider("h1", 0), shared]


@contextmanager
def real_placement(folder, port, document, environment=None):
    """Start a fresh real Placement service, load a fleet into it, and yield a client for it."""
    script = [PEERS / "placement"]
    (folder / "placement.db").unlink(missing_ok=True)
    env = os.environ | (environment or {})
    subprocess.run([*script, "up", folder, str(port)], check=True, env=env, stdout=subprocess.PIPE)
    try:
        file = folder / "fleet.json"
        file.write_text(json.dumps(document))
        load = [sys.executable, PEERS / "load-fleet", file, f"http://127.0.0.1:{port}"]
        subprocess.run(load, check=True)
        yield RealPlacement(port, document, int((folder / "server.pid").read_text()))
    finally:
        subprocess.run([*script, "down", folder], check=True)


class RealPlacement:
    def __init__(self, port, document, pid):
        self.port, self.pid = port, pid
        names = fleet_of(*document["providers"]).providers
        self.names = {uuid_of("provider", name): name for name in names}

    def candidates(self, query, timeout=300):
        """Return Placement's candidates by provider name, with repeats, or None for HTTP 400."""
        headers = {"X-Auth-Token": "admin", "OpenStack-API-Version": "placement 1.39"}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=timeout)
        connection.request("GET", f"/allocation_candidates?{with_uuids(query)}", headers=headers)
        response = connection.getresponse()
        body = response.read()
        connection.close()
        if response.status == 400:
            return None
        assert response.status == 200, body
        return [
            {self.names[id]: held["resources"] for id, held in request["allocations"].items()}
            for request in json.loads(body)["allocation_requests"]
        ]


def uuid_of(kind, name):
    """Return the UUID that `peers/load-fleet` gives to a provider, aggregate or consumer."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"stackview:{kind}:{name}"))


def with_uuids(query, keys=("in_tree", "member_of")):
    """Replace the names of providers and aggregates in a query with their UUIDs."""
    pairs = parse_qsl(query, True)
    return urlencode([(k, _with_uuids(k, v) if k.startswith(keys) else v) for k, v in pairs])


def _with_uuids(key, value):
    if key.startswith("in_tree"):
        return uuid_of("provider", value)
    if not key.startswith("member_of"):
        return value
    prefix = next(start for start in ("!in:", "in:", "!", "") if value.startswith(start))
    return prefix + ",".join(uuid_of("aggregate", n) for n in value[len(prefix) :].split(","))
