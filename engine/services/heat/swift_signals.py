"""A wait condition and its handle, whose signals go to Swift, or else to the signal listener."""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from shlex import quote

from ...clouds import Cloud, CloudObject
from ...model.signal_data import parse_signal
from ...model.values import Secret, Value, reveal
from ...resources.contract import Diagnostic, PlannedStep, Properties
from ...resources.step import Existing, Peer, Step
from ..swift.temp_urls import OBJECT, PrivateContainer, new_container, read_signing
from .wait_conditions import Handle, WaitCondition, add_signal

_NAME = "signal"
_KEYS = ("id", "status", "reason", "data")


def _url_attributes(url: str) -> dict[str, Value]:
    command = f"curl -i -X PUT {quote(url)}"
    return {"token": "", "endpoint": Secret(url), "curl_cli": Secret(command)}


class SwiftSignalHandle(Handle):
    """A handle whose reference is a secret URL that needs no token beside it.

    In Swift, each signal overwrites one object, and the container keeps the earlier versions.
    """

    name = "OS::Heat::SwiftSignalHandle"
    reference_attribute = "endpoint"
    keys = _KEYS
    optional_keys = other_keys = True

    def __init__(self) -> None:
        super().__init__()
        self.schema = replace(self.schema, signal=True)

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        if planned.action == "CREATE" and not read_signing(planned.cloud):
            yield from super().diagnostics(planned)

    def attributes(self, existing: Existing) -> dict[str, Value]:
        if "container" not in existing.data:
            return super().attributes(existing)
        url = PrivateContainer(existing.data["container"]).sign("PUT", _NAME)["url"]
        return {"listener": None, "in_swift": True} | _url_attributes(reveal(url))

    def addresses(self, properties: Properties, endpoint: str, token: str) -> dict[str, Value]:
        return _url_attributes(f"{endpoint}/{token}")

    async def create(self, step: Step) -> None:
        if "container" not in step.data:
            if not (signing := await step.call(read_signing, step.cloud)):
                await super().create(step)
                return
            step.data["container"] = new_container(step, "signals", signing)
            await step.save()
        container = PrivateContainer(step.data["container"])
        step.runtime.scrubber.learn([step.data, container.sign("PUT", _NAME)])
        if not step.cloud.simulated:
            headers = container.headers | {"x-versions-location": container.name}
            await step.call(
                step.cloud.act, "container", container.name, "put", {"headers": headers}
            )
        step.id = str(uuid.uuid4())

    async def delete(self, step: Step) -> None:
        if "container" in step.data and not step.cloud.simulated:
            await PrivateContainer(step.data["container"]).delete(step)


class SwiftSignal(WaitCondition):
    """Waits for the signals of a `SwiftSignalHandle`, and fetches them from Swift."""

    name = "OS::Heat::SwiftSignal"
    handle_types = (SwiftSignalHandle.name,)

    def needs_listener(self, planned: PlannedStep, handle: Peer | None) -> bool:
        if handle and "listener" in handle.attributes:
            return not handle.attributes.get("in_swift")
        return not read_signing(planned.cloud)

    async def fetch_signals(self, step: Step) -> bool:
        reference = step.properties[self.handle]
        handle = step.runtime.peer(reference)
        if not (handle and "container" in handle.data):
            return False
        name, fetched = handle.data["container"]["name"], handle.data.get("fetched", [])
        found = await step.call(_new_signals, step.cloud, name, {*fetched})
        # Another wait on this handle may have added them meanwhile.
        data = dict((step.runtime.peer(reference) or handle).data)
        if new := sorted(found.keys() - {*data.get("fetched", ())}):
            data["signals"] = signals = dict(data.get("signals", {}))
            for timestamp in new:
                step.report(add_signal(step, signals, _KEYS, _read_signal(found[timestamp])))
            data["fetched"] = [*data.get("fetched", ()), *new]
            step.runtime.set_peer_data(reference, data)
        return True


def _new_signals(cloud: Cloud, container: str, fetched: set[str]) -> dict[str, CloudObject]:
    """Read the signals in a container that are not `fetched` yet, by the time of their writing."""
    # The latest is read before the listing, so that none of those before it is left for later.
    latest = cloud.read(OBJECT, f"{container}/{_NAME}")
    found = {latest["timestamp"]: latest} if latest else {}
    for entry in cloud.search(OBJECT, container=container):
        # An earlier one's name ends with its time.
        written = entry["name"].partition("/")[2]
        is_new = written and written not in fetched
        if is_new and (item := cloud.read(OBJECT, f"{container}/{entry['name']}")):
            found[written] = item
    return found


def _read_signal(item: CloudObject) -> Properties:
    """Return the signal in an object. One that cannot be read is a failure."""
    try:
        return parse_signal(item["content"], SwiftSignalHandle().check_signal) or {}
    except ValueError as error:
        return {"status": "FAILURE", "reason": str(error)}
