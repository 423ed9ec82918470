"""The Engine's use cases, for the stacks of one cloud's Heat."""

import json
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import cast

import yaml

from ...clouds import Cloud
from ...clouds.openstack.connection import CloudConnection
from ...clouds.openstack.errors import ApiError, MissingService
from ...clouds.openstack.heat_api import HeatApi, HeatItem, HeatStackRef, stack_ref
from ...language.masking import mask_template
from ...model.cloud_binding import CloudBinding
from ...model.definition import Definition
from ...model.errors import (
    CloudError,
    NotFound,
    OutcomeUnknown,
    Refused,
    StackviewError,
    StalePlan,
    did_you_mean,
)
from ...model.inputs import Inputs
from ...model.plan import Plan, check_applicable
from ...model.values import Scrubber, Secret
from ...model.views import (
    HEAT_PREFIX,
    Event,
    Graph,
    HeatReadStatus,
    ResourceDetail,
    Stack,
    StackSummary,
)
from ...planning.ambiguous_values import plan_with_ambiguity_check
from ...planning.graphs import topological_order
from ...planning.previews import other_stack_finder
from ...resources.registry import TypeRegistry
from ...store import Store
from ...store.heat_secrets import HeatSecrets, RememberedSecrets
from . import listing, polling
from .definitions import to_definition
from .lenient_cloud import LenientCloud
from .operation import HeatOperation, follow_events
from .polling import BackgroundPoll, run_with_timeout
from .previews import HeatPlanner, stack_digest
from .secret_flow import HeatDocuments, get_entry, get_section
from .stack_cache import ALL_LEVELS, STATE_KEYS, HeatStackCache
from .types import HeatTypes
from .views import HeatSnapshot, is_running, summarize_stack

# How long our own stacks may be kept waiting for an answer about Heat's.
LOOKUP_TIMEOUT_SECONDS = 10.0
_CACHED_STACKS = 16
_NO_HEAT_SECONDS = 300.0
# A cursor that only passes over a stack reads nothing.
_DEBOUNCE_SECONDS = 0.08
# Given what the new files are to be laid over.
# Given the definition to lay the inputs over, if any, and those that the stack was made from.
_Load = Callable[[Definition | None, list[Definition]], Definition]


def _is_id(text: str) -> bool:
    try:
        return str(uuid.UUID(text)) == text
    except ValueError:
        return False


@contextmanager
def as_refusal() -> Iterator[None]:
    try:
        yield
    except CloudError as error:
        gone = isinstance(error, ApiError) and error.status == 404
        raise (NotFound if gone else Refused)(str(error)) from None


