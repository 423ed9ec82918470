"""Parses YAML or JSON into data that remembers its line numbers."""

import json
import re
from collections.abc import Mapping, Sequence

import yaml

from ..model import limits
from ..model.errors import InvalidInput, Location, Problem
from ..model.values import Value
from .files import decode, file_too_large

_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAG = "tag:yaml.org,2002:"
_MERGE = object()
_NO_KEY = object()
# The `written` of every map and list that has no source text to keep. Shared: do not change it.
_NONE_WRITTEN: Mapping[Value, str] = {}
_TOO_DEEP = f"nested deeper than the limit of {limits.DOCUMENT_DEPTH} levels"
_TOO_LONG = f"a number is over the limit of {limits.NUMBER_DIGITS:,} digits; quote it"
_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}\n]|[^\s,:\[\]{}"]+')
_SURROGATE = re.compile("[\ud800-\udfff]")
_SYNTAX_QUOTE = re.compile(r"""(character|found|handle) ['"].*['"]""")
_LIKELY_CAUSES = {
    r"^ *\t": "indent with spaces, not tabs",
    r"^```": "remove the Markdown fence on line {}",
    r"^(<{7}|={7}|>{7})": "line {} is left from a merge conflict",
    r"^\s*(//|/\*)": "line {} is a comment of a kind that JSON and YAML do not have",
    r"(^ *|[:-])[\xa0\u2007\u202f\u3000]": "line {} has a no-break or wide space; retype it",
}


class LinedDict(dict[str, Value]):
    """A parsed map that knows its own line and the line of each key.

    `written` keeps the source text of unquoted values; see `written_text`.
    """

    __slots__ = ("line", "lines", "written")
    line: int
    lines: dict[str, int]
    written: Mapping[Value, str]


class LinedList(list[Value]):
    """A parsed list that knows its own line and the line of each item.

    `written` keeps the source text of unquoted values; see `written_text`.
    """

    __slots__ = ("line", "lines", "written")
    line: int
    lines: list[int]
    written: Mapping[Value, str]


class NonStringKey(str):
    """A key that was written as a number, a boolean or null."""

    __slots__ = ()


def line_of(container: Value, key: object = None) -> int | None:
    """Return the line of a parsed map or list, or of one of its keys or indexes, if known."""
    if not isinstance(container, (LinedDict, LinedList)):
        return None
    if key is None:
        return container.line
    if isinstance(container, LinedDict):
        return container.lines.get(str(key))
    inside = isinstance(key, int) and 0 <= key < len(container.lines)
    return container.lines[key] if isinstance(key, int) and inside else None


def written_text(container: Value, key: object) -> str | None:
    """Return how an unquoted value of a parsed map or list was written, if `str` would differ.

    That is `1.10` for the number 1.1 and `NO` for False, but None for `8080` and for any text.
    """
    return container.written.get(key) if isinstance(container, LinedDict | LinedList) else None


def written_key(container: Value, key: object) -> str | None:
    """Return how a map's key was written, if YAML reads it differently, as `NO` for `false`."""
    return written_text(container, (NonStringKey, key))


def locate(document: Value, file: str, keys: Sequence[object]) -> Location:
    """Return the place that `keys` lead to in a document, with the deepest line on the way."""
    line = line_of(document) if isinstance(document, (dict, list)) else 1
    for key in keys:
        found = None if key is None else line_of(document, key)
        if found is None:
            break
        line = found
        document = document.get(str(key)) if isinstance(document, dict) else document[key]
    return Location(file, line, ".".join(map(str, keys)) or None)


def parse(text: str, file: str, warnings: list[Problem]) -> Value:
    """Parse JSON or YAML. Dates stay text, keys become text, and an empty file gives None.

    Raises InvalidInput. Duplicate keys are added to `warnings`.
    """
    if len(text) > limits.FILE_BYTES:
        raise file_too_large(file)
    text = text.removeprefix("\ufeff")
    builder = _DocumentBuilder(file, warnings)
    if _is_json(text):
        _read_json(text, builder)
        return builder.document
    try:
        _read_yaml(text, builder)
    except yaml.MarkedYAMLError as error:
        raise InvalidInput(_syntax_problem(error, text, file)) from None
    except (yaml.YAMLError, UnicodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start()) + 1 if found else None
        message = "not valid YAML: it holds a control character, or is not a text file"
        raise InvalidInput(Problem(message, file, line)) from None
    return builder.document


def parse_json(content: str | bytes, file: str, warnings: list[Problem]) -> Value:
    """Parse JSON that a program wrote: quickly, without size limits or line numbers.

    Raises InvalidInput. Duplicate keys are added to `warnings`.
    """
    text = content if isinstance(content, str) else decode(content, file)
    doubled = False

    def as_map(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
        nonlocal doubled
        made = dict(pairs)
        doubled |= len(made) < len(pairs)
        return made

    try:
        document = json.loads(text, object_pairs_hook=as_map)
    except json.JSONDecodeError as error:
        reason = error.msg if text.strip() else "it is empty"
        raise InvalidInput(Problem(f"it is not JSON: {reason}", file, error.lineno)) from None
    except (ValueError, RecursionError):
        message = "it is nested too deeply, or holds too long a number"
        raise InvalidInput(Problem(message, file)) from None
    if doubled:
        _read_json(text, _DocumentBuilder(file, warnings))
    return document


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        # Only to check it: nothing is kept.
        json.loads(text, object_pairs_hook=len, parse_int=len)
    except (ValueError, RecursionError):
        return False
    return True


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, file: str) -> Problem:
    """Describe a YAML syntax error without quoting the file, which may hold a secret."""
    mark = error.problem_mark or error.context_mark
    lines = text.rstrip("\n").split("\n")
    line = min(mark.line + 1, len(lines)) if mark else None
    message = "not valid YAML: " + _SYNTAX_QUOTE.sub(r"\1", error.problem or "syntax error")
    if "nesting depth" in message:
        return Problem(_TOO_DEEP, file, line)
    if error.context and error.context_mark and error.context_mark.line + 1 != line:
        message += f" ({error.context} that starts on line {error.context_mark.line + 1})"
    # The parser often notices a mistake only on the line after it.
    for number in range(line, max(line - 2, 0), -1) if line else ():
        for sign, advice in _LIKELY_CAUSES.items():
            if re.search(sign, lines[number - 1]):
                return Problem(f"{message}; {advice.format(number)}", file, line)
    if re.match(r'\s*\{\s*"', text):
        try:
            parse_json(text, file, [])
        except InvalidInput as refusal:
            return refusal.problems[0] if refusal.problems[0].line else Problem(message, file, line)
    return Problem(message, file, line)


class _DocumentBuilder:
    """Builds a document from parser events, without recursion, checking limits as it goes."""

    def __init__(self, file: str, warnings: list[Problem]) -> None:
        self.file = file
        self.warnings = warnings
        self.document: Value = None
        self.top: Value = None
        self.key: Value = _NO_KEY
        self.key_line = 0
        self.collections = 0
        self.merges: list[LinedDict] = []
        self.outer: list[tuple[Value, Value, int, list[LinedDict]]] = []

    def error(self, message: str, line: int) -> InvalidInput:
        return InvalidInput(Problem(message, self.file, line))

    def check_depth(self, more: int, line: int) -> None:
        if len(self.outer) + more > limits.DOCUMENT_DEPTH:
            raise self.error(_TOO_DEEP, line)

    def open(self, is_map: bool, line: int) -> None:
        """Start a map or a list."""
        self.check_depth(1, line)
        self.collections += 1
        if self.collections > limits.DOCUMENT_COLLECTIONS:
            most = f"{limits.DOCUMENT_COLLECTIONS:,} maps and lists"
            raise self.error(f"the file is over the limit of {most}", line)
        self.outer.append((self.top, self.key, self.key_line, self.merges))
        self.top = LinedDict() if is_map else LinedList()
        self.top.line = line
        self.top.lines = {} if is_map else []
        self.top.written = _NONE_WRITTEN
        self.key = _NO_KEY
        self.merges = []

    def close(self) -> Value:
        """End the innermost map or list, add it to its parent, and return it."""
        done = self.top
        if self.merges:
            own = dict(done)
            done.clear()
            written = {}
            for merged in self.merges:
                done.update(merged)
                written.update({k: merged.written.get(k) for k in merged if k not in own})
                done.lines.update({k: n for k, n in merged.lines.items() if k not in own})
            done.update(own)
            done.written = {k: text for k, text in written.items() if text} | done.written
        self.top, self.key, self.key_line, self.merges = self.outer.pop()
        self.add(done, done.line)
        return done

    def add(self, value: Value, line: int, written: str | None = None) -> None:
        """Add a key, a value or an item to the innermost map or list.

        `written` is the text of an unquoted value, if it differs from the value as a string.
        """
        top, key = self.top, self.key
        if type(top) is not LinedDict:
            value = "<<" if value is _MERGE else value
            if top is None:
                self.document = value
            else:
                if written:
                    _record_written_text(top, len(top), written)
                top.append(value)
                top.lines.append(line)
        elif key is _NO_KEY:
            self.key = value if type(value) is str else self._stringify_key(value, line)
            self.key_line = line
            if written and type(self.key) is NonStringKey and written != self.key:
                _record_written_text(top, (NonStringKey, self.key), written)
        elif key is _MERGE:
            self.key = _NO_KEY
            maps = value[::-1] if isinstance(value, list) else [value]
            if not all(isinstance(item, LinedDict) for item in maps):
                raise self.error("'<<' merges a map or a list of maps", line)
            self.merges += maps
        else:
            self.key = _NO_KEY
            if key in top:
                lines = f"lines {top.lines[key]} and {self.key_line}"
                message = f"duplicate key '{key}' on {lines}; the last one is used"
                self.warnings.append(Problem(message, self.file, self.key_line))
                if key in top.written:
                    _record_written_text(top, key, None)
            if written:
                _record_written_text(top, key, written)
            top[key] = "<<" if value is _MERGE else value
            top.lines[key] = self.key_line

    def _stringify_key(self, key: Value, line: int) -> Value:
        if isinstance(key, dict | list):
            message = "a key cannot be a map or a list; quote text that starts with '{' or '['"
            raise self.error(message, line)
        # Heat keeps templates as JSON, whose keys are text.
        return key if key is _MERGE else NonStringKey(json.dumps(key))


def _record_written_text(container: Value, key: Value, written: str | None) -> None:
    if container.written is _NONE_WRITTEN:
        container.written = {}
    if written is None:
        del container.written[key]
    else:
        container.written[key] = written


def _text_if_changed(text: str, value: Value) -> str | None:
    changes = isinstance(value, int | float | None) and str(value) != text
    return text if changes else None


def _read_json(text: str, builder: _DocumentBuilder) -> None:
    line = 1
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in ("{", "["):
            builder.open(token == "{", line)
        elif token in ("}", "]"):
            builder.close()
        elif token[0] == '"' and "\\" not in token:
            builder.add(token[1:-1], line)
        elif len(token) > limits.NUMBER_DIGITS and token[0] != '"':
            raise builder.error(_TOO_LONG, line)
        else:
            value = json.loads(token)
            if isinstance(value, str) and _SURROGATE.search(value):
                raise builder.error("a \\u escape names half of a character", line)
            builder.add(value, line, _text_if_changed(token, value))


def _read_yaml(text: str, builder: _DocumentBuilder) -> None:
    parser = _Parser(text)
    anchors: dict[str, Value] = {}
    anchored_texts: dict[str, str | None] = {}
    opened: list[str | None] = []
    aliases = _AliasCounter(builder)
    plain: dict[str, Value] = {}
    documents = 0
    event: Value
    for event in iter(parser.get_event, None):
        kind = type(event)
        line = event.start_mark.line + 1
        if kind is yaml.ScalarEvent:
            value, written = event.value, None
            if event.implicit[0]:
                if value not in plain:
                    tag = parser.resolve(yaml.ScalarNode, value, (True, False))
                    plain[value] = _parse_scalar(parser, tag, value, builder, line)
                value = plain[value]
                if type(value) is not str:
                    written = _text_if_changed(event.value, value)
            elif event.tag not in (None, "!"):
                value = _parse_scalar(parser, event.tag, value, builder, line)
            if event.anchor:
                anchors[event.anchor], anchored_texts[event.anchor] = value, written
            builder.add(value, line, written)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if event.tag not in (None, "!", _TAG + "map", _TAG + "seq"):
                raise _unknown_tag_error(event.tag, builder, line)
            opened.append(event.anchor)
            builder.open(kind is yaml.MappingStartEvent, line)
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value = builder.close()
            if anchor := opened.pop():
                anchors[anchor], anchored_texts[anchor] = value, None
        elif kind is yaml.AliasEvent:
            if event.anchor in opened:
                raise builder.error("an alias refers to a value that contains it", line)
            if event.anchor not in anchors:
                message = "an alias has no anchor before it; quote text that starts with '*'"
                raise builder.error(message, line)
            aliases.count(anchors[event.anchor], line)
            builder.add(anchors[event.anchor], line, anchored_texts[event.anchor])
        elif kind is yaml.DocumentStartEvent:
            documents += 1
            if documents > 1:
                raise builder.error("a second YAML document starts here; only one is read", line)


class _AliasCounter:
    """Refuses YAML aliases that would make the document too large if they were written out."""

    def __init__(self, builder: _DocumentBuilder) -> None:
        self._builder = builder
        self._values = 0
        self._characters = 0

    def count(self, value: Value, line: int) -> None:
        level, depth = [value], 0
        while level:
            self._values += len(level)
            self._characters += sum(len(item) for item in level if isinstance(item, str))
            if self._values > limits.ALIAS_VALUES or self._characters > limits.ALIAS_CHARACTERS:
                raise self._builder.error(
                    f"aliases expand past the limit of {limits.ALIAS_VALUES:,} values "
                    f"or {limits.ALIAS_CHARACTERS // 2**20} MiB of text",
                    line,
                )
            self._builder.check_depth(depth, line)
            maps = [item for item in level if isinstance(item, dict)]
            self._characters += sum(len(key) for item in maps for key in item)
            level = [inner for item in level if isinstance(item, list) for inner in item]
            level += [inner for item in maps for inner in item.values()]
            depth += 1


def _parse_scalar(
    parser: Value, tag: str, text: str, builder: _DocumentBuilder, line: int
) -> Value:
    kind = tag.removeprefix(_TAG)
    if kind in ("str", "timestamp", "value"):
        return text
    if kind == "merge":
        return _MERGE
    if kind not in ("null", "bool", "int", "float"):
        raise _unknown_tag_error(tag, builder, line)
    if len(text) > limits.NUMBER_DIGITS:
        raise builder.error(_TOO_LONG, line)
    try:
        return parser.yaml_constructors[tag](parser, yaml.ScalarNode(tag, text))
    except (ValueError, LookupError, OverflowError):
        raise builder.error(f"not a valid YAML {kind}; quote it if it is text", line) from None


def _unknown_tag_error(tag: str, builder: _DocumentBuilder, line: int) -> InvalidInput:
    # An unquoted password that starts with '!' reads as a tag, so only known ones are named.
    short_forms = "Ref Sub GetAtt Join Select Split If Equals Not And Or FindInMap Base64 GetAZs"
    if tag[1:] in (*short_forms.split(), "ImportValue", "Cidr", "Condition"):
        message = f"the short form '{tag}' is not part of Heat's formats; write it as a map"
    elif tag.removeprefix(_TAG) in ("binary", "set", "omap", "pairs"):
        message = f"the YAML tag '!!{tag.removeprefix(_TAG)}' is not supported"
    else:
        message = "unknown YAML tag; quote text that starts with '!'"
    return builder.error(message, line)
