"""ASCII mode. `test_snapshots.py` also checks every screen in it."""

import re
from pathlib import Path

import pytest
from bench import group, hot, probe
from rich.cells import cell_len
from screen_support import terminal

import stackview.tui
from stackview.tui.ascii_mode import to_ascii
from stackview.tui.wording import ACTION_GLYPHS, STATE_GLYPHS, grid_glyph


def test_every_glyph_in_the_source_has_an_ascii_replacement():
    files = Path(stackview.tui.__file__).parent.rglob("*.py")
    used = {character for file in files for character in file.read_text("utf-8")}
    assert {glyph for glyph in used if not to_ascii(glyph).isascii()} == set()


@pytest.mark.parametrize(
    "glyphs",
    [
        [*STATE_GLYPHS.values()],
        [*ACTION_GLYPHS.values()],
        [*map(grid_glyph, (None, 0, 0.2, 0.5, 0.9, 1, 1.3)), "✱"],
        [*"■◆□▲·×"],
    ],
    ids=["states", "actions", "fleet grid", "bars"],
)
def test_glyphs_that_are_seen_together_stay_distinct(glyphs):
    assert len({to_ascii(glyph) for glyph in glyphs}) == len(glyphs)


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [("utf-8", "+ café 서버 ✅"), ("iso8859-1", "+ café ???? ??"), ("ascii", "+ cafe ???? ??")],
)
def test_users_text_is_replaced_only_if_the_encoding_lacks_it(encoding, shown):
    assert to_ascii("✔ café 서버 ✅", encoding) == shown
    assert cell_len(shown) == cell_len("✔ café 서버 ✅")


async def test_ascii_mode_is_configured_and_can_be_switched_live(bench):
    bench.write("config/stackview/config.yaml", "ascii: true")
    bench.apply(hot({"größe": group(30, probe())}))
    async with terminal(bench.engine, (80, 24), notifications=True) as screen:
        await screen.see("+ größe/1 ")
        await screen.press("c", "?")
        await screen.see("Keys")
        assert set(re.findall(r"[^\x00-\x7f]", screen.text)) <= set("öß")
        await screen.press("escape")
        await screen.command("ascii")
        await screen.see("✔ größe/1 ", "╭─ Stacks")
        await screen.command("ascii")
        await screen.see("+ größe/1 ", "+- Stacks")
