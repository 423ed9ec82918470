"""Declaring types and kinds: what is refused at import, and what is imported when."""

import subprocess
import sys

import pytest
from bench import hot, resource

from stackview.engine.backends.heat.types import HeatTypes
from stackview.engine.clouds import kinds
from stackview.engine.clouds.discovery import load_service, service_names
from stackview.engine.clouds.kinds import NO_STATUS, Rest, display_name, kind_key
from stackview.engine.clouds.openstack.driver import RestDriver
from stackview.engine.clouds.simulated.simulator import Simulator
from stackview.engine.model.errors import CloudError
from stackview.engine.resources import registry
from stackview.engine.resources.catalog import schema_of
from stackview.engine.resources.object_type import ObjectType
from stackview.engine.resources.references import kind_of_lookup
from stackview.engine.resources.spec import ResourceSpec

QUEUE = {
    "name": "OS::Zaqar::Queue",
    "kind": "zaqar.queue",
    "api": Rest("/queues"),
    "status": NO_STATUS,
    "example": {},
    "update_example": {"metadata": {"a": "b"}},
}


@pytest.fixture(autouse=True)
def scratch_registrations(monkeypatch):
    for service in service_names():
        load_service(service)
    monkeypatch.setattr(kinds, "_declared", dict(kinds._declared))
    monkeypatch.setattr(registry, "_built_in", dict(registry._built_in))


def test_a_spec_alone_makes_a_type_that_can_be_created(bench):
    ResourceSpec(**QUEUE)
    assert bench.engine.describe_type("OS::Zaqar::Queue").creatable
    bench.apply(hot({"jobs": resource("Zaqar::Queue", name="jobs")}))
    assert bench.objects("queue") == {("queue", bench.ids()["jobs"])}


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"name": "OS::Zaqar::Qeue"}, "names no type of Heat's"),
        ({"api": None}, "needs an api"),
        ({"status": None}, "needs a status"),
        ({"kind": "queue"}, "needs a service"),
        ({"kind": "neutron.port"}, "not taken"),
        ({"not_sent": ["name"]}, "needs a mark"),
        ({"update_example": {}}, "needs an update_example"),
        ({"rename": {"title": "name"}}, "'title' in rename, which is not one of its properties"),
        ({"exclusive": ["name"]}, "must list references"),
        ({"name": "OS::Neutron::Net", "update_example": {"name": "n"}}, "implemented twice"),
    ],
)
def test_an_incomplete_spec_fails_at_import(change, why):
    with pytest.raises(TypeError, match=why):
        ResourceSpec(**QUEUE | change)
    assert not registry.TypeRegistry().implemented("OS::Zaqar::Queue")


def test_a_class_for_a_kind_that_nothing_declares_fails_at_import():
    with pytest.raises(TypeError, match="needs a kind"):
        type("Queue", (ObjectType,), {"name": "OS::Zaqar::Queue", "kind": "zaqar.queue"})
    for base in (RestDriver, Simulator):
        with pytest.raises(CloudError, match="cannot reach a cloud's queues"):
            type("Queue", (base,), {}, kind="zaqar.queue")


def test_a_type_in_another_services_package_fails_at_import():
    declaration = "type('Queue', (ObjectType,), {'name': 'OS::Zaqar::Queue', 'kind': 'port'})"
    module = {"__name__": "stackview.engine.services.nova.queues", "ObjectType": ObjectType}
    with pytest.raises(TypeError, match="belongs in services/zaqar"):
        exec(declaration, module)


def test_every_table_entry_is_in_the_package_where_it_is_looked_for():
    for service in service_names():
        for module in load_service(service):
            for table in ("RULES", "EDGES", "STARTERS"):
                for name in vars(module).get(table, ()):
                    assert schema_of(name) and registry.service_of(name) == service


def test_two_services_can_have_kinds_of_one_name(bench):
    cloud, fields = bench.behind_its_back, {"name": "c", "type": "generic", "secret_refs": []}
    made = [cloud.create(f"{s}.container", fields, s) for s in ("swift", "barbican")]
    for item, kind in zip(made, ("container", kind_of_lookup("barbican.container")), strict=True):
        assert cloud.lookup(kind, "c")["id"] == item["id"]
        assert bench.objects(display_name(kind)) == {(kind_key(kind), item["id"])}


def test_what_a_spec_does_not_support_is_left_to_heat_in_a_stack_of_heats():
    ours = registry.TypeRegistry()
    assert "LoginProfile" in ours.get("AWS::IAM::User").unsupported
    assert not HeatTypes(ours).get("AWS::IAM::User").unsupported


def test_readiness_is_per_kind():
    def pending(kind, **item):
        return kinds.require_kind(kind).status.is_pending(item)

    assert pending("octavia.pool", provisioning_status="PENDING_UPDATE")
    assert pending("volume", status="extending") and not pending("server", status="extending")


def test_only_the_services_in_use_are_imported(bench):
    template = bench.write("main.yaml", hot({"net": resource("Neutron::Net")}))
    bench.engine.cloud_objects()  # Setting the local cloud up is a first run's work.
    program = f"""
import sys
from pathlib import Path
from stackview.engine import Engine, Inputs

def report():
    print(*sorted({{name.split(".")[3] for name in sys.modules if ".engine.services." in name}}),
          *(name for name in ("sqlalchemy", "openstack") if name in sys.modules))

folder = Path({str(bench.folder)!r})
engine, inputs = Engine(folder / "state", folder / "config"), Inputs(Path({str(template)!r}))
engine.validate(inputs)
report()
engine.preview("s", inputs)
report()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["neutron", "neutron sqlalchemy"], done.stderr
