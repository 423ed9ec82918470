"""A cloud wrapper for previews of Heat's stacks, which tolerates services that it cannot reach."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

from ...clouds import Cloud, CloudObject
from ...clouds.assumptions import assumed_id, assumed_object
from ...clouds.contract import CapacitySnapshot
from ...model.values import Withheld

# At run time `__getattr__` forwards the other methods. The base lets mypy check the overrides.
if TYPE_CHECKING:
    from ...clouds.openstack.cloud import OpenStackCloud as _CheckedAgainst
else:
    _CheckedAgainst = object


class LenientCloud(_CheckedAgainst):
    """Wraps a cloud, and assumes that a name exists where its service cannot be asked.

    Heat checks the name when it applies the plan.
    """

    simulated = False

    def __init__(self, cloud: Cloud, only_heat: bool) -> None:
        self._cloud, self.only_heat = cloud, only_heat
        self._unreadable: dict[str, bool] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cloud, name)

    def _is_unreadable(self, kind: str) -> bool:
        if kind not in self._unreadable:
            self._unreadable[kind] = (
                self.only_heat or self._cloud.unavailable_reason(kind) is not None
            )
        return self._unreadable[kind]

    def unavailable_reason(self, kind: str) -> None:
        return None

    def max_description_length(self, kind: str) -> None:
        return None  # Heat puts no token in a description.

    def lookup(self, kind: str, name_or_id: str) -> CloudObject | None:
        if self._is_unreadable(kind):
            return assumed_object(kind, assumed_id(kind, name_or_id))
        return self._cloud.lookup(kind, name_or_id)

    def read(self, kind: str, id: str) -> CloudObject | None:
        return None if self._is_unreadable(kind) else self._cloud.read(kind, id)

    def search(self, kind: str, **fields: str) -> list[CloudObject]:
        return [] if self._is_unreadable(kind) else self._cloud.search(kind, **fields)

    def outside_claims(self, stack_id: str) -> Callable[[str], str | None]:
        return (lambda id: None) if self.only_heat else self._cloud.outside_claims(stack_id)

    def zones(self) -> Any:
        return Withheld(key="zones") if self._is_unreadable("server") else self._cloud.zones()

    def read_capacity(
        self, quotas: Collection[str] | None = None, servers: Collection[str] = ()
    ) -> CapacitySnapshot:
        if self.only_heat:
            why = "only Heat's address is known, so the cloud's capacity cannot be read"
            return CapacitySnapshot(None, "spread", {}, dict.fromkeys(quotas or (), why), why)
        return self._cloud.read_capacity(quotas, servers)


def knows_only_heat(cloud: Cloud) -> bool:
    """Return whether Heat is the only service of this cloud whose address is known."""
    return isinstance(cloud, LenientCloud) and cloud.only_heat
