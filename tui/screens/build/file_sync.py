"""Keeps the text in the editor and its file in step, without losing an edit of either."""

from collections.abc import Callable
from functools import partial
from operator import call
from pathlib import Path

from rich.text import Text
from textual.widgets import Input, TextArea

from stackview.engine import Refused

from ... import render
from ...actions import Action, declare
from ...background import JobRunner
from ...paths import expand_path, normalize_path
from ...samples import is_sample
from ...wording import clean
from ..dialogs import Confirm, Notice, Option, Pick, Prompt
from . import files
from .edit_effects import EditEffects
from .editor import YamlTextArea
from .external_editor import editor_command, run_editor
from .files import ChangedOnDisk, TextFile

_Callback = Callable[[], object]
_NO_FILE = TextFile(Path(), "")


class FileSync:
    """Saves the editor's text, follows changes on disk, and asks the user when the two conflict.

    `changed` is called when the file was saved, read again, or found to have changed or gone.
    """

    ACTIONS = declare(
        "file",
        Action("save", "ctrl+s", "save", "Save the file", 4, "save", "[FILE]"),
        Action("save_as", "S", "save as", "Save under another name", None, "save-as", "[FILE]"),
        Action("save_and_quit", "", "save and quit", "Save, then quit", command="save-and-quit"),
        Action("outside", "e", "editor", "Edit it in $VISUAL or $EDITOR", 12, "editor"),
        Action("changes", "equals_sign", "diff", "Show the unsaved edits", None, "diff"),
        Action("reload", "", "reload", "Drop the edits; undo brings them back", command="reload"),
    )

    def __init__(self, jobs: JobRunner, area: YamlTextArea, changed: Callable[[], None]) -> None:
        self._app, self._jobs, self._area, self._changed = jobs.app, jobs, area, changed
        self.enabled = self._saving = False
        self.effects = EditEffects(jobs, area.history)
        # Whether an edit has put a secret in the text, so that the file must be saved as private.
        self.was_given_secret = False
        # The disk version that the user was last asked about, so that it is asked about only once.
        self._asked_about: TextFile | None = None
        self._set_file(_NO_FILE)

    def _set_file(self, file: TextFile) -> None:
        # The file as it was last read or written.
        self.file = file
        # The version on disk, if it changed there while the text had unsaved edits.
        self._conflict: TextFile | None = None
        # Why the file can no longer be read, if that is so.
        self._disk_error = ""
        self._fingerprint: object = None
        # The text whose edits the user agreed to discard.
        self._discarded: str | None = None

    def open(self, file: TextFile) -> None:
        """Put another file in the editor. Call `confirm_leaving` first."""
        self._set_file(file)
        self._area.load(file.text)
        self.effects.clear()
        self.was_given_secret = False

    @property
    def is_open(self) -> bool:
        return self.file is not _NO_FILE

    @property
    def text(self) -> str:
        return self._area.content

    @property
    def is_edited(self) -> bool:
        return self.text != self.file.text

    @property
    def status(self) -> Text:
        """A few words for the editor's title, such as `unsaved`. Empty if all is saved."""
        if self._conflict or self._disk_error:
            return Text(self._disk_error or "unsaved, and changed on disk", "bad")
        if self.effects.pending_moves():
            return Text("unsaved, " * self.is_edited + "with a move to record", "warn")
        if self.is_edited:
            return Text("unsaved", "warn")
        return Text("new" if self.file.data is None else "", "muted")

    def confirm_leaving(self, then: _Callback) -> None:
        """Call `then` once there are no unsaved edits, asking the user to save or discard any."""

        def discard() -> None:
            self._discarded = self.text
            self.effects.discard_files(then)

        if self.is_edited and self.text != self._discarded:
            options: list[Option[_Callback]] = [
                Option(partial(self._save, then), "Save them"),
                Option(discard, "Discard them"),
                Option(lambda: None, "Go back"),
            ]
            text = f"{clean(self.file.path.name)} has edits that are not saved."
            Pick("Unsaved edits", options, text, "warn").open(call)
        else:
            then()

    def record_moves_first(self, stack: str | None, then: Callable[[bool], object]) -> None:
        """Offer to save and record a stack's pending moves, and tell `then` if that was done."""
        moves = self.effects.pending_moves().get(stack or "")
        if not moves or self._app.engine.read_only:
            then(False)
            return

        def record() -> None:
            self.effects.begin_save(None)(partial(then, True))

        options: list[Option[_Callback]] = [
            Option(partial(self._save, record), "Save, and record the move"),
            Option(partial(then, False), "Preview without it", "the resource would be made anew"),
        ]
        text = f"{clean(stack)} still has the old name of {clean(moves[0][0])}."
        Pick("A move is not recorded", options, text, "warn").open(call)

    # Saving

    def action_save(self, typed: str) -> None:
        if typed:
            self.action_save_as(typed)
        else:
            self._save()

    def action_save_and_quit(self) -> None:
        self._save(partial(self._app.call_later, self._app.action_quit))

    def _save(self, then: _Callback | None = None) -> None:
        if self.file.needs_name:
            self.save_as(then)
        else:
            self._write(self.file.path, then)

    def action_save_as(self, typed: str, then: _Callback | None = None) -> None:
        if typed:
            self._write(normalize_path(expand_path(typed)), then)
        else:
            self.save_as(then)

    def save_as(self, then: _Callback | None, why: str = "") -> None:
        """Ask for a path, giving `why` as the reason, save the text there, and call `then`."""
        path = self.file.path
        text = why + "A sample is saved as a copy. " * is_sample(path) + "The path of the new file:"
        prompt = Prompt("Save as", text, value=path.name if self.file.needs_name else str(path))
        prompt.open(lambda name: self.action_save_as(name, then) if name else None)

    def _write(self, path: Path, then: _Callback | None, overwrite: bool = False) -> None:
        file, text = self.file, self.text
        if self._saving:
            # Wait for the last save's result, or that save would pass for somebody else's edit.
            self._area.set_timer(0.05, partial(self._write, path, then, overwrite))
            return

        # A copy's moves are not recorded, since the stack still goes with the original.
        record_moves, has_moves = self.effects.begin_save(path), self.effects.pending_moves()

        def recorded() -> None:
            if has_moves:
                self._changed()
            if then:
                self.confirm_leaving(then)  # More may have been typed meanwhile.

        def written(new: TextFile) -> None:
            self._saving = False
            if self.file is file:
                if self.text == text:
                    self._area.replace_text(new.text)
                self._set_file(new)
                self._changed()
            self._app.show_toast(f"Saved {render.short_file(str(path))}")
            record_moves(recorded)

        def failed(error: Exception) -> None:
            self._saving = False
            if not isinstance(error, ChangedOnDisk):
                self._app.show_error(error, "It was not saved")
            elif path == file.path and not (file.needs_name or file.data is None):
                self._jobs.ask(partial(files.read, path), partial(self._resolve, then=then))
            else:
                question = Confirm("Overwrite it?", f"{clean(error)}.", "warn")
                question.open(lambda _: self._write(path, then, overwrite=True))

        save = files.write_sample if is_sample(file.path) else files.write
        self._saving = True
        work = partial(save, file, text, path, overwrite=overwrite, private=self.was_given_secret)
        # Keys wait for what follows the save, or a second save could record the same moves again.
        if then or has_moves:
            self._jobs.ask_first(work, written, failed)
        else:
            self._jobs.ask(work, written, failed=failed)

    # Following the disk

    def poll_disk(self) -> None:
        """Look, in the background, whether the file has changed on disk, and react if it has."""
        file, known = self.file, self._fingerprint

        def read() -> tuple[object, TextFile | str | None]:
            if (fingerprint := files.fingerprint(file.path)) is None:
                return None, "deleted on disk"
            try:
                return fingerprint, None if fingerprint == known else files.read(file.path)
            except Refused:
                return fingerprint, "cannot be read on disk"

        def arrived(found: tuple[object, TextFile | str | None]) -> None:
            if self.file is file and not self._saving:
                self._fingerprint = found[0]
                self._compare_with_disk(found[1])

        if not (file.needs_name or file.data is None or self._saving):
            self._jobs.ask(read, arrived, queue="disk")

    def _compare_with_disk(self, found: TextFile | str | None) -> None:
        """Handle the result of polling the file: reload it, or record a conflict or an error.

        `found` is the version on disk, or the reason why it cannot be read, or None if nothing
        changed.
        """
        before = self._conflict, self._disk_error
        if isinstance(found, str):
            self._conflict, self._disk_error = None, found
        elif found and found.data == self.file.data:
            self._conflict, self._disk_error = None, ""
        elif found and (not self.is_edited or found.text == self.text):
            self._reload(found)
            self._app.show_toast(f"{found.path.name} changed on disk, and was read again.")
        elif found:
            self._conflict, self._disk_error = found, ""
        if before != (self._conflict, self._disk_error):
            self._changed()
        # Do not open the dialog while the user is typing, or the next letters would answer it.
        screen = self._area.screen
        may_ask = screen.is_active and not isinstance(screen.focused, Input | TextArea)
        if self._conflict and self._conflict != self._asked_about and may_ask:
            self._resolve(self._conflict)

    def _reload(self, file: TextFile) -> None:
        self._set_file(file)
        if file.text != self.text:
            self._area.replace_text(file.text)
            self.effects.add_reload()
        self._changed()

    def _resolve(self, theirs: TextFile, then: _Callback | None = None) -> None:
        """Ask whether to keep the editor's text or `theirs`, the version that is on disk."""
        self._conflict = self._asked_about = theirs
        self._disk_error = ""
        self._changed()

        def compare() -> None:
            notice = self._diff_notice("From the file on disk to your text", theirs.text)
            self._app.push_screen(notice, lambda _: self._resolve(theirs, then))

        def overwrite() -> None:
            # Only the version that was asked about is overwritten, not one that has come since.
            self._set_file(theirs)
            self._write(theirs.path, then)

        options: list[Option[_Callback]] = [
            Option(lambda: None, "Keep editing", "the file stays as it is"),
            Option(compare, "Compare the two"),
            Option(partial(self._reload, theirs), "Load the file", "undo brings your text back"),
            Option(overwrite, "Overwrite the file with my text"),
            Option(partial(self.save_as, then), "Save my text under another name"),
        ]
        text = f"{clean(theirs.path.name)} has changed on disk, and your edits are not saved."
        Pick("Changed on disk", options, text, "warn").open(call)

    def _diff_notice(self, title: str, old: str) -> Notice:
        lines = list(render.text_diff(old, self.text))
        return Notice(title, lines or [Text("The same text.", "muted")])

    def can_changes(self) -> bool:
        return self.is_edited

    def action_changes(self) -> None:
        self._diff_notice("Unsaved edits", (self._conflict or self.file).text).open()

    def can_reload(self) -> bool:
        return self.file.data is not None

    def action_reload(self) -> None:
        file = self.file
        read = partial(files.read, file.path)
        self._jobs.ask(read, lambda new: self._reload(new) if self.file is file else None)

    # The user's own editor

    def action_outside(self) -> None:
        try:
            edit = partial(self._run_external_editor, editor_command())
        except Refused as error:
            self._app.show_error(error)
            return
        if self.file.needs_name or self.file.data is None:
            self._save(edit)
        elif self.is_edited:
            question = Confirm("Save first?", "The editor reads the file, not the unsaved text.")
            question.open(lambda _: self._save(edit))
        else:
            edit()

    def _run_external_editor(self, command: list[str]) -> None:
        try:
            status = run_editor(self._app, command, self.file.path, self._area.row + 1)
        except Refused as error:
            self._app.show_error(error)
            return
        if status:
            self._app.show_toast(f"{Path(command[0]).name} ended with status {status}.", "warning")
        self.poll_disk()
        self._changed()
