"""Template values: JSON data in which any part may be unknown or secret."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_network
from typing import Any, TypeAlias
from urllib.parse import quote

Value: TypeAlias = Any

MASK = "******"
# A shorter secret would match ordinary words and numbers, so it is masked only between quotes.
_SHORTEST_SCRUBBED = 4
# A shorter part of a secret, such as a line that is only a brace, would turn up in any text.
_SHORTEST_PART = 8
# The most characters in which an IPv6 range can be written.
_LONGEST_RANGE = 49
# A tuple, because `list | tuple` would be built anew at each of the many checks.
_SEQUENCES = (list, tuple)
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;"})


@dataclass(frozen=True, slots=True)
class Unknown:
    """A value that cannot be known before the apply.

    `origin` is the path of the resource that it waits for. `fresh` marks an id that is certain to
    be new, and so to differ from any recorded value; a value computed from it is not fresh.
    """

    origin: str | None = None
    fresh: bool = False


@dataclass(frozen=True, slots=True)
class Withheld(Unknown):
    """A value that exists, but that Heat does not reveal. Two with the same `key` are equal."""

    key: str = ""


def withheld_result(*computation: Value) -> Withheld | None:
    """Return a `Withheld` that stands for the result of a computation over withheld values.

    The same `computation` always gives an equal result. Returns None if it holds no unknown, or an
    unknown that is not withheld.
    """
    found = unknowns_in(computation)
    if not found or not all(isinstance(unknown, Withheld) for unknown in found):
        return None
    return Withheld(key=hashlib.sha256(repr(reveal(computation)).encode()).hexdigest())


@dataclass(frozen=True, slots=True, repr=False)
class Secret:
    """A value that is masked wherever it is shown. It holds plain data only."""

    value: Value

    def __post_init__(self) -> None:
        for watcher in secret_watchers:
            watcher(self)

    def __repr__(self) -> str:
        return MASK


# These functions are called with every new secret. That is how the debug log learns what to mask.
secret_watchers: list[Callable[[Secret], None]] = []


def leaves(value: Value) -> Iterator[Value]:
    """Yield every value within nested maps, lists and tuples, in order. A secret is one leaf."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            pending.extend(reversed(item.values()))
        elif isinstance(item, _SEQUENCES):
            pending.extend(reversed(item))
        else:
            yield item


def unknowns_in(value: Value) -> list[Unknown]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, Unknown)]


def _holds(value: Value, kind: type) -> bool:
    """Return whether any of the `leaves` of `value` is an instance of `kind`."""
    found = [value]
    for item in found:
        if type(item) is str:
            continue
        if isinstance(item, dict):
            found += item.values()
        elif isinstance(item, _SEQUENCES):
            found += item
        elif isinstance(item, kind):
            return True
    return False


def has_unknown(value: Value) -> bool:
    return _holds(value, Unknown)


def has_secret(value: Value) -> bool:
    return _holds(value, Secret)


def derived_unknown(value: Value) -> Unknown | None:
    """Return an `Unknown` to stand for a result computed from `value`, or None if all is known.

    It has the origin of the first unknown in `value`, and is never `fresh`.
    """
    found = unknowns_in(value)
    return Unknown(found[0].origin) if found else None


def reveal(value: Value) -> Value:
    """Return a copy of `value` with each secret replaced by its plain value."""
    if type(value) is str:
        return value
    if isinstance(value, Secret):
        return value.value
    if isinstance(value, dict):
        return {key: reveal(item) for key, item in value.items()}
    if isinstance(value, _SEQUENCES):
        return [reveal(item) for item in value]
    return value


def conceal(value: Value) -> Value:
    """Mark all of `value` as secret.

    If it holds an unknown, its known parts are marked one by one.
    """
    if value is None or isinstance(value, Secret | Unknown):
        return value
    if not has_unknown(value):
        return Secret(reveal(value))
    if isinstance(value, dict):
        return {key: conceal(item) for key, item in value.items()}
    return [conceal(item) for item in value]


def mask(value: Value) -> Value:
    """Return `value` as JSON data that is safe to show: secrets and unknowns are replaced."""
    if type(value) is str:
        return value
    if isinstance(value, Secret):
        return MASK
    if isinstance(value, Unknown):
        return {"unknown": True}
    if isinstance(value, dict):
        return {key: mask(item) for key, item in value.items()}
    if isinstance(value, _SEQUENCES):
        return [mask(item) for item in value]
    return value


