"""How a preview reads capacity, on a mock cloud larger and more varied than the real test cloud."""

import re
from collections import Counter

from stackview.engine.placement import Flavor, Guest
from stackview.engine.placement.scheduler import Scheduler

HOSTS = [f"h{n}" for n in range(500)]


def serve_fleet(mock):
    """Serve 500 hosts that share the storage nfs. h0 is full, h1 is down, and h2 is in east."""

    def providers(query):
        entries = [
            {"uuid": n, "name": n, "parent_provider_uuid": None, "root_provider_uuid": n}
            for n in [*HOSTS, "nfs"]
        ]
        return {"resource_providers": [entry | {"generation": 1} for entry in entries]}

    def single_provider(name, traits, used, **totals):
        units = {"reserved": 0, "allocation_ratio": 1.0, "min_unit": 1, "step_size": 1}
        inventories = {c: units | {"total": n, "max_unit": n} for c, n in totals.items()}
        parts = {"inventories": inventories, "usages": used, "traits": traits, "aggregates": ["a"]}
        return {f"/placement/resource_providers/{name}/{k}": {k: v} for k, v in parts.items()}

    resources = {"VCPU": {"capacity": 64, "used": 2}, "MEMORY_MB": {"capacity": 8192, "used": 512}}
    mock.fail("/limits", 403, times=99)
    zones = {"east": ["h2"], "west": [host for host in HOSTS if host != "h2"]}
    mock.canned |= {
        "/placement/resource_providers": providers,
        "/placement/allocation_candidates": {
            "provider_summaries": {h: {"resources": resources, "traits": []} for h in HOSTS[1:]}
        },
        "/placement/allocations/vm": {"allocations": {"h0": {"resources": {"MEMORY_MB": 1024}}}},
        "/compute/v2.1/os-hypervisors/detail": {
            "hypervisors": [
                {"id": h, "service": {"host": f"{h}-service"}, "vcpus": 16, "memory_mb": 8192}
                | {"status": "enabled", "state": "down" if h == "h1" else "up"}
                for h in HOSTS
            ]
        },
        "/compute/v2.1/os-availability-zone/detail": {
            "availabilityZoneInfo": [
                {"zoneName": zone, "hosts": {f"{h}-service": {"nova-compute": {}} for h in hosts}}
                for zone, hosts in zones.items()
            ]
        },
        **single_provider("h0", [], {"MEMORY_MB": 8192}, VCPU=16, MEMORY_MB=8192),
        **single_provider("nfs", ["MISC_SHARES_VIA_AGGREGATE"], {}, DISK_GB=100),
    }


def test_a_large_fleet_takes_a_few_calls(mock, mocked):
    serve_fleet(mock)
    fleet = mocked.behind_its_back.read_capacity(["instances"], ["vm"]).fleet
    assert Counter(re.findall(r"/placement/(\w+)|/(os-\w+)", " ".join(mock.calls))) == {
        # One call lists all providers and one the members of nfs's aggregate. Three more are about
        # h0, and four about nfs.
        ("resource_providers", ""): 9,
        ("allocation_candidates", ""): 1,
        ("allocations", ""): 1,
        ("", "os-hypervisors"): 1,
        ("", "os-aggregates"): 1,
        ("", "os-availability"): 1,
    }
    assert (len(fleet.providers), fleet.free("h0", "MEMORY_MB")) == (501, 0)
    assert fleet.allocations["vm"] == {"h0": {"MEMORY_MB": 1024}}

    def place(vcpus, zone=None, **rules):
        return Scheduler(fleet).find(Guest(Flavor("f", vcpus, 1024, 10, {}), zone, **rules))

    assert place(16, "east").allocation == {
        "h2": {"VCPU": 16, "MEMORY_MB": 1024},
        "nfs": {"DISK_GB": 10},
    }
    assert place(17) is None
    assert place(1, only_hosts=frozenset(["h0", "h1"])) is None


def test_a_preview_and_the_capacity_page_see_the_same_fleet(mock, mocked):
    serve_fleet(mock)
    previewed = mocked.behind_its_back.read_capacity(["instances"]).fleet
    shown = mocked.engine.capacity.view("usage").fleet
    assert previewed.providers == shown.providers
    assert previewed.available == shown.available


def test_without_novas_hosts_the_capacity_is_unknown(mock, mocked):
    serve_fleet(mock)
    mock.fail("/os-hypervisors", 403)
    capacity = mocked.behind_its_back.read_capacity(["instances"])
    assert capacity.fleet is None
    assert "HTTP 403" in capacity.why_no_fleet


def test_without_placement_the_capacity_is_unknown(mock, mocked):
    del mock.catalog["placement"]
    mock.fail("/limits", 403)
    capacity = mocked.behind_its_back.read_capacity(["instances"])
    assert (capacity.fleet, capacity.why_no_fleet) == (
        None,
        "the cloud 'mock' has no Placement (placement)",
    )
