"""Benchmarks the UI by running the installed command in a 160x48 pseudo-terminal. Needs Linux.

python tests/benchmarks/screen.py [--only PART ...]

`--only start keys` takes under three minutes, and everything about eight.
A key's time runs from writing it to reading the output that shows its effect.
"""

import argparse
import codecs
import fcntl
import json
import os
import random
import re
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path
from statistics import median, quantiles

sys.path.insert(0, str(Path(__file__).parents[1]))

from bench import Bench, group, host, hot, probe, server

from stackview.tui.demo import populate

STACKVIEW = Path(sys.executable).with_name("stackview")
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("first frame")

Empty().run()
"""
TIMEOUT_SECONDS = 120
STARTS, IDLE_SECONDS, KEYS, FIRST_KEYS = 15, 8, 300, 6
# Nobody reacts to a frame sooner than this.
REACTION_SECONDS = 0.1
RESOURCES, SERVERS, HOSTS, EVENTS = 10_000, 250, 10_000, 100_000
# The caches of painted lines fill during the first applies.
WARMING_APPLIES = 2
PAGE_DOWN, PAGE_UP, BACKSPACE = "\x1b[6~", "\x1b[5~", "\x7f"
COLOURS = re.compile(r"\x1b\[[0-9;]*m")
TREE_CURSOR = re.compile(r"▌[ ↑↓│├└─]*\S ((?:servers|values)(?:/\d+)?) ")
LIST_CURSOR = re.compile(r"▌\S (billing|monitoring) ")
FLEET_CURSOR = re.compile(r"▌ +(?:[├└] )?(cn\d+|cell \d) ")
FLEET_TOTALS = re.compile(r" all hosts .*\d%")
CELL = {"VCPU": 32, "MEMORY_MB": 131072}


def environment(folder):
    own = {"STACKVIEW_HOME": folder / "state", "XDG_CONFIG_HOME": folder / "config"}
    own |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
    # Everything starts from bytecode, as installed programs do.
    own["PYTHONPYCACHEPREFIX"] = folder.parent / "bytecode"
    return {name: str(value) for name, value in own.items()} | {"PATH": os.environ["PATH"]}


class Window:
    """The command, running in a pseudo-terminal. `text` is what it drew since the last key."""

    def __init__(self, folder, *command):
        self._terminal, other_end = os.openpty()
        fcntl.ioctl(other_end, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
        self._decode = codecs.getincrementaldecoder("utf-8")().decode
        self._raw = self.text = ""
        self._asked_at = time.perf_counter()
        self._process = subprocess.Popen(
            command or [STACKVIEW],
            **dict.fromkeys(("stdin", "stdout", "stderr"), other_end),
            env=environment(folder),
            cwd=folder,
        )
        os.close(other_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.terminate()
        os.close(self._terminal)
        self._process.wait()

    def _read(self, seconds):
        if select.select([self._terminal], [], [], seconds)[0]:
            self._raw = self._raw[-200_000:] + self._decode(os.read(self._terminal, 1 << 16))

    def until(self, shown):
        """Wait for a text or a condition, and return the seconds since the last key."""
        now = time.perf_counter()
        while True:
            self.text = COLOURS.sub("", self._raw)
            if shown(self.text) if callable(shown) else shown in self.text:
                return now - self._asked_at
            assert now < self._asked_at + TIMEOUT_SECONDS, f"no {shown!r} in:\n{self.text[-8000:]}"
            self._read(1)
            now = time.perf_counter()

    def press(self, keys, shown):
        self._raw, self._asked_at = "", time.perf_counter()
        os.write(self._terminal, keys.encode())
        return self.until(shown)

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)
        self.text = COLOURS.sub("", self._raw)

    def _status(self):
        return Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()

    @property
    def megabytes(self):
        return int(self._status()[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    @property
    def cpu_seconds(self):
        return sum(map(int, self._status()[11:13])) / os.sysconf("SC_CLK_TCK")

    def idle_share(self):
        """Return the share of one core that the process uses once it has settled."""
        self.rest(4)
        before = self.cpu_seconds
        self.rest(IDLE_SECONDS)
        return (self.cpu_seconds - before) / IDLE_SECONDS


def row(what, measured, target="", holds=None):
    verdict = "" if holds is None else "yes" if holds else "**no**"
    print(f"| {what} | {measured} | {target} | {verdict} |", flush=True)


def key_row(what, seconds):
    times = [1000 * one for one in seconds]
    high = quantiles(times, n=20, method="inclusive")[-1]
    spread = f"median {median(times):.0f}, worst {max(times):.0f}, {len(times)} keys"
    row(f"Key to repaint: {what}", f"{high:.0f} ms at p95 ({spread})", "under 50 ms", high < 50)


def idle_row(what, window):
    share = window.idle_share()
    row(f"Idle: {what}", f"{share:.1%} of a core", "under 2%", share < 0.02)


@contextmanager
def stolen_row(part):
    """Print how much processor time the virtual machine's host held back meanwhile."""

    def ticks():
        user, nice, system, _, _, _, _, stolen = map(
            int, Path("/proc/stat").read_text().split()[1:9]
        )
        return stolen, user + nice + system + stolen

    before = ticks()
    yield
    stolen, wanted = (now - then for now, then in zip(ticks(), before, strict=True))
    row(f"Processor time that the host held back during `{part}`", f"{stolen / wanted:.0%}")


