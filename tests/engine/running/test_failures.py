"""Failure, rollback, cancel and retry."""

import pytest
from bench import actions, attr, eventually, group, hot, linked, probe, ref, resource, server

from stackview.engine import Busy, Refused


def status_of(bench, path):
    return getattr(bench.engine.show("s").resources.get(path), "status", None)


def test_the_root_cause_comes_first_and_stays(bench):
    bench.cloud(
        faults=[
            {"call": "create", "kind": "volume", "name": "disk-2", "message": "backend is full"}
        ],
        latency=30,
    )
    disk = resource(
        "Cinder::Volume", size=1, name={"list_join": ["-", ["disk", {"get_param": "n"}]]}
    )
    node = bench.write("node.yaml", hot({"disk": disk}, parameters={"n": {"type": "string"}}))
    bench.write("site.yaml", hot({"tier": group(3, resource("node.yaml", n="%index%"))}))
    held = bench.objects()
    operation = bench.run(bench.preview(hot({"site": resource("site.yaml")})), rollback=True)
    assert operation.status == "ROLLBACK_COMPLETE" and not operation.succeeded

    reasons = {e.resource: e.reason for e in operation.events() if e.status == "CREATE_FAILED"}
    assert (
        reasons["site/tier/0/disk"]
        == reasons["site/tier/1/disk"]
        == "cancelled because site/tier/2/disk failed"
    )
    with bench.reopened() as restarted:
        stack = restarted.show("s")
    assert (stack.resources, bench.objects()) == ({}, held)
    assert stack.reason == "site/tier/2/disk: backend is full"
    failure = stack.failure
    assert (failure.resource, failure.reason, failure.file) == (
        "site/tier/2/disk",
        "backend is full",
        str(node),
    )
    assert node.read_text().splitlines()[failure.line - 1].strip() == "disk:"


def test_a_rollback_gives_back_the_port_and_the_volume(bench):
    before = bench.apply(linked())
    held = bench.objects()
    broken = linked("v2")
    broken["resources"]["fuse"] = probe(fail=True, _depends_on="attachment")
    assert bench.run(bench.preview(broken), rollback=True).status == "ROLLBACK_COMPLETE"
    after = bench.engine.show("s")
    assert bench.ids() == {path: item.id for path, item in before.resources.items()}
    assert (bench.objects(), after.outputs) == (held, before.outputs)
    assert actions(bench.preview(linked())) == {}
    assert bench.run_check().succeeded


def test_a_rollback_undoes_a_resize_in_place(bench):
    bench.apply(hot({"web": server()}))
    ids = bench.ids()
    bench.run(
        bench.preview(
            hot({"web": server(flavor="m1.large"), "fuse": probe(fail=True, _depends_on="web")})
        ),
        rollback=True,
    )
    assert bench.ids() == ids
    assert bench.behind_its_back.read("server", ids["web"])["flavor"]["name"] == "m1.small"
    assert actions(bench.engine.preview_retry("s")) == {"web": "update", "fuse": "create"}


def test_going_back_after_a_failed_replacement_revives_the_predecessor(bench):
    bench.apply(linked())
    ids = bench.ids()
    bench.cloud(faults=[{"call": "create", "kind": "server"}])
    assert bench.run(bench.preview(linked("v2"))).failure.resource == "server"
    assert bench.engine.show("s").resources["server"].predecessors == (ids["server"],)
    plan = bench.preview(linked())
    assert not plan.loses_data
    assert bench.complete(plan).outputs == {"address": "10.1.0.2"}
    assert bench.ids() == ids


def test_a_failed_update_of_a_volume_is_tried_again_and_never_replaced(bench):
    def volume(size):
        return hot({"v": resource("Cinder::Volume", size=size)})

    bench.apply(volume(5))
    ids = bench.ids()
    bench.cloud(faults=[{"call": "extend", "times": 1}])
    assert bench.run(bench.preview(volume(9))).status == "UPDATE_FAILED"
    assert actions(bench.preview(volume(5))) == {"v": "update"}
    assert bench.complete(bench.engine.preview_retry("s")).resources["v"].summary == "9 GB"
    assert bench.ids() == ids
    with pytest.raises(Refused, match="nothing to retry"):
        bench.engine.preview_retry("s")


def test_a_failure_during_the_clean_up_is_retried_and_not_rolled_back(bench):
    bench.apply(hot({"old": resource("Cinder::Volume", size=1)}))
    bench.cloud(faults=[{"call": "delete", "times": 1}])
    assert bench.run(bench.preview(hot({"new": probe()})), rollback=True).status == "UPDATE_FAILED"
    plan = bench.engine.preview_retry("s")
    assert actions(plan) == {"old": "delete"}
    assert list(bench.complete(plan).resources) == ["new"]


def test_a_failed_delete_can_be_retried_or_forgotten(bench):
    held = bench.objects()
    for way_out in ("retry", "forget"):
        bench.apply(linked())
        ids, cloud = bench.ids(), bench.behind_its_back
        foreign = cloud.create("port", {"name": "intruder", "network_id": ids["net"]}, "theirs")
        cloud.act("server", ids["server"], "detach_volume", {"volume_id": ids["volume"]})
        cloud.delete("volume", ids["volume"])

        failure = bench.force(bench.engine.preview_delete("s"), "in use by port 'intruder'")
        assert (
            failure.resource == "subnet" and f"port 'intruder' ({foreign['id']})" in failure.reason
        )
        assert list(bench.ids()) == ["net", "subnet"]
        if way_out == "retry":
            cloud.delete("port", foreign["id"])
            bench.complete(bench.engine.preview_retry("s"))
            assert bench.objects() == held
        else:
            bench.engine.forget("s")
            left = " ".join(event.reason for event in bench.engine.events("s", last=3))
            assert ids["net"] in left and ids["subnet"] in left
        assert bench.engine.stacks() == []
        assert bench.engine.show("s", deleted=True).status == "DELETE_COMPLETE"


