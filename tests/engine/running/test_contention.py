"""Eight processes share one state: each stack has one writer, and capacity is never overbooked."""

import re
from collections import Counter
from itertools import groupby

import pytest
from bench import eventually, host, hot, probe, server
from faults import ROUNDS, assert_nothing_left, assert_sound, created_objects, shop

EIGHT = range(8)
WHO_AND_WHEN = r"operation \d+ \(\w+, by \S+@\S+ at \d{4}-\d\d-\d\d \d\d:\d\d:\d\d\)"

pytestmark = pytest.mark.parametrize("_", range(ROUNDS))


def count_exit_statuses(ended):
    assert not any("locked" in one.output or "unexpected" in one.output for one in ended), ended
    return Counter(one.status for one in ended)


def test_one_of_eight_creates_the_stack_in_a_state_that_is_new(bench, forks, _):
    bench.write("main.yaml", shop(bench, 1))
    ended = forks.commands(bench, *("create s -t main.yaml --yes" for _ in EIGHT))
    assert count_exit_statuses(ended) == {0: 1, 2: 7}
    for loser in (one for one in ended if one.status):
        assert re.search(f"{WHO_AND_WHEN}|already exists", loser.output)
    assert_sound(bench)


def test_updates_of_one_stack_take_turns_or_are_refused(bench, forks, _):
    bench.apply(shop(bench, 1))
    for version in (1, 2):
        bench.write(f"{version}.yaml", shop(bench, version))
    ended = forks.commands(bench, *(f"update s -t {2 - n % 2}.yaml --yes" for n in EIGHT))
    counts = count_exit_statuses(ended)
    assert counts.keys() <= {0, 2} and 0 < counts[0] == len(bench.engine.history("s")) - 1
    assert all(re.search(WHO_AND_WHEN, one.output) for one in ended if one.status)
    turns = [number for number, _ in groupby(e.operation for e in bench.engine.events("s"))]
    assert turns == sorted(set(turns))
    assert_sound(bench)


def test_while_the_owner_lives_others_are_told_who_and_can_watch(bench, forks, _):
    hooks = {"resource_registry": {"resources": {"slow": {"hooks": "pre-create"}}}}
    operation = bench.engine.apply(bench.preview(hot({"slow": probe()}), environment=hooks))
    eventually(lambda: bench.engine.show("s").resources["slow"].hook)
    writers = ["apply s -t main.yaml", "delete s", "retry s", "check s", "protect s slow"]
    ended = forks.commands(
        bench, *(f"{line} --yes" for line in writers), "show s", "events s", "list"
    )
    for one in ended[:5]:
        assert one.status == 2 and re.search(f"busy with {WHO_AND_WHEN}", one.output), one
    assert all(one.status == 0 and "CREATE_IN_PROGRESS" in one.output for one in ended[5:])
    bench.engine.clear_hook("s", "slow")
    assert operation.wait(60) and operation.succeeded


def test_eight_stacks_are_made_and_deleted_side_by_side(bench, forks, _):
    bench.write("main.yaml", shop(bench, 1))
    ended = forks.commands(bench, *(f"create s{n} -t main.yaml --yes" for n in EIGHT))
    assert count_exit_statuses(ended) == {0: 8}
    ports = [item for item in created_objects(bench).values() if item["kind"] == "port"]
    assert len({port["fixed_ips"][0]["ip_address"] for port in ports}) == len(ports) == 16
    assert count_exit_statuses(forks.commands(bench, *(f"delete s{n} --yes" for n in EIGHT))) == {
        0: 8
    }
    assert_nothing_left(bench)


@pytest.mark.parametrize(
    "room",
    [
        {"providers": [host("h", {"VCPU": 3, "MEMORY_MB": 65536})]},
        {"quotas": {"instances": 3}},
    ],
    ids=["cpus", "quota"],
)
def test_eight_stacks_race_for_three_slots(bench, forks, room, _):
    bench.cloud(**room)
    bench.write("main.yaml", hot({"web": server()}))
    ended = forks.commands(bench, *(f"create s{n} -t main.yaml --yes" for n in EIGHT))
    assert count_exit_statuses(ended)[0] == 3
    winners = {bench.ids(f"s{n}")["web"] for n in EIGHT if ended[n].status == 0}
    assert set(bench.behind_its_back.read_capacity().fleet.allocations) == winners
    for stack in bench.engine.stacks():
        bench.delete(stack.name)
    assert_nothing_left(bench)
