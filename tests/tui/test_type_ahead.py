"""Keys and text that are typed faster than the screen can answer."""

import threading
from contextlib import contextmanager

import pytest
from bench import hot, probe
from screen_support import terminal
from textual import events

from stackview.engine import Engine, Refused
from stackview.tui.screens.capacity.display import DisplayLoader
from stackview.tui.stack_reader import StackReader

NOTE = """\
heat_template_version: 2021-04-16
parameters:
  text: {type: string, default: "one\\ntwo"}
outputs:
  text: {value: {get_param: text}}
"""


@contextmanager
def held_back(owner, method, error=None):
    """Make calls of the method wait until the block ends, and then go on or raise `error`."""
    real, released = getattr(owner, method), threading.Event()

    def slow(*args, **kwargs):
        assert released.wait(120)
        if error:
            raise error
        return real(*args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, method, slow)
        try:
            yield
        finally:
            released.set()


@pytest.fixture
def stacks(bench, monkeypatch):
    """Create the stacks `billing`, which is selected first, and `core`.

    The warning that keys are waiting is made to appear without delay.
    """
    monkeypatch.setattr("stackview.tui.type_ahead._WARN_AFTER_SECONDS", 0)
    for name in ("billing", "core"):
        members = {f"{name}_{n}": probe() for n in (1, 2)}
        bench.apply(hot(members, outputs={"of": {"value": f"output of {name}"}}), name=name)
    return bench


def burst(screen, text):
    """Send all keys at once, as when they queue up on a slow link."""
    for key in text:
        screen.send({"\r": "enter", "\t": "tab", "\x10": "ctrl+p", "\x1b": "escape"}.get(key, key))


async def waiting(screen):
    await screen.see("Still loading")


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        (":stack core\rD", "Delete core"),
        (":stack core\r:delete\r", "Delete core"),
        (":stack\rcore\rD", "Delete core"),
        ("\x10go to a stack\rcore\rD", "Delete core"),
        (":stack core\r\rjT", "Replace core_2 of core"),
        ("j\rjT", "Replace core_2 of core"),
        ("j\tj:forget\r", "Forget core_2?"),
        ("jo", "output of core"),
        ("j:outputs\r", "output of core"),
        ("/core\r\r/_2\rT", "Replace core_2 of core"),
        (":deleted\rjD", "Delete core"),
    ],
)
async def test_keys_wait_for_the_stack_that_they_were_meant_for(stacks, keys, wanted):
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.see("billing_1")
        with held_back(StackReader, "read"):
            burst(screen, keys)
            await waiting(screen)
        await screen.see(wanted)


@pytest.mark.parametrize("keys", ["jD", "/core\rD"])
async def test_a_key_that_needs_only_the_list_does_not_wait(stacks, keys):
    async with terminal(stacks.engine) as screen:
        await screen.see("billing_1")
        with held_back(StackReader, "read"):
            burst(screen, keys)
            await screen.see("Delete core")


async def test_a_key_after_a_click_acts_on_the_clicked_row(stacks):
    async with terminal(stacks.engine) as screen:
        await screen.see("billing_1")
        x, y = screen.app.screen.query_one("#stacks").content_region.translate((4, 1)).offset
        with held_back(StackReader, "read"):
            for kind in (events.MouseDown, events.MouseUp):
                screen.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))
            burst(screen, "D")
            await screen.see("Delete core")


async def test_a_key_waits_for_the_root_cause(stacks):
    stacks.engine.mark_unhealthy("core", "core_2", "sick")
    failing = hot({"fine": probe(), "wrong": probe(fail=True, _depends_on="fine")})
    stacks.run(stacks.preview(failing, name="shop"))
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.command("stack billing")
        await screen.see("billing_1")
        with held_back(StackReader, "read"):
            burst(screen, ":stack shop\rrT")
            await waiting(screen)
        await screen.see("Replace wrong of shop")


async def test_a_key_waits_for_a_jump_from_the_timeline(stacks):
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.see("billing_1")
        with held_back(Engine, "history"):
            burst(screen, "jt/core_2\r\rT")
            await waiting(screen)
        await screen.see("Replace core_2 of core")


async def test_a_key_waits_for_the_revisions(stacks):
    stacks.apply(hot({"other": probe()}), name="billing")
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.see("other")
        with held_back(Engine, "history"):
            burst(screen, "Ljb")
            await waiting(screen)
        await screen.see("Go back to revision 1 of billing")


async def test_a_key_waits_for_the_other_cloud(stacks):
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.press("j")
        await screen.see("core_1")
        with held_back(Engine, "on_cloud"):
            burst(screen, ":cloud local\rD")
            await waiting(screen)
        await screen.see("Delete billing")
        assert screen.app.engine is not stacks.engine
        screen.app.engine.close()


