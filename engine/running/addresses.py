"""Reads a server's addresses again when a step has changed its ports or floating IPs."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from ..model.changes import Change
from ..model.errors import StackviewError
from ..model.records import Record
from ..model.values import Unknown, Value, reveal
from ..planning.addresses import target_id
from ..planning.scopes import AttributeRead
from ..resources.interactions import AddressChange, AddressMoves
from .run import Run


def _fill_in(foreseen: Value, now: Value) -> Value:
    """Return `foreseen` with its unknown parts taken from `now`. In a list, these come last."""
    if isinstance(foreseen, Unknown):
        return now
    if isinstance(foreseen, dict) and isinstance(now, dict):
        kept = (
            key for key, part in foreseen.items() if key in now or not isinstance(part, Unknown)
        )
        return {key: _fill_in(foreseen[key], now.get(key)) for key in kept}
    if isinstance(foreseen, list):
        known = [item for item in foreseen if not isinstance(item, Unknown)]
        is_open = len(known) < len(foreseen) and isinstance(now, list)
        return known + now[len(known) :] if is_open else known
    return foreseen


class AddressRefresher:
    """Updates the address attributes in the stack's records while the operation runs.

    A change that the plan did not show is recorded only at the end. What a resource has read is
    never changed: the next plan would then change that resource, though its template is the same.
    """

    def __init__(
        self,
        run: Run,
        planned: Mapping[str, Change],
        on_change: Callable[[Record], None],
    ) -> None:
        """Take the plan's changes by path. `on_change` is called with each updated record."""
        self._run, self._planned, self._on_change = run, planned, on_change
        # By the id of a port or a server: the records that show its addresses.
        self._users: dict[Value, set[Record]] = defaultdict(set)
        # By such an id: the path of each step that changed its addresses, and whether only
        # floating ones.
        self._changed: dict[Value, set[tuple[str, bool]]] = defaultdict(set)
        # By such an id: when its addresses last changed, by `time.monotonic`.
        self._changed_at: dict[Value, float] = {}
        # The paths of the servers whose addresses were read, and whether floating IPs were.
        self._read: dict[str, bool] = {}
        self._postponed: set[Record] = set()
        self._finished = False
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        for record in run.writer.records.values():
            self._index(record)

    def _sources(self, record: Record) -> set[Value]:
        """Return the ids of the server and the ports whose addresses a record shows."""
        kind = self._run.types.implemented(record.type)
        if not (kind and kind.address_attributes and record.built) or record.external:
            return set()
        return {record.id, *kind.address_sources(reveal(record.properties), record.data)}

    def _index(self, record: Record) -> None:
        for id in self._sources(record):
            self._users[id].add(record)

    def add_reads(self, reads: Iterable[AttributeRead]) -> None:
        """Note which servers' addresses a resource has just read."""
        for read in reads:
            if read.is_address:
                self._read[read.path] = self._read.get(read.path, False) or read.floating

    async def after_step(
        self, record: Record, changes: Sequence[AddressChange], read_at: float
    ) -> None:
        """Follow the `changes` of a record's step, and those that others made while it ran.

        The record already shows what was changed before `read_at`.
        """
        self._index(record)
        if any(self._changed_at.get(id, 0) >= read_at for id in self._sources(record)):
            await self._refresh(record)
        await self.follow(record, changes)

    async def follow(self, source: Record, changes: Sequence[AddressChange]) -> None:
        """Read the addresses of the servers on which the step of `source` made these changes."""
        stale: set[Record] = set()
        for change in dict.fromkeys(changes):
            id = change.target
            if id not in self._users and not self._run.peer(id):
                id = await asyncio.to_thread(
                    target_id, change, partial(self._run.id_of, source.site)
                )
            self._changed[id].add((source.path, change.floating))
            self._changed_at[id] = time.monotonic()
            stale.update(self._users.get(id, ()))
        for record in stale:
            await self._refresh(record)

    async def finish(self) -> None:
        """Record the changes that the plan did not show. Call it once every resource has run."""
        self._finished = True
        await asyncio.gather(*map(self._refresh, self._postponed))

    def _changeable(self, record: Record) -> tuple[set[str], bool]:
        """Return the ports whose new addresses a record may take, and whether floating IPs too."""
        planned, ports, floating = self._planned.get(record.path), set(), False
        is_new = planned is not None and planned.action in ("create", "replace")
        shown = self._run.inputs.address_sources.get(record.path, ())
        for id in self._sources(record):
            for source, only_floating in self._changed.get(id, ()):
                if not (self._finished or is_new or source in shown):
                    self._postponed.add(record)
                elif only_floating:
                    floating = True
                else:
                    ports.add(id)
        if record.path in self._read:
            return set(), floating and not self._read[record.path]
        return ports, floating

    async def _refresh(self, record: Record) -> None:
        """Read a record's addresses, and store the parts of them that may change."""
        run, kind = self._run, self._run.types.implemented(record.type)
        is_usable = not record.released and record.token in run.writer.records
        if not (kind and is_usable and any(self._changeable(record))):
            return
        async with self._locks[record.token]:
            # A server that has gone is no failure of the step that changed its port.
            with suppress(StackviewError):
                now = await asyncio.to_thread(kind.attributes, run.make_step(record))
                # A resource may have read the addresses in the meantime.
                ports, floating = self._changeable(record)
                if (ports or floating) and record.token in run.writer.records:
                    moves = AddressMoves(frozenset(ports), bound=floating)
                    foreseen = kind.foresee_addresses(record.attributes, moves, Unknown())
                    found = {name: _fill_in(part, now[name]) for name, part in foreseen.items()}
                    mark = record.make_scrubber(record.properties, None).mark
                    record.attributes = record.attributes | mark(run.scrubber.mark(found))
                    run.writer.put(record)
                    self._on_change(record)
