"""Converting Heat's answers into the values that screens and commands show."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime

from ...clouds.openstack.heat_api import HeatItem, HeatStackRef, linked_stack, stack_ref
from ...model.errors import Location
from ...model.records import NOT_STARTED, child_path, parent_path
from ...model.values import MASK, Scrubber, Value, mask
from ...model.views import Failure, Resource, Revision, Stack, StackSummary
from .secret_flow import HeatDocuments

# Heat numbers no operations, so the latest is always this one.
OPERATION = 1


@dataclass(slots=True)
class HeatResourceRow:
    """One resource as Heat lists it, with the stack that holds it and its own nested stack."""

    item: HeatItem
    stack: HeatStackRef
    nested: HeatStackRef | None
    requires: list[str] = field(default_factory=list)
    # The resources that it replaces, while Heat still has them.
    older: list[HeatItem] = field(default_factory=list)

    @property
    def status(self) -> str:
        return str(self.item["resource_status"])

    @property
    def id(self) -> str | None:
        return self.item.get("physical_resource_id") or None


def parse_time(text: str | None) -> datetime:
    when = datetime.fromisoformat(text) if text else datetime.fromtimestamp(0, UTC)
    return when if when.tzinfo else when.replace(tzinfo=UTC)


def is_running(stack: HeatItem) -> bool:
    return str(stack["stack_status"]).endswith("_IN_PROGRESS")


def update_failed(stack: HeatItem) -> bool:
    return stack["stack_status"] in ("UPDATE_FAILED", "ROLLBACK_FAILED")


def started_at(stack: HeatItem) -> datetime:
    return parse_time(stack.get("updated_time") or stack.get("creation_time"))


def clean_reason(text: str | None) -> str:
    """Return a status reason, or "" for Heat's placeholder that says nothing."""
    return "" if text in (None, "state changed") else str(text)


def rows_by_path(root: HeatStackRef, items: Iterable[HeatItem]) -> dict[str, HeatResourceRow]:
    """Return Heat's resources by path, each after its container."""
    by_stack: dict[str, dict[str, HeatResourceRow]] = {}
    for item in sorted(items, key=lambda item: item.get("creation_time") or ""):
        row = HeatResourceRow(
            item, linked_stack(item, "stack") or root, linked_stack(item, "nested")
        )
        siblings = by_stack.setdefault(row.stack.id, {})
        if earlier := siblings.get(item["resource_name"]):
            row.older = [*earlier.older, earlier.item]
        siblings[item["resource_name"]] = row
    rows: dict[str, HeatResourceRow] = {}

    def add(id: str, outer: str) -> None:
        siblings = by_stack.pop(id, {})
        for name in sorted(siblings, key=lambda name: (name.isdigit() and len(name), name)):
            row = rows[path := child_path(outer, name)] = siblings[name]
            for other in row.item.get("required_by") or ():
                if other in siblings:
                    siblings[other].requires.append(path)
            if row.nested:
                add(row.nested.id, path)

    add(root.id, "")
    return rows


def summarize_stack(stack: HeatItem, cloud: str) -> StackSummary:
    status, reason = stack["stack_status"], clean_reason(stack.get("stack_status_reason"))
    failed = status.endswith("_FAILED") or status == "ROLLBACK_COMPLETE"
    failure = Failure(None, reason or status) if failed else None
    action, user = status.partition("_")[0].lower(), stack.get("stack_owner") or "Heat"
    started, running = started_at(stack), is_running(stack)
    latest = Revision(OPERATION, action, status, user, started, None, 0, 0, running, failure, False)
    created = parse_time(stack.get("creation_time"))
    ref = stack_ref(stack)
    return StackSummary(
        ref.name, ref.id, status, reason, False, failure, cloud, created, latest, in_heat=True
    )


