"""The first step of a new stack: a sample or a file, with its environment files."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from os.path import expanduser
from pathlib import Path
from typing import Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from stackview.engine import Inputs, ManifestInputs, Refused, StackviewError

from .. import look
from ..actions import Action, declare
from ..samples import MANIFESTS, TEMPLATES, sample
from ..widgets.drawing import set_title
from ..widgets.paper import Paper
from ..widgets.rows import RowList
from ..wording import safe
from .dialogs import Prompt
from .form import FormPage
from .page import BACK, Page

_SUFFIXES = (".yaml", ".yml", ".json", ".template", ".hot", ".env")
_SHOWN_ENTRIES = 60
_SAMPLES = TEMPLATES | MANIFESTS


def typed_path(text: str) -> Path:
    # Unlike Path's own, this leaves an unknown `~name` as it is.
    return Path(expanduser(text)).absolute()  # noqa: PTH111


@dataclass(frozen=True, slots=True)
class _Entry:
    kind: Literal["sample", "folder", "file"]
    path: Path
    label: str


class SourcePage(Page):
    FILTERS = True
    ACTIONS = declare(
        "source",
        Action("open", "o", "type a path", "Open a file or folder by its path", 2, "open", "PATH"),
        Action("environment", "e", "environment", "Use this file as an environment, or not", 3),
        Action("rehearse", "r", "rehearse", "Assume missing images and flavors exist, or not", 4),
        BACK,
    )

    def __init__(self) -> None:
        super().__init__()
        self._rows = _Entries(self._draw_entry, id="sources", empty="Nothing matches.")
        self._paper = Paper(id="about")
        self._folder = Path.cwd()
        self._entries = [
            _Entry("sample", sample(f"templates/{name}.yaml"), name) for name in TEMPLATES
        ] + [_Entry("sample", sample(f"manifests/{name}.yaml"), name) for name in MANIFESTS]
        self._environments: list[Path] = []
        self._rehearse = False

    def compose_body(self) -> ComposeResult:
        with Container(id="body"):
            yield from (self._rows, self._paper)

    def on_mount(self) -> None:
        self.filter_changed()
        self.ask(lambda: _listing(self._folder), lambda found: self._show(self._folder, found))

    def _show(self, folder: Path, found: list[_Entry]) -> None:
        self._folder = folder
        self._entries = self._entries[: len(_SAMPLES)] + found
        self.filter_changed()

    def filter_changed(self) -> None:
        wanted = self.filter_text.lower()
        self._rows.set_rows([entry for entry in self._entries if wanted in entry.label.lower()])
        options = [f"-e {path.name}" for path in self._environments]
        options += ["rehearsing"] * self._rehearse + [f"/{self.filter_text}"] * bool(wanted)
        title = f"New stack from a sample, or a file in {self._folder.name or '/'}"
        set_title(self._rows, title, Text("  ".join(options), "warn"))

    def _draw_entry(self, entry: _Entry, width: int) -> Text:
        if entry.kind == "sample":
            label = look.column(entry.label, 16, "bold")
            return Text.assemble(("sample ", "accent"), label, (_SAMPLES[entry.label][1], "muted"))
        if entry.path in self._environments:
            return Text.assemble(("env    ", "warn"), safe(entry.label))
        return Text(f"       {safe(entry.label)}", "muted" if entry.kind == "folder" else "")

    def _inputs(self, template: Path) -> Inputs:
        return Inputs(template, tuple(self._environments), rehearse=self._rehearse)

    def on_row_list_highlighted(self) -> None:
        if entry := self._rows.selected:
            inputs = self._inputs(entry.path)
            set_title(self._paper, entry.label)
            self.ask(lambda: list(self._about(entry, inputs)), self._paper.show, lane="about")
        self.update_footer()

    def _about(self, entry: _Entry, inputs: Inputs) -> Iterator[Text]:
        """A user's file is not shown as it is, since it may hold secrets."""
        if entry.kind == "folder":
            yield Text("A folder. Enter opens it.", "muted")
            return
        manifest = ManifestInputs(entry.path) if self.engine.is_manifest(entry.path) else None
        try:
            form = self.engine.form(manifest or replace(inputs, environments=()))
        except StackviewError as error:
            other = "It is not a template that can be used. If it is an environment, press e."
            yield Text("It is a manifest with a fault." if manifest else other)
            yield from (Text(), Text(safe(error, lines=True), "muted"))
            return
        plain = "A manifest of tasks." if manifest else "It has no description."
        yield Text(" ".join(safe(form.description).split()) or plain)
        if entry.kind == "sample":
            lines = entry.path.read_text(encoding="utf-8").splitlines()
            comment = "\n".join(line[2:] for line in takewhile(lambda t: t[:1] == "#", lines))
            yield Text()
            yield Text(comment if "\n " in comment else comment.replace("\n", " "), "muted")
        if form.fields:
            yield from look.heading("Variables" if manifest else "Parameters")
        for field in form.fields[:_SHOWN_ENTRIES]:
            value = "(required)" if field.required else "******" if field.hidden else field.value
            yield Text.assemble((f"{safe(field.name)}: ", "accent"), safe(value))

    def on_row_list_chosen(self) -> None:
        if entry := self._rows.selected:
            if entry.kind == "sample":
                name = _SAMPLES[entry.label][0]
                self.app.push_screen(FormPage(self._inputs(entry.path), suggestion=name))
            else:
                self.action_open(str(entry.path))

    def action_open(self, typed: str) -> None:
        def opened(found: list[_Entry] | None) -> None:
            if found is None:
                self.app.push_screen(FormPage(self._inputs(path)))
            else:
                self.set_filter("")
                self._show(path.resolve(), found)
                self._rows.move_to(len(_SAMPLES))

        if typed:
            path = typed_path(typed)
            self.ask(lambda: _listing(path.resolve()) if path.is_dir() else None, opened)
        else:
            prompt = Prompt("Open", "The path of a template, a manifest or a folder:")
            self.app.push_screen(prompt, lambda text: self.action_open(text) if text else None)

    def can_environment(self) -> bool:
        return bool(self._rows.selected and self._rows.selected.kind == "file")

    def action_environment(self) -> None:
        assert self._rows.selected
        path, used = self._rows.selected.path, self._environments
        self._environments = [p for p in used if p != path] if path in used else [*used, path]
        self.filter_changed()

    def action_rehearse(self) -> None:
        self._rehearse = not self._rehearse
        self.filter_changed()


class _Entries(RowList[_Entry]):
    ACTIONS = declare("files", Action("choose", "enter", "choose", "Take this one", footer=1))


def _listing(folder: Path) -> list[_Entry]:
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        files = [_Entry("file", p, p.name) for p in paths if p.suffix in _SUFFIXES and p.is_file()]
        folders = [_Entry("folder", p, f"{p.name}/") for p in paths if p.is_dir()]
    except OSError as error:
        raise Refused(f"{folder} cannot be listed: {error.strerror}") from None
    return [_Entry("folder", folder.parent, "../"), *files, *folders]
