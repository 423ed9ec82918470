"""Carrying out a plan's migrations on the local cloud."""

import re

import pytest
from bench import actions, group, hot, probe, ref, resource, server
from capacity_mock import MockCapacity
from screen_support import terminal

from stackview.engine import Engine, Refused, StalePlan, plan_drain

HOSTS = [{"name": f"cn{n}", "inventories": {"VCPU": 4, "MEMORY_MB": 8192}} for n in (1, 2, 3)]


def drain(engine, host):
    view = engine.capacity.view()
    return view, plan_drain(view, [host]).plan.moves


def test_a_migrated_server_is_on_its_new_host_for_its_stack_and_its_group(bench):
    bench.cloud(providers=[*HOSTS[:2], HOSTS[2] | {"aggregates": ["zone:east"]}])
    engine, member = bench.engine, server(scheduler_hints={"group": ref("apart")})
    apart = resource("Nova::ServerGroup", policies=["anti-affinity"])
    template = hot({"apart": apart, "web": group(2, member)})
    assert bench.apply(template).resources["web/0"].summary == "cn1"
    view, moves = drain(engine, "cn1")

    read_only = Engine(engine.home, engine.config, read_only=True)
    with read_only, pytest.raises(Refused, match="--read-only"):
        read_only.migrate(view, moves)
    engine.migrate(view, moves)
    with pytest.raises(StalePlan):
        engine.migrate(view, moves)

    stack = engine.show("s")
    assert (stack.status, stack.latest.action) == ("CREATE_COMPLETE", "migrate")
    assert stack.resources["web/0"].summary == "cn3"
    assert list(engine.describe("s", "web/0").allocation) == ["cn3"]
    assert engine.check("s").wait(60) and not engine.show("s").drifted
    assert "web/0 is now on cn3" in [event.reason for event in engine.events("s")]
    assert not bench.preview(template).changes_something
    grown = bench.apply(hot({"apart": apart, "web": group(3, member)}))
    assert grown.resources["web/2"].summary == "cn1"


def test_a_server_is_not_migrated_while_its_stack_is_busy(bench):
    bench.cloud(providers=HOSTS)
    bench.apply(hot({"web": server()}))
    slow = probe(action_wait_secs={"create": 600})
    operation = bench.engine.apply(bench.preview(hot({"web": server(), "slow": slow})))
    view, moves = drain(bench.engine, "cn1")
    with pytest.raises(Refused, match="stack 's' is busy"):
        bench.engine.migrate(view, moves)
    operation.cancel()
    assert operation.wait(60)
    assert bench.engine.capacity.view().fleet.allocations == view.fleet.allocations


def test_a_migration_cannot_use_room_that_a_preview_has_yet_to_free(bench):
    bench.cloud(providers=HOSTS[:2])
    stack = bench.apply(hot({"a": server(), "b": server()}))
    view = bench.engine.capacity.view()
    view.fleet.claim({stack.resources["b"].id: {}})
    with pytest.raises(Refused, match="cn2 still holds s/b"):
        bench.engine.migrate(view, plan_drain(view, ["cn1"]).plan.moves)


async def test_the_screen_migrates_only_after_a_yes(bench):
    bench.cloud(providers=HOSTS[:2])
    bench.apply(hot({"web": server()}))
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.press("2")
        await screen.see("cn2")
        await screen.command("drain cn1")
        for answer in "ny":
            await screen.see("a migrate")
            assert bench.engine.show("s").resources["web"].summary == "cn1"
            await screen.press("a")
            await screen.see("Migrate 1 guest?", "s/web  cn1 → cn2")
            await screen.press(answer)
            await screen.gone("Migrate 1 guest?")
        await screen.gone("a migrate")
        await screen.press("1")
        await screen.see(re.compile("✔ web .*cn2"))


async def test_a_real_cloud_is_offered_only_the_script(mock, mocked):
    MockCapacity(mock, 2).boot("a", "web-a", "h0")
    with pytest.raises(Refused, match="real cloud are not migrated"):
        mocked.engine.migrate(*drain(mocked.engine, "h0"))
    async with terminal(mocked.engine) as screen:
        await screen.press("2")
        await screen.see("h1")
        await screen.command("drain h0")
        await screen.see("M save")
        assert "a migrate" not in screen.text


def test_a_failed_stack_is_retried_as_before_once_its_server_has_been_migrated(bench):
    bench.cloud(providers=HOSTS)
    bench.apply(hot({"web": server()}))
    plan = bench.preview(hot({"web": server(), "bad": probe(fail=True)}))
    assert bench.run(plan, rollback=True).status == "ROLLBACK_COMPLETE"
    earlier = bench.engine.preview_retry("s")
    bench.engine.migrate(*drain(bench.engine, "cn1"))
    with pytest.raises(StalePlan):
        bench.engine.apply(earlier)
    retry = bench.engine.preview_retry("s")
    assert (actions(retry), retry.rollback_by_default) == ({"bad": "create"}, True)
