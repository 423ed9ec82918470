"""Finds a template's sections that were indented by mistake, and so became part of another.

Heat reads resources under `description` as a description. It then creates an empty stack, or
deletes all that the stack has.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem
from ..model.values import Value
from .dialects import Dialect, detect_dialect
from .document import Document, Keys
from .heat_client import template_text
from .reader import parse

# For each section: the keys of which each of its entries has one.
_ENTRY_KEYS = {
    "resources": ("type",),
    "parameters": ("type",),
    "outputs": ("value",),
    "conditions": ("equals", "not", "and", "or", "get_param", "contains", "yaql"),
}
# A name at the end of a line, as it starts a block. Folded text has other words before it.
_BLOCK_START = re.compile(r"(?:^|\s)([\w.-]+):(?:\s+#.*|\s+(\{.*)|\s*)$")
_TYPE_NAME = re.compile(r"\w::\w|\.(yaml|template)$")
_ALREADY_IN_STACK = "it is ignored, as the stack was made with this mistake"


@dataclass(frozen=True, slots=True)
class _Mistake:
    """A section, or one resource, that stands under `keys`. Where it is written is not compared."""

    keys: Keys
    name: str
    entries: frozenset[str]
    problem: Problem = field(compare=False)


def check_indentation(definition: Definition, held: Sequence[Definition]) -> list[Problem]:
    """Raise `InvalidInput` for each section of a template that is indented under another.

    `held` are the definitions that the stack was made from. The mistakes that these have too are
    returned as warnings instead.
    """
    found = list(_mistakes(definition))
    accepted = {mistake for old in held for mistake in _mistakes(old)} if found else set()
    if errors := [mistake.problem for mistake in found if mistake not in accepted]:
        raise InvalidInput(errors)
    return [replace(m.problem, message=f"{m.problem.message} ({_ALREADY_IN_STACK})") for m in found]


def _mistakes(definition: Definition) -> Iterator[_Mistake]:
    for key in sorted({definition.template, *definition.stripped} & definition.files.keys()):
        text = template_text(definition, key)
        # Any other error is reported when the template is used.
        with suppress(InvalidInput):
            document = Document(text, key, [])
            yield from _SectionFinder(document, detect_dialect(document.data, key), text).run()


class _SectionFinder:
    """Searches one template for the sections that it lacks at the top level.

    A section that it has is not searched for, so a description may show an example of one.
    """

    def __init__(self, document: Document, dialect: Dialect, text: str) -> None:
        self._document, self._word, self._text = document, dialect.keyword, text
        self._missing = {
            self._word(section): {*map(self._word, keys), *(f"Fn::{key.title()}" for key in keys)}
            for section, keys in _ENTRY_KEYS.items()
            if document.data.get(self._word(section)) is None
        }

    def run(self) -> Iterator[_Mistake]:
        description = self._word("description")
        for section, content in self._document.data.items():
            if section == description:
                yield from self._in_description((section,), content)
                continue
            yield from self._in_map((section,), content)
            listed = enumerate(content) if isinstance(content, list) else ()
            for name, entry in content.items() if isinstance(content, dict) else listed:
                yield from self._in_map((section, name), entry)
                if isinstance(entry, dict) and description in entry:
                    yield from self._in_description(
                        (section, name, description), entry[description]
                    )

    def _is_section(self, name: str, content: Value) -> bool:
        if not (name in self._missing and isinstance(content, dict) and content):
            return False
        wanted = self._missing[name]
        # An output may be called `resources`, and have a value with a `type`.
        if self._word("value") in content:
            return False
        return all(isinstance(entry, dict) and wanted & entry.keys() for entry in content.values())

    def _is_resource(self, content: Value) -> bool:
        name = content.get(self._word("type")) if isinstance(content, dict) else None
        return isinstance(name, str) and bool(_TYPE_NAME.search(name))

    def _in_map(self, keys: Keys, content: Value) -> Iterator[_Mistake]:
        for name, inner in content.items() if isinstance(content, dict) else ():
            if self._is_section(name, inner):
                yield self._mistake(keys, name, inner)

    def _in_description(self, keys: Keys, content: Value) -> Iterator[_Mistake]:
        """Yield the sections in a description or, if it has none, the first resource."""
        is_map, lacks_resources = (
            isinstance(content, dict),
            self._word("resources") in self._missing,
        )
        if is_map:
            blocks = list(content.items())
        elif isinstance(content, str) and ":" in content:
            blocks = list(self._blocks(content, every=lacks_resources))
        else:
            return
        found = [block for block in blocks if self._is_section(*block)]
        if not found and (is_map or lacks_resources):
            inner = [e for _, block in blocks if isinstance(block, dict) for e in block.items()]
            found = [block for block in (*blocks, *inner) if self._is_resource(block[1])][:1]
        yield from (self._mistake(keys, name, block) for name, block in found)

    def _blocks(self, text: str, every: bool) -> Iterator[tuple[str, Value]]:
        """Yield the name and the data of each block of YAML within a text.

        Without `every`, only those that are named like a missing section are read.
        """
        lines, end = text.splitlines(), 0
        for number, line in enumerate(lines):
            start = _BLOCK_START.search(line) if number >= end else None
            if start and (every or start[1] in self._missing):
                block = _block_after(lines, number)
                end = number + 1 + len(block)
                with suppress(InvalidInput):
                    yield start[1], parse(start[2] or "\n".join(block), "", [])

    def _mistake(self, keys: Keys, name: str, content: dict[str, Value]) -> _Mistake:
        place, host = self._document.locate((*keys, name)), keys[-1]
        host = keys[0] if isinstance(host, int) else host
        # Within a text, the document knows only the line on which that text starts.
        written = re.compile(rf"""(^|[\s{{"']){re.escape(name)}["']?:""")
        lines = list(enumerate(self._text.split("\n"), 1))[(place.line or 1) - 1 :]
        line = next((number for number, text in lines if written.search(text)), place.line)
        if self._is_resource(content):
            what, advice = f"the resource '{name}'", f"move it under '{self._word('resources')}'"
        else:
            what, advice = f"the section '{name}'", "move it to the start of its line"
        message = f"{what} is indented under '{host}', so it is read as part of that; {advice}"
        section = name if name in self._missing else self._word("resources")
        if self._word("description") in keys and section in self._missing:
            message += f", or add '{section}: {{}}' if it is only an example"
        path = ".".join(map(str, keys))
        problem = Problem(message, self._document.file, line, path)
        return _Mistake(keys, name, frozenset(content), problem)


def _block_after(lines: list[str], number: int) -> list[str]:
    """Return the lines that follow the one at `number` and are indented deeper."""

    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    def is_inside(line: str) -> bool:
        return line.lstrip()[:1] in ("", "#") or indent(line) > indent(lines[number])

    return list(takewhile(is_inside, (lines[n] for n in range(number + 1, len(lines)))))
