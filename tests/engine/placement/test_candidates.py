"""Allocation candidates, checked against Placement's recorded answers and against brute force."""

import json
import random
from collections import Counter
from itertools import product

import pytest
from placement_support import (
    CASES,
    CLASSES,
    TRAITS,
    canonical,
    fleet_of,
    gpu_host,
    gpu_query,
    host,
    random_providers,
)

from stackview.engine.capacity.view import FleetView
from stackview.engine.model.errors import InvalidInput, Refused
from stackview.engine.placement.query import parse_query


def view_of(*providers, **allocations):
    return FleetView(fleet_of(*providers, **allocations), "test")


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_answers_recorded_from_placement(file):
    case = json.loads(file.read_text())
    view = view_of(*case["fleet"]["providers"], **case["fleet"].get("allocations", {}))
    for recorded in case["queries"]:
        query = recorded["query"]
        if recorded.get("refused"):
            with pytest.raises(InvalidInput):
                view.candidates(query)
        else:
            assert canonical(view.candidates(query)) == canonical(recorded["candidates"]), query
            assert bool(view.explain(query).explanation.fitting) == bool(recorded["candidates"])
    copy = view.document()
    assert (
        view_of(*copy["providers"], **copy["allocations"]).fleet.providers == view.fleet.providers
    )


def random_query(rng):
    parts, suffixes = [], []
    for suffix in ["", "1", "2", "3", "4"]:
        if suffix != "1" and rng.random() < 0.45:
            continue
        resourceless = suffix in ("3", "4") and rng.random() < 0.25
        classes = rng.sample(CLASSES[: rng.randint(2, 3)], rng.choice([1, 1, 1, 2]))
        if not resourceless:
            amounts = ",".join(f"{cls}:{rng.choice([1, 1, 2])}" for cls in classes)
            parts.append(f"resources{suffix}={amounts}")
        if resourceless or rng.random() < 0.25:
            choices = [*TRAITS, "!CUSTOM_A", "in:CUSTOM_A,CUSTOM_B", "CUSTOM_A,CUSTOM_B"]
            parts.append(f"required{suffix}={rng.choice(choices)}")
        if rng.random() < 0.1:
            parts.append(f"member_of{suffix}={rng.choice(['a', '!a', 'in:a,b'])}")
        if rng.random() < 0.05:
            parts.append(f"in_tree{suffix}={rng.choice(['h0', 'pool'])}")
        if suffix and (resourceless or rng.random() < 0.15):
            parts.append(
                f"same_subtree={','.join([suffix, *rng.sample(suffixes, len(suffixes))[:2]])}"
            )
        suffixes += [suffix] if suffix else []
    return "&".join([*parts, f"group_policy={rng.choice(['none', 'none', 'isolate'])}"])


def brute_force(fleet, query):
    """Find a query's candidates by checking every assignment against Placement's written rules."""
    providers = list(fleet.providers.values())

    def above(provider):
        return {provider.name} | (
            above(fleet.providers[provider.parent]) if provider.parent else set()
        )

    def fits(provider, cls, amount):
        item = provider.inventories.get(cls)
        return item and item.allows(amount) and amount <= fleet.free(provider.name, cls)

    def suits(provider, group, amounts):
        groups = provider.aggregates
        if not group.suffix:
            groups |= fleet.providers[provider.root].aggregates
        return (
            all(fits(provider, *part) for part in amounts)
            and not provider.traits & group.forbidden
            and (not group.suffix or all(provider.traits & some for some in group.required))
            and all(groups & some for some in group.member_of)
            and not groups & group.not_member_of
            and (not group.in_tree or fleet.providers[group.in_tree].root == provider.root)
        )

    slots = [
        (group, amounts)
        for group in query.groups
        for amounts in ([group.amounts] if group.suffix else [[part] for part in group.amounts])
    ]
    found = set()
    for root in {provider.root for provider in providers}:
        tree = [provider for provider in providers if provider.root == root]
        pool = tree + [
            provider
            for provider in providers
            if "MISC_SHARES_VIA_AGGREGATE" in provider.traits
            and any(provider.aggregates & member.aggregates for member in tree)
        ]
        for picks in product(*([p for p in pool if suits(p, *slot)] for slot in slots)):
            pairs = list(zip(slots, picks, strict=True))
            chosen = {group.suffix: pick for (group, _), pick in pairs if group.suffix}
            traits = {
                trait for (group, _), pick in pairs if not group.suffix for trait in pick.traits
            }
            sums = {}
            for (_, amounts), pick in pairs:
                if amounts:
                    sums.setdefault(pick.name, Counter()).update(dict(amounts))
            if (
                all(traits & some for g in query.groups if not g.suffix for some in g.required)
                and not (query.isolate and len({p.name for p in chosen.values()}) < len(chosen))
                and all(
                    any(all(chosen[top].name in above(chosen[s]) for s in listed) for top in listed)
                    for listed in query.same_subtree
                )
                and all(fits(fleet.providers[n], *part) for n in sums for part in sums[n].items())
            ):
                found.add(json.dumps(sums, sort_keys=True))
    return sorted(found)


