"""Reads a project's quotas. A service lists its readers as `QUOTA_READERS` in a `rest` module."""

import sys
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, TypeAlias

from ...model.errors import CloudError
from ..contract import Quota
from ..discovery import SERVICES_PACKAGE, load_service, service_names
from .api import Api
from .errors import MissingService

if TYPE_CHECKING:
    from .cloud import OpenStackCloud

# The names of some quotas, and the function that reads them together.
QuotaReader: TypeAlias = tuple[Collection[str], Callable[["OpenStackCloud"], dict[str, Quota]]]


def absolute_limits(api: Api) -> dict[str, int]:
    """Return what Nova or Cinder answers at `/limits`."""
    return dict(api.get("/limits")["limits"]["absolute"])


def limits_reader(service_type: str, fields: Mapping[str, tuple[str, str]]) -> QuotaReader:
    """Return a reader of `/limits`. `fields` names each quota's limit and usage there."""

    def read(cloud: "OpenStackCloud") -> dict[str, Quota]:
        found = absolute_limits(cloud.connection.api(service_type))
        return {name: Quota(found[limit], found[used]) for name, (limit, used) in fields.items()}

    return fields, read


def read_quotas(
    cloud: "OpenStackCloud", wanted: Collection[str] | None
) -> tuple[dict[str, Quota], dict[str, str]]:
    """Read the `wanted` quotas, or all if that is None.

    Return the quotas that have a limit, and the error for each quota that could not be read.
    """
    quotas: dict[str, Quota] = {}
    unread: dict[str, str] = {}
    missing = {*(wanted or ())}
    # The services that are in use come first, so that the others need not be imported.
    for service in sorted(
        service_names(), key=lambda s: f"{SERVICES_PACKAGE}.{s}" not in sys.modules
    ):
        modules = load_service(service, "rest") if missing or wanted is None else ()
        for names, read in (r for module in modules for r in vars(module).get("QUOTA_READERS", ())):
            if wanted is None or missing.intersection(names):
                missing.difference_update(names)
                try:
                    quotas |= {name: q for name, q in read(cloud).items() if q.limit >= 0}
                except MissingService:
                    continue
                except CloudError as error:
                    unread |= dict.fromkeys(names, str(error))
    return quotas, unread
