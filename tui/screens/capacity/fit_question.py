"""Reads what is typed in the query box, such as `12 c4.pinned in east --image debian`."""

import re
from dataclasses import dataclass

from stackview.engine import FleetView

from ...wording import clean

OPTIONS = ("--image", "--port", "--zone")
# Such as `12 more c4.pinned in east`, `12x c4.pinned` or `c4.pinned x12`.
_QUESTION = re.compile(
    r"(?:(?P<before>[0-9]+)\s*x?(?:\s+more)?(?:\s+of)?(?:\s+|$))?(?P<subject>.*?)"
    r"(?:\s+x\s*(?P<after>[0-9]+))?(?:\s+in\s+(?P<zone>\S+))?"
)
# A value that has spaces is in quotes.
_OPTION = re.compile(r"""(?:^|\s+)(-$|--\w*)(?:(?:=|\s+)("[^"]*"?|'[^']*'?|(?!--)\S+))?""")
_MOST_DIGITS = 9


@dataclass(frozen=True, slots=True)
class FitQuestion:
    """How many of a flavor or a query are wanted, and with which zone, image and ports.

    `unfinished` is an option that is not known or has no value yet.
    """

    subject: str
    wanted: int = 1
    zone: str | None = None
    image: str | None = None
    ports: tuple[str, ...] = ()
    unfinished: str = ""


def parse_question(typed: str, view: FleetView) -> FitQuestion:
    typed = clean(typed).strip()
    if typed in view.flavors:
        return FitQuestion(typed)
    options = [(name, value.strip("\"'")) for name, value in _OPTION.findall(typed)]
    unfinished = next((name for name, value in options if name not in OPTIONS or not value), "")
    ports = tuple(value for name, value in options if name == "--port")
    given, rest = dict(options), _OPTION.sub("", typed).strip()
    subject, zone, digits = rest, None, None
    if rest not in view.flavors and (parts := _QUESTION.fullmatch(rest)):
        subject, zone, digits = parts["subject"], parts["zone"], parts["before"] or parts["after"]
    wanted = int(digits.lstrip("0")[:_MOST_DIGITS] or 0) if digits else 1
    zone = given.get("--zone", zone)
    return FitQuestion(subject, wanted, zone, given.get("--image"), ports, unfinished)


def choices_after(word: str, view: FleetView) -> list[str]:
    """Return what may follow a word of a question: an option's values, or else the flavors."""
    if word == "--image":
        return [f'"{name}"' if " " in name else name for name in view.images]
    if word == "--port":
        return [f"{network}:{kind}" for network in view.networks for kind in ("normal", "direct")]
    return view.zones() if word in ("--zone", "in") else list(view.flavors)
