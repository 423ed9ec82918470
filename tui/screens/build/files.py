"""Reads and writes the file behind the editor, keeping all that the user did not edit."""

import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from stackview.engine import Refused, decode_file, holds_secret, write_atomically

from ...samples import is_sample

MAX_BYTES = 2 * 2**20
_ENDING = re.compile(r"\r\n|\r|\n")


class ChangedOnDisk(Refused):
    """Raised when saving would overwrite content that the editor has not seen."""


@dataclass(frozen=True, slots=True)
class TextFile:
    """A file as it was last read or written. `data` is None if it does not exist yet."""

    path: Path
    # The text, without a byte-order mark and with `\n` for all line ends.
    text: str = field(repr=False)
    data: bytes | None = field(default=None, repr=False)
    # Whether the user has chosen the path of a file that does not exist yet.
    is_named: bool = False

    @property
    def needs_name(self) -> bool:
        """Whether saving must ask for a path, because the file has none or is a sample."""
        return (self.data is None and not self.is_named) or is_sample(self.path)

    def encoded(self, text: str) -> bytes:
        """Return `text` as bytes, with this file's encoding, byte-order mark and line ends."""
        old = decode_file(self.data or b"", str(self.path))
        ended = _with_endings(text, self.text, _ENDING.findall(old.text))
        return old.mark + ended.encode(old.encoding)


def _with_endings(text: str, old: str, endings: list[str]) -> str:
    usual = max(dict.fromkeys(endings), key=endings.count, default="\n")
    if len(set(endings)) < 2:
        return text.replace("\n", usual)
    # If the file mixes line ends, each unchanged line keeps its own.
    *lines, last = text.split("\n")
    own = [usual] * len(lines)
    for before, after, size in SequenceMatcher(
        None, old.split("\n")[:-1], lines
    ).get_matching_blocks():
        own[after : after + size] = endings[before : before + size]
    return "".join(line + ending for line, ending in zip(lines, own, strict=True)) + last


def _read_bytes(path: Path) -> bytes | None:
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a device, a pipe or a socket"
            raise Refused(f"{path}: this is {kind}, not a file")
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a valid file name"
        raise Refused(f"{path}: cannot read the file: {reason}") from None


def read(path: Path) -> TextFile:
    """Read a text file. Raise Refused if it is missing, unreadable or too large."""
    data = _read_bytes(path)
    if data is None:
        raise Refused(f"{path}: no such file")
    if len(data) > MAX_BYTES:
        raise Refused(
            f"{path}: the file is over the editor's limit of {MAX_BYTES // 2**20} MiB; "
            "a stack can still be made from it on the Stacks tab"
        )
    return TextFile(path, _ENDING.sub("\n", decode_file(data, str(path)).text), data)


def fingerprint(path: Path) -> object:
    """Return a cheap value that changes when the file does, or None if the file is gone."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def write(
    file: TextFile, text: str, path: Path, *, overwrite: bool = False, private: bool = False
) -> TextFile:
    """Save `text` to `path` atomically, in the format of `file`, and return the saved file.

    Unless `overwrite` is set, raise ChangedOnDisk if `path` holds anything but what `file` last
    saw. Raise Refused if it cannot be written. `private` gives it mode 0600 whatever it holds.
    """
    if is_sample(path):
        raise Refused(f"{path}: the samples belong to the program; save it somewhere else")
    if "\0" in text:
        line = text[: text.index("\0")].count("\n") + 1
        raise Refused(f"{path}:{line}: this line holds a NUL character, which is not text")
    try:
        data = file.encoded(text)
    except UnicodeEncodeError as error:
        line = str(error.object)[: error.start].count("\n") + 1
        raise Refused(f"{path}:{line}: this line holds half of a character") from None
    if len(data) > MAX_BYTES:
        raise Refused(f"{path}: the text is over the editor's limit of {MAX_BYTES // 2**20} MiB")
    same = path == file.path and file.data is not None
    there = _read_bytes(path)
    if there is not None and not overwrite and not (same and there in (file.data, data)):
        raise ChangedOnDisk(f"{path} {'has changed on disk' if same else 'already exists'}")
    # A copy of a private file stays private.
    like = None if file.needs_name or not file.path.exists() else file.path
    if same and there is not None:
        # The mode of a file that held a secret already is its owner's choice.
        private |= bool(holds_secret(text)) and not holds_secret(file.text)
    else:
        private |= holds_secret(text) is not False
    try:
        if there is not None and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise Refused(f"{path}: the file is read-only; save it under another name")
        write_atomically(path, data, replace=True, private=private, like=like, keep_links=True)
    except OSError as error:
        raise Refused(f"{path}: cannot write the file: {error.strerror}") from None
    return TextFile(path, text, data)


def write_sample(
    file: TextFile, text: str, path: Path, *, overwrite: bool = False, private: bool = False
) -> TextFile:
    """Save a sample as `write` does, and copy the samples that it refers to beside it.

    References with `../` are shortened, so that nothing is written above the new folder.
    """
    copies: dict[Path, Path] = {}

    def moved(match: re.Match[str]) -> str:
        source = file.path.parent / match[0]
        if not (source.is_file() and is_sample(source)) or source.samefile(file.path):
            return match[0]
        name = match[0].rpartition("../")[2]
        copies[path.parent / name] = source
        return name

    written = write(
        file, re.sub(r"[\w./-]+\.yaml\b", moved, text), path, overwrite=overwrite, private=private
    )
    for copy, source in copies.items():
        # Where this fails, the missing file shows as a problem at its line.
        with suppress(OSError, Refused):
            copy.parent.mkdir(parents=True, exist_ok=True)
            write(TextFile(copy, ""), read(source).text, copy)
    return written
