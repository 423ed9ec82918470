"""Previews a text that is being edited, on what is already known of its cloud."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, cast

from ..backends.directory import BackendDirectory
from ..backends.stored import TemplateBackend
from ..clouds import Cloud
from ..clouds.directory import CloudDirectory
from ..clouds.openstack.answer_file import AnswerFile
from ..clouds.openstack.errors import ApiError
from ..clouds.openstack.read_cache import ReadCache
from ..language.context import Undecided
from ..model.changes import Change
from ..model.cloud_binding import LOCAL, CloudBinding
from ..model.errors import CloudError, InvalidInput, Problem, Refused
from ..model.fit import QuotaUse, Verdict
from ..model.inputs import Inputs
from ..model.interruption import NoLongerWanted, only_while, stop_if_unwanted
from ..model.plan import Plan
from ..model.values import Scrubber, Secret, Unknown, Value
from ..planning.stack_tree import open_sources
from ..store import Store
from ..store.heat_secrets import HeatSecrets

if TYPE_CHECKING:
    from ..clouds.openstack.cloud import OpenStackCloud

# A real cloud is read again after this long, or after the shorter time if it could not be read or
# some stack has changed.
_RENEW_SECONDS, _RETRY_SECONDS = 120, 15


@dataclass(frozen=True, slots=True)
class Forecast:
    """What applying a text would do. It is not a plan, and cannot be applied."""

    verdict: Verdict = "unknown"
    # None if the text could not be planned.
    changes: tuple[Change, ...] | None = None
    quotas: tuple[QuotaUse, ...] = ()
    # Why it would be refused or does not fit, each at its line in the text if it has one.
    obstacles: tuple[Problem, ...] = ()
    is_refused: bool = False
    # Why the verdict is unknown.
    doubts: tuple[str, ...] = ()
    # For a real cloud: when it was read, in seconds since the epoch, and why it cannot be now.
    read_at: float | None = None
    offline: str | None = None
    # Whether it is time to call `Forecaster.renew`.
    is_due: bool = False


def _no_fleet(*_: object) -> NoReturn:
    raise CloudError("the cloud cannot be reached")


@dataclass
class _CachedClouds:
    """Stands in for the `CloudDirectory` of one stack, and gives a real cloud a cache."""

    clouds: CloudDirectory
    local: Cloud
    # The stack's id and revision, and the state's change token, when the cloud was read.
    revision: object
    token: object
    # Where the answers are kept on disk, and what must not be written there.
    folder: Path
    secrets: Scrubber = field(default_factory=Scrubber)
    file: AnswerFile | None = None
    cache: ReadCache = field(default_factory=ReadCache)
    tried_at: float = field(default_factory=time.monotonic)
    opened: dict[str, Cloud] = field(default_factory=dict)
    # Why signing in failed. It is not tried again at each edit, which could lock the account.
    unopened: str | None = None

    def open(self, bound_to: str | None) -> None:
        """Sign in to a stack's cloud, or else to the current one. A failure is only noted."""
        try:
            if not self.unopened:
                if bound_to and bound_to != LOCAL:
                    self.file = AnswerFile.named(self.folder, bound_to)
                elif not (bound_to or self.clouds.is_local):
                    entry = self.clouds.named_connection().configured_as
                    self.file = AnswerFile.named(self.folder, *entry)
                self.get(bound_to or self.clouds.current_binding())
        except Refused as error:
            self.unopened, self.tried_at = str(error), time.monotonic()
            # Saved answers are no substitute for a cloud that refuses us, or is now another one.
            cause = error.__context__
            if isinstance(cause, ApiError) and (cause.transient or not cause.reached):
                with suppress(Refused):
                    self._open_saved(bound_to)

    def _open_saved(self, bound_to: str | None) -> None:
        from ..clouds.openstack.cloud import OpenStackCloud

        if saved := self.file and self.file.load():
            binding, answers = saved
            connection = self.clouds.connection(binding.name, binding.region if bound_to else None)
            self.cache = ReadCache(answers, self.unopened)
            cloud = OpenStackCloud(connection, binding, _no_fleet)
            self.opened[bound_to or str(binding)] = cloud.with_cache(self.cache)

    def save(self, store: Store) -> None:
        """Write the new answers to disk, but none that holds some stack's secret."""
        if self.file and self.opened and not self.unopened and (new := self.cache.take_unsaved()):
            texts = store.secret_texts() | store.secret_ids() | store.ids_with_secret_names()
            in_heat = HeatSecrets(store.database, binding := next(iter(self.opened)))
            texts.update(*(in_heat.load(id).values for id in in_heat.stacks()))
            self.secrets.learn([Secret(text) for text in texts])
            self.file.save(binding, new, self.secrets)

    @property
    def unknown_because(self) -> str | None:
        """Why nothing is known of the cloud, not even from an earlier run."""
        return None if self.opened else self.unopened

    def is_due(self, token: object) -> bool:
        """Say whether it is time to ask a real cloud again. `token` is the state's change token."""
        is_urgent = (
            self.opened and not self.unopened and (self.cache.failure or token != self.token)
        )
        patience = _RETRY_SECONDS if is_urgent else _RENEW_SECONDS
        return bool(self.opened or self.unopened) and time.monotonic() - self.tried_at >= patience

    def current_binding(self) -> str:
        return next(iter(self.opened), LOCAL) if self.unopened else self.clouds.current_binding()

    def get(self, bound_to: str, rehearse: bool = False) -> Cloud:
        if self.unknown_because:
            return self.local.for_rehearsal()
        if rehearse or CloudBinding.parse(bound_to).name == LOCAL:
            return self.clouds.get(bound_to, rehearse)
        if bound_to not in self.opened:
            live = cast("OpenStackCloud", self.clouds.get(bound_to))
            self.opened[bound_to] = live.with_cache(self.cache)
        return self.opened[bound_to]


