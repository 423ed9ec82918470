"""Lists blueprints, and inserts one into a template: wired to it, and without a clash of names."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from itertools import count
from os.path import normpath
from pathlib import Path

from ..editing.changes import value_at, with_value
from ..editing.entries import read_data
from ..editing.template_text import free_name
from ..language.file_keys import TEMPLATE_SUFFIXES
from ..language.files import read_text
from ..model.errors import Refused
from ..model.values import Value
from .candidates import parameter_need
from .graph_edits import with_names
from .networking import SUBNET, free_range, is_in_use, route_outside, with_subnet
from .recipes import FLOATING_IP
from .template_view import Reference, TemplateView
from .views import Blueprint, TemplateEdit
from .wirer import Wirer

# The functions whose arguments may be the names of conditions.
_LOGIC = ("not", "and", "or", "Fn::Not", "Fn::And", "Fn::Or")


def list_blueprints(folder: Path) -> list[Blueprint]:
    """List the built-in blueprints, and then those in the user's `folder`."""
    built_in = Path(str(files("stackview.samples") / "blueprints"))
    return [
        Blueprint(file.stem, _description(file), file, place == built_in)
        for place in (built_in, folder)
        for file in sorted(place.glob("*"))
        if file.name.endswith((*TEMPLATE_SUFFIXES, ".yml", ".json")) and file.is_file()
    ]


def _description(file: Path) -> str:
    try:
        data = read_data(read_text(file))
    except Refused:
        return "This file cannot be read as a template."
    found = value_at(data, ["description"]) or value_at(data, ["Description"]) or ""
    return " ".join(str(found).split())


