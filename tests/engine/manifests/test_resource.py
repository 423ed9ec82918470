"""`@modules/resource`. The tests marked `peer` start the real identity service."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_reflection.v1alpha import reflection
from manifest_support import CASES, TESTS, append_line, configure_spaceone, real_identity, task

from stackview.engine import ManifestInputs, Refused

PASSWORD = "Example-pass1"
DOMAIN_ID = "${{ tasks.domain.output.domain_id }}"


def identity(kind, data, *matches, id=None, **spec):
    spec = {"resource_type": f"identity.{kind}", "data": data, "matches": [*matches], **spec}
    return task("resource", spec, id=id or kind.lower())


def domain(name, **data):
    return identity("Domain", {"name": name, **data}, "name")


def user(user_id="sol@example.com", spec=None, **data):
    data = {"user_id": user_id, "password": PASSWORD, "domain_id": DOMAIN_ID, **data}
    return identity("User", data, "user_id", "domain_id", **spec or {})


def test_without_the_extra_the_error_says_how_to_install_it(m, monkeypatch):
    monkeypatch.setitem(sys.modules, "stackview.engine.manifests.modules.spaceone", None)
    with pytest.raises(Refused, match=r"pip install .*\[spaceone\]"):
        m.preview(append_line("first"), domain("d"))


def test_no_configuration_and_no_server(m, monkeypatch):
    assert "SpaceONE is not configured" in m.preview(domain("d")).warnings[0].message
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        configure_spaceone(m.folder, monkeypatch, f"grpc://127.0.0.1:{closed.getsockname()[1]}")
        assert "cannot reach grpc://127.0.0.1" in m.failure(domain("d"))


def test_tls_checks_the_certificate(m, monkeypatch):
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key"]
    subprocess.run(
        ["openssl", "req", "-x509", *key, *names, "-out", "pem"], check=True, capture_output=True
    )
    server = grpc.server(ThreadPoolExecutor(2))
    reflection.enable_server_reflection(["example.Domain_"], server)
    pair = [(m.folder / name).read_bytes() for name in ("key", "pem")]
    port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
    server.start()
    try:
        configure_spaceone(m.folder, monkeypatch, f"grpc+ssl://127.0.0.1:{port}/v1")
        assert "cannot reach" in m.failure(domain("d"))
        # gRPC reads its roots once in a process.
        monkeypatch.setenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", str(m.folder / "pem"))
        code = (
            "from stackview.engine import *; print(Engine().preview('m', ManifestInputs('m.yaml')))"
        )
        result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        assert "has no resource 'Domain'; did you mean 'Domain_'" in result.stdout
    finally:
        server.stop(None)


@pytest.fixture(scope="class")
def endpoint():
    with real_identity(18310) as endpoint:
        yield endpoint


@pytest.mark.peer
class TestOpenService:
    @pytest.fixture(autouse=True)
    def configured(self, m, endpoint, monkeypatch):
        configure_spaceone(m.folder, monkeypatch, endpoint)

    @pytest.mark.parametrize("case", [c for c in CASES if "needs" in c], ids=lambda c: c["name"])
    def test_recorded_case(self, m, case, monkeypatch):
        m.check_case(case, monkeypatch)

    def test_a_match_is_updated_once(self, m):
        first = domain("once", tags={"a": 1, "b": "x"}), user(name=7, user_type="USER")
        assert m.preview(*first).changes[0].note.endswith("create")
        for outcome in ("created", "unchanged"):
            m.apply(*first)
            assert (m.logged_lines("domain"), m.logged_lines("user")) == ([outcome], [outcome])
        second = domain("once", tags={"a": 1}), user(name="Sol", user_type="USER")
        assert m.preview(*second).changes[0].note.endswith("update tags")
        m.apply(*second)
        assert (m.output("domain")["tags"], m.output("user")["name"]) == ({"a": 1}, "Sol")
        m.apply(*second)
        assert m.logged_lines("domain") + m.logged_lines("user") == ["unchanged"] * 2
        third = second[0], user(name="Other", user_type="API_USER")
        assert "cannot set user_type" in m.failure(*third)
        m.apply(second[0], user(name="Sol", spec={"create_data": {"user_type": "API_USER"}}))
        assert m.logged_lines("user") == ["unchanged"]

    def test_update_data_carries_a_password_and_null_verbs_call_once(self, m):
        m.apply(domain("pass"), user())
        changed = user(name="New", spec={"update_data": {"password": "Another-pass2"}})
        login = {"user_id": "sol@example.com", "domain_id": DOMAIN_ID}
        login["credentials"] = {"password": "Another-pass2"}
        token = identity("Token", login, verb={"read": None, "create": "issue", "update": None})
        for _ in range(2):
            m.apply(domain("pass"), changed, token)
        assert m.output("token")["access_token"].count(".") == 2
        assert m.engine.describe("m", "token").attributes["output"]["access_token"] == "******"

    def test_pages_columns_and_several_hits(self, m):
        users = user("u${{ item }}@example.com", name="Same") | {"loop": [1, 2, 3]}
        m.bench.write("columns.yaml", {"template": {"list": ["user_id|login"]}})
        listing = identity(
            "User",
            {"domain_id": DOMAIN_ID, "query": {"sort": {"key": "user_id"}}},
            id="all",
            mode="EXEC",
            verb={"exec": "list"},
            pagination={"size": 2},
            output={"template": "file", "options": {"file": "columns.yaml"}},
        )
        m.apply(domain("pages"), users, listing)
        assert m.output("all") == [{"login": f"u{n}@example.com"} for n in (1, 2, 3)]
        same = identity("User", {"name": "Same", "domain_id": DOMAIN_ID}, "name", "domain_id")
        assert "3 of identity.User match" in m.failure(domain("pages"), same)
        nobody = identity("Domain", {"name": ""}, "name", mode="READ_ONLY")
        m.apply(nobody)
        assert m.output("domain") == {}


@pytest.fixture
def secured_endpoint():
    """Start the real identity service with tokens enforced, and yield its endpoint."""
    with real_identity(18311, tokens=True) as endpoint:
        yield endpoint


@pytest.mark.peer
def test_with_tokens_enforced(secured_endpoint, m, monkeypatch):
    file = configure_spaceone(m.folder, monkeypatch, secured_endpoint)
    assert "ERROR_AUTHENTICATE_FAILURE" in m.failure(domain("locked"), user())
    config_set = f'#!/bin/sh\nsed -i "/^$3:/d" {file}\necho "$3: $4" >> {file}\n'
    m.bench.write("bin/spacectl", config_set).chmod(0o700)
    monkeypatch.setenv("PATH", str(m.folder / "bin"), prepend=":")
    sample = ManifestInputs(
        TESTS.parent / "samples/manifests/first-time-setup.yaml", {"password": PASSWORD}
    )
    for outcome in ("created", "unchanged"):
        m.bench.complete(m.engine.preview("m", sample))
        assert m.logged_lines("staff/0") == [outcome]
    assert m.output("token")["access_token"] not in repr(m.engine.events("m"))
