"""What an Engine is made of. Each part is imported and built when it is first needed."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from . import settings
from .model.definition import Definition
from .model.errors import Problem, Refused
from .model.inputs import Inputs

if TYPE_CHECKING:
    from .backends.heat.session import HeatSession
    from .clouds import Cloud
    from .clouds.directory import CloudDirectory
    from .clouds.simulated.cloud import LocalCloud
    from .manifests.modules.stack import StackEngine
    from .manifests.service import ManifestService
    from .planning.previews import Previews
    from .planning.type_catalog import TypeCatalog
    from .resources.registry import TypeRegistry
    from .running.launcher import Launcher
    from .state import StateAdmin
    from .store import Store
    from .store.view_reader import ViewReader
    from .team.temporal import TemporalClient

_NO_TEMPORAL = "none"
_Part = TypeVar("_Part")


def _once(build: Callable[["Wiring"], _Part]) -> Callable[["Wiring"], _Part]:
    @wraps(build)
    def get(self: "Wiring") -> _Part:
        with self._lock:
            if build.__name__ not in self._built:
                self._built[build.__name__] = build(self)
            part: _Part = self._built[build.__name__]
            return part

    return get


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
    def __init__(
        self,
        stacks: "StackEngine",
        given: EngineOptions,
        other: Callable[[EngineOptions], "Wiring"],
    ) -> None:
        # A manifest applies stacks through the Engine itself.
        self._stacks = stacks
        self._other = other
        self.options = given
        self.read_only = given.read_only
        self.named_cloud = given.cloud or None
        self.config = given.config or settings.default_config()
        self.warnings: list[Problem] = []
        self._built: dict[str, Any] = {}
        self._lock = threading.RLock()

    def close(self) -> None:
        if "temporal" in self._built:
            self._built.pop("temporal").close()
        if "clouds" in self._built:
            self.clouds.close()
        if "store" in self._built:
            self.store.close()

    def running_here(self, cloud: str | None, region: str | None = None) -> "closing[Wiring]":
        """Those of an engine that hands nothing to workers."""
        given = replace(self.options, cloud=cloud, region=region, temporal=_NO_TEMPORAL)
        return closing(self._other(given))

    @property
    @_once
    def home(self) -> Path:
        return (self.options.home or settings.default_home()).absolute()

    @property
    @_once
    def settings(self) -> settings.Settings:
        found = settings.read_settings(self.config)
        self.warnings += found.warnings
        return found

    @property
    def signal_url(self) -> str | None:
        from .model.signal_address import validate_signal_url

        given = (
            self.settings.signal_url if self.options.signal_url is None else self.options.signal_url
        )
        return None if given is None else validate_signal_url(given)

    @property
    @_once
    def store(self) -> "Store":
        from .store import Store

        address = self._state_address
        return Store(self.home, address, self.settings.key_file if address else None)

    @property
    def _state_address(self) -> str | None:
        return self._chosen(self.options.state, "STACKVIEW_STATE", lambda: self.settings.state)

    @property
    def state(self) -> "StateAdmin":
        from .state import StateAdmin

        # Not `may_change`, which opens the store: a restore must work on a damaged one.
        return StateAdmin(
            self.home,
            self._state_address,
            lambda: self.settings.key_file,
            self._refuse_if_read_only,
        )

    @property
    def temporal_address(self) -> str | None:
        address = self._chosen(
            self.options.temporal, "STACKVIEW_TEMPORAL", lambda: self.settings.temporal
        )
        return None if address == _NO_TEMPORAL else address

    def _chosen(
        self, given: str | None, variable: str, configured: Callable[[], str | None]
    ) -> str | None:
        """An engine that is given a home, as the demo's is, keeps out of the team's affairs."""
        if given or self.options.home:
            return given
        return os.environ.get(variable) or configured()

    @property
    @_once
    def temporal(self) -> "TemporalClient":
        if not (address := self.temporal_address):
            raise Refused("a worker needs Temporal's address: give --temporal HOST:PORT")
        from .team.temporal import TemporalClient

        return TemporalClient(address, self.store.identity)

    @property
    @_once
    def reader(self) -> "ViewReader":
        from .store.view_reader import ViewReader

        return ViewReader(self.store)

    @property
    @_once
    def local(self) -> "LocalCloud":
        from .clouds.simulated.cloud import LocalCloud

        return LocalCloud(self.store.database, self.store.ids_with_secret_names)

    @property
    @_once
    def clouds(self) -> "CloudDirectory":
        from .capacity import read_fleet_for_preview
        from .clouds.directory import CloudDirectory

        return CloudDirectory(
            self.named_cloud,
            lambda: self.local,
            read_fleet_for_preview,
            self.warnings,
            self.options.region,
            self.options.ask_password,
        )

    @property
    @_once
    def types(self) -> "TypeRegistry":
        from .resources.plugins import load_plugins
        from .resources.registry import TypeRegistry

        types, folders = TypeRegistry(), self.settings.plugin_dirs
        self.warnings += load_plugins(types, folders)
        return types

    def type_catalog(self, environments: Sequence[Path | str], name: str = "") -> "TypeCatalog":
        from .language.file_keys import TEMPLATE_SUFFIXES
        from .planning.type_catalog import TypeCatalog

        if name.endswith(TEMPLATE_SUFFIXES):
            return TypeCatalog(self.definition(Inputs(name, environments)), self.types, name)
        empty = Inputs("types", environments, text="heat_template_version: 2021-04-16")
        return TypeCatalog(self.definition(empty), self.types)

    @property
    @_once
    def previews(self) -> "Previews":
        from .planning.previews import Previews

        self.store.require_key("working with a stack's template")
        return Previews(self.store, self.types, self.cloud, self.signal_url)

    @property
    @_once
    def launcher(self) -> "Launcher":
        from .running.launcher import Launcher
        from .running.signals import SignalListeners

        signals = SignalListeners(
            self.store, self.types, self.signal_url, self.settings.signal_bind
        )
        return Launcher(self.store, self.types, self.settings.webhooks, signals)

    @property
    @_once
    def heat(self) -> "HeatSession":
        from .backends.heat.session import HeatSession

        clouds = self.clouds
        if clouds.is_local:
            raise Refused("Heat's stacks are on a real cloud; name it with --os-cloud")
        connection = clouds.connection(str(self.named_cloud))
        return HeatSession(
            connection, lambda: self.types, lambda: clouds.get(clouds.current_binding()), self.store
        )

    @property
    def heat_in_use(self) -> "HeatSession | None":
        return self._built.get("heat")

    def warn(self, message: str) -> None:
        if Problem(message) not in self.warnings:
            self.warnings.append(Problem(message))

    def _refuse_if_read_only(self, what: str) -> None:
        if self.read_only:
            raise Refused(f"{what} is refused: stackview was started with --read-only")

    def require_writable(self, what: str) -> None:
        self._refuse_if_read_only(what)
        self.store.require_key(what)

    @property
    def manifests(self) -> "ManifestService":
        from .manifests.service import ManifestService

        return ManifestService(self.store, self._stacks, lambda: self.settings.webhooks)

    def cloud(self, name: str, rehearse: bool) -> "Cloud":
        return self.clouds.get(name, rehearse)

    def local_only(self, what: str) -> "LocalCloud":
        if not self.clouds.is_local:
            raise Refused(f"{what} is only for the local cloud, not for '{self.named_cloud}'")
        return self.local

    def definition(
        self, inputs: Inputs, base: Definition | None = None, held: Sequence[Definition] = ()
    ) -> Definition:
        """Read the inputs and lay them over `base`.

        `held` are the definitions that the stack was made from, if they are not just `base`.
        """
        from .language import load_definition
        from .language.heat_client import keep_stored_whitespace

        if inputs.existing and base is None:
            raise Refused("--existing needs a stack's name")
        if inputs.template is None and base is None:
            raise Refused("a template is needed")
        held = held or ([base] if base else [])
        if base and inputs.reread:
            from .language.rereading import reread_mapped_templates

            base = reread_mapped_templates(base)
        shared = [] if base else settings.global_environments(self.config)
        definition = load_definition(
            inputs.template,
            [*shared, *inputs.environments],
            inputs.parameters,
            inputs.parameter_files,
            inputs.allow_urls,
            base,
            inputs.text,
            self.warnings if inputs.split_parameter else None,
        )
        return keep_stored_whitespace(definition, held)
