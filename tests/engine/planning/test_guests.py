"""Previews and the local cloud give guests their cells, pins, pages and devices as Nova does."""

import json
import random

import pytest
from bench import attr, group, hot, probe, ref, resource, server
from capacity_mock import NOVA, SMALL, MockCapacity
from openstack_mock import NOVA_LIMITS

from stackview.engine import InvalidInput, Refused, plan_drain
from stackview.engine.placement import cpu_numbers

PINNED = {"hw:cpu_policy": "dedicated"}
SPECS = {
    "plain": {},
    "pinned": PINNED,
    "wide": PINNED | {"hw:numa_nodes": 2},
    "paired": PINNED | {"hw:cpu_thread_policy": "require"},
    "emulator": PINNED | {"hw:emulator_threads_policy": "isolate"},
    "huge": {"hw:mem_page_size": "1GB"},
    "gpu": PINNED | {"pci_passthrough:alias": "gpu:1"},
    "shared": {"hw:cpu_policy": "shared"},
    "typo": {"pci_passthrough:alias": "gpus:1"},
    "fast": {"aggregate_instance_extra_specs:ssd": "true"},
}
FILTERS = [
    *("AggregateInstanceExtraSpecsFilter", "ImagePropertiesFilter"),
    *("PciPassthroughFilter", "NUMATopologyFilter"),
]


def numa_host(name, first=0, dedicated=6):
    """Return a host with two cells, a GPU in cell 0 and one virtual function in cell 1."""
    cells = [
        {
            "shared": f"{cpu}-{cpu + 1}",
            "dedicated": f"{cpu + 2}-{cpu + 1 + dedicated}",
            "threads": 2,
            "memory": 16384,
            "pages": {1048576: 4},
        }
        for cpu in (first, first + 8)
    ]
    devices = [
        {"name": "gpu0", "cell": 0, "vendor_id": "10de", "product_id": "20b5"},
        {"name": "nic0", "cell": 1, "type": "type-VF", "tags": {"physical_network": "core"}},
    ]
    return {
        "name": name,
        "inventories": {"VCPU": 4, "PCPU": 12, "MEMORY_MB": 32768, "DISK_GB": 100},
        "host": {"devices": devices, "supported": [["x86_64", "kvm", "hvm"]]},
        "children": [{"name": f"{name}-{n}", "cell": cell} for n, cell in enumerate(cells)],
    }


def use_cloud(bench, *hosts):
    flavors = {
        f"{name}{vcpus}": {"vcpus": vcpus, "ram": 1024 * vcpus, "disk": 1, "extra_specs": specs}
        for name, specs in SPECS.items()
        for vcpus in (2, 4)
    }
    images = {"pinning": {"hw_cpu_policy": "dedicated"}, "arm": {"hw_architecture": "aarch64"}}
    bench.cloud(
        providers=list(hosts or [numa_host("a")]),
        flavors=flavors,
        images={name: {"properties": images.get(name, {})} for name in ("cirros", "next", *images)},
        networks={
            "core": {"physical_network": "core", "subnets": {"s": {"cidr": "10.2.0.0/24"}}},
            "outside": {"external": True},
        },
        scheduler={
            "filters": FILTERS,
            "aliases": {"gpu": {"vendor_id": "10de", "product_id": "20b5"}},
            "aggregates": {},
        },
    )


def stored_claims(bench):
    """Return the claims by resource path, as another process reads them."""
    with bench.reopened() as engine:
        claims = engine.capacity.view().fleet.claims
    paths = {id: path for path, id in bench.ids().items()}
    return {paths[id]: claim for id, claim in claims.items()}


def apply_as_planned(bench, template):
    plan = bench.preview(template)
    assert (plan.fit.verdict, plan.refusals) == ("fits", ()), plan.fit.reasons
    bench.complete(plan)
    claims = stored_claims(bench)
    assert claims.items() >= plan.fit.claims.items()
    for path, allocation in plan.fit.placements.items():
        assert bench.engine.describe("s", path).allocation == allocation
    return claims


