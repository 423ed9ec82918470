"""`Engine.editing`: opens drafts, and writes and records what their edits ask for."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from ..language.files import DecodedText, decode_file, read_bytes
from ..manifests.secret_detection import holds_secret
from ..model.atomic_write import write_atomically
from ..model.errors import NotFound, Refused
from ..model.inputs import Inputs
from ..model.sketch import Sketch
from ..model.views import Stack
from ..sources import Sources
from .blueprints import list_blueprints
from .cloud_choices import CloudChoiceCache, CloudChoices
from .completion import Completer
from .draft import TemplateDraft
from .template_view import TemplateView
from .type_index import TypeIndex
from .views import Blueprint, TemplateEdit


class StackAccess(Protocol):
    """The part of the Engine that editing calls."""

    def show(self, name: str) -> Stack: ...

    def sketch(self, inputs: Inputs, stack: str | None = None) -> Sketch: ...

    def move(self, name: str, resource: str, destination: str) -> None: ...


@dataclass(frozen=True)
class Editing:
    """Builds templates by edits that leave every other line as it is. Every method blocks."""

    _sources: Sources
    _stacks: StackAccess
    _choices: CloudChoiceCache

    def open(
        self, inputs: Inputs, stack: str | None = None, moves: Iterable[tuple[str, str]] = ()
    ) -> TemplateDraft:
        """Return a draft of `inputs.text`, or else of the file, which may be empty or missing.

        `stack` is the stack that was made from it, if any, and `moves` are those of earlier edits
        that are yet to be recorded. Raises `Refused` if the text is no template.
        """
        file = Path(inputs.template or "template.yaml").expanduser().absolute()
        text = _read(file).text if inputs.text is None else inputs.text
        open_catalog = partial(self._sources.type_catalog, inputs.environments)
        types = TypeIndex(self._sources.types(), open_catalog, file.parent)
        view = TemplateView(text, types, str(inputs.template or ""))
        return TemplateDraft(
            *(text, view, file),
            lambda headroom: self.cloud_choices(stack, headroom=headroom),
            partial(self._deployed, stack),
            lambda: self._stacks.sketch(replace(inputs, template=file, text=view.text), stack),
            tuple(moves),
            [Path(environment).expanduser() for environment in inputs.environments],
        )

    def completer(self, inputs: Inputs, stack: str | None = None) -> Completer:
        """Return the completion for a file. It offers the names that `cloud_choices` last read."""
        folder = Path(inputs.template or "template.yaml").expanduser().absolute().parent
        open_catalog = partial(self._sources.type_catalog, inputs.environments)

        def type_names() -> list[str]:
            with suppress(Refused):  # An environment is broken, which the check reports.
                found = open_catalog("").summaries()
                usable = (one.name for one in found if one.creatable and one.status != "hidden")
                return sorted(usable, key=lambda name: name.startswith("AWS::"))
            return []

        types = TypeIndex(self._sources.types(), open_catalog, folder)
        return Completer(types, type_names, partial(self.cloud_choices, stack, wait=False))

    def _deployed(self, stack: str | None) -> Stack | None:
        with suppress(NotFound):
            return self._stacks.show(stack) if stack else None
        return None

    def cloud_choices(
        self, stack: str | None = None, *, wait: bool = True, headroom: bool = False
    ) -> CloudChoices:
        """Return the flavors, images and so on of a stack's cloud, or else of the current one.

        If the cloud cannot be read, or without `wait`, they are as they were last read. `headroom`
        also counts the servers of each flavor that fit, where the user may read the capacity.
        """
        try:
            return self._choices.read(stack, wait, headroom)
        except Refused as error:
            return CloudChoices(error=str(error))

    def blueprints(self) -> list[Blueprint]:
        """List the built-in blueprints, and those in `blueprints/` of the configuration folder."""
        return list_blueprints(self._sources.config / "blueprints")

    def write_files(self, edit: TemplateEdit) -> None:
        """Write the new files that an edit's text refers to. No file is overwritten."""
        for file, text in edit.files.items():
            if _holds(file, text):
                continue
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                private = edit.private or bool(holds_secret(text))
                write_atomically(file, text, replace=False, private=private)
            except OSError as error:
                raise Refused(f"{file}: cannot write the file: {error.strerror}") from None

    def remove_files(self, edit: TemplateEdit) -> None:
        """Undo `write_files`. A file that has been changed since, or cannot be removed, stays."""
        for file, text in edit.files.items():
            with suppress(OSError):
                if _holds(file, text):
                    file.unlink()

    def save(self, file: Path, edit: TemplateEdit) -> None:
        """Write an edit to its file in one step, in the file's own encoding.

        Raises `Refused` if the file has changed since the draft was opened.
        """
        there, exists = _read(file), file.exists()
        if there.text != edit.before:
            raise Refused(f"{file} has changed on disk, so nothing was written")
        if exists and not file.stat().st_mode & 0o222:
            raise Refused(f"{file}: the file is read-only")
        self.write_files(edit)
        private = edit.private or (bool(holds_secret(edit.text)) and not holds_secret(edit.before))
        try:
            data = there.mark + edit.text.encode(there.encoding)
            write_atomically(file, data, replace=exists, private=private, keep_links=True)
        except OSError as error:
            raise Refused(f"{file}: cannot write the file: {error.strerror}") from None

    def record_moves(self, stack: str, moves: Iterable[tuple[str, str]]) -> None:
        """Record moves in order, skipping any whose resource the stack does not have.

        If one is refused, those before it are taken back.
        """
        with ExitStack() as undo:
            for source, destination in moves:
                deployed = self._deployed(stack)
                if deployed and source in deployed.resources:
                    self._stacks.move(stack, source, destination)
                    undo.callback(self._stacks.move, stack, destination, source)
            undo.pop_all()


def _holds(file: Path, text: str) -> bool:
    with suppress(OSError):
        return file.is_file() and file.read_bytes() == text.encode()
    return False


def _read(file: Path) -> DecodedText:
    return decode_file(read_bytes(file) if file.exists() else b"", str(file))
