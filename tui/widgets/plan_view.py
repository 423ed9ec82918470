"""Draws a plan: its tree, its verdict, the details of one change, and its effect on capacity."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from stackview.engine import Change, Plan, Usage, counted, describe_allocation, describe_claim

from .. import render, wording
from ..host_names import HostNames
from ..render import column, field_lines, place_column
from ..wording import ACTION_GLYPHS, clean, format_value, provider_label
from .bars import capacity_bar, class_label, format_amount, unit_suffix
from .graph_tree import GraphTree, RowCells
from .text_viewer import LabelledLine

_ACTION_STYLES = {
    "create": "ok",
    "update": "warn",
    "replace": "needs",
    "delete": "bad",
    "keep": "muted",
}
_ACTION_STYLES |= {"run": "ok", "skip": "muted"}
_POLICIES = {
    "Delete": "deletes {} from the cloud",
    "Retain": "leaves {} in the cloud (policy Retain)",
    "Snapshot": "takes a snapshot of {}, then deletes it (policy Snapshot)",
}
_MAX_NAMED = 8
MARKS = (
    ("+", "Will be created"),
    ("~", "Will be updated in place"),
    ("±", "Will be replaced: a new object is made, and the old one destroyed"),
    ("-", "Will be deleted"),
    ("·", "Stays as it is. A manifest's task is skipped."),
    ("▸", "A manifest's task that will run"),
    ("→", "Before and after"),
    ("■ □ ▲ ·", "On a bar: allocated, taken or freed by the plan, needed only meanwhile, free"),
)
FITS = Text("✔ it fits", "ok.bold")


class PlanTree(GraphTree):
    """The tree of a plan's changes."""

    # In this tree, only changes are coloured.
    TINTS_RELATED = False
    changes: dict[str, Change] = {}
    host_names = HostNames()

    def show(self, plan: Plan) -> None:
        self.changes = {}
        # Deletions are planned from the last to the first, and read better the other way.
        deletions = [change for change in reversed(plan.changes) if change.action == "delete"]
        for change in (*(c for c in plan.changes if c.action != "delete"), *deletions):
            key = change.resource
            while key in self.changes:
                key += " (old)"
            self.changes[key] = change
        needs = {key: () if plan.kind.sequential else c.requires for key, c in self.changes.items()}
        self.set_graph(needs, (change.type for change in plan.changes), reset=True)

    def most_severe_change(self) -> str | None:
        def severity(key: str) -> tuple[bool, bool, bool, bool]:
            change = self.changes[key]
            changes = change.action != "keep"
            return (
                "data-loss" in change.effects,
                change.action in ("replace", "delete"),
                changes and not change.container,
                changes,
            )

        return max(self.tree_layout.order, key=severity, default=None)

    def row_cells(self, path: str) -> RowCells:
        change = self.changes[path]
        tone = _ACTION_STYLES[change.action]
        words = clean(self.host_names.shorten(change.note))
        if change.action == "keep":
            return RowCells(Text("·", tone), change.type, Text(words, tone), style=tone)
        first = (Text(wording.describe_action(change), tone), _effects(change))
        # A place is shown whole or not at all. The details have the rest.
        _, arrow, target = words.partition("→")
        endings = (words, arrow + target, "") if " cell" in words and ";" not in words else (words,)
        note, *shorter = (Text("  ").join(filter(None, (*first, Text(end)))) for end in endings)
        glyph = Text(ACTION_GLYPHS[change.action], f"{tone}.bold")
        return RowCells(glyph, change.type, note, shorter_notes=tuple(shorter))


def _effects(change: Change) -> Text:
    style = "bad.bold" if "data-loss" in change.effects else "warn"
    return Text(wording.describe_effects(change.effects), style)


def reasons_by_path(plan: Plan) -> dict[str, str]:
    """Return the fit's first reason about each resource, in their order."""
    found: dict[str, str] = {}
    for reason in plan.fit.reason_parts:
        for path in reason.paths:
            found.setdefault(path, clean(reason.cause))
    return found


