"""Opens a saved plan for review and apply."""

from collections.abc import Callable
from pathlib import Path

from stackview import engine
from stackview.engine import Plan

from ..background import JobRunner
from .preview import PreviewPage


class SavedPlanPage(PreviewPage):
    """Shows the plan that `preview --out` saved in a file, and offers to apply exactly that."""

    def __init__(self, file: Path) -> None:
        super().__init__(f"Saved plan {file.name}", lambda: self.engine.load_plan(file))
        self._file = file
        # A remedy would outdate the plan, and only the shell can save a new one.
        self._remedies.enabled = False

    def _show(self, plan: Plan) -> None:
        self._title = f"{plan.action.title()} {plan.stack}, as saved in {self._file.name}"
        super()._show(plan)

    def _report(self, error: Exception, title: str) -> None:
        # A saved plan that is out of date cannot be made again from here.
        self.shell.show_error(error, title)


def open_plan_or(jobs: JobRunner, file: Path, otherwise: Callable[[], object]) -> None:
    """Show the file if it is a saved plan, and call `otherwise` if it is not."""

    def found(is_plan: bool) -> object:
        return jobs.app.push_screen(SavedPlanPage(file)) if is_plan else otherwise()

    jobs.ask_first(lambda: engine.is_saved_plan(file), found)
