"""Carries out planned migrations on the local cloud, and tells the stacks that own the guests."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from ..advice.evacuator import server_moves
from ..advice.moves import Move
from ..capacity.service import Capacity
from ..capacity.view import FleetView
from ..model.errors import Refused
from ..placement.server_requests import describe_host_and_cells
from ..running.record_edits import run_edit
from ..store import Store, Writer
from ..store.writer import busy_error


def migrate_guests(
    capacity: Capacity, store: Store, view: FleetView, moves: Sequence[Move]
) -> None:
    """Make the migrations that were planned on `view`, all or none. Volumes stay where they are."""
    moves = server_moves(moves)
    change = capacity.migrate(view, [(move.consumer, move.after) for move in moves])
    last_moves, owners = {move.consumer: move for move in moves}, store.owners()
    names = sorted({owners[id].stack for id in last_moves if id in owners})
    stacks = [store.stack(name) for name in names]
    for stack in stacks:
        if stack.running:
            raise busy_error(stack)
    change.apply()
    for stack in stacks:
        # An operation may have begun meanwhile. The guests have been migrated all the same.
        with suppress(Refused):
            run_edit(store, stack, "migrate", partial(_record_new_hosts, last_moves))


def _record_new_hosts(moves: Mapping[str, Move], writer: Writer) -> str:
    """Store the new host and cells of each migrated server of a stack, and return a summary."""
    arrivals = []
    for record in list(writer.records.values()):
        if not record.external and (move := moves.get(record.id or "")):
            record.summary = describe_host_and_cells(move.target, move.after.cells)
            if isinstance(shown := record.attributes.get("show"), dict):
                place = {"host": move.target, "cells": list(move.after.cells)}
                record.attributes = record.attributes | {"show": shown | place}
            writer.put(record)
            arrivals.append(f"{record.path} is now on {record.summary}")
    return "; ".join(arrivals)
