"""Build's use of the type catalog: adding a resource, and describing the selected one's type."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from stackview.engine import Refused, TypeDetail, TypeSummary, plan_insertion

from ... import render
from ...actions import Action, declare, shared
from ...background import JobRunner
from ...wording import clean
from ..dialogs import Notice, Option, Pick
from .context import EditContext
from .workspace import Workspace


@dataclass(eq=False)
class CatalogActions:
    """Adds resources from the type catalog to the text, and describes their types."""

    jobs: JobRunner
    context: EditContext
    workspace: Workspace
    # Called just before the text is changed, so that the page can show the editor.
    show_editor: Callable[[], None]
    # Called after the text was changed.
    check: Callable[[], None]
    enabled: bool = False

    ACTIONS = declare(
        "build",
        Action("add", "a", "add resource", "Add a resource from the catalog", 2, "add", "[TYPE]"),
        shared("describe", "Show what this resource's type takes", footer=31),
    )

    def _read_type(self, name: str) -> TypeDetail:
        return self.jobs.app.engine.describe_type(name, self.context.inputs.environments)

    def can_describe(self) -> bool:
        return self.can_add() and self.workspace.graph.selected is not None

    def action_describe(self) -> None:
        from ..types import type_lines

        def show(detail: TypeDetail) -> None:
            Notice(render.short_file(name), partial(type_lines, detail, ())).open()

        part = self.workspace.graph.part(str(self.workspace.graph.selected))
        name = part.template or part.type
        self.jobs.ask(partial(self._read_type, name), show)

    def can_add(self) -> bool:
        return self.context.kind == "template"

    def action_add(self, type_name: str) -> None:
        """Add a resource after the one at the cursor. Without `type_name`, ask for its type."""

        def pick(rows: list[TypeSummary]) -> None:
            rows = [row for row in rows if row.status not in ("hidden", "removed")]
            rows.sort(key=lambda r: (not r.creatable, r.name.startswith("AWS::"), r.name))
            options = [
                Option(r.name, clean(r.name), "" if r.creatable else "validates only") for r in rows
            ]
            Pick("Add a resource", options).open(self.action_add)

        if type_name:
            self.jobs.ask_first(partial(self._read_type, type_name), self._insert)
        else:
            environments = self.context.inputs.environments
            self.jobs.ask_first(partial(self.jobs.app.engine.types, environments), pick)

    def _insert(self, detail: TypeDetail) -> None:
        area = self.workspace.area
        try:
            new = plan_insertion(area.text, detail, area.row)
        except Refused as error:
            self.jobs.app.show_error(error, "Nothing was added")
            return
        self.show_editor()
        last = area.replace_as_one_edit(new.text, new.start, new.end)
        rows = range(new.start[0] + ("\n" in new.text), last + 1)
        area.go_to(last)
        area.go_to(next((row for row in rows if new.name in area.document[row]), last))
        self.check()
