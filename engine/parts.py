"""What an Engine is made of. Each part is imported and built when it is first needed."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from . import settings
from .model.binding import Binding
from .model.definition import Definition
from .model.errors import NotFound, Problem, Refused, StackviewError
from .model.inputs import Inputs
from .model.plan import MANIFEST
from .model.records import Record
from .model.views import HEAT_PREFIX

if TYPE_CHECKING:
    from .clouds import Cloud
    from .clouds.directory import Directory
    from .clouds.local.cloud import LocalCloud
    from .clouds.openstack.heat import Ref
    from .heat.stacks import HeatStacks
    from .planning.requests import Previews
    from .planning.type_catalog import TypeCatalog
    from .resources.registry import Types
    from .running.launch import Launcher
    from .running.tasks.manifests import Manifests
    from .running.tasks.stack import Stacks
    from .store import StackRow, Store
    from .store.reading import Reader

_Part = TypeVar("_Part")


def _once(build: Callable[["Parts"], _Part]) -> Callable[["Parts"], _Part]:
    @wraps(build)
    def get(self: "Parts") -> _Part:
        with self._lock:
            if build.__name__ not in self._built:
                self._built[build.__name__] = build(self)
            part: _Part = self._built[build.__name__]
            return part

    return get


class Parts:
    def __init__(
        self,
        home: Path | None,
        config: Path | None,
        cloud: str | None = None,
        signal_url: str | None = None,
        read_only: bool = False,
    ) -> None:
        self.read_only = read_only
        self._signal_url = signal_url
        self._named_cloud = cloud or None
        self._home = home
        self.config = config or settings.default_config()
        self.warnings: list[Problem] = []
        self._built: dict[str, Any] = {}
        self._lock = threading.RLock()

    def close(self) -> None:
        if "clouds" in self._built:
            self.clouds.close()
        if "store" in self._built:
            self.store.database.close()

    @property
    @_once
    def home(self) -> Path:
        return (self._home or settings.default_home()).absolute()

    @property
    @_once
    def settings(self) -> settings.Settings:
        found = settings.read_settings(self.config)
        self.warnings += found.warnings
        return found

    @property
    def signal_url(self) -> str | None:
        from .model.signal_address import checked_url

        given = self.settings.signal_url if self._signal_url is None else self._signal_url
        return None if given is None else checked_url(given)

    @property
    @_once
    def store(self) -> "Store":
        from .store import Store

        return Store(self.home)

    @property
    @_once
    def reader(self) -> "Reader":
        from .store.reading import Reader

        return Reader(self.store)

    @property
    @_once
    def local(self) -> "LocalCloud":
        from .clouds.local.cloud import LocalCloud

        return LocalCloud(self.store.database, self.store.secretly_named)

    @property
    @_once
    def clouds(self) -> "Directory":
        from .clouds.directory import Directory

        return Directory(self._named_cloud, lambda: self.local)

    @property
    @_once
    def types(self) -> "Types":
        from .resources.plugins import load_plugins
        from .resources.registry import Types

        types, folders = Types(), self.settings.plugin_dirs
        self.warnings += load_plugins(types, folders)
        return types

    def type_catalog(self, environments: Sequence[Path | str], name: str = "") -> "TypeCatalog":
        from .language.addresses import TEMPLATE_ENDINGS
        from .planning.type_catalog import TypeCatalog

        if name.endswith(TEMPLATE_ENDINGS):
            return TypeCatalog(self.definition(Inputs(name, environments)), self.types, name)
        empty = Inputs("types", environments, text="heat_template_version: 2021-04-16")
        return TypeCatalog(self.definition(empty), self.types)

    @property
    @_once
    def previews(self) -> "Previews":
        from .planning.requests import Previews

        return Previews(self.store, self.types, self.cloud, self.signal_url)

    @property
    @_once
    def launcher(self) -> "Launcher":
        from .running.launch import Launcher
        from .running.signals import Signals

        signals = Signals(self.store, self.types, self.signal_url, self.settings.signal_bind)
        return Launcher(self.store, self.types, self.settings.webhooks, signals)

    @property
    @_once
    def heat(self) -> "HeatStacks":
        from .heat.stacks import HeatStacks

        clouds = self.clouds
        if clouds.is_local:
            raise Refused("Heat's stacks are on a real cloud; name it with --os-cloud")
        connection = clouds.connection(str(self._named_cloud))
        return HeatStacks(connection, lambda: self.types, lambda: clouds.get(clouds.current()))

    @property
    def heat_in_use(self) -> "HeatStacks | None":
        return self._built.get("heat")

    def in_heat(self, name: str) -> "Ref | None":
        """A bare name is Heat's only if it is not ours, so our own stacks never wait for Heat."""
        if name.startswith(HEAT_PREFIX):
            return self.heat.named(name.removeprefix(HEAT_PREFIX))
        if self.clouds.is_local:
            return None
        with suppress(NotFound):
            ours = self.store.stack(name, deleted=True)
            # Deleting ours twice must not delete Heat's.
            if ours.live or ours.id == name or Binding.parse(ours.cloud).name == self._named_cloud:
                return None
        heat = self.heat
        try:
            return heat.find(name)
        except StackviewError as error:
            self.warn(f"it is not known whether Heat has a stack '{name}': {error}")
            return None

    def warn(self, message: str) -> None:
        if Problem(message) not in self.warnings:
            self.warnings.append(Problem(message))

    def ours(self, name: str, command: str) -> "StackRow":
        """A stack or a manifest, for a command that is not passed on to Heat."""
        if ref := self.in_heat(name):
            raise Refused(
                f"'{ref.name}' is Heat's, and {command} is only for stackview's own stacks"
            )
        return self.store.stack(name)

    def may_change(self, what: str) -> None:
        if self.read_only:
            raise Refused(f"{what} is refused: stackview was started with --read-only")

    def manifests(self, stacks: "Stacks") -> "Manifests":
        from .running.tasks.manifests import Manifests

        return Manifests(self.store, stacks, lambda: self.settings.webhooks)

    def stack_for(self, name: str, command: str) -> "StackRow":
        """A stack, for a command that has no meaning for a manifest."""
        stack = self.ours(name, command)
        if stack.cloud == MANIFEST:
            raise Refused(f"'{stack.name}' is a manifest, and {command} is only for stacks")
        return stack

    def cloud(self, name: str, rehearse: bool) -> "Cloud":
        return self.clouds.get(name, rehearse)

    def allocation(self, stack: "StackRow", id: str) -> dict[str, dict[str, int]]:
        """What is recorded can be read even while its cloud is out of reach."""
        try:
            return self.cloud(stack.cloud, False).allocation(id)
        except Refused:
            return {}

    def local_only(self, what: str) -> "LocalCloud":
        if not self.clouds.is_local:
            raise Refused(f"{what} is only for the local cloud, not for '{self._named_cloud}'")
        return self.local

    def definition(
        self, inputs: Inputs, stack: str | None = None, base: Definition | None = None
    ) -> Definition:
        from .language import load_definition

        if inputs.existing and base is None:
            if stack is None:
                raise Refused("--existing needs a stack's name")
            ref = self.in_heat(stack)
            base = (
                self.heat.definition(ref)
                if ref
                else self.stored_definition(self.store.stack(stack))
            )
        if inputs.template is None and base is None:
            raise Refused("a template is needed")
        shared = [] if base else settings.global_environments(self.config)
        return load_definition(
            inputs.template,
            [*shared, *inputs.environments],
            inputs.parameters,
            inputs.parameter_files,
            inputs.allow_urls,
            base,
            inputs.text,
        )

    def stored_definition(self, stack: "StackRow", revision: int | None = None) -> Definition:
        id = self.previews.applied(stack, revision).definition
        assert id
        return self.store.definition(id)

    def resource(self, name: str, path_or_id: str) -> tuple["StackRow", Record]:
        from .running.edits import find_record

        stack = self.store.stack(name)
        # Reading one path is much quicker than reading a large stack.
        records = self.store.records(stack, path_or_id) or self.store.records(stack)
        return stack, find_record(records, stack.name, path_or_id)

    def cancel(self, name: str, rollback: bool | None) -> None:
        from .store import operator

        stack = self.store.stack(name)
        message = {"cancel": operator(), "rollback": rollback}
        if not (stack.latest.lease and self.store.send(stack.latest.lease, message)):
            raise Refused(f"stack '{name}' is {stack.status}: there is nothing to cancel")

    def clear_hook(self, name: str, resource: str, hook: str | None) -> None:
        self.ours(name, "clearing a hook")
        stack, record = self.resource(name, resource)
        paused = [r for r in self.store.records(stack) if r.path == record.path and r.paused_at]
        if not paused or not stack.latest.lease or hook not in (None, paused[0].paused_at):
            raise Refused(f"{record.path} is not paused at {hook or 'a hook'}")
        self.store.send(stack.latest.lease, {"clear_hook": paused[0].token})

    def edit(self, name: str, action: str, **arguments: Any) -> None:
        from .running import edits

        self.may_change(action)
        change = partial(edits.EDITS[action], **arguments)
        edits.edit(self.store, self.stack_for(name, action), action, change)