def direct(network="core"):
    return {"network": network, "port_extra_properties": {"binding:vnic_type": "direct"}}


@pytest.mark.parametrize("seed", range(2))
def test_the_apply_does_what_the_preview_said_and_leaves_nothing_pinned(bench, seed):
    use_cloud(bench, numa_host("a"), numa_host("b"))
    bench.apply(hot())
    draw, servers, verdicts = random.Random(seed), {}, set()
    kinds = ("plain", "pinned", "wide", "paired", "emulator", "huge", "gpu")
    for round in range(8):
        wanted = dict(servers)
        for name in draw.sample("tuvwxyz", 1 + 2 * (round == 0)):
            flavor = f"{draw.choice(kinds)}{draw.choice((2, 4))}"
            wanted[name] = server(flavor=flavor, user_data=draw.choice("ab"))
        plan = bench.preview(hot(wanted))
        verdicts.add(plan.fit.verdict)
        if plan.fit.verdict == "no-fit":
            before = stored_claims(bench)
            operation = bench.run(plan, force=True, rollback=True)
            assert "no valid host" in operation.failure.reason
            assert stored_claims(bench) == before
            continue
        servers = wanted
        claims = apply_as_planned(bench, hot(servers)).values()
        pins = [(c.host, cpu) for c in claims for part in c.cells for cpu in cpu_numbers(part.held)]
        assert len(pins) == len(set(pins))
    assert verdicts == {"fits", "no-fit"}
    bench.delete()
    fleet = bench.engine.capacity.view().fleet
    assert not (fleet.claims or fleet.allocations)


def test_the_image_counts_also_behind_a_boot_volume(bench):
    use_cloud(bench)

    def from_volume(**device):
        return resource("Nova::Server", flavor="plain2", block_device_mapping_v2=[device])

    resources = {
        "disk": resource("Cinder::Volume", size=1, image="pinning"),
        "clone": resource("Cinder::Volume", source_volid=ref("disk")),
        "a": server(flavor="plain2", image="pinning"),
        "b": from_volume(image="pinning", volume_size=1),
        "c": from_volume(volume_id=ref("clone")),
    }
    assert bench.preview(hot(resources)).to_json()["fit"]["claims"]["a"] == {
        "host": "a",
        "cells": [
            {"cell": 0, "memory": 2048, "shared_cpus": 0, "pinned": [2, 3], "page_kib": None}
            | {"emulator": [], "idle": []}
        ],
        "devices": {},
    }
    apply_as_planned(bench, hot(resources))
    claims = apply_as_planned(bench, hot(resources | {"d": from_volume(volume_id=ref("disk"))}))
    assert [claims[name].cells[0].pinned.bit_count() for name in "abcd"] == [2] * 4


def test_what_novas_api_refuses_is_refused(bench):
    use_cloud(bench)
    bench.apply(hot({"db": server(flavor="plain2")}))
    for properties, why in (
        ({"flavor": "typo2"}, "gpus"),
        ({"flavor": "shared2", "image": "pinning"}, "dedicated"),
        ({"flavor": "plain2", "image": "pinning"}, "changes its NUMA topology"),
    ):
        plan = bench.preview(hot({"db": server(**properties)}))
        assert why in plan.refusals[0] and plan.refusals[0].startswith("db: ")
        with pytest.raises(Refused, match=why):
            bench.engine.apply(plan, force=True)
    plan = bench.preview(hot({"db": server(flavor="plain2", image="arm")}))
    assert "cannot be rebuilt" in bench.force(plan, "it cannot be rebuilt on a").reason


