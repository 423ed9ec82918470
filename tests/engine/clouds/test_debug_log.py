"""`--debug` logs each step and each call to a cloud, and no secret."""

import re

import pytest
from bench import hot, probe, resource

from stackview.engine import Engine, Secret, debug_log
from stackview.engine.model.log import log_call


@pytest.mark.parametrize("words", ["--debug create {}", "create {} --debug"])
def test_steps_and_calls_are_logged(cli, mock, words):
    said = cli(words.format("s -t net.yaml --yes --os-cloud mock"))
    assert "step s net CREATE_COMPLETE" in said
    assert re.search(rf"call POST {mock.url}/network/v2.0/networks 201 \d+ ms req-1", said)
    assert f"call POST {mock.url}/identity/v3/auth/tokens 201" in said
    assert not any(token in said for token in mock.tokens)
    assert "call " not in cli("delete s --yes")


def test_a_call_that_gets_no_answer_is_logged(cli, mock):
    mock.fail("GET /network/v2.0/quotas", None)
    said = cli("--debug preview s -t net.yaml --os-cloud mock")
    assert re.search(r"call GET \S*/quotas/p1/details no answer \d+ ms", said)


def test_a_secret_name_is_not_in_a_logged_address(cli, mock, mocked):
    mock.add("network", name="hunter 2/net")
    port = resource("Neutron::Port", network={"get_param": "net"})
    mocked.write("t.yaml", hot({"p": port}, parameters={"net": {"type": "string", "hidden": True}}))
    mocked.write("env.yaml", {"parameters": {"net": "hunter 2/net"}})
    said = cli("--debug preview s -t t.yaml -e env.yaml --os-cloud mock")
    assert "/networks?name=******" in said and "hunter" not in said


def test_secrets_are_masked_in_every_part_of_an_address():
    lines, id = [], "3f2b8c1e-0000-4000-8000-000000000000"
    with debug_log(lines.append):
        Secret(["k1", "a/b c", id])
        log_call("GET", f"https://u:pw@h/keys/k1/a%2Fb%20c?id={id}&limit=5&name=%5Ea.%2Bb", 200, 0)
    assert lines == ["call GET https://h/keys/******/******?id=******&limit=5&name=****** 200 0 ms"]


def test_the_local_clouds_calls_are_logged(cli):
    assert re.search(
        r"call create local/network done \d+ ms", cli("create s -t net.yaml --yes --debug")
    )


def test_a_crash_is_logged_with_its_cause(cli, monkeypatch):
    def crash(*_, **__):
        try:
            {}["hunter2"]
        except KeyError:
            return None.stacks

    monkeypatch.setattr(Engine, "stacks", crash)
    said = cli("list --debug", status=1)
    assert "crash AttributeError: 'NoneType' object has no attribute 'stacks'" in said
    assert "caused by KeyError" in said and "hunter2" not in said


def test_a_step_that_crashes_is_logged(bench, monkeypatch):
    from stackview.engine.running import resource_steps

    lines = []
    monkeypatch.setattr(resource_steps, "record_attributes", None)
    with debug_log(lines.append):
        assert not bench.run(bench.preview(hot({"a": probe()}))).succeeded
    assert "crash TypeError: 'NoneType' object is not callable" in lines
