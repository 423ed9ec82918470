"""The channel through which a server's guest polls for its metadata and its deployments.

A channel is opened before the guest boots, and is part of the server's record. The guest polls one
JSON document: an object in a private Swift container, or else an address of the signal listener.
"""

import asyncio
import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from ...clouds import Cloud
from ...model.errors import CloudError
from ...model.signal_address import DOCUMENT_ROUTE
from ...model.values import Secret, Value, reveal
from ...resources.contract import Properties
from ...resources.guest_access import PolledByGuest, is_same_token
from ...resources.step import Existing, Step, StepRuntime
from ..swift.headers import MADE_FOR_GUESTS, ContainerNotEmpty
from ..swift.temp_urls import OBJECT, PrivateContainer, new_container, read_signing

# The keys, in a server's data, of its channel and of the entries that deployments have put there.
CHANNEL, _ENTRIES = "guest_channel", "deployments"
# The name of the document in its container, and of the agent's settings within the document.
_DOCUMENT, _AGENT = "metadata", "os-collect-config"
NO_WAY = (
    "the cloud has no Swift that gives temporary URLs, and nothing listens; start stackview with "
    "--signal-url, an address at which guests reach this machine"
)


def _agent_settings(url: Value, collectors: list[str]) -> Properties:
    return {"collectors": collectors, "request": {"metadata_url": url}}


def _document(metadata: Value, settings: Properties, entries: list[Properties]) -> Properties:
    """Return the resource's metadata, with the agent's settings and the deployments added."""
    own = metadata if isinstance(metadata, dict) else {}
    given = own[_AGENT] if isinstance(own.get(_AGENT), dict) else {}
    return own | {_AGENT: given | settings, "deployments": entries}


def boot_document(data: Mapping[str, Value], metadata: Value) -> Value:
    """Return what a guest reads at boot: its metadata and, if it has a channel, where to poll."""
    if channel := reveal(data.get(CHANNEL)):
        return _document(metadata, _agent_settings(channel["url"], channel["collectors"]), [])
    return metadata


def sample_boot_document(metadata: Value) -> Value:
    """Return a boot document of about the size that a channel would give."""
    return boot_document({CHANNEL: {"url": "x" * 300, "collectors": ["x" * 30]}}, metadata)


def _polled_document(data: Mapping[str, Value]) -> Properties:
    channel = reveal(data[CHANNEL])
    entries = [json.loads(reveal(held["entry"])) for held in data.get(_ENTRIES, ())]
    # The guest runs them in this order.
    entries.sort(key=lambda entry: entry["name"])
    settings = _agent_settings(channel["url"], channel["collectors"])
    return _document(channel["metadata"], settings, entries)


class HasGuest(PolledByGuest):
    """The part of a server's type that serves its channel."""

    def guest_document(self, data: Mapping[str, Value], token: str) -> Value:
        channel = data.get(CHANNEL, {})
        is_served = "listener" in channel and is_same_token(channel["token"], token)
        return _polled_document(data) if is_served else None


def collector_settings(existing: Existing) -> Properties:
    """Return the attribute `os_collect_config`, which is empty if the guest cannot be reached."""
    channel = existing.data.get(CHANNEL)
    # An adoption makes a new record, which the listener does not find at the guest's address.
    if not channel or channel.get("record", existing.token) != existing.token:
        return {}
    return _agent_settings(Secret(reveal(channel["url"])), channel["collectors"])


def has_deployments(step: Step) -> bool:
    """Say whether the step's stack has any software deployment, as far as that is known yet."""
    return any("Deployment" in peer.type for peer in step.runtime.remaining_peers())


async def open_channel(step: Step, collectors: list[str]) -> None:
    """Give the step's server a channel, if there is a way, and publish its document.

    `collectors` are those of os-collect-config that the guest is to use.
    """
    guests = step.runtime.guests
    if guests.assumed:
        return
    try:
        if CHANNEL not in step.data and (channel := await step.call(_new_channel, step)):
            step.data[CHANNEL] = channel | {"collectors": collectors}
            step.runtime.scrubber.learn(channel)
        await update_document(step)
    except CloudError as error:
        # A server that gets no deployments must not fail for the lack of a channel.
        if has_deployments(step):
            raise
        step.report(f"its guest gets nothing to poll: {error}")
        with suppress(CloudError):
            await close_channel(step)
        if channel := step.data.pop(CHANNEL, None):
            step.data["unused_container"] = channel["container"]


def _new_channel(step: Step) -> Properties | None:
    if signing := read_signing(step.cloud):
        container = new_container(step, "guest", signing)
        return {"container": container, **PrivateContainer(container).sign("GET", _DOCUMENT)}
    if (listener := step.runtime.guests.signal_url) is None:
        return None
    token = secrets.token_hex(24)
    url = Secret(f"{listener}/{DOCUMENT_ROUTE}/{step.token}/{token}")
    return {"listener": listener, "record": step.token, "token": Secret(token), "url": url}


