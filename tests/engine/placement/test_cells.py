"""Cells, pins and devices in fleet files, what stays unknown, and what a drain must keep."""

import json
from dataclasses import replace

import pytest
import yaml
from placement_support import GIB, flavor, fleet_of, host

from stackview.engine import InvalidInput, Refused, plan_drain
from stackview.engine.capacity.view import FleetView
from stackview.engine.model.errors import Location, NoFit
from stackview.engine.placement import (
    Guest,
    GuestPort,
    check_flavor,
    check_guest,
    format_cpus,
    same_topology,
    scheduling_properties,
)
from stackview.engine.placement.consumers import ConsumerInfo
from stackview.engine.placement.edits import ProviderEdit, edit_provider
from stackview.engine.placement.fleet_file import read_fleet
from stackview.engine.placement.headroom import count_headroom
from stackview.engine.placement.packing import could_pack
from stackview.engine.placement.rejections import NoHost
from stackview.engine.placement.scheduler import Scheduler

PINNED = {"hw:cpu_policy": "dedicated"}
GPU = {"pci_passthrough:alias": "gpu:1"}
FILTERS = ["ImagePropertiesFilter", "PciPassthroughFilter", "NUMATopologyFilter"]
ALIASES = {"gpu": {"vendor_id": "10de"}}
CARD = {"name": "gpu", "cell": 1, "vendor_id": "10de"}
NIC = {"cell": 0, "address": "0000:17:00.0", "tags": {"physical_network": "core"}}
FUNCTIONS = [
    NIC | {"name": "pf", "type": "type-PF"},
    NIC | {"name": "vf", "type": "type-VF", "count": 2},
]


def machine(name, *devices, pages=None, **more):
    """Return a host of two cells, each with one shared core, four dedicated ones and 16 GiB."""
    children = [
        {
            "name": f"{name}-cell{n}",
            "cell": {
                "shared": f"{10 * n}-{10 * n + 1}",
                "dedicated": f"{10 * n + 2}-{10 * n + 9}",
                "threads": 2,
                "memory": 16 * GIB,
                "pages": {1048576: 8} if pages is None else pages,
            },
        }
        for n in (0, 1)
    ]
    return {"name": name, "host": {"devices": list(devices)}, "children": children, **more}


def load(*providers, **sections):
    document = {"providers": list(providers), "scheduler": {"aliases": ALIASES}, **sections}
    return read_fleet(document, lambda keys: Location(path=".".join(map(str, keys))))


def boot(fleet, name, guest, on):
    scheduler = Scheduler(fleet)
    fit = scheduler.fit_on(guest, on)
    scheduler.claim(name, fit.allocation, fit.claim)
    return fit


def drained(fleet, guest):
    consumers = {"vm": ConsumerInfo("vm", "vm", "server", guest=guest)}
    return plan_drain(FleetView(fleet, "test", consumers), ["a"])


def test_claims_are_exclusive_and_survive_a_file_and_a_rename():
    fleet = load(machine("a", CARD))
    specs = PINNED | GPU | {"hw:emulator_threads_policy": "isolate", "hw:mem_page_size": "large"}
    fit = boot(fleet, "vm", Guest(flavor(4, 2, specs)), "a")
    (part,) = fit.claim.cells
    assert (part.cell, format_cpus(part.pinned), format_cpus(part.emulator)) == (1, "12-15", "16")
    assert fit.by_cell(fleet) == {"a-cell1": {"PCPU": 5, "MEMORY_MB": 2 * GIB}}
    with pytest.raises(NoFit, match="12-16 are not free in cell 1 of a"):
        fleet.claim({"twin": fit.allocation}, {"twin": fit.claim})
    assert list(fleet.allocations) == ["vm"]
    document = json.loads(json.dumps(fleet.to_document()))
    again = read_fleet(document, lambda _: Location())
    assert (again.cells("a"), again.claims, again.config) == (
        fleet.cells("a"),
        fleet.claims,
        fleet.config,
    )
    edit_provider(fleet, "a", ProviderEdit(rename="b"))
    assert (fleet.location("vm"), fleet.free_devices("b")) == (("b", (1,)), (0,))
    with pytest.raises(Refused, match="a-cell1 is in use by vm"):
        edit_provider(fleet, "a-cell1", ProviderEdit(make_root=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cell: {memory: 1, shared: a-b}", "CPUs are listed as in"),
        ("cell: {memory: 1, cpus: 0-3, siblings: '0,1 1,2'}", "lists a CPU twice"),
        ("cell: {memory: 1, pages: {2048: 9}}", "more than its 1 MiB"),
        ("cell: {memory: 1, cpus: 0-99999}", "numbered from 0 to 8191"),
        ("cell: {memory: 1, shared: 0-3, dedicated: 2-5}", "2-3 are both shared and dedicated"),
        ("cell: {memory: 1, thread: 2}", "did you mean 'threads'"),
        ("host: {devices: [{name: a}, {name: a}]}", "the same name"),
    ],
)
def test_what_is_wrong_with_a_cell_or_a_host(text, message):
    with pytest.raises(InvalidInput, match=message):
        load({"name": "a", **yaml.safe_load(text)})


