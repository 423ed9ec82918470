"""A container's `X-Account-Meta`, which is set on the whole account and stays after a delete."""

from ...clouds import Cloud
from ...model.errors import CloudError
from ...model.values import has_unknown
from ...resources.contract import Properties
from ...resources.step import Step
from .headers import stored_headers
from .temp_urls import ACCOUNT

ACCOUNT_META = "X-Account-Meta"
_SIGNING_KEYS = ("x-account-meta-temp-url-key", "x-account-meta-temp-url-key-2")


def _headers(properties: Properties) -> dict[str, str]:
    given = properties.get(ACCOUNT_META) or {}
    return stored_headers({f"{ACCOUNT_META}-{key}": value for key, value in given.items()})


def overwritten_key_error(cloud: Cloud, properties: Properties, before: Properties) -> str | None:
    """Say why the metadata must not be set, if it would overwrite a key for temporary URLs.

    A key that the container's properties had `before` is its own, and may change.
    """
    if has_unknown(properties.get(ACCOUNT_META)):
        return None
    wanted, own = _headers(properties), _headers(before)
    names = [name for name in _SIGNING_KEYS if name in wanted]
    account = cloud.read(ACCOUNT, "own") if names else None
    held = account["headers"] if account else {}
    if all(held.get(name) in (None, wanted[name], own.get(name)) for name in names):
        return None
    return (
        "the account has another key for temporary URLs, and overwriting it would break every "
        "URL that it signed; set a key in 'X-Container-Meta' instead"
    )


def set_account_metadata(step: Step) -> None:
    """Set the account's metadata that the step's properties give. It blocks.

    Neither the local cloud nor a dry run's copy has an account.
    """
    headers = _headers(step.properties)
    if headers and not step.runtime.guests.assumed and step.cloud.read(ACCOUNT, "own"):
        if error := overwritten_key_error(step.cloud, step.properties, step.before):
            raise CloudError(error)
        step.cloud.update(ACCOUNT, "own", {"headers": headers})
