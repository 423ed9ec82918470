"""The Cloud contract, on a connection."""

import uuid
from collections.abc import Collection, Mapping
from typing import Any, NoReturn, cast

from ...model.binding import Binding
from ...model.errors import CloudError, Refused
from ...model.plan import Allocation, Spot
from ...placement import Fleet
from ..contract import CloudObject, Survey
from ..features import NOVA_VERSIONS
from .compute import Flavor
from .connection import Connection
from .failures import ApiError, MissingService
from .kind import Kind
from .kinds import KINDS
from .marks import LONGEST_DESCRIPTION, InDescription, mark_for
from .placement import Placement
from .polling import Polling
from .quotas import read_quotas


class OpenStackCloud:
    simulated = False
    poll_seconds = 2.0

    def __init__(self, connection: Connection, binding: Binding) -> None:
        self.connection = connection
        self.name = str(binding)
        self.maker = binding.user_id
        self._kinds = {noun: row[0](self, noun, *row[1:]) for noun, row in KINDS.items()}
        self._polling = {
            noun: Polling(kind, self.poll_seconds)
            for noun, kind in self._kinds.items()
            if kind.status_field
        }
        self.flavors = cast(Flavor, self._kinds["flavor"])
        self.placement = Placement(connection.api("placement"), connection.api("compute"))

    def rehearsing(self) -> NoReturn:
        raise Refused(f"--rehearse is for the local cloud, not for '{self.connection.name}'")

    def kind(self, noun: str) -> Kind:
        if noun not in self._kinds:
            raise CloudError(f"stackview cannot reach a real cloud's {noun.replace('_', ' ')}s")
        return self._kinds[noun]

    def lacks(self, kind: str) -> str | None:
        try:
            api = self.kind("server" if kind in NOVA_VERSIONS else kind).api
            api.persist(api.open)
            if kind in NOVA_VERSIONS:
                api.require(NOVA_VERSIONS[kind])
        except CloudError as error:
            return str(error)
        return None

    def marks(self, kind: str) -> bool:
        return self.kind(kind).marking is not None

    def longest_description(self, kind: str) -> int | None:
        known = self._kinds.get(kind)
        return LONGEST_DESCRIPTION if known and isinstance(known.marking, InDescription) else None

    def read(self, kind: str, id: str) -> CloudObject | None:
        return self._polling.get(kind, self.kind(kind)).read(id) if id else None

    def lookup(self, kind: str, name_or_id: str) -> CloudObject | None:
        return self.kind(kind).lookup(name_or_id)

    def find(self, kind: str, token: str) -> CloudObject | None:
        return self.kind(kind).find(mark_for(token)) if self.marks(kind) else None

    def search(self, kind: str, **fields: str) -> list[CloudObject]:
        return self.kind(kind).search(**fields)

    def create(
        self, kind: str, fields: Mapping[str, Any], token: str, spot: Spot | None = None
    ) -> CloudObject:
        item = self.kind(kind).create(fields, mark_for(token))
        self._changed(kind, item["id"], item)
        return item

    def update(self, kind: str, id: str, fields: Mapping[str, Any]) -> CloudObject:
        self._changed(kind, id)
        return self.kind(kind).update(id, fields)

    def act(self, kind: str, id: str, action: str, arguments: Mapping[str, Any]) -> None:
        self._changed(kind, id)
        self.kind(kind).act(id, action, arguments)

    def delete(self, kind: str, id: str) -> None:
        self.kind(kind).delete(id)
        self._changed(kind, id)

    def _changed(self, kind: str, id: str, item: CloudObject | None = None) -> None:
        if kind in self._polling:
            self._polling[kind].note(id, item)

    def zones(self) -> list[str]:
        return sorted(zone["name"] for zone in self.search("availability_zone"))

    def allocation(self, id: str) -> Allocation:
        try:
            return self.placement.allocation(str(uuid.UUID(id)))
        except (ValueError, CloudError):
            return {}

    def survey(
        self, quotas: Collection[str] | None = None, servers: Collection[str] = ()
    ) -> Survey:
        limits, unread = read_quotas(self, quotas)
        if quotas is not None and not {"instances", "cores"} & {*quotas}:
            return Survey(Fleet(), "spread", limits, unread)
        try:
            fleet = self.placement.fleet(servers)
            return Survey(fleet, "spread", limits, unread, chooses_hosts=True)
        except MissingService as error:
            reason = str(error)
        except CloudError as error:
            closed = isinstance(error, ApiError) and error.status == 403
            reason = (
                "the cloud does not show its capacity to this user (HTTP 403)"
                if closed
                else f"the cloud's capacity cannot be read: {error}"
            )
        return Survey(None, "spread", limits, unread, reason)

    def capacity_revision(self) -> str:
        """Nothing cheap tells that a real cloud's capacity has stayed the same."""
        return uuid.uuid4().hex
