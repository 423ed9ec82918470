"""Keeps what an edit does outside the text, its new files and its moves, in step with undo."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from os.path import commonprefix
from pathlib import Path

from textual.widgets.text_area import Edit, EditHistory

from stackview.engine import TemplateEdit

from ...background import JobRunner

Move = tuple[str, str]


@dataclass(eq=False)
class _EffectStep:
    """One step of the undo history that has effects. Without an `edit`, the file was read again."""

    change: Edit
    edit: TemplateEdit | None = None
    # The stack that the moves are for, and the file that it was made from.
    stack: str = ""
    file: Path | None = None
    # The steps that the text had when it was last saved, if the file was read again.
    restores: "list[_EffectStep]" = field(default_factory=list)
    is_undone: bool = False


class EditEffects:
    """Writes and removes the edits' new files, and records their moves when the text is saved.

    So a stack's records always agree with the file on disk, even if the text is then discarded.
    """

    def __init__(self, jobs: JobRunner, history: EditHistory) -> None:
        self._jobs, self._history = jobs, history
        self.clear()

    def clear(self) -> None:
        """Forget all steps, because another file was opened."""
        self._steps: list[_EffectStep] = []
        self._saved: list[_EffectStep] = []
        # Where the text was last saved, and the steps that it had when saved under earlier names.
        self._saved_to: Path | None = None
        self._saved_elsewhere: list[_EffectStep] = []
        self._recorded: list[_EffectStep] = []
        self._written: list[_EffectStep] = []

    def add(self, edit: TemplateEdit, stack: str | None, file: Path) -> None:
        """Tie an edit, whose files are written already, to the latest step of the undo history."""
        if edit.files or edit.moves:
            self._steps.append(
                _EffectStep(self._history.undo_stack[-1][0], edit, stack or "", file)
            )
            self._written.append(self._steps[-1])

    def add_reload(self) -> None:
        """Note that the latest step of the undo history brought back the saved text."""
        if self._steps:
            self._steps.append(_EffectStep(self._history.undo_stack[-1][0], restores=self._saved))

    def _in_force(self) -> list[_EffectStep]:
        """List the steps that the text has now."""
        if not self._steps:
            return []
        done, undone = (
            {id(batch[0]) for batch in batches}
            for batches in (self._history.undo_stack, self._history.redo_stack)
        )
        found: list[_EffectStep] = []
        for step in self._steps:
            # A step that the history has dropped stays as it was.
            if id(step.change) in done or id(step.change) in undone:
                step.is_undone = id(step.change) in undone
            if not step.is_undone:
                found = [*found, step] if step.edit else [*step.restores]
        return found

    def sync_files(self) -> None:
        """Remove the files of edits that were undone, and write those of edits that were redone.

        A file stays for as long as the saved text names it, and for good if it has been changed.
        """
        self._keep_files(self._in_force(), lambda: None)

    def discard_files(self, then: Callable[[], object]) -> None:
        """Remove the files that only unsaved edits name, and call `then`."""
        self._keep_files([], then)

    def _keep_files(self, steps: list[_EffectStep], then: Callable[[], object]) -> None:
        wanted = list(dict.fromkeys([*self._saved_elsewhere, *self._saved, *steps]))
        removed = [s.edit for s in self._written if s not in wanted and s.edit and s.edit.files]
        added = [s.edit for s in wanted if s not in self._written and s.edit and s.edit.files]
        self._written, engine = wanted, self._jobs.app.engine

        def work() -> None:
            for edit in removed:
                engine.editing.remove_files(edit)
            for edit in added:
                engine.editing.write_files(edit)

        if removed or added:
            self._jobs.ask_first(work, lambda _: then())
        else:
            then()

    def pending_moves(self) -> dict[str, list[Move]]:
        """Return, by stack, the moves that would bring its records in line with the text."""
        steps, stacks = self._in_force(), {step.stack for step in self._steps}
        return {s: moves for s in stacks if (moves := _moves_between(self._recorded, steps, s))}

    def begin_save(self, path: Path | None) -> Callable[[Callable[[], object]], None]:
        """Return the function to call once the present text is saved, with what is to follow.

        It records the moves that were made in the file at `path`, or all of them if that is None.
        """
        return partial(self._finish_save, self._steps, self._in_force(), path)

    def _finish_save(
        self,
        steps: list[_EffectStep],
        saved: list[_EffectStep],
        path: Path | None,
        then: Callable[[], object],
    ) -> None:
        stacks = {step.stack for step in steps if path in (None, step.file)}
        if steps is not self._steps:
            then()
            return
        if path and path != self._saved_to:
            self._saved_elsewhere += self._saved
            self._saved_to = path
        self._saved = saved
        moved = [stack for stack in stacks if _moves_between(self._recorded, saved, stack)]
        self.sync_files()
        self._record(moved, saved, then)

    def _record(
        self, stacks: list[str], saved: list[_EffectStep], then: Callable[[], object]
    ) -> None:
        if not stacks:
            then()
            return
        app, stack = self._jobs.app, stacks[0]
        moves = _moves_between(self._recorded, saved, stack)

        def recorded(_: None) -> None:
            self._recorded = [step for step in self._recorded if step.stack != stack]
            self._recorded += [step for step in saved if step.stack == stack]
            app.show_toast(f"Recorded the new names in the stack {stack}.")
            self._record(stacks[1:], saved, then)

        def failed(error: Exception) -> None:
            app.show_error(error, f"Saved, but {stack} keeps the old names")

        record = partial(app.engine.editing.record_moves, stack, moves)
        self._jobs.ask_first(record, recorded, failed)


def _moves_between(before: list[_EffectStep], after: list[_EffectStep], stack: str) -> list[Move]:
    """List the moves that take back the steps which only `before` has, and then make the new."""
    old, new = (
        [move for step in steps if step.edit and step.stack == stack for move in step.edit.moves]
        for steps in (before, after)
    )
    same = len(commonprefix([old, new]))  # noqa: RUF071
    return [*((second, first) for first, second in reversed(old[same:])), *new[same:]]
