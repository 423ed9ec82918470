"""Reads a project's quotas. A service lists its readers as `QUOTA_READERS` in a `rest` module."""

import sys
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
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


def _readers_of(wanted: Collection[str] | None) -> list[QuotaReader]:
    """Return the readers of the `wanted` quotas, or of all if that is None."""
    found: list[QuotaReader] = []
    missing = {*(wanted or ())}
    # The services that are in use come first, so that the others need not be imported.
    for service in sorted(
        service_names(), key=lambda s: f"{SERVICES_PACKAGE}.{s}" not in sys.modules
    ):
        modules = load_service(service, "rest") if missing or wanted is None else ()
        for names, read in (r for module in modules for r in vars(module).get("QUOTA_READERS", ())):
            if wanted is None or missing.intersection(names):
                missing.difference_update(names)
                found.append((names, read))
    return found


def read_quotas(
    cloud: "OpenStackCloud", wanted: Collection[str] | None
) -> tuple[dict[str, Quota], dict[str, str]]:
    """Read the `wanted` quotas, or all if that is None, from all their services at the same time.

    Return the quotas that have a limit, and the error for each quota that could not be read.
    """

    def ask(reader: QuotaReader) -> dict[str, Quota] | CloudError:
        try:
            return reader[1](cloud)
        except CloudError as error:
            return error

    readers = _readers_of(wanted)
    with ThreadPoolExecutor() as pool:
        # One reader needs no thread, which would keep the process from ending while it waits.
        answers = [*(pool.map if len(readers) > 1 else map)(ask, readers)]
    quotas: dict[str, Quota] = {}
    unread: dict[str, str] = {}
    for (names, _), answer in zip(readers, answers, strict=True):
        if not isinstance(answer, CloudError):
            quotas |= {name: quota for name, quota in answer.items() if quota.limit >= 0}
        elif not isinstance(answer, MissingService):
            unread |= dict.fromkeys(names, str(answer))
    return quotas, unread
