"""Reads a server's addresses again when a step has changed its ports or floating IPs."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from ..model.errors import StackviewError
from ..model.records import Record
from ..model.values import Value, reveal
from ..planning.addresses import target_id
from ..resources.interactions import AddressChange, IdOf
from .run import Run


class AddressRefresher:
    """Keeps the address attributes in the stack's records true while the operation runs."""

    def __init__(self, run: Run, id_of: IdOf, on_change: Callable[[Record], None]) -> None:
        """`on_change` is called with each record whose attributes have changed."""
        self._run, self._id_of, self._on_change = run, id_of, on_change
        # By the id of a port or a server: the records that show its addresses.
        self._users: dict[Value, set[Record]] = defaultdict(set)
        # The ids whose addresses have changed, and whether their fixed ones have.
        self._changed: dict[Value, bool] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        for record in run.writer.records.values():
            self._index(record)

    def _index(self, record: Record) -> set[Value]:
        kind = self._run.types.implemented(record.type)
        if not (kind and kind.address_attributes and record.built) or record.external:
            return set()
        ids = {record.id, *kind.address_sources(reveal(record.properties), record.data)}
        for id in ids:
            self._users[id].add(record)
        return ids

    async def after_step(self, record: Record, changes: Sequence[AddressChange]) -> None:
        """Follow the `changes` of a record's step, and those that others made while it ran."""
        if missed := [self._changed[id] for id in self._index(record) if id in self._changed]:
            await self._refresh(record, any(missed))
        await self.follow(changes)

    async def follow(self, changes: Sequence[AddressChange]) -> None:
        """Read the addresses of the servers that these changes bear on."""
        stale: dict[Record, bool] = {}
        for change in dict.fromkeys(changes):
            id = change.target
            if id not in self._users and not self._run.peer(id):
                id = await asyncio.to_thread(target_id, change, self._id_of)
            self._changed[id] = self._changed.get(id, False) or not change.floating
            for record in self._users.get(id, ()):
                stale[record] = stale.get(record, False) or not change.floating
        for record, fixed in stale.items():
            await self._refresh(record, fixed)

    async def _refresh(self, record: Record, fixed: bool) -> None:
        """Read a record's addresses. Unless `fixed` ones have changed, only its floating IPs."""
        run, kind = self._run, self._run.types.implemented(record.type)
        assert kind
        names = [n for n in kind.address_attributes if fixed or kind.shows_floating_ips(n, ())]
        if not names or record.released or record.token not in run.writer.records:
            return
        async with self._locks[record.token]:
            # A server that has gone is no failure of the step that changed its port.
            with suppress(StackviewError):
                now = await asyncio.to_thread(kind.attributes, run.make_step(record))
                mark = record.make_scrubber(record.properties, None).mark
                found = mark(run.scrubber.mark({name: now[name] for name in names}))
                if record.token in run.writer.records:
                    record.attributes = record.attributes | found
                    run.writer.put(record)
                    self._on_change(record)
