"""Which cloud a new stack goes to, and the way back to the one that a stack is bound to."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..model.binding import LOCAL, Binding
from ..model.errors import CloudError, Problem, Refused
from .contract import Cloud

if TYPE_CHECKING:
    from .openstack.connection import Connection


class Directory:
    def __init__(
        self, named: str | None, local: Callable[[], Cloud], warnings: list[Problem] | None = None
    ) -> None:
        """With no cloud `named`, new stacks are local and each stack is followed to its own."""
        self._named = named
        self._local = local
        self._warnings = [] if warnings is None else warnings
        self._lock = threading.Lock()
        self._connections: dict[str, Connection] = {}
        self._clouds: dict[Binding, Cloud] = {}

    def close(self) -> None:
        for connection in list(self._connections.values()):
            connection.close()

    @property
    def is_local(self) -> bool:
        return self._named in (None, LOCAL)

    @property
    def label(self) -> str:
        return Binding(LOCAL).label if self.is_local else self.connection(str(self._named)).label

    def chosen(self) -> "Connection":
        """That of the real cloud that was named."""
        return self.connection(str(self._named))

    def connection(self, name: str) -> "Connection":
        from .openstack.connection import Connection

        with self._lock:
            if name not in self._connections:
                self._connections[name] = Connection(name)
                self._warnings += self._connections[name].warnings
            return self._connections[name]

    def _signed_in(self, name: str) -> Binding:
        try:
            return self.connection(name).binding
        except CloudError as error:
            raise Refused(str(error)) from None

    def current(self) -> str:
        """The binding that a new stack gets."""
        return LOCAL if self.is_local else str(self._signed_in(str(self._named)))

    def get(self, bound_to: str, rehearse: bool = False) -> Cloud:
        binding = Binding.parse(bound_to)
        if self._named not in (None, binding.name):
            raise Refused(
                f"the stack is on the cloud '{binding.name}', not on '{self._named}'; "
                f"give --os-cloud {binding.name}"
            )
        cloud = self._local() if binding.name == LOCAL else self._real(binding)
        return cloud.rehearsing() if rehearse else cloud

    def _real(self, binding: Binding) -> Cloud:
        from .openstack.cloud import OpenStackCloud

        if binding not in self._clouds:
            # Anywhere else, every object would be "not found", which a delete takes for done.
            if difference := binding.difference(self._signed_in(binding.name)):
                raise Refused(
                    f"the cloud '{binding.name}' now points {difference}, where the stack was made"
                )
            self._clouds.setdefault(binding, OpenStackCloud(self.connection(binding.name), binding))
        return self._clouds[binding]
