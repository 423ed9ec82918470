"""Reads a server's console log, of which Nova returns only the end."""

import re
from collections.abc import Callable
from http import HTTPStatus

from ...model.audit_views import ConsoleText
from ...model.errors import CloudError
from ...model.values import Scrubber

# With libvirt, Nova stops at 100 KiB by itself. This bounds what any other driver sends.
MOST_LINES = 5000
SIMULATED = "The local cloud boots nothing, so its servers have no console log."
_GAP = "The log began again, or grew faster than it could be read, so lines may be missing here."
_SHORTEST_PAUSE, _LONGEST_PAUSE = 2.0, 10.0
# Texts that share this many characters are taken to overlap, wherever their lines begin.
_SURE_OVERLAP = 64
# A longer answer may have been cut in the middle of its first line, and so of a secret.
_MAYBE_CUT = 64 * 1024
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class ConsoleLog:
    """One server's console log. Each `read` returns only what the earlier ones did not.

    `fetch` takes a number of lines and returns that much of the log's end. It is None on the local
    cloud. `scrubber` returns the stack's secrets, and `exists` whether the server is still there.
    """

    def __init__(
        self,
        fetch: Callable[[int], str] | None,
        exists: Callable[[], bool],
        scrubber: Callable[[], Scrubber],
        notice: str = "",
    ) -> None:
        self._fetch, self._exists, self._scrubber = fetch, exists, scrubber
        self._notice = notice
        # How many seconds to wait before the next read. It grows while the log is quiet.
        self.pause = _SHORTEST_PAUSE
        # There will be no more text.
        self.ended = False
        self._tail = self._held = self._trouble = ""

    def read(self, *, follow: bool = False, lines: int | None = None) -> ConsoleText:
        """Return the new text with its secrets masked, or only the last `lines` of it.

        With `follow`, more reads will come: an ending that may be the start of a secret is kept for
        the next one, and an error that may pass is only a notice. Otherwise it raises `CloudError`.
        """
        if self._fetch is None:
            self.ended = True
            return ConsoleText(notice=SIMULATED)
        self.pause = min(self.pause * 1.5, _LONGEST_PAUSE)
        try:
            tail = self._fetch(MOST_LINES)
        except CloudError as error:
            return self._after_error(error, follow)
        new, notices = self._new_text(tail)
        notice, self._notice, self._trouble = " ".join([self._notice, *notices]).strip(), "", ""
        if not new:
            return ConsoleText(notice=notice)
        self.pause, scrubber = _SHORTEST_PAUSE, self._scrubber()
        text = scrubber.scrub(self._held + _CONTROLS.sub("", new))
        end = len(text) - (scrubber.unfinished_length(text.rpartition("\n")[2]) if follow else 0)
        text, self._held = text[:end], text[end:]
        if lines is not None:
            kept = re.findall(r"[^\n]*\n|[^\n]+", text)
            text = "".join(kept[max(len(kept) - lines, 0) :])
        return ConsoleText(text, notice)

    def _new_text(self, tail: str) -> tuple[str, list[str]]:
        """Return the part of an answer that the previous one lacked, and any notice about it."""
        if not tail:
            return "", []  # A server that is restarting may give nothing for a while.
        earlier, self._tail = self._tail, tail
        if shared := _overlap(earlier, tail):
            return tail[shared:], []
        self._held = ""
        return tail.partition("\n")[2] if len(tail) > _MAYBE_CUT else tail, [_GAP] * bool(earlier)

    def _after_error(self, error: CloudError, follow: bool) -> ConsoleText:
        status, message = getattr(error, "status", None), self._scrubber().scrub(str(error))
        if follow and status == HTTPStatus.NOT_FOUND and not self._exists():
            self.ended = True
            return ConsoleText(notice="The server has been deleted.")
        # Nova answers 404 or 409 for a server that is not on a host yet.
        not_yet = status in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT)
        if not (follow and (not_yet or status is None or getattr(error, "transient", False))):
            raise CloudError(f"the console log cannot be read: {message}") from None
        self.pause = max(self.pause, getattr(error, "retry_after", 0))
        is_new, self._trouble = message != self._trouble, message
        return ConsoleText(notice=f"Waiting, as the log cannot be read now: {message}" * is_new)


def _overlap(earlier: str, later: str) -> int:
    """Return the length of the longest end of `earlier` with which `later` starts.

    It is 0 if that is so little, such as a part of one line, that it may be chance.
    """
    if later.startswith(earlier):
        return len(earlier)
    # This is Knuth, Morris and Pratt's search, which takes linear time even if the lines repeat.
    text = f"{later}\0{earlier}"
    borders = [0] * len(text)
    for position in range(1, len(text)):
        length = borders[position - 1]
        while length and text[position] != text[length]:
            length = borders[length - 1]
        borders[position] = length + (text[position] == text[length])
    shared = later[: borders[-1]]
    whole_line = "\n" in shared.lstrip() and earlier.endswith(f"\n{shared}")
    return len(shared) if whole_line or len(shared) >= _SURE_OVERLAP else 0
