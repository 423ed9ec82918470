"""Multipart archives, as cloud-init reads them."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Part:
    text: str = field(repr=False)
    # cloud-init tells from its first line what a plain part is.
    subtype: str = "plain"
    filename: str = ""


def archive(parts: Iterable[Part]) -> str:
    from email.mime.multipart import MIMEMultipart
    from email.mime.text import MIMEText

    message = MIMEMultipart()
    for part in parts:
        # Writing ASCII as it is would change its line ends.
        literal = part.text.isascii() and "\r" not in part.text
        inner = MIMEText(part.text, part.subtype, "us-ascii" if literal else "utf-8")
        if part.filename:
            inner.add_header("Content-Disposition", "attachment", filename=part.filename)
        message.attach(inner)
    return message.as_string()


def parts_of(text: str) -> list[Part] | None:
    """None if the text is not an archive."""
    from email import message_from_bytes

    message = message_from_bytes(text.encode())
    if not message.is_multipart():
        return None
    parts = []
    for leaf in message.walk():
        if isinstance(content := leaf.get_payload(decode=True), bytes):
            charset = leaf.get_content_charset("utf-8").replace("us-ascii", "utf-8")
            name = leaf.get_filename("")
            parts.append(Part(content.decode(charset), leaf.get_content_subtype(), name))
    return parts
