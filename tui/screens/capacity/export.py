"""Exporting the usage report from the Capacity page to a file."""

from datetime import datetime
from functools import partial
from pathlib import Path

from stackview.engine import Refused, write_atomically

from ..dialogs import Confirm, Prompt
from ..page import Page
from .display import FleetDisplay


def export(page: Page, display: FleetDisplay, name: str) -> None:
    """Save the providers that pass the filter to the file `name`, in the order on screen.

    It asks for a name if `name` is empty, and before it overwrites a file.
    """
    options = display.options

    def write(name: str, replace: bool) -> Path:
        form = Path(name).suffix.lower().removeprefix(".")
        if form not in ("csv", "json"):
            raise Refused(f"'{name}' must end in .csv or .json")
        text = display.view.export(form, options.sort, options.text)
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
        page.shell.show_toast(f"Exported to {file}")

    def failed(name: str, error: Exception) -> None:
        if isinstance(error, FileExistsError):
            question = Confirm("Overwrite?", f"{name} exists already.", "warn")
            question.open(lambda yes: save(name if yes else "", replace=True))
        else:
            page.shell.show_error(error, "It was not exported")

    if name:
        save(name)
        return
    scope = f"the providers that match '{options.text}'" if options.text else "every provider"
    text = f"A record for each inventory of {scope}. End the name in .csv or .json."
    suggested = f"capacity-{datetime.now().astimezone():%Y-%m-%d-%H%M}.csv"
    Prompt("Export", text, value=suggested).open(save)