async def update_document(step: Step) -> None:
    """Publish the document of the step's own server, with the step's metadata."""
    if not (channel := step.data.get(CHANNEL)):
        return
    if reveal(channel.get("metadata")) != reveal(step.metadata):
        channel["written"] = False
    channel["metadata"] = step.metadata
    in_swift = "container" in channel and not step.cloud.simulated
    if in_swift and channel.get("copy") != (copy := _wanted_copy(step, channel)):
        channel["written"] = False
        await step.call(_delete_copy, step.cloud, channel)
        channel["copy"] = copy
    await step.save()
    if in_swift and not channel.get("written"):
        await step.call(_write, step.cloud, step.data, take_copy=True)
        channel["written"] = True


def _wanted_copy(step: Step, channel: Properties) -> str | None:
    """Return the id of the object that `deployment_swift_data` names for the document, if any."""
    given = step.properties.get("deployment_swift_data") or {}
    if step.properties["software_config_transport"] != "POLL_TEMP_URL" or not any(given.values()):
        return None
    own = channel["container"]["name"]
    return f"{given.get('container') or own}/{given.get('object') or own}"


def _write(cloud: Cloud, data: Mapping[str, Value], take_copy: bool = False) -> None:
    """Write a server's document to Swift.

    A server and its replacement may name the same object for their copy. With `take_copy`, it
    becomes this one's. Otherwise another's is left alone.
    """
    container, copy = PrivateContainer(data[CHANNEL]["container"]), data[CHANNEL].get("copy")
    put = {"content": _polled_document(data), "owner": container.name}
    own = put | {"container_headers": container.headers}
    cloud.act(OBJECT, container.id_of(_DOCUMENT), "put", own)
    if copy and (take_copy or _owner(cloud, copy) in (None, container.name)):
        cloud.act(OBJECT, copy, "put", put | {"container_headers": {MADE_FOR_GUESTS: "shared"}})


def _owner(cloud: Cloud, object_id: str) -> str | None:
    return (cloud.read(OBJECT, object_id) or {}).get("owner")


def _delete_copy(cloud: Cloud, channel: Properties) -> None:
    """Delete the copy of a document, and its container if that was made for it and is empty."""
    if not (copy := channel.get("copy")):
        return
    if _owner(cloud, copy) == channel["container"]["name"]:
        cloud.delete(OBJECT, copy)
    container = cloud.read("container", copy.partition("/")[0])
    if container and container["headers"].get(MADE_FOR_GUESTS) == "shared":
        with suppress(ContainerNotEmpty):
            cloud.delete("container", container["id"])


async def close_channel(step: Step) -> None:
    """Remove the channel of the step's server, with all that it has in Swift."""
    channel = step.data.get(CHANNEL, {})
    if not step.cloud.simulated:
        if "container" in channel:
            await step.call(_delete_copy, step.cloud, channel)
            await PrivateContainer(channel["container"]).delete(step)
        if unused := step.data.get("unused_container"):
            with suppress(CloudError):  # Swift failed when it was made, and may fail still.
                await PrivateContainer(unused).delete(step)
    step.data.pop(CHANNEL, None)


@dataclass
class _Publisher:
    """Keeps the deployments to one server from writing its document out of order."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    # The list of entries that was last written.
    written: object = None


# By operation, and then by the server's id.
_publishers: WeakKeyDictionary[StepRuntime, dict[str, _Publisher]] = WeakKeyDictionary()


async def publish_entry(step: Step, server_id: str, owner: str, entry: Value) -> None:
    """Put a deployment's entry, as JSON text, in its server's document. None removes it.

    `owner` tells it from those of other deployments. The step is saved before the guest can see it.
    """

    def server_data() -> Properties:
        server = step.runtime.peer(server_id)
        return server.data if server else {}

    if CHANNEL not in server_data():
        return
    entries = {held["owner"]: held["entry"] for held in server_data().get(_ENTRIES, ())}
    kept = [{"owner": key, "entry": e} for key, e in (entries | {owner: entry}).items() if e]
    step.runtime.set_peer_value(server_id, _ENTRIES, kept)
    await step.save()
    if "container" in server_data()[CHANNEL]:
        publisher = _publishers.setdefault(step.runtime, {}).setdefault(server_id, _Publisher())
        async with publisher.lock:
            data = server_data()
            if data[_ENTRIES] is not publisher.written:
                await step.save()  # Other deployments may have added entries meanwhile.
                await step.call(_write, step.cloud, data)
                publisher.written = data[_ENTRIES]
