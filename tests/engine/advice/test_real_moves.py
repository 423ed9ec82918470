"""A plan, carried out by a real Nova with NUMA hosts through the saved script.

Only libvirt's driver claims cells in a live migration, and these hosts have a fake one. So the
guests with cells move cold here, and only one without them moves live.
"""

import os
import subprocess
from dataclasses import replace

import pytest

from stackview.engine import SearchControl, moves_as_script, plan_room
from stackview.engine.advice.goal import Goal
from stackview.engine.advice.search import find_moves

pytestmark = [pytest.mark.peer, pytest.mark.timeout(1200)]


def test_nova_migrates_and_then_boots_as_planned(numa_cloud, real, real_services):
    nova, booted = real.behind_its_back.connection.api("compute"), []
    flavors = {each["name"]: each["id"] for each in nova.get("/flavors")["flavors"]}
    image = real.behind_its_back.search("image")[0]["id"]

    def status(id):
        found = nova.request_or_none("GET", f"/servers/{id}")
        return found and found["server"]["status"]

    def boot(flavor, host):
        given = {"name": flavor, "flavorRef": flavors[flavor], "imageRef": image, "host": host}
        made = nova.call_once("POST", "/servers", {"server": given | {"networks": "none"}})
        booted.append(id := made["server"]["id"])
        real.until(lambda: status(id) != "BUILD")
        assert status(id) == "ACTIVE"
        return id

    def hosts_are_free():
        """Say whether Placement and Nova's record of the hosts have let go of the servers too."""
        now = real.engine.capacity.view()
        return not (now.warnings or now.fleet.allocations.keys() & booted)

    try:
        gpu, pinned = boot("n1.gpu", "numa1"), boot("n1.pinned2", "numa1")
        floating = boot("m1.tiny", "numa3")
        nova.call_once("POST", f"/servers/{pinned}/action", {"os-stop": None})
        real.until(lambda: status(pinned) == "SHUTOFF")
        view, wanted = real.engine.capacity.view(), [(2, "n1.wide")]
        drain = find_moves(view, Goal(empty=frozenset(["numa3"])), SearchControl(600))
        view = replace(view, fleet=drain.fleet_after(view.fleet))
        # numa1 is the only host of its aggregate.
        assert plan_room(view, wanted).verdict == "no-fit"
        plan = plan_room(view, wanted, leave_aggregates=True)
        assert (plan.verdict, plan.optimal) == ("after-moves", True)
        moves = drain.moves + plan.moves
        assert {move.consumer: move.cold for move in moves} == {
            floating: "",
            gpu: "it has a PCI device",
            pinned: "it is shut off",
        }

        client = real_services.parent / "openstack-venv/bin"
        environment = {"PATH": f"{client}:{os.defpath}", "OS_CLOUD": "peer"}
        script = real.write("moves.sh", moves_as_script(moves))
        subprocess.run(["sh", script], env=os.environ | environment, check=True)

        expected = {move.consumer: move.after for move in moves}
        expected |= {boot(each.flavor, each.after.host): each.after for each in plan.boots}
        fleet = real.engine.capacity.view().fleet
        assert {id: fleet.location(id) for id in expected} == {
            id: (fit.host, fit.cells) for id, fit in expected.items()
        }
        assert fleet.available == plan.fleet_after(view.fleet).available
    finally:
        for id in booted:
            nova.request_or_none("DELETE", f"/servers/{id}")
        real.until(lambda: not any(map(status, booted)))
        real.until(hosts_are_free)
