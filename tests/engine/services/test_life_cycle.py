"""Takes every `ResourceSpec` through its life cycle, on the simulator and on the real services."""

from contextlib import contextmanager

import pytest
from bench import actions, hot
from faults import CHANGING_CALLS
from image_server import served_image
from sample_stacks import SPECS, copy_state
from spec_examples import ExampleWriter

from stackview.engine.clouds.kinds import require_kind
from stackview.engine.dryrun import verdict
from stackview.engine.dryrun.findings import Findings
from stackview.engine.model.errors import CloudError
from stackview.engine.resources.association_type import AssociationType
from stackview.engine.running import late_creates


def templates(spec, **overrides):
    """Return three templates: the example's dependencies, the example, and the updated example."""
    writer = ExampleWriter()
    example = spec.example | overrides
    name, api = spec().schema.properties.get("name"), require_kind(spec.kind).api
    if not (api.mark or api.identity or (name and name.required)):
        example.pop("name", None)  # After a kill, only a generated name proves who owns an object.
    versions = [
        writer.write(spec.name, properties, spec.example_needs)
        for properties in (example, example | spec.update_example)
    ]
    return hot(writer.needed), *(hot(writer.needed | {"it": version}) for version in versions)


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
        failure = world.run(plan).failure
    assert left, failure
    world.engine.close()
    [world.folder] = left
    world.engine = world.reopened()
    assert world.engine.show("s").interrupted
    world.complete(world.engine.preview_retry("s"))


@contextmanager
def setting_the_stage(world):
    """Leave out the dry run on a real cloud, where each one lists much of the project.

    This is for the example's dependencies, whose own life cycles have their dry runs.
    """
    with pytest.MonkeyPatch.context() as patch:
        if world.is_real:
            patch.setattr(verdict, "_try_on_copy", lambda *_, **__: Findings())
        yield


def assert_settled(world, template):
    check = world.run_check()
    assert check.succeeded, check.failure
    assert actions(world.preview(template, refresh=True)) == {}


class Footprint:
    """Checks that an object's resource has exactly one object, and in the end none."""

    def __init__(self, world, spec, monkeypatch):
        self.world, self.spec, self.before = world, spec, world.objects(spec.kind)

    def made(self):
        return {id for _, id in self.world.objects(self.spec.kind) - self.before}

    def assert_made(self):
        assert self.made() == {self.world.ids()["it"]}

    def assert_gone(self):
        assert self.world.objects(self.spec.kind) == self.before


class LinkFootprint(Footprint):
    """Checks that a link makes no object, and that all it joined is apart in the end."""

    def __init__(self, world, spec, monkeypatch):
        super().__init__(world, spec, monkeypatch)
        self.joined, join = [], spec.hooks.join
        monkeypatch.setattr(spec.hooks, "join", lambda *a: self.joined.append(a[-1]) or join(*a))

    def assert_made(self):
        assert self.made() == set()

    def assert_gone(self):
        super().assert_gone()
        cloud = self.world.behind_its_back
        assert self.joined and not any(self.spec().is_joined(cloud, ends) for ends in self.joined)


class SingletonFootprint:
    """Checks that a singleton is changed, and in the end is as it was."""

    def __init__(self, world, spec, monkeypatch):
        [owner] = world.ids().values()
        self.world, self.key = world, (spec.kind, require_kind(spec.kind).singleton_id(owner))
        self.before = world.behind_its_back.read(*self.key)

    def assert_made(self):
        assert self.world.ids()["it"] == self.key[1]
        assert self.world.behind_its_back.read(*self.key) != self.before

    def assert_gone(self):
        assert self.world.behind_its_back.read(*self.key) == self.before


def footprint_class(spec):
    if require_kind(spec.kind).api.owner_field:
        return SingletonFootprint
    return LinkFootprint if isinstance(spec(), AssociationType) else Footprint


@pytest.fixture
def overrides(world, name):
    """Yield the properties of an example that only a test can give, and clear up what stays."""
    if name == "OS::Barbican::Order":
        before = world.objects("barbican.secret")
        yield {}
        for key in world.objects("barbican.secret") - before:
            world.remove(*key)
    elif name == "OS::Glance::WebImage":
        with served_image() as location:
            yield {"location": location}
    else:
        yield {}


@pytest.mark.parametrize("name", SPECS)
def test_create_update_and_delete_survive_a_kill(world, monkeypatch, name, overrides):
    monkeypatch.setattr(late_creates, "WAIT_SECONDS", 0)  # No call is still under way at a kill.
    spec = SPECS[name]
    if world.is_real and spec.untested:
        pytest.skip(spec.untested)
    dependencies, first, second = templates(spec, **overrides)
    with setting_the_stage(world):
        world.apply(dependencies)
    footprint = footprint_class(spec)(world, spec, monkeypatch)

    for template in (first, second):
        plan = world.preview(template)
        assert actions(plan).keys() == {"it"}
        apply_with_a_kill(world, plan)
        assert_settled(world, template)
        footprint.assert_made()

    world.apply(dependencies)
    footprint.assert_gone()
    with setting_the_stage(world):
        world.delete()
