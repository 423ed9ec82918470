"""Octavia's API in the mock cloud. The main tests that use it also run on the real Octavia."""

from copy import deepcopy

# For each kind, the fields that only a create takes, and those that an update takes too. Octavia
# refuses any other.
FIELDS = {
    "loadbalancer": (
        "vip_address vip_subnet_id provider flavor_id availability_zone",
        "description",
    ),
    "listener": (
        "protocol protocol_port loadbalancer_id",
        "description connection_limit default_tls_container_ref sni_container_refs "
        "default_pool_id allowed_cidrs",
    ),
    "pool": (
        "protocol listener_id loadbalancer_id",
        "description lb_algorithm session_persistence tls_enabled",
    ),
    "member": ("address protocol_port subnet_id", "weight monitor_port monitor_address"),
    "healthmonitor": (
        "type pool_id",
        "delay timeout max_retries http_method url_path expected_codes",
    ),
}


def _error(status, text):
    return status, {"faultcode": "Client", "faultstring": text, "debuginfo": None}


class MockOctavia:
    """Answers Octavia's calls. After a change, a balancer is busy until it is next read.

    Each stored object has its parent's id in `of`.
    """

    def __init__(self, cloud):
        self.cloud = cloud

    def answer(self, method, parts, query, body):
        pool = parts[1] if parts[2:3] == ["members"] else None
        kind, rest = ("member", parts[3:]) if pool else (parts[0][:-1], parts[1:])
        item = self.cloud.all(kind).get(rest[0]) if rest else None
        if (rest and not item) or (pool and pool not in self.cloud.all("pool")):
            return _error(404, f"{kind} not found.")
        if method == "GET" and not item:
            return self._list(kind, pool, query)
        if method == "GET":
            shown = self._view(kind, item)
            if item["provisioning_status"].startswith("PENDING"):
                item["provisioning_status"] = "ACTIVE"
            return 200, {kind: shown}
        fields = (body or {}).get(kind, {})
        creating, always = FIELDS[kind]
        allowed = f"name admin_state_up tags {always} " + f"project_id {creating}" * (not item)
        if unknown := {*fields} - {*allowed.split()}:
            return _error(400, f"Unknown attribute for argument {kind}: {unknown}")
        if kind == "loadbalancer":
            return self._change_balancer(method, item, fields, query)
        return self._change_child(method, kind, item, fields, pool)

    def _children(self, kind, parent):
        return [item for item in self.cloud.all(kind).values() if item["of"] == parent["id"]]

    def _view(self, kind, item):
        def ids(child):
            return [{"id": found["id"]} for found in self._children(child, item)]

        shown = deepcopy(item)
        parent = [{"id": shown.pop("of", None)}]
        if kind == "loadbalancer":
            shown |= {"listeners": ids("listener"), "pools": ids("pool")}
        elif kind == "listener":
            shown |= {"loadbalancers": parent, "allowed_cidrs": item.get("allowed_cidrs") or None}
        elif kind == "pool":
            monitor = next((found["id"] for found in ids("healthmonitor")), None)
            shown |= {"loadbalancers": parent, "members": ids("member")}
            shown["healthmonitor_id"] = monitor
        elif kind == "healthmonitor":
            shown["pools"] = parent
        return shown

    def _list(self, kind, pool, query):
        if not query.get("limit", "1").isdecimal():
            return _error(400, f"Supplied pagination limit '{query['limit']}' is not valid.")
        items = [item for item in self.cloud.all(kind).values() if pool in (None, item.get("of"))]
        page = self.cloud.page(kind, [self._view(kind, item) for item in items], query)
        # With no limit configured, every page that is not empty has such a link.
        links = [
            {"rel": "next", "href": f"{self.cloud.url}/?limit=None&marker={last['id']}"}
            for last in page[f"{kind}s"][-1:]
        ]
        return 200, page | {f"{kind}s_links": links}

    def _change_balancer(self, method, item, fields, query):
        if method == "POST":
            made = {"vip_address": "10.0.0.9", "provisioning_status": "PENDING_CREATE", **fields}
            item = self.cloud.add("loadbalancer", vip_port_id="vip-port", **made)
            return 201, {"loadbalancer": self._view("loadbalancer", item)}
        children = self._children("listener", item) + self._children("pool", item)
        if method == "DELETE" and children and query.get("cascade") != "true":
            return _error(400, f"Cannot delete Load Balancer {item['id']} - it has children")
        status = item["provisioning_status"]
        if status != "ACTIVE" and (method, status) != ("DELETE", "ERROR"):
            return _error(409, f"Invalid state {status} of loadbalancer resource {item['id']}")
        if method == "DELETE":
            self._remove("loadbalancer", item)
            return 204, None
        item |= fields | {"provisioning_status": "PENDING_UPDATE"}
        return 200, {"loadbalancer": self._view("loadbalancer", item)}

    def _change_child(self, method, kind, item, fields, pool):
        listener = self.cloud.all("listener").get(fields.pop("listener_id", None))
        given = pool or fields.pop("pool_id", None) or fields.pop("loadbalancer_id", None)
        parent = item["of"] if item else given or listener["of"]
        holder = self.cloud.all("pool").get(parent)
        if holder and holder["provisioning_status"] != "ACTIVE":
            return _error(409, f"Pool {parent} is immutable and cannot be updated.")
        balancer = self.cloud.all("loadbalancer")[holder["of"] if holder else parent]
        if balancer["provisioning_status"] != "ACTIVE":
            text = f"Load Balancer {balancer['id']} is immutable and cannot be updated."
            return _error(409, text)
        if listener and listener.get("default_pool_id"):
            return _error(409, "This listener already has a default pool")
        balancer["provisioning_status"] = "PENDING_UPDATE"
        if method == "DELETE":
            self._remove(kind, item)
            return 204, None
        item = item or self.cloud.add(kind, of=parent)
        item |= fields | {"provisioning_status": "ACTIVE"}
        if listener:
            listener["default_pool_id"] = item["id"]
        return 201 if method == "POST" else 200, {kind: self._view(kind, item)}

    def _remove(self, kind, item):
        for child_kind in ("listener", "pool", "member", "healthmonitor"):
            for child in self._children(child_kind, item):
                self._remove(child_kind, child)
        for listener in self.cloud.all("listener").values():
            if listener.get("default_pool_id") == item["id"]:
                listener["default_pool_id"] = None
        del self.cloud.all(kind)[item["id"]]
