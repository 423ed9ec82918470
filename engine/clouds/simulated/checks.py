"""Checks that the simulators of several services share."""

import re
from collections.abc import Mapping

from ...model.errors import CloudError
from .objects import ObjectStore

_METADATA_LENGTH = 255


def refuse_if_real(store: ObjectStore, why: str) -> None:
    """Raise `CloudError` in a copy of a real cloud. On the local cloud, only warn."""
    if store.copies_real_cloud:
        raise CloudError(why)
    store.warn(f"a real cloud would refuse this: {why}")


def check_metadata(metadata: Mapping[str, object] | None, punctuation: str) -> None:
    """Raise `CloudError` if a key or a value is too long, or a key has a forbidden character.

    A key may hold letters, digits, spaces and the characters of `punctuation`.
    """
    allowed = re.compile(f"[a-zA-Z0-9 {re.escape(punctuation)}]{{1,{_METADATA_LENGTH}}}$")
    for key, value in (metadata or {}).items():
        if not allowed.match(str(key)):
            raise CloudError(
                f"the metadata key '{key}' must have 1 to {_METADATA_LENGTH} characters, each a "
                f"letter from a to z, a digit, a space or one of {' '.join(punctuation)}"
            )
        if (length := len(str(value))) > _METADATA_LENGTH:
            raise CloudError(
                f"the value of the metadata key '{key}' has {length} characters, "
                f"and at most {_METADATA_LENGTH} are allowed"
            )
