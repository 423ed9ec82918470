"""Builds the parts of an Engine, and hands each only the parts that it needs.

Only the Engine holds the wiring. A part is imported and built when it is first used.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from .model.errors import Problem, Refused
from .settings import NovaAccess, Settings, default_config, default_home, read_settings
from .sources import Sources

if TYPE_CHECKING:
    from .backends.audit import Audit
    from .backends.autoscaler import Autoscaler
    from .backends.directory import BackendDirectory
    from .backends.heat.backend import HeatBackend
    from .backends.heat.session import HeatSession
    from .backends.servers import Servers
    from .building.forecast import Forecaster
    from .building.service import Editing, StackAccess
    from .capacity.service import Capacity
    from .clouds.directory import CloudDirectory
    from .clouds.simulated.cloud import LocalCloud
    from .clouds.simulated.stored_fleet import StoredFleet
    from .importing.service import Imports
    from .manifests.erasure import ManifestEraser
    from .manifests.modules.stack import StackEngine
    from .manifests.service import ManifestService
    from .model.plan import Plan
    from .placement import Fleet
    from .planning.previews import Previews
    from .project.drift import Drift
    from .project.service import ProjectReader
    from .resources.registry import TypeRegistry
    from .running.launcher import Launcher
    from .state import StateAdmin
    from .store import StackRow, Store
    from .store.database import Database
    from .store.stack_queries import StackQueries
    from .store.summaries import StackSummaries
    from .store.view_reader import ViewReader
    from .team.dispatch import Dispatcher
    from .team.takeover import QueuedJobRunner
    from .team.temporal import TemporalClient
    from .team.worker import JobWorker

_NO_TEMPORAL = "none"
_Part = TypeVar("_Part")


def _once(build: Callable[[Wiring], _Part]) -> cached_property[_Part]:
    """Like `cached_property`, but build the value only once even if several threads ask."""

    def get(wiring: Wiring) -> object:
        if (name := build.__name__) not in (built := vars(wiring)):
            with wiring._lock:
                built[name] = built[name] if name in built else build(wiring)
        return built[name]

    return cast("cached_property[_Part]", property(get))


def _manifest_eraser() -> ManifestEraser:
    from .manifests.erasure import ManifestEraser

    return ManifestEraser()


@dataclass(frozen=True)
class EngineOptions:
    """The Engine's arguments."""

    home: Path | None
    config: Path | None
    cloud: str | None
    signal_url: str | None
    read_only: bool
    state: str | None = field(repr=False)
    temporal: str | None
    region: str | None
    ask_password: Callable[[str], str | None] | None


