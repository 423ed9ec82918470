"""The preview shows a plan at once, and applies it only once its verdict has been seen."""

import threading
from dataclasses import replace

import pytest
from bench import hot, resource
from screen_support import terminal

from stackview.engine import Problem

TRYING, WAITING = "trying it on a copy of the cloud", "Still loading"
PORT = resource("Neutron::Port", network="private", fixed_ips=[{"ip_address": "10.0.0.50"}])


@pytest.fixture
def gate(bench, monkeypatch):
    """Return an event for which verdicts wait, and whose `edit` changes them.

    The file of the stack `s` has been given a port, which `p` previews.
    """
    bench.apply(hot({"net": resource("Neutron::Net")}))
    bench.write("main.yaml", hot({"net": resource("Neutron::Net"), "port": PORT}))
    opened, real = threading.Event(), bench.engine.verdict
    opened.edit = lambda plan: plan

    def verdict(plan):
        assert threading.current_thread() is threading.main_thread() or opened.wait(120)
        return opened.edit(real(plan))

    monkeypatch.setattr(bench.engine, "verdict", verdict)
    monkeypatch.setattr("stackview.tui.type_ahead._WARN_AFTER_SECONDS", 0)
    yield opened
    opened.set()


async def type_ahead(screen, key, *then):
    """Open a preview with `key`, and type `then` while its verdict is held back."""
    await screen.see("s · CREATE_COMPLETE")
    await screen.press(key)
    await screen.see(TRYING, " net ")
    assert "a apply" not in screen.text and "it fits" not in screen.text
    await screen.press(*then)
    await screen.see(*[WAITING] * ("a" in then))


def revision(bench):
    return bench.engine.show("s", deleted=True).latest.number


async def test_the_plan_can_be_read_before_its_verdict(bench, gate):
    async with terminal(bench.engine, (80, 24)) as screen:
        await type_ahead(screen, "p", "k")
        await screen.see("keep", within="#change")
        gate.set()
        await screen.see("1 to create", "it fits", "a apply")
        await screen.see("keep", within="#change")


async def test_apply_waits_for_the_verdict(bench, gate):
    async with terminal(bench.engine, notifications=True) as screen:
        await type_ahead(screen, "p", "a")
        assert revision(bench) == 1
        gate.set()
        await screen.see("s · UPDATE_COMPLETE")


async def test_a_name_that_is_typed_ahead_counts_if_the_verdict_adds_nothing(bench, gate):
    async with terminal(bench.engine, notifications=True) as screen:
        await type_ahead(screen, "D", "a", "s", "enter")
        gate.set()
        await screen.until(lambda: not bench.engine.stacks())


async def test_a_no_fit_stops_the_keys_and_names_resource_cause_and_holder(bench, gate):
    bench.complete(bench.engine.preview("t", bench.inputs(hot({"vip": PORT}))))
    bench.write("main.yaml", hot({"net": resource("Neutron::Net"), "port": PORT}))
    async with terminal(bench.engine, notifications=True) as screen:
        await type_ahead(screen, "p", "a", "enter", "a")
        gate.set()
        await screen.see("so it was not applied")
        await screen.press("enter")
        await screen.gone("so it was not applied")
        await screen.see("✖ port:", "10.0.0.50", "vip of stack 't'", within="#verdict")
        await screen.see("─ port ─", "10.0.0.50 is", within="#change")
    assert revision(bench) == 1


async def test_a_loss_of_data_in_the_verdict_asks_for_the_name_again(bench, gate):
    def loses(plan):
        return replace(plan, changes=(replace(plan.changes[0], effects=("data-loss",)),))

    gate.edit = loses
    async with terminal(bench.engine, notifications=True) as screen:
        await type_ahead(screen, "D", "a", "s", "enter")
        gate.set()
        await screen.see("The verdict arrived after", "data will be lost on net", "Type s to go on")
        await screen.press("x", "enter")
        await screen.see("That is not 's'")
    assert revision(bench) == 1


async def test_anything_else_in_the_verdict_asks_for_a_yes(bench, gate):
    gate.edit = lambda plan: replace(plan, warnings=(Problem("mind the gap"),))
    async with terminal(bench.engine, notifications=True) as screen:
        await type_ahead(screen, "p", "a", "y")
        gate.set()
        await screen.see("The verdict arrived after", "mind the gap")
        assert revision(bench) == 1
        await screen.press("y")
        await screen.see("s · UPDATE_COMPLETE")


async def test_a_plan_that_is_stale_by_then_is_offered_again(bench, gate):
    async with terminal(bench.engine, notifications=True) as screen:
        await type_ahead(screen, "p", "a", "y")
        bench.apply(hot({"net": resource("Neutron::Net", name="other")}))
        gate.set()
        await screen.see("This plan is out of date")
        await screen.press("n")
        await screen.see("it could not be tried")
        await screen.press("a", "p")
        await screen.see("no changes")
    assert revision(bench) == 2
