"""Software deployments on the real services, with the real agent as the guest."""

import base64
import json
import subprocess
import sys

import pytest
import yaml
from bench import actions, attr, eventually, hot, ref, resource, server
from guest_support import PlainGuest, call, inputs_of, real_agent
from real_support import killed_after

from stackview.engine import Engine, InvalidInput

pytestmark = pytest.mark.peer

SCRIPT = """#!/bin/sh
echo "$deploy_resource_name $deploy_action $word" >>"$GUEST_ROOT/ran"
printf %s "got $word" >"$heat_outputs_path.result"
echo "signing in with $password"
test "$word" != bad || { echo "no such word" >&2; exit 3; }
"""
KEY = "x-account-meta-temp-url-key"


def application(word, role):
    script = {"group": "script", "config": SCRIPT, "outputs": [{"name": "result"}]}
    parts = [{"actions": ["SUSPEND", "RESUME", "DELETE"], "tool": "script", "config": SCRIPT}]
    values = {"word": word, "password": {"get_param": "password"}}
    resources = {
        "vm": server(
            flavor="m1.tiny",
            networks=[{"allocate_network": "none"}],
            user_data_format="SOFTWARE_CONFIG",
            software_config_transport="POLL_SERVER_HEAT",
            _metadata={"role": role},
        ),
        "config": resource("Heat::SoftwareConfig", **script),
        "component": resource("Heat::SoftwareComponent", configs=parts),
        "all": resource(
            "Heat::SoftwareDeploymentGroup",
            config=ref("config"),
            servers={"one": ref("vm")},
            input_values=values,
            signal_transport="HEAT_SIGNAL",
        ),
        "service": resource("Heat::SoftwareDeployment", config=ref("component"), server=ref("vm")),
    }
    parameters = {"password": {"type": "string", "hidden": True, "default": "hunter2-secret"}}
    return hot(resources, parameters=parameters, outputs={"all": {"value": attr("all", "result")}})


def account_of(world):
    cloud = world.behind_its_back
    return cloud.read("swift.account", "own")["headers"], cloud.search("container")


@pytest.mark.parametrize("way", ["swift", "listener"])
def test_the_real_agent_runs_every_action(real, real_services, url, monkeypatch, way):
    before, nova = account_of(real), real.behind_its_back.driver("server")
    with monkeypatch.context() as patch, real.engine:
        if way == "listener":
            clouds = yaml.safe_load(real_services.read_text())
            clouds["clouds"]["peer"]["has_object_store"] = False
            patch.setenv("OS_CLIENT_CONFIG_FILE", str(real.write("clouds.yaml", clouds)))
        signal_url = url if way == "listener" else None
        real.engine = Engine(
            real.engine.home, real.engine.config, cloud="peer", signal_url=signal_url
        )
        plan = real.preview(application("one", "web"))
        assert plan.warnings == () and plan.fit.verdict != "no-fit"
        operation = real.engine.apply(plan)
        raw = nova.get_raw(eventually(lambda: real.ids()["vm"]))
        user_data = base64.b64decode(raw["OS-EXT-SRV-ATTR:user_data"]).decode()
        assert (url in user_data, "temp_url_sig" in user_data) == (bool(signal_url), not signal_url)
        with real_agent(user_data, real.folder / "guest") as polled:
            assert operation.wait(120) and operation.succeeded, operation.failure
            assert real.engine.show("s").outputs == {"all": {"one": "got one"}}
            shown = real.engine.describe("s", "all/one").guest_output
            assert shown == {"stdout": "signing in with ******\n"}
            assert actions(real.preview(application("one", "web"))) == {}

            failed = real.run(real.preview(application("bad", "db")), rollback=True)
            assert failed.status == "ROLLBACK_COMPLETE" and "no such word" in failed.failure.reason
            assert real.apply(application("two", "db")).outputs == {"all": {"one": "got two"}}
            assert json.loads(polled.read_text())["role"] == "db"
            real.complete(real.engine.preview_suspend("s"))
            real.complete(real.engine.preview_resume("s"))
            real.delete()
        real.engine.close()
    real.engine = real.reopened()
    assert (real.folder / "guest/ran").read_text().split("\n") == [
        *("one CREATE one", "one UPDATE bad", "one UPDATE one", "one UPDATE two"),
        *("service SUSPEND ", "service RESUME ", "service DELETE ", ""),
    ]
    assert account_of(real) == before


