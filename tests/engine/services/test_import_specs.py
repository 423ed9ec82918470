"""Imports the example of every `ResourceSpec`, on the simulator and, if asked to, on the peer."""

import os
import re

import pytest
import yaml
from bench import Bench, actions, hot
from faults import CHANGING_CALLS
from image_server import served_image
from sample_stacks import SPECS
from spec_examples import ExampleWriter

from stackview.engine import Engine, Inputs
from stackview.engine.clouds.kinds import kind_key
from stackview.engine.model.values import leaves

ON_PEER = bool(os.environ.get("STACKVIEW_TEST_PEER"))


def records(world, stack):
    store = world.engine._wiring.store
    return {record.path: record for record in store.records(store.stack(stack))}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Bench(tmp_path_factory.mktemp("imports")) as bench:
        yield bench


@pytest.fixture
def world(request, monkeypatch):
    """The local cloud, which all cases share. The real services would take too long for CI."""
    # Dry runs would take most of the time, and the life-cycle test has made them.
    monkeypatch.setattr(Engine, "_previewed", lambda engine, plan, wait: plan)
    if ON_PEER:
        yield request.getfixturevalue("real")
        return
    bench = request.getfixturevalue("shared")
    yield bench
    for stack in bench.engine.stacks():
        bench.delete(stack.name)
    for name in ("abandoned.json", "imported.yaml"):
        (bench.folder / name).unlink(missing_ok=True)


@pytest.fixture
def overrides(name):
    """Yield the properties of an example that only a test can give."""
    if name == "OS::Glance::WebImage":
        with served_image() as location:
            yield {"location": location}
    else:
        yield {}


# The AWS types are other names for objects that are imported under OpenStack's own.
@pytest.mark.parametrize("name", [name for name in SPECS if name.startswith("OS::")])
def test_an_example_is_imported_as_it_is(world, monkeypatch, name, overrides):
    spec = SPECS[name]
    if ON_PEER and spec.untested:
        pytest.skip(spec.untested)
    writer = ExampleWriter()
    example = writer.write(name, spec.example | overrides, spec.example_needs)
    template = hot(writer.needed | {"it": example})
    world.complete(world.engine.preview("s", world.inputs(template)))
    made, types = records(world, "s"), world.engine._wiring.types
    objects = {path: r for path, r in made.items() if not types.get(r.type).is_link}
    selectors = [f"{types.get(r.type).kind}/{r.id}" for r in objects.values()]
    world.engine.abandon("s", world.folder / "abandoned.json")
    file = world.folder / "imported.yaml"

    try:
        with monkeypatch.context() as patch:
            for call in CHANGING_CALLS:
                patch.setattr(type(world.behind_its_back), call, None)
            plan = world.engine.imports.preview("t", selectors, file)
            world.engine.imports.apply(plan)
    except BaseException:
        world.complete(world.engine.preview_adopt("s", world.folder / "abandoned.json"))
        raise

    notes = (note for r in plan.resources for note in r.notes)
    assert [
        note for note in notes if not re.search("placeholder|is a secret|payload is", note)
    ] == []
    hidden = [example["properties"].get(key) for key in (*spec.secret, *spec.write_only)]
    assert not any(text in file.read_text() for text in leaves(hidden) if len(str(text)) > 5)
    assert world.engine.validate(Inputs(file)).errors == []
    assert actions(world.engine.preview("t", Inputs(file), refresh=True)) == {}
    written = yaml.safe_load(file.read_text())["resources"]
    if spec().is_link:
        # One resource joins the same objects, though it may be of another type.
        ends = {r.id for r in objects.values()} & {*leaves(made["it"].data["joined"])}
        named = ({r.id, *leaves([r.properties, r.data])} for r in records(world, "t").values())
        assert ends and any(ends <= ids for ids in named)
    elif spec.kind == "neutron.security_group_rule":
        assert written[plan.resources[0].name]["properties"]["rules"] == [{"protocol": "udp"}]
    else:
        [record] = [r for r in records(world, "t").values() if r.id == made["it"].id]
        own = written[record.path]
        assert types.get(own["type"]).kind == kind_key(spec.kind)
        # What the example gives has either been read back, or is known to be unread.
        known = {*own.get("properties", ()), *record.data["unread"], *record.data["unwritten"]}
        given = example["properties"]
        assert own["type"] != name or {key for key in given if given[key]} <= known
