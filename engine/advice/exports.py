"""A list of moves as CSV, or as a shell script of `openstack server migrate` commands."""

from collections.abc import Iterator, Sequence
from shlex import quote

from ..capacity.report import csv_text
from .moves import Move

_COLUMNS = ("step", "consumer", "name", "from", "to", "cells", "memory_mb", "cold", "unknown")
# 2.56 is the first microversion in which a cold migration takes a host.
_MIGRATE = "openstack server migrate --os-compute-api-version 2.56 --wait"
_SCRIPT_START = """\
#!/bin/sh
# Migrations that stackview planned. Run this as an admin, with OS_CLOUD set.
# Each move counts on those before it, so the script stops at the first that fails.
set -eu

# Wait until a server's old host is free, and check that it is on the new one.
# A migration that Nova refuses leaves the server active, which --wait takes for success.
arrived() {
    tries=0
    while openstack server migration list --server="$1" -f value -c Status | head -n 1 |
        grep -Eqx 'accepted|queued|preparing|running|(pre-|post-)?migrating|finished|confirming'
    do
        tries=$((tries + 1))
        if [ "$tries" -gt 100 ]; then
            printf 'The migration of %s has not ended.\\n' "$1" >&2
            exit 1
        fi
        sleep 3
    done
    host=$(openstack server show -f value -c OS-EXT-SRV-ATTR:hypervisor_hostname -- "$1")
    if [ "$host" != "$2" ]; then
        printf '%s is on %s, not on %s.\\n' "$1" "$host" "$2" >&2
        exit 1
    fi
}
"""


def moves_as_csv(moves: Sequence[Move]) -> str:
    """Return a row for each move. Text that starts like a formula gets a leading `'`."""
    rows = (
        (
            *(step, move.consumer, move.name, move.source, move.target),
            *(" ".join(map(str, move.after.cells)), move.memory, move.cold),
            "; ".join(move.after.unknown),
        )
        for step, move in enumerate(moves, 1)
    )
    return csv_text(_COLUMNS, rows)


def moves_as_script(moves: Sequence[Move]) -> str:
    """Return a POSIX shell script that makes the moves one by one. Every name in it is quoted."""
    lines = (line for at, move in enumerate(moves, 1) for line in _commands(move, at, len(moves)))
    return _SCRIPT_START + "".join(f"{line}\n" for line in lines)


def _commands(move: Move, step: int, steps: int) -> Iterator[str]:
    server, host = quote(move.consumer), quote(move.service_host or move.target)
    title = f"{step} of {steps}: {move.name} from {move.source} to {move.target}"
    title += f"; cold, as {move.cold}" if move.cold else ""
    title += "".join(f"; unknown: {why}" for why in move.after.unknown)
    yield ""
    yield "printf '%s\\n' " + quote("".join(c if c.isprintable() else " " for c in title))
    yield f"{_MIGRATE}{'' if move.cold else ' --live-migration'} --host={host} -- {server}"
    if move.cold:
        yield f"openstack server migration confirm -- {server}"
    yield f"arrived {server} {quote(move.target)}"
