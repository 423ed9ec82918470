"""Refuses unquoted YAML values that a parameter would receive as different text.

For example, Heat turns an unquoted `1.10` into the string `1.1`. Such a value is only a warning in
three cases:

- The stack was already made with it, and must not change when its files are given again.
- The plan is a rehearsal.
- The stack has no resources, and the value is a template's own default, a file mode such as `0644`,
  `true` or `false`. The cases recorded from Heat need these, and create nothing real.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..language.unquoted import MisreadValue
from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem
from ..model.plan import Plan
from ..model.values import Withheld, reveal
from ..resources.registry import TypeRegistry
from .stack_tree import open_sources
from .validation import parameter_bindings

_ALREADY_IN_STACK = "YAML's reading is kept, as the stack already has it"
_HIDDEN_BY_HEAT = (
    "Heat hides the value that it has, so YAML's reading is sent, as Heat's client does"
)
_REHEARSED = "this rehearsal takes YAML's reading"
_MODE_OR_BOOLEAN = re.compile(r"0[0-7]{3}|true|false")
_NO_RESOURCES = "YAML's reading is taken, as the stack has no resources"


def plan_with_ambiguity_check(
    make_plan: Callable[[Definition], Plan],
    definition: Definition,
    types: TypeRegistry,
    held: Sequence[Definition] = (),
    rehearse: bool = False,
) -> Plan:
    """Check a new definition for ambiguous values, and then plan it with `make_plan`.

    `held` are the definitions that the stack was made from. Raises `InvalidInput` for each
    ambiguous value that there is no reason to accept, and adds a warning to the plan for each other
    one.
    """
    found = _find_misread_values(definition, types)
    earlier = [parameter_bindings(old, types) for old in held] if found else []
    makes_nothing = bool(found) and not open_sources(definition, types).root().definitions
    warnings, refusals = [], []
    for path, misreading in found:
        bound = (bindings[path].values for bindings in earlier if path in bindings)
        values = [reveal(given.get(misreading.parameter)) for given in bound]
        if any(misreading.text in (v if isinstance(v, list) else [v]) for v in values):
            warnings.append(_warning(misreading, _ALREADY_IN_STACK))
        elif any(isinstance(value, Withheld) for value in values):
            warnings.append(_warning(misreading, _HIDDEN_BY_HEAT))
        elif rehearse:
            warnings.append(_warning(misreading, _REHEARSED))
        elif makes_nothing and _is_tolerated(misreading, definition):
            warnings.append(_warning(misreading, _NO_RESOURCES))
        else:
            refusals.append(misreading.problem)
    if refusals:
        raise InvalidInput(refusals)
    return _add_warnings(make_plan(definition), warnings)


def add_ambiguity_warnings(plan: Plan, types: TypeRegistry) -> Plan:
    """Return a plan of a stored definition, with a warning for each ambiguous value in it."""
    definition = plan.inputs.definition
    found = _find_misread_values(definition, types) if definition else []
    return _add_warnings(plan, [_warning(misreading, _ALREADY_IN_STACK) for _, misreading in found])


def _find_misread_values(
    definition: Definition, types: TypeRegistry
) -> list[tuple[str, MisreadValue]]:
    """Return a (nested stack's path, value) pair for each ambiguous value.

    The root's path is ''.
    """
    if not open_sources(definition, types).may_be_misread():
        return []
    bound = parameter_bindings(definition, types)
    return [(path, found) for path in bound for found in bound[path].misreadings]


def _is_tolerated(misreading: MisreadValue, definition: Definition) -> bool:
    """Return whether a stack without resources accepts YAML's reading of this value."""
    is_default = misreading.problem.file == definition.template
    is_usual = bool(_MODE_OR_BOOLEAN.fullmatch(misreading.written))
    return not misreading.secret and (is_default or is_usual)


def _warning(misreading: MisreadValue, reason: str) -> Problem:
    return replace(misreading.problem, message=f"{misreading.problem.message} ({reason})")


def _add_warnings(plan: Plan, warnings: list[Problem]) -> Plan:
    return replace(plan, warnings=(*plan.warnings, *dict.fromkeys(warnings)))
