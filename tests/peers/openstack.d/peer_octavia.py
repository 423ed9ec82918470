"""An Octavia provider that balances nothing, and Octavia's API with a thread that reports
the provider's work as done.

Octavia's own no-op provider never reports back, so all that it is given stays PENDING.
The API keeps its rules: it makes the VIP's port in Neutron, and answers 409 while busy.
"""

import sys
import threading
import time
import traceback
from wsgiref import simple_server

from octavia.api import app
from octavia.api.drivers.driver_agent.driver_updater import DriverUpdater
from octavia.db import api, models
from octavia_lib.api.drivers import provider_base
from oslo_config.cfg import CONF
from sqlalchemy import event
from sqlalchemy.orm import Session

TABLES = {
    "members": models.Member,
    "healthmonitors": models.HealthMonitor,
    "pools": models.Pool,
    "l7rules": models.L7Rule,
    "l7policies": models.L7Policy,
    "listeners": models.Listener,
    "loadbalancers": models.LoadBalancer,
}
DONE = {"provisioning_status": "ACTIVE", "operating_status": "ONLINE"}
OUTCOMES = {
    "PENDING_CREATE": DONE,
    "PENDING_UPDATE": DONE,
    "PENDING_DELETE": {"provisioning_status": "DELETED"},
}


class BalanceNothing(provider_base.ProviderDriver):
    def _nothing(self, *args, **kwargs):
        pass

    loadbalancer_create = loadbalancer_update = loadbalancer_delete = _nothing
    listener_create = listener_update = listener_delete = _nothing
    pool_create = pool_update = pool_delete = _nothing
    member_create = member_update = member_delete = member_batch_update = _nothing
    health_monitor_create = health_monitor_update = health_monitor_delete = _nothing
    l7policy_create = l7policy_update = l7policy_delete = _nothing
    l7rule_create = l7rule_update = l7rule_delete = _nothing
    validate_flavor = validate_availability_zone = _nothing

    def get_supported_flavor_metadata(self):
        return {"loadbalancer_topology": "Ignored.", "compute_flavor": "Ignored."}

    def get_supported_availability_zone_metadata(self):
        return {"compute_zone": "Ignored."}


def pending():
    with api.session().begin() as session:
        found = {}
        for kind, table in TABLES.items():
            status = table.provisioning_status
            rows = session.query(table.id, status).filter(status.in_(OUTCOMES))
            found[kind] = [{"id": id} | OUTCOMES[before] for id, before in rows]
        # A cascading delete marks only the load balancer.
        for balancer in found["loadbalancers"]:
            if balancer["provisioning_status"] == "DELETED":
                row = session.get(models.LoadBalancer, balancer["id"])
                for kind in ("pools", "listeners"):
                    found[kind] += [balancer | {"id": part.id} for part in getattr(row, kind)]
    return found


def report(changed):
    """Finish pending work soon after each change. A report that fails is made again."""
    while True:
        changed.wait(5)
        time.sleep(0.2)
        changed.clear()
        try:
            if any((work := pending()).values()):
                sys.stderr.write(f"{DriverUpdater().update_loadbalancer_status(work)}\n")
        except Exception:
            traceback.print_exc()


def main():
    application, changed = app.setup_app(argv=sys.argv), threading.Event()
    sessions = set()

    @event.listens_for(Session, "after_begin")
    def note_session(session, *_):
        if threading.current_thread() is threading.main_thread():
            sessions.add(session)

    def note_changes(environ, start_response):
        answer = application(environ, start_response)
        # Some requests leave their session to the garbage collector, which runs rarely here. Its
        # connection would be missing from the pool, until none was left.
        while sessions:
            sessions.pop().close()
        if environ["REQUEST_METHOD"] != "GET":
            changed.set()
        return answer

    threading.Thread(target=report, args=[changed], daemon=True).start()
    port = CONF.api_settings.bind_port
    simple_server.make_server("127.0.0.1", port, note_changes).serve_forever(60)


if __name__ == "__main__":
    main()
