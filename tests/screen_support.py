"""Drives the real app by keys, and reads its screen."""

import asyncio
import re
import time
from contextlib import asynccontextmanager

from textual import events
from textual._context import visible_screen_stack
from textual.keys import key_to_character

from stackview.tui.app import Stackview
from stackview.tui.textual_internals import character_to_key

TIMEOUT_SECONDS = 60


class Terminal:
    """A running app, with methods to type into it and to wait for what it shows."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    @property
    def strips(self):
        # Without the pages behind it, a dialog would draw and remember a blank background.
        visible_screen_stack.set(self.app._background_screens)
        return self.app.screen._compositor.render_strips()

    def pane(self, selector):
        """Return the text of one widget, border included."""
        region = self.app.screen.query_one(selector).region
        strips = self.strips[region.y : region.bottom]
        return "\n".join(strip.crop(region.x, region.right).text for strip in strips)

    async def press(self, *keys):
        """Press keys. Unlike the pilot's `press`, this does not wait for an idle processor."""
        for key in keys:
            self.send(key)
            await self.pilot.pause(0)

    async def type(self, text):
        for character in text:
            self.send(character)
        await self.pilot.pause(0)

    def send(self, key):
        character = key if len(key) == 1 else key_to_character(key)
        self.app.post_message(
            events.Key(character_to_key(key) if len(key) == 1 else key, character)
        )

    async def command(self, text):
        await self.type(f":{text}")
        await self.press("enter")

    async def apply(self):
        """Wait until a plan is shown, since the key does nothing before that, and apply it."""
        await self.see("a apply")
        await self.press("a")

    async def until(self, condition, what="the condition"):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert self.app.crash_report is None, self.app.crash_report
            assert time.monotonic() < deadline, f"waited in vain for {what}:\n{self.text}"
            await asyncio.sleep(0.02)

    async def see(self, *wanted, within=None):
        """Wait for all of these texts or patterns to be on the screen at once."""
        await self.until(lambda: all(self._shows(one, within) for one in wanted), repr(wanted))

    async def gone(self, unwanted, within=None):
        await self.until(lambda: not self._shows(unwanted, within), f"{unwanted!r} to go")

    def _shows(self, wanted, within):
        if within and not self.app.screen.query(within):
            return False
        text = self.pane(within) if within else self.text
        return bool(wanted.search(text)) if isinstance(wanted, re.Pattern) else wanted in text


@asynccontextmanager
async def terminal(engine, size=(160, 48), notifications=False, **how):
    app = Stackview(engine, **how)
    async with app.run_test(size=size, notifications=notifications) as pilot:
        yield Terminal(app, pilot)
