"""No command prints a secret, or writes one to a file, unless it is asked to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import canary
import click
import pytest
from bench import eventually, probe
from canary import BAD, NEW, OLD, leaks

from stackview.tui.cli import main

# These are run on a stack whose secret has been changed, and that has failed and drifted.
READING = {
    "validate": ["-t main.yaml"],
    "graph": ["s", "-t main.yaml", "s --format dot"],
    "types list": ["nova"],
    "types show": ["main.yaml"],
    "types template": ["main.yaml"],
    "preview": [
        "s --existing --refresh",
        "s --existing -P pin=902104179 --out saved.plan",
        "new -t main.yaml",
    ],
    "list": ["--deleted"],
    "show": [
        "s",
        *(f"s {name}" for name in ("web", "port", "key", "site", "borrowed", "workers", "made")),
    ],
    "events": ["s", "s --follow"],
    "history": ["s"],
    "template": ["s", "s --revision 1"],
    "diff": ["s@1 s", "s s@2"],
    "output": ["s"],
    "logs": ["s web"],
    "hook list": ["s"],
    "capacity show": ["", "--heat-map"],
    "capacity export": [""],
    "capacity audit": [""],
    "capacity consumers": [""],
    "capacity drain": ["cn-1 cn-2", "cn-1 --rolling"],
    "capacity plan": ["2 m1.small"],
    "capacity resilience": [""],
    "capacity consolidate": [""],
    "capacity provider show": ["cn-1"],
    "capacity explain": ["m1.small"],
    "add": ["Server -t added.yaml"],
    "cloud show": [""],
    "find": ["kanary", "s-", "10.0"],
    "used-by": ["", "s"],
    "state backup": ["backup.db --yes"],
    "state restore": ["backup.db"],
    "state copy": ["copied"],
}
# The scenario in the last test runs these.
CHANGING = {
    *("create", "update", "apply", "delete", "suspend", "resume", "adopt", "abandon", "check"),
    *("cancel", "retry", "replace", "signal", "hook clear", "protect", "unprotect", "move"),
    *(
        "forget",
        "mark-unhealthy",
        "cloud load",
        "cloud set",
        "cloud add",
        "cloud remove",
        "cloud act",
        "import",
    ),
}
ELSEWHERE = {
    "demo": "it has a state of its own",
    "completion": "it prints a fixed script",
    "listen": "it runs until it is stopped, and test_autoscaling.py reads its log",
    "worker": "it prints what `events` does",
    "state keygen": "it prints a new key, as it is asked to",
    "cloud import": "it reads a real cloud, and no stack",
    "capacity discover": "it reads a machine's description",
    **dict.fromkeys(
        (
            *(f"capacity {name}" for name in ("candidates", "headroom", "stranded")),
            *(f"capacity provider {name}" for name in ("create", "set", "delete")),
            *(f"capacity allocation {name}" for name in ("set", "unset")),
        ),
        "it shows providers and amounts",
    ),
}


def commands(group, context):
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        inner = commands(command, context) if isinstance(command, click.Group) else [""]
        yield from (f"{name} {rest}".strip() for rest in inner)


def test_no_command_is_forgotten():
    """Put a new command in READING, in CHANGING, or in ELSEWHERE with the reason why it is safe."""
    assert set(commands(main, click.Context(main))) <= {*READING, *CHANGING, *ELSEWHERE}


@pytest.fixture
def posted(bench):
    """Start a webhook listener, and yield the list of the bodies that are posted to it."""
    bodies = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hook) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{listener.server_port}/"
        bench.write("config/stackview/config.yaml", {"webhooks": [address]})
        yield bodies
        listener.shutdown()


@pytest.mark.parametrize("form", [["--debug"], ["--json"]], ids=["plain", "json"])
def test_no_command_shows_a_secret(bench, cli, posted, form, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    printed, used = [], set()

    def run(command, words="", *more, status=0):
        used.add(command)
        result = cli(f"{command} {words}", *more, *form, status=status, typed="y")
        printed.extend(f"{command}: {line}" for line in result.output.splitlines())

    canary.create_external_key(bench)
    bench.write("main.yaml", canary.template(bench))
    run("create", "s -t main.yaml")
    generated = bench.engine.describe("s", "made", reveal=True).attributes["value"]
    assert bench.engine.show("s", reveal=True).outputs["echo"] == OLD

    for name in ("password", "pin", "login", "kind", "their_key", "key_name"):
        wrong = BAD + "!" * 300 * (name == "key_name")
        run("preview", "s --existing -P", f"{name}={wrong}", status=2)
    run("validate", "-t main.yaml -P", f"password={BAD}", status=2)
    bench.write("env.yaml", f"parameters:\n  password: {BAD}: [\n")
    run("update", "s -t main.yaml -e env.yaml", status=2)
    run("update", "s -t main.yaml -P", BAD, status=2)

    canary.cloud(bench, fails=2)
    run("cloud load", "cloud.yaml --yes")
    run("update", "s --existing --yes --enable-rollback -P", f"password={NEW}", status=1)
    run("apply", "s --existing --yes -P key_name=kanary-2 -P", f"password={NEW}", status=1)
    assert "cannot use '******'" in "".join(printed)
    run("retry", "s --yes")
    bench.behind_its_back.update("server", bench.ids()["web"], {"metadata": {"pw": OLD}})
    run("cloud add", "volume name=extra size=1")
    run("cloud act", "s/web attach_volume volume_id=extra")
    run("cloud remove", "extra", status=2)
    run("cloud set", "s/port description=changed")
    run("check", "s", status=1)
    run("check", "--all", status=1)
    run("cloud act", "s/web detach_volume volume_id=extra")
    for command, uses in READING.items():
        for words in uses:
            refused = words.startswith("new") or (
                "--json" in form and words.endswith(("dot", "map"))
            )
            run(command, words, status=2 * refused)
    run("apply", "--plan saved.plan --dry-run")
    printed.append((bench.folder / "saved.plan").read_text())

    run("update", "s --existing --refresh --yes")
    run("signal", "s handle --data", json.dumps({"status": "SUCCESS", "reason": NEW, "data": NEW}))
    run("replace", "s key --yes")
    for command in ("suspend", "resume"):
        run(command, "s --yes")
    run("protect", "s key")
    run("delete", "s --yes", status=2)
    run("unprotect", "s key")
    run("mark-unhealthy", "s site/copy", f"it holds {NEW}")
    run("move", "s pem renamed")
    files = bench.behind_its_back.lookup("container", "kanary-2")["id"]
    run("forget", "s files")
    run("import", "other --all --out other.yaml --dry-run")
    run("abandon", "s --output-file handed.json")
    handed = json.loads((bench.folder / "handed.json").read_text())
    handed["resources"]["files"] = {"resource_id": files}
    bench.write("handed.json", json.dumps(handed))
    run("adopt", "s --adopt-file handed.json")

    hooks = {"resource_registry": {"resources": {"slow": {"hooks": "pre-create"}}}}
    slower = canary.template(bench, slow=probe(action_wait_secs={"create": 60}))
    operation = bench.engine.apply(bench.preview(slower, environment=hooks, existing=True))
    eventually(lambda: bench.engine.show("s").resources["slow"].hook)
    run("hook clear", "s slow")
    run("cancel", "s --yes")
    assert operation.wait(60)
    run("delete", "s --yes")
    for command in ("events", "history", "template"):
        run(command, "s")
    run("cloud show")

    assert used == {*READING, *CHANGING} and len(posted) > 10
    shown = "\n".join([*printed, *posted])
    assert leaks(shown, generated) == []