class HeatSession:
    """A stack is given as its `HeatStackRef`, which `find` makes of a name or an id."""

    def __init__(
        self,
        connection: CloudConnection,
        types: Callable[[], TypeRegistry],
        cloud: Callable[[], Cloud],
        store: Store,
    ) -> None:
        self._store = store
        self._connection, self._types, self._cloud = connection, types, cloud
        self._api = HeatApi(connection, patient=True)
        self._hasty = HeatApi(connection, patient=False)
        self._listed: dict[str, HeatItem] = {}
        self._absent: str | None = None
        self._mirrors: dict[str, HeatStackCache] = {}
        self._lock = threading.Lock()
        self._list_poll: BackgroundPoll | None = None
        self._watched: tuple[HeatStackRef, BackgroundPoll] | None = None

    @cached_property
    def _secrets(self) -> HeatSecrets:
        return HeatSecrets(self._store.database, str(self._connection.binding))

    # Finding

    def known(self, id: str) -> HeatStackRef | None:
        """It asks Heat nothing."""
        mirror, listed = self._mirrors.get(id), self._listed.get(id)
        return mirror.ref if mirror else stack_ref(listed) if listed else None

    def find(self, name_or_id: str) -> HeatStackRef | None:
        """Raises `CloudError` if Heat cannot say."""
        if ref := self.known(name_or_id):
            return ref
        filters = {"id": name_or_id} if _is_id(name_or_id) else {"name": name_or_id}
        try:
            found = run_with_timeout(LOOKUP_TIMEOUT_SECONDS, partial(self._hasty.stacks, **filters))
        except MissingService:
            return None
        # A database may ignore case.
        return next((stack_ref(s) for s in found if name_or_id in (s["id"], s["stack_name"])), None)

    def named(self, name: str) -> HeatStackRef:
        """For a name that is certainly Heat's. One deleted while it was watched will do."""
        watched = self._watched
        if watched and watched[0].name == name and watched[0].id in self._listed:
            return watched[0]
        with as_refusal():
            ref = self.find(name)
        seen = (m.ref for m in reversed([*self._mirrors.values()]) if m.ref.name == name)
        if ref := ref or next(seen, None):
            return ref
        hint = did_you_mean(name, (stack["stack_name"] for stack in self._listed.values()))
        raise NotFound(f"the Heat of '{self._connection.name}' has no stack named '{name}'{hint}")

    def _mirror(self, ref: HeatStackRef) -> HeatStackCache:
        with self._lock:
            mirror = self._mirrors.pop(ref.id, None) or HeatStackCache(ref, self._secrets)
            self._mirrors[ref.id] = mirror
            if len(self._mirrors) > _CACHED_STACKS:
                del self._mirrors[next(iter(self._mirrors))]
            return mirror

    def _read(
        self, ref: HeatStackRef, *, whole: bool = False, afresh: bool = False
    ) -> HeatSnapshot:
        mirror = self._mirror(ref)
        mirror.depth = ALL_LEVELS if whole else mirror.depth
        with as_refusal():
            return mirror.read(self._api, afresh=afresh)

    def _recent(self, ref: HeatStackRef) -> HeatSnapshot:
        return self._mirror(ref).latest or self._read(ref)

    # Reading

    def _list(self) -> float:
        try:
            self._listed, self._absent = {s["id"]: s for s in self._hasty.stacks()}, None
        except MissingService as error:
            self._listed, self._absent = {}, str(error)
            return _NO_HEAT_SECONDS
        with suppress(StackviewError):
            listing.erase_deleted(self._hasty, self._secrets, self._listed)
        return polling.LIST_SECONDS

    def stacks(self, wait: bool, warn: Callable[[str], None]) -> list[StackSummary]:
        if wait:
            try:
                run_with_timeout(LOOKUP_TIMEOUT_SECONDS * 2, self._list)
            except StackviewError as error:
                warn(f"Heat's stacks are not listed: {error}")
                return []
        else:
            self._list_poll = self._list_poll or BackgroundPoll(self._list)
            self._list_poll.tick()
        items = [listing.with_short_reason(stack) for stack in self._listed.values()]
        if wait and items:
            items = listing.with_safe_reasons(self._hasty, self._secrets, self._listed)
        found = (summarize_stack(stack, self._connection.name) for stack in items)
        return sorted(found, key=lambda stack: stack.name)

    def pulse(self) -> object:
        polls = self._polls()
        for poll in polls:
            poll.tick()
        watched = self._watched
        mirror = watched and self._mirrors.get(watched[0].id)
        shown = (mirror.latest, len(mirror.events)) if mirror else None
        return self._listed, self._absent, shown, [poll.error for poll in polls]

    def look_away(self) -> None:
        self._watched = None

    def _polls(self) -> list[BackgroundPoll]:
        watched = self._watched
        return [poll for poll in (watched and watched[1], self._list_poll) if poll]

    def freshness(self) -> HeatReadStatus:
        for poll in self._polls():
            if trouble := poll.error:
                return HeatReadStatus(trouble, poll.read_at)
        read_at = self._list_poll.read_at if self._list_poll else None
        return HeatReadStatus(self._absent, read_at, absent=self._absent is not None)

    def _watch(self, ref: HeatStackRef) -> HeatStackCache:
        mirror = self._mirror(ref)

        def read() -> float:
            stack = mirror.read(self._hasty).stack
            # The list must not show an older state once the cursor has moved on.
            listed = dict(self._listed)
            if old := listed.get(ref.id):
                listed[ref.id] = old | {key: stack.get(key) for key in STATE_KEYS}
            if stack["stack_status"] == "DELETE_COMPLETE":
                listed.pop(ref.id, None)
            self._listed = listed
            return polling.BUSY_SECONDS if is_running(stack) else polling.IDLE_SECONDS

        if not self._watched or self._watched[0] != ref:
            self._watched = ref, BackgroundPoll(read, _DEBOUNCE_SECONDS)
        return mirror

    def show(self, ref: HeatStackRef, reveal: bool, wait: bool) -> Stack:
        if wait:
            return self._read(ref, whole=True).view(self._connection.name, reveal)
        reading = self._watch(ref).latest
        if reading is None:
            listed = self._listed.get(ref.id)
            if listed is None:
                raise NotFound(f"Heat no longer has the stack '{ref.name}'")
            reading = HeatSnapshot(
                listing.with_short_reason(listed), {}, 0, HeatDocuments({}, {}, {})
            )
        return reading.view(self._connection.name)

    def events(self, ref: HeatStackRef, after: int, last: int | None, wait: bool) -> list[Event]:
        if wait:
            self._read(ref)
        return self._mirror(ref).events[after:][-last if last else 0 :]

    def follow(self, ref: HeatStackRef, after: int) -> Iterator[Event]:
        with as_refusal():
            yield from follow_events(self._mirror(ref), self._hasty, after)

    def latest(self, ref: HeatStackRef) -> Stack:
        return self._recent(ref).view(self._connection.name)

    def describe(self, ref: HeatStackRef, resource: str, reveal: bool) -> ResourceDetail:
        """Properties are as the template writes them. A nested stack's members are read next."""
        mirror, reading = self._mirror(ref), self._recent(ref)
        if resource not in reading.rows:
            reading = self._read(ref, whole=True)
        rows = reading.rows
        path = resource if resource in rows else {r.id: p for p, r in rows.items()}.get(resource)
        if path is None:
            hint = did_you_mean(resource, rows)
            raise NotFound(f"stack '{ref.name}' has no resource '{resource}'{hint}")
        row, name = rows[path], path.rpartition("/")[2]
        if row.nested and mirror.depth <= path.count("/"):
            mirror.depth = path.count("/") + 1
            self._hurry()
        with as_refusal():
            attributes = {} if row.nested else self._hasty.attributes(row.stack, name, [])
        scope = reading.documents.secret_flow.scope_at(path)
        written = scope.definition(name) if scope else None
        return ResourceDetail(
            reading.view(self._connection.name).resources[path],
            get_section(written, "properties"),
            {
                key: reading.masked(
                    value, not scope or scope.is_secret_attribute(name, key), reveal
                )
                for key, value in attributes.items()
                if value is not None and key != "show"
            },
            str(get_entry(written, "deletion_policy") or "Delete").title(),
            {},
        )

    def _hurry(self) -> None:
        for poll in self._polls():
            poll.request_read()

    def template(self, ref: HeatStackRef, revision: int | None, reveal: bool) -> str:
        """Heat keeps a template as data, without its comments."""
        if revision is not None:
            raise Refused(f"'{ref.name}' is Heat's, and Heat keeps no earlier templates")
        documents = self._read(ref).documents
        text = yaml.safe_dump(documents.template, sort_keys=False, allow_unicode=True, width=100)
        return text if reveal else mask_template(text, documents.secret_parameters(""))

    def definition(self, ref: HeatStackRef) -> Definition:
        return to_definition(self._recent(ref).documents)

    def graph(self, ref: HeatStackRef) -> Graph:
        """Heat's own, with all of its implicit edges."""
        rows = {path: row for path, row in self._read(ref).rows.items() if "/" not in path}
        order = topological_order({path: row.requires for path, row in rows.items()})
        return Graph(
            {path: rows[path].item["resource_type"] for path in [*order, *rows]},
            [(path, needed) for path, row in rows.items() for needed in row.requires],
        )

    # Changing

    def cloud(self) -> Cloud:
        return cast(
            Cloud, LenientCloud(self._cloud(), not self._connection.may_have_service("compute"))
        )

    def _stamped(self, ref: HeatStackRef) -> tuple[HeatSnapshot, str]:
        reading = self._read(ref, whole=True, afresh=True)
        return reading, stack_digest(reading, self._mirror(ref).newest_event)

    def _previews(self, ref: HeatStackRef) -> HeatPlanner:
        reading, stamp = self._stamped(ref)
        if reading.stack["stack_status"] == "DELETE_COMPLETE":
            raise NotFound(f"Heat has deleted the stack '{ref.name}'")
        types, ours = HeatTypes(self._types()), other_stack_finder(self._store, ref.id)
        return HeatPlanner(reading, stamp, self._api, types, self.cloud(), ours)

    def preview(
        self, ref: HeatStackRef, load: _Load, inputs: Inputs, only: str | None, refresh: bool
    ) -> Plan:
        if only == "create":
            raise Refused(f"stack '{ref.name}' already exists, in the cloud's Heat")
        if refresh or inputs.rehearse:
            option = "--refresh" if refresh else "--rehearse"
            raise Refused(
                f"'{ref.name}' is Heat's, and {option} is only for stackview's own stacks"
            )
        return self._update(ref, load, inputs.existing)

    def _update(self, ref: HeatStackRef, load: _Load, existing: bool) -> Plan:
        previews = self._previews(ref)
        held = to_definition(previews.reading.documents)
        written = load(held if existing else None, [held])
        update = partial(previews.update, existing=existing)
        with as_refusal():
            return plan_with_ambiguity_check(update, written, previews.types, [held])

    def preview_delete(self, ref: HeatStackRef) -> Plan:
        with as_refusal():
            return self._previews(ref).delete()

    def preview_retry(self, ref: HeatStackRef) -> Plan:
        status = self._read(ref).stack["stack_status"]
        if status == "DELETE_FAILED":
            return self.preview_delete(ref)
        if status not in ("CREATE_FAILED", "UPDATE_FAILED", "ROLLBACK_FAILED", "CHECK_FAILED"):
            raise Refused(f"Heat's stack '{ref.name}' is {status}: there is nothing to retry")
        return self._update(ref, lambda _, held: held[0], True)

    def apply(
        self, plan: Plan, force: bool, rollback: bool, minutes: float | None
    ) -> HeatOperation:
        request, ref = plan.inputs.heat, HeatStackRef(plan.stack, plan.inputs.stack_id)
        assert request
        made_on = CloudBinding.parse(plan.inputs.cloud)
        with as_refusal():
            if made_on.name != self._connection.name or made_on.describe_mismatch(
                self._connection.binding
            ):
                raise Refused(f"the plan is for the cloud {made_on.label}, at {made_on.endpoint}")
        try:
            stamp = self._stamped(ref)[1]
        except NotFound:
            stamp = ""
        if stamp != request.stamp:
            raise StalePlan(f"Heat's stack '{ref.name}' has changed since the preview")
        check_applicable(plan, force)
        body, mirror = json.loads(request.body), self._mirror(ref)
        if body:
            body = {key: value for key, value in body.items() if value is not None}
            body["disable_rollback"] = not rollback
            if minutes is not None:  # Otherwise the stack keeps its own.
                body["timeout_mins"] = max(round(minutes), 1)
        after, secrets = len(mirror.events), self._remember(mirror, body)
        try:
            self._api.change(ref, request.method, body)
        except ApiError as error:
            # Heat may quote a value that it turns down.
            words = Scrubber([Secret(list(secrets))]).scrub(str(error))
            if error.without_effect:
                raise Refused(words) from None
            raise OutcomeUnknown(f"{words}; Heat may be carrying it out all the same") from None
        self._hurry()
        address = HEAT_PREFIX + ref.name
        return HeatOperation(address, mirror, self._hasty, after, partial(self.cancel, ref))

    def _remember(self, mirror: HeatStackCache, body: HeatItem | None) -> frozenset[str]:
        """Store the secrets of an update before it is sent. Returns all that are known."""
        assert mirror.latest
        old = mirror.latest.documents
        if not body:
            return old.secret_values
        new = HeatDocuments(body["template"], body["environment"], body["files"], old.remembered)
        secrets = RememberedSecrets(new.secret_names, old.secret_values | new.secret_values)
        if secrets.parameters or secrets.values:
            self._secrets.add(mirror.ref.id, mirror.ref.name, secrets)
        return secrets.values

    def cancel(self, ref: HeatStackRef, rollback: bool | None) -> None:
        with as_refusal():
            stack = self._api.stack(ref, outputs=False)
            status = stack["stack_status"]
            if status not in ("UPDATE_IN_PROGRESS", "CREATE_IN_PROGRESS"):
                raise Refused(f"Heat's stack '{ref.name}' is {status}, which Heat cannot cancel")
            # Heat takes `cancel_update`, which rolls back, only during an update.
            if status == "CREATE_IN_PROGRESS" and rollback:
                raise Refused(
                    f"Heat cannot roll back a cancelled create; cancel '{ref.name}' without a "
                    "rollback, and then delete it"
                )
            by_default = status == "UPDATE_IN_PROGRESS" and not stack["disable_rollback"]
            undo = by_default if rollback is None else rollback
            self._api.run_action(ref, "cancel_update" if undo else "cancel_without_rollback")
        self._hurry()
