"""The steps that every changing command shares: show the plan, ask, run it, and report the end."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from stackview.engine import Engine, NoFit, Plan, Problem, Refused

from ..wording import describe_failure, format_duration
from .diffs import value_section
from .failures import FAILED
from .interrupts import InterruptHandler
from .options import combine_options, message_option, signal_url_option, yes_option
from .output import (
    command_line,
    ignore_closed_output,
    print_error,
    print_line,
    print_lines,
    print_result,
    retry_hint,
    styled_status,
    warn,
)
from .plan_output import plan_lines
from .progress import EventPrinter, follow_events
from .prompts import confirm, confirm_by_name

if TYPE_CHECKING:
    from stackview.engine import Operation

_FORCE_HINT = "to try it anyway, give --force"
_ROLLBACK_NOTE = "rollback is on, as it was when this failed; --disable-rollback turns it off"


def _check_minutes(_: click.Context, __: click.Parameter, minutes: float | None) -> float | None:
    if minutes is not None and not 0 < minutes < float("inf"):
        raise click.BadParameter("it must be a number above 0")
    return minutes


run_options = combine_options(
    click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing."),
    click.option(
        "--timeout",
        type=float,
        callback=_check_minutes,
        metavar="MINUTES",
        help="Fail after this long, by default 60 minutes. A stack of Heat's keeps its own "
        "timeout unless you give one.",
    ),
    click.option(
        "--concurrency",
        type=click.IntRange(0),
        metavar="N",
        help="Run at most N steps at once. The default is 32, and 0 means no limit.",
    ),
    click.option(
        "--detach", is_flag=True, help="Return as soon as Temporal or Heat has accepted the plan."
    ),
    signal_url_option,
    message_option,
    yes_option,
)
_force_option = click.option(
    "--force",
    is_flag=True,
    help="Go ahead although the plan does not fit. It overrides nothing else, such as protection.",
)
delete_options = combine_options(_force_option, run_options)
apply_options = combine_options(
    click.option(
        "--enable-rollback",
        "rollback",
        is_flag=True,
        help="Roll the operation back if it fails. Once it has begun to delete, it cannot be "
        "rolled back.",
    ),
    _force_option,
    run_options,
)
retry_options = combine_options(
    click.option(
        "--enable-rollback/--disable-rollback",
        "rollback",
        default=None,
        help="Undo it if it fails, or not. By default, as last time.",
    ),
    delete_options,
)


def print_plan(plan: Plan, as_json: bool) -> None:
    print_result(as_json, plan.to_json() if as_json else None, plan_lines(plan))
    warn(plan.warnings)


def confirm_and_apply(
    engine: Engine,
    plan: Plan,
    *,
    dry_run: bool,
    timeout: float | None,
    concurrency: int | None,
    yes: bool,
    as_json: bool,
    rollback: bool | None = False,
    force: bool = False,
    detach: bool = False,
    message: str | None = None,
) -> None:
    """Show a plan, ask unless `yes`, and apply it while printing its events.

    Raises Refused if it is not applied, and exits with status 1 if it fails.
    """
    if detach and not (plan.kind.remote or engine.temporal):
        raise Refused("--detach needs --temporal ADDRESS, so that a worker does the work")
    plan = engine.audit.with_message(plan, message)
    if rollback is None:
        rollback = plan.rollback_by_default
        plan = replace(plan, warnings=(*plan.warnings, *[Problem(_ROLLBACK_NOTE)] * rollback))
    if dry_run:
        print_plan(replace(plan, warnings=plan.warnings_for(rollback)), as_json)
        return
    if yes:
        ignore_closed_output()
    no_fit = plan.fit.verdict == "no-fit" and not force
    if not (as_json and yes):
        print_lines([*plan_lines(plan, explain_refusal=False), ""], err=as_json)
    warn(plan.warnings_for(rollback))
    if force and plan.fit.verdict == "no-fit":
        warn(plan.located_reasons())
    # With --yes the engine itself refuses, based on the capacity at that moment.
    if not (yes or engine.read_only):
        if plan.refusals:
            raise Refused("\n".join(plan.refusals))
        if no_fit:
            raise NoFit("\n".join(("it does not fit:", *plan.located_reasons(), _FORCE_HINT)))
        _confirm_plan(plan)

    def start() -> "Operation":
        try:
            return engine.apply(
                plan, force=force, rollback=rollback, timeout=timeout, concurrency=concurrency
            )
        except NoFit as error:
            raise NoFit(f"{error}\n{_FORCE_HINT}") from None

    if detach:
        _report_detached(engine, start(), as_json)
        return
    names = [plan.stack, *(change.resource for change in plan.changes if change.action != "keep")]
    operation = run_operation(engine, start, names, as_json)
    if operation.failure:
        print_error(describe_failure(operation.failure))
        if operation.status and operation.status.endswith("_FAILED") and plan.action != "adopt":
            print_line(retry_hint(operation.stack), err=True)
        click.get_current_context().exit(FAILED)
    if not as_json and plan.action in ("create", "update", "adopt"):
        outputs, errors = engine.outputs(operation.stack, deleted=True)
        print_lines(value_section("Outputs", outputs))
        warn(f"the output {name} has no value: {why}" for name, why in errors.items())


def _report_detached(engine: Engine, operation: "Operation", as_json: bool) -> None:
    latest = engine.events(operation.stack, operation=operation.number, last=1)
    EventPrinter(as_json, [operation.stack]).print(latest)
    warn(operation.warnings)
    if not as_json:
        print_line(f"To follow it: {command_line('events', operation.stack, '--follow')}")


def _confirm_plan(plan: Plan) -> None:
    if plan.action == "delete":
        confirm_by_name("This cannot be undone.", plan.stack)
    elif plan.loses_data:
        confirm_by_name("Lost data cannot be brought back.", plan.stack)
    else:
        confirm()


def run_operation(
    engine: Engine, start: Callable[[], "Operation"], names: Sequence[str], as_json: bool
) -> "Operation":
    """Start an operation, print its events until it ends, and return it.

    `names` are the resources to expect, which set the width of a column.
    """
    ignore_closed_output()
    began = time.monotonic()
    with InterruptHandler() as interrupts:
        operation = start()
        if operation.detached:
            interrupts.restore_handlers()
            note = "Ctrl-C stops following it, and it goes on."
            print_line(f"{operation.runner} has accepted it. {note}", err=True)
        else:
            interrupts.cancel_on_signal(operation)
        printer, events = EventPrinter(as_json, names), operation.events()
        try:
            follow_events(
                engine, operation.stack, events, printer, brief=True, notice=interrupts.take_notice
            )
        except Exception as error:
            # Leaving now would cut the operation short.
            warn([f"events cannot be shown ({type(error).__name__}); waiting for the end"])
        operation.wait()
    warn(operation.warnings)
    if not as_json and operation.status:
        took = format_duration(time.monotonic() - began)
        ending = f"{operation.stack}: {operation.status} in {took}"
        print_lines(["", styled_status(operation.status, ending)])
    return operation
