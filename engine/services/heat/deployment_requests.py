"""Asks a guest to run a deployment's config, and waits for its answer.

In a deployment's data, `awaited` is a digest of the action that is under way. `requests` has what
the guest was sent for it, and `answer` is the guest's signal.
"""

import hashlib
import json
import secrets
import time
import uuid
from collections.abc import Mapping

from ...model.errors import ResourceError
from ...model.signal_address import ANSWER_ROUTE
from ...model.signal_data import parse_signal
from ...model.values import Secret, Value, reveal
from ...resources.contract import Properties
from ...resources.guest_access import is_same_token
from ...resources.step import Step
from ..swift.temp_urls import OBJECT, PrivateContainer
from .deployment_entries import build_entry
from .guest_channels import CHANNEL, publish_entry
from .wait_conditions import SIGNAL_POLL_SECONDS, sanitize_guest_text

STATUS = "deploy_status_code"
STANDARD_OUTPUTS: Properties = {"deploy_stdout": "", "deploy_stderr": "", STATUS: 0}
# The key that the listener adds to an answer, to say which request it is for.
_REQUEST = "stackview_request"
# A retry asks again if Swift has had no answer for this long.
_OVERDUE_SECONDS = 30 * 60
# Swift is asked less often as a wait goes on, since many deployments may be waiting.
_SLOWEST_POLL_SECONDS = 10
# How much of the end of a guest's output, and of its error, is kept for showing.
_SHOWN_CHARACTERS = 64 * 2**10


def answer_error(data: Value) -> str | None:
    """Say why some data is no answer to a deployment, or return None if it is one."""
    return None if isinstance(data, dict | None) else "a signal is a map of outputs"


def request_keys(data: Mapping[str, Value], token: str) -> Properties | None:
    """Return the key that names the listener's open request with this token, or None."""
    served = (request for request in data.get("requests", ()) if "object" not in request)
    return next(({_REQUEST: r["id"]} for r in served if is_same_token(r.get("token"), token)), None)


def accept_answer(step: Step, given: Properties) -> str:
    """Record a guest's answer in the step's data, and return the reason for its event."""
    data, scrubber = step.data, step.runtime.scrubber
    open_ids = [None, *(request["id"] for request in data.get("requests", ()))]
    if "awaited" not in data or given.get(_REQUEST) not in open_ids:
        raise ResourceError("it is not waiting for a signal")
    _learn_secrets(step)
    names = [*STANDARD_OUTPUTS, *(output["name"] for output in data["outputs"])]
    data["answer"] = scrubber.mark({name: given[name] for name in names if name in given})
    data["answered"] = given.get(_REQUEST)
    data["guest_output"] = {
        stream: scrubber.scrub(str(text))[-_SHOWN_CHARACTERS:]
        for stream in ("stdout", "stderr")
        if (text := given.get(f"deploy_{stream}"))
    }
    return "the deployment failed" if _reported_errors(step) else "the deployment succeeded"


def _channel(step: Step) -> Properties:
    server = step.runtime.peer(step.properties["server"])
    return server.data.get(CHANNEL, {}) if server else {}


def _learn_secrets(step: Step) -> None:
    """Teach the scrubber the addresses that the guest knows, since it may print them."""
    requests = step.data.get("requests", ())
    step.runtime.scrubber.learn(
        [_channel(step), [(r.get("url"), r.get("token")) for r in requests]]
    )


def _reported_errors(step: Step) -> list[str]:
    """List the failures in the guest's signal: a status code other than 0, and error outputs."""
    answer = reveal(step.data["answer"])
    names = [o["name"] for o in step.data["outputs"] if o["error_output"] and o["name"] in answer]
    if str(answer.get(STATUS) or 0) != "0":
        names = [STATUS, *names, *(["deploy_stderr"] if answer.get("deploy_stderr") else [])]
    # A program says last why it failed.
    texts = ((n, sanitize_guest_text(step, answer[n], end=n == "deploy_stderr")) for n in names)
    return [f"{name}: {text}" for name, text in texts]


