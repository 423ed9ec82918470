"""`DryRun`: the real runner, with no journal, no hooks and no waiting, on a copy of the cloud."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields
from functools import partial
from operator import attrgetter
from typing import NamedTuple, NoReturn, cast

from ..clouds import Cloud
from ..clouds.simulated.copies import CloudCopy
from ..clouds.sites import Sites
from ..model.errors import CloudError, InvalidInput, ResourceError
from ..model.plan import Plan
from ..model.records import Record, is_within_any
from ..model.sites import Site
from ..model.values import Scrubber
from ..planning.context import PriorState
from ..resources.contract import ResourceType
from ..resources.registry import TypeRegistry
from ..resources.step import GuestExpectations, Step
from ..running.context import describe_error
from ..running.run import Run, RunOptions
from ..store import StackRow, Store, Writer
from ..store.leases import Lease
from ..store.rows import OperationRow
from .selection import TypeFilter

# Longer than any type waits between two attempts, so that all other steps go first.
_UNTIL_OTHERS_ARE_DONE = 60.0
# Copying a record through this is several times faster than `copy`.
_record_fields = attrgetter(*(field.name for field in fields(Record)))
# The path of the resource whose step is calling the copy.
_acting: ContextVar[str] = ContextVar("acting", default="")


@dataclass(frozen=True, slots=True)
class FailedStep:
    """A step that failed in the dry run. The text is not masked yet."""

    path: str
    deleting: bool
    text: str
    # The ids of the objects that hold what it needed.
    holders: tuple[str, ...]
    # Why it might succeed in the apply all the same, or None if it is sure to fail.
    doubt: str | None


class StepEnd(NamedTuple):
    """The state of the copy when a step had ended."""

    savepoint: int
    # How many writes there had been.
    writes: int
    # Whether the step was one of the deletions that end an apply.
    cleaning_up: bool


class _UnwrittenChanges(Writer):
    """Keeps an operation's records in memory, and drops its events."""

    def put(self, record: Record) -> None:
        self.records[record.token] = record

    def remove(self, record: Record) -> None:
        self.records.pop(record.token, None)

    def event(self, resource: str | None, status: str, reason: str = "") -> None:
        pass


class _NotCopied:
    """Stands for the cloud of a site that another dry run is about. Every call fails."""

    simulated = True

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        return self._fail

    def _fail(self, *_: object, **__: object) -> NoReturn:
        raise CloudError("it is in another region or cloud")


def _writer_for(plan: Plan, prior: PriorState, store: Store) -> Writer:
    inputs, now = plan.inputs, time.time()
    status = f"{plan.action.upper()}_IN_PROGRESS"
    operation = OperationRow(
        inputs.revision + 1, plan.action, status, "", None, None, inputs.rehearse, now
    )
    stack = StackRow(inputs.stack_id, prior.name, inputs.cloud, status, "", now, operation)
    stack.protected, stack.contents = [*prior.protected], {"parameters": dict(prior.parameters)}
    records = [Record(*_record_fields(record)) for record in prior.records]
    return _UnwrittenChanges(store, cast(Lease, None), stack, records)


