"""An `ObjectStore` in memory, which holds the throw-away copy of a cloud for a dry run."""

import json
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from ...model.errors import CloudError, NoFit
from ...placement import Allocation, Fleet, HostClaim
from ...placement.scheduler import Scheduler
from ..assumptions import assumed_object
from ..contract import CloudObject, Fields, Quota
from ..kinds import kind_key
from .objects import ObjectStore


class _Row(NamedTuple):
    seq: int
    kind: str
    name: str
    token: str | None
    # The object as JSON, so that each read makes a private copy.
    text: str


class Write(NamedTuple):
    """One change of an object. `before` and `after` are JSON, or None where it does not exist."""

    actor: str
    id: str
    before: str | None
    after: str | None


class MemoryObjectStore(ObjectStore):
    """Keeps objects in indexed dictionaries, and logs each write so that it can be undone."""

    def __init__(
        self,
        settings: Mapping[str, Any] | None = None,
        fleet: Fleet | None = None,
        blind: Callable[[str], str] = str,
    ) -> None:
        super().__init__()
        self.settings = {"quotas": {}, "policy": "spread", **(settings or {}), "latency": 0}
        self._scheduler = None if fleet is None else Scheduler(fleet, self.settings["policy"])
        self._has_limits = True
        self._blind, self._numbers = blind, count()
        self._rows: dict[str, _Row] = {}
        # By the key of each row that there has ever been: its kind.
        self._ever_held: dict[str, str] = {}
        # The ids by kind, by kind and name, and by token. Each dictionary is an ordered set.
        self._index: defaultdict[tuple[str | None, ...], dict[str, None]] = defaultdict(dict)
        self._links: dict[str, tuple[str, ...]] = {}
        self._holders: defaultdict[str, dict[str, dict[str, None]]] = defaultdict(dict)
        self._charges: dict[str, Mapping[str, int]] = {}
        self._totals: Counter[str] = Counter()
        # By subnet and address: the port. By port: its subnets and addresses.
        self._addresses: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._held: dict[str, tuple[tuple[str, str], ...]] = {}
        self._undo: list[Callable[[], object]] = []
        self._fetched: dict[tuple[str, str], str | None] = {}
        # By kind: why its objects could not be read from the real cloud.
        self.unread: dict[str, str] = {}
        # Given a kind and a name or an id that the copy lacks, this puts what the real cloud has.
        self.fetch: Callable[[str, str], None] | None = None
        # By an object's id: the calls that put those of its users that have not been read yet.
        self.fetch_users: dict[str, list[Callable[[], None]]] = {}
        # By the id of a subnet that other projects use too: the answer to `may_allocate`.
        self.address_guards: dict[str, Callable[[CloudObject, str | None], bool]] = {}
        # This names whoever is calling, for the logs below.
        self.actor: Callable[[], str] = str
        self.writes: list[Write] = []
        # By id: who made each new object and under which name, even if that was undone.
        self.made: dict[str, tuple[str, str]] = {}
        # By actor: why something that it asked for is not known.
        self.blind_spots: dict[str, str] = {}
        # By actor: why a call that succeeded here might fail on the real cloud. Such a doubt casts
        # none on the rest of the dry run.
        self.doubts: dict[str, str] = {}
        # Each warning, after its actor.
        self.warnings: list[tuple[str, str]] = []
        # The ids of the objects that have gained or lost a user.
        self.relinked: set[str] = set()
        # The subnets and addresses that nobody asked for, so that the apply may choose others.
        self.chosen: set[tuple[str, str]] = set()

    # Filling the copy

    def put(
        self,
        item: CloudObject,
        links: Iterable[str | None] = (),
        charges: Mapping[str, int] | None = None,
        token: str | None = None,
    ) -> None:
        """Store an object that exists already, in the simulator's form. No rule is applied."""
        self.put_encoded(item, json.dumps(item), token)
        self._put_links(self._key_of(item), item["kind"], _unique(links))
        self._put_charges(self._key_of(item), charges or {})

    def put_encoded(self, item: CloudObject, text: str, token: str | None) -> None:
        """Store an object that exists already, given its JSON too."""
        row = _Row(next(self._numbers), item["kind"], _name(item), token, text)
        self._put_row(self._key_of(item), row)

    def _key(self, kind: str, id: str) -> str:
        """Return the key of an object's row, which is its id unless another kind has that too.

        On a real cloud, a flavor and an aggregate may both be `1`, and a key pair and a domain
        `default`.
        """
        is_shared = self.copies_real_cloud and self._ever_held.get(id, kind) != kind
        return f"{kind}:{id}" if is_shared else id

    def _key_of(self, item: CloudObject) -> str:
        return self._key(item["kind"], item["id"])

    def has_held(self, kind: str, id: str) -> bool:
        """Say whether the copy has this object, or had it before a step deleted it."""
        return self._key(kind, id) in self._ever_held

    def put_relations(
        self, links: Mapping[str, Iterable[str]], charges: Mapping[str, Mapping[str, int]]
    ) -> None:
        """Store, by id, the links and the charges of objects that have been put."""
        for id in links.keys() & self._rows.keys():
            self._put_links(id, self._rows[id].kind, tuple(links[id]))
        for id, amounts in charges.items():
            self._put_charges(id, amounts)

    def set_quotas(self, quotas: Mapping[str, Quota]) -> None:
        """Set the limits and the usage, which includes the objects that have been put."""
        self.settings["quotas"] = {name: quota.limit for name, quota in quotas.items()}
        self.settings["used_elsewhere"] = {n: q.used - self._totals[n] for n, q in quotas.items()}

    def ignore_capacity(self) -> None:
        """Drop the fleet and the quotas, so that no call fails for lack of room."""
        self._scheduler, self._has_limits = None, False

    def _limits(self) -> dict[str, int]:
        return super()._limits() if self._has_limits else {}

    # Undoing

    def savepoint(self) -> int:
        """Return a number with which `roll_back` undoes all later writes."""
        return len(self._undo)

    def roll_back(self, savepoint: int) -> None:
        while len(self._undo) > savepoint:
            self._undo.pop()()

    # Objects

    def set(self, key: str, value: Any) -> None:
        self.settings[key] = value

    def warn(self, text: str) -> None:
        self.warnings.append((self.actor(), text))
        self._undo.append(self.warnings.pop)

    def blind(self, text: str) -> str:
        return self._blind(text)

    def new_id(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"stackview:dry-run:{next(self._numbers)}"))

    def _sorted(self, ids: Iterable[str]) -> list[str]:
        return sorted(ids, key=self._rows.__getitem__)

    def _read(self, ids: Iterable[str]) -> list[CloudObject]:
        return [json.loads(self._rows[id].text) for id in self._sorted(ids)]

    def _note_if_unread(self, kind: str) -> None:
        if kind in self.unread:
            self.blind_spots.setdefault(self.actor(), self.unread[kind])

    def _fetch_once(self, subject: tuple[str, str], fetch: Callable[[], None]) -> None:
        """Ask the real cloud, unless it has been asked this. A failure is a blind spot."""
        if subject not in self._fetched:
            self._fetched[subject] = None
            try:
                fetch()
            except CloudError as error:
                self._fetched[subject] = str(error)
        if why := self._fetched[subject]:
            self.blind_spots.setdefault(self.actor(), why)

    def _fetch_missing(self, kind: str, key: str) -> None:
        """Put the real cloud's objects with this name or id into the copy."""
        if self.fetch and key and key not in self.made:
            self._fetch_once((kind, key), partial(self.fetch, kind, key))

    def _users(self, target: str) -> Mapping[str, Iterable[str]]:
        """Return, by kind, the ids of the objects that use the one with this id."""
        for number, fetch in enumerate(self.fetch_users.get(target, ())):
            self._fetch_once((f"users {number}", target), fetch)
        return self._holders.get(target, {})

    def everything(self) -> list[CloudObject]:
        """Return the objects of all kinds."""
        return self._read(self._rows)

    def all(self, kind: str) -> list[CloudObject]:
        self._note_if_unread(kind := kind_key(kind))
        return self._read(self._index.get(("kind", kind), ()))

    def get(self, kind: str, id: str) -> CloudObject | None:
        kind, id = kind_key(kind), str(id or "")
        if id and not self.has_held(kind, id):
            self._fetch_missing(kind, id)
            if not self.has_held(kind, id):
                self._note_if_unread(kind)
        row = self._rows.get(self._key(kind, id))
        return json.loads(row.text) if row and row.kind == kind else assumed_object(kind, id)

    def find_any(self, id: str) -> CloudObject | None:
        """Return the object with this id, of whatever kind, or None."""
        return json.loads(self._rows[id].text) if id in self._rows else None

    def find_by_name(self, kind: str, name: str) -> list[CloudObject]:
        self._note_if_unread(kind := kind_key(kind))
        if not self._index.get(("name", kind, name := str(name))):
            self._fetch_missing(kind, name)
        return self._read(self._index.get(("name", kind, name), ()))

    def find_by_token(self, kind: str, token: str) -> CloudObject | None:
        return next(iter(self._read(self._index.get(("token", kind_key(kind), token), ()))), None)

    def user_ids(self, kind: str, target: str) -> list[str]:
        if target not in self.made:
            self._note_if_unread(kind_key(kind))
        return self._sorted(self._users(target).get(kind_key(kind), ()))

    def users_of(self, kind: str, target: str) -> list[CloudObject]:
        return self._read(self.user_ids(kind, target))

    def holders_of(self, target: str) -> list[CloudObject]:
        return self._read(id for ids in self._users(target).values() for id in ids)

    def _has_id(self, kind: str, id: str) -> bool:
        return self._key(kind, id) in self._rows

    def _insert(self, item: CloudObject, token: str | None, declared: bool) -> None:
        self.made[item["id"]] = self.actor(), _name(item)
        row = _Row(next(self._numbers), item["kind"], _name(item), token, json.dumps(item))
        self._write(self._key_of(item), row)

    def save(self, item: CloudObject) -> None:
        key = self._key_of(item)
        if (old := self._rows.get(key)) and (text := json.dumps(item)) != old.text:
            self._write(key, _Row(old.seq, old.kind, _name(item), old.token, text))

    def remove(self, item: CloudObject) -> None:
        if (key := self._key_of(item)) in self._rows:
            self.link(item, ())
            self._set_charges(key, {})
            self._write(key, None)

    def _write(self, id: str, row: _Row | None) -> None:
        old = self._rows.get(id)
        texts = (each.text if each else None for each in (old, row))
        self.writes.append(Write(self.actor(), id, *texts))
        self._undo += [self.writes.pop, partial(self._put_row, id, old)]
        self._put_row(id, row)

    def _put_row(self, id: str, row: _Row | None) -> None:
        for key in _index_keys(self._rows.pop(id, None)):
            del self._index[key][id]
        if row:
            self._rows[id] = row
            self._ever_held[id] = row.kind
        for key in _index_keys(row):
            self._index[key][id] = None

    def link(self, item: CloudObject, targets: Iterable[str | None]) -> None:
        if row := self._rows.get(id := self._key_of(item)):
            old, new = self._links.get(id, ()), _unique(targets)
            if old != new:
                self.relinked.update({*old} ^ {*new})
                self._undo.append(partial(self._put_links, id, row.kind, old))
                self._put_links(id, row.kind, new)

    def _put_links(self, id: str, kind: str, targets: tuple[str, ...]) -> None:
        for target in self._links.get(id, ()):
            del self._holders[target][kind][id]
        self._links[id] = targets
        for target in targets:
            self._holders[target].setdefault(kind, {})[id] = None

    # Addresses

    def address_holder(self, subnet_id: str, address: str) -> str | None:
        holder = self._addresses[subnet_id].get(address)
        if holder and self.copies_real_cloud and (subnet_id, address) in self.chosen:
            self.blind_spots.setdefault(self.actor(), "the cloud may give its address to another")
        return holder

    def _is_taken(self, subnet_id: str, address: str) -> bool:
        return address in self._addresses[subnet_id]

    def first_free_address(self, subnet_id: str, pools: Sequence[Fields]) -> str | None:
        address = super().first_free_address(subnet_id, pools)
        if address:
            self.chosen.add((subnet_id, address))
        return address

    def may_allocate(self, subnet_id: str, port: CloudObject, address: str | None) -> bool:
        guard = self.address_guards.get(subnet_id)
        return not guard or guard(port, address)

    def address_holders(self, subnet_id: str) -> list[str]:
        return list(dict.fromkeys(self._addresses[subnet_id].values()))

    def taken_addresses(self, subnet_id: str) -> Collection[str]:
        return self._addresses[subnet_id]

    def take_address(self, subnet_id: str, address: str, port_id: str) -> None:
        held = self._held.get(port_id, ())
        self._undo.append(partial(self._put_addresses, port_id, held))
        self._put_addresses(port_id, (*held, (subnet_id, address)))

    def release_addresses(self, port_id: str) -> None:
        self._undo.append(partial(self._put_addresses, port_id, self._held.get(port_id, ())))
        self._put_addresses(port_id, ())

    def _put_addresses(self, port_id: str, held: tuple[tuple[str, str], ...]) -> None:
        for subnet_id, address in {*self._held.get(port_id, ())}.difference(held):
            self._addresses[subnet_id].pop(address, None)
            self._taken_runs.pop(subnet_id, None)
        self._held[port_id] = held
        for subnet_id, address in held:
            self._addresses[subnet_id][address] = port_id

    # Quotas and the fleet

    def _charged(self, id: str | None = None) -> Counter[str]:
        return Counter(self._totals if id is None else self._charges.get(id, {}))

    def _set_charges(self, id: str, amounts: Mapping[str, int]) -> None:
        self._undo.append(partial(self._put_charges, id, self._charges.get(id, {})))
        self._put_charges(id, amounts)

    def _put_charges(self, id: str, amounts: Mapping[str, int]) -> None:
        for name, amount in self._charges.get(id, {}).items():
            self._totals[name] -= amount
        for name, amount in amounts.items():
            self._totals[name] += amount
        self._charges[id] = amounts

    def scheduler(self) -> Scheduler | None:
        return self._scheduler

    def fleet(self) -> Fleet | None:
        return self._scheduler.fleet if self._scheduler else None

    def claim(self, consumer: str, allocation: Allocation, claim: HostClaim | None = None) -> None:
        if scheduler := self._scheduler:
            held = scheduler.fleet.allocations.get(consumer, {})
            if held or allocation:
                old_claim = scheduler.fleet.claims.get(consumer)
                scheduler.claim(consumer, allocation, claim)
                self._undo.append(partial(_restore_claim, scheduler, consumer, held, old_claim))

    def edit_fleet(self, change: Callable[[Fleet], object]) -> None:
        if before := self._scheduler:
            change(fleet := before.fleet.copy())
            self._undo.append(partial(setattr, self, "_scheduler", before))
            self._scheduler = Scheduler(fleet, before.policy)


def _restore_claim(
    scheduler: Scheduler, consumer: str, held: Allocation, claim: HostClaim | None
) -> None:
    """Give a consumer back what it held, even on a provider that is over its capacity."""
    fleet = scheduler.fleet
    try:
        scheduler.claim(consumer, held, claim)
    except NoFit:
        claims = {name: other for name, other in fleet.claims.items() if name != consumer}
        claims |= {consumer: claim} if claim else {}
        fleet.reset(list(fleet.providers.values()), {**fleet.allocations, consumer: held}, claims)


def _name(item: CloudObject) -> str:
    return str(item["name"] or "")


def _unique(targets: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(target for target in dict.fromkeys(targets) if target)


def _index_keys(row: _Row | None) -> tuple[tuple[str | None, ...], ...]:
    if row is None:
        return ()
    return ("kind", row.kind), ("name", row.kind, row.name), ("token", row.kind, row.token)
