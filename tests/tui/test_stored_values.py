"""Parameters and outputs in a preview and in history, and the names of cells."""

import json

from bench import attr, hot, linked, probe, ref, resource, server
from click.testing import CliRunner
from screen_support import terminal

from stackview.engine import Diff
from stackview.tui.cli import main

TEMPLATE = hot(
    {"a": probe()},
    parameters={"motd": {"type": "string"}, "key": {"type": "string", "hidden": True}},
    outputs={"greeting": {"value": {"get_param": "motd"}}, "pw": {"value": {"get_param": "key"}}},
)
FIRST, SECOND = {"motd": "hello", "key": "canary-1"}, {"motd": "bye", "key": "canary-2"}


def printed(*words):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_command_shows_what_will_be_stored(bench):
    bench.apply(TEMPLATE, FIRST)
    assert "No changes" in printed("preview", "s", "--existing")
    words = ["preview", "s", "--existing", "-P", "motd=bye", "-P", "key=canary-2"]
    saved = bench.folder / "plan"
    text, as_json = printed(*words, "--out", saved), printed(*words, "--json")
    assert 'motd: "hello" → "bye"' in text
    assert 'greeting: "hello" → "bye"' in text
    assert "2 parameters and 2 outputs to store" in text
    assert json.loads(as_json)["parameters"][1] == {
        "property": "key",
        "before": "******",
        "after": "******",
    }
    assert "canary" not in text + as_json + saved.read_text()
    assert bench.complete(bench.engine.load_plan(saved)).outputs["greeting"] == "bye"


def test_an_output_that_is_read_again_is_never_guessed(bench):
    template = linked() | {"outputs": {"state": {"value": attr("volume", "status")}}}
    assert bench.apply(template).outputs == {"state": "in-use"}
    assert bench.preview(template).outputs == ()
    template["outputs"]["new"] = {"value": 1}
    outputs = bench.preview(template).outputs
    assert outputs[-1] == Diff("new", None, 1)
    assert all(diff.after == {"unknown": True} for diff in outputs[:-1])


def test_a_cell_is_named_by_its_host_and_number(bench):
    file = bench.write("main.yaml", hot({"vm": server(flavor="c2.pinned")}))
    text = printed("preview", "s", "-t", file)
    assert "cn-1 cell 0  PCPU" in text
    assert "-cell" not in text


async def test_the_screen_shows_them_in_history_and_in_a_preview(bench):
    bench.apply(TEMPLATE, FIRST)
    bench.apply(TEMPLATE, SECOND)
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.see("UPDATE_COMPLETE")
        await screen.press("L")
        await screen.see("Parameters, against revision 1", '- "hello"', '+ "bye"')
        assert "canary" not in screen.text
        await screen.press("j", "b")
        await screen.see("2 parameters and 2 outputs to store", 'motd "bye" → "hello"')
        assert "canary" not in screen.text


async def test_a_signal_to_a_scaling_policy_is_previewed_first(bench):
    up = resource(
        "Heat::ScalingPolicy",
        auto_scaling_group_id=ref("pool"),
        adjustment_type="change_in_capacity",
        scaling_adjustment=1,
    )
    pool = resource("Heat::AutoScalingGroup", resource=server(), min_size=0, max_size=1)
    bench.apply(hot({"pool": pool, "up": up}))
    async with terminal(bench.engine) as screen:
        await screen.see("s · CREATE_COMPLETE", "✔ up")
        await screen.press("enter", "G")
        await screen.command("signal")
        await screen.see("Preview · Signal up of s", "1 to create", "it fits")
        await screen.see("cn-1 cell ", within="#usage")
        await screen.see("will hold", within="#change")
        assert "-cell" not in screen.text
        assert "pool/0" not in bench.ids()
        await screen.apply()
        await screen.see("s · UPDATE_COMPLETE")
    assert "pool/0" in bench.ids()