def test_a_healthy_stack_is_not_forgotten_whole(bench):
    bench.apply(hot({"v": resource("Cinder::Volume", size=1)}))
    with pytest.raises(Refused, match="abandon"):
        bench.engine.forget("s")
    bench.engine.forget("s", "v")
    assert (bench.ids(), len(bench.objects("volume"))) == ({}, 1)


@pytest.mark.parametrize(
    ("rollback", "status"), [(None, "UPDATE_FAILED"), (True, "ROLLBACK_COMPLETE")]
)
def test_a_second_terminal_watches_is_refused_and_can_cancel(bench, rollback, status):
    bench.apply(hot({"a": probe()}))
    late = bench.preview(hot())
    operation = bench.engine.apply(
        bench.preview(
            hot(
                {
                    "a": probe(),
                    "slow": probe(action_wait_secs={"create": -1}),
                    "next": probe(_depends_on="slow"),
                }
            )
        )
    )
    with bench.reopened() as other:
        eventually(lambda: other.show("s").resources["slow"].status == "CREATE_IN_PROGRESS")
        assert other.show("s").resources["next"].pending == "create"
        for attempt in (
            lambda: other.apply(late),
            lambda: other.preview_delete("s"),
            lambda: other.protect("s", "a"),
        ):
            with pytest.raises(Busy, match=r"operation 2 \(update, by .+@.+ at \d{4}-"):
                attempt()
        following = other.follow("s", operation=2)
        other.cancel("s", rollback=rollback)
        assert list(following) == list(operation.events())
    stack = bench.engine.show("s")
    assert (stack.status, stack.interrupted) == (status, False)
    assert stack.reason.startswith("cancelled by ")
    assert all(item.pending is None for item in stack.resources.values())


def test_a_timeout_stops_the_operation(bench):
    operation = bench.run(
        bench.preview(hot({"slow": probe(action_wait_secs={"create": -1})})), timeout=0.002
    )
    assert (operation.status, operation.failure.reason) == (
        "CREATE_FAILED",
        "timed out after 0.002 minutes",
    )


def test_a_cancelled_server_is_resumed_rather_than_made_twice(bench):
    bench.cloud(latency=0.5)
    operation = bench.engine.apply(bench.preview(hot({"web": server()})))
    made = eventually(lambda: bench.objects("server"))
    operation.cancel()
    assert operation.wait(60)
    if not operation.succeeded:
        bench.complete(bench.engine.preview_retry("s"))
    assert bench.objects("server") == made == {("server", bench.ids()["web"])}


def test_independent_steps_run_together_up_to_the_limit(bench):
    def most_at_once(name, **options):
        operation = bench.run(
            bench.preview(hot({"pool": group(6, probe(wait_secs=0.02))}), name=name), **options
        )
        running, most = 0, 0
        for event in operation.events():
            if event.resource and "/" in event.resource:
                running += 1 if event.status.endswith("_IN_PROGRESS") else -1
                most = max(most, running)
        return most

    assert (most_at_once("free"), most_at_once("limited", concurrency=2)) == (6, 2)


def test_a_value_that_turns_out_wrong_fails_its_step_with_its_line(bench):
    dice = resource("Heat::RandomString", character_classes=[{"class": "letters"}])
    operation = bench.run(
        bench.preview(
            hot({"dice": dice, "v": resource("Cinder::Volume", size=attr("dice", "value"))})
        )
    )
    assert (operation.failure.resource, operation.failure.reason) == (
        "v",
        "expected an integer, not ******",
    )
    assert (
        "size" in (bench.folder / "main.yaml").read_text().splitlines()[operation.failure.line - 1]
    )


def test_old_resources_go_in_the_old_order_when_a_dependency_is_reversed(bench):
    def template(first, second, salt):
        return hot(
            {
                first: probe(update_replace_value=salt),
                second: probe(update_replace_value=salt, value=ref(first)),
            }
        )

    bench.apply(template("a", "b", "1"))
    operation = bench.run(bench.preview(template("b", "a", "2")))
    done = [
        (e.resource, e.status)
        for e in operation.events()
        if e.resource and e.status.endswith("_COMPLETE")
    ]
    assert done == [
        ("b", "CREATE_COMPLETE"),
        ("a", "CREATE_COMPLETE"),
        ("b", "DELETE_COMPLETE"),
        ("a", "DELETE_COMPLETE"),
    ]


def test_a_rollback_takes_back_the_removal_of_a_member(bench):
    bench.apply(hot({"pool": group(3, server())}))
    ids = bench.ids()
    shrunk = group(3, server(), removal_policies=[{"resource_list": [1]}])
    plan = bench.preview(hot({"pool": shrunk, "fuse": probe(fail=True, _depends_on="pool")}))
    assert bench.run(plan, rollback=True).status == "ROLLBACK_COMPLETE"
    assert bench.ids() == ids
    assert actions(bench.preview(hot({"pool": group(3, server())}))) == {}
