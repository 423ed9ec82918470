"""The `stackview signal` command."""

import json
import subprocess
import sys

from bench import hot, probe, ref, resource
from click.testing import CliRunner

from stackview.tui.cli import main


def command(words, status=0):
    result = CliRunner().invoke(main, words.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_a_signal_to_a_policy_shows_its_plan_and_needs_a_yes(bench):
    up = resource(
        "Heat::ScalingPolicy",
        auto_scaling_group_id=ref("pool"),
        adjustment_type="change_in_capacity",
        scaling_adjustment=1,
    )
    pool = resource("Heat::AutoScalingGroup", resource=probe(), min_size=0, max_size=1)
    bench.apply(hot({"pool": pool, "up": up}))
    assert "scaled to 1" in command("signal s up", status=2).stdout
    plan = json.loads(command("signal s up --dry-run --json").stdout)
    assert [c["resource"] for c in plan["changes"] if c["action"] == "create"] == ["pool/0"]
    assert "pool/0" not in bench.ids()
    command("signal s up --yes")
    assert "pool/0" in bench.ids()
    assert "its max_size" in command("signal s up --yes", status=2).stderr


def test_another_process_can_signal_a_waiting_operation(bench, start):
    wait = resource("Heat::WaitCondition", handle=ref("handle"), timeout=60)
    template = hot({"handle": resource("Heat::WaitConditionHandle"), "wait": wait})
    operation = start(bench.preview(template), "wait")
    command("signal s handle --dry-run", status=2)
    assert "a signal is a map of" in command("signal s handle --data [1]", status=2).stderr
    program = "from stackview.tui.cli import main; main()"
    words = [sys.executable, "-c", program, "signal", "s", "handle"]
    assert "SIGNAL_COMPLETE" in subprocess.run(words, capture_output=True, text=True).stdout
    assert operation.wait(30)
    assert operation.succeeded


def test_a_signal_that_a_running_operation_turns_down_is_refused(bench, start, monkeypatch):
    wait = resource("Heat::WaitCondition", handle=ref("handle"), timeout=60)
    template = hot({"handle": resource("Heat::WaitConditionHandle"), "wait": wait})
    operation = start(bench.preview(template), "wait")
    monkeypatch.setattr("stackview.engine.model.limits.HANDLE_BYTES", 200)
    refused = command(f'signal s handle --data {{"data":"{"x" * 200}"}}', status=2)
    assert "did not accept the signal: its signals are over the limit" in refused.stderr
    command("signal s handle")
    assert operation.wait(30)
    assert operation.succeeded
