"""Decides what one resource needs: to be created, updated, replaced or kept.

The preview calls `decide`, and the runner calls it again just before each step.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum

from ..model.changes import Action, Cause, Diff, Effect
from ..model.errors import join_names
from ..model.plan_inputs import Observation
from ..model.records import Record
from ..model.sites import HOME, Site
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
from .imported_values import RECORDED_ONLY, filled_in

_EFFECTS: tuple[Effect, ...] = ("data-loss", "downtime", "reboot", "address-change")
# The names, in a diff, of `metadata` and `deletion_policy`. These change only the record, and not
# the cloud.
_METADATA, _POLICY = "resource.metadata", "deletion_policy"


class Comparison(IntEnum):
    """The result of comparing two values that may hold unknowns. Only `SAME` is false."""

    SAME = 0
    UNSURE = 1
    DIFFERENT = 2


def compare(before: Value, after: Value) -> Comparison:
    """Compare a recorded value with a new one. Both must have their secrets revealed.

    `before` holds unknowns only for a stack that Heat owns.
    """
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
        # In Python, True equals 1, and NaN differs from itself.
        equal = before == after or (before != before and after != after)
        same = equal and isinstance(before, bool) == isinstance(after, bool)
        return Comparison.SAME if same else Comparison.DIFFERENT
    return max(parts, default=Comparison.SAME)


def _compare_key(before: Properties, after: Properties, key: str) -> Comparison:
    """Compare the values of one key in two maps, either of which may lack it."""
    if key in before and key in after:
        return compare(before[key], after[key])
    if isinstance(before.get(key), Unknown):
        return Comparison.UNSURE
    unknown = isinstance(after.get(key), Unknown)
    return compare(None, after[key]) if unknown else Comparison.DIFFERENT


@dataclass(frozen=True, slots=True)
class DesiredState:
    """What the template asks of one resource. Secrets in its values are marked."""

    type: str
    kind: ResourceType
    properties: Properties
    metadata: Value = None
    deletion_policy: str = "Delete"
    external_id: str | None = None
    # Why it must be replaced even if nothing changed: it is restarted, or its container is
    # replaced.
    forced: Cause | None = None
    # A rollback undoes in place whatever was done in place.
    is_rollback: bool = False
    site: Site = HOME


@dataclass(frozen=True, slots=True)
class Decision:
    """What one resource needs, and why. The first five fields are those of its `Change`."""

    action: Action
    certain: bool = True
    effects: tuple[Effect, ...] = ()
    cause: Cause | None = None
    diff: tuple[Diff, ...] = ()
    # For an update: the names of the properties to change, and the current values of all of them.
    changed: frozenset[str] = frozenset()
    before: Properties = field(default_factory=dict, repr=False)
    # For a create: whether to continue an earlier attempt that was cut short.
    resume: bool = False
    # Why the change cannot be made: pairs of a property's name, if there is one, and a reason.
    refusals: tuple[tuple[str | None, str], ...] = ()
    # The operator's word for the update, such as "rebuild".
    note: str = ""


def deletion_effects(
    record: Record, kind: ResourceType | None, observed: Observation | None
) -> tuple[Effect, ...]:
    """Return the effects of deleting a recorded resource: `data-loss`, `downtime` or none."""
    gone = observed is not None and observed.health == "absent"
    never_worked = not record.built and (observed is None or observed.health != "sound")
    spared = record.external or record.deletion_policy != "Delete"
    if gone or never_worked or spared or kind is None:
        return ()
    if kind.deletion_is_downtime:
        return ("downtime",)
    return ("data-loss",) if kind.keeps_data(reveal(record.properties)) else ()


def decide(
    desired: DesiredState,
    record: Record | None,
    recorded_kind: ResourceType | None,
    observed: Observation | None,
    id_of: Callable[[str, str], Value],
) -> Decision:
    """Compare what the template asks of a resource with its record, and return what to do.

    `record` is None for a new resource. `recorded_kind` is the record's type, which may differ from
    the desired one. `observed` is the cloud's state of the resource, if that was read. `id_of(kind,
    name)` is called only to tell whether two names mean the same object. Nothing is changed.
    """
    if record is None or record.is_placeholder:
        return Decision("create", diff=masked_diff({}, desired.properties, desired.properties))
    if record.site.place != desired.site.place:
        # The two never meet, so the type's rules for a replacement do not apply.
        cause = desired.forced or Cause("state", "in another region or cloud")
        old, new = reveal(record.properties), reveal(desired.properties)
        changes = _changed_properties(desired.kind, old, new, lambda _, name: name)
        diff = masked_diff(record.properties, desired.properties, changes)
        return Decision(
            "replace", True, deletion_effects(record, recorded_kind, observed), cause, diff
        )
    if record.built and (record.external or desired.external_id is not None):
        external = record.external and record.data["external_id"] == desired.external_id
        same = external and record.type == desired.type
        refusal = (None, "external_id cannot be added, changed or removed on an existing resource")
        return Decision("keep", refusals=() if same else (refusal,))

    loss = deletion_effects(record, recorded_kind, observed)
    state = Cause("state", record.status)
    if not record.built:
        return _decide_after_failed_create(desired, record, observed, loss)
    if record.type != desired.type:
        changed_type = Diff("type", record.label, MASK if record.label == MASK else desired.type)
        return Decision("replace", True, loss, Cause("property", "type"), (changed_type,))

    before = _current_properties(desired, record, observed)
    old, new = reveal(before), reveal(desired.properties)
    changes = _changed_properties(desired.kind, old, new, id_of)
    diff = masked_diff(before, desired.properties, changes)
    broken = record.unhealthy or (observed is not None and observed.health != "sound")
    gone = observed is not None and observed.health == "absent"
    if record.released and not desired.is_rollback and desired.kind.has_lost_its_id(record.data):
        broken = gone = True
    forced = desired.forced or (state if broken else None)
    if forced and not (desired.is_rollback and not gone):
        outcome = Consequence(True) if gone else desired.kind.replacement(old, new)
        refusals = ((None, outcome.refusal),) if outcome.refusal else ()
        effects = merge_effects(loss, outcome.effects)
        return Decision("replace", True, effects, forced, diff, refusals=refusals)

    decision = Decision("keep")
    recorded_only = filled_in(desired.kind, record.data, old, new, changes, id_of)
    note = f"{join_names(recorded_only)}: {RECORDED_ONLY}" if recorded_only else ""
    for name in recorded_only:
        certain = changes.pop(name) == Comparison.DIFFERENT
        decision = Decision("update", certain, cause=_cause(name, new.get(name)), note=note)
        old = {n: v for n, v in old.items() if n != name} | {n: new[n] for n in new if n == name}
    if changes:
        decision = _decide_from_changes(desired, old, new, changes, loss)
        if note and decision.action == "update":
            decision = replace(decision, note=decision.note or note)
    if not desired.kind.schema.inert:
        diff += _record_only_diff(desired, record)
    unfinished = record.released or record.step_failed
    if decision.action == "keep" and diff:
        certain = any(entry.property == _POLICY for entry in diff) or (
            compare(reveal(record.metadata), reveal(desired.metadata)) == Comparison.DIFFERENT
        )
        decision = Decision("update", certain, cause=_cause(diff[0].property, desired.metadata))
    if unfinished and decision.action != "replace":
        decision = replace(decision, action="update", certain=True, cause=decision.cause or state)
    return replace(decision, diff=diff, changed=frozenset(changes), before=old)


def _decide_after_failed_create(
    desired: DesiredState, record: Record, observed: Observation | None, loss: tuple[Effect, ...]
) -> Decision:
    """Decide whether to resume, repeat or replace a creation that never completed."""
    state = Cause("state", record.status)
    health = observed.health if observed else "absent"
    old, new = reveal(record.properties), reveal(desired.properties)
    same = record.type == desired.type and not compare(old, new)
    resumable = record.cut_short and health != "broken" and not (desired.forced or record.hollow)
    resume = same and resumable
    if resume or health == "absent":
        diff = masked_diff({}, desired.properties, desired.properties)
        return Decision("create", cause=state, diff=diff, resume=resume)
    changes = _changed_properties(desired.kind, old, new, lambda _, name: name)
    diff = masked_diff(record.properties, desired.properties, changes)
    return Decision("replace", True, loss, state, diff)


def _current_properties(
    desired: DesiredState, record: Record, observed: Observation | None
) -> Properties:
    """Return the properties that the object has now: the record's, corrected by the cloud's."""
    before = observed.corrected(record.properties) if observed else dict(record.properties)
    for name, value in (record.attempted or {}).items():
        # A failed update may have set this property. If the cloud cannot say, it must be set again.
        unsure = name not in record.properties or not desired.kind.is_observable(name)
        if unsure and not compare(reveal(before.get(name)), reveal(desired.properties.get(name))):
            before[name] = value
    return before


def _changed_properties(
    kind: ResourceType, old: Properties, new: Properties, id_of: Callable[[str, str], Value]
) -> dict[str, Comparison]:
    """Return each property that differs or may differ. A name equals the id of its object."""
    changes = {}
    for name in {**new, **old}:
        comparison = _compare_key(old, new, name)
        names_objects = comparison and any(p.split(".")[0] == name for p in reference_paths(kind))
        if names_objects and name in old and name in new:
            pair = (resolve_references(kind, {name: side[name]}, id_of) for side in (old, new))
            comparison = compare(*pair)
        if comparison:
            changes[name] = comparison
    return changes


def _decide_from_changes(
    desired: DesiredState,
    old: Properties,
    new: Properties,
    changes: dict[str, Comparison],
    loss: tuple[Effect, ...],
) -> Decision:
    """Choose an update or a replacement, by what the type says of each changed property.

    `loss` is the effect of deleting the old object, which only a replacement has.
    """
    kind = desired.kind
    outcomes = {name: kind.consequence(name, old, new) for name in changes}
    sure = [name for name in changes if changes[name] == Comparison.DIFFERENT]
    in_place = [o.effects for o in outcomes.values() if not (o.replace and o.certain)]
    refusals: list[tuple[str | None, str]] = []
    replacing = [] if desired.is_rollback else [name for name in changes if outcomes[name].replace]
    decisive = [name for name in replacing if name in sure and outcomes[name].certain]
    for name in sure:
        immutable = name in kind.schema.properties and kind.schema.properties[name].immutable
        if (refusal := outcomes[name].refusal) and (immutable or not decisive):
            refusals.append((name, refusal))
    if not replacing:
        # The property with the most effects is named as the cause.
        named = max(sure or changes, key=lambda name: len(outcomes[name].effects))
        effects, cause = merge_effects(*in_place), _cause(named, new.get(named))
        note = next((outcome.note for outcome in outcomes.values() if outcome.note), "")
        return Decision("update", bool(sure), effects, cause, refusals=tuple(refusals), note=note)
    named, outcome = (decisive or replacing)[0], kind.replacement(old, new)
    if outcome.refusal and decisive:
        refusals.append((named, outcome.refusal))
    # An uncertain replacement may turn out to be an update, so it authorises both.
    effects = merge_effects(loss, outcome.effects, *([] if decisive else in_place))
    cause = _cause(named, new.get(named))
    return Decision("replace", bool(decisive), effects, cause, refusals=tuple(refusals))


def _record_only_diff(desired: DesiredState, record: Record) -> tuple[Diff, ...]:
    """Return the changes of the resource's `metadata` and `deletion_policy`."""
    before = {_METADATA: record.metadata, _POLICY: record.deletion_policy}
    after = {_METADATA: desired.metadata, _POLICY: desired.deletion_policy}
    if before == after:
        return ()
    changed = [name for name in before if compare(reveal(before[name]), reveal(after[name]))]
    return masked_diff(before, after, changed)


def _cause(name: str, value: Value) -> Cause:
    """Return why the property `name` changes.

    That is the resource that an unknown part of its value comes from, or else the property itself.
    """
    unknowns = sorted(unknowns_in(value), key=lambda unknown: not unknown.fresh)
    origin = unknowns[0].origin if unknowns else None
    return Cause("resource", origin) if origin else Cause("property", name)


def merge_effects(*groups: Iterable[Effect]) -> tuple[Effect, ...]:
    """Return all these effects once each, with the most serious first."""
    present = {effect for group in groups for effect in group}
    return tuple(effect for effect in _EFFECTS if effect in present)


def masked_diff(before: Properties, after: Properties, names: Iterable[str]) -> tuple[Diff, ...]:
    """Return the old and the new value of each of `names`, with secrets masked."""
    entries = []
    for name in names:
        old, new = before.get(name), after.get(name)
        # If only one side is secret, the other may hold the same secret unmarked.
        if old is not None and new is not None and has_secret(old) != has_secret(new):
            old, new = (old, conceal(new)) if has_secret(old) else (conceal(old), new)
        entries.append(Diff(name, mask(old), mask(new)))
    return tuple(entries)
