"""The real Heat creates the three-tier stack that was built on the screen."""

import pytest
import yaml
from build_support import build_three_tiers
from heat_stack import HeatStack
from screen_support import terminal


@pytest.mark.peer
async def test_heat_accepts_the_three_tiers(bench, real_services):
    file = bench.write("shop.yaml", "")
    async with terminal(bench.engine, (80, 24), file=file) as screen:
        await screen.see("b for a blueprint")
        await build_three_tiers(screen)
    part = "parts/balanced-server.yaml"
    files = {part: (bench.folder / part).read_text()}
    stack = HeatStack(real_services, file.read_text(), files=files)
    try:
        stack.wait_for("CREATE_COMPLETE")
        assert stack.ids().keys() == yaml.safe_load(file.read_text())["resources"].keys()
    finally:
        stack.delete()
