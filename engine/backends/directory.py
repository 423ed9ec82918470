"""Finding the backend for a stack's name, for a set of inputs or for a plan."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from ..model.cloud_binding import MANIFEST, CloudBinding
from ..model.errors import NotFound, Refused, StackviewError
from ..model.inputs import Inputs, ManifestInputs
from ..model.views import HEAT_PREFIX, Stack
from ..store import StackRow
from ..store.stack_queries import StackQueries
from .contract import StackBackend
from .stored import ManifestBackend, StoredBackend, TemplateBackend

if TYPE_CHECKING:
    from ..clouds.directory import CloudDirectory
    from ..model.plan import Plan
    from .heat.session import HeatSession


@dataclass(frozen=True)
class BackendDirectory:
    """Finds a stack's backend: that of a template, of a manifest or of the cloud's Heat.

    Callers therefore need not know which kind of stack they have.
    """

    queries: StackQueries
    clouds: Callable[[], CloudDirectory]
    warn: Callable[[str], None]
    # The first opens the session with Heat. The second returns it only if it is open.
    heat: Callable[[], HeatSession]
    heat_in_use: Callable[[], HeatSession | None]
    # These take a stack's name, and its row if it has been looked up.
    template_backend: Callable[[str, StackRow | None], TemplateBackend]
    manifest_backend: Callable[[str, StackRow | None], ManifestBackend]
    # This takes a stack's name and its id.
    heat_backend: Callable[[str, str], StackBackend[Inputs]]

    def addresses_on_cloud(self) -> Iterator[str]:
        """Yield the stacks that are on the named cloud or, if none was named, on any cloud.

        Raises `Refused` after stackview's own if Heat's cannot be listed.
        """
        clouds = self.clouds()
        for row in self.queries.stacks():
            if row.cloud != MANIFEST and clouds.may_use(row.cloud):
                yield row.name
        for name in () if clouds.is_local else self.heat().stack_names():
            yield HEAT_PREFIX + name

    def show(self, name: str, deleted: bool, reveal: bool, wait: bool) -> Stack:
        """Return a stack with its parameters, outputs and resources.

        Without `wait`, this is taken to be the stack on screen, so any other stops being polled.
        """
        backend = self.find(name, deleted)
        if not wait and isinstance(backend, StoredBackend) and (heat := self.heat_in_use()):
            heat.stop_watching()
        return backend.show(reveal, wait)

    def find(self, name: str, deleted: bool = False) -> StackBackend[Any]:
        """Return the backend of a stack, or raise `NotFound`.

        With `deleted`, stackview's latest deleted stack of that name is found as well.
        """
        if of_heat := self._find_in_heat(name):
            return of_heat
        row = self.queries.stack(name, deleted)
        make = self.manifest_backend if row.cloud == MANIFEST else self.template_backend
        return make(row.name, row)

    def for_inputs(
        self,
        name: str,
        inputs: Inputs | ManifestInputs,
        must_exist: bool = False,
        must_know: bool = False,
    ) -> StackBackend[Any]:
        """Return the backend that would apply the inputs to this stack, which may be a new one.

        For a template, `must_exist` raises `NotFound` if there is no such stack, and `must_know`
        raises `Refused` if Heat cannot tell whether it has a stack of this name.
        """
        if isinstance(inputs, ManifestInputs):
            return self.manifest_backend(name, None)
        if not name:
            return self.template_backend(name, None)
        if must_exist or inputs.existing or self.queries.find(name):
            backend = self.find(name)
            return backend.refuse("a template") if isinstance(backend, ManifestBackend) else backend
        return self._find_in_heat(name, must_know) or self.template_backend(name, None)

    def stack_for_import(self, name: str) -> StackRow | None:
        """Return stackview's stack of this name, or None if there is none. Refuse any other."""
        if stack := self.queries.find(name):
            is_manifest = stack.cloud == MANIFEST
            return self.manifest_backend(name, stack).refuse("import") if is_manifest else stack
        if self._find_in_heat(name, must_know=True):
            raise Refused(
                f"'{name}' is a stack of Heat's, which cannot take objects that exist; "
                "import them into a stack of another name"
            )
        return None

    def for_plan(self, plan: Plan) -> StackBackend[Any]:
        """Return the backend that applies a plan. The apply checks that its stack still exists."""
        if plan.in_heat:
            return self.heat_backend(plan.stack, plan.inputs.stack_id)
        make = self.manifest_backend if plan.is_manifest else self.template_backend
        return make(plan.stack, None)

    def _find_in_heat(self, name: str, must_know: bool = False) -> StackBackend[Inputs] | None:
        """Return the backend of the Heat stack with this name, or None.

        A name without `heat:` is looked up in Heat only if it is not that of a stackview stack, so
        those never wait for Heat. `must_know` is as in `for_inputs`.
        """
        if name.startswith(HEAT_PREFIX):
            ref = self.heat().require(name.removeprefix(HEAT_PREFIX))
            return self.heat_backend(ref.name, ref.id)
        if self.clouds().is_local:
            return None
        with suppress(NotFound):
            own = self.queries.stack(name, deleted=True)
            # Deleting stackview's stack twice must not delete Heat's.
            was_here = CloudBinding.parse(own.cloud).name == self.clouds().name
            if own.live or own.id == name or was_here:
                return None
        heat = self.heat()
        try:
            found = heat.find(name)
        except StackviewError as error:
            doubt = f"it is not known whether Heat has a stack '{name}': {error}"
            # A user who is forbidden to use Heat has no stack there, so a 403 is only a warning.
            if must_know and getattr(error, "status", None) != HTTPStatus.FORBIDDEN:
                raise Refused(
                    f"{doubt}; the shell command `stackview create` makes one of its own regardless"
                ) from None
            self.warn(doubt)
            return None
        return self.heat_backend(found.name, found.id) if found else None
