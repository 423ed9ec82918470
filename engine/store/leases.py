"""Proof that an operation's owner is alive: a lock that the kernel drops when the process dies."""

import fcntl
import os
import uuid
from dataclasses import dataclass
from pathlib import Path

from ..model.errors import StateError


@dataclass(slots=True)
class Lease:
    id: str
    _path: Path
    _descriptor: int | None

    def release(self) -> None:
        if self._descriptor is not None:
            self._path.unlink(missing_ok=True)
            os.close(self._descriptor)
            self._descriptor = None


class Leases:
    def __init__(self, home: Path) -> None:
        self._folder = home / "leases"

    def take(self) -> Lease:
        id = uuid.uuid4().hex
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            descriptor = os.open(self._folder / id, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError as error:
            raise StateError(f"cannot take a lease in {self._folder}: {error.strerror}") from None
        return Lease(id, self._folder / id, descriptor)

    def is_held(self, id: str) -> bool:
        try:
            with (self._folder / id).open("rb") as file:
                # Shared, so that two who ask at once do not take each other for the owner.
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            return False
        except BlockingIOError:
            return True
        return False

    def discard(self, id: str) -> None:
        (self._folder / id).unlink(missing_ok=True)
