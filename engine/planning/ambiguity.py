"""Refuses unquoted values that reach a parameter as other text, unless the stack holds that text.

Heat turns an unquoted `1.10` into the string `1.1`. A stack that was made so must not change
when its files are given again, so there the same reading is kept, with a warning. It is also
taken in a rehearsal and, in a stack without resources, for a template's own default, a file mode
such as `0644`, `true` and `false`. Heat's recorded answers need those, and they make nothing real.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..language.unquoted import Bindings, Misreading
from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem
from ..model.plan import Plan
from ..model.values import Value, Withheld, reveal
from ..resources.registry import Types
from .expansion import sources_of
from .validation import bindings_of

_HELD = "YAML's reading is kept, as the stack already has it"
_WITHHELD = "Heat hides the value that it has, so YAML's reading is sent, as Heat's client does"
_REHEARSED = "this rehearsal takes YAML's reading"
_MODE_OR_BOOLEAN = re.compile(r"0[0-7]{3}|true|false")
_UNUSED = "YAML's reading is taken, as the stack has no resources"


def checked_plan(
    make_plan: Callable[[Definition], Plan],
    definition: Definition,
    types: Types,
    held: Sequence[Definition] = (),
    rehearse: bool = False,
) -> Plan:
    """Make the plan for new inputs. `held` are the definitions that the stack was made from.

    Raises InvalidInput for each ambiguous value that there is no reason to accept.
    """
    found = _misreadings(definition, types)
    earlier = [bindings_of(old, types) for old in held] if found else []
    makes_nothing = bool(found) and not sources_of(definition, types).root().definitions
    warnings, refusals = [], []
    for path, misreading in found:
        values = [_value(bindings.get(path), misreading.parameter) for bindings in earlier]
        if any(misreading.text in (v if isinstance(v, list) else [v]) for v in values):
            warnings.append(_warning(misreading, _HELD))
        elif any(isinstance(value, Withheld) for value in values):
            warnings.append(_warning(misreading, _WITHHELD))
        elif rehearse:
            warnings.append(_warning(misreading, _REHEARSED))
        elif makes_nothing and _is_tolerated(misreading, definition):
            warnings.append(_warning(misreading, _UNUSED))
        else:
            refusals.append(misreading.problem)
    if refusals:
        raise InvalidInput(refusals)
    return _with(make_plan(definition), warnings)


def with_warnings(plan: Plan, types: Types) -> Plan:
    """Add the warnings to a plan of a stored definition, whose values the stack has accepted."""
    definition = plan._basis.definition
    found = _misreadings(definition, types) if definition else []
    return _with(plan, [_warning(misreading, _HELD) for _, misreading in found])


def _misreadings(definition: Definition, types: Types) -> list[tuple[str, Misreading]]:
    """Return each with the path of the nested template that it reaches, or '' for the root."""
    if not sources_of(definition, types).may_be_misread():
        return []
    bound = bindings_of(definition, types)
    return [(path, found) for path in bound for found in bound[path].misreadings]


def _is_tolerated(misreading: Misreading, definition: Definition) -> bool:
    is_default = misreading.problem.file == definition.template
    is_usual = bool(_MODE_OR_BOOLEAN.fullmatch(misreading.written))
    return not misreading.secret and (is_default or is_usual)


def _value(bindings: Bindings | None, parameter: str) -> Value:
    return reveal(bindings.values.get(parameter)) if bindings else None


def _warning(misreading: Misreading, reason: str) -> Problem:
    return replace(misreading.problem, message=f"{misreading.problem.message} ({reason})")


def _with(plan: Plan, warnings: list[Problem]) -> Plan:
    return replace(plan, warnings=(*plan.warnings, *dict.fromkeys(warnings)))