async def test_a_key_waits_for_another_tab_and_its_provider(stacks):
    last = list(stacks.engine.capacity.view().report().by_name)[-1]
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.see("billing_1")
        with held_back(DisplayLoader, "read"):
            burst(screen, f"2:provider {last}\rc")
            await waiting(screen)
        await screen.see("Copied")
        assert screen.app.clipboard == last


async def test_a_key_waits_for_the_operation_that_was_started(stacks):
    file = stacks.write("new.yaml", hot({"fresh": probe()}))
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.command(f"new {file}")
        await screen.press("enter")
        await screen.see("a apply")
        with held_back(Engine, "apply"):
            burst(screen, "aL")
            await waiting(screen)
        await screen.see("History of new")


async def test_a_plan_is_not_applied_by_a_key_that_was_typed_before_it_was_shown(stacks):
    async with terminal(stacks.engine) as screen:
        await screen.see("billing_1")
        early = events.Key("a", "a")
        await screen.press("D")
        await screen.see("a apply")
        screen.app.post_message(early)
        await screen.press("?")
        await screen.see("Apply the plan that is shown")


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("stack typo", "There is no stack 'typo'"),
        ("stak core", "There is no command 'stak'"),
        ("delete core", "takes no argument"),
        ("protect", "does not apply"),
        ("cloud typo", "That did not work"),
    ],
)
async def test_no_key_acts_after_a_command_that_failed(stacks, command, complaint):
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.see("billing_1")
        burst(screen, f":{command}\r\r\x1bD")
        await screen.see(complaint)
        # This `D` is typed later, by a user who has not noticed the error.
        await screen.press("D", "escape", "o")
        await screen.see("Outputs of billing")
        assert len(screen.app.screen_stack) == 2


async def test_a_command_that_failed_can_be_corrected(stacks):
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.command("outputsx")
        await screen.see("There is no command")
        await screen.press("backspace", "enter")
        await screen.see("Outputs of billing")


async def test_keys_are_dropped_if_the_stack_cannot_be_read(stacks):
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.see("billing_1")
        with held_back(StackReader, "read", Refused("the disk is gone")):
            burst(screen, ":stack core\rD")
            await waiting(screen)
        await screen.see("core_1")
        await screen.press("o")
        await screen.see("Outputs of core")
        assert len(screen.app.screen_stack) == 2


async def test_escape_drops_the_keys_that_wait(stacks):
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.see("billing_1")
        with held_back(StackReader, "read"):
            burst(screen, ":stack core\rD")
            await waiting(screen)
            await screen.press("escape", "L")
            await screen.see("History of core")
            assert len(screen.app.screen_stack) == 2


async def test_ctrl_c_quits_while_keys_wait(stacks):
    async with terminal(stacks.engine, notifications=True) as screen:
        await screen.see("billing_1")
        with held_back(StackReader, "read"):
            burst(screen, ":stack core\rD")
            await waiting(screen)
            screen.send("ctrl+c")
            await screen.until(lambda: screen.app.return_code == 0)


async def test_a_name_that_is_typed_before_its_form_is_there_is_not_taken_for_keys(bench):
    async with terminal(bench.engine) as screen:
        await screen.see("There are no stacks")
        await screen.press("n")
        await screen.press("enter", *"q2-shop", "enter")
        await screen.see("Create q2-shop")


async def test_a_path_that_is_typed_before_its_list_is_there_is_not_taken_for_keys(bench):
    bench.apply(hot({"first": probe(), "queue": probe()}))
    async with terminal(bench.engine) as screen:
        await screen.see("CREATE_COMPLETE")
        await screen.type("Tqueue")
        await screen.press("enter")
        await screen.see("Replace queue of s")


@pytest.mark.parametrize(
    ("pasted", "value"),
    [("-A-\r\nb\r\n-Z-\r\n", "-A-\nb\n-Z-\n"), ("line\n", "line"), (None, "one\ntwo!")],
)
async def test_a_value_keeps_its_lines_when_it_is_pasted_or_edited(bench, pasted, value):
    file = bench.write("note.yaml", NOTE)
    async with terminal(bench.engine) as screen:
        await screen.see("There are no stacks")
        await screen.command(f"new {file}")
        await screen.see("one↵two")
        await screen.press("tab")
        await screen.see("text: string")
        if pasted:
            screen.app.post_message(events.Paste(pasted))
        else:
            await screen.press("end", "!")
        await screen.see("~ was")
        await screen.press("enter")
        await screen.apply()
        await screen.see("note · CREATE_COMPLETE")
    assert bench.engine.show("note").outputs == {"text": value}
