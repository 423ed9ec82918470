"""The file behind the editor. It is written back as it was found, but for the edits."""

import codecs
import os
import re
import secrets
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from stackview.engine import Refused

from ...samples import is_sample

MOST_BYTES = 2 * 2**20
# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_ENDING = re.compile(r"\r\n|\r|\n")


class ChangedOnDisk(Refused):
    """Writing would overwrite what the editor has not seen."""


@dataclass(frozen=True, slots=True)
class TextFile:
    """As last read or written. `data` is None while there is no such file."""

    path: Path
    # Without a byte-order mark, and with plain line ends.
    text: str = field(repr=False)
    data: bytes | None = field(default=None, repr=False)
    encoding: str = "utf-8"

    @property
    def needs_name(self) -> bool:
        return self.data is None or is_sample(self.path)

    def encoded(self, text: str) -> bytes:
        """With this file's encoding, byte-order mark and line ends."""
        old = (self.data or b"").decode(self.encoding)
        mark = "\ufeff" * old.startswith("\ufeff")
        return (mark + _with_endings(text, self.text, _ENDING.findall(old))).encode(self.encoding)


def _with_endings(text: str, old: str, endings: list[str]) -> str:
    usual = max(dict.fromkeys(endings), key=endings.count, default="\n")
    if len(set(endings)) < 2:
        return text.replace("\n", usual)
    # Where they are mixed, each line that stays keeps its own.
    *lines, last = text.split("\n")
    own = [usual] * len(lines)
    for before, after, size in SequenceMatcher(
        None, old.split("\n")[:-1], lines
    ).get_matching_blocks():
        own[after : after + size] = endings[before : before + size]
    return "".join(line + ending for line, ending in zip(lines, own, strict=True)) + last


def _bytes(path: Path) -> bytes | None:
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a device, a pipe or a socket"
            raise Refused(f"{path}: this is {kind}, not a file")
        with path.open("rb") as stream:
            return stream.read(MOST_BYTES + 1)
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a valid file name"
        raise Refused(f"{path}: cannot read the file: {reason}") from None


def _encoding(data: bytes) -> str:
    """By the mark, or else by the zero bytes of a first letter."""
    for name in _ENCODINGS:
        zeros = [byte == 0 for byte in "aa".encode(name)[:4]]
        if data.startswith("\ufeff".encode(name)) or [byte == 0 for byte in data[:4]] == zeros:
            return name
    return "utf-8"


def read(path: Path) -> TextFile:
    data = _bytes(path)
    if data is None:
        raise Refused(f"{path}: no such file")
    if len(data) > MOST_BYTES:
        raise Refused(
            f"{path}: the file is over the editor's limit of {MOST_BYTES // 2**20} MiB; "
            "a stack can still be made from it on the Stacks tab"
        )
    encoding = _encoding(data)
    lenient = codecs.decode(data, encoding, "replace")
    if "\0" in lenient:
        raise Refused(f"{path}: this is a binary file, not text")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise Refused(
            f"{path}:{line}: the file's encoding is not valid {encoding.upper()}; save it as UTF-8"
        ) from None
    return TextFile(path, _ENDING.sub("\n", text.removeprefix("\ufeff")), data, encoding)


def stamp(path: Path) -> object:
    """A cheap value that differs once the file has been touched. None if it is gone."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def write(file: TextFile, text: str, path: Path, *, overwrite: bool = False) -> TextFile:
    """All or nothing. Raises ChangedOnDisk if `path` holds anything but what `file` last saw."""
    if is_sample(path):
        raise Refused(f"{path}: the samples belong to the program; save it somewhere else")
    try:
        data = file.encoded(text)
    except UnicodeEncodeError as error:
        line = str(error.object)[: error.start].count("\n") + 1
        raise Refused(f"{path}:{line}: this line holds half of a character") from None
    if len(data) > MOST_BYTES:
        raise Refused(f"{path}: the text is over the editor's limit of {MOST_BYTES // 2**20} MiB")
    same = path == file.path and file.data is not None
    there = _bytes(path)
    if there is not None and not overwrite and not (same and there in (file.data, data)):
        raise ChangedOnDisk(f"{path} {'has changed on disk' if same else 'already exists'}")
    # A copy of a private file stays private.
    model = path if there is not None else None if file.needs_name else file.path
    try:
        _replace(path.resolve(), data, model if model and model.exists() else None)
    except OSError as error:
        raise Refused(f"{path}: cannot write the file: {error.strerror}") from None
    return TextFile(path, text, data, file.encoding)


def _replace(target: Path, data: bytes, model: Path | None) -> None:
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise Refused(f"{target}: the file is read-only; save it under another name")
    draft = target.with_name(f".stackview-{secrets.token_hex(6)}")
    mode = 0o600 if model else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            if model:
                with suppress(OSError):  # Only root may give a file away.
                    os.chown(draft, -1, model.stat().st_gid)
                    os.chown(draft, model.stat().st_uid, -1)
                shutil.copystat(model, draft)
                if not target.exists():
                    draft.chmod(draft.stat().st_mode | stat.S_IWUSR)
            stream.write(data)
            stream.flush()
            os.utime(draft)
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_sample(file: TextFile, text: str, path: Path, *, overwrite: bool = False) -> TextFile:
    """The other samples that it names are copied too, never above its new folder."""
    copies: dict[Path, Path] = {}

    def moved(match: re.Match[str]) -> str:
        source = file.path.parent / match[0]
        if not (source.is_file() and is_sample(source)) or source.samefile(file.path):
            return match[0]
        name = match[0].rpartition("../")[2]
        copies[path.parent / name] = source
        return name

    written = write(file, re.sub(r"[\w./-]+\.yaml\b", moved, text), path, overwrite=overwrite)
    for copy, source in copies.items():
        # Where this fails, the missing file shows as a problem at its line.
        with suppress(OSError, Refused):
            copy.parent.mkdir(parents=True, exist_ok=True)
            write(TextFile(copy, ""), read(source).text, copy)
    return written
