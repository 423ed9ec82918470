"""What one resource needs. The preview asks this, and the runner asks again before each step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum

from ..model.plan import Action, Cause, Diff, Effect, Observation
from ..model.records import Record
from ..model.values import (
    MASK,
    Unknown,
    Value,
    Withheld,
    conceal,
    has_secret,
    mask,
    reveal,
    unknowns_in,
)
from ..resources.contract import Consequence, Properties, ResourceType
from ..resources.references import reference_paths, resolve_references

_EFFECTS: tuple[Effect, ...] = ("data-loss", "downtime", "reboot", "address-change")
# Changed by writing the record alone.
_METADATA, _POLICY = "resource.metadata", "deletion_policy"


class Comparison(IntEnum):
    SAME = 0
    UNSURE = 1
    DIFFERENT = 2


def compare(before: Value, after: Value) -> Comparison:
    """Of revealed values, of which `before` holds unknowns only for a stack of Heat's."""
    if isinstance(after, Unknown):
        if isinstance(after, Withheld) and before == after:
            return Comparison.SAME
        return Comparison.DIFFERENT if after.fresh else Comparison.UNSURE
    if isinstance(before, Unknown):
        return Comparison.UNSURE
    parts: Iterable[Comparison]
    if isinstance(before, dict) and isinstance(after, dict):
        parts = (_compare_key(before, after, key) for key in before.keys() | after.keys())
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        parts = map(compare, before, after)
    else:
        # Python takes true for 1, and not-a-number for unlike itself.
        equal = before == after or (before != before and after != after)
        same = equal and isinstance(before, bool) == isinstance(after, bool)
        return Comparison.SAME if same else Comparison.DIFFERENT
    return max(parts, default=Comparison.SAME)


def _compare_key(before: Properties, after: Properties, key: str) -> Comparison:
    if key in before and key in after:
        return compare(before[key], after[key])
    if isinstance(before.get(key), Unknown):
        return Comparison.UNSURE
    return (
        compare(None, after[key]) if isinstance(after.get(key), Unknown) else Comparison.DIFFERENT
    )


@dataclass(frozen=True, slots=True)
class DesiredState:
    """What the template asks for. Secrets are marked."""

    type: str
    kind: ResourceType
    properties: Properties
    metadata: Value = None
    deletion_policy: str = "Delete"
    external_id: str | None = None
    # A replacement that is asked for, or that follows its container's.
    forced: Cause | None = None
    # A rollback undoes in place whatever was done in place.
    is_rollback: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    action: Action
    certain: bool = True
    effects: tuple[Effect, ...] = ()
    cause: Cause | None = None
    diff: tuple[Diff, ...] = ()
    # For an update: the properties to change, and all as they are taken to be now.
    changed: frozenset[str] = frozenset()
    before: Properties = field(default_factory=dict, repr=False)
    # For a create: go on from where an attempt was cut short.
    resume: bool = False
    # The property at fault, if any, and why the change cannot be made.
    refusals: tuple[tuple[str | None, str], ...] = ()


def deletion_effects(
    record: Record, kind: ResourceType | None, observed: Observation | None
) -> tuple[Effect, ...]:
    """The effects of deleting what a record stands for."""
    gone = observed is not None and observed.health == "absent"
    never_worked = not record.built and (observed is None or observed.health != "sound")
    spared = record.external or record.deletion_policy != "Delete"
    if gone or never_worked or spared or kind is None:
        return ()
    return ("data-loss",) if kind.keeps_data(reveal(record.properties)) else ()


def decide(
    wanted: DesiredState,
    record: Record | None,
    recorded_kind: ResourceType | None,
    observed: Observation | None,
    id_of: Callable[[str, str], Value],
) -> Decision:
    """`id_of` is asked only to tell whether two names stand for the same object."""
    if record is None or record.is_placeholder:
        return Decision("create", diff=masked_diff({}, wanted.properties, wanted.properties))
    if record.built and (record.external or wanted.external_id is not None):
        same = record.external and (record.data["external_id"], record.type) == (
            wanted.external_id,
            wanted.type,
        )
        refusal = (None, "external_id cannot be added, changed or removed on an existing resource")
        return Decision("keep", refusals=() if same else (refusal,))

    loss = deletion_effects(record, recorded_kind, observed)
    state = Cause("state", record.status)
    if not record.built:
        return _decide_after_failed_create(wanted, record, observed, loss)
    if record.type != wanted.type:
        changed_type = Diff("type", record.label, MASK if record.label == MASK else wanted.type)
        return Decision("replace", True, loss, Cause("property", "type"), (changed_type,))

    before = _current_properties(wanted, record, observed)
    old, new = reveal(before), reveal(wanted.properties)
    changes = _changed_properties(wanted.kind, old, new, id_of)
    diff = masked_diff(before, wanted.properties, changes)
    broken = record.unhealthy or (observed is not None and observed.health != "sound")
    forced = wanted.forced or (state if broken else None)
    gone = observed is not None and observed.health == "absent"
    if forced and not (wanted.is_rollback and not gone):
        outcome = Consequence(True) if gone else wanted.kind.replacement(old, new)
        refusals = ((None, outcome.refusal),) if outcome.refusal else ()
        effects = _merge_effects(loss, outcome.effects)
        return Decision("replace", True, effects, forced, diff, refusals=refusals)

    decision = (
        _decide_from_changes(wanted, old, new, changes, loss) if changes else Decision("keep")
    )
    if not wanted.kind.schema.inert:
        diff += _record_only_diff(wanted, record)
    unfinished = record.released or (record.failed and not record.status.startswith("CHECK"))
    if decision.action == "keep" and diff:
        certain = any(entry.property == _POLICY for entry in diff) or (
            compare(reveal(record.metadata), reveal(wanted.metadata)) == Comparison.DIFFERENT
        )
        decision = Decision("update", certain, cause=_cause(diff[0].property, wanted.metadata))
    if unfinished and decision.action != "replace":
        decision = replace(decision, action="update", certain=True, cause=decision.cause or state)
    return replace(decision, diff=diff, changed=frozenset(changes), before=old)


