"""Private containers, whose objects a guest reads or writes through temporary URLs.

Each has a signing key of its own. So the account's key is never needed, and deleting the container
revokes its URLs.
"""

import hmac
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from ...clouds import Cloud, CloudObject, ObjectKind, Rest
from ...model.values import Secret, Value, reveal
from ...resources.step import Step
from .headers import MADE_FOR_GUESTS, TEMP_URL_KEY, ContainerNotEmpty

# An object's id is its container's name, a slash, and its own name.
OBJECT = ObjectKind("swift.object", Rest("", free_ids=True), simulated=False).key
# The project's one account, and what it needs for a temporary URL. Any id reads these.
ACCOUNT = ObjectKind("swift.account", Rest("", free_ids=True), simulated=False).key
_SIGNING = ObjectKind("swift.signing", Rest("", free_ids=True), simulated=False).key
# The year 2100. A guest is told its URL once, at boot, and needs it for as long as it lives.
_EXPIRES = 4_102_444_800
# How many polls a purge waits before each further attempt. On a real cloud they add up to six
# minutes, and by default Swift retries the update of a listing every five.
PURGE_PAUSES = (1, 1, 1, 2, 2, 4, 4, *(15,) * 11)


def read_signing(cloud: Cloud) -> CloudObject | None:
    """Return the account's public `url` and the `digest` to sign with.

    Return None if the cloud has no Swift, or none that gives this user temporary URLs.
    """
    return None if cloud.simulated else cloud.read(_SIGNING, "own")


def new_container(step: Step, suffix: str, signing: CloudObject) -> dict[str, Value]:
    """Return the description of a `PrivateContainer`, to be saved before the container is made.

    It is listed among the parts of the step's resource, so that the inventory knows its owner.
    """
    name, key = f"{step.default_name}-{suffix}", Secret(secrets.token_hex(32))
    step.data.setdefault("parts", {})["container"] = name
    return {"name": name, "key": key, "account": signing["url"], "digest": signing["digest"]}


@dataclass(frozen=True, slots=True)
class PrivateContainer:
    """A container that `new_container` described."""

    saved: Mapping[str, Value]

    @property
    def name(self) -> str:
        return str(self.saved["name"])

    @property
    def headers(self) -> dict[str, str]:
        """Return the headers with which the container is made."""
        return {TEMP_URL_KEY: reveal(self.saved["key"]), MADE_FOR_GUESTS: "private"}

    def id_of(self, name: str) -> str:
        return f"{self.name}/{name}"

    def sign(self, method: str, name: str) -> dict[str, Secret]:
        """Return the `url` that allows one method on one object, and the `token` within it."""
        address = f"{self.saved['account']}/{quote(self.id_of(name))}"
        # A gateway may put a prefix before the version, and that is not signed.
        path = "".join(unquote(urlsplit(address).path).rpartition("/v1/")[1:])
        key, text = reveal(self.saved["key"]), f"{method}\n{_EXPIRES}\n{path}"
        token = hmac.new(key.encode(), text.encode(), self.saved["digest"]).hexdigest()
        url = f"{address}?temp_url_sig={token}&temp_url_expires={_EXPIRES}"
        return {"url": Secret(url), "token": Secret(token)}

    async def delete(self, step: Step) -> None:
        """Delete the container with all that it holds. Swift may list an object late."""
        for polls in PURGE_PAUSES:
            with suppress(ContainerNotEmpty):
                return await step.call(self._delete_once, step.cloud)
            await step.sleep(polls * step.cloud.poll_seconds)
        return await step.call(self._delete_once, step.cloud)

    def _delete_once(self, cloud: Cloud) -> None:
        cloud.act("container", self.name, "purge", {})
        cloud.delete("container", self.name)
