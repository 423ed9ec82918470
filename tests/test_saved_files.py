"""Each kind of file as people save it gives the clean file's result, or words that say why not."""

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
# Where the result may differ, and what must then be said.
EXCUSES = {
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
    """Also the number of the line that is repeated."""
    lines = text.split("\n")
    number = next(n for n, line in enumerate(lines, 1) if re.match(r' *"?\w+"?:( \S|$)', line))
    key = lines[number - 1].partition(":")[0]
    lines.insert(number - 1, f'{key}: "#000000"' + "," * text.startswith("{"))
    return "\n".join(lines), number


def test_however_it_is_saved(bench, name, path):
    kind = KINDS[name]

    def outcome(data):
        path.write_bytes(data)
        return kind.outcome(bench, path)

    text = kind.content(bench)
    clean, said = outcome(text.encode() if isinstance(text, str) else text)
    assert clean, said
    assert kind.shows in clean
    assert not re.search("passed on|duplicate", said)

    for way, save in ENCODINGS.items() if isinstance(text, str) else ():
        result, said = outcome(save(text))
        if result != clean and (result or "").replace("\\n'", "'") != clean.replace("\\n'", "'"):
            excuse = EXCUSES.get(("*", way)) or EXCUSES.get((name, "*"))
            assert excuse, (way, result, said)
            assert re.search(excuse, said), (way, said)
            assert path.name in said, way

    if path.suffix in (".yaml", ".yml", ".json", ".template"):
        doubled, line = with_a_key_twice(text)
        result, said = outcome(doubled.encode())
        assert f"lines {line} and {line + 1}" in said
        # What a reviewer read in a plan must be what is applied.
        assert result == (None if name == "plan" else clean)

    result, said = outcome(b"")
    assert (result is None) == bool(kind.empty), said
    assert (kind.empty or "") in said


def test_what_is_not_a_file(bench, name, path):
    KINDS[name].content(bench)
    for words, make in NOT_FILES.items():
        make(path)
        result, said = KINDS[name].outcome(bench, path)
        assert result is None, words
        assert words in said
        assert path.name in said
        (path.rmdir if words == "folder" else path.unlink)()
