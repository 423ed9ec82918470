"""Chooses the cloud for a new stack, and finds the one that an existing stack is bound to."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from ..model.cloud_binding import LOCAL, CloudBinding
from ..model.errors import CloudError, Problem, Refused
from ..settings import NovaAccess
from .contract import Cloud

if TYPE_CHECKING:
    from .openstack.cloud import FleetReader, OpenStackCloud
    from .openstack.connection import CloudConnection


class CloudDirectory:
    """Opens clouds by name, and keeps their connections."""

    def __init__(
        self,
        named: str | None,
        local: Callable[[], Cloud],
        read_fleet: "FleetReader",
        warnings: list[Problem] | None = None,
        region: str | None = None,
        ask_password: Callable[[str], str | None] | None = None,
        nova_access: Callable[[str], NovaAccess] = lambda _: NovaAccess(),
    ) -> None:
        """Set the cloud to work on. `named` is the entry of clouds.yaml that the operator chose.

        If it is None, new stacks go to the local cloud, and existing stacks stay on their own
        clouds. `region` is that of the named cloud, and defaults to OS_REGION_NAME.
        `nova_access` tells where the Nova of a cloud, by its name, has its databases.
        """
        self.nova_access = nova_access
        self._named = named
        self._region = (region or os.environ.get("OS_REGION_NAME", "")) if named else ""
        self._ask_password = ask_password
        self._passwords: dict[str, str] = {}
        self._local, self._read_fleet = local, read_fleet
        self._warnings = [] if warnings is None else warnings
        self._lock = threading.Lock()
        self._connections: dict[tuple[str, str], CloudConnection] = {}
        self._clouds: dict[CloudBinding, OpenStackCloud] = {}

    def close(self) -> None:
        for connection in list(self._connections.values()):
            connection.close()

    @property
    def is_local(self) -> bool:
        return self._named in (None, LOCAL)

    @property
    def name(self) -> str:
        return self._named or LOCAL

    @property
    def label(self) -> str:
        return CloudBinding(LOCAL).label if self.is_local else self.named_connection().label

    def named_connection(self) -> "CloudConnection":
        """Return the connection to the real cloud that was named."""
        return self.connection(str(self._named))

    def named_cloud(self) -> "OpenStackCloud":
        """Return the real cloud that was named, after signing in to it."""
        with _as_refusal():
            return self._real_cloud(self.named_connection().binding)

    def connection(self, name: str, region: str | None = None) -> "CloudConnection":
        """Return the cached connection to a cloud of clouds.yaml, making it if necessary.

        If `region` is None, the operator's chosen region is used. "" means the entry's default.
        """
        from .openstack.connection import CloudConnection

        key = name, self._region if region is None else region
        with self._lock:
            if key not in self._connections:
                made = self._connections[key] = CloudConnection(*key, partial(self._password, name))
                self._warnings += [w for w in made.warnings if w not in self._warnings]
            return self._connections[key]

    def _password(self, name: str, user: str) -> str | None:
        """Ask for a cloud's password, only once however many of its regions are used."""
        if self._ask_password and not self._passwords.get(name):
            self._passwords[name] = self._ask_password(f"Password of {user} on {name}") or ""
        return self._passwords.get(name)

    def current_binding(self) -> str:
        """Return the `CloudBinding`, as text, that ties a new stack to the chosen cloud."""
        with _as_refusal():
            return LOCAL if self.is_local else str(self.named_connection().binding)

    def may_use(self, bound_to: str) -> bool:
        """Say whether a stack's recorded binding is to the named cloud, or none was named."""
        return self._named in (None, CloudBinding.parse(bound_to).name)

    def get(self, bound_to: str, rehearse: bool = False) -> Cloud:
        """Return the cloud of a stack's recorded binding.

        Raise `Refused` if another cloud was named, or the name now points somewhere else.
        """
        binding = CloudBinding.parse(bound_to)
        if not self.may_use(bound_to):
            raise Refused(
                f"the stack is on the cloud '{binding.name}', not on '{self._named}'; "
                f"use :cloud {binding.name} on the screen, or give --os-cloud {binding.name}"
            )
        cloud = self._local() if binding.name == LOCAL else self._real_cloud(binding)
        return cloud.for_rehearsal() if rehearse else cloud

    def _real_cloud(self, binding: CloudBinding) -> "OpenStackCloud":
        from .openstack.cloud import OpenStackCloud
        from .openstack.configuration import UnknownRegion

        if binding in self._clouds:
            return self._clouds[binding]
        self._check_region(binding)
        try:
            with _as_refusal():
                connection = self._connection_for(binding)
                difference = binding.describe_mismatch(connection.binding)
        except UnknownRegion as error:
            difference = f"at the region '{', '.join(error.known)}', not at '{binding.region}'"
        # Anywhere else, every object would be "not found", which a delete takes for done.
        if difference:
            raise Refused(
                f"the cloud '{binding.name}' now points {difference}, where the stack was made"
            )
        return self._clouds.setdefault(
            binding, OpenStackCloud(connection, binding, self._read_fleet)
        )

    def _check_region(self, binding: CloudBinding) -> None:
        """Refuse to change a stack in one region when the operator has asked for another."""
        if not (self._region and binding.region) or self._region == binding.region:
            return
        fact = f"the stack is in the region '{binding.region}', not in '{self._region}'"
        if binding.heeds_region:
            raise Refused(f"{fact}; set OS_REGION_NAME to {binding.region}, or unset it")
        # Only warn: the version that made the stack ignored OS_REGION_NAME, which may have had this
        # value even then.
        self._warnings.append(Problem(f"{fact}, and stays there"))

    def _connection_for(self, binding: CloudBinding) -> "CloudConnection":
        if binding.region != self._region:
            # A connection that names no region also finds services that are listed without one.
            usual = self.connection(binding.name, "")
            if usual.is_in_region(binding.region):
                return usual
        return self.connection(binding.name, binding.region)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except CloudError as error:
        raise Refused(str(error)) from None
