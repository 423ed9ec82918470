"""What the Stacks screen says in words: of a stack, of a resource, and when there is nothing."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from rich.text import Text

from stackview.engine import HeatReadStatus, Resource, ResourceDetail, Stack, StackSummary

from ... import render, stack_status
from ...actions import key_hint
from ...render import field_lines, heading
from ...stack_reader import is_live
from ...widgets.bars import progress_bar
from ...widgets.resource_tree import ResourceTree
from ...wording import clean, count


def welcome_lines(read_only: bool = False) -> Iterator[Text]:
    def way(key: str, words: str) -> Text:
        return Text.assemble((f"  {key:<16}", "accent.bold"), words)

    yield from (Text(), Text("There are no stacks yet.", "bold"), Text())
    if not read_only:
        yield way(key_hint("stack.new"), "create one from a sample or from your own template")
        yield way(":adopt FILE", "take over one that was abandoned")
    yield way(":cloud NAME", "look at another cloud, and at the stacks of its Heat")
    yield way(":deleted", "look at the ones that were deleted")
    yield way(key_hint("page.help"), "see every key")
    yield Text()
    yield Text("Nothing is changed until you have seen a preview and applied it.", "muted")
    yield Text("To look around a cloud that has stacks, run: stackview demo", "muted")


def headline(stacks: list[StackSummary]) -> list[Text]:
    queued = sum(stack.queued for stack in stacks)
    running = sum(stack.latest.running and not stack.queued for stack in stacks)
    broken = sum(map(render.is_broken, stacks))
    parts = [
        Text(f"◐ {running} running" if running else "", "busy"),
        Text(f"{stack_status.QUEUED_GLYPH} {queued} queued" if queued else "", "warn"),
        Text(f"✖ {broken} failed" if broken else "", "bad"),
    ]
    return [part for part in parts if part]


def stack_title(stack: Stack, roomy: bool, cloud_name: str) -> Text:
    text, latest = Text.assemble((clean(stack.name), "bold")), stack.latest
    if cloud := stack_status.other_cloud(stack, cloud_name):
        text.append(f" @{cloud}", "warn")
    text.append(" · ")
    if stack.queued:
        text.append(f"{stack_status.QUEUED_GLYPH} {latest.action} {clean(stack.reason)}", "warn")
    else:
        text.append(stack.status, render.status_style(stack.status))
    if latest.running and not stack.queued:
        text += Text.assemble(" ", progress_bar(latest.done, latest.total, 20 if roomy else 8))
        text.append(f" {latest.done:,}/{latest.total:,}")
    if latest.running:
        text.append(f" · {render.elapsed(latest.started, None)}")
        if who := stack_status.other_user(stack):
            text.append(f" · by {who}", "accent")
    elif stack.interrupted:
        text.append(" · interrupted", "bad")
    return text


def read_error_lines(error: str, read_at: datetime | None) -> list[Text]:
    age = render.elapsed(read_at, None)
    data = f"What is shown is {age} old" if read_at else "Nothing has been read yet"
    return [
        Text(f"✖ {clean(error, lines=True)}", "bad"),
        Text(f"  {data}; trying again.", "muted"),
    ]


def heat_error_lines(heat: HeatReadStatus, roomy: bool) -> list[Text]:
    if not heat.error or (heat.absent and not roomy):
        return []
    if heat.absent:
        return [Text(f"Only stackview's own stacks are listed: {clean(heat.error)}.", "muted")]
    age = render.elapsed(heat.read_at, None)
    data = f"What is shown of Heat's is {age} old" if heat.read_at else "Nothing has been read yet"
    return [Text(f"! {clean(heat.error)}", "warn"), Text(f"  {data}; trying again.", "muted")]


def cause_lines(stack: Stack) -> list[Text]:
    """What it waits for, or else the root cause, if there is one."""
    if stack.queued:
        return [Text(f"{stack_status.QUEUED_GLYPH} {clean(stack.reason)}", "warn")]
    failure = stack.failure or stack.latest.failure
    if failure:
        return render.failure_lines(failure)
    if render.is_broken(stack):
        return [Text(f"✖ {clean(stack.reason or stack.status)}", "bad")]
    return []


def stack_lines(stack: Stack, cloud_name: str) -> Iterator[Text]:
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
    yield from section("Outputs", stack.outputs)
    yield from output_errors(stack)
    yield from section(stack.kind.inputs_heading, stack.parameters)


def output_errors(stack: Stack) -> list[Text]:
    return [Text(clean(f"✖ {name}: {error}"), "bad") for name, error in stack.output_errors.items()]


def resource_lines(
    resource: Resource, tree: ResourceTree, detail: ResourceDetail | None
) -> Iterator[Text]:
    path = resource.path
    yield Text(clean(resource.type), "bold")
    yield render.status_text(resource.status)
    if resource.reason and resource.reason != resource.summary:
        yield Text(clean(resource.reason, lines=True), render.status_style(resource.status))
    if resource.drift:
        yield from heading(f"Drift in {count(len(resource.drift), 'value')}")
        yield Text("- as recorded, + as the cloud has it", "muted")
        yield from render.diff_lines(resource.drift)
    yield Text()
    yield from field_lines("summary", resource.summary)
    yield from field_lines("paused at", resource.hook or "", "warn")
    yield from field_lines(
        "waits on", render.short_names(tree.pending_dependencies(path), 20), "busy"
    )
    yield from field_lines("↑ needs", render.short_names(resource.requires, 20), "needs")
    yield from field_lines(
        "↓ used by", render.short_names(tree.tree_layout.needed_by.get(path, ()), 20), "needed"
    )
    yield from field_lines("id", resource.id or "")
    yield from field_lines("replaces", ", ".join(resource.predecessors), "warn")
    yield from field_lines(
        "protected", "against deletion and replacement" * resource.protected, "accent"
    )
    yield from field_lines(
        "defined", render.location(resource.location.file, resource.location.line)
    )
    if detail:
        # Importing it takes a tenth of the time to the first frame.
        from stackview.engine import describe_allocation

        yield from field_lines(
            "on delete", detail.deletion_policy * (detail.deletion_policy != "Delete")
        )
        held = {provider: dict(amounts) for provider, amounts in detail.allocation.items()}
        yield from field_lines("holds", describe_allocation(held))
    if detail and tree.stack and tree.stack.kind.member == "task":
        yield from section("Spec", detail.properties)
        output = detail.attributes.get("output", {})
        yield from section("Output", output if isinstance(output, dict) else detail.attributes)
    elif detail:
        yield from section("Properties", render.drop_empty(detail.properties))
        yield from section("Attributes", render.drop_empty(detail.attributes))


def section(name: str, values: Mapping[str, object]) -> Iterator[Text]:
    if values:
        yield from heading(name)
        yield from render.value_lines(values)
