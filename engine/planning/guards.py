"""Checks a whole plan: refuses harmful changes, and warns of likely mistakes."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ..model.changes import Change
from ..model.errors import InvalidInput, Problem
from ..model.records import Record, is_within, parent_path
from ..model.remedies import Remedy
from ..model.values import Scrubber, reveal
from ..resources.contract import Properties, Shareable
from ..resources.interactions import as_given
from ..resources.registry import TypeRegistry
from .context import PriorState
from .decision import compare
from .scopes import Node, ResourceScope


class ExclusiveHoldings:
    """Finds resources that need the same thing, such as a port, which only one of them can have."""

    def __init__(self, scrubber: Scrubber) -> None:
        self._scrubber = scrubber
        self._holders: dict[str, Node] = {}

    def claim(self, node: Node, holdings: Iterable[str]) -> Iterator[str]:
        """Record the things that a resource needs exclusively, such as a port.

        Yields a refusal for each one that another resource has already claimed.
        """
        for held in holdings:
            first = self._holders.setdefault(held, node)
            if first is not node and not isinstance(held, Shareable):
                yield self._scrubber.scrub(f"{first.path} and {node.path} cannot both have {held}")

    def check_released(
        self,
        removed: Sequence[Record],
        types: TypeRegistry,
        renames: Container[str],
        moves: Mapping[str, Problem],
    ) -> None:
        """Raise `InvalidInput` if a resource claims what one of the `removed` records holds.

        Deletions come last in an update, so they release nothing in time. `renames` has the paths
        that seem to have been renamed, and `moves` the advice for those that can be moved.
        """
        problems = []
        for record in removed if self._holders else ():
            kind = None if record.released or record.external else types.implemented(record.type)
            if kind is None:
                continue
            properties = reveal(record.properties)
            # What it can hand over is no obstacle, unless a mere rename would lose its data.
            renamed = record.path in renames and kind.keeps_data(properties)
            stays = renamed or record.deletion_policy == "Retain"
            claims = () if stays else kind.claims(properties, record.id, as_given)
            movable = {claim.what for claim in claims if not claim.rollback_only}
            for held in sorted({*kind.holds(properties)} - movable):
                if node := self._holders.get(held):
                    advice = f"remove {record.path} in an update of its own first"
                    message = (
                        f"{node.path} needs {held}, which {record.path} holds until the end of the "
                        f"update; {moves.get(record.path, advice)}"
                    )
                    problem = node.spec.location.problem(self._scrubber.scrub(message))
                    move = moves.get(record.path)
                    problems.append(replace(problem, remedies=move.remedies if move else ()))
        if problems:
            raise InvalidInput(problems)


def protection_refusals(
    prior: PriorState, changes: Sequence[Change]
) -> Iterator[tuple[str, Remedy]]:
    """Yield a refusal, with its remedy, for each protected resource that the changes would harm.

    An uncertain change counts, since applying it would authorise its worst case.
    """
    for path in prior.protected:
        for change in changes:
            harm = {"delete": "deleted", "replace": "replaced"}.get(change.action)
            harm = harm or ("wiped" if "data-loss" in change.effects else None)
            if harm and is_within(change.resource, path):
                subject = "it" if change.resource == path else change.resource
                remedy = Remedy("unprotect", prior.name, (path,))
                harmed = f"{subject} {'would' if change.certain else 'may'} be {harm}"
                yield f"{path} is protected, and {harmed}; {remedy} allows that", remedy
                break


def min_in_service_refusals(
    scopes: Mapping[str, ResourceScope], changes: Sequence[Change]
) -> Iterator[str]:
    """Yield a refusal for each group that an outage would take below its `min_in_service`."""
    rolling = {p: s for p, s in scopes.items() if s.batches and s.batches.min_in_service}
    if not rolling:
        return
    staying = Counter(
        parent_path(c.resource) for c in changes if c.action not in ("create", "delete")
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
    stack: str, removed: Sequence[Record], created: Mapping[str, tuple[str, Properties]]
) -> dict[str, Problem]:
    """Return a warning, by the old path, for each deletion and creation that look like a rename.

    `created` has the type and the properties of each new path.
    """
    new: dict[tuple[str, str], list[str]] = {}
    for path, (type_name, _) in created.items():
        new.setdefault((parent_path(path), type_name), []).append(path)
    old: dict[tuple[str, str], list[Record]] = {}
    for record in removed:
        old.setdefault((parent_path(record.path), record.type), []).append(record)
    found = {}
    for key, records in old.items():
        paths = [path for path in new.get(key, []) if not path.rpartition("/")[2].isdigit()]
        only_pair = len(records) == len(paths) == 1
        for record in records:
            alike = (p for p in paths if not compare(reveal(record.properties), created[p][1]))
            if path := paths[0] if only_pair else next(alike, ""):
                paths.remove(path)
                move = Remedy("move", stack, (record.path, path))
                message = (
                    f"{record.path} would be deleted and {path} created; "
                    f"if that is a rename, {move} keeps it"
                )
                found[record.path] = Problem(message, remedies=(move,))
    return found
