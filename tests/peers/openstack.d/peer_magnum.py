"""Magnum's API and conductor in one process, and a driver whose clusters have no nodes.

Run it as `python -m peer_magnum --config-file FILE`. Magnum would ask the driver for news every
ten seconds. Here the driver has it ask half a second after each change.
"""

import eventlet

eventlet.monkey_patch()

import json  # noqa: E402
import sys  # noqa: E402
from contextlib import suppress  # noqa: E402
from importlib import import_module  # noqa: E402

import eventlet.wsgi  # noqa: E402
from magnum import objects  # noqa: E402
from magnum.api import app  # noqa: E402
from magnum.common import context as contexts  # noqa: E402
from magnum.common import rpc_service, service  # noqa: E402
from magnum.conductor.handlers import cluster_conductor  # noqa: E402
from magnum.conf import CONF  # noqa: E402
from magnum.drivers.common import driver  # noqa: E402
from magnum.service.periodic import ClusterUpdateJob  # noqa: E402
from oslo_service.loopingcall import LoopingCallDone  # noqa: E402

# Magnum answers 400 for a cluster that it has half deleted, which fails a stack of Heat's.
ONE_AT_A_TIME = eventlet.Semaphore()
# The ids of the clusters that have reached the driver.
STORED = set()


def finish(uuid):
    admin = contexts.make_admin_context(all_tenants=True)
    contexts.set_ctx(admin)
    while not (cluster := objects.Cluster.get_by_uuid(admin, uuid)).status.endswith("PROGRESS"):
        eventlet.sleep(0.5)
    with ONE_AT_A_TIME, suppress(LoopingCallDone):
        ClusterUpdateJob(admin, cluster).update_status()


class NoNodes(driver.Driver):
    provides = tuple(
        {"server_type": "vm", "os": name, "coe": "kubernetes"}
        for name in ("cirros", "fedora-coreos", "ubuntu")
    )

    def _start(self, context, cluster, *args, **kwargs):
        STORED.add(cluster.uuid)
        eventlet.spawn_after(0.5, finish, cluster.uuid)

    def _refuse(self, *args, **kwargs):
        raise NotImplementedError

    create_cluster = update_cluster = resize_cluster = delete_cluster = _start
    upgrade_cluster = create_nodegroup = update_nodegroup = delete_nodegroup = _refuse
    create_federation = update_federation = delete_federation = _refuse

    def update_cluster_status(self, context, cluster, use_admin_ctx=False):
        cluster.status = cluster.status.replace("IN_PROGRESS", "COMPLETE")
        cluster.api_address = "https://192.0.2.1:6443"
        cluster.save()


if __name__ == "__main__":
    service.prepare_service(sys.argv)
    handlers = [cluster_conductor.Handler()]
    rpc_service.Service(CONF.conductor.topic, CONF.host, handlers, "magnum-conductor").start()
    api = app.load_app()

    def answer(environ, start_response):
        # The driver is this same file under its own name, with its own globals.
        shared = import_module("peer_magnum")
        creates = (environ["REQUEST_METHOD"], environ["PATH_INFO"]) == ("POST", "/v1/clusters")
        with shared.ONE_AT_A_TIME:
            body = b"".join(api(environ, start_response))
        # Magnum answers before it has stored a cluster, and Heat fails if its first poll is sooner.
        if creates and "magnumclient" in environ.get("HTTP_USER_AGENT", ""):
            uuid = json.loads(body).get("uuid")
            with eventlet.Timeout(50, False):
                while uuid and uuid not in shared.STORED:
                    eventlet.sleep(0.1)
        return [body]

    eventlet.wsgi.server(eventlet.listen(("127.0.0.1", CONF.api.port)), answer)
