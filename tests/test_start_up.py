"""Commands and the first frame import only what they need, since imports are most of their time."""

import subprocess
import sys
from pathlib import Path

import pytest
from bench import hot, probe, server
from manifest_support import shell

pytestmark = pytest.mark.sqlite

COMMAND = "from stackview.tui.cli import main; main(standalone_mode=False)"
FIRST_FRAME = """
import asyncio
from screen_support import terminal
from textual.css.stylesheet import Stylesheet
from stackview.engine import Engine
from stackview.tui.screens.stacks.side import SidePanel

# The placement is read after the first frame, and the styles must be parsed only once.
SidePanel.read_placement = lambda _: None
Stylesheet.reparse = None

async def main():
    async with terminal(Engine()) as screen:
        await screen.see("shop", "web", "CREATE_COMPLETE")

asyncio.run(main())
"""
NEVER_NEEDED = {"alembic", "networkx", "pydantic", "jinja2", "yaql", "httpx"}
NOT_FOR_READING = NEVER_NEEDED | {
    "sqlalchemy",
    "stackview.engine.model.plan",
    *(f"stackview.engine.{part}" for part in ("planning", "placement", "resources", "running")),
}


def imported_by(program, *arguments):
    code = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{program}\n"
    code += "print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_reading_stacks_imports_neither_sqlalchemy_nor_the_planner(bench):
    bench.apply(hot({"web": server()}), name="shop")
    assert not imported_by(COMMAND, "list") & {*NOT_FOR_READING, "yaml", "textual"}
    assert not imported_by(COMMAND, "events", "shop") & NOT_FOR_READING
    bench.write("config/stackview/config.yaml", "ascii: false")
    assert not imported_by(FIRST_FRAME) & {*NOT_FOR_READING, "textual.document"}
    assert "textual.scrollbar" in imported_by("import stackview.tui.app")


def test_an_apply_imports_only_what_its_file_needs(bench):
    bench.engine.cloud_objects()  # The first use of the local cloud reads its file.
    template = bench.write("values.yaml", hot({"a": probe()}))
    assert not imported_by(COMMAND, "create", "s", "-t", template, "--yes") & NEVER_NEEDED
    template = bench.write("server.yaml", hot({"web": server()}))
    unused = {"cryptography", "stackview.engine.capacity.view"}
    assert not imported_by(COMMAND, "create", "web", "-t", template, "--yes") & unused
    manifest = bench.write("tasks.yaml", {"tasks": [shell("true")]})
    unused = {*NEVER_NEEDED, "stackview.engine.placement"}
    assert not imported_by(COMMAND, "apply", "-f", manifest, "--yes") & unused


# Without one lock, the second thread would load `ring.part` while `ring` is half made.
TWO_THREADS = """
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from stackview.engine import Engine
from stackview.tui import import_lock
from stackview.tui.app import Stackview

Stackview(Engine())
sys.path.append(sys.argv[1])
inside, waiting = threading.Event(), threading.Event()

class Watched:
    def __enter__(self):
        if not lock.acquire(blocking=False):
            waiting.set()
            lock.acquire()

    def __exit__(self, *_):
        lock.release()

lock, import_lock._lock = import_lock._lock, Watched()
with ThreadPoolExecutor(2) as pool:
    first = pool.submit(import_module, "ring")
    inside.wait()
    second = pool.submit(import_module, "ring.part")
    assert first.result().part is second.result()
"""


def test_threads_that_enter_one_package_by_different_modules_take_turns(bench):
    opening = "from __main__ import inside, waiting\ninside.set()\nwaiting.wait()\n"
    bench.write("ring/__init__.py", f"{opening}NAME = 1\nfrom . import part\n")
    reading = "try:\n    sys.modules['ring'].NAME\nfinally:\n    waiting.set()\n"
    bench.write("ring/part.py", f"import sys\nfrom __main__ import waiting\n{reading}")
    assert "ring.part" in imported_by(TWO_THREADS, bench.folder)
