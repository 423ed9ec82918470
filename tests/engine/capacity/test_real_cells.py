"""Previews and a drain, held against what a real Nova with NUMA hosts then does."""

import os
import re
import subprocess

import pytest
from bench import hot, server
from manifest_support import TESTS
from sqlalchemy import make_url

from stackview.engine import Capacity, plan_drain

pytestmark = [pytest.mark.peer, pytest.mark.timeout(1200)]


def boot(real, flavor):
    """Create a stack of one server even if it will not fit, and return the preview's verdict."""
    template = hot({"vm": server(flavor=flavor, networks=[{"allocate_network": "none"}])})
    plan = real.preview(template, name=flavor.replace(".", "-"))
    operation = real.run(plan, force=True)
    assert operation.succeeded or "No valid host" in operation.failure.reason
    assert plan.fit.verdict == ("fits" if operation.succeeded else "no-fit"), plan.fit.reasons
    return plan.fit.verdict


def migrate(real, move):
    """Have Nova carry out a drain's move, and return the fleet as it was until confirmed."""
    nova, path = real.behind_its_back.connection.api("compute"), f"/servers/{move.consumer}"

    def act(action, status):
        nova.call_once("POST", f"{path}/action", action)
        real.until(lambda: nova.get(path)["server"]["status"] == status)

    act({"migrate": {"host": move.target}}, "VERIFY_RESIZE")
    fleet = real.engine.capacity.view().fleet
    act({"confirmResize": None}, "ACTIVE")
    return fleet


def manuals_dump(folder):
    """Run the command of the manual's script for a dump, and return the file that it writes."""
    script = (TESTS.parent / "samples/reference/dump-nova.sh").read_text()
    command = re.search(r"^mysql( .*?^SQL$)", script, re.MULTILINE | re.DOTALL)[1]
    url = make_url(os.environ["STACKVIEW_NOVA_DATABASE"])
    client = f"mariadb --no-defaults --host={url.host} --port={url.port} --user={url.username}"
    environment = os.environ | {"MYSQL_PWD": url.password}
    subprocess.run(["sh", "-c", client + command], cwd=folder, env=environment, check=True)
    return folder / "nova.json"


def test_nova_does_what_previews_and_a_drain_foresee(numa_cloud, real):
    capacity = real.engine.capacity
    assert capacity.view("inventories").headroom(["n1.gpu"])[0].fits == 3
    assert [boot(real, flavor) for flavor in ("n1.gpu", "n1.pinned4", "n1.huge2m")] == ["fits"] * 3

    view = capacity.view()
    document, warnings = Capacity.discover_nova(
        manuals_dump(real.folder), os.environ["STACKVIEW_NOVA_CONF"]
    )
    dumped = capacity.for_file(real.write("dumped.yaml", document)).view().fleet
    assert (view.warnings, warnings) == ((), [])
    assert (dumped.claims, dumped.config) == (view.fleet.claims, view.fleet.config)
    assert dumped.available == view.fleet.available

    source = view.locate("n1-gpu")[0].host
    drain = plan_drain(view, [source])
    assert drain.verdict == "fits"
    for move in sorted(drain.moves, key=lambda move: move.step):
        moving = migrate(real, move)
        claim = moving.claims[move.consumer]
        assert (claim.host, tuple(part.cell for part in claim.cells)) == (move.target, move.cells)
        assert view.fleet.claims[move.consumer] in moving.claims_on(source).values()

    def is_drained():
        now = capacity.view()
        return not (now.warnings or now.fleet.claims_on(source))

    real.until(is_drained)
    verdicts = [boot(real, flavor) for flavor in ("n1.huge1g", "n1.wide", "n1.pinned10")]
    assert verdicts[-1] == "no-fit"
