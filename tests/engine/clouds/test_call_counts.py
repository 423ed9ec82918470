"""How many calls an operation makes, and that the answers which its steps share are never stale."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest
from bench import eventually, group, hot, ref, resource

from stackview.engine.clouds.contract import poll_pause
from stackview.engine.clouds.openstack import api
from stackview.engine.clouds.openstack.cloud import OpenStackCloud
from stackview.engine.clouds.operation_cloud import OperationCloud
from stackview.engine.dryrun.event_loop import run_instantly
from stackview.engine.model.errors import CloudError
from stackview.engine.resources.step import Step

PORT = {"fixed_ips": [], "device_id": "", "device_owner": "", "status": "DOWN"}
DELETING = {"status": "ACTIVE", "OS-EXT-STS:task_state": "deleting"}


@pytest.fixture(autouse=True)
def answers_never_expire(mock, monkeypatch):
    monkeypatch.setattr(OpenStackCloud, "poll_seconds", 1000)


def calls_of(mock, mocked, plan):
    """Apply a plan, and count its calls to Neutron's objects. An id is written as `ID`."""
    mock.calls.clear()
    mocked.complete(plan, force=True)
    parts = (call.replace("/network/v2.0/", "").split("/") for call in mock.calls)
    return Counter(first + "/ID" * len(rest) for first, *rest in parts if first != "GET quotas")


def test_ports_share_what_is_read_of_their_network(mock, mocked):
    mock.defaults["port"] = PORT
    ports = group(6, resource("Neutron::Port", network=ref("net")))
    plan = mocked.preview(hot({"net": resource("Neutron::Net"), "ports": ports}))
    assert calls_of(mock, mocked, plan) == {
        "POST networks": 1,
        "GET networks/ID": 2,  # For its own attributes, and for those of all the ports.
        "GET segments": 1,
        "POST ports": 6,
        "GET ports/ID": 6,
    }
    assert calls_of(mock, mocked, mocked.engine.preview_delete("s")) == {
        "GET ports/ID": 6,  # Whether a server uses it.
        "DELETE ports/ID": 6,
        "GET subnets": 1,
        "DELETE networks/ID": 1,
    }


def test_a_delete_that_neutron_answers_with_404_counts_only_if_the_object_has_gone(mock, mocked):
    mock.defaults["security_group"] = {"security_group_rules": []}
    rule = resource("Neutron::SecurityGroupRule", security_group=ref("group"))
    mocked.complete(
        mocked.preview(hot({"group": resource("Neutron::SecurityGroup"), "rule": rule})), force=True
    )
    mock.fail("DELETE .*security-group-rules", 404)
    mocked.run(mocked.engine.preview_delete("s"), force=True)
    assert (mocked.engine.stacks()[0].status, len(mock.all("security_group"))) == (
        "DELETE_FAILED",
        1,
    )
    mock.all("security_group_rule").clear()
    assert calls_of(mock, mocked, mocked.engine.preview_delete("s")) == {
        "DELETE security-group-rules/ID": 1,
        "GET security-group-rules/ID": 1,
        "DELETE security-groups/ID": 1,
    }


@pytest.mark.parametrize("refused", [False, True])
def test_a_floating_ip_is_bound_as_it_is_created_unless_neutron_refuses(mock, mocked, refused):
    mock.add("network", name="public", **{"router:external": True})
    port = mock.add("port", network_id="n", **PORT)["id"]
    mock.defaults["floatingip"] = {"port_id": None}
    mock.fail("POST .*floatingips", 404, times=int(refused), body={"message": "is not reachable"})
    address = resource("Neutron::FloatingIP", floating_network="public", port_id=port)
    calls = calls_of(mock, mocked, mocked.preview(hot({"address": address})))
    assert [item["port_id"] for item in mock.all("floatingip").values()] == [port]
    assert (calls["POST floatingips"], calls["PUT floatingips/ID"]) == (1 + refused, refused)


def test_a_floating_ip_whose_tags_are_refused_is_made_only_once(mock, mocked):
    mock.add("network", name="public", **{"router:external": True})
    given = {
        "port_id": mock.add("port", network_id="n", **PORT)["id"],
        "value_specs": {"tags": ["a"]},
    }
    mock.fail("PUT .*/tags", 403, times=2)
    address = resource("Neutron::FloatingIP", floating_network="public", **given)
    mocked.run(mocked.preview(hot({"address": address})), force=True)
    assert (mock.count("PUT .*/tags"), len(mock.all("floatingip"))) == (1, 1)


