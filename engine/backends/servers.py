"""`Servers`: the console log and the `ssh` command of a stack's server."""

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ..clouds import Cloud
from ..model.audit_views import SshCommand
from ..model.definition import WITHHELD
from ..model.errors import CloudError, Refused, StackviewError, join_names
from ..model.values import Scrubber
from ..services.nova.console_log import ConsoleLog
from ..services.nova.ssh import ssh_command
from .contract import CloudResource, StackBackend
from .directory import BackendDirectory

if TYPE_CHECKING:
    from ..clouds.openstack.cloud import OpenStackCloud

_SERVER, _INSTANCE = "OS::Nova::Server", "AWS::EC2::Instance"
_REREAD_SECRETS_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Servers:
    """Reaches the servers of stackview's stacks and of Heat's. A resource is a path or an id."""

    backends: BackendDirectory

    def _find(self, name: str, resource: str) -> tuple[StackBackend[Any], CloudResource, str]:
        """Return a server's backend, the server and its id. Any other resource is refused."""
        backend = self.backends.find(name)
        found = backend.cloud_resource(resource)
        if found.type not in (_SERVER, _INSTANCE):
            resources = backend.show(False, True).resources.values()
            servers = [one.path for one in resources if one.type in (_SERVER, _INSTANCE)]
            hint = f"; the stack's servers are {join_names(servers)}" * bool(servers)
            raise Refused(f"{found.path} is not a server{hint}")
        if not found.id:
            raise Refused(f"the server {found.path} has not been created")
        return backend, found, found.id

    def console_log(self, name: str, resource: str) -> ConsoleLog:
        """Return a server's console log, of which nothing has been read yet."""
        backend, server, id = self._find(name, resource)
        cloud, scrubber = server.cloud, Scrubber([backend.secrets()])
        read_at = time.monotonic()

        def current_scrubber() -> Scrubber:
            """Return the scrubber, with any secrets that the stack has gained meanwhile."""
            nonlocal read_at
            if time.monotonic() > read_at + _REREAD_SECRETS_SECONDS:
                read_at = time.monotonic()
                with suppress(StackviewError):
                    scrubber.learn(self.backends.find(name).secrets())
            return scrubber

        def exists() -> bool:
            try:
                return cloud.read("server", id) is not None
            except CloudError:
                return True

        fetch = None if cloud.simulated else partial(_fetch_console, cloud, id)
        return ConsoleLog(fetch, exists, current_scrubber, _unmasked_notice(backend, server))

    def ssh_command(self, name: str, resource: str) -> SshCommand:
        """Return the command that logs in to a server. Nothing is run."""
        backend, server, id = self._find(name, resource)
        if not (item := server.cloud.read("server", id)):
            raise Refused(f"the server {server.path} is no longer in the cloud")
        properties = server.properties()
        if server.type == _INSTANCE:
            properties = {"admin_user": "ec2-user", **properties}
        return ssh_command(server.cloud, item, properties, Scrubber([backend.secrets()]))


def _fetch_console(cloud: Cloud, id: str, lines: int) -> str:
    from ..clouds.openstack.api import path_segment

    nova = cast("OpenStackCloud", cloud).connection.api("compute")
    body = {"os-getConsoleOutput": {"length": lines}}
    answer = nova.parse_body(nova.send("POST", f"/servers/{path_segment(id)}/action", body))
    return str((answer or {}).get("output") or "")


def _unmasked_notice(backend: StackBackend[Any], server: CloudResource) -> str:
    """Return a warning about the secrets that Heat hides even from stackview, if there are any."""
    given = backend.version(None).definition.parameters if server.in_heat else {}
    hidden = [name for name, value in given.items() if value == WITHHELD]
    notice = f"Heat hides {join_names(hidden)}, so only values that stackview sent are masked here."
    return notice if hidden else ""
