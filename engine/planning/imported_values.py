"""Tells when a changed property only fills in what an import could not read, or left out."""

from collections.abc import Callable, Iterable, Mapping

from ..model.values import Value
from ..resources.contract import Properties, ResourceType
from ..resources.imported import UNREAD, UNWRITTEN, still_unread
from ..resources.references import reference_paths, resolve_references, values_at

RECORDED_ONLY = "recorded only, since it was imported"


def filled_in(
    kind: ResourceType,
    data: Mapping[str, Value],
    old: Properties,
    new: Properties,
    changed: Iterable[str],
    id_of: Callable[[str, str], Value],
) -> list[str]:
    """Return the `changed` properties that are taken to say what the object has had all along.

    Their new values are recorded and not applied, and the same goes for undoing such a change. A
    change that is harmless, such as that of a password, is not among them.
    """
    if UNREAD not in data:
        return []
    unread, unwritten = still_unread(data, old) | still_unread(data, new), data.get(UNWRITTEN, {})

    def resolved(name: str, value: Value) -> Properties:
        return resolve_references(kind, {name: value}, id_of)

    def objects_within(name: str, side: Properties) -> list[Value]:
        paths = (path.split(".") for path in reference_paths(kind) if path.startswith(f"{name}."))
        return [id for path in paths for _, id in values_at(resolved(name, side.get(name)), path)]

    def is_filled_in(name: str) -> bool:
        if name in unread:
            # Of a map that was read in part, the objects that it names are known.
            return not data[UNREAD][name] or objects_within(name, old) == objects_within(name, new)
        if name not in unwritten or (name in old and name in new):
            return False
        return resolved(name, (old | new)[name]) == resolved(name, unwritten[name])

    def does_harm(name: str) -> bool:
        outcome = kind.consequence(name, old, new)
        return bool(outcome.replace or outcome.refusal or outcome.effects)

    return [name for name in changed if is_filled_in(name) and does_harm(name)]