def test_a_claim_must_name_what_its_host_has():
    claim = {"host": "a", "cells": [{"cell": 7, "memory": 1}], "devices": {"nic": 1}}
    with pytest.raises(InvalidInput, match=r"(?s)cell 7 of a is not described.*named 'nic'"):
        load(machine("a"), allocations={"vm": {"a": {"PCPU": 1}}}, claims={"vm": claim})


def test_a_physical_function_and_its_virtual_functions_exclude_each_other():
    fleet = load(machine("a", *FUNCTIONS))
    virtual, whole = (
        Guest(flavor(1, 1), ports=(GuestPort("core", kind),))
        for kind in ("direct", "direct-physical")
    )
    boot(fleet, "vm", virtual, "a")
    assert "0 free" in Scheduler(fleet).place(whole).summary
    assert Scheduler(fleet).claim_ports("vm", virtual, virtual.ports).devices == {"vf": 2}
    assert Scheduler(fleet).claim_ports("vm", virtual, virtual.ports * 2) is None
    fleet.claim({"vm": {}})
    boot(fleet, "vm", whole, "a")
    assert Scheduler(fleet).find(virtual) is None


@pytest.mark.parametrize(
    ("specs", "image", "settings", "reason"),
    [
        (GPU, {}, {}, "aliases are not known"),
        (GPU, {}, {"aliases": ALIASES}, "devices are not known"),
        ({"accel:device_profile": "fpga"}, {}, {}, "is not modelled"),
        ({"os:secure_boot": "required"}, {}, {}, "COMPUTE_SECURITY_UEFI_SECURE_BOOT"),
        ({"capabilities:cpu_info:arch": "x86_64"}, {}, {}, "cpu_info is not known"),
        ({"aggregate_instance_extra_specs:ssd": "true"}, {}, {}, "metadata is not known"),
        ({"ssd": "true"}, {}, {"aggregates": {"x": {"ssd": "true"}}}, "is enabled"),
        ({"hw:mem_page_size": "1GB"}, {}, {}, "no pools of huge pages"),
        ({"hw:numa_nodes": "1"}, {}, {"filters": []}, "NUMATopologyFilter is not enabled"),
        ({}, {}, {"filters": ["NumInstancesFilter"]}, "NumInstancesFilter is not modelled"),
        ({}, {"hw_architecture": "aarch64"}, {}, "whether the host runs aarch64"),
    ],
)
def test_what_cannot_be_checked_is_unknown_in_every_answer(specs, image, settings, reason):
    held = {"vm": {"a_numa0": {"VCPU": 2, "MEMORY_MB": 2 * GIB}}}
    fleet = load(host("a", (4, 4)), host("b", (4, 4)), scheduler=settings, allocations=held)
    wanted = flavor(2, 2, specs)
    view = FleetView(fleet, "test", flavors={"f": wanted}, images={"i": image})
    (row,) = view.headroom(image="i")
    assert (row.verdict, row.fits, row.count_text) == ("unknown", 0, "unknown (at most 3)")
    answer, trial = view.explain("f", image="i"), view.trial("f", 3, image="i")
    drain = drained(fleet, Guest(wanted, image=image))
    assert {answer.verdict, trial.verdict, drain.verdict} == {"unknown"}
    assert view.trial("f", 4, image="i").verdict == "no-fit"
    stranded = view.stranded(image="i")[0]
    for reasons in (row.unknown, answer.notes, trial.unknown, drain.unknown, stranded.unknown):
        assert reason in reasons[0]