def test_swift_keeps_answers_and_signals_through_a_kill(real):
    before = account_of(real)
    copy = {"software_config_transport": "POLL_TEMP_URL"}
    copy["deployment_swift_data"] = {"container": "agreed place", "object": "rack/é"}
    resources = {
        "machine": resource("Heat::DeployedServer", **copy),
        "handle": resource("Heat::SwiftSignalHandle"),
        "wait": resource("Heat::SwiftSignal", handle=ref("handle"), count=3, timeout=60),
    }
    deploy = resource("Heat::SoftwareDeployment", server=ref("machine"), _depends_on="handle")
    resources |= dict.fromkeys("abcde", deploy)
    template = real.write(
        "main.yaml", hot(resources, outputs={"data": {"value": attr("wait", "data")}})
    )
    killed_after(r"PUT /.*-guest/metadata", "create", "s", "-t", str(template))
    retry = [sys.executable, "-c", "from stackview.tui.cli import main; main()", "retry", "s", "-y"]
    with subprocess.Popen(retry, stdout=subprocess.DEVNULL) as victim:
        try:
            real.until(
                lambda: sum("for a signal" in e.reason for e in real.engine.events("s")) == 5
            )
        finally:
            victim.kill()

    machine, handle = (real.engine.describe("s", p, reveal=True) for p in ("machine", "handle"))
    guest = PlainGuest(machine.attributes["os_collect_config"])
    early = guest.new_entries(5)[0]
    assert guest.answer(early, {"deploy_stdout": "while it was down"}) == 201
    for body in (b"", {"id": "x", "data": 1}, {"id": "x", "data": 2, "more": 0}, {"id": "y"}):
        assert call("PUT", handle.attributes["endpoint"], body)[0] == 201
    assert (
        call("PUT", guest.url, {})[0] == call("GET", guest.url.replace("sig=", "sig=0"))[0] == 401
    )

    operation = real.engine.apply(real.engine.preview_retry("s"))
    guest.seen = {early["id"]}
    last, *others = guest.new_entries(4)
    for entry in others:
        guest.answer(entry)
    eventually(lambda: real.engine.show("s").resources["wait"].status == "CREATE_COMPLETE")
    guest.answer(last, b"not JSON")
    assert operation.wait(60) and "the answer cannot be read" in operation.failure.reason
    operation = real.engine.apply(real.engine.preview_retry("s"))
    guest.answer(*guest.new_entries())
    assert operation.wait(60) and operation.succeeded, operation.failure
    path = inputs_of(early)["deploy_resource_name"]
    assert real.engine.describe("s", path).guest_output == {"stdout": "while it was down"}
    data = real.engine.show("s", reveal=True).outputs["data"]
    assert json.loads(data) == {"1": None, "x": 2, "y": None}
    copied = real.behind_its_back.read("swift.object", "agreed place/rack/é")["content"]
    assert json.loads(copied) == guest.document() and len(guest.document()["deployments"]) == 5
    assert "temp-url-key" not in str(account_of(real))
    cloud, project = real.behind_its_back, real.engine.project
    listed = project.with_owners(cloud, project.list_objects(cloud, ["container"]), ask_heat=False)
    assert {item.owner.resource for item in listed.objects if item.owner} == {"machine", "handle"}

    real.delete()
    assert account_of(real) == before
    assert call("GET", guest.url)[0] == 401


def test_account_metadata_is_set_but_never_overwrites_a_key(real):
    def template(**metadata):
        return hot(
            {"files": resource("Swift::Container", name="f", **{"X-Account-Meta": metadata})}
        )

    cloud = real.behind_its_back
    cloud.update("swift.account", "own", {"headers": {KEY: "theirs"}})
    try:
        with pytest.raises(InvalidInput, match="another key for temporary URLs"):
            real.preview(template(Temp_URL_Key="ours"))
        for team in ("web", "db"):
            real.apply(template(Team=team))
            assert account_of(real)[0] == {KEY: "theirs", "x-account-meta-team": team}
    finally:
        cloud.update("swift.account", "own", {"headers": {KEY: "", "x-account-meta-team": ""}})
