"""The module for a task whose `uses` is a URL."""

import asyncio
import json
import time
from contextlib import suppress

import httpx

from ...model import limits
from ...model.log import log_call
from ...model.values import Value
from ..errors import TaskFailed, output_too_large
from .context import POLL_SECONDS, TaskContext

_DEFAULT_SECONDS = 30


class _LoggingClient(httpx.AsyncClient):
    """An HTTP client that puts each request in the debug log, with its final status."""

    async def send(self, request: httpx.Request, **options: Value) -> httpx.Response:
        began, outcome = time.monotonic(), "no answer"
        try:
            response = await super().send(request, **options)
            outcome = str(response.status_code)
            return response
        finally:
            # The path or the query may be a token, as in the address of a Slack webhook.
            origin = f"{request.url.scheme}://{request.url.netloc.decode()}"
            log_call(request.method, origin, outcome, time.monotonic() - began)


def web(call: TaskContext) -> Value:
    """Send a task's HTTP request, and return the `status`, `headers` and `body` of the answer."""
    try:
        output = asyncio.run(_send_with_timeout(call))
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, TypeError, ValueError) as error:
        raise TaskFailed(f"the request failed: {str(error) or type(error).__name__}") from None
    status = output["status"]
    if status >= 300 and str(status) not in map(str, call.spec.get("accept") or ()):
        phrase = httpx.codes.get_reason_phrase(status)
        raise TaskFailed(f"the answer is {status} {phrase}".strip(), output)
    return output


async def _send_with_timeout(call: TaskContext) -> Value:
    """Send the request with one timeout for all of it. Those of httpx restart with each byte."""
    check, request = call.stop_check(_DEFAULT_SECONDS), asyncio.create_task(_send_request(call))
    while not request.done():
        check()
        await asyncio.wait([request], timeout=POLL_SECONDS)
    return request.result()


async def _send_request(call: TaskContext) -> Value:
    spec = call.spec
    method = (spec.get("method") or "GET").upper()
    url = httpx.URL(call.step.uses)
    url = url.copy_merge_params(spec["params"]) if spec.get("params") else url
    headers = {name: str(value).strip() for name, value in (spec.get("headers") or {}).items()}
    # Follow a redirect only if that cannot send the task's headers or body to another host.
    follow = method in ("GET", "HEAD") and not headers and spec.get("json") is None
    async with (
        _LoggingClient(timeout=None, follow_redirects=follow) as client,
        client.stream(method, url, headers=headers, json=spec.get("json")) as response,
    ):
        content = bytearray()
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > limits.TASK_OUTPUT_BYTES:
                raise output_too_large("the answer")
    body: Value = content.decode(response.encoding or "utf-8", "replace")
    if "json" in response.headers.get("content-type", ""):
        with suppress(ValueError, RecursionError):
            body = json.loads(body.removeprefix("\ufeff"))
    return {"status": response.status_code, "headers": dict(response.headers), "body": body}
