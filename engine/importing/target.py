"""The stack that an import adds to, with its stored template and the file that is to be written."""

import os
import stat
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..editing.entries import read_data
from ..editing.template_text import TemplateText
from ..language.file_keys import is_url
from ..language.files import decode_file, file_too_large, read_bytes
from ..model import limits
from ..model.definition import Definition
from ..model.errors import Refused
from ..model.inputs import Inputs
from ..model.names import check_stack_name
from ..model.records import Record
from ..model.values import Value
from ..planning.history import StackHistory
from ..store import StackRow, Store, busy_error

_NEW_TEMPLATE = "heat_template_version: 2021-04-16\n"


@dataclass(frozen=True, kw_only=True)
class ImportTarget:
    """A stack, which may be new, and its file.

    The file may hold edits that were never applied. The new resources are therefore added twice:
    to the file, and to the template that the stack has stored.
    """

    name: str
    id: str
    revision: int = 0
    cloud: str
    rehearse: bool = False
    records: Sequence[Record] = field(default=(), repr=False)
    definition: Definition = field(repr=False)
    file: Path
    # None if the file is new.
    content: bytes | None = field(default=None, repr=False)
    # For a new stack: the content of a file that is there already, as after a killed import.
    leftover: bytes | None = field(default=None, repr=False)
    stored: TemplateText
    in_file: TemplateText

    @property
    def taken_names(self) -> set[str]:
        return self._applied_names | self.in_file.names()

    @property
    def _applied_names(self) -> set[str]:
        return self.stored.names() | {record.path.partition("/")[0] for record in self.records}

    @property
    def pending(self) -> dict[str, Value]:
        """The definitions that only the file has, by name. A killed import may have left them."""
        data = read_data(self.in_file.outline.text)
        written = data.get("Resources" if self.in_file.is_cfn else "resources") or {}
        names = self.in_file.names("resources") - self._applied_names
        return {name: written[name] for name in names}

    @property
    def present(self) -> dict[str, Record]:
        """The stack's resources that both texts have, by name."""
        names = self.stored.names("resources") & self.in_file.names("resources")
        current = (r for r in self.records if r.built and r.retired_by is None)
        return {record.path: record for record in current if record.path in names}

    def definition_with(self, resources: Mapping[str, Value]) -> Definition:
        text = self.stored.add_resources(resources).apply(self.stored.outline.text)
        files = self.definition.files | {self.definition.template: text}
        return replace(self.definition, files=files)

    def file_with(self, resources: Mapping[str, Value]) -> tuple[bytes, str]:
        """Return the file's new content, in its own encoding, and the text that it gains."""
        if self.content is not None and not resources:
            return self.content, ""
        old, edit = decode_file(self.content or b"", ""), self.in_file.add_resources(resources)
        text = edit.apply(self.in_file.outline.text)
        if len(content := old.mark + text.encode(old.encoding)) > limits.FILE_BYTES:
            raise file_too_large(str(self.file))
        if not content.startswith(self.leftover or b""):
            raise _exists_already(self.file, self.name)
        return content, text if self.content is None else edit.text.strip("\r\n")


def _exists_already(file: Path, stack: str) -> Refused:
    return Refused(f"{file} exists already, and there is no stack '{stack}'; name a new file")


def new_target(
    name: str, cloud: str, out: Path | None, load: Callable[[Inputs], Definition]
) -> ImportTarget:
    """Return the target for a stack that does not exist yet. Raises `Refused`."""
    check_stack_name(name)
    if out is None:
        raise Refused(f"there is no stack '{name}' yet, so --out must name a file for its template")
    leftover = read_bytes(out) if out.is_file() and not out.is_symlink() else None
    # A file may be there only if nothing is lost with it: the new text must start with its own.
    may_be_ours = leftover is not None and _NEW_TEMPLATE.encode().startswith(
        leftover[: len(_NEW_TEMPLATE)]
    )
    if os.path.lexists(out) and not may_be_ours:
        raise _exists_already(out, name)
    if not out.absolute().parent.is_dir():
        raise Refused(f"{out} cannot be written: there is no folder {out.parent}")
    text = TemplateText(_NEW_TEMPLATE)
    return ImportTarget(
        name=name,
        id=str(uuid.uuid4()),
        cloud=cloud,
        definition=load(Inputs(out, text=_NEW_TEMPLATE)),
        file=out.absolute(),
        leftover=leftover,
        stored=text,
        in_file=text,
    )


def existing_target(store: Store, stack: StackRow, out: Path | None) -> ImportTarget:
    """Return the target for one of stackview's stacks. Raises `Refused`."""
    if stack.running:
        raise busy_error(stack)
    if stack.status.startswith("SUSPEND"):
        raise Refused(f"stack '{stack.name}' is suspended; resume it first")
    is_settled = stack.status.endswith("_COMPLETE") or stack.status.startswith("CHECK")
    if not (is_settled and stack.definition):
        raise Refused(f"stack '{stack.name}' is {stack.status}; retry or update it first")
    history, records = StackHistory(store, stack), store.records(stack)
    definition = history.with_secrets(history.definition(), records)
    if out is None and (is_url(definition.template) or not Path(definition.template).is_file()):
        why = f"the template of '{stack.name}' is not at {definition.template}"
        raise Refused(f"{why}; name its file with --out")
    file = out or Path(definition.template)
    if not file.is_file():
        raise Refused(f"there is no file {file}; '{stack.name}' exists, so name its template")
    if not (os.access(file, os.W_OK) and file.stat().st_mode & stat.S_IWUSR):
        raise Refused(f"{file} is read-only")
    content = read_bytes(file)
    try:
        in_file = TemplateText(decode_file(content, str(file)).text)
    except Refused as error:
        raise Refused(f"{file}: {error}") from None
    stored = TemplateText(definition.files[definition.template])
    known = stored.names("resources")
    is_own = file.resolve() == Path(definition.template).resolve()
    is_related = is_own or not known or known & in_file.names("resources")
    if in_file.is_cfn != stored.is_cfn or not is_related:
        raise Refused(f"{file} is not the template of stack '{stack.name}'")
    return ImportTarget(
        name=stack.name,
        id=stack.id,
        revision=stack.latest.number,
        cloud=stack.cloud,
        rehearse=history.applied_operation().rehearse,
        records=records,
        definition=definition,
        file=file.absolute(),
        content=content,
        stored=stored,
        in_file=in_file,
    )
