"""Wait conditions, and the handles to which guests send their signals."""

import json
import secrets
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from shlex import join

from ...model import limits
from ...model.errors import ResourceError, blank_unprintable, join_names
from ...model.remedies import Remedy
from ...model.signal_address import NO_LISTENER_URL, SIGNAL_ROUTE
from ...model.values import Secret, Unknown, Value, reveal
from ...resources.contract import Diagnostic, PlannedStep, Properties
from ...resources.object_type import BuiltInType
from ...resources.property_values import compute_from
from ...resources.step import Existing, GuestExpectations, Peer, Step

SIGNAL_POLL_SECONDS = 0.1
_REASON_LENGTH = 200
# This much of a guest's last words fits under a failure's other words on a small screen.
_TAIL_LINES, _TAIL_LENGTH = 3, 120
_NOT_A_HANDLE = "is not a wait condition handle of the stack"


def sanitize_guest_text(step: Step, value: Value, end: bool = False) -> str:
    """Return a value from a guest as one short line with no secrets, for the journal.

    A long one is cut to its start or, with `end`, to its end.
    """
    text = step.runtime.scrubber.scrub(str(reveal(value))).rstrip()
    if end and (tail := "\n".join(text[-_TAIL_LENGTH:].split("\n")[-_TAIL_LINES:])) != text:
        text = "…" + tail
    text = blank_unprintable(text[: _REASON_LENGTH + 1])
    return text if len(text) <= _REASON_LENGTH else text[: _REASON_LENGTH - 1] + "…"


class Handle(BuiltInType):
    """The base of wait condition handles, which store the signals that they get, by id.

    A handle's address never changes.
    """

    pure = takes_guest_signals = True
    # The keys under which a signal gives its id, status, reason and data.
    keys: tuple[str, str, str, str]
    optional_keys: bool
    # A signal may have further keys, which are ignored.
    other_keys = False

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        guests = planned.guests
        if planned.action != "CREATE" or guests.simulated:
            return
        transport = reveal(planned.properties.get("signal_transport"))
        if transport in ("HEAT_SIGNAL", "ZAQAR_SIGNAL"):
            text = (
                f"stackview does not support the signal_transport {transport}, since it has no "
                "account for a guest to sign in with; TOKEN_SIGNAL works"
            )
            yield Diagnostic("refusal", text, ["signal_transport"])
        elif guests.signal_url is None:
            yield Diagnostic("warning", "without --signal-url, this handle's address leads nowhere")

    def check_signal(self, data: Value) -> str | None:
        form = f"a map of {join_names(self.keys, 4)}"
        given = {} if data is None else data
        if not isinstance(given, dict) or (given.keys() - {*self.keys} and not self.other_keys):
            return f"a signal is {form}, and nothing else"
        if not self.optional_keys and (missing := [k for k in self.keys if k not in given]):
            return f"a signal is {form}; this one lacks {join_names(missing, 4)}"
        if given.get(self.keys[1], "SUCCESS") not in ("SUCCESS", "FAILURE"):
            return f"a signal's {self.keys[1]} is SUCCESS or FAILURE"
        return None

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(attributes["listener"] or "")

    def attributes(self, existing: Existing) -> dict[str, Value]:
        listener, token = existing.data.get("listener"), reveal(existing.data.get("token"))
        endpoint = f"{listener or NO_LISTENER_URL}/{SIGNAL_ROUTE}/{existing.id}"
        return {"listener": listener} | self.addresses(existing.properties, endpoint, token)

    def addresses(self, properties: Properties, endpoint: str, token: str) -> dict[str, Value]:
        """Return the attributes that tell a guest where and how to signal."""
        raise NotImplementedError

    async def create(self, step: Step) -> None:
        step.id = str(uuid.uuid4())
        step.data["token"] = Secret(secrets.token_hex(24))
        step.data["listener"] = step.runtime.guests.signal_url
        step.runtime.scrubber.learn(step.data)

    async def signal(self, step: Step, data: Value) -> str:
        return add_signal(step, step.data.setdefault("signals", {}), self.keys, data)


