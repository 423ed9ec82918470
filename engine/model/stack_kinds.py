"""How the three kinds of stack differ for a user: a template's, a manifest's and one of Heat's."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class StackKind:
    """What a screen or a command needs to know to show a stack and to offer actions on it."""

    # The words for the file that defines it, for one of its parts, and for its input values.
    source: str = "template"
    member: str = "resource"
    inputs_heading: str = "Parameters"
    # The title of `Engine.preview_reapply`'s plan, with a place for the stack's name.
    reapply_title: str = "Update {} from its template on disk"
    # Who owns it, and a warning to show with each plan. Both are empty for stackview's own.
    owner: str = ""
    plan_notice: str = ""
    # Its members run one after the other, so they are drawn as a list and not as a graph.
    sequential: bool = False
    # It is bound to a cloud, where its resources take capacity.
    on_cloud: bool = True
    # Another service keeps it and runs its operations. Reading it may be slow, its operations
    # have no numbers, and it has no files on this machine.
    remote: bool = False
    # It offers the actions that need stackview's records, such as protect, move and restart.
    edits_records: bool = True
    # The actions that can be rolled back when they are cancelled.
    rolls_back: tuple[str, ...] = ("create", "update")
    # The form for its input values must be given the path of its file.
    form_needs_file: bool = False
    # How long after its dependencies a step may start and still count as having waited for them.
    step_slack_seconds: float = 0.1


TEMPLATE_STACK = StackKind()
MANIFEST_STACK = StackKind(
    source="manifest",
    member="task",
    inputs_heading="Variables",
    reapply_title="Run {} as it is on disk",
    sequential=True,
    on_cloud=False,
    edits_records=False,
    form_needs_file=True,
)
HEAT_STACK = StackKind(
    reapply_title="Update {}",
    owner="the cloud's Heat",
    plan_notice=(
        "This stack is Heat's: Heat, not stackview, carries the plan out, by its own rules."
    ),
    remote=True,
    edits_records=False,
    rolls_back=("update",),
    # Heat polls its steps, and gives times in whole seconds.
    step_slack_seconds=3.0,
)


def stack_kind(in_heat: bool, is_manifest: bool) -> StackKind:
    return HEAT_STACK if in_heat else MANIFEST_STACK if is_manifest else TEMPLATE_STACK
