"""The commands that take a template: preview, create, update, apply and adopt."""

from pathlib import Path
from typing import Any, Literal

import click

from stackview.engine import Engine, Inputs, ManifestInputs, Plan, Refused

from .make_room import RoomOptions, make_room_options, print_preview
from .manifests import manifest_options, name_option, plan_manifest
from .operations import apply_options, confirm_and_apply
from .options import (
    FILE,
    combine_options,
    has_inputs,
    input_options,
    message_option,
    open_engine,
    signal_url_option,
)
from .output import command_line, print_line

_update_options = combine_options(
    click.option(
        "--refresh",
        is_flag=True,
        help="Also repair drift. With no template, it implies --existing. It is refused for "
        "Heat's stacks.",
    ),
    click.option(
        "--revision",
        type=click.IntRange(1),
        metavar="N",
        help="Go back to the template and parameters of operation N. `stackview history` lists "
        "the numbers.",
    ),
)


_stack_or_manifest_options = combine_options(
    input_options, manifest_options, name_option, _update_options
)


def _plan(
    engine: Engine,
    name: str,
    inputs: Inputs,
    refresh: bool = False,
    revision: int | None = None,
    only: Literal["create", "update"] | None = None,
) -> Plan:
    """Return the plan that the options ask for. `only` refuses the other kind of operation."""
    if revision is not None:
        if has_inputs(inputs):
            raise click.UsageError("--revision brings its own template and inputs; give no others")
        return engine.preview_revision(name, revision, refresh=refresh)
    if only == "create" and inputs.existing:
        raise click.UsageError("--existing is for a stack that exists; use `stackview update`")
    if refresh and not has_inputs(inputs):
        inputs = Inputs(existing=True)
    if not (inputs.template or inputs.existing):
        other = ", or --existing to keep the stack's own" * (only != "create")
        raise click.UsageError(f"give a template with -t FILE{other}")
    return engine.preview(name, inputs, only=only, refresh=refresh)


def _refuse_if_input(out: Path, inputs: Inputs, manifest: ManifestInputs | None) -> None:
    """Raise Refused if saving the plan to `out` would overwrite one of its input files."""
    given = [inputs.template, *inputs.environments, *inputs.parameter_files.values()]
    given += [manifest.file, *manifest.variable_files] if manifest else []
    if out.is_file() and out.resolve() in (Path(file).resolve() for file in given if file):
        raise Refused(f"{out} is one of the plan's inputs; name another file")


@click.command()
@click.argument("name", required=False)
@_stack_or_manifest_options
@signal_url_option
@message_option
@click.option(
    "--out",
    type=FILE,
    metavar="PLAN",
    help="Save the plan, for `apply --plan`. The file is masked, and works only with this "
    "state, for at least 30 days. Only an earlier plan or an empty file is "
    "overwritten.",
)
@click.option(
    "--detailed-exitcode",
    is_flag=True,
    help="Let the exit status say what the plan does. It is 6 if the plan is refused, else "
    "5 if it does not fit, else 4 for a possible delete, replace or data loss, else "
    "3 for any change.",
)
@make_room_options
def preview(
    name: str | None,
    manifest: ManifestInputs | None,
    manifest_name: str | None,
    message: str | None,
    out: Path | None,
    detailed_exitcode: bool,
    room: RoomOptions | None,
    as_json: bool,
    **source: Any,
) -> None:
    """Show what creating or updating the stack NAME would do, and whether it fits.

    Nothing is changed. In the plan, + creates, ~ updates in place, ± replaces and - deletes. "May
    be replaced" depends on a value that is known only during the apply, and applying allows that
    worst case.

    The plan is also tried on a copy of the cloud. Its verdict is fits, no-fit, or unknown with the
    reason. A preview reserves nothing. It exits 0 whenever it could make a plan, even one that does
    not fit, unless you give --detailed-exitcode.

    \b
    stackview preview shop -t shop.yaml -e production.yaml
    stackview preview shop --existing -P workers=5 --out shop.plan
    stackview preview shop -t shop.yaml --make-room
    stackview preview -f setup.yaml -v tenant=bluefin
    """
    engine = open_engine()
    if manifest:
        plan = plan_manifest(engine, manifest, name, manifest_name)
    elif name is None:
        raise click.UsageError("give a stack's NAME and -t FILE, or -f MANIFEST")
    else:
        plan = _plan(engine, name, **source)
    plan = engine.audit.with_message(plan, message)
    if out:
        _refuse_if_input(out, source["inputs"], manifest)
        engine.save_plan(plan, out)
    print_preview(engine, plan, as_json, room)
    if out and not as_json:
        print_line(
            f"Saved. To apply exactly this plan: {command_line('apply', '--plan', str(out))}"
        )
    if detailed_exitcode:
        no_fit = plan.fit.verdict == "no-fit"
        cases = {6: plan.refusals, 5: no_fit, 4: plan.destructive, 3: plan.changes_something}
        status = next((status for status, holds in cases.items() if holds), 0)
        click.get_current_context().exit(status)


