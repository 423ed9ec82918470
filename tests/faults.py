"""A sample stack for fault tests, ways to disturb its operations, and checks of the result.

STACKVIEW_TEST_SEED and STACKVIEW_TEST_ROUNDS choose other random cases, and more of them.
"""

import os
import random
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

from bench import Bench, actions, attr, eventually, group, hot, ref, resource, server

from stackview.engine import Inputs
from stackview.engine.clouds.simulated.cloud import LocalCloud
from stackview.engine.model.errors import CloudError
from stackview.engine.store.postgres import Postgres
from stackview.engine.store.sqlite import Sqlite

SEED = int(os.environ.get("STACKVIEW_TEST_SEED", "0"))
ROUNDS = int(os.environ.get("STACKVIEW_TEST_ROUNDS", "1"))
CHANGING_CALLS = ("create", "update", "act", "delete")
# By operation: the version of `shop` that the stack has before, and the one that it is given.
OPERATIONS = {
    "create": (None, 1),
    "replace": (1, 2),
    "rollback": (1, 2),
    "undo-create": (None, 2),
    "delete": (1, None),
}
ROLLED_BACK = ("rollback", "undo-create")
_OBJECT_COUNTS = {
    1: {"server": 2, "port": 2, "volume": 1},
    2: {"server": 1, "port": 1, "volume": 2},
}


def seeded_cases(count, *salt):
    """Yield a case name and a random generator seeded with it, `count` times for each round."""
    for number in range(count * ROUNDS):
        name = "-".join(map(str, (*salt, SEED, number)))
        yield name, random.Random(name)


@contextmanager
def trial(folder):
    """Open a bench in `folder` for one of many cases, and name the folder in any failure."""
    try:
        with Bench(folder) as bench:
            yield bench
    except Exception as error:
        error.add_note(f"in the case {folder}")
        raise


def shop(bench, version):
    """Return version 1 or 2 of the sample template, and write its nested template.

    Version 2 replaces a server that holds a port and a volume, adds a volume and removes a server.
    """
    attached = {"instance_uuid": {"get_param": "server"}, "volume_id": ref("disk")}
    storage = {
        "disk": resource("Cinder::Volume", size=1),
        "attachment": resource("Cinder::VolumeAttachment", **attached),
    }
    bench.write("storage.yaml", hot(storage, parameters={"server": {"type": "string"}}))
    given = {"user_data": f"v{version}", "metadata": {f"v{version}": attr("password", "value")}}
    resources = {
        "password": resource("Heat::RandomString"),
        "port": resource("Neutron::Port", network="private"),
        "cache": server(networks=[{"port": ref("port")}], **given),
        "storage": resource("storage.yaml", server=ref("cache")),
        "workers": group(2 - version, server(networks=[{"network": "private"}])),
    }
    if version == 2:
        resources["last"] = resource("Cinder::Volume", size=1, name="last", _depends_on="storage")
    return hot(resources, outputs={"password": {"value": attr("password", "value")}})


def prepare(bench, operation):
    """Create the stack and write the template that one of `OPERATIONS` starts from."""
    before, after = OPERATIONS[operation]
    if before:
        bench.apply(shop(bench, before))
    if after:
        bench.write("main.yaml", shop(bench, after))


def carry_out(bench, operation, **options):
    """Run one of `OPERATIONS` that was prepared, or "retry", and return the ended operation."""
    engine, undone = bench.engine, operation in ROLLED_BACK
    if operation in ("retry", "delete"):
        plan = getattr(engine, f"preview_{operation}")("s")
    else:
        plan = engine.preview("s", Inputs(bench.folder / "main.yaml"))
    create = LocalCloud.create

    def refusing(cloud, kind, fields, *rest):
        if undone and fields.get("name") == "last":
            raise CloudError("refused")
        return create(cloud, kind, fields, *rest)

    with patch.object(LocalCloud, "create", refusing):
        return bench.run(plan, rollback=undone, **options)


@contextmanager
def around_writes(act):
    """Call `act("before")` and `act("after")` around the commit of each write transaction.

    The store and the local cloud both write this way, so these are all the moments at which a kill
    would leave a different state.
    """

    def watching(kind):
        writing = kind.writing

        @contextmanager
        def watched(database, *arguments, **options):
            with writing(database, *arguments, **options) as connection:
                yield connection
                act("before")
            act("after")

        return patch.object(kind, "writing", watched)

    with watching(Sqlite), watching(Postgres):
        yield


def created_objects(bench):
    """Return the cloud's servers, ports and volumes by id, without those of the cloud file."""
    cloud = bench.behind_its_back
    objects = (cloud.read(kind, id) for kind, id in bench.objects("server", "port", "volume"))
    return {item["id"]: item for item in objects if not item.get("declared")}


def assert_nothing_left(bench):
    assert created_objects(bench) == {}
    assert bench.behind_its_back.read_capacity().fleet.allocations == {}


def assert_sound(bench):
    """Assert that the cloud holds exactly what `shop` describes, and that the stack knows it."""
    stack, objects = bench.engine.show("s", reveal=True), created_objects(bench)
    if not stack.resources:
        return assert_nothing_left(bench)
    version = 2 if "last" in stack.resources else 1
    assert Counter(item["kind"] for item in objects.values()) == _OBJECT_COUNTS[version]
    ids = {path: item.id for path, item in stack.resources.items()}
    assert not any(item.predecessors for item in stack.resources.values())
    servers = {id for id, item in objects.items() if item["kind"] == "server"}
    assert servers == {ids[path] for path in ("cache", "workers/0") if path in ids}
    assert set(bench.behind_its_back.read_capacity().fleet.allocations) == servers
    assert objects[ids["port"]]["device_id"] == ids["cache"]
    assert [a["server_id"] for a in objects[ids["storage/disk"]]["attachments"]] == [ids["cache"]]
    assert objects[ids["cache"]]["metadata"] == {f"v{version}": stack.outputs["password"]}
    plan = bench.engine.preview("s", Inputs(existing=True), refresh=True)
    assert actions(plan) == {}
    return None


def wait_until_idle(bench):
    """Wait until no operation is running, and return the stack, or None if there is none."""
    eventually(lambda: not any(stack.latest.running for stack in bench.engine.stacks()))
    return bench.engine.show("s") if bench.engine.stacks() else None


def recover(bench, recovery):
    """Remove the template files, finish with "retry" or "delete", and check the result."""
    for file in bench.folder.glob("*.yaml"):
        file.unlink()
    stack = wait_until_idle(bench)
    if stack:
        statuses = [stack.status, *(item.status for item in stack.resources.values())]
        assert not any(status.endswith("_IN_PROGRESS") for status in statuses)
    if stack and (recovery == "delete" or stack.status.endswith("_FAILED")):
        operation = carry_out(bench, recovery)
        assert operation.succeeded, operation.failure
    if bench.engine.stacks():
        assert recovery == "retry"
        assert_sound(bench)
    else:
        assert_nothing_left(bench)
