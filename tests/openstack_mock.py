"""A small OpenStack on loopback, for faults on demand and for tests that need no real service."""

import json
import re
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from octavia_mock import MockOctavia

PASSWORD = "open-sesame-123"
PAGE = 2
CATALOG = {
    "identity": "/identity/v3",
    "network": "/network",
    "compute": "/compute/v2.1",
    "placement": "/placement",
    "load-balancer": "/octavia",
    "object-store": "/swift/v1/AUTH_p1",
}
NOVA_LIMITS = {
    **dict.fromkeys(("maxTotalInstances", "maxTotalCores", "maxTotalRAMSize"), -1),
    **dict.fromkeys(("maxServerGroups", "maxTotalKeypairs"), -1),
    **dict.fromkeys(("totalInstancesUsed", "totalCoresUsed", "totalRAMUsed"), 0),
    "totalServerGroupsUsed": 0,
}


@dataclass
class MockFault:
    """Makes the next `times` calls that match the pattern `call` fail with `status`.

    With no `status`, the connection is dropped. With `acts`, the call is carried out first, and
    with `hangs`, the answer is delayed.
    """

    call: str
    status: int | None
    times: int = 1
    acts: bool = False
    body: object = None
    headers: dict = field(default_factory=dict)
    hangs: bool = False


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle_call(self):
        mock, url = self.server.mock, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        region, path = re.fullmatch(r"(?:/in/(\w+))?(.*)", url.path).groups()
        url = url._replace(path=path)
        call, query = f"{self.command} {url.path}", dict(parse_qsl(url.query))
        with mock.lock:
            mock.calls.append(call)
            mock.called_regions |= {region} - {None}
            mock.last_headers = self.headers
            fault = next((f for f in mock.faults if f.times and re.search(f.call, call)), None)
            if not fault or fault.acts:
                body = json.loads(sent) if sent else None
                status, body, *more = mock.answer(self.command, url.path, query, body, self.headers)
            if fault:
                fault.times -= 1
                status, body, more = fault.status, fault.body, [fault.headers]
        if fault and fault.hangs:
            mock.closing.wait(30)
        if status is None:
            return
        data = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        data = b"" if body is None or self.command == "HEAD" else data
        headers = {"x-openstack-request-id": "req-1", "Content-Type": "application/json"}
        self.send_response(status)
        for name, value in (headers | (more[0] if more else {})).items():
            if value is not None:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = handle_call