@click.command()
@click.argument("name")
@input_options
@apply_options
def create(name: str, inputs: Inputs, **how: Any) -> None:
    """Create the stack NAME. It shows the plan, and asks first.

    It is refused if the stack exists. The stack stays bound to the cloud, region and project that
    it is made on. Ctrl-C cancels the operation, and `stackview retry` finishes it.

    \b
    stackview create shop -t shop.yaml -P workers=3
    stackview create shop -t shop.yaml --os-cloud prod
    """
    engine = open_engine()
    confirm_and_apply(engine, _plan(engine, name, inputs, only="create"), **how)


@click.command()
@click.argument("name")
@input_options
@_update_options
@apply_options
def update(name: str, inputs: Inputs, refresh: bool, revision: int | None, **how: Any) -> None:
    """Update the stack NAME. It shows the plan, and asks first.

    Without --existing, only the inputs that you give count, so a parameter that you leave out goes
    back to its default. If data may be lost, you must type the stack's name. The update never does
    more than its plan showed, unless Heat owns the stack and so carries the plan out. Ctrl-C
    cancels an update of stackview's own, and `stackview retry` finishes it.

    \b
    stackview update shop -t shop.yaml -e production.yaml
    stackview update shop --existing -P workers=5
    stackview update shop --revision 3
    """
    engine = open_engine()
    confirm_and_apply(engine, _plan(engine, name, inputs, refresh, revision, "update"), **how)


@click.command()
@click.argument("name", required=False)
@_stack_or_manifest_options
@click.option(
    "--plan",
    "saved",
    type=FILE,
    metavar="PLAN",
    help="Apply exactly this plan from `preview --out`. It is refused if the stack has "
    "changed since.",
)
@apply_options
def apply(
    name: str | None,
    inputs: Inputs,
    refresh: bool,
    revision: int | None,
    saved: Path | None,
    manifest: ManifestInputs | None,
    manifest_name: str | None,
    **how: Any,
) -> None:
    """Create or update the stack NAME, apply a saved plan, or run a manifest.

    It shows the plan, and asks first. If data may be lost, you must type the stack's name. Without
    --existing, a parameter that you leave out goes back to its default. A manifest runs all of its
    tasks each time, stops at the first failure, and is never rolled back.

    Ctrl-C, SIGTERM or SIGHUP cancels the operation and waits for that. A second Ctrl-C leaves at
    once. `stackview retry` finishes it in either case. If Heat or a worker does the work, Ctrl-C
    only stops following it.

    It exits 0 when it is done, 1 if it failed, and 2 if it was refused and changed nothing.

    \b
    stackview apply shop -t shop.yaml
    stackview apply --plan shop.plan --yes
    stackview apply -f setup.yaml -v tenant=bluefin -e STAGE=qa
    """
    engine = open_engine()
    if manifest:
        plan = plan_manifest(engine, manifest, name, manifest_name)
    elif saved:
        if has_inputs(inputs) or refresh or revision:
            raise click.UsageError("a saved plan is applied as it is; give no inputs with --plan")
        plan = engine.load_plan(saved)
        if name not in (None, plan.stack):
            raise Refused(f"{saved} is a plan for the stack '{plan.stack}', not for '{name}'")
    elif name is None:
        raise click.UsageError("give a stack's NAME and -t FILE, or -f MANIFEST, or --plan PLAN")
    else:
        plan = _plan(engine, name, inputs, refresh, revision)
    confirm_and_apply(engine, plan, **how)


@click.command()
@click.argument("name")
@click.option(
    "--adopt-file",
    type=FILE,
    required=True,
    metavar="FILE",
    help="The file that `abandon` wrote, or Heat's own.",
)
@input_options
@apply_options
def adopt(name: str, adopt_file: Path, inputs: Inputs, **how: Any) -> None:
    """Make the stack NAME from an abandoned stack's file, and keep its objects.

    The file must give an id for every resource of the template. A template or parameters that you
    give override those in the file. To take over objects that never had a stack, use `stackview
    import`.

    \b
    stackview adopt shop --adopt-file shop.json
    """
    engine = open_engine()
    confirm_and_apply(engine, engine.preview_adopt(name, adopt_file, inputs), **how)
