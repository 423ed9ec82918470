"""Builds and splits multipart MIME archives, as cloud-init reads them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from email.message import Message


def make_part(text: str, subtype: str = "plain", filename: str = "") -> "Message":
    """Return one part of an archive. cloud-init reads a plain part's type from its first line."""
    from email.mime.text import MIMEText

    # Any other text goes as base64, since writing it literally would change its carriage returns.
    literal = text.isascii() and "\r" not in text
    message = MIMEText(text, subtype, "us-ascii" if literal else "utf-8")
    if filename:
        message.add_header("Content-Disposition", "attachment", filename=filename)
    return message


def make_archive(parts: Iterable["Message"]) -> str:
    from email.mime.multipart import MIMEMultipart

    return MIMEMultipart(_subparts=list(parts)).as_string()


def split_archive(text: str) -> list["Message"]:
    """Return the parts of an archive, or an empty list if the text is not an archive."""
    from email import message_from_string

    message = message_from_string(text)
    return [p for p in message.walk() if not p.is_multipart()] if message.is_multipart() else []
