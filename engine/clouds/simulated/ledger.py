"""Stores the local cloud's providers, their allocations, and guests' claims."""

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Table, bindparam, select

from ...placement import Allocation, Fleet, HostClaim, Policy, Provider
from ...placement.scheduler import Scheduler
from . import ledger_tables as tables
from .stored_fleet import StoredFleet


class AllocationLedger:
    """Reads and writes the local cloud's fleet, and caches it in memory.

    Every method works inside the caller's transaction, and the caller serialises writers. The cache
    is valid while the stored revision is the one it was read or written at, so a rollback or
    another process's write is noticed at the next call.
    """

    def __init__(self, stored: StoredFleet) -> None:
        self._lock = threading.RLock()
        self._scheduler = Scheduler(Fleet())
        self._cached_revision: tuple[str, int] | None = None
        self._stored = stored

    def revision(self, conn: Connection) -> str:
        """Return a token that changes with every write. It is empty until the first."""
        return conn.scalar(select(tables.revision.c.token)) or ""

    def fleet(self, conn: Connection) -> Fleet:
        """Return the cached fleet, for a writer to read. Change it only through this ledger."""
        with self._lock:
            if not self._is_cached(self.revision(conn)):
                self._cache(*self._read(conn))
            return self._scheduler.fleet

    def scheduler(self, conn: Connection, policy: Policy = "spread") -> Scheduler:
        with self._lock:
            fleet = self.fleet(conn)
            if self._scheduler.policy != policy:
                self._scheduler = Scheduler(fleet, policy)
            return self._scheduler

    def snapshot(self, conn: Connection) -> Fleet:
        """Return a private copy of the fleet. This needs no write lock."""
        token = self.revision(conn)
        with self._lock:
            if self._is_cached(token):
                return self._scheduler.fleet.copy()
        return self._read(conn)[1]

    def claim(
        self,
        conn: Connection,
        allocations: Mapping[str, Allocation],
        claims: Mapping[str, HostClaim] | None = None,
    ) -> None:
        """Replace these consumers' allocations and claims, all or none, and store the result."""
        with self._lock:
            fleet = self.fleet(conn)
            before = [fleet.allocations.get(consumer, {}) for consumer in allocations]
            if not any(before) and not any(allocations.values()):
                return
            old_claims = {consumer: fleet.claims.get(consumer) for consumer in allocations}
            self._scheduler.claim_all(allocations, claims)
            _write_allocations(conn, fleet, allocations)
            _write_claims(conn, fleet, old_claims)
            touched = set[str]().union(*before, *allocations.values()) & fleet.providers.keys()
            if touched:
                conn.execute(
                    tables.providers.update().where(tables.providers.c.name == bindparam("named")),
                    [{"named": n, "generation": fleet.providers[n].generation} for n in touched],
                )
            self._cache(_new_revision(conn), fleet)

    def edit(self, conn: Connection, change: Callable[[Fleet], object]) -> None:
        """Apply `change` to a copy of the fleet, and store the result."""
        with self._lock:
            before = self.fleet(conn)
            after = before.copy()
            change(after)
            self._write(conn, before, after)

    def replace(self, conn: Connection, fleet: Fleet) -> None:
        """Store `fleet` in place of the present one. Generations continue from the stored ones."""
        with self._lock:
            before = self.fleet(conn)
            providers = []
            for provider in fleet.providers.values():
                if old := before.providers.get(provider.name):
                    provider = provider._replace(generation=old.generation + 1)
                providers.append(provider)
            after = Fleet(providers, fleet.allocations, fleet.claims, fleet.config)
            self._write(conn, before, after)

    def _is_cached(self, token: str) -> bool:
        return self._cached_revision == (token, self._scheduler.fleet.version)

    def _cache(self, token: str, fleet: Fleet) -> None:
        if fleet is not self._scheduler.fleet:
            self._scheduler = Scheduler(fleet, self._scheduler.policy)
        self._cached_revision = (token, fleet.version)

    def _read(self, conn: Connection) -> tuple[str, Fleet]:
        return self._stored.read(lambda sql: conn.exec_driver_sql(sql).all())

    def _write(self, conn: Connection, before: Fleet, after: Fleet) -> None:
        old, new = (
            {name: (at, row) for at, (name, row) in enumerate(fleet.providers.items())}
            for fleet in (before, after)
        )
        _delete(conn, tables.providers, "name", (n for n in old if old[n] != new.get(n)))
        if rows := [_provider_row(*row) for name, row in new.items() if row != old.get(name)]:
            conn.execute(tables.providers.insert(), rows)
        changed = [
            consumer
            for consumer in {**before.allocations, **after.allocations}
            if before.allocations.get(consumer) != after.allocations.get(consumer)
        ]
        _write_allocations(conn, after, changed)
        _write_claims(conn, after, {**dict.fromkeys(after.claims), **before.claims})
        if before.config != after.config:
            from ...placement import topology_file

            conn.execute(tables.scheduler.delete())
            config = topology_file.config_document(after.config)
            conn.execute(tables.scheduler.insert(), {"config": config})
        self._cache(_new_revision(conn), after)


def _new_revision(conn: Connection) -> str:
    token = uuid4().hex
    if not conn.execute(tables.revision.update().values(token=token)).rowcount:
        conn.execute(tables.revision.insert().values(token=token))
    return token


def _delete(conn: Connection, table: Table, column: str, keys: Iterable[str]) -> None:
    if rows := [{"gone": key} for key in keys]:
        conn.execute(table.delete().where(table.c[column] == bindparam("gone")), rows)


def _write_allocations(conn: Connection, fleet: Fleet, consumers: Iterable[str]) -> None:
    names = list(consumers)
    _delete(conn, tables.allocations, "consumer", names)
    rows = [
        {"consumer": consumer, "provider": provider, "resource_class": cls, "amount": amount}
        for consumer in names
        for provider, amounts in fleet.allocations.get(consumer, {}).items()
        for cls, amount in amounts.items()
    ]
    if rows:
        conn.execute(tables.allocations.insert(), rows)


def _write_claims(conn: Connection, fleet: Fleet, stored: Mapping[str, HostClaim | None]) -> None:
    """Store the claims of those consumers whose `stored` claim is no longer the fleet's."""
    from ...placement import topology_file

    changed = [name for name, claim in stored.items() if claim != fleet.claims.get(name)]
    _delete(conn, tables.claims, "consumer", (name for name in changed if stored[name]))
    rows = [
        {"consumer": name, "claim": topology_file.claim_document(fleet.claims[name])}
        for name in changed
        if name in fleet.claims
    ]
    if rows:
        conn.execute(tables.claims.insert(), rows)


def _provider_row(position: int, provider: Provider) -> dict[str, Any]:
    from ...placement import topology_file

    return {
        "name": provider.name,
        "position": position,
        "parent": provider.parent,
        "root": provider.root,
        "generation": provider.generation,
        "traits": sorted(provider.traits),
        "aggregates": sorted(provider.aggregates),
        "inventories": {cls: item.to_document() for cls, item in provider.inventories.items()},
        "cell": provider.cell and topology_file.cell_document(provider.cell),
        "host": provider.host and topology_file.host_document(provider.host),
    }
