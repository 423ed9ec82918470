"""The backend of a stack that the cloud's own Heat owns."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NoReturn

import yaml

from ...clouds.directory import CloudDirectory
from ...clouds.openstack.errors import ApiError
from ...clouds.openstack.heat_api import HeatItem, HeatStackRef
from ...language.masking import mask_template
from ...model.cloud_binding import CloudBinding
from ...model.definition import Definition
from ...model.drift import FindAdditions
from ...model.errors import Busy, NotFound, OutcomeUnknown, Refused, StalePlan, did_you_mean
from ...model.inputs import Inputs
from ...model.plan import Plan, check_applicable
from ...model.stack_kinds import HEAT_STACK
from ...model.values import Scrubber, Secret, Value
from ...model.views import HEAT_PREFIX, Event, Form, Graph, ResourceDetail, Revision, Stack
from ...planning.ambiguous_values import plan_with_ambiguity_check
from ...planning.declared import read_declared
from ...planning.graphs import topological_order
from ...planning.previews import other_stack_finder
from ...sources import Sources
from ...store import Store
from ...store.heat_secrets import RememberedSecrets
from ..contract import CloudResource, StackBackend, StackVersion
from .check import HeatCheck, evaluate_stack, with_findings
from .definitions import to_definition
from .lenient_cloud import LenientCloud
from .operation import HeatOperation, follow_events
from .previews import HeatPlanner, stack_digest
from .secret_flow import HeatDocuments, get_entry, get_section
from .session import HeatSession, as_refusal
from .stack_cache import ALL_LEVELS
from .stack_secrets import read_secrets, resolved_type
from .types import HeatTypes
from .views import HeatSnapshot, is_running


class HeatBackend(StackBackend[Inputs]):
    """Reads a stack through Heat's API, previews with stackview's planner, and lets Heat apply."""

    def __init__(
        self,
        name: str,
        id: str,
        heat: HeatSession,
        store: Store,
        sources: Sources,
        clouds: CloudDirectory,
    ) -> None:
        self._name, self._ref, self._heat = name, HeatStackRef(name, id), heat
        self._store, self._sources, self._clouds = store, sources, clouds
        self._cache, self._cloud_name = heat.cache(self._ref), heat.connection.name

    def refuse(self, command: str) -> NoReturn:
        raise Refused(f"'{self._name}' is Heat's, and {command} is only for stackview's own stacks")

    # Reading

    @as_refusal()
    def _read(self, *, nested: bool = False, afresh: bool = False) -> HeatSnapshot:
        """Read the stack from Heat.

        With `nested`, read all its nested stacks too. With `afresh`, read again what is cached.
        """
        if nested:
            self._cache.depth = ALL_LEVELS
        return self._cache.read(self._heat.api, afresh=afresh)

    def _cached(self) -> HeatSnapshot:
        """Return the stack as it was last read, or read it for the first time."""
        return self._cache.latest or self._read()

    def show(self, reveal: bool, wait: bool) -> Stack:
        if wait:
            return self._view(self._read(nested=True), reveal)
        stack = self._heat.watch(self._cache).view(self._cloud_name)
        return with_findings(stack, self._heat.findings.get(stack.id))

    def _view(self, snapshot: HeatSnapshot, reveal: bool = False) -> Stack:
        """Return the stack with what its last check found."""
        findings = self._heat.drift.load().get(self._ref.id)
        return with_findings(snapshot.view(self._cloud_name, reveal), findings)

    def _find(self, resource: str) -> tuple[HeatSnapshot, str]:
        """Return a snapshot that has the resource, and its path. Raises `NotFound`."""
        snapshot = self._cached()
        if resource not in snapshot.rows:
            snapshot = self._read(nested=True)
        rows = snapshot.rows
        path = resource if resource in rows else {r.id: p for p, r in rows.items()}.get(resource)
        if path is None:
            hint = did_you_mean(resource, rows)
            raise NotFound(f"stack '{self._name}' has no resource '{resource}'{hint}")
        return snapshot, path

    def describe(self, resource: str, reveal: bool) -> ResourceDetail:
        """Return a resource with its properties as the template writes them, unresolved.

        If it is a nested stack, the background poll reads its members next.
        """
        snapshot, path = self._find(resource)
        row, name = snapshot.rows[path], path.rpartition("/")[2]
        if row.nested and self._cache.depth <= path.count("/"):
            self._cache.depth = path.count("/") + 1
            self._heat.request_read()
        with as_refusal():
            attributes = {} if row.nested else self._heat.quick_api.attributes(row.stack, name, [])
        flow = snapshot.documents.secret_flow.scope_at(path)
        written = flow.definition(name) if flow else None
        return ResourceDetail(
            self._view(snapshot).resources[path],
            get_section(written, "properties"),
            {
                key: snapshot.masked(value, not flow or flow.is_secret_attribute(name, key), reveal)
                for key, value in attributes.items()
                if value is not None and key != "show"
            },
            str(get_entry(written, "deletion_policy") or "Delete").title(),
            {},
        )

    def events(
        self, after: int, operation: int | None, last: int | None, wait: bool
    ) -> list[Event]:
        if wait:
            self._read()
        return self._cache.events[after:][-last if last else 0 :]

    def follow(self, after: int, operation: int | None) -> Iterator[Event]:
        with as_refusal():
            yield from follow_events(self._cache, self._heat.quick_api, after)

    def history(self) -> list[Revision]:
        return [self._cached().view(self._cloud_name).latest]

    def _documents(self, revision: int | None) -> HeatDocuments:
        if revision is not None:
            raise Refused(f"'{self._name}' is Heat's, and Heat keeps no earlier templates")
        return self._read().documents

    def version(self, revision: int | None) -> StackVersion:
        name, definition = self._name, to_definition(self._documents(revision))
        label = HEAT_PREFIX + name
        return StackVersion(label, name, self._ref.id, HEAT_STACK, definition, self.secrets())

    @as_refusal()
    def secrets(self) -> Value:
        return read_secrets(self._read(nested=True), self._heat.api)

    def cloud_resource(self, resource: str) -> CloudResource:
        snapshot, path = self._find(resource)

        def properties() -> dict[str, Value]:
            definition, types = to_definition(snapshot.documents), HeatTypes(self._sources.types())
            found = read_declared(definition, types, self._name, self._ref.id).resources.get(path)
            return found.properties if found else {}

        cloud, id = self._clouds.get(self._clouds.current_binding()), snapshot.rows[path].id
        return CloudResource(path, resolved_type(snapshot, path), id, cloud, properties, True)

    def template(self, revision: int | None, reveal: bool) -> str:
        """Return the template as YAML. Heat stores it as data, so its comments are lost."""
        documents = self._documents(revision)
        text = yaml.safe_dump(documents.template, sort_keys=False, allow_unicode=True, width=100)
        return text if reveal else mask_template(text, documents.secret_parameters(""))

    def graph(self) -> Graph:
        """Return the graph that Heat reports, with all of its implicit edges."""
        rows = {path: row for path, row in self._read().rows.items() if "/" not in path}
        order = topological_order({path: row.requires for path, row in rows.items()})
        return Graph(
            {path: rows[path].item["resource_type"] for path in [*order, *rows]},
            [(path, needed) for path, row in rows.items() for needed in row.requires],
        )

    # Previews

    def _cloud(self) -> LenientCloud:
        cloud = self._clouds.get(self._clouds.current_binding())
        return LenientCloud(cloud, not self._heat.connection.may_have_service("compute"))

    def load(self, inputs: Inputs) -> Definition:
        base = to_definition(self._cached().documents) if inputs.existing else None
        return self._sources.load(inputs, base)

    def form(self, inputs: Inputs) -> Form:
        return self._sources.form(self.load(inputs), self._cloud())

    def _read_with_digest(self) -> tuple[HeatSnapshot, str]:
        snapshot = self._read(nested=True, afresh=True)
        return snapshot, stack_digest(snapshot, self._cache.newest_event)

    def _planner(self) -> HeatPlanner:
        snapshot, digest = self._read_with_digest()
        if snapshot.stack["stack_status"] == "DELETE_COMPLETE":
            raise NotFound(f"Heat has deleted the stack '{self._name}'")
        types = HeatTypes(self._sources.types())
        find_owner = other_stack_finder(self._store, self._ref.id)
        planner = HeatPlanner(snapshot, digest, self._heat.api, types, self._cloud(), find_owner)
        self._cache.prior_states = planner.prior_states
        return planner

    @as_refusal()
    def _plan_update(self, edit: Callable[[Definition], Definition], existing: bool) -> Plan:
        """Pass Heat's current definition through `edit`, and plan an update to the result.

        With `existing`, Heat keeps the values that are not sent.
        """
        planner = self._planner()
        current = to_definition(planner.snapshot.documents)
        update = partial(planner.update, existing=existing)
        return plan_with_ambiguity_check(update, edit(current), planner.types, [current])

    def preview(self, inputs: Inputs, only: str | None, refresh: bool) -> Plan:
        if only == "create":
            raise Refused(f"stack '{self._name}' already exists, in the cloud's Heat")
        if refresh or inputs.rehearse:
            self.refuse("--refresh" if refresh else "--rehearse")
        load, existing = self._sources.load, inputs.existing
        return self._plan_update(
            lambda old: load(inputs, old if existing else None, [old]), existing
        )

    def preview_reapply(self) -> Plan:
        return self.preview(Inputs(existing=True), None, False)

    @as_refusal()
    def preview_delete(self) -> Plan:
        return self._planner().delete()

    def preview_retry(self) -> Plan:
        stack = self._read().stack
        status = stack["stack_status"]
        if status == "DELETE_FAILED":
            return self.preview_delete()
        if status not in ("CREATE_FAILED", "UPDATE_FAILED", "ROLLBACK_FAILED", "CHECK_FAILED"):
            raise Refused(f"Heat's stack '{self._name}' is {status}: there is nothing to retry")
        plan = self._plan_update(lambda current: current, True)
        rollback = status != "CHECK_FAILED" and not stack["disable_rollback"]
        return replace(plan, inputs=replace(plan.inputs, rollback_by_default=rollback))

    @as_refusal()
    def dry_run(self, plan: Plan) -> Plan:
        request, cloud, types = plan.inputs.heat, self._cloud(), HeatTypes(self._sources.types())
        assert request
        from .dry_run import with_verdict

        if not (prior := self._cache.prior_states.get(request)):
            planner = self._planner()
            if planner.digest != request.stamp:
                raise self._stale_plan_error()
            prior = planner.reconstruct(plan.inputs.definition)[0]
        return with_verdict(plan, prior, types, cloud, self._store)

    def _stale_plan_error(self) -> StalePlan:
        return StalePlan(f"Heat's stack '{self._name}' has changed since the preview")

    # Operations

    def apply(
        self, plan: Plan, force: bool, rollback: bool, timeout: float | None, concurrency: int
    ) -> HeatOperation:
        request, heat = plan.inputs.heat, self._heat
        assert request
        made_on = CloudBinding.parse(plan.inputs.cloud)
        with as_refusal():
            if made_on.name != self._cloud_name or made_on.describe_mismatch(
                heat.connection.binding
            ):
                raise Refused(f"the plan is for the cloud {made_on.label}, at {made_on.endpoint}")
        try:
            digest = self._read_with_digest()[1]
        except NotFound:
            digest = ""
        if digest != request.stamp:
            raise self._stale_plan_error()
        check_applicable(plan, force)
        if body := json.loads(request.body):
            body = {key: value for key, value in body.items() if value is not None}
            body["disable_rollback"] = not rollback
            if timeout is not None:  # Otherwise the stack keeps its own timeout.
                body["timeout_mins"] = max(round(timeout), 1)
        after, secrets = len(self._cache.events), self._remember_secrets(body)
        try:
            heat.api.change(self._ref, request.method, body)
        except ApiError as error:
            # Heat may quote a value that it turns down.
            message = Scrubber([Secret(list(secrets))]).scrub(str(error))
            if error.without_effect:
                raise Refused(message) from None
            raise OutcomeUnknown(f"{message}; Heat may be carrying it out all the same") from None
        heat.request_read()
        return HeatOperation(self._cache, heat.quick_api, after, self.cancel)

    def check(self, find_additions: FindAdditions) -> HeatCheck:
        heat, ref, types = self._heat, self._ref, self._sources.types()
        if not heat.connection.may_have_service("compute"):
            raise Refused("only Heat's address is known, so the stack's objects cannot be read")
        if is_running(stack := self._read().stack):
            raise Busy(f"Heat's stack '{self._name}' is {stack['stack_status']}")
        cloud = self._clouds.get(self._clouds.current_binding())
        read = partial(evaluate_stack, heat, ref, types, cloud)
        find = partial(find_additions, cloud.name, HEAT_PREFIX + ref.name)
        return HeatCheck(ref.name, types, cloud, read, find, partial(heat.save_findings, ref.id))

    def _remember_secrets(self, body: HeatItem | None) -> frozenset[str]:
        """Store the secrets of an update before it is sent. Return all the stack's secrets."""
        old = self._cached().documents
        if not body:
            return old.secret_values
        new = HeatDocuments(body["template"], body["environment"], body["files"], old.remembered)
        secrets = RememberedSecrets(new.secret_names, old.secret_values | new.secret_values)
        if secrets.parameters or secrets.values:
            self._heat.secrets.add(self._ref.id, self._name, secrets)
        return secrets.values

    @as_refusal()
    def cancel(self, rollback: bool | None) -> None:
        stack = self._heat.api.stack(self._ref, outputs=False)
        status = stack["stack_status"]
        if status not in ("UPDATE_IN_PROGRESS", "CREATE_IN_PROGRESS"):
            raise Refused(f"Heat's stack '{self._name}' is {status}, which Heat cannot cancel")
        # Heat takes `cancel_update`, which rolls back, only during an update.
        if status == "CREATE_IN_PROGRESS" and rollback:
            raise Refused(
                f"Heat cannot roll back a cancelled create; cancel '{self._name}' without a "
                "rollback, and then delete it"
            )
        by_default = status == "UPDATE_IN_PROGRESS" and not stack["disable_rollback"]
        undo = by_default if rollback is None else rollback
        self._heat.api.run_action(self._ref, "cancel_update" if undo else "cancel_without_rollback")
        self._heat.request_read()
