"""Decides which of a plan's resources a dry run needs to carry out."""

from collections.abc import Collection, Iterable, Sequence

from ..clouds.kinds import kind_key
from ..model.plan import Change, Plan
from ..model.records import Record, parent_path
from ..resources.object_type import BuiltInType
from ..resources.references import reference_paths
from ..resources.registry import TypeRegistry


class TypeFilter:
    """Tells the types that a dry run can run from those that it leaves out."""

    def __init__(self, types: TypeRegistry, kinds_left_out: Collection[str] = ()) -> None:
        self._types, self._kinds_left_out = types, kinds_left_out

    def uses_cloud(self, name: str) -> bool:
        """Say whether a type is built in, and acts on objects that the copy of the cloud holds."""
        kind = self._types.implemented(name)
        if not isinstance(kind, BuiltInType) or name in self._types.origins:
            return False
        own = kind_key(kind.kind or "")
        return kind.makes_cloud_calls and not kind.pure and own not in self._kinds_left_out

    def is_not_copied(self, name: str) -> bool:
        """Say whether a built-in type makes objects of a kind that the copy does not list."""
        return TypeFilter(self._types).uses_cloud(name) and not self.uses_cloud(name)

    def only_computes(self, name: str) -> bool:
        """Say whether a type is built in, and neither waits nor changes anything outside."""
        kind = self._types.implemented(name)
        return bool(kind and kind.pure and not kind.only_waits and name not in self._types.origins)

    def is_active_plugin(self, name: str) -> bool:
        """Say whether a type is a plugin's, and may do something to the cloud."""
        kind = self._types.implemented(name)
        return bool(kind and not kind.pure and name in self._types.origins)

    def kinds_made_by(self, names: Iterable[str]) -> set[str]:
        """Return the kinds of object that these types make or change."""
        types = map(self._types.implemented, filter(self.uses_cloud, {*names}))
        return {kind_key(each.kind) for each in types if each and each.kind}

    def kinds_used_by(self, names: Iterable[str]) -> set[str]:
        """Return the kinds of object that these types make or refer to."""
        found: set[str] = set()
        for name in filter(self.uses_cloud, {*names}):
            kind = self._types.implemented(name)
            while kind:
                found.update(reference_paths(kind).values(), [kind.kind or ""])
                kind = kind.inner
        return {kind_key(kind) for kind in found if kind}


def may_change_cloud(change: Change, types: TypeFilter) -> bool:
    """Say whether a change may act on a cloud object, as far as the change alone tells."""
    return change.deferred or (change.action != "keep" and types.uses_cloud(change.type))


class Selection:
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
