"""Walks through every screen, on the demo's stacks, in a way that looks the same on any machine."""

import asyncio
import getpass
import os
import re
import shutil
import socket
import time
from contextlib import chdir, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from stackview.engine import Engine, Inputs
from stackview.tui import demo
from stackview.tui.samples import sample

NOON = datetime(2020, 1, 6, 12, tzinfo=UTC)
_ID = re.compile(r"\b[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f-]*")


class FixedClockEngine(Engine):
    """An engine that reports an operation's events a second apart.

    The tour's stacks are made while the clock stands still, which would leave the timeline empty.
    """

    def events(self, name=None, **which):
        events = super().events(name, **which)
        if not which.get("operation"):
            return events
        return [replace(e, time=NOON + timedelta(seconds=n)) for n, e in enumerate(events)]


@contextmanager
def fixed_environment(folder):
    (folder / "work").mkdir(exist_ok=True)
    try:
        with chdir(folder / "work"), patch.dict(os.environ, TZ="UTC"):
            time.tzset()
            yield
    finally:
        time.tzset()


def prepare(folder):
    """Create the demo's stacks, and a `shop` stack that is made from a file and then updated."""
    (folder / "config").mkdir()
    # One step at a time, so that events and placements come in one order.
    (folder / "config" / "config.yaml").write_text("concurrency: 1\n")
    shutil.copytree(sample("templates/parts"), folder / "work" / "parts")
    file = folder / "work" / "shop.yaml"
    text = sample("templates/three-tier.yaml").read_text("utf-8")
    with (
        patch.object(time, "time", NOON.timestamp),
        patch.object(getpass, "getuser", lambda: "operator"),
        patch.object(socket, "gethostname", lambda: "desk"),
        Engine(folder / "state", folder / "config") as engine,
    ):
        demo.populate(engine, latency=0)
        for version in (text, text.replace("default: 3", "default: 2")):
            file.write_text(version, "utf-8")
            assert engine.apply(engine.preview("shop", Inputs(file))).wait(60)
    edited = file.read_text("utf-8").replace("default: v1", "default: v2")
    file.write_text(edited.replace("default: m1.medium", "default: m1.large"), "utf-8")


def open_engine(folder):
    return FixedClockEngine(folder / "state", folder / "config")


def mask_ids(text):
    return _ID.sub(lambda found: re.sub("[0-9a-f]", "x", found[0]), text)


async def wait_until_still(screen, seconds=1.5):
    """Wait until the screen stops changing. Use this only where no text can be waited for."""
    while True:
        before = screen.text
        await asyncio.sleep(seconds)
        if screen.text == before:
            return


async def walk(screen):
    """Visit each screen, and yield its name once it has begun to show.

    This works in ASCII mode too.
    """
    await screen.see("db/port: 10.0.0.50")
    yield "stacks"
    await screen.press("r")
    await screen.see("what uses it")
    await screen.press("d")
    await screen.see("Properties")
    yield "resource"
    await screen.press("escape", "?")
    await screen.see("Keys")
    yield "help"
    await screen.press("escape", "ctrl+p")
    await screen.see("Actions")
    yield "palette"
    await screen.press("escape")
    await screen.command("signal {")
    await screen.see("is not JSON")
    yield "error"
    await screen.press("escape")
    await screen.gone("is not JSON")
    await screen.command("stack shop")
    await screen.see("db_password", within="#tree")
    await screen.press("L")
    await screen.see("against revision 1")
    yield "history"
    await screen.press("j", "t")
    await screen.see("operation 1 of 2", re.compile("app_port +create"))
    yield "timeline"
    await screen.press("escape", "y")
    await screen.see("heat_template_version")
    yield "template"
    await screen.press("escape", "escape", "n")
    await screen.see("three-tier")
    yield "new"
    await screen.press("escape", "P")
    await screen.see("Web flavor")
    yield "form"
    await screen.press("escape", "p")
    await screen.see("a apply")
    yield "preview"
    await screen.press("a")
    await screen.see("Type shop to go on")
    yield "confirm"
    await screen.press("escape", "escape", "2")
    await screen.see("cn-4")
    yield "capacity"
    await screen.press("enter")
    await screen.see("next host", "shared")
    yield "host"
    await screen.press("escape", "f")
    await screen.type("r8.96g")
    await screen.see("does not fit")
    yield "fit"
    await screen.press("escape", "w")
    await screen.see("can be migrated")
    yield "drain"
    await screen.press("escape", "m")
    await screen.see("Fleet grid")
    yield "map"
    await screen.press("1", "e")
    await screen.see("shop.yaml", "heat_template_version", "To update shop")
    yield "build"
    await screen.press("4")
    await screen.see("OS::")
    await screen.type("/Nova::Server")
    await screen.press("enter")
    await screen.see("flavor")
    yield "types"
