"""A real OpenStack cloud, behind the `Cloud` contract."""

import uuid
from collections.abc import Callable, Collection
from functools import cache, cached_property
from typing import NoReturn

from ...model.cloud_binding import CloudBinding
from ...model.errors import CloudError, Refused
from ...model.fit import Allocation, Placement
from ...placement import Fleet
from ..contract import CapacitySnapshot, CloudObject, Fields
from ..kinds import find_kind, require_kind
from ..marks import LONGEST_DESCRIPTION, InDescription, mark_for
from .connection import CloudConnection
from .driver import RestDriver
from .driver_shapes import make_driver
from .errors import ApiError, MissingService
from .placement_api import PlacementApi
from .polling import BatchPoller
from .quotas import read_quotas
from .read_cache import ReadCache

FleetReader = Callable[["OpenStackCloud", Collection[str]], Fleet]
"""Reads a cloud's fleet, with the allocations of the given servers, or raises `CloudError`."""


class OpenStackCloud:
    """Implements `Cloud` with a driver for each kind, which is made on first use."""

    simulated = False
    poll_seconds = 2.0
    # It is reached through a remote stack, so the settings under its name are not about it.
    is_remote = False

    def __init__(
        self, connection: CloudConnection, binding: CloudBinding, read_fleet: FleetReader
    ) -> None:
        self._connection = connection
        self._bind(binding, read_fleet)

    def _bind(self, binding: CloudBinding, read_fleet: FleetReader) -> None:
        self.read_fleet = read_fleet
        self.name = str(binding)
        self.project_id = binding.project_id
        self.creator_id = binding.user_id
        self._pollers: dict[str, BatchPoller] = {}

    @property
    def connection(self) -> CloudConnection:
        return self._connection

    @property
    def is_admin(self) -> bool:
        return self.connection.is_admin

    @cached_property
    def placement(self) -> PlacementApi:
        return PlacementApi(self.connection.api("placement"))

    def with_cache(self, cache: ReadCache) -> "OpenStackCloud":
        """Return a view of this cloud that answers reads from a cache. Use it only to plan."""

        def read_fleet(cloud: OpenStackCloud, servers: Collection[str]) -> Fleet:
            if cloud.is_remote:
                return self.read_fleet(cloud, servers)
            # The fleet is cached whole, since some of it may come from Nova's database.
            return cache.get(sorted(servers), lambda: self.read_fleet(self, servers), True).copy()

        binding = CloudBinding.parse(self.name)
        return OpenStackCloud(self.connection.with_cache(cache, binding), binding, read_fleet)

    def for_rehearsal(self) -> NoReturn:
        raise Refused(
            f"a rehearsal (--rehearse) is for the local cloud, not for '{self.connection.name}'"
        )

    def _poller(self, kind: str) -> BatchPoller:
        declared = require_kind(kind)
        return self._pollers.get(declared.key) or self._pollers.setdefault(
            declared.key, BatchPoller(make_driver(self, declared), self.poll_seconds)
        )

    def driver(self, kind: str) -> RestDriver:
        """Return the driver of a kind. Raise `CloudError` if no service declares that kind."""
        return self._poller(kind).driver

    def unavailable_reason(self, kind: str) -> str | None:
        try:
            name, _, feature = kind.partition(":")
            driver = self.driver(name)
            driver.api.retry(driver.api.open)
            for needed in filter(None, (driver.kind.api.needs, feature)):
                driver.require_feature(needed)
        except CloudError as error:
            return str(error)
        return None

    def supports_tokens(self, kind: str) -> bool:
        return self.driver(kind).marking is not None

    def max_description_length(self, kind: str) -> int | None:
        known = find_kind(kind)
        return LONGEST_DESCRIPTION if known and isinstance(known.api.mark, InDescription) else None

    def read(self, kind: str, id: str) -> CloudObject | None:
        return self._poller(kind).read(id) if id else None

    def lookup(self, kind: str, name_or_id: str) -> CloudObject | None:
        return self.driver(kind).lookup(name_or_id)

    def find(self, kind: str, token: str) -> CloudObject | None:
        return self.driver(kind).find(mark_for(token)) if self.supports_tokens(kind) else None

    def search(self, kind: str, **fields: str) -> list[CloudObject]:
        return self.driver(kind).search(**fields)

    def create(
        self, kind: str, fields: Fields, token: str, placement: Placement | None = None
    ) -> CloudObject:
        item = self.driver(kind).create(fields, mark_for(token))
        self._poller(kind).note(item["id"], item)
        return item

    def update(self, kind: str, id: str, fields: Fields) -> CloudObject:
        self._poller(kind).note(id)
        return self.driver(kind).update(id, fields)

    def act(self, kind: str, id: str, action: str, arguments: Fields) -> None:
        self._poller(kind).note(id)
        self.driver(kind).act(id, action, arguments)

    def delete(self, kind: str, id: str) -> None:
        self.driver(kind).delete(id)
        self._poller(kind).note(id)

    def outside_claims(self, stack_id: str) -> Callable[[str], str | None]:
        @cache
        def owners() -> dict[str, str]:
            found = self.search("heat_resource")
            return {
                each["id"]: each["stack_name"] for each in found if each["stack_id"] != stack_id
            }

        def claim(id: str) -> str | None:
            try:
                name = owners().get(id)
            except CloudError as error:
                return f"Heat cannot say whether one of its stacks has it ({error})"
            return name and f"it belongs to Heat's stack '{name}'"

        return claim

    def zones(self) -> list[str]:
        return sorted(zone["name"] for zone in self.search("availability_zone"))

    def allocation(self, id: str) -> Allocation:
        try:
            return self.placement.allocation(str(uuid.UUID(id)))
        except (ValueError, CloudError):
            return {}

    def read_capacity(
        self, quotas: Collection[str] | None = None, servers: Collection[str] = ()
    ) -> CapacitySnapshot:
        limits, unread = read_quotas(self, quotas)
        if quotas is not None and not {"instances", "cores"} & {*quotas}:
            return CapacitySnapshot(Fleet(), "spread", limits, unread)
        try:
            fleet = self.read_fleet(self, servers)
            return CapacitySnapshot(fleet, "spread", limits, unread, chooses_hosts=True)
        except MissingService as error:
            reason = str(error)
        except CloudError as error:
            closed = isinstance(error, ApiError) and error.status == 403
            reason = (
                "the cloud does not show its capacity to this user (HTTP 403)"
                if closed
                else f"the cloud's capacity cannot be read: {error}"
            )
        return CapacitySnapshot(None, "spread", limits, unread, reason)

    def capacity_revision(self) -> str:
        """Return a new text each time, since no cheap call shows that capacity is unchanged."""
        return uuid.uuid4().hex
