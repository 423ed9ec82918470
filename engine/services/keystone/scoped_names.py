"""Heat's way to name a user, a group, a project or a role of one domain: `NAME{DOMAIN}`."""

import re


def split_domain(text: str) -> tuple[str, str] | None:
    """Return the name and the domain in a text such as `alice{staff}`, or None if it has none."""
    found = re.fullmatch(r"([^{]+)\{(.+)\}", text)
    return (found[1], found[2]) if found else None
