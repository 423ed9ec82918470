"""Writes a file atomically, so that a failure never leaves half of one."""

import errno
import os
import shutil
import stat
import uuid
from contextlib import suppress
from pathlib import Path

_PRIVATE = 0o600


def is_state_file(file: Path) -> bool:
    """Return whether this path is a state's SQLite database, or one of its side files.

    Only the name is checked, because opening and closing such a file would drop this process's
    locks on it.
    """
    return file.name in ("state.db", "state.db-wal", "state.db-shm")


def write_atomically(
    file: Path,
    content: str | bytes,
    *,
    replace: bool,
    private: bool = False,
    like: Path | None = None,
    keep_links: bool = False,
) -> None:
    """Write a file and flush it to the disk. Text is written as UTF-8.

    Without `replace`, the file must not exist. It gets the owner and the permissions of the file
    that it replaces, or else of `like`, but a `private` one always has mode 0600. With
    `keep_links`, a file that has other hard links is written in place, so that they change too.

    Raises `OSError`, and then leaves no part of a new file, and an earlier one as it was.
    """
    data = content.encode() if isinstance(content, str) else content
    if replace and file.exists() and not file.is_file():
        file.write_bytes(data)  # A pipe or a device, such as /dev/stdout.
        return
    target = file.resolve() if replace else file
    if is_state_file(target):
        raise PermissionError(errno.EPERM, "that is the name of a state; name another file")
    exists = replace and target.exists()
    model = target if exists else like
    draft = target.with_name(f".stackview-{uuid.uuid4().hex}") if replace else file
    mode = _PRIVATE if private or model else 0o666
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            if model:
                with suppress(OSError):  # Only root may change a file's owner.
                    os.chown(draft, -1, model.stat().st_gid)
                    os.chown(draft, model.stat().st_uid, -1)
            if model and not private:
                shutil.copystat(model, draft)
                # A copy of a read-only file is made to be edited.
                draft.chmod(draft.stat().st_mode | (0 if exists else stat.S_IWUSR))
            stream.write(data)
            stream.flush()
            os.utime(draft)
            os.fsync(descriptor)
        if exists and keep_links and target.stat().st_nlink > 1:
            _overwrite(target, data, private, spare=draft)
            draft.unlink()
        elif replace:
            draft.replace(target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def _overwrite(target: Path, data: bytes, private: bool, spare: Path) -> None:
    """Write `data` into the existing file, in place.

    `spare` is a complete copy of the new content. If the write fails half-way, that copy is kept
    beside `target`, and the error names it.
    """
    if private:
        target.chmod(_PRIVATE)
    with target.open("r+b", buffering=0) as stream:
        try:
            done = 0
            while done < len(data):
                done += stream.write(data[done:])
            stream.truncate()
            os.fsync(stream.fileno())
        except OSError as error:
            kept = spare.replace(target.with_name(f"{target.name}{spare.name}"))
            raise OSError(error.errno, f"{error.strerror}; its whole text is in {kept}") from None
