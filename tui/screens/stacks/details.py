"""The texts of the Stacks page: titles, details of a stack or a resource, and errors."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from rich.text import Text

from stackview.engine import HeatReadStatus, Resource, ResourceDetail, Stack, StackSummary, counted

from ... import render, stack_status
from ...actions import key_hint, named_hint
from ...guest_output import split_guest_output
from ...render import field_lines, heading
from ...stack_reader import is_live
from ...widgets.bars import progress_bar
from ...widgets.resource_tree import ResourceTree
from ...wording import clean

_GUEST_LINES = 100
ARROW_LEGEND = Text.assemble(("↑ what the selection uses", "needs"), ("  ↓ what uses it", "needed"))
MARKS = (
    (stack_status.DRIFT_GLYPH, "Drifted: the cloud differs from what the stack recorded"),
    ("heat:", "A stack that the cloud's Heat owns"),
    ("@CLOUD", "A stack on another cloud than the one in the header"),
    ("3/9", "Steps done, of all"),
    ("cell 1", "The NUMA cell of the host that a server is on"),
    ("◆ ■ ·", "On a bar: allocated to the selection, allocated to others, free"),
)


def welcome_lines(read_only: bool = False) -> Iterator[Text]:
    def hint(key: str, words: str) -> Text:
        return Text.assemble((f"  {key:<16}", "accent.bold"), words)

    yield from (Text(), Text("There are no stacks yet.", "bold"), Text())
    if not read_only:
        yield hint(key_hint("stack.new"), "create one from a sample or from your own template")
        yield hint(key_hint("stack.import_objects"), "make one from what the project already has")
        yield hint(":adopt FILE", "take over one that was abandoned")
    yield hint(":cloud NAME", "look at another cloud, and at the stacks of its Heat")
    yield hint(":deleted", "look at the ones that were deleted")
    yield hint(key_hint("page.help"), "see what the keys and marks mean")
    yield Text()
    yield Text("Nothing is changed until you have seen a preview and applied it.", "muted")
    yield Text("For a guided tour, run this in a shell: stackview demo", "muted")


def headline(stacks: list[StackSummary]) -> list[Text]:
    """Return the header's counts of running, queued and failed stacks."""
    queued = sum(stack.queued for stack in stacks)
    running = sum(stack.latest.running and not stack.queued for stack in stacks)
    drifted = sum(stack.drifted for stack in stacks)
    broken = sum(render.is_broken(s) and not stack_status.has_only_drifted(s) for s in stacks)
    parts = [
        Text(f"◐ {running} running" if running else "", "busy"),
        Text(f"{stack_status.QUEUED_GLYPH} {queued} queued" if queued else "", "warn"),
        Text(f"✖ {broken} failed" if broken else "", "bad"),
        Text(f"{stack_status.DRIFT_GLYPH} {drifted} drifted" if drifted else "", "warn"),
    ]
    return [part for part in parts if part]


def stack_title(stack: Stack, wide: bool, cloud_name: str) -> Text:
    """Return the tree pane's title: the stack's name and status, and its operation's progress."""
    text, latest = Text.assemble((clean(stack.name), "bold")), stack.latest
    if cloud := stack_status.other_cloud(stack, cloud_name):
        text.append(f" @{cloud}", "warn")
    text.append(" · ")
    if stack.queued:
        text.append(f"{stack_status.QUEUED_GLYPH} {latest.action} {clean(stack.reason)}", "warn")
    else:
        text.append(stack.status, render.status_style(stack.status))
    if latest.running and not stack.queued:
        text += Text.assemble(" ", progress_bar(latest.done, latest.total, 20 if wide else 8))
        text.append(f" {latest.done:,}/{latest.total:,}")
    if latest.running:
        text.append(f" · {render.elapsed(latest.started, None)}")
        if who := stack_status.other_user(stack):
            text.append(f" · by {who}", "accent")
    elif stack.interrupted:
        text.append(" · interrupted", "bad")
    return text


def _age_line(shown: str, read_at: datetime | None) -> Text:
    age = f"{shown} is {render.elapsed(read_at, None)} old"
    return Text(f"  {age if read_at else 'Nothing has been read yet'}; trying again.", "muted")


def read_error_lines(error: str, read_at: datetime | None) -> list[Text]:
    """Return why the state cannot be read, and how old the data on the screen is."""
    return [Text(f"✖ {clean(error, lines=True)}", "bad"), _age_line("What is shown", read_at)]


def heat_error_lines(heat: HeatReadStatus, no_stacks: bool) -> list[Text]:
    """Return why Heat's stacks cannot be read. An absent Heat is noted only if `no_stacks`."""
    if not heat.error or (heat.absent and not no_stacks):
        return []
    if heat.absent:
        return [Text(f"Only stackview's own stacks are listed: {clean(heat.error)}.", "muted")]
    error = Text(f"! {clean(heat.error)}", "warn")
    return [error, _age_line("What is shown of Heat's", heat.read_at)]


def cause_lines(stack: Stack, read_only: bool) -> list[Text]:
    """Return what a queued stack waits for, or else why it failed and what can be done."""
    if stack.queued:
        return [Text(f"{stack_status.QUEUED_GLYPH} {clean(stack.reason)}", "warn")]
    failure = stack.failure or stack.latest.failure
    if failure:
        lines = render.failure_lines(failure)
    elif render.is_broken(stack):
        lines = [Text(f"✖ {clean(stack.reason or stack.status)}", "bad")]
    else:
        return []
    if not (read_only or stack.latest.running) and (advice := _advice(stack)):
        lines.append(Text(f"  {advice}", "accent"))
    return lines


