"""One action has one name, and every mark has a legend."""

import re
from collections import defaultdict

from bench import hot, probe
from screen_support import terminal

from stackview.tui.actions import load_all_actions
from stackview.tui.screens.preview import PreviewPage
from stackview.tui.screens.stacks import StacksPage
from stackview.tui.stack_status import DRIFT_GLYPH, QUEUED_GLYPH
from stackview.tui.wording import ACTION_GLYPHS, STATE_GLYPHS


def test_a_command_is_its_label_and_no_two_of_a_scope_share_one():
    commands = defaultdict(list)
    for action in load_all_actions().values():
        if action.command:
            assert action.command == action.label.lower().rstrip("?").replace(" ", "-"), action.id
            commands[action.scope, action.command].append(action.id)
    assert [ids for ids in commands.values() if len(ids) > 1] == []


def test_the_help_explains_each_mark_of_a_state_or_a_change():
    states = {*STATE_GLYPHS.values(), QUEUED_GLYPH, DRIFT_GLYPH}
    assert states <= dict(StacksPage.MARKS).keys()
    assert {*ACTION_GLYPHS.values()} - {" "} <= dict(PreviewPage.MARKS).keys()


async def test_the_footer_the_help_the_palette_and_the_preview_use_that_name(bench):
    bench.apply(hot({"web": probe()}))
    async with terminal(bench.engine, (200, 100), notifications=True) as screen:
        await screen.see("s · CREATE_COMPLETE")
        await screen.press("enter")
        await screen.see(" T replace ")
        await screen.press("O")
        await screen.see("'logs' does not apply to what is selected")
        await screen.press("?")
        await screen.see(re.compile("T +:replace"), "which destroys")
        await screen.press("escape", "ctrl+p")
        await screen.type("replace")
        await screen.see("T :replace")
        await screen.press("escape")
        await screen.command("cause")
        await screen.until(lambda: "There is no command 'cause'" in "".join(screen.app._warned))
        await screen.press("escape")
        for command in ("replace", "delete", "refresh", "suspend"):
            await screen.command(command)
            await screen.see(f"Preview · {command.capitalize()} ", "a apply")
            await screen.press("escape")
