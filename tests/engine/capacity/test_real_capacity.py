"""Reading capacity from real Placement, Nova and Neutron services."""

import pytest
import yaml
from bench import hot, server
from click.testing import CliRunner

from stackview.engine import Engine, plan_drain
from stackview.engine.placement import zones
from stackview.tui.cli import main

pytestmark = [pytest.mark.peer, pytest.mark.timeout(1200)]


def cli(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_an_admin_sees_a_stacks_server_and_rehearses_its_drain(real, tmp_path):
    real.apply(hot({"vm": server(flavor="m1.tiny", networks=[{"network": "private"}])}))
    view = real.engine.capacity.view("consumers", "")
    (ours,) = view.locate("s/vm")
    assert (ours.kind, ours.allocation[ours.host]["MEMORY_MB"]) == ("server", 512)
    assert view.warnings == ()
    previewed = real.behind_its_back.read_capacity(["instances"], [ours.consumer]).fleet
    assert previewed.allocations[ours.consumer] == ours.allocation
    assert previewed.available == view.fleet.available
    assert zones(previewed) == zones(view.fleet)
    assert view.report().by_name[ours.host].cells_unknown
    file = tmp_path / "saved.yaml"
    text, warnings = real.engine.capacity.import_cloud()
    file.write_text(text)
    assert [warning for warning in warnings if "not read" in warning] == []
    with Engine(tmp_path / "offline") as offline:
        offline.load_cloud(file)
        moves = {move.name: move for move in plan_drain(offline.capacity.view(), [ours.host]).moves}
    assert moves["s/vm"].target not in (None, ours.host)
    assert not moves["s/vm"].shape_assumed


def test_a_member_is_told_why_and_imports_the_rest(real_services, tmp_path, monkeypatch):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(real_services))
    monkeypatch.setenv("OS_CLOUD", "peer-member")
    assert "HTTP 403" in cli("capacity", "show", status=2).stderr
    file = tmp_path / "saved.yaml"
    assert "providers not read" in cli("cloud", "import", file).stderr
    assert yaml.safe_load(file.read_text())["flavors"]["m1.tiny"]["ram"] == 512
    cli("cloud", "load", file, "--yes")
