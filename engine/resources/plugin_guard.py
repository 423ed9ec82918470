"""Turns a plugin's exceptions and wrong results into errors that name it and hold no secret."""

import inspect
import traceback
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from functools import wraps
from types import UnionType
from typing import Any, get_args, get_origin

from ..model.errors import InvalidInput, Problem, ResourceError
from ..model.values import Scrubber, conceal
from .contract import ResourceType
from .step import Existing

# The packages whose frames lead up to a plugin's own.
_CALLERS = ("stackview.engine.", "stackview.tui.", "importlib.")


def _check_result(answer: Any, declared: Any, nested: bool = False) -> Any:
    """Check a plugin's result against the `declared` type and return it, or raise an error.

    Iterables become lists. `nested` marks an item within a result, which is converted if it should
    be a string.
    """
    origin, parts = get_origin(declared) or declared, get_args(declared)
    if declared is bool or (nested and declared is str):
        return declared(answer)
    if declared in (Any, object):
        return answer
    if origin in (Iterable, Collection, Sequence, list):
        return [_check_result(part, parts[0], True) for part in answer or ()]
    if origin is tuple:
        return tuple(_check_result(*pair, True) for pair in zip(answer, parts, strict=True))
    allowed = tuple(get_origin(p) or p for p in parts) if origin is UnionType else (origin,)
    if not isinstance(answer, allowed):
        raise _WrongResult(f"it returned {type(answer).__name__}, not {allowed[0].__name__}")
    return answer


class _WrongResult(Exception):
    pass


def plugin_location(error: BaseException) -> tuple[str | None, int | None]:
    """Return the file and line of the outermost plugin frame in an exception's traceback."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file, module = frame.f_code.co_filename, frame.f_globals.get("__name__")
        if not file.startswith("<") and not f"{module}.".startswith(_CALLERS):
            return file, line
    return None, None


def guard_plugin_type(plugin_type: ResourceType, type_name: str) -> ResourceType:
    """Wrap each `ResourceType` method of a plugin's type, and return the type.

    The methods and their result types are read from `ResourceType`, so none can be missed.
    """
    for name, declared in vars(ResourceType).items():
        if inspect.iscoroutinefunction(declared):
            setattr(plugin_type, name, _guard_action(getattr(plugin_type, name), type_name, name))
        elif inspect.isfunction(declared):
            setattr(plugin_type, name, _guard_query(getattr(plugin_type, name), type_name, name))
    return plugin_type


def _guard_query(method: Callable[..., Any], type_name: str, name: str) -> Callable[..., Any]:
    declared = getattr(ResourceType, name).__annotations__["return"]

    @wraps(method)
    def guarded(*arguments: Any) -> Any:
        try:
            return _check_result(method(*arguments), declared)
        except (Exception, SystemExit) as error:
            # An exception may quote a secret in any form, so only its class name is shown.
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
