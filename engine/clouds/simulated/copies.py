"""`CloudCopy`: a throw-away copy of a cloud, in memory, on which a dry run carries out a plan."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

from ...model.fit import Allocation
from ..contract import CapacitySnapshot, Cloud, CloudObject
from ..marks import mark_for
from .calls import SimulatedCloud
from .memory_objects import MemoryObjectStore


class CloudCopy(SimulatedCloud):
    """Implements `Cloud` with the simulators. Nothing waits, and only one thread may use it."""

    name = "copy"

    def __init__(self, store: MemoryObjectStore) -> None:
        self.store = store
        # Given an object's id, this names its owner if that is a stack outside our state.
        self.owners: Callable[[str], str | None] = lambda id: None
        # Why no plan is sure to fit, such as a listing that failed.
        self.doubts: list[str] = []

    @staticmethod
    def of_real(cloud: Cloud) -> "CloudCopy":
        """Return an empty copy of a real cloud, to be filled through its `store`."""
        return _CopyOfRealCloud(cloud)

    def _read(self) -> AbstractContextManager[MemoryObjectStore]:
        return nullcontext(self.store)

    @contextmanager
    def _write(
        self, call: str, kind: str, id: str | None, name: str = ""
    ) -> Iterator[MemoryObjectStore]:
        savepoint = self.store.savepoint()
        try:
            yield self.store
        except BaseException:
            self.store.roll_back(savepoint)
            raise

    def for_rehearsal(self) -> "CloudCopy":
        self.store.rehearsing = True
        return self

    def allocation(self, id: str) -> Allocation:
        fleet = self.store.fleet()
        return dict(fleet.allocations.get(id, {})) if fleet else {}

    def read_capacity(
        self, quotas: Collection[str] | None = None, servers: Collection[str] = ()
    ) -> CapacitySnapshot:
        fleet, policy = self.store.fleet(), self.store.settings["policy"]
        return CapacitySnapshot(fleet.copy() if fleet else None, policy, self.store.quotas())

    def capacity_revision(self) -> str:
        return str(self.store.savepoint())


class _CopyOfRealCloud(CloudCopy):
    """A copy with no fleet, which asks the real cloud what its objects do not tell."""

    def __init__(self, cloud: Cloud) -> None:
        super().__init__(MemoryObjectStore())
        self.store.copies_real_cloud = True
        self.store.set("project", cloud.project_id)
        self._real, self._zones = cloud, cache(cloud.zones)
        self._outside_claims = cache(cloud.outside_claims)
        self._unavailable_reason = cache(cloud.unavailable_reason)

    def unavailable_reason(self, kind: str) -> str | None:
        return self._unavailable_reason(kind)

    def supports_tokens(self, kind: str) -> bool:
        return self._real.supports_tokens(kind)

    def max_description_length(self, kind: str) -> int | None:
        return self._real.max_description_length(kind)

    def outside_claims(self, stack_id: str) -> Callable[[str], str | None]:
        claim = self._outside_claims(stack_id)
        return lambda id: None if id in self.store.made else claim(id)

    def zones(self) -> list[str]:
        return self._zones()

    def find(self, kind: str, token: str) -> CloudObject | None:
        """Return the object with this token. The real cloud's objects are stored by their marks."""
        return super().find(kind, token) or super().find(kind, mark_for(token))
