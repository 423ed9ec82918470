"""Compares one of Heat's stacks with the cloud. It only reads: Heat's own check is not used.

That would mark resources as failed, and Heat's next update would then replace them.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime

from ...clouds import Cloud
from ...clouds.openstack.heat_api import HeatStackRef
from ...model.changes import Diff
from ...model.drift import Additions, describe_drift
from ...model.errors import StackviewError
from ...model.plan_inputs import Observation
from ...model.records import Record
from ...model.values import Scrubber, Value, conceal, has_secret, has_unknown, mask, reveal
from ...model.views import HEAT_PREFIX, Event, Failure, Resource, Stack
from ...resources.contract import ResourceType
from ...resources.property_values import map_entries
from ...resources.registry import TypeRegistry
from ...resources.step import Existing
from ...running.context import describe_error
from ...services.nova import server_ports
from .operation import HeatOperation
from .records import ReconstructedRecords
from .session import HeatSession, as_refusal
from .stack_cache import ALL_LEVELS
from .types import HeatTypes
from .views import OPERATION

_READS_AT_ONCE = 8


@as_refusal()
def evaluate_stack(
    heat: HeatSession, ref: HeatStackRef, types: TypeRegistry, cloud: Cloud
) -> tuple[list[Record], Scrubber]:
    """Return a stack's records, with the properties that its templates give, and its secrets."""
    cache = heat.cache(ref)
    cache.depth = ALL_LEVELS
    snapshot = cache.read(heat.api, afresh=True)
    rebuilt = ReconstructedRecords(snapshot, heat.api, HeatTypes(types), cloud.zones, "")
    return list(rebuilt.records.values()), deepcopy(snapshot.scrubber)


def with_findings(stack: Stack, findings: Mapping[str, Value] | None) -> Stack:
    """Return a stack with what its last check found of each resource that it still has."""
    if not findings:
        return stack
    resources = {path: _with_finding(r, findings.get(path)) for path, r in stack.resources.items()}
    return replace(stack, resources=resources, drifted=True)


def _with_finding(resource: Resource, found: Value) -> Resource:
    if not found:
        return resource
    drift = tuple(Diff(*entry) for entry in found["drift"])
    return replace(resource, drift=drift, additions=(*found["additions"],), damage=found["damage"])


def _observe(record: Record, own_type: ResourceType, cloud: Cloud) -> Observation:
    """Read a resource's object, and compare the properties whose values Heat has told."""
    given, schema = reveal(record.properties), own_type.schema.properties
    known = {name: value for name, value in given.items() if not has_unknown(value)}
    defaults = {name: schema[name].default for name in given.keys() & schema.keys()}
    stand_ins = {name: value for name, value in defaults.items() if value is not None}
    existing = Existing(
        stack="",
        path=record.path,
        token=record.token,
        id=record.id,
        properties=stand_ins | known,
        data={},
        cloud=cloud,
    )
    seen = own_type.observe(existing)
    differences = {name: now for name, now in seen.properties.items() if name in known}
    if record.type == "OS::Nova::Server" and seen.health == "sound" and known.get("networks"):
        entries, attached = (
            list(map_entries(known["networks"])),
            server_ports.attached_ids(existing),
        )
        named = [cloud.lookup("port", entry["port"]) for entry in entries if entry.get("port")]
        has_fewer = len(attached) < len(entries) and not server_ports.automatic_networks(known)
        if has_fewer or any(not port or port["id"] not in attached for port in named):
            differences["networks"] = [{"port": id} for id in attached]
    return replace(seen, properties=differences)


