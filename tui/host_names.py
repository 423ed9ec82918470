"""Shortens the names of hosts on the screen, by the domain that they all share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from os.path import commonprefix

from rich.text import Text


@dataclass(frozen=True, slots=True)
class HostNames:
    """The domain that a fleet's hosts share, such as `.example.org`, and their names without it.

    The default shortens nothing.
    """

    domain: str = ""
    short_names: frozenset[str] = frozenset()

    @classmethod
    def of(cls, hosts: Iterable[str]) -> "HostNames":
        """Find the domain that these hosts share. Names without a dot do not count."""
        names = set(hosts)
        dotted = [name for name in names if "." in name[1:]]
        ending = commonprefix([name[:0:-1] for name in dotted])[::-1]  # noqa: RUF071
        _, dot, domain = ending.partition(".")
        # An address such as 10.0.0.1 has no domain.
        if not domain.rpartition(".")[2][:1].isalpha():
            return cls()
        short_names = frozenset(name.removesuffix(dot + domain) for name in dotted)
        return cls(dot + domain, short_names) if short_names.isdisjoint(names) else cls()

    def shorten(self, text: str) -> str:
        """Return the text with the domain dropped from each host's name, and from nothing else."""
        for start in self._domains_in(text):
            text = text[:start] + text[start + len(self.domain) :]
        return text

    def shorten_styled(self, text: Text) -> Text:
        """Do as `shorten` does, and keep the text's styles."""
        for start in self._domains_in(text.plain):
            text = Text.assemble(text[:start], text[start + len(self.domain) :], style=text.style)
        return text

    def full_name(self, name: str) -> str:
        """Return a host's name with its domain, and any other name as it is."""
        return name + self.domain * (name in self.short_names)

    def _domains_in(self, text: str) -> list[int]:
        """Return where the domain follows a host's name in a text, from the last to the first."""
        if not self.domain or self.domain not in text:
            return []
        found = re.finditer(rf"(?<![\w.-])([\w.-]+?){re.escape(self.domain)}(?!\.?[^\W_])", text)
        return [one.end(1) for one in found if one[1] in self.short_names][::-1]
