"""Octavia's types, on the local cloud, the mock and the real service."""

import os
import subprocess
from pathlib import Path

import pytest
from bench import actions, attr, hot, ref, resource
from real_support import killed_after

from stackview.engine import InvalidInput
from stackview.engine.clouds.openstack import api
from stackview.engine.services.octavia.life_cycle import CASCADE

REAL = [pytest.mark.peer, pytest.mark.timeout(1200)]
KINDS = ("loadbalancer", "listener", "pool", "member", "healthmonitor")
KIND_OF = dict(zip(("balancer", "listener", "pool", "member", "monitor"), KINDS, strict=True))
# This runs in the real services' Python, and reports a failure to Octavia as a provider would.
REPORT_ERROR = """
import sys
from octavia.api.drivers.driver_agent.driver_updater import DriverUpdater
from octavia.common import service

service.prepare_service(["provider", "--config-file", sys.argv[1]])
failed = {f"{kind}s": [{"id": id, "provisioning_status": "ERROR"}]
          for kind, id in zip(sys.argv[2::2], sys.argv[3::2])}
assert DriverUpdater().update_loadbalancer_status(failed)["status_code"] == 200
"""


@pytest.fixture
def octavia(request):
    """Return the test cloud (a `World`) whose fixture the test's parameter names."""
    if request.param == "mocked":
        mock = request.getfixturevalue("mock")
        ranges = {"cidr": "10.0.0.0/24", "gateway_ip": "10.0.0.1"}
        mock.add("subnet", name="private-subnet", network_id=mock.add("network")["id"], **ranges)
        mock.canned["/octavia/v2.0/lbaas/quotas/defaults"] = {"quota": {"load_balancer": 2}}
    return request.getfixturevalue(request.param)


def on(*names):
    """Return a decorator that runs a test on each of the named cloud fixtures.

    `real` and `member` are the real services, as an admin and as a non-admin.
    """
    worlds = [pytest.param(n, marks=REAL) if n in ("real", "member") else n for n in names]
    return pytest.mark.parametrize("octavia", worlds, indirect=True)


def full_stack(**changes):
    """Return a template with one resource of each type.

    A keyword gives a resource further properties or, if it is None, leaves the resource out.
    """
    basics = {
        "balancer": ("LoadBalancer", {"vip_subnet": "private-subnet"}),
        "listener": (
            "Listener",
            {"loadbalancer": ref("balancer"), "protocol": "HTTP", "protocol_port": 80},
        ),
        "pool": (
            "Pool",
            {"listener": ref("listener"), "protocol": "HTTP", "lb_algorithm": "ROUND_ROBIN"},
        ),
        "member": ("PoolMember", {"pool": ref("pool"), "address": "10.0.0.7", "protocol_port": 80}),
        "monitor": (
            "HealthMonitor",
            {"pool": ref("pool"), "type": "HTTP", "delay": 5, "max_retries": 3, "timeout": 2},
        ),
    }
    resources = {
        name: resource(f"Octavia::{kind}", **properties | more)
        for name, (kind, properties) in basics.items()
        if (more := changes.get(name, {})) is not None
    }
    return hot(resources, outputs={"address": {"value": attr("balancer", "vip_address")}})


def in_cloud(world):
    return world.objects(*KINDS)


def recorded(world):
    return {(KIND_OF[path], id) for path, id in world.ids().items()}


def apply_and_verify(world, template, **more):
    """Apply a template, see that the cloud matches it, and return the paths that got new ids."""
    before = world.ids() if world.engine.stacks() else {}
    world.apply(template, **more)
    assert in_cloud(world) == recorded(world)
    assert world.run_check().succeeded
    assert actions(world.preview(template, refresh=True)) == {}
    return {path for path, id in world.ids().items() if before.get(path) != id}


def foreseen_failure(octavia, plan):
    """Check that a plan does not fit, force it, and return its failure."""
    assert plan.fit.verdict == "no-fit"
    return octavia.run(plan, force=True).failure


def put_in_error(world, *paths):
    objects = [(KIND_OF[path], world.ids()[path]) for path in paths]
    if world.cloud_name.startswith("peer"):
        peer = Path(os.environ["OS_CLIENT_CONFIG_FILE"]).parent
        python, config = "openstack-venv/bin/python", "openstack-state/etc/octavia.conf"
        words = [word for pair in objects for word in pair]
        plugins = os.environ | {"PYTHONPATH": str(peer / "openstack-state/python")}
        command = [peer / python, "-c", REPORT_ERROR, peer / config, *words]
        subprocess.run(command, check=True, env=plugins)
    for kind, id in objects:
        if world.cloud_name == "local":
            world.behind_its_back.update(kind, id, {"provisioning_status": "ERROR"})
        elif world.cloud_name == "mock":
            world.mock.all(kind)[id]["provisioning_status"] = "ERROR"


