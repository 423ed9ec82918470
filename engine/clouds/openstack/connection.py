"""Signs in to one entry of clouds.yaml, and finds the services of its catalog."""

import copy
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ...model.cloud_binding import CloudBinding
from ...model.errors import CloudError, Problem, Refused
from ...model.sites import Hop
from .api import Api
from .api_settings import BINDING_SERVICES, SERVICES, Version
from .call_log import log_calls
from .configuration import UnknownRegion, read_settings, refusing_bad_settings
from .endpoints import api_root
from .errors import ApiError, MissingService, sanitize_message
from .read_cache import ReadCache

_Result = TypeVar("_Result")
_TIMEOUT_SECONDS = 120
_SECRET_WORDS = ("password", "secret", "token", "passcode")
_PROJECT_FIELD = r"%\((project|tenant)_id\)s"


def address_of(url: str) -> str:
    """Return a URL's host and path, normalised for comparing and without any password."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return host.removesuffix(":443") + parts.path.rstrip("/").removesuffix("/v3")


def _regions_of(services: Iterable[list[Any]]) -> list[str]:
    return sorted({endpoint.region_name or "" for service in services for endpoint in service})


class CloudConnection:
    """A connection to one cloud, for any thread. Making one only reads the configuration."""

    def __init__(
        self,
        name: str,
        region_name: str = "",
        ask_password: Callable[[str], str | None] = lambda user: None,
        settings: Callable[[str, list[Problem]], Any] | None = None,
    ) -> None:
        """`settings`, if given, returns a region's `CloudRegion` in place of clouds.yaml."""
        self.name = name
        self._settings = settings or (
            lambda region, found: read_settings(name, region, ask_password, found)
        )
        # By route: the connections of the remote stacks that were reached from here.
        self.remote_connections: dict[tuple[Hop, ...], CloudConnection] = {}
        self._asked_region = region_name
        self.cache: ReadCache | None = None
        self.closed = threading.Event()
        self.warnings: list[Problem] = []
        self._region = region = self._settings(region_name, self.warnings)
        if not region.config.get("api_timeout"):
            region.config["api_timeout"] = _TIMEOUT_SECONDS
        self.timeout = float(region.config["api_timeout"])
        auth = region.get_auth_args()
        self.secrets = [str(v) for key, v in auth.items() if any(w in key for w in _SECRET_WORDS)]
        self._project = str(auth.get("project_name") or auth.get("project_id") or "")
        self._project_id = str(auth.get("project_id") or "")
        self._sign_in_url = str(auth.get("auth_url") or auth.get("endpoint") or "")
        heat = re.search(r"/v1/([^/]+)/?$", auth.get("endpoint", ""))
        self._at_heats_address = heat is not None
        if heat and not self._project:
            self._project = heat[1]  # Heat's address ends with the project.
        self._overrides = {k: url for k in BINDING_SERVICES if (url := region.get_endpoint(k))}
        self._apis: dict[tuple[str, bool], Api] = {}
        self._binding: CloudBinding | None = None
        self._lock = threading.Lock()
        from openstack.connection import Connection as Sdk

        with refusing_bad_settings(name, *self.secrets):
            self._sdk = Sdk(config=region)
            self._session = self._sdk.session
        log_calls(self._session.session)

    def close(self) -> None:
        """Close the idle sockets, and make the calls that are waiting to retry give up."""
        self.closed.set()
        self._session.session.close()
        for other in [*self.remote_connections.values()]:
            if not other.closed.is_set():
                other.close()

    def with_cache(
        self, cache: ReadCache, binding: CloudBinding | None = None
    ) -> "CloudConnection":
        """Return a twin that shares this one's sign-in, and answers reads from a cache.

        A `binding` stands in for the sign-in, for a cache that holds an earlier run's answers.
        """
        twin = copy.copy(self)
        twin._binding = binding or self._binding
        twin.cache, twin._apis, twin.remote_connections = cache, {}, {}
        return twin

    def cached(
        self, question: object, ask: Callable[[], _Result], storable: bool = True
    ) -> _Result:
        """Return the result of `ask`, or the cache's answer to the question if there is a cache."""
        if not self.cache:
            return ask()
        return self.cache.get((self._binding or id(self), question), ask, storable)

    @property
    def configured_as(self) -> tuple[str, ...]:
        """Return the entry's name, address, project and region, without calling the cloud."""
        return self.name, address_of(self._sign_in_url), self._project, self._configured_region

    def signed_in(self) -> "CloudConnection":
        """Sign in, and return the connection. If that fails, it is closed."""
        try:
            _ = self.binding
        except BaseException:
            self.close()
            raise
        return self

    def in_region(self, region: str) -> "CloudConnection":
        """Return a connection, signed in as the same user, to a region of the same cloud."""
        if region == self.binding.region:
            return self
        other = CloudConnection(self.name, region, settings=self._settings_in_any_region)
        fixed = {kind for kind, _ in self._overrides.items() & other._overrides.items()}
        if fixed - {"identity"} or self._access() is None:
            other.close()
            raise Refused(
                f"the cloud '{self.name}' gives its services the same addresses in every region, "
                f"so the region '{region}' cannot be reached"
            )
        return other.signed_in()

    def _settings_in_any_region(self, region: str, found: list[Problem]) -> Any:
        """Return the settings with every service in a region, even if they name another one."""
        try:
            entry = self._settings(region, found)
        except UnknownRegion as error:
            if len(error.known) > 1:
                raise
            entry = self._settings(error.known[0], found)
        names = [key for key in entry.config if key.endswith("_region_name")]
        entry.config.update(dict.fromkeys(["region_name", *names], region))
        return entry

    @property
    def label(self) -> str:
        """Return the cloud's name, project and region for display, without calling it."""
        configured = CloudBinding(self.name, region=self._configured_region, project=self._project)
        return (self._binding or configured).label

    @property
    def _configured_region(self) -> str:
        return self._region.get_region_name() or ""

    def may_have_service(self, service_type: str) -> bool:
        """Say whether the entry has a catalog, or an address of its own for this service."""
        has_own_address = bool(self._region.get_endpoint(service_type))
        return has_own_address or hasattr(self._session.auth, "get_access")

    def api(self, service_type: str, *, patient: bool = True) -> Api:
        """Return the client for a service. One that is not `patient` never retries."""
        key = service_type, patient
        return self._apis.get(key) or self._apis.setdefault(key, Api(self, service_type, patient))

    @property
    def binding(self) -> CloudBinding:
        """Return the endpoint, region, project and user of the connection. It may sign in."""
        with self._lock:
            self._binding = self._binding or self.api("identity").retry(self._sign_in)
            return self._binding

    def _sign_in(self) -> CloudBinding:
        overrides = (f"{kind} {address_of(url)}" for kind, url in self._overrides.items())
        endpoint = ", ".join([address_of(self._sign_in_url), *overrides])
        access, regions = self._access(), self._possible_regions()
        if access is None:
            return CloudBinding(self.name, endpoint, regions[0], self._project_id, self._project)
        if not access.project_id:
            raise Refused(f"the cloud '{self.name}' names no project to work in")
        if len(regions) > 1:
            raise Refused(
                f"the cloud '{self.name}' has the regions {', '.join(regions)}; "
                "choose one with region_name or OS_REGION_NAME"
            )
        if self._asked_region and not self._overrides:
            listed = _regions_of(access.service_catalog.get_endpoints_data().values())
            if any(listed) and self._asked_region not in listed:
                raise UnknownRegion(self.name, self._asked_region, listed, "its catalog")
        project = access.project_name or self._project
        return CloudBinding(
            self.name, endpoint, regions[0], access.project_id, project, access.user_id
        )

    def _access(self) -> Any:
        """Return the token's details, or None if the entry does not sign in with Keystone."""
        auth: Any = self._session.auth
        with self.translating_errors("identity"):
            return auth.get_access(self._session) if hasattr(auth, "get_access") else None

    @property
    def is_admin(self) -> bool:
        """Say whether the user has a role to which Neutron shows every project's objects."""
        return self.api("identity").retry(lambda: self.cached("admin", self._has_admin_role))

    def _has_admin_role(self) -> bool:
        access = self._access()
        roles = {name.lower() for name in access.role_names} if access else set()
        return not roles.isdisjoint(("admin", "advsvc", "service"))

    def _possible_regions(self) -> list[str]:
        """Return the configured region or, if none is set, the regions in the service catalog."""
        if self._configured_region or (access := self._access()) is None:
            return [self._configured_region]
        for kind in ("compute", "network", "identity"):
            found = access.service_catalog.get_endpoints_data(
                service_type=kind, interface=self._region.get_interface(kind)
            )
            if regions := _regions_of(found.values()):
                return regions
        return [""]

    def is_in_region(self, region: str) -> bool:
        """Say whether the connection works in this region and no other. It may sign in."""
        return self.api("identity").retry(self._possible_regions) == [region]

    def proxy(self, service_type: str) -> Any:
        """Return the SDK's HTTP client for a service. It renews the token by itself."""
        from openstack.proxy import Proxy

        region = self._region
        proxy = Proxy(
            self._session,
            service_type=service_type,
            endpoint_override=self._api_root(service_type),
            rate_limit=region.get_rate_limit(service_type),
            concurrency=region.get_concurrency(service_type),
        )
        proxy._connection = self._sdk
        return proxy

    def _api_root(self, service_type: str) -> str:
        region = self._region
        # A fixed token's one address may be Placement's, but not if it has the shape of Heat's.
        elsewhere = service_type == "placement" and self._at_heats_address
        if not region.has_service(service_type) or (
            elsewhere and not self.may_have_service(service_type)
        ):
            raise self.missing_service_error(service_type)
        url, project_id = region.get_endpoint(service_type), self._project_id
        if access := self._access():
            project_id = access.project_id or ""
            url = url or access.service_catalog.url_for(
                service_type=region.get_service_type(service_type),
                service_name=region.get_service_name(service_type),
                interface=region.get_interface(service_type),
                region_name=region.get_region_name(service_type),
            )
        if not (url := url or self._session.get_endpoint(service_type=service_type)):
            raise self.missing_service_error(service_type)
        return api_root(service_type, re.sub(_PROJECT_FIELD, project_id, url), project_id)

    def newest_microversion(self, proxy: Any, oldest: Version) -> Version | None:
        """Read the service's version document. Return None if it lists no microversion."""
        from keystoneauth1.discover import LATEST, EndpointData

        endpoint = EndpointData(proxy.endpoint_override, service_type=proxy.service_type)
        found = endpoint.get_versioned_data(
            self._session, min_version=(oldest[0], 0), max_version=(oldest[0], LATEST)
        ).max_microversion
        return (int(found[0]), int(found[1])) if found else None

    def missing_service_error(self, service_type: str) -> MissingService:
        title = SERVICES[service_type].title
        return MissingService(f"the cloud '{self.name}' has no {title} ({service_type})")

    @contextmanager
    def translating_errors(self, service_type: str) -> Iterator[None]:
        """Turn the SDK's exceptions into ours, since their texts hold addresses and tracebacks."""
        import requests
        from keystoneauth1 import exceptions as auth
        from openstack.exceptions import SDKException
        from urllib3.exceptions import ConnectTimeoutError

        title = f"{SERVICES[service_type].title} of '{self.name}'"
        try:
            yield
        except auth.EndpointNotFound:
            raise self.missing_service_error(service_type) from None
        except auth.Unauthorized:
            raise ApiError(f"the cloud '{self.name}' refuses the credentials", 401) from None
        except auth.HttpError as error:
            # Only signing in raises these.
            status = error.http_status
            message = f"signing in to '{self.name}' failed with HTTP {status}"
            raise ApiError(
                message, transient=status == 429 or status >= 500, reached=False
            ) from None
        except auth.SSLError:
            raise ApiError(f"no secure connection to {title}; check cacert") from None
        except (auth.ConnectionError, requests.RequestException) as error:
            causes = getattr(error.__context__, "args", ())
            # urllib3 counts a refused connection as a kind of timeout.
            if any(isinstance(getattr(c, "reason", None), ConnectTimeoutError) for c in causes):
                raise ApiError(
                    f"{title} cannot be reached", transient=True, reached=False
                ) from None
            late = isinstance(error, auth.ConnectTimeout)
            how = f"gave no answer in {self.timeout:g} s" if late else "dropped the connection"
            raise ApiError(f"{title} {how}", transient=True) from None
        except (auth.DiscoveryFailure, SDKException):
            message = f"{title} cannot be reached, or has no version that is known here"
            raise ApiError(message, transient=True, reached=False) from None
        except (auth.ClientException, OSError, ValueError) as error:
            raise CloudError(
                f"{title}: {sanitize_message(str(error), secrets=self.secrets)}"
            ) from None
