"""Builds a shell task's script so that inserted values reach bash as variables, never as code.

Bash never parses an inserted value, except for an integer in a range such as `{1..3}`. The script
is scanned only to quote each variable correctly for its position, and to find where bash would
evaluate what it expands.
"""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ...model.values import Unknown, Value
from .pieces import ExpressionError, InsertedValue, Piece, inline_raw_values

_PLACEHOLDER = "\0"
_WORD_END = " \t\n;&|<>()"
_KEYWORDS = {"!", "{", "if", "then", "else", "elif", "while", "until", "do", "time"}
_PREFIXES = _KEYWORDS | {"command", "builtin"}
_SHELL = re.compile(r"(.*/)?(ba|da|z|k)?sh")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(\[.*\])?\+?=", re.DOTALL)
_SUBSCRIPTED = re.compile(r"([A-Za-z_]\w*)?\[(.*?)\]\+?=", re.DOTALL)
_DELIMITER = re.compile(r"""<<(-?)[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\])+)""")
_PARAMETER = re.compile(r"[#!]?(\w+|[-@*#?$!])?")
_COMPARISONS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}
_TAKES_NAMES = {"declare", "typeset", "local", "readonly", "export", "unset", "read", "wait"}
_INTEGER = re.compile(r"\s*[-+]?\d+\s*")
_ORDINARY = re.compile(r"[\w@%+=:,./-]+")
# A line on which a shell takes its commands from its input.
_FEEDS_SHELL = re.compile(r"(^|[\s|;&(/])(ba|da|z|k)?sh(\s+-\w+)*\s*($|[|;&<>)]|\d>)")
_NUMBER_VARIABLE = re.compile(r"(S?RANDOM|OPTIND|SECONDS|HISTCMD)\+?=")
_RANGE = re.compile(r"(?<!\$)\{(\0|-?\d+)(\.\.(\0|-?\d+)){1,2}\}")
# Lone surrogates, except U+DC80 to U+DCFF, which stand for bytes that were not UTF-8.
_HALF_CHARACTER = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_PLAIN = re.compile(r"[\w@%+=:,./-]*")
# Bash runs the commands in an array's subscript wherever it takes a text for a number or a name.
_SUBSCRIPT_WITH_CODE = re.compile(r"\w\[.*(\$[({]|`|[<>]\()", re.DOTALL)


@dataclass(frozen=True, slots=True)
class ShellScript:
    """A bash script whose inserted values are variables, and the assignments that set them."""

    text: str
    # Bash that sets the variables. It may hold secrets.
    assignments: str = field(repr=False)