class Wiring:
    """The parts of one Engine."""

    def __init__(
        self, engine: StackEngine, options: EngineOptions, wire: Callable[[EngineOptions], Wiring]
    ) -> None:
        """Manifests apply their stacks through `engine`. `wire` gives another Engine's wiring."""
        self._engine, self.options, self._wire = engine, options, wire
        self.config = options.config or default_config()
        self.warnings: list[Problem] = []
        self.sources = Sources(self.config, self.warnings, lambda: self.types, engine)
        self._lock = threading.RLock()

    def close(self) -> None:
        built = vars(self)
        for part in (built.pop("temporal", None), built.get("clouds"), built.get("database")):
            if part:
                part.close()

    # Configuration

    @_once
    def home(self) -> Path:
        return (self.options.home or default_home()).absolute()

    @_once
    def settings(self) -> Settings:
        found = read_settings(self.config)
        self.warnings += found.warnings
        return found

    @property
    def _signal_url(self) -> str | None:
        from .model.signal_address import validate_signal_url

        given = self.options.signal_url
        url = self.settings.signal_url if given is None else given
        return None if url is None else validate_signal_url(url)

    @property
    def _state_address(self) -> str | None:
        """The state's URL or folder. If `home` is given, only the `state` argument counts."""
        if self.options.state or self.options.home:
            return self.options.state
        return os.environ.get("STACKVIEW_STATE") or self.settings.state

    @property
    def temporal_address(self) -> str | None:
        """Temporal's address. If `home` is given, only the `temporal` argument counts."""
        address = self.options.temporal
        if not (address or self.options.home):
            address = os.environ.get("STACKVIEW_TEMPORAL") or self.settings.temporal
        return None if address == _NO_TEMPORAL else address

    def warn(self, message: str) -> None:
        if Problem(message) not in self.warnings:
            self.warnings.append(Problem(message))

    def _refuse_if_read_only(self, what: str) -> None:
        if self.options.read_only:
            raise Refused(f"{what} is refused: stackview was started with --read-only")

    def require_writable(self, what: str) -> None:
        """Raise `Refused`, naming `what`, if the engine is read-only or lacks the state's key."""
        self._refuse_if_read_only(what)
        self.store.require_key(what)

    # The state and the clouds

    @_once
    def database(self) -> Database:
        from .store import open_database

        address = self._state_address
        key_file = self.settings.key_file if address else None
        database = open_database(address or self.home, key_file)
        database.finish_erasing(_manifest_eraser)
        return database

    @_once
    def store(self) -> Store:
        from .store import Store

        return Store(self.database)

    @_once
    def queries(self) -> StackQueries:
        """The part of the store that is quick to import."""
        from .store.stack_queries import StackQueries

        return StackQueries(self.database)

    @_once
    def summaries(self) -> StackSummaries:
        from .store.summaries import StackSummaries

        return StackSummaries(self.queries)

    @property
    def state(self) -> StateAdmin:
        from .state import StateAdmin

        # Not `require_writable`, which opens the store: a restore must work on a damaged one.
        home, guard = self.home, self._refuse_if_read_only
        address = self._state_address or home
        return StateAdmin(home, address, lambda: self.settings.key_file, guard, _manifest_eraser)

    @_once
    def _reader(self) -> ViewReader:
        from .store.view_reader import ViewReader

        return ViewReader(self.queries, self.summaries)

    @_once
    def local(self) -> LocalCloud:
        from .clouds.simulated.cloud import LocalCloud

        return LocalCloud(self.database, self.store.ids_with_secret_names, self._stored_fleet)

    @_once
    def _stored_fleet(self) -> StoredFleet:
        from .clouds.simulated.stored_fleet import StoredFleet

        return StoredFleet()

    def _read_stored_fleet(self) -> Fleet:
        with self.database.querying() as query:
            return self._stored_fleet.read(query)[1]

    @_once
    def clouds(self) -> CloudDirectory:
        from .capacity import read_fleet_for_preview
        from .clouds.directory import CloudDirectory

        return CloudDirectory(
            self.options.cloud or None,
            lambda: self.local,
            partial(read_fleet_for_preview, self._nova_access),
            self.warnings,
            self.options.region,
            self.options.ask_password,
            self._nova_access,
        )

    def _nova_access(self, cloud: str) -> NovaAccess:
        return self.settings.nova_access(cloud)

    @_once
    def capacity(self) -> Capacity:
        from .capacity.service import Capacity

        return Capacity(
            lambda: self.local,
            lambda: self.store,
            self.clouds,
            self.require_writable,
            self._read_stored_fleet,
        )

    # Planning and running

    @_once
    def types(self) -> TypeRegistry:
        from .resources.plugins import load_plugins
        from .resources.registry import TypeRegistry

        types, folders = TypeRegistry(), self.settings.plugin_dirs
        self.warnings += load_plugins(types, folders)
        return types

    @_once
    def _previews(self) -> Previews:
        from .planning.previews import Previews

        self.store.require_key("working with a stack's template")
        return Previews(self.store, self.types, self.clouds.get, self._signal_url)

    @_once
    def _launcher(self) -> Launcher:
        from .running.launcher import Launcher
        from .running.signals import SignalListeners

        store, types, settings = self.store, self.types, self.settings
        signals = SignalListeners(store, types, self._signal_url, settings.signal_bind)
        return Launcher(store, types, settings.webhooks, signals)

    def _manifests(self) -> ManifestService:
        from .manifests.service import ManifestService

        return ManifestService(self.store, self._engine, lambda: self.settings.webhooks)

    # Backends

    @_once
    def backends(self) -> BackendDirectory:
        from .backends.directory import BackendDirectory
        from .backends.stored import ManifestBackend, TemplateBackend

        reading = (self.queries, self._reader, lambda: self.store)
        shared = (*reading, self._cancel, self._dispatcher, lambda: self._previews)

        def for_template(name: str, row: StackRow | None) -> TemplateBackend:
            own = (self.sources, self.clouds, lambda: self._launcher)
            return TemplateBackend(name, row, *shared, *own)

        return BackendDirectory(
            self.queries,
            lambda: self.clouds,
            self.warn,
            lambda: self.heat,
            self.heat_in_use,
            for_template,
            lambda name, row: ManifestBackend(name, row, *shared, self._manifests),
            self._heat_backend,
        )

    @property
    def audit(self) -> Audit:
        from .backends.audit import Audit

        return Audit(
            self.backends, self.store, lambda: self.types, self.require_writable, self.warn
        )

    @property
    def servers(self) -> Servers:
        from .backends.servers import Servers

        return Servers(self.backends)

    @_once
    def heat(self) -> HeatSession:
        from .backends.heat.session import HeatSession

        if self.clouds.is_local:
            raise Refused("Heat's stacks are on a real cloud; name it with --os-cloud")
        return HeatSession(self.clouds.named_connection(), self.database)

    def heat_in_use(self) -> HeatSession | None:
        """Return the session with Heat if it has been opened. This never waits."""
        return vars(self).get("heat")

    def _heat_backend(self, name: str, id: str) -> HeatBackend:
        from .backends.heat.backend import HeatBackend

        return HeatBackend(name, id, self.heat, self.store, self.sources, self.clouds)

    # The whole project

    @_once
    def project(self) -> ProjectReader:
        from .project.service import ProjectReader

        def stacks_token() -> object:
            heat = self.heat_in_use()
            return self.queries.change_token(), heat.listed_states() if heat else []

        return ProjectReader(self.store, self.clouds, self.types, stacks_token)

    def name_blocking_stacks(self, plan: Plan) -> Plan:
        return self.project.name_blocking_stacks(plan)

    @property
    def imports(self) -> Imports:
        from .backends.audit import storable_message
        from .importing.service import Imports

        read, find = partial(self.project.read, fresh=True), self.backends.stack_for_import
        parts = (self.store, self.clouds, self._previews, self.sources.load)
        return Imports(*parts, read, find, self.require_writable, storable_message)

    @_once
    def editing(self) -> Editing:
        from .building.cloud_choices import CloudChoiceCache
        from .building.service import Editing

        parts = (lambda: self.store, self.clouds, lambda: self.project, lambda: self.capacity)
        choices = CloudChoiceCache(self.home / "choices", *parts)
        return Editing(self.sources, cast("StackAccess", self._engine), choices)

    @_once
    def forecaster(self) -> Forecaster:
        from .building.forecast import Forecaster

        return Forecaster(self.store, self.backends, self.clouds, self.local, self.home / "answers")

    def autoscaler(self, tell: Callable[[str], None]) -> Autoscaler:
        from .backends.autoscaler import Autoscaler

        parts = (self._previews, self._launcher.signals, self.backends.template_backend)
        return Autoscaler(*parts, self.options.cloud or None, self.settings.concurrency, tell)

    @_once
    def drift(self) -> Drift:
        from .project.addition_finder import AdditionFinder
        from .project.drift import Drift

        new_finder = partial(AdditionFinder, self.project, self.clouds, self.types, self.store)
        return Drift(self.backends, new_finder, self.require_writable)

    # Workers

    @_once
    def temporal(self) -> TemporalClient:
        if not (address := self.temporal_address):
            raise Refused("a worker needs Temporal's address: give --temporal HOST:PORT")
        from .team.temporal import TemporalClient

        return TemporalClient(address, self.store.identity)

    def _dispatcher(self) -> Dispatcher | None:
        if not self.temporal_address:
            return None
        from .team.dispatch import Dispatcher

        cloud = self.options.cloud or None
        return Dispatcher(self.temporal, self.store, self._reader, self._cancel, cloud)

    def _cancel(self, stack: StackRow, rollback: bool | None) -> bool:
        from .team.cancelling import cancel

        return cancel(self.store, self.job_runner, stack, rollback)

    def job_runner(self) -> QueuedJobRunner:
        from .team.takeover import QueuedJobRunner

        planning = (lambda: self._previews, lambda: self._launcher, self._local_manifests)
        return QueuedJobRunner(self.store, self.settings.webhooks, self.clouds, *planning)

    @contextmanager
    def _local_manifests(self, cloud: str | None, region: str | None) -> Iterator[ManifestService]:
        """Yield a service whose manifests apply their stacks in this process, on that cloud."""
        options = replace(self.options, cloud=cloud, region=region, temporal=_NO_TEMPORAL)
        with closing(self._wire(options)) as other:
            yield other._manifests()

    def worker(self, capacity: int, local_tasks: bool, tell: Callable[[str], None]) -> JobWorker:
        from .team.worker import JobWorker

        worker = JobWorker(self.temporal, self.job_runner(), capacity, local_tasks, tell)
        _ = self.types  # A plugin that fails to load is reported now, and not at the first job.
        return worker
