"""The services that the peer lacks, against a mock of their APIs."""

import pytest
from bench import actions, attr, hot, ref, resource

from stackview.engine import InvalidInput


def balanced(version):
    return hot(
        {
            "balancer": resource("Octavia::LoadBalancer", vip_subnet="sub", name=f"v{version}"),
            "listener": resource(
                "Octavia::Listener",
                loadbalancer=ref("balancer"),
                protocol="HTTP",
                protocol_port=80,
                connection_limit=version,
            ),
            "pool": resource(
                "Octavia::Pool",
                listener=ref("listener"),
                protocol="HTTP",
                lb_algorithm=["ROUND_ROBIN", "SOURCE_IP"][version - 1],
            ),
            "monitor": resource(
                "Octavia::HealthMonitor",
                pool=ref("pool"),
                type="HTTP",
                delay=5 * version,
                max_retries=3,
                timeout=2,
            ),
            **{
                f"member{n}": resource(
                    "Octavia::PoolMember",
                    pool=ref("pool"),
                    address=f"10.0.0.{n}",
                    protocol_port=80,
                    weight=version,
                    tags=[f"v{version}"],
                )
                for n in (1, 2, 3)
            },
        },
        outputs={"address": {"value": attr("balancer", "vip_address")}},
    )


def test_a_load_balancer_from_start_to_end(mock, mocked):
    mock.add("subnet", name="sub")
    mock.fail("POST .*/members", 500, acts=True)
    assert mocked.apply(balanced(1)).outputs == {"address": "10.0.0.9"}
    ids = mocked.ids()
    # A new process does not know which pool a member is in.
    mocked.engine.close()
    mocked.engine = mocked.reopened()
    mocked.apply(balanced(2))
    assert mocked.ids() == ids and mocked.run_check().succeeded
    assert actions(mocked.preview(balanced(2), refresh=True)) == {}
    members = mock.all("member").values()
    assert [(m["weight"], m["tags"][0], len(m["tags"])) for m in members] == [(2, "v2", 2)] * 3
    assert "quota for load_balancers" in mocked.preview(balanced(1), name="t").fit.reasons[0]

    foreign = mock.add("member", of=ids["pool"])
    failure = mocked.run(mocked.engine.preview_delete("s")).failure
    assert f"in use by member {foreign['id']}" in failure.reason
    mock.all("member").clear()
    mocked.complete(mocked.engine.preview_retry("s"))
    assert [kind for kind, items in mock.objects.items() if items] == ["subnet"]


def container(**properties):
    files = resource("Swift::Container", name="my files?", **properties)
    return hot({"files": files}, outputs={"url": {"value": attr("files", "WebsiteURL")}})


def test_a_container_from_start_to_end(mock, mocked):
    first = container(**{"X-Container-Read": ".r:*", "X-Container-Meta": {"Owner": "Åsa ✓"}})
    mock.fail("PUT /swift", None, acts=True)
    assert mocked.apply(first).outputs["url"] == f"{mock.url}/swift/v1/AUTH_p1/my%20files%3F"
    assert mocked.run_check().succeeded
    held = mock.containers["my files?"]
    mocked.apply(container(**{"X-Container-Meta": {"Team": "web"}}))
    assert held["headers"].keys() == {"x-container-meta-team", "x-container-meta-stackview-mark"}

    held["objects"] |= {"a", "b/c d", "e?f", "../g", "h"}
    assert "holds 5 objects" in mocked.run(mocked.engine.preview_delete("s")).failure.reason
    mocked.engine.forget("s")
    with pytest.raises(InvalidInput, match="already has a container"):
        mocked.preview(container())
    objects = mock.containers.pop("my files?")["objects"]
    mocked.apply(container(PurgeOnDelete=True))
    mock.containers["my files?"]["objects"] = objects
    mocked.delete()
    assert not mock.containers


def test_a_namesake_that_appears_after_a_failed_create_is_left_alone(mock, mocked):
    mock.fail("PUT /swift", 403)
    assert not mocked.run(mocked.preview(container(PurgeOnDelete=True))).succeeded
    mock.containers["my files?"] = {"headers": {}, "objects": {"theirs"}}
    mocked.delete()
    assert mock.containers["my files?"]["objects"] == {"theirs"}


def test_a_container_that_somebody_has_made_anew_is_not_the_stacks(mock, mocked):
    mocked.apply(container(PurgeOnDelete=True))
    theirs = mock.containers["my files?"] = {"headers": {}, "objects": {"theirs"}}
    public = container(PurgeOnDelete=True, **{"X-Container-Read": ".r:*"})
    assert "no longer exists" in mocked.run(mocked.preview(public)).failure.reason
    assert not mocked.run_check().succeeded
    mocked.delete()
    assert mock.containers == {"my files?": theirs}
    assert theirs == {"headers": {}, "objects": {"theirs"}}


def test_an_adopted_container_is_still_the_stacks(mock, mocked):
    mocked.apply(container())
    mocked.engine.abandon("s", mocked.folder / "s.json")
    mocked.complete(mocked.engine.preview_adopt("t", mocked.folder / "s.json"))
    mocked.delete("t")
    assert not mock.containers
