"""Opens a resource's form, keeps it in step with the text, and changes its fields."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import cast

from stackview.engine import (
    PropertyField,
    Refused,
    ResourceForm,
    TemplateDraft,
    TemplateEdit,
    ValueChoice,
)

from ...actions import Action, declare
from ...wording import clean
from ..dialogs import Prompt
from .drafts import Answers, Drafts, EditRequest
from .pickers import ValuePick
from .resource_form import FieldPath, all_fields, dotted, has_parts
from .workspace import Workspace

# A field, what it can be set to, and whether it takes any text, and not just one of those.
_Question = tuple[PropertyField, list[ValueChoice], bool]


def _question(draft: TemplateDraft, name: str, field: PropertyField) -> _Question:
    choices = draft.choices(name, field.path)
    is_listed = any(choice.source == "allowed" for choice in choices)
    return field, choices, not (is_listed or draft.kind_at(name, field.path))


@dataclass(eq=False)
class FormActions:
    """The keys of the form. `clear_search` ends a search of its fields."""

    drafts: Drafts
    workspace: Workspace
    clear_search: Callable[[], None]
    enabled: bool = False

    ACTIONS = declare(
        "field",
        Action("whole", "v", "set all", "Set a whole list or map, such as to a parameter", 2),
        Action("remove", "minus delete", "remove", "Remove the value, the item or the key", 2),
    )

    @property
    def _field(self) -> PropertyField | None:
        rows = self.workspace.form.rows
        return rows.field if rows.has_focus else None

    @property
    def _name(self) -> str:
        return cast(ResourceForm, self.workspace.form.rows.resource).name

    # Showing the form

    def open(self, name: str, path: FieldPath = ()) -> None:
        """Show a resource's form and focus it, at the field `path` if one is given."""

        def show(resource: ResourceForm) -> None:
            self.clear_search()
            self.workspace.form.show(resource)
            self.workspace.show_form(True)
            missing = (f for f in all_fields(resource.fields) if f.is_missing and not f.children)
            if at := path or next((field.path for field in missing), ()):
                self.workspace.form.rows.reveal(at)

        self.drafts.read(lambda draft: draft.form(name), show)

    def follow_text(self, path: FieldPath = ()) -> None:
        """Show the form of the resource at the text's cursor, if the form is open."""
        panes, row = self.workspace, self.workspace.area.row
        rows, selected = panes.form.rows, panes.graph.selected
        if not panes.form.display:
            return

        def show(resource: ResourceForm) -> None:
            panes.form.show(resource)
            if path:
                rows.reveal(path)
            panes.screen.refresh_bindings()

        def failed(error: Exception) -> None:
            # A text that is being typed is often broken, and then the last form stays.
            if not isinstance(error, Refused):
                self.drafts.jobs.app.show_error(error)
            elif rows.has_focus:
                panes.show_form(False)

        self.drafts.read(
            lambda draft: draft.form(draft.resource_at(row) or selected or ""),
            *(show, failed),
            queue=None if rows.has_focus else "form",
        )

    # Changing a field

    def change(self) -> None:
        """Ask for the selected field's value, add to it if it grows, or else fold or unfold it."""
        if not (field := self._field):
            return
        if not has_parts(field):
            self.action_whole()
        elif field.grows_by == "item":
            self._grow(lambda draft, name: draft.add_item(name, field.path), field.path)
        elif field.grows_by == "key":
            prompt = Prompt(f"Add to {dotted(field.path)}", "The new key:")
            prompt.open(lambda key: self._add_key(field, key) if key else None)
        else:
            self.clear_search()
            self.workspace.form.rows.toggle()

    def _add_key(self, field: PropertyField, key: str) -> None:
        if present := next((part for part in field.children if part.label == key), None):
            self._read_question(present)
        else:
            self._grow(lambda draft, name: draft.set(name, (*field.path, key), ""), field.path)

    def _grow(self, add: Callable[[TemplateDraft, str], TemplateEdit], path: FieldPath) -> None:
        """Add a last part to a list or a map. Ask for its value, unless it has parts of its own."""
        name, drafts = self._name, self.drafts

        def read(draft: TemplateDraft) -> _Question:
            fields = all_fields(drafts.reopen(add(draft, name)).form(name).fields)
            outer = next(field for field in fields if field.path == path)
            return _question(draft, name, outer.children[-1])

        def ask(question: _Question) -> None:
            if (new := question[0]).children:
                self._edit(lambda draft, _: add(draft, name), new.children[0].path)
            else:
                self._ask(name, question)

        drafts.read(read, ask)

    def can_whole(self) -> bool:
        return bool(self._field and has_parts(self._field))

    def action_whole(self) -> None:
        if self._field:
            self._read_question(self._field)

    def _read_question(self, field: PropertyField) -> None:
        name = self._name
        self.drafts.read(lambda draft: _question(draft, name, field), partial(self._ask, name))

    def _ask(self, name: str, question: _Question, typed: str | None = None, why: str = "") -> None:
        path = question[0].path

        def answered(answer: ValueChoice | str) -> None:
            def refused(error: Exception) -> None:
                if isinstance(error, Refused) and isinstance(answer, str):
                    self.drafts.jobs.app.key_queue.drop()
                    self._ask(name, question, answer, clean(error))
                else:
                    self.drafts.jobs.app.show_error(error)

            if isinstance(answer, ValueChoice):
                self._edit(lambda draft, _: draft.set(name, path, answer.value), path)
            elif answer:
                self._edit(lambda draft, _: draft.set_text(name, path, answer), path, refused)
            else:
                self._edit(lambda draft, _: draft.unset(name, path))

        ValuePick(f"{name}.{dotted(path)}", *question, typed, why).open(answered)

    def can_remove(self) -> bool:
        return bool(self._field and self._field.is_set)

    def action_remove(self) -> None:
        if field := self._field:
            name = self._name
            self._edit(lambda draft, _: draft.unset(name, field.path))

    def _edit(
        self,
        make: Callable[[TemplateDraft, Answers], TemplateEdit],
        path: FieldPath = (),
        refused: Callable[[Exception], object] | None = None,
    ) -> None:
        """Make an edit, and then select the field at `path`."""

        def then(edit: TemplateEdit) -> None:
            self.workspace.area.go_to(max(edit.row, edit.replacement()[1][0]))
            self.clear_search()
            self.follow_text(path)

        self.drafts.edit(EditRequest("Change it", make, then=then, refused=refused))
