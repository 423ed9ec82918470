"""The app as a whole: keys, commands, themes, the tree, and what must never reach the screen."""

import asyncio
import re
from itertools import pairwise

import pytest
from bench import attr, group, hot, probe, resource, server
from screen_support import terminal

from stackview.tui.actions import REGISTRY
from stackview.tui.tree_layout import TreeLayout
from stackview.tui.widgets.bars import capacity_bar
from stackview.tui.widgets.resource_tree import ResourceTree

SIZE = (130, 36)


def nothing(*needs):
    return resource("Heat::None", **{"_depends_on": list(needs)} if needs else {})


DIAMOND = hot(
    {
        "base": nothing(),
        "left": nothing("base"),
        "right": group(2, nothing(), _depends_on="base"),
        "top": nothing("left", "right"),
        "apart": nothing(),
    }
)


def cursor_on(name):
    return re.compile(rf"▌[^\n]* {re.escape(name)} ")


async def test_the_tree_draws_each_once_and_folds_flips_and_filters(bench):
    bench.apply(DIAMOND)
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see(re.compile(r"✔ top .*also uses left"), "right/1", within="#tree")
        assert screen.pane("#tree").count("✔") == 7
        await screen.press("enter", "j")
        await screen.see(cursor_on("left"), "↑ ✔ base", re.compile(r"↓.*✔ top"), "  ✔ apart")
        await screen.press("j", "space")
        await screen.see("▸ 2 folded", "✔ top", within="#tree")
        assert "right/1" not in screen.pane("#tree")
        await screen.press("f")
        await screen.see("↓ ✔ top", "also used by left", cursor_on("right"), within="#tree")
        await screen.type("/right/1")
        await screen.press("enter", "E", "c")
        await screen.see("1 shown", "Events of right/1")
        assert screen.app.clipboard == bench.ids()["right/1"]
        await screen.press("escape")
        await screen.see("✔ apart")


async def test_keys_typed_ahead_reach_what_they_were_meant_for(bench):
    bench.apply(DIAMOND)
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("✔ apart")
        await screen.type(["enter", "G", "U", *"Dead", "enter"])
        await screen.see(re.compile(r"✖ apart +Dead"))


async def test_commands_help_palette_and_mouse(bench):
    bench.apply(DIAMOND, name="alpha")
    bench.apply(hot({"only": nothing()}), name="beta")
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("alpha · CREATE_COMPLETE")
        await screen.type(":del")
        await screen.see(" tab delete  deleted ")
        await screen.press("escape")
        await screen.type(":stack b")
        await screen.press("tab")
        await screen.see(":stack beta")
        await screen.press("enter")
        await screen.see("beta · CREATE_COMPLETE")
        await screen.pilot.click("#stacks", (4, 1))
        await screen.see("alpha · CREATE_COMPLETE")
        await screen.press("?")
        await screen.see("Preview deleting the stack")
        assert "Turn the tree upside down" not in screen.text
        await screen.press("escape", "enter", "?")
        await screen.see("Turn the tree upside down")
        await screen.press("escape", "ctrl+p")
        await screen.type("deleting")
        await screen.press("enter")
        await screen.see("Preview · Delete alpha")
    assert not {"d", "ctrl+d"} & set(REGISTRY["stack.delete"].keys.split())


async def test_themes_switch_are_remembered_and_a_bad_one_warns(bench):
    bench.write("config/stackview/themes/broken.yaml", "background: [\n")
    bench.write("config/stackview/themes/bare.yaml", "background: #000000\n")
    async with terminal(bench.engine, SIZE, notifications=True) as screen:
        await screen.see("There are no stacks yet", "A theme was left out")
        warnings = " ".join(notice.message for notice in screen.app._notifications)
        assert "broken.yaml:2" in warnings
        assert "bare.yaml:1: background needs a colour in quotes" in warnings
        looks = set()
        for name in ("dark", "high-contrast", "colour-blind-safe", "light"):
            await screen.command(f"theme {name}")
            await screen.until(lambda name=name: screen.app.theme == name)
            looks.add(screen.app.console.get_style("bad"))
        assert len(looks) == 4
        kept = bench.engine.config / "theme"
        await screen.until(lambda: kept.exists() and kept.read_text() == "light\n")
    async with terminal(bench.engine, SIZE) as screen:
        assert screen.app.theme == "light"


async def test_a_canary_secret_is_seen_only_on_purpose(bench, monkeypatch):
    secret = {"type": "string", "hidden": True, "constraints": [{"length": {"min": 12}}]}
    script = {"str_replace": {"template": "pw=P", "params": {"P": {"get_param": "pw"}}}}
    outputs = {"script": {"value": script}}
    inner = hot({"vm": server(user_data=script)}, parameters={"pw": {"type": "string"}})
    bench.write("inner.yaml", inner | {"outputs": outputs})
    template = hot(
        {"inner": resource("inner.yaml", pw={"get_param": "pw"})},
        parameters={"pw": secret | {"default": "kestrel-the-first"}},
        outputs={"script": {"value": attr("inner", "script")}},
    )
    bench.apply(template)
    with pytest.raises(KeyError):
        async with terminal(bench.engine, (160, 60)) as screen:

            async def masked(*wanted):
                await screen.see(*wanted)
                assert "kestrel" not in screen.text

            await masked("script: ******", "pw: ******")
            await screen.press("y")
            await masked("Template of s", "hidden: true")
            await screen.press("escape", "enter", "j")
            await masked("user_data: ******")
            await screen.press("P")
            await masked("(unchanged)")
            await screen.type("kestrel-bad")
            await masked("✖", "••••••••••")
            await screen.type("-no-longer")
            await screen.press("enter")
            await masked("± inner/vm", "****** changes")
            await screen.press("a", "s", "enter")
            await masked("s · UPDATE_COMPLETE")
            await screen.press("L")
            await masked("Revision 2", "Events")
            await screen.press("escape", "v", "y")
            await screen.see("revealed", "pw=kestrel-bad-no-longer")
            await screen.press("escape")
            await masked("s · UPDATE_COMPLETE")

            value = bench.engine.show("s", reveal=True).parameters["pw"]

            def crash(self, local=value):
                return {}[local]

            monkeypatch.setattr(ResourceTree, "action_flip", crash)
            await screen.press("enter", "f")
            await screen.until(lambda: screen.app.crash_report)
    assert "KeyError" in screen.app.crash_report
    assert "in crash" in screen.app.crash_report
    assert "kestrel" not in screen.app.crash_report
    assert not screen.app._exit_renderables


