"""Build's edits of whole resources: connect, rename, delete, group, extract and parameterize."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from stackview.engine import PropertyField, ResourceForm, TemplateEdit, counted

from ... import render
from ...actions import Action, declare
from ...wording import clean
from ..dialogs import Option, Prompt
from .drafts import Drafts, EditRequest, MakeEdit
from .form_actions import FormActions
from .pickers import RankedPick
from .resource_form import FieldPath, all_fields, dotted
from .workspace import Workspace

_MOST_DIGITS = 6


@dataclass(eq=False)
class GraphActions:
    """The keys that act on the selected resource, or on those that are marked, in any pane."""

    drafts: Drafts
    workspace: Workspace
    form: FormActions
    enabled: bool = False

    ACTIONS = declare(
        "build",
        Action("form", "m", "form", "Change this resource in a form", 3, "form"),
        Action("connect", "C", "connect", "Connect it to another resource", 7, "connect"),
        Action("rename", "r", "rename", "Rename it everywhere", 8, "rename", "[NAME]"),
        Action("delete", "D", "delete", "Delete it, or those marked, from the text", 9, "delete"),
        Action("parameter", "dollar_sign", "parameter", "Turn a value into a parameter", 10),
        Action("group", "asterisk", "group", "Turn it into a group", 10, "group", "[COUNT]"),
        Action("mark", "x", "mark", "Mark or unmark it", 11),
        Action(
            *("extract", "X", "extract", "Put it, or those marked, in a nested template"),
            *(11, "extract", "[NAME]"),
        ),
    )

    def _has_resource(self) -> bool:
        return self.drafts.context.kind == "template" and self.workspace.graph.selected is not None

    can_connect = can_rename = can_parameter = _has_resource
    can_group = can_mark = can_extract = _has_resource

    def can_form(self) -> bool:
        return self._has_resource() and not self.workspace.form.rows.has_focus

    # In the form, the key could be taken to mean the selected field.
    can_delete = can_form

    def action_form(self) -> None:
        self.drafts.with_selected(self.form.open)

    def _edit(self, title: str, make: MakeEdit, moves: bool = False) -> None:
        """Make an edit. With `moves`, it gives deployed resources other paths."""

        def then(edit: TemplateEdit) -> None:
            self.workspace.graph.clear_marks()
            self.form.follow_text()
            if moves and (others := self.drafts.other_stacks()):
                self.drafts.jobs.app.show_toast(
                    f"No move is recorded in {render.short_names(others)}, also from this file. "
                    "Move the resource in its preview, or the next apply makes it anew.",
                    "warning",
                )

        self.drafts.edit(EditRequest(title, make, needs_stack=True, then=then))

    def _with_marked(self, then: Callable[[list[str]], object]) -> None:
        if marked := self.workspace.graph.marked_paths():
            then(marked)
        else:
            self.drafts.with_selected(lambda name: then([name]))

    def action_mark(self) -> None:
        self.drafts.with_selected(self.workspace.graph.toggle_mark)

    def action_connect(self) -> None:
        graph = self.workspace.graph

        def connect(first: str, second: str) -> None:
            title = f"Connect {first} to {second}"
            self._edit(title, lambda draft, answers: draft.connect(first, second, answers))

        def pick(first: str) -> None:
            options = [
                Option(name, clean(name), render.short_type(graph.part(name).type, True))
                for name in graph.tree_layout.order
                if name != first
            ]
            RankedPick(f"Connect {first} to", options).open(partial(connect, first))

        self.drafts.with_selected(pick)

    def action_rename(self, typed: str) -> None:
        def rename(old: str, new: str) -> None:
            if new and new != old:
                self._edit(f"Rename {old}", lambda draft, _: draft.rename(old, new), moves=True)

        def ask(old: str) -> None:
            text = "The new name. Every reference to it changes too."
            Prompt(f"Rename {clean(old)}", text, value=clean(old)).open(partial(rename, old))

        self.drafts.with_selected(partial(rename, new=typed) if typed else ask)

    def action_delete(self) -> None:
        def delete(names: list[str]) -> None:
            title = f"Delete {render.short_names(names)}"
            self._edit(title, lambda draft, answers: draft.delete(names, answers))

        self._with_marked(delete)

    def action_group(self, typed: str) -> None:
        def group(name: str, size: str) -> None:
            if size.isascii() and size.isdigit() and len(size) <= _MOST_DIGITS:
                title = f"Turn {name} into a group"
                self._edit(title, lambda draft, _: draft.make_group(name, int(size)), moves=True)
            else:
                self.drafts.jobs.app.show_error("The size of a group is a whole number, such as 3.")

        def ask(name: str) -> None:
            prompt = Prompt(f"Turn {clean(name)} into a group", "How many members?", value="2")
            prompt.open(partial(group, name))

        self.drafts.with_selected(partial(group, size=typed) if typed else ask)

    def action_extract(self, typed: str) -> None:
        def extract(names: list[str], name: str) -> None:
            if name:
                self._edit(f"Extract {name}", lambda d, _: d.extract(names, name), moves=True)

        def ask(names: list[str]) -> None:
            text = f"A name for the nested stack that takes {render.short_names(names, 8)}. "
            text += "Its file, NAME.yaml, goes beside this one."
            title = f"Extract {counted(len(names), 'resource')}"
            Prompt(title, text).open(partial(extract, names))

        self._with_marked(partial(extract, name=typed) if typed else ask)

    def action_parameter(self) -> None:
        def make(name: str, path: FieldPath, typed: str) -> None:
            self._edit("Add it", lambda draft, _: draft.make_parameter(name, path, typed or None))

        def ask(name: str, path: FieldPath) -> None:
            title = f"Turn {clean(name)}.{dotted(path)} into a parameter"
            text = "Its name, or nothing to name it after the property:"
            Prompt(title, text).open(partial(make, name, path))

        def is_plain(field: PropertyField) -> bool:
            return field.is_set and not any(part.is_call for part in all_fields([field]))

        def pick(resource: ResourceForm) -> None:
            fields, name = filter(is_plain, all_fields(resource.fields)), resource.name
            if options := [Option(f.path, dotted(f.path), clean(f.text)) for f in fields]:
                RankedPick(f"Which value of {name}?", options).open(partial(ask, name))
            else:
                self.drafts.jobs.app.show_error(
                    f"{name} has no plain value to make a parameter of."
                )

        rows = self.workspace.form.rows
        if rows.has_focus and rows.resource and rows.selected:
            ask(rows.resource.name, rows.selected)
        else:
            self.drafts.with_selected(lambda name: self.drafts.read(lambda d: d.form(name), pick))
