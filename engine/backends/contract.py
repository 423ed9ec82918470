"""What can be asked of a named stack. The Engine's methods say what each means."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from ..model.definition import Definition
from ..model.inputs import Inputs
from ..model.plan import Diff, Plan
from ..model.values import Value
from ..model.views import Event, Form, Graph, ResourceDetail, Revision, Stack

if TYPE_CHECKING:
    from ..running.operation import Operation


class StackBackend(ABC):
    """Every kind of stack can do the first half. The rest is refused by name unless it can."""

    @abstractmethod
    def refuse(self, command: str) -> NoReturn: ...

    @abstractmethod
    def show(self, reveal: bool, wait: bool) -> Stack: ...

    @abstractmethod
    def describe(self, resource: str, reveal: bool) -> ResourceDetail: ...

    @abstractmethod
    def events(
        self, after: int, operation: int | None, last: int | None, wait: bool
    ) -> list[Event]: ...

    @abstractmethod
    def follow(self, after: int, operation: int | None) -> Iterator[Event]: ...

    @abstractmethod
    def history(self) -> list[Revision]: ...

    @abstractmethod
    def template(self, revision: int | None, reveal: bool) -> str: ...

    @abstractmethod
    def graph(self) -> Graph: ...

    @abstractmethod
    def preview_reapply(self) -> Plan: ...

    @abstractmethod
    def preview_delete(self) -> Plan: ...

    @abstractmethod
    def preview_retry(self) -> Plan: ...

    @abstractmethod
    def cancel(self, rollback: bool | None) -> None: ...

    def form(self, inputs: Inputs) -> Form:
        self.refuse("a template")

    def given(self, inputs: Inputs) -> Definition:
        """The inputs, laid over what the stack was last given if they say so."""
        self.refuse("a template")

    def parameter_faults(self, inputs: Inputs) -> dict[str, str]:
        self.refuse("a template")

    def preview(self, inputs: Inputs, only: str | None, refresh: bool) -> Plan:
        self.refuse("a template")

    def preview_revision(self, revision: int, refresh: bool) -> Plan:
        self.refuse("--revision")

    def parameter_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        self.refuse("comparing revisions")

    def file_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        self.refuse("comparing revisions")

    def preview_restart(self, resource: str) -> Plan:
        self.refuse("restart")

    def preview_signal(self, resource: str) -> Plan | None:
        self.refuse("signal")

    def preview_suspend_or_resume(self, action: Literal["suspend", "resume"]) -> Plan:
        self.refuse(action)

    def check(self) -> "Operation":
        self.refuse("check")

    def clear_hook(self, resource: str, hook: str | None) -> None:
        self.refuse("clearing a hook")

    def signal(self, resource: str, data: Value) -> None:
        self.refuse("signal")

    def edit(self, action: str, **arguments: Any) -> None:
        self.refuse(action)

    def abandon(self, file: Path) -> None:
        self.refuse("abandon")
