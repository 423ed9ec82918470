"""The demo's story, played by doing what its guide line says."""

import shutil
from functools import partial
from pathlib import Path

import pytest
from demo_player import STEPS, follow, read_guide
from screen_support import terminal

from stackview.engine import Engine
from stackview.tui import demo
from stackview.tui.demo_story import next_step


@pytest.fixture(scope="module")
def beginning(tmp_path_factory):
    folder = tmp_path_factory.mktemp("story")
    with Engine(folder / "state", folder / "config") as engine:
        demo.set_up_story(engine, folder, latency=0)
    return folder


@pytest.fixture
def open_engine(beginning, tmp_path):
    """Return a function that opens a copy of the state in which the story begins."""
    shutil.copytree(beginning / "state", tmp_path / "state")
    (tmp_path / "config").mkdir()
    return lambda **options: Engine(tmp_path / "state", tmp_path / "config", **options)


async def test_the_guide_leads_through_the_story_with_the_users_keys(open_engine, beginning):
    with open_engine() as engine:
        (engine.config / "config.yaml").write_text("keys: {stack.root_cause: f5, preview.room: o}")
        assert Path(engine.show("billing").failure.file).is_relative_to(beginning)
        async with terminal(engine, (80, 24), guide=next_step) as screen:
            assert "Press f5 to" in await read_guide(screen, "root cause")
            await follow(screen, *STEPS[:3])
            await screen.see("DOES NOT FIT", "largest cell has 10", "Press o to make room.")
            assert screen.pane("Footer").split()[:3] == ["o", "make", "room"]
            await follow(screen, *STEPS[3:6])
            await screen.see("its last create failed")
            await follow(screen, STEPS[6])
            await screen.see("billing is up. Next, try", "(quit).", "billing · UPDATE_COMPLETE")
        assert engine.show("billing").parameters["db_address"] == "10.0.0.51"
        held = engine.describe("billing", "db/server").allocation.values()
        assert [amounts["PCPU"] for amounts in held if "PCPU" in amounts] == [12]


async def test_the_guide_follows_a_user_who_wanders_off_and_finds_another_fix(
    open_engine, tmp_path
):
    with open_engine() as engine, demo.open_story(tmp_path) as fresh:
        async with terminal(engine, (80, 24), guide=next_step, open_fresh=lambda: fresh) as screen:
            await read_guide(screen, "root cause")
            await screen.press("j")
            await follow(screen, "to go to it")
            await read_guide(screen, "root cause")
            await screen.press("2", "f")
            await follow(screen, "Press esc to go back", "Press 1 to go back")
            # Making room comes first here, and the address is still taken afterwards.
            await read_guide(screen, "root cause")
            await screen.press("p")
            await follow(screen, *STEPS[3:6], "would fail")
            assert engine.apply(engine.preview_delete("monitoring")).wait(60)
            await follow(screen, "address is free now", "fits now")
            await read_guide(screen, "billing is up")
            assert engine.apply(engine.preview_delete("billing")).wait(60)
            await read_guide(screen, "billing is gone. Enter :start-over to begin again")
            await screen.command("start-over")
            await read_guide(screen, "root cause")
            await screen.see("held by metrics/port", ".../templates/parts/database.yaml:22")


async def test_a_read_only_story_ends_before_the_migration(open_engine):
    with open_engine(read_only=True) as engine:
        async with terminal(engine, (80, 24), guide=next_step) as screen:
            await follow(screen, *STEPS[:4])
            await read_guide(screen, "Run the demo without it")
            await screen.see("ci-runner")
            assert "a migrate" not in screen.text
            # Another question's answer is no step of the story.
            await screen.press("R")
            await screen.see("safe to lose", "Press 1 to go back to the story")


async def test_a_fix_saved_in_build_finishes_the_story_in_plain_ascii(
    open_engine, beginning, monkeypatch, request
):
    monkeypatch.setenv("NO_COLOR", "1")
    file = beginning / "templates/parts/database.yaml"
    request.addfinalizer(partial(file.write_bytes, file.read_bytes()))
    with open_engine() as engine:
        async with terminal(engine, (80, 24), guide=next_step, ascii=True) as screen:
            await follow(screen, STEPS[0])
            await read_guide(screen, STEPS[1])
            await screen.press("e")
            await screen.see("database.yaml", "any_address")
            # The port is made to take any free address.
            await screen.command("line 28")
            await screen.press("i", "end", *["backspace"] * len("any_address"))
            await screen.type("true")
            await screen.press("escape", "ctrl+s")
            await screen.until(lambda: "- true" in file.read_text())
            await screen.press("p")
            await screen.see("Database address")
            await screen.press("enter")
            for words in STEPS[3:]:
                await read_guide(screen, words)
                assert screen.text.isascii()
                await follow(screen, words)
            await read_guide(screen, "billing is up")
        assert engine.show("billing").parameters["db_address"] == "10.0.0.50"
