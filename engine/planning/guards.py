"""What a finished list of changes must not do, and what it probably did not mean."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from shlex import quote

from ..model.errors import Problem
from ..model.plan import Change
from ..model.records import Record, is_within, parent_path
from ..model.values import reveal
from ..resources.contract import Properties
from .decision import compare
from .scopes import ResourceScope


def protection_refusals(
    stack: str, changes: Sequence[Change], protected: Sequence[str]
) -> Iterator[str]:
    """An uncertain change counts, since applying it would authorise its worst case."""
    for path in protected:
        for change in changes:
            harm = {"delete": "deleted", "replace": "replaced"}.get(change.action)
            harm = harm or ("wiped" if "data-loss" in change.effects else None)
            if harm and is_within(change.resource, path):
                subject = "it" if change.resource == path else change.resource
                yield (
                    f"{path} is protected, and {subject} {'would' if change.certain else 'may'} be "
                    f"{harm}; `stackview unprotect {quote(stack)} {quote(path)}` allows that"
                )
                break


def min_in_service_refusals(
    scopes: Mapping[str, ResourceScope], changes: Sequence[Change]
) -> Iterator[str]:
    """Refuse to take a member out of service in a group that has none to spare."""
    rolling = {p: s for p, s in scopes.items() if s.batches and s.batches.min_in_service}
    if not rolling:
        return
    staying = Counter(
        parent_path(change.resource)
        for change in changes
        if change.action not in ("create", "delete")
    )
    # A member that has failed is out of service already.
    outages = [
        change
        for change in changes
        if change.action in ("update", "replace")
        and {"reboot", "downtime"} & {*change.effects}
        and not (change.cause and change.cause.kind == "state")
    ]
    for path, scope in rolling.items():
        assert scope.batches
        least = scope.batches.min_in_service
        outage = next((change for change in outages if is_within(change.resource, path)), None)
        if outage and staying[path] <= least:
            yield (
                f"{path} must keep {least} in service and has {staying[path]}, but "
                f"{outage.resource} {'would' if outage.certain else 'may'} be out of service; "
                "stackview adds no spare members, so enlarge the group first or lower that minimum"
            )


def likely_renames(
    stack: str, going: Sequence[Record], coming: Mapping[str, tuple[str, Properties]]
) -> dict[str, Problem]:
    """By the old path. `coming` has the type and the properties of each new path."""
    new: dict[tuple[str, str], list[str]] = {}
    for path, (type_name, _) in coming.items():
        new.setdefault((parent_path(path), type_name), []).append(path)
    old: dict[tuple[str, str], list[Record]] = {}
    for record in going:
        old.setdefault((parent_path(record.path), record.type), []).append(record)
    found = {}
    for key, records in old.items():
        paths = [path for path in new.get(key, []) if not path.rpartition("/")[2].isdigit()]
        only_pair = len(records) == len(paths) == 1
        for record in records:
            alike = (p for p in paths if not compare(reveal(record.properties), coming[p][1]))
            if path := paths[0] if only_pair else next(alike, ""):
                paths.remove(path)
                command = " ".join(map(quote, ("stackview", "move", stack, record.path, path)))
                message = (
                    f"{record.path} is deleted and {path} is created; "
                    f"if that is a rename, `{command}` keeps it"
                )
                found[record.path] = Problem(message, code="likely-rename")
    return found
