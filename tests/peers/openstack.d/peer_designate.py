"""Designate's services in one process: `peer_designate.py --config-file FILE`.

Its producer looks for changed zones by the clock. Here that task runs after each change instead.
"""

import eventlet

eventlet.monkey_patch(os=False)

import sys  # noqa: E402

from designate import utils  # noqa: E402
from designate.api import service as api  # noqa: E402
from designate.central import service as central  # noqa: E402
from designate.conf import CONF  # noqa: E402
from designate.mdns import service as mdns  # noqa: E402
from designate.producer.tasks import PeriodicIncrementSerialTask  # noqa: E402
from designate.worker import service as worker  # noqa: E402
from oslo_log import log  # noqa: E402

SHARDS = range(4096)
changes = eventlet.Queue()


class Api(api.Service):
    @property
    def wsgi_application(self):
        application = super().wsgi_application

        def note_changes(environ, start_response):
            answer = application(environ, start_response)
            if environ["REQUEST_METHOD"] != "GET":
                changes.put(None)
            return answer

        return note_changes


CONF.import_group("keystone_authtoken", "keystonemiddleware.auth_token")
utils.read_config("designate", sys.argv)
log.setup(CONF, "designate")
for part in (central.Service, mdns.Service, worker.Service, Api):
    part().start()
publish = PeriodicIncrementSerialTask()
publish.my_partitions = SHARDS
while True:
    changes.get()
    eventlet.sleep(0.2)
    try:
        publish()
    except Exception:
        log.getLogger(__name__).exception("A zone changed meanwhile; trying again.")
        changes.put(None)
