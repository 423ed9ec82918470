"""Asking where a report should go, and writing it there."""

from datetime import datetime
from functools import partial
from pathlib import Path

from stackview.engine import Refused, write_atomically

from ..dialogs import Confirm, Prompt
from ..page import Page
from .display import FleetDisplay


def export(page: Page, picture: FleetDisplay, name: str) -> None:
    """Of the providers that pass the filter, in the order that is on screen."""
    wishes = picture.options

    def write(name: str, replace: bool) -> Path:
        form = Path(name).suffix.lower().removeprefix(".")
        if form not in ("csv", "json"):
            raise Refused(f"'{name}' must end in .csv or .json")
        text = picture.view.export(form, wishes.sort, wishes.text)
        try:
            file = Path(name).expanduser().absolute()
            write_atomically(file, text, replace=replace)
        except FileExistsError:
            raise
        except (OSError, RuntimeError, ValueError) as error:
            raise Refused(f"cannot write {name}: {getattr(error, 'strerror', error)}") from None
        return file

    def save(name: str | None, replace: bool = False) -> None:
        if name:
            page.ask(partial(write, name, replace), written, failed=partial(failed, name))

    def written(file: Path) -> None:
        page.shell.show_toast(f"Exported to {file}")

    def failed(name: str, error: Exception) -> None:
        if isinstance(error, FileExistsError):
            question = Confirm("Overwrite?", f"{name} exists already.", "warn")
            page.app.push_screen(question, lambda yes: save(name if yes else None, True))
        else:
            page.shell.show_error(error, "It was not exported")

    if name:
        save(name)
        return
    scope = f"the providers that match '{wishes.text}'" if wishes.text else "every provider"
    text = f"A record for each inventory of {scope}. End the name in .csv or .json."
    suggested = f"capacity-{datetime.now().astimezone():%Y-%m-%d-%H%M}.csv"
    page.app.push_screen(Prompt("Export", text, value=suggested), save)
