"""Agreement with 400 answers that were recorded from Nova 31.3.1 on made-up fleets.

A line of the file is a dump of Nova with ten cases. Each has a flavor, an image and ports, and for
each host how many such guests Nova placed there, with the cells and page sizes of the first.
"""

import json
import lzma
from pathlib import Path

import pytest

from stackview.engine import Capacity, Refused
from stackview.engine.capacity.view import FleetView
from stackview.engine.model.errors import Location
from stackview.engine.placement import Flavor, Guest, GuestPort, scheduling_properties
from stackview.engine.placement.fleet_file import read_fleet
from stackview.engine.placement.scheduler import Scheduler

FLEETS = lzma.decompress(Path(__file__).with_name("nova_cases.jsonl.xz").read_bytes()).splitlines()


def fill(fleet, guest, host):
    """Place copies of a guest on a host until it is full, release them, and return their fits."""
    scheduler, before, fits = Scheduler(fleet), (fleet.cells(host), fleet.free_devices(host)), []
    while fit := scheduler.fit_on(guest, host):
        scheduler.claim(str(len(fits)), fit.allocation, fit.claim)
        fits.append(fit)
    for number in range(len(fits)):
        scheduler.release(str(number))
    assert (fleet.cells(host), fleet.free_devices(host)) == before
    return fits


def check_case(fleet, case):
    expected, flavor = case["expect"], Flavor(case["name"], **case["flavor"])
    image = scheduling_properties(case.get("image", {}))
    given = [(port.get("physical_network"), port["vnic_type"]) for port in case.get("ports", ())]
    view = FleetView(
        fleet,
        "test",
        flavors={"f": flavor},
        images={"i": image},
        networks={str(net): GuestPort(net, tunneled=not net) for net, _ in given},
        flavors_are_drafts=True,
    )
    needs = {"image": "i", "ports": [f"{net}:{kind}" for net, kind in given]}
    if "invalid" in expected:
        with pytest.raises(Refused, match="Nova refuses the flavor f"):
            view.headroom(["f"], **needs)
        return
    (row,) = view.headroom(["f"], **needs)
    hosts = sum(answer["headroom"] > 0 for answer in expected["hosts"].values())
    assert (row.fits, row.hosts, row.exact) == (expected["headroom"], hosts, True), case["name"]
    assert view.explain("f", **needs).explanation.fitting == hosts, case["name"]
    ports = tuple(GuestPort(net, kind, tunneled=not net) for net, kind in given)
    for host, answer in expected["hosts"].items():
        fits = fill(fleet, Guest(flavor, image=image, ports=ports), host)
        parts = fits[0].claim.cells if fits and fits[0].claim else ()
        assert (len(fits), [p.cell for p in parts], [p.page_kib for p in parts if p.page_kib]) == (
            answer["headroom"],
            answer.get("cells", []),
            answer.get("page_kib", []),
        ), (case["name"], host)


def test_every_recorded_answer(tmp_path):
    checked, dump = 0, tmp_path / "nova.json"
    for recorded in map(json.loads, FLEETS):
        dump.write_text(json.dumps(recorded["nova"]))
        fleet = read_fleet(Capacity.discover_nova(dump)[0], lambda _: Location())
        for case in recorded["cases"]:
            check_case(fleet, case)
            checked += 1
    assert checked == 400