@on("local", "mocked", "member")
def test_each_type_is_created_updated_replaced_and_deleted(octavia):
    first = {
        "listener": {"allowed_cidrs": ["10.0.0.5/24", "192.0.2.0/24"], "connection_limit": 9},
        "pool": {"session_persistence": {"type": "APP_COOKIE", "cookie_name": "cart"}},
        "member": {"tags": ["blue", "a"], "subnet": "private-subnet"},
        "monitor": {"url_path": "/health", "expected_codes": "200,204"},
    }
    apply_and_verify(octavia, full_stack(**first))
    ids = octavia.ids()
    # A new process does not know which pool a member is in.
    octavia.engine.close()
    octavia.engine = octavia.reopened()
    second = {
        "balancer": {"name": "front", "description": "the shop"},
        "listener": {"allowed_cidrs": []},
        "pool": {"lb_algorithm": "SOURCE_IP"},
        "member": {"weight": 0, "subnet": "private-subnet"},
        "monitor": {"delay": 10},
    }
    assert apply_and_verify(octavia, full_stack(**second)) == set()
    now = {path: octavia.behind_its_back.read(KIND_OF[path], id) for path, id in ids.items()}
    assert (now["balancer"]["name"], now["listener"]["connection_limit"]) == ("front", -1)
    assert not now["listener"]["allowed_cidrs"] and not now["pool"]["session_persistence"]
    assert (now["member"]["weight"], now["member"]["tags"]) == (0, [])
    assert now["monitor"]["delay"] == 10 and now["monitor"]["url_path"] in (None, "/")

    # Each replacement here conflicts with the object that it replaces.
    third = second | {"member": {"monitor_port": 81}, "monitor": {"type": "TCP"}}
    assert apply_and_verify(octavia, full_stack(**third)) == {"member", "monitor"}
    fourth = third | {"pool": {"protocol": "PROXY"}, "member": None, "monitor": None}
    assert apply_and_verify(octavia, full_stack(**fourth)) == {"pool"}
    listener = octavia.behind_its_back.read("listener", ids["listener"])
    assert listener["default_pool_id"] == octavia.ids()["pool"]
    fifth = fourth | {"listener": {"protocol_port": 8080}, "pool": None}
    assert apply_and_verify(octavia, full_stack(**fifth)) == {"listener"}
    octavia.delete()
    assert not in_cloud(octavia)


@on("local", "mocked", "member")
def test_what_is_in_error_is_replaced_and_deleted(octavia):
    template = full_stack()
    apply_and_verify(octavia, template)
    put_in_error(octavia, "member", "monitor", "pool")
    assert not octavia.run_check().succeeded
    assert apply_and_verify(octavia, template, refresh=True) == {"pool", "member", "monitor"}

    put_in_error(octavia, "listener", "balancer")
    for change in ({"member": {"weight": 5}}, {"member": None}):
        reason = foreseen_failure(octavia, octavia.preview(full_stack(**change))).reason
        assert f"{octavia.ids()['balancer']} is in ERROR" in reason and "--refresh" in reason
    assert in_cloud(octavia) == recorded(octavia)
    octavia.delete()
    assert not in_cloud(octavia)


@on("local", "mocked")
@pytest.mark.parametrize("path", KIND_OF)
def test_any_one_object_in_error_is_replaced_and_deleted(octavia, path):
    octavia.apply(full_stack())
    put_in_error(octavia, path)
    assert path in apply_and_verify(octavia, full_stack(), refresh=True)
    put_in_error(octavia, path)
    octavia.delete()
    assert not in_cloud(octavia)


@on("local", "mocked")
@pytest.mark.parametrize("broken", ["balancer", "pool"])
@pytest.mark.parametrize("whose", ["foreign", "retained"])
def test_a_parent_in_error_takes_along_nothing_that_should_stay(octavia, broken, whose):
    octavia.apply(full_stack(member={"_deletion_policy": "Retain"} if whose == "retained" else {}))
    kept = octavia.ids()["member"]
    if whose == "foreign":
        fields = {"pool_id": octavia.ids()["pool"], "address": "10.0.0.8", "protocol_port": 80}
        kept = octavia.behind_its_back.create("member", fields, "theirs")["id"]
    put_in_error(octavia, broken)
    before = in_cloud(octavia)
    failure = foreseen_failure(octavia, octavia.engine.preview_delete("s"))
    assert f"does not delete member {kept}" in failure.reason and in_cloud(octavia) == before
    octavia.behind_its_back.act(KIND_OF[broken], octavia.ids()[broken], CASCADE, {})
    octavia.complete(octavia.engine.preview_retry("s"))


