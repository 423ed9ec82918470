"""Each thing that can be done to a stack, from the screen."""

import re

from bench import hot, probe, ref, resource, server
from screen_support import terminal

SIZE = (130, 36)
PAIR = hot({"first": probe(value="1"), "second": probe(value=ref("first"))})
PAUSED = {"resource_registry": {"resources": {"first": {"hooks": "pre-create"}}}}


async def answer(screen, text):
    await screen.type(text)
    await screen.press("enter")


async def apply(screen, previewed, result):
    await screen.see("Preview", previewed)
    await screen.apply()
    await screen.see(result)


async def test_a_file_with_an_environment_is_rehearsed(bench, monkeypatch):
    parameters = {"image": {"type": "string"}, "note": {"type": "string"}}
    template = hot({"vm": server(image={"get_param": "image"})}, parameters=parameters)
    bench.write("work/site.yaml", template)
    bench.write("work/env.yaml", {"parameters": {"image": "fedora"}})
    monkeypatch.chdir(bench.folder / "work")
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("There are no stacks yet", "create one from a sample")
        await screen.press("n")
        await screen.see("site.yaml")
        await screen.press("G", "k", "e", "r", "j")
        await screen.see("environment env.yaml  rehearsing")
        await screen.press("enter")
        await screen.see("New stack from site.yaml", "fedora", "required")
        await screen.press("enter")
        await screen.see("✖ a value is needed")
        await answer(screen, "hello")
        await apply(screen, "fedora", "site · CREATE_COMPLETE")
    assert bench.engine.show("site").parameters == {"image": "fedora", "note": "hello"}


async def test_the_template_on_disk_a_stale_plan_and_going_back(bench):
    bench.apply(PAIR)
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("s · CREATE_COMPLETE")
        bench.write("main.yaml", "heat_template_version: 2021-04-16\nresources: [/oops]\n")
        await screen.press("p")
        await screen.see("That did not work", "resources")
        await screen.press("c")
        assert "main.yaml:2" in screen.app.clipboard
        await screen.press("escape")
        await screen.see("s · CREATE_COMPLETE")

        bench.write("main.yaml", hot(PAIR["resources"] | {"third": probe()}))
        await screen.press("p")
        await screen.see("1 to create, 2 unchanged")
        bench.engine.protect("s", "first")
        await screen.apply()
        await screen.see("This plan is out of date")
        await screen.press("y")
        await screen.see("1 to create", "a apply")
        # What is on the screen is applied, not what is on the disk by now.
        bench.write("main.yaml", hot({}))
        await screen.apply()
        await screen.see("s · UPDATE_COMPLETE", "✔ third")

        await screen.press("y")
        await screen.see("Template of s", "third:")
        await screen.press("q", "L")
        await screen.see("History of s", "PROTECT_COMPLETE", re.compile(r"\+ +third:"))
        await screen.press("G", "b")
        await apply(screen, "1 to delete", "s · UPDATE_COMPLETE")
        await screen.gone("third", within="#tree")
    assert list(bench.ids()) == ["first", "second"]


async def test_another_engines_operation_is_watched_and_let_go_on(bench):
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("There are no stacks yet")
        with bench.reopened() as other:
            operation = other.apply(other.preview("s", bench.inputs(PAIR, environment=PAUSED)))
            await screen.see("s · CREATE_IN_PROGRESS", "0/2", "paused at pre-create")
            await screen.see("waiting on first", "1 running")
            await screen.press("enter", "K", "y")
            await screen.see("s · CREATE_COMPLETE", "✔ second")
            assert operation.wait(60)


