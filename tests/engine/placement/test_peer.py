"""Random queries, answered by stackview and by the real Placement."""

import random

import pytest
from placement_support import CLASSES, canonical, fleet_of, random_providers, real_placement

from stackview.engine.capacity.view import FleetView
from stackview.engine.model.errors import InvalidInput

pytestmark = pytest.mark.peer


def queries(rng):
    """Yield random queries whose groups are either all suffixed or all unsuffixed.

    Placement 16.0.0 has bugs where the two are mixed.
    """
    for _ in range(80):
        suffixes = rng.choice([[""], ["1"], ["1", "2"], ["1", "2", "3"]])
        parts = [f"group_policy={rng.choice(['none', 'isolate'])}"]
        for suffix in suffixes:
            classes = rng.sample(CLASSES, rng.randint(1, 2))
            amounts = ",".join(f"{cls}:{rng.choice([1, 1, 2, 2, 3])}" for cls in classes)
            filters = ["required{}=CUSTOM_A", "required{}=!CUSTOM_B", "member_of{}=in:a,zone:x"]
            parts += [f"resources{suffix}={amounts}", rng.choice([*filters, "", ""]).format(suffix)]
        if len(suffixes) > 1 and rng.random() < 0.3:
            parts.append("same_subtree=1,2")
        yield "&".join(filter(None, parts))
    yield from ["resources=VCPUS:1", "resources=VCPU:1&required=HW_NO_SUCH", "resources=VCPU:0"]


def test_the_real_placement_gives_the_same_answers(tmp_path):
    rng = random.Random(11)
    providers = random_providers(rng)
    providers[0]["aggregates"].append("zone:x")
    view = FleetView(fleet_of(*providers), "test")
    answered = 0
    with real_placement(tmp_path, 18111, view.document()) as placement:
        for query in queries(rng):
            theirs = placement.candidates(query)
            if theirs is None:
                with pytest.raises(InvalidInput):
                    view.candidates(query)
            else:
                assert canonical(view.candidates(query)) == sorted(set(canonical(theirs))), query
                answered += bool(theirs)
    assert answered > 20
