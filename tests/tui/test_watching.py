"""Watching stacks: what runs and waits, what has ended, and what cannot be read."""

import asyncio
import re
import threading
from dataclasses import replace

import pytest
from bench import group, host, hot, probe, resource, server
from screen_support import terminal

from stackview.engine import Engine, Refused, StackviewError
from stackview.tui import stack_reader
from stackview.tui.screens.stacks import page, watcher

SIZE = (140, 36)


def nothing():
    return resource("Heat::None")


def paused(bench, name):
    """Start an operation that waits at the resource `first` until its hook is cleared."""
    template = hot({"first": probe(), "second": probe(_depends_on="first", fail=name == "bad")})
    hooks = {"resource_registry": {"resources": {"first": {"hooks": "pre-create"}}}}
    return bench.engine.apply(bench.preview(template, environment=hooks, name=name))


def shown_as(monkeypatch, change):
    """Make the engine pass every stack that it lists or shows through `change`."""
    listing, show = Engine.stacks, Engine.show
    monkeypatch.setattr(Engine, "stacks", lambda *a, **k: [*map(change, listing(*a, **k))])
    monkeypatch.setattr(Engine, "show", lambda *a, **k: change(show(*a, **k)))


async def test_several_operations_show_their_progress_and_tell_their_end_on_any_tab(bench):
    operations = [paused(bench, name) for name in ("good", "bad")]
    with bench.reopened() as engine:
        async with terminal(engine, SIZE, notifications=True) as screen:
            await screen.see(re.compile("bad +0/2"), re.compile("good +0/2"), within="#stacks")
            await screen.see("2 running", "paused at pre-create", "waiting on first")
            assert " by " not in screen.text
            clock = re.compile(r"0/2 · ([\d.]+s)")
            await screen.gone(f"0/2 · {clock.search(screen.text)[1]}")
            await screen.press("2")
            await screen.see("Fleet grid")
            for operation in operations:
                bench.engine.clear_hook(operation.stack, "first")
            await screen.see("bad: CREATE_FAILED, at second")
            await asyncio.to_thread(operations[0].wait)
            bench.apply(hot({"one": nothing()}), name="brief")
            await screen.see("brief: CREATE_COMPLETE")
            await screen.press("1")
            await screen.see(re.compile(r"✖ bad.*\n.*✔ brief.*\n.*✔ good"), within="#stacks")


async def test_a_queued_operation_says_why_and_whose_it_is(bench, monkeypatch):
    def queued(stack):
        latest = replace(stack.latest, running=True, finished=None, user="ops@elsewhere")
        reason = "queued: no worker is running"
        return replace(
            stack, status="CREATE_IN_PROGRESS", queued=True, reason=reason, latest=latest
        )

    bench.apply(hot({"one": nothing()}))
    shown_as(monkeypatch, queued)
    async with terminal(bench.engine, (160, 36)) as screen:
        await screen.see("◌ s  queued: no worker is running", within="#stacks")
        await screen.see("s · ◌ create queued: no worker is running", "ops@elsewhere", "◌ 1 queued")
        assert "1 running" not in screen.text


async def test_a_stack_of_another_cloud_than_the_headers_is_marked(bench, monkeypatch):
    for name in ("here", "there"):
        bench.apply(hot({"one": nothing()}), name=name)
    shown_as(monkeypatch, lambda s: replace(s, cloud="lab") if s.name == "here" else s)
    monkeypatch.setattr(Engine, "cloud_name", "lab")
    monkeypatch.setattr(Engine, "cloud_label", "lab, project ops")
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("here · CREATE_COMPLETE", "✔ there @local")
        await screen.press("j")
        await screen.see("there @local · CREATE_COMPLETE")


async def test_the_page_is_painted_although_its_first_read_hangs(bench, monkeypatch):
    back, change_token = threading.Event(), Engine.change_token
    monkeypatch.setattr(Engine, "change_token", lambda engine: back.wait() and change_token(engine))
    bench.apply(hot({"one": nothing()}))
    async with terminal(bench.engine, SIZE) as screen:
        try:
            await screen.until(lambda: screen.app.screen.has_painted)
        finally:
            back.set()
        await screen.see("✔ one")


