"""Formats a plan for people."""

from collections.abc import Iterator

from stackview.engine import Change, FitReason, Plan, Usage, counted, join_names

from ..difference_wording import commit_label
from ..wording import (
    ACTION_GLYPHS,
    clean,
    describe_action,
    describe_cause,
    describe_effects,
    format_value,
    plan_summary,
    provider_label,
)
from .diffs import diff_lines
from .output import Line, Styled, display_width, table, terminal_width, wrap_lines

_STYLES = {"create": "green", "update": "yellow", "replace": "magenta", "delete": "red"}
_STYLES |= {"run": "cyan", "skip": "dim"}
_VERDICTS = {
    "fits": Styled("✔ It fits.", "green"),
    "no-fit": Styled("✖ It does not fit.", "bold red"),
    "unknown": Styled("? Whether it fits is unknown.", "yellow"),
}
_POLICIES = {
    "Retain": "deletion policy Retain: the object stays in the cloud",
    "Snapshot": "deletion policy Snapshot: a copy is kept",
}
_INDENT = "      "
_BAR_WIDTH = 10
_MAX_GAUGES = 24


def plan_lines(plan: Plan, *, explain_refusal: bool = True) -> Iterator[Line]:
    """Yield the lines that show a plan: its changes, its use of capacity and a summary.

    Without `explain_refusal`, the reasons why it cannot be applied are left for the error to give.
    """
    cloud = plan.cloud_label if plan.kind.on_cloud else "this machine"
    yield [Styled(f"Plan to {plan.action} {plan.stack}", "bold"), Styled(f" on {cloud}", "dim")]
    if commit := plan.commit:
        yield Styled(f"From commit {commit_label(commit.id, commit.dirty)}", "dim")
    if plan.message:
        yield from wrap_lines(f"Message: {plan.message}", style="dim")
    if plan.kind.plan_notice:
        yield from wrap_lines(plan.kind.plan_notice, style="yellow")
    changes = [change for change in plan.changes if change.action != "keep"]
    if changes:
        yield ""
        yield from _change_lines(changes)
        if kept := [change.resource for change in plan.changes if change.action == "keep"]:
            yield from wrap_lines(f"unchanged: {join_names(kept, 6)}", "    ", "dim")
    for title, diff in (("Parameters", plan.parameters), ("Outputs", plan.outputs)):
        if diff:
            yield from ("", Styled(title, "bold"), *diff_lines(diff, "  "))
    yield from _capacity_lines([u for u in plan.fit.usage if not u.before == u.peak == u.after])
    yield ""
    yield from wrap_lines(f"{plan_summary(plan).capitalize()}.", style="bold")
    if losing := [change for change in changes if "data-loss" in change.effects]:
        verb = "will be" if all(change.certain for change in losing) else "may be"
        names = join_names([change.resource for change in losing], 4)
        yield from wrap_lines(f"! Data {verb} lost in {names}.", style="bold red")
    if plan.fit.placements or plan.fit.verdict != "fits":
        yield _VERDICTS[plan.fit.verdict]
    if explain_refusal or plan.fit.verdict != "no-fit":
        for reason in plan.fit.reason_parts:
            yield from _reason_lines(reason)
            if place := str(plan.location_of(reason)):
                yield Styled(f"{_INDENT}at {clean(place)}", "dim")
    if explain_refusal and plan.refusals:
        yield Styled("✖ It cannot be applied.", "bold red")
        for refusal in plan.refusals:
            yield from wrap_lines(refusal, "  ")


def _reason_lines(reason: FitReason) -> Iterator[Line]:
    """Yield one reason of the fit. A long one has its resources on a line of their own."""
    subject, cause = clean(reason.subject), f" {clean(reason.cause)}"
    line = ["  ", Styled(subject, "bold"), cause]
    if not subject:
        yield from wrap_lines(reason.cause, "  ")
    elif display_width(line) <= terminal_width():
        yield line
    else:
        yield from (*wrap_lines(subject, "  ", "bold"), *wrap_lines(cause.lstrip(), _INDENT))


