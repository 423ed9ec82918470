"""A clouds.yaml without a password, as Horizon hands it out."""

import sys
from pathlib import Path

import pexpect
import pytest
from bench import hot, resource
from openstack_mock import PASSWORD
from screen_support import terminal

from stackview.engine import Engine, Refused

CREATE = "create s -t net.yaml -y --os-cloud mock"
QUESTION = "Password of u on mock"


def configure(mock, **auth):
    entry = mock.entry(regions=mock.regions)
    del entry["auth"]["password"]
    mock.configure(mock=entry | {"auth": entry["auth"] | auth})


def stored(folder):
    files = (path for path in (folder / "state").rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files)


@pytest.mark.parametrize("auth", [{}, {"password": None}, {"password": ""}])
def test_it_comes_from_the_variable_or_the_command_is_refused(mock, cli, mocked, monkeypatch, auth):
    configure(mock, **auth)
    assert "has no password for u; set OS_PASSWORD" in cli(CREATE, 2)
    monkeypatch.setenv("OS_PASSWORD", f"{PASSWORD}!")
    assert "refuses the credentials" in cli(CREATE, 2)
    monkeypatch.setenv("OS_PASSWORD", PASSWORD)
    cli(CREATE)
    assert len(mock.all("network")) == 1 and PASSWORD.encode() not in stored(mocked.folder)
    monkeypatch.delenv("OS_PASSWORD")
    assert "has no password" in cli("delete s -y", 2)
    assert "CREATE_COMPLETE" in cli("show s")


def test_the_entrys_own_password_comes_first(mock, cli, mocked, monkeypatch):
    monkeypatch.setenv("OS_PASSWORD", "that of another cloud")
    cli(CREATE)
    assert mocked.engine.cloud_names() == ["local", "mock"]


def test_a_manifest_does_not_print_the_variable(mock, cli, mocked, monkeypatch):
    monkeypatch.setenv("OS_PASSWORD", PASSWORD)
    task = {"id": "say", "uses": "@modules/shell", "spec": {"run": "echo is $OS_PASSWORD"}}
    mocked.write("m.yaml", {"tasks": [task]})
    assert "is ******" in cli("apply -f m.yaml -y") + cli("show m say")


def test_a_program_is_asked_once_for_all_regions(mock, mocked):
    mock.regions, asked = ["one", "two"], []
    configure(mock)
    inputs = mocked.inputs(hot({"net": resource("Neutron::Net")}))

    def ask(question):
        asked.append(question)
        return PASSWORD

    with Engine(cloud="mock", region="two", ask_password=ask) as engine:
        assert engine.apply(engine.preview("s", inputs)).wait(60)
    with Engine(ask_password=ask) as engine:
        assert engine.preview_delete("s").region == "two"
    assert asked == [QUESTION, QUESTION]
    with Engine() as engine, pytest.raises(Refused, match="has no password"):
        engine.preview_delete("s")


@pytest.mark.parametrize(
    ("words", "typed", "expected"),
    [
        (CREATE, f"{PASSWORD}\n", "CREATE_COMPLETE"),
        (CREATE, "\x04", "has no password"),
        ("--os-cloud mock", f"{PASSWORD}\n", "There are no stacks yet"),
    ],
)
def test_it_is_asked_for_on_a_terminal_and_not_shown(mock, cli, words, typed, expected):
    configure(mock)
    command = str(Path(sys.executable).with_name("stackview"))
    with pexpect.spawn(command, words.split(), timeout=60, encoding="utf-8") as child:
        child.expect_exact(f"{QUESTION}: ")
        child.send(typed)
        child.expect_exact(expected)
        assert PASSWORD not in child.before


async def test_the_screen_asks_when_it_changes_to_the_cloud(mock, cli, bench):
    cli(CREATE)
    configure(mock)
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.see("CREATE_COMPLETE")
        await screen.press("D")
        await screen.see("has no password")
        await screen.press("escape")
        await screen.gone("has no password")
        await screen.command("cloud mock")
        await screen.see(QUESTION)
        await screen.type(PASSWORD)
        await screen.see("•" * len(PASSWORD))
        await screen.press("enter")
        await screen.see("mock, project shop", "CREATE_COMPLETE")
        await screen.press("D")
        await screen.see("1 to delete")
    assert PASSWORD.encode() not in stored(bench.folder)
