"""A small mock of Heat on loopback, which serves what a test put in it and records each request."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import yaml

TIME = "2026-01-05T10:00:00Z"


def use_cloud(folder, monkeypatch, endpoint):
    """Write a clouds.yaml in which the cloud `lab` is this Heat endpoint, with no Keystone."""
    entry = {"auth_type": "admin_token", "auth": {"endpoint": endpoint, "token": "any"}}
    file = folder / "clouds.yaml"
    file.write_text(json.dumps({"clouds": {"lab": entry}}))
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(file))


class MockStack:
    def __init__(self, name, template, environment=None, files=None):
        self.name, self.id = name, str(uuid.uuid4())
        self.template = yaml.safe_load(template)
        self.environment, self.files = environment or {}, files or {}
        self.outputs, self.attributes, self.nested, self.events = {}, {}, {}, []
        self.updated, self.parameters, self.disable_rollback = None, {}, True
        self.states = dict.fromkeys(self.template.get("resources", ()), ("CREATE_COMPLETE", ""))
        self.set_status("CREATE_COMPLETE")

    def link(self, relation):
        return {"rel": relation, "href": f"http://heat.invalid/v1/p/stacks/{self.name}/{self.id}"}

    def set_status(self, status, reason=""):
        self.status, self.reason = status, reason
        event = {"id": str(uuid.uuid4()), "event_time": TIME, "links": [self.link("stack")]}
        event |= {"resource_name": self.name, "physical_resource_id": self.id}
        self.events.append(event | {"resource_status": status, "resource_status_reason": reason})

    def fail(self, name, reason, properties=None):
        self.states[name] = "UPDATE_FAILED", reason
        self.set_status("UPDATE_FAILED", reason)
        own = {"resource_name": name, "physical_resource_id": f"id-{name}"}
        self.events[-1] |= own | {"resource_properties": properties or {}}
        self.set_status(
            "UPDATE_FAILED", f"Resource UPDATE failed: Error: resources.{name}: {reason}"
        )

    def summary(self):
        state = {"stack_status": self.status, "stack_status_reason": self.reason}
        state |= {"disable_rollback": self.disable_rollback}
        times = {"creation_time": TIME, "updated_time": self.updated}
        return {"stack_name": self.name, "id": self.id} | state | times

    def resources(self, depth):
        for name, (status, reason) in self.states.items():
            inner = self.nested.get(name)
            yield {
                "resource_name": name,
                "resource_type": self.template["resources"][name]["type"],
                "physical_resource_id": inner.id if inner else f"id-{name}",
                "resource_status": status,
                "resource_status_reason": reason,
                "updated_time": TIME,
                "links": [self.link("stack"), *([inner.link("nested")] if inner else [])],
            }
            if inner and depth:
                yield from inner.resources(depth - 1)


class MockHeat:
    def __init__(self):
        self.stacks, self.calls, self.changes = [], [], []
        self.failing = None
        self.answering = threading.Event()
        self.answering.set()
        heat = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                heat.answering.wait()
                status, body = heat.answer(self.command, self.path, json.loads(sent or "null"))
                data = json.dumps(body, default=str).encode()
                self.send_response(status)
                self.send_header("x-openstack-request-id", "req-1")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_PUT = do_PATCH = do_POST = do_DELETE = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.endpoint = f"http://127.0.0.1:{self._server.server_port}/v1/bluefin"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    def add(self, *arguments, **more):
        self.stacks.append(MockStack(*arguments, **more))
        return self.stacks[-1]

    def answer(self, method, url, body):
        self.calls.append(url)
        if self.failing:
            return self.failing, {"error": {"message": "not now"}}
        parts, query = urlsplit(url).path.split("/")[4:], dict(parse_qsl(urlsplit(url).query))
        if not parts:
            live = [s.summary() for s in self.stacks if s.status != "DELETE_COMPLETE"]
            live = [s for s in live if query.get("name", s["stack_name"]) == s["stack_name"]]
            page = _page([s for s in live if query.get("id", s["id"]) == s["id"]], query)
            links = [{"rel": "next", "href": "http://heat.invalid"}]
            return 200, {"stacks": page, "links": links * (len(page) == int(query["limit"]))}
        every = [*self.stacks, *(inner for s in self.stacks for inner in s.nested.values())]
        stack = next(stack for stack in every if stack.id == parts[1])
        if method != "GET":
            self.changes.append((method, body))
            action = "DELETE" if method == "DELETE" else "UPDATE"
            stack.set_status(f"{action}_IN_PROGRESS")
            stack.set_status(f"{action}_COMPLETE")
            return 202, {}
        match parts[2:]:
            case []:
                outputs = [{"output_key": k, "output_value": v} for k, v in stack.outputs.items()]
                details = {"outputs": outputs, "parameters": stack.parameters}
                return 200, {"stack": stack.summary() | details}
            case ["resources"]:
                return 200, {"resources": list(stack.resources(int(query["nested_depth"])))}
            case ["resources", name]:
                return 200, {"resource": {"attributes": stack.attributes.get(name, {})}}
            case ["resources", _, "events", id]:
                return 200, {"event": next(event for event in stack.events if event["id"] == id)}
            case ["events"]:
                return 200, {"events": _page(stack.events[::-1], query)}
        return 200, getattr(stack, parts[2])


def _page(items, query):
    ids = [item["id"] for item in items]
    start = ids.index(query["marker"]) + 1 if "marker" in query else 0
    return items[start : start + int(query["limit"])]
