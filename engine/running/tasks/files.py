"""Writing a file so that it is either as it was, or whole."""

import os
import stat
import uuid
from pathlib import Path

from .call import TaskFailed


def replace_file(path: Path, content: bytes) -> None:
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        mode = path.stat().st_mode if path.exists() else None
        if mode is not None and not (stat.S_ISREG(mode) and os.access(path, os.W_OK)):
            raise TaskFailed(f"cannot write {path}: it is read-only, or not a plain file")
        try:
            with draft.open("xb") as stream:
                if mode is not None:
                    os.fchmod(stream.fileno(), stat.S_IMODE(mode))
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise TaskFailed(f"cannot write {path}: {error.strerror}") from None
