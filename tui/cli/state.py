"""`stackview state`: the commands that back up, restore and copy the whole state."""

from pathlib import Path
from typing import Any

import click

from stackview.engine import counted

from .options import FILE, ignored_yes_option, open_engine, yes_option
from .output import print_line, print_result, warn
from .prompts import confirm


@click.group()
def state() -> None:
    """Back up, restore or copy the state, which is stackview's database of stacks.

    It is the file state.db in $STACKVIEW_HOME, unless --state, STACKVIEW_STATE or `state` in
    config.yaml names another folder or a postgresql:// URL.
    """


def _describe_size(result: Any) -> str:
    return f"{counted(result.stacks, 'stack')} and {counted(result.events, 'event')}"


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
    """Write a new key for a state on PostgreSQL.

    The key encrypts templates, parameters and outputs. Whoever has it can change every stack, and
    without it they can only be watched. A lost key cannot be recovered, so keep a copy.

    \b
    stackview state keygen team.key
    """
    open_engine().state.make_key(file)
    done = f"Wrote a new key to {file}. Name it with STACKVIEW_KEY_FILE or `key_file:`."
    advice = "Keep a copy: without it, the stacks of a shared state can only be watched."
    print_result(as_json, {"key_file": str(file.absolute())}, [done, advice])


@state.command()
@click.argument("addresses", nargs=-1, required=True, metavar="[SOURCE] DESTINATION")
@yes_option
def copy(addresses: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Copy the whole state to an empty folder or database.

    Each address is a postgresql:// URL or a folder. SOURCE is by default the state in use, and is
    not changed. Use only one of the two afterwards, since both own the same objects. It is refused
    while an operation runs or is queued.

    To change the key of a shared state, copy it to a folder, and from there with the new key to an
    empty database.

    \b
    stackview state copy postgresql://ops@db.example.org/stackview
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
    """Back up the state to a file.

    It works while operations run. The file holds the stacks' secrets, and only you can read it.
    Those of a state on PostgreSQL stay encrypted, so restoring them needs its key.

    \b
    stackview state backup monday.db
    """
    if file.is_file() and not yes:
        confirm(f"Overwrite {file}?")
    result = open_engine().state.backup(file)
    _report(result, as_json, "in the backup", f"Backed up {_describe_size(result)} to {file}.")


@state.command()
@click.argument("file", type=FILE)
@yes_option
def restore(file: Path, yes: bool, as_json: bool) -> None:
    """Replace the state with a backup.

    The present state is first saved as replaced-TIME.db, which holds secrets too. Restore that file
    to undo this. It is refused while an operation runs or is queued.

    The local cloud goes back with the state, but a real cloud does not. There, what was made since
    the backup belongs to no stack, and `stackview check` finds what has changed.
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
