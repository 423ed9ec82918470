"""Turns a plugin's exceptions and wrong answers into errors that name it and hold no secret."""

import inspect
import traceback
from collections.abc import Awaitable, Callable, Mapping
from functools import wraps
from pathlib import Path
from types import NoneType
from typing import Any

from ..model.errors import InvalidInput, Problem, ResourceError
from ..model.plan import Observation
from ..model.values import Scrubber, conceal
from .contract import Collateral, Consequence, Demand, Diagnostic, ResourceType
from .step import Existing

_ENGINE = Path(__file__).parents[1]


def _expect_type(*kinds: type) -> Callable[[Any], Any]:
    def checked(answer: Any) -> Any:
        if not isinstance(answer, kinds):
            raise _WrongResult(f"it returned {type(answer).__name__}, not {kinds[0].__name__}")
        return answer

    return checked


def _names(answer: Any) -> list[str]:
    return [str(name) for name in answer or ()]


def _property_errors(answer: Any) -> list[tuple[list[object], str]]:
    return [(list(keys), str(text)) for keys, text in answer or ()]


# The methods that a preview calls, and how to take each one's answer.
_RESULT_CHECKS: dict[str, Callable[[Any], Any]] = {
    "check": _property_errors,
    "unsupported_values": _property_errors,
    "check_in_cloud": _property_errors,
    "check_update": _property_errors,
    "descriptions": lambda found: [(list(keys), str(kind), text) for keys, kind, text in found],
    "delete_blockers": lambda found: [(str(words), _names(ids)) for words, ids in found or ()],
    "collateral": lambda found: list(map(_expect_type(Collateral), found or ())),
    "derived_properties": _expect_type(dict),
    "diagnostics": lambda found: list(map(_expect_type(Diagnostic), found or ())),
    "check_signal": _expect_type(str, NoneType),
    "consequence": _expect_type(Consequence),
    "replacement": _expect_type(Consequence),
    "keeps_data": bool,
    "holds": _names,
    "foresee": _expect_type(dict),
    "affected_attributes": _names,
    "demand": _expect_type(Demand, NoneType),
    "summary": _expect_type(str),
    "provided_name": _expect_type(tuple, NoneType),
    "is_observable": bool,
    "find_external": _expect_type(str, NoneType),
    "observe": _expect_type(Observation),
    "attributes": _expect_type(dict),
}


class _WrongResult(Exception):
    pass


def plugin_location(error: BaseException) -> tuple[str | None, int | None]:
    """The outermost line of a plugin through which an exception passed."""
    for frame in traceback.extract_tb(error.__traceback__):
        file = Path(frame.filename)
        is_importer = frame.filename.startswith("<") or "importlib" in file.parts
        if not is_importer and not file.is_relative_to(_ENGINE):
            return frame.filename, frame.lineno
    return None, None


def guard_plugin_type(kind: ResourceType, type_name: str) -> ResourceType:
    for name, declared in vars(ResourceType).items():
        if inspect.iscoroutinefunction(declared):
            setattr(kind, name, _guard_action(getattr(kind, name), type_name, name))
        elif name in _RESULT_CHECKS:
            setattr(kind, name, _guard_query(getattr(kind, name), type_name, name))
    return kind


def _guard_query(method: Callable[..., Any], type_name: str, name: str) -> Callable[..., Any]:
    @wraps(method)
    def guarded(*arguments: Any) -> Any:
        try:
            return _RESULT_CHECKS[name](method(*arguments))
        except (Exception, SystemExit) as error:
            # An exception may quote a secret in any form, so only its kind is told.
            reason = str(error) if isinstance(error, _WrongResult) else type(error).__name__
            if isinstance(error, ResourceError):
                given = (a.properties if isinstance(a, Existing) else a for a in arguments)
                values = [conceal(dict(a)) for a in given if isinstance(a, Mapping)]
                reason = Scrubber(values).scrub(str(error))
            message = f"the plugin for {type_name} failed in {name}(): {reason}"
            raise InvalidInput(Problem(message, *plugin_location(error))) from None

    return guarded


def _guard_action(
    method: Callable[..., Awaitable[Any]], type_name: str, name: str
) -> Callable[..., Awaitable[Any]]:
    if not inspect.iscoroutinefunction(method):
        raise TypeError(f"{name}() must be defined with 'async def'")

    @wraps(method)
    async def guarded(*arguments: Any) -> Any:
        try:
            return await method(*arguments)
        except SystemExit:
            raise ResourceError(f"the plugin for {type_name} tried to end the program") from None

    return guarded
