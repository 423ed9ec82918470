"""Creates, changes, repairs and deletes stacks by keys alone, on the demo's cloud."""

import re

import pytest
from screen_support import terminal

from stackview.engine import Inputs
from stackview.tui import demo
from stackview.tui.samples import TEMPLATES, sample


@pytest.fixture
def engine(bench):
    demo.populate(bench.engine, latency=0)
    return bench.engine


def shares(screen):
    return [int(share) for share in re.findall(r"(\d+)%", screen.pane("#placement"))]


async def test_create_change_miss_and_delete(engine):
    async with terminal(engine) as screen:
        await screen.see("local cloud (simulated)", "✖ billing", "✔ monitoring", "cn-4 cell 1")
        at_first = shares(screen)

        await screen.press("n")
        await screen.see("three-tier")
        await screen.press("enter")
        await screen.see("Web tier", "Web flavor", "m1.medium")
        await screen.press("tab")
        await screen.type("77")
        await screen.press("enter")
        await screen.see("✖ 77 must be from 1 to 50")
        await screen.press("backspace", "backspace", "2", "enter")
        await screen.see("Preview · Create shop", "22 to create", "it fits", "+ web/1")
        assert "shop" not in [stack.name for stack in engine.stacks()]
        await screen.apply()
        await screen.see("shop · CREATE_COMPLETE", "✔ web/1", "✔ db/attachment", "db_password: ***")
        await screen.see(re.compile(r"shop +✔ CREATE_COMPLETE"), within="#events")
        await screen.until(lambda: sum(shares(screen)) > sum(at_first))
        await screen.see("◆", within="#placement")
        before = engine.show("shop").resources

        await screen.press("e")
        await screen.see("Parameters of shop", "Web flavor")
        await screen.press("tab", "ctrl+o")
        await screen.type("m1.large")
        await screen.press("enter")
        await screen.see("~ was m1.medium")
        await screen.press("tab")
        await screen.type("v2")
        await screen.press("enter")
        await screen.see("3 to update, 1 to replace", "± app", "~ web/0", "update  reboot")
        await screen.see("because   user_data changes", '- "v1"', '+ "v2"', within="#change")
        await screen.see(re.compile(r"VCPU .*□.* \d+ → \d+ of 16"), "peak", within="#usage")
        await screen.apply()
        await screen.see("data will be lost on app", "Type shop to go on")
        await screen.type("shop")
        await screen.press("enter")
        await screen.see("shop · UPDATE_COMPLETE")
        after = engine.show("shop").resources
        assert [path for path in after if after[path].id != before[path].id] == ["app"]

        held = engine.cloud_objects()
        await screen.press("n", "j", "j", "enter")
        await screen.see("Flavor", "m1.small")
        await screen.press("tab")
        await screen.type("r8.96g")
        await screen.press("enter")
        await screen.see("DOES NOT FIT", "needs 96 GiB in one cell", "has 64 GiB in all")
        await screen.see("r make room")
        await screen.press("a")
        await screen.see("so it was not applied")
        assert engine.cloud_objects() == held
        await screen.press("escape", "escape", "escape", "escape")

        await screen.see("shop · UPDATE_COMPLETE")
        await screen.press("D")
        await screen.see("Preview · Delete shop", "22 to delete")
        await screen.apply()
        await screen.type("shpo")
        await screen.press("enter")
        await screen.see("That is not 'shop'")
        await screen.press("ctrl+u")
        await screen.type("shop")
        await screen.press("enter")
        await screen.see("Stacks 3")
        await screen.until(lambda: shares(screen) == at_first, "the capacity to come back")


async def test_root_cause_and_its_repair_on_a_small_screen_without_colour(engine, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with terminal(engine, (80, 24)) as screen:
        await screen.see("✖ db/port: 10.0.0.50 is already allocated", "database.yaml:22")
        await screen.see("held by metrics/port of stack 'monitoring'", "Next: e edit")
        await screen.press("r")
        await screen.see(re.compile(r"▌.*✖ db/port"), re.compile(r"↓.*○ invoicing"))
        await screen.press("d")
        await screen.see("↓ used by server", "Properties", "Placement")
        await screen.press("escape", "e")
        await screen.see("Database address")
        await screen.type("10.0.0.51")
        await screen.press("enter")
        await screen.see("Preview · Update billing", "it fits")
        await screen.apply()
        await screen.see("billing · UPDATE_COMPLETE", "✔ invoicing")


@pytest.mark.parametrize("name", TEMPLATES)
def test_each_sample_fits_the_default_cloud(bench, name):
    plan = bench.engine.preview("s", Inputs(sample(f"templates/{name}.yaml")))
    assert (plan.fit.verdict, plan.warnings) == ("fits", ())
    assert bench.complete(plan).outputs


async def test_stranded_memory_is_explained_and_forcing_is_deliberate(bench):
    bench.engine.load_cloud(sample("fleets/stranded-memory.yaml"))
    async with terminal(bench.engine) as screen:
        await screen.see("There are no stacks yet")
        await screen.command(f"new {sample('templates/one-server.yaml')}")
        await screen.see("Flavor")
        await screen.press("tab")
        await screen.type("r4.32g")
        await screen.press("enter")
        await screen.see("32 GiB free on the host, largest cell has 16, short by 16")
        await screen.press("escape", "end")
        await screen.type("-2cell")
        await screen.press("enter")
        await screen.see("✔ it fits")
        await screen.press("escape", "end", *["backspace"] * 6, "enter")
        await screen.see("DOES NOT FIT")
        await screen.command("force")
        await screen.see("it does not fit, and will probably fail")
        await screen.type("one-server")
        await screen.press("enter")
        await screen.see("one-server · CREATE_FAILED")