def _change_lines(changes: list[Change]) -> Iterator[Line]:
    headings = table((_heading(change) for change in changes), "  ")
    room = terminal_width()
    for change, heading in zip(changes, headings, strict=True):
        beside = display_width([heading, change.note]) <= room
        yield [heading, change.note * beside]
        if not beside:
            yield from wrap_lines(change.note, _INDENT)
        yield from _detail_lines(change)


def _heading(change: Change) -> tuple[Line, ...]:
    style = _STYLES[change.action]
    return (
        Styled(f"{ACTION_GLYPHS[change.action]} {change.resource}", f"bold {style}"),
        Styled(change.type.removeprefix("OS::"), "dim"),
        Styled(describe_action(change), style),
    )


def _detail_lines(change: Change) -> Iterator[Line]:
    if change.effects:
        style = "bold red" if "data-loss" in change.effects else "yellow"
        yield Styled(f"{_INDENT}! {describe_effects(change.effects)}", style)
    for loss in change.losses:
        yield from wrap_lines(f"it destroys the data of {loss}", _INDENT, "red")
    # An update's diff already says which properties change.
    evident = change.action == "update" and change.cause and change.cause.kind == "property"
    if (cause := describe_cause(change)) and not (evident and change.diff):
        yield from wrap_lines(f"because {cause}", _INDENT)
    if change.deletion_policy in _POLICIES:
        yield _INDENT + _POLICIES[change.deletion_policy]
    if change.deferred:
        yield f"{_INDENT}deferred: its members are planned once they are known"
    if change.action in ("update", "replace"):
        yield from diff_lines(change.diff, _INDENT)
    elif change.action == "run":
        yield from _spec_lines(change)


def _spec_lines(change: Change) -> Iterator[Line]:
    """Yield the entries of a task's spec, except one that its heading already shows."""
    for entry in change.diff:
        text = entry.after.strip() if isinstance(entry.after, str) else format_value(entry.after)
        if "\n" in text:
            yield Styled(f"{_INDENT}{entry.property}:", "dim")
            yield from (f"{_INDENT}  {line}" for line in text.split("\n"))
        elif text != change.note:
            yield from wrap_lines(f"{entry.property}: {text}", _INDENT)


def _capacity_lines(usages: list[Usage]) -> Iterator[Line]:
    """Yield a bar for each of the fullest inventories whose allocation changes."""
    if not usages:
        return
    from stackview.engine import describe_amount

    fullest = set(sorted(usages, key=lambda u: -u.peak / max(u.capacity, 1))[:_MAX_GAUGES])
    rows, last = [], None
    for usage in filter(fullest.__contains__, usages):
        kind = usage.resource_class
        before, peak, after, capacity = (
            describe_amount(kind, amount, named=False)
            for amount in (usage.before, usage.peak, usage.after, usage.capacity)
        )
        amounts = f"{before} → {after} of {capacity}"
        amounts += f", peak {peak}" * (usage.peak > max(usage.before, usage.after))
        rows.append((provider_label(usage) * (usage.provider != last), kind, _bar(usage), amounts))
        last = usage.provider
    yield ""
    yield Styled("Allocated, before → after", "bold")
    yield from table(rows, "  ")
    if left_out := len(usages) - len(rows):
        yield Styled(f"  and {counted(left_out, 'more line')}, none of them fuller", "dim")


def _bar(usage: Usage) -> Line:
    before, after = (
        min(-(-amount * _BAR_WIDTH // max(usage.capacity, 1)), _BAR_WIDTH)
        for amount in (usage.before, usage.after)
    )
    moved = Styled("+" * (after - before), "green") if after > before else None
    return [
        "■" * min(before, after),
        moved or Styled("-" * (before - after), "red"),
        Styled("·" * (_BAR_WIDTH - max(before, after)), "dim"),
    ]
