"""The Stacks page's way to the import of objects that no stack owns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stackview.engine import counted

from ...actions import Action, declare
from ...background import JobRunner

if TYPE_CHECKING:
    from stackview.engine import ImportPlan

_HELP = "Import objects that no stack owns"


@dataclass(eq=False)
class ImportActions:
    """Opens the list of unowned objects, and goes to the stack once they are imported."""

    jobs: JobRunner
    show_stack: Callable[[str], None]

    ACTIONS = declare(
        "stack", Action("import_objects", "I", "import", _HELP, command="import", argument="[NAME]")
    )

    def action_import_objects(self, stack: str) -> None:
        from ..importing import ImportPage

        self.jobs.app.push_screen(ImportPage(self._imported, stack))

    def _imported(self, plan: "ImportPlan") -> None:
        self.jobs.app.show_toast(f"Imported {counted(len(plan.resources), 'resource')}")
        self.show_stack(plan.stack)
