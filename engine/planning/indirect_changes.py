"""Plans the readers of an attribute that another resource's step changes.

A volume's `status` changes with its attachment, for example. Only a dry run can find such changes,
so it has the plan made again with them in `PlanInputs.indirect_changes`.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ..model.changes import Change
from ..model.plan import Plan
from ..model.plan_inputs import IndirectChanges, PlanInputs
from ..model.records import Record
from ..model.values import Unknown
from .annotations import ChangeEditor
from .resource_plan import ResourcePlan
from .scopes import AttributeRead
from .step_graph import StepGraph


class AttributeFlow:
    """Collects who reads each attribute, and has them wait for the steps that change it."""

    def __init__(self, changes: IndirectChanges) -> None:
        # These are edited in place, so that the planner's next pass lacks what was dropped.
        self._changes = changes
        self._continued: dict[str, Record] = {}
        # By path and attribute: the paths of its readers, and the keys that they read.
        self._readers: dict[tuple[str, str], dict[str, None]] = {}
        self._keys: dict[str, dict[str, dict[tuple[str | int, ...], None]]] = {}

    def add_reads(self, reader: str, reads: Iterable[AttributeRead]) -> None:
        for path, name, keys, is_address, _ in reads:
            if not is_address:
                self._readers.setdefault((path, name), {})[reader] = None
                self._keys.setdefault(path, {}).setdefault(name, {})[keys] = None

    def foresee(self, planned: ResourcePlan) -> None:
        """Make unknown those of a resource's attributes that other steps change."""
        node, record = planned.node, planned.continued_record
        if record and (changed := self._changes.get(node.path)):
            self._continued[node.path] = record
            node.attributes = node.attributes | {n: Unknown(by[0]) for n, by in changed.items()}

    def order_readers(
        self,
        graph: StepGraph,
        editor: ChangeEditor,
        steps: Mapping[str, Change],
        removed: Collection[Record],
    ) -> bool:
        """Add the waits, and return True. If a reader cannot wait, drop the change and say False.

        `steps` has the changes that are no deletions, by path.
        """
        followed, links = True, {record.path: record for record in removed}
        for path, changed in self._changes.items():
            for name, sources in list(changed.items()):
                awaited = [source for source in sources if source in steps and source != path]
                if not graph.put_before(awaited, self._readers.get((path, name), {})):
                    del changed[name]
                    followed = False
                # The runner undoes a removed link before the readers are evaluated.
                for source in (links.keys() - steps.keys()) & {*sources}:
                    editor.edit(links[source], effect="downtime")
                for source in sources if path in self._continued else ():
                    editor.edit(self._continued[path], note=f"its {name} follows {source}")
        return followed

    def add_findings(self, plan: Plan) -> PlanInputs:
        """Return the plan's inputs, with what is read and with the changes that are followed."""
        read = {
            path: {name: [*map(list, parts)] for name, parts in names.items()}
            for path, names in self._keys.items()
        }
        followed = {path: changed for path, changed in self._changes.items() if changed}
        return replace(plan.inputs, read_attributes=read, indirect_changes=followed)
