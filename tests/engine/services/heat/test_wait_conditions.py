"""Wait conditions, their handles, the listener that takes guests' signals, and delays."""

import json
import shlex
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from bench import actions, attr, change_of, eventually, hot, probe, ref, resource, server

from stackview.engine import Engine, InvalidInput, Refused


def waiting(count=1, timeout=60, **others):
    script = {"list_join": ["\n", ["#!/bin/sh", attr("handle", "curl_cli")]]}
    resources = {
        "handle": resource("Heat::WaitConditionHandle"),
        "wait": resource("Heat::WaitCondition", handle=ref("handle"), count=count, timeout=timeout),
        "vm": server(user_data=script),
    }
    return hot(resources | others, outputs={"data": {"value": attr("wait", "data")}})


def send(address, body=None, token=None, method="POST", **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=20)
    content = body if isinstance(body, bytes | None) else json.dumps(body)
    try:
        connection.request(
            method, parts.path, content, headers | ({"X-Auth-Token": token} if token else {})
        )
        return connection.getresponse().status
    finally:
        connection.close()


def credentials(bench, path="handle", stack="s"):
    attributes = bench.engine.describe(stack, path, reveal=True).attributes
    return attributes["endpoint"], attributes["token"]


def received(bench, operation):
    assert operation.wait(30)
    assert operation.succeeded, operation.failure
    return json.loads(bench.engine.show("s").outputs["data"])


