"""Draws the manual's pictures in docs/images from the real app: `make screenshot`."""

import asyncio
import re
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from stackview.engine import Engine
from stackview.tui import demo
from stackview.tui.samples import sample

ROOT = Path(__file__).resolve().parent.parent
SIZE, SMALL = (160, 42), (124, 28)
FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"


def save(svg: str, name: str) -> None:
    """Write a picture to docs/images, without its web font and with ids that stay the same."""
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)
    svg = re.sub(r"<!--.*?-->\s*", "", svg, flags=re.DOTALL)
    svg = re.sub(r"terminal-\d+", "t", svg).replace("Fira Code, monospace", FONTS)
    svg = re.sub(r"<text [^>]*>(&#160;|\s)*</text>", "", svg)
    svg = re.sub(r' clip-path="url\(#t-line-\d+\)"| shape-rendering="crispEdges"', "", svg)
    svg = re.sub(r'<clipPath id="t-line-\d+">.*?</clipPath>\s*', "", svg, flags=re.DOTALL)
    svg = svg.replace("</style>", "rect { shape-rendering: crispEdges }</style>")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ').replace("&#160;", "\u00a0")
    file = ROOT / "docs" / "images" / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(svg, encoding="utf-8")


async def take_screenshots(engine: Engine) -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    from screen_support import terminal
    from screen_tour import wait_until_still

    async with terminal(engine, SIZE) as screen:

        async def take(name: str, *shown: str) -> None:
            await screen.see(*shown)
            await wait_until_still(screen)
            save(screen.app.export_screenshot(), name)

        await screen.see("billing")
        await screen.press("n", "enter")
        await screen.see("Web flavor")
        await screen.press("enter")
        await screen.see("to create")
        await screen.apply()
        await screen.see("shop · CREATE_IN_PROGRESS")
        await screen.press("enter", *"jjjj")
        well_under_way = re.compile(r"◐ app .* placed on .* [1-9]\.\ds")
        await screen.see(well_under_way, "◆ selection", "flavor: c4.pinned")
        save(screen.app.export_screenshot(), "stacks.svg")

        await screen.see("shop · CREATE_COMPLETE")
        await screen.press("P")
        await screen.see("Web flavor")
        for value in ("m1.large", "v2"):
            await screen.press("tab")
            await screen.type(value)
        await screen.press("enter")
        await take(
            "preview.svg", "to replace", "data will be lost", "parameters:", "because", "peak"
        )

        await screen.press("escape", "escape", "t")
        await screen.pilot.resize_terminal(*SMALL)
        await screen.see("25 steps")
        await screen.press("j", "j", "j")
        await take("timeline.svg", "which it uses")

        await screen.press("escape", "2")
        await screen.see("cn-4")
        await screen.press("P", "f")
        await screen.type("r8.96g")
        await take("capacity.svg", "does not fit")

        await screen.press("escape")
        await screen.command("provider cn-3")
        await screen.press("enter")
        await take("host.svg", "pinned by", "a100")

        await screen.app.show_file(Path("shop.yaml").resolve())
        await screen.see("flavour")
        await screen.press("]")
        await take("build.svg", "did you mean")


def write_a_template_with_a_typo() -> None:
    shutil.copytree(sample("templates/parts"), "parts")
    text = sample("templates/three-tier.yaml").read_text("utf-8")
    Path("shop.yaml").write_text(text.replace(" flavor: ", " flavour: ", 1), "utf-8")


if __name__ == "__main__":
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        Engine(Path(folder, "state"), Path(folder, "config")) as engine,
    ):
        demo.populate(engine, latency=2)
        write_a_template_with_a_typo()
        asyncio.run(take_screenshots(engine))
