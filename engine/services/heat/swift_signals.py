"""A wait condition and its handle, whose signals are sent with a plain PUT."""

from dataclasses import replace
from shlex import quote

from ...model.values import Secret, Value
from ...resources.contract import Properties
from .wait_conditions import Handle, WaitCondition


class SwiftSignalHandle(Handle):
    """A handle whose reference is a secret URL that needs no token beside it."""

    name = "OS::Heat::SwiftSignalHandle"
    reference_attribute = "endpoint"
    keys = ("id", "status", "reason", "data")
    optional_keys = True

    def __init__(self) -> None:
        super().__init__()
        self.schema = replace(self.schema, signal=True)

    def addresses(self, properties: Properties, endpoint: str, token: str) -> dict[str, Value]:
        url = f"{endpoint}/{token}"
        command = f"curl -i -X PUT {quote(url)}"
        return {"token": "", "endpoint": Secret(url), "curl_cli": Secret(command)}


class SwiftSignal(WaitCondition):
    """Waits for the signals of a `SwiftSignalHandle`."""

    name = "OS::Heat::SwiftSignal"
    handle_types = (SwiftSignalHandle.name,)
