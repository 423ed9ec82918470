"""`--debug` logs the web and SpaceONE calls of a manifest, and none of its secrets."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import grpc
import pytest
from canary import BAD, NEW, OLD, WORD, leaks
from google.protobuf import descriptor_pb2, descriptor_pool
from grpc_reflection.v1alpha import reflection
from manifest_support import configure_spaceone, task


@pytest.fixture
def site(monkeypatch):
    """A web server that answers every GET with 204. Yields its host and port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def identity():
    """A gRPC server whose User.create echoes its request, and whose User.delete is missing."""
    file = descriptor_pb2.FileDescriptorProto(name="user.proto", package="v1", syntax="proto3")
    text = descriptor_pb2.FieldDescriptorProto.TYPE_STRING
    file.message_type.add(name="Info").field.add(name="password", number=1, type=text)
    service = file.service.add(name="User")
    for verb in ("create", "delete"):
        service.method.add(name=verb, input_type=".v1.Info", output_type=".v1.Info")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    echo = {"create": grpc.unary_unary_rpc_method_handler(lambda request, _: request)}
    server = grpc.server(
        ThreadPoolExecutor(2), [grpc.method_handlers_generic_handler("v1.User", echo)]
    )
    reflection.enable_server_reflection(["v1.User"], server, pool)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield f"grpc://127.0.0.1:{port}"
    server.stop(None)


def logged_calls(output):
    return re.findall(r" call (.*) \d+ ms", output)


def test_web_calls_are_logged_without_secrets(bench, cli, site):
    spec = {"params": {"q": "${{ var.token }}"}, "headers": {"X-Auth-Token": BAD}}
    uses = f"http://me:{NEW}@{site}/hooks/${{{{ var.token }}}}"
    bench.write("m.yaml", {"tasks": [task(uses, spec)]})
    output = cli("apply -f m.yaml --yes --debug -v", f"token={OLD}").output
    assert logged_calls(output) == [f"GET http://{site} 204"]
    assert leaks(output) == []


def test_a_token_that_nothing_marks_as_secret_is_not_logged(bench, cli, site):
    url = f"http://{site}/services/T0/B0/plainly-written?123456=abc&key=654321"
    bench.write("m.yaml", {"tasks": [task(url, {})]})
    result = cli("apply -f m.yaml --yes --debug")
    assert logged_calls(result.stderr) == [f"GET http://{site} 204"]
    assert not re.search("plainly-written|123456=|654321", result.stderr)


def test_the_address_of_a_configured_webhook_is_not_logged(bench, cli, site):
    # The site answers a POST with 501, so the webhook is also named in a warning.
    bench.engine.config.mkdir(parents=True, exist_ok=True)
    (bench.engine.config / "config.yaml").write_text(f"webhooks: ['http://{site}/{OLD}?k={NEW}']")
    bench.write("m.yaml", {"tasks": [task(f"http://{site}/", {})]})
    output = cli("apply -f m.yaml --yes --debug").output
    assert "the webhook at 127.0.0.1 failed: HTTP 501" in output
    assert leaks(output) == []


def test_spaceone_calls_are_logged_without_secrets(bench, cli, identity, monkeypatch):
    configure_spaceone(bench.folder, monkeypatch, identity, api_key=f"{WORD}-key")
    spec = {"resource_type": "identity.User", "mode": "EXEC", "data": {"password": OLD}}
    tasks = [task("resource", spec | {"verb": {"exec": verb}}) for verb in ("create", "delete")]
    bench.write("m.yaml", {"tasks": tasks})
    output = cli("apply -f m.yaml --yes --debug", status=1).output
    assert logged_calls(output)[-3:] == [
        f"gRPC {identity}/ServerReflectionInfo OK",
        f"gRPC {identity}/v1.User/create OK",
        f"gRPC {identity}/v1.User/delete UNIMPLEMENTED",
    ]
    assert leaks(output) == []
