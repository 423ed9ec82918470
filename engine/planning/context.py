"""The cloud as a preview sees it: read once, with what the plan will add."""

from collections.abc import Collection, Iterator

from ..clouds import ASSUMED, ZONE, Cloud, CloudObject
from ..clouds.kinds import noun_of
from ..model.errors import CloudError, Problem, did_you_mean
from ..model.values import Secret, Unknown, Value, format_value, reveal
from ..resources.contract import Properties
from ..resources.references import reference_paths, values_at
from .scopes import Node


class CloudPlanContext:
    def __init__(self, cloud: Cloud, recorded_ids: Collection[str] = ()) -> None:
        self.cloud = cloud
        self._recorded_ids = recorded_ids
        self._found: dict[tuple[str, str], CloudObject | CloudError | None] = {}
        self._unavailable: dict[object, str | None] = {}
        self._by_path: dict[str | None, Properties] = {}
        self._by_type: dict[str, list[Properties]] = {}
        self._by_id: dict[str, Properties] = {}
        self._provided: dict[tuple[str, str], Properties] = {}
        # Set once a part of the plan is deferred: it may make objects of any name.
        self.incomplete = False
        self.assumptions: dict[tuple[str, str], Problem] = {}

    def _lookup(self, kind: str, name: str) -> CloudObject | CloudError | None:
        if (kind, name) not in self._found:
            try:
                self._found[kind, name] = self.cloud.lookup(kind, name)
            except CloudError as error:
                self._found[kind, name] = error
        return self._found[kind, name]

    def find(self, kind: str, name_or_id: Value) -> CloudObject | None:
        if not isinstance(name_or_id, str):
            return None
        found = self._lookup(kind, name_or_id)
        if not isinstance(found, dict) or (
            found.get(ASSUMED) and (kind, name_or_id) in self._provided
        ):
            return None
        return found

    def id_of(self, kind: str, name: str) -> Value:
        found = self.find(kind, name)
        return found["id"] if found else name

    def owns(self, id: str) -> bool:
        return id in self._recorded_ids

    def planned_of_type(self, type_name: str) -> list[Properties] | None:
        return None if self.incomplete else self._by_type.get(type_name, [])

    def planned_by_name(self, kind: str, name: Value) -> Properties | None:
        return self._provided.get((kind, name)) if isinstance(name, str) else None

    def planned_by_id(self, id: Value) -> Properties | None:
        if isinstance(id, Unknown):
            return self._by_path.get(id.origin) if id.fresh else None
        return self._by_id.get(id) if isinstance(id, str) else None

    def add_planned(self, node: Node, properties: Properties, made: bool) -> None:
        """Note a resource of the plan. One that is `made` or renamed can be named by later ones."""
        assert node.kind
        self._by_path[node.path] = properties
        self._by_type.setdefault(node.type, []).append(properties)
        if isinstance(node.id, str):
            self._by_id[node.id] = properties
        if made and (provided := node.kind.provided_name(properties)):
            # By its id too: one that made way for a successor is gone until it is restored.
            for name in (provided[1], node.id):
                if isinstance(name, str):
                    self._provided[provided[0], name] = properties

    def check_names(self, node: Node, properties: Properties) -> Iterator[Problem]:
        """Where the properties name something that the cloud lacks. Secrets are marked."""
        assert node.kind
        if lack := self._unavailable_reason(getattr(node.kind, "kind", None)):
            yield node.spec.location.problem(f"{node.label} cannot be used: {lack}")
            return
        zone = properties.get(node.kind.zone_property or "")
        if zone and (self.find(ZONE, reveal(zone)) or {}).get(ASSUMED):
            at = node.spec.locate([node.kind.zone_property])
            assumption = at.problem(f"assuming that the zone {format_value(zone)} exists")
            self.assumptions.setdefault((ZONE, reveal(zone)), assumption)
        paths = reference_paths(node.kind)
        for path, kind in paths.items():
            noun = noun_of(kind)
            for keys, value in values_at(properties, path.split(".")):
                name, spec = reveal(value), node.kind.schema.properties.get(path)
                if name == "" and spec and spec.required:
                    yield node.spec.locate(keys).problem(f"the {noun}'s name is empty")
                if isinstance(name, dict) and not any(p.startswith(f"{path}.") for p in paths):
                    message = f"expected the {noun}'s name or id, not {format_value(value)}"
                    yield node.spec.locate(keys).problem(message)
                if not name or not isinstance(name, str) or (kind, name) in self._provided:
                    continue
                found, at = self._lookup(kind, name), node.spec.locate(keys)
                if isinstance(found, CloudError):
                    yield at.problem(
                        f"no single {noun} was found" if isinstance(value, Secret) else str(found)
                    )
                elif found is None and not self.incomplete:
                    hint = "" if isinstance(value, Secret) else self._suggest_name(kind, name)
                    yield at.problem(f"the cloud has no {noun} {format_value(value)}{hint}")
                elif found and found.get(ASSUMED):
                    assumption = at.problem(
                        f"assuming that the {noun} {format_value(value)} exists"
                    )
                    self.assumptions.setdefault((kind, name), assumption)

    def _unavailable_reason(self, kind: object) -> str | None:
        if isinstance(kind, str) and kind not in self._unavailable:
            self._unavailable[kind] = self.cloud.unavailable_reason(kind)
        return self._unavailable.get(kind)

    def _suggest_name(self, kind: str, name: str) -> str:
        try:
            names = sorted({item["name"] for item in self.cloud.search(kind)} - {""})
        except CloudError:
            return ""
        listed = ", ".join(names[:6]) + (", …" if len(names) > 6 else "")
        return did_you_mean(name, names) or (f"; it has {listed}" if names else "")
