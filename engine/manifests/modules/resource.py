"""`@modules/resource`: read a SpaceONE resource, then create it, update it or leave it."""

from collections.abc import Mapping

from ...language.config_files import read_document
from ...model import limits
from ...model.errors import did_you_mean
from ...model.values import Unknown, Value, has_unknown
from ..errors import TaskFailed
from ..language.specs import enabled_verbs
from .columns import ColumnSelection, value_at
from .context import TaskContext
from .spaceone import Descriptor, SpaceOneClient, SpaceOneConnections, SpaceOneNotFound, normalize

_LISTINGS = ("list", "stat", "analyze")
_CONSOLE_FIELDS = ["metadata", "view", "table", "layout", "options", "fields"]
_PAGE_SIZE = 1000
_PREVIEW_SECONDS = 10
_CLOUD_SERVICE_COLUMNS = ["project_id", "provider|Provider", "region_code|Region", "name|Name"]
_NOT_LISTED = ("project_id", "provider", "region_code", "name", "updated_at", "launched_at")


def _without_nulls(data: Value) -> dict[str, Value]:
    return {name: value for name, value in (data or {}).items() if value is not None}


def _values_match(desired: Value, found: Value, field: Descriptor) -> bool:
    """Return whether a field already has the desired value.

    A nested message may come back with more fields than were sent. A map, such as tags, must be
    equal.
    """
    inner = field.message_type
    if not inner or inner.full_name.startswith("google.") or inner.GetOptions().map_entry:
        return bool(desired == found or not (desired or found))
    if isinstance(desired, list) and isinstance(found, list):
        pairs = zip(desired, found, strict=False)
        return len(desired) == len(found) and all(_values_match(*pair, field) for pair in pairs)
    if isinstance(desired, dict) and isinstance(found, dict):
        fields = inner.fields_by_name
        return all(
            _values_match(v, found.get(k), fields[k]) for k, v in desired.items() if k in fields
        )
    return not (desired or found)


