"""A list of moves as CSV, or as a shell script of `openstack server migrate` commands."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from shlex import quote

from ..capacity.report import csv_text
from ..model.errors import blank_unprintable
from .moves import Batch, Move

_COLUMNS = ("step", "consumer", "name", "from", "to", "cells", "memory_mb", "cold", "unknown")
# 2.56 is the first microversion in which a cold migration takes a host.
_MIGRATE = "openstack server migrate --os-compute-api-version 2.56 --wait"
_PARTIAL = "These migrations do not empty every host: some guests found no place."
_SCRIPT_START = """\
#!/bin/sh
# Migrations that stackview planned. Run this as an admin, with OS_CLOUD set.
# Each depends on those before it, so the script stops at the first that fails.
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


def moves_as_csv(moves: Sequence[Move], batches: Sequence[Batch] = ()) -> str:
    """Return a row for each move. Text that starts like a formula gets a leading `'`.

    If the moves are in `batches`, a last column has each one's batch.
    """
    numbers = _batch_numbers(batches)
    rows = (
        (
            *(step, move.consumer, move.name, move.source, move.target),
            *(" ".join(map(str, move.after.cells)), move.memory, move.cold),
            "; ".join(move.after.unknown),
            *([numbers[id(move)]] if batches else ()),
        )
        for step, move in enumerate(moves, 1)
    )
    return csv_text((*_COLUMNS, "batch") if batches else _COLUMNS, rows)


def moves_as_script(
    moves: Sequence[Move], batches: Sequence[Batch] = (), *, partial: bool = False
) -> str:
    """Return a POSIX shell script that makes the moves one by one. Every name in it is quoted.

    If the moves are in `batches`, it waits for the operator between them. If they are `partial`,
    and so leave some guests where they are, it ends by saying so, with the status 1.
    """
    numbers, lines = _batch_numbers(batches), defaultdict[int, list[str]](list)
    listed = set(map(id, moves))
    for step, move in enumerate(moves, 1):
        lines[numbers.get(id(move), 0)] += _commands(move, step, len(moves))
    for number, batch in enumerate(batches, 1):
        hosts = f"Batch {number} of {len(batches)} can be maintained: {', '.join(batch.hosts)}"
        lines[number] += ("", _print(hosts))
        if volumes := sum(id(move) not in listed for move in batch.moves):
            lines[number].append(_print(f"But first migrate their volumes: {volumes} in all."))
        lines[number] += _wait_for_operator(number) if number < len(batches) else ()
    if partial:
        lines[len(batches)] += ("", f"{_print(_PARTIAL)} >&2", "exit 1")
    return _SCRIPT_START + "".join(f"{line}\n" for at in sorted(lines) for line in lines[at])


def _batch_numbers(batches: Sequence[Batch]) -> dict[int, int]:
    """Return each move's batch by the move's `id`, as two batches may have equal moves."""
    return {id(move): number for number, batch in enumerate(batches, 1) for move in batch.moves}


def _wait_for_operator(batch: int) -> Iterator[str]:
    """Yield commands that wait for a batch's own words, so that no key pressed earlier counts."""
    words = f"done {batch}"
    yield "answer="
    yield f'until [ "$answer" = {quote(words)} ]; do'
    yield "    " + _print(f'Type "{words}" once these hosts can take guests again.')
    yield "    read -r answer"
    yield "done"


def _print(text: str) -> str:
    return "printf '%s\\n' " + quote(blank_unprintable(text))


def _commands(move: Move, step: int, steps: int) -> Iterator[str]:
    server, host = quote(move.consumer), quote(move.service_host or move.target)
    title = f"{step} of {steps}: {move.name} from {move.source} to {move.target}"
    title += f"; cold, as {move.cold}" if move.cold else ""
    title += "".join(f"; unknown: {why}" for why in move.after.unknown)
    yield ""
    yield _print(title)
    yield f"{_MIGRATE}{'' if move.cold else ' --live-migration'} --host={host} -- {server}"
    if move.cold:
        yield f"openstack server migration confirm -- {server}"
    yield f"arrived {server} {quote(move.target)}"
