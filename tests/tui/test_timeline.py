"""The timeline of an operation, and its critical path."""

import json
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta

from bench import group, hot, probe
from heat_mock import MockHeat, use_cloud
from manifest_support import shell
from screen_support import terminal

from stackview.engine import Engine, Event, ManifestInputs
from stackview.tui.critical_path import OperationTiming, split_operations

START = datetime(2030, 1, 1, tzinfo=UTC)
OUTCOMES = {">": "IN_PROGRESS", ".": "COMPLETE", "!": "FAILED"}


def journal(text):
    """Return the events that a short notation describes.

    `3:db>` is the start of db at 3 s, `.` its end and `!` its failure. A word such as `DELETE` sets
    the action.
    """
    events, action = [], "CREATE"
    for word in text.split():
        if word.isupper():
            action = word
            continue
        seconds, path, outcome = re.fullmatch(r"([\d.]+):(.*)(.)", word).groups()
        time, status = START + timedelta(seconds=float(seconds)), f"{action}_{OUTCOMES[outcome]}"
        events.append(Event(len(events) + 1, time, "s", 1, path or None, status, ""))
    return events


def path_of(text, root_cause=None, **needs):
    timing = OperationTiming()
    timing.add(journal(text))
    graph = {path.replace("_", "/"): others.split() for path, others in needs.items()}
    return " ".join(step.path for step in timing.critical_path(graph, 0.1, root_cause))


def test_the_slow_branch_is_critical_not_what_happened_to_end_last():
    text = "0:> 0:slow> 0:quick> 0:apart> 1:quick. 5:slow. 5:apart. 5:top> 6:top. 6:."
    assert path_of(text, slow="", quick="", apart="", top="slow quick") == "slow top"


def test_it_goes_through_containers_and_through_what_was_left_alone():
    text = "0:> 0:a> 0:x> 2:a. 2:x. 2:g> 2:g/0> 2:g/1> 3:g/1. 7:g/0. 7:g. 7:z> 8:z. 8:."
    assert path_of(text, a="", x="", kept="a", g="kept", g_0="", g_1="", z="g") == "a g g/0 z"


def test_waiting_for_a_turn_for_the_clean_up_or_by_a_graph_that_has_gone():
    assert path_of("0:> 0:a> 4:a. 4:b> 5:b.", a="", b="") == "a b"
    assert path_of("0:> 0:a> 0:a. DELETE 0:old> 0:old. 0:a> 0:a.", a="") == "a old a"
    assert path_of("0:> 0:a> 0:b> 1:a. 4:b. 4:c> 5:c.") == "b c"
    assert path_of("0:> 0:a> 0:b> 1:a. 4:b. 4:c> 5:c.", a="", b="", c="a") == "b c"


def test_a_delete_waits_for_what_needs_it():
    text = "DELETE 0:> 0:vm> 0:key> 3:vm. 3:key. 3:net> 4:net."
    assert path_of(text, vm="net", key="", net="") == "vm net"


def test_a_failure_ends_at_its_cause_and_a_running_one_at_its_oldest_step():
    text = "0:> 0:g> 0:g/0> 0:g/1> 0:b> 2:g/0! 2:g/1! 2:g! 2:b! 2:!"
    assert path_of(text, "g/0", g="", g_0="", g_1="", b="") == "g g/0"
    assert path_of("0:> 0:a> 1:a. 1:b> 1:c> 2:c. 2:d>", a="", b="a", c="a", d="c") == "a b"


def test_a_note_on_an_idle_resource_is_no_step():
    assert path_of("0:> 0:a> 1:a. 1:b. 9:b> 10:b. 11:a.", a="", b="a") == "a b"


def test_a_chain_of_ten_thousand():
    text = "0:> " + " ".join(f"{n}:r{n}> {n + 1}:r{n}." for n in range(10_000))
    needs = {f"r{n}": f"r{n - 1}" for n in range(10_000)}
    assert path_of(text, **needs).split() == list(needs)


def test_heats_events_are_split_into_operations_with_their_rollbacks():
    events = journal("0:> 0:a> 1:a. 1:. UPDATE 5:> 5:a> 6:a! 6:! ROLLBACK 6:> 7:. CHECK 9:>")
    assert [len(one) for one in split_operations(events)] == [4, 6, 1]


