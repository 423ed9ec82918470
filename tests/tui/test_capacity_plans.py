"""Plans of moves on the Capacity page: asking, stepping through, saving and stopping."""

import re
import threading
from dataclasses import replace
from functools import partial

import pytest
from bench import hot, server
from placement_support import TIGHT_CLOUD, fleet_of
from screen_support import terminal

from stackview.engine import plan_consolidation
from stackview.tui.screens.capacity import plan_answers
from stackview.tui.screens.capacity.searches import LongQuestion
from stackview.tui.screens.preview import PreviewPage


def row(*parts):
    return re.compile(".*".join(map(re.escape, parts)))


@pytest.fixture
def tight(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    bench.cloud(**TIGHT_CLOUD)
    return bench


async def test_a_plan_is_drawn_stepped_through_and_saved(tight):
    async with terminal(tight.engine, (80, 24)) as screen:
        await screen.press("2")
        await screen.see("cn3")
        await screen.command("drain rack-1")
        await screen.see("1 more migration", "□ whole plan", row("cn1", "→0%"))
        await screen.press("n")
        await screen.see("□ step 1 of 2", row("▌", "small", "cn2", "→ cn3"), row("cn2", "→0%"))
        await screen.press("n", "b")
        await screen.see("before step 2", row("cn2", " 0%"))
        await screen.command("save moves.sh")
        await screen.until((tight.folder / "moves.sh").exists)
        assert (tight.folder / "moves.sh").read_text().count("--live-migration") == 2
        await screen.press("escape")
        await screen.see("· live")
        await screen.press("f")
        await screen.type("big")
        await screen.see("enter finds what to migrate or add")
        await screen.press("enter")
        await screen.see("Room for 1 big", row("big #1", "new", "→ cn"))
        await screen.command("make-room 2 big 1 tiny --no-moves")
        await screen.see("Room for 2 big, 1 tiny", "HOSTS LIKE")
        await screen.press("R")
        await screen.see(row("cn1", "✖ 1 cannot"), row("cn2", "✔ all"))
        await screen.press("W")
        await screen.see("3 hosts in 3 batches", "batch 1")
        await screen.command("drain cn1 cn3")
        await screen.see("✖ nowhere")
        await screen.press("M")
        await screen.see("do not empty every host")


def test_a_plan_is_out_of_date_once_a_host_is_disabled(tight):
    view = tight.engine.capacity.view()
    search = LongQuestion(partial(plan_answers.consolidate, ()))
    search.prepare(view, lambda: None)
    search(view)
    assert search.status(view) is None
    down = [host | {"traits": ["COMPUTE_STATUS_DISABLED"]} for host in TIGHT_CLOUD["providers"]]
    now = replace(view, fleet=fleet_of(*down, **TIGHT_CLOUD["allocations"]))
    assert "The hosts have changed" in search.status(now).plain


async def test_a_search_shows_progress_lets_keys_through_and_stops(tight, monkeypatch):
    def endless(view, control, keep):
        control.task = "still looking"
        while not control.should_stop():
            threading.Event().wait(0.01)
        return plan_consolidation(view, control, keep)

    monkeypatch.setattr("stackview.engine.plan_consolidation", endless)
    async with terminal(tight.engine, (130, 36)) as screen:
        await screen.press("2", "C")
        await screen.see("◐ still looking", "x stops")
        await screen.press("S")
        await screen.see("by -name", "still looking")
        await screen.press("x")
        await screen.see("the search was cancelled")
        await screen.gone("still looking")


async def test_a_preview_that_does_not_fit_offers_a_plan(tight):
    plan = tight.preview(hot({"db": server(flavor="big")}), name="shop")
    async with terminal(tight.engine, (130, 36)) as screen:
        await screen.app.push_screen(PreviewPage("shop", lambda: plan))
        await screen.see("DOES NOT FIT", "r makes room")
        await screen.press("r")
        await screen.see("Room for shop", "whole plan", row("db", "new", "→ cn"))
