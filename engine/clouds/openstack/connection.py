"""One entry of clouds.yaml: signing in, and the services of its catalog."""

import logging
import os
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...language.contents import as_utf8
from ...language.files import decode, read_bytes
from ...language.reader import parse
from ...model.binding import Binding
from ...model.errors import CloudError, Problem, Refused, did_you_mean
from .api import SERVICES, Api
from .failures import ApiError, MissingService, tidy

_TIMEOUT_SECONDS = 120
_SECRET_WORDS = ("password", "secret", "token", "passcode")
_FROM_VARIABLES = "envvars"


def _check_readable(places: list[str | None], found: list[Problem]) -> None:
    """The SDK passes over a broken file in silence, and uses the next that it finds."""
    # Another user's file in /etc is no fault, but one that was asked for by name is.
    usable = (p for p in places if p and (os.access(p, os.R_OK) or p == places[0]))
    file = next(map(Path, filter(os.path.lexists, usable)), None)
    if file is None:
        return
    data = read_bytes(file)
    if as_utf8(data) is None or b"\0" in data:
        raise Refused(f"{file}: it is not saved as UTF-8")
    parse(decode(data, str(file)), str(file), found)


def _configuration(name: str, found: list[Problem]) -> Any:
    try:
        from openstack.config import loader
    except ImportError:
        raise Refused(
            "a real cloud needs openstacksdk; in stackview's checkout, run: "
            "uv tool install --reinstall '.[openstack]'  (or: pip install '.[openstack]')"
        ) from None
    _check_readable([os.environ.get("OS_CLIENT_CONFIG_FILE"), *loader.CONFIG_FILES], found)
    _check_readable([os.environ.get("OS_CLIENT_SECURE_FILE"), *loader.SECURE_FILES], found)
    # They would print over the screen.
    logging.getLogger("keystoneauth").addHandler(logging.NullHandler())
    warnings.filterwarnings("ignore", module=r"(openstack|keystoneauth1)\b")
    try:
        files = loader.OpenStackConfig(app_name="stackview")
        # The SDK lists its defaults as a cloud when it finds no other.
        names = sorted({*files.get_cloud_names()} - {"defaults"})
        if name in names:
            return files.get_one(name)
    except Exception as error:
        raise Refused(f"the settings of the cloud '{name}' cannot be used: {error}") from None
    if name == _FROM_VARIABLES:
        raise Refused(f"the cloud '{name}' is that of OS_AUTH_URL and the like, which are not set")
    hint = did_you_mean(name, names) or (f"; there is {', '.join(names)}" if names else "")
    file = files.config_filename
    raise Refused(
        f"{file} has no cloud '{name}'{hint}"
        if file
        else f"there is no cloud '{name}': no clouds.yaml was found{hint}"
    )


def cloud_names() -> list[str]:
    """Those of clouds.yaml, or none if it cannot be read. Choosing one then says why."""
    try:
        from openstack.config import loader

        return sorted({*loader.OpenStackConfig().get_cloud_names()} - {"defaults"})
    except Exception:
        return []


