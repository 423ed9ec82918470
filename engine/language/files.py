"""A file's bytes and its text, however it was saved, or the reason why they cannot be had."""

import codecs
import os
import select
import stat
from pathlib import Path

from ..model import limits
from ..model.errors import InvalidInput, Problem

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ZERO_BYTES = {
    (False, True, True, True): "utf-32-le",
    (True, True, True, False): "utf-32-be",
    (False, True, False, True): "utf-16-le",
    (True, False, True, False): "utf-16-be",
}


def too_large(file: str, most: int = limits.FILE_BYTES) -> InvalidInput:
    return InvalidInput(Problem(f"the file is over the size limit of {most // 2**20} MiB", file))


def read_bytes(path: Path, most: int = limits.FILE_BYTES) -> bytes:
    """A pipe is read too, for `<(command)` and /dev/stdin."""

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
        raise too_large(str(path), most)
    if stat.S_ISFIFO(mode) and not data:
        raise refused("this is a pipe, and nothing was written to it")
    return data


def decode(data: bytes, file: str) -> str:
    """Text without a byte-order mark and with plain line ends."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    encoding = encoding or _ZERO_BYTES.get(tuple(byte == 0 for byte in data[:4]), "utf-8")  # type: ignore[arg-type]
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        message = f"the file's encoding is not valid {encoding.upper()}; save it as UTF-8"
        raise InvalidInput(Problem(message, file, line)) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, most: int = limits.FILE_BYTES) -> str:
    return decode(read_bytes(path, most), str(path))