class Forecaster:
    """Makes forecasts. It changes nothing, and asks a real cloud only what it has not asked yet.

    The answers that hold no payload are kept in `folder`, for a start without the cloud.
    """

    def __init__(
        self,
        store: Store,
        backends: BackendDirectory,
        clouds: CloudDirectory,
        local: Cloud,
        folder: Path,
    ) -> None:
        self._folder = folder
        self._store, self._backends, self._clouds, self._local = store, backends, clouds, local
        self._cached: dict[str | None, _CachedClouds] = {}

    def forecast(
        self, inputs: Inputs, stack: str | None = None, is_wanted: Callable[[], bool] = lambda: True
    ) -> Forecast:
        """Return what the inputs would do to `stack`, or else as a new stack.

        A parameter that the template lacks is ignored, and one with no value counts as unknown.
        The work stops early, with no verdict, once `is_wanted` returns false.
        """
        row = self._store.find(stack) if stack else None
        if stack and row is None:
            return Forecast(doubts=(f"'{stack}' is not a stack of stackview's own",))
        revision, token = row and (row.id, row.latest.number), self._store.change_token()
        cached = self._cached.get(stack)
        if cached is None or cached.revision != revision:
            cached = self._cached[stack] = _CachedClouds(
                self._clouds, self._local, revision, token, self._folder
            )
        cached.open(row.cloud if row else None)
        is_due = cached.is_due(token)
        if (unknown := cached.unknown_because) and row:
            return Forecast(doubts=(unknown,), is_due=is_due)
        inputs = replace(inputs, rehearse=inputs.rehearse or bool(unknown))
        names = (f"new-{number}" for number in count(1))
        name = stack or next(free for free in names if not self._store.find(free))
        backend, misses = self._backends.template_backend(name, row), cached.cache.misses
        try:
            with only_while(is_wanted):
                found = self._plan(backend, inputs, cached)
        except NoLongerWanted:
            return Forecast()
        except InvalidInput as error:
            found = Forecast(obstacles=tuple(error.problems), is_refused=True)
        except (Refused, CloudError) as error:
            found = Forecast(doubts=(str(error),))
        cached.save(self._store)
        if unknown:
            # A rehearsal on the local cloud tells what a new stack would make, and no more.
            return Forecast(changes=found.changes, doubts=(unknown,), is_due=is_due)
        age, offline = cached.cache.age_seconds, cached.cache.failure
        if cached.cache.misses != misses:
            # What looks like an obstacle may be no more than the missing answer.
            why = f"it needs more than has been read of the cloud: {offline}"
            found = Forecast(changes=found.changes, quotas=found.quotas, doubts=(why,))
        read_at = None if age is None else time.time() - age
        return replace(found, read_at=read_at, offline=offline, is_due=is_due)

    def renew(self, stack: str | None = None) -> None:
        """Read again what the forecasts for a stack have used. They may go on meanwhile."""
        cached = self._cached.get(stack)
        if cached and cached.unopened:
            self._cached.pop(stack, None)
        elif cached:
            cached.tried_at, cached.token = time.monotonic(), self._store.change_token()
            cached.cache.renew()
            cached.tried_at = time.monotonic()

    def _plan(self, backend: TemplateBackend, inputs: Inputs, cached: _CachedClouds) -> Forecast:
        stop_if_unwanted()
        previews = replace(backend.previews(), cloud=cached.get, _latest_records={})
        backend = replace(backend, previews=lambda: previews, clouds=cast(CloudDirectory, cached))
        sources = open_sources(backend.load(replace(inputs, parameters={})), previews.types)
        declared = sources.root().parameters
        given = {key: value for key, value in inputs.parameters.items() if key in declared}
        known = {**sources.environment.parameter_defaults, **sources.root_parameters(), **given}
        hidden = {key: one.default for key, one in declared.items() if one.hidden}
        cached.secrets.learn([Secret(known.get(key, default)) for key, default in hidden.items()])
        unset: dict[str, Value] = {
            key: Unknown(key)
            for key, parameter in declared.items()
            if known.get(key) is None and parameter.default is None
        }
        doubts = (f"no value yet for {', '.join(unset)}",) if unset else ()
        try:
            plan = backend.preview(replace(inputs, parameters=given | unset), None, False)
        except Undecided:
            if unset:  # It decides which resources exist, and the form will ask for it.
                return Forecast(doubts=doubts)
            raise
        if plan.changes_something and not plan.refusals:
            plan = backend.dry_run(plan)
        stop_if_unwanted()  # A dry run that was stopped returns what it had found so far.
        return _summarize(plan, doubts)