def _address(url: str) -> str:
    """Without what may differ between two spellings of one place, and without any password."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return host.removesuffix(":443") + parts.path.rstrip("/").removesuffix("/v3")


class Connection:
    """Making one reads the configuration only. Any thread may use it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.closed = threading.Event()
        self.warnings: list[Problem] = []
        self._region = region = _configuration(name, self.warnings)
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
        # Read now, because the SDK adds overrides of its own as it discovers versions.
        self._overrides = {kind: url for kind in SERVICES if (url := region.get_endpoint(kind))}
        self._apis = {(kind, p): Api(self, kind, p) for kind in SERVICES for p in (True, False)}
        self._binding: Binding | None = None
        self._lock = threading.Lock()
        from openstack.connection import Connection as Sdk

        try:
            self._sdk = Sdk(config=region, strict_proxies=True)
            self._session = self._sdk.session
        except Exception as error:
            reason = tidy(str(error), secrets=self.secrets)
            raise Refused(f"the settings of the cloud '{name}' cannot be used: {reason}") from None

    def close(self) -> None:
        """Calls that are waiting to try again give up."""
        self.closed.set()

    @property
    def label(self) -> str:
        """It asks the cloud nothing."""
        return (self._binding or Binding(self.name, project=self._project)).label

    def knows(self, service_type: str) -> bool:
        """False where the entry has no catalog, and no address of its own for the service."""
        return service_type in self._overrides or hasattr(self._session.auth, "get_access")

    def api(self, service_type: str, *, patient: bool = True) -> Api:
        return self._apis[service_type, patient]

    @property
    def binding(self) -> Binding:
        with self._lock:
            self._binding = self._binding or self.api("identity").persist(self._sign_in)
            return self._binding

    def _sign_in(self) -> Binding:
        auth, region = self._session.auth, self._region.get_region_name() or ""
        overrides = (f"{kind} {_address(url)}" for kind, url in self._overrides.items())
        endpoint = ", ".join([_address(self._sign_in_url), *overrides])
        if auth is None or not hasattr(auth, "get_access"):
            return Binding(self.name, endpoint, region, self._project_id, self._project)
        with self.translating("identity"):
            access = auth.get_access(self._session)
        if not access.project_id:
            raise Refused(f"the cloud '{self.name}' names no project to work in")
        for kind in () if region else ("compute", "network", "identity"):
            # With no region given, the catalog's first is used, and that may change.
            found = access.service_catalog.get_endpoints_data(
                service_type=kind, interface=self._region.get_interface(kind)
            )
            if endpoints := found.get(kind):
                regions = sorted({entry.region_name or "" for entry in endpoints})
                if len(regions) > 1:
                    raise Refused(
                        f"the cloud '{self.name}' has the regions {', '.join(regions)}; "
                        "choose one with region_name or OS_REGION_NAME"
                    )
                region = regions[0]
                break
        project = access.project_name or self._project
        return Binding(self.name, endpoint, region, access.project_id, project, access.user_id)

    def proxy(self, service_type: str) -> Any:
        """The SDK's client for a service. It renews the token by itself."""
        # A fixed token's one address may be Placement's, but not if it has the shape of Heat's.
        elsewhere = service_type == "placement" and self._at_heats_address
        if not self._region.has_service(service_type) or (
            elsewhere and not self.knows(service_type)
        ):
            raise self.lacking(service_type)
        auth: Any = self._session.auth
        if service_type not in self._overrides and hasattr(auth, "get_access"):
            # The SDK would report a service that is not listed like one that is down.
            catalog = auth.get_access(self._session).service_catalog
            catalog.url_for(
                service_type=self._region.get_service_type(service_type),
                service_name=self._region.get_service_name(service_type),
                interface=self._region.get_interface(service_type),
                region_name=self._region.get_region_name(service_type),
            )
        if service_type == "orchestration":
            return self._undiscovered(service_type)
        return getattr(self._sdk, service_type.replace("-", "_"))

    def _undiscovered(self, service_type: str) -> Any:
        """Heat has one version, and answers the SDK's search for others with 404."""
        from openstack.proxy import Proxy

        region = self._region
        url = self._overrides.get(service_type) or self._session.get_endpoint(
            service_type=service_type,
            interface=region.get_interface(service_type),
            region_name=region.get_region_name(service_type),
            skip_discovery=True,
        )
        if not url:
            raise self.lacking(service_type)
        proxy = Proxy(self._session, service_type=service_type, endpoint_override=url)
        proxy._connection = self._sdk
        return proxy

    def lacking(self, service_type: str) -> MissingService:
        title = SERVICES[service_type].title
        return MissingService(f"the cloud '{self.name}' has no {title} ({service_type})")

    @contextmanager
    def translating(self, service_type: str) -> Iterator[None]:
        """Turns the SDK's exceptions into ours. Their own texts hold addresses and tracebacks."""
        import requests
        from keystoneauth1 import exceptions as auth
        from openstack.exceptions import SDKException
        from urllib3.exceptions import ConnectTimeoutError

        title = f"{SERVICES[service_type].title} of '{self.name}'"
        try:
            yield
        except auth.EndpointNotFound:
            raise self.lacking(service_type) from None
        except auth.Unauthorized:
            raise ApiError(f"the cloud '{self.name}' refuses the credentials", 401) from None
        except auth.HttpError as error:
            # Only signing in raises these.
            status = error.http_status
            message = f"signing in to '{self.name}' failed with HTTP {status}"
            raise ApiError(message, passing=status == 429 or status >= 500, reached=False) from None
        except auth.SSLError:
            raise ApiError(f"no secure connection to {title}; check cacert") from None
        except (auth.ConnectionError, requests.RequestException) as error:
            causes = getattr(error.__context__, "args", ())
            # urllib3 counts a refused connection as a kind of timeout.
            if any(isinstance(getattr(c, "reason", None), ConnectTimeoutError) for c in causes):
                raise ApiError(f"{title} cannot be reached", passing=True, reached=False) from None
            late = isinstance(error, auth.ConnectTimeout)
            how = f"gave no answer in {self.timeout:g} s" if late else "dropped the connection"
            raise ApiError(f"{title} {how}", passing=True) from None
        except (auth.DiscoveryFailure, SDKException):
            message = f"{title} cannot be reached, or has no version that is known here"
            raise ApiError(message, passing=True, reached=False) from None
        except (auth.ClientException, OSError, ValueError) as error:
            raise CloudError(f"{title}: {tidy(str(error), secrets=self.secrets)}") from None
