"""The reader of a cloud's capacity, and the questions that can be asked of what it read."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..clouds.openstack.cloud import OpenStackCloud
    from ..placement import Fleet
    from ..settings import NovaAccess


def read_fleet_for_preview(
    nova_access: Callable[[str], "NovaAccess"], cloud: "OpenStackCloud", servers: Collection[str]
) -> "Fleet":
    """Read a real cloud's fleet in a few calls, or raise `CloudError`.

    Each of `servers` gets its own allocation. All other usage is merged into one consumer.
    """
    from ..settings import NovaAccess
    from .reader import CapacityReader

    access = NovaAccess() if cloud.is_remote else nova_access(cloud.connection.name)
    return CapacityReader(cloud.connection, lambda: cloud, access, dict).fleet_for_preview(servers)
