"""Intrinsic functions, their calls, and compiled expressions."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..model.errors import Location, Problem
from ..model.values import Value


@dataclass(frozen=True, slots=True)
class Function:
    """An intrinsic function, as one template version defines it.

    `run` computes the result from the evaluated arguments. Without it, the `Evaluator` method named
    by `kind` does.

    `shape` and `check` both inspect the unevaluated arguments and raise FunctionError. As in Heat,
    `shape` applies to every resource, and `check` only to those whose condition is true.
    """

    run: Callable[[Value], Value] | None = None
    kind: str = "computed"
    shape: Callable[[Value], None] | None = None
    check: Callable[[Value], None] | None = None
    # If true, a false two-argument `if` among the arguments becomes null instead of being left out,
    # so the others keep their positions.
    positional: bool = False
    # If true, it only rearranges its arguments' items, so each item keeps its own secret mark.
    rearranges: bool = False


@dataclass(slots=True, eq=False)
class FunctionCall:
    """One use of an intrinsic function in a template, with its place and its arguments."""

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
    """Compiled template data: a `tree` that may hold FunctionCalls, and its outermost `calls`."""

    tree: Value
    calls: list[FunctionCall]