def is_listening(url):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_a_guest_signals_with_the_command_in_its_user_data(
    bench, real_guests, booted, listen, url, start, monkeypatch
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    listen(url)
    plan = bench.preview(waiting())
    assert (plan.warnings, change_of(plan, "handle").note) == ((), url)
    assert not is_listening(url)
    # With one slot, the wait must leave it to the server.
    operation = start(plan, "wait", concurrency=1)
    command = shlex.split(eventually(lambda: booted)[0].splitlines()[1])
    assert command[-1].startswith(url)
    body = json.dumps({"data": "ready " * 400})
    subprocess.run([*command, "--data-binary", body], check=True, capture_output=True)
    assert received(bench, operation) == {"1": "ready " * 400}
    assert not is_listening(url)
    for again in (url, None):
        listen(again)
        plan = bench.preview(waiting())
        assert (actions(plan), plan.refusals) == ({}, ())


def test_signals_are_counted_by_their_ids(bench, listen, url, start):
    listen(url)
    operation = start(bench.preview(waiting(count=42)), "wait")
    address, token = credentials(bench)
    for data in ("first", "second"):
        assert send(address, {"id": "a", "data": data}, token) == 200
    with ThreadPoolExecutor(20) as guests:
        assert set(guests.map(lambda _: send(address, None, token), range(40))) == {200}
    assert not operation.wait(0.3)
    send(address, {"id": "b"}, token)
    data = received(bench, operation)
    assert (len(data), data["a"]) == (42, "second")


def test_cloudformation_signals_go_to_the_handles_reference(bench, listen, url, start):
    listen(url)
    resources = {
        "handle": resource("AWS::CloudFormation::WaitConditionHandle"),
        "wait": resource("AWS::CloudFormation::WaitCondition", Handle=ref("handle"), Timeout="60"),
        "vm": server(user_data=ref("handle"), user_data_format="RAW"),
    }
    outputs = {"data": {"value": attr("wait", "Data")}, "url": {"value": ref("handle")}}
    template = hot(resources, outputs=outputs)
    operation = start(bench.preview(template), "wait")
    address = bench.engine.describe("s", "handle", reveal=True).attributes["url"]
    signal = {"Status": "SUCCESS", "Reason": "done", "UniqueId": "00000", "Data": "up"}
    assert send(address, {"Status": "SUCCESS"}, method="PUT") == 400
    assert send(address, signal, method="PUT") == 200
    assert received(bench, operation) == {"00000": "up"}
    assert bench.engine.show("s").outputs["url"] == "******"
    assert actions(bench.preview(template)) == {}


def test_a_request_that_the_listener_rejects_is_no_signal(bench, listen, url, start):
    listen(url)
    plan = bench.preview(waiting(other=resource("Heat::WaitConditionHandle")))
    operation = start(plan, "wait")
    (address, token), (_, other_token) = credentials(bench), credentials(bench, "other")
    for wrong in (None, other_token, token[:-1], "é"):
        assert send(address, {}, wrong) == 403
    assert send(f"{url}/signal/{eventually(lambda: bench.ids()['vm'])}", {}, token) == 403
    assert send(f"{url}/", {}, token) == 403
    for body in (b"{", b"\xff", b"[" * 100_000, b'{"data": "\\ud800"}', [], {"status": "OK"}):
        assert send(address, body, token) == 400
    assert send(address, b'{"data": %s}' % (b"[" * 600 + b"]" * 600), token) == 400
    assert send(address, None, token, **{"Content-Length": str(2**20 + 1)}) == 413
    assert send(address, None, token, **{"Content-Length": "-1"}) == 411
    assert send(address, None, token, method="GET") == 501
    assert not operation.wait(0.3)
    assert not [event for event in bench.engine.events("s") if "SIGNAL" in event.status]


def test_a_token_is_shown_nowhere(bench, listen, url, start):
    listen(url)
    operation = start(bench.preview(waiting()), "wait")
    address, token = credentials(bench)
    send(address, {"reason": f"ran with {token}", "data": token}, token)
    assert operation.wait(30)
    engine = bench.engine
    seen = [engine.show("s"), engine.events("s"), engine.preview_restart("s", "handle").to_json()]
    seen += [engine.describe("s", path) for path in ("handle", "wait", "vm")]
    assert "ran with ******" in repr(seen)
    assert token not in repr(seen)


def test_a_failure_fails_the_wait_and_a_retry_waits_anew(bench, start):
    operation = start(bench.preview(waiting(count=2)), "wait")
    bench.engine.signal("s", "handle", {"data": "kept"})
    bench.engine.signal("s", "handle", {"status": "FAILURE", "reason": "no disk"})
    assert operation.wait(30)
    assert operation.failure.resource == "wait"
    assert operation.failure.reason == "handle was signalled FAILURE: no disk"
    operation = start(bench.engine.preview_retry("s"), "wait")
    bench.engine.signal("s", "handle")
    assert received(bench, operation) == {"1": "kept", "2": None}


def test_a_wait_times_out_and_a_late_signal_serves_the_retry(bench):
    failure = bench.run(bench.preview(waiting(timeout=1))).failure
    assert failure.reason == "timed out with 0 of 1 signals"
    with pytest.raises(Refused, match="SUCCESS or FAILURE"):
        bench.engine.signal("s", "handle", {"status": "fine"})
    bench.engine.signal("s", "handle", {"data": "late"})
    assert bench.complete(bench.engine.preview_retry("s")).outputs == {"data": '{"1": "late"}'}


def test_a_wait_that_is_added_again_is_not_ended_by_old_signals(bench, start):
    operation = start(bench.preview(waiting()), "wait")
    bench.engine.signal("s", "handle", {"data": "old"})
    assert received(bench, operation) == {"1": "old"}
    # A replacement goes on with the signals of the wait that it replaces.
    for timeout in (61, 62):
        assert json.loads(bench.apply(waiting(timeout=timeout)).outputs["data"]) == {"1": "old"}
    bench.apply(hot({"handle": resource("Heat::WaitConditionHandle")}))
    operation = start(bench.preview(waiting()), "wait")
    bench.engine.signal("s", "handle", {"data": "new"})
    assert received(bench, operation) == {"1": "new"}


def test_a_higher_count_waits_for_the_rest(bench, start):
    operation = start(bench.preview(waiting()), "wait")
    bench.engine.signal("s", "handle")
    received(bench, operation)
    plan = bench.preview(waiting(count=2))
    assert actions(plan) == {"wait": "update"}
    operation = start(plan, "wait")
    bench.engine.signal("s", "handle")
    assert received(bench, operation) == {"1": None, "2": None}


# Runs the command so that it never processes the signals that its listener has accepted.
STALLING = """
import sys
from stackview.engine.running.run import Run
from stackview.tui.cli import main
Run._read_messages = lambda run: None
main(sys.argv[1:])
"""


def test_an_accepted_signal_outlives_a_kill(bench, url):
    template = bench.write("main.yaml", waiting())
    words = ["create", "s", "-t", str(template), "--signal-url", url, "--yes", "--json"]
    with subprocess.Popen([sys.executable, "-c", STALLING, *words], stdout=subprocess.PIPE) as run:
        try:
            assert any(b"waiting for" in line for line in run.stdout)
            address, token = credentials(bench)
            assert send(address, {"data": "before the kill"}, token) == 200
        finally:
            run.kill()
    eventually(lambda: bench.engine.show("s").interrupted)
    bench.engine.protect("s", "handle")
    stack = bench.complete(bench.engine.preview_retry("s"))
    assert json.loads(stack.outputs["data"]) == {"1": "before the kill"}
    assert [e.status for e in bench.engine.events("s")].count("SIGNAL_COMPLETE") == 1


def test_the_local_cloud_says_how_its_waits_end(bench):
    (warning,) = bench.preview(waiting()).warnings
    assert "`stackview signal s handle`" in warning.message
    plan = bench.preview(waiting(count=2), rehearse=True)
    assert [w.message for w in plan.warnings] == ["assuming that this gets 2 signals of success"]
    assert json.loads(bench.complete(plan).outputs["data"]) == {"1": "assumed", "2": "assumed"}


def test_a_real_guest_is_not_waited_for_without_a_listener(bench, real_guests):
    with pytest.raises(Refused, match=r"resources\.wait: it would wait for a guest.*--signal-url"):
        bench.engine.apply(bench.preview(waiting(), rehearse=True))
    assert bench.engine.stacks() == []


def test_a_guest_that_was_given_another_signal_url_is_not_waited_for(
    bench, real_guests, listen, url
):
    listen(url)
    template = waiting()
    bench.apply(hot({name: template["resources"][name] for name in ("handle", "vm")}))
    listen("http://127.0.0.1:1")
    (refusal,) = bench.preview(template).refusals
    assert f"start stackview with --signal-url {url}" in refusal


def test_a_wait_that_the_preview_could_not_see_fails_without_a_listener(bench, real_guests):
    bench.write("node.yaml", waiting())
    size, one = attr("word", "value"), [{"sequence": "1"}]
    resources = {
        "word": resource(
            "Heat::RandomString", length=1, character_classes=[], character_sequences=one
        ),
        "pool": resource("Heat::ResourceGroup", count=size, resource_def={"type": "node.yaml"}),
    }
    assert "--signal-url" in bench.run(bench.preview(hot(resources))).failure.reason


def test_a_saved_plan_listens_where_it_was_made_to(bench, listen, url, start, tmp_path):
    listen(url)
    bench.engine.save_plan(bench.preview(waiting()), tmp_path / "plan")
    listen("http://127.0.0.1:1")
    with pytest.raises(Refused, match=f"made for the signal URL {url}"):
        bench.engine.apply(bench.engine.load_plan(tmp_path / "plan"))
    listen(None)
    start(bench.engine.load_plan(tmp_path / "plan"), "wait")
    assert is_listening(url)


def test_operations_share_a_listener(bench, listen, url, start):
    listen(url)
    operations = {name: start(bench.preview(waiting(), name=name), "wait") for name in "st"}
    for name, operation in operations.items():
        address, token = credentials(bench, stack=name)
        assert send(address, {}, token) == 200
        assert operation.wait(30)
    assert not is_listening(url)


def test_the_listener_can_stand_behind_another_address(bench, listen, url, start):
    settings = {"signal_url": "https://stacks.example/guests", "signal_bind": urlsplit(url).netloc}
    bench.write("config/stackview/config.yaml", settings)
    listen(None)
    operation = start(bench.preview(waiting()), "wait")
    address, token = credentials(bench)
    assert address.startswith("https://stacks.example/guests/signal/")
    send(address.replace("https://stacks.example", url), {}, token)
    assert received(bench, operation) == {"1": None}


def test_a_port_in_use_refuses_the_apply(bench, listen, url):
    listen(url)
    with socket.create_server(("127.0.0.1", urlsplit(url).port)):
        with pytest.raises(Refused, match="give another port"):
            bench.engine.apply(bench.preview(waiting()))
        assert bench.engine.stacks() == []
        bench.apply(hot({"needs_no_listener": probe()}))


@pytest.mark.parametrize(
    "given", ["", "host:80", "http://a:0", "http://a:99999", "http://0.0.0.0:80", "http://a/$x"]
)
def test_a_bad_signal_url_is_refused(bench, listen, given):
    listen(given)
    with pytest.raises(Refused, match=r"signal URL|valid host"):
        bench.preview(waiting())


def test_a_wait_needs_a_handle(bench):
    wait = resource("Heat::WaitCondition", handle=ref("other"), timeout=5)
    with pytest.raises(InvalidInput, match="not a wait condition handle"):
        bench.preview(hot({"other": probe(), "wait": wait}))


def test_a_delay_waits_on_its_actions_alone(bench, start):
    bench.apply(hot({"pause": resource("Heat::Delay", min_wait=600, actions=["DELETE"])}))
    operation = start(bench.engine.preview_delete("s"), "pause")
    operation.cancel()
    assert operation.wait(30)
    assert operation.status == "DELETE_FAILED"


def test_engines_of_one_state_share_an_address_and_take_it_over(bench, listen, url, start):
    listen(url)
    operations = {"s": start(bench.preview(waiting()), "wait")}
    with bench.engine:
        bench.engine = Engine(bench.engine.home, bench.engine.config, signal_url=url)
        operations |= {name: start(bench.preview(waiting(), name=name), "wait") for name in "tu"}
        with Engine(bench.folder / "other", bench.engine.config, signal_url=url) as stranger:
            plan = stranger.preview("s", bench.inputs(waiting()))
            with pytest.raises(Refused, match="give another port"):
                stranger.apply(plan)
        # The first engine serves t for the second, which serves u once the first has ended.
        for name in "tsu":
            eventually(lambda: is_listening(url))
            address, token = credentials(bench, stack=name)
            assert send(address, {}, token) == 200
            assert operations[name].wait(30) and operations[name].succeeded
