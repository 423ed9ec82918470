"""Renames and deletes resources, turns a value into a parameter, and a resource into a group."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from ..editing.changes import REMOVE, first_that_reads_as, value_at, with_value
from ..editing.entries import reads_as
from ..language.renaming import rename_in_template
from ..model.errors import Refused, join_names
from ..model.values import Value
from ..resources.placeholders import PLACEHOLDER, placeholders_in
from .candidates import constraint_for
from .template_view import GROUP, Reference, TemplateView, reachable
from .type_index import schema_path
from .typed_values import is_secret
from .views import MissingValue, TemplateEdit, ValueChoice, ValuePath, dotted
from .wirer import answered

_KEEP = ValueChoice("other", "keep", "keep them, with placeholders where they referred to it")
_DELETE = ValueChoice("other", "delete", "delete them too")
# These keys of a resource go to each member of its group. The others stay on the group.
_MEMBER_KEYS = ("type", "properties", "metadata")
# Only one resource at a time can use an object of these kinds.
_UNSHARED = ("port", "volume", "floatingip")


def edit_between(before: TemplateView, after: TemplateView, name: str, *notes: str) -> TemplateEdit:
    return TemplateEdit(before.text, after.text, name, after.rows.get(name, 0), notes=notes)


def with_names(view: TemplateView, definition: Value, names: Mapping[str, str]) -> Value:
    """Return a resource's definition with the resources in its `depends_on` renamed."""
    needs = value_at(definition, [key := view.key("depends_on")])
    if isinstance(needs, list):
        return {**definition, key: [names.get(str(name), name) for name in needs]}
    return {**definition, key: names.get(str(needs), needs)} if needs else definition


def rename(view: TemplateView, old: str, new: str) -> TemplateEdit:
    """Return the edit that renames a resource, and every reference to it."""
    view.require(old)
    view.check_new_name(new)
    mark = "\ufeff" * view.text.startswith("\ufeff")
    text = rename_in_template(view.text.removeprefix(mark), old, new)
    after = None if text is None else view.with_text(mark + text)
    # A name that `<<` merges in, or that an anchor shares with other values, cannot be replaced.
    if not after or not reads_as(after.text, _renamed(view, old, new)):
        raise Refused(f"'{old}' is shared through a YAML anchor, so rename it in the text.")
    after = after.changed({path: new for path, name in allowed_resources(after) if name == old})
    edit = edit_between(view, after, new, f"Renamed {old} to {new}, with every reference to it.")
    # Changing a server's script would replace the server, so that is left to the user.
    in_script = re.compile(rf"(\s-r |--resource[ =]|Resources\.){re.escape(old)}(?![\w-])")
    breaks = [
        f"A script in {name} still names {old}; change that by hand."
        for name, definition in after.resources.items()
        if in_script.search(str(definition))
    ]
    return replace(edit, breaks=tuple(breaks))


def allowed_resources(view: TemplateView) -> Iterator[tuple[ValuePath, str]]:
    """Yield each resource that an access policy names in plain text, with that text's path."""
    for policy in view.resources:
        names = view.properties_of(policy).get("AllowedResources")
        for index, name in enumerate(names) if isinstance(names, list) else ():
            if isinstance(name, str):
                yield view.property_path(policy, ("AllowedResources", index)), name


def _renamed(view: TemplateView, old: str, new: str) -> Value:
    """Return the template's data with a resource renamed. Each call keeps its own function."""
    data = view.data
    for path, found in view.all_references():
        if (found.target, found.name) == ("resource", old):
            [(function, given)] = value_at(data, path).items()
            data = with_value(data, (*path, function, *[0] * isinstance(given, list)), new)
    section = view.key("resources")
    resources = {
        new if name == old else name: with_names(view, definition, {old: new})
        for name, definition in data[section].items()
    }
    return {**data, section: resources}


