"""Helpers that fill a state with every kind of record, and read all of it back."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bench import attr, eventually, group, host, hot, probe, ref, resource, server

from stackview.engine import ManifestInputs

CANARY = "canary-0f-the-state"
FIRST_RELEASE = Path(__file__).parent / "engine/store/stored/0001.sql"


def start_command(*words, **environment):
    """Start `stackview` as another process."""
    return subprocess.Popen(
        [sys.executable, "-c", "from stackview.tui.cli import main; main()", *map(str, words)],
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@contextmanager
def running_command(*words, **environment):
    with start_command(*words, **environment) as process:
        try:
            yield process
        finally:
            process.kill()


def status_of(engine, name, path):
    if name not in (stack.name for stack in engine.stacks()):
        return None
    return engine.show(name).resources[path].status


def slow_resource(seconds=600):
    """Return a resource whose create stays in progress for this long."""
    return probe(action_wait_secs={"create": seconds})


def template_with_secrets(bench):
    password = {"get_param": "password"}
    inner = hot(
        {"copy": resource("Heat::Value", value={"get_param": "given"})},
        parameters={"given": {"type": "string"}},
        outputs={"echo": {"value": attr("copy", "value")}},
    )
    bench.write("inner.yaml", inner)
    script = {"str_replace": {"template": "echo PW", "params": {"PW": password}}}
    return hot(
        {
            "net": resource("Neutron::Net", name=password),
            "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
            "port": resource("Neutron::Port", network=ref("net")),
            "web": server(
                user_data=script,
                name=password,
                metadata={"pw": password},
                networks=[{"port": ref("port")}],
            ),
            "disks": group({"get_param": "count"}, resource("Cinder::Volume", size=10)),
            "site": resource("inner.yaml", given=password),
            "token": resource("Heat::RandomString"),
        },
        parameters={
            "password": {"type": "string", "hidden": True, "default": f"{CANARY}-default"},
            "count": {"type": "number", "default": 1},
        },
        outputs={
            "echo": {"value": attr("site", "echo")},
            "token": {"value": attr("token", "value")},
            "address": {"value": attr("web", "first_address")},
        },
    )


def populate(bench):
    """Fill the state with the stacks `shop`, `broken`, `cut` and `gone`, and the manifest `jobs`.

    `shop` has secrets and a saved plan, and `cut` was interrupted.
    """
    engine, cell = bench.engine, {"VCPU": 8, "MEMORY_MB": 16384}
    bench.cloud(
        providers=[host("cn1", cell, cell)],
        allocations={"foreign": {"cn1-0": {"VCPU": 2}}},
        flavors={"m1.small": {"vcpus": 1, "ram": 2048, "disk": 20}},
    )
    bench.apply(template_with_secrets(bench), {"password": CANARY}, name="shop")
    engine.protect("shop", "disks")
    plan = bench.preview(
        template_with_secrets(bench), {"password": f"{CANARY}-2", "count": 2}, name="shop"
    )
    engine.save_plan(plan, bench.folder / "shop.plan")
    assert bench.run(bench.preview(hot({"bad": probe(fail=True)}), name="broken")).failure
    bench.apply(hot({"a": probe()}), name="gone")
    bench.delete("gone")
    task = {"id": "say", "uses": "@modules/shell", "spec": {"run": "echo ${{ var.password }}"}}
    manifest = bench.write("jobs.yaml", {"var": {"password": CANARY}, "tasks": [task]})
    bench.complete(engine.preview("jobs", ManifestInputs(manifest)))
    template = bench.write("cut.yaml", hot({"slow": slow_resource()}))
    state = bench.state or os.environ.get("STACKVIEW_STATE") or engine.home
    words = ("create", "cut", "-t", template, "--yes")
    with running_command(*words, STACKVIEW_STATE=str(state), STACKVIEW_LEASE_SECONDS="3"):
        eventually(lambda: status_of(engine, "cut", "slow") == "CREATE_IN_PROGRESS", 60)
    eventually(lambda: engine.show("cut").interrupted)


def read_whole_state(engine):
    """Return all that an engine can tell about its state, with secrets revealed."""
    stacks = engine.stacks(deleted=True)
    shown = [engine.show(stack.id, deleted=True, reveal=True) for stack in stacks]
    live = [stack for stack in shown if stack.resources]
    return {
        "stacks": [replace(stack, resources=list(stack.resources.items())) for stack in shown],
        "details": [engine.describe(s.id, path, reveal=True) for s in live for path in s.resources],
        "history": [engine.history(stack.id) for stack in stacks],
        "templates": [engine.template(stack.id, reveal=True) for stack in live],
        "events": engine.events(),
        "objects": engine.cloud_objects(),
        "allocations": engine._wiring.local.read_capacity().fleet.allocations,
        "identity": engine._wiring.store.identity,
    }