def test_a_rebuild_keeps_the_pins_and_a_rollback_resizes_back(bench):
    use_cloud(bench)
    first = apply_as_planned(bench, hot({"db": server(flavor="gpu2")}))
    assert apply_as_planned(bench, hot({"db": server(flavor="gpu2", image="next")})) == first
    # The old size keeps the only GPU until the new one has its room.
    assert bench.preview(hot({"db": server(flavor="gpu4", image="next")})).fit.verdict == "no-fit"
    failing = {
        "db": server(flavor="pinned4", image="next"),
        "x": probe(fail=True, _depends_on="db"),
    }
    assert bench.run(bench.preview(hot(failing)), rollback=True).status == "ROLLBACK_COMPLETE"
    assert stored_claims(bench) == first


def test_an_sriov_port_takes_a_device_of_its_physical_network(bench):
    use_cloud(bench)
    port = resource("Neutron::Port", network=ref("net"), **{"binding:vnic_type": "direct"})

    def template(physnet, **more):
        return hot(
            {
                "net": resource("Neutron::ProviderNet", network_type="flat", **physnet),
                "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.3.0.0/24"),
                "port": port,
                "vm": server(flavor="pinned2", networks=[{"port": ref("port")}], **more),
            }
        )

    assert bench.preview(template({"physical_network": "edge"})).fit.verdict == "no-fit"
    for user_data in "ab":  # The replacement takes over the port, and the only device with it.
        claim = apply_as_planned(bench, template({"physical_network": "core"}, user_data=user_data))
        assert (claim["vm"].devices, claim["vm"].cells[0].cell) == ({"nic0": 1}, 1)
    trunked = {
        "port": resource("Neutron::Port", network="core", **{"binding:vnic_type": "direct"}),
        "trunk": resource("Neutron::Trunk", port=ref("port")),
        "vm": server(flavor="plain2", networks=[{"port": attr("trunk", "port_id")}]),
    }
    (reason,) = bench.preview(hot(trunked), name="t").fit.reasons
    assert "no host fits" in reason and "direct port on core" in reason


def test_a_running_server_gains_and_loses_a_device(bench):
    use_cloud(bench)

    def template(*more):
        return hot({"vm": server(flavor="plain2", networks=[{"network": "core"}, *more])})

    apply_as_planned(bench, template())
    assert apply_as_planned(bench, template(direct()))["vm"].devices == {"nic0": 1}
    second = bench.preview(template(direct(), direct() | {"tag": "second"}))
    assert second.fit.reasons[0] == "vm: a has no free device for its new SR-IOV port"
    assert not any(claim.devices for claim in apply_as_planned(bench, template()).values())


def test_what_is_not_known_never_fits(bench):
    late = {"name": resource("Cinder::Volume", size=1, name="cirros")}
    for properties, why in (
        ({"networks": [direct("private")]}, "device"),
        ({"image": attr("name", "display_name")}, "the properties of its image are not known"),
        ({"scheduler_hints": {"query": "[]"}}, "the scheduler hint query is not modelled"),
    ):
        fit = bench.preview(hot(late | {"vm": server(**properties)})).fit
        assert fit.verdict == "unknown" and why in fit.reasons[0]


def test_aggregates_and_flavors_of_the_same_plan_take_part(bench):
    use_cloud(bench, numa_host("a"), numa_host("b"))
    flavor = resource("Nova::Flavor", vcpus=2, ram=512, extra_specs=PINNED | SPECS["fast"])

    def template(host, count=1):
        metadata = {"ssd": "true", "note": {"get_param": "secret"}}
        return hot(
            {
                "pool": group(count, server(flavor=ref("flavor"))),
                "flavor": flavor,
                "ssd": resource("Nova::HostAggregate", name="ssd", hosts=[host], metadata=metadata),
            },
            parameters={"secret": {"type": "string", "default": "s3cr3t-x", "hidden": True}},
        )

    assert bench.preview(hot({"vm": server(flavor="fast2")})).fit.verdict == "no-fit"
    assert bench.preview(template("b")).inputs.awaited_steps["pool/0"] == ["ssd"]
    assert apply_as_planned(bench, template("b"))["pool/0"].host == "b"
    elsewhere = bench.preview(hot({"vm": server(flavor="fast2")}), name="t")
    assert elsewhere.fit.placements["vm"].keys() == {"b"}
    assert apply_as_planned(bench, template("a", 2))["pool/1"].host == "a"
    # The older plan is fitted again, since the aggregate has changed.
    assert bench.complete(elsewhere).resources["vm"].summary == "a"
    assert "s3cr3t-x" not in json.dumps(bench.engine.capacity.view().fleet.to_document())


