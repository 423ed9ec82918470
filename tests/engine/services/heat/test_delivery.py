"""How deployments reach a guest through the listener, and when the preview refuses them."""

import json
import subprocess
from urllib.parse import unquote

import pytest
from bench import actions, attr, group, hot, ref, resource, server
from guest_support import PlainGuest, boot, call, inputs_of

from stackview.engine import InvalidInput, Refused
from stackview.tui.cli import main

PASSWORD = {"password": {"type": "string", "hidden": True, "default": "hunter2-secret"}}


def polling(**more):
    return server(user_data_format="SOFTWARE_CONFIG", **more)


def deployment(text="v1", **more):
    values = {"text": text, "password": {"get_param": "password"}}
    given = {"config": ref("config"), "server": ref("vm"), "input_values": values}
    return resource("Heat::SoftwareDeployment", **given | more)


def stack(vm=None, **resources):
    inputs, outputs = [{"name": "port", "default": 80}, {"name": "unset"}], [{"name": "result"}]
    config = resource("Heat::SoftwareConfig", group="script", inputs=inputs, outputs=outputs)
    return hot({"vm": vm or polling(), "config": config, **resources}, parameters=PASSWORD)


def guest_of(bench, booted):
    settings = json.loads(boot(booted[-1], bench.folder).read_text())["os-collect-config"]
    assert settings == bench.engine.describe("s", "vm", reveal=True).attributes["os_collect_config"]
    return PlainGuest(settings)


def ended(operation):
    assert operation.wait(30)
    return operation.status


@pytest.fixture
def served(bench, real_guests, listen, url):
    """A bench whose guests are real, with a listener that outlives its operations."""
    listen(url)
    stop = bench.engine._wiring._launcher.signals.listen(url)
    yield bench
    stop()


def test_a_shell_script_needs_no_cloud_init_while_the_stack_has_no_deployment(served, booted):
    template = stack(polling(user_data="#!/bin/sh -eu\necho ran"))
    served.apply(template)
    for root in (served.folder, served.write("a-file", hot({}))):
        script = served.folder / "script"
        script.write_text(booted[-1].replace("/var/lib", f"{root}/var/lib"))
        script.chmod(0o700)
        assert subprocess.run([script], capture_output=True).stdout == b"ran\n"
    written = served.folder / "var/lib/heat-cfntools/cfn-init-data"
    assert written.stat().st_mode & 0o077 == 0
    assert actions(served.preview(template)) == {}

    guest = PlainGuest(json.loads(written.read_text())["os-collect-config"])
    template["resources"]["deploy"] = deployment()
    operation = served.engine.apply(served.preview(template))
    guest.answer(*guest.new_entries())
    assert ended(operation) == "UPDATE_COMPLETE"


def test_parallel_deployments_share_a_document_in_the_order_of_their_names(served, booted, start):
    names = {f"d{n}": f"{9 - n}-step" for n in range(5)}
    structured = {
        "data": resource("Heat::StructuredConfig", config={"a": [{"get_input": "deploy_action"}]}),
        "quiet": resource(
            "Heat::StructuredDeployment",
            config=ref("data"),
            server=ref("vm"),
            signal_transport="NO_SIGNAL",
        ),
    }
    many = {path: deployment(name=n, signal_transport="HEAT_SIGNAL") for path, n in names.items()}
    plan = served.preview(stack(polling(_metadata={"role": "a"}), **many, **structured))
    assert ["only while stackview listens" in w.message for w in plan.warnings] == [True]
    operation = start(plan, "d0")
    guest = guest_of(served, booted)
    *entries, quiet = guest.new_entries(6)
    assert [entry["name"] for entry in entries] == sorted(names.values())
    assert quiet["config"] == {"a": ["CREATE"]} and "deploy_signal_id" not in inputs_of(quiet)
    wanted = {"port": "80", "password": "hunter2-secret", "deploy_server_id": served.ids()["vm"]}
    wanted["unset"] = ""
    assert wanted.items() <= inputs_of(entries[0]).items()
    address = inputs_of(entries[0])["deploy_signal_id"]
    assert call("GET", guest.url[:-1])[0] == call("PUT", address[:-1], {})[0] == 403
    assert guest.answer(entries[0], ["no map"]) == 400
    for entry in entries:
        assert guest.answer(entry, {"result": entry["name"]}) == 200
    assert ended(operation) == "CREATE_COMPLETE"
    assert served.engine.describe("s", "d1").attributes["result"] == "8-step"
    assert guest.answer(entries[0]) == 403
    shown = repr([served.engine.events("s"), served.engine.describe("s", "vm")])
    assert guest.url[-48:] not in shown and address[-48:] not in shown

    plan = served.preview(stack(polling(_metadata={"role": "b"}), d0=many["d0"]))
    assert actions(plan)["vm"] == "update" and "d0" not in actions(plan)
    served.complete(plan)
    assert guest.document()["role"] == "b" and guest.document()["deployments"] == entries[-1:]
    served.delete()
    assert call("GET", guest.url)[0] == 403


