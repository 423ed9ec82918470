"""What the Stacks screen says in words: of a stack, of a resource, and when there is nothing."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from rich.text import Text

from stackview.engine import Freshness, Resource, ResourceDetail, Stack, StackSummary

from .. import look, standing
from ..actions import key_of
from ..feed import is_live
from ..look import fact, heading
from ..widgets.bars import progress_bar
from ..widgets.resource_tree import ResourceTree
from ..wording import count, safe


def welcome(read_only: bool = False) -> Iterator[Text]:
    def way(key: str, words: str) -> Text:
        return Text.assemble((f"  {key:<16}", "accent.bold"), words)

    yield from (Text(), Text("There are no stacks yet.", "bold"), Text())
    if not read_only:
        yield way(key_of("stack.new"), "create one from a sample or from your own template")
        yield way(":adopt FILE", "take over one that was abandoned")
    yield way(":cloud NAME", "look at another cloud, and at the stacks of its Heat")
    yield way(":deleted", "look at the ones that were deleted")
    yield way(key_of("page.help"), "see every key")
    yield Text()
    yield Text("Nothing is changed until you have seen a preview and applied it.", "muted")
    yield Text("To look around a cloud that has stacks, run: stackview demo", "muted")


def headline(stacks: list[StackSummary]) -> list[Text]:
    queued = sum(stack.queued for stack in stacks)
    running = sum(stack.latest.running and not stack.queued for stack in stacks)
    broken = sum(map(look.is_broken, stacks))
    parts = [
        Text(f"◐ {running} running" if running else "", "busy"),
        Text(f"{standing.QUEUED} {queued} queued" if queued else "", "warn"),
        Text(f"✖ {broken} failed" if broken else "", "bad"),
    ]
    return [part for part in parts if part]


def title(stack: Stack, roomy: bool, cloud_name: str) -> Text:
    text, latest = Text.assemble((safe(stack.name), "bold")), stack.latest
    if cloud := standing.other_cloud(stack, cloud_name):
        text.append(f" @{cloud}", "warn")
    text.append(" · ")
    if stack.queued:
        text.append(f"{standing.QUEUED} {latest.action} {safe(stack.reason)}", "warn")
    else:
        text.append(stack.status, look.tone(stack.status))
    if latest.running and not stack.queued:
        text += Text.assemble(" ", progress_bar(latest.done, latest.total, 20 if roomy else 8))
        text.append(f" {latest.done:,}/{latest.total:,}")
    if latest.running:
        text.append(f" · {look.elapsed(latest.started, None)}")
        if who := standing.colleague(stack):
            text.append(f" · by {who}", "accent")
    elif stack.interrupted:
        text.append(" · interrupted", "bad")
    return text


def state_trouble(fault: str, read_at: datetime | None) -> list[Text]:
    age = look.elapsed(read_at, None)
    data = f"What is shown is {age} old" if read_at else "Nothing has been read yet"
    return [
        Text(f"✖ {safe(fault, lines=True)}", "bad"),
        Text(f"  {data}; trying again.", "muted"),
    ]


def heat_trouble(heat: Freshness, roomy: bool) -> list[Text]:
    if not heat.trouble or (heat.absent and not roomy):
        return []
    if heat.absent:
        return [Text(f"Only stackview's own stacks are listed: {safe(heat.trouble)}.", "muted")]
    age = look.elapsed(heat.read_at, None)
    data = f"What is shown of Heat's is {age} old" if heat.read_at else "Nothing has been read yet"
    return [Text(f"! {safe(heat.trouble)}", "warn"), Text(f"  {data}; trying again.", "muted")]


def trouble(stack: Stack) -> list[Text]:
    """What it waits for, or else the root cause, if there is one."""
    if stack.queued:
        return [Text(f"{standing.QUEUED} {safe(stack.reason)}", "warn")]
    failure = stack.failure or stack.latest.failure
    if failure:
        return look.failure_lines(failure)
    if look.is_broken(stack):
        return [Text(f"✖ {safe(stack.reason or stack.status)}", "bad")]
    return []


def stack_lines(stack: Stack, cloud_name: str) -> Iterator[Text]:
    latest = stack.latest
    yield look.state(stack.status)
    if stack.description:
        yield Text(" ".join(safe(stack.description).split()))
    yield Text()
    members = "tasks" if stack.is_manifest else "resources"
    yield from fact(members, f"{len(stack.resources):,}" if is_live(stack) else "")
    yield from fact(
        "manifest" if stack.is_manifest else "template", look.short_file(stack.template or "")
    )
    yield from fact("owner", "the cloud's Heat" * stack.in_heat)
    yield from fact("cloud", standing.other_cloud(stack, cloud_name), "warn")
    yield from fact("created", look.clock(stack.created))
    yield from fact("latest", f"{latest.action} at {look.clock(latest.started)}")
    yield from fact("by", standing.colleague(stack), "accent")
    if latest.finished:
        yield from fact("took", look.elapsed(latest.started, latest.finished))
    yield from fact("id", stack.id)
    yield from section("Outputs", stack.outputs)
    yield from output_errors(stack)
    yield from section("Variables" if stack.is_manifest else "Parameters", stack.parameters)


def output_errors(stack: Stack) -> list[Text]:
    return [Text(safe(f"✖ {name}: {error}"), "bad") for name, error in stack.output_errors.items()]


def resource_lines(
    resource: Resource, tree: ResourceTree, detail: ResourceDetail | None
) -> Iterator[Text]:
    path = resource.path
    yield Text(safe(resource.type), "bold")
    yield look.state(resource.status)
    if resource.reason and resource.reason != resource.summary:
        yield Text(safe(resource.reason, lines=True), look.tone(resource.status))
    if resource.drift:
        yield from heading(f"Drift in {count(len(resource.drift), 'value')}")
        yield Text("- as recorded, + as the cloud has it", "muted")
        yield from look.diff_lines(resource.drift)
    yield Text()
    yield from fact("summary", resource.summary)
    yield from fact("paused at", resource.hook or "", "warn")
    yield from fact("waits on", look.names(tree.waits_on(path), 20), "busy")
    yield from fact("↑ needs", look.names(resource.requires, 20), "needs")
    yield from fact("↓ used by", look.names(tree.outline.needed_by.get(path, ()), 20), "needed")
    yield from fact("id", resource.id or "")
    yield from fact("replaces", ", ".join(resource.predecessors), "warn")
    yield from fact("protected", "against deletion and replacement" * resource.protected, "accent")
    yield from fact("defined", look.place(resource.location.file, resource.location.line))
    if detail:
        # Importing it takes a tenth of the time to the first frame.
        from stackview.engine import describe_allocation

        yield from fact("on delete", detail.deletion_policy * (detail.deletion_policy != "Delete"))
        held = {provider: dict(amounts) for provider, amounts in detail.allocation.items()}
        yield from fact("holds", describe_allocation(held))
    if detail and tree.stack and tree.stack.is_manifest:
        yield from section("Spec", detail.properties)
        output = detail.attributes.get("output", {})
        yield from section("Output", output if isinstance(output, dict) else detail.attributes)
    elif detail:
        yield from section("Properties", look.given(detail.properties))
        yield from section("Attributes", look.given(detail.attributes))


def section(name: str, values: Mapping[str, object]) -> Iterator[Text]:
    if values:
        yield from heading(name)
        yield from look.value_lines(values)
