"""However a file is saved, it gives the same result as a clean one, or a message says why not."""

import os
import re

import pytest
from file_kinds import KINDS

from stackview.engine.model import limits

ENCODINGS = {
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16LE without a BOM": lambda text: text.encode("utf-16-le"),
    "UTF-16BE without a BOM": lambda text: text.encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "without a last line end": lambda text: text.rstrip("\n").encode(),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "tabs": lambda text: re.sub(r"(?m)^(  )+", lambda m: "\t" * (len(m[0]) // 2), text).encode(),
}
# The cases in which the result may differ, and what the message must then say.
EXPLANATIONS = {
    ("*", "Windows-1252"): "UTF-8",
    ("*", "UTF-16LE without a BOM"): "UTF-8",
    ("*", "UTF-16BE without a BOM"): "UTF-8",
    ("*", "tabs"): "tabs",
    ("get_file", "*"): "is passed on|are passed on",
    # The SDK reads this file, and only as UTF-8.
    ("clouds.yaml", "*"): "UTF-8",
}
NOT_FILES = {
    "folder": lambda path: path.mkdir(),
    "link to /": lambda path: path.symlink_to(path.with_name("absent")),
    "cannot read": lambda path: path.symlink_to(path),
    "pipe": os.mkfifo,
    "device": lambda path: path.symlink_to("/dev/zero"),
}
if os.getuid():
    NOT_FILES["Permission denied"] = lambda path: path.touch(mode=0o200)


@pytest.fixture(params=KINDS)
def name(request, monkeypatch):
    monkeypatch.setattr(limits, "PIPE_SECONDS", 0)
    monkeypatch.setenv("COLUMNS", "500")
    return request.param


@pytest.fixture
def path(name, bench):
    file = bench.folder / KINDS[name].file
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def with_a_key_twice(text):
    """Return the text with its first key repeated, and the number of the added line."""
    lines = text.split("\n")
    number = next(n for n, line in enumerate(lines, 1) if re.match(r' *"?\w+"?:( \S|$)', line))
    key = lines[number - 1].partition(":")[0]
    lines.insert(number - 1, f'{key}: "#000000"' + "," * text.startswith("{"))
    return "\n".join(lines), number


def test_a_file_reads_the_same_however_it_is_saved(bench, name, path):
    kind = KINDS[name]

    def outcome(data):
        path.write_bytes(data)
        return kind.outcome(bench, path)

    text = kind.content(bench)
    clean, messages = outcome(text.encode() if isinstance(text, str) else text)
    assert clean, messages
    assert kind.shows in clean
    assert not re.search("passed on|duplicate", messages)

    for way, save in ENCODINGS.items() if isinstance(text, str) else ():
        result, messages = outcome(save(text))
        if result != clean and (result or "").replace("\\n'", "'") != clean.replace("\\n'", "'"):
            explanation = EXPLANATIONS.get(("*", way)) or EXPLANATIONS.get((name, "*"))
            assert explanation, (way, result, messages)
            assert re.search(explanation, messages), (way, messages)
            assert path.name in messages, way

    if path.suffix in (".yaml", ".yml", ".json", ".template"):
        doubled, line = with_a_key_twice(text)
        result, messages = outcome(doubled.encode())
        assert f"lines {line} and {line + 1}" in messages
        # What a reviewer read in a plan must be what is applied.
        assert result == (None if name == "plan" else clean)

    result, messages = outcome(b"")
    assert (result is None) == bool(kind.empty), messages
    assert (kind.empty or "") in messages


def test_a_path_that_is_no_readable_file_is_refused_with_the_reason(bench, name, path):
    KINDS[name].content(bench)
    for words, make in NOT_FILES.items():
        make(path)
        result, messages = KINDS[name].outcome(bench, path)
        assert result is None, words
        assert words in messages
        assert path.name in messages
        (path.rmdir if words == "folder" else path.unlink)()
