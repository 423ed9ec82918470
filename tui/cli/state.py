"""`stackview state`: the commands that back up, restore and copy the whole state."""

from pathlib import Path
from typing import Any

import click

from ..wording import count
from .options import FILE, ignored_yes_option, open_engine, yes_option
from .output import print_line, print_result, warn
from .prompts import confirm


@click.group()
def state() -> None:
    """Back up, restore or copy the state, or make the key of a shared one."""


def _describe_size(result: Any) -> str:
    return f"{count(result.stacks, 'stack')} and {count(result.events, 'event')}"


def _report(result: Any, as_json: bool, where: str, *lines: str) -> None:
    """Print the result of a backup, restore or copy, and warn of operations that had not ended.

    `where`, such as "in the copy", tells the user where those show as interrupted.
    """
    warn(
        f"an operation on {name} had not ended: {where} it shows as interrupted, until `retry`"
        for name in result.interrupted
    )
    print_result(as_json, result, filter(None, lines))


@state.command()
@click.argument("file", type=FILE)
@ignored_yes_option
def keygen(file: Path, as_json: bool) -> None:
    """Write a new key to FILE, for the secrets of a state on PostgreSQL."""
    open_engine().state.make_key(file)
    done = f"Wrote a new key to {file}. Name it with STACKVIEW_KEY_FILE or `key_file:`."
    advice = "Keep a copy: without it, the stacks of a shared state can only be watched."
    print_result(as_json, {"key_file": str(file.absolute())}, [done, advice])


@state.command()
@click.argument("addresses", nargs=-1, required=True, metavar="[SOURCE] DESTINATION")
@yes_option
def copy(addresses: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Copy everything into an empty state. Each address is a postgresql:// URL or a folder.

    SOURCE is the state in use, unless it is given. It is left as it is.
    """
    if len(addresses) > 2:
        raise click.UsageError("give a destination, or a source and a destination")

    def ask(pending: Any) -> None:
        if not yes:
            print_line(f"{_describe_size(pending)} are in {pending.source}.", err=True)
            confirm(f"Copy them and the local cloud to {pending.destination}?")

    source = addresses[0] if len(addresses) == 2 else None
    result = open_engine().state.copy(addresses[-1], source, ask)
    done = f"Copied {_describe_size(result)} to {result.destination}."
    advice = "Name it with --state, STACKVIEW_STATE or `state:`, and use only one of the two."
    _report(result, as_json, "in the copy", done, advice)


@state.command()
@click.argument("file", type=FILE)
@yes_option
def backup(file: Path, yes: bool, as_json: bool) -> None:
    """Write one moment of the state to FILE, even while it is in use.

    The file holds secrets. Those of a shared state stay encrypted with its key.
    """
    if file.is_file() and not yes:
        confirm(f"Overwrite {file}?")
    result = open_engine().state.backup(file)
    _report(result, as_json, "in the backup", f"Backed up {_describe_size(result)} to {file}.")


@state.command()
@click.argument("file", type=FILE)
@yes_option
def restore(file: Path, yes: bool, as_json: bool) -> None:
    """Put the backup in FILE in the place of the state. What it replaces is kept in a file.

    The local cloud goes back with it. A real cloud does not: `check` finds what has drifted.
    """

    def ask(pending: Any) -> None:
        if not yes:
            print_line(f"{_describe_size(pending)} are in {file}.", err=True)
            print_line("What was made on a real cloud since will belong to no stack.", err=True)
            confirm(f"Replace all that is in {pending.destination}?")

    result = open_engine().state.restore(file, ask)
    done = f"Restored {_describe_size(result)} to {result.destination}."
    kept = f"What was there is kept in {result.replaced}." if result.replaced else ""
    _report(result, as_json, "now", done, kept)