class DryRun(Run):
    """Runs the steps of a plan on a copy of the cloud, and collects those that fail.

    A failure holds back only the steps that depend on it, so that one preview shows them all.
    The copy is of one `site`. The resources of other sites are left out, like wait conditions.
    """

    def __init__(
        self,
        plan: Plan,
        prior: PriorState,
        types: TypeRegistry,
        cloud: CloudCopy,
        store: Store,
        sites: Sites,
        site: Site,
    ) -> None:
        super().__init__(_writer_for(plan, prior, store), RunOptions(concurrency=0))
        self.types, self.cloud, self.inputs, self.keep_going = types, cloud, plan.inputs, True
        self.sites, self._place = sites, site.place
        self.guests = GuestExpectations(True, True, plan.inputs.signal_url)
        self.objects, self.filter = cloud.store, TypeFilter(types)
        self.objects.actor = _acting.get
        self.failures: list[FailedStep] = []
        # By path: why a step that succeeded here might fail in the apply.
        self.doubts: dict[str, str] = {}
        # By path: the resource whose value is not known, and for which a placeholder was used.
        self.placeholders: dict[str, str] = {}
        # The paths of the resources whose steps acted on the copy.
        self.stepped: set[str] = set()
        self.step_ends = [self._step_end()]
        # The ids of the deleted objects that a step may or may not draw on, as the cloud chooses.
        self._contested: set[str | None] = set()
        self._deferred = [change.resource for change in plan.changes if change.deferred]
        self._in_step: set[str] = set()
        self._plugin = next(
            (
                change.resource
                for change in plan.changes
                if change.action != "keep" and self.filter.is_active_plugin(change.type)
            ),
            None,
        )

    def acts_on(self, type_name: str, site: Site) -> bool:
        """Say whether the steps of a resource of this type and site are tried on the copy."""
        return site.place == self._place and self.filter.uses_cloud(type_name)

    def cloud_at(self, site: Site) -> Cloud:
        return self.cloud if site.place == self._place else cast(Cloud, _NotCopied())

    @contextmanager
    def time_limit(self, path: str, minutes: int | None) -> Iterator[None]:
        yield

    def _initial_scrubber(self) -> Scrubber:
        """Return an empty scrubber. `Namer` adds the recorded secrets before it shows a text."""
        return Scrubber()

    def _step_end(self) -> StepEnd:
        return StepEnd(self.objects.savepoint(), len(self.objects.writes), bool(self.deleting))

    def progress(self) -> object:
        return self.writer.stack.latest.done, self.objects.savepoint()

    async def commit(self) -> None:
        pass

    def leave_to_cloud(self, step: Step, ids: Collection[str]) -> None:
        self._contested.update(ids)
        self.doubts[step.path] = f"the cloud may put it on {min(ids)}, which this plan deletes"

    async def wait_at_hook(self, record: Record, name: str) -> bool:
        return not self.stopped

    async def run_step(
        self,
        record: Record,
        action: str,
        kind: ResourceType,
        prepare: Callable[[], Step],
        work: Callable[[Step], Awaitable[None]],
        reason: str = "",
    ) -> bool:
        is_elsewhere = record.site.place != self._place and not kind.pure
        if is_elsewhere or (action == "DELETE" and not self.filter.uses_cloud(record.type)):
            return True
        outer = _acting.set(record.path)
        if not kind.pure:
            self.stepped.add(record.path)
            self._in_step.add(record.token)
            work = partial(self._try_twice, work, action)
        try:
            return await super().run_step(record, action, kind, prepare, work, reason)
        finally:
            self._in_step.discard(record.token)
            self.step_ends.append(self._step_end())
            _acting.reset(outer)

    async def _try_twice(
        self, work: Callable[[Step], Awaitable[None]], action: str, step: Step
    ) -> None:
        """Do a step's work and, if the cloud refuses, once more after all the other steps.

        An apply's steps race, so one that succeeds the second time is not sure to fail there.
        """
        try:
            return await work(step)
        except CloudError as first:
            written = len(self.objects.writes)
            await asyncio.sleep(_UNTIL_OTHERS_ARE_DONE)
            if all(write.actor == step.path for write in self.objects.writes[written:]):
                raise
            step.resumed = action == "CREATE"
            try:
                await work(step)
            except CloudError:
                raise first from None
            # On a real cloud, a delete waits for what is in its way.
            if not (action == "DELETE" and self.objects.copies_real_cloud):
                self.doubts[step.path] = f"it fails unless another step ends first: {first}"

    def fail(self, record: Record, action: str, error: BaseException | str) -> None:
        if isinstance(error, InvalidInput):
            text = "; ".join(problem.message for problem in error.problems)
        else:
            text = error if isinstance(error, str) else describe_error(error)
        holders = error.holders if isinstance(error, CloudError) else ()
        doubt = self._why_unsure(record, error)
        self.failures.append(FailedStep(record.path, action == "DELETE", text, holders, doubt))
        self.set_status(record, f"{action}_FAILED")

    def _why_unsure(self, record: Record, error: BaseException | str) -> str | None:
        """Return why a failure may be the dry run's own, or None if the apply would fail too."""
        path, trusted = record.path, CloudError if self.objects.copies_real_cloud else ResourceError
        if origin := self.placeholders.get(path):
            return f"it needs a value of {origin}, which is known only in the apply"
        if why := self.objects.blind_spots.get(path):
            return why
        if record.id in self._contested:
            return "it fails if the cloud puts something new on it"
        if record.token not in self._in_step or not isinstance(error, trusted):
            return "it could not be tried"
        if is_within_any(path, self._deferred):
            return "it may fail"
        return self._plugin and f"it fails unless the plugin of {self._plugin} prevents that"
