"""Fixtures that run one test on the local cloud, on a mock, or on the real services."""

import os
import time
import uuid

import pytest
import yaml
from bench import Bench, hot, resource
from click.testing import CliRunner
from openstack_mock import PASSWORD, MockCloud
from real_support import ChangeLog, describe_trouble, real_openstack, use_numa_hosts

from stackview.engine import Engine
from stackview.engine.clouds.kinds import require_kind
from stackview.engine.clouds.openstack import api
from stackview.engine.clouds.openstack.cloud import OpenStackCloud
from stackview.tui.cli import main

KINDS = (
    *("server", "server_group", "keypair", "flavor", "aggregate", "image", "volume", "port"),
    *("network", "subnet", "router", "floatingip", "security_group", "project", "user", "group"),
    *("role", "loadbalancer", "neutron.trunk"),
)


@pytest.fixture(scope="session")
def real_services():
    """Return the clouds.yaml of a real OpenStack that no other test process uses."""
    with real_openstack() as folder:
        use_numa_hosts(folder / "clouds.yaml", False)
        yield folder / "clouds.yaml"


class World(Bench):
    def __init__(self, folder, cloud_name):
        self.cloud_name = cloud_name
        self.is_real = cloud_name != "local"
        self._made = []
        super().__init__(folder)

    def reopened(self):
        folder = self.folder
        return Engine(folder / "state", folder / "config" / "stackview", cloud=self.cloud_name)

    def run(self, plan, **options):
        operation = self.engine.apply(plan, **options)
        assert operation.wait(600), self._describe_hang(plan.stack)
        return operation

    def _describe_hang(self, stack):
        latest = {event.resource: event.status for event in self.engine.events(stack)}
        waiting = [path for path, status in latest.items() if path and "PROGRESS" in status]
        trouble = describe_trouble() if self.is_real else ""
        return f"these steps never ended: {waiting}\n{trouble}"

    @property
    def behind_its_back(self):
        clouds = self.engine._wiring.clouds
        return clouds.get(clouds.current_binding())

    def objects(self, *kinds):
        cloud = self.behind_its_back
        found = ((kind, item) for kind in kinds or KINDS for item in cloud.search(kind))
        # Neutron creates a default security group at a project's first port, even for Octavia's
        # project.
        automatic = ("security_group", "default")
        return {(kind, item["id"]) for kind, item in found if (kind, item["name"]) != automatic}

    def id_of(self, kind, name):
        return self.behind_its_back.lookup(kind, name)["id"]

    def until(self, condition):
        deadline = time.monotonic() + 300
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(1 if self.is_real else 0.01)
        return result

    def at_rest(self, kind, id):
        def rested():
            item = self.behind_its_back.read(kind, id)
            return item.get("status") not in ("BUILD", "BUSY", "creating") and item

        return self.until(rested)

    def make(self, kind, token=None, **fields):
        """Create an object that belongs to no stack. It is removed after the test."""
        item = self.behind_its_back.create(kind, fields, token or uuid.uuid4().hex)
        self._made.append((kind, item["id"]))
        return self.at_rest(kind, item["id"])

    def remove(self, kind, id):
        self.behind_its_back.delete(kind, id)
        self.until(lambda: self.behind_its_back.read(kind, id) is None)

    def clear(self):
        for stack in self.engine.stacks():
            self.delete(stack.name)
        for kind, id in reversed(self._made):
            self.remove(kind, id)


class LeakCheck:
    """Lists what a real cloud holds. A service is asked again only if it has had a change."""

    def __init__(self, clouds_file):
        self._log, self._held = ChangeLog(clouds_file), {}

    def objects(self, world):
        for service in {require_kind(kind).service for kind in KINDS}:
            if self._log.has_changed(service) or service not in self._held:
                self._held.pop(service, None)
                kinds = (kind for kind in KINDS if require_kind(kind).service == service)
                self._held[service] = world.objects(*kinds)
        return set().union(*self._held.values())


@pytest.fixture(scope="session")
def leak_check(real_services):
    return LeakCheck(real_services)


def _world(request, folder, cloud_name):
    objects = World.objects
    if cloud_name != "local":
        objects = request.getfixturevalue("leak_check").objects
        monkeypatch = request.getfixturevalue("monkeypatch")
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(request.getfixturevalue("real_services")))
        # The test cloud's drivers are fakes, and finish quickly.
        monkeypatch.setattr(OpenStackCloud, "poll_seconds", 1.0)
    with World(folder, cloud_name) as world:
        before = objects(world)
        yield world
        world.clear()
        assert objects(world) == before, "something was left in the cloud"


REAL = [pytest.mark.peer, pytest.mark.timeout(1200)]


@pytest.fixture(params=["local", pytest.param("peer", marks=REAL)])
def world(request, tmp_path):
    yield from _world(request, tmp_path, request.param)


@pytest.fixture
def local(request, tmp_path):
    yield from _world(request, tmp_path, "local")


@pytest.fixture
def real(request, tmp_path):
    yield from _world(request, tmp_path, "peer")


@pytest.fixture
def numa_cloud(real, real_services, monkeypatch):
    """Enable the hosts numa1 to numa3, and give stackview Nova's database and configuration."""
    state = real_services.parent / "openstack-state"
    monkeypatch.setenv("STACKVIEW_NOVA_DATABASE", (state / "nova-reader.url").read_text().strip())
    monkeypatch.setenv("STACKVIEW_NOVA_CONF", str(state / "etc/nova.conf"))
    use_numa_hosts(real_services, True)
    yield
    real.clear()  # Nova refuses a quota below what is in use.
    use_numa_hosts(real_services, False)


@pytest.fixture
def member(real, tmp_path):
    """Return the same project as `real`, for a user who is not an admin."""
    with World(tmp_path / "member", "peer-member") as world:
        yield world
        world.clear()


@pytest.fixture(params=["local", pytest.param("member", marks=REAL)])
def as_member(request, tmp_path):
    """Run a test on the local cloud, and again on the real services as a non-admin user."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def mock(tmp_path, monkeypatch):
    """Return a mock OpenStack, named `mock` in a clouds.yaml that `mock.configure` rewrites."""
    cloud, file = MockCloud(), tmp_path / "clouds.yaml"
    cloud.configure = lambda **entries: file.write_text(yaml.safe_dump({"clouds": entries}))
    cloud.configure(mock=cloud.entry())
    for name in [name for name in os.environ if name.startswith("OS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(file))
    monkeypatch.setattr(api, "FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(OpenStackCloud, "poll_seconds", 0.01)
    yield cloud
    cloud.close()


@pytest.fixture
def cli(mocked, monkeypatch):
    """Return a function that runs a command, checks its exit status, and returns its output.

    It runs in a folder that holds the template `net.yaml`.
    """
    monkeypatch.chdir(mocked.folder)
    mocked.write("net.yaml", hot({"net": resource("Neutron::Net")}))

    def run(words, status=0):
        result = CliRunner().invoke(main, words.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        assert PASSWORD not in result.output
        return result.output

    return run


@pytest.fixture
def mocked(mock, tmp_path):
    with World(tmp_path, "mock") as world:
        world.mock = mock
        yield world