def _summarize(plan: Plan, doubts: tuple[str, ...]) -> Forecast:
    verdict, reasons = plan.fit.verdict, plan.fit.reason_parts
    root = plan.inputs.definition.template if plan.inputs.definition else ""
    lines = {c.resource: c.location.line for c in plan.changes if c.location.file == root}

    def obstacles() -> Iterator[Problem]:
        for refusal in plan.refusals:
            yield replace(_located(refusal, root, lines), remedies=plan.remedies)
        for reason in reasons if verdict == "no-fit" else ():
            line = lines.get(reason.paths[0].partition("/")[0]) if reason.paths else None
            yield Problem(str(reason), root if line else None, line)

    doubts += tuple(map(str, reasons)) if verdict == "unknown" else ()
    verdict = "unknown" if doubts and verdict == "fits" else verdict
    found = tuple(dict.fromkeys(obstacles()))
    return Forecast(verdict, plan.changes, plan.fit.quotas, found, bool(plan.refusals), doubts)


def _located(refusal: str, root: str, lines: Mapping[str, int | None]) -> Problem:
    """Place a refusal at the line that it starts with, or else at the first resource it names."""
    if found := re.match(rf"{re.escape(root)}:(\d+): ", refusal):
        return Problem(refusal[found.end() :], root, int(found[1]))
    names = (word.partition("/")[0] for word in re.split(r"[\s,:;'()]+", refusal))
    line = next(filter(None, map(lines.get, names)), None)
    return Problem(refusal, root if line else None, line)