def test_a_name_is_looked_up_once_and_again_after_a_change_of_its_kind(mock, mocked):
    cloud = OperationCloud(mocked.behind_its_back)
    assert cloud.lookup_id("network", "blue") is None
    old = mock.add("network", name="blue")["id"]
    mock.fail("GET .*networks", 403)
    with pytest.raises(CloudError):
        cloud.lookup_id("network", "blue")
    mock.calls.clear()
    with ThreadPoolExecutor(8) as pool:
        assert {*pool.map(cloud.lookup_id, ["network"] * 8, ["blue"] * 8)} == {old}
    assert len(mock.calls) == 1
    cloud.update("neutron.network", old, {"name": "green"})
    new = cloud.create("network", {"name": "blue"}, "t")["id"]
    assert cloud.lookup_id("network", "blue") == cloud.lookup_id("network", new) == new
    assert cloud.lookup_id("port", new) is None
    cloud.delete("network", new)
    assert cloud.lookup_id("network", "blue") is cloud.lookup_id("network", new) is None


def test_a_shared_read_is_renewed_by_a_change_that_can_alter_it(mock, mocked):
    cloud, network = OperationCloud(mocked.behind_its_back), mock.add("network", subnets=[])
    cloud.read_cached("network", network["id"], ["subnet"])["subnets"].append("scribble")
    network["subnets"] = ["new"]
    assert cloud.read_cached("network", network["id"], ["subnet"])["subnets"] == []
    assert cloud.read("network", network["id"])["subnets"] == ["new"]
    cloud.create("subnet", {}, "t")
    assert cloud.read_cached("network", network["id"], ["subnet"])["subnets"] == ["new"]


def test_servers_that_are_being_deleted_are_polled_together(mock, mocked):
    cloud, queries = mocked.behind_its_back, []
    servers = [mock.add("server", updated=f"12:0{n}", **DELETING) for n in range(5)]

    def still_active(query):
        queries.append(query)
        return {"servers": [s for s in mock.all("server").values() if s["status"] == "ACTIVE"]}

    mock.canned["/compute/v2.1/servers"] = still_active
    assert {cloud.read("server", item["id"])["status"] for item in servers} == {"DELETING"}
    servers[0] |= {"status": "ERROR", "OS-EXT-STS:task_state": None}
    del mock.all("server")[servers[1]["id"]]
    mock.calls.clear()
    statuses = [(cloud.read("server", item["id"]) or {}).get("status") for item in servers]
    assert statuses == ["ERROR", None, "DELETING", "DELETING", "DELETING"]
    assert (len(mock.calls), queries) == (3, [{"status": "ACTIVE", "changes-since": "12:00"}])


def test_even_one_server_is_polled_by_a_listing_while_it_builds(mock, mocked):
    cloud, id = mocked.behind_its_back, mock.add("server", status="BUILD")["id"]
    cloud.read("server", id)
    mock.calls.clear()
    assert cloud.read("server", id)["status"] == "BUILD"
    assert mock.calls == ["GET /compute/v2.1/servers"]


def test_a_server_that_nova_only_hides_is_deleted_by_force(mock, mocked):
    cloud, id = mocked.behind_its_back, mock.add("server", status="SOFT_DELETED")["id"]
    mock.fail(f"POST .*{id}/action", 202)
    cloud.read("server", id)
    cloud.delete("server", id)
    assert mock.calls[-1] == f"POST /compute/v2.1/servers/{id}/action"


def test_polls_begin_fine_and_grow_to_a_limit():
    assert [poll_pause(waited, 2) for waited in (0, 4, 8, 16, 600)] == [0.5, 0.5, 1, 2, 2]


def test_steps_that_began_at_different_times_poll_together():
    step = SimpleNamespace(cloud=SimpleNamespace(poll_seconds=2, simulated=False))

    async def first_poll(began):
        await asyncio.sleep(began)
        await asyncio.sleep(next(Step.pauses(step)))
        return asyncio.get_running_loop().time()

    async def all_steps():
        return await asyncio.gather(*map(first_poll, (0, 0.1, 0.3, 0.4, 0.7)))

    assert run_instantly(all_steps(), object) == pytest.approx([0.5, 0.5, 0.5, 1, 1])


def test_the_first_call_to_a_service_goes_alone(mock, mocked, monkeypatch):
    monkeypatch.setattr(api, "_FIRST_CALL_SECONDS", 1000)
    cloud = mocked.behind_its_back
    mock.fail("GET .*networks/first", 404, hangs=True)
    with ThreadPoolExecutor(3) as pool:
        first = pool.submit(cloud.read, "network", "first")
        eventually(lambda: mock.count("networks/first"))
        second = pool.submit(cloud.read, "network", "second")
        assert cloud.read("server", "other") is None
        wait([second], 0.1)
        held_back = not mock.count("networks/second")
        mock.closing.set()
    assert (held_back, first.result(), second.result()) == (True, None, None)
