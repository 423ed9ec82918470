"""The half of Build that keeps the text and its file in step, and loses no edit of either."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from rich.text import Text
from textual.widgets import Input, TextArea

from stackview.engine import Refused

from ... import render
from ...actions import Action, declare
from ...paths import expand_path, normalize_path
from ...samples import is_sample
from ...wording import clean
from ..dialogs import Confirm, Notice, Option, Pick, Prompt
from ..page import Page
from . import files
from .editor import Editor
from .external_editor import editor_command, run_editor
from .files import ChangedOnDisk, TextFile

_Then = Callable[[], object]
_WATCH_SECONDS = 0.5


def _nothing() -> None:
    pass


class Keeping(Page):
    ACTIONS = declare(
        "file",
        Action("save", "ctrl+s", "save", "Save, or save under another name", 4, "w", "[FILE]"),
        Action("save_as", "S", "save as", "Save under another name", None, "save-as", "[FILE]"),
        Action("save_and_quit", "", "save and quit", "Save, then quit", command="wq"),
        Action("outside", "e", "$EDITOR", "Edit it in $VISUAL or $EDITOR", 12, "editor"),
        Action("changes", "equals_sign", "diff", "Show the unsaved edits", None, "diff"),
        Action("reload", "", "reload", "Drop the edits; undo brings them back", command="reload"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.editor = Editor()
        self.area = self.editor.area
        self.file: TextFile | None = None
        # What is on disk, if it came there while the text had edits of its own.
        self._theirs: TextFile | None = None
        self._asked_about: TextFile | None = None
        # Why the file cannot be read any more.
        self._lost = ""
        self._stamp: object = None
        self._given_up: str | None = None
        self._saving = False

    def on_mount(self) -> None:
        self._earlier_hook = self.shell.before_closing
        self.shell.before_closing = self.when_kept
        self._watcher = self.set_interval(_WATCH_SECONDS, self._watch_disk)

    def on_unmount(self) -> None:
        self.shell.before_closing = self._earlier_hook

    def on_screen_suspend(self) -> None:
        self._watcher.pause()

    def on_screen_resume(self) -> None:
        self._watcher.resume()
        self._watch_disk()

    def file_changed(self) -> None:
        """It was saved, read again or lost."""

    @property
    def editing(self) -> bool:
        return self.file is not None

    @property
    def edited(self) -> bool:
        return self.file is not None and self.area.content != self.file.text

    @property
    def standing(self) -> Text:
        """How the text stands to its file."""
        assert self.file
        if self._theirs:
            return Text("unsaved, and changed on disk", "bad")
        if self._lost:
            return Text(self._lost, "bad")
        if self.edited:
            return Text("unsaved", "warn")
        return Text("new" if self.file.data is None else "", "muted")

    def adopt(self, file: TextFile) -> None:
        self.file, self._theirs, self._lost, self._stamp = file, None, "", None
        self._given_up = None

    def when_kept(self, then: _Then) -> None:
        """Go on once the edits are saved or given up."""
        if not self.file or not self.edited or self.area.content == self._given_up:
            then()
            return

        def answered(how: Literal["save", "drop", "stay"] | None) -> None:
            if how == "save":
                self.save(then)
            elif how == "drop":
                self._given_up = self.area.content
                then()

        options: list[Option[Literal["save", "drop", "stay"]]] = [
            Option("save", "Save them"),
            Option("drop", "Discard them"),
            Option("stay", "Go back"),
        ]
        text = f"{clean(self.file.path.name)} has edits that are not saved."
        self.app.push_screen(Pick("Unsaved edits", options, text, "warn"), answered)

    # Saving

    def can_save(self) -> bool:
        return self.editing

    can_save_as = can_save_and_quit = can_save

    def action_save(self, typed: str) -> None:
        if typed:
            self.action_save_as(typed)
        else:
            self.save()

    def action_save_and_quit(self) -> None:
        self.save(partial(self.app.call_later, self.shell.action_quit))

    def save(self, then: _Then = _nothing) -> None:
        assert self.file
        if self.file.needs_name:
            self.action_save_as("", then)
        else:
            self._write(self.file.path, then)

    def action_save_as(self, typed: str, then: _Then = _nothing) -> None:
        assert self.file
        if typed:
            self._write(normalize_path(expand_path(typed)), then)
            return
        path = self.file.path
        value = path.name if self.file.needs_name else str(path)
        text = "A sample is saved as a copy. " * is_sample(path) + "The path of the new file:"
        prompt = Prompt("Save as", text, value=value)
        self.app.push_screen(prompt, lambda name: self.action_save_as(name, then) if name else None)

    def _write(self, path: Path, then: _Then, overwrite: bool = False) -> None:
        file, text = self.file, self.area.content
        assert file
        if self._saving:
            # The last save must be known, or it would pass for somebody else's edit.
            self.set_timer(0.05, partial(self._write, path, then, overwrite))
            return

        def written(new: TextFile) -> None:
            self._saving = False
            if self.file is file:
                if self.area.content == text:
                    self.area.replace_text(new.text)
                self.adopt(new)
                self.file_changed()
            self.shell.show_toast(f"Saved {render.short_file(str(path))}")
            if then is not _nothing:
                self.when_kept(then)  # More may have been typed meanwhile.

        def failed(error: Exception) -> None:
            self._saving = False
            if not isinstance(error, ChangedOnDisk):
                self.shell.show_error(error, "It was not saved")
            elif path == file.path and not file.needs_name:
                self.ask(partial(files.read, path), partial(self._ask_whose, then=then))
            else:
                question = Confirm("Overwrite it?", f"{clean(error)}.", "warn")
                self.app.push_screen(
                    question, lambda yes: self._write(path, then, True) if yes else None
                )

        write = files.write_sample if is_sample(file.path) else files.write
        self._saving = True
        self.ask(partial(write, file, text, path, overwrite=overwrite), written, failed=failed)

    # Following the disk

    def _watch_disk(self) -> None:
        file, known = self.file, self._stamp
        if file is None or file.needs_name or self._saving:
            return

        def look_at_it() -> tuple[object, TextFile | str | None]:
            if (stamp := files.fingerprint(file.path)) is None:
                return None, "deleted on disk"
            try:
                return stamp, None if stamp == known else files.read(file.path)
            except Refused:
                return stamp, "cannot be read on disk"

        def seen(found: tuple[object, TextFile | str | None]) -> None:
            if self.file is file and not self._saving:
                self._stamp = found[0]
                self._heed(file, found[1])

        self.ask(look_at_it, seen, queue="disk")

    def _heed(self, file: TextFile, found: TextFile | str | None) -> None:
        before = self._theirs, self._lost
        if isinstance(found, str):
            self._theirs, self._lost = None, found
        elif found and found.data == file.data:
            self._theirs, self._lost = None, ""
        elif found and (not self.edited or found.text == self.area.content):
            self._take(found)
            self.shell.show_toast(f"{file.path.name} changed on disk, and was read again.")
        elif found:
            self._theirs, self._lost = found, ""
        if before != (self._theirs, self._lost):
            self.file_changed()
        # A question that came up in the middle of a word would take the rest of it as an answer.
        free = self.is_active and not isinstance(self.focused, Input | TextArea)
        if self._theirs and self._theirs != self._asked_about and free:
            self._ask_whose(self._theirs)

    def _take(self, file: TextFile) -> None:
        self.adopt(file)
        self.area.replace_text(file.text)
        self.file_changed()

    def _ask_whose(self, theirs: TextFile, then: _Then = _nothing) -> None:
        assert self.file
        self._theirs = self._asked_about = theirs
        self.file_changed()

        def answered(how: str | None) -> None:
            if how == "compare":
                notice = self._differences("From the file on disk to your text", theirs.text)
                self.app.push_screen(notice, lambda _: self._ask_whose(theirs, then))
            elif how == "theirs":
                self._take(theirs)
            elif how == "mine":
                # Only what was asked about is overwritten, not a change that has come since.
                self.adopt(theirs)
                self._write(theirs.path, then)
            elif how == "copy":
                self.action_save_as("", then)

        options = [
            Option("later", "Keep editing", "the file stays as it is"),
            Option("compare", "Compare the two"),
            Option("theirs", "Load the file", "undo brings your text back"),
            Option("mine", "Overwrite the file with my text"),
            Option("copy", "Save my text under another name"),
        ]
        text = f"{clean(theirs.path.name)} has changed on disk, and your edits are not saved."
        self.app.push_screen(Pick("Changed on disk", options, text, "warn"), answered)

    def _differences(self, title: str, old: str) -> Notice:
        lines = list(render.text_diff(old, self.area.content))
        return Notice(title, lines or [Text("The same text.", "muted")])

    def can_changes(self) -> bool:
        return self.editing and self.edited

    def action_changes(self) -> None:
        assert self.file
        self.app.push_screen(self._differences("Unsaved edits", (self._theirs or self.file).text))

    def can_reload(self) -> bool:
        return bool(self.editing and self.file and self.file.data is not None)

    def action_reload(self) -> None:
        file = self.file
        assert file
        read = partial(files.read, file.path)
        self.ask(read, lambda new: self._take(new) if self.file is file else None)

    # The user's own editor

    can_outside = can_save

    def action_outside(self) -> None:
        assert self.file
        try:
            command = editor_command()
        except Refused as error:
            self.shell.show_error(error)
            return
        edit = partial(self._edit_outside, command)
        if self.file.needs_name:
            self.save(edit)
        elif self.edited:
            question = Confirm("Save first?", "The editor reads the file, not the unsaved text.")
            self.app.push_screen(question, lambda yes: self.save(edit) if yes else None)
        else:
            edit()

    def _edit_outside(self, command: list[str]) -> None:
        assert self.file
        try:
            status = run_editor(self.app, command, self.file.path, self.area.row + 1)
        except Refused as error:
            self.shell.show_error(error)
            return
        if status:
            self.shell.show_toast(f"{Path(command[0]).name} ended with status {status}.", "warning")
        self._watch_disk()
        self.file_changed()
