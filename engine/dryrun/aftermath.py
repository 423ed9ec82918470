"""Compares a stack's resources before and after a dry run, to find drift and changed outputs."""

import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from ..model.changes import Diff
from ..model.errors import StackviewError
from ..model.plan import Plan
from ..model.plan_inputs import Observation
from ..model.records import Record
from ..model.values import MASK, Unknown, Value, has_unknown, leaves, mask, reveal
from ..planning.context import PriorState
from ..planning.decision import masked_diff
from ..planning.scopes import Node
from ..resources.contract import ResourceType
from .attribute_changes import AttributeTracer
from .findings import Findings
from .naming import Namer
from .run import DryRun

_Attributes = dict[str, dict[str, Value]]
_CHANGE_THE_TEMPLATE = "change the template so that the two agree, or take one of them out"


def outputs_are_stale(prior: PriorState) -> bool:
    """Say whether an operation has failed, and so changed objects without storing new outputs."""
    return any(record.step_failed for record in prior.records)


def reads_outputs(plan: Plan, prior: PriorState) -> bool:
    """Say whether the dry run must evaluate the stack's outputs."""
    return plan.action == "update" and (bool(prior.outputs) or outputs_are_stale(prior))


class Aftermath:
    """Reads the resources that a finished dry run may have affected, as `check` would.

    What was wrong before the run is not the plan's doing, so the copy is read in both states.
    """

    def __init__(
        self, run: DryRun, plan: Plan, prior: PriorState, nodes: Mapping[str, Node], namer: Namer
    ) -> None:
        self._run, self._plan, self._prior, self._nodes = run, plan, prior, nodes
        self._namer = namer
        self._earlier = {record.token: record for record in prior.records if record.built}

    def collect(self, start: int, found: Findings) -> None:
        """Add the findings. This rolls the copy back to the savepoint `start`."""
        affected = self._affected_records()
        wrong = {r: seen for r in affected if not r.external and (seen := self._differences(r))}
        readable = self._cloud_records() if outputs_are_stale(self._prior) else affected
        continued = [record for record in readable if record.token in self._earlier]
        with_outputs = continued if reads_outputs(self._plan, self._prior) else []
        after = self._attributes(with_outputs)
        tracer = AttributeTracer(self._run, self._plan, self._read)
        found.attribute_changes += tracer.trace(affected)
        if wrong or after:
            self._run.objects.roll_back(start)
            for record, seen in wrong.items():
                self._report_drift(record, seen, found)
            before = self._attributes(self._earlier[record.token] for record in with_outputs)
            found.outputs += self._changed_outputs(before, after)

    def _cloud_records(self) -> list[Record]:
        run = self._run
        return [
            record
            for record in run.writer.records.values()
            if record.built and record.retired_by is None and record.path not in run.placeholders
            if run.acts_on(record.type, record.site)
        ]

    def _affected_records(self) -> list[Record]:
        """Return the resources that took a step, or whose objects or their parts were written."""
        run, objects = self._run, self._run.objects
        written = {write.id for write in objects.writes}
        near, changed = written | objects.relinked, written - objects.made.keys()
        return [
            record
            for record in self._cloud_records()
            if record.path in run.stepped or record.id in near or _mentions(record, changed)
        ]

    def _type_of(self, record: Record) -> ResourceType:
        return self._run.types.implemented(record.type) or ResourceType()

    def _differences(self, record: Record) -> Observation | None:
        """Return how a resource differs from its record, or None if it does not."""
        with suppress(StackviewError):
            seen = self._type_of(record).observe(self._run.make_step(record))
            if seen.health != "sound" or seen.properties:
                return seen
        return None

    def _report_drift(self, record: Record, seen: Observation, found: Findings) -> None:
        earlier = self._earlier.get(record.token)
        was = (self._differences(earlier) if earlier else None) or Observation("sound")
        if was.health != "sound":
            return
        if seen.health != "sound":
            what = self._namer.explain(seen.reason or f"it is {seen.health}")
        elif names := sorted(seen.properties.keys() - was.properties.keys()):
            what = f"its {' and '.join(names)} would not be what the template says"
        else:
            return
        entry = record.path, f"another step of this plan would undo it: {what}"
        if self._run.objects.copies_real_cloud and not earlier:
            return  # The real service may well keep what the simulator does not.
        if not earlier and seen.health == "sound":
            found.warnings.append((record.path, f"after the apply, {what}"))
        elif self._run.objects.copies_real_cloud:
            found.obstacles.append(entry)  # The simulator may be wrong, so `--force` must work.
        elif record.path not in found.refused_deletions:
            found.refusals.append((record.path, f"{entry[1]}; {_CHANGE_THE_TEMPLATE}"))

    def _read(self, record: Record) -> dict[str, Value] | None:
        with suppress(StackviewError):
            return self._type_of(record).attributes(self._run.make_step(record))
        return None

    def _attributes(self, records: Iterable[Record]) -> _Attributes:
        return {r.path: found for r in records if (found := self._read(r)) is not None}

    def _changed_outputs(self, before: _Attributes, after: _Attributes) -> tuple[Diff, ...]:
        """Return the outputs that change although the plan does not say so, or not to what.

        Their new values are shown as unknown, since they may hold what the dry run made up.
        """
        known = before.keys() & after.keys() & self._nodes.keys()
        stale = outputs_are_stale(self._prior)
        paths = [path for path in known if stale or before[path] != after[path]]
        if not paths:
            return ()
        old, new = (self._outputs({p: side[p] for p in paths}) for side in (before, after))
        if stale:
            old = {name: reveal(self._prior.outputs.get(name)) for name in new}
        listed, recorded = {d.property: d.after for d in self._plan.outputs}, self._prior.outputs
        names = [
            name
            for name, value in new.items()
            if value != old[name] and (name not in listed or _contradicts(listed[name], value))
        ]
        return masked_diff(dict(recorded), dict.fromkeys(names, Unknown()), names)

    def _outputs(self, attributes: _Attributes) -> dict[str, Value]:
        """Evaluate the stack's outputs, with these attributes by path."""
        for path, given in attributes.items():
            self._nodes[path].attributes = self._nodes[path].attributes | given
        root = next(node.scope for node in self._nodes.values() if node.scope.owner is None)
        return dict(reveal(root.reevaluate_outputs()[0]))


def _contradicts(shown: Value, value: Value) -> bool:
    """Say whether a plan shows an output's whole new value, and that is not `value`."""
    text = json.dumps(shown)
    is_whole = MASK not in text and json.dumps(mask(Unknown())) not in text
    return is_whole and not has_unknown(value) and shown != value


def _mentions(record: Record, ids: Collection[str]) -> bool:
    values = leaves([record.properties, record.data]) if ids else ()
    return any(isinstance(value, str) and value in ids for value in values)
