"""Signs in to another region of a stack's cloud, or to another cloud with a stored credential."""

import threading
from functools import partial

from ...model.cloud_binding import CloudBinding
from ...model.errors import CloudError, Refused
from ...model.sites import HOME, Hop, Site
from .cloud import OpenStackCloud
from .configuration import UnknownRegion
from .connection import CloudConnection, address_of
from .credentials import StoredCredential


def find_site(home: OpenStackCloud, route: tuple[Hop, ...]) -> Site:
    """Sign in along a route, and return the site at its end. Raises `CloudError`."""
    binding = _connect(home, route).binding
    site = Site(str(binding), route)
    is_home = not (site.has_credential or home.connection.binding.describe_mismatch(binding))
    return HOME if is_home else site


def _connect(home: OpenStackCloud, route: tuple[Hop, ...]) -> CloudConnection:
    """Return the connection at the end of a route, which has signed in. Raises `CloudError`."""
    if not route:
        return home.connection
    known = home.connection.remote_connections
    if route not in known:
        outer, hop = _connect(home, route[:-1]), route[-1]
        try:
            if hop.credential_secret_id:
                reached = _other_cloud(OpenStackCloud(outer, outer.binding, home.read_fleet), hop)
            else:
                reached = outer.in_region(hop.region_name)
        except Refused as error:
            raise CloudError(str(error)) from None
        reached.cache = home.connection.cache
        known.setdefault(route, reached)
    return known[route]


def _other_cloud(outer: OpenStackCloud, hop: Hop) -> CloudConnection:
    """Sign in with the credential that the Barbican of `outer` holds.

    Without a region, that of `outer` is used, as in Heat, or else the other cloud's only one.
    """
    payload = outer.read("barbican.payload", hop.credential_secret_id)
    if not payload:
        raise CloudError(
            f"Barbican has no secret {hop.credential_secret_id} with a payload that you may read"
        )
    credential = StoredCredential(payload["text"], hop)
    sign_in = partial(_sign_in, credential)
    try:
        return sign_in(hop.region_name or outer.connection.binding.region)
    except UnknownRegion:
        if hop.region_name:
            raise
        return sign_in("")


def _sign_in(credential: StoredCredential, region: str) -> CloudConnection:
    name = address_of(credential.auth_url)
    return CloudConnection(name, region, settings=credential.settings).signed_in()


class RemoteCloud(OpenStackCloud):
    """The cloud of a recorded site. It signs in on first use.

    Every call fails if the route now leads somewhere else, where all objects would seem to be gone.
    """

    is_remote = True

    def __init__(self, home: OpenStackCloud, site: Site) -> None:
        self._home, self._site, self._lock = home, site, threading.Lock()
        # A failure is kept too: signing in again for each resource could lock the account.
        self._reached: CloudConnection | str | None = None
        self._bind(CloudBinding.parse(site.cloud), home.read_fleet)

    @property
    def connection(self) -> CloudConnection:
        with self._lock:
            self._reached = self._reached or self._reach()
        if isinstance(self._reached, str):
            raise CloudError(self._reached)
        return self._reached

    def _reach(self) -> CloudConnection | str:
        """Return the connection, or why there is none."""
        try:
            connection = _connect(self._home, self._site.route)
        except CloudError as error:
            return f"its remote stack cannot be reached: {error}"
        difference = CloudBinding.parse(self._site.cloud).describe_mismatch(connection.binding)
        if difference:
            return f"the context of its remote stack now points {difference}, where it was made"
        return connection
