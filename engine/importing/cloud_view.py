"""A view of a cloud that cannot change it, and that asks each question once."""

from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any, cast

from ..clouds import Cloud

_CACHED = ("read", "lookup", "search", "zones")
_CHANGING = ("create", "update", "act", "delete")


class _ReadOnlyCloud:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        for name in _CACHED:
            setattr(self, name, _cached(getattr(cloud, name)))

    def __getattr__(self, name: str) -> Any:
        if name in _CHANGING:
            raise AttributeError(f"an import must not {name} anything in the cloud")
        return getattr(self._cloud, name)


def _cached(call: Callable[..., Any]) -> Callable[..., Any]:
    once = cache(call)
    return lambda *arguments, **fields: deepcopy(once(*arguments, **fields))


def read_only(cloud: Cloud) -> Cloud:
    """Return the view. It lacks the calls that change something."""
    return cast(Cloud, _ReadOnlyCloud(cloud))
