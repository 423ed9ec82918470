"""Regenerates the README's pictures from the real app: `python docs/screenshot.py`."""

import asyncio
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from stackview.engine import Engine
from stackview.tui import demo

ROOT = Path(__file__).resolve().parent.parent
SIZE = (160, 42)
FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"


def save(svg: str, name: str) -> None:
    """Without the font that it would fetch, and with the same ids each time."""
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)
    svg = re.sub(r"<!--.*?-->\s*", "", svg, flags=re.DOTALL)
    svg = re.sub(r"terminal-\d+", "terminal", svg).replace("Fira Code, monospace", FONTS)
    svg = svg.replace("<text ", '<text xml:space="preserve" ')
    file = ROOT / "docs" / "images" / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(svg, encoding="utf-8")


async def photograph(engine: Engine) -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    from screen_support import terminal

    async with terminal(engine, SIZE) as screen:
        await screen.see("billing")
        await screen.press("n", "enter")
        await screen.see("Web flavor")
        await screen.press("enter")
        await screen.see("to create")
        await screen.apply()
        await screen.see("shop · CREATE_IN_PROGRESS")
        await screen.press("enter", *"jjjj")
        well_under_way = re.compile(r"◐ app .* building on .* [1-9]\.\ds")
        await screen.see(well_under_way, "▓ selection", "flavor: c4.pinned")
        save(screen.app.export_screenshot(), "stacks.svg")

        await screen.see("shop · CREATE_COMPLETE")
        await screen.press("e")
        await screen.see("Web flavor")
        for value in ("m1.large", "v2"):
            await screen.press("tab")
            await screen.type(value)
        await screen.press("enter")
        await screen.see("to replace", "data is lost", "parameters:", "because", "peak")
        save(screen.app.export_screenshot(), "preview.svg")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, Engine(Path(folder), Path(folder, "config")) as engine:
        demo.populate(engine, latency=2)
        asyncio.run(photograph(engine))
