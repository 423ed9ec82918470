"""Manila's API, scheduler and back ends in one process: `peer_manila.py --config-file FILE`."""

import eventlet

eventlet.monkey_patch()

import sys  # noqa: E402

from manila import service  # noqa: E402
from manila.common import config  # noqa: E402
from oslo_config.cfg import CONF  # noqa: E402
from oslo_log import log  # noqa: E402

log.register_options(CONF)
CONF(sys.argv[1:], project="manila")
config.set_lib_defaults()
log.setup(CONF, "manila")

parts = [service.Service.create(binary="manila-scheduler", coordination=True)]
parts += [
    service.Service.create(
        host=f"{CONF.host}@{name}", service_name=name, binary="manila-share", coordination=True
    )
    for name in CONF.enabled_share_backends
]
for part in parts:
    part.start()
service.WSGIService("osapi_share").start()
eventlet.Event().wait()