def memory_row(sizes):
    """Print the growth of memory.

    `sizes` maps the number of events to megabytes, after each apply.
    """
    counts, shown = list(sizes), [f"{size:.0f}" for size in sizes.values()]
    warm, last = counts[WARMING_APPLIES], counts[-1]
    growth = sizes[last] / sizes[warm] - 1
    measured = f"{growth:+.1%} (MB after each apply: {', '.join(shown[WARMING_APPLIES:])}; "
    measured += f"during the warm-up: {', '.join(shown[:WARMING_APPLIES])})"
    what = f"Memory over {last - warm:,} events, after {warm - counts[0]:,} to warm up"
    row(what, measured, "flat (within 5%)", growth < 0.05)


def paced(window, presses, going_on):
    """Press keys for as long as `going_on(times)` is true, and return their response times.

    The pauses are random, so that keys do not fall in step with a timer, and some arrive while the
    side panes are being filled.
    """
    pauses, times = random.Random(1), []
    while going_on(times):
        times.append(next(presses))
        window.rest(pauses.uniform(0.03, 0.25))
    return times


def moves(window, cursor, keys):
    """Press each key, and yield the time until the cursor is on a row of another name."""
    at = None
    for key in keys:
        at = [at, *cursor.findall(window.text)][-1]
        seconds = window.press(key, lambda text, was=at: set(cursor.findall(text)) - {was})
        at = cursor.findall(window.text)[-1]
        yield seconds


def typing(window, prefix, numbers):
    """Type and erase numbers in the filter, and yield the time until each shows in the border."""
    for number in numbers:
        texts = [prefix + str(number)[:length] for length in range(len(str(number)) + 1)]
        steps = [(text[-1], text) for text in texts[1:]] + [(BACKSPACE, t) for t in texts[-2::-1]]
        for key, text in steps:
            yield window.press(key, f"─ /{text} ")


def start(bench):
    populate(bench.engine)
    commands = {
        "empty": ([sys.executable, "-c", EMPTY_APP], "first frame"),
        "ours": ([STACKVIEW], "packet-core"),
        "demo": ([STACKVIEW, "demo"], "packet-core"),
    }
    times, first_keys = {name: [] for name in commands}, []
    # They take turns, so that all meet the same load. The first round only warms up.
    for _ in range(STARTS + 1):
        for name, (command, shown) in commands.items():
            with Window(bench.folder, *command) as window:
                times[name].append(window.until(shown))
                if name == "ours":
                    # These meet the imports that were put off until after the first frame.
                    window.rest(REACTION_SECONDS)
                    moving = moves(window, LIST_CURSOR, cycle("jk"))
                    first_keys.append(paced(window, moving, lambda done: len(done) < FIRST_KEYS))
    empty, ours, demo = (median(runs[1:]) for runs in times.values())
    measured = f"{ours:.2f} s, {ours / empty:.2f} times an empty Textual app's {empty:.2f} s"
    row("First frame with stacks", measured, "at most 2 times", ours <= 2 * empty)
    key_row("from 0.1 s after the first frame", [key for run in first_keys[1:] for key in run])
    row("First frame of `stackview demo`, which first creates three stacks", f"{demo:.2f} s")


def large_template(bench, version):
    """Write a template of 10,000 resources. Each new `version` updates all of them in place."""
    members = {
        "servers": group(SERVERS, server(flavor="m1.tiny", metadata={"version": str(version)})),
        "values": group(RESOURCES - SERVERS, probe(value=str(version))),
    }
    return bench.write("large.yaml", hot(members))


