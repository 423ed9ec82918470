"""`OS::Heat::Stack`: its members are the parent's, in whichever region or cloud they live."""

import asyncio
import json
import uuid

import pytest
import yaml
from bench import actions, attr, change_of, group, hot, probe, ref, resource, server
from heat_stack import HeatStack
from openstack_mock import PASSWORD, MockCloud
from real_support import killed_after

from stackview.engine import InvalidInput

NET = hot({"net": resource("Neutron::Net", name="n")}, outputs={"id": {"value": ref("net")}})
SECRET, RENEWED = str(uuid.uuid4()), str(uuid.uuid4())


def remote(template, parameters=None, **context):
    text = template if "get_file" in template else yaml.safe_dump(template)
    return resource("Heat::Stack", template=text, parameters=parameters, context=context or None)


def stored_bytes(world):
    return b"".join(f.read_bytes() for f in (world.folder / "state").rglob("*") if f.is_file())


def test_members_are_planned_with_the_parent_and_secrets_stay_masked(bench):
    bench.write("site/boot.sh", "echo hello")
    bench.write("site/disk.yaml", hot({"volume": resource("Cinder::Volume", size=1)}))
    word = {"type": "string", "hidden": True, "default": "default-word"}
    child = hot(
        {
            "web": server(user_data={"get_file": "boot.sh"}, metadata={"w": {"get_param": "word"}}),
            "disk": resource("disk.yaml"),
        },
        parameters={"word": word},
        outputs={"web": {"value": {"id": ref("web")}}, "word": {"value": {"get_param": "word"}}},
    )
    # As an editor on Windows saves it.
    text = "\ufeff" + yaml.safe_dump(child).replace("\n", "\r\n")
    (bench.folder / "site/child.yaml").write_bytes(text.encode())

    def parent(**context):
        outputs = {"all": attr("a", "outputs"), "web": attr("a", "outputs", "web", "id")}
        outputs |= {"id": ref("a"), "name": attr("a", "stack_name")}
        stack = remote({"get_file": "site/child.yaml"}, {"word": "given-word"}, **context)
        return hot({"a": stack}, outputs={name: {"value": v} for name, v in outputs.items()})

    plan = bench.preview(parent())
    assert [*actions(plan)] == ["a", "a/disk", "a/disk/volume", "a/web"]
    assert plan.fit.verdict == "fits" and "a/web" in plan.fit.placements
    assert change_of(plan, "a/web").location.file.endswith("site/child.yaml")
    outputs, ids = bench.complete(plan).outputs, bench.ids()
    assert outputs["all"] == {"web": {"id": ids["a/web"]}, "word": "******"}
    assert (outputs["web"], outputs["id"]) == (ids["a/web"], ids["a"])
    assert outputs["name"].startswith("s-a-")
    assert "-word" not in json.dumps(plan.to_json()) + bench.engine.template("s")
    assert not actions(bench.preview(parent()))

    with pytest.raises(InvalidInput, match=r"cannot reach the region.*--rehearse"):
        bench.preview(parent(region_name="far"))
    moved = bench.preview(parent(region_name="far"), rehearse=True)
    assert set(actions(moved).values()) == {"replace"} and moved.fit.verdict == "unknown"
    assert "data-loss" in change_of(moved, "a/disk/volume").effects
    assert any("stands in" in warning.message for warning in moved.warnings)
    bench.engine.protect("s", "a/disk/volume")
    assert "is protected" in bench.preview(parent(region_name="far"), rehearse=True).refusals[0]


def test_the_secrets_of_a_template_given_as_text_stay_masked_in_a_group(bench):
    hidden = {"type": "string", "hidden": True}
    child = hot(
        {"it": probe(value={"get_param": "given"})},
        parameters={"given": hidden, "kept": hidden | {"default": "default-word"}},
    )
    bench.write("child.yaml", child)
    members = {"inline": child, "file": {"get_file": "child.yaml"}}
    template = hot({n: group(1, remote(t, {"given": "given-word"})) for n, t in members.items()})
    plan = bench.preview(template)
    assert {"inline/0/it", "file/0/it"} < actions(plan).keys()
    bench.complete(plan)
    shown = [plan.to_json(), bench.engine.template("s"), bench.engine.describe("s", "inline")]
    assert "-word" not in repr(shown) and not actions(bench.preview(template))


def test_the_timeout_stops_the_operation(bench, monkeypatch):
    call_later = asyncio.BaseEventLoop.call_later
    monkeypatch.setattr(
        asyncio.BaseEventLoop,
        "call_later",
        lambda loop, delay, *more, **how: call_later(loop, delay % 420, *more, **how),
    )
    slow = remote(hot({"it": probe(wait_secs=50)}))
    slow["properties"]["timeout"] = 7
    assert (
        "a timed out after 7 minutes" in bench.run(bench.preview(hot({"a": slow}))).failure.reason
    )


