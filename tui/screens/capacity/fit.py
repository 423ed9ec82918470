"""The answer to what is typed in the query box. It blocks, so run it on a thread."""

import re
from collections.abc import Iterator

from rich.text import Text

from stackview.engine import (
    FitAnswer,
    FleetView,
    PlannedChange,
    StackviewError,
    describe_allocation,
    describe_amount,
)

from ...wording import clean, count
from .answer_pane import Answer
from .answers import verdict_line

TITLE = "Will it fit?"
# Such as `12 more c4.pinned in east`, `12x c4.pinned` or `c4.pinned x12`.
_QUESTION = re.compile(
    r"(?:(?P<before>[0-9]+)\s*x?(?:\s+more)?(?:\s+of)?(?:\s+|$))?(?P<subject>.*?)"
    r"(?:\s+x\s*(?P<after>[0-9]+))?(?:\s+in\s+(?P<zone>\S+))?"
)
_MOST_COMPARED, _MOST_LISTED, _MOST_DIGITS = 6, 60, 9
# By verdict, the verb for one and for several.
_VERBS = {
    "fits": ("fits", "fit"),
    "no-fit": ("does not fit", "do not fit"),
    "unknown": ("may not fit", "may not fit"),
}
_EXAMPLES = {
    "FLAVOR": "where it fits, or why it does not",
    "12 FLAVOR": "whether so many more fit",
    "12 FLAVOR in ZONE": "the same, in one zone",
    "resources=VCPU:4": "any Placement query",
}


def fit(typed: str, view: FleetView) -> Answer:
    """Answer a question such as `12 c4.pinned in east`, or a Placement query.

    Given part of a flavor's name, compare all flavors that match. Given no text, show examples.
    """
    typed = clean(typed).strip()
    parts = _QUESTION.fullmatch(typed)
    assert parts, "every part is optional"
    subject, zone, digits = parts["subject"], parts["zone"], parts["before"] or parts["after"]
    if typed in view.flavors:
        subject, zone, digits = typed, None, None
    wanted = int(digits.lstrip("0")[:_MOST_DIGITS] or 0) if digits else 1
    matches = [name for name in view.flavors if subject.lower() in name.lower()]
    if subject in view.flavors or "=" in subject:
        matches = [subject]
    try:
        if not subject or len(matches) > _MOST_COMPARED:
            return Answer(TITLE, list(_guide(matches, examples=not subject)))
        if len(matches) > 1:
            lines = [_verdict(view, name, wanted, zone)[0] for name in matches]
            return Answer(TITLE, [*lines, Text(), Text("Type on, to see why and where.", "muted")])
        return _explained(view, matches[0] if matches else subject, wanted, zone)
    except StackviewError as error:
        return Answer(TITLE, [Text(f"… {clean(error, lines=True)}", "warn")])


def _guide(flavors: list[str], examples: bool) -> Iterator[Text]:
    """Yield a list of flavors to choose from, after some example questions if `examples`."""
    for example, meaning in _EXAMPLES.items() if examples else ():
        yield Text.assemble((f"{example:<19}", "accent"), (meaning, "muted"))
    yield from [Text()] * examples
    yield Text("FLAVORS", "muted.bold")
    yield Text("  ".join(flavors[:_MOST_LISTED]) + "  …" * (len(flavors) > _MOST_LISTED))


def _verdict(
    view: FleetView, subject: str, wanted: int, zone: str | None
) -> tuple[Text, PlannedChange]:
    """Return a line that says whether `wanted` more fit, and what they would take."""
    trial = view.trial(subject, wanted, zone, quick=True)
    is_flavor = subject in view.flavors
    verb = _VERBS[trial.verdict][wanted > 1]
    head = f"{wanted:,} more {subject if is_flavor else 'of these'} {verb}"
    if trial.quota:
        head += f": the {trial.quota} quota allows {trial.quota_allows:,}"
    elif trial.fitting and (is_flavor or trial.fitting < wanted):
        head += f": room for {'' if trial.exact else 'at least '}{trial.fitting:,}"
    return verdict_line(trial.verdict, head), PlannedChange(trial.planned)


def _explained(view: FleetView, subject: str, wanted: int, zone: str | None) -> Answer:
    """Answer for one flavor or query: whether it fits, where, and why not elsewhere."""
    verdict, planned = _verdict(view, subject, wanted, zone)
    answer = view.explain(subject, zone, quick=True)
    lines = [verdict, *(Text(f"! {note}", "warn") for note in answer.notes)]
    if wanted > 1 and planned:
        roots = sorted({view.fleet.providers[name].root for name in planned.amounts})
        hosts = ", ".join(roots) if len(roots) <= _MOST_COMPARED else count(len(roots), "host")
        lines.append(Text(f"They would go on {hosts}.", "muted"))
    elif answer.example:
        lines.append(Text(f"It would take {describe_allocation(answer.example)}", "muted"))
    return Answer(TITLE, [*lines, *_reasons(answer)], planned=planned)


def _reasons(answer: FitAnswer) -> Iterator[Text]:
    """Yield how many hosts each rule removed, and what the nearest misses lack."""
    explanation = answer.explanation
    yield Text()
    yield Text(f"{count(explanation.hosts, 'host')}, as they are now".upper(), "muted.bold")
    width = len(f"{explanation.hosts:,}")
    yield Text.assemble((f"{explanation.fitting:>{width},}", "bold"), "  ✔ can take one")
    for rule, hosts in explanation.removed.items():
        yield Text.assemble((f"{hosts:>{width},}", "bad.bold"), f"  ✖ {rule}")
    if explanation.nearest:
        yield from (Text(), Text("NEAREST MISSES", "muted.bold"))
    for miss in explanation.nearest:
        yield Text.assemble((miss.host, "bold"), f": {miss.reason}")
        for part in (part for part in miss.shortfalls if part.provider != miss.host):
            free, short = (describe_amount(part.resource_class, n) for n in (part.free, part.short))
            where = part.provider if part.cell is None else f"cell {part.cell}"
            figures = (f"  {where}: {free} free, ", "muted")
            yield Text.assemble(figures, (f"short by {short}", "warn"))
