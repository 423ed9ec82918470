"""Reads and decodes files, with size limits and errors that say what to do."""

import codecs
import os
import select
import stat
from dataclasses import dataclass, field
from pathlib import Path

from ..model import limits
from ..model.errors import InvalidInput, Problem

# These encodings imply a byte-order mark, and the mark decides how the file is read.
_NAMES_OF_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_SAVE_AS_UTF8 = "save it as UTF-8"


@dataclass(frozen=True, slots=True)
class DecodedText:
    """A file's text with its own line ends, and what is needed to write it back the same way."""

    text: str = field(repr=False)
    # Python's name for the encoding. Encoding with this name writes no byte-order mark.
    encoding: str
    # The byte-order mark that the file starts with, if any.
    mark: bytes


def file_too_large(file: str, most: int = limits.FILE_BYTES) -> InvalidInput:
    return InvalidInput(Problem(f"the file is over the size limit of {most // 2**20} MiB", file))


def check_total_size(what: str, files: int, size: int, file: str | None = None) -> None:
    """Raise InvalidInput if a stack or a manifest has too many files, or too many bytes in all."""
    if files > limits.DEFINITION_FILES or size > limits.DEFINITION_BYTES:
        most = f"{limits.DEFINITION_FILES:,} files or {limits.DEFINITION_BYTES // 2**20} MiB"
        raise InvalidInput(Problem(f"the {what} is over the limit of {most}", file))


def read_bytes(path: Path, most: int = limits.FILE_BYTES) -> bytes:
    """Return a file's content, of at most `most` bytes. Raises InvalidInput.

    A pipe is read too, for `<(command)` and /dev/stdin.
    """

    def refused(reason: str) -> InvalidInput:
        return InvalidInput(Problem(reason, str(path)))

    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise refused("this is a folder, not a file")
        if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode) or path.samefile(os.devnull)):
            raise refused("this is a device or a socket, not a file")
        # Otherwise opening a pipe would wait for a writer for ever.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as stream:
            if stat.S_ISFIFO(mode):
                watch = select.poll()
                watch.register(stream)
                watch.poll(limits.PIPE_SECONDS * 1000)
            os.set_blocking(stream.fileno(), True)
            data = stream.read(most + 1)
    except FileNotFoundError:
        dangling = f": it is a link to {path.readlink()}" if path.is_symlink() else ""
        raise refused(f"no such file{dangling}") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a valid file name"
        raise refused(f"cannot read the file: {reason}") from None
    if len(data) > most:
        raise file_too_large(str(path), most)
    if stat.S_ISFIFO(mode) and not data:
        raise refused("this is a pipe, and nothing was written to it")
    return data


def decode_file(
    data: bytes, file: str, encoding: str = "utf-8", advice: str = _SAVE_AS_UTF8
) -> DecodedText:
    """Turn a file's bytes into text. A byte-order mark overrides `encoding`.

    Raises InvalidInput, with `advice`, if the bytes are not text in that encoding, and LookupError
    if there is no such encoding.
    """
    import webencodings

    "".encode(encoding)  # Refuses codecs that are not for text, such as base64.
    codec = codecs.lookup(encoding)
    named = webencodings.Encoding(codec.name, codec)
    try:
        text, used = webencodings.decode(
            data, webencodings.UTF8 if codec.name in _NAMES_OF_MARKED else named, "strict"
        )
    except UnicodeDecodeError as error:
        _refuse_nul(error.object.decode(error.encoding, "replace"), file, advice)
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        name = codec.name if error.encoding == "charmap" else error.encoding
        message = f"the file's encoding is not valid {name.upper()}; {advice}"
        raise InvalidInput(Problem(message, file, line)) from None
    _refuse_nul(text, file, advice)
    mark = "\ufeff".encode(used.codec_info.name, "ignore")
    return DecodedText(text, used.codec_info.name, mark if data.startswith(mark) else b"")


def _refuse_nul(text: str, file: str, advice: str) -> None:
    if "\0" in text:
        kinds = "a binary file, or UTF-32, or UTF-16 without a byte-order mark"
        message = f"it holds a NUL character, so it is damaged, {kinds}; {advice}"
        raise InvalidInput(Problem(message, file, text.count("\n", 0, text.index("\0")) + 1))


def decode(data: bytes, file: str) -> str:
    """Return a file's bytes as text, without a byte-order mark and with LF line ends."""
    return decode_file(data, file).text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, most: int = limits.FILE_BYTES) -> str:
    return decode(read_bytes(path, most), str(path))