def _advice(stack: Stack) -> str:
    """Return the keys that lead on from a stack's failure or drift."""
    retry = named_hint("stack.retry")
    if stack_status.has_only_drifted(stack):
        return f"{key_hint('stack.drift')} shows what differs."
    if not render.is_broken(stack):
        return ""
    if stack.interrupted or stack.status.startswith(("SUSPEND", "RESUME")):
        return f"Next: {retry}"
    if stack.status.startswith("DELETE"):
        forget = f", or {key_hint('resource.forget')} what cannot be deleted"
        return f"Next: {retry}{forget * stack.kind.edits_records}"
    changes = ", ".join(map(named_hint, ("stack.edit", "stack.parameters")))
    return f"Next: {changes}, or {retry} as it is"


def stack_lines(stack: Stack, cloud_name: str, users: Iterable[Text]) -> Iterator[Text]:
    latest = stack.latest
    yield render.status_text(stack.status)
    if stack.description:
        yield Text(" ".join(clean(stack.description).split()))
    yield Text()
    members = f"{stack.kind.member}s"
    yield from field_lines(members, f"{len(stack.resources):,}" if is_live(stack) else "")
    yield from field_lines(stack.kind.source, render.short_file(stack.template or ""))
    yield from field_lines("owner", stack.kind.owner)
    yield from field_lines("cloud", stack_status.other_cloud(stack, cloud_name), "warn")
    yield from field_lines("created", render.clock(stack.created))
    yield from field_lines("latest", f"{latest.action} at {render.clock(latest.started)}")
    yield from field_lines("by", stack_status.other_user(stack), "accent")
    if latest.finished:
        yield from field_lines("took", render.elapsed(latest.started, latest.finished))
    yield from field_lines("id", stack.id)
    yield from users
    yield from section("Outputs", stack.outputs)
    yield from output_errors(stack)
    yield from section(stack.kind.inputs_heading, stack.parameters)


def output_errors(stack: Stack) -> list[Text]:
    return [Text(clean(f"✖ {name}: {error}"), "bad") for name, error in stack.output_errors.items()]


def resource_lines(
    resource: Resource, tree: ResourceTree, detail: ResourceDetail | None, users: Iterable[Text]
) -> Iterator[Text]:
    path, location = resource.path, resource.location
    yield Text(clean(resource.type), "bold")
    yield render.status_text(resource.status)
    if resource.reason and resource.reason not in (resource.summary, "; ".join(resource.additions)):
        yield Text(clean(resource.reason, lines=True), render.status_style(resource.status))
    if resource.drift:
        yield from heading(f"Drift in {counted(len(resource.drift), 'value')}")
        yield Text("- as recorded, + as the cloud has it", "muted")
        yield from render.diff_lines(resource.drift)
    if resource.damage and resource.damage != resource.reason:
        yield Text(f"~ {clean(resource.damage)}", "warn")
    if resource.additions:
        yield from heading("Changed outside any stack")
        yield from (Text(f"~ {clean(text)}", "warn") for text in resource.additions)
    if resource.has_drifted:
        yield Text(f"{key_hint('stack.drift')} tells what a refresh would repair.", "muted")
    yield Text()
    yield from field_lines("summary", tree.host_names.shorten(resource.summary))
    yield from field_lines("paused at", resource.hook or "", "warn")
    if resource.hook:
        yield Text(f"{key_hint('resource.clear_hook')} clears the hook, so it goes on.", "muted")
    for label, paths, style in (
        ("waits on", tree.pending_dependencies(path), "busy"),
        ("↑ uses", resource.requires, "needs"),
        ("↓ used by", tree.tree_layout.needed_by.get(path, ()), "needed"),
    ):
        yield from field_lines(label, render.short_names(paths, 20), style)
    yield from field_lines("id", resource.id or "")
    yield from field_lines("replaces", ", ".join(resource.predecessors), "warn")
    if resource.protected:
        yield from field_lines("protected", "against deletion and replacement", "accent")
    yield from field_lines("defined", render.location(location.file, location.line))
    if detail:
        # Importing it takes a tenth of the time to the first frame.
        from stackview.engine import describe_allocation

        if detail.deletion_policy != "Delete":
            yield from field_lines("on delete", detail.deletion_policy)
        held = {provider: dict(amounts) for provider, amounts in detail.allocation.items()}
        yield from field_lines("holds", tree.host_names.shorten(describe_allocation(held)))
    yield from users
    if detail and tree.stack and tree.stack.kind.member == "task":
        yield from section("Spec", detail.properties)
        output = detail.attributes.get("output", {})
        yield from section("Output", output if isinstance(output, dict) else detail.attributes)
    elif detail:
        printed, attributes = split_guest_output(detail)
        for title, lines in printed.items():
            yield from heading(title)
            if earlier := max(len(lines) - _GUEST_LINES, 0):
                where = "which the shell command `stackview show` prints"
                yield Text(f"… {counted(earlier, 'earlier line')}, {where}", "muted")
            yield from map(Text, lines[earlier:])
        yield from section("Properties", render.drop_empty(detail.properties))
        yield from section("Attributes", render.drop_empty(attributes))


def section(name: str, values: Mapping[str, object]) -> Iterator[Text]:
    """Yield a heading and the values under it, or nothing if there are no values."""
    if values:
        yield from heading(name)
        yield from render.value_lines(values)