def test_a_listener_replacement_that_fails_halfway_is_finished_by_a_retry(bench):
    bench.apply(full_stack())
    bench.engine.mark_unhealthy("s", "listener")
    bench.cloud(faults=[{"call": "create", "kind": "member", "times": 1}])
    assert not bench.run(bench.preview(full_stack())).succeeded
    bench.complete(bench.engine.preview_retry("s"))
    ids = bench.ids()
    assert bench.objects(*KINDS) == recorded(bench)
    assert bench.behind_its_back.read("listener", ids["listener"])["default_pool_id"] == ids["pool"]


@on("real")
def test_a_delete_that_is_killed_is_finished_by_a_retry(octavia):
    octavia.apply(full_stack())
    killed_after("DELETE /lbaas/pools/.*/members/.*", "delete", "s")
    octavia.complete(octavia.engine.preview_retry("s"))
    assert not in_cloud(octavia)


@on("mocked")
def test_a_lost_answer_a_foreign_member_and_the_quota(octavia, mock):
    mock.fail("POST .*/members", 500, acts=True)
    apply_and_verify(octavia, full_stack())
    mock.canned["/octavia/v2.0/lbaas/quotas/p1"] = {"quota": {"load_balancer": 1}}
    assert "quota for load_balancers" in octavia.preview(full_stack(), name="t").fit.reasons[0]
    pool = octavia.ids()["pool"]
    foreign = [mock.add("member", of=pool, provisioning_status="ACTIVE") for _ in range(4)]
    assert len(octavia.behind_its_back.search("member")) == 5
    failure = foreseen_failure(octavia, octavia.engine.preview_delete("s"))
    assert f"in use by member {foreign[0]['id']}" in failure.reason
    mock.all("member").clear()
    octavia.complete(octavia.engine.preview_retry("s"))
    assert not in_cloud(octavia)


@on("mocked")
@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("PUT .*/loadbalancers", "Invalid state PENDING_UPDATE of loadbalancer resource 1"),
        ("PUT .*/members", "Load Balancer 1 is immutable and cannot be updated."),
    ],
)
def test_a_busy_balancer_is_waited_for(octavia, mock, monkeypatch, call, words):
    octavia.apply(full_stack())
    monkeypatch.setattr(api, "FIRST_PAUSE_SECONDS", 0)  # Each call gives up at once.
    mock.fail(call, 409, times=3, body={"faultstring": words})
    apply_and_verify(octavia, full_stack(balancer={"name": "front"}, member={"weight": 3}))
    assert mock.count(call) == 4


@on("mocked")
def test_any_other_conflict_is_final(octavia, mock):
    words = "Another member on this pool is already using ip 10.0.0.7 on protocol_port 80"
    mock.fail("POST .*/members", 409, times=9, body={"faultstring": words})
    assert words in octavia.run(octavia.preview(full_stack())).failure.reason
    assert mock.count("POST .*/members") == 1


def test_a_monitor_that_does_not_suit_its_pool_is_refused(bench):
    fit = bench.preview(full_stack(monitor={"type": "UDP-CONNECT"})).fit
    assert fit.verdict == "no-fit"
    assert fit.reasons == ("monitor: a HTTP pool cannot have a UDP-CONNECT monitor",)


def test_a_missing_octavia_is_refused_at_preview(mock, mocked):
    mock.add("subnet", name="private-subnet")
    del mock.catalog["load-balancer"]
    with pytest.raises(InvalidInput, match="has no Octavia"):
        mocked.preview(full_stack())


@on("mocked")
def test_null_in_place_of_a_list_is_an_empty_list(octavia, mock):
    template = full_stack(listener={"allowed_cidrs": ["10.0.0.0/24"]})
    mock.add("network", name="private")
    pairs = [{"ip_address": "10.0.0.4"}]
    port = resource("Neutron::Port", network="private", allowed_address_pairs=pairs)
    template["resources"]["port"] = port
    mock.defaults["port"] = {"fixed_ips": None, "security_groups": None, "tags": None}
    octavia.apply(template)
    ids = octavia.ids()
    mock.all("listener")[ids["listener"]]["allowed_cidrs"] = None
    mock.all("port")[ids["port"]]["allowed_address_pairs"] = None
    assert not octavia.run_check().succeeded
    found = octavia.engine.show("s").resources
    drift = {path: [diff.property for diff in found[path].drift] for path in ("listener", "port")}
    assert drift == {"listener": ["allowed_cidrs"], "port": ["allowed_address_pairs"]}
    octavia.apply(template, refresh=True)
    assert octavia.run_check().succeeded


@on("mocked")
def test_a_member_that_already_has_its_new_value_raises_no_false_alarm(octavia):
    octavia.apply(full_stack())
    octavia.behind_its_back.update("member", octavia.ids()["member"], {"weight": 5})
    plan = octavia.preview(full_stack(member={"weight": 5, "tags": ["new"]}), refresh=True)
    assert plan.fit.verdict != "no-fit", plan.fit.reasons
    octavia.complete(plan)