async def ask_guest(step: Step, action: str) -> None:
    """Send the config to the guest, wait for its answer unless none is wanted, and record that.

    Raise `ResourceError` if the answer reports a failure. A server that has no channel is sent
    nothing, so only the operator can answer.
    """
    data, waits = step.data, step.properties["signal_transport"] != "NO_SIGNAL"
    # An answer that came just before a kill still counts, if it was to this same action.
    digest = hashlib.sha256(json.dumps([action, step.properties]).encode()).hexdigest()
    if data.get("awaited") != digest:
        for stale in ("answer", "answered", "requests", "guest_output"):
            data.pop(stale, None)
        data["awaited"] = digest
    await _fetch_answer(step)
    if "answer" not in data and _channel(step):
        if _needs_new_request(data, waits):
            data.setdefault("requests", []).append(_new_request(step, action, waits))
        await _publish(step, data["requests"][-1]["entry"])
    if waits:
        await _wait_for_answer(step)
        await _settle_requests(step)
    errors = _reported_errors(step) if waits else []
    for done in ("awaited", "answered", "requests"):
        data.pop(done, None)
    if waits:
        data["values"] = data.get("values", {}) | dict.fromkeys(STANDARD_OUTPUTS) | data["answer"]
    data.pop("answer", None)
    if errors:
        raise ResourceError(f"the deployment failed on its guest: {', '.join(errors)}")


def _needs_new_request(data: Properties, waits: bool) -> bool:
    """Say whether to ask the guest anew, when an earlier attempt may have asked it already.

    A guest answers each request once. Swift keeps that answer, but the listener may have missed it.
    """
    if not data.get("requests"):
        return True
    last = data["requests"][-1]
    return waits and ("object" not in last or abs(time.time() - last["time"]) > _OVERDUE_SECONDS)


def _new_request(step: Step, action: str, waits: bool) -> Properties:
    id, channel = str(uuid.uuid4()), _channel(step)
    request: Properties = {"id": id, "time": time.time()}
    if waits and "container" in channel:
        container, name = PrivateContainer(channel["container"]), f"answer-{id}"
        request |= {"object": container.id_of(name), **container.sign("PUT", name)}
    elif waits:
        token = secrets.token_hex(24)
        url = f"{channel['listener']}/{ANSWER_ROUTE}/{step.token}/{token}"
        request |= {"token": Secret(token), "url": Secret(url)}
    reference = step.properties.get("config")
    config = step.runtime.peer(reference) if reference else None
    entry = build_entry(step, config, action, id, request.get("url"))
    return request | {"entry": Secret(json.dumps(entry))}


async def _publish(step: Step, entry: Value) -> None:
    _learn_secrets(step)
    owner = step.data.setdefault("entry_owner", str(uuid.uuid4()))
    await publish_entry(step, step.properties["server"], owner, entry)


async def withdraw(step: Step) -> None:
    """Take the deployment's entry out of its server's document, if it has one."""
    if "entry_owner" in step.data:
        await _publish(step, None)


async def _wait_for_answer(step: Step) -> None:
    pauses = step.pauses()
    due = began = time.monotonic()
    if "answer" not in step.data:
        step.report("waiting for a signal")
    while "answer" not in step.data:
        await step.sleep(SIGNAL_POLL_SECONDS)
        if time.monotonic() > due:
            await _fetch_answer(step)
            now = time.monotonic()
            due = now + max(next(pauses), min((now - began) / 10, _SLOWEST_POLL_SECONDS))


async def _fetch_answer(step: Step) -> None:
    """Accept the guest's answer if Swift has one. One that cannot be read counts as a failure."""
    for request in step.data.get("requests", ()):
        if "answer" in step.data or "object" not in request:
            return
        if item := await step.call(step.cloud.read, OBJECT, request["object"]):
            step.report(accept_answer(step, _read_answer(item) | {_REQUEST: request["id"]}))


def _read_answer(item: Properties) -> Properties:
    try:
        return parse_signal(item["content"], answer_error) or {}
    except ValueError as error:
        return {STATUS: f"unknown, since the answer cannot be read ({error})"}


async def _settle_requests(step: Step) -> None:
    """Remove the answers from Swift, and keep the guest from running a repeated request too."""
    requests = step.data.get("requests", [])
    if earlier := [r for r in requests[:-1] if r["id"] == step.data.get("answered")]:
        await _publish(step, earlier[0]["entry"])
    if objects := [request["object"] for request in requests if "object" in request]:
        await step.save()
        for id in objects:
            await step.call(step.cloud.delete, OBJECT, id)
