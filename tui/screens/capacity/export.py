"""Saving the usage report, or a plan's moves, from the Capacity page to a file."""

# The planner is imported on first use of `engine.NAME`, and not when the page opens.
from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from stackview import engine
from stackview.engine import Refused, write_atomically

from ..dialogs import Confirm, Prompt
from ..page import Page
from .display import FleetDisplay

if TYPE_CHECKING:
    from stackview.engine import Batch, Move


def export(page: Page, display: FleetDisplay, name: str) -> None:
    """Save the providers that pass the filter to the file `name`, in the order on screen."""
    options = display.options
    scope = f"the providers that match '{options.text}'" if options.text else "every provider"
    text = f"A record for each inventory of {scope}. End the name in .csv or .json."
    forms = {
        f".{form}": partial(display.view.export, form, options.sort, options.text)
        for form in ("csv", "json")
    }
    _save(page, name, "Export", "capacity", text, forms)


def save_moves(
    page: Page, moves: Sequence[Move], batches: Sequence[Batch], name: str, is_partial: bool
) -> None:
    """Save the moves of servers to the file `name`, as CSV or as a shell script."""
    servers = engine.server_moves(moves)
    text = "End the name in .csv for a table, or in .sh for a script that makes the migrations."
    text += " Volumes are left out." * (len(servers) < len(moves))
    text += " These migrations do not empty every host." * is_partial
    forms = {
        ".csv": partial(engine.moves_as_csv, servers, batches),
        ".sh": partial(engine.moves_as_script, servers, batches, partial=is_partial),
    }
    _save(page, name, "Save migrations", "migrations", text, forms)


def _save(
    page: Page,
    name: str,
    title: str,
    stem: str,
    question: str,
    forms: Mapping[str, Callable[[], str]],
) -> None:
    """Write a file with the text that `forms` gives for its suffix.

    It asks for a name if `name` is empty, and before it overwrites a file.
    """

    def write(name: str, replace: bool) -> Path:
        if (form := forms.get(Path(name).suffix.lower())) is None:
            raise Refused(f"'{name}' must end in {' or '.join(forms)}")
        text = form()
        try:
            file = Path(name).expanduser().absolute()
            write_atomically(file, text, replace=replace)
        except FileExistsError:
            raise
        except (OSError, RuntimeError, ValueError) as error:
            raise Refused(f"cannot write {name}: {getattr(error, 'strerror', error)}") from None
        return file

    def save(name: str, replace: bool = False) -> None:
        if name:
            page.ask(partial(write, name, replace), show_saved, failed=partial(failed, name))

    def show_saved(file: Path) -> None:
        page.shell.show_toast(f"Saved to {file}")

    def failed(name: str, error: Exception) -> None:
        if isinstance(error, FileExistsError):
            question = Confirm("Overwrite?", f"{name} exists already.", "warn")
            question.open(lambda yes: save(name if yes else "", replace=True))
        else:
            page.shell.show_error(error, "It was not saved")

    if name:
        save(name)
        return
    suggested = f"{stem}-{datetime.now().astimezone():%Y-%m-%d-%H%M}.csv"
    Prompt(title, question, value=suggested).open(save)