class BlueprintInsertion:
    """Inserts one blueprint into the template of a `Wirer`, which lies in `folder`."""

    def __init__(self, wirer: Wirer, blueprint: Blueprint, folder: Path) -> None:
        self._wirer, self._blueprint, self._folder = wirer, blueprint, folder
        self._view = view = wirer.view
        self._source = TemplateView(read_text(blueprint.file), view.types, str(blueprint.file))
        if not self._source.resources:
            raise Refused(f"{blueprint.file} has no resources.")
        if self._source.dialect.hot != view.dialect.hot:
            raise Refused(f"The blueprint {blueprint.name} is not in this template's format.")
        # What takes the place of each of the blueprint's names.
        self._names = {name: self._free(name) for name in self._source.resources}
        self._values: dict[str, Value] = {}
        self._conditions = _free_names(
            self._source.section("conditions"), view.section("conditions")
        )
        self._subfolder, self._files = self._place_files()

    def _free(self, name: str) -> str:
        wirer, view = self._wirer, self._view
        name = free_name(name, {*view.resources, *view.parameters, *wirer.reserved})
        wirer.reserved.add(name)
        return name

    def edit(self) -> TemplateEdit:
        wirer, view, source = self._wirer, self._view, self._source
        floating = [n for n in source.resources if source.facts_of(n).implementation == FLOATING_IP]
        for name in source.parameters:
            self._values[name] = self._wire_parameter(name, routed=bool(floating))
        for name, definition in source.resources.items():
            renamed = with_names(source, self._translated(definition), self._names)
            path = [view.key("properties"), "cidr"]
            if source.facts_of(name).implementation == SUBNET:
                renamed = self._with_free_range(renamed, path)
            wirer.resources[self._names[name]] = renamed
        for name in (self._names[name] for name in floating):
            port = wirer.resource_in(wirer.properties_of(name).get("port_id"))
            definition, key = wirer.resources[name], view.key("depends_on")
            if port and key not in definition and (interfaces := route_outside(wirer, port, name)):
                del wirer.resources[name]
                first = {view.key("type"): definition[view.key("type")], key: interfaces[0]}
                wirer.resources[name] = first | definition
        wirer.notes.insert(0, f"Inserted the blueprint {self._blueprint.name}.")
        edit = wirer.finish(next(reversed(wirer.resources)))
        after = view.with_text(edit.text)
        outputs = _free_names(source.section("outputs"), view.section("outputs"))
        for section, names in (("conditions", self._conditions), ("outputs", outputs)):
            entries = source.section(section)
            is_condition = section == "conditions"
            after = after.extended(
                section,
                {new: self._translated(entries[n], is_condition) for n, new in names.items()},
            )
        row = after.rows.get(edit.name or "", 0)
        return replace(edit, text=after.text, row=row, files=self._files)

    def _with_free_range(self, subnet: Value, path: list[str]) -> Value:
        """Return a subnet with another range if its own is in use and it names no address."""
        cidr, wirer = value_at(subnet, path), self._wirer
        if not isinstance(cidr, str) or not is_in_use(wirer, cidr):
            return subnet
        if {"gateway_ip", "allocation_pools", "host_routes"} & value_at(subnet, path[:1]).keys():
            wirer.notes.append(f"The range {cidr} overlaps one that is in use.")
            return subnet
        length, version = int(cidr.partition("/")[2]), 6 if ":" in cidr else 4
        return with_value(subnet, path, free_range(wirer, length, version=version))

    def _wire_parameter(self, name: str, routed: bool) -> Value:
        """Return what takes a parameter's place: a resource, or a parameter of the template."""
        wirer, source = self._wirer, self._source
        declared, need = source.parameters[name], parameter_need(source, name)
        default = value_at(declared, [source.key("default")])
        # A condition can read only parameters, and an empty default stands for none.
        in_condition = any(
            r.name == name for _, r in source.references(source.section("conditions"))
        )
        if need is None or in_condition or default == "":
            wirer.parameters[new := self._free(name)] = declared
            return self._view.call(Reference("parameter", new))
        traits = ["routed"] * (routed and need.kind in ("network", "subnet") and not need.external)
        traits += ["pinned"] * (need.kind == "flavor" and "pinned" in f"{name} {default}")
        images = [wirer.cloud_entry("image", value) for value in self._values.values()]
        need = replace(need, from_cloud=tuple(traits), image=next(filter(None, images), None))
        # A blueprint of the user's own may name just what it wants.
        own = None if self._blueprint.built_in else wirer.cloud.named(need.kind, default)
        if own and need.is_supplied:
            return wirer.cloud_parameter(need, own.name, self._blueprint.name)
        value = wirer.choose(f"{self._blueprint.name}.{name}", need, "OS", name.partition("_")[0])
        if need.kind == "network" and not need.external:
            with_subnet(wirer, value, self._blueprint.name)
        return value

    def _translated(self, value: Value, is_condition: bool = False) -> Value:
        """Return a part of the blueprint with the names and files that it has in the template."""
        source = self._source
        if isinstance(value, str):
            return self._conditions.get(value, value) if is_condition else value
        if isinstance(value, list):
            return [self._translated(item, is_condition) for item in value]
        if not isinstance(value, dict):
            return value
        copy = {}
        for key, item in value.items():
            if source.is_call(value) and key not in self._view.dialect.functions:
                raise Refused(f"The blueprint uses {key}, which this template's version lacks.")
            if key in ("if", "Fn::If") and isinstance(item, list) and item:
                copy[key] = [self._translated(item[0], True), *self._translated(item[1:])]
            elif _is_file_reference(key, item):
                copy[key] = self._subfolder + item
            else:
                is_logic = is_condition and key in _LOGIC
                copy[key] = self._translated(item, is_logic or key == source.key("condition"))
        if (found := source.reference_in(copy)) is None:
            return copy
        if found.target == "resource":
            return self._view.call(replace(found, name=self._names.get(found.name, found.name)))
        new = self._values.get(found.name, copy)
        if found.rest and new is not copy and (inner := self._view.reference_in(new)):
            return self._view.call(replace(inner, rest=found.rest))
        return new

    def _place_files(self) -> tuple[str, dict[Path, str]]:
        """Return the subfolder for the files that the blueprint names, and those not there yet."""
        texts = dict(_named_files(self._blueprint.file.parent, self._source.data, "", set()))
        for number in count():
            subfolder = f"{self._blueprint.name}-{number}/" if number else ""
            places = {self._folder / subfolder / name: text for name, text in texts.items()}
            with suppress(Refused):
                if all(not p.exists() or read_text(p) == text for p, text in places.items()):
                    return subfolder, {p: text for p, text in places.items() if not p.exists()}
        raise AssertionError


def _free_names(names: Mapping[str, Value], taken: Mapping[str, Value]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name in names:
        found[name] = free_name(name, {*taken, *found.values()})
    return found


def _is_file_reference(key: object, value: Value) -> bool:
    if not isinstance(value, str) or "://" in value or value.startswith("/"):
        return False
    return key == "get_file" or (key == "type" and value.endswith(TEMPLATE_SUFFIXES))


def _named_files(root: Path, data: Value, folder: str, seen: set[str]) -> Iterator[tuple[str, str]]:
    """Yield the path below `root` and the text of each file that a template names, at any depth."""
    parts = (
        data.items()
        if isinstance(data, dict)
        else enumerate(data)
        if isinstance(data, list)
        else ()
    )
    for key, value in parts:
        if not _is_file_reference(key, value):
            yield from _named_files(root, value, folder, seen)
        elif (name := normpath(Path(folder, value))) not in seen:
            if name.startswith(".."):
                raise Refused(f"A blueprint's files must be in its own folder, unlike '{value}'.")
            seen.add(name)
            yield name, (text := read_text(root / name))
            if key == "type":
                yield from _named_files(root, read_data(text), str(Path(name).parent), seen)