def test_a_certain_host_comes_before_an_emptier_one_whose_cells_are_unknown():
    flat = {"name": "flat", "inventories": {"VCPU": 4, "MEMORY_MB": 512 * GIB}}
    fleet = load(flat | {"host": {"cells_unknown": "the database is down"}}, machine("a"))
    scheduler, guest = Scheduler(fleet.copy()), Guest(flavor(4, 1, PINNED))
    fits = list(iter(lambda: scheduler.find_and_claim(guest), None))
    assert [fit.host for fit in fits] == ["a"] * 4 + ["flat"]
    assert fits[-1].unknown[0].endswith("cells are unknown: the database is down")
    assert fits[-1].allocation["flat"]["VCPU"] == 4
    (row,) = FleetView(fleet, "test", flavors={"f": guest.flavor}).headroom()
    assert (row.count_text, row.cells_unknown) == ("unknown (4 to 5)", True)


def test_aggregates_keep_images_and_flavors_to_their_hosts():
    metadata = {"x": {"instance_type": "wanted, other", "hw_machine_type": "q35"}}
    filters = [*FILTERS, "AggregateTypeAffinityFilter", "AggregateImagePropertiesIsolation"]
    settings = {"filters": filters, "aggregates": metadata}
    scheduler = Scheduler(load(machine("a", aggregates=["x"]), scheduler=settings))
    guest = Guest(flavor(1, 1), image={"hw_machine_type": "q35"})
    assert scheduler.place(guest).unknown == ()
    assert scheduler.rebuild_rejection(guest, "a") is None
    other = replace(guest, image={"hw_machine_type": "pc"})
    assert "hw_machine_type=pc" in scheduler.rebuild_rejection(other, "a")
    assert scheduler.find(other) is None
    assert scheduler.find(Guest(replace(guest.flavor, name="third"))) is None


def test_an_image_may_mend_a_flavor_or_clash_with_it():
    fleet, wanted = load(machine("a")), flavor(2, 1, {"hw:cpu_thread_policy": "prefer"})
    alone, mended = Guest(wanted), Guest(wanted, image={"hw_cpu_policy": "dedicated"})
    assert check_flavor(wanted) == check_guest(mended, fleet.config) == []
    assert "needs hw:cpu_policy=dedicated" in check_guest(alone, fleet.config)[0]
    assert Scheduler(fleet).place(alone).invalid
    assert not same_topology(alone, mended)
    (row,) = FleetView(fleet, "test", flavors={"f": wanted}).headroom()
    assert (row.fits, row.verdict, bool(row.invalid)) == (0, "no-fit", True)


def test_a_near_miss_is_a_host_that_could_fit_if_it_had_room():
    def flat(name, **memory):
        return {"name": name, "inventories": {"VCPU": 64, "MEMORY_MB": memory}}

    fleet = fleet_of(
        flat("capped", total=15 * GIB, max_unit=8 * GIB),
        flat("full", total=16 * GIB),
        vm={"full": {"MEMORY_MB": 15 * GIB}},
    )
    nearest = Scheduler(fleet).explain(Guest(flavor(1, 16))).nearest
    assert [miss.host for miss in nearest] == ["full", "capped"]
    assert nearest[1].reason.endswith("its max_unit is 8192")


