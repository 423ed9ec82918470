"""What a resource type is given to work with: a recorded resource, or a step that acts on one."""

import asyncio
import hashlib
import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ParamSpec, Protocol, TypeVar

from ..clouds import Cloud, CloudObject
from ..clouds.contract import poll_pause
from ..clouds.kinds import in_words, kind_key, require_kind
from ..clouds.operation_cloud import OperationCloud
from ..model.errors import CloudError, OutcomeUnknown
from ..model.fit import Placement
from ..model.remedies import Remedy
from ..model.values import Scrubber, Value

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_NAME_LENGTH = 63


def _failure(kind: str, item: CloudObject, what: str) -> CloudError:
    reason = (item.get("fault") or {}).get("message", "the cloud gives no reason")
    return CloudError(f"{in_words(kind)} {item['id']} {what}: {reason}")


@dataclass(kw_only=True)
class Existing:
    """A resource as it was recorded. `properties` are plain values, with secrets revealed.

    `token` is unique to this resource, and labels its objects so that they can be found again. The
    methods that ask the cloud block, and raise `CloudError` if it fails.
    """

    stack: str
    path: str
    token: str
    # The cloud's id. A type that makes no cloud object may leave it, and is then given one.
    id: str | None
    properties: dict[str, Value] = field(repr=False)
    # The type's own notes, kept with the resource. They must be JSON.
    data: dict[str, Value] = field(repr=False)
    cloud: Cloud

    @property
    def default_name(self) -> str:
        """Return a generated name made of the stack, the path and the token.

        It is saved in `data`, so it stays the same when the resource is moved.
        """
        if "default_name" not in self.data:
            suffix = hashlib.sha256(self.token.encode()).hexdigest()[:8]
            stem = f"{self.stack}-{self.path.replace('/', '-')}"[: _NAME_LENGTH - len(suffix) - 1]
            self.data["default_name"] = f"{stem}-{suffix}"
        return str(self.data["default_name"])

    def with_properties(self, properties: dict[str, Value]) -> "Existing":
        """Return a copy of this resource with other properties."""
        return replace(self, properties=properties)

    def id_of(self, kind: str, name_or_id: str) -> str:
        """Return the id of the object with this name or id. Raise `CloudError` if there is none."""
        if isinstance(self.cloud, OperationCloud):
            id = self.cloud.lookup_id(kind, name_or_id)
        else:
            id = (self.cloud.lookup(kind, name_or_id) or {}).get("id")
        if id is None:
            raise CloudError(f"there is no {in_words(kind)} '{name_or_id}'")
        return str(id)

    def read_cached(self, kind: str, id: str, *changed_by: str) -> CloudObject | None:
        """Read an object to show it in an attribute. The steps of an operation share the answer.

        `changed_by` names the other kinds whose changes can alter the object.
        """
        if isinstance(self.cloud, OperationCloud):
            return self.cloud.read_cached(kind, id, changed_by)
        return self.cloud.read(kind, id)

    def find_own(self, kind: str) -> CloudObject | None:
        """Return the resource's object, by its id or, if that was never saved, by its token.

        The result is None if there is none. For a kind that carries no token, see `confirm_own`.
        """
        if self.id:
            return self.cloud.read(kind, self.id)
        if unmarked := self.data.get("unmarked"):
            identity = unmarked.get("identity")
            alike = self.cloud.search(kind, **(identity or {"name": unmarked["name"]}))
            new = next((item for item in alike if item["id"] not in unmarked["others"]), None)
            return new if identity or not new else self.confirm_own(kind, new)
        return self.cloud.find(kind, self.token)

    def confirm_own(self, kind: str, item: CloudObject) -> CloudObject:
        """Return `item` if this resource's interrupted creation made it, or raise `OutcomeUnknown`.

        The object carries no token, so only a generated name proves that. The error asks the
        operator to decide.
        """
        if item["name"] == self.default_name:
            return item
        raise OutcomeUnknown(
            f"{self.path}: nothing shows whether the step that was cut short made the "
            f"{in_words(kind)} {item['id']}. If it did, delete that in the cloud; if not, "
            f"use {Remedy('forget', self.stack, (self.path,)).in_both_forms}. Then retry"
        )

    def find_part(self, kind: str, part: str) -> CloudObject | None:
        """Return the object that `Step.create_part` made under the name `part`, or None."""
        parts = self.data.get("parts", {})
        if part not in parts:
            return None
        if parts[part]:
            return self.cloud.read(kind, parts[part])
        return self.cloud.find(kind, f"{self.token}-{part}")


