"""The engine's exceptions, and errors and warnings that point at a place in a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Literal, TypeAlias

from .remedies import Remedy

ProblemCode: TypeAlias = Literal[
    "no-template-version",
    "in-nested-output",
    "only-with-rollback",
    "not-in-local-cloud",
]


@dataclass(frozen=True, slots=True)
class Location:
    """A place in a file. `path` is dotted, such as `resources.web.properties.flavor`."""

    file: str | None = None
    line: int | None = None
    path: str | None = None

    def child(self, key: object, line: int | None = None) -> "Location":
        """Return the location of one key below this location."""
        path = f"{self.path}.{key}" if self.path else str(key)
        return replace(self, line=line or self.line, path=path)

    def problem(self, message: str, code: ProblemCode | None = None) -> "Problem":
        """Return an error or a warning at this location."""
        return Problem(message, self.file, self.line, self.path, code)

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return ": ".join(part for part in (place, self.path) if part)


@dataclass(frozen=True, slots=True)
class Problem:
    """One error or warning about the operator's input."""

    message: str
    file: str | None = None
    line: int | None = None
    path: str | None = None
    # Set if other code must recognise the problem, so that nothing depends on the wording.
    code: ProblemCode | None = field(default=None, compare=False)
    # The actions that the message suggests.
    remedies: tuple[Remedy, ...] = field(default=(), compare=False)

    def to_json(self) -> dict[str, str | int | None]:
        return {"message": self.message, "file": self.file, "line": self.line, "path": self.path}

    @property
    def location(self) -> Location:
        return Location(self.file, self.line, self.path)

    def __str__(self) -> str:
        place = str(self.location)
        return f"{place}: {self.message}" if place else self.message


class StackviewError(Exception):
    """The base class of every expected error. Its text is for the operator and holds no secret."""


class Refused(StackviewError):
    """The request was turned down and nothing was changed."""


class InvalidInput(Refused):
    """A file, parameter or query is wrong. `problems` lists each error once."""

    def __init__(self, problems: Problem | Iterable[Problem]) -> None:
        found = [problems] if isinstance(problems, Problem) else problems
        self.problems = list(dict.fromkeys(found))
        super().__init__("\n".join(map(str, self.problems)))


class NotFound(Refused):
    """No stack, resource, plan or provider has that name."""


class Busy(Refused):
    """Another operation holds the stack."""


class StalePlan(Refused):
    """The stack has changed since the plan was made."""


class NoFit(Refused):
    """There is not enough capacity for the plan."""


class StateError(StackviewError):
    """The stored state cannot be read or written."""


class ResourceError(StackviewError):
    """A step on a resource failed. Resource types raise this with the reason to show."""


class CloudError(ResourceError):
    """The cloud refused a call, or could not carry it out.

    `holders` has the ids of the objects that hold what the call needed, where that is known.
    """

    def __init__(self, *args: object, holders: Iterable[str] = ()) -> None:
        super().__init__(*args)
        self.holders = tuple(holders)


class NotYetPossible(CloudError):
    """A refusal that another step of the same operation may be about to clear."""


class OutcomeUnknown(CloudError):
    """The cloud may or may not have done what it was asked."""


def did_you_mean(name: object, choices: Iterable[object]) -> str:
    """Return "; did you mean 'X'?" for the choice nearest to `name`, or "" if none is near."""
    spellings = {str(choice).lower(): choice for choice in choices}
    nearest = get_close_matches(str(name).lower(), spellings, n=1)
    return f"; did you mean '{spellings[nearest[0]]}'?" if nearest else ""


def blank_unprintable(text: str) -> str:
    """Return the text as one line, with a space for each line end or other control character."""
    return "".join(c if c.isprintable() else " " for c in text)


def join_names(names: Sequence[str], most: int = 3) -> str:
    """Join names with commas for a message.

    Beyond `most` names, say only how many more there are.
    """
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