def obstacle_lines(plan: Plan) -> Iterator[Text]:
    """Yield the reasons why a plan does not fit, each after the resources that it is about."""
    for reason in plan.fit.reason_parts:
        subject, cause = clean(reason.subject), " " * bool(reason.paths) + clean(reason.cause)
        place = plan.location_of(reason)
        where = f"  {render.location(place.file, place.line)}".rstrip()
        words = Text.assemble((subject, "bad.bold"), cause, (where, "muted"))
        yield LabelledLine(Text("✖ ", "bad"), words)


def verdict_lines(plan: Plan, status: Text | None = None) -> Iterator[Text]:
    """Yield a plan's summary: whether it fits, its refusals, counts, losses and warnings.

    A `status` is shown beside the counts, in place of whether the plan fits.
    """
    fit = plan.fit
    if fit.verdict == "no-fit":
        yield Text.assemble((" ✖ DOES NOT FIT ", "bad.badge"), " Nothing has been changed.")
        yield from obstacle_lines(plan)
    for refusal in plan.refusals:
        yield Text.assemble((" ✖ REFUSED ", "bad.badge"), (f" {clean(refusal)}", "bad"))
    if plan.region:
        yield Text.assemble(("on ", "muted"), (clean(plan.cloud_label), "warn"))
    if plan.kind.plan_notice:
        yield Text(plan.kind.plan_notice, "warn")
    line = Text(wording.plan_summary(plan), "bold")
    if status or (fit.verdict == "fits" and fit.placements):
        line = Text.assemble(line, "   ", status or FITS)
    elif fit.verdict == "unknown":
        line = Text.assemble(line, ("   ? whether it fits is unknown", "warn.bold"))
    yield line
    yield from (Text(f"? {clean(r)}", "warn") for r in fit.reasons if fit.verdict != "no-fit")
    yield from loss_lines(plan)
    effects = Counter(e for change in plan.changes for e in change.effects if e != "data-loss")
    if effects:
        words = (
            f"{wording.describe_effects([e])} of {counted(n, 'resource')}"
            for e, n in effects.items()
        )
        yield Text(f"! {', '.join(words)}", "warn")
    yield from _stored_lines(plan)
    for warning in plan.warnings:
        where = render.location(warning.file, warning.line)
        yield Text.assemble((f"! {clean(warning.message)}", "warn"), (f"  {where}", "muted"))


def _stored_lines(plan: Plan) -> Iterator[Text]:
    """Yield one line for the changed parameters and one for the changed outputs, if there are any.

    The lines are truncated and not wrapped, to leave room for the tree.
    """
    for label, diff in (("parameters", plan.parameters), ("outputs", plan.outputs)):
        words = (
            f"{clean(d.property)} {format_value(d.before)} → {format_value(d.after)}" for d in diff
        )
        if diff:
            text = Text.assemble((f"{label}: ", "muted"), ", ".join(words))
            text.no_wrap, text.overflow = True, "ellipsis"
            yield text


def stored_value_diff(plan: Plan) -> Iterator[Text]:
    """Yield the full diff of the stack's parameters and outputs."""
    for title, diff in (("Parameters", plan.parameters), ("Outputs", plan.outputs)):
        if diff:
            yield from render.heading(f"{title} of the stack")
            yield from render.diff_lines(diff)


def loss_lines(plan: Plan) -> Iterator[Text]:
    """Yield warnings that name the resources whose data the plan destroys, or may destroy."""
    losing = [change for change in plan.changes if "data-loss" in change.effects]
    for certain, words in ((True, "data will be lost"), (False, "data may be lost")):
        lost = [change.resource for change in losing if change.certain == certain]
        more = f" and {len(lost) - _MAX_NAMED:,} more" if len(lost) > _MAX_NAMED else ""
        if lost:
            yield Text(f"! {words} on {clean(', '.join(lost[:_MAX_NAMED]))}{more}", "bad")


