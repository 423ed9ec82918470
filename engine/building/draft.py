"""`TemplateDraft`: the edits that can be made to one version of a template's text."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..editing.changes import REMOVE, value_at
from ..editing.entries import read_data
from ..language.files import read_text
from ..model.errors import Refused, join_names
from ..model.records import is_within, moved_path, parent_path
from ..model.sketch import Sketch
from ..model.values import Value
from ..model.views import Stack
from . import graph_edits
from .adding import add_resource, fill_properties
from .blueprints import BlueprintInsertion
from .cloud_choices import CloudChoices
from .connecting import connect
from .extracting import Extraction
from .forms import FormBuilder, field_choices, new_item
from .template_view import TemplateView
from .type_index import schema_path
from .typed_values import is_secret, parse_value, spec_at
from .views import Blueprint, ResourceForm, TemplateEdit, ValueChoice, ValuePath, dotted
from .wirer import Wirer

_Answers = Mapping[str, str] | None
# The class has a method named `set`.
_Names = set[str]


@dataclass(eq=False)
class TemplateDraft:
    """A template's text, which its methods never change: each edit returns a `TemplateEdit`.

    They raise `Refused` if the edit cannot be made. `answers` are to an earlier result's questions.
    A `row` counts from 0: new resources follow the one there, and prefer what is nearest above.
    """

    _text: str
    _view: TemplateView
    _file: Path
    # It is told whether the flavors' headroom is wanted.
    _read_cloud: Callable[[bool], CloudChoices]
    _read_stack: Callable[[], Stack | None]
    _read_sketch: Callable[[], Sketch]
    _pending_moves: Sequence[tuple[str, str]]
    _environments: Sequence[Path]

    def resource_at(self, row: int) -> str | None:
        """Return the resource that starts at this row, or else the nearest above it."""
        return next((name for name, at in reversed(self._view.rows.items()) if at <= row), None)

    # Adding

    def add(
        self,
        type_name: str,
        name: str | None = None,
        row: int | None = None,
        values: Mapping[str, str] | None = None,
        answers: _Answers = None,
    ) -> TemplateEdit:
        """Add a wired resource, and what it needs. `values` are typed texts, by dotted path."""
        return self._done(add_resource(self._wirer(row, answers), type_name, name, values or {}))

    def insert(
        self, blueprint: Blueprint, row: int | None = None, answers: _Answers = None
    ) -> TemplateEdit:
        """Add a blueprint's resources and outputs, wired to what the template has."""
        wirer = self._wirer(row, answers)
        return self._done(BlueprintInsertion(wirer, blueprint, self._file.parent).edit())

    # The form

    def form(self, name: str) -> ResourceForm:
        return FormBuilder(self._view, name, self._is_deployed(name)).form()

    def choices(self, name: str, path: ValuePath) -> list[ValueChoice]:
        """List the resources, parameters, cloud objects and allowed values for a field."""
        self._view.require(name)
        return field_choices(self._view, name, path, self._read_cloud)

    def kind_at(self, name: str, path: ValuePath) -> str | None:
        """Return the kind of object that a property names, such as `flavor`, if it names one."""
        return self._view.facts_of(name).references.get(schema_path(path))

    def set(self, name: str, path: ValuePath, value: Value) -> TemplateEdit:
        """Set a property, or a key or an item within one. An index past a list's end appends."""
        view = self._view
        view.require(name)
        if value is not REMOVE:
            spec_at(view.facts_of(name), path)
        for outer in (view.property_path(name, path[:n]) for n in range(len(path))):
            if view.is_call(value_at(view.data, outer)):
                raise Refused(f"{dotted(outer[1:])} is computed, so it has no parts to change.")
        after = view.changed({view.property_path(name, path): value})
        private = isinstance(value, str) and is_secret(view.facts_of(name), path)
        return self._done(replace(graph_edits.edit_between(view, after, name), private=private))

    def set_text(self, name: str, path: ValuePath, text: str) -> TemplateEdit:
        """Set a value from typed text, which is read as the schema's type and checked."""
        self._view.require(name)
        return self.set(name, path, parse_value(self._view, self._view.facts_of(name), path, text))

    def unset(self, name: str, path: ValuePath) -> TemplateEdit:
        """Remove a value, and any map or list that it leaves empty."""
        view = self._view
        view.require(name)
        full = view.property_path(name, path)
        holder = value_at(view.data, full[:-1])
        if value_at(view.data, full) is None and not (
            isinstance(holder, dict) and full[-1] in holder
        ):
            return self._done(graph_edits.edit_between(view, view, name))
        while len(full) > 3 and len(value_at(view.data, full[:-1])) == 1:
            full = full[:-1]
        return self._done(graph_edits.edit_between(view, view.changed({full: REMOVE}), name))

    def add_item(self, name: str, path: ValuePath) -> TemplateEdit:
        """Append an item to a list, with placeholders for the values that it needs."""
        items = value_at(self._view.properties_of(name), path)
        path = (*path, len(items) if isinstance(items, list) else 0)
        return self.set(name, path, new_item(spec_at(self._view.facts_of(name), path)))

    # The graph

    def connect(self, first: str, second: str, answers: _Answers = None) -> TemplateEdit:
        """Connect two resources. The question `how` lists the ways."""
        row = max(self._view.rows.get(name, 0) for name in (first, second))
        return self._done(connect(self._wirer(row, answers), first, second, answers or {}))

    def rename(self, old: str, new: str) -> TemplateEdit:
        """Rename a resource and every reference to it."""
        edit, moves = graph_edits.rename(self._view, old, new), self._moves(old, new)
        self._check_not_deployed(new, moves)
        return self._with_moves(edit, [old], moves)

    def delete(self, names: Collection[str], answers: _Answers = None) -> TemplateEdit:
        """Delete resources. The question `dependents` is whether those that need them go too."""
        edit, deleted = graph_edits.delete(self._view, names, answers or {})
        live = [
            f"{name} is deployed, so the next apply deletes it, unless its policy is Retain."
            for name in deleted
            if self._is_deployed(name)
        ]
        return self._done(replace(edit, breaks=(*live, *edit.breaks)))

    def make_parameter(
        self, name: str, path: ValuePath, parameter: str | None = None
    ) -> TemplateEdit:
        """Turn a property's value into the default of a new parameter."""
        return self._done(graph_edits.make_parameter(self._view, name, path, parameter))

    def make_group(self, name: str, count: int) -> TemplateEdit:
        """Turn a resource into a group. If it is deployed, it becomes the first member."""
        edit = graph_edits.make_group(self._view, name, count, self._needs)
        # A resource cannot be moved into itself, so it goes by way of a free name.
        aside = self._view.free_name(f"{name}_first")
        moves = self._moves(name, aside)
        moves += [
            (at, new)
            for (_, at), (_, new) in zip(moves, self._moves(name, f"{name}/0"), strict=True)
        ]
        return self._with_moves(edit, [name], moves)

    def extract(
        self, names: Collection[str], name: str, file_name: str | None = None
    ) -> TemplateEdit:
        """Move resources into a new template beside this one, as the nested stack `name`."""
        extraction = Extraction(self._view, names, name, self._needs)
        file = self._file.parent / (file_name or f"{name}.yaml")
        if file.parent != self._file.parent:
            raise Refused("The nested template goes beside this one, so give only a file's name.")
        if file == self._file or file.exists():
            raise Refused(f"{file} exists already; choose another name.")
        moves = [move for one in sorted(names) for move in self._moves(one, f"{name}/{one}")]
        self._check_not_deployed(name, moves)
        # What is taken from a file that others may not read stays unreadable to them.
        private = self._file.exists() and not self._file.stat().st_mode & 0o077
        return self._with_moves(replace(extraction.edit(file), private=private), names, moves)

    def _wirer(self, row: int | None, answers: _Answers) -> Wirer:
        return Wirer(
            self._view, lambda: self._read_cloud(False), fill_properties, row, answers or {}
        )

    def _done(self, edit: TemplateEdit) -> TemplateEdit:
        # The view of an empty text has a first line already.
        return replace(edit, before=self._text)

    def _moves(self, old: str, new: str) -> list[tuple[str, str]]:
        """List the moves that give each deployed copy of a resource a new name.

        A group or a nested stack that is yet to be made has no record, so its members are moved.
        """
        return [
            (path, moved_path(path, outer + old, outer + new))
            for outer in self._containers
            for path in sorted(self._built)
            if is_within(path, outer + old)
            if path == outer + old or not any(p in self._built for p in _parents(path, outer + old))
        ]

    def _check_not_deployed(self, new_name: str, moves: list[tuple[str, str]]) -> None:
        if moves and self._is_deployed(new_name):
            raise Refused(f"The stack still has a resource {new_name}; choose another name.")

    def _stale_environments(self, names: Collection[str]) -> Iterator[str]:
        """Yield a warning for each environment with an entry for a resource whose path changes."""
        for file in filter(Path.is_file, self._environments):
            with suppress(Refused):
                entries = value_at(read_data(read_text(file)), ["resource_registry", "resources"])
                for name in sorted(names):
                    if value_at(entries, [name]):
                        yield f"{file.name} has an entry for {name}; change that by hand."

    def _with_moves(
        self, edit: TemplateEdit, names: Collection[str], moves: list[tuple[str, str]]
    ) -> TemplateEdit:
        """Finish an edit that gives the resources `names` other paths."""
        edit = replace(edit, breaks=(*edit.breaks, *self._stale_environments(names)))
        if moves and self._stack and self._stack.in_heat:
            lost = join_names([old for old, _ in moves if old in self._stack.resources])
            warning = (
                f"Heat cannot record a move, so the next apply deletes {lost} and starts anew."
            )
            return self._done(replace(edit, breaks=(warning, *edit.breaks)))
        return self._done(replace(edit, moves=tuple(moves)))

    @cached_property
    def _needs(self) -> dict[str, _Names]:
        """By resource: those that it needs, including those that the template leaves unsaid."""
        parts = self._read_sketch().parts or {}
        implied = {name: {*part.requires} for name, part in parts.items()}
        return {name: needs | implied.get(name, needs) for name, needs in self._view.needs.items()}

    @cached_property
    def _stack(self) -> Stack | None:
        return self._read_stack()

    def _is_deployed(self, name: str) -> bool:
        return bool(self._moves(name, name))

    @cached_property
    def _built(self) -> _Names:
        """The paths of the stack's resources that exist, after the moves not yet recorded."""
        paths = {r.path for r in self._stack.resources.values() if r.id} if self._stack else {*()}
        for source, destination in self._pending_moves:
            paths = {moved_path(path, source, destination) for path in paths}
        return paths

    @cached_property
    def _containers(self) -> list[str]:
        """List the start of the paths of this file's resources in the stack."""
        resources = self._stack.resources.values() if self._stack else ()
        own = self._file.resolve()
        is_own = {f: Path(f).resolve() == own for r in resources if (f := r.location.file)}
        starts = {
            r.path[: r.path.rfind("/") + 1] for r in resources if is_own.get(r.location.file or "")
        }
        return [""] if "" in starts or not starts else sorted(starts)


def _parents(path: str, top: str) -> Iterator[str]:
    """Yield the containers of a path, up to and including `top`."""
    while path != top:
        yield (path := parent_path(path))
