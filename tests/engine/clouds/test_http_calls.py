"""Retries, paging and errors in the calls to a cloud that fails in various ways."""

import pytest
from bench import group, hot, resource
from openstack_mock import PASSWORD

from stackview.engine.clouds.openstack import api
from stackview.engine.clouds.openstack.cloud import OpenStackCloud
from stackview.engine.model.errors import CloudError, InvalidInput, OutcomeUnknown

CREATE = "POST /network/v2.0/networks"
NET = hot({"net": resource("Neutron::Net")})


@pytest.fixture
def cloud(mocked):
    return mocked.behind_its_back


@pytest.fixture
def patient(monkeypatch):
    """Retry long enough to outlast a transient failure, however slow the machine is."""
    monkeypatch.setattr(api, "_PATIENCE_WHEN_FAILING", 10_000)
    monkeypatch.setattr(api, "_PATIENCE_WHEN_LIMITED", 10_000)


def test_a_list_is_read_to_its_last_page_at_the_catalog_s_address(mock, cloud):
    ids = [mock.add("network", name="n" if n != 3 else "other")["id"] for n in range(7)]
    assert [item["id"] for item in cloud.search("network", name="n")] == ids[:3] + ids[4:]
    assert (mock.count("GET /network/v2.0/networks"), mock.count("/inside")) == (3, 0)


def test_a_token_is_renewed(mock, cloud):
    cloud.search("network")
    mock.tokens.clear()
    cloud.create("network", {}, "t")
    assert (mock.count("/auth/tokens"), len(mock.all("network"))) == (2, 1)


@pytest.mark.parametrize("status", [429, 500, 502, 503, 504, None])
def test_a_read_is_tried_again(mock, cloud, patient, status):
    id = mock.add("network")["id"]
    mock.fail(f"GET .*{id}", status, times=3)
    assert cloud.read("network", id)["id"] == id


def test_the_wait_that_a_service_asks_for_is_kept(mock, cloud, monkeypatch, patient):
    pauses = []
    monkeypatch.setattr(api.Api, "pause", lambda _, seconds: pauses.append(seconds))
    mock.fail(CREATE, 429, headers={"Retry-After": "7"})
    mock.fail(CREATE, 429, times=4)
    cloud.create("network", {}, "t")
    assert pauses[0] == 7 and pauses[1] < pauses[3] < 1 and len(mock.all("network")) == 1


def test_a_failure_that_lasts_is_reported(mock, cloud):
    mock.fail("GET .*networks", 503, times=999, body="<html><h1>503</h1><p>No server.</p></html>")
    with pytest.raises(CloudError, match=r"^Neutron: No server. \(HTTP 503\)$"):
        cloud.search("network")


@pytest.mark.parametrize(
    ("status", "acts"),
    [(500, False), (503, False), (500, True), (502, True), (504, True), (None, True)],
)
def test_a_create_that_fails_makes_one_object(mock, cloud, patient, status, acts):
    for _ in range(3):
        mock.add("network", description="somebody else's")
    mock.fail(CREATE, status, acts=acts)
    item = cloud.create("network", {"description": "ours", "tags": ["a"]}, "t")
    assert (item["description"], item["tags"], len(mock.all("network"))) == ("ours", ["a"], 4)


@pytest.mark.parametrize("status", [502, 504, None])
def test_a_create_that_may_still_be_running_is_not_sent_again(mock, mocked, status):
    mock.fail(CREATE, status)
    assert "may have been made" in mocked.run(mocked.preview(NET)).failure.reason
    assert mock.count(CREATE) == 1
    mocked.complete(mocked.engine.preview_retry("s"))
    assert len(mock.all("network")) == 1


def test_what_carries_no_mark_is_not_sent_again(mock, cloud):
    mock.fail("POST .*os-server-groups", 500)
    with pytest.raises(OutcomeUnknown):
        cloud.create("server_group", {"name": "g", "policy": "affinity"}, "t")
    assert mock.count("POST .*os-server-groups") == 1


def test_an_action_is_sent_again_only_if_it_was_refused(mock, cloud, monkeypatch):
    monkeypatch.setattr(api, "FIRST_PAUSE_SECONDS", 0.1)
    busy = {"conflictingRequest": {"message": "Cannot 'suspend' while it is in task_state x"}}
    mock.fail("/action", 409, body=busy)
    mock.fail("/action", 500, times=9)
    with pytest.raises(CloudError, match="HTTP 500"):
        cloud.act("server", "s1", "suspend", {})
    assert mock.count("/action") == 2


def test_a_conflict_that_will_not_pass_is_not_waited_for(mock, cloud):
    taken = {"NeutronError": {"type": "OverQuota", "message": "Quota exceeded."}}
    mock.fail(CREATE, 409, body=taken)
    with pytest.raises(CloudError, match=r"^Neutron: Quota exceeded. \(HTTP 409\)$"):
        cloud.create("network", {}, "t")
    assert mock.count(CREATE) == 1


