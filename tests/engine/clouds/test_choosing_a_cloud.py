"""How a cloud is named, and how a stack stays bound to the one that it was made on."""

import json
import sys

import pytest
from bench import hot, resource
from openstack_mock import PASSWORD, MockCloud
from screen_support import terminal

from stackview.engine import Engine, Refused

NET = hot({"net": resource("Neutron::Net")})


def test_each_way_of_naming_a_cloud(mock, cli, monkeypatch):
    assert "on mock, project shop" in cli("--os-cloud mock create a -t net.yaml -y")
    cli("create b -t net.yaml -y --os-cloud mock")
    cli("create c -t net.yaml -y")
    monkeypatch.setenv("OS_CLOUD", "mock")
    cli("create d -t net.yaml -y")
    cli("create e -t net.yaml -y --os-cloud local")
    monkeypatch.delenv("OS_CLOUD")
    for name, value in mock.entry()["auth"].items():
        monkeypatch.setenv(f"OS_{name.upper()}", value)
    cli("create f -t net.yaml -y --os-cloud envvars")
    clouds = {stack["name"]: stack["cloud"] for stack in json.loads(cli("list --json"))}
    assert list(clouds.values()) == ["mock", "mock", "local", "mock", "local", "envvars"]
    assert len(mock.all("network")) == 4
    assert "CLOUD" in cli("list") and "mock" in cli("show a")


def test_a_stack_is_followed_to_its_own_cloud_and_no_other(mock, cli, mocked):
    mock.configure(mock=mock.entry(), twin=mock.entry())
    cli("create real -t net.yaml -y --os-cloud mock")
    cli("create model -t net.yaml -y")
    for words in ("delete {} -y", "check {}", "update {} -t net.yaml -y"):
        for stack, cloud in (("real", "twin"), ("real", "local"), ("model", "mock")):
            assert "the stack is on the cloud" in cli(
                f"{words.format(stack)} --os-cloud {cloud}", 2
            )
    state = b"".join(p.read_bytes() for p in mocked.engine.home.rglob("*") if p.is_file())
    assert not [secret for secret in (PASSWORD, *mock.tokens) if secret.encode() in state]
    assert "on mock, project shop" in cli("delete real -y")
    assert not mock.all("network")


@pytest.mark.parametrize("moved", ["project", "region", "endpoint", "override"])
def test_an_entry_that_points_elsewhere_deletes_nothing(mock, cli, moved):
    cli("create s -t net.yaml -y --os-cloud mock")
    other = MockCloud()
    if moved == "project":
        mock.project = "p2"
    elif moved == "region":
        mock.regions = ["two"]
    elif moved == "endpoint":
        mock.configure(mock=other.entry())
    else:
        mock.configure(mock=mock.entry(network_endpoint_override=f"{other.url}/network/v2.0"))
    try:
        assert "where the stack was made" in cli("delete s -y", 2)
    finally:
        other.close()
    assert "CREATE_COMPLETE" in cli("show s net")


def test_what_is_for_the_local_cloud_only(cli, monkeypatch):
    assert "(--rehearse) is for" in cli("preview s -t net.yaml --rehearse --os-cloud mock", 2)
    for words in ("--os-cloud mock cloud show", "cloud load x --os-cloud mock"):
        assert "takes no --os-cloud" in cli(words, 2)
    monkeypatch.setenv("OS_CLOUD", "mock")
    assert "cirros" in cli("cloud show")


def test_a_cloud_that_cannot_be_used_is_refused_with_its_cause(mock, cli, mocked):
    def refusal(name="mock"):
        return cli(f"preview s -t net.yaml --os-cloud {name}", 2)

    assert "did you mean 'mock'" in refusal("mokc")
    assert "OS_AUTH_URL" in refusal("envvars")
    del mock.catalog["network"]
    assert "net.yaml:3" in refusal() and "has no Neutron" in refusal()
    mock.regions = ["one", "two"]
    assert "the regions one, two" in refusal()
    mock.configure(mock={"auth": mock.entry()["auth"] | {"password": f"{PASSWORD}!"}})
    assert "refuses the credentials" in refusal()
    mock.configure(mock={"auth": {"password": PASSWORD}})
    assert "auth_url" in refusal()
    mocked.write("clouds.yaml", f"clouds:\n  mock:\n    password: {PASSWORD}: x\n")
    assert "clouds.yaml:3: not valid YAML" in refusal()
    mock.configure(mock=mock.entry())
    mock.close()
    assert "cannot be reached" in refusal()


def test_without_the_sdk_it_says_how_to_install_it(mock, monkeypatch):
    monkeypatch.setitem(sys.modules, "openstack.config", None)
    with pytest.raises(Refused, match=r"checkout.*'\.\[openstack\]'"):
        _ = Engine(cloud="mock").cloud_label


def test_a_form_offers_what_the_cloud_has(mock, mocked):
    mock.add("network", name="theirs")
    network = {"type": "string", "constraints": [{"custom_constraint": "neutron.network"}]}
    form = mocked.engine.form(mocked.inputs(hot(parameters={"network": network})))
    assert form.fields[0].choices == ["theirs"]


async def test_the_screen_names_the_cloud_and_shows_none_of_the_local_capacity(mock, mocked):
    mocked.apply(NET)
    async with terminal(mocked.engine, (140, 40)) as screen:
        await screen.see("mock, project shop")
        await screen.see("CREATE_COMPLETE")
        await screen.press("2")
        await screen.see("Placement", within="#fleet")
        assert "cn-1" not in screen.text
