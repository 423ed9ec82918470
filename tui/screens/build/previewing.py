"""The way from Build to a preview: choose a stack, then fill in its parameters."""

from dataclasses import replace
from functools import partial

from ...actions import Action, declare
from ...background import JobRunner
from ...samples import suggested_name
from ...wording import clean
from ..dialogs import Option, Pick
from ..form import FormPage
from .context import EditContext
from .file_sync import FileSync
from .target_stacks import TargetStack, list_targets


class PreviewActions:
    """Opens the parameter form for the text in the editor, for a new stack or an existing one."""

    ACTIONS = declare(
        "build",
        Action("preview", "p", "preview", "Fill in the parameters, and preview", 3, "preview"),
        Action("preview_as", "P", "preview as", "Preview for another stack", 13, "preview-as"),
    )

    def __init__(self, jobs: JobRunner, context: EditContext, sync: FileSync) -> None:
        self._app, self._jobs, self._context, self._sync = jobs.app, jobs, context, sync
        self.enabled = False
        # What was typed in the form, kept for the next preview. The key is None for a new stack.
        self.typed_values: dict[str | None, dict[str, str]] = {}

    def can_preview(self) -> bool:
        return self._context.kind != "environment"

    def can_preview_as(self) -> bool:
        return self.can_preview() and self._context.stack is not None

    def action_preview(self) -> None:
        stack = self._context.stack
        if stack is None:
            self.action_preview_as()
        elif self._context.is_nested:
            # Only the root template can be given as text, so a nested one must be saved first.
            inputs = replace(self._context.inputs, template=stack.root, existing=True)
            self._sync.confirm_leaving(partial(self._app.push_screen, FormPage(inputs, stack.name)))
        else:
            self._open_form(stack.name, existing=stack.root is not None)

    def action_preview_as(self) -> None:
        engine, path, text = self._app.engine, self._sync.file.path, self._sync.text

        def pick(found: list[TargetStack]) -> None:
            options = [
                Option(t, f"Update {clean(t.name)}", "made from this file" * (t.root == path))
                for t in sorted(found, key=lambda one: one.root != path)
            ]
            new = Option(TargetStack("", None), "A new stack")
            options.insert(sum(one.root == path for one in found), new)
            if found:
                Pick(f"Preview {clean(path.name)}", options).open(chosen)
            else:
                chosen(new.value)

        def chosen(target: TargetStack) -> None:
            if target.root == path:
                self._context.stack, self._context.stack_file = target, path
            self._open_form(target.name or None, existing=bool(target.name))

        self._jobs.ask_first(lambda: list_targets(engine, engine.is_manifest(path, text)), pick)

    def _open_form(self, stack: str | None, existing: bool) -> None:
        file, typed = self._sync.file, self.typed_values.setdefault(stack, {})
        inputs = self._context.inputs_for(file.path, self._sync.text, existing)
        unsaved = self._sync.is_edited or file.data is None
        form = partial(FormPage, inputs, stack, suggested_name(file.path), typed=typed)
        self._sync.record_moves_first(
            stack, lambda saved: self._app.push_screen(form(unsaved and not saved))
        )