async def test_a_busy_screen(bench):
    def fleet(first, last):
        return {f"db-{n}": nothing() for n in range(first, last)}

    bench.apply(hot(fleet(10, 30)))
    plan = bench.preview(hot({"many": group(10_000, nothing())} | fleet(0, 18)))
    async with terminal(bench.engine, SIZE) as screen:
        await screen.see("✔ db-17")
        await screen.press("enter", *"j" * 7)
        await screen.see(cursor_on("db-17"), within="#tree")
        operation = await asyncio.to_thread(bench.engine.apply, plan)
        await screen.see("db-9 ", cursor_on("db-17"), within="#tree")
        await asyncio.to_thread(operation.wait)
        await screen.see("s · UPDATE_COMPLETE", cursor_on("db-17"))
        assert "db-18" not in screen.pane("#tree")

        # The dialog's resource goes, and the cursor moves to another, which must be left alone.
        await screen.press("U")
        bench.engine.move("s", "db-17", "renamed")
        tree = screen.app.screen_stack[0].query_one(ResourceTree)
        await screen.until(lambda: tree.selected != "db-17")
        await screen.press("enter")
        await screen.see("has no resource 'db-17'")
        await screen.press("escape")
        await screen.type("/many/9999")
        await screen.see(cursor_on("many/9999"))
        await screen.press("ctrl+u")
        await screen.type("Da[/")
        await screen.see("/Da[/ · 0 shown")
        assert len(screen.app.screen_stack) == 1


async def test_users_text_stays_text(bench):
    bench.apply(hot({"[bold]r[x]": probe()}, description="[/etc/y] [@click=app.quit]x[/]"))
    bench.engine.mark_unhealthy("s", "[bold]r[x]", "[web.0] [/etc/x] \x1b[2J\x07end")
    async with terminal(bench.engine, (160, 36), notifications=True) as screen:
        await screen.see("[/etc/y] [@click=app.quit]x[/]", "✖ [bold]r[x]")
        await screen.see("[web.0] [/etc/x] end", within="#events")
        await screen.press("enter")
        await screen.see("─ [bold]r[x] ─", "[web.0] [/etc/x] end", within="#detail")
        assert "\x1b" not in screen.text
        await screen.command("[/etc/x]")
        await screen.see("There is no command '[/etc/x]'")
        await screen.press("escape", "U")
        await screen.see("Mark [bold]r[x] unhealthy")


def test_a_deep_chain_and_a_loop_are_laid_out():
    names = [f"r{n}" for n in range(5000)]
    chain = TreeLayout({"r0": ()} | {after: (before,) for before, after in pairwise(names)})
    assert (chain.order, chain.depth["r4999"]) == (names, 4999)
    assert chain.find_related("r1") == ({"r0"}, set(names[2:]))
    assert chain.visible_rows({"r2", "r9"}) == names[:3]
    assert TreeLayout(chain.needs, flipped=True).order == names[::-1]
    assert TreeLayout({"a": ("b",), "b": ("a",), "c": ("gone",), "x/y": ()}).order == [
        *"abc",
        "x/y",
    ]


@pytest.mark.parametrize(
    ("figures", "drawn"),
    [
        ({"allocated": 50}, "■■■■■·····"),
        ({"allocated": 1}, "■·········"),
        ({"allocated": 99}, "■■■■■■■■■·"),
        ({"allocated": 130}, "■■■■■■■■■■"),
        ({"allocated": 50, "own": 20}, "■■■◆◆·····"),
        ({"allocated": 20, "planned": 20, "peak": 60}, "■■□□▲▲····"),
        ({"allocated": 50, "planned": -20}, "■■■□□·····"),
    ],
)
def test_a_bar_tells_its_parts_without_colour(figures, drawn):
    assert capacity_bar(100, width=10, **figures).plain == drawn


async def test_quitting_in_the_middle_of_a_jump_is_no_crash(bench):
    bench.apply(hot({"first": probe()}))
    async with terminal(bench.engine) as screen:
        await screen.see("s · CREATE_COMPLETE")
        show_tab_page, arrived, closed = screen.app._show_tab_page, asyncio.Event(), asyncio.Event()

        async def slowly(tab):
            page = await show_tab_page(tab)
            arrived.set()
            await closed.wait()
            return page

        screen.app._show_tab_page = slowly
        jump = asyncio.create_task(screen.app.show_resource("s", "first"))
        await arrived.wait()
    closed.set()
    await jump
    assert screen.app.crash_report is None
