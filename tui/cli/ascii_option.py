"""--ascii, and whether what is printed for people keeps to ASCII."""

import click

from ..ascii_mode import terminal_encoding, to_ascii

_KEY = "stackview.ascii"


def ascii_option() -> click.Option:
    return click.Option(
        ["--ascii"],
        is_flag=True,
        expose_value=False,
        callback=lambda context, _, given: given and context.meta.update({_KEY: True}),
        help="Draw lines, bars and states with ASCII alone.",
    )


def is_ascii(context: click.Context) -> bool:
    return bool(context.meta.get(_KEY))


def to_ascii_if_needed(text: str) -> str:
    """For lines that people read; never for JSON or a file's text."""
    if text.isascii():
        return text
    encoding = _ascii_encoding()
    return to_ascii(text, encoding) if encoding else text


def _ascii_encoding() -> str | None:
    """None unless ASCII is wanted. It is decided once for a command."""
    context = click.get_current_context(silent=True)
    known = context.meta if context else {}
    if (key := f"{_KEY}.encoding") not in known:
        from stackview.engine import Engine

        encoding = terminal_encoding()
        wanted = known.get(_KEY) or Engine().preferences.ascii
        known[key] = encoding if wanted or (wanted is None and encoding != "utf-8") else None
    found: str | None = known[key]
    return found
