"""Plays the demo's story as a stranger would: it reads the guide line, and does what that says."""

import re

# Some words of each step that asks for something, in the story's order.
STEPS = (
    "root cause",
    "an address that monitoring has",
    "needs a free address",
    "no NUMA cell has",
    "1 migration would",
    "to confirm",
    "fits now",
)
_INSTRUCTION = re.compile(r"\b(press|type) (\S+?)[.,]?(?: |$)", re.IGNORECASE)


async def read_guide(screen, words):
    """Wait for the guide to say these words, and return its whole line."""
    await screen.see(words, within="GuideLine")
    return screen.pane("GuideLine").strip()


def keys_asked_for(line):
    """Return the keys that a line of the guide tells the user to press or to type."""
    keys = []
    for verb, what in _INSTRUCTION.findall(line):
        keys += list(what) if verb.lower() == "type" else [{"esc": "escape"}.get(what, what)]
    assert keys, f"the guide asks for nothing: {line}"
    return keys


async def follow(screen, *steps):
    """Wait for each of these steps in turn, and do as the guide says."""
    for words in steps:
        await screen.press(*keys_asked_for(await read_guide(screen, words)))
