"""Keeps a message that is repeated, as an alarm's refusal is, from filling a journal or a log."""

import re
import threading
import time

_QUIET_SECONDS = 3600
_MOST_MESSAGES = 10
# Numbers and ids, which differ between repeats of one message.
_VARYING = re.compile(r"\S*\d\S*")


class RepeatFilter:
    """Lets each message about a subject through once an hour, and at most ten different ones."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # By subject: its revision, and when each message was let through.
        self._seen: dict[str, tuple[int, dict[str, float]]] = {}

    def is_news(self, subject: str, revision: int, message: str) -> bool:
        """Say whether a message should be shown. At a new `revision`, every message is news."""
        now, key = time.monotonic(), _VARYING.sub("", message[:1000])
        with self._lock:
            earlier, seen = self._seen.get(subject, (revision, {}))
            recent = {
                text: at
                for text, at in seen.items()
                if earlier == revision and now - at < _QUIET_SECONDS
            }
            is_news = key not in recent and len(recent) < _MOST_MESSAGES
            self._seen[subject] = revision, recent | ({key: now} if is_news else {})
        return is_news
