"""Reads the local cloud's fleet from its tables.

It uses plain SQL, so that Capacity can show the hosts before SQLAlchemy has been imported.
"""

import json
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from ...model.gc_pause import gc_paused
from ...placement import Allocation, Cell, Fleet, HostFacts, Inventory, Provider

# Runs a SELECT in the caller's transaction, and returns its rows.
Select = Callable[[str], Sequence[Sequence[Any]]]

# A provider's traits, aggregates and inventories come as one JSON list, which is quicker to fetch.
_PROVIDERS = """SELECT position, name, parent, root, generation,
    '[' || CAST(traits AS TEXT) || ',' || CAST(aggregates AS TEXT)
        || ',' || CAST(inventories AS TEXT) || ']',
    CAST(cell AS TEXT), CAST(host AS TEXT)
    FROM local_providers"""
_ALLOCATIONS = "SELECT consumer, provider, resource_class, amount FROM local_allocations"
_CLAIMS = "SELECT consumer, CAST(claim AS TEXT) FROM local_claims"
_CONFIG = "SELECT CAST(config AS TEXT) FROM local_scheduler"
_REVISION = "SELECT token FROM local_ledger_revision"


class StoredFleet:
    """Reads the fleet, and keeps it for as long as the stored revision stays the same."""

    def __init__(self) -> None:
        # A second reader waits for the fleet that the first is loading.
        self._lock = threading.Lock()
        self._last: tuple[str, Fleet] | None = None

    def read(self, select: Select) -> tuple[str, Fleet]:
        """Return the revision, and a private copy of the fleet."""
        with self._lock:
            last = self._last
            # Where each statement sees the latest commit, a write may come between two of them.
            while (token := _revision(select)) != (last and last[0]) or last is None:
                last = (token, _load(select))
            self._last = last
            return token, last[1].copy()


def _revision(select: Select) -> str:
    return next((token for (token,) in select(_REVISION)), "")


def _sorted(rows: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """Sort rows here, as PostgreSQL would follow its locale."""
    return sorted(map(tuple, rows))


@gc_paused()
def _load(select: Select) -> Fleet:
    providers = _providers(select)
    known = {provider.name: provider.inventories for provider in providers}
    allocations: dict[str, Allocation] = {}
    for consumer, provider, cls, amount in _sorted(select(_ALLOCATIONS)):
        # Only a read torn by another's commit fails this, and that read is thrown away.
        if cls in known.get(provider, ()):
            allocations.setdefault(consumer, {}).setdefault(provider, {})[cls] = amount
    claims, config = _sorted(select(_CLAIMS)), select(_CONFIG)
    if not (claims or config):
        return Fleet(providers, allocations)
    from ...placement.topology_file import parse_claim, parse_config

    parsed = {consumer: parse_claim(json.loads(claim)) for consumer, claim in claims}
    settings = parse_config(json.loads(config[0][0])) if config else None
    return Fleet(providers, allocations, parsed, settings)


def _providers(select: Select) -> list[Provider]:
    # Most providers are like many others, so each distinct text is decoded once.
    @cache
    def offer(text: str) -> tuple[frozenset[str], frozenset[str], dict[str, Inventory]]:
        traits, aggregates, stored = json.loads(text)
        inventories = {
            cls: Inventory(**item) if isinstance(item, dict) else Inventory(item)
            for cls, item in stored.items()
        }
        return frozenset(traits), frozenset(aggregates), inventories

    @cache
    def cell(text: str) -> Cell:
        from ...placement.topology_file import parse_cell

        return parse_cell(json.loads(text))

    @cache
    def host(text: str) -> HostFacts:
        from ...placement.topology_file import parse_host

        return parse_host(json.loads(text))

    rows = _sorted(select(_PROVIDERS))
    return [
        Provider(
            name,
            parent,
            root,
            *offer(offer_text),
            generation,
            None if cell_text is None else cell(cell_text),
            None if host_text is None else host(host_text),
        )
        for _, name, parent, root, generation, offer_text, cell_text, host_text in rows
    ]
