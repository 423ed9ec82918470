"""Helpers that write and run manifests, and start SpaceONE's real identity service."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from stackview.engine import InvalidInput, ManifestInputs

TESTS = Path(__file__).parent
CASES = json.loads((TESTS / "engine/manifests/cases.json").read_text())


def task(module, spec=None, **keys):
    """Return a task that uses a module, a file or a URL. The keyword `when` stands for `if`."""
    if "when" in keys:
        keys["if"] = keys.pop("when")
    uses = module if "." in module else f"@modules/{module}"
    return {"uses": uses, "spec": spec or {}, **keys}


def shell(run, **keys):
    return task("shell", {"run": run}, **keys)


def append_line(word, **keys):
    """Return a shell task that adds a line to out.txt."""
    return shell(f'echo "{word}" >> out.txt', **keys)


class ManifestBench:
    """Writes, previews and runs a manifest named `m`, in the bench's folder."""

    def __init__(self, bench):
        self.bench, self.engine, self.folder = bench, bench.engine, bench.folder

    def inputs(self, *tasks, given=None, **sections):
        return ManifestInputs(
            self.bench.write("m.yaml", {**sections, "tasks": [*tasks]}), given or {}
        )

    def preview(self, *tasks, **sections):
        return self.engine.preview("m", self.inputs(*tasks, **sections))

    def apply(self, *tasks, **sections):
        return self.bench.complete(self.preview(*tasks, **sections))

    def failure(self, *tasks, **sections):
        """Run a manifest that must fail, and return the reason."""
        operation = self.bench.run(self.preview(*tasks, **sections))
        assert operation.status == "RUN_FAILED"
        return operation.failure.reason

    def result(self, module, spec, **sections):
        """Run one task, and return its output."""
        self.apply(task(module, spec, id="it"), **sections)
        return self.output("it")

    def output(self, path):
        return self.engine.describe("m", path, reveal=True).attributes["output"]

    def statuses(self):
        return {path: item.status for path, item in self.engine.show("m").resources.items()}

    def logged_lines(self, path):
        latest = self.engine.show("m").latest.number
        events = self.engine.events("m", operation=latest)
        return [event.reason for event in events if event.resource == path and event.reason]

    @property
    def out(self):
        file = self.folder / "out.txt"
        return file.read_text() if file.exists() else ""

    def check_case(self, case, monkeypatch):
        """Run a recorded case, and compare its result and its out.txt with the recorded ones."""
        for name, text in case["files"].items():
            (self.folder / name).write_text(text)
        for name, value in case["env"].items():
            monkeypatch.setenv(name, value)
        try:
            plan = self.engine.preview("m", ManifestInputs("main.yaml", case["set"]))
            result = "complete" if self.bench.run(plan).succeeded else "failed"
        except InvalidInput:
            result = "refused"
        assert {"result": result, "out": self.out} == case["expect"]


def peer_folder(name):
    """Return the folder in which a real service's installation is kept between runs."""
    return Path(os.environ.get("STACKVIEW_PEERS") or TESTS.parent / ".peers") / name


@contextmanager
def real_identity(port, tokens=False):
    """Start the real identity service with no data, and yield its endpoint."""
    script, folder = TESTS / "peers/spaceone", peer_folder("spaceone")
    env = os.environ | {"SPACEONE_AUTH": str(int(tokens))}
    subprocess.run([script, "up", folder, str(port)], check=True, env=env, stdout=subprocess.PIPE)
    try:
        yield f"grpc://127.0.0.1:{port}"
    finally:
        subprocess.run([script, "down", folder], check=True)


def configure_spaceone(home, monkeypatch, endpoint, **more):
    """Write spacectl's configuration under a new HOME, and return the environment file."""
    folder = home / ".spaceone/environments"
    folder.mkdir(parents=True, exist_ok=True)
    (folder.parent / "environment.yml").write_text("environment: test\n")
    lines = [f"endpoints:\n  identity: {endpoint}", *(f"{k}: {v}" for k, v in more.items())]
    (folder / "test.yml").write_text("\n".join(lines) + "\n")
    monkeypatch.setenv("HOME", str(home))
    return folder / "test.yml"
