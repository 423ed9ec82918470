"""Lets the user choose a sample or a file, and environment files, for a new stack or for Build."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from os.path import isdir
from pathlib import Path
from typing import Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from stackview.engine import Inputs, ManifestInputs, Refused, StackviewError, is_saved_plan

from .. import render
from ..actions import Action, declare, key_hint, no_match_text, shared
from ..background import JobRunner
from ..paths import expand_path
from ..samples import MANIFESTS, TEMPLATES, sample, suggested_name
from ..widgets.drawing import set_title
from ..widgets.row_list import RowList
from ..widgets.text_viewer import TextViewer
from ..wording import clean
from .dialogs import Prompt
from .form import FormPage
from .page import BACK, Page
from .saved_plan import open_plan_or

_SUFFIXES = (".yaml", ".yml", ".json", ".template", ".hot", ".env", ".plan")
_SHOWN_ENTRIES = 60
_SAMPLES = TEMPLATES | MANIFESTS


@dataclass(frozen=True, slots=True)
class _Entry:
    kind: Literal["sample", "blank", "recent", "folder", "file"]
    path: Path
    label: str


class SourcePage(Page):
    """The first step of creating a stack: choose its file, and go on to the form."""

    FILTERS = True
    ACTIONS = declare("source", BACK)

    def __init__(self) -> None:
        super().__init__()
        self._picker = FilePicker(
            self.jobs, self._chosen, self.set_filter, self.update_footer, "body"
        )

    def compose_body(self) -> ComposeResult:
        yield self._picker

    def filter_changed(self) -> None:
        self._picker.apply_filter(self.filter_text)

    def _chosen(self, inputs: Inputs) -> None:
        suggestion = suggested_name(Path(inputs.template or ""))
        self.app.push_screen(FormPage(inputs, suggestion=suggestion))


class FilePicker(Container):
    """A list of samples, files and folders, beside a description of the selected one.

    `chosen` is called with the inputs that the user picked. With `to_edit`, the user's files come
    first, and a blank template is offered, whose inputs have no `template`. `set_filter` changes
    the page's filter, and `moved` is called when the selection changes.
    """

    ACTIONS = declare(
        "source",
        Action("open", "o", "open", "Open a file or folder by its path", 2, "open", "PATH"),
        Action("environment", "e", "environment", "Use this file as an environment, or not", 3),
        Action("rehearse", "r", "rehearse", "Assume missing images and flavors exist", 4),
    )

    def __init__(
        self,
        jobs: JobRunner,
        chosen: Callable[[Inputs], object],
        set_filter: Callable[[str], None],
        moved: Callable[[], None],
        id: str,
        to_edit: bool = False,
    ) -> None:
        self._jobs, self._chosen, self._to_edit = jobs, chosen, to_edit
        self._set_filter, self._moved, self._filter_text = set_filter, moved, ""
        self.rows = _Entries(self._draw_entry, id="sources", empty=no_match_text())
        self._viewer = TextViewer(id="about")
        super().__init__(self.rows, self._viewer, id=id)
        self._folder = Path.cwd()
        self._samples = [
            _Entry("sample", sample(f"templates/{name}.yaml"), name) for name in TEMPLATES
        ] + [_Entry("sample", sample(f"manifests/{name}.yaml"), name) for name in MANIFESTS]
        self._listed: list[_Entry] | None = None
        self._recent: list[_Entry] = []
        self._environments: list[Path] = []
        self._rehearse = False

    def reload(self) -> None:
        """List the current folder again, in the background."""

        def failed(error: Exception) -> None:
            self._show(folder, [_Entry("folder", folder.parent, "../")])
            self._jobs.app.show_error(error)

        folder = self._folder
        if not self._to_edit:
            self.apply_filter()
        self._jobs.ask_first(lambda: _listing(folder), partial(self._show, folder), failed)

    on_mount = reload

    def add_recent(self, file: Path) -> None:
        entry = _Entry("recent", file, render.short_file(str(file)))
        self._recent = [entry, *(other for other in self._recent if other != entry)][:5]

    def _show(self, folder: Path, found: list[_Entry]) -> None:
        self._folder, self._listed = folder, found
        self.apply_filter()

    def _entries(self) -> list[_Entry]:
        listed = self._listed or []
        if not self._to_edit:
            return self._samples + listed
        files = [entry for entry in listed if entry.kind == "file"]
        recent = [entry for entry in self._recent if entry.path.parent != self._folder]
        folders = [entry for entry in listed if entry.kind == "folder"]
        return [*files, *recent, _Entry("blank", Path(), "blank"), *self._samples, *folders]

    def apply_filter(self, text: str | None = None) -> None:
        """Show the entries that match `text`, or else the last filter, and update the title."""
        words = self._filter_text = self._filter_text if text is None else text
        self.rows.set_rows([e for e in self._entries() if words.lower() in e.label.lower()])
        options = [f"environment {path.name}" for path in self._environments]
        options += ["rehearsing"] * self._rehearse + [f"/{words}"] * bool(words)
        title = "Edit a file in {}, or a sample"
        title = title if self._to_edit else "New stack from a sample, or a file in {}"
        title = title.format(self._folder.name or "/")
        set_title(self.rows, title, Text("  ".join(options), "warn"))

    def _draw_entry(self, entry: _Entry, width: int) -> Text:
        if entry.kind in ("sample", "blank"):
            label = render.column(entry.label, 16, "bold")
            kind = "sample " if entry.kind == "sample" else "new    "
            about = _SAMPLES[entry.label][1] if entry.kind == "sample" else "an empty template"
            return Text.assemble((kind, "accent"), label, (about, "muted"))
        if entry.path in self._environments:
            return Text.assemble(("env    ", "warn"), clean(entry.label))
        if entry.kind == "recent":
            return Text.assemble(("recent ", "muted"), clean(entry.label))
        return Text(f"       {clean(entry.label)}", "muted" if entry.kind == "folder" else "")

    def _inputs(self, template: Path | None) -> Inputs:
        return Inputs(template, tuple(self._environments), rehearse=self._rehearse)

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        event.stop()
        if entry := self.rows.selected:
            inputs = self._inputs(entry.path)
            set_title(self._viewer, entry.label)
            about = self._about(entry, inputs)  # The generator runs on the thread.
            self._jobs.ask(partial(list, about), partial(self._show_about, entry), queue="about")
        else:
            set_title(self._viewer, "")
            self._viewer.show(())
        self._moved()

    def _show_about(self, entry: _Entry, lines: list[Text]) -> None:
        if entry == self.rows.selected:
            self._viewer.show(lines)

    def _about(self, entry: _Entry, inputs: Inputs) -> Iterator[Text]:
        """Yield a description of an entry.

        A file's own text is not shown, as it may hold secrets.
        """
        engine = self._jobs.app.engine
        if entry.kind == "folder":
            yield Text(f"A folder; {key_hint('pane.choose')} opens it.", "muted")
            return
        if entry.kind == "blank":
            yield Text("A template with nothing in it. Saving it asks for a name.")
            return
        if is_saved_plan(entry.path):
            yield Text(f"A saved plan; {key_hint('pane.choose')} opens it for review.")
            return
        manifest = ManifestInputs(entry.path) if engine.is_manifest(entry.path) else None
        try:
            form = engine.form(manifest or replace(inputs, environments=()))
        except StackviewError as error:
            other = "It is not a template that can be used. If it is an environment, press "
            other += f"{key_hint('source.environment')}."
            yield Text("It is a manifest that has an error." if manifest else other)
            yield from (Text(), Text(clean(error, lines=True), "muted"))
            return
        plain = "A manifest of tasks." if manifest else "It has no description."
        yield Text(" ".join(clean(form.description).split()) or plain)
        if entry.kind == "sample":
            lines = entry.path.read_text(encoding="utf-8").splitlines()
            comment = "\n".join(line[2:] for line in takewhile(lambda t: t[:1] == "#", lines))
            yield Text()
            yield Text(comment if "\n " in comment else comment.replace("\n", " "), "muted")
        if form.fields:
            yield from render.heading("Variables" if manifest else "Parameters")
        for field in form.fields[:_SHOWN_ENTRIES]:
            value = "(required)" if field.required else "******" if field.hidden else field.value
            yield Text.assemble((f"{clean(field.name)}: ", "accent"), clean(value))

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        entry: _Entry = event.key
        if entry.kind == "folder":
            self.action_open(str(entry.path))
        elif entry.kind == "file":
            self._open_file(entry.path)
        else:
            self._chosen(self._inputs(None if entry.kind == "blank" else entry.path))

    def _open_file(self, path: Path) -> None:
        open_plan_or(self._jobs, path, partial(self._chosen, self._inputs(path)))

    def action_open(self, typed: str) -> None:
        def opened(found: list[_Entry] | None) -> None:
            if found is None:
                self._open_file(path)
            else:
                self._set_filter("")
                self._show(path.resolve(), found)
                self.rows.move_to(0 if self._to_edit else len(_SAMPLES))

        if typed:
            path = expand_path(typed)
            # Unlike Path.is_dir, isdir never raises. Reading the file will say what is wrong.
            self._jobs.ask_first(lambda: _listing(path.resolve()) if isdir(path) else None, opened)  # noqa: PTH112
        else:
            prompt = Prompt("Open", "The path of a template, a manifest, a saved plan or a folder:")
            prompt.open(lambda text: self.action_open(text) if text else None)

    def can_environment(self) -> bool:
        return bool(self.rows.selected and self.rows.selected.kind == "file")

    def action_environment(self) -> None:
        assert self.rows.selected
        path, used = self.rows.selected.path, self._environments
        self._environments = [p for p in used if p != path] if path in used else [*used, path]
        self.apply_filter()

    def action_rehearse(self) -> None:
        self._rehearse = not self._rehearse
        self.apply_filter()


class _Entries(RowList[_Entry]):
    ACTIONS = (replace(shared("choose", "Take this one", footer=1), label="choose"),)


def _listing(folder: Path) -> list[_Entry]:
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        files = [_Entry("file", p, p.name) for p in paths if p.suffix in _SUFFIXES and p.is_file()]
        folders = [_Entry("folder", p, f"{p.name}/") for p in paths if p.is_dir()]
    except OSError as error:
        raise Refused(f"{folder} cannot be listed: {error.strerror}") from None
    return [_Entry("folder", folder.parent, "../"), *files, *folders]