async def test_cancel_retry_and_quitting_meanwhile(bench):
    operation = bench.engine.apply(bench.preview(PAIR, environment=PAUSED))
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("paused at pre-create")
        await screen.press("x")
        await screen.see("Cancel the create of s?")
        await screen.press("enter")
        await screen.see("s · CREATE_FAILED", "R retry")
        assert operation.wait(60)
        await screen.press("R")
        await apply(screen, "2 to create", "paused at pre-create")
        await screen.press("q")
        await screen.see("Wait for it to end", "Cancel it, then quit")
        await screen.press("escape")
        assert screen.app.return_code is None
        await screen.press("q", "down", "enter")
        await screen.until(lambda: screen.app.return_code == 0)
    stack = bench.engine.show("s")
    assert (stack.status.endswith("_FAILED"), stack.interrupted) == (True, False)


async def test_the_root_cause_outlives_a_rollback(bench):
    bench.apply(PAIR)
    bench.write("main.yaml", hot(PAIR["resources"] | {"bad": probe(fail=True)}))
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("s · CREATE_COMPLETE")
        await screen.press("p")
        await screen.see("rollback on failure: off")
        await screen.press("b")
        await apply(screen, "rollback on failure: on", "s · ROLLBACK_COMPLETE")
        await screen.press("r")
        await screen.see("Root cause", "✖ bad: the test resource bad failed")


async def test_suspend_resume_check_and_repair(bench):
    bench.apply(hot({"net": resource("Neutron::Net", name="blue"), "vm": server()}))
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("s · CREATE_COMPLETE")
        await screen.command("suspend")
        await apply(screen, "to suspend", "s · SUSPEND_COMPLETE")
        await screen.command("resume")
        await apply(screen, "to resume", "s · RESUME_COMPLETE")
        bench.behind_its_back.update("network", bench.ids()["net"], {"name": "red"})
        await screen.press("C")
        await screen.see("s · CHECK_FAILED")
        await screen.press("enter")
        await screen.see("Drift", '- "blue"', '+ "red"', within="#detail")
        await screen.command("refresh")
        await apply(screen, "1 to update", "s · UPDATE_COMPLETE")


async def test_what_is_done_to_one_resource(bench):
    bench.apply(PAIR)
    before = bench.ids()
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("✔ second")
        await screen.press("enter")
        await screen.command("protect")
        await screen.see("protected", within="#tree")
        await screen.press("T")
        await screen.see("REFUSED")
        await screen.press("a")
        await screen.see("This plan cannot be applied")
        await screen.press("escape", "escape")
        await screen.command("unprotect")
        await screen.press("y")
        await screen.gone("protected", within="#tree")

        await screen.press("U")
        await answer(screen, "it limps")
        await screen.see("✖ first", "it limps")
        await screen.command("healthy")
        await screen.see("✔ first")
        await screen.press("T")
        await apply(screen, "you asked to replace it", "s · UPDATE_COMPLETE")
        assert bench.ids()["first"] != before["first"]

        await screen.press("enter", "G")
        await screen.command("signal {oops")
        await screen.see("the data is not JSON")
        await screen.press("escape")
        await screen.command("move last")
        await screen.see("✔ last")
        await screen.command("forget")
        await screen.see("Forget last?")
        await answer(screen, "s")
        await screen.gone("last", within="#tree")
    assert list(bench.ids()) == ["first"]


async def test_a_signal_is_delivered(bench):
    operation = bench.engine.apply(bench.preview(PAIR, environment=PAUSED))
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("paused at pre-create")
        await screen.press("enter")
        await screen.command('signal {"unset_hook": "pre-create"}')
        await screen.see("s · CREATE_COMPLETE")
    assert operation.wait(60)


async def test_abandon_deleted_stacks_and_adopt(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    bench.apply(PAIR)
    before = bench.ids()
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("s · CREATE_COMPLETE")
        await screen.command("abandon kept.json")
        await answer(screen, "s")
        await screen.see("There are no stacks yet")
        await screen.command("deleted")
        await screen.see("s · ABANDON_COMPLETE")
        await screen.command("adopt kept.json")
        await screen.press("enter")
        await apply(screen, "Adopt kept", "kept · ADOPT_COMPLETE")
    assert bench.ids("kept") == before