def test_five_anti_affine_servers_on_four_hosts_certainly_do_not_fit(bench):
    apart = resource("Nova::ServerGroup", policies=["anti-affinity"])
    pool = group(5, server(scheduler_hints={"group": ref("apart")}))
    fit = bench.preview(hot({"apart": apart, "pool": pool})).fit
    assert fit.verdict == "no-fit"
    assert len(fit.reasons) == 1 and "anti-affinity rules out 4 of 4 hosts" in fit.reasons[0]


def test_a_new_cloud_file_keeps_the_pins_or_moves_them_or_is_refused(bench):
    use_cloud(bench)
    first = apply_as_planned(bench, hot({"db": server(flavor="gpu4")}))
    use_cloud(bench, numa_host("a"), numa_host("b"))
    assert stored_claims(bench) == first
    use_cloud(bench, numa_host("a", first=100))
    moved = stored_claims(bench)
    assert cpu_numbers(moved["db"].cells[0].pinned) == [102, 103, 104, 105]
    assert moved["db"].devices == {"gpu0": 1}
    with pytest.raises(InvalidInput, match="'a' no longer has the cells, CPUs, pages or devices"):
        use_cloud(bench, numa_host("a", dedicated=2))
    assert stored_claims(bench) == moved
    bench.engine.capacity.unset_allocations([bench.ids()["db"]]).apply()
    assert stored_claims(bench) == {}


def test_a_real_clouds_image_and_network_count_and_are_read_once(mock, mocked):
    MockCapacity(mock, 30)
    mock.canned[f"{NOVA}/limits"] = {"limits": {"absolute": NOVA_LIMITS}}
    mock.catalog["image"] = "/image"
    flavor = {"id": "1", "name": "shared", **SMALL, "extra_specs": SPECS["shared"]}
    mock.canned[f"{NOVA}/flavors/detail"] = {"flavors": [flavor]}
    mock.canned[f"{NOVA}/flavors/shared"] = {"flavor": flavor}
    mock.add("image", name="cirros", status="active")
    mock.add("image", name="pinning", status="active", hw_cpu_policy="dedicated")
    mock.add("network", name="core", **{"provider:physical_network": "core"})

    def preview(count, **properties):
        template = hot({"pool": group(count, server(flavor="shared", **properties))})
        mock.calls.clear()
        return mocked.engine.preview("s", mocked.inputs(template), wait=False)

    assert preview(2, networks=[{"network": "core"}]).fit.verdict == "fits"
    assert "dedicated" in preview(2, image="pinning").refusals[0]
    assert preview(2, networks=[direct()]).fit.verdict == "unknown"
    calls = len(mock.calls)
    assert "device" in preview(20, networks=[direct()]).fit.reasons[0]
    assert len(mock.calls) == calls


def test_a_forced_host_and_a_hint_without_its_filter_bind_no_more_than_in_nova(bench):
    use_cloud(bench, numa_host("a"), numa_host("b"))

    def on_a(flavor):
        return server(flavor=flavor, availability_zone="nova:a")

    apply_as_planned(bench, hot({"vm": on_a("plain2")}))
    assert plan_drain(bench.engine.capacity.view(), ["a"]).verdict == "fits"
    # The old size stays on a during the resize, which leaves too few CPUs there.
    near = server(flavor="plain4", scheduler_hints={"same_host": [ref("vm")]})
    for resources in ({"vm": on_a("plain4")}, {"vm": on_a("plain4"), "near": near}):
        apply_as_planned(bench, hot(resources))
    located = bench.engine.capacity.view().locate("s")
    assert {who.resource: who.host for who in located} == {"vm": "b", "near": "a"}
