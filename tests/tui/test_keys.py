"""Keys remapped in the configuration."""

import subprocess
import sys
from collections import defaultdict

import pytest
from bench import hot, probe
from screen_support import terminal

from stackview.tui import keys
from stackview.tui.actions import actions_in_reach, load_all_actions
from stackview.tui.tabs import TABS

CONFIG = "config/stackview/config.yaml"


async def warnings_of(screen, count):
    await screen.until(lambda: len(screen.app._warned) >= count, f"{count} warnings")
    return "\n".join(screen.app._warned)


async def test_the_keys_the_footer_the_help_the_palette_and_the_hints_follow(bench):
    bench.write(
        CONFIG,
        """
        keys:
          stack.new: Ctrl+N
          stack.delete: []
          app: {tab_capacity: F6}
          move.down: [n, down]
          page.help: "%"
          command_line.accept: [enter, f2]
        """,
    )
    async with terminal(bench.engine, (160, 60)) as screen:
        await screen.see(" ctrl+n new ", " % help", " f6 Capacity", "ctrl+n          create one")
        for name in "ab":
            bench.apply(hot({"only": probe()}), name=name)
        await screen.see("a · CREATE_COMPLETE", "Stacks 2")
        assert "D delete" not in screen.text
        await screen.press("D", "?", "2", "n")
        await screen.see("b · CREATE_COMPLETE")
        await screen.press("%")
        await screen.see("ctrl+n     :new", "           :delete")
        await screen.press("escape", "ctrl+p")
        await screen.type("create a stack")
        await screen.see("ctrl+n :new")
        await screen.press("escape")
        await screen.type(":deletee")
        await screen.press("backspace", "f2")
        await screen.see("Preview · Delete b")
        assert not screen.app._warned


async def test_mistakes_warn_with_their_lines_and_leave_the_rest_working(bench):
    bench.apply(hot({"only": probe()}))
    text = """\
keys:
  stack.nwe: N
  stack.edit: ctrl-e
  stack.history: p
  stack.template: j
  dialog.close: q
  stack.check: {a: b}
  zoom: Z
ascii: sometimes
"""
    bench.write(CONFIG, "").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    with bench.reopened() as engine:
        async with terminal(engine) as screen:
            warned = await warnings_of(screen, 8)
            for expected in (
                "config.yaml:2: keys.stack.nwe: there is no such action; did you mean 'stack.new'?",
                "config.yaml:3: keys.stack.edit: 'ctrl-e' is not a key; did you mean 'ctrl+e'?",
                "config.yaml:4: keys.stack.history: 'p' is also the key of stack.preview",
                "config.yaml:5: keys.stack.template: 'j' is also the key of move.down",
                "config.yaml:6: keys.dialog.close: it needs a key that types nothing",
                "config.yaml:7: keys.stack.check: must be a key or a list of keys",
                "config.yaml:8: keys.zoom: there is no such action; did you mean 'page.zoom'?",
                "config.yaml:9: ascii: must be true or false",
            ):
                assert warned.count(expected) == 1, warned
            await screen.see(" e edit ", " p history ")
            await screen.press("j")
            await screen.see("Template of s")
            await screen.command("warnings")
            await screen.press("c")
            assert "did you mean 'stack.new'?" in screen.app.clipboard
        assert engine.apply(engine.preview_delete("s")).wait(60)


async def test_a_file_that_is_not_yaml_still_opens_the_screen(bench):
    bench.write(CONFIG, "keys:\n  page.help: [\n")
    async with terminal(bench.engine) as screen:
        assert "config.yaml:" in await warnings_of(screen, 1)
        await screen.see(" ? help")


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("?", "question_mark"),
        ("/", "slash"),
        ("+", "plus"),
        ("ESC", "escape"),
        ("shift+d", "D"),
        ("Shift+Ctrl+Up", "ctrl+shift+up"),
        ("ctrl+i", "tab"),
        ("ü", "ü"),
    ],
)
def test_keys_as_people_write_them(written, name):
    assert keys.parse(written) == name


def test_each_default_key_can_be_written_as_the_help_shows_it():
    defaults = {key for action in load_all_actions().values() for key in action.keys.split()}
    arrows = {"up", "down", "left", "right"}
    assert {keys.parse(keys.label(key)) for key in defaults - arrows} == defaults - arrows


async def test_no_default_key_has_two_meanings_on_a_page(bench):
    async with terminal(bench.engine) as screen:
        for tab in TABS:
            page = await screen.app.show_tab(tab.name)
            meanings = defaultdict(set)
            for offer in actions_in_reach(page, page):
                for key in offer.action.active_keys:
                    meanings[key].add(offer.action.id)
            # A page may give its own meaning to a key of every page, such as Build to `/`.
            own = ({id for id in ids if not id.startswith("page.")} for ids in meanings.values())
            assert [ids for ids in own if len(ids) > 1] == []


def test_remapping_imports_no_other_tab_before_the_first_frame(bench):
    bench.write(CONFIG, "keys: {capacity.fit: F}")
    code = (
        "import sys; from stackview.engine import Engine; from stackview.tui.app import Stackview;"
        "Stackview(Engine()); sys.exit('stackview.tui.screens.capacity' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


async def test_many_mistakes_make_one_notice(bench):
    bench.write(CONFIG, "keys: {a: x, b: x, c: x, d: x}")
    async with terminal(bench.engine, notifications=True) as screen:
        await screen.see("The configuration has 4 faults; :warnings shows them.")
        assert "no such action" not in screen.text
        await screen.command("warnings")
        await screen.see("keys.d")