def add_signal(step: Step, signals: Properties, keys: Sequence[str], data: Value) -> str:
    """Add a signal to those of a handle that has these `keys`. Return the reason for its event."""
    number = next(n for n in count(len(signals) + 1) if str(n) not in signals)
    defaults = (number, "SUCCESS", f"Signal {number} received", None)
    given = dict(zip(keys, defaults, strict=True)) | (data or {})
    id, status, reason, payload = (given[key] for key in keys)
    entry = {"status": status, "reason": sanitize_guest_text(step, reason), "data": payload}
    if len(json.dumps(signals | {str(id): entry})) > limits.HANDLE_BYTES:
        raise ResourceError(f"its signals are over the limit of {limits.HANDLE_BYTES:,} bytes")
    signals[str(id)] = entry
    return f"status:{status} reason:{entry['reason']}"


class WaitConditionHandle(Handle):
    """Heat's own handle. Every key of a signal is optional."""

    name = "OS::Heat::WaitConditionHandle"
    keys = ("id", "status", "reason", "data")
    optional_keys = True

    def addresses(self, properties: Properties, endpoint: str, token: str) -> dict[str, Value]:
        transport = properties["signal_transport"]
        if transport != "TOKEN_SIGNAL":
            address = Secret(json.dumps({"alarm_url": f"{endpoint}/{token}"}))
            return {"signal": "{}" if transport == "NO_SIGNAL" else address}
        headers = (f"X-Auth-Token: {token}", "Content-Type: application/json")
        words = ["curl", "-i", "-X", "POST", "-H", headers[0], "-H", headers[1], endpoint]
        return {
            "token": Secret(token),
            "endpoint": endpoint,
            "curl_cli": Secret(join(words)),
            "signal": "null",
        }


class CfnWaitConditionHandle(Handle):
    """CloudFormation's handle. Its reference is a secret URL, and a signal needs all four keys."""

    name = "AWS::CloudFormation::WaitConditionHandle"
    reference_attribute = "url"
    keys = ("UniqueId", "Status", "Reason", "Data")
    optional_keys = False

    def addresses(self, properties: Properties, endpoint: str, token: str) -> dict[str, Value]:
        return {"url": Secret(f"{endpoint}/{token}")}


class UpdateWaitConditionHandle(CfnWaitConditionHandle):
    """A handle that each update replaces, so that its guests must signal again."""

    name = "OS::Heat::UpdateWaitConditionHandle"
    replaced_by_every_edit = True


def _unreachable_reason(stack: str, guests: GuestExpectations, handle: Peer | None) -> str | None:
    """Say why a real guest's signal could not reach a handle, or return None if it could."""
    if guests.simulated:
        return None
    made_for = handle.attributes.get("listener", guests.signal_url) if handle else guests.signal_url
    if made_for == guests.signal_url:
        advice = "start stackview with --signal-url, an address at which guests reach this machine"
        return None if made_for else f"it would wait for a guest, but nothing listens; {advice}"
    assert handle
    advice = f"start stackview with --signal-url {made_for}, or " if made_for else ""
    return (
        f"it would wait for a guest, but {handle.path} was made for {made_for or 'no listener'}; "
        f"{advice}replace it with the shell command "
        f"`{join(['stackview', 'replace', stack, handle.path])}` and --signal-url"
    )


