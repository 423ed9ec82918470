"""Decides what new resources refer to, and collects the resources and parameters that they need."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..clouds.kinds import display_name, noun_of
from ..editing.changes import value_at, with_value
from ..editing.template_text import type_stem
from ..model.errors import Refused, join_names
from ..model.values import Value
from ..resources.placeholders import PLACEHOLDER, placeholders_in
from . import candidates
from .candidates import Need
from .cloud_choices import CloudChoices, CloudEntry
from .template_view import Reference, TemplateView
from .type_index import EXTERNAL_PATHS, TypeFacts, family_of, schema_path
from .views import EditQuestion, MissingValue, TemplateEdit, ValueChoice, ValuePath, dotted

NOTHING = ValueChoice("other", "none", "leave it for later")


def answered(
    key: str, prompt: str, choices: list[ValueChoice], answers: Mapping[str, str], is_open: bool
) -> EditQuestion:
    """Return a question with the choice that `answers` name, or else with the first."""
    wanted = answers.get(key, choices[0].id)
    if (chosen := next((choice for choice in choices if choice.id == wanted), None)) is None:
        raise Refused(f"'{wanted}' is not one of the choices for {key}.")
    return EditQuestion(key, prompt, tuple(choices), chosen, is_open and len(choices) > 1)


@dataclass(eq=False)
class NewResource:
    """A resource that is being put together. What it has already is never overwritten."""

    wirer: "Wirer"
    name: str
    type: str
    properties: dict[str, Value]
    # Its properties' place within the resource `name`, if it is the member of a group.
    within: ValuePath = ()
    depends_on: list[str] = field(default_factory=list)
    # The properties that it must not be given, because another takes their place.
    excluded: set[str] = field(default_factory=set)

    @property
    def facts(self) -> TypeFacts:
        return self.wirer.view.types.facts(self.type)

    def has(self, *names: str) -> bool:
        return any(name in self.properties for name in names)

    def get(self, *path: str | int) -> Value:
        return value_at(self.properties, path)

    def put(self, path: ValuePath, value: Value) -> None:
        if value is not None and self.get(*path) is None and path[0] not in self.excluded:
            self.properties = with_value(self.properties, path, value)

    def default(self, **values: Value) -> None:
        for name, value in values.items():
            self.put((name,), value)

    def need_at(self, path: ValuePath) -> Need:
        """Return the need that the type's schema gives a path."""
        key = schema_path(path)
        need = Need((self.facts.references[key],), external=key in EXTERNAL_PATHS)
        return replace(need, taken=self.taken(path)) if key in self.facts.exclusive else need

    def taken(self, path: ValuePath) -> list[Value]:
        """List the values that the other resources of its type have at a path."""
        others = self.wirer.of_type(self.facts.implementation)
        return [value_at(self.wirer.properties_of(name), path) for name in others]

    def choose(self, path: ValuePath, need: Need) -> Value:
        """Return a reference that meets a need, or None if it is optional and none is chosen."""
        key = f"{self.name}.{dotted((*self.within, *path))}"
        return self.wirer.choose(key, need, family_of(self.type), self.name)

    def link(self, *path: str | int, **how: Value) -> Value:
        """Wire a property unless it is set, and return its value. `how` has fields of `Need`."""
        if self.get(*path) is None and path[0] not in self.excluded:
            need = Need(**how) if "targets" in how else replace(self.need_at(path), **how)
            self.put(path, self.choose(path, need))
        return self.get(*path)


