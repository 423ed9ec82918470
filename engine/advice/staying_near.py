"""Noticing that moves take guests out of their zones and aggregates, and keeping them in."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from ..capacity.view import FleetView
from ..model.errors import join_names
from ..placement import Fleet
from .evacuator import server_moves
from .moves import Move
from .places import HostSet, host_sets

_MOST_NAMED = 8


def places_left(fleet: Fleet, moves: Iterable[Move]) -> list[HostSet]:
    """Return the aggregates and zones out of which these moves take a server."""
    routes, left = {(move.source, move.target) for move in server_moves(moves)}, []
    for place in host_sets(fleet):
        if place.kind != "host":
            inside = frozenset(place.hosts)
            if any(source in inside and target not in inside for source, target in routes):
                left.append(place)
    return left


def leaving_notes(places: Sequence[HostSet]) -> tuple[str, ...]:
    """Return a note that guests leave these places, unless there are none."""
    names = join_names([place.label for place in places], _MOST_NAMED)
    return (f"some guests leave the {names}",) if places else ()


def held_to_zones(view: FleetView, drained: Container[str] = ()) -> FleetView:
    """Return the view as if each guest had asked for its zone, unless all of that is `drained`."""
    hosts, held = view.fleet.layout.hosts, {}
    remaining = {tree.zone for host, tree in hosts.items() if host not in drained}
    for id, info in view.consumers.items():
        tree = hosts.get(view.fleet.location(id)[0] or "")
        if tree and tree.zone in remaining and info.guest and info.guest.zone is None:
            held[id] = replace(info, guest=replace(info.guest, zone=tree.zone))
    return replace(view, consumers={**view.consumers, **held})
