"""The top-level command: its help, its imports, and how it reports errors."""

import subprocess
import sys

import click
import pytest
from bench import hot, probe

from stackview.engine import Engine
from stackview.tui.cli import main


def imported_by(*words):
    program = (
        "import sys; from stackview.tui.cli import main; "
        "main(standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, *words], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


def leaf_commands(group=main, words=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from leaf_commands(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def test_help_and_list_import_nothing_heavy():
    heavy = {"rich", "textual", "pydantic", "networkx", "yaml", "yaql"}
    assert not imported_by("--help") & {*heavy, "sqlalchemy", "stackview.engine"}
    assert not imported_by("list", "--json") & heavy


def test_every_command_has_help_and_takes_json(cli):
    overview = cli("--help").stdout
    assert max(map(len, overview.splitlines())) <= 80
    for words, command in leaf_commands():
        assert f"\n  {words.split()[0]} " in overview
        assert command.help
        assert words == "demo" or "--json" in cli(f"{words} --help").stdout


def test_version(cli):
    assert cli("--version").stdout.startswith("stackview 0.")


def test_a_mistyped_command_suggests_the_nearest(cli):
    assert "did you mean 'preview'?" in cli("perview", status=2).stderr


@pytest.mark.parametrize("words", ["", "demo"])
def test_the_screen_needs_a_terminal(cli, words):
    assert "needs a terminal" in cli(words, status=2).stderr


def test_a_crash_is_reported_without_values(cli, monkeypatch):
    def crash(*_, **__):
        raise KeyError("canary")

    monkeypatch.setattr(Engine, "stacks", crash)
    output = cli("list", status=1).output
    assert "unexpected KeyError" in output
    assert "in list_stacks" in output
    assert "canary" not in output
    assert "Traceback" not in output


@pytest.mark.parametrize("given", ["-P canary", "-P =canary", "-P a=b canary", "-P a canary"])
def test_a_malformed_parameter_is_not_echoed(cli, given):
    assert "canary" not in cli(f"create s -t main.yaml {given}", status=2).output


def test_a_bad_configuration_names_its_line(cli, bench):
    bench.write("main.yaml", hot({"a": probe()}))
    bench.write("config/stackview/config.yaml", "concurrency: 1\nconcurrency: 2\n")
    assert "config.yaml:2" in cli("create s -t main.yaml --yes").stderr


def test_a_name_that_the_local_cloud_lacks_suggests_the_next_step(cli, bench):
    server = {"type": "OS::Nova::Server", "properties": {"image": "ubuntu", "flavor": "m1.tiny"}}
    bench.write("main.yaml", hot({"web": server}))
    hint = "This is the local cloud. Name a real one with --os-cloud, or give --rehearse"
    assert hint in " ".join(cli("preview s -t main.yaml", status=2).stderr.split())
    assert "--rehearse" not in cli("preview s -t main.yaml -P no=1", status=2).stderr


def test_a_stack_without_outputs_says_so(cli, bench):
    bench.apply(hot({"a": probe()}))
    result = cli("output s")
    assert (result.stdout, result.stderr) == ("", "s has no outputs.\n")
    assert cli("output s --json").output == "{}\n"
