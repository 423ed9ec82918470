"""Every screen, as plain text. To accept a change, run this file with UPDATE_SNAPSHOTS=1."""

import os
from contextlib import suppress
from itertools import cycle, zip_longest
from pathlib import Path

import pytest
import screen_tour as tour
from screen_support import terminal
from textual._styles_cache import StylesCache

from stackview.tui.widgets.cached_border import CachedBorder

SNAPSHOTS = Path(__file__).with_name("snapshots")
pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tour").resolve()
    with tour.fixed_environment(folder):
        tour.prepare(folder)
    return folder


@pytest.fixture
def engine(prepared):
    with tour.fixed_environment(prepared), tour.open_engine(prepared) as opened:
        yield opened


def shown(screen):
    return "".join(f"{line.rstrip()}\n" for line in tour.mask_ids(screen.text).split("\n"))


@pytest.mark.parametrize("size", [(160, 48), (80, 24)], ids="{0[0]}x{0[1]}".format)
async def test_each_screen_looks_as_recorded(engine, size):
    folder, names = SNAPSHOTS / f"{size[0]}x{size[1]}", set()
    async with terminal(engine, size) as screen:
        async for name in tour.walk(screen):
            file = folder / f"{name}.txt"
            if os.environ.get("UPDATE_SNAPSHOTS"):
                await tour.wait_until_still(screen)
                folder.mkdir(parents=True, exist_ok=True)
                file.write_text(shown(screen), "utf-8")
            recorded = file.read_text("utf-8")
            with suppress(AssertionError):  # The comparison below says more.
                await screen.until(lambda recorded=recorded: shown(screen) == recorded)
            assert shown(screen) == recorded, f"{file} differs. {__doc__}"
            names.add(file.name)
    assert {file.name for file in folder.iterdir()} == names


def cells(strips):
    """Yield each cell's row, letter and style. For a plain blank, only the background counts."""
    for y, strip in enumerate(strips):
        for text, style, _ in strip:
            plain = style and not (style.reverse or style.underline or style.strike)
            for letter in text:
                yield y, letter, style.bgcolor if plain and letter == " " else style


def drawn_unlike_textual(screen):
    """Return, for each cached pane, the first cell that Textual itself would draw differently."""
    unlike = {}
    for pane in screen.app.screen._compositor.visible_widgets:
        if isinstance(pane, CachedBorder):
            whole = pane.outer_size.region
            ours, theirs = pane.render_lines(whole), StylesCache().render_widget(pane, whole)
            for pair in zip_longest(cells(ours), cells(theirs)):
                if pair[0] != pair[1]:
                    unlike.setdefault(pane, pair)
    return unlike


async def test_cached_panes_are_never_out_of_date(engine):
    async with terminal(engine, (120, 30)) as screen:
        changes = cycle([("light", 130, 34), ("dark", 120, 30)])
        async for name in tour.walk(screen):
            assert not drawn_unlike_textual(screen), name
            screen.app.theme, *size = next(changes)
            await screen.pilot.pause()
            assert not drawn_unlike_textual(screen), f"{name}, in another theme"
            await screen.pilot.resize_terminal(*size)
            await screen.pilot.pause()
            assert not drawn_unlike_textual(screen), f"{name}, at another size"


async def test_each_screen_can_be_drawn_in_ascii(engine):
    async with terminal(engine, (160, 48), notifications=True, ascii=True) as screen:
        async for name in tour.walk(screen):
            assert screen.text.isascii(), f"{name}:\n{screen.text}"