@dataclass(frozen=True, slots=True)
class Peer:
    """Another resource of the stack, found by what `get_resource` gives. Secrets are marked."""

    path: str
    type: str
    properties: dict[str, Value] = field(repr=False)
    metadata: Value = field(repr=False)
    attributes: dict[str, Value] = field(repr=False)
    data: dict[str, Value] = field(repr=False)
    # Only in a preview's diagnostics: its planned action, and the properties that change.
    action: str = ""
    changed: Collection[str] = ()


@dataclass(frozen=True, slots=True)
class GuestExpectations:
    """Whether and how the servers' guests can send signals during an operation."""

    # No guest boots, since the cloud is simulated.
    simulated: bool = True
    # In a rehearsal, the guests' signals are assumed to arrive.
    assumed: bool = False
    signal_url: str | None = None


class StepRuntime(Protocol):
    """The services that the runner gives to a step."""

    @property
    def guests(self) -> GuestExpectations:
        """Return what the operation can expect of the servers' guests."""

    @property
    def scrubber(self) -> Scrubber:
        """Return the scrubber that knows the operation's secrets."""

    @property
    def number(self) -> int:
        """Return the number of the operation, which its rollback shares."""

    @property
    def stack_id(self) -> str:
        """Return the id of the stack."""

    def peer(self, reference: str) -> Peer | None:
        """Return the stack's resource for which `get_resource` gives this, or None."""

    def remaining_peers(self) -> list[Peer]:
        """Return the stack's resources, except those that this operation is deleting."""

    def pending_deletes(self) -> list[tuple[str, "Step"]]:
        """Return the type and the step of each resource that this operation has yet to delete."""

    def set_peer_data(self, reference: str, data: dict[str, Value]) -> None:
        """Replace the data of the resource that has this reference."""

    def set_peer_value(self, reference: str, key: str, value: Value) -> None:
        """Set one key in a resource's data. A step that runs on that resource does not undo it."""

    def leave_to_cloud(self, step: "Step", ids: Collection[str]) -> None:
        """Note that the cloud decides whether a step draws on these of its `outgoing` objects."""

    async def sleep(self, seconds: float) -> None:
        """Carry out `Step.sleep`."""

    async def save(self, step: "Step") -> None:
        """Carry out `Step.save`."""

    def report(self, step: "Step", text: str) -> None:
        """Carry out `Step.report`."""


