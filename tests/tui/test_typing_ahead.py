"""Keys and text that come all at once."""

import pytest
from bench import hot, probe
from screen_support import terminal
from textual import events

NOTE = """\
heat_template_version: 2021-04-16
parameters:
  text: {type: string, default: "one\\ntwo"}
outputs:
  text: {value: {get_param: text}}
"""


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr("stackview.tui.typing_ahead._PATIENCE_SECONDS", 60)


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
