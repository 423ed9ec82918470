"""An Octavia provider that balances nothing, and a process that reports its work as done.

Octavia's own no-op provider never reports back, so all that it is given stays PENDING.
The API keeps its rules: it makes the VIP's port in Neutron, and answers 409 while busy.
"""

import sys
import time

from octavia.api.drivers.driver_agent.driver_updater import DriverUpdater
from octavia.common import service
from octavia.db import api, models
from octavia_lib.api.drivers import provider_base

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


def pending():
    with api.session().begin() as session:
        # Any change marks its load balancer, so one cheap query tells whether there is work.
        status = models.LoadBalancer.provisioning_status
        if session.query(status).filter(status.in_(OUTCOMES)).first() is None:
            return {}
        found = {
            kind: [
                {"id": row.id} | OUTCOMES[row.provisioning_status]
                for row in session.query(table).filter(table.provisioning_status.in_(OUTCOMES))
            ]
            for kind, table in TABLES.items()
        }
        # A cascading delete marks only the load balancer.
        for balancer in found["loadbalancers"]:
            if balancer["provisioning_status"] == "DELETED":
                row = session.get(models.LoadBalancer, balancer["id"])
                for kind in ("pools", "listeners"):
                    found[kind] += [balancer | {"id": part.id} for part in getattr(row, kind)]
    return found


if __name__ == "__main__":
    service.prepare_service(sys.argv)
    while True:
        time.sleep(0.2)
        if any((work := pending()).values()):
            sys.stderr.write(f"{DriverUpdater().update_loadbalancer_status(work)}\n")