class _BashScanner:
    """Scans a bash script to learn how each placeholder is quoted, and where it is evaluated.

    Each method reads one construct, from just after its opening to just after its end.
    """

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.end = len(text)
        # The replacement for a character, by position. `{}` stands for a placeholder's variable.
        self.edits: dict[int, str] = {}
        # Spans in which a value must be a whole number, and those in which it must be a plain word.
        self.numbers: list[tuple[int, int]] = []
        self.code: list[tuple[int, int]] = []
        # Whether the script may take a variable's content for a number or a name.
        self.evaluates = False
        self._here_documents: list[re.Match[str]] = []

    def _consume(self, opening: str) -> bool:
        found = self.text.startswith(opening, self.at, self.end)
        self.at += len(opening) * found
        return found

    def _mark_number(self, start: int, end: int) -> None:
        self.numbers.append((start, end))
        self.evaluates |= bool(re.search(r"[A-Za-z_$`]", self.text[start:end]))

    def _expansion(self, template: str, quoted: bool) -> None:
        """Read one character, or the whole expansion that starts there, such as `$(...)`.

        `template` is the format string that quotes a placeholder's variable at this position.
        `quoted` says that bash expands this position as it does within double quotes.
        """
        start = self.at
        if self._consume("\\" + _PLACEHOLDER) or self._consume("$" + _PLACEHOLDER):
            self.edits[start], self.edits[start + 1] = "\\" + self.text[start], template
        elif self._consume(_PLACEHOLDER):
            self.edits[start] = template
        elif self._consume("\\") or (
            not self.text.startswith(_PLACEHOLDER, start + 2) and self._consume("$$")
        ):
            self.at = start + 2
        elif self._consume("$(("):
            self._arithmetic("(", ")", 2)
        elif self._consume("$["):
            self._arithmetic("[", "]", 1)
        elif self._consume("$("):
            self.commands(")")
        elif self._consume("${"):
            self._parameter(quoted)
        elif self._consume("`"):
            self.commands("`")
        else:
            self.at += 1

    def _unquoted(self) -> None:
        if self._consume("'"):
            self._single_quoted("'\"{}\"'", escapes=False)
        elif self._consume("$'"):
            self._single_quoted("'\"{}\"$'", escapes=True)
        elif self._consume('"'):
            self._double_quoted()
        else:
            plain = _ORDINARY.match(self.text, self.at, self.end)
            self.at = plain.end() if plain else self.at
            if not plain:
                self._expansion('"{}"', quoted=False)

    def _single_quoted(self, template: str, escapes: bool) -> None:
        while self.at < self.end and not self._consume("'"):
            if self.text[self.at] == _PLACEHOLDER:
                self.edits[self.at] = template
            elif escapes and self.text.startswith("\\" + _PLACEHOLDER, self.at):
                self.edits[self.at] = "\\\\"
            elif escapes and self.text[self.at] == "\\":
                self.at += 1
            self.at += 1

    def _double_quoted(self) -> None:
        while self.at < self.end and not self._consume('"'):
            self._expansion("{}", quoted=True)

    def _arithmetic(self, opening: str, closing: str, depth: int) -> None:
        start = self.at
        while self.at < self.end and depth:
            depth += {opening: 1, closing: -1}.get(self.text[self.at], 0)
            self._expansion("{}", quoted=True)
        self._mark_number(start, self.at)

    def _parameter(self, quoted: bool) -> None:
        name = _PARAMETER.match(self.text, self.at)
        assert name
        self.at, self.evaluates = name.end(), self.evaluates or name[0].startswith("!")
        if self.text.startswith(_PLACEHOLDER, self.at):
            raise ExpressionError("a value cannot be part of a variable's name without `| raw`")
        if self._consume("["):
            start, marked = self.at, len(self.numbers)
            self._arithmetic("[", "]", 1)
            if re.search(r"-\w*A", self.text):  # An associative array's keys are text.
                self.code.append((start, self.at))
                del self.numbers[marked:]
        if re.compile(r":[^-=+?]").match(self.text, self.at):
            return self._arithmetic("{", "}", 1)
        while self.at < self.end and not self._consume("}"):
            if not quoted:
                self._unquoted()
            elif self._consume('"'):
                self._double_quoted()
            else:
                self._expansion('"{}"', quoted=True)
        return None

    def commands(self, closing: str = "") -> None:
        """Read commands, up to the character `closing` or the end of the script."""
        words: list[tuple[int, int]] = []
        cases = 0
        while self.at < self.end:
            start, character = self.at, self.text[self.at]
            if character in " \t":
                self.at += 1
                continue
            testing = self._in_test(words)
            if character == closing and not (cases and closing == ")") and not testing:
                self.at += 1
                break
            if self.text.startswith("\\\n", start):
                self.at += 2
            elif character == "#":
                comment_ends = "\n`" if closing == "`" else "\n"
                while self.at < self.end and self.text[self.at] not in comment_ends:
                    self.edits |= {self.at: ""} if self.text[self.at] == _PLACEHOLDER else {}
                    self.at += 1
            elif self._consume("<<<"):
                line_end = start + len(self.text[start:].partition("\n")[0])
                self.code += [(start, line_end)] * self._feeds_shell(start)
            elif testing and character in _WORD_END:
                self.at += 1
            elif document := _DELIMITER.match(self.text, start, self.end):
                self._here_documents.append(document)
                self.at = document.end()
            elif self._consume("(("):
                self._arithmetic("(", ")", 2)
            elif self._consume("("):
                self.commands(")")
            elif any(map(self._consume, (">&", "<&", "&>"))) or character in "<>":
                self.at = max(self.at, start + 1)
            elif character in _WORD_END:
                self._scan_command(words)
                words, self.at = [], start + 1
                while character == "\n" and self._here_documents:
                    self._here_document(self._here_documents.pop(0))
            else:
                while self.at < self.end and self.text[self.at] not in _WORD_END + closing:
                    self._unquoted()
                word = self.text[start : self.at]
                if not words:
                    cases = max(0, cases + {"case": 1, "esac": -1}.get(word, 0))
                if words or word not in _PREFIXES:
                    words.append((start, self.at))
        self._scan_command(words)

    def _feeds_shell(self, at: int) -> bool:
        line = self.text[self.text.rfind("\n", 0, at) + 1 :].partition("\n")[0]
        return bool(_FEEDS_SHELL.search(line))

    def _in_test(self, words: list[tuple[int, int]]) -> bool:
        ends = [self.text[start:end] for start, end in words[:1] + words[-1:]]
        return bool(ends) and ends[0] == "[[" and ends[1] != "]]"

    def _scan_command(self, spans: list[tuple[int, int]]) -> None:
        """Record which words of one command bash evaluates as code or as arithmetic."""
        words = [self.text[start:end] for start, end in spans]
        name = next((word for word in words if not _ASSIGNMENT.match(word)), "")
        for index, (word, span) in enumerate(zip(words, spans, strict=True)):
            before, after = words[:index], words[index + 1 : index + 2]
            option = before[-1] if before else ""
            if subscript := _SUBSCRIPTED.match(self.text, *span):
                self.code.append(subscript.span(2))
                self.evaluates |= not subscript[2].isdigit()
            if option == "printf" and word.lstrip("\"'").startswith(_PLACEHOLDER):
                self.evaluates = True  # The value could be `-vNAME`.
            self.evaluates |= bool(_NUMBER_VARIABLE.match(word))
            if name == "let" or (name == "[[" and _COMPARISONS & {option, *after}):
                self._mark_number(*span)
            elif name in ("eval", "trap", "alias") or (
                re.fullmatch(r"-\w*c", option) and any(map(_SHELL.fullmatch, before))
            ):
                self.code.append(span)
            elif name in _TAKES_NAMES and word.startswith("-") and name not in ("read", "unset"):
                self.evaluates |= bool(re.search("[in]", word))
                self.code += spans[index:] if re.search("[aA]", word) else []
            elif name in _TAKES_NAMES or (option == "-v" and name in ("[[", "[", "test", "printf")):
                self.evaluates |= bool(re.search(r"[\0$]", word.partition("=")[0]))

    def _here_document(self, opening: re.Match[str]) -> None:
        if _PLACEHOLDER in opening[2]:
            raise ExpressionError("a value cannot be a here-document's delimiter")
        word = re.sub(r"""['"\\]""", "", opening[2])
        indent = "\t*" if opening[1] else ""
        found = re.compile(rf"^{indent}{re.escape(word)}$", re.MULTILINE).search(self.text, self.at)
        outer, self.end = self.end, found.start() if found else self.end
        self.code += [(self.at, self.end)] * self._feeds_shell(opening.start())
        if word == opening[2]:
            while self.at < self.end:
                self._expansion("{}", quoted=True)
        elif _PLACEHOLDER in self.text[self.at : self.end]:
            # Nothing expands in a here-document whose delimiter is quoted, so unquote the delimiter
            # and escape the body instead.
            if not re.fullmatch(r"\w[\w.-]*", word):
                raise ExpressionError("a here-document that holds a value needs a plain delimiter")
            self.edits |= dict.fromkeys(range(*opening.span(2)), "") | {opening.start(2): word}
            for at in range(self.at, self.end):
                if self.text[at] in "\\$`" + _PLACEHOLDER:
                    self.edits[at] = "{}" if self.text[at] == _PLACEHOLDER else "\\" + self.text[at]
        self.at, self.end = found.end() + 1 if found else self.end, outer


