"""Connects two resources: by a property, by a resource that links them, or by order alone."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from ..editing.changes import value_at
from ..model.errors import Refused
from ..model.values import Value
from . import candidates
from .candidates import Need
from .networking import route_outside, server_port
from .recipes import ALTERNATIVES, FLOATING_IP
from .template_view import TemplateView, reachable
from .type_index import EXTERNAL_PATHS, TypeFacts, family_of, schema_path
from .typed_values import spec_at
from .views import TemplateEdit, ValueChoice, ValuePath, dotted
from .wirer import Wirer, answered

_MEMBER = "OS::Octavia::PoolMember"


@dataclass(frozen=True)
class _Way:
    """One way to connect two resources. Those with a lower `rank` are offered first."""

    rank: int
    choice: ValueChoice
    make: Callable[[], TemplateEdit]


def connect(wirer: Wirer, first: str, second: str, answers: Mapping[str, str]) -> TemplateEdit:
    """Return the edit that connects two resources in the best way, or as `answers` say."""
    view = wirer.view
    view.require(first)
    view.require(second)
    if first == second:
        raise Refused("A resource cannot be connected to itself.")
    ways = list(_link_ways(wirer, first, second))
    for user, used in ((first, second), (second, first)):
        if user not in reachable(view.needs, {used}):
            ways += _property_ways(wirer, user, used)
            if user == first and used not in view.needs[user]:
                ways.append(_order_way(wirer, user, used))
    if not ways:
        raise Refused(f"{first} and {second} are connected already, and can be in no other way.")
    ways.sort(key=lambda way: way.rank)
    prompt = f"How are {first} and {second} connected?"
    question = answered("how", prompt, [way.choice for way in ways], answers, True)
    edit = next(way for way in ways if way.choice == question.chosen).make()
    return replace(edit, questions=(question, *edit.questions))


def _paths_to(view: TemplateView, facts: TypeFacts, family: str, used: str) -> list[str]:
    """List the current properties of a type that can name the resource `used`."""
    found = []
    for key, kind in facts.references.items():
        need = Need((kind,), external=key.endswith(EXTERNAL_PATHS))
        other = (view.type_of(used), view.facts_of(used), view.properties_of(used))
        if candidates.is_candidate(need, family, *other):
            path = _with_indexes(facts, key, None)
            steps = (path[: n + 1] for n in range(len(path)))
            if all(facts.is_offered(step, spec_at(facts, step)) for step in steps):
                found.append(key)
    return found


def _with_indexes(facts: TypeFacts, key: str, given: Value) -> ValuePath:
    """Return the full path of a property, in which each list on the way gains an item."""
    path: ValuePath = ()
    for name in key.split("."):
        path += (name,)
        if spec_at(facts, path).type == "list":
            items = value_at(given, path)
            path += (len(items) if isinstance(items, list) else 0,)
    return path


def _property_ways(wirer: Wirer, user: str, used: str) -> Iterator[_Way]:
    view = wirer.view
    facts, given, value = view.facts_of(user), view.properties_of(user), wirer.reference(used)
    keys = _paths_to(view, facts, family_of(view.type_of(user)), used)
    is_floating, kind = facts.implementation == FLOATING_IP, view.facts_of(used).makes
    if is_floating and kind in ("server", "loadbalancer"):
        value = (
            server_port(wirer, used) if kind == "server" else wirer.reference(used, "vip_port_id")
        )
        keys = ["port_id"] if value else []
    present = {schema_path(path) for path, found in view.references(given) if found.name == used}
    for key in (key for key in keys if key not in present):
        path = _with_indexes(facts, key, given)
        if any(view.is_call(value_at(given, path[:n])) for n in range(len(path))):
            continue
        replaces = value_at(given, path) is not None

        def make(path: ValuePath = path) -> TemplateEdit:
            changes = {view.property_path(user, path): value}
            if is_floating and path == ("port_id",):
                changes |= _also_depending(view, user, route_outside(wirer, used, user))
            wirer.notes.append(f"{user}.{dotted(path)} now refers to {used}.")
            return wirer.finish(user, view.changed(changes))

        detail = f"refer to {used}" + ", in place of the present value" * replaces
        # A property that takes the place of one that is set is seldom what is meant.
        rivals = ALTERNATIVES.get(facts.implementation, ())
        competes = path[0] in rivals and any(name in given for name in rivals if name != path[0])
        rank = 5 if competes else 3 if replaces else 0 if "." not in key else 2
        yield _Way(rank, ValueChoice("other", f"{user}.{key}", detail), make)


def _link_ways(wirer: Wirer, first: str, second: str) -> Iterator[_Way]:
    """Yield a way for each type that links the two, such as a volume attachment."""
    view, family = wirer.view, family_of(wirer.view.type_of(first))
    by_kind = {kind: name for name in (first, second) if (kind := view.facts_of(name).makes)}
    links: dict[str, dict[str, str]] = {}
    for type_name in (name for kind in by_kind for name in view.types.types_near(kind, family)):
        if (facts := view.types.facts(type_name)).is_link:
            paths = {name: _paths_to(view, facts, family, name) for name in (first, second)}
            top = {keys[0]: name for name, keys in paths.items() if keys and "." not in keys[0]}
            if len(top) == 2 and all(facts.properties[key].type == "string" for key in top):
                links[type_name] = top
    if by_kind.keys() == {"pool", "server"}:
        links[_MEMBER] = {"pool": by_kind["pool"], "address": by_kind["server"]}
    for type_name, ends in links.items():
        others = wirer.of_type(view.types.facts(type_name).implementation)
        if any({first, second} <= view.needs[other] for other in others):
            continue

        def make(type_name: str = type_name, ends: Mapping[str, str] = ends) -> TemplateEdit:
            name = wirer.add(type_name, {key: wirer.reference(end) for key, end in ends.items()})
            wirer.notes.append(f"Added {name} ({type_name}) between {first} and {second}.")
            return wirer.finish(name)

        yield _Way(1, ValueChoice("new", type_name, "add one between them"), make)


def _order_way(wirer: Wirer, user: str, used: str) -> _Way:
    def make() -> TemplateEdit:
        wirer.notes.append(f"{user} now waits for {used}.")
        return wirer.finish(user, wirer.view.changed(_also_depending(wirer.view, user, [used])))

    return _Way(4, ValueChoice("other", f"{user}.depends_on", f"only wait for {used}"), make)


def _also_depending(view: TemplateView, name: str, more: list[str]) -> dict[ValuePath, Value]:
    """Return the change that adds at most one name to a resource's `depends_on`."""
    path: ValuePath = (view.key("resources"), name, view.key("depends_on"))
    present = view.depends_on(name)
    if not more or more[0] in present:
        return {}
    if isinstance(value_at(view.data, path), list):
        return {(*path, len(present)): more[0]}
    return {path: [*present, *more] if present else more[0]}
