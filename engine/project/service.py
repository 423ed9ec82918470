"""`Engine.project`: reads and caches the inventory of a whole project."""

import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, cast

from ..clouds import Cloud
from ..clouds.directory import CloudDirectory
from ..clouds.simulated.cloud import LocalCloud
from ..clouds.sites import Sites
from ..inventory.local import read_local_inventory
from ..inventory.snapshot import ProjectInventory
from ..model.gc_pause import gc_paused
from ..model.plan import Plan
from ..model.records import is_within
from ..model.sites import HOME
from ..model.views import Stack
from ..resources.registry import TypeRegistry
from ..store import Store
from ..store.heat_secrets import HeatSecrets
from .kinds import all_kinds, kinds_using
from .snapshot import ProjectSnapshot
from .stack_resources import kind_of, read_own_resources
from .uses import Use

if TYPE_CHECKING:
    from ..clouds.openstack.cloud import OpenStackCloud
    from .heat_resources import HeatReading, HeatResourceReader

# How long a snapshot is reused while no stack changes: on the local cloud, and on a real one.
_LOCAL_SECONDS, _REAL_SECONDS = 5, 120
# However short that is, it is reused for this many times as long as it took to read.
_REUSE_FACTOR = 20


def _has_only_heat(cloud: Cloud) -> bool:
    real = cast("OpenStackCloud", cloud)
    return not (cloud.simulated or real.connection.may_have_service("network"))


@dataclass(frozen=True, slots=True)
class _CachedSnapshot:
    snapshot: ProjectSnapshot
    stacks_token: object
    good_until: float


class ProjectReader:
    """Reads what a project holds, with owners and users. Every method blocks.

    A `cloud` is a stack's cloud binding. By default it is the cloud on which new stacks are made.
    """

    def __init__(
        self,
        store: Store,
        clouds: CloudDirectory,
        types: TypeRegistry,
        stacks_token: Callable[[], object],
    ) -> None:
        """`stacks_token` gives a value that differs once any stack has changed."""
        self._store, self._clouds, self._types = store, clouds, types
        self._stacks_token = stacks_token
        self._cached: dict[str, _CachedSnapshot] = {}
        self._heat_readers: dict[str, HeatResourceReader] = {}
        self._lock = threading.Lock()

    def read(self, cloud: str | None = None, *, fresh: bool = False) -> ProjectSnapshot:
        """Return a snapshot of every kind of object. What could not be read is in its `unread`.

        Unless `fresh`, a recent one is reused while no stack has changed. Raises `Refused` if the
        cloud cannot be signed in to.
        """
        cloud = cloud or self._clouds.current_binding()
        with self._lock:
            token, cached = self._stacks_token(), self._cached.get(cloud)
            is_recent = cached and time.monotonic() < cached.good_until
            if cached and is_recent and cached.stacks_token == token and not fresh:
                return cached.snapshot
            opened = self._clouds.get(cloud)
            snapshot = self.with_owners(opened, self.list_objects(opened))
            least = _LOCAL_SECONDS if opened.simulated or snapshot.unread else _REAL_SECONDS
            good_until = time.monotonic() + max(least, _REUSE_FACTOR * snapshot.age_seconds)
            self._cached[cloud] = _CachedSnapshot(snapshot, token, good_until)
            return snapshot

    def forget(self) -> None:
        """Drop the cached snapshots, after a change that no stack has made."""
        self._cached.clear()

    def users_of(self, stack: Stack, path: str) -> tuple[list[Use], dict[str, str]]:
        """Return the uses of one resource from outside its stack, and what could not be read.

        Only the kinds that can use its objects are listed.
        """
        within = (one for one in stack.resources.values() if is_within(one.path, path) and one.id)
        kinds = {kind for one in within if (kind := kind_of(self._types.get(one.type)))}
        if not (kinds and stack.kind.on_cloud):
            return [], {}
        own = None if stack.in_heat else self._store.stack(stack.id).cloud
        cloud = self._clouds.get(own or self._clouds.current_binding())
        if _has_only_heat(cloud):
            return [], {"the project's objects": "only Heat's address is known"}
        records = () if stack.in_heat else self._store.records(self._store.stack(stack.id))
        sites = dict.fromkeys(r.site for r in records if is_within(r.path, path)) or [HOME]
        uses: list[Use] = []
        unread: dict[str, str] = {}
        for there in map(Sites(cloud).cloud, sites):
            snapshot = self.with_owners(there, self.list_objects(there, kinds_using(kinds)))
            uses += (use for use in snapshot.used_by(stack.address, path) if use not in uses)
            unread |= snapshot.unread
        return uses, unread

    def read_users(self, cloud: str, kinds: Collection[str]) -> ProjectSnapshot | None:
        """Read what may use objects of these kinds. Return None if only Heat can be reached."""
        opened = self._clouds.get(cloud)
        if _has_only_heat(opened):
            return None
        return self.with_owners(opened, self.list_objects(opened, kinds_using(kinds)))

    def name_blocking_stacks(self, plan: Plan) -> Plan:
        """Add to a delete whose dry run has met trouble each stack that stands in its way."""
        from .blocked_deletes import with_blocking_stacks

        return with_blocking_stacks(plan, partial(self.read_users, plan.inputs.cloud), self._types)

    def list_objects(self, cloud: Cloud, kinds: Collection[str] | None = None) -> ProjectInventory:
        """List the objects of some kinds, or of all. The local cloud gives all either way."""
        if isinstance(cloud, LocalCloud):
            with gc_paused():
                return read_local_inventory(cloud, self._store)
        from ..inventory.listings import Listings

        real, cached = cast("OpenStackCloud", cloud), self._cached.get(cloud.name)
        earlier = cached.snapshot.inventory if cached else None
        listings = Listings(real, self._store, with_all_children=True, earlier=earlier)
        return listings.snapshot(all_kinds() if kinds is None else kinds)

    def with_owners(
        self, cloud: Cloud, inventory: ProjectInventory, *, ask_heat: bool = True
    ) -> ProjectSnapshot:
        """Return the snapshot of an inventory. Without `ask_heat`, Heat's objects seem unowned."""
        heat = self._read_heat(cloud) if ask_heat and not cloud.simulated else None
        with gc_paused():
            resources = [*read_own_resources(self._store, self._types, cloud.name, inventory)]
            resources += heat.resources if heat else ()
            return ProjectSnapshot(inventory, resources, heat.unread if heat else {})

    def _read_heat(self, cloud: Cloud) -> "HeatReading":
        from ..clouds.openstack.heat_api import HeatApi
        from .heat_resources import HeatResourceReader

        if cloud.name not in self._heat_readers:
            connection = cast("OpenStackCloud", cloud).connection
            secrets = HeatSecrets(self._store.database, str(connection.binding))
            api = HeatApi(connection, patient=True)
            self._heat_readers[cloud.name] = HeatResourceReader(api, secrets, self._types)
        return self._heat_readers[cloud.name].read()
