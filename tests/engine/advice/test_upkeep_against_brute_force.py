"""Drains, batches, consolidation and resilience, held against trying everything on small fleets."""

import os
import random
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import pytest
from placement_support import GIB, flavor, fleet_of

from stackview.engine import (
    FleetView,
    SearchControl,
    check_resilience,
    plan_consolidation,
    plan_drain,
    plan_rolling,
)
from stackview.engine.placement import Guest
from stackview.engine.placement.consumers import ConsumerInfo

SEEDS = range(15 * int(os.environ.get("STACKVIEW_TEST_ROUNDS", "1")))
HOSTS = "abcd"


@dataclass
class Small:
    """Four hosts and a few guests. A state is a tuple with each guest's host."""

    room: dict
    zones: dict
    sizes: list
    wants_zone: list
    apart: set
    kept: set
    start: tuple = ()

    def allows(self, state, nearby=False):
        for host, room in self.room.items():
            here = [n for n, on in enumerate(state) if on == host]
            if any(sum(self.sizes[n][part] for n in here) > room[part] for part in (0, 1)):
                return False
            if len(self.apart.intersection(here)) > 1:
                return False
        for n, (was, now) in enumerate(zip(self.start, state, strict=False)):
            stays = nearby or self.wants_zone[n]
            if (n in self.kept and was != now) or (stays and self.zones[was] != self.zones[now]):
                return False
        return True

    def reachable(self, targets=HOSTS, nearby=False):
        """Return the fewest moves to each state that moves to `targets` can reach."""
        steps, pending = {self.start: 0}, [self.start]
        for state in pending:
            for n, host in product(range(len(state)), targets):
                moved = (*state[:n], host, *state[n + 1 :])
                if moved not in steps and self.allows(moved, nearby):
                    steps[moved] = steps[state] + 1
                    pending.append(moved)
        return steps

    def replay(self, moves, state=None, nearby=False):
        state = list(state or self.start)
        for move in moves:
            assert state[int(move.consumer)] == move.source != move.target
            state[int(move.consumer)] = move.target
            assert self.allows(state, nearby)
        return state

    @cached_property
    def view(self):
        providers = [
            {
                "name": host,
                "aggregates": [f"zone:{self.zones[host]}"],
                "inventories": {"VCPU": cpus, "MEMORY_MB": gib * GIB},
            }
            for host, (cpus, gib) in self.room.items()
        ]
        held, consumers = {}, {}
        for n, (host, (cpus, gib)) in enumerate(zip(self.start, self.sizes, strict=True)):
            held[str(n)] = {host: {"VCPU": cpus, "MEMORY_MB": gib * GIB}}
            guest = Guest(flavor(cpus, gib), self.zones[host] if self.wants_zone[n] else None)
            group = ("g", "anti-affinity") if n in self.apart else ()
            consumers[str(n)] = ConsumerInfo(str(n), str(n), "server", None, None, guest, *group)
        return FleetView(fleet_of(*providers, **held), "test", consumers)

    @property
    def keep(self):
        return [str(n) for n in self.kept]


def small_fleet(seed):
    rng = random.Random(seed)
    while True:
        count = rng.randint(4, 6)
        small = Small(
            {host: (rng.choice([6, 8]), rng.choice([8, 10, 12])) for host in HOSTS},
            {host: rng.choice("xxxy") for host in HOSTS},
            [(rng.randint(1, 4), rng.randint(2, 7)) for _ in range(count)],
            [rng.random() < 0.2 for _ in range(count)],
            set(rng.sample(range(count), rng.choice([0, 2, 3]))),
            set(rng.sample(range(count), rng.choice([0, 0, 0, 1]))),
            tuple(rng.choices(HOSTS, k=count)),
        )
        if small.allows(small.start):
            return small


@pytest.mark.parametrize("seed", SEEDS)
def test_a_drain_has_the_fewest_moves(seed):
    small = small_fleet(seed)
    for hosts in ("a", "b", "cd"):
        reached = small.reachable([host for host in HOSTS if host not in hosts])
        fewest = min(
            (n for state, n in reached.items() if set(hosts).isdisjoint(state)), default=None
        )
        drain = plan_drain(small.view, hosts, keep=small.keep)
        assert (drain.verdict, drain.optimal) == ("no-fit" if fewest is None else "fits", True)
        if fewest is not None:
            assert len(drain.moves) == drain.bound == fewest
            assert set(hosts).isdisjoint(small.replay(drain.plan.moves))


@pytest.mark.parametrize("seed", SEEDS)
def test_consolidation_empties_the_most_hosts(seed):
    small = small_fleet(seed)
    most = max(len(set(HOSTS) - set(state)) for state in small.reachable(nearby=True))
    found = plan_consolidation(small.view, SearchControl(), small.keep)
    assert (len(found.empty), found.bound, found.optimal) == (most, most, True)
    assert set(found.empty).isdisjoint(small.replay(found.plan.moves, nearby=True))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rolling_maintenance_has_the_fewest_batches(seed):
    small = small_fleet(seed)
    empty = {frozenset(HOSTS).difference(state) for state in small.reachable()}
    covers = (
        n for n in range(1, 5) for sets in combinations(empty, n) if len(set().union(*sets)) == 4
    )
    fewest = next(covers, None)
    plan = plan_rolling(small.view, (), SearchControl(), small.keep)
    assert (plan.verdict, plan.optimal) == ("fits" if fewest else "no-fit", True)
    assert not fewest or len(plan.batches) == plan.bound == fewest
    state = small.start
    for batch in plan.batches:
        state = small.replay(batch.moves, state)
        assert set(batch.hosts).isdisjoint(state)
    assert sorted([*plan.left_out, *(h for b in plan.batches for h in b.hosts)]) == list(HOSTS)


@pytest.mark.parametrize("seed", SEEDS)
def test_resilience_knows_whether_every_guest_restarts(seed):
    small = small_fleet(seed)
    for place in check_resilience(small.view, SearchControl(), keep=small.keep).places:
        others = [host for host in HOSTS if host not in place.hosts]
        choices = (others if host in place.hosts else [host] for host in small.start)
        survives = any(map(small.allows, product(*choices)))
        assert (place.verdict, bool(place.stuck)) == (
            "fits" if survives else "no-fit",
            not survives,
        )
