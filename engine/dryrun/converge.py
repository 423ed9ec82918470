"""Walks a plan's resources for a dry run, and skips those that cannot affect the cloud."""

from collections.abc import Container
from dataclasses import replace

from ..model.plan import Plan
from ..model.records import Record
from ..model.values import Unknown, Value, has_unknown, unknowns_in
from ..planning.resource_checks import ResourceInputs
from ..planning.resource_plan import ResourcePlan
from ..planning.scopes import Node, ResourceScope
from ..planning.stack_tree import StackTree
from ..running.converge import Converger
from .run import DryRun
from .selection import NeededResources

# The properties whose text the cloud only stores, so that a placeholder there causes no failure.
_FREE_TEXT = ("user_data", "UserData", "description", "admin_pass")


def _without_free_text(given: ResourceInputs) -> Value:
    return {
        name: value
        for name, value in given.properties.items()
        if name not in _FREE_TEXT and not (name == "metadata" and isinstance(value, dict))
    }


def _with_placeholders(value: Value) -> Value:
    if isinstance(value, Unknown):
        return f"value-of-{value.origin}"
    if isinstance(value, dict):
        return {key: _with_placeholders(item) for key, item in value.items()}
    return [*map(_with_placeholders, value)] if isinstance(value, list) else value


class DryConverger(Converger):
    """Creates and updates the resources that act on the cloud, and works out what they need.

    A resource that is left out, such as a wait condition, keeps unknown attributes. A cloud object
    that uses one, as in a server's user data, is given a placeholder.
    """

    def __init__(
        self, selection: NeededResources, run: DryRun, plan: Plan, tree: StackTree
    ) -> None:
        super().__init__(run, plan, tree)
        self._dry_run, self._needed, self._members = run, selection.needed, selection.members
        # The resources whose ends other steps wait for, or at which a link is undone.
        inputs = plan.inputs
        self._awaited = set(self._unbound_early).union(*inputs.awaited_steps.values())
        self._awaited |= inputs.indirect_changes.keys()

    def _starting_record(self, path: str) -> Record | None:
        return self._recorded.by_token.get(self._inputs.starting_records.get(path, ""))

    def _settle_at_once(self, scope: ResourceScope) -> Container[str]:
        """Pass over the resources that take no step, unless others wait for or through them."""
        settled: set[str] = set()
        for name, node in scope.nodes.items():
            is_free = node.path not in self._awaited and settled.issuperset(node.requires)
            if is_free and self._pass_over(node):
                self.nodes[node.path] = node
                settled.add(name)
        return settled

    def _pass_over(self, node: Node) -> bool:
        """Take a resource as it is recorded if it is unchanged or not needed, and say if it was."""
        change, record = self._changes.get(node.path), self._starting_record(node.path)
        if change and record and change.action == "keep" and not node.container:
            if record.retired_by is None and tuple(record.requires) == change.requires:
                self.current[node.path] = record
            else:
                self._make_current(node, record)
            record.deletion_policy, node.metadata = node.spec.deletion_policy, record.metadata
            node.set_known(record.id, record.attributes, record.secret_id)
            self._handovers.settled.add(record.token)
            self._tree.peers.add(node, record.properties)
            return True
        if change and node.path not in self._needed:
            self._skip(node.path)
            return True
        return False

    async def _converge_resource(self, node: Node) -> bool:
        if self._pass_over(node):
            return True
        try:
            return await super()._converge_resource(node)
        except AssertionError:
            if not node.container or node.inner:
                raise
            self._dry_run.doubts[node.path] = "its members are not known yet"
            return False

    def _skip(self, path: str) -> None:
        """Leave the records at a path and within it alone, except those that the plan deletes."""
        record = self._starting_record(path)
        if record and record.token not in self._inputs.deletable_records:
            self.current[path] = record
        for member in self._members.get(path, ()):
            self._skip(member)

    async def _plan(self, node: Node, given: ResourceInputs, record: Record | None) -> ResourcePlan:
        run = self._dry_run
        if run.acts_on(node.type, node.scope.site) and has_unknown(given.properties):
            # For a resource that exists, even free text may decide whether it is replaced.
            decisive = given.properties if record and record.built else _without_free_text(given)
            if found := unknowns_in(decisive):
                run.placeholders[node.path] = found[0].origin or "another resource"
            given = replace(given, properties=_with_placeholders(given.properties))
        return await super()._plan(node, given, record)

    async def _change_resource(self, planned: ResourcePlan, record: Record) -> bool:
        node, desired, types = planned.node, planned.desired, self._dry_run.filter
        can_run = types.only_computes(node.type) and not has_unknown(desired.properties)
        if can_run or self._dry_run.acts_on(node.type, node.scope.site):
            return await super()._change_resource(planned, record)
        self._make_current(node, record)
        self._writer.put(record)
        if planned.decision.action == "update":
            unknown, changing = Unknown(node.path), planned.changing_attributes()
            node.set_known(record.id, record.attributes, record.secret_id)
            node.attributes = node.attributes | dict.fromkeys(changing, unknown)
        else:
            node.mark_unknown(fresh=planned.decision.certain)
        if desired.external_id is None:
            node.attributes = node.attributes | desired.kind.foresee(desired.properties)
        return True
