"""The real Heat accepts the three-tier stack that was built on the screen."""

import pytest
import yaml
from build_support import build_three_tiers
from real_support import admin_client
from screen_support import terminal


@pytest.mark.peer
async def test_heat_accepts_the_three_tiers(bench, real_services):
    file = bench.write("shop.yaml", "")
    async with terminal(bench.engine, (80, 24), file=file) as screen:
        await screen.see("b for a blueprint")
        await build_three_tiers(screen)
    part = "parts/balanced-server.yaml"
    body = {"stack_name": "shop", "template": file.read_text()}
    body["files"] = {part: (bench.folder / part).read_text()}
    # A preview checks all that a create does before it starts, and makes nothing.
    heat = admin_client(real_services, "orchestration")
    answer = heat.post("/stacks/preview", json=body, raise_exc=False)
    assert answer.ok, answer.json()["error"]["message"]
    assert len(answer.json()["stack"]["resources"]) == len(
        yaml.safe_load(file.read_text())["resources"]
    )
