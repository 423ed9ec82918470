"""Benchmarks the Build tab on a template of 5,000 lines, in the same way as screen.py.

python tests/benchmarks/editor.py
"""

import tempfile
from itertools import cycle
from pathlib import Path

from screen import BACKSPACE, KEYS, STACKVIEW, Window, idle_row, key_row, paced, row

ENTER, ESCAPE = "\r", "\x1b"
SERVER = """\
  server{0}:
    type: OS::Nova::Server
    depends_on: network
    properties:
      flavor: m1.small  # for now
      image: cirros
      metadata: {{number: {0}}}

"""
HEAD = "# \nheat_template_version: 2021-04-16\nresources:\n  network: {type: OS::Neutron::Net}\n"


def typing(window):
    """Type and erase letters in the comment on the first line, and yield each key's time."""
    for letter in cycle("JKQXZ"):
        yield window.press(letter, f"# {letter}")
        window.rest(0.09)
        yield window.press(BACKSPACE, "#  ")


def completing(window):
    """Type and erase a letter in a type's name, and yield the time until each new list is drawn."""
    while True:
        yield window.press("r", "OS::Nova::ServerGroup")
        window.rest(0.09)
        yield window.press(BACKSPACE, "OS::Barbican::Secret")


def main(folder):
    folder.mkdir()
    (folder / "long.yaml").write_text(HEAD + "".join(map(SERVER.format, range(625))))
    with Window(folder, STACKVIEW, "long.yaml") as window:
        window.until("to create")  # The first verdict is worked out in the background.
        idle_row("Build", window)
        window.press("i\x05", "typing")
        key_row("typing in 5,000 lines", paced(window, typing(window), lambda t: len(t) < KEYS))
        row("From a key to its error", f"{window.press(ENTER + '[', 'not valid'):.2f} s")
        row("From its repair to the graph", f"{window.press(BACKSPACE, '✔ valid'):.2f} s")
        row("From its repair to the verdict", f"{window.until('to create'):.2f} s")
        window.press(ESCAPE, "i type")
        window.press("Gi  last:\r", "last:")
        window.press("type: Se", "OS::Barbican::Secret")
        before = window.cpu_seconds
        times = paced(window, completing(window), lambda t: len(t) < KEYS)
        key_row("typing with completion open", times)
        row("Processor time for each", f"{(window.cpu_seconds - before) / KEYS * 1000:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary) / "editor")