def delete(
    view: TemplateView, names: Collection[str], answers: Mapping[str, str]
) -> tuple[TemplateEdit, list[str]]:
    """Return the edit that deletes resources, and the names of all that it deletes.

    Outputs and `depends_on` entries that name them go too. Other references become placeholders.
    """
    for name in names:
        if name not in view.resources:
            view.require(name)
    gone, questions = {*names}, []
    if users := [name for name in view.resources if view.needs[name] & gone and name not in gone]:
        prompt = f"{join_names(users)} need{'s' * (len(users) == 1)} what is deleted"
        questions.append(answered("dependents", prompt, [_KEEP, _DELETE], answers, True))
        if questions[0].chosen == _DELETE:
            gone |= reachable(view.needed_by, gone)
    resources, changes, breaks = view.key("resources"), dict[ValuePath, Value](), list[str]()
    missing = []
    for path, found in view.all_references():
        is_done = any(path[:n] in changes for n in range(2, len(path)))
        if found.target != "resource" or found.name not in gone or is_done:
            continue
        if path[0] != resources:
            changes[path[:2]] = REMOVE
            breaks.append(f"The output {path[1]} reads {found.name}, and is removed.")
        elif path[1] not in gone:
            changes[path] = PLACEHOLDER
            place = path[3:] if path[2:3] == (view.key("properties"),) else path[2:]
            missing.append(MissingValue(str(path[1]), place))
            breaks.append(f"{missing[-1]} refers to {found.name}, and needs another value.")
    for name in (name for name in users if name not in gone):
        path, needs = (resources, name, view.key("depends_on")), view.depends_on(name)
        lost = [index for index, needed in enumerate(needs) if needed in gone]
        paths = [path] if len(lost) == len(needs) else [(*path, n) for n in reversed(lost)]
        changes |= dict.fromkeys(paths if lost else (), REMOVE)
        breaks += [f"{name} no longer waits for {needs[index]}." for index in lost]
    deleted = [name for name in view.resources if name in gone]
    after = view.changed(changes | {(resources, name): REMOVE for name in deleted})
    row = min((view.rows.get(name, 0) for name in deleted), default=0)
    edit = TemplateEdit(
        *(view.text, after.text, None, min(row, after.text.count("\n"))),
        notes=(f"Deleted {join_names(deleted, 10)} from the template.",),
        breaks=tuple(breaks),
        questions=tuple(questions),
        missing=tuple(missing),
    )
    return edit, deleted


def make_parameter(
    view: TemplateView, name: str, path: ValuePath, parameter: str | None
) -> TemplateEdit:
    """Return the edit that makes a property's value the default of a new parameter."""
    view.require(name)
    facts, value, key = view.facts_of(name), value_at(view.properties_of(name), path), view.key
    if value is None or _has_call(view, value):
        raise Refused(f"Only a plain value can become a parameter, and {dotted(path)} has none.")
    if "%index%" in str(value):
        raise Refused("A value with %index% differs for each member, and cannot be a parameter.")
    last = next(part for part in reversed(path) if isinstance(part, str))
    view.check_new_name(parameter := parameter or view.free_name(f"{name}_{last}"))
    kinds = {bool: "boolean", int: "number", float: "number", str: "string"}
    kind = next((word for shape, word in kinds.items() if isinstance(value, shape)), "json")
    declared: dict[str, Value] = {key("type"): key(kind)}
    is_unfilled = any(True for _ in placeholders_in(value))
    declared |= {} if is_unfilled else {key("default"): value}
    if is_secret(facts, path):
        declared["hidden" if view.dialect.hot else "NoEcho"] = True
    named = facts.references.get(schema_path(path))
    # A constraint would refuse a name that the stack has yet to make.
    is_made_here = any(view.facts_of(other).makes == named for other in view.resources)
    constraint = constraint_for(named) if named and not is_made_here else None
    if constraint and kind == "string" and view.dialect.hot:
        declared["constraints"] = [{"custom_constraint": constraint}]
    call = view.call(Reference("parameter", parameter))
    after = view.changed({view.property_path(name, path): call})
    after = after.extended("parameters", {parameter: declared})
    return edit_between(view, after, name, f"{name}.{dotted(path)} is the parameter {parameter}.")