class MockCloud:
    def __init__(self):
        self.lock, self.closing = threading.RLock(), threading.Event()
        self.calls, self.faults, self.tokens = [], [], set()
        self.project, self.regions, self.nova_version = "p1", ["one"], "2.100"
        self.catalog, self.called_regions = dict(CATALOG), set()
        self.objects, self.containers, self.roles = {}, {}, ["member"]
        # By kind: the fields that a new object has unless it is given them.
        self.defaults = {}
        # Fixed answers, by path. A function is given the query.
        self.canned = {
            "/compute/v2.1/limits": {"limits": {"absolute": NOVA_LIMITS}},
            "/network/v2.0/quotas/p1/details": {"quota": {}},
            "/octavia/v2.0/lbaas/quotas/p1": {"quota": {"load_balancer": None}},
            "/octavia/v2.0/lbaas/quotas/defaults": {"quota": {"load_balancer": 1}},
        }
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def entry(self, **more):
        """Return this cloud's entry for clouds.yaml."""
        auth = {"auth_url": f"{self.url}/identity/v3", "username": "u", "password": PASSWORD}
        auth |= {"project_name": "shop", "user_domain_id": "d", "project_domain_id": "d"}
        return {"auth": auth, **more}

    def fail(self, call, status, **how):
        self.faults.append(MockFault(call, status, **how))

    def count(self, call):
        return sum(bool(re.search(call, made)) for made in self.calls)

    def all(self, kind):
        return self.objects.setdefault(kind, {})

    def add(self, kind, **fields):
        item = {"id": str(uuid.uuid4()), "name": "", "project_id": self.project}
        item |= self.defaults.get(kind, {}) | fields
        self.all(kind)[item["id"]] = item
        return item

    def answer(self, method, path, query, body, headers):
        if path == "/identity/v3/auth/tokens":
            return self._sign_in(body["auth"]["identity"]["password"]["user"])
        if versions := self._versions(path.rstrip("/")):
            return 200, versions
        if headers.get("X-Auth-Token") not in self.tokens:
            return 401, {"error": {"message": "The request requires authentication."}}
        if path.rstrip("/") in ("/octavia/v2", "/octavia/v2.0"):
            return 200, '"v2"'
        path = path.replace("/octavia/v2/", "/octavia/v2.0/")
        if path in self.canned:
            found = self.canned[path]
            return 200, found(query) if callable(found) else found
        if path.startswith("/swift"):
            names = [unquote(part) for part in path.split("/")[4:] if part]
            return self._swift(method, names, query, headers)
        parts = path.removesuffix("/detail").split("/")[3:]
        if path.startswith("/octavia"):
            return MockOctavia(self).answer(method, parts[1:], query, body)
        kind = parts[0].removeprefix("os-")[:-1].replace("-", "_")
        return self._rest(method, kind, parts[1:], query, body)

    def _root(self, region):
        """Return a region's address. The regions all share their objects."""
        return f"{self.url}/in/{region}" if len(self.regions) > 1 else self.url

    def _sign_in(self, user):
        if user["password"] != PASSWORD:
            return 401, {"error": {"message": f"Wrong: {user['password']}"}}
        self.tokens.add(token := uuid.uuid4().hex)
        catalog = [
            {
                "type": kind,
                "endpoints": [
                    {"interface": "public", "region_id": region, "url": self._root(region) + path}
                    for region in self.regions
                ],
            }
            for kind, path in self.catalog.items()
        ]
        body = {"expires_at": "2100-01-01T00:00:00Z", "user": {"id": user["name"]}}
        body |= {"project": {"id": self.project, "name": "shop"}, "catalog": catalog}
        body["roles"] = [{"id": name, "name": name} for name in self.roles]
        return 201, {"token": body}, {"X-Subject-Token": token}

    def _versions(self, path):
        known = {
            "/identity/v3": {"id": "v3.14"},
            "/network/v2.0": {"id": "v2.0"},
            "/compute/v2.1": {"id": "v2.1", "min_version": "2.1", "version": self.nova_version},
            "/image/v2": {"id": "v2.16"},
            "/placement": {"id": "v1.0", "min_version": "1.0", "max_version": "1.39"},
        }
        if path == "/octavia":
            links = [{"rel": "self", "href": f"{self.url}/octavia/v2"}]
            return {"versions": [{"id": "v2.0", "status": "CURRENT", "links": links}]}
        for root, version in known.items():
            if path in (root, root.rpartition("/")[0]):
                links = [{"rel": "self", "href": self.url + root}]
                return {"versions": [version | {"status": "CURRENT", "links": links}]}
        return None

    def _rest(self, method, kind, rest, query, body):
        items = self.all(kind)
        if not rest and method == "POST":
            return 201, {kind: self.add(kind, **body[kind])}
        if not rest:
            return 200, self.page(kind, items.values(), query)
        if rest[0] not in items:
            return 404, {"NeutronError": {"type": "NotFound", "message": "There is none."}}
        if method == "DELETE":
            del items[rest[0]]
            return 204, None
        if method == "PUT":
            items[rest[0]] |= body.get(kind, body)
        return 200, {kind: items[rest[0]]}

    def page(self, kind, items, query):
        def passes(item, key, value):
            if key == "tags":
                return value in item.get("tags", ())
            return key in ("marker", "limit", "fields", "is_public") or item.get(key) == value

        items = list(items)
        if "marker" in query:
            items = items[[item["id"] for item in items].index(query["marker"]) + 1 :]
        found = [item for item in items if all(passes(item, *pair) for pair in query.items())]
        size = 1000 if kind == "server" else PAGE
        page = {f"{kind}s": found[:size]}
        if len(found) > size:
            # As behind a proxy: the link names an address that is not the catalog's.
            href = f"{self.url}/inside/{kind}s?limit={size}&marker={found[size - 1]['id']}"
            page[f"{kind}s_links"] = [{"rel": "next", "href": href}]
        return page

    def _swift(self, method, names, query, headers):
        def listing(entries):
            later = sorted(name for name in entries if name > query.get("marker", ""))
            return (200, [{"name": name} for name in later[:PAGE]]) if later else (204, None)

        if not names:
            return listing(self.containers)
        if method == "PUT":
            self.containers.setdefault(names[0], {"headers": {}, "objects": set()})
        container = self.containers.get(names[0])
        if container is None:
            return 404, "<html><h1>Not Found</h1></html>"
        if method in ("PUT", "POST"):
            given = {k.lower(): v for k, v in headers.items() if "x-container-" in k.lower()}
            container["headers"] = {k: v for k, v in (container["headers"] | given).items() if v}
            return (201, None) if method == "PUT" else (204, None)
        if method == "HEAD":
            count = {"X-Container-Object-Count": str(len(container["objects"]))}
            return 204, None, container["headers"] | count
        if method == "GET":
            return listing(container["objects"])
        if len(names) > 1:
            container["objects"].remove("/".join(names[1:]))
        elif container["objects"]:
            return 409, "<html><h1>Conflict</h1></html>"
        else:
            del self.containers[names[0]]
        return 204, None