@pytest.mark.parametrize("steps_before_matching", [0, 200])
def test_search_agrees_with_brute_force(monkeypatch, steps_before_matching):
    monkeypatch.setattr(
        "stackview.engine.placement.search._STEPS_BEFORE_MATCHING", steps_before_matching
    )
    rng = random.Random(steps_before_matching)
    answered = 0
    for _ in range(60):
        view = view_of(*random_providers(rng))
        for query in (random_query(rng) for _ in range(12)):
            expected = brute_force(view.fleet, parse_query(query, view.fleet))
            assert canonical(view.candidates(query)) == expected, (query, view.document())
            assert bool(view.explain(query).explanation.fitting) == bool(expected)
            answered += bool(expected)
    assert answered > 200


@pytest.mark.parametrize("policy", ["none", "isolate"])
def test_identical_devices_need_no_search_of_their_orders(policy):
    def count(devices, groups, limit=None):
        view = view_of(gpu_host(devices))
        return len(set(canonical(view.candidates(gpu_query(groups, policy), limit, quick=True))))

    assert count(8, 8) == 1
    assert count(40, 40) == 1
    assert count(16, 8, limit=1000) == 1000
    assert count(16, 17) == 0


def test_unlike_groups_that_outnumber_the_devices_are_turned_down_at_once():
    devices = [{"name": f"gpu{n}", "inventories": {"VGPU": 100 + n}} for n in range(16)]
    query = "&".join(f"resources{n}=VGPU:{60 + n}" for n in range(17)) + "&group_policy=none"
    assert not list(view_of({"name": "h", "children": devices}).candidates(query, quick=True))


def test_a_search_that_cannot_finish_says_so():
    # Even amounts cannot use the last unit of an odd inventory, which no bound here sees.
    amounts = [2 * n for n in range(10, 40)]
    size = sum(amounts) // 10 | 1
    devices = [{"name": f"gpu{n}", "inventories": {"VGPU": size}} for n in range(10)]
    query = "&".join(f"resources{n}=VGPU:{n}" for n in amounts) + "&group_policy=none"
    with pytest.raises(Refused, match="cut short"):
        list(view_of({"name": "h", "children": devices}).candidates(query, quick=True))


def test_the_smaller_limit_holds():
    view = view_of(*(host(f"h{n}", (4, 4)) for n in range(5)))
    assert len(list(view.candidates("resources=VCPU:1&limit=3", limit=4))) == 3
    assert len(list(view.candidates("resources=VCPU:1&limit=3", limit=2))) == 2


def test_a_made_up_standard_name_is_refused_with_the_nearest():
    with pytest.raises(InvalidInput, match="unknown resource class 'VCPUS'; did you mean 'VCPU'"):
        view_of(host("h", (4, 4))).candidates("resources=VCPUS:1")


def test_explaining_a_query_counts_the_hosts_that_each_rule_removed():
    view = view_of(
        host("near", (8, 16), (8, 16), aggregates=["zone:a"], traits=["CUSTOM_A"]),
        host("small", (8, 4), (8, 4), aggregates=["zone:a"], traits=["CUSTOM_A"]),
        host("plain", (8, 64), aggregates=["zone:a"]),
        host("away", (8, 64), traits=["CUSTOM_A"]),
        host("good", (8, 64), aggregates=["zone:a"], traits=["CUSTOM_A"]),
    )
    answer = view.explain("resources=MEMORY_MB:32768&member_of=zone:a&root_required=CUSTOM_A")
    explanation = answer.explanation
    assert (explanation.hosts, explanation.fitting) == (5, 1)
    assert explanation.removed == {
        "MEMORY_MB free, but not in one cell": 1,
        "not enough MEMORY_MB": 1,
        "root_required": 1,
        "member_of": 1,
    }
    nearest = explanation.nearest[0]
    assert nearest.host == "near"
    assert [(part.cell, part.short) for part in nearest.shortfalls] == [(0, 16384), (1, 16384)]
    assert answer.example == {"good_numa0": {"MEMORY_MB": 32768}}


@pytest.mark.parametrize(
    ("query", "rule"),
    [
        (
            "resources1=VCPU:1&resources2=VCPU:1&resources3=VCPU:1&group_policy=isolate",
            "group_policy=isolate",
        ),
        ("resources1=VCPU:3&resources2=VCPU:3&group_policy=none&same_subtree=1,2", "same_subtree"),
        (
            "resources1=VCPU:3&resources2=VCPU:3&resources3=VCPU:2&group_policy=none",
            "not all at once",
        ),
        (
            "resources1=VCPU:4&resources2=VCPU:4&resources3=VCPU:2&group_policy=none",
            "not enough VCPU",
        ),
        ("resources=VCPU:1&required=HW_CPU_X86_AVX2", "required"),
        ("resources=PCPU:1", "no PCPU"),
    ],
)
def test_explaining_names_the_rule(query, rule):
    assert view_of(host("h", (4, 4), (4, 4))).explain(query).explanation.removed == {rule: 1}
