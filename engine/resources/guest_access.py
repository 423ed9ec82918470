"""What the signal listener asks of the types whose resources it serves to guests.

The listener passes a resource's recorded `data`, so any process that shares the state can answer.
"""

import hmac
from abc import ABC, abstractmethod
from collections.abc import Mapping

from ..model.values import Value, reveal


def is_same_token(own: Value, given: str) -> bool:
    """Say whether a guest gave the recorded token. The time taken reveals nothing about it."""
    return bool(own) and hmac.compare_digest(reveal(own).encode(), given.encode())


class PolledByGuest(ABC):
    """A type whose resources have a document for their guest to fetch."""

    @abstractmethod
    def guest_document(self, data: Mapping[str, Value], token: str) -> Value:
        """Return the document with its secrets revealed, or None if the token is wrong."""


class AnsweredByGuest(ABC):
    """A type whose resources ask a guest to do something, with a token for each request."""

    @abstractmethod
    def request_keys(self, data: Mapping[str, Value], token: str) -> dict[str, Value] | None:
        """Return the keys that tell `signal` which request a guest's answer is for.

        They are added to the answer. Return None if no open request has this token.
        """
