"""Finds and masks a manifest's secrets. A manifest cannot declare them, so their names decide."""

import json
import re
from collections.abc import Mapping
from urllib.parse import quote_plus, unquote

import yaml

from ...language.masking import compose, mask_nodes
from ...model.values import MASK, Scrubber, Secret, Value
from .secret_names import is_secret_entry, is_secret_name

_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/\s]+)@|[?&]password=([^&\s]+)")
_HTML_SAFE = str.maketrans({mark: f"\\u{ord(mark):04x}" for mark in "&<>'"})
# Shorter lines of a long secret, such as a brace, turn up in any text.
_SHORTEST_LINE = 8
# A shorter secret is masked only as a whole word, since it is part of many others.
_SHORTEST_ANYWHERE = 4
_WORD = re.compile(r"[^\W_]+")
_SWITCHES = {"0", "1", "true", "false", "yes", "no", "on", "off"}


def _is_maskable(value: Value) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool) and value != ""


class ManifestSecrets(Scrubber):
    """The secrets of one preview or run, learnt as values appear, and masked in what is shown."""

    def __init__(self) -> None:
        super().__init__()
        self.known: set[str] = set()
        self._short_words: set[str] = set()
        # Short secrets that hold other characters than letters and digits.
        self._short_others: set[str] = set()

    def add(self, secret: Value) -> None:
        """Learn one secret, together with its longer lines and its escaped forms."""
        text = str(secret).strip()
        if text not in self.known:
            self.known.add(text)
            # Output is shown line by line.
            lines = [s for s in map(str.strip, text.split("\n")) if len(s) >= _SHORTEST_LINE]
            # As `tojson` and `urlencode` write it in a map.
            as_json = json.dumps(text)[1:-1].translate(_HTML_SAFE)
            escaped = as_json, quote_plus(text, errors="replace")
            if short := 0 < len(text) < _SHORTEST_ANYWHERE:
                (self._short_words if _WORD.fullmatch(text) else self._short_others).add(text)
            self.learn(Secret([text, *lines, *(() if short else escaped)]))

    def is_short(self, value: Value) -> bool:
        """Return whether a value is a secret too short to be searched for inside longer words."""
        if not ((self._short_words or self._short_others) and _is_maskable(value)):
            return False
        return str(value) in self._short_words or str(value) in self._short_others

    def scrub(self, text: str) -> str:
        text = super().scrub(text)
        for secret in (secret for secret in self._short_others if secret in text):
            text = re.sub(rf"(?<![^\W_]|\*){re.escape(secret)}(?![^\W_]|\*)", MASK, text)
        if self._short_words:
            text = _WORD.sub(lambda word: MASK if word[0] in self._short_words else word[0], text)
        return text

    def collect_from_host(self, environment: Mapping[str, str]) -> None:
        """Learn the secrets in the host's environment.

        A switch, such as USE_TOKEN=1, is not one.
        """
        self.collect({k: v for k, v in environment.items() if v.lower() not in _SWITCHES})

    def collect(self, value: Value, secret: bool = False) -> None:
        """Learn the parts of `value` that are marked, have a secret's name, or are a URL's
        password.
        """
        if isinstance(value, Secret):
            inner = value.value
            if isinstance(inner, dict | list):
                self.collect([*map(Secret, inner.values() if isinstance(inner, dict) else inner)])
            else:
                self.collect(inner, secret=True)
        elif isinstance(value, dict):
            for key, item in value.items():
                self.collect(item, isinstance(key, str) and is_secret_entry(key, item, secret))
        elif isinstance(value, list):
            for item in value:
                self.collect(item, secret)
        elif secret and _is_maskable(value):
            self.add(value)
        elif isinstance(value, str) and "://" in value:
            for password in map("".join, _URL_PASSWORD.findall(value)):
                self.add(password)
                self.add(unquote(password))

    def occur_in(self, text: str) -> bool:
        """Return whether a text contains a known secret."""
        return any(secret in text for secret in self._texts)

    def find_in(self, value: Value) -> Secret:
        """Return the known secrets that `value` contains, so that they can be stored with it."""
        text = json.dumps(value)
        return Secret([secret for secret in self.known if json.dumps(secret)[1:-1] in text])

    def mark_entries(self, entries: dict[str, Value]) -> dict[str, Value]:
        """Return the entries, with each value that holds a secret wrapped in `Secret`."""
        return {
            name: value if self.mask_value({name: value}) == {name: value} else Secret(value)
            for name, value in entries.items()
        }

    def mask_value(self, value: Value, secret: bool = False) -> Value:
        """Return a copy of `value` with each secret masked, and the text around it kept."""
        if isinstance(value, dict):
            return {
                self.scrub(k): self.mask_value(v, is_secret_entry(k, v, secret))
                for k, v in value.items()
            }
        if isinstance(value, list):
            return [self.mask_value(item, secret) for item in value]
        if _is_maskable(value) and (secret or str(value) in self._texts):
            return MASK
        return self.scrub(value) if isinstance(value, str) else value

    def mask_source(self, text: str) -> str:
        """Return a manifest's text as it was written, with its secrets masked."""
        try:
            pending = [(compose(text), False)]
        except (yaml.YAMLError, RecursionError):
            return (
                "# This manifest's secrets cannot be told from the rest; "
                "--reveal, in a shell, shows it.\n"
            )
        found, seen = [], set()
        while pending:
            node, secret = entry = pending.pop()
            if entry in seen:
                continue
            seen.add(entry)
            if isinstance(node, yaml.MappingNode):
                pending += [
                    (item, is_secret_name(str(key.value), secret)) for key, item in node.value
                ]
            elif isinstance(node, yaml.SequenceNode):
                pending += [(item, secret) for item in node.value]
            elif node and secret and not re.fullmatch(r"|\$\{\{[\w. ]*\}\}", node.value):
                found.append(node)
        return self.scrub(mask_nodes(text, found))
