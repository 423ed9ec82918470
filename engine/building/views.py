"""The edits, questions, choices and forms that the screen and the command are given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from ..model.type_views import Outcome
from ..model.values import Value

# The keys and list indexes that lead to a value, such as ("networks", 0, "port").
ValuePath: TypeAlias = tuple[str | int, ...]
ChoiceSource: TypeAlias = Literal["resource", "parameter", "cloud", "allowed", "new", "other"]
_Position: TypeAlias = tuple[int, int]


def dotted(path: ValuePath) -> str:
    return ".".join(map(str, path))


def _shared_length(first: str, second: str) -> int:
    """Return the length of the start that two texts have in common."""
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


@dataclass(frozen=True, slots=True)
class ValueChoice:
    """One entry of a list to pick from. `value` is what the template would get."""

    source: ChoiceSource
    label: str
    # A few words beside the label, such as a resource's type or a flavor's size.
    detail: str = ""
    value: Value = None

    @property
    def id(self) -> str:
        """The text by which an answer names this choice."""
        return f"{self.source}:{self.label}"


@dataclass(frozen=True, slots=True)
class EditQuestion:
    """A decision that an edit has made. To change it, repeat the edit with `{key: choice.id}`."""

    key: str
    prompt: str
    # The first is the default.
    choices: tuple[ValueChoice, ...]
    chosen: ValueChoice
    # Whether to ask: there were several candidates, or none and something is added for it.
    is_open: bool


@dataclass(frozen=True, slots=True)
class MissingValue:
    """A value that the user must still supply. Without a `resource`, `path` names a parameter."""

    resource: str | None
    path: ValuePath

    def __str__(self) -> str:
        return f"{self.resource}.{dotted(self.path)}" if self.resource else dotted(self.path)


@dataclass(frozen=True, slots=True)
class TemplateEdit:
    """The result of one edit. Nothing has been written or recorded yet."""

    before: str = field(repr=False)
    text: str = field(repr=False)
    # The resource to select afterwards, and its row, counted from 0.
    name: str | None = None
    row: int = 0
    # The new resources, each after those that it needs.
    added: tuple[str, ...] = ()
    # Sentences on what was done.
    notes: tuple[str, ...] = ()
    # Sentences on what stops working, or what the next apply would destroy.
    breaks: tuple[str, ...] = ()
    questions: tuple[EditQuestion, ...] = ()
    missing: tuple[MissingValue, ...] = ()
    # The old and the new paths of deployed resources, for `Editing.record_moves`.
    moves: tuple[tuple[str, str], ...] = ()
    # The new files that the text refers to, for `Editing.write_files`.
    files: Mapping[Path, str] = field(default_factory=dict, repr=False)
    # Whether what is written must be readable by its owner only, since it may hold a secret.
    private: bool = False

    def replacement(self) -> tuple[str, _Position, _Position]:
        """Return the edit for an editor: a text, and the rows and columns between which it goes."""
        start = _shared_length(self.before, self.text)
        kept = _shared_length(self.before[start:][::-1], self.text[start:][::-1])

        def position(offset: int) -> _Position:
            line_start = self.before.rfind("\n", 0, offset) + 1
            return self.before.count("\n", 0, offset), offset - line_start

        new = self.text[start : len(self.text) - kept]
        return new, position(start), position(len(self.before) - kept)


@dataclass(frozen=True, slots=True)
class PropertyField:
    """One property in a resource's form, or one key or item within a property."""

    path: ValuePath
    # One of string, integer, number, boolean, list, map and any.
    type: str
    required: bool
    is_set: bool
    # The value as it would be typed, on one line unless it is a text. A secret is masked.
    text: str
    # The default, in the same form.
    default: str
    description: str
    rules: tuple[str, ...]
    # It holds a function call, such as `get_resource`, and so has no `children`.
    is_call: bool
    # It is required and not set, or it holds a placeholder.
    is_missing: bool
    secret: bool
    # What changing it does to the deployed resource, or None if that is not deployed.
    change: Outcome | None
    # A list's items, or a map's keys. Those that the schema has are listed even if not set.
    children: "tuple[PropertyField, ...]"
    # `item` if a list can be added to, and `key` if a map takes keys of the user's choice.
    grows_by: Literal["item", "key"] | None

    @property
    def label(self) -> str:
        return str(self.path[-1])


@dataclass(frozen=True, slots=True)
class ResourceForm:
    """A resource's properties: first those that are set or required, and then the others."""

    name: str
    type: str
    description: str
    deployed: bool
    fields: tuple[PropertyField, ...]


@dataclass(frozen=True, slots=True)
class Blueprint:
    """A template whose resources can be inserted into another."""

    name: str
    description: str
    file: Path
    built_in: bool
