"""What a deployment's guest printed, as the command and the screen show it."""

from typing import Any

from stackview.engine import ResourceDetail

from .wording import clean

_TITLES = {"stdout": "Standard output", "stderr": "Standard error"}


def split_guest_output(detail: ResourceDetail) -> tuple[dict[str, list[str]], dict[str, Any]]:
    """Return the guest's lines by their title, and the attributes that do not repeat them."""
    printed, attributes = {}, dict(detail.attributes)
    for stream, title in _TITLES.items():
        if text := detail.guest_output.get(stream):
            printed[title] = clean(text, lines=True).splitlines()
            if attributes.get(f"deploy_{stream}") in (text, "******"):
                del attributes[f"deploy_{stream}"]
    return printed, attributes
