"""Every screen, as plain text. To accept a change, run this file with UPDATE_SNAPSHOTS=1."""

import os
from contextlib import suppress
from pathlib import Path

import pytest
import screen_tour as tour
from screen_support import terminal

SNAPSHOTS = Path(__file__).with_name("snapshots")
pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tour").resolve()
    with tour.steady_machine(folder):
        tour.prepare(folder)
    return folder


@pytest.fixture
def engine(prepared):
    with tour.steady_machine(prepared), tour.opened(prepared) as opened:
        yield opened


def shown(screen):
    return "".join(f"{line.rstrip()}\n" for line in tour.without_ids(screen.text).split("\n"))


@pytest.mark.parametrize("size", [(160, 48), (80, 24)], ids="{0[0]}x{0[1]}".format)
async def test_each_screen_looks_as_recorded(engine, size):
    folder, names = SNAPSHOTS / f"{size[0]}x{size[1]}", set()
    async with terminal(engine, size) as screen:
        async for name in tour.walk(screen):
            file = folder / f"{name}.txt"
            if os.environ.get("UPDATE_SNAPSHOTS"):
                await tour.at_rest(screen)
                folder.mkdir(parents=True, exist_ok=True)
                file.write_text(shown(screen), "utf-8")
            recorded = file.read_text("utf-8")
            with suppress(AssertionError):  # The comparison below says more.
                await screen.until(lambda recorded=recorded: shown(screen) == recorded)
            assert shown(screen) == recorded, f"{file} differs. {__doc__}"
            names.add(file.name)
    assert {file.name for file in folder.iterdir()} == names


async def test_each_screen_can_be_drawn_in_ascii(engine):
    async with terminal(engine, (160, 48), notifications=True, ascii=True) as screen:
        async for name in tour.walk(screen):
            assert screen.text.isascii(), f"{name}:\n{screen.text}"
