"""A plan in pictures and words: its tree, its verdict, one change, and capacity around it."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from stackview.engine import Change, Plan, Usage, describe_allocation

from .. import look
from ..look import column, fact
from ..wording import (
    ACTION_GLYPHS,
    BY_HEAT,
    action_words,
    cause_words,
    count,
    effects_words,
    plan_summary,
    safe,
    usage_place,
    value_words,
)
from .bars import capacity_bar, class_label, figure, unit
from .graph_tree import Cells, GraphTree

_TONES = {"create": "ok", "update": "warn", "replace": "needs", "delete": "bad", "keep": "muted"}
_TONES |= {"run": "ok", "skip": "muted"}
_POLICIES = {
    "Delete": "is deleted",
    "Retain": "stays in the cloud (Retain)",
    "Snapshot": "is deleted after a snapshot (Snapshot)",
}
_MOST_NAMED = 8


class PlanTree(GraphTree):
    # Colour is kept for what changes.
    TINTS_RELATED = False
    changes: dict[str, Change] = {}

    def show(self, plan: Plan) -> None:
        self.changes = {}
        # Deletions are planned from the last to the first, and read better the other way.
        going = [change for change in reversed(plan.changes) if change.action == "delete"]
        for change in (*(c for c in plan.changes if c.action != "delete"), *going):
            key = change.resource
            while key in self.changes:
                key += " (old)"
            self.changes[key] = change
        needs = {key: () if plan.is_manifest else c.requires for key, c in self.changes.items()}
        self.set_graph(needs, (change.type for change in plan.changes), afresh=True)

    def gravest(self) -> str | None:
        def gravity(key: str) -> tuple[bool, bool, bool, bool]:
            change = self.changes[key]
            changes = change.action != "keep"
            return (
                "data-loss" in change.effects,
                change.action in ("replace", "delete"),
                changes and not change.container,
                changes,
            )

        return max(self.outline.order, key=gravity, default=None)

    def cells(self, path: str) -> Cells:
        change = self.changes[path]
        tone = _TONES[change.action]
        if change.action == "keep":
            return Cells(Text("·", tone), change.type, Text(safe(change.note), tone), style=tone)
        parts = (Text(action_words(change), tone), _effects(change), Text(safe(change.note)))
        note = Text("  ").join(part for part in parts if part)
        return Cells(Text(ACTION_GLYPHS[change.action], f"{tone}.bold"), change.type, note)


def _effects(change: Change) -> Text:
    return Text(
        effects_words(change.effects), "bad.bold" if "data-loss" in change.effects else "warn"
    )


def verdict_lines(plan: Plan) -> Iterator[Text]:
    fit = plan.fit
    if fit.verdict == "no-fit":
        yield Text.assemble((" ✖ DOES NOT FIT ", "bad.badge"), " Nothing has been touched.")
    yield from (Text(safe(r), "bad.bold") for r in fit.reasons if fit.verdict == "no-fit")
    for refusal in plan.refusals:
        yield Text.assemble((" ✖ REFUSED ", "bad.badge"), (f" {safe(refusal)}", "bad"))
    if plan.region:
        yield Text.assemble(("on ", "muted"), (safe(plan.cloud_label), "warn"))
    if plan.in_heat:
        yield Text(BY_HEAT, "warn")
    line = Text(plan_summary(plan), "bold")
    if fit.verdict == "fits" and fit.placements:
        line = Text.assemble(line, ("   ✔ it fits", "ok.bold"))
    elif fit.verdict == "unknown":
        line = Text.assemble(line, ("   ? whether it fits is unknown", "warn.bold"))
    yield line
    yield from (Text(f"? {safe(r)}", "warn") for r in fit.reasons if fit.verdict != "no-fit")
    yield from loss_lines(plan)
    effects = Counter(e for change in plan.changes for e in change.effects if e != "data-loss")
    if effects:
        words = (f"{effects_words([e])} of {count(n, 'resource')}" for e, n in effects.items())
        yield Text(f"! {', '.join(words)}", "warn")
    yield from _stored_lines(plan)
    for warning in plan.warnings:
        where = look.place(warning.file, warning.line)
        yield Text.assemble((f"! {safe(warning.message)}", "warn"), (f"  {where}", "muted"))


def _stored_lines(plan: Plan) -> Iterator[Text]:
    """A line each, so that they leave room for the tree. `stored_diff` has them whole."""
    for label, diff in (("parameters", plan.parameters), ("outputs", plan.outputs)):
        words = (
            f"{safe(d.property)} {value_words(d.before)} → {value_words(d.after)}" for d in diff
        )
        if diff:
            text = Text.assemble((f"{label}: ", "muted"), ", ".join(words))
            text.no_wrap, text.overflow = True, "ellipsis"
            yield text


def stored_diff(plan: Plan) -> Iterator[Text]:
    for title, diff in (("Parameters", plan.parameters), ("Outputs", plan.outputs)):
        if diff:
            yield from look.heading(f"{title} of the stack")
            yield from look.diff_lines(diff)


def loss_lines(plan: Plan) -> Iterator[Text]:
    for certain, words in ((True, "data is lost"), (False, "data may be lost")):
        lost = [
            c.resource for c in plan.changes if "data-loss" in c.effects and c.certain == certain
        ]
        more = f" and {len(lost) - _MOST_NAMED:,} more" if len(lost) > _MOST_NAMED else ""
        if lost:
            yield Text(f"! {words} on {safe(', '.join(lost[:_MOST_NAMED]))}{more}", "bad")


def change_lines(change: Change, plan: Plan) -> Iterator[Text]:
    tone = _TONES[change.action]
    words = f"{ACTION_GLYPHS[change.action]} {action_words(change)}".strip()
    yield Text.assemble((words, f"{tone}.bold"), (f"  {safe(change.type)}", "muted"))
    yield from fact("because", cause_words(change.cause, change.certain))
    yield from fact("effects", _effects(change))
    for loss in change.losses:
        yield from fact("destroys", Text(safe(loss), "bad"))
    if change.deletion_policy and not change.container:
        policy = _POLICIES.get(change.deletion_policy, change.deletion_policy)
        yield from fact("old one" if change.action == "replace" else "object", policy)
    yield from fact("note", change.note)
    if change.action in ("create", "run") and change.diff:
        yield Text()
        yield from look.value_lines(look.given({diff.property: diff.after for diff in change.diff}))
    elif change.diff:
        yield Text()
        yield from look.diff_lines(change.diff)
    yield Text()
    held = plan.fit.placements.get(change.resource, {})
    names = {use.provider: usage_place(use) for use in plan.fit.usage if use.provider in held}
    yield from fact("will hold", describe_allocation({names.get(p, p): held[p] for p in held}))
    yield from fact("needs", look.names(change.requires, 20))


def touched(plan: Plan) -> list[Usage]:
    """CPUs and memory come first, since they are what runs out."""
    moved = (use for use in plan.fit.usage if not use.before == use.peak == use.after)
    return sorted(moved, key=lambda use: use.resource_class == "DISK_GB")


def usage_lines(usage: list[Usage], width: int) -> Iterator[Text]:
    def figures(use: Usage) -> Text:
        before, peak, after, capacity = (
            figure(use.resource_class, n) for n in (use.before, use.peak, use.after, use.capacity)
        )
        peaks = use.peak > max(use.before, use.after)
        if width < 50:
            return Text.assemble(f"{before}→", (f"{peak}→" * peaks, "warn"), f"{after}/{capacity}")
        return Text.assemble(
            f"{before} → ",
            (after, "bold"),
            (f" of {capacity}{unit(use.resource_class)}", "muted"),
            (f", peak {peak}" * peaks, "warn"),
        )

    texts = [figures(use) for use in usage]
    name_width = min(max(len(usage_place(use)) for use in usage), width // 3)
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
        name = column("" if use.provider == previous else usage_place(use), name_width)
        label = column(class_label(use.resource_class), class_width, "muted")
        line, previous = Text(" ", no_wrap=True).join([name, label, bar, text]), use.provider
        yield line
