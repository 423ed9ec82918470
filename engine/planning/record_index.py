"""A stack's records, looked up by path."""

from collections.abc import Iterable, Mapping

from ..model.plan import Adoption, PlanInputs
from ..model.records import Record, parent_path
from ..model.values import Value
from ..resources.containers import PriorExpansion
from ..resources.contract import Properties
from ..resources.registry import TypeRegistry

# Under this attribute a container's record keeps what `get_resource` gives for it.
REFERENCE_ATTRIBUTE = "OS::reference"


class RecordIndex:
    def __init__(self, records: Iterable[Record], types: TypeRegistry) -> None:
        self._types = types
        self.by_token = {record.token: record for record in records}
        self._by_path: dict[str, list[Record]] = {}
        self._members: dict[str, list[Record]] = {}
        newest_first = sorted(
            self.by_token.values(), key=lambda r: (r.retired_by is not None, -r.created_by)
        )
        for record in newest_first:
            self._by_path.setdefault(record.path, []).append(record)
            self._members.setdefault(parent_path(record.path), []).append(record)

    def at_path(self, path: str) -> list[Record]:
        """The current one first, then its predecessors from the newest."""
        return self._by_path.get(path, [])

    def members(self, path: str) -> list[Record]:
        return self._members.get(path, [])

    def prior_expansion(
        self, container: Record | None, plan_inputs: PlanInputs
    ) -> PriorExpansion | None:
        if container is None or not container.built:
            return None
        members = [
            (member.path.rpartition("/")[2], member)
            for member in self.members(container.path)
            if belongs_to(member, container.token)
        ]
        # An apply lays out its new members first, and must still see what its preview saw.
        current = {name: m for name, m in members if m.retired_by is None and not m.is_placeholder}
        original = {
            name
            for name, m in members
            if not m.is_placeholder and m.created_by != plan_inputs.rollback_of
        }
        # A rollback starts from what the container was before the operation that it undoes.
        former = container.former or {}
        undone = former and former["operation"] == plan_inputs.rollback_of
        return PriorExpansion(
            former["properties"] if undone else container.properties,
            former["data"] if undone else container.data,
            {name: self._reference(member) for name, member in current.items()},
            {name for name, m in current.items() if m.unhealthy or not m.built},
            plan_inputs.scaling
            if plan_inputs.scaling and plan_inputs.scaling.group == container.path
            else None,
            None if not plan_inputs.is_rollback else original,
        )

    def _reference(self, record: Record) -> Value:
        kind = self._types.get(record.type)
        name = kind.reference_attribute if kind else None
        return record.attributes.get(name or REFERENCE_ATTRIBUTE, record.id)


def belongs_to(record: Record, container_token: str | None) -> bool:
    """A replaced container takes its members with it."""
    return record.parent in (None, container_token)


def deletion_policy(record: Record, going: Mapping[str, Record]) -> str:
    """`going` is all that is deleted with it, by token. A retained container keeps members."""
    outer: Record | None = record
    while outer:
        if outer.external or outer.deletion_policy == "Retain":
            return "Retain"
        outer = going.get(outer.parent or "")
    # There is nothing to keep a copy of, unless it was built.
    return record.deletion_policy if record.built else "Delete"


def adopted_expansion(properties: Properties, adoption: Adoption) -> PriorExpansion:
    """It goes on skipping the members that were removed from it."""
    return PriorExpansion(properties, adoption.data, {})
