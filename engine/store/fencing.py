"""Keeping an operation that has lost its lease from calling the cloud."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from .database import Disconnected
from .leases import Lease, LeaseLost

if TYPE_CHECKING:
    from ..clouds import Cloud
    from .writer import Writer


def fence_cloud(cloud: "Cloud", writer: "Writer") -> "Cloud":
    """Return the cloud, wrapped so that each call raises `LeaseLost` once the lease is lost."""
    database, lease = writer.store.database, writer.lease
    if not database.shared:
        return cloud  # A file lock is lost only with its process.
    # The local cloud is in the same database, which can refuse even a call that is under way.
    if through := getattr(cloud, "writing_through", None):
        cloud = through(partial(database.writing, lease=lease))
    return cast("Cloud", _FencedCloud(cloud, lease))


class _FencedCloud:
    def __init__(self, cloud: "Cloud", lease: Lease) -> None:
        self._cloud, self._lease = cloud, lease

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._cloud, name)
        return partial(self._call, found) if callable(found) else found

    def _call(self, method: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
        while not self._lease.lost:
            try:
                return method(*given, **named)
            except Disconnected:
                continue
        raise LeaseLost
