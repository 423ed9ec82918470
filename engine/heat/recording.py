"""The records that a stack of Heat's would have if it were ours, for the planner to start from.

Heat does not list a resource's properties. They are worked out by passing through the template
that it has, with the ids and attributes that it gives.
"""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ..clouds.openstack.failures import ApiError
from ..clouds.openstack.heat import HeatApi, ref_of
from ..language import Undecided
from ..model.errors import InvalidInput
from ..model.records import NOT_STARTED, TEMPLATE_TYPE, Record, parent_path
from ..model.values import Unknown, Value, Withheld, conceal, reveal
from ..planning.checking import Evaluated
from ..planning.expansion import Tree
from ..planning.recorded import REFERENCE
from ..planning.sizing import TooLarge
from ..planning.tree import Node, Scope
from ..resources.containers import Earlier
from ..resources.contract import ResourceType
from ..resources.registry import Types
from .definitions import definition_of
from .views import Reading, Row, began, moment, update_failed

_READS_AT_ONCE = 4
_WORD = re.compile(r"[\w:-]+")
_ATTRIBUTE_CALL = re.compile(r"get_attr|Fn::GetAtt")


class Recording:
    def __init__(
        self, reading: Reading, api: HeatApi, types: Types, zones: Callable[[], Value], text: str
    ) -> None:
        """`text` is that of the new templates, whose attributes are read as well."""
        self.records: dict[str, Record] = {}
        self.parameters: dict[str, Value] = {}
        # Resources whose members are Heat's own affair.
        self.opaque: set[str] = set()
        self._reading, self._api, self._types = reading, api, types
        self._rows, self._ref = reading.rows, ref_of(reading.stack)
        definition = definition_of(reading.documents)
        texts = [t for t in (*definition.files.values(), text) if _ATTRIBUTE_CALL.search(t)]
        self._words = {word for text in texts for word in _WORD.findall(text)}
        self._tree = Tree(definition, types, self._ref.name, self._ref.id, zones)
        with suppress(Undecided, TooLarge), ThreadPoolExecutor(_READS_AT_ONCE) as self._pool:
            if (root := self._tree.open_root()) and root.instance:
                self.parameters = root.instance.parameters
                self._scope(root)
        for path, row in self._rows.items():
            if path not in self.records and row.status != "DELETE_COMPLETE":
                self.records[path] = self._unexplained(path, row)

    def all(self, *, hidden_members: bool) -> list[Record]:
        records = []
        for path, record in self.records.items():
            if hidden_members or not any(path.startswith(f"{outer}/") for outer in self.opaque):
                records.append(record)
                for number, item in enumerate(self._rows[path].older):
                    row = Row(item, self._rows[path].stack, None)
                    older = self._unexplained(path, row)
                    older.token, older.retired_by, older.unhealthy = f"{path}#{number}", 1, True
                    records += [older] * (row.status != "DELETE_COMPLETE")
        return records

    def _record(self, path: str, row: Row, type: str, container: bool) -> Record:
        failed = row.status.endswith("_FAILED")
        # Heat repairs a nested stack from within, unless the operator marked the whole of it.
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

    def _unexplained(self, path: str, row: Row) -> Record:
        """One that the template does not account for, as after an update that failed."""
        name = row.item["resource_type"]
        kind = self._types.get(name)
        type = name if kind else TEMPLATE_TYPE if row.nested else "OS::Heat::None"
        record = self._record(path, row, type, row.nested is not None)
        if kind and not record.container:
            record.properties = dict.fromkeys(kind.schema.properties, Unknown())
            record.attributes = dict.fromkeys(kind.schema.attributes, Unknown(path))
        return record

    def _scope(self, scope: Scope) -> None:
        nodes = [
            node
            for node in scope.nodes.values()
            if node.kind
            and node.path in self._rows
            and self._rows[node.path].status not in (NOT_STARTED, "DELETE_COMPLETE")
        ]
        for node, attributes in zip(nodes, self._pool.map(self._attributes, nodes), strict=True):
            row = self._rows[node.path]
            node.settle(row.id, attributes)
            with suppress(InvalidInput):
                self._node(node, row, self._tree.evaluate(node))

    def _attributes(self, node: Node) -> dict[str, Value]:
        """Only those that a template mentions are asked for: each may be a call to the cloud."""
        kind, row = node.kind, self._rows[node.path]
        assert kind
        if node.container:
            names = ["removed_rsrc_list"] * ("removed_rsrc_list" in kind.schema.attributes)
        else:
            names = [*{"show", *kind.schema.attributes} & {*self._words, kind.reference_attribute}]
        read: dict[str, Value] = {}
        try:
            if names:
                read = self._api.attributes(row.stack, row.item["resource_name"], sorted(names))
        except ApiError as error:
            if error.status not in (400, 403, 404):
                raise
        if node.container:
            return read
        secrecy = self._reading.documents.secrecy.at(node.path)
        found = {}
        for name in _attribute_names(kind, self._words):
            # Heat gives null for what it failed to read, too.
            value = read.get(name) if name in names else None
            if value is None:
                value = Withheld(key=f"{node.path} {name}")
            elif secrecy is None or secrecy.attribute(node.spec.name, name):
                value = conceal(value)
            found[name] = value
        return found

    def _node(self, node: Node, row: Row, inputs: Evaluated) -> None:
        assert node.kind
        record = self.records[node.path] = self._record(node.path, row, node.type, node.container)
        record.label, record.requires = node.label, node.required_paths
        record.properties, record.metadata = inputs.properties, inputs.metadata
        record.deletion_policy = node.spec.deletion_policy
        if node.spec.external_id is not None:
            record.external, record.data = True, {"external_id": str(reveal(node.spec.external_id))}
        elif node.container:
            self._members(node, row, inputs, record)
            return
        else:
            node.attributes = node.attributes | node.kind.foresee(inputs.properties)
            if self._may_lag(row):
                record.properties = dict.fromkeys(inputs.properties, Unknown())
        record.attributes = node.attributes
        if row.nested:
            self.opaque.add(node.path)

    def _may_lag(self, row: Row) -> bool:
        """Heat keeps the template of a failed update, also for resources that it never reached."""
        stack = self._reading.stack
        return update_failed(stack) and moment(row.item.get("updated_time")) < began(stack)

    def _members(self, node: Node, row: Row, inputs: Evaluated, record: Record) -> None:
        record.data = {"removed": node.attributes.get("removed_rsrc_list") or []}
        if row.nested:
            record.data["stack_name"] = row.nested.name
        node.attributes = {}
        if inner := self._tree.open(node, inputs, Earlier(inputs.properties, record.data, {})):
            record.data = inner.data
            self._scope(inner)
            with suppress(InvalidInput):
                record.attributes = {REFERENCE: node.scope.reference(node.spec.name)}


def _attribute_names(kind: ResourceType, words: set[str]) -> set[str]:
    return {"show", *kind.schema.attributes, *(words if kind.open_attributes else ())}
