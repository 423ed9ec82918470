"""Remembers a real cloud's answers, so that a plan can be made again without asking for them."""

import hashlib
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from ...model.errors import CloudError
from .errors import ApiError

_Result = TypeVar("_Result")
_RENEWALS_AT_ONCE = 8
# By the digest of its question: when an answer was read, and the answer.
DatedAnswers = dict[str, tuple[float, object]]


@dataclass
class _CachedAnswer:
    ask: Callable[[], object]
    # What was returned, or the refusal that was raised, such as a 404.
    value: Any
    read_at: float
    is_used: bool = True


class ReadCache:
    """The answers of one cloud. Only `renew` asks again for one that is known."""

    def __init__(self, saved: DatedAnswers | None = None, failure: str | None = None) -> None:
        """`saved` are answers from an earlier run, for a cloud that `failure` keeps from us."""
        self._answers: dict[str, _CachedAnswer] = {}
        self._saved, self._storable = saved or {}, set[str]()
        self._taken: dict[str, float] = {}
        # Why the cloud could not be read. Until a renewal succeeds, nothing new is asked.
        self.failure = failure
        # Counts the questions that got no answer for that reason.
        self.misses = 0

    @property
    def age_seconds(self) -> float | None:
        """The age of the oldest answer, or None if there is none."""
        oldest = min((answer.read_at for answer in [*self._answers.values()]), default=None)
        return None if oldest is None else time.time() - oldest

    def take_unsaved(self) -> DatedAnswers:
        """Return the answers that may be stored, and that no earlier call has returned."""
        found: DatedAnswers = {
            key: (one.read_at, one.value)
            for key, one in [*self._answers.items()]
            if key in self._storable and self._taken.get(key) != one.read_at
        }
        self._taken |= {key: read_at for key, (read_at, _) in found.items()}
        return found

    def get(self, question: object, ask: Callable[[], _Result], storable: bool) -> _Result:
        """Return a question's answer, calling `ask` if it is not known. Raises `CloudError`.

        Only a `storable` answer may be written to disk.
        """
        answers, key = self._answers, hashlib.sha256(repr(question).encode()).hexdigest()
        if storable:
            self._storable.add(key)
        if key not in answers and key in self._saved:
            answers[key] = _CachedAnswer(ask, self._saved[key][1], self._saved[key][0])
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
