"""Writing a file for the operator."""

import errno
import os
import uuid
from contextlib import suppress
from pathlib import Path


def is_state(file: Path) -> bool:
    """Known by name, since to open and close one would drop this process's locks on it."""
    return file.name in ("state.db", "state.db-wal", "state.db-shm")


def write_whole(file: Path, text: str, *, replace: bool, private: bool = False) -> None:
    """Raises `OSError`, and then leaves no part of a file, and the earlier one as it was."""
    data = text.encode()
    if replace and file.exists() and not file.is_file():
        file.write_bytes(data)  # A pipe or a device, such as /dev/stdout.
        return
    target = file.resolve() if replace else file
    if is_state(target):
        raise PermissionError(errno.EPERM, "that is the name of a state; name another file")
    draft = target.with_name(f".stackview-{uuid.uuid4().hex}") if replace else file
    mode = 0o600 if private else target.stat().st_mode & 0o777 if target.is_file() else 0o666
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
        if replace:
            draft.replace(target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
