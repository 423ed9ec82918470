"""`stackview check`: compares one stack, or all, with the cloud."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import click

from stackview.engine import Engine, Refused, counted

from ..project_wording import repair_in_words
from ..wording import describe_failure
from .diffs import diff_lines
from .failures import FAILED
from .interrupts import InterruptHandler
from .operations import run_operation
from .options import ignored_yes_option, open_engine
from .output import (
    Line,
    Styled,
    command_line,
    print_error,
    print_json,
    print_line,
    print_lines,
    styled_status,
    warn,
    wrap_lines,
)

if TYPE_CHECKING:
    from stackview.engine import DriftFinding, Operation


@click.command()
@click.argument("name", required=False)
@click.option(
    "--all",
    "every",
    is_flag=True,
    help="Check every stack. With --os-cloud, check only that cloud's, including Heat's.",
)
@ignored_yes_option
def check(name: str | None, every: bool, as_json: bool) -> None:
    """Find drift: compare the stack NAME with its objects in the cloud.

    It reports what is gone, changed or added by hand, and exits 1 if it finds drift or cannot read
    something. Nothing in the cloud is changed, and neither is a stack of Heat's. The findings are
    recorded, and the next update replaces a resource whose object is gone or broken.

    `stackview update NAME --refresh` repairs what is gone or changed. It leaves additions alone, so
    undo those by hand or put them in the template.

    \b
    stackview check shop
    stackview check --all --os-cloud prod
    """
    if every == (name is not None):
        raise click.UsageError("give either a stack's NAME or --all")
    engine = open_engine()
    is_sound = _check_all(engine, as_json) if name is None else _check_one(engine, name, as_json)
    if not is_sound:
        click.get_current_context().exit(FAILED)


def _finding_lines(findings: Sequence["DriftFinding"]) -> Iterator[Line]:
    for one in findings:
        yield [Styled(f"  ~ {one.resource}", "yellow"), f"  {one.text}"]
        yield from diff_lines(one.diff, "      ")
        yield from wrap_lines(repair_in_words(one), "      ", "dim")


def _print_repair_command(name: str, findings: Sequence["DriftFinding"]) -> None:
    if any(one.is_repaired for one in findings):
        print_line(f"To plan the repair: {command_line('preview', name, '--refresh')}", err=True)


def _check_one(engine: Engine, name: str, as_json: bool) -> bool:
    names = [name, *engine.show(name).resources]
    failure = run_operation(engine, lambda: engine.check(name), names, as_json).failure
    if failure is None:
        return True
    if findings := engine.drift.findings(name):
        heading = Styled("Drift, recorded → found", "bold")
        print_lines(["", heading, *_finding_lines(findings), ""], err=as_json)
    print_error(describe_failure(failure))
    _print_repair_command(name, findings)
    return False


def _run_quietly(start: Callable[[], "Operation"], as_json: bool) -> "Operation":
    """Run a check to its end, printing its events only as JSON. Ctrl-C cancels it and the rest."""
    with InterruptHandler() as interrupts:
        interrupts.cancel_on_signal(operation := start())
        for event in operation.events() if as_json else ():
            print_json(event.to_json())
        operation.wait()
        if interrupts.take_notice():
            raise KeyboardInterrupt
    return operation


def _check_all(engine: Engine, as_json: bool) -> bool:
    sound = drifted = unchecked = 0
    for name, start in engine.drift.check_all():
        try:
            operation = _run_quietly(start, as_json)
            findings = engine.drift.findings(name) if operation.failure else []
        except Refused as error:
            print_error(f"{name} is not checked: {error}")
            unchecked += 1
            continue
        warn(f"{name}: {warning}" for warning in operation.warnings)
        if findings:
            drifted += 1
            heading = Styled(f"~ {name}: drifted", "bold yellow")
            print_lines([heading, *_finding_lines(findings)], err=as_json)
            _print_repair_command(name, findings)
        elif operation.failure:
            unchecked += 1
            print_error(f"{name} is not checked in full: {describe_failure(operation.failure)}")
        else:
            sound += 1
            print_line(styled_status("CHECK_COMPLETE", f"{name}: no drift"), err=as_json)
    total = counted(sound + drifted + unchecked, "stack")
    missed = f", {unchecked} could not be checked" * bool(unchecked)
    print_line(f"{total}: {drifted} drifted{missed}.", bold=True, err=as_json)
    return not (drifted or unchecked)