class Wirer:
    """Collects the additions of one edit. `fill` gives a new resource its properties."""

    def __init__(
        self,
        view: TemplateView,
        read_cloud: Callable[[], CloudChoices],
        fill: Callable[[NewResource], None],
        row: int | None,
        answers: Mapping[str, str],
    ) -> None:
        self.view, self._read_cloud, self.fill = view, read_cloud, fill
        self._row, self._answers = row, answers
        self.resources: dict[str, Value] = {}
        self.parameters: dict[str, Value] = {}
        self.notes: list[str] = []
        self.reserved: set[str] = set()
        self._questions: list[EditQuestion] = []
        self._parameter_needs: dict[str, Need] = {}

    @cached_property
    def cloud(self) -> CloudChoices:
        cloud = self._read_cloud()
        if cloud.error:
            age = cloud.age_seconds
            used = "" if age is None else f" Its names are as they were {age / 60:.0f} min ago."
            self.notes.append(f"The cloud cannot be read: {cloud.error.rstrip('.')}.{used}")
        return cloud

    # The template, together with the additions so far

    @cached_property
    def _nearest_first(self) -> list[str]:
        names, rows = list(self.view.resources), self.view.rows
        above = [n for n in names if self._row is None or rows.get(n, 0) <= self._row]
        return [*reversed(above), *names[len(above) :]]

    def names(self) -> list[str]:
        """List the resources: the new ones, then those above from the nearest, then the rest."""
        return [*reversed(self.resources), *self._nearest_first]

    def _part(self, name: str | None, key: str) -> Value:
        definition = self.resources.get(name or "") or self.view.resources.get(name or "")
        return value_at(definition, [self.view.key(key)])

    def properties_of(self, name: str | None) -> dict[str, Value]:
        found = self._part(name, "properties")
        return found if isinstance(found, dict) else {}

    def facts_of(self, name: str | None) -> TypeFacts:
        type_name = self._part(name, "type")
        return self.view.types.facts(type_name) if isinstance(type_name, str) else TypeFacts()

    def of_type(self, implementation: str) -> Iterator[str]:
        return (n for n in self.names() if self.facts_of(n).implementation == implementation)

    def resource_in(self, value: Value) -> str | None:
        """Return the resource that a value refers to, if it does."""
        found = self.view.reference_in(value)
        # `Ref` seems to name a parameter until its resource has been written.
        is_resource = found and (found.target == "resource" or found.name in self.resources)
        return found.name if found and is_resource else None

    def reference(self, name: str, *attribute: Value) -> Value:
        return self.view.call(Reference("resource", name, attribute))

    def cloud_entry(self, kind: str, value: Value) -> CloudEntry | None:
        """Return the cloud's object that a text, or a parameter's default, names."""
        if self.resource_in(value):
            return None
        if found := self.view.reference_in(value):
            declared = (self.view.parameters | self.parameters).get(found.name)
            value = value_at(declared, [self.view.key("default")])
        return self.cloud.named(kind, value)

    # Adding

    def free_name(self, stem: str) -> str:
        name = self.view.free_name(stem, self.reserved)
        self.reserved.add(name)
        return name

    def add(self, type_name: str, given: Mapping[str, Value], name: str | None = None) -> str:
        """Add a resource with the `given` properties, and all that it needs. Return its name."""
        name = name or self.free_name(type_stem(type_name))
        self.reserved.add(name)
        self.fill(new := NewResource(self, name, type_name, dict(given)))
        needs = new.depends_on[0] if len(new.depends_on) == 1 else new.depends_on
        parts = {"type": type_name, "depends_on": needs, "properties": new.properties}
        self.resources[name] = {self.view.key(key): part for key, part in parts.items() if part}
        return name

    def add_needed(self, key: str, prompt: str, type_name: str, **given: Value) -> str | None:
        """Offer a resource that no property refers to. Return its name, unless it is declined."""
        choices = [ValueChoice("new", type_name, "add one"), NOTHING]
        self._questions.append(question := answered(key, prompt, choices, self._answers, True))
        if question.chosen == NOTHING:
            return None
        name = self.add(type_name, given)
        self.notes.append(f"Added {name} ({type_name}): {prompt}.")
        return name

    def choose(self, key: str, need: Need, family: str, asker: str) -> Value:
        """Return the reference that meets a need, after adding what is chosen for it."""
        given = [
            choice for choice in self._parameter_choices(need) if choice.value not in need.taken
        ]
        own = [c for c in self._resource_choices(need, family) if c.value not in need.taken]
        own += [] if need.changes_target else given
        if need.optional and not own:
            return None
        choices = [*own, *self._other_choices(need, family, bool(own))]
        choices += given if need.changes_target else []
        choices += [NOTHING] * (need.optional or not own)
        noun = type_stem(need.kind).replace("_", " ") if "::" in need.kind else noun_of(need.kind)
        # The cloud's only image, say, is taken without asking, as the template's only one would be.
        is_only_one = [choice.source for choice in choices if choice != NOTHING] == ["cloud"]
        is_open = len(own) > 1 or not (own or is_only_one)
        prompt = f"Which {'external ' * need.external}{noun} for {key}?"
        self._questions.append(question := answered(key, prompt, choices, self._answers, is_open))
        chosen = question.chosen
        if chosen.source == "new":
            name = self.add(chosen.label, need.new_properties)
            self.notes.append(f"Added {name} ({chosen.label}), which {key} needs.")
            return self.reference(name)
        if chosen.source == "cloud" or (chosen == NOTHING and need.is_supplied and not own):
            return self.cloud_parameter(need, chosen.value, asker)
        if chosen == NOTHING:
            return None if need.optional else PLACEHOLDER
        others = [choice.label for choice in own if choice != chosen]
        which = "the parameter " * (chosen.source == "parameter") + chosen.label
        if others and key not in self._answers:
            is_above = self.view.rows.get(chosen.label, 0) <= (self._row or len(self.view.text))
            why = (
                "the nearest" + " above" * is_above if chosen.source == "resource" else "the first"
            )
            which += f", {why}; it could also be {join_names(others)}"
        self.notes.append(f"{key} is {which}.")
        return chosen.value

    def _resource_choices(self, need: Need, family: str) -> Iterator[ValueChoice]:
        for name in self.names():
            type_name, given = str(self._part(name, "type")), self.properties_of(name)
            fits = candidates.is_candidate(need, family, type_name, self.facts_of(name), given)
            if fits and need.where(name):
                yield candidates.resource_choice(self.view, name, type_name)

    def _parameter_choices(self, need: Need) -> Iterator[ValueChoice]:
        for name, declared in (self.view.parameters | self.parameters).items():
            named = self._parameter_needs.get(name) or candidates.parameter_need(self.view, name)
            if named and (named.kind, named.external) == (need.kind, need.external):
                choice = candidates.parameter_choice(self.view, name, declared)
                if "pinned" not in (need.from_cloud or ()) or self._is_pinned(choice.value):
                    yield choice

    def _is_pinned(self, flavor: Value) -> bool:
        entry = self.cloud_entry("flavor", flavor)
        return bool(entry and "pinned" in entry.traits)

    def _other_choices(self, need: Need, family: str, has_own: bool) -> list[ValueChoice]:
        """List the cloud's objects and a new resource, with the better default first."""
        if "::" in need.kind:
            return [ValueChoice("new", need.kind, "add one")]
        maker = None if need.is_supplied else self.view.types.maker_of(need.kind, family)
        new = [ValueChoice("new", maker, "add one")] if maker else []
        if has_own and not need.is_supplied and need.from_cloud is None:
            return new
        entries = candidates.cloud_entries(self.cloud, need)
        if "pinned" in (need.from_cloud or ()):
            entries = [entry for entry in entries if "pinned" in entry.traits]
        listed = [self.cloud.choice(need.kind, entry) for entry in entries]
        is_cloud_first = entries and candidates.is_good_default(entries[0], need)
        return [*listed, *new] if is_cloud_first else [*new, *listed]

    def cloud_parameter(self, need: Need, default: str | None, asker: str) -> Value:
        """Return a reference to a parameter with this default, which is added if there is none."""
        for choice in self._parameter_choices(need) if default else ():
            entry = self.cloud_entry(need.kind, choice.value)
            if entry and entry.name == default:
                return choice.value
        stem = "public_" * need.external + display_name(need.kind).rpartition(".")[2]
        is_taken = self.view.free_name(stem, self.reserved) != self.view.key(stem)
        name, key = self.free_name(f"{asker}_{stem}" if is_taken else stem), self.view.key
        declared: dict[str, Value] = {key("type"): key("string")}
        declared |= {} if default is None else {key("default"): default}
        if self.view.dialect.hot and (constraint := candidates.constraint_for(need.kind)):
            declared["constraints"] = [{"custom_constraint": constraint}]
        self.parameters[name], self._parameter_needs[name] = declared, need
        known = f"no default, since the cloud shows no such {noun_of(need.kind)}"
        known = known if default is None else f"the default {default}"
        self.notes.append(f"Added the parameter {name}, with {known}.")
        return self.view.call(Reference("parameter", name))

    def finish(self, name: str, view: TemplateView | None = None) -> TemplateEdit:
        """Write the additions into the text, or into `view`, and return the edit."""
        view = (view or self.view).extended("resources", self.resources, self._row)
        view = view.extended("parameters", self.parameters)
        missing = [
            MissingValue(None, (key,))
            for key, declared in self.parameters.items()
            if value_at(declared, [view.key("default")]) is None
        ] + [
            MissingValue(key, path)
            for key in self.resources
            for path in placeholders_in(self.properties_of(key))
        ]
        return TemplateEdit(
            *(self.view.text, view.text, name, view.rows.get(name, 0), tuple(self.resources)),
            notes=tuple(self.notes),
            questions=tuple(self._questions),
            missing=tuple(missing),
        )
