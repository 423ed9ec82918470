"""Takes every `ResourceSpec` through its life cycle, on the simulator and on the real services."""

import pytest
from bench import actions, hot, ref, resource
from faults import CHANGING_CALLS
from sample_stacks import SPECS, copy_state

from stackview.engine.clouds.kinds import require_kind
from stackview.engine.model.errors import CloudError
from stackview.engine.resources.association_type import AssociationType
from stackview.engine.resources.spec import Example
from stackview.engine.running import late_creates


def templates(spec):
    """Return three templates: the example's dependencies, the example, and the updated example."""
    names, needed = {}, {}

    def name_of(example):
        if example not in names:
            names[example] = f"needed{len(names)}"
            needed[names[example]] = write(example.type_name, example.properties, example.needs)
        return names[example]

    def with_references(value):
        if isinstance(value, dict):
            return {key: with_references(part) for key, part in value.items()}
        if isinstance(value, list):
            return [with_references(part) for part in value]
        return ref(name_of(value)) if isinstance(value, Example) else value

    def write(type_name, properties, needs):
        return resource(
            type_name, **with_references(properties), _depends_on=[*map(name_of, needs)]
        )

    example = dict(spec.example)
    name = spec().schema.properties.get("name")
    if not (require_kind(spec.kind).api.mark or (name and name.required)):
        example.pop("name", None)  # After a kill, only a generated name proves who owns an object.
    versions = [
        write(spec.name, properties, spec.example_needs)
        for properties in (example, example | spec.update_example)
    ]
    return hot(needed), *(hot(needed | {"it": version}) for version in versions)


def apply_with_a_kill(world, plan):
    """Apply a plan, simulate a kill just after its first change to the cloud, and retry."""
    cloud, left = type(world.behind_its_back), []

    def fatal(call):
        def wrapped(*arguments):
            if not left:
                call(*arguments)
                left.append(copy_state(world.folder, world.folder / "killed"))
            raise CloudError("killed")

        return wrapped

    with pytest.MonkeyPatch.context() as patch:
        for name in CHANGING_CALLS:
            patch.setattr(cloud, name, fatal(getattr(cloud, name)))
        world.run(plan)
    world.engine.close()
    [world.folder] = left
    world.engine = world.reopened()
    assert world.engine.show("s").interrupted
    world.complete(world.engine.preview_retry("s"))


def assert_settled(world, template):
    check = world.run_check()
    assert check.succeeded, check.failure
    assert actions(world.preview(template, refresh=True)) == {}


@pytest.mark.parametrize("name", SPECS)
def test_create_update_and_delete_survive_a_kill(world, monkeypatch, name):
    monkeypatch.setattr(late_creates, "WAIT_SECONDS", 0)  # No call is still under way at a kill.
    spec = SPECS[name]
    if world.is_real and spec.untested:
        pytest.skip(spec.untested)
    is_association = isinstance(spec(), AssociationType)
    dependencies, first, second = templates(spec)
    world.apply(dependencies)
    before, joined = world.objects(spec.kind), []
    if is_association:
        join = spec.hooks.join
        monkeypatch.setattr(spec.hooks, "join", lambda *a: joined.append(a[-1]) or join(*a))

    for template in (first, second):
        plan = world.preview(template)
        assert actions(plan).keys() == {"it"}
        apply_with_a_kill(world, plan)
        assert_settled(world, template)
        made = {id for _, id in world.objects(spec.kind) - before}
        assert made == (set() if is_association else {world.ids()["it"]})

    world.apply(dependencies)
    assert world.objects(spec.kind) == before
    if is_association:
        assert joined and not any(spec().is_joined(world.behind_its_back, ends) for ends in joined)