class HeatCheck(HeatOperation):
    """A check of one of Heat's stacks, which this process carries out. Heat sees no operation."""

    runner, detached = "", False

    def __init__(
        self,
        name: str,
        types: TypeRegistry,
        cloud: Cloud,
        read: Callable[[], tuple[list[Record], Scrubber]],
        find_additions: Callable[[list[Record]], Mapping[str, Additions]],
        save: Callable[[dict[str, Value]], None],
    ) -> None:
        """`read` gives the stack's records and its secrets, and `save` stores the findings."""
        self.stack, self.number = HEAT_PREFIX + name, OPERATION
        self.status, self.failure, self.warnings = None, None, []
        self._name, self._types, self._cloud = name, types, cloud
        self._read, self._find_additions, self._save = read, find_additions, save
        self._events: list[Event] = []
        self._changed, self._cancelled = threading.Condition(), threading.Event()
        self._scrubber = Scrubber()
        self._threads = [threading.Thread(target=self._run, daemon=True)]
        self._threads[0].start()

    def cancel(self, rollback: bool | None = None) -> None:
        self._cancelled.set()

    def _tell(self, path: str | None, status: str, reason: str = "") -> None:
        with self._changed:
            seq, now = len(self._events) + 1, datetime.now(UTC)
            self._events.append(Event(seq, now, self._name, OPERATION, path, status, reason))
            if path is None and status != "CHECK_IN_PROGRESS":
                self.status = status
            self._changed.notify_all()

    def _run(self) -> None:
        self._tell(None, "CHECK_IN_PROGRESS")
        try:
            failures = list(self._check_all())
        except Exception as error:
            failures = [Failure(None, self._scrubber.scrub(describe_error(error)))]
        if not failures:
            self._tell(None, "CHECK_COMPLETE")
            return
        path, more = failures[0].resource, len(failures) - 1
        self.failure = Failure(path, failures[0].reason + f" (and {more} more)" * bool(more))
        self._tell(None, "CHECK_FAILED", f"{path}: " * bool(path) + self.failure.reason)

    def _check_all(self) -> Iterator[Failure]:
        everything, self._scrubber = self._read()
        self._scrubber.learn([record.properties for record in everything])
        records = [r for r in everything if r.built and not (r.container or r.step_failed)]
        additions, findings, is_complete = self._find_additions(records), {}, True
        with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            for record, error in zip(records, pool.map(self._compare, records), strict=True):
                if self._cancelled.is_set():
                    raise StackviewError("cancelled")
                added = additions.get(record.path, Additions())
                record.additions = [self._scrubber.scrub(text) for text in added.found]
                if text := describe_drift(record):
                    keys = ("drift", "additions", "damage")
                    findings[record.path] = {key: getattr(record, key) for key in keys}
                if doubt := error or added.doubt:
                    is_complete = False
                    text = text or self._scrubber.scrub(f"it could not be read: {doubt}")
                self._tell(record.path, "CHECK_FAILED" if text else "CHECK_COMPLETE", text)
                if text:
                    yield Failure(record.path, text)
        if findings or is_complete:  # Otherwise the earlier findings may still hold.
            self._save(findings)

    def _compare(self, record: Record) -> str:
        """Note in a record how its object differs. Return why it could not be read, if so."""
        own_type, path = self._types.implemented(record.type), record.path
        if self._cancelled.is_set() or (own_type and not own_type.kind):
            return ""
        if own_type is None:
            if not record.type.startswith(("OS::Heat::", "AWS::CloudFormation::")):
                self.warnings.append(f"{path} is not compared: stackview cannot read its type")
            return ""
        try:
            if record.external:
                there = own_type.find_external(self._cloud, str(record.id))
                record.damage = "" if there else "it is gone from the cloud"
                return ""
            if own_type.is_link and has_unknown(record.properties):
                raise LookupError
            seen = _observe(record, own_type, self._cloud)
        except StackviewError as error:
            # The cloud may quote the value of a hidden parameter, which Heat does not tell.
            status = getattr(error, "status", None)
            return f"HTTP {status}" if status and has_unknown(record.properties) else str(error)
        except (AttributeError, LookupError, TypeError, ValueError):
            self.warnings.append(f"{path} is not compared: Heat does not tell all its properties")
            return ""
        if seen.health == "absent" and own_type.kind == "keypair":
            self.warnings.append(f"{path} is gone, or is the key pair of another user")
        elif seen.health != "sound":
            record.damage = self._scrubber.scrub(seen.reason or f"it is {seen.health}")
        elif hidden := ", ".join(_hidden_properties(own_type, record)):
            self.warnings.append(
                f"{path}: Heat does not tell its {hidden}, so that is not compared"
            )
        for name, actual in seen.properties.items():
            written = record.properties[name]
            marked = conceal(actual) if has_secret(written) else self._scrubber.mark(actual)
            record.drift.append([name, mask(written), mask(marked)])
        return ""


def _hidden_properties(own_type: ResourceType, record: Record) -> Iterator[str]:
    """Yield the properties that would be compared, if their values were known."""
    for name, value in record.properties.items():
        spec = own_type.schema.properties.get(name)
        is_compared = own_type.is_observable(name) or name in ("rules", "networks")
        if spec and spec.update_allowed and is_compared and has_unknown(value):
            yield name
