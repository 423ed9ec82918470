"""Collects the errors and warnings of one walk over a stack, so that all are reported together."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..language.sources import StackSources
from ..language.unquoted import ParameterBindings
from ..model.errors import InvalidInput, Problem
from ..model.values import Scrubber
from .scopes import NodeSpec, ResourceScope

_LATE_ERROR_NOTE = "; a preview will refuse this"
_AMBIGUITY_NOTE = " (a preview may refuse this, unless the stack already has YAML's reading)"


class ProblemCollector:
    """Keeps each problem once, with its secrets masked and with the nested stack that it is in."""

    def __init__(self, sources: StackSources, root_file: str, validating: bool) -> None:
        self._sources, self._file, self._validating = sources, root_file, validating
        # These map each problem as it was reported to the same problem as it is shown.
        self._errors: dict[Problem, Problem] = {}
        self._late_errors: dict[Problem, Problem] = {}
        self._warnings: list[Problem] = []
        # A plugin's error may quote a secret property, and a group's may name a secret type.
        self.scrubber = Scrubber()
        # While validating: what each template's parameters were given, by the scope's path.
        self.bindings: dict[str, ParameterBindings] = {}

    @property
    def errors(self) -> list[Problem]:
        """Return the errors, sorted by file and line. If a size limit was exceeded, only that."""
        if limit_error := self._sources.budget.refusal:
            return [self._in_context(limit_error, None)]
        errors = self._errors.values()
        return sorted(errors, key=lambda p: (p.file != self._file, p.file or "", p.line or 0))

    @property
    def warnings(self) -> list[Problem]:
        late = (shown for p, shown in self._late_errors.items() if p not in self._errors)
        noted = (replace(problem, message=problem.message + _LATE_ERROR_NOTE) for problem in late)
        misread = (found.problem for one in self.bindings.values() for found in one.misreadings)
        ambiguous = (replace(p, message=p.message + _AMBIGUITY_NOTE) for p in misread)
        return list(dict.fromkeys([*self._sources.warnings, *self._warnings, *noted, *ambiguous]))

    def warn(self, *problems: Problem) -> None:
        self._warnings += problems

    def report(
        self, problems: Iterable[Problem], scope: ResourceScope | None = None, late: bool = False
    ) -> None:
        """Add errors. One that every member of a group has is shown for the first member only.

        Heat meets a `late` error only while it creates the stack, so a validation only warns of it.
        """
        known = self._late_errors if late and self._validating else self._errors
        for problem in problems:
            known.setdefault(problem, self._in_context(problem, scope))

    @contextmanager
    def collecting(self, scope: ResourceScope | None = None) -> Iterator[None]:
        """Catch an `InvalidInput` that the block raises, and report its problems."""
        try:
            yield
        except InvalidInput as error:
            self.report(error.problems, scope)

    def raise_errors(self) -> None:
        """Raise `InvalidInput` if any errors have been reported, and forget them."""
        if errors := self.errors:
            self._errors = {}
            raise InvalidInput(errors)

    def _in_context(self, problem: Problem, scope: ResourceScope | None) -> Problem:
        """Return the problem as it is shown: masked, and with the path of its nested stack."""
        if scope and scope.owner:
            problem = _with_property_line(problem, scope.owner.spec)
        path = scope.path if scope and problem.file != self._file else ""
        within = f" (in {path})" if path else ""
        return replace(problem, message=self.scrubber.scrub(problem.message) + within)


def _with_property_line(problem: Problem, spec: NodeSpec) -> Problem:
    """Point a problem with a nested template's parameter at the line of the property that sets it.

    The nested template knows only where its properties start.
    """
    start, path = spec.locate(()), problem.path or ""
    name = path.removeprefix(f"{start.path}.")
    if name == path or (problem.file, problem.line) != (start.file, start.line):
        return problem
    return replace(problem, line=spec.locate([name]).line)
