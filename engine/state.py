"""The state as a whole: its key, copies and backups."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .model.errors import Refused

if TYPE_CHECKING:
    from .store.database import Database

_LIVE_NAMES = "SELECT live_name FROM stacks WHERE live_name IS NOT NULL"


@dataclass(frozen=True, slots=True)
class Transfer:
    """A copy, a backup or a restore. Addresses are without their passwords."""

    source: str
    destination: str
    stacks: int
    events: int
    # The stacks whose operation had not ended. At the destination they show as interrupted.
    interrupted: list[str] = field(default_factory=list)
    # Where a restore has kept what it replaced.
    replaced: str | None = None


# It is shown what will be done, and raises to prevent that.
ConfirmTransfer = Callable[[Transfer], None]


def _accept(_: Transfer) -> None:
    pass


class StateAdmin:
    def __init__(
        self,
        home: Path,
        address: str | None,
        key_file: Callable[[], Path | None],
        may_change: Callable[[str], None],
    ) -> None:
        self._home, self._address = home, address or home
        self._key_file, self._may_change = key_file, may_change

    def _open(self, address: str | Path) -> "closing[Database]":
        from .store.database import open_database

        return closing(open_database(address, self._key_file()))

    def stack_names(self) -> list[str]:
        """Quickly, for the shell's completion: it makes and migrates nothing."""
        if "://" in (address := str(self._address)):
            from .store.postgres_server import PostgresServer

            with PostgresServer(address, idle_seconds=5, connect_seconds=2).connect() as session:
                return sorted(name for (name,) in session.execute(_LIVE_NAMES))
        import sqlite3

        path = Path(address).expanduser().absolute() / "state.db"
        if not (path.is_file() and path.stat().st_size):
            return []
        # One that may write leaves no side files, but would move another's log into the file.
        mode = "ro" if path.with_name("state.db-wal").exists() else "rw"
        with closing(sqlite3.connect(f"{path.as_uri()}?mode={mode}", 1, uri=True)) as connection:
            return sorted(name for (name,) in connection.execute(_LIVE_NAMES))

    @staticmethod
    def make_key(file: Path) -> None:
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
        self, destination: str, source: str | None = None, ask: ConfirmTransfer = _accept
    ) -> Transfer:
        """All of this state, or of `source`, into an empty one. Either is a URL or a folder."""
        from .store import sqlite, transfer
        from .store.database import state_folder, state_label
        from .store.export import summarize

        self._may_change("a copy of the state")
        if "" in (source, destination):
            raise Refused("the address of a state cannot be empty")
        if source and (folder := state_folder(source)) and not (folder / sqlite.FILE).exists():
            raise Refused(f"there is no state in {folder}")
        label = state_label(destination)
        with self._open(source or self._address) as origin:
            origin.cipher.require("a copy")
            with origin.reading() as connection:
                found = summarize(origin, connection)
            transfer.refuse_if_running(found, origin.label, "a copy")
            ask(Transfer(origin.label, label, found.stacks, found.events, found.unfinished))
            with self._open(destination) as target:
                found = transfer.copy(origin, target)
        return Transfer(origin.label, label, found.stacks, found.events, found.unfinished)

    def backup(self, file: Path) -> Transfer:
        """One moment of the state, which may be in use. Encrypted secrets stay so."""
        from .store import sqlite, transfer
        from .store.database import state_folder

        folder, real = state_folder(self._address), file.resolve()
        if folder and real in sqlite.database_files(folder.resolve() / sqlite.FILE):
            raise Refused(f"{file} is the state itself; name another file")
        if real.exists() and not real.is_file():
            raise Refused(f"{file} is not a file, so a backup cannot take its place")
        with self._open(self._address) as origin:
            found = transfer.back_up(origin, real)
        return Transfer(origin.label, str(file), found.stacks, found.events, found.unfinished)

    def restore(self, file: Path, ask: ConfirmTransfer = _accept) -> Transfer:
        """Put a backup in the place of this state, which may be in use, or damaged."""
        from .store import transfer
        from .store.damage import DamagedState
        from .store.database import state_folder, state_label

        self._may_change("a restore")
        folder, label = state_folder(self._address), state_label(self._address)
        with transfer.open_backup(file, self._key_file()) as (backup, found):
            done = Transfer(str(file), label, found.stacks, found.events, found.unfinished)
            ask(done)
            try:
                with self._open(self._address) as target:
                    kept = transfer.restore(backup, target, folder or self._home)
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
