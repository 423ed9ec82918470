"""`ObjectStore`: what a simulator may ask of the objects, links, addresses and quotas it keeps."""

import time
import uuid
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from ipaddress import ip_address
from typing import Any

from ...model.clock import is_due_within
from ...model.errors import CloudError
from ...model.storable import to_storable_text
from ...placement import Allocation, Fleet, HostClaim
from ...placement.scheduler import Scheduler
from ..contract import CloudObject, Fields, Quota
from ..kinds import describe, in_words

_SALT = "id_salt"
# The setting for the limits that stacks have set.
_OVERRIDES = "quota_overrides"
# By subnet, and by a pool's first address: how many addresses from there were last seen taken.
TakenRuns = dict[str, dict[str, int]]


class ObjectStore(ABC):
    """A simulated cloud's objects and settings, in SQL or in memory.

    Every read returns private copies, in the order of creation. All that one call of the cloud
    wrote is undone if that call fails.
    """

    # Whether an id that names no object is taken to exist elsewhere.
    rehearsing = False
    # Whether the objects are a real cloud's, copied for a dry run.
    copies_real_cloud = False
    settings: dict[str, Any]

    def __init__(self, taken_runs: TakenRuns | None = None) -> None:
        self._taken_runs = {} if taken_runs is None else taken_runs

    @property
    def is_admin(self) -> bool:
        """Say whether the user may make the calls that a cloud keeps for its administrators."""
        return bool(self.settings.get("admin", True))

    def warn(self, text: str) -> None:  # noqa: B027
        """In a dry run, add a warning to the plan about the step that is making this call."""

    @abstractmethod
    def set(self, key: str, value: Any) -> None:
        """Store one of the cloud's settings."""

    @abstractmethod
    def blind(self, text: str) -> str:
        """Return a text as the state's indexes hold it, which is a digest in a shared state."""

    # Objects

    @abstractmethod
    def all(self, kind: str) -> list[CloudObject]: ...

    @abstractmethod
    def get(self, kind: str, id: str) -> CloudObject | None:
        """Return the stored or assumed object with this id, or None."""

    @abstractmethod
    def find_by_name(self, kind: str, name: str) -> list[CloudObject]: ...

    @abstractmethod
    def find_by_token(self, kind: str, token: str) -> CloudObject | None: ...

    @abstractmethod
    def users_of(self, kind: str, target: str) -> list[CloudObject]:
        """Return the objects of a kind that are linked to the object with the id `target`."""

    @abstractmethod
    def user_ids(self, kind: str, target: str) -> list[str]:
        """Return the ids of what `users_of` would, without the cost of reading the objects."""

    @abstractmethod
    def holders_of(self, target: str) -> list[CloudObject]:
        """Return the objects of any kind that use the object with this id."""

    @abstractmethod
    def save(self, item: CloudObject) -> None: ...

    @abstractmethod
    def remove(self, item: CloudObject) -> None:
        """Remove an object, with its links and its charges."""

    @abstractmethod
    def link(self, item: CloudObject, targets: Iterable[str | None]) -> None:
        """Record the ids of all the objects that `item` now uses."""

    @abstractmethod
    def _has_id(self, kind: str, id: str) -> bool: ...

    @abstractmethod
    def _insert(self, item: CloudObject, token: str | None, declared: bool) -> None: ...

    def new_id(self) -> str:
        """Return a UUID for a new object."""
        return str(uuid.uuid4())

    def add(
        self, kind: str, fields: Fields, token: str | None = None, declared: bool = False
    ) -> CloudObject:
        item = {"id": self.new_id(), "name": "", **fields, "kind": kind}
        if "id" in fields and self._has_id(kind, item["id"]):
            raise CloudError(f"{describe(item)} already exists, or its id is taken")
        if not declared:
            self.start_building(item)
        self._insert(item, token, declared)
        return item

    def require(self, kind: str, id: str) -> CloudObject:
        """Return the object with this id. Raise `CloudError` if there is none."""
        item = self.get(kind, id)
        if item is None:
            raise CloudError(f"{in_words(kind)} {id} does not exist")
        return item

    def id_for_name(self, kind: str, name: str) -> str:
        """Derive a stable id from a name. It is a salted digest, so it does not reveal the name."""
        if _SALT not in self.settings:
            self.set(_SALT, self.new_id().replace("-", ""))
        salted = self.blind(f"{self.settings[_SALT]}:{kind}:{to_storable_text(name)}")
        return str(uuid.uuid5(uuid.NAMESPACE_URL, salted))

    def refuse_duplicate_name(self, item: CloudObject, *scope: str) -> None:
        """Raise `CloudError` if another object has the same name, and the same `scope` fields."""
        for other in self.find_by_name(item["kind"], item["name"]):
            if other["id"] != item["id"] and all(other[field] == item[field] for field in scope):
                raise CloudError(f"{describe(other)} already exists")

    def start_building(self, item: CloudObject) -> None:
        """Make an object pending for as many seconds as the cloud's `latency` setting says."""
        if self.settings["latency"]:
            item["ready_at"] = time.time() + self.settings["latency"]

    def is_building(self, item: CloudObject) -> bool:
        """Say whether an object is still pending.

        It never is for longer than `latency`, even if the system clock is set back.
        """
        return "ready_at" in item and is_due_within(item["ready_at"], self.settings["latency"])

    # Addresses

    @abstractmethod
    def address_holder(self, subnet_id: str, address: str) -> str | None:
        """Return the id of the port that has this address, or None if it is free."""

    @abstractmethod
    def address_holders(self, subnet_id: str) -> list[str]:
        """Return the ids of all the ports that have an address of this subnet."""

    @abstractmethod
    def take_address(self, subnet_id: str, address: str, port_id: str) -> None: ...

    @abstractmethod
    def release_addresses(self, port_id: str) -> None: ...

    @abstractmethod
    def taken_addresses(self, subnet_id: str) -> Collection[str]: ...

    def may_allocate(self, subnet_id: str, port: CloudObject, address: str | None) -> bool:
        """Say whether other projects leave a port this address of a subnet or, given None, any.

        Only a copy of a real cloud has other projects.
        """
        return True

    def _is_taken(self, subnet_id: str, address: str) -> bool:
        return self.address_holder(subnet_id, address) is not None

    def first_free_address(self, subnet_id: str, pools: Sequence[Fields]) -> str | None:
        """Return the first free address of a subnet's allocation pools, or None."""
        # A search goes on where the last one ended, so a subnet is filled in linear time.
        if runs := self._taken_runs.get(subnet_id):
            found = _first_free(pools, runs, lambda address: self._is_taken(subnet_id, address))
            if found:
                return found
        runs = self._taken_runs[subnet_id] = {}
        return _first_free(pools, runs, self.taken_addresses(subnet_id).__contains__)

    # Quotas

    @abstractmethod
    def _charged(self, id: str | None = None) -> Counter[str]:
        """Return, by quota, the charges of one object or by default of all."""

    @abstractmethod
    def _set_charges(self, id: str, amounts: Mapping[str, int]) -> None: ...

    def limit(self, name: str) -> int | None:
        """Return a quota's limit, or None if it has none."""
        return self._limits().get(name)

    def _limits(self) -> dict[str, int]:
        overrides = self.settings.get(_OVERRIDES, {})
        limits = self.settings["quotas"] | overrides
        return {name: limit for name, limit in limits.items() if overrides.get(name) != -1}

    def override_limits(self, limits: Mapping[str, int], dropped: Collection[str]) -> None:
        """Set some limits in place of the cloud's own, and drop others that were set so."""
        kept = {n: v for n, v in self.settings.get(_OVERRIDES, {}).items() if n not in dropped}
        self.set(_OVERRIDES, kept | dict(limits))

    def quotas(self) -> dict[str, Quota]:
        limits = self._limits()
        if not limits:
            return {}
        used = self._charged()
        used.update(self.settings.get("used_elsewhere", {}))
        return {name: Quota(limit, used[name]) for name, limit in limits.items()}

    def charge(self, item: CloudObject, **amounts: int) -> None:
        """Set what `item` counts against the quotas. Raise `CloudError` if it grows beyond one."""
        if amounts.keys() & self._limits().keys():
            quotas, held = self.quotas(), self._charged(item["id"])
            for name, amount in amounts.items():
                more, quota = amount - held[name], quotas.get(name)
                if quota and more > 0 and quota.used + more > quota.limit:
                    raise CloudError(
                        f"quota exceeded for {name}: {more} more requested, "
                        f"{quota.used} of {quota.limit} used"
                    )
        self._set_charges(item["id"], amounts)

    # The fleet

    @abstractmethod
    def scheduler(self) -> Scheduler | None:
        """Return the fleet's scheduler, for a call that writes. Change its fleet only by `claim`.

        The result is None in a copy that has no fleet, where nothing is placed.
        """

    @abstractmethod
    def fleet(self) -> Fleet | None:
        """Return the fleet for reading, or None in a copy that has none."""

    @abstractmethod
    def claim(self, consumer: str, allocation: Allocation, claim: HostClaim | None = None) -> None:
        """Replace what a server or a volume holds of the fleet. An empty allocation frees it."""

    @abstractmethod
    def edit_fleet(self, change: Callable[[Fleet], object]) -> None:
        """Apply `change` to a copy of the fleet, and keep the result."""


def _first_free(
    pools: Sequence[Fields], runs: dict[str, int], is_taken: Callable[[str], bool]
) -> str | None:
    """Return the first free address after each pool's run of taken ones, and extend those runs."""
    for pool in pools:
        first, last = ip_address(pool["start"]), ip_address(pool["end"])
        for offset in range(runs.get(pool["start"], 0), int(last) - int(first) + 1):
            runs[pool["start"]] = offset
            if not is_taken(address := str(first + offset)):
                return address
    return None