def change_lines(change: Change, plan: Plan, hosts: HostNames) -> Iterator[Text]:
    tone = _ACTION_STYLES[change.action]
    words = f"{ACTION_GLYPHS[change.action]} {wording.describe_action(change)}".strip()
    yield Text.assemble((words, f"{tone}.bold"), (f"  {clean(change.type)}", "muted"))
    fit_style = "bad" if plan.fit.verdict == "no-fit" else "warn"
    reason = reasons_by_path(plan).get(change.resource, "")
    yield from field_lines("fit", hosts.shorten(reason), fit_style)
    yield from field_lines("because", wording.describe_cause(change))
    yield from field_lines("effects", _effects(change))
    for loss in change.losses:
        yield from field_lines("destroys", Text(clean(loss), "bad"))
    if change.deletion_policy and not change.container:
        policy = _POLICIES.get(change.deletion_policy, "follows the deletion policy of {}")
        which = "the old one" if change.action == "replace" else "it"
        yield from field_lines("applying", policy.format(which))
    yield from field_lines("note", hosts.shorten(change.note))
    if change.action != "delete" and (claim := plan.fit.claims.get(change.resource)):
        yield from field_lines("will take", describe_claim(claim))
    if change.action in ("create", "run") and change.diff:
        yield Text()
        values = {diff.property: diff.after for diff in change.diff}
        yield from render.value_lines(render.drop_empty(values))
    elif change.diff:
        yield Text()
        yield from render.diff_lines(change.diff)
    yield Text()
    held = plan.fit.placements.get(change.resource, {})
    names = {use.provider: provider_label(use) for use in plan.fit.usage if use.provider in held}
    allocation = {names.get(provider, provider): held[provider] for provider in held}
    yield from field_lines("will hold", hosts.shorten(describe_allocation(allocation)))
    yield from field_lines("uses", render.short_names(change.requires, 20))


def changed_usage(plan: Plan) -> list[Usage]:
    """Return the usage that the plan changes. Disk comes last, as CPUs and memory run out first."""
    moved = (use for use in plan.fit.usage if not use.before == use.peak == use.after)
    return sorted(moved, key=lambda use: use.resource_class == "DISK_GB")


def usage_lines(usage: list[Usage], hosts: HostNames, width: int) -> Iterator[Text]:
    """Yield a bar for each usage, with its amounts before, at the peak of, and after the plan."""

    def figures(use: Usage) -> Text:
        before, peak, after, capacity = (
            format_amount(use.resource_class, n)
            for n in (use.before, use.peak, use.after, use.capacity)
        )
        peaks = use.peak > max(use.before, use.after)
        if width < 50:
            return Text.assemble(f"{before}→", (f"{peak}→" * peaks, "warn"), f"{after}/{capacity}")
        return Text.assemble(
            f"{before} → ",
            (after, "bold"),
            (f" of {capacity}{unit_suffix(use.resource_class)}", "muted"),
            (f", peak {peak}" * peaks, "warn"),
        )

    texts = [figures(use) for use in usage]
    places = {use.provider: hosts.shorten(provider_label(use)) for use in usage}
    name_width = min(max(map(len, places.values())), width * 2 // 5)
    class_width = min(max(len(class_label(use.resource_class)) for use in usage), 12)
    room = width - name_width - class_width - max(text.cell_len for text in texts) - 3
    previous = None
    for use, text in zip(usage, texts, strict=True):
        bar = capacity_bar(
            use.capacity,
            use.before,
            max(min(room, 40), 5),
            planned=use.after - use.before,
            peak=use.peak,
        )
        name = place_column("" if use.provider == previous else places[use.provider], name_width)
        label = column(class_label(use.resource_class), class_width, "muted")
        line, previous = Text(" ", no_wrap=True).join([name, label, bar, text]), use.provider
        yield line
