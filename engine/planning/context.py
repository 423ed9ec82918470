"""What a preview plans against: the stack as it is recorded, and a cached view of the cloud."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from ..clouds import ASSUMED, ZONE, Cloud, CloudObject
from ..clouds.kinds import noun_of
from ..clouds.sites import Sites
from ..model.definition import Definition
from ..model.errors import CloudError, Problem, did_you_mean
from ..model.records import Record
from ..model.remedies import Remedy
from ..model.sites import HOME, Site
from ..model.values import Secret, Unknown, Value, format_value, reveal
from ..resources.contract import Properties
from ..resources.references import reference_paths, values_at
from ..resources.registry import RetiredType
from ..resources.step import Existing
from .scopes import Node


@dataclass(frozen=True, slots=True)
class PriorState:
    """The stack as it is recorded before the plan. For a new stack, only `name` is set."""

    name: str
    records: Sequence[Record] = ()
    # The paths of the protected resources.
    protected: Sequence[str] = ()
    parameters: Mapping[str, Value] = field(default_factory=dict, repr=False)
    outputs: Mapping[str, Value] = field(default_factory=dict, repr=False)
    # The plan applies another definition than the one in force.
    edited: bool = False
    # Given an object's id, this returns the name of another stack that has the object, if any.
    find_other_stack: Callable[[str], str | None] = lambda id: None
    # The definition in force, if the stack has one.
    definition: Definition | None = field(default=None, repr=False)

    def forgetting(self, record: Record) -> Remedy:
        """Return the action that forgets this record, and no other that has the same path."""
        at_path = sum(r.path == record.path and not r.is_placeholder for r in self.records)
        name = record.shown_id if at_path > 1 else None
        return Remedy("forget", self.name, (name or record.path,))


class CloudPlanContext:
    """The `PlanContext` that types are given: the cloud, with the resources planned so far.

    Each name is looked up in the cloud only once. A context is about one site, and `at` gives
    those of the others. `cloud_at` opens their clouds.
    """

    def __init__(
        self,
        cloud: Cloud,
        prior: PriorState,
        rehearsal: bool = False,
        cloud_at: Callable[[Site], Cloud] | None = None,
        site: Site = HOME,
    ) -> None:
        self.cloud, self.prior, self._rehearsal, self.site = cloud, prior, rehearsal, site
        self.cloud_at = cloud_at or Sites(cloud).cloud
        self._by_place = {site.place: self}
        # The records of the resources that live in this site.
        self.records = [record for record in prior.records if record.site.place == site.place]
        self._recorded_ids = {record.id for record in self.records if record.id}
        self._lookup = cache(self._ask_cloud)
        self._unavailable_reason = cache(cloud.unavailable_reason)
        self._by_path: dict[str | None, Properties] = {}
        self._by_id: dict[str, Properties] = {}
        self._provided: dict[tuple[str, str], Properties] = {}
        # This is set once a container is deferred, because its members may create any name.
        self.incomplete = False
        self._missing: list[tuple[tuple[str, str], Node, Problem]] = []
        self.assumptions: dict[tuple[str, str], Problem] = {}

    def at(self, site: Site) -> "CloudPlanContext":
        """Return the context of the same plan in a site."""
        if site.place not in self._by_place:
            cloud = self.cloud_at(site)
            other = CloudPlanContext(cloud, self.prior, self._rehearsal, self.cloud_at, site)
            other._by_place, self._by_place[site.place] = self._by_place, other
        return self._by_place[site.place]

    def in_each_site(self) -> list["CloudPlanContext"]:
        """Return the contexts of all the sites that the plan has touched so far."""
        return list(self._by_place.values())

    def _ask_cloud(self, kind: str, name: str) -> CloudObject | CloudError | None:
        try:
            return self.cloud.lookup(kind, name)
        except CloudError as error:
            return error

    def existing(self, record: Record) -> Existing:
        """Return a recorded resource in the form that its type's reading methods take."""
        return Existing(
            stack=self.prior.name,
            path=record.path,
            token=record.token,
            id=record.id,
            properties=reveal(record.properties),
            data=dict(record.data),
            cloud=self.cloud_at(record.site) if record.cloud else self.cloud,
        )

    def find(self, kind: str, name_or_id: Value) -> CloudObject | None:
        """Return the cloud's object with this name or id, or None unless there is exactly one."""
        if not isinstance(name_or_id, str):
            return None
        found = self._lookup(kind, name_or_id)
        if not isinstance(found, dict):
            return None
        # A rehearsal need not assume an object that the plan itself makes.
        return None if found.get(ASSUMED) and (kind, name_or_id) in self._provided else found

    def id_of(self, kind: str, name: str, field: str = "id") -> Value:
        """Implement `IdOf`."""
        return (self.find(kind, name) or {}).get(field, name)

    def own_id_or_lookup(self, kind: str, name: str, field: str = "id") -> Value:
        """Like `id_of`, but take the id of one of the stack's own objects as it is."""
        return name if field == "id" and self.owns(name) else self.id_of(kind, name, field)

    def owns(self, id: str) -> bool:
        return id in self._recorded_ids

    def planned_by_name(self, kind: str, name: Value) -> Properties | None:
        return self._provided.get((kind, name)) if isinstance(name, str) else None

    def planned_by_id(self, id: Value) -> Properties | None:
        if isinstance(id, Unknown):
            return self._by_path.get(id.origin) if id.fresh else None
        return self._by_id.get(id) if isinstance(id, str) else None

    def add_planned(self, node: Node, properties: Properties, made: bool) -> None:
        """Index a planned resource's properties by its path and id.

        `made` says that the plan creates or changes it. Later resources can then refer to its
        object by name.
        """
        assert node.kind
        self._by_path[node.path] = properties
        if isinstance(node.id, str):
            self._by_id[node.id] = properties
        if made and (provided := node.kind.provided_name(properties)):
            # Also by its id: an object that made way for a replacement is gone until it is
            # restored.
            for name in (provided[1], node.id):
                if isinstance(name, str):
                    self._provided[provided[0], name] = properties
                    self.assumptions.pop((provided[0], name), None)

    def check_names(self, node: Node, properties: Properties) -> Iterator[Problem]:
        """Yield the errors in what the properties name, and in what they need of the cloud.

        The properties have their secrets marked. An object that the cloud lacks is kept for
        `missing_names`, and what a rehearsal assumes is added to `assumptions`.
        """
        assert node.kind
        own_kind = node.kind.kind
        if isinstance(own_kind, str) and (lack := self._unavailable_reason(own_kind)):
            yield node.spec.location.problem(f"{node.label} cannot be used: {lack}")
            return
        if lacks := list(self._missing_features(node, properties)):
            yield from lacks
            return
        zone = properties.get(node.kind.zone_property or "")
        if zone and (self.find(ZONE, reveal(zone)) or {}).get(ASSUMED):
            at = node.spec.locate([node.kind.zone_property])
            assumption = at.problem(f"assuming that the zone {format_value(zone)} exists")
            self.assumptions.setdefault((ZONE, reveal(zone)), assumption)
        paths = reference_paths(node.kind)
        for path, kind in paths.items():
            for keys, value in values_at(properties, path.split(".")):
                noun = noun_of(kind)  # This imports the kind's service.
                name, spec = reveal(value), node.kind.schema.properties.get(path)
                if name == "" and spec and spec.required:
                    yield from self._check_empty_name(node, path, noun)
                if isinstance(name, dict) and not any(p.startswith(f"{path}.") for p in paths):
                    message = f"expected the {noun}'s name or id, not {format_value(value)}"
                    yield node.spec.locate(keys).problem(message)
                if not name or not isinstance(name, str) or (kind, name) in self._provided:
                    continue
                found, at = self._lookup(kind, name), node.spec.locate(keys)
                secret, shown = isinstance(value, Secret), format_value(value)
                if not isinstance(found, dict) and (lack := self._unavailable_reason(kind)):
                    yield at.problem(f"no {noun} can be found: {lack}")
                elif isinstance(found, CloudError):
                    yield at.problem(f"no single {noun} was found" if secret else str(found))
                elif found is None and not self.incomplete:
                    hint = "" if secret else self._suggest_name(kind, name)
                    message = f"the cloud has no {noun} {shown}{hint}"
                    problem = at.problem(
                        message, "not-in-local-cloud" if self.cloud.simulated else None
                    )
                    self._missing.append(((kind, name), node, problem))
                elif found and found.get(ASSUMED):
                    assumption = at.problem(f"assuming that the {noun} {shown} exists")
                    self.assumptions.setdefault((kind, name), assumption)

    def missing_names(self) -> Iterator[tuple[Node, Problem]]:
        """Yield an error for each name that neither the cloud has nor another resource gives.

        Call this once all resources are planned, since the giver may come later in the template.
        """
        for key, node, problem in self._missing:
            giver = self._provided.get(key)
            if giver is None or giver is self._by_path.get(node.path):
                yield node, problem

    def _check_empty_name(self, node: Node, name: str, noun: str) -> Iterator[Problem]:
        """Yield the error for the required property `name`, which names no object.

        A rehearsal lets a link go without an end that a retired type would once have made.
        """
        at, message = node.spec.locate([name]), f"the {noun}'s name is empty"
        read = node.spec.requires if name in node.spec.referring else ()
        siblings = filter(None, map(node.scope.nodes.get, read))
        retired = next((other for other in siblings if isinstance(other.kind, RetiredType)), None)
        if retired is None:
            yield at.problem(message)
        elif self._rehearsal and node.kind and node.kind.is_link:
            text = f"assuming a {noun} that the retired {retired.label} does not make"
            self.assumptions[name, node.path] = at.problem(f"{text}; on a real cloud this fails")
        else:
            yield at.problem(f"{message}, since the retired {retired.label} makes nothing")

    def _missing_features(self, node: Node, properties: Properties) -> Iterator[Problem]:
        """Yield an error for each extension or microversion that is needed and the cloud lacks."""
        assert node.kind
        for path, feature in node.kind.features.items():
            spec = node.kind.schema.properties.get(path)
            unused: Value = (None, "", [], {}, spec.default if spec else None)
            given = values_at(properties, path.split(".")) if path else [((), True)]
            used = [keys for keys, value in given if not path or reveal(value) not in unused]
            full_name = feature if ":" in feature else f"{node.kind.kind}:{feature}"
            if used and (lack := self._unavailable_reason(full_name)):
                what = f"'{path}' of {node.label}" if path else node.label
                yield node.spec.locate(used[0]).problem(f"{what} cannot be used: {lack}")

    def _suggest_name(self, kind: str, name: str) -> str:
        """Return a hint to append to an error: the nearest name, or some names that exist."""
        try:
            names = sorted({item["name"] for item in self.cloud.search(kind)} - {""})
        except CloudError:
            return ""
        listed = ", ".join(names[:6]) + (", …" if len(names) > 6 else "")
        return did_you_mean(name, names) or (f"; it has {listed}" if names else "")
