"""The answer to what is typed in the query box. It blocks, so run it on a thread."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rich.text import Text

from stackview.engine import (
    FitAnswer,
    FleetView,
    PlannedChange,
    StackviewError,
    Trial,
    counted,
    describe_allocation,
    describe_amount,
    describe_claim,
)

from ...actions import key_hint
from ...widgets.text_viewer import LabelledLine
from ...wording import clean
from .answer_pane import Answer
from .answers import unknown_lines, verdict_line
from .fit_question import (
    ALL_OPTIONS,
    OPTIONS,
    FitQuestion,
    choices_after,
    matching_flavors,
    parse_question,
)

TITLE = "Will it fit?"
_MOST_COMPARED, _MOST_LISTED = 6, 60
# By verdict, the verb for one and for several.
_VERBS = {"fits": ("fits", "fit"), "no-fit": ("does not fit", "do not fit")}
_EXAMPLES = {
    "FLAVOR": "where it fits, or why it does not",
    "12 FLAVOR": "whether 12 more fit",
    "12 FLAVOR in ZONE": "the same, in one zone",
    "… --image NAME": "with an image's properties",
    "… --port NET:VNIC": "with a port, such as core:direct",
    "2 FLAVOR 3 OTHER": "make room for several flavors",
    "… --anti-affinity": "each on a host of its own",
    "… --keep NAME": "never migrate this guest or stack",
    "resources=VCPU:4": "any Placement query",
}
_VALUES = {"--in": "aggregates and zones", "--keep": "stacks and guests", "--time-limit": "seconds"}


def fit(typed: str, view: FleetView) -> Answer:
    """Answer a question such as `12 c4.pinned in east`, or a Placement query.

    Given part of a flavor's name, compare all flavors that match. Given no text, show examples.
    """
    question = parse_question(typed, view)
    subject, option = question.subject, question.unfinished
    if option in OPTIONS:
        return Answer(
            TITLE, _choices(_VALUES.get(option, f"{option[2:]}s"), choices_after(option, view))
        )
    if option:
        return Answer(TITLE, _choices("options", list(ALL_OPTIONS)))
    matches = [subject] if "=" in subject else matching_flavors(subject, view)
    if not subject:
        return Answer(TITLE, [*_examples(), Text(), *_choices("flavors", matches)])
    if len(matches) > _MOST_COMPARED:
        return Answer(TITLE, _choices("flavors", matches))
    try:
        if len(matches) > 1:
            verdicts = (_verdict(view, replace(question, subject=name)) for name in matches)
            lines = [line for found, _ in verdicts for line in found]
            return Answer(
                TITLE, [*lines, Text(), Text("Type a whole name to see where and why.", "muted")]
            )
        return _explained(view, replace(question, subject=next(iter(matches), subject)))
    except StackviewError as error:
        return Answer(TITLE, [Text(f"… {clean(error, lines=True)}", "warn")])


def _examples() -> Iterator[Text]:
    for example, meaning in _EXAMPLES.items():
        yield LabelledLine(Text(f"{example:<19}", "accent"), Text(meaning, "muted"))


def _choices(heading: str, names: list[str]) -> list[Text]:
    listed = "  ".join(names[:_MOST_LISTED]) + "  …" * (len(names) > _MOST_LISTED)
    return [Text(heading.upper(), "muted.bold"), Text(listed or "There are none.")]


def _verdict(view: FleetView, asked: FitQuestion) -> tuple[list[Text], Trial]:
    """Return the lines that say whether so many more fit, and the trial that they come from."""
    subject, wanted = asked.subject, asked.wanted
    trial = view.trial(
        subject, wanted, asked.zone, image=asked.image, ports=asked.ports, quick=True
    )
    is_flavor = subject in view.flavors
    head = f"{wanted:,} more {subject if is_flavor else 'of these'}"
    if trial.verdict == "unknown":
        head = f"unknown whether {head} {_VERBS['fits'][wanted > 1]}"
    else:
        head += f" {_VERBS[trial.verdict][wanted > 1]}"
    if trial.quota:
        head += f": the {trial.quota} quota allows {trial.quota_allows:,}"
    elif trial.fitting and (is_flavor or trial.fitting < wanted):
        head += f": room for {'' if trial.exact else 'at least '}{trial.fitting:,}"
    reasons = trial.unknown or ("another arrangement of them might fit",)
    lines = [verdict_line(trial.verdict, head)]
    lines += unknown_lines(reasons) if trial.verdict == "unknown" else ()
    return lines, trial


def _explained(view: FleetView, asked: FitQuestion) -> Answer:
    """Answer for one flavor or query: whether it fits, where, and why not elsewhere."""
    lines, trial = _verdict(view, asked)
    arriving = {f"{asked.subject} #{n}": claim for n, claim in enumerate(trial.claims, 1)}
    planned = PlannedChange(trial.planned, arriving)
    answer = view.explain(
        asked.subject, asked.zone, image=asked.image, ports=asked.ports, quick=True
    )
    lines += [Text(f"! {note}", "warn") for note in answer.notes if note not in trial.unknown]
    if trial.verdict != "fits" and asked.subject in view.flavors and not trial.quota:
        lines.append(Text(f"{key_hint('fit.plan')} finds what to migrate or add.", "accent"))
    # Where something is unknown, the place is only one that nothing rules out.
    verb = "might" if trial.unknown else "would"
    if asked.wanted > 1 and planned:
        roots = sorted({view.fleet.providers[name].root for name in planned.amounts})
        hosts = ", ".join(roots) if len(roots) <= _MOST_COMPARED else counted(len(roots), "host")
        lines.append(Text(f"They {verb} go on {hosts}.", "muted"))
    elif answer.example:
        parts = [
            describe_allocation(answer.example),
            describe_claim(answer.claim) if answer.claim else "",
        ]
        lines.append(Text(f"It {verb} take {'; '.join(filter(None, parts))}", "muted"))
    return Answer(TITLE, [*lines, *_reasons(answer)], planned=planned)


def _with_numa(rule: str) -> str:
    """Return a rule's name with `cell` spelled out as `NUMA cell`."""
    return re.sub(r"\b(?<!NUMA )(?=cells?\b)", "NUMA ", rule, count=1)


def _reasons(answer: FitAnswer) -> Iterator[Text]:
    """Yield how many hosts each rule removed, and what the nearest misses lack."""
    explanation = answer.explanation
    yield Text()
    yield Text(f"{counted(explanation.hosts, 'host')}, as they are now".upper(), "muted.bold")
    width = len(f"{explanation.hosts:,}")
    counts = [(explanation.fitting, "bold", "✔", "can take one")] * bool(
        explanation.fitting or not explanation.unknown
    )
    counts += [(n, "warn.bold", "?", f"unknown: {why}") for why, n in explanation.unknown.items()]
    counts += [(n, "bad.bold", "✖", _with_numa(rule)) for rule, n in explanation.removed.items()]
    for hosts, tone, glyph, words in counts:
        yield LabelledLine(Text.assemble((f"{hosts:>{width},}", tone), f"  {glyph} "), words)
    if explanation.nearest:
        yield from (Text(), Text("NEAREST MISSES", "muted.bold"))
    for miss in explanation.nearest:
        yield Text.assemble((miss.host, "bold"), f": {miss.reason}")
        for part in (part for part in miss.shortfalls if part.provider != miss.host):
            free, short = (describe_amount(part.resource_class, n) for n in (part.free, part.short))
            where = part.provider if part.cell is None else f"cell {part.cell}"
            figures = (f"  {where}: {free} free, ", "muted")
            yield Text.assemble(figures, (f"short by {short}", "warn"))
