"""Decides which of a plan's resources a dry run needs to carry out."""

from collections.abc import Iterable, Iterator, Sequence

from ..clouds.kinds import kind_key
from ..model.changes import Change
from ..model.plan import Plan
from ..model.records import Record, parent_path
from ..resources.contract import ResourceType
from ..resources.object_type import BuiltInType
from ..resources.references import reference_paths
from ..resources.registry import TypeRegistry


class TypeFilter:
    """Tells the types that a dry run can run from those that it leaves out."""

    def __init__(self, types: TypeRegistry) -> None:
        self._types = types

    def uses_cloud(self, name: str) -> bool:
        """Say whether a type is built in, and acts on the cloud's objects."""
        kind = self._types.implemented(name)
        if not isinstance(kind, BuiltInType) or name in self._types.origins:
            return False
        return kind.makes_cloud_calls and not kind.pure

    def only_computes(self, name: str) -> bool:
        """Say whether a type is built in, and neither waits nor changes anything outside."""
        kind = self._types.implemented(name)
        return bool(kind and kind.pure and not kind.only_waits and name not in self._types.origins)

    def is_active_plugin(self, name: str) -> bool:
        """Say whether a type is a plugin's, and may do something to the cloud."""
        kind = self._types.implemented(name)
        return bool(kind and not kind.pure and name in self._types.origins)

    def _cloud_types(self, names: Iterable[str]) -> Iterator[ResourceType]:
        """Yield those of these types that use the cloud, and the types that they translate to."""
        for name in filter(self.uses_cloud, {*names}):
            kind = self._types.implemented(name)
            while kind:
                yield kind
                kind = kind.inner

    def kinds_made_by(self, names: Iterable[str]) -> set[str]:
        """Return the kinds of object that these types make or change."""
        return {kind_key(each.kind) for each in self._cloud_types(names) if each.kind}

    def kinds_named_by(self, names: Iterable[str]) -> set[str]:
        """Return the kinds of object that these types refer to."""
        return {
            kind for each in self._cloud_types(names) for kind in reference_paths(each).values()
        }


def may_change_cloud(change: Change, types: TypeFilter) -> bool:
    """Say whether a change may act on a cloud object, as far as the change alone tells."""
    return change.deferred or (change.action != "keep" and types.uses_cloud(change.type))


class NeededResources:
    """The resources that a dry run visits: those that act on the cloud, and all that they need.

    An unchanged resource needs nothing more, because its values are recorded.
    """

    def __init__(self, plan: Plan, read_later: Sequence[Record], types: TypeFilter) -> None:
        """`read_later` has the records that outputs may read, whose containers are needed too."""
        self._changes = {c.resource: c for c in plan.changes if c.action != "delete"}
        # By a container's path: the paths of its planned members.
        self.members: dict[str, list[str]] = {}
        for path in self._changes:
            self.members.setdefault(parent_path(path), []).append(path)
        starts = [path for path, c in self._changes.items() if may_change_cloud(c, types)]
        starts += {parent_path(r.path) for r in read_later if types.uses_cloud(r.type)}
        starts += set[str]().union(*plan.inputs.awaited_steps.values())
        self.needed = self._needed_by(starts)

    def _needed_by(self, starts: Iterable[str]) -> set[str]:
        # Each path, and whether something reads its attributes.
        pending = [(path, False) for path in starts]
        seen: set[tuple[str, bool]] = set()
        while pending:
            path, is_read = entry = pending.pop()
            if entry in seen or path not in self._changes:
                continue
            seen.add(entry)
            change = self._changes[path]
            pending.append((parent_path(path), False))
            if change.container or change.action != "keep":
                pending += [(required, True) for required in change.requires]
            if is_read:
                pending += [(member, True) for member in self.members.get(path, ())]
        return {path for path, _ in seen}
