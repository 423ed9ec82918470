"""What an import would take, as the command and the screen show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..model.definition import Definition
from ..model.records import Record


@dataclass(frozen=True, slots=True)
class ImportCandidate:
    """An object that no stack owns, and that an import can take. Secrets are masked."""

    # The text by which an import is asked for exactly this object.
    selector: str = field(repr=False)
    # Its kind in words, such as `floating IP`.
    kind: str
    id: str
    name: str
    addresses: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ImportCandidates:
    """The objects that `--all` takes, and what could not be looked at."""

    objects: Sequence[ImportCandidate]
    warnings: Sequence[str]


@dataclass(frozen=True, slots=True)
class ImportedResource:
    """One resource that an import adds. `id` is None for a link between objects."""

    name: str
    type: str
    id: str | None
    summary: str
    # Whether deleting it may lose data, as for a server or a volume.
    holds_data: bool
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ImportPlan:
    """The resources that an import adds to a stack, and all that is needed to record them."""

    stack: str
    is_new: bool
    file: Path
    resources: Sequence[ImportedResource]
    # Whether the resources that hold data are to be protected.
    protect: bool
    warnings: Sequence[str]
    # The text that the file gains.
    added_text: str = field(repr=False)

    # The remaining fields may hold secrets.

    stack_id: str = field(repr=False)
    revision: int = field(repr=False)
    cloud: str = field(repr=False)
    rehearse: bool = field(repr=False)
    definition: Definition = field(repr=False)
    # The new records, and those of the stack's own whose place or dependencies change.
    records: Sequence[Record] = field(repr=False)
    # The file's content as it was read, which is None for a new file, and as it is to be.
    file_before: bytes | None = field(repr=False)
    file_after: bytes = field(repr=False)
    # The revision of each stack whose objects were known to be taken, by the stack's id.
    stacks_seen: Mapping[str, int] = field(repr=False)

    @property
    def protected(self) -> list[str]:
        return [one.name for one in self.resources if self.protect and one.holds_data]

    @property
    def all_warnings(self) -> list[str]:
        """The warnings, followed by the notes of each resource."""
        return [*self.warnings, *(f"{r.name}: {note}" for r in self.resources for note in r.notes)]

    def to_json(self) -> dict[str, object]:
        keys = ("type", "id", "notes")
        resources = {r.name: {key: getattr(r, key) for key in keys} for r in self.resources}
        return {
            "stack": self.stack,
            "file": str(self.file),
            "resources": resources,
            "protected": self.protected,
            "warnings": list(self.warnings),
            "text": self.added_text,
        }
