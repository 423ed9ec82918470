"""Encodes the files that `get_file` reads as Heat's client does, and warns of odd encodings."""

import base64
import binascii
import re

_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_WIDE_TEXT = re.compile(rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){4}|(?:\0[\t-~]){4}")
_BASE64_LINES = re.compile(r"(?:[A-Za-z0-9+/]{76}\n)*+(?:[A-Za-z0-9+/=]{4,76}\n)?")


def as_utf8(data: bytes) -> str | None:
    """Return the bytes as text, or None if they are not valid UTF-8."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def encoding_warning(content: str) -> str | None:
    """Return a warning if a text file was saved in a way that may break whatever receives it."""
    if content.startswith("\ufeff"):
        return "starts with a byte-order mark, which is passed on; save it as plain UTF-8"
    if re.match(r"#[^\n]*\r", content):
        return "has CR or CRLF line ends, which are passed on and break scripts; save it with LF"
    if _WIDE_TEXT.match(content[:8].encode(errors="replace")):
        return "is UTF-16, and is passed on byte for byte; save it as UTF-8"
    if _is_encoded_text(content):
        return "is not UTF-8, so it is passed on as base64; if it is text, save it as UTF-8"
    return None


def _is_encoded_text(content: str) -> bool:
    """Return whether `content` is the base64 form of a text file that was not UTF-8."""
    if not _BASE64_LINES.fullmatch(content):
        return False
    try:
        data = base64.b64decode(content)
    except binascii.Error:
        return False
    if _WIDE_TEXT.match(data):
        return True
    mostly_ascii = len(data.decode("ascii", "ignore")) > 0.8 * len(data)
    return mostly_ascii and not _CONTROL.search(data) and as_utf8(data) is None
