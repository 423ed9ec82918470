"""Finds a stack's records by path, and answers questions about their containers."""

from collections.abc import Collection, Mapping

from ..model.plan_inputs import PlanInputs
from ..model.records import Record, parent_path
from ..model.values import Value
from ..resources.containers import PriorExpansion
from ..resources.contract import Properties
from ..resources.registry import TypeRegistry

# The attribute in which a container's record keeps what `get_resource` returns for it.
REFERENCE_ATTRIBUTE = "OS::reference"


class RecordIndex:
    """A snapshot of a stack's records, indexed by token, by path and by container."""

    def __init__(self, records: Collection[Record], types: TypeRegistry) -> None:
        self._types = types
        self.by_token = {record.token: record for record in records}
        self._by_path: dict[str, list[Record]] = {}
        self._members: dict[str, list[Record]] = {}
        for record in sorted(records, key=lambda r: (r.retired_by is not None, -r.created_by)):
            self._by_path.setdefault(record.path, []).append(record)
            self._members.setdefault(parent_path(record.path), []).append(record)

    def at_path(self, path: str) -> list[Record]:
        """Return the records at a path: the current one first, then older ones from the newest."""
        return self._by_path.get(path, [])

    def built_at(self, path: str) -> Record | None:
        """Return the newest record at a path whose creation was completed, if there is one."""
        return next((record for record in self.at_path(path) if record.built), None)

    def members(self, path: str) -> list[Record]:
        """Return all the records directly within the container at `path`."""
        return self._members.get(path, [])

    def prior_expansion(
        self, container: Record | None, inputs: PlanInputs, path: str, properties: Properties
    ) -> PriorExpansion | None:
        """Return what a container held when it was last applied, or None if it is new.

        An adopted container has no record. It is taken to have its new `properties` already, and
        goes on skipping the members that were removed from it.
        """
        if adoption := inputs.adopted.get(path):
            return PriorExpansion(properties, adoption.data, {})
        if container is None or not container.built:
            return None
        # An apply first adds placeholders for new members, but must see what its preview saw.
        members = [
            m for m in self.members(path) if belongs_to(m, container.token) and not m.is_placeholder
        ]
        current = {member.name: member for member in members if member.retired_by is None}
        original = {member.name for member in members if member.created_by != inputs.rollback_of}
        # A rollback starts from what the container was before the operation that it undoes.
        former = container.former or {}
        undone = former and former["operation"] == inputs.rollback_of
        return PriorExpansion(
            former["properties"] if undone else container.properties,
            former["data"] if undone else container.data,
            {name: self._reference(member) for name, member in current.items()},
            {name for name, m in current.items() if m.unhealthy or not m.built},
            inputs.scaling if inputs.scaling and inputs.scaling.group == path else None,
            original if inputs.is_rollback else None,
        )

    def _reference(self, record: Record) -> Value:
        kind = self._types.get(record.type)
        name = kind.reference_attribute if kind else None
        return record.attributes.get(name or REFERENCE_ATTRIBUTE, record.id)


def belongs_to(record: Record, container_token: str | None) -> bool:
    """Return whether the record may stay in the container that has this token.

    It may not if it was created in a container that has been replaced.
    """
    return record.parent in (None, container_token)


def deletion_policy(record: Record, deleted: Mapping[str, Record]) -> str:
    """Return the deletion policy that applies to a record, given those of its containers.

    `deleted` has all the records that are deleted with it, by token. A container that is retained
    or external keeps its members.
    """
    outer: Record | None = record
    while outer:
        if outer.external or outer.deletion_policy == "Retain":
            return "Retain"
        outer = deleted.get(outer.parent or "")
    # A resource that was never built has nothing to take a snapshot of.
    return record.deletion_policy if record.built else "Delete"
