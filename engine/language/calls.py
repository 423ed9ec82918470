"""A function as a template version offers it, and one use of it in a template."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..model.errors import Location, Problem
from ..model.values import Value


@dataclass(frozen=True, slots=True)
class Function:
    """`run` computes the result from the arguments; without it, the scope's `kind` method does.

    `shape` and `check` look at the arguments as written and raise Fault. As in Heat, a wrong shape
    counts even in a resource that is switched off, and a failed check only in one that exists.
    """

    run: Callable[[Value], Value] | None = None
    kind: str = "computed"
    shape: Callable[[Value], None] | None = None
    check: Callable[[Value], None] | None = None
    # An argument that a two-argument `if` drops is null, and the others keep their places.
    positional: bool = False
    # It only rearranges the items of its arguments, so each keeps its own secret mark.
    rearranges: bool = False


@dataclass(slots=True, eq=False)
class FunctionCall:
    name: str
    function: Function
    file: str
    line: int | None
    keys: tuple[object, ...]
    args: Value = None
    # The nearest calls inside the arguments. An `if` has a list for each argument instead.
    inner: list["FunctionCall"] = field(default_factory=list)
    branches: list[list["FunctionCall"]] | None = None
    malformed: str | None = None

    @property
    def location(self) -> Location:
        return Location(self.file, self.line, ".".join(map(str, self.keys)))

    def problem(self, message: str) -> Problem:
        return self.location.problem(message)


@dataclass(frozen=True, slots=True)
class Expression:
    """Plain data in which any part may be a Call, and the outermost of those calls."""

    tree: Value
    calls: list[FunctionCall]