def _decide_after_failed_create(
    wanted: DesiredState, record: Record, observed: Observation | None, loss: tuple[Effect, ...]
) -> Decision:
    """For a resource whose creation never completed."""
    state = Cause("state", record.status)
    health = observed.health if observed else "absent"
    same = record.type == wanted.type and not compare(
        reveal(record.properties), reveal(wanted.properties)
    )
    resume = (
        same and record.cut_short and health != "broken" and not (wanted.forced or record.hollow)
    )
    if resume or health == "absent":
        diff = masked_diff({}, wanted.properties, wanted.properties)
        return Decision("create", cause=state, diff=diff, resume=resume)
    changes = _changed_properties(
        wanted.kind, reveal(record.properties), reveal(wanted.properties), lambda _, n: n
    )
    return Decision(
        "replace", True, loss, state, masked_diff(record.properties, wanted.properties, changes)
    )


def _current_properties(
    wanted: DesiredState, record: Record, observed: Observation | None
) -> Properties:
    before = dict(record.properties)
    for name, value in (observed.properties if observed else {}).items():
        before[name] = conceal(value) if has_secret(before.get(name)) else value
    for name, value in (record.attempted or {}).items():
        # A failed update may have set it, and if the cloud cannot say, it must be set again.
        unsure = name not in record.properties or not wanted.kind.is_observable(name)
        if unsure and not compare(reveal(before.get(name)), reveal(wanted.properties.get(name))):
            before[name] = value
    return before


def _changed_properties(
    kind: ResourceType, old: Properties, new: Properties, id_of: Callable[[str, str], Value]
) -> dict[str, Comparison]:
    changes = {}
    for name in {**new, **old}:
        likeness = _compare_key(old, new, name)
        names_objects = likeness and any(p.split(".")[0] == name for p in reference_paths(kind))
        if names_objects and name in old and name in new:
            pair = (resolve_references(kind, {name: side[name]}, id_of) for side in (old, new))
            likeness = compare(*pair)
        if likeness:
            changes[name] = likeness
    return changes


def _decide_from_changes(
    wanted: DesiredState,
    old: Properties,
    new: Properties,
    changes: dict[str, Comparison],
    loss: tuple[Effect, ...],
) -> Decision:
    kind = wanted.kind
    outcomes = {name: kind.consequence(name, old, new) for name in changes}
    sure = [name for name in changes if changes[name] == Comparison.DIFFERENT]
    in_place = [o.effects for o in outcomes.values() if not (o.replace and o.certain)]
    refusals: list[tuple[str | None, str]] = []
    replacing = [] if wanted.is_rollback else [name for name in changes if outcomes[name].replace]
    decisive = [name for name in replacing if name in sure and outcomes[name].certain]
    for name in sure:
        immutable = name in kind.schema.properties and kind.schema.properties[name].immutable
        if (refusal := outcomes[name].refusal) and (immutable or not decisive):
            refusals.append((name, refusal))
    if not replacing:
        # The change that does the most is the one to name.
        named = max(sure or changes, key=lambda name: len(outcomes[name].effects))
        cause = _cause(named, new.get(named))
        return Decision(
            "update", bool(sure), _merge_effects(*in_place), cause, refusals=tuple(refusals)
        )
    named, outcome = (decisive or replacing)[0], kind.replacement(old, new)
    if outcome.refusal and decisive:
        refusals.append((named, outcome.refusal))
    # An uncertain replacement may turn out to be an update, so it authorises both.
    effects = _merge_effects(loss, outcome.effects, *([] if decisive else in_place))
    cause = _cause(named, new.get(named))
    return Decision("replace", bool(decisive), effects, cause, refusals=tuple(refusals))


def _record_only_diff(wanted: DesiredState, record: Record) -> tuple[Diff, ...]:
    before = {_METADATA: record.metadata, _POLICY: record.deletion_policy}
    after = {_METADATA: wanted.metadata, _POLICY: wanted.deletion_policy}
    if before == after:
        return ()
    return masked_diff(
        before, after, [n for n in before if compare(reveal(before[n]), reveal(after[n]))]
    )


def _cause(name: str, value: Value) -> Cause:
    unknowns = sorted(unknowns_in(value), key=lambda unknown: not unknown.fresh)
    origin = unknowns[0].origin if unknowns else None
    return Cause("resource", origin) if origin else Cause("property", name)


def _merge_effects(*groups: Iterable[Effect]) -> tuple[Effect, ...]:
    present = {effect for group in groups for effect in group}
    return tuple(effect for effect in _EFFECTS if effect in present)


def masked_diff(before: Properties, after: Properties, names: Iterable[str]) -> tuple[Diff, ...]:
    entries = []
    for name in names:
        old, new = before.get(name), after.get(name)
        # What is secret on one side may be hiding, unmarked, on the other.
        if old is not None and new is not None and has_secret(old) != has_secret(new):
            old, new = (old, conceal(new)) if has_secret(old) else (conceal(old), new)
        entries.append(Diff(name, mask(old), mask(new)))
    return tuple(entries)