@dataclass(kw_only=True)
class Step(Existing):
    """One action on one resource. It may be run again after a kill, so it must be idempotent.

    The runner records `id` and `data` when the action ends, and at each `save`.
    """

    runtime: StepRuntime
    # For an update: the earlier properties, and the names of those that differ.
    before: dict[str, Value] = field(default_factory=dict, repr=False)
    changed: frozenset[str] = frozenset()
    # An earlier attempt at this creation was cut short, and may have left objects.
    resumed: bool = False
    # The step is part of a rollback.
    undoing: bool = False
    placement: Placement | None = None
    # The ids of the objects that others draw on, such as subnets, and that the clean-up deletes.
    outgoing: frozenset[str] = frozenset()
    # The properties and the resource's metadata, with secrets still marked.
    marked: dict[str, Value] = field(default_factory=dict, repr=False)
    metadata: Value = field(default=None, repr=False)
    # The kind and the object that `wait_ready` has just read. Any other call or sleep clears it.
    just_read: tuple[str, CloudObject] | None = field(default=None, init=False, repr=False)
    # When `read_back` began, by `time.monotonic`.
    read_back_at: float = 0

    def find_own(self, kind: str) -> CloudObject | None:
        seen_kind, item = self.just_read or ("", {})
        if (seen_kind, item.get("id")) == (kind_key(kind), self.id):
            return dict(item)
        return super().find_own(kind)

    async def read_back(self, read: Callable[["Step"], _Result]) -> _Result:
        """Run a function that only reads what the step has made, such as its attributes.

        If the step ended by waiting for its own object, `find_own` does not read that again.
        """
        self.read_back_at = time.monotonic()
        try:
            return await asyncio.to_thread(read, self)
        finally:
            self.just_read = None

    async def sleep(self, seconds: float) -> None:
        """Wait for some seconds. If the operation is cancelled, this raises and ends the step."""
        self.just_read = None
        await self.runtime.sleep(seconds)

    async def save(self) -> None:
        """Commit `id` and `data` to the store, so that they survive a kill."""
        await self.runtime.save(self)

    def report(self, text: str) -> None:
        """Add a line of progress to the journal."""
        self.runtime.report(self, text)

    async def call(
        self,
        blocking: Callable[_Arguments, _Result],
        /,
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Result:
        """Run a blocking function in a thread. Return its result, or raise its exception."""
        self.just_read = None
        return await asyncio.to_thread(blocking, *args, **kwargs)

    async def create_own(self, kind: str, fields: Mapping[str, Any]) -> CloudObject:
        """Create the resource's object, or find the one that an earlier attempt made, and set `id`.

        Return the object, which may still be pending. Raise `CloudError` if the cloud refuses.
        """
        item = await self.call(self.find_own, kind) if self.resumed else None
        if item and fields.get("tags") and not item.get("tags"):
            # Neutron sets tags in a separate call, which the earlier attempt may not have reached.
            item = await self.call(self.cloud.update, kind, item["id"], {"tags": fields["tags"]})
        if item is None:
            self.id = None
            item = await self._create(kind, fields)
        self.id = item["id"]
        self.data.pop("unmarked", None)
        if require_kind(kind).status.is_pending(item):
            # Save the id now: a restore from a backup overwrites the volume's token.
            await self.save()
        return item

    async def _create(self, kind: str, fields: Mapping[str, Any]) -> CloudObject:
        if not self.cloud.supports_tokens(kind):
            names = require_kind(kind).api.identity
            identity = {name: fields[name] for name in names if fields.get(name) is not None}
            wanted = identity or {"name": fields["name"]}
            others = [item["id"] for item in await self.call(self.cloud.search, kind, **wanted)]
            self.data["unmarked"] = ({"identity": identity} if identity else wanted) | {
                "others": others
            }
            await self.save()
        try:
            return await self.call(self.cloud.create, kind, fields, self.token, self.placement)
        except CloudError as error:
            if not isinstance(error, OutcomeUnknown):
                self.data.pop("unmarked", None)
            raise

    async def create_part(self, kind: str, part: str, fields: Mapping[str, Any]) -> CloudObject:
        """Create an additional object, or find it again, and return it once it is ready.

        `part` tells it from the resource's other objects. Errors are those of `wait_ready`.
        """
        item = await self.call(self.find_part, kind, part)
        parts = self.data.setdefault("parts", {})
        if item is None:
            parts[part] = None
            await self.save()
            item = await self.call(self.cloud.create, kind, fields, f"{self.token}-{part}")
        parts[part] = item["id"]
        return await self.wait_ready(kind, item)

    async def run_action(self, kind: str, id: str, action: str, **arguments: Any) -> CloudObject:
        """Start an action on an object, and return the object once it is ready again."""
        await self.call(self.cloud.act, kind, id, action, arguments)
        return await self.wait_ready(kind, id)

    def pauses(self) -> Iterator[float]:
        """Yield the seconds to wait between reads of a pending object. The first are shorter.

        On a real cloud, the waits of all steps end together, so one fresh listing answers them all.
        """
        clock = asyncio.get_running_loop().time  # In a dry run, that is simulated.
        began = clock()
        while True:
            pause = poll_pause((now := clock()) - began, self.cloud.poll_seconds)
            if not self.cloud.simulated:
                # Wait for the next multiple of the pause that is at least a quarter of it away.
                pause = math.ceil(now / pause + 0.25) * pause - now
            yield pause

    async def wait_ready(self, kind: str, item_or_id: CloudObject | str) -> CloudObject:
        """Wait until an object is no longer pending, and return it.

        Raise `CloudError` if it has gone, or has a status that its kind counts as failed.
        """
        item: CloudObject | None
        if isinstance(item_or_id, str):
            id, item = item_or_id, await self.call(self.cloud.read, kind, item_or_id)
        else:
            id, item = item_or_id["id"], item_or_id
        status, pauses = require_kind(kind).status, self.pauses()
        while item and status.is_pending(item):
            await self.sleep(next(pauses))
            item = await self.call(self.cloud.read, kind, id)
        if item is None:
            raise CloudError(f"{in_words(kind)} {id} no longer exists")
        if status.is_failed(item):
            raise _failure(kind, item, f"went to {item[status.field]}")
        if item is not item_or_id:  # The answer to a create or an update may differ from a read.
            self.just_read = kind_key(kind), item
        return item

    async def delete_and_wait(self, kind: str, id: str) -> None:
        """Delete an object and wait until it has gone. Raise `CloudError` if it fails instead."""
        await self.call(self.cloud.delete, kind, id)
        if require_kind(kind).api.deletes_at_once and not self.cloud.simulated:
            return
        failed_reads, pauses = 0, self.pauses()
        if require_kind(kind).status.deleting and not self.cloud.simulated:
            await self.sleep(next(pauses))  # The service deletes it in the background.
        while item := await self.call(self.cloud.read, kind, id):
            # A server that is deleted while it builds passes through ERROR.
            failed_reads = failed_reads + 1 if require_kind(kind).status.is_failed(item) else 0
            if failed_reads > 2:
                raise _failure(kind, item, "could not be deleted")
            if item.get("status") == "SOFT_DELETED":
                await self.call(self.cloud.delete, kind, id)
            await self.sleep(self.cloud.poll_seconds if failed_reads else next(pauses))
