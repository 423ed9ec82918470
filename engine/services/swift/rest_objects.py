"""The REST calls for Swift's account, and for the small objects that guests read and write."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, cast
from urllib.parse import quote

from ...clouds import CloudObject, Fields
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver
from ...clouds.openstack.errors import ApiError, MissingService, suppress_status
from ...clouds.openstack.shared_call import SharedCall
from ...model import limits
from ...model.errors import CloudError
from .rest import ContainerDriver, decode_headers, encode_headers

_OWNER = "x-object-meta-stackview-owner"
_SIGNING_CACHE_SECONDS = 60
_DIGESTS = ("sha256", "sha512", "sha1")


class AccountDriver(RestDriver, kind="swift.account"):
    """Reads and sets the account's metadata, as `headers`."""

    def get_raw(self, id: str) -> CloudObject:
        with suppress_status(404):  # An account is made by its first write.
            response = self.api.request("HEAD", "/", headers={"X-Newest": "true"})
            return {"id": id, "headers": decode_headers(response.headers, ("x-account-meta-",))}
        return {"id": id, "headers": {}}

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return ()

    def update(self, id: str, fields: Fields) -> CloudObject:
        self.api.request("POST", "/", headers=encode_headers(fields["headers"]))
        return {"id": id}


class SigningDriver(RestDriver, kind="swift.signing"):
    """Finds out whether the user can make temporary URLs, and how."""

    @cached_property
    def _cached(self) -> SharedCall[CloudObject | None]:
        return SharedCall(self._ask)

    def get_raw(self, id: str) -> CloudObject | None:
        return self._cached.get(_SIGNING_CACHE_SECONDS)

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return ()

    def _ask(self) -> CloudObject | None:
        if not self.cloud.connection.may_have_service("object-store"):
            return None
        with suppress(MissingService), suppress_status(401, 403):
            self.api.request_or_none("HEAD", "/")
            proxy, _ = self.api.open()
            url, digest = self._public_url(proxy), self._digest(proxy.endpoint_override)
            # An address that ends with the version names no account, so it cannot be signed.
            return {"id": "own", "url": url, "digest": digest} if digest and "/v1/" in url else None
        return None

    def _public_url(self, proxy: Any) -> str:
        """Return the account's address for guests. This process may be using an internal one."""
        region = self.cloud.connection.binding.region or None
        with suppress(MissingService), self.cloud.connection.translating_errors("object-store"):
            wanted = {"service_type": "object-store", "interface": "public", "region_name": region}
            if url := proxy.session.get_endpoint(**wanted):
                return str(url).rstrip("/")
        return str(proxy.endpoint_override).rstrip("/")

    def _digest(self, url: str) -> str | None:
        """Return the best digest that Swift accepts, or None if it has no temporary URLs."""
        try:
            features = self.api.get(f"{url.rpartition('/v1')[0]}/info")
        except ApiError as error:
            if error.transient:
                raise
            return _DIGESTS[0]  # A cloud may hide its features, and nearly all have this one.
        if "tempurl" not in (features or {}):
            return None
        allowed = features["tempurl"].get("allowed_digests", ["sha1"])
        return next((digest for digest in _DIGESTS if digest in allowed), None)


class ObjectDriver(RestDriver, kind="swift.object"):
    """Reads and writes objects. One that is read has its `content`, unless that is too large."""

    def url(self, id: str) -> str:
        container, _, name = id.partition("/")
        if not {".", ".."}.isdisjoint(name.split("/")):
            raise CloudError("an object's name cannot have '.' or '..' in its path")
        return f"/{path_segment(container)}/{quote(name)}"

    def get_raw(self, id: str) -> CloudObject | None:
        with suppress_status(404):
            headers = {"X-Newest": "true"}
            response = self.api.request("HEAD", self.url(id), headers=headers)
            size = int(response.headers.get("Content-Length", 0))
            if 0 < size <= limits.SIGNAL_BYTES:
                # A guest may have written a larger one since.
                headers["Range"] = f"bytes=0-{limits.SIGNAL_BYTES}"
                response = self.api.request("GET", self.url(id), headers=headers)
                size = len(response.content)
            return {
                "id": id,
                "content": response.content if size <= limits.SIGNAL_BYTES else None,
                "timestamp": response.headers.get("X-Timestamp", ""),
                "owner": response.headers.get(_OWNER),
            }
        return None

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        """List the objects of the `container`, without their contents."""
        name, containers = query.get("container"), self.cloud.driver("container")
        entries = cast(ContainerDriver, containers).listing(containers.url(name)) if name else ()
        return (entry | {"id": f"{name}/{entry['name']}", "container": name} for entry in entries)

    def do_put(self, id: str, content: Any, owner: str, container_headers: Fields) -> None:
        """Write `content` as JSON. If the container is missing, make it with these headers."""
        with suppress_status(404):
            self.api.request("PUT", self.url(id), content, headers={_OWNER: owner})
            return
        self.cloud.act("container", id.partition("/")[0], "put", {"headers": container_headers})
        self.api.request("PUT", self.url(id), content, headers={_OWNER: owner})