class ResourceTask:
    """One `@modules/resource` task. Creating it connects, and checks the task's field names."""

    def __init__(
        self, call: TaskContext, connections: SpaceOneConnections, previewing: bool = False
    ) -> None:
        self._call, self._connections, spec = call, connections, call.spec
        seconds = _PREVIEW_SECONDS if previewing else None
        self._client = client = SpaceOneClient(call, connections, spec["resource_type"], seconds)
        self._verbs = enabled_verbs(spec)
        self._data = _without_nulls(spec.get("data"))
        self._matches = [str(name) for name in spec.get("matches") or ()]
        if "update" not in (spec.get("verb") or {}) and "update" not in client.methods:
            self._verbs.pop("update", None)
        self._requests = {step: client.method(v).input_type for step, v in self._verbs.items()}
        self._step_data = {step: _without_nulls(spec.get(f"{step}_data")) for step in self._verbs}
        # The message type of one record that a read returns.
        self._record_type = None
        if "read" in self._verbs:
            reply = client.method(self._verbs["read"]).output_type
            results = reply.fields_by_name.get("results")
            self._record_type = results.message_type if results and results.message_type else reply
        self._check_fields()

    def _check_fields(self) -> None:
        kinds = list(self._requests.values())
        if self._call.spec.get("mode") == "READ_ONLY":
            # Such a task often repeats the data of the one that creates the resource.
            kinds += [method.input_type for method in self._client.methods.values()]
        known = {name for kind in kinds for name in kind.fields_by_name}
        checks = [(self._data, known, " or ".join(self._verbs.values()))]
        checks += [
            (self._step_data[step], set(kind.fields_by_name), self._verbs[step])
            for step, kind in self._requests.items()
        ]
        for data, fields, verbs in checks:
            for name in data:
                if name not in fields:
                    raise TaskFailed(
                        f"'{name}' is not a field of {self._client.name}'s {verbs}"
                        f"{did_you_mean(name, fields)}"
                    )

    def _request(self, step: str, data: Mapping[str, Value]) -> dict[str, Value]:
        """Build the request for `step`, such as `create`.

        It has the fields of `data` that the method accepts, overridden by the spec's `<step>_data`.
        """
        fields, own = self._requests[step].fields_by_name, self._step_data[step]
        return {name: value for name, value in data.items() if name in fields} | own

    def _differing_fields(
        self, data: Mapping[str, Value], record: Mapping[str, Value]
    ) -> list[str]:
        """Return the fields of `data` that differ in `record`, ignoring any that its type lacks."""
        differing = []
        for name in data:
            if not self._record_type or name not in self._record_type.fields_by_name:
                continue
            kinds = [self._requests.get(step) for step in ("update", "create", "read")]
            kind = next((k for k in kinds if k and name in k.fields_by_name), self._record_type)
            desired = normalize(kind, {name: data[name]}).get(name)
            if not _values_match(desired, record.get(name), kind.fields_by_name[name]):
                differing.append(name)
        return differing

    def _read(self) -> dict[str, Value] | None:
        """Return the one record that matches, or None. Raises TaskFailed if several do."""
        if not self._record_type:
            return None
        verb, data = self._verbs["read"], self._data | self._step_data["read"]
        request = self._request("read", {name: data[name] for name in self._matches})
        # The service treats an empty value as no condition at all.
        unsent = {name: data[name] for name in self._matches if not request.get(name)}
        for name in unsent.keys() - self._record_type.fields_by_name.keys():
            raise TaskFailed(f"{self._client.name}.{verb} cannot match on '{name}'")
        try:
            reply = self._client.send(verb, request)
        except SpaceOneNotFound:
            return None
        listing = self._record_type is not self._client.method(verb).output_type
        hits = reply.get("results", []) if listing else [reply]
        hits = [hit for hit in hits if not self._differing_fields(unsent, hit)]
        if len(hits) > 1:
            fields = ", ".join(self._matches) or "no field"
            raise TaskFailed(
                f"{len(hits)} of {self._client.name} match on {fields}; "
                "'matches' must tell one from the rest"
            )
        return hits[0] if hits else None

    def _update_request(self, record: Mapping[str, Value]) -> dict[str, Value]:
        """Return the request that updates `record`, which its own ids identify.

        Fields that cannot be read back, such as a password, are left out.
        """
        assert self._record_type
        readable = self._record_type.fields_by_name
        data = {name: value for name, value in record.items() if name.endswith("_id")}
        data |= {n: v for n, v in self._data.items() if n in readable or n.endswith("_id")}
        return self._request("update", data)

    def _fields_to_update(self, record: Mapping[str, Value]) -> list[str]:
        """Return the fields that an update would change. Raises TaskFailed if it cannot set one."""
        if "update" not in self._verbs:
            return []
        request = self._update_request(record)
        unsent = {name: value for name, value in self._data.items() if name not in request}
        if fixed := self._differing_fields(unsent, record):
            raise TaskFailed(
                f"{self._verbs['update']} cannot set {', '.join(fixed)}, which differs, so nothing "
                "was changed; a field that is meant only for a new resource goes in 'create_data'"
            )
        return self._differing_fields(request, record)

    def preview(self) -> str:
        """Return what the task would do, such as `create`, or nothing if that is unknown."""
        matched = [self._data.get(name) for name in self._matches]
        reads = self._verbs.get("read") in ("list", "get")
        if not reads or has_unknown([matched, self._step_data]):
            return ""
        record = self._read()
        if record is None:
            return "create" if "create" in self._verbs else "absent"
        known = {name: value for name, value in self._data.items() if not has_unknown(value)}
        sure, self._data = len(known) == len(self._data), known
        if changes := self._fields_to_update(record):
            return f"update {', '.join(changes)}"
        return "unchanged" if sure or "update" not in self._verbs else "exists"

    def run(self) -> Value:
        columns = self._columns()
        output = self._execute(columns) if "exec" in self._verbs else self._create_or_update()
        if not (columns and output):
            return output
        return (
            [*map(columns.select, output)] if isinstance(output, list) else columns.select(output)
        )

    def _send(self, step: str, request: Mapping[str, Value]) -> Value:
        reply = self._client.send(self._verbs[step], request)
        return reply.get("results", []) if self._verbs[step] in _LISTINGS else reply

    def _create_or_update(self) -> Value:
        log, record = self._call.log, self._read()
        if record is None:
            if "create" not in self._verbs:
                log("absent")
                return {}
            output = self._send("create", self._request("create", self._data))
            log("created" if self._verbs["create"] == "create" else self._verbs["create"] + " done")
            return output
        if changes := self._fields_to_update(record):
            request = self._update_request(record)
            updated = self._send("update", request)
            record = updated if isinstance(updated, dict) and updated else self._read() or {}
            log(f"updated {', '.join(changes)}")
            if left := self._differing_fields(request, record):
                names = ", ".join(left)
                raise TaskFailed(f"{names} still differs after {self._verbs['update']}", record)
        else:
            log("unchanged")
        return record

    def _execute(self, columns: ColumnSelection | None) -> Value:
        """Call the verb of an EXEC task, fetching every page if it has `pagination`."""
        request, spec = self._request("exec", self._data), self._call.spec
        query = self._requests["exec"].fields_by_name.get("query")
        takes = query.message_type.fields_by_name if query and query.message_type else {}
        if columns and "only" in takes and spec["output"].get("options", {}).get("add_only", True):
            request["query"] = request.get("query", {}) | {"only": columns.fields}
        if spec.get("pagination") is None:
            return self._send("exec", request)
        size = str(spec["pagination"].get("size", _PAGE_SIZE))
        if "page" not in takes or not size.isdecimal() or not int(size):
            raise TaskFailed("'pagination' needs a verb that lists, and a 'size' of 1 or more")
        rows: list[Value] = []
        while len(rows) <= limits.RESULT_VALUES:
            page = {"page": {"start": len(rows) + 1, "limit": int(size)}}
            paged = request | {"query": request.get("query", {}) | page}
            reply = self._client.send(self._verbs["exec"], paged)
            results = reply.get("results", [])
            rows += results
            total = int(reply.get("total_count", 0))
            if not results or (len(rows) >= total if total else len(results) < int(size)):
                return rows
        raise TaskFailed(f"the listing is over the limit of {limits.RESULT_VALUES:,} records")

    def _columns(self) -> ColumnSelection | None:
        output = self._call.spec.get("output")
        if not output:
            return None
        template, options = output.get("template"), output.get("options") or {}
        if template == "input":
            return ColumnSelection(options.get("columns"))
        if template == "file":
            file = self._call.data_path(str(options.get("file")))
            document = read_document(file, [])
            self._call.check_files([file])
            section = document.get("template")
            return ColumnSelection(section.get("list") if isinstance(section, dict) else None)
        if template == "metadata":
            rules = self._console_columns(str(options.get("metadata")))
            return ColumnSelection(rules, options.get("use_name_alias", True))
        raise TaskFailed("'output.template' must be one of input, file, metadata")

    def _console_columns(self, name: str) -> list[str]:
        """Return the columns that SpaceONE's console shows for a type of cloud service."""
        if name.count(".") != 2:
            raise TaskFailed("'options.metadata' is written provider.group.name")
        client = SpaceOneClient(self._call, self._connections, "inventory.CloudServiceType")
        desired = dict(zip(("provider", "group", "name"), name.split("."), strict=True))
        found = client.send("list", desired).get("results")
        if not found:
            raise TaskFailed(f"there is no cloud service type {name}")
        columns = list(_CLOUD_SERVICE_COLUMNS)
        for entry in value_at(found[0], _CONSOLE_FIELDS) or ():
            options = entry.get("options", {})
            path = ".".join(filter(None, (entry.get("key"), options.get("sub_key"))))
            if path and not options.get("is_optional") and entry.get("key") not in _NOT_LISTED:
                columns.append(f"{path}|{entry.get('name') or path}")
        return [*columns, "reference.resource_id|Resource ID"]


def can_preview(spec: Mapping[str, Value]) -> bool:
    """Return whether enough of a spec is known to preview it.

    Only individual fields of its `data` may be unknown.
    """
    rest = {key: value for key, value in spec.items() if key != "data"}
    return not has_unknown(rest) and not isinstance(spec.get("data"), Unknown)
