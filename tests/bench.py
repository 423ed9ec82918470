"""An engine on an empty state, with short ways to write templates and apply them."""

import os
import time
from textwrap import dedent

import postgres_support
import pytest
import yaml

from stackview.engine import Engine, Inputs, NoFit

# With --postgres, a process that a test has started must keep its states on PostgreSQL too.
if postgres_support.POSTGRES_VARIABLE in os.environ:
    postgres_support.redirect_states_to_postgres()


def hot(resources=None, **sections):
    return {"heat_template_version": "2021-04-16", "resources": resources or {}, **sections}


def resource(type_name, **properties):
    """Return a resource's definition. `OS::` may be left off the type's name.

    Keywords are properties, except that a leading underscore marks a key of the resource itself, as
    in `_depends_on`.
    """
    own = {key[1:]: properties.pop(key) for key in list(properties) if key.startswith("_")}
    full_name = (
        type_name
        if type_name.startswith(("OS::", "AWS::")) or "." in type_name
        else f"OS::{type_name}"
    )
    return {"type": full_name, "properties": properties, **own}


def server(**properties):
    return resource("Nova::Server", **{"image": "cirros", "flavor": "m1.small", **properties})


def probe(**properties):
    """Return an `OS::Heat::TestResource`, which can be told to wait or to fail."""
    return resource("Heat::TestResource", **properties)


def group(count, member, **properties):
    return resource("Heat::ResourceGroup", count=count, resource_def=member, **properties)


def ref(name):
    return {"get_resource": name}


def attr(*path):
    return {"get_attr": list(path)}


def actions(plan):
    """Return the plan's action for each path, leaving out the resources that it keeps."""
    return {change.resource: change.action for change in plan.changes if change.action != "keep"}


def change_of(plan, path):
    return next(change for change in plan.changes if change.resource == path)


def eventually(condition, seconds=30):
    """Poll until `condition` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


class Bench:
    """An engine whose state and configuration are in a test's own folder."""

    # The address of a state to use instead of the one in the folder.
    state = None

    def __init__(self, folder, state=None):
        self.folder, self.state = folder, state
        self.engine = self.reopened()

    def reopened(self):
        return Engine(self.folder / "state", self.folder / "config" / "stackview", state=self.state)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.engine.close()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = (
            dedent(content)
            if isinstance(content, str)
            else yaml.safe_dump(content, sort_keys=False)
        )
        path.write_text(text, encoding="utf-8")
        return path

    def cloud(self, **sections):
        self.engine.load_cloud(self.write("cloud.yaml", sections))

    def inputs(self, template, parameters=None, environment=None, **more):
        environments = [self.write("env.yaml", environment)] if environment else []
        return Inputs(self.write("main.yaml", template), environments, parameters or {}, **more)

    def preview(self, template, parameters=None, environment=None, name="s", refresh=False, **more):
        inputs = self.inputs(template, parameters, environment, **more)
        return self.engine.preview(name, inputs, refresh=refresh)

    def run(self, plan, **options):
        operation = self.engine.apply(plan, **options)
        assert operation.wait(60)
        return operation

    def force(self, plan, reason, **options):
        """Assert that a plan is no-fit for a reason, and return the failure of forcing it."""
        assert reason in "\n".join(plan.fit.reasons)
        with pytest.raises(NoFit):
            self.engine.apply(plan)
        operation = self.run(plan, force=True, **options)
        assert not operation.succeeded
        return operation.failure

    def complete(self, plan, **options):
        operation = self.run(plan, **options)
        assert operation.succeeded, operation.failure
        return self.engine.show(plan.stack, deleted=True)

    def apply(self, template, parameters=None, environment=None, name="s", **more):
        return self.complete(self.preview(template, parameters, environment, name, **more))

    def delete(self, name="s"):
        return self.complete(self.engine.preview_delete(name))

    def run_check(self, name="s"):
        operation = self.engine.check(name)
        assert operation.wait(60)
        return operation

    def ids(self, name="s"):
        return {path: item.id for path, item in self.engine.show(name).resources.items()}

    def objects(self, *kinds):
        """Return the kind and id of each object of these kinds, or of all, in the local cloud."""
        return {(o.kind, o.id) for o in self.engine.cloud_objects() if not kinds or o.kind in kinds}

    @property
    def behind_its_back(self):
        """The local cloud object, for changing the cloud without going through a stack."""
        return self.engine._wiring.local


def linked(user_data="v1", **more):
    """Return a template of a network, a port, a server and a volume that refer to each other."""
    return hot(
        {
            "net": resource("Neutron::Net"),
            "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
            "port": resource("Neutron::Port", network=ref("net")),
            "server": server(networks=[{"port": ref("port")}], user_data=user_data, **more),
            "volume": resource("Cinder::Volume", size=10),
            "attachment": resource(
                "Cinder::VolumeAttachment", instance_uuid=ref("server"), volume_id=ref("volume")
            ),
        },
        outputs={"address": {"value": attr("server", "first_address")}},
    )


def host(name, *cells, disk=1000):
    """Return a provider for a cloud file. Each NUMA cell is given as a map of inventories."""
    children = [
        {"name": f"{name}-{n}", "traits": ["HW_NUMA_ROOT"], "inventories": cell}
        for n, cell in enumerate(cells)
    ]
    return {"name": name, "inventories": {"DISK_GB": disk}, "children": children}