def format_value(value: Value, limit: int = 60) -> str:
    """Return `value` as masked text of at most `limit` characters, for use in a message."""
    masked = mask(value)
    if isinstance(value, Secret):
        return MASK
    text = repr(masked) if isinstance(masked, str) else json.dumps(masked, ensure_ascii=False)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _encoded_forms(text: str) -> set[str]:
    """Return the encodings of `text` that a cloud, a guest or a shell may echo, such as base64."""
    data = text.encode(errors="replace")
    found = {text, text.strip(), text.upper(), text.lower(), b64encode(data).decode()}
    # Inside a longer text, the base64 depends on the offset, and its ends on the adjacent bytes.
    parts = [b64encode(data[n : n + (len(data) - n) // 3 * 3]).decode() for n in range(3)]
    if not (text.isascii() and text.isalnum()):
        quoted = [json.dumps(text, ensure_ascii=plain)[1:-1] for plain in (True, False)]
        quoted += [repr(text)[1:-1], ascii(text)[1:-1], repr(data)[2:-1]]
        found |= {*quoted, *(json.dumps(once)[1:-1] for once in quoted), " ".join(text.split())}
        in_url = quote(data, safe="")  # This is slow, so a path's and a form's are made from it.
        found |= {in_url, in_url.replace("%2F", "/"), in_url.replace("%20", "+")}
        found.add(text.translate(_HTML))
        parts += map(str.strip, text.splitlines())
        if len(text) <= _LONGEST_RANGE and (":" in text or "/" in text):
            with suppress(ValueError):  # A cloud rewrites an address or a range in canonical form.
                block = ip_network(text.strip(), strict=False)
                found.add(str(block[0] if block.num_addresses == 1 else block))
    found |= {part for part in parts if len(part) >= _SHORTEST_PART}
    return {spelling for spelling in found if len(spelling) >= _SHORTEST_SCRUBBED}


class Scrubber:
    """Finds and masks known secrets in text that came from elsewhere, such as a cloud's error."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self._learned: set[str] = set()
        self._texts: set[str] = set()
        self._by_start: dict[str, list[str]] = {}
        self._short: set[str] = set()
        self._names: set[str] = set()
        # The longer keys of the secret maps, and the maps' entries as text, by each map's first
        # key.
        self._keys: set[str] = set()
        self._maps: dict[str, set[frozenset[tuple[str, str]]]] = {}
        for value in values:
            self.learn(value)

    def learn(self, value: Value) -> None:
        """Remember every secret within `value`, so that it is masked from now on."""
        if not has_secret(value):
            return
        for secret in leaves(value):
            if isinstance(secret, Secret):
                self._learn_maps(secret.value)
                for part in leaves(secret.value):
                    text = "" if part is None or isinstance(part, bool) else str(part)
                    if 0 < len(text) < _SHORTEST_SCRUBBED:
                        self._short.add(text)
                    elif text and text not in self._learned:
                        self._learned.add(text)
                        for spelling in _encoded_forms(text) - self._texts:
                            self._texts.add(spelling)
                            start = spelling[:_SHORTEST_SCRUBBED]
                            self._by_start.setdefault(start, []).append(spelling)

    def learn_names(self, names: Iterable[str]) -> None:
        """Remember the secret names of other objects.

        They are matched only whole or between quotes.
        """
        self._names.update(filter(None, names))

    def _learn_maps(self, value: Value) -> None:
        if isinstance(value, dict) and value:
            self._keys.update(key for key in map(str, value) if len(key) >= _SHORTEST_SCRUBBED)
            self._maps.setdefault(str(next(iter(value))), set()).add(_map_entries(value))
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                self._learn_maps(item)

    def _holds_secret_map(self, value: dict[str, Value]) -> bool:
        candidates = [known for key in value for known in self._maps.get(key, ())]
        entries = _map_entries(value) if candidates else frozenset()
        return any(known <= entries for known in candidates)

    def _secrets_in(self, text: str) -> list[str]:
        candidates: Iterable[str] = self._texts
        # A large stack has thousands of secrets, and most texts are short.
        if len(self._texts) > 4 * len(text):
            starts = {text[n : n + _SHORTEST_SCRUBBED] for n in range(len(text))}
            candidates = (secret for start in starts for secret in self._by_start.get(start, ()))
        return [secret for secret in candidates if secret in text]

    def scrub(self, text: str) -> str:
        """Return `text` with every known secret masked.

        Secrets that overlap are masked together.
        """
        spans = [span for secret in self._secrets_in(text) for span in _occurrences(secret, text)]
        whole = (self._short | self._names | self._keys) if "'" in text or '"' in text else ()
        for quoted in (mark + secret + mark for secret in whole for mark in "'\""):
            spans += [(start + 1, end - 1) for start, end in _occurrences(quoted, text)]
        pieces, done = [], 0
        for start, end in sorted(spans):
            if start >= done:
                pieces += [text[done:start], MASK]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def unfinished_length(self, text: str) -> int:
        """Return the length of the longest end of `text` that is the start of a known secret."""
        starts = {secret[0] for secret in self._texts}
        longest = max(map(len, self._texts), default=0)
        for start in range(max(len(text) - longest, 0), len(text)):
            if text[start] in starts:
                ending = text[start:]
                alike = self._by_start.get(ending[:_SHORTEST_SCRUBBED], ())
                candidates = self._texts if len(ending) < _SHORTEST_SCRUBBED else alike
                if any(secret.startswith(ending) for secret in candidates):
                    return len(ending)
        return 0

    def mark(self, value: Value) -> Value:
        """Return `value`, with each part that contains a known secret wrapped in `Secret`.

        If `value` is a map, only its values are wrapped, so the result is still a map.
        """
        if not (self._texts or self._short or self._names or self._maps):
            return value
        if isinstance(value, dict):
            return {key: self._mark_nested(item) for key, item in value.items()}
        return self._mark_nested(value)

    def _mark_nested(self, value: Value) -> Value:
        if isinstance(value, dict):
            # A key cannot be a `Secret`. If one is secret, such as a network's name, the whole map
            # is marked.
            keyed = any(key in self._names or self._secrets_in(str(key)) for key in value)
            return conceal(value) if keyed or self._holds_secret_map(value) else self.mark(value)
        if isinstance(value, list):
            return [self._mark_nested(item) for item in value]
        if isinstance(value, str) and (
            value in self._short or value in self._names or self._secrets_in(value)
        ):
            return Secret(value)
        if isinstance(value, int | float) and str(value) in self._learned:
            return Secret(value)
        return value


def _map_entries(value: dict[str, Value]) -> frozenset[tuple[str, str]]:
    """Return a map's entries as normalised text, for comparing maps.

    A map then still matches after a cloud has turned its values into strings.
    """
    return frozenset(
        (str(key), str(reveal(item)).lower().replace("'", '"')) for key, item in value.items()
    )


def _occurrences(part: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(part)
    while start >= 0:
        yield start, start + len(part)
        start = text.find(part, start + len(part))
