"""Runs the engine's edits on the editor's text: asks their questions, and puts the result in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from rich.text import Text

from stackview.engine import EditQuestion, Engine, TemplateDraft, TemplateEdit, ValueChoice

from ...actions import key_hint
from ...background import JobRunner
from ...wording import clean
from ..dialogs import Confirm
from .context import EditContext
from .file_sync import FileSync
from .pickers import RankedPick, choice_option
from .target_stacks import list_targets
from .workspace import Workspace

_Result = TypeVar("_Result")
Answers = Mapping[str, str]
MakeEdit = Callable[[TemplateDraft, Answers], TemplateEdit]
_REFUSED = "Nothing was changed"


@dataclass(frozen=True)
class EditRequest:
    """An edit that the user has asked for. `title` heads its questions."""

    title: str
    make: MakeEdit
    # Whether the edit depends on what is deployed.
    needs_stack: bool = False
    # Called with the edit once the text has it.
    then: Callable[[TemplateEdit], object] = lambda _: None
    # Called in place of the usual dialog if the engine refuses.
    refused: Callable[[Exception], object] | None = None


@dataclass(eq=False)
class Drafts:
    """Opens drafts of the editor's text in the background, and applies the edits made on them."""

    jobs: JobRunner
    context: EditContext
    sync: FileSync
    workspace: Workspace
    # Called after the text was changed.
    edited: Callable[[], None]
    # The stacks that were made from a file, under the file and the state's change token.
    _made_from: dict[tuple[Path, object], list[str]] = field(default_factory=dict)

    def read(
        self,
        work: Callable[[TemplateDraft], _Result],
        then: Callable[[_Result], object],
        failed: Callable[[Exception], object] | None = None,
        *,
        queue: str | None = None,
    ) -> None:
        """Run `work` on a draft in the background. Keys wait for it unless it has a `queue`."""
        open_draft = self._opener(needs_stack=True)
        if queue:
            self.jobs.ask(lambda: work(open_draft()[0]), then, failed=failed, queue=queue)
        else:
            self.jobs.ask_first(lambda: work(open_draft()[0]), then, failed)

    def reopen(self, edit: TemplateEdit) -> TemplateDraft:
        """Return a draft of an edit's result. This blocks."""
        inputs = self.context.inputs_for(self.sync.file.path, edit.text, existing=False)
        return self.jobs.app.engine.editing.open(inputs)

    def with_selected(self, then: Callable[[str], object]) -> None:
        """Call `then` with the resource that is selected in the focused pane, if there is one."""
        panes = self.workspace
        selected, row = panes.graph.selected, panes.area.row
        if panes.form.rows.has_focus and panes.form.rows.resource:
            then(panes.form.rows.resource.name)
        elif selected and panes.graph.has_focus:
            then(selected)
        elif selected:
            # The graph may not have followed the latest typing yet.
            self.read(lambda draft: draft.resource_at(row) or selected, then)

    def _opener(self, needs_stack: bool) -> Callable[[], tuple[TemplateDraft, str | None]]:
        """Return a blocking function that opens a draft of the text, and names its stack."""
        engine, path, named = self.jobs.app.engine, self.sync.file.path, self.context.stack
        inputs = self.context.inputs_for(path, self.sync.text, bool(named and named.root))
        pending = self.sync.effects.pending_moves()

        def open_draft() -> tuple[TemplateDraft, str | None]:
            stack = named.name if named else None
            if needs_stack and not named and len(found := self._stacks_of(engine, path)) == 1:
                stack = found[0]
            return engine.editing.open(inputs, stack, pending.get(stack or "", ())), stack

        return open_draft

    def _stacks_of(self, engine: Engine, path: Path) -> list[str]:
        key, known = (path, engine.change_token()), self._made_from
        if key not in known:
            targets = list_targets(engine, manifests=False)
            self._made_from = known = {key: [one.name for one in targets if one.root == path]}
        return known[key]

    def other_stacks(self) -> list[str]:
        """List the stacks that were made from the file, but that the last edit was not made for."""
        found = [name for names in self._made_from.values() for name in names]
        named = self.context.stack_name
        return [name for name in found if name != named] if named or len(found) > 1 else []

    def edit(self, request: EditRequest, answers: Answers | None = None, seen: object = ()) -> None:
        """Make an edit, after asking its open questions. `seen` are the warnings shown so far."""
        open_draft, given = self._opener(request.needs_stack), answers or {}
        engine, path = self.jobs.app.engine, self.sync.file.path

        def work() -> tuple[TemplateEdit, str | None]:
            draft, stack = open_draft()
            if request.needs_stack:
                self._stacks_of(engine, path)
            return request.make(draft, given), stack

        def made(result: tuple[TemplateEdit, str | None]) -> None:
            edit, stack = result
            unanswered = (q for q in edit.questions if q.is_open and q.key not in given)
            apply = partial(self._write_files, request, edit, stack)
            if question := next(unanswered, None):
                self._ask(request, given, question, edit)
            elif edit.files and self.sync.file.needs_name:
                why = "This adds a file beside the template, so the template is saved first. "
                self.sync.save_as(partial(self.edit, request, given, seen), why)
            elif edit.breaks and edit.breaks != seen:
                lines = [Text(f"! {clean(line)}") for line in edit.breaks]
                Confirm(f"{clean(request.title)}?", lines, "warn").open(lambda _: apply())
            else:
                apply()

        self.jobs.ask_first(work, made, request.refused or self._show_refusal)

    def _show_refusal(self, error: Exception | str) -> None:
        self.jobs.app.show_error(error, _REFUSED)

    def _ask(
        self, request: EditRequest, answers: Answers, question: EditQuestion, edit: TemplateEdit
    ) -> None:
        shown = edit.breaks[:5]

        def chosen(choice: ValueChoice) -> None:
            self.edit(request, {**answers, question.key: choice.id}, shown)

        lines = [question.prompt]
        lines += [f"! {line}" for line in shown]
        lines += [f"and {len(edit.breaks) - len(shown)} more"] * (shown != edit.breaks)
        options = list(map(choice_option, question.choices))
        text, tone = "\n".join(map(clean, lines)), "warn" if shown else "accent"
        RankedPick(request.title, options, text, tone).open(chosen)

    def _write_files(self, request: EditRequest, edit: TemplateEdit, stack: str | None) -> None:
        apply = partial(self._apply, request, edit, stack)
        if edit.files and edit.before == self.sync.text:
            write = partial(self.jobs.app.engine.editing.write_files, edit)
            self.jobs.ask_first(write, lambda _: apply(), self._show_refusal)
        else:
            apply()

    def _apply(self, request: EditRequest, edit: TemplateEdit, stack: str | None) -> None:
        if edit.before != self.sync.text:
            self._show_refusal("The text has changed meanwhile. Try again.")
            return
        area = self.workspace.area
        if edit.text != edit.before:
            area.replace_as_one_edit(*edit.replacement())
            self.sync.was_given_secret |= edit.private
            self.sync.effects.add(edit, stack, self.sync.file.path)
        area.go_to(edit.row)
        notes = [*edit.notes, *(f"Wrote {file.name}." for file in edit.files)]
        if edit.moves and self.jobs.app.engine.read_only:
            notes.insert(0, f"With --read-only, {stack} keeps the old names.")
        elif edit.moves:
            notes.insert(0, f"Saving ({key_hint('file.save')}) records the move in {stack}.")
        self.workspace.show_note(" ".join(notes))
        self.edited()
        request.then(edit)