@pytest.mark.parametrize("hangs", [False, True])
async def test_an_unreadable_state_leaves_the_last_data_and_their_age(bench, monkeypatch, hangs):
    loop, back, change_token = asyncio.get_running_loop(), asyncio.Event(), Engine.change_token

    def away(engine):
        if hangs:
            asyncio.run_coroutine_threadsafe(back.wait(), loop).result()
        elif not back.is_set():
            raise StackviewError("the database is restarting")
        return change_token(engine)

    monkeypatch.setattr(watcher, "_SILENT_SECONDS", 0.2)
    monkeypatch.setattr(page, "_CHECK_SECONDS", 0.2)
    bench.apply(hot({"one": nothing()}))
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("✔ one")
        monkeypatch.setattr(Engine, "change_token", away)
        cause = "does not answer" if hangs else "is restarting"
        await screen.see(cause, re.compile(r"What is shown is [\d.]+s old"), "✔ one")
        assert len(screen.app.screen_stack) == 1
        back.set()
        await screen.gone("cannot be read")
        bench.apply(hot({"two": nothing()}))
        await screen.see("✔ two")


async def test_values_that_are_refused_do_not_spoil_browsing(bench, monkeypatch):
    def refuse(*_, **__):
        raise Refused("no key")

    bench.apply(hot({"one": probe(), "two": probe()}))
    monkeypatch.setattr(Engine, "describe", refuse)
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("✔ two")
        await screen.press("enter", "j")
        await screen.see("─ two ─", "CREATE_COMPLETE", "not shown: no key", within="#detail")
        assert len(screen.app.screen_stack) == 1


async def test_the_selections_events_are_found_far_back_and_follow_the_cursor(bench, monkeypatch):
    monkeypatch.setattr(stack_reader, "_KEPT_EVENTS", 4)
    bench.apply(hot({"a": nothing(), "ab": group(5, nothing(), _depends_on="a")}))
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("✔ ab/4")
        await screen.press("E")
        await screen.see("Events of a ", re.compile(r" a +✔ CREATE_COMPLETE"), within="#events")
        assert " ab" not in screen.pane("#events")
        await screen.press("j")
        await screen.see("Events of ab ", re.compile(r"ab/\d +✔"), within="#events")


async def test_a_narrow_screen_has_the_selections_bars_in_the_trees_border(bench):
    bench.cloud(providers=[host("cn1", {"VCPU": 4, "MEMORY_MB": 8192})])
    bench.apply(hot({"vm": server()}))
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.see(re.compile("on cn1 cell 0:  VCPU ◆+·+ 25%  RAM ◆+·+ 25%"), within="#frame")


def test_a_watcher_sees_what_a_new_reader_sees(bench):
    def same():
        with bench.reopened() as fresh:
            watched, anew = (e.show("s").resources for e in (bench.engine, fresh))
            assert list(watched.items()) == list(anew.items())

    for count, value, names in ((2, "a", "xy"), (11, "b", "yzx"), (1, "c", "z")):
        members = group(count, probe(value=value, update_replace=True))
        bench.apply(hot({name: nothing() for name in names} | {"members": members}))
        same()
    bench.engine.move("s", "z", "moved")
    same()


async def test_outputs_that_a_failure_left_without_values_are_not_said_to_be_absent(bench):
    template = hot({"sick": probe(fail=True)})
    template["outputs"] = {"id": {"value": {"get_resource": "sick"}}}
    bench.run(bench.preview(template))
    async with terminal(bench.engine) as screen:
        await screen.see("CREATE_FAILED")
        await screen.press("o")
        await screen.see("No output has a value yet.")


async def test_a_name_in_wide_letters_is_not_cut_where_there_is_room(bench):
    name = "数据库服务器"
    bench.apply(hot({name: probe()}))
    async with terminal(bench.engine) as screen:
        await screen.see(name, within="#tree")
        await screen.see(name, within="#events")
        await screen.press("t")
        await screen.see(name, within="#steps")


async def test_a_broken_configuration_is_named_and_may_be_mended_meanwhile(bench):
    bench.apply(hot({"a": probe()}))
    bench.write("config/stackview/config.yaml", "stat: postgresql://db/team\n")
    with Engine() as engine:
        async with terminal(engine) as screen:
            await screen.see("The configuration cannot be read", "'state'?")
            bench.write("config/stackview/config.yaml", "concurrency: 2\n")
            await screen.see("s · CREATE_COMPLETE")


async def test_a_stack_that_appears_does_not_end_the_line_being_typed(bench):
    async with terminal(bench.engine) as screen:
        await screen.see("no stacks")
        await screen.type(":outp")
        bench.apply(hot({"a": nothing()}))
        await screen.see("s · CREATE_COMPLETE")
        await screen.type("uts")
        await screen.press("enter")
        await screen.see("Outputs of s")
