"""Checks the text in the editor as a template, a manifest or an environment, as it is typed."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rich.text import Text

from stackview.engine import Engine, Inputs, ManifestInputs, Problem, Refused, Sketch

from ... import crash
from ...background import JobRunner
from ...debouncer import Debouncer
from .context import EditContext, FileKind
from .file_sync import FileSync
from .panes import EditorProblem, list_problems, summarize_problems
from .workspace import Workspace

_PAUSE_SECONDS = 0.25
_ENVIRONMENT_SECTIONS = {"parameters", "parameter_defaults", "resource_registry", "event_sinks"}
_ENVIRONMENT_SECTIONS |= {"parameter_merge_strategies", "encrypted_param_names"}


@dataclass
class LiveCheck:
    """Checks the text in the background, and shows its graph and problems in the workspace."""

    jobs: JobRunner
    context: EditContext
    sync: FileSync
    workspace: Workspace
    summary_changed: Callable[[], None]

    def __post_init__(self) -> None:
        self._pause = Debouncer(self.workspace, self.run)
        # The result in a few words, such as `✖ 2 errors`.
        self.summary = Text()
        self.awaits_first_result = False

    def reset(self) -> None:
        """Forget the last result, because another file was opened."""
        self.context.kind = "template"
        self.workspace.graph.clear()
        self._show([], Text("checking…", "muted"))
        self.awaits_first_result = True

    def run_after_pause(self) -> None:
        """Check the text once typing pauses. A long text waits longer, as its check slows keys."""
        lines = self.workspace.area.document.line_count
        self._pause.trigger_after(_PAUSE_SECONDS * (1 + min(lines / 3_000, 4)))

    def run(self) -> None:
        """Check the text now. The result is dropped if the text changes meanwhile."""
        app, context, sync = self.jobs.app, self.context, self.sync
        if not sync.is_open:
            return
        path, stack, nested = sync.file.path, context.stack_name, context.is_nested
        inputs = context.inputs_for(path, sync.text, existing=stack is not None)

        def checked(result: tuple[FileKind, Sketch]) -> None:
            if (sync.file.path, sync.text) == (path, inputs.text):
                context.kind, sketch = result
                found = list_problems(sketch, path)
                noun = "task" if context.kind == "manifest" else "resource"
                self.workspace.graph.show(sketch, found, noun)
                unchecked = context.kind == "environment" and not found
                note = Text("an environment: checked with its template", "muted")
                self._show(found, note if unchecked else summarize_problems(found))
                self.workspace.follow_cursor()
                app.show_new_warnings()

        def failed(error: Exception) -> None:
            # The error is listed as a problem, since a dialog would come up again with every key.
            problem = EditorProblem(Problem(crash.format_error(error)), is_error=True, here=False)
            self._show([problem], Text("not checked", "bad"))

        check = partial(validate_text, app.engine, inputs, stack, nested or bool(context.trail))
        self.jobs.ask(check, checked, failed=failed, queue="check")

    def _show(self, found: list[EditorProblem], summary: Text) -> None:
        self.summary, self.awaits_first_result = summary, False
        self.workspace.show_problems(found)
        self.summary_changed()


def validate_text(
    engine: Engine, inputs: Inputs, stack: str | None, nested: bool
) -> tuple[FileKind, Sketch]:
    """Return what kind of file `inputs.text` is, and its graph and problems.

    `nested` means that the stack and the environments belong to a template around this one. If
    they do not suit this one, it is checked without them.
    """
    path, text = Path(inputs.template or ""), inputs.text or ""
    if engine.is_manifest(path, text):
        given = ManifestInputs(path, variable_files=inputs.environments, text=text)
        return "manifest", engine.sketch(given)
    alone = Inputs(path, text=text)
    sections = set(re.findall(r"^(\w+):", text, re.MULTILINE))
    if sections and sections <= _ENVIRONMENT_SECTIONS:
        errors = engine.sketch(alone).errors
        return "environment", Sketch([e for e in errors if e.code != "no-template-version"], [])
    try:
        sketch = engine.sketch(inputs, stack)
    except Refused:  # The stack is gone, or has no template yet.
        sketch = engine.sketch(replace(inputs, existing=False))
    return "template", engine.sketch(alone) if nested and sketch.parts is None else sketch
