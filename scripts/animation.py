"""Draws docs/images/demo.gif from the real app, as it plays the demo's story.

Run it with `make screenshot`. It needs the font DejaVu Sans Mono.
"""

import asyncio
import sys
from contextlib import chdir
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from textual.strip import Strip

from stackview.engine import Engine
from stackview.tui import demo, theming
from stackview.tui.demo_story import next_step

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from demo_player import STEPS, keys_asked_for, read_guide  # noqa: E402
from screen_support import terminal  # noqa: E402
from screen_tour import wait_until_still  # noqa: E402

COLUMNS, LINES = 100, 28
# In pixels. At this size of the font, its lines and corners meet those of the next cell.
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 20, 12, 24, 8
# How long each of the story's steps is shown, and then a typed key, the apply and the end.
STEP_SECONDS = (2.5, 3, 1.5, 4, 3, 1.5, 2)
KEY_SECONDS, APPLY_SECONDS, END_SECONDS = 0.1, 2.4, 3
APPLY_FRAMES = 6

# The screen's lines, and the seconds for which they are shown.
Frame = tuple[list[Strip], float]


async def record(engine: Engine) -> list[Frame]:
    """Play the story, and return a frame for each thing that a viewer should see."""
    frames: list[Frame] = []
    async with terminal(engine, (COLUMNS, LINES), guide=next_step) as screen:

        async def take(seconds: float) -> None:
            await wait_until_still(screen, 0.4)
            frames.append((screen.strips, seconds))

        for words, seconds in zip(STEPS, STEP_SECONDS, strict=True):
            *typed, last = keys_asked_for(await read_guide(screen, words))
            await take(seconds)
            for number, key in enumerate(typed, 1):
                await screen.press(key)
                await take(KEY_SECONDS if number < len(typed) else 1)
            await screen.press(last)

        await screen.see("IN_PROGRESS", within="#frame")
        running = []
        while "Done" not in screen.pane("GuideLine"):
            running.append(screen.strips)
            await asyncio.sleep(0.2)
        picked = (running[len(running) * n // APPLY_FRAMES] for n in range(APPLY_FRAMES))
        frames += [(lines, APPLY_SECONDS / APPLY_FRAMES) for lines in picked]
        await take(END_SECONDS)
    return frames


@cache
def font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(f"DejaVuSansMono{'-Bold' * bold}.ttf", FONT_SIZE)


def draw(lines: list[Strip], background: str) -> Image.Image:
    """Draw the screen's lines cell by cell, as a terminal does."""
    size = (COLUMNS * CELL_WIDTH + 2 * MARGIN, LINES * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, background)
    pen = ImageDraw.Draw(image)
    for number, line in enumerate(lines):
        x, y = MARGIN, MARGIN + number * CELL_HEIGHT
        for text, style, _ in line:
            ink, paper = (
                colour.get_truecolor().hex if colour else background
                for colour in (style.color, style.bgcolor)
            )
            if style.reverse:
                ink, paper = paper, ink
            if text:
                pen.rectangle(
                    (x, y, x + cell_len(text) * CELL_WIDTH - 1, y + CELL_HEIGHT - 1), paper
                )
            for letter in text:
                if letter != " ":
                    pen.text((x, y), letter, ink, font(bool(style.bold)))
                x += cell_len(letter) * CELL_WIDTH
    return image


def save(frames: list[Frame], file: Path) -> None:
    """Write a looping GIF. All frames share one palette, so only what changes is stored."""
    background = theming.load_themes(Path())[0][theming.DEFAULT].colours["background"].hex
    images = [draw(lines, background) for lines, _ in frames]
    width, height = images[0].size
    sheet = Image.new("RGB", (width, height * len(images)))
    for number, image in enumerate(images):
        sheet.paste(image, (0, number * height))
    sheet = sheet.quantize(64, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    first, *rest = (sheet.crop((0, y, width, y + height)) for y in range(0, sheet.height, height))
    durations = [round(seconds * 1000) for _, seconds in frames]
    first.save(file, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    # Files are shown by their paths from the working folder, so no path of this machine appears.
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        Engine(Path("state"), Path("config")) as engine,
    ):
        demo.set_up_story(engine, Path.cwd())
        save(asyncio.run(record(engine)), ROOT / "docs" / "images" / "demo.gif")
