"""Plans on seeded small fleets, held against trying every sequence of moves."""

import os

import pytest
from advice_support import FAMILIES, BruteForce, small_case

from stackview.engine import plan_room
from stackview.engine.advice import program, search

ROUNDS = int(os.environ.get("STACKVIEW_TEST_ROUNDS", "1"))
MOST_STATES = 30 if ROUNDS == 1 else 400
# Fleets where a guest moves only to make room for another that moves.
CHAINS = [("flat", 10), ("devices", 4), ("zones", 7), ("mixed", 8)]


def compare(family, seed, monkeypatch, most_states=MOST_STATES):
    """Assert that the plan is the best, and return it. Return None if there is too much to try."""
    view, wanted, rules = small_case(family, seed)
    brute = BruteForce(view, wanted, **rules)
    if (best := brute.cheapest(most_states)) == "too many":
        return None
    plan = plan_room(view, wanted, **rules)
    assert plan.verdict == ("no-fit" if best is None else "after-moves" if best[0] else "fits"), (
        seed
    )
    assert (len(plan.moves), plan.memory, plan.optimal) == (*(best or (0, 0)), True), seed
    if best:
        brute.check(plan)
    # What a large fleet gets may leave the answer open, but must never prove a wrong one.
    with monkeypatch.context() as patch:
        patch.setattr(search, "_FEW_HOSTS", 2)
        patch.setattr(search, "_MORE_PROPOSALS", 0)
        patch.setattr(program, "_FIRST_VARIABLES", 1)
        large = plan_room(view, wanted, **rules)
    assert large.verdict in (plan.verdict, "unknown"), seed
    assert best is None or large.bound <= best[0], seed
    assert not large.optimal or (len(large.moves), large.memory) == (best or (0, 0)), seed
    if large.works:
        brute.check(large)
    return plan


@pytest.mark.parametrize("family", FAMILIES)
def test_the_fewest_moves_and_then_the_least_memory(family, monkeypatch):
    plans = [compare(family, seed, monkeypatch) for seed in range(6 * ROUNDS)]
    assert any(plan and plan.moves for plan in plans)


@pytest.mark.parametrize(("family", "seed"), CHAINS)
def test_a_guest_moves_only_to_make_room_for_another(family, seed, monkeypatch):
    plan = compare(family, seed, monkeypatch, 400)
    assert {move.source for move in plan.moves} - {boot.after.host for boot in plan.boots}


def test_a_guest_moves_twice(monkeypatch):
    moved = [move.consumer for move in compare("groups", 113, monkeypatch, 400).moves]
    assert len(set(moved)) < len(moved)