def test_a_call_that_hangs_times_out(mock, mocked):
    mock.configure(mock=mock.entry(api_timeout=1, connect_retries=3, status_code_retries=3))
    mock.fail(CREATE, None, acts=True, hangs=True)
    item = mocked.behind_its_back.create("network", {}, "t")
    assert list(mock.all("network")) == [item["id"]]


def test_a_proxy_s_404_does_not_pass_for_a_deletion(mock, mocked):
    mocked.apply(NET)
    plan = mocked.engine.preview_delete("s")
    mock.fail("/networks/", 404, times=99, headers={"x-openstack-request-id": None})
    assert "something other than Neutron" in mocked.run(plan).failure.reason
    assert mocked.ids()["net"] in mock.all("network")


@pytest.mark.parametrize(
    "message",
    [
        "Invalid input for field/attribute server. Value: {sent}. Additional properties are bad",
        "Invalid input for field/attribute adminPass. Value: hunter-two. 'hunter-two' is bad",
        "bad: c2VjcmV0IHNjcmlwdA== with " + PASSWORD + " and {token} " + "and so on " * 200,
    ],
)
def test_an_error_is_short_and_holds_nothing_private(mock, cloud, message):
    private = ["c2VjcmV0IHNjcmlwdA==", "hunter-two", PASSWORD, *mock.tokens]
    said = message.format(sent={"user_data": private[0], "adminPass": private[1]}, token=private[3])
    mock.fail("POST .*/servers", 400, body={"badRequest": {"message": said}})
    with pytest.raises(CloudError, match="bad") as error:
        cloud.create("server", {"user_data": "secret script", "adminPass": "hunter-two"}, "t")
    assert len(str(error.value)) < 330 and not [p for p in private if p in str(error.value)]


def test_a_description_with_no_room_for_the_mark_is_refused(mock, cloud):
    assert cloud.create("router", {"description": "x" * 222}, "t")["description"] == "x" * 222
    with pytest.raises(CloudError, match="at most 222 characters"):
        cloud.create("router", {"description": "x" * 223}, "t")


@pytest.mark.parametrize(
    "described",
    [
        lambda text: resource("Neutron::SecurityGroup", description=text),
        lambda text: resource("Neutron::SecurityGroup", rules=[{"description": text}]),
        lambda text: {"type": "AWS::EC2::SecurityGroup", "properties": {"GroupDescription": text}},
    ],
)
def test_the_preview_already_refuses_such_a_description(mocked, described):
    assert mocked.preview(hot({"it": described("x" * 222)})).changes[0].action == "create"
    with pytest.raises(InvalidInput, match="at most 222 characters"):
        mocked.preview(hot({"it": described("x" * 223)}))


@pytest.mark.parametrize(("offered", "used"), [("2.100", "2.79"), ("2.65", "2.65")])
def test_the_microversion_is_one_that_both_know(mock, cloud, offered, used):
    mock.nova_version = offered
    cloud.search("server")
    assert mock.last_headers["OpenStack-API-Version"] == f"compute {used}"


def test_a_nova_that_is_too_old_is_named(mock, cloud):
    mock.nova_version = "2.38"
    assert cloud.unavailable_reason("server") == "Nova offers API 2.38, and at least 2.60 is needed"


def test_servers_that_are_building_are_polled_together(mock, mocked, monkeypatch):
    monkeypatch.setattr(OpenStackCloud, "poll_seconds", 1000)
    cloud, servers = mocked.behind_its_back, [mock.add("server", status="BUILD") for _ in range(20)]
    assert {cloud.read("server", item["id"])["status"] for item in servers} == {"BUILD"}
    servers[0]["status"] = "ACTIVE"
    mock.calls.clear()
    statuses = [cloud.read("server", item["id"])["status"] for item in servers]
    assert statuses == ["ACTIVE"] + ["BUILD"] * 19
    assert mock.calls == [
        "GET /compute/v2.1/servers",
        f"GET /compute/v2.1/servers/{servers[0]['id']}",
    ]


@pytest.mark.parametrize(
    ("status", "task", "shown"),
    [("DELETED", None, "DELETING"), ("ERROR", "deleting", "DELETING"), ("ACTIVE", "x", "BUSY")],
)
def test_a_server_with_a_task_is_not_at_rest(mock, cloud, status, task, shown):
    id = mock.add("server", status=status, **{"OS-EXT-STS:task_state": task})["id"]
    assert cloud.read("server", id)["status"] == shown


def test_a_quota_that_cannot_be_read_leaves_the_fit_unknown(mock, mocked):
    mock.fail("/quotas/", 403, times=9)
    fit = mocked.preview(NET).fit
    assert fit.verdict == "unknown" and "a quota is not known" in fit.reasons[0]


def test_many_steps_share_one_token(mock, mocked):
    mocked.apply(hot({"nets": group(40, resource("Neutron::Net"))}))
    assert (len(mock.all("network")), mock.count("/auth/tokens")) == (40, 1)
    mocked.delete()
    assert not mock.all("network")