def test_a_template_that_cannot_be_used_is_refused(bench):
    with pytest.raises(InvalidInput, match=r"main.yaml#a.*unknown type"):
        bench.preview(hot({"a": remote(hot({"x": resource("No::Such")}))}))
    text = {"str_replace": {"template": yaml.safe_dump(NET), "params": {"n\n": {"get_param": "p"}}}}
    secret = {"p": {"type": "string", "hidden": True, "default": "open-sesame\n"}}
    with pytest.raises(InvalidInput, match="pass it under 'parameters'"):
        bench.preview(hot({"a": resource("Heat::Stack", template=text)}, parameters=secret))


@pytest.fixture
def other(mocked):
    """Return a second mock cloud. The first one's Barbican holds two credentials for it."""
    cloud = MockCloud()
    cloud.regions = ["far"]
    mocked.mock.catalog["key-manager"] = "/barbican/v1"
    for id in (SECRET, RENEWED):
        url = f"/barbican/v1/secrets/{id}"
        about = {"secret_ref": url, "status": "ACTIVE", "content_types": {"default": "text/plain"}}
        payload = json.dumps({"auth_type": "v3password"} | cloud.entry())
        mocked.mock.canned |= {url: about, f"{url}/payload": payload}
    yield cloud
    cloud.close()


def test_another_cloud_gets_the_calls_and_is_never_taken_for_gone(mocked, other):
    home, template = mocked.mock, hot({"a": remote(NET, credential_secret_id=SECRET)})
    other.canned["/network/v2.0/quotas/p1/details"] = {
        "quota": {"network": {"limit": 0, "used": 0, "reserved": 0}}
    }
    assert "a/net: over the quota" in mocked.preview(template).fit.reasons[0]
    other.canned["/network/v2.0/quotas/p1/details"] = {"quota": {}}
    plan = mocked.preview(template)
    address = other.url.removeprefix("http://")
    assert change_of(plan, "a").note == f"{address}/identity, project p1, region far"
    assert plan.fit.verdict == "fits" and not other.count("POST /network")
    mocked.engine.save_plan(plan, mocked.folder / "plan.json")
    mocked.complete(mocked.engine.load_plan(mocked.folder / "plan.json"))
    assert [*other.all("network")] == [mocked.ids()["a/net"]] and not home.count("/network")
    assert mocked.run_check().succeeded
    home.configure(mock=home.entry(), far=other.entry())
    with mocked.engine.on_cloud("far") as there:
        assert there.project.read().owner("network", mocked.ids()["a/net"]).resource == "a/net"
    assert PASSWORD.encode() not in stored_bytes(mocked)

    # The credential now leads to another project, in which the network would be "not found".
    other.project = "p2"
    mocked.engine.close()
    mocked.engine = mocked.reopened()
    failure = mocked.run(mocked.engine.preview_delete("s")).failure
    assert "now points at the project" in failure.reason and other.all("network")
    other.project = "p1"
    mocked.engine.close()
    mocked.engine = mocked.reopened()
    mocked.delete()
    assert not other.all("network")


def test_a_renewed_credential_replaces_nothing_and_serves_every_member(mocked, other):
    two = hot(NET["resources"] | {"spare": resource("Neutron::Net")})
    mocked.apply(hot({"a": remote(two, credential_secret_id=SECRET)}))
    mocked.mock.fail(f"GET /barbican/v1/secrets/{SECRET}", 404, times=99)
    mocked.engine.close()
    mocked.engine = mocked.reopened()
    with pytest.raises(InvalidInput, match=r"context.*Barbican has no secret"):
        mocked.preview(hot({"a": remote(NET, credential_secret_id=SECRET)}))
    plan = mocked.preview(hot({"a": remote(NET, credential_secret_id=RENEWED)}))
    assert actions(plan) == {"a": "update", "a/spare": "delete"} and plan.fit.verdict == "fits"
    mocked.complete(plan)
    mocked.delete()
    assert not other.all("network")

    payload = json.dumps({"auth_type": PASSWORD} | other.entry())
    mocked.mock.canned[f"/barbican/v1/secrets/{SECRET}/payload"] = payload
    mocked.mock.faults.clear()
    with pytest.raises(InvalidInput, match="must be one of") as caught:
        mocked.preview(hot({"a": remote(NET, credential_secret_id=SECRET)}))
    assert PASSWORD not in str(caught.value)


def test_a_move_to_another_cloud_is_rolled_back_there_and_then_retried(mocked, other):
    home, far = mocked.mock, remote(NET, credential_secret_id=SECRET)
    mocked.apply(hot({"a": remote(NET)}))
    first = mocked.ids()["a/net"]
    plan = mocked.preview(hot({"a": far, "last": probe(fail=True, _depends_on="a")}))
    assert actions(plan) == {"a": "replace", "a/net": "replace", "last": "create"}
    assert not mocked.run(plan, rollback=True).succeeded
    assert mocked.engine.show("s").status == "ROLLBACK_COMPLETE"
    assert [*home.all("network")] == [first] == [mocked.ids()["a/net"]] and not other.all("network")

    other.fail("POST /network", 403)
    assert not mocked.run(mocked.preview(hot({"a": far}))).succeeded
    mocked.complete(mocked.engine.preview_retry("s"))
    assert [*other.all("network")] == [mocked.ids()["a/net"]] and not home.all("network")


