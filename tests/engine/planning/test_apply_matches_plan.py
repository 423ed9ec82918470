"""Random graphs under random edits: an apply does what its plan said, and no more."""

import random

import pytest
from bench import actions, attr, group, hot, probe, ref, resource, server

NAMES = "abcdefgh"
ATTRIBUTES = {
    "OS::Heat::TestResource": "output",
    "OS::Heat::Value": "value",
    "OS::Heat::RandomString": "value",
    "OS::Heat::ResourceGroup": "refs",
    "OS::Neutron::Port": "mac_address",
    "OS::Nova::Server": "first_address",
    "OS::Cinder::Volume": "size",
    "inner.yaml": "echo",
}
INNER = hot(
    {
        "first": probe(value={"get_param": "soft"}),
        "second": probe(update_replace_value={"get_param": "hard"}, value=ref("first")),
    },
    parameters={"soft": {"type": "string"}, "hard": {"type": "string"}},
    outputs={"echo": {"value": attr("second", "output")}},
)
SEVERITY = {"keep": 0, "update": 1, "replace": 2}


def random_value(rng, earlier):
    """Return a literal, or a reference to or an attribute of an earlier resource."""
    if not earlier or rng.random() < 0.35:
        return rng.choice("xyz")
    name = rng.choice(list(earlier))
    if rng.random() < 0.4:
        return ref(name)
    value = attr(name, ATTRIBUTES[earlier[name]["type"]])
    return {"str_replace": {"template": "<$>", "params": {"$": value}}}


def random_resource(rng, name, earlier, type_name):
    def some():
        return random_value(rng, earlier)

    ports = [
        n
        for n, r in earlier.items()
        if r["type"] == "OS::Neutron::Port" and ord(n) + 1 == ord(name)
    ]
    network = rng.choice(
        [{"network": "private"}, {"network": "public"}, *({"port": ref(n)} for n in ports * 4)]
    )
    return {
        "OS::Heat::TestResource": lambda: probe(
            value=some(), update_replace_value=some(), update_replace=rng.random() < 0.2
        ),
        "OS::Heat::Value": lambda: resource("Heat::Value", value=some()),
        "OS::Heat::RandomString": lambda: resource("Heat::RandomString", salt=some()),
        "OS::Heat::ResourceGroup": lambda: group(
            rng.randrange(3), probe(value=some(), update_replace_value=some())
        ),
        "OS::Neutron::Port": lambda: resource(
            "Neutron::Port", network=rng.choice(["private", "public"]), tags=[some()]
        ),
        "OS::Nova::Server": lambda: server(
            flavor=rng.choice(["m1.small", "c2.pinned"]), user_data=some(), networks=[network]
        ),
        "OS::Cinder::Volume": lambda: resource("Cinder::Volume", size=1, description=some()),
        "inner.yaml": lambda: resource("inner.yaml", soft=some(), hard=some()),
    }[type_name]()


def randomly_edit(rng, resources):
    """Return the resources after random edits, which add, remove, change or retype some.

    A resource can stay unchanged only if those that it refers to still exist with the same types.
    """
    new = {}
    for name in NAMES:
        old, roll = resources.get(name), rng.random()
        if roll < 0.08:
            continue
        needs = [n for n in NAMES if f"'{n}'" in str(old)]
        intact = old and all(n in new and new[n]["type"] == resources[n]["type"] for n in needs)
        type_name = old["type"] if old and roll > 0.15 else rng.choice(list(ATTRIBUTES))
        fresh = random_resource(rng, name, new, type_name)
        if intact and roll > 0.45:
            fresh = old
        elif intact and roll > 0.15:
            key = rng.choice(list(fresh["properties"]))
            fresh["properties"] = old["properties"] | {key: fresh["properties"][key]}
        new[name] = fresh
    return new


def actual_actions(before, after, events):
    updated = {event.resource for event in events if event.status == "UPDATE_COMPLETE"}
    did = dict.fromkeys(before, "delete") | dict.fromkeys(after, "create")
    for path in before.keys() & after.keys():
        did[path] = (
            "replace" if before[path] != after[path] else "update" if path in updated else "keep"
        )
    return did


@pytest.mark.parametrize("seed", range(20))
def test_an_apply_keeps_to_its_plan(bench, seed):
    rng, resources, ids = random.Random(seed), {}, {}
    held = bench.objects()
    bench.write("inner.yaml", INNER)
    for _ in range(5):
        proposed = randomly_edit(rng, resources)
        if ids and rng.random() < 0.3:
            fused = hot(proposed | {"fuse": probe(fail=True, _depends_on=list(proposed))})
            objects = bench.objects("server", "volume")
            assert bench.run(bench.preview(fused), rollback=True).status == "ROLLBACK_COMPLETE"
            assert (bench.ids(), bench.objects("server", "volume")) == (ids, objects)
            assert actions(bench.preview(hot(resources))) == {}
        plan = bench.preview(hot(proposed))
        operation = bench.run(plan)
        assert operation.succeeded, operation.failure
        did = actual_actions(ids, bench.ids(), operation.events())
        assert sorted(did) == sorted(change.resource for change in plan.changes)
        for change in plan.changes:
            if change.certain:
                assert did[change.resource] == change.action, change
            else:
                assert SEVERITY[did[change.resource]] <= SEVERITY[change.action], change
        resources, ids = proposed, bench.ids()
        assert actions(bench.preview(hot(resources), refresh=True)) == {}
    bench.delete()
    assert bench.objects() == held
