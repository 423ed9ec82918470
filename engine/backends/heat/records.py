"""Rebuilding, for the planner, the records that a stack of Heat's would have if it were
stackview's.

Heat does not list a resource's properties. They are worked out by evaluating the template that it
has, with the ids and attributes that it gives.
"""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ...clouds.openstack.errors import suppress_status
from ...clouds.openstack.heat_api import HeatApi, stack_ref
from ...language.context import Undecided
from ...model.errors import InvalidInput
from ...model.records import NOT_STARTED, TEMPLATE_TYPE, Record, parent_path
from ...model.values import Unknown, Value, Withheld, conceal, reveal
from ...planning.record_index import REFERENCE_ATTRIBUTE
from ...planning.resource_checks import ResourceInputs
from ...planning.scopes import Node, ResourceScope
from ...planning.size_limits import TooLarge
from ...planning.stack_tree import StackTree
from ...resources.containers import PriorExpansion
from ...resources.registry import TypeRegistry
from .definitions import to_definition
from .failure_secrets import UNREADABLE
from .views import HeatResourceRow, HeatSnapshot, parse_time, started_at, update_failed

_READS_AT_ONCE = 4
_WORD = re.compile(r"[\w:-]+")
_ATTRIBUTE_CALL = re.compile(r"get_attr|Fn::GetAtt")