@lru_cache(maxsize=1024)
def _scan(text: str) -> _BashScanner:
    scanner = _BashScanner(text)
    try:
        scanner.commands()
    except RecursionError:
        raise ExpressionError("the script is nested too deeply") from None
    return scanner


def _check_value(value: Value, at: int, scanner: _BashScanner) -> str:
    """Return a value as text, or raise ExpressionError if it is unsafe at position `at`."""
    text = str(value)
    if isinstance(value, Unknown):
        return ""
    if "\0" in text:
        raise ExpressionError("a value holds a NUL character, which bash cannot be given")
    if _HALF_CHARACTER.search(text):
        raise ExpressionError("a value holds half of a character, which bash cannot be given")
    if any(start <= at < end for start, end in scanner.numbers):
        if not _INTEGER.fullmatch(text):
            raise ExpressionError("a value in bash arithmetic must be a whole number")
    elif any(start <= at < end for start, end in scanner.code) and not _PLAIN.fullmatch(text):
        raise ExpressionError(
            "bash would read a value as code here, as after `eval` or `sh -c`; "
            "pass it as an argument, or write `| raw` if it is code"
        )
    elif scanner.evaluates and _SUBSCRIPT_WITH_CODE.search(text):
        raise ExpressionError(
            "a value looks like an array's subscript with a command in it, "
            "which this script's arithmetic could run"
        )
    return text


def build_script(pieces: Sequence[Piece]) -> ShellScript:
    """Build the script for a rendered `run`. Unknown values are not checked.

    Raises ExpressionError for a value that bash could run as code.
    """
    pieces = inline_raw_values(pieces)
    values = [piece.value for piece in pieces if isinstance(piece, InsertedValue)]
    text = "".join(piece if isinstance(piece, str) else _PLACEHOLDER for piece in pieces)
    positions = [found.start() for found in re.finditer(_PLACEHOLDER, text)]
    if len(positions) != len(values):
        raise ExpressionError("the script holds a NUL character")
    if not values:
        return ShellScript(text, "")
    if text.strip() == _PLACEHOLDER:
        raise ExpressionError("the whole script is a value; write `| raw` to run it as code")
    scanner = _scan(text)
    characters, settings = list(text), []
    for at, edit in scanner.edits.items():
        characters[at] = edit
    ranges = [range(*found.span()) for found in _RANGE.finditer(text)]
    for index, (at, value) in enumerate(zip(positions, values, strict=True)):
        # With `?`, a function that is exported to another shell fails there, instead of reading an
        # empty variable.
        characters[at] = scanner.edits.get(at, '"{}"').format(f"${{_stackview_{index}?}}")
        # Bash expands `{1..3}` before any variable, and digits are never code.
        if any(at in span for span in ranges) and re.fullmatch(r"-?[0-9]+", str(value)):
            characters[at] = str(value)
        settings.append(f"_stackview_{index}={shlex.quote(_check_value(value, at, scanner))}\n")
    return ShellScript("".join(characters), "".join(settings))
