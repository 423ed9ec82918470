"""Tasks whose `uses` is a URL, against a web server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from manifest_support import task


class Echo(BaseHTTPRequestHandler):
    """Answers with the request's method, path, authorization and body."""

    def do_GET(self):
        if self.path == "/slow":
            self.server.over.wait(20)
            return
        sent = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        answer = [self.command, self.path, self.headers.get("authorization"), sent]
        self.send_response({"/absent": 404, "/moved": 302}.get(self.path, 200))
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", "/new")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.over = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.over.set()
        server.shutdown()


def test_a_call_sends_its_spec_and_keeps_values_as_text(m, site):
    spec = {
        "method": "post",
        "params": {"q": "a&b"},
        "json": [1],
        "headers": {"Authorization": "Bearer xyzzy"},
    }
    output = m.result(site + "/u/${{ var.x }}?p=1", spec, var={"x": "../a?b"})
    assert output["body"] == ["POST", "/u/..%2Fa%3Fb?p=1&q=a%26b", "Bearer xyzzy", "[1]"]
    assert (output["status"], output["headers"]["content-type"]) == (200, "application/json")
    assert "xyzzy" not in repr(m.engine.describe("m", "it"))


def test_failures_redirects_and_timeouts(m, site):
    assert m.failure(task(f"{site}/absent")) == "the answer is 404 Not Found"
    assert m.result(f"{site}/absent", {"accept": [404]})["status"] == 404
    assert m.result(f"{site}/moved", {})["body"][1] == "/new"
    assert "302" in m.failure(task(f"{site}/moved", {"headers": {"X-Api-Key": "k"}}))
    assert "timed out" in m.failure(task(f"{site}/slow", {"timeout": 0.3}))
