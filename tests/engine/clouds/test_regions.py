"""OS_REGION_NAME chooses the region, every plan shows it, and a stack stays in its own."""

import json
from dataclasses import replace

import pytest
from bench import hot, resource
from screen_support import terminal

from stackview.engine.clouds.openstack.connection import CloudConnection

NET = hot({"net": resource("Neutron::Net")})
CREATE = "create s -t net.yaml -y --os-cloud mock"


@pytest.fixture(autouse=True)
def two_regions(mock):
    mock.regions = ["one", "two"]
    mock.configure(mock=mock.entry(regions=["one", "two"]))


def regions_called(mock):
    """Return the regions whose services were called since the last call of this function."""
    called, mock.called_regions = mock.called_regions, set()
    return called


@pytest.mark.parametrize("entry", [{"regions": ["one", "two"]}, {}, {"region_name": "two"}])
def test_the_variable_chooses_the_region_and_the_stack_stays_there(mock, cli, monkeypatch, entry):
    mock.configure(mock=mock.entry(**entry))
    monkeypatch.setenv("OS_REGION_NAME", "two")
    assert "on mock, project shop, region two" in cli(CREATE)
    monkeypatch.setenv("OS_REGION_NAME", "one")
    for words in ("delete s -y", "check s", "apply s -t net.yaml -y"):
        assert "the stack is in the region 'two'" in cli(f"{words} --os-cloud mock", 2)
    # Without --os-cloud the variable is ignored, as it may be meant for another cloud.
    cli("check s")
    monkeypatch.delenv("OS_REGION_NAME")
    assert "region two" in cli("delete s -y --os-cloud mock")
    assert regions_called(mock) == {"two"} and not mock.all("network")


@pytest.mark.parametrize("entry", [{"regions": ["one", "two"]}, {}, {"region_name": "one"}])
def test_a_region_that_the_cloud_lacks_is_refused(mock, cli, monkeypatch, entry):
    mock.configure(mock=mock.entry(**entry))
    monkeypatch.setenv("OS_REGION_NAME", "tow")
    assert "the cloud 'mock' has no region 'tow'" in cli(CREATE, 2)


def test_a_stack_made_while_the_variable_was_ignored_keeps_working(mock, cli, monkeypatch):
    sign_in = CloudConnection._sign_in
    with monkeypatch.context() as earlier:
        earlier.setattr(
            CloudConnection, "_sign_in", lambda c: replace(sign_in(c), heeds_region=False)
        )
        cli(CREATE)
    monkeypatch.setenv("OS_REGION_NAME", "two")
    shown = cli("preview s -t net.yaml --refresh --detailed-exitcode --os-cloud mock")
    assert "region one" in shown and "not in 'two', and stays there" in shown
    cli("delete s -y --os-cloud mock")
    assert regions_called(mock) == {"one"} and not mock.all("network")


def test_a_saved_plan_names_its_region_and_is_applied_there(mock, cli, mocked, monkeypatch):
    monkeypatch.setenv("OS_REGION_NAME", "two")
    printed = json.loads(cli("preview s -t net.yaml --json --out p.json --os-cloud mock"))
    saved = json.loads((mocked.folder / "p.json").read_text())
    assert (printed["cloud"], printed["region"], saved["region"]) == ("mock", "two", "two")
    monkeypatch.setenv("OS_REGION_NAME", "one")
    assert "is in the region 'two'" in cli("apply --plan p.json -y --os-cloud mock", 2)
    cli("apply --plan p.json -y")
    assert regions_called(mock) == {"two"} and len(mock.all("network")) == 1


async def test_a_region_that_only_the_catalog_names_is_shown(mock, cli, mocked):
    mock.regions = ["only"]
    mock.configure(mock=mock.entry())
    assert "on mock, project shop, region only" in cli(CREATE)
    async with terminal(mocked.engine, (80, 24)) as screen:
        await screen.see("CREATE_COMPLETE")
        await screen.press("D")
        await screen.see("1 to delete", "on mock, project shop, region only")


@pytest.mark.parametrize("name", ["s", "${{ tasks.first.output.result }}"])
def test_a_manifest_builds_only_in_the_region_that_it_showed(mock, cli, mocked, monkeypatch, name):
    tasks = [
        {"id": "first", "uses": "@modules/shell", "spec": {"run": "printf s"}},
        {"id": "net", "uses": "@modules/stack", "spec": {"name": name, "template": "net.yaml"}},
    ]
    mocked.write("m.yaml", {"tasks": tasks})
    monkeypatch.setenv("OS_CLOUD", "mock")
    monkeypatch.setenv("OS_REGION_NAME", "two")
    assert "project shop, region two" in cli("preview -f m.yaml --json --out p.json")
    monkeypatch.delenv("OS_REGION_NAME")
    assert "another cloud or region" in cli("apply --plan p.json -y", 1)
    assert not mock.all("network") and regions_called(mock)
    monkeypatch.setenv("OS_REGION_NAME", "two")
    cli("apply -f m.yaml -y")
    assert regions_called(mock) == {"two"} and len(mock.all("network")) == 1
