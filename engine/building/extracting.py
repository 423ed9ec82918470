"""Moves resources into a nested template, with parameters and outputs for what crosses over."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..editing.changes import REMOVE, first_that_reads_as, value_at
from ..editing.formatting import block_lines
from ..editing.template_text import free_name
from ..language.dialects import HOT
from ..language.file_keys import TEMPLATE_SUFFIXES
from ..model.errors import Refused, join_names
from ..model.values import Value
from .candidates import is_hidden
from .graph_edits import allowed_resources, edit_between
from .template_view import Reference, TemplateView, reachable
from .views import TemplateEdit, ValuePath

# The ends of attribute paths that are known to give a text.
_TEXT_ENDS = ("ip_address", "addr", "port", "subnet_id", "mac_address")


class Extraction:
    """Extracts `names` as the resource `name`. `needs` also has the edges that are implied."""

    def __init__(
        self, view: TemplateView, names: Collection[str], name: str, needs: Mapping[str, set[str]]
    ) -> None:
        if not view.dialect.is_at_least("2014-10-16"):
            raise Refused("Only HOT of version 2014-10-16 or later can have a template extracted.")
        if not names:
            raise Refused("Select the resources to extract first.")
        view.check_new_name(name)
        for one in names:
            view.require(one)
        self._view, self._name, self._needs = view, name, needs
        self._inside = [one for one in view.resources if one in names]
        # The nested template's parameters and outputs, and the values that it is given.
        self._parameters: dict[str, Value] = {}
        self._outputs: dict[str, Value] = {}
        self._given: dict[str, Value] = {}

    def edit(self, file: Path) -> TemplateEdit:
        view, name, inside = self._view, self._name, self._inside
        if not file.name.endswith(TEMPLATE_SUFFIXES):
            raise Refused(f"A nested template's name ends in .yaml, unlike '{file.name}'.")
        upstream = reachable(self._needs, {*inside}) - {*inside}
        if between := [n for n in sorted(upstream) if self._needs.get(n, set()) & {*inside}]:
            raise Refused(
                f"{join_names(between)} would both need {name} and be needed by it; "
                "extract that too."
            )
        for (_, policy, *_), allowed in allowed_resources(view):
            if (policy in inside) != (allowed in inside):
                raise Refused(f"{policy} must be in one template with {allowed}; extract both.")
        nested = self._nested_changes()
        conditions = self._conditions()
        after = view.changed(self._outer_changes())
        text = self._nested_text(nested, conditions)
        said = {found.name for _, found in view.references(self._given)}
        waits = sorted({n for one in inside for n in self._needs[one]} - {*inside} - said)
        parts = {"type": file.name, "depends_on": waits, "properties": self._given}
        definition = {key: part for key, part in parts.items() if part}
        after = after.extended("resources", {name: definition}, after.rows.get(inside[0]))
        after = after.changed({("resources", one): REMOVE for one in inside})
        note = f"Moved {join_names(inside, 10)} into {file.name}, as the resource {name}."
        return replace(edit_between(view, after, name, note), added=(name,), files={file: text})

    def _is_inside(self, found: Reference) -> bool:
        return found.target == "resource" and found.name in self._inside

    def _outermost(self, value: Value, path: ValuePath) -> Iterator[tuple[ValuePath, Reference]]:
        """Yield the references in a value that are not within another reference."""
        outer: ValuePath | None = None
        for inner, found in self._view.references(value, path):
            if outer is None or inner[: len(outer)] != outer:
                outer = inner
                yield inner, found

    def _nested_changes(self) -> dict[ValuePath, Value]:
        """Return the changes that make the extracted resources read parameters."""
        view, changes = self._view, dict[ValuePath, Value]()
        for one in self._inside:
            if _reads_facade(view.resources[one]):
                raise Refused(f"{one} reads resource_facade, which differs in a nested template.")
            for path, _ in self._outermost(view.resources[one], ("resources", one)):
                value = value_at(view.data, path)
                if (new := self._inner_value(value)) != value:
                    changes[path] = new
            needs = view.depends_on(one)
            if (kept := [needed for needed in needs if needed in self._inside]) != needs:
                changes["resources", one, "depends_on"] = kept or REMOVE
        return changes

    def _inner_value(self, value: Value) -> Value:
        """Return a value as the nested template writes it, and declare what it then reads."""
        view = self._view
        if isinstance(value, list):
            return [self._inner_value(item) for item in value]
        if not isinstance(value, dict):
            return value
        found = view.reference_in(value)
        is_own = found and found.target == "parameter" and found.name in view.parameters
        if found and is_own:
            declared = view.parameters[found.name]
            kept = ("type", "description", "label", "hidden")
            self._parameters[found.name] = {k: declared[k] for k in kept if k in declared}
            self._given[found.name] = {"get_param": found.name}
        if not found or is_own or self._is_inside(found):
            return {key: self._inner_value(item) for key, item in value.items()}
        if any(self._is_inside(inner) for _, inner in view.references(value)):
            raise Refused(f"A path in {found.name} depends on what is extracted; extract it too.")
        # Only a text and a map are sure to pass through a parameter unchanged.
        is_text = self._is_text(found)
        given = value if is_text else {"value": value}
        key = next((key for key, other in self._given.items() if other == given), None)
        key = key or free_name(_name_for(found), {*self._given, *view.parameters, *self._inside})
        is_secret = found.rest and found.target == "resource" and self._may_be_secret(found)
        self._given[key] = given
        self._parameters[key] = {"type": "string" if is_text else "json"}
        self._parameters[key] |= {"hidden": True} if is_secret else {}
        return {"get_param": key if is_text else [key, "value"]}

    def _is_text(self, found: Reference) -> bool:
        # A resource that a condition leaves out gives null, and a text cannot be that.
        if value_at(self._view.resources.get(found.name), ["condition"]) is not None:
            return False
        if len(found.rest) == 1:
            return self._view.facts_of(found.name).attributes.get(str(found.rest[0])) == "string"
        return not found.rest or found.rest[-1] in _TEXT_ENDS

    def _may_be_secret(self, found: Reference) -> bool:
        facts = self._view.facts_of(found.name)
        inputs = self._view.references(self._view.resources.get(found.name))
        return (
            facts.implementation == "OS::Heat::RandomString"
            or bool(re.search("private_key|password|token|payload|signal|curl", str(found.rest)))
            or any(is_hidden(self._view.parameters.get(one.name)) for _, one in inputs)
        )

    def _conditions(self) -> Value:
        """Return the conditions that the extracted resources may use."""
        declared = self._view.section("conditions")
        mentioned = {key: {*_texts_in(value)} & declared.keys() for key, value in declared.items()}
        used = {*_texts_in([self._view.resources[one] for one in self._inside])} & declared.keys()
        used |= reachable(mentioned, used)
        return self._inner_value({key: value for key, value in declared.items() if key in used})

    def _outer_changes(self) -> dict[ValuePath, Value]:
        """Return the changes that make the remaining resources and outputs read new outputs."""
        view, changes = self._view, dict[ValuePath, Value]()
        owners = [("resources", one) for one in view.resources if one not in self._inside]
        for owner in [*owners, *(("outputs", key) for key in view.section("outputs"))]:
            before = len(changes)
            for path, _ in self._outermost(value_at(view.data, owner), owner):
                value = value_at(view.data, path)
                if (new := view.rewritten(value, self._through_output)) != value:
                    changes[path] = new
            if owner[0] == "resources":
                changes |= self._outer_waits(owner[1], refers=len(changes) > before)
        return changes

    def _outer_waits(self, one: str, refers: bool) -> dict[ValuePath, Value]:
        view, path = self._view, ("resources", one, "depends_on")
        if {*view.depends_on(one)} & {*self._inside}:
            names = [self._name if n in self._inside else n for n in view.depends_on(one)]
            is_list = isinstance(value_at(view.data, path), list)
            return {path: list(dict.fromkeys(names)) if is_list else self._name}
        is_implied = self._needs.get(one, set()) & {*self._inside} and not refers
        return {path: [*view.depends_on(one), self._name]} if is_implied else {}

    def _through_output(self, found: Reference) -> Value:
        if not self._is_inside(found):
            return None
        # The plain start of a path is read inside, and whatever is computed stays outside.
        computed = (n for n, key in enumerate(found.rest) if isinstance(key, dict | list))
        split = next(computed, len(found.rest))
        inner = replace(found, rest=found.rest[:split] or (None,) * bool(found.rest))
        output = {"value": self._view.call(inner)}
        key = next((key for key, other in self._outputs.items() if other == output), None)
        key = key or free_name(_name_for(inner), self._outputs)
        self._outputs[key] = output
        return self._view.call(Reference("resource", self._name, (key, *found.rest[split:])))

    def _nested_text(self, changes: Mapping[ValuePath, Value], conditions: Value) -> str:
        """Return the nested template. Its resources keep their own lines where that can be."""
        view, outline = self._view, self._view.outline
        data = {HOT: view.data[HOT], "resources": {n: view.resources[n] for n in self._inside}}
        end, section = outline.line_end(0), outline.find(["resources"])
        head = [f"{HOT}: {view.data[HOT]}", "", "resources:"]
        lines: list[str] = []
        for key, node in filter(None, map(section.entry, self._inside) if section else ()):
            first, last = (outline.position(at)[0] for at in (key.start, outline.content_end(node)))
            lines += [""] * bool(lines) + [outline.line(row) for row in range(first, last + 1)]
        texts = (end.join([*own, ""]) for own in ([*head, *lines], block_lines(data, spaced=True)))
        if (text := first_that_reads_as(texts, data)) is None:
            raise Refused("These resources cannot be written to a file of their own.")
        try:
            nested = view.with_text(text).changed(changes)
        except Refused:  # They share values through anchors, which writing them anew undoes.
            nested = view.with_text(end.join([*block_lines(data, spaced=True), ""])).changed(
                changes
            )
        nested = nested.extended("parameters", self._parameters).extended("conditions", conditions)
        return nested.extended("outputs", self._outputs).text


def _name_for(found: Reference) -> str:
    """Return a name for a parameter or an output that carries a value, such as `web_name`."""
    keys = [key for key in found.rest if isinstance(key, str)][-1:]
    own = keys or ["id"] * (found.target == "resource" and not found.rest)
    return re.sub(r"\W+", "_", "_".join([found.name.removeprefix("OS::"), *own]))


def _reads_facade(value: Value) -> bool:
    if isinstance(value, dict):
        return [*value] == ["resource_facade"] or any(map(_reads_facade, value.values()))
    return isinstance(value, list) and any(map(_reads_facade, value))


def _texts_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for part in value.values() if isinstance(value, dict) else ():
        yield from _texts_in(part)
    for part in value if isinstance(value, list) else ():
        yield from _texts_in(part)
