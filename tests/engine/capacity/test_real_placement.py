"""Reading capacity from a real Placement that stands alone."""

import json
import re
import subprocess
import urllib.request

import pytest
import yaml
from click.testing import CliRunner
from placement_support import CASES, PEERS, canonical, real_placement, uuid_of, with_uuids
from screen_support import terminal

from stackview.engine import Engine
from stackview.tui.cli import main

pytestmark = pytest.mark.peer

PORT = 18120
CASE = json.loads(next(case for case in CASES if case.stem == "shared-storage").read_text())


def cli(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def answers(*words):
    lines = cli("capacity", "candidates", "--json", *words).stdout.splitlines()
    return [canonical(json.loads(line)["candidates"]) for line in lines]


@pytest.fixture(scope="module")
def placement_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("placement")
    held = CASE["fleet"]["allocations"] | {"filler": {"alone": {"MEMORY_MB": 8192}}}
    with real_placement(folder, PORT, CASE["fleet"] | {"allocations": held}):
        yield folder


@pytest.fixture
def placement(placement_folder, tmp_path, monkeypatch):
    """Configure the cloud `only`, which has just Placement's address. Its host `alone` is full."""
    auth = {"endpoint": f"http://127.0.0.1:{PORT}", "token": "admin"}
    file = tmp_path / "clouds.yaml"
    file.write_text(
        yaml.safe_dump({"clouds": {"only": {"auth_type": "admin_token", "auth": auth}}})
    )
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(file))
    return placement_folder


async def test_the_screen_sees_freed_room_and_outlives_a_restart(placement, tmp_path):
    with Engine(tmp_path / "state", cloud="only") as engine:
        async with terminal(engine) as screen:
            await screen.press("2")
            await screen.see("4 hosts", re.compile(r"alone .* 100%"), "san_pool")
            subprocess.run([PEERS / "placement", "down", placement], check=True)
            await screen.see(
                re.compile(r"\ds old ✖ Placement of 'only' cannot be reached"), "alone"
            )
            subprocess.run([PEERS / "placement", "up", placement, str(PORT)], check=True)
            await screen.gone("cannot be reached")
            before = engine.capacity.poll().fleet.provider("alone").generation
            release("filler")
            await screen.gone(re.compile(r"alone .* 100%"))
            fleet = engine.capacity.poll().fleet
            assert fleet.provider("alone").generation == before
            assert fleet.free("alone", "MEMORY_MB") == 8192


def release(consumer):
    url = f"http://127.0.0.1:{PORT}/allocations/{uuid_of('consumer', consumer)}"
    request = urllib.request.Request(url, headers={"X-Auth-Token": "admin"}, method="DELETE")
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


def test_an_import_gives_the_recorded_candidates_as_the_cloud_does(placement, tmp_path):
    held = json.loads(cli("capacity", "show", "--json", "--os-cloud", "only").stdout)["allocations"]
    if uuid_of("consumer", "filler") in held:
        release("filler")
    cases = [case for case in CASE["queries"] if "candidates" in case]
    queries = [with_uuids(case["query"], ("member_of",)) for case in cases]
    recorded = [canonical(case["candidates"]) for case in cases]
    file = tmp_path / "saved.yaml"
    assert "flavors not read" in cli("cloud", "import", file, "--os-cloud", "only").stderr
    cli("cloud", "load", file, "--yes")
    for source in (["--os-cloud", "only"], ["--fleet", file], []):
        assert answers(*source, *queries) == recorded, source
    refused = cli("capacity", "candidates", "resources=VCPUS:1", "--os-cloud", "only", status=2)
    assert "did you mean 'VCPU'" in refused.stderr