def test_a_failure_shows_the_guests_output_and_is_rolled_back(served, booted, start, capsys):
    operation = start(served.preview(stack(deploy=deployment())), "deploy")
    guest = guest_of(served, booted)
    guest.answer(*guest.new_entries())
    assert ended(operation) == "CREATE_COMPLETE"

    operation = start(served.preview(stack(deploy=deployment("v2"))), "deploy", rollback=True)
    (entry,) = guest.new_entries()
    address = inputs_of(entry)["deploy_signal_id"]
    leak = f"[/red] \x1b[31mwith hunter2-secret\nfrom {guest.url} {address}"
    failure = {
        "deploy_status_code": 1,
        "deploy_stdout": leak,
        "deploy_stderr": "noise\n" * 99 + "no disk",
    }
    guest.answer(entry, failure)
    (undo,) = guest.new_entries()
    assert (inputs_of(undo)["text"], inputs_of(undo)["deploy_action"]) == ("v1", "UPDATE")
    assert guest.answer(entry) == 403
    guest.answer(undo, failure)
    assert ended(operation) == "ROLLBACK_FAILED"
    with pytest.raises(SystemExit):
        main(["show", "s", "deploy"])
    printed = capsys.readouterr().out
    assert "Standard output\n  [/red] with ******\n  from ****** ******\n" in printed
    assert printed.endswith("Standard error\n" + "  noise\n" * 99 + "  no disk\n")
    assert operation.failure.reason.endswith("noise no disk")


def test_a_late_answer_serves_the_retry_and_is_not_asked_for_twice(served, booted, start):
    operation = start(served.preview(stack(deploy=deployment())), "deploy")
    guest = guest_of(served, booted)
    (first,) = guest.new_entries()
    operation.cancel()
    assert ended(operation) == "CREATE_FAILED"
    # The listener may have missed the answer, so a retry asks again.
    operation = start(served.engine.preview_retry("s"), "deploy")
    assert guest.new_entries() != [first]
    assert guest.answer(first, {"result": "late"}) == 200
    assert ended(operation) == "UPDATE_COMPLETE"
    assert guest.document()["deployments"] == [first]

    operation = start(served.preview(stack(deploy=deployment("v2"))), "deploy")
    (entry,) = guest.new_entries()
    operation.cancel()
    ended(operation)
    assert guest.answer(entry, {"result": "while idle"}) == 200
    served.complete(served.engine.preview_retry("s"))
    assert guest.document()["deployments"] == [entry]
    assert served.engine.describe("s", "deploy").attributes["result"] == "while idle"


def test_a_rebuild_keeps_the_channel_and_a_replacement_gets_its_own(served, booted, start):
    def template(text, policy):
        vm = polling(user_data=text, user_data_update_policy=policy)
        return stack(vm, deploy=deployment(actions=["CREATE", "DELETE"]))

    operation = start(served.preview(template("#!a", "REBUILD")), "deploy")
    old = guest_of(served, booted)
    old.answer(*old.new_entries())
    ended(operation)
    served.apply(template("#!b", "REBUILD"))
    assert len(booted) == 2 and guest_of(served, booted).url == old.url
    assert len(old.document()["deployments"]) == 1

    operation = start(served.preview(template("#!c", "REPLACE")), "deploy")
    new = guest_of(served, booted)
    new.answer(*new.new_entries(), {"deploy_status_code": 1})
    assert ended(operation) == "UPDATE_FAILED"
    # A deployment that failed on its guest is undone too.
    operation = start(served.engine.preview_delete("s"), "deploy")
    for guest in (old, new):
        (entry,) = guest.new_entries()
        assert inputs_of(entry)["deploy_action"] == "DELETE"
        guest.answer(entry)
    assert ended(operation) == "DELETE_COMPLETE"