async def test_it_follows_a_running_operation_and_reaches_past_ones(bench):
    def template(value):
        members = group(2, probe(value=value), _depends_on="base")
        return hot({"base": probe(), "[g]": members, "top": probe(value=value, _depends_on="[g]")})

    bench.apply(template("1"))
    pause = {"resource_registry": {"resources": {"top": {"hooks": "pre-update"}}}}
    operation = bench.engine.apply(bench.preview(template("2"), environment=pause))
    async with terminal(bench.engine, (120, 36)) as screen:
        await screen.see("paused at pre-update")
        await screen.press("t")
        await screen.see("operation 2 of 2 · UPDATE_IN_PROGRESS", "so far", "✔ [g]/1")
        bench.engine.clear_hook("s", "top")
        await screen.see("2 of 2 · UPDATE_COMPLETE", re.compile(r"path +\[g\]/\d → top "))
        await screen.press("escape", "L")
        await screen.see("Revision 2", "Template, against revision 1", "+       value: '2'")
        await screen.press("j", "t")
        await screen.see("1 of 2 · CREATE_COMPLETE", re.compile(r"base → \[g\]/\d → top"))
        await screen.press("o", "G", "c")
        await screen.see("4 of 5 steps", "after [g], which it uses")
        assert screen.app.clipboard.startswith("base\tcreate\t")
        await screen.press("]")
        await screen.see("2 of 2 · UPDATE_COMPLETE")
        await screen.press("G", "enter")
        await screen.see(re.compile(r"▌.*✔ top"), within="#tree")
    assert operation.wait(60)


async def test_history_compares_any_two_revisions(bench):
    for value in ("one", "two", "three"):
        bench.apply(hot({"only": probe(value=value)}))
    async with terminal(bench.engine, (120, 36)) as screen:
        await screen.see("s · UPDATE_COMPLETE")
        await screen.press("L")
        await screen.see("against revision 2", "-       value: two", "+       value: three")
        await screen.press("G", "space", "g")
        await screen.see("✱ 1", "against revision 1", "-       value: one", "+       value: three")


async def test_the_timeline_of_a_manifest_and_of_a_deleted_stack(bench):
    tasks = [shell("echo one; echo two", id="first"), shell("exit 3", id="second")]
    bench.run(bench.engine.preview("m", ManifestInputs(bench.write("m.yaml", {"tasks": tasks}))))
    bench.apply(hot({"a": probe(), "b": probe(_depends_on="a")}))
    bench.delete()
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.see("m · RUN_FAILED")
        await screen.press("t")
        await screen.see("2 steps", "first → second", "✖ second")
        await screen.press("escape")
        await screen.command("deleted")
        await screen.see("Stacks 2")
        await screen.press("j")
        await screen.see("s · DELETE_COMPLETE")
        await screen.press("t")
        await screen.see("b → a")
        await screen.press("[")
        await screen.see("a → b")


async def test_the_timeline_of_a_heat_stack_while_it_runs(tmp_path, monkeypatch):
    def happened(text):
        for event in journal(text):
            stack.set_status(event.status)
            own = {"resource_name": event.resource, "physical_resource_id": None}
            stack.events[-1] |= {"event_time": f"{event.time:%Y-%m-%dT%H:%M:%SZ}"}
            stack.events[-1] |= own if event.resource else {}

    with closing(MockHeat()) as heat:
        use_cloud(tmp_path, monkeypatch, heat.endpoint)
        stack = heat.add("shop", json.dumps(hot({"db": probe(), "web": probe()})))
        stack.events.clear()
        happened("0:> 0:db> 40:db. 41:web> 50:web. 50:. UPDATE 90:> 90:web>")
        with Engine(cloud="lab") as engine:
            async with terminal(engine, (120, 30)) as screen:
                await screen.see("heat:shop · UPDATE_IN_PROGRESS")
                await screen.press("t")
                await screen.see("operation 2 of 2 · UPDATE_IN_PROGRESS", "◐ web")
                happened("UPDATE 97:web. 97:.")
                await screen.see("2 of 2 · UPDATE_COMPLETE", "web: 7.0s, 100% of the whole")
                await screen.press("[")
                await screen.see("db → web", "db: 40s, 80% of the whole")
