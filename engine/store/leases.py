"""Leases, which prove that the process running an operation is alive."""

import fcntl
import math
import os
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ..model.errors import StateError
from .plain_sql import SqlQuery

if TYPE_CHECKING:
    from sqlalchemy import Connection


class LeaseLost(StateError):
    """The operation's lease has expired, so it may no longer write or call the cloud."""

    def __init__(self) -> None:
        super().__init__(
            "the operation lost its lease, as this process was paused or could not reach the "
            "database for too long, so it is interrupted"
        )


class Lease(Protocol):
    """One process's claim to be running an operation."""

    id: str

    @property
    def lost(self) -> bool:
        """Whether the lease has expired. Once it has, it stays lost."""

    def release(self) -> None: ...


class Leases(Protocol):
    """Hands out leases, and tells whether one is still held."""

    def take(self) -> Lease: ...

    def is_held(self, id: str) -> bool:
        """Return whether a lease is held. Within a transaction, use `seconds_left` instead."""

    def seconds_left(self, query: SqlQuery, ids: Collection[str]) -> dict[str, float]:
        """Return by id how long each held lease lasts unless it is renewed.

        Lost ones are left out.
        """

    def discard(self, connection: "Connection", id: str) -> None:
        """Remove a lease that is no longer held. After this, no write begun under it can commit."""


@dataclass(slots=True)
class _FileLease:
    id: str
    _path: Path
    _descriptor: int | None
    lost: bool = False

    def release(self) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                self._path.unlink()
            os.close(self._descriptor)
            self._descriptor = None


class FileLeases:
    """Leases that are file locks, which the kernel drops when their process dies."""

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
        return _FileLease(id, self._folder / id, descriptor)

    def seconds_left(self, query: SqlQuery, ids: Collection[str]) -> dict[str, float]:
        return {id: math.inf for id in ids if self.is_held(id)}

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

    def discard(self, connection: "Connection", id: str) -> None:
        # The id comes from a row, which may come from anyone's backup.
        if id.isalnum():
            (self._folder / id).unlink(missing_ok=True)