def test_a_guest_is_never_wider_than_its_cell_nor_given_huge_pages_for_small_ones():
    entry = host("h", (16, 64), (16, 64))
    for cell in entry["children"]:
        cell["inventories"]["VCPU"] = {"total": 16, "allocation_ratio": 4}
        cell["inventories"]["CUSTOM_HUGE_PAGES_1048576K"] = 56
    scheduler = Scheduler(fleet_of(entry))
    assert "has 16 VCPU in all" in scheduler.place(Guest(flavor(24, 1, nodes=1))).summary
    assert "8 free in small pages" in scheduler.place(Guest(flavor(2, 9, nodes=1))).summary
    largest = FleetView(scheduler.fleet, "test").largest_guests()
    assert {(g.cpus, g.memory // GIB) for g in largest if g.within == "cell"} == {(16, 8)}


def test_a_guest_of_many_cells_that_fits_nowhere_is_settled_without_trying_every_order():
    big = fleet_of(host("h", *[(8, 8)] * 11, *[(1, 8)] * 21))
    refusal = Scheduler(big).place(Guest(flavor(24, 12, nodes=12)))
    assert isinstance(refusal, NoHost)
    assert not refusal.unknown


def test_five_servers_that_must_be_apart_do_not_fit_on_four_hosts():
    fleet = fleet_of(*(host(f"h{n}", (64, 64)) for n in range(4)))
    guests = [Guest(flavor(1, 1 + n % 2)) for n in range(5)]
    assert could_pack(fleet, guests, [range(5)]) is False
    assert could_pack(fleet, guests, [range(4)]) is True


@pytest.mark.parametrize(
    ("booted", "target", "reason"),
    [
        (PINNED | GPU, machine("b"), "it has no device like 'gpu'"),
        (PINNED, machine("b", pages={1048576: 14}), "free in small pages"),
        ({"hw:mem_page_size": "large"}, machine("b", pages={2048: 4096}), "in 1 GiB pages"),
    ],
)
def test_a_drain_keeps_what_a_guest_holds_even_if_its_flavor_does_not_say(booted, target, reason):
    for other, verdict in ((target, "no-fit"), (machine("b", CARD), "fits")):
        fleet = load(machine("a", CARD), other)
        fit = boot(fleet, "vm", Guest(flavor(2, 4, booted)), "a")
        drain = drained(fleet, Guest(flavor(2, 4)))
        (move,) = drain.moves
        assert drain.verdict == verdict
        assert move.claim == replace(fit.claim, host="b") if move.target else reason in move.reason


def test_a_drain_is_unknown_for_guests_whose_needs_are_not_known():
    fleet = load(machine("a"), machine("b"), allocations={"vm": {"a": {"PCPU": 2}}})
    drain = drained(fleet, None)
    assert (drain.verdict, drain.moves[0].target) == ("unknown", "b")
    assert drain.unknown == ("its flavor, image and ports are not known",)
    alone = load(machine("a"), allocations={"vm": {"a": {"MEMORY_MB": 2}}})
    assert drained(alone, None).verdict == "no-fit"
    unlisted = plan_drain(
        FleetView(load(machine("a", CARD | {"used": 1}), machine("b")), "test"), ["a"]
    )
    assert (unlisted.verdict, unlisted.moves) == ("unknown", ())


def counted(fleet, guest):
    return count_headroom(fleet, guest, {})


def test_a_guest_is_not_promised_more_than_its_host_really_has():
    def fleet(**more):
        shared = {"total": 8, "allocation_ratio": 4, **more}
        return load({"name": "a", "inventories": {"VCPU": shared, "MEMORY_MB": 64 * GIB}})

    assert counted(fleet(), Guest(flavor(8, 1))).count_text == "4"
    assert counted(fleet(), Guest(flavor(9, 1))).count_text == "unknown (at most 3)"
    assert counted(fleet(max_unit=8), Guest(flavor(9, 1))).verdict == "no-fit"
    assert counted(fleet(max_unit=16), Guest(flavor(9, 1))).count_text == "3"
    assert [guest.cpus for guest in FleetView(fleet(), "test").largest_guests()] == [8]


def test_pins_siblings_and_page_sizes_that_are_not_recorded_are_not_guessed():
    # The eight CPUs may be four of each cell, which would leave room for no such guest.
    unclaimed = load(machine("a"), allocations={"vm": {"a": {"PCPU": 8}}})
    assert "without a claim" in counted(unclaimed, Guest(flavor(8, 1, PINNED))).unknown[0]
    assert counted(unclaimed, Guest(flavor(1, 1, {"hw:numa_nodes": "1"}))).verdict == "fits"
    cell = {"name": "a0", "inventories": {"PCPU": 12, "MEMORY_MB": 64 * GIB}}
    plain = load({"name": "a", "traits": ["HW_CPU_HYPERTHREADING"], "children": [cell]})
    for specs, text in (
        ({"hw:mem_page_size": "4"}, "4"),
        ({"hw:mem_page_size": "2"}, "unknown (at most 4)"),
        ({"hw:cpu_thread_policy": "require"}, "unknown (at most 4)"),
    ):
        assert counted(plain, Guest(flavor(3, 1, PINNED | specs))).count_text == text


def test_an_aggregate_may_be_kept_for_one_operating_system():
    settings = {
        "filters": ["AggregateImagePropertiesIsolation"],
        "aggregates": {"licensed": {"os_distro": "windows"}},
    }
    fleet = load(machine("a", aggregates=["licensed"]), scheduler=settings)
    for name, verdict in (("windows", "fits"), ("ubuntu", "no-fit")):
        guest = Guest(flavor(1, 1), image=scheduling_properties({"os_distro": name}))
        assert counted(fleet, guest).verdict == verdict


def test_virtual_hardware_that_nova_refuses():
    def refusal(specs, image):
        return "".join(check_guest(Guest(flavor(4, 1, specs), image=image), load().config))

    two = {"hw:cpu_max_sockets": "2"}
    assert refusal(two, {"hw_cpu_sockets": "2"}) == refusal(two, {"hw_cpu_max_sockets": "1"}) == ""
    assert "does not go with" in refusal(two, {"hw_cpu_max_sockets": "4"})
    assert "over the limit of 2" in refusal(two, {"hw_cpu_sockets": "4"})
    assert "allow 2 of its 4" in refusal(two, {"hw_cpu_max_cores": "1", "hw_cpu_max_threads": "1"})
    assert "uefi" in refusal({}, {"hw_firmware_stateless": "true"})
    assert refusal({}, {"hw_firmware_stateless": "true", "hw_firmware_type": "uefi"}) == ""


def test_a_drain_needs_the_classes_that_a_guest_holds_beside_its_flavor():
    link = {"NET_BW_EGR_KILOBIT_PER_SEC": 1000}
    held = {"vm": {"a": {"VCPU": 1, "MEMORY_MB": GIB, **link}}}
    for other, verdict in (({}, "no-fit"), (link, "unknown")):
        hosts = machine("a", inventories=link), machine("b", inventories=other)
        assert drained(load(*hosts, allocations=held), Guest(flavor(1, 1))).verdict == verdict


@pytest.mark.parametrize(
    ("policy", "most", "verdict"),
    [("anti-affinity", 1, "no-fit"), ("anti-affinity", 2, "fits"), ("affinity", 1, "unknown")],
)
def test_a_drain_follows_a_server_group_as_nova_does(policy, most, verdict):
    fleet, guest, consumers = load(machine("a"), machine("b")), Guest(flavor(1, 1)), {}
    for name in ("one", "two"):
        boot(fleet, name, guest, "a")
        consumers[name] = ConsumerInfo(name, name, "server", None, None, guest, "g", policy, most)
    assert plan_drain(FleetView(fleet, "test", consumers), ["a"]).verdict == verdict


def test_an_audit_finds_a_pin_that_is_claimed_twice():
    claim = {"host": "a", "cells": [{"cell": 0, "memory": 1, "pinned": "2-3"}]}
    fleet = load(
        machine("a"),
        allocations={name: {"a": {"PCPU": 2}} for name in "xy"},
        claims=dict.fromkeys("xy", claim),
    )
    found = [(f.subject, f.detail) for f in FleetView(fleet, "test").audit() if f.kind == "claim"]
    assert found == [("y", "the CPUs 2-3 are not free in cell 0 of a")]


def test_a_misspelt_key_of_an_alias_is_refused():
    with pytest.raises(InvalidInput, match="did you mean 'vendor_id'"):
        load(scheduler={"aliases": {"gpu": {"vendor": "10de"}}})


def test_a_count_is_exact_once_a_class_or_the_devices_have_run_out():
    guest = Guest(flavor(1, 1, {"resources1:PGPU": "1"}))
    assert counted(load(machine("a", inventories={"PGPU": 3})), guest).count_text == "3"
    cells = [{"name": f"a{n}", "inventories": {"PCPU": 8, "MEMORY_MB": 8 * GIB}} for n in (0, 1)]
    fleet = load({"name": "a", "host": {"devices": [CARD | {"count": 2}]}, "children": cells})
    assert counted(fleet, Guest(flavor(1, 1, PINNED | GPU))).count_text == "2"
