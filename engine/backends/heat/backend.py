"""A stack of the cloud's own Heat."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, NoReturn

from ...model.cloud_binding import CloudBinding
from ...model.definition import Definition
from ...model.errors import NotFound, Refused, StackviewError
from ...model.inputs import Inputs
from ...model.plan import Plan
from ...model.views import HEAT_PREFIX, Event, Form, Graph, ResourceDetail, Revision, Stack
from ...wiring import Wiring
from ..contract import StackBackend

if TYPE_CHECKING:
    from ...clouds.openstack.heat_api import HeatStackRef


def find_heat_backend(parts: Wiring, name: str, must_know: bool = False) -> "HeatBackend | None":
    """A bare name is Heat's only if it is not ours, so our own stacks never wait for Heat."""
    if name.startswith(HEAT_PREFIX):
        return HeatBackend(parts, parts.heat.named(name.removeprefix(HEAT_PREFIX)))
    if parts.clouds.is_local:
        return None
    with suppress(NotFound):
        ours = parts.store.stack(name, deleted=True)
        # Deleting ours twice must not delete Heat's.
        if ours.live or ours.id == name or CloudBinding.parse(ours.cloud).name == parts.named_cloud:
            return None
    heat = parts.heat
    try:
        ref = heat.find(name)
    except StackviewError as error:
        doubt = f"it is not known whether Heat has a stack '{name}': {error}"
        # Someone who may not use Heat has no stack there to mistake for a new one.
        if must_know and getattr(error, "status", None) != HTTPStatus.FORBIDDEN:
            raise Refused(f"{doubt}; `create` makes one of stackview's own regardless") from None
        parts.warn(doubt)
        return None
    return HeatBackend(parts, ref) if ref else None


class HeatBackend(StackBackend):
    def __init__(self, parts: Wiring, ref: "HeatStackRef") -> None:
        self._parts, self._heat, self._ref = parts, parts.heat, ref

    def refuse(self, command: str) -> NoReturn:
        name = self._ref.name
        raise Refused(f"'{name}' is Heat's, and {command} is only for stackview's own stacks")

    def show(self, reveal: bool, wait: bool) -> Stack:
        return self._heat.show(self._ref, reveal, wait)

    def describe(self, resource: str, reveal: bool) -> ResourceDetail:
        return self._heat.describe(self._ref, resource, reveal)

    def events(
        self, after: int, operation: int | None, last: int | None, wait: bool
    ) -> list[Event]:
        return self._heat.events(self._ref, after, last, wait)

    def follow(self, after: int, operation: int | None) -> Iterator[Event]:
        return self._heat.follow(self._ref, after)

    def history(self) -> list[Revision]:
        return [self._heat.latest(self._ref).latest]

    def template(self, revision: int | None, reveal: bool) -> str:
        return self._heat.template(self._ref, revision, reveal)

    def graph(self) -> Graph:
        return self._heat.graph(self._ref)

    def preview_reapply(self) -> Plan:
        return self.preview(Inputs(existing=True), None, False)

    def preview_delete(self) -> Plan:
        return self._heat.preview_delete(self._ref)

    def preview_retry(self) -> Plan:
        return self._heat.preview_retry(self._ref)

    def cancel(self, rollback: bool | None) -> None:
        self._heat.cancel(self._ref, rollback)

    def given(self, inputs: Inputs) -> Definition:
        base = self._heat.definition(self._ref) if inputs.existing else None
        return self._parts.definition(inputs, base)

    def form(self, inputs: Inputs) -> Form:
        from ...planning.forms import build_form

        return build_form(self.given(inputs), self._parts.types, self._heat.cloud())

    def parameter_faults(self, inputs: Inputs) -> dict[str, str]:
        from ...planning.forms import check_parameter_values

        return check_parameter_values(self.given(inputs), self._parts.types, inputs.parameters)

    def preview(self, inputs: Inputs, only: str | None, refresh: bool) -> Plan:
        load = partial(self._parts.definition, inputs)
        return self._heat.preview(self._ref, load, inputs, only, refresh)
