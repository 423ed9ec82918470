"""Marking unowned objects on the screen, and importing them."""

import yaml
from screen_support import terminal


async def test_marked_objects_become_a_stack(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    cloud = bench.behind_its_back
    for name in ("[/data]", "logs", "spare"):
        cloud.create("volume", {"name": name, "size": 1}, name)
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.press("I")
        await screen.see("[/data]", "0 of 3 marked")
        await screen.press("space")
        await screen.pilot.click("#unowned", offset=(3, 2))
        await screen.see("2 of 3 marked")
        await screen.press("enter", *"kept", "enter")
        await screen.see("kept.yaml")
        await screen.press("enter")
        await screen.see("2 resources for a new stack", "+ data", "OS::Cinder::Volume")
        await screen.press("p")
        await screen.see("1 GB  protected")
        await screen.press("a")
        await screen.see("kept · ADOPT_COMPLETE")
        await screen.press("I")
        await screen.see("spare", "0 of 1 marked")
    assert [*yaml.safe_load((bench.folder / "kept.yaml").read_text())["resources"]] == [
        "data",
        "logs",
    ]
    assert len(bench.engine.preview_delete("kept").refusals) == 2