def _root_cause(rows: Mapping[str, HeatResourceRow]) -> Failure | None:
    """Return the first resource that failed by itself, not through a member or a cancel."""
    failed = {path: row for path, row in rows.items() if row.status.endswith("_FAILED")}
    holders = set(map(parent_path, failed))

    def order(path: str) -> tuple[bool, str]:
        item = failed[path].item
        cancelled = re.search("aborted|cancelled", item.get("resource_status_reason") or "")
        return bool(cancelled), item.get("updated_time") or ""

    path = min((path for path in failed if path not in holders), key=order, default=None)
    return (
        Failure(path, clean_reason(failed[path].item["resource_status_reason"])) if path else None
    )


def _is_done(row: HeatResourceRow, stack: HeatItem) -> bool:
    action = stack["stack_status"].partition("_")[0]
    if action in ("DELETE", "CHECK", "SUSPEND", "RESUME"):
        return row.status == f"{action}_COMPLETE"
    return row.status.endswith("_COMPLETE") and row.status != NOT_STARTED


@dataclass(frozen=True, slots=True, eq=False)
class HeatSnapshot:
    """One of Heat's stacks as it was read at one moment, down to `depth` levels of nesting."""

    stack: HeatItem = field(repr=False)
    rows: dict[str, HeatResourceRow]
    depth: int
    documents: HeatDocuments
    # These come from the stack's events: why it was rolled back, and when its operation ended.
    last_failure: Failure | None = None
    ended: datetime | None = None
    scrubber: Scrubber = field(default_factory=Scrubber, repr=False)

    def masked(self, value: Value, secret: bool, reveal: bool) -> Value:
        """Return a value with its secrets masked, unless `reveal`.

        `secret` says that the templates make the value from a secret, so all of it is masked.
        """
        return value if reveal else MASK if secret else mask(self.scrubber.mark(value))

    def _resource(self, path: str, row: HeatResourceRow) -> Resource:
        due = is_running(self.stack) and row.status == NOT_STARTED
        running = row.status.endswith("_IN_PROGRESS")
        unread = row.nested and path.count("/") >= self.depth
        id, older = row.id, [*filter(None, (i.get("physical_resource_id") for i in row.older))]
        flow = self.documents.secret_flow.scope_at(path)
        if id and flow and flow.has_secret_id(row.item["resource_name"]):
            id, older = MASK, [MASK] * len(older)
        return Resource(
            path,
            row.item["resource_type"],
            row.status,
            id,
            clean_reason(row.item.get("resource_status_reason")),
            tuple(row.requires),
            container=row.nested is not None,
            summary="▸ select it to read its members" if unread else "",
            pending="create" if due else None,
            hook=None,
            started=parse_time(row.item.get("updated_time")) if running else None,
            finished=None,
            protected=False,
            location=Location(),
            predecessors=tuple(older),
            drift=(),
        )

    def view(self, cloud: str, reveal: bool = False) -> Stack:
        stack, summary = self.stack, summarize_stack(self.stack, cloud)
        undone = self.last_failure if summary.status == "ROLLBACK_COMPLETE" else None
        failure = summary.failure and (_root_cause(self.rows) or undone or summary.failure)
        latest = replace(
            summary.latest,
            done=sum(_is_done(row, stack) for row in self.rows.values()),
            total=len(self.rows),
            failure=failure,
            finished=None if summary.latest.running else self.ended,
        )
        summary = replace(summary, failure=failure, latest=latest)
        secret, outputs = self.documents.secret_flow.is_secret_output, stack.get("outputs") or ()
        description = stack.get("description") or ""
        hidden = self.documents.secret_parameters("")
        return Stack(
            **{entry.name: getattr(summary, entry.name) for entry in fields(summary)},
            description="" if description == "No description" else description,
            template=None,
            parameters={
                name: MASK if name in hidden and not reveal else value
                for name, value in (stack.get("parameters") or {}).items()
                if not name.startswith(("OS::", "AWS::"))
            },
            outputs={
                o["output_key"]: self.masked(o["output_value"], secret(o["output_key"]), reveal)
                for o in outputs
                if "output_value" in o and not o.get("output_error")
            },
            output_errors={
                o["output_key"]: self.scrubber.scrub(o["output_error"])
                for o in outputs
                if o.get("output_error")
            },
            resources={path: self._resource(path, row) for path, row in self.rows.items()},
        )