class ReconstructedRecords:
    """The records of one of Heat's stacks, rebuilt from its template and its resource list."""

    def __init__(
        self,
        snapshot: HeatSnapshot,
        api: HeatApi,
        types: TypeRegistry,
        zones: Callable[[], Value],
        text: str,
    ) -> None:
        """Build the records, and read from Heat the attributes that the templates use.

        `text` is the text of the new templates, whose attributes are read as well.
        """
        self.records: dict[str, Record] = {}
        self.parameters: dict[str, Value] = {}
        # Paths of the resources whose members only Heat can work out.
        self.opaque: set[str] = set()
        self._snapshot, self._api, self._types = snapshot, api, types
        self._rows, self._ref = snapshot.rows, stack_ref(snapshot.stack)
        definition = to_definition(snapshot.documents)
        texts = [t for t in (*definition.files.values(), text) if _ATTRIBUTE_CALL.search(t)]
        self._words = {word for text in texts for word in _WORD.findall(text)}
        self._tree = StackTree(definition, types, self._ref.name, self._ref.id, zones)
        with suppress(Undecided, TooLarge), ThreadPoolExecutor(_READS_AT_ONCE) as self._pool:
            if (root := self._tree.open_root()) and root.instance:
                self.parameters = root.instance.parameters
                self._add_scope(root)
        for path, row in self._rows.items():
            if path not in self.records and row.status != "DELETE_COMPLETE":
                self.records[path] = self._record_without_template(path, row)

    def all(self, *, hidden_members: bool) -> list[Record]:
        """Return the records, with one for each replaced resource that Heat still has.

        Without `hidden_members`, leave out the members of the containers in `opaque`, which only
        Heat can work out.
        """
        records = []
        for path, record in self.records.items():
            if hidden_members or not any(path.startswith(f"{outer}/") for outer in self.opaque):
                records.append(record)
                for number, item in enumerate(self._rows[path].older):
                    row = HeatResourceRow(item, self._rows[path].stack, None)
                    older = self._record_without_template(path, row)
                    older.token, older.retired_by, older.unhealthy = f"{path}#{number}", 1, True
                    records += [older] * (row.status != "DELETE_COMPLETE")
        return records

    def _record(self, path: str, row: HeatResourceRow, type: str, container: bool) -> Record:
        failed = row.status.endswith("_FAILED")
        # Heat repairs a nested stack member by member, unless the operator marked the nested stack
        # itself unhealthy.
        marked = row.status == "CHECK_FAILED" and not any(
            parent_path(other) == path and self._rows[other].status == row.status
            for other in self._rows
        )
        return Record(
            path,
            path,
            type,
            row.item["resource_type"],
            container,
            parent_path(path) or None,
            len(self.records),
            row.status,
            id=row.id,
            requires=list(row.requires),
            built=row.status != NOT_STARTED,
            unhealthy=failed and (marked or not row.nested),
        )

    def _record_without_template(self, path: str, row: HeatResourceRow) -> Record:
        """Return a record for a resource that the template lacks, as after a failed update."""
        name = row.item["resource_type"]
        kind = self._types.get(name)
        type = name if kind else TEMPLATE_TYPE if row.nested else "OS::Heat::None"
        record = self._record(path, row, type, row.nested is not None)
        if kind and not record.container:
            record.properties = dict.fromkeys(kind.schema.properties, Unknown())
            record.attributes = dict.fromkeys(kind.schema.attributes, Unknown(path))
        return record

    def _add_scope(self, scope: ResourceScope) -> None:
        nodes = [
            node
            for node in scope.nodes.values()
            if node.kind
            and node.path in self._rows
            and self._rows[node.path].status not in (NOT_STARTED, "DELETE_COMPLETE")
        ]
        for node, attributes in zip(nodes, self._pool.map(self._attributes, nodes), strict=True):
            row = self._rows[node.path]
            node.set_known(row.id, attributes)
            with suppress(InvalidInput):
                self._add_node(node, row, self._tree.evaluate(node))

    def _attributes(self, node: Node) -> dict[str, Value]:
        """Read the attributes that a template mentions. Each may cost Heat a call to the cloud."""
        kind, row = node.kind, self._rows[node.path]
        assert kind
        if node.container:
            names = ["removed_rsrc_list"] * ("removed_rsrc_list" in kind.schema.attributes)
        else:
            names = [*{"show", *kind.schema.attributes} & {*self._words, kind.reference_attribute}]
        read: dict[str, Value] = {}
        if names:
            with suppress_status(*UNREADABLE):
                read = self._api.attributes(row.stack, row.item["resource_name"], sorted(names))
        if node.container:
            return read
        secrecy = self._snapshot.documents.secret_flow.scope_at(node.path)
        found = {}
        for name in {
            "show",
            *kind.schema.attributes,
            *(self._words if kind.open_attributes else ()),
        }:
            # A null may also mean that Heat failed to read the attribute.
            value = read.get(name) if name in names else None
            if value is None:
                value = Withheld(key=f"{node.path} {name}")
            elif secrecy is None or secrecy.is_secret_attribute(node.spec.name, name):
                value = conceal(value)
            found[name] = value
        return found

    def _add_node(self, node: Node, row: HeatResourceRow, inputs: ResourceInputs) -> None:
        assert node.kind
        record = self.records[node.path] = self._record(node.path, row, node.type, node.container)
        record.label, record.requires = node.label, node.required_paths
        record.properties, record.metadata = inputs.properties, inputs.metadata
        record.deletion_policy = node.spec.deletion_policy
        if node.spec.external_id is not None:
            record.external, record.data = True, {"external_id": str(reveal(node.spec.external_id))}
        elif node.container:
            self._add_members(node, row, inputs, record)
            return
        else:
            node.attributes = node.attributes | node.kind.foresee(inputs.properties)
            if self._may_be_outdated(row):
                record.properties = dict.fromkeys(inputs.properties, Unknown())
        record.attributes = node.attributes
        if row.nested:
            self.opaque.add(node.path)

    def _may_be_outdated(self, row: HeatResourceRow) -> bool:
        """Return whether a failed update never reached the resource.

        Heat keeps the template of a failed update, so that may not describe the resource.
        """
        stack = self._snapshot.stack
        return update_failed(stack) and parse_time(row.item.get("updated_time")) < started_at(stack)

    def _add_members(
        self, node: Node, row: HeatResourceRow, inputs: ResourceInputs, record: Record
    ) -> None:
        record.data = {"removed": node.attributes.get("removed_rsrc_list") or []}
        if row.nested:
            record.data["stack_name"] = row.nested.name
        node.attributes = {}
        if inner := self._tree.open_container(
            node, inputs, PriorExpansion(inputs.properties, record.data, {})
        ):
            record.data = inner.data
            self._add_scope(inner)
            with suppress(InvalidInput):
                record.attributes = {REFERENCE_ATTRIBUTE: node.scope.reference(node.spec.name)}
