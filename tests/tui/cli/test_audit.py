"""`diff`, `output`, and the commit and the message in the history."""

import json
import os
import subprocess

import pytest
from bench import attr, group, hot, probe, ref, resource, server
from manifest_support import ManifestBench, task
from takeover_support import queue, run_worker, use_fake_temporal

from stackview.engine import Inputs

HIDDEN = {"type": "string", "hidden": True}


def write_shop(bench, folder, word, hidden=True):
    inner = hot(
        {"page": probe(value=word)}, parameters={"key": HIDDEN | {"default": f"kanary-{word}"}}
    )
    bench.write(f"{folder}/parts/inner.yaml", inner)
    bench.write(f"{folder}/boot.sh", f"echo {word}")
    login = {
        "str_replace": {
            "template": "A:B",
            "params": {"A": attr("net", "name"), "B": {"get_param": "size"}},
        }
    }
    resources = {
        "net": resource("Neutron::Net"),
        "port": resource("Neutron::Port", network=ref("net")),
        "web": group({"get_param": "size"}, probe(value=ref("port"))),
        "site": resource("parts/inner.yaml"),
        "script": probe(value={"get_file": "boot.sh"}),
        "login": probe(value=login),
        "lock": probe(value={"get_param": "password"}),
    }
    parameters = {
        "size": {"type": "number", "default": 1},
        "password": {"type": "string", "hidden": hidden},
    }
    bench.write(f"{folder}/main.yaml", hot(resources, parameters=parameters))


def test_diff_compares_stacks_and_revisions_and_masks_the_secrets_of_both(bench, cli):
    for name in "ab":
        write_shop(bench, name, "old")
        cli(f"create {name} -t {name}/main.yaml -P password=kanary-one -y")
    assert "No differences" in cli("diff a b --detailed-exitcode").stdout
    write_shop(bench, "b", "new")
    cli("update b -t b/main.yaml -P password=kanary-two -P size=2 -y")
    for sides in ("a b", "b@1 b@2", "b@1 b"):
        found = cli.json(f"diff {sides} --detailed-exitcode", status=3)
        assert "kanary" not in json.dumps(found)
        assert found["template"] is None and found["notes"] == []
        assert [file["property"] for file in found["files"]] == ["boot.sh", "parts/inner.yaml"]
        assert [tuple(one.values()) for one in found["parameters"]] == [
            ("size", 1, 2),
            ("password", "******", "******"),
        ]
        assert {one["resource"]: one["difference"] for one in found["resources"]} == {
            **dict.fromkeys(["web", "site/page", "script", "login", "lock"], "changed"),
            "web/1": "added",
        }
    text = cli("diff b a").stdout
    for part in (
        "password: ****** (a secret, which differs)",
        "- web/1",
        "(computed differently)",
        "+       value: old",
    ):
        assert part in text
    assert "kanary" not in text and "kanary-two" in cli("diff a b --reveal").stdout

    write_shop(bench, "c", "old", hidden=False)
    cli("create c -t c/main.yaml -P password=kanary-two -y")
    found = cli.json("diff b c")
    assert found["template"] and "kanary" not in json.dumps(found)
    assert "password" not in [one["property"] for one in found["parameters"]]

    assert "no template at revision 9" in cli("diff a@9 a", status=2).stderr
    assert "such as shop@3" in cli("diff a@x a", status=2).stderr
    cli("delete b -y")
    assert [one["property"] for one in cli.json("diff b@1 b@2")["parameters"]] == [
        "size",
        "password",
    ]
    assert "only its own revisions" in cli("diff a b", status=2).stderr


def test_diff_compares_the_runs_of_a_manifest(bench, cli):
    for word in ("kanary-one", "kanary-two"):
        said = task("print", {"data": "${{ var.token }}"})
        ManifestBench(bench).apply(said, given={"token": word})
    [name] = [stack["name"] for stack in cli.json("list")]
    found = cli.json(f"diff {name}@1 {name}@2")
    assert found["parameters"] == [{"property": "var.token", "before": "******", "after": "******"}]
    bench.apply(hot())
    assert "cannot be compared" in cli(f"diff {name} s", status=2).stderr


def test_output_prints_a_bare_value_and_never_a_mask(bench, cli):
    values = {"text": "a [b]\tc", "list": [1, "x"], "nothing": None, "key": {"get_param": "key"}}
    values["inside"] = {"user": "me", "key": {"get_param": "key"}}
    outputs = {name: {"value": value} for name, value in values.items()}
    bench.apply(hot(parameters={"key": HIDDEN}, outputs=outputs), {"key": "kanary"})
    assert cli("output s text").stdout == "a [b]\tc\n"
    assert cli("output s list").stdout == '[1, "x"]\n'
    assert cli.json("output s text") == "a [b]\tc"
    for words in ("key", "key --json", "inside", "nothing", "txet"):
        assert cli(f"output s {words}", status=2).stdout == ""
    assert cli("output s key --reveal").stdout == "kanary\n"
    assert cli.json("output s") == {"text": "a [b]\tc", "list": [1, "x"], "nothing": None}
    listed = cli("output s")
    assert "*" not in listed.stdout and "key" in listed.stderr and "kanary" not in listed.output


