"""Finds what a property could refer to: resources, parameters, and objects of the cloud."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from ..editing.changes import value_at
from ..model.formats import LOOKUPS
from ..model.values import Value
from ..resources.references import kind_of_lookup
from .cloud_choices import CloudChoices, CloudEntry
from .template_view import Reference, TemplateView
from .type_index import EXTERNAL_PATHS, TypeFacts, family_of
from .views import ValueChoice

# The cloud supplies these, so a missing one becomes a parameter rather than a resource.
_SUPPLIED = ("flavor", "image", "keypair", "role", "manila.share_type")
_SOUNDS_EXTERNAL = re.compile("public|external|floating|^ext", re.IGNORECASE)
# Amazon's types give a name or an address for these, where the others give an id.
_OWN_FAMILY_ONLY = ("floatingip", "security_group", "network", "router")


@dataclass(frozen=True)
class Need:
    """What one property refers to. Each of `targets` is a kind of object, or a type's name."""

    targets: tuple[str, ...]
    # It is left out unless the template has a candidate.
    optional: bool = False
    external: bool = False
    # An object of the cloud is preferred to a new resource, if one has all these traits.
    from_cloud: tuple[str, ...] | None = None
    # It changes its target, so a new resource is preferred even to one of the parameters.
    changes_target: bool = False
    # The image that a flavor must be large enough for.
    image: CloudEntry | None = None
    # The test that a resource must pass, and the properties that make a new one pass it.
    where: Callable[[str], object] = lambda name: True
    new_properties: Mapping[str, Value] = field(default_factory=dict)
    # The values that other resources have already taken.
    taken: Collection[Value] = ()

    @property
    def kind(self) -> str:
        return self.targets[0]

    @property
    def is_supplied(self) -> bool:
        return self.external or self.kind in _SUPPLIED


def is_candidate(need: Need, family: str, type_name: str, facts: TypeFacts, given: Value) -> bool:
    """Say whether a resource with the `given` properties is of the sort that is needed."""
    if facts.implementation in need.targets:
        return True
    if facts.makes not in need.targets:
        return False
    is_external = value_at(given, ["router_external"]) or value_at(
        given, ["value_specs", "router:external"]
    )
    is_foreign = facts.makes in _OWN_FAMILY_ONLY and family_of(type_name) != family
    return bool(is_external) == need.external and not is_foreign


def resource_choice(view: TemplateView, name: str, type_name: str) -> ValueChoice:
    value = view.call(Reference("resource", name))
    return ValueChoice("resource", name, type_name.removeprefix("OS::"), value)


def parameter_choice(view: TemplateView, name: str, declared: Value) -> ValueChoice:
    default = value_at(declared, [view.key("default")])
    is_shown = isinstance(default, str | int | float) and not is_hidden(declared)
    detail = f"parameter, by default {default}" if is_shown else "parameter"
    return ValueChoice("parameter", name, detail, view.call(Reference("parameter", name)))


def is_hidden(declared: Value) -> bool:
    """Say whether a parameter's declaration makes it a secret."""
    no_echo = str(value_at(declared, ["NoEcho"])).lower() == "true"
    return no_echo or bool(value_at(declared, ["hidden"]))


def parameter_need(view: TemplateView, name: str) -> Need | None:
    """Return what a parameter names, going by its use, its constraint or its own name."""
    declared = view.parameters.get(name)
    if str(value_at(declared, [view.key("type")])).lower() != "string":
        return None
    if use := view.parameter_uses.get(name):
        return Need((use[0],), external=use[1].endswith(EXTERNAL_PATHS))
    rules = value_at(declared, ["constraints"])
    lookups = [value_at(r, ["custom_constraint"]) for r in rules] if isinstance(rules, list) else []
    kinds = [kind_of_lookup(lookup) for lookup in lookups if str(lookup) in LOOKUPS]
    kinds += [k for k in ("image", "flavor", "network") if re.search(f"{k}(_id)?$", name, re.I)]
    if not kinds:
        return None
    is_external = kinds[0] in ("network", "subnet") and bool(_SOUNDS_EXTERNAL.search(name))
    return Need((kinds[0],), external=is_external)


def cloud_entries(cloud: CloudChoices, need: Need) -> list[CloudEntry]:
    """List the cloud's objects for a need, with the best default first."""
    entries = [
        entry
        for entry in cloud.entries.get(need.kind, ())
        if ("external" in entry.traits) == need.external or need.kind not in ("network", "subnet")
    ]
    ram, disk = need.image.size if need.image else (0, 0)

    def rank(entry: CloudEntry) -> tuple[bool, ...]:
        lacks_trait = not {*(need.from_cloud or ())} <= {*entry.traits}
        if need.kind != "flavor":
            return (lacks_trait,)
        has_ram, has_disk = entry.size[:2]
        # Few images declare what they need, and most need more than the smallest flavor has.
        is_tiny = has_ram < 1024 or has_disk < 10
        return lacks_trait, has_ram < ram or has_disk < disk, "special" in entry.traits, is_tiny

    return sorted(entries, key=rank)


def is_good_default(entry: CloudEntry, need: Need) -> bool:
    """Say whether an object of the cloud is to be preferred to a new resource."""
    if need.is_supplied or need.from_cloud is None:
        return need.is_supplied
    return {*need.from_cloud} <= {*entry.traits} and not {"owned", "special"} & {*entry.traits}


def constraint_for(kind: str) -> str | None:
    """Return the custom constraint by which a parameter names an object of this kind."""
    names = (name for name in sorted(LOOKUPS) if kind_of_lookup(name) == kind)
    return next((name for name in names if "lbaas" not in name), None)