def test_the_preview_refuses_what_cannot_be_delivered(
    bench, real_guests, booted, listen, url, start
):
    def refusal(template):
        (text,) = bench.preview(template).refusals
        return text

    with pytest.raises(Refused, match=r"resources\.deploy: .*no Swift.*--signal-url"):
        bench.engine.apply(bench.preview(stack(deploy=deployment(signal_transport="NO_SIGNAL"))))
    vm = polling(user_data="#!a", user_data_update_policy="REBUILD")
    bench.apply(stack(vm))
    assert booted == ["#!a"]
    listen(url)
    assert actions(bench.preview(stack(vm))) == {}
    assert "`stackview replace s vm`" in refusal(stack(vm, deploy=deployment()))
    assert "that its own stack made" in refusal(stack(vm, deploy=deployment(server="elsewhere")))

    vm["properties"]["user_data"] = "#!b"
    deploy = deployment(actions=["CREATE", "UPDATE", "DELETE"])
    operation = start(bench.preview(stack(vm, deploy=deploy)), "deploy")
    guest = guest_of(bench, booted)
    guest.answer(*guest.new_entries())
    assert ended(operation) == "UPDATE_COMPLETE"
    listen(None)
    assert actions(bench.preview(stack(vm, deploy=deploy))) == {}
    assert f"start stackview with --signal-url {url}" in refusal(stack(vm, deploy=deployment("v2")))
    assert (
        f"start stackview with --signal-url {url}" in bench.engine.preview_delete("s").refusals[0]
    )


@pytest.mark.parametrize(("version", "key"), [("2.2.0", "filesystem"), ("3.0.0", "overwrite")])
def test_an_ignition_config_writes_the_boot_files_itself(served, booted, version, key):
    def template(storage):
        config = {"ignition": {"version": version}, "storage": storage}
        return stack(polling(user_data=json.dumps(config), _metadata={"role": "a b"}))

    with pytest.raises(InvalidInput, match="'files' a list"):
        served.preview(template({"files": "none"}))
    served.apply(template({"files": [{"path": "/etc/motd"}]}))
    theirs, ours, _ = json.loads(booted[0])["storage"]["files"]
    assert (theirs["path"], ours["path"]) == ("/etc/motd", "/var/lib/heat-cfntools/cfn-init-data")
    written = json.loads(unquote(ours["contents"]["source"].removeprefix("data:,")))
    assert key in ours and written == PlainGuest(written["os-collect-config"]).document()


def test_a_deployed_server_tells_its_operator_where_to_poll(served, start):
    template = stack(resource("Heat::DeployedServer"), deploy=deployment())
    template["outputs"] = {"agent": {"value": attr("vm", "os_collect_config")}}
    operation = start(served.preview(template), "deploy")
    guest = PlainGuest(
        served.engine.describe("s", "vm", reveal=True).attributes["os_collect_config"]
    )
    guest.answer(*guest.new_entries())
    assert ended(operation) == "CREATE_COMPLETE"
    assert served.engine.show("s").outputs["agent"]["request"] == {"metadata_url": "******"}
    # A guest's error may quote the address without its host. Its console is masked as a message is.
    url = served.engine.show("s", reveal=True).outputs["agent"]["request"]["metadata_url"]
    assert served.engine.audit.checked_message("s", f"/{url.rpartition('/')[2]}") == "/******"


def test_a_deployment_in_a_nested_stack_reaches_a_member_of_a_group(served, booted, start):
    served.write(
        "node.yaml", hot({"vm": polling()}, outputs={"OS::stack_id": {"value": ref("vm")}})
    )
    servers = {"servers": {"get_param": "servers"}}
    inner = {"all": resource("Heat::SoftwareDeploymentGroup", **servers)}
    served.write("setup.yaml", hot(inner, parameters={"servers": {"type": "json"}}))
    setup = resource("setup.yaml", servers=attr("nodes", "refs_map"))
    plan = served.preview(hot({"nodes": group(1, {"type": "node.yaml"}), "setup": setup}))
    assert plan.refusals == plan.warnings == ()
    operation = start(plan, "setup/all/0")
    guest = PlainGuest(json.loads(boot(booted[0], served.folder).read_text())["os-collect-config"])
    guest.answer(*guest.new_entries())
    assert ended(operation) == "CREATE_COMPLETE"


def test_signals_that_nobody_reads_are_limited(served, monkeypatch):
    monkeypatch.setattr("stackview.engine.store.guest_requests._QUEUED_SIGNALS", 2)
    served.apply(hot({"handle": resource("Heat::SwiftSignalHandle")}))
    address = served.engine.describe("s", "handle", reveal=True).attributes["endpoint"]
    assert [call("PUT", address)[0] for _ in range(3)] == [200, 200, 503]
