"""Checks the text in the editor as a template, a manifest or an environment, as it is typed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rich.text import Text

from stackview.engine import Engine, Inputs, ManifestInputs, Problem, Refused, Sketch

from ... import crash
from ...background import JobRunner
from ...debouncer import Debouncer
from ..remedies import name_keys
from .context import EditContext, FileKind
from .file_sync import FileSync
from .panes import EditorProblem, list_problems, summarize_problems
from .verdict import LiveVerdict
from .workspace import Workspace

_PAUSE_SECONDS = 0.25
_NOT_VALID = "Fix the errors to see what would change."
_ENVIRONMENT_SECTIONS = {"parameters", "parameter_defaults", "resource_registry", "event_sinks"}
_ENVIRONMENT_SECTIONS |= {"parameter_merge_strategies", "encrypted_param_names"}


@dataclass
class LiveCheck:
    """Checks the text in the background, and shows its graph, its problems and its verdict."""

    jobs: JobRunner
    context: EditContext
    sync: FileSync
    workspace: Workspace
    # What was last typed in the parameter form, by stack.
    typed_values: Mapping[str | None, Mapping[str, str]]
    summary_changed: Callable[[], None]

    def __post_init__(self) -> None:
        self._pause = Debouncer(self.workspace, self.run)
        pane, self._found = self.workspace.verdict, list[EditorProblem]()
        self._verdict = LiveVerdict(self.jobs, pane, self.typed_values, self._add_obstacles)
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
        self._verdict.withdraw()
        self._pause.trigger_after(self._pause_seconds)

    @property
    def _pause_seconds(self) -> float:
        return _PAUSE_SECONDS * (1 + min(self.workspace.area.document.line_count / 3_000, 4))

    def run(self) -> None:
        """Check the text now. The result is dropped if the text changes meanwhile."""
        app, context, sync = self.jobs.app, self.context, self.sync
        if not sync.is_open:
            return
        path, stack, nested = sync.file.path, context.stack_name, context.is_nested
        inputs = context.inputs_for(path, sync.text, existing=stack is not None)
        self._verdict.withdraw()

        def checked(result: tuple[FileKind, Sketch]) -> None:
            if (sync.file.path, sync.text) == (path, inputs.text):
                context.kind, sketch = result
                found = list_problems(sketch, path)
                noun = "task" if context.kind == "manifest" else "resource"
                self.workspace.graph.show(sketch, found, noun)
                unchecked = context.kind == "environment" and not found
                note = Text("an environment: checked with its template", "muted")
                self._show(found, note if unchecked else summarize_problems(found))
                self._help_with(inputs, sketch)
                self.workspace.follow_cursor()
                app.show_new_warnings()

        def failed(error: Exception) -> None:
            # The error is listed as a problem, since a dialog would come up again with every key.
            problem = EditorProblem(Problem(crash.format_error(error)), is_error=True, here=False)
            self._show([problem], Text("not checked", "bad"))
            self._verdict.withdraw(_NOT_VALID)

        check = partial(validate_text, app.engine, inputs, stack, nested or bool(context.trail))
        self.jobs.ask(check, checked, failed=failed, queue="check")

    def _help_with(self, inputs: Inputs, sketch: Sketch) -> None:
        """Set up completion for a text that has just been checked, and ask for its verdict."""
        context, stack = self.context, self.context.stack_name
        is_template = context.kind == "template"
        self.workspace.area.set_source(replace(inputs, text=None) if is_template else None, stack)
        if not is_template:
            self._verdict.withdraw("Only a template gets a verdict as you type.")
        elif sketch.errors:
            self._verdict.withdraw(_NOT_VALID)
        elif context.is_nested or context.trail:
            self._verdict.withdraw("This is a nested template. Only its top one gets a verdict.")
        elif stack in self.sync.effects.pending_moves() and not self.jobs.app.engine.read_only:
            self._verdict.withdraw("Save first, to record the move.")
        else:
            self._verdict.start(inputs, stack, self._pause_seconds)

    def _add_obstacles(self, obstacles: tuple[Problem, ...]) -> None:
        where = " in the preview"
        worded = [replace(p, message=name_keys(p.message, p.remedies, where)) for p in obstacles]
        listed = [*list_problems(Sketch(worded, []), self.sync.file.path), *self._found]
        if listed != self.workspace.problems.found:
            self.workspace.show_problems(listed)

    def _show(self, found: list[EditorProblem], summary: Text) -> None:
        self.summary, self.awaits_first_result, self._found = summary, False, found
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
