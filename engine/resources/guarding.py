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
from .contract import Caveat, Collateral, Consequence, Need, ResourceType
from .step import Existing

_ENGINE = Path(__file__).parents[1]


def _of(*kinds: type) -> Callable[[Any], Any]:
    def checked(answer: Any) -> Any:
        if not isinstance(answer, kinds):
            raise _WrongAnswer(f"it returned {type(answer).__name__}, not {kinds[0].__name__}")
        return answer

    return checked


def _names(answer: Any) -> list[str]:
    return [str(name) for name in answer or ()]


def _faults(answer: Any) -> list[tuple[list[object], str]]:
    return [(list(keys), str(text)) for keys, text in answer or ()]


# The methods that a preview calls, and how to take each one's answer.
_ANSWERS: dict[str, Callable[[Any], Any]] = {
    "check": _faults,
    "unsupported_values": _faults,
    "obstacles": _faults,
    "update_obstacles": _faults,
    "descriptions": lambda found: [(list(keys), str(kind), text) for keys, kind, text in found],
    "occupants": lambda found: [(str(words), _names(ids)) for words, ids in found or ()],
    "collateral": lambda found: list(map(_of(Collateral), found or ())),
    "derive": _of(dict),
    "caveats": lambda caveats: list(map(_of(Caveat), caveats or ())),
    "signal_fault": _of(str, NoneType),
    "consequence": _of(Consequence),
    "replacement": _of(Consequence),
    "keeps_data": bool,
    "holds": _names,
    "foresee": _of(dict),
    "unsettled": _names,
    "need": _of(Need, NoneType),
    "summary": _of(str),
    "provides": _of(tuple, NoneType),
    "observable": bool,
    "locate": _of(str, NoneType),
    "observe": _of(Observation),
    "attributes": _of(dict),
}


class _WrongAnswer(Exception):
    pass


def place_of(error: BaseException) -> tuple[str | None, int | None]:
    """The outermost line of a plugin through which an exception passed."""
    for frame in traceback.extract_tb(error.__traceback__):
        file = Path(frame.filename)
        is_importer = frame.filename.startswith("<") or "importlib" in file.parts
        if not is_importer and not file.is_relative_to(_ENGINE):
            return frame.filename, frame.lineno
    return None, None


def guard(kind: ResourceType, type_name: str) -> ResourceType:
    for name, declared in vars(ResourceType).items():
        if inspect.iscoroutinefunction(declared):
            setattr(kind, name, _acting(getattr(kind, name), type_name, name))
        elif name in _ANSWERS:
            setattr(kind, name, _asking(getattr(kind, name), type_name, name))
    return kind


def _asking(method: Callable[..., Any], type_name: str, name: str) -> Callable[..., Any]:
    @wraps(method)
    def guarded(*arguments: Any) -> Any:
        try:
            return _ANSWERS[name](method(*arguments))
        except (Exception, SystemExit) as error:
            # An exception may quote a secret in any form, so only its kind is told.
            reason = str(error) if isinstance(error, _WrongAnswer) else type(error).__name__
            if isinstance(error, ResourceError):
                given = (a.properties if isinstance(a, Existing) else a for a in arguments)
                values = [conceal(dict(a)) for a in given if isinstance(a, Mapping)]
                reason = Scrubber(values).scrub(str(error))
            message = f"the plugin for {type_name} failed in {name}(): {reason}"
            raise InvalidInput(Problem(message, *place_of(error))) from None

    return guarded


def _acting(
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
