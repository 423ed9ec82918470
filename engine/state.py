"""Administering the state as a whole: its key, copies and backups."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .model.errors import Refused

if TYPE_CHECKING:
    from .store.database import Database
    from .store.manifest_eraser import NewManifestEraser

_LIVE_NAMES = "SELECT live_name FROM stacks WHERE live_name IS NOT NULL"


@dataclass(frozen=True, slots=True)
class Transfer:
    """The summary of a copy, a backup or a restore. Its addresses are without their passwords."""

    source: str
    destination: str
    stacks: int
    events: int
    # The stacks whose operation had not ended. At the destination they show as interrupted.
    interrupted: list[str] = field(default_factory=list)
    # Where a restore has kept what it replaced.
    replaced: str | None = None


# Called with what is about to be done. It raises to prevent that.
ConfirmTransfer = Callable[[Transfer], None]


@dataclass(frozen=True, slots=True)
class StateAdmin:
    """Copies, backs up and restores a state. It opens the state anew for each call."""

    home: Path
    # A folder or a URL, which may hold a password.
    address: str | Path = field(repr=False)
    key_file: Callable[[], Path | None]
    # Takes the name of a change, and raises `Refused` if the engine is read-only.
    require_writable: Callable[[str], None]
    manifest_eraser: "NewManifestEraser"

    def _open(self, address: str | Path) -> "closing[Database]":
        from .store.database import open_database

        database = open_database(address, self.key_file())
        database.finish_erasing(self.manifest_eraser)
        return closing(database)

    def stack_names(self) -> list[str]:
        """List the live stacks' names quickly, without creating or migrating the state."""
        if "://" in (address := str(self.address)):
            from .store.postgres_server import PostgresServer

            with PostgresServer(address, idle_seconds=5, connect_seconds=2).connect() as session:
                return sorted(name for (name,) in session.execute(_LIVE_NAMES))
        import sqlite3

        path = Path(address).expanduser().absolute() / "state.db"
        if not (path.is_file() and path.stat().st_size):
            return []
        # A read-write connection leaves no side files behind, but would move another process's log
        # into the database file.
        mode = "ro" if path.with_name("state.db-wal").exists() else "rw"
        with closing(sqlite3.connect(f"{path.as_uri()}?mode={mode}", 1, uri=True)) as connection:
            return sorted(name for (name,) in connection.execute(_LIVE_NAMES))

    @staticmethod
    def make_key(file: Path) -> None:
        """Write a new encryption key to a file, which must not exist."""
        from .model.atomic_write import write_atomically
        from .store.cipher import new_key

        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(file, f"{new_key()}\n", replace=False, private=True)
        except FileExistsError:
            raise Refused(f"{file} exists, and a key is never overwritten") from None
        except OSError as error:
            raise Refused(f"cannot write {file}: {error.strerror}") from None

    def copy(
        self, destination: str, source: str | None = None, ask: ConfirmTransfer = lambda _: None
    ) -> Transfer:
        """Copy this state, or `source`, into an empty one. Each address is a URL or a folder."""
        from .store import sqlite, transfer
        from .store.database import state_folder, state_label
        from .store.export import summarize

        self.require_writable("a copy of the state")
        if "" in (source, destination):
            raise Refused("the address of a state cannot be empty")
        if source and (folder := state_folder(source)) and not (folder / sqlite.FILE).exists():
            raise Refused(f"there is no state in {folder}")
        label = state_label(destination)
        with self._open(source or self.address) as origin:
            origin.cipher.require("a copy")
            with origin.reading() as connection:
                found = summarize(origin, connection)
            transfer.refuse_if_running(found, origin.label, "a copy")
            ask(Transfer(origin.label, label, found.stacks, found.events, found.unfinished))
            with self._open(destination) as target:
                found = transfer.copy(origin, target)
        return Transfer(origin.label, label, found.stacks, found.events, found.unfinished)

    def backup(self, file: Path) -> Transfer:
        """Write a consistent copy of the state, which may be in use. Secrets stay encrypted."""
        from .store import sqlite, transfer
        from .store.database import state_folder

        folder, real = state_folder(self.address), file.resolve()
        if folder and real in sqlite.database_files(folder.resolve() / sqlite.FILE):
            raise Refused(f"{file} is the state itself; name another file")
        if real.exists() and not real.is_file():
            raise Refused(f"{file} is not a file, so a backup cannot take its place")
        with self._open(self.address) as origin:
            found = transfer.back_up(origin, real)
        return Transfer(origin.label, str(file), found.stacks, found.events, found.unfinished)

    def restore(self, file: Path, ask: ConfirmTransfer = lambda _: None) -> Transfer:
        """Put a backup in the place of this state, which may be in use, or damaged."""
        from .store import transfer
        from .store.damage import DamagedState
        from .store.database import state_folder, state_label

        self.require_writable("a restore")
        folder, label = state_folder(self.address), state_label(self.address)
        with transfer.open_backup(file, self.key_file(), self.manifest_eraser) as (backup, found):
            done = Transfer(str(file), label, found.stacks, found.events, found.unfinished)
            ask(done)
            try:
                with self._open(self.address) as target:
                    kept = transfer.restore(backup, target, folder or self.home)
            except DamagedState as error:
                if folder is None:
                    raise Refused(
                        f"{label} is too damaged to restore into: {error.how}. It was left as it "
                        "is; restore into an empty database"
                    ) from None
                kept = transfer.set_aside(folder)
                with self._open(folder) as target:
                    transfer.restore(backup, target, folder)
        return replace(done, replaced=str(kept) if kept else None)