@pytest.fixture
def git(bench):
    def run(*words):
        who = ["-c", "user.name=t", "-c", "user.email=t@example.org", "-C", bench.folder / "repo"]
        return subprocess.check_output(["git", *who, *words], text=True).strip()

    write_shop(bench, "repo", "old")
    bench.write("repo/password.txt", "kanary-one")
    script = bench.folder / "repo/boot.sh"
    script.write_bytes(b"\xef\xbb\xbfecho old\r\n")
    for words in ("init -q", "add .", "commit -qm first"):
        run(*words.split())
    return run


def test_history_has_the_commit_and_runs_nothing_of_the_repository(bench, cli, git, monkeypatch):
    def latest(words):
        cli(f"{words} -y")
        entry = cli.json("history s")[-1]
        return entry["commit"], entry["dirty"]

    first, ran = git("rev-parse", "HEAD"), bench.folder / "ran"
    program = bench.write("program", f"#!/bin/sh\ntouch {ran}\ncat\n")
    program.chmod(0o755)
    bench.write("repo/.git/info/attributes", "* filter=x diff=x\n")
    for setting in ("core.fsmonitor", "core.pager", "filter.x.clean", "diff.x.textconv"):
        git("config", setting, program)
    (bench.folder / "repo/.git/hooks").mkdir(exist_ok=True)
    (bench.folder / "repo/.git/hooks/post-index-change").symlink_to(program)
    monkeypatch.setenv("GIT_DIR", str(bench.folder / "elsewhere"))

    apply = "apply s -t repo/main.yaml --parameter-file password=repo/password.txt"
    bench.write("repo/unrelated.txt", "not read")
    assert latest(apply) == (first, False)
    bench.write("repo/new.yaml", {"parameters": {"size": 1}})
    assert latest(f"{apply} -e repo/new.yaml") == (first, True)
    bench.write("repo/password.txt", "kanary-two")
    assert latest(apply) == (first, True)
    bench.write("repo/password.txt", "kanary-one")
    assert latest(apply) == (first, False)
    cli("preview s -t repo/main.yaml -P password=kanary-one --out clean.plan")
    bench.write("repo/boot.sh", "echo edited")
    assert latest("apply --plan clean.plan") == (first, False)
    assert latest(apply) == (first, True)
    assert latest("update s --revision 1") == (first, False)
    assert latest("protect s net") == (None, None)
    assert f"{first[:7]}-dirty" in cli("history s").stdout
    assert not ran.exists()
    monkeypatch.setenv("PATH", os.devnull)
    assert latest(f"{apply} -e {bench.write('outside.yaml', {'parameters': {}})}") == (None, None)


def test_every_change_keeps_its_message_without_secrets(bench, cli):
    bench.write("t.yaml", hot({"a": probe(), "b": server()}, parameters={"key": HIDDEN}))
    cli("preview s -t t.yaml -P key=kanary --out first.plan", "-m", "ticket 7, key kanary")
    assert (
        json.loads((bench.folder / "first.plan").read_text())["message"] == "ticket 7, key ******"
    )
    assert "Message: ticket 7" in cli("apply --plan first.plan -y").stdout
    cli("preview s --existing --out second.plan -m saved")
    commands = [
        *("apply --plan second.plan", "replace s a", "suspend s", "resume s", "protect s a"),
        *("unprotect s a", "mark-unhealthy s a", "move s a c", "forget s c", "delete s"),
    ]
    for words in commands:
        cli(f"{words} -y", "--message", f"{words} kanary")
    expected = ["ticket 7, key ******", *(f"{words} ******" for words in commands)]
    assert [entry["message"] for entry in cli.json("history s")] == expected
    assert "ticket 7" in cli("history s").stdout
    assert "at most 2,000" in cli("create n -t t.yaml -P key=k -y -m", "x" * 2001, status=2).stderr


def test_a_worker_keeps_the_commit_and_the_message(bench, git, monkeypatch):
    use_fake_temporal(monkeypatch)
    inputs = Inputs(bench.folder / "repo/main.yaml", parameters={"password": "kanary"})
    queue(bench, plan := bench.engine.preview("s", inputs), message="for the team")
    assert run_worker(bench, plan).succeeded
    [entry] = bench.engine.history("s")
    assert (entry.message, entry.commit) == ("for the team", git("rev-parse", "HEAD"))


def test_a_cancel_adds_its_message_to_the_operation(bench, cli):
    plan = bench.engine.preview("s", Inputs(bench.write("t.yaml", hot({"a": probe(wait_secs=60)}))))
    operation = bench.engine.apply(plan, message="first try")
    cli("cancel s -m wrong")
    assert operation.wait(60)
    assert bench.engine.history("s")[0].message.startswith("first try\ncancel: wrong (")


def test_a_password_in_a_url_of_the_environment_is_masked_but_not_planned(bench, monkeypatch):
    monkeypatch.setenv("OTHER_DATABASE", "postgresql://me:kanary%40one@db.example.org/x")
    shell = task("shell", {"run": 'echo "seen $OTHER_DATABASE"'})
    plan = ManifestBench(bench).preview(shell)
    assert "kanary" not in json.dumps([plan.inputs.tasks.secrets, plan.inputs.tasks.environment])
    bench.complete(plan)
    said = repr(bench.engine.events(plan.stack))
    assert "seen postgresql://me:******@" in said and "kanary" not in said