def _has_call(view: TemplateView, value: Value) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return view.is_call(value) or any(_has_call(view, part) for part in parts)


def make_group(
    view: TemplateView, name: str, count: int, needs: Mapping[str, set[str]]
) -> TemplateEdit:
    """Return the edit that turns a resource into a group. References go to its first member.

    `needs` also has the edges that types imply. A group implies none, so they are written out.
    """
    definition, key = view.require(name), view.key
    if count < 1:
        raise Refused("A group needs at least one member.")
    if "external_id" in definition or definition.get(key("deletion_policy")) == "Snapshot":
        raise Refused(f"{name} has an external_id or takes a snapshot, which a group cannot.")
    if key("update_policy") in definition:
        raise Refused(f"{name} has an update_policy, which the member of a group cannot have.")
    member = {part: definition[key(part)] for part in _MEMBER_KEYS if key(part) in definition}
    if "%index%" in str(member):
        raise Refused(f"{name} holds the text %index%, which a group would replace.")
    notes = [f"{name} is now a group of {count}."]
    changes: dict[ValuePath, Value] = {}
    for path, found in view.all_references():
        if (found.target, found.name) == ("resource", name):
            changes[path] = view.call(_to_first_member(found))
            notes.append(f"{path[1]} refers to its first member.")
    for _, found in view.references(member):
        if count > 1 and not found.rest and view.facts_of(found.name).makes in _UNSHARED:
            notes.append(f"Only one member can use {found.name}; give each its own.")
    for user in view.resources:
        implied = needs[user] - view.needs[user]
        if unsaid := sorted(implied if user == name else implied & {name}):
            changes[key("resources"), user, key("depends_on")] = [*view.depends_on(user), *unsaid]
    after = view.changed(changes)
    outer = {k: v for k, v in after.require(name).items() if k not in map(key, _MEMBER_KEYS)}
    inner = {"count": count, "resource_def": member}
    group, path = {key("type"): GROUP, **outer, key("properties"): inner}, (key("resources"), name)
    wanted = with_value(after.data, path, group)
    text = first_that_reads_as(_indented_into_group(after, name, count), wanted)
    after = after.with_text(text) if text else after.changed({path: group})
    return edit_between(view, after, name, *dict.fromkeys(notes))


def _to_first_member(found: Reference) -> Reference:
    attribute, *path = found.rest or [""]
    if not isinstance(attribute, str):
        raise Refused(f"An attribute of {found.name} is not named plainly; mend that first.")
    return Reference("resource", found.name, (f"resource.0.{attribute}".rstrip("."), *path))


def _indented_into_group(view: TemplateView, name: str, count: int) -> Iterator[str]:
    """Yield the text with a resource's own lines, comments included, moved below a group's."""
    outline = view.outline
    node = outline.find(("resources", name))
    if not node or node.flow or not node.keys:
        return
    rows = [outline.position(key.start)[0] for key in node.keys]
    rows.append(outline.position(outline.content_end(node))[0] + 1)
    margin, step = " " * outline.position(node.keys[0].start)[1], " " * outline.indent_step()
    outer, inner = list[str](), list[str]()
    for key, (first, after) in zip(node.keys, pairwise(rows), strict=True):
        lines = [outline.line(row) for row in range(first, after)]
        if key.value in _MEMBER_KEYS:
            inner += [line and step * 2 + line for line in lines]
        else:
            outer += lines
    head = ["properties:", f"{step}count: {count}", f"{step}resource_def:"]
    lines = [f"{margin}type: {GROUP}", *outer, *(margin + line for line in head), *inner]
    start, end = node.keys[0].start - len(margin), outline.end_of(rows[-1] - 1)
    yield view.text[:start] + outline.line_end(rows[0]).join(lines) + view.text[end:]
