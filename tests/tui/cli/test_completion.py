"""Completion, as the shells ask for it and in the shells themselves."""

import os
import re
import shutil
import sys
from pathlib import Path

import pexpect
import pytest
from bench import hot, probe
from click.testing import CliRunner
from heat_mock import MockHeat, use_cloud

from stackview.tui.cli import completion, main

# For each shell: the flags that start it without the user's files, and the set-up of completion.
SHELLS = {
    "bash": ("--norc -i", 'eval "$(stackview completion bash)"'),
    "zsh": ("-f -i", 'autoload compinit; compinit -u -D; eval "$(stackview completion zsh)"'),
    "fish": ("--no-config -i", "stackview completion fish | source"),
}


def offered(line):
    """Return the completions that bash would be offered for a half-typed command line."""
    # Bash makes each `:` and `=` a word of its own.
    words = re.sub("([:=])", r" \1 ", f"stackview {line}").split() + [""] * line.endswith(" ")
    asked = {"COMP_WORDS": " ".join(words), "COMP_CWORD": str(len(words) - 1)}
    asked["_STACKVIEW_COMPLETE"] = "bash_complete"
    result = CliRunner().invoke(main, prog_name="stackview", env=asked)
    assert (result.exit_code, result.stderr) == (0, "")
    return [item.removeprefix("plain,") for item in result.stdout.split()]


def test_commands_options_stacks_and_files(bench):
    for name in ("shop", "shed", "web", "shut"):
        bench.apply(hot({"only": probe()}), name=name)
    bench.delete("shut")
    assert offered("de") == ["demo", "delete"]
    assert offered("capacity head") == ["headroom"]
    assert offered("show --rev") == ["--reveal"]
    assert "--os-cloud" in offered("--")
    assert offered("show sh") == offered("hook list sh") == ["shed", "shop"]
    assert offered("update --existing ") == ["shed", "shop", "web"]
    assert offered("create ") == offered("show shop ") == offered("types show sh") == []
    assert offered("create new -t ma") == ["file,ma"]
    assert offered("./ma") == ["file,./ma"]
    assert offered(f"--state {bench.folder / 'other'} show ") == []


def test_completion_makes_no_state_and_is_silent_about_a_broken_one(tmp_path):
    assert offered("show ") == []
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "state.db").write_text("not a database" * 100)
    assert offered("show ") == []


@pytest.fixture
def heat(bench, monkeypatch):
    mock = MockHeat()
    use_cloud(bench.folder, monkeypatch, mock.endpoint)
    for name in ("shop", "shed", "web", "sh$(date)", "sh op", "--yes"):
        mock.add(name, "{}")
    monkeypatch.setattr(completion, "HEAT_SECONDS", 60)
    yield mock
    mock.close()


def test_heats_stacks_are_offered_for_the_chosen_cloud(bench, heat, monkeypatch):
    assert offered("--os-cloud lab show ") == ["shed", "shop", "web"]
    assert not (bench.engine.home / "state.db").exists()
    bench.apply(hot({"only": probe()}), name="shop")
    assert offered("show --os-cloud=lab ") == ["shop", "shed", "heat:shop", "web"]
    heat.calls.clear()
    assert offered("show ") == offered("show --os-cloud nowhere ") == ["shop"]
    monkeypatch.setenv("OS_CLOUD", "lab")
    assert offered("show --os-cloud local ") == ["shop"]
    assert heat.calls == []
    assert offered("diff shop w") == ["web"]
    # Bash replaces only what follows the colon.
    assert offered("show heat:") == ["shed", "shop", "web"]
    assert offered("show heat:sho") == ["shop"]


def test_a_cloud_in_trouble_leaves_stackviews_own_stacks(bench, heat, monkeypatch):
    bench.apply(hot({"only": probe()}), name="shop")
    heat.failing = 503
    assert offered("show --os-cloud lab ") == ["shop"]
    assert len(heat.calls) == 1

    heat.failing = None
    heat.answering.clear()
    monkeypatch.setattr(completion, "HEAT_SECONDS", 0.1)
    assert offered("show --os-cloud lab ") == ["shop"]

    asked = []
    monkeypatch.setattr(completion, "HEAT_SECONDS", 60)
    options = sys.modules["stackview.tui.cli.common_options"]
    monkeypatch.setattr(options, "_ask_password", asked.append)
    auth = {"auth_url": heat.endpoint, "username": "ann", "project_id": "p", "user_domain_id": "d"}
    bench.write("clouds.yaml", {"clouds": {"lab": {"auth": auth}}})
    assert offered("show --os-cloud lab ") == ["shop"]
    assert asked == []


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_in_a_real_shell(bench, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    bench.apply(hot({"only": probe()}), name="packet-core")
    flags, setup = SHELLS[shell]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), str(bench.folder))
    environment = os.environ | folders | {"PATH": path, "TERM": "dumb"}
    with pexpect.spawn(f"{shell} {flags}", env=environment, cwd=bench.folder, timeout=60) as child:
        child.sendline(f"{setup}; printf 'set%s\\n' up")
        child.expect("setup")
        child.send("stackview sho\tpack\t--json\r")
        child.expect('"name": "packet-core"')


def test_the_script_as_json(cli):
    assert cli.json("completion bash") == {"script": cli("completion bash").stdout[:-1]}
