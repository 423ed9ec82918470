"""Remembers a real cloud's answers, so that a plan can be made again without asking for them."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from ...model.errors import CloudError
from .errors import ApiError

_Result = TypeVar("_Result")
_RENEWALS_AT_ONCE = 8


@dataclass
class _CachedAnswer:
    ask: Callable[[], object]
    # What was returned, or the refusal that was raised, such as a 404.
    value: Any
    read_at: float
    is_used: bool = True


class ReadCache:
    """The answers of one cloud. Only `renew` asks again for one that is known."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, _CachedAnswer] = {}
        # Why the cloud could not be read. Until a renewal succeeds, nothing new is asked.
        self.failure: str | None = None
        # Counts the questions that got no answer for that reason.
        self.misses = 0

    @property
    def age_seconds(self) -> float | None:
        """The age of the oldest answer, or None if there is none."""
        oldest = min((answer.read_at for answer in [*self._answers.values()]), default=None)
        return None if oldest is None else time.time() - oldest

    def get(self, key: Hashable, ask: Callable[[], _Result]) -> _Result:
        """Return the answer for a key, calling `ask` if it is not known. Raises `CloudError`."""
        answers = self._answers
        answer = answers.get(key) or (None if self.failure else self._ask(ask))
        if answer is None:
            self.misses += 1
            raise ApiError(str(self.failure), reached=False)
        answers[key], answer.is_used = answer, True
        if isinstance(answer.value, CloudError):
            raise answer.value.with_traceback(None)
        return cast(_Result, answer.value)

    def _ask(self, ask: Callable[[], object]) -> _CachedAnswer | None:
        began = time.time()
        try:
            return _CachedAnswer(ask, ask(), began)
        except CloudError as error:
            if isinstance(error, ApiError) and (error.transient or not error.reached):
                self.failure = str(error)
                return None
            return _CachedAnswer(ask, error, began)

    def renew(self) -> None:
        """Ask again for the answers that were used since the last renewal, and drop the others.

        If the cloud cannot be read, all of them stay as they were.
        """
        used = {key: one.ask for key, one in [*self._answers.items()] if one.is_used}
        trial = ReadCache()
        with ThreadPoolExecutor(_RENEWALS_AT_ONCE) as pool:
            asked = pool.map(lambda ask: None if trial.failure else trial._ask(ask), used.values())
            renewed = {key: answer for key, answer in zip(used, asked, strict=True) if answer}
        self.failure = trial.failure
        if not trial.failure:
            for answer in renewed.values():
                answer.is_used = False
            self._answers = renewed