class WaitCondition(BuiltInType):
    """Waits until its handle has `count` signals of success. A failure or the timeout fails it."""

    name = "OS::Heat::WaitCondition"
    pure = only_waits = True
    handle, timeout, count, data = "handle", "timeout", "count", "data"
    handle_types: tuple[str, ...] = (
        WaitConditionHandle.name,
        CfnWaitConditionHandle.name,
        UpdateWaitConditionHandle.name,
    )

    def _is_handle(self, peer: Peer | None) -> bool:
        return bool(peer and peer.type in self.handle_types)

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        if planned.action != "CREATE" and not planned.changed:
            return
        given, guests = reveal(planned.properties), planned.guests
        reference, needed = given[self.handle], given[self.count]
        handle = planned.peer(reference)
        known_plural = isinstance(needed, int) and needed > 1
        signals = "a signal" if needed == 1 else f"{needed} signals" if known_plural else "signals"
        if not self._is_handle(handle) and (handle or not isinstance(reference, Unknown)):
            yield Diagnostic("error", f"this {_NOT_A_HANDLE}", [self.handle])
        elif self.needs_listener(planned, handle) and (
            why := _unreachable_reason(planned.stack, guests, handle)
        ):
            yield Diagnostic("refusal", why)
        elif guests.assumed:
            yield Diagnostic("warning", f"assuming that this gets {signals} of success")
        elif guests.simulated:
            signal = Remedy("signal", planned.stack, (handle.path if handle else "HANDLE",))
            rehearse = Remedy("rehearse")
            text = (
                f"no guest boots on the local cloud, so {planned.path} will wait for {signals} "
                f"from {signal}; {rehearse} would not wait"
            )
            yield Diagnostic("warning", text, remedies=(signal, rehearse))

    def needs_listener(self, planned: PlannedStep, handle: Peer | None) -> bool:
        """Say whether the handle's signals come through the signal listener."""
        return True

    async def fetch_signals(self, step: Step) -> bool:
        """Give the handle the signals that the cloud holds for it. Say if the cloud was asked."""
        return False

    def attributes(self, existing: Existing) -> dict[str, Value]:
        return {self.data: existing.data.get("data")}

    async def create(self, step: Step) -> None:
        reference, needed = step.properties[self.handle], step.properties[self.count]
        deadline = time.monotonic() + step.properties[self.timeout]
        in_cloud, pauses = await self.fetch_signals(step), step.pauses()
        signals, announced = self._signals(step), False
        while len(signals) < needed and not step.runtime.guests.assumed:
            if time.monotonic() > deadline:
                reasons = "".join(f"; {signal['reason']}" for signal in [*signals.values()][:5])
                raise ResourceError(f"timed out with {len(signals)} of {needed} signals{reasons}")
            if not announced:
                handle = step.runtime.peer(reference)
                step.report(f"waiting for signals to {handle and handle.path}")
                announced = True
            await step.sleep(next(pauses) if in_cloud else SIGNAL_POLL_SECONDS)
            await self.fetch_signals(step)
            signals = self._signals(step)
        payload = {id: signal["data"] for id, signal in signals.items()}
        spare = (str(n) for n in count(1) if str(n) not in signals)
        payload |= {next(spare): "assumed" for _ in range(needed - len(signals))}
        step.data["data"] = compute_from(step.runtime.scrubber.mark(payload), json.dumps)

    async def update(self, step: Step) -> None:
        await self.create(step)

    async def delete(self, step: Step) -> None:
        """Clear the handle's signals, so that they cannot satisfy a later wait.

        They are kept if another wait condition still uses the handle.
        """
        reference = step.properties.get(self.handle, "")
        handle = step.runtime.peer(reference) if reference else None
        if handle is None or not handle.data.get("signals"):
            return
        waits = (peer for peer in step.runtime.remaining_peers() if peer.type == self.name)
        if all(reveal(wait.properties.get(self.handle)) != reference for wait in waits):
            step.runtime.set_peer_data(reference, handle.data | {"signals": {}})

    def _signals(self, step: Step) -> dict[str, Properties]:
        """Return the handle's signals of success, by id. Raise `ResourceError` for any of failure.

        A failure is removed as it is raised, so that a retry waits again.
        """
        reference = step.properties[self.handle]
        handle = step.runtime.peer(reference)
        if handle is None or not self._is_handle(handle):
            raise ResourceError(f"'{self.handle}' {_NOT_A_HANDLE}")
        signals = handle.data.get("signals", {})
        good = {id: signal for id, signal in signals.items() if signal["status"] == "SUCCESS"}
        if failures := [signal["reason"] for id, signal in signals.items() if id not in good]:
            step.runtime.set_peer_data(reference, handle.data | {"signals": good})
            raise ResourceError(f"{handle.path} was signalled FAILURE: {'; '.join(failures[:5])}")
        return good


class CfnWaitCondition(WaitCondition):
    """A wait condition under CloudFormation's property names."""

    name = "AWS::CloudFormation::WaitCondition"
    handle, timeout, count, data = "Handle", "Timeout", "Count", "Data"