def test_each_region_gets_its_own_members_calls(mocked):
    mock = mocked.mock
    mock.regions = ["one", "two"]
    mock.configure(mock=mock.entry(region_name="one"))
    with pytest.raises(InvalidInput, match="has no region 'tow'"):
        mocked.preview(hot({"a": remote(NET, region_name="tow")}))
    mocked.apply(hot({"a": remote(NET, region_name="two")}))
    assert mocked.run_check().succeeded and mock.called_regions == {"two"}
    mocked.engine.move("s", "a/net", "net")
    plan = mocked.preview(NET)
    assert actions(plan) == {"net": "replace", "a": "delete"}
    mocked.delete()
    assert mock.called_regions == {"one", "two"} and not mock.all("network")

    mocked.apply(hot({"a": remote(NET)}))
    assert actions(mocked.preview(hot({"a": remote(NET, region_name="one")}))) == {"a": "update"}


def test_a_region_is_refused_if_the_entry_fixes_a_services_address(mocked):
    mock = mocked.mock
    mock.regions = ["one", "two"]
    fixed = mock.entry(region_name="one", network_endpoint_override=f"{mock.url}/in/one/network")
    mock.configure(mock=fixed)
    with pytest.raises(InvalidInput, match="same addresses in every region"):
        mocked.preview(hot({"a": remote(NET, region_name="two")}))


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_heat_and_stackview_make_the_same_in_another_region(real, real_services):
    child = hot(
        {"net": resource("Neutron::Net", name={"get_param": "name"}, value_specs={"mtu": 1300})},
        parameters={"name": {"type": "string"}, "list": {"type": "comma_delimited_list"}},
        outputs={
            "net": {"value": {"name": attr("net", "name"), "mtu": attr("net", "mtu")}},
            "list": {"value": {"get_param": "list"}},
            "stack": {"value": [{"get_param": "OS::stack_name"}, {"get_param": "OS::stack_id"}]},
        },
    )
    outputs = {"all": attr("a", "outputs"), "mtu": attr("a", "outputs", "net", "mtu")}
    outputs |= {"none": attr("a", "outputs", "none"), "stack": [attr("a", "stack_name"), ref("a")]}
    template = hot(
        {"a": remote(child, {"name": "far", "list": "x,y"}, region_name="RegionTwo")},
        outputs={name: {"value": value} for name, value in outputs.items()},
    )
    stack = HeatStack(real_services, template)
    try:
        stack.wait_for("CREATE_COMPLETE")
        theirs = stack.outputs()
    finally:
        stack.delete()
    plan = real.preview(template)
    assert plan.fit.verdict == "fits" and change_of(plan, "a").note.endswith("region RegionTwo")
    ours = dict(real.complete(plan).outputs)
    for found in (theirs, ours):
        assert found.pop("stack") == found["all"].pop("stack")
    assert ours == theirs


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_another_project_through_barbican_survives_a_kill(real, real_services):
    auth = yaml.safe_load(real_services.read_text())["clouds"]["peer"]["auth"]
    auth |= {"username": "partner", "password": PASSWORD, "project_name": "partner"}
    payload = json.dumps({"auth_type": "v3password", "auth": auth})
    roles = [{"role": "member", "project": ref("project")}]
    resources = {
        "project": resource("Keystone::Project", name="partner"),
        "user": resource("Keystone::User", name="partner", password=PASSWORD, roles=roles),
        "secret": resource(
            "Barbican::Secret",
            payload=payload,
            payload_content_type="text/plain",
            _depends_on="user",
        ),
    }

    def parent(child):
        return hot(resources | {"a": remote(child, credential_secret_id=ref("secret"))})

    plan = real.preview(parent(NET))
    assert change_of(plan, "a").deferred and plan.fit.verdict == "unknown"
    assert any("known only in the apply" in warning.message for warning in plan.warnings)
    real.complete(plan)
    ids, cloud = real.ids(), real.behind_its_back
    assert cloud.read("network", ids["a/net"])["project_id"] == ids["project"]

    subnet = resource("Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24")
    web = server(flavor="m1.tiny", networks=[{"subnet": ref("subnet")}])
    larger = parent(hot(NET["resources"] | {"subnet": subnet, "web": web}))
    plan = real.preview(larger)
    assert ids["project"] in change_of(plan, "a").note and not plan.refusals
    assert plan.fit.verdict == "unknown" and "its capacity to this user" in plan.fit.reasons[0]
    killed_after("POST /subnets", "update", "s", "-t", str(real.folder / "main.yaml"))
    real.complete(real.engine.preview_retry("s"))
    assert cloud.read("network", ids["a/net"])["subnets"] == [real.ids()["a/subnet"]]
    assert real.run_check().succeeded and not actions(real.preview(larger, refresh=True))
    real.complete(real.engine.preview_suspend("s"))
    assert cloud.read("server", real.ids()["a/web"])["status"] == "SUSPENDED"
    web_id = real.ids()["a/web"]
    real.delete()
    assert not cloud.read("server", web_id) and not cloud.read("network", ids["a/net"])