def stacks(bench, only_keys=False):
    bench.cloud(providers=[host(f"cn{n}", CELL, CELL) for n in range(50)])
    engine, versions = bench.engine, count()
    enough_keys = KEYS // 4 if only_keys else KEYS

    def apply_elsewhere():
        file = large_template(bench, next(versions))
        return subprocess.Popen(
            [STACKVIEW, "apply", "large", "-t", file, "--yes", "--json"],
            stdout=subprocess.DEVNULL,
            env=environment(bench.folder),
        )

    def latest():
        return engine.stacks()[0].latest

    def while_it_runs(window, presses, number):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while latest().number < number:
            assert time.monotonic() < deadline, "the apply did not start"
            window.rest(0.05)
        times = paced(window, presses, lambda _: latest().running)
        assert latest().status.endswith("_COMPLETE"), latest()
        return times

    def events():
        return engine.events(last=1)[0].seq

    assert apply_elsewhere().wait() == 0
    with Window(bench.folder) as window:
        window.until("large · CREATE_COMPLETE")
        window.press("\r" + PAGE_DOWN, TREE_CURSOR.search)
        if not only_keys:
            idle_row(f"Stacks, {RESOURCES:,} resources", window)
        presses = cycle([*"jjjj", PAGE_DOWN, *"jjjj", PAGE_DOWN, *"kkkk", PAGE_UP])
        moving, times = moves(window, TREE_CURSOR, presses), []
        sizes = {events(): window.megabytes}

        def needs_more():
            if only_keys:
                return len(times) < enough_keys
            return len(sizes) <= WARMING_APPLIES or events() < list(sizes)[WARMING_APPLIES] + EVENTS

        while needs_more():
            number, process = latest().number + 1, apply_elsewhere()
            times += while_it_runs(window, moving, number)
            assert process.wait() == 0
            window.rest(1)
            sizes[events()] = window.megabytes
        key_row(f"{RESOURCES:,} resources, an apply in another process", times)
        if not only_keys:
            memory_row(sizes)

        times = []
        while len(times) < enough_keys:
            large_template(bench, next(versions))
            number = latest().number + 1
            window.press("p", "a apply")
            window.press("a", "large · UPDATE_IN_PROGRESS")
            window.press("\rj", "what uses it")
            times += while_it_runs(window, moving, number)
            window.rest(1)
        key_row(f"{RESOURCES:,} resources, an apply in this window", times)


def keys(bench):
    """Measure only the keys of `stacks`, and fewer of them."""
    stacks(bench, only_keys=True)


def open_capacity(window):
    """Return the seconds to the first frame, and from a key pressed then to hosts and totals."""

    def has_hosts(text):
        return (
            FLEET_CURSOR.search(text) and f"{HOSTS:,} hosts" in text and FLEET_TOTALS.search(text)
        )

    return window.until("no stacks"), window.press("2", has_hosts)


def opening_row(folder):
    times = []
    for _ in range(STARTS + 1):  # The first start only warms up.
        with Window(folder) as window:
            times.append(open_capacity(window))
    first, opened = map(median, zip(*times[1:], strict=True))
    measured = f"{opened:.2f} s, {opened / first:.2f} times the first frame's {first:.2f} s"
    row(f"Opening Capacity, {HOSTS:,} hosts of two cells", measured, "at most 1", opened <= first)


def capacity(bench):
    rng = random.Random(1)
    hosts = [host(f"cn{n}", CELL, CELL) for n in range(HOSTS)]
    guests = {
        f"guest{n}": {f"cn{n}-{n % 2}": {name: rng.randint(1, most) for name, most in CELL.items()}}
        for n in range(HOSTS)
    }
    file = bench.write("cloud.json", json.dumps({"providers": hosts, "allocations": guests}))
    bench.engine.load_cloud(file)
    opening_row(bench.folder)

    def pages():
        while True:
            last = max(map(int, re.findall(r"  cn(\d+)  ", window.text)))
            yield window.press(PAGE_DOWN, f"  cn{last + 1}  ")

    def enough(times):
        return len(times) < KEYS

    with Window(bench.folder) as window:
        open_capacity(window)
        idle_row(f"Capacity, {HOSTS:,} hosts", window)
        moving = moves(window, FLEET_CURSOR, cycle("j"))
        key_row(f"{HOSTS:,} hosts, moving", paced(window, moving, enough))
        key_row(f"{HOSTS:,} hosts, paging", paced(window, pages(), enough))
        window.press("/cn", "─ /cn ")
        typed = typing(window, "cn", (rng.randrange(1000, HOSTS) for _ in count()))
        key_row(f"{HOSTS:,} hosts, typing in the filter", paced(window, typed, enough))


def main():
    parts = {part.__name__: part for part in (start, keys, stacks, capacity)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=["start", "stacks", "capacity"])
    chosen = parser.parse_args().only
    print("| What | Measured | Target | Holds |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in chosen:
            (folder := Path(scratch, name)).mkdir()
            with Bench(folder) as bench, stolen_row(name):
                parts[name](bench)


if __name__ == "__main__":
    main()
