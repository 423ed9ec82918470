"""A value that is wider than its input field is still drawn."""

import pytest
from bench import hot, probe
from screen_support import terminal
from textual import events

ASCII = "start-" + "0123456789" * 20 + "-end"
WIDE = "始め" + "日本語の値" * 20 + "終わり"


def shown(screen):
    """Return the text that the focused field draws."""
    region = screen.app.focused.region
    return screen.strips[region.y].crop(region.x, region.right).text


@pytest.mark.parametrize("value", [ASCII, WIDE], ids=["ascii", "wide"])
@pytest.mark.parametrize(
    "keys",
    [[":"], ["/"], ["ctrl+p"], [*":adopt", "enter"], ["2", "f"]],
    ids=["command", "filter", "picker", "prompt", "fit"],
)
async def test_a_field_follows_its_cursor(bench, keys, value):
    bench.apply(hot({"one": probe()}))
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.see("CREATE_COMPLETE")
        await screen.press(*keys)
        screen.app.post_message(events.Paste(value))
        await screen.until(lambda: screen.app.focused and value[-3:] in shown(screen))
        await screen.press("home")
        await screen.until(lambda: shown(screen).startswith(value[:6]))


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
@pytest.mark.parametrize("value", [ASCII, WIDE], ids=["ascii", "wide"])
async def test_a_form_shows_the_start_of_a_value_and_its_end_while_it_is_edited(bench, size, value):
    defaults = {"first": "short", "second": value}
    bench.apply(hot(parameters={n: {"type": "string", "default": v} for n, v in defaults.items()}))
    async with terminal(bench.engine, size) as screen:
        await screen.see("CREATE_COMPLETE")
        await screen.press("P")
        await screen.see(value[:6], "…", within="#fields")
        await screen.press("tab")
        await screen.see(value[-3:], within="#fields")
        await screen.press("tab")
        await screen.see(value[:6], within="#fields")


async def test_a_long_secret_is_drawn_as_dots_with_the_focus_and_without(bench):
    parameters = {n: {"type": "string", "default": "x", "hidden": True} for n in ("key", "other")}
    bench.apply(hot(parameters=parameters))
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.see("CREATE_COMPLETE")
        await screen.press("P")
        screen.app.post_message(events.Paste(WIDE))
        await screen.see("•" * 19)
        await screen.press("tab")
        await screen.see("•" * 19 + "…")
        assert "日" not in screen.text
