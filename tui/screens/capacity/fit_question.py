"""Reads what is typed in the query box, such as `12 c4.pinned in east --image debian`."""

import re
from dataclasses import dataclass

from stackview.engine import FleetView, host_sets

from ...wording import clean

OPTIONS = ("--image", "--port", "--zone", "--in", "--keep", "--time-limit")
_FLAGS = ("--anti-affinity", "--no-moves", "--leave-aggregates")
ALL_OPTIONS = (*OPTIONS, *_FLAGS)
# Such as `12 more c4.pinned in east`, `12x c4.pinned` or `c4.pinned x12`.
_QUESTION = re.compile(
    r"(?:(?P<before>[0-9]+)\s*x?(?:\s+more)?(?:\s+of)?(?:\s+|$))?(?P<subject>.*?)"
    r"(?:\s+x\s*(?P<after>[0-9]+))?(?:\s+in\s+(?P<zone>\S+))?"
)
# A value that has spaces is in quotes.
_OPTION = re.compile(r"""(?:^|\s+)(-$|--[\w-]*)(?:(?:=|\s+)("[^"]*"?|'[^']*'?|(?!--)\S+))?""")
_FLAG = re.compile(rf"(?:^|\s+)({'|'.join(_FLAGS)})(?=\s|$)")
# The start of a further count and flavor, as in `2 c4.pinned 3 m1.small`.
_NEXT_COUNT = re.compile(r"\s+([0-9]{1,9})\s+")
_MOST_DIGITS = 9


@dataclass(frozen=True, slots=True)
class FitQuestion:
    """How many of a flavor or a query are wanted, and with which zone, image and ports.

    `unfinished` is an option that is not known or has no value yet. The fields after it are for
    what only a plan can answer. `zone` may be an aggregate too.
    """

    subject: str
    wanted: int = 1
    zone: str | None = None
    image: str | None = None
    ports: tuple[str, ...] = ()
    unfinished: str = ""
    more: tuple[tuple[int, str], ...] = ()
    flags: frozenset[str] = frozenset()
    keep: tuple[str, ...] = ()
    time_limit: str = ""

    def needs_plan(self, view: FleetView) -> bool:
        """Say whether it has words that only a plan understands."""
        if self.more or self.flags or self.keep or self.time_limit:
            return True
        hosts = view.fleet.layout.hosts.values() if self.zone else ()
        return any(self.zone in tree.root.aggregates for tree in hosts)


def parse_question(typed: str, view: FleetView) -> FitQuestion:
    typed = clean(typed).strip()
    if typed in view.flavors:
        return FitQuestion(typed)
    flags, typed = frozenset(_FLAG.findall(typed)), _FLAG.sub("", typed)
    options = [(name, value.strip("\"'")) for name, value in _OPTION.findall(typed)]
    unfinished = next((name for name, value in options if name not in OPTIONS or not value), "")
    ports = tuple(value for name, value in options if name == "--port")
    given, rest = dict(options), _OPTION.sub("", typed).strip()
    subject, zone, digits = rest, None, None
    if rest not in view.flavors and (parts := _QUESTION.fullmatch(rest)):
        subject, zone, digits = parts["subject"], parts["zone"], parts["before"] or parts["after"]
    wanted = int(digits.lstrip("0")[:_MOST_DIGITS] or 0) if digits else 1
    zone, more = given.get("--in", given.get("--zone", zone)), []
    if subject not in view.flavors:
        subject, *others = _NEXT_COUNT.split(subject)
        more = list(zip(map(int, others[::2]), others[1::2], strict=True))
    keep = tuple(value for name, value in options if name == "--keep")
    for_plan = (tuple(more), flags, keep, given.get("--time-limit", ""))
    return FitQuestion(subject, wanted, zone, given.get("--image"), ports, unfinished, *for_plan)


def matching_flavors(text: str, view: FleetView) -> list[str]:
    """Return the flavor that has this name, or else those whose name contains it."""
    if text in view.flavors:
        return [text]
    return [name for name in view.flavors if text.lower() in name.lower()]


def choices_after(word: str, view: FleetView) -> list[str]:
    """Return what may follow a word of a question: an option's values, or else the flavors."""
    if word == "--image":
        return [f'"{name}"' if " " in name else name for name in view.images]
    if word == "--port":
        return [f"{network}:{kind}" for network in view.networks for kind in ("normal", "direct")]
    if word == "--keep":
        return sorted({info.stack or info.name for info in view.consumers.values()})
    if word in ("--in", "in"):
        return [place.name for place in host_sets(view.fleet) if place.kind != "host"]
    if word == "--time-limit":
        return ["10", "30", "120"]
    return view.zones() if word == "--zone" else list(view.flavors)
