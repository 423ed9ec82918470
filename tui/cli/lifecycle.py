"""The commands that act on a stack without a template: delete, suspend, retry, check and so on."""

from typing import Any

import click

from stackview.engine import Refused

from .failures import FAILED
from .operations import apply_options, confirm_and_apply, delete_options, retry_options, run_options
from .options import message_option, open_engine, yes_option
from .output import command_line, print_error
from .progress import EventPrinter, follow_events
from .prompts import confirm


@click.command()
@click.argument("name")
@delete_options
def delete(name: str, **how: Any) -> None:
    """Delete the stack NAME and its objects. This cannot be undone.

    It shows the plan, and asks you to type the stack's name. A protected resource stops it, and an
    object with the deletion policy Retain stays. The stack's events and history are kept, and its
    secrets are erased. Deleting a manifest only forgets it, and undoes none of its tasks.

    If a delete fails, `stackview retry` tries again, and `stackview forget` leaves the rest in the
    cloud. To end a stack but keep all its objects, use `stackview abandon`.

    \b
    stackview delete shop --dry-run
    """
    engine = open_engine()
    confirm_and_apply(engine, engine.preview_delete(name), **how)


@click.command()
@click.argument("name")
@run_options
def suspend(name: str, **how: Any) -> None:
    """Suspend the resources of the stack NAME, such as its servers and alarms.

    Nothing is deleted. It shows the plan, and asks first. `stackview resume` undoes it.
    """
    engine = open_engine()
    confirm_and_apply(engine, engine.preview_suspend(name), **how)


@click.command()
@click.argument("name")
@run_options
def resume(name: str, **how: Any) -> None:
    """Resume the stack NAME after `stackview suspend`. It shows the plan, and asks first."""
    engine = open_engine()
    confirm_and_apply(engine, engine.preview_resume(name), **how)


@click.command()
@click.argument("name")
@retry_options
def retry(name: str, **how: Any) -> None:
    """Finish the operation that failed or was interrupted on the stack NAME.

    It plans only what is left, and asks first. An object that was half made is picked up, not made
    again. A manifest goes on from the task that failed.

    It uses the template that the stack has stored, and reads none of yours. So if the fault is in
    the template, correct that and run `stackview apply` instead. `stackview show NAME` gives the
    root cause.

    After a rollback, the retry keeps your choice of rollback, unless you give --disable-rollback.
    """
    engine = open_engine()
    confirm_and_apply(engine, engine.preview_retry(name), **how)


@click.command()
@click.argument("name")
@click.argument("resource")
@apply_options
def replace(name: str, resource: str, **how: Any) -> None:
    """Destroy a resource's object, and make a new one in its place.

    This is not a reboot: the id changes, and the data on a server's own disk or on a volume is
    lost. The resources of the same template that need it are replaced too. The plan shows all of
    that, and asks first. RESOURCE is a path, such as web/2, or an id.

    Heat calls this `restart`, and that name works too.

    \b
    stackview replace shop web/2 --dry-run
    """
    engine = open_engine()
    confirm_and_apply(engine, engine.preview_restart(name, resource), **how)


@click.command()
@click.argument("name")
@click.option(
    "--rollback/--no-rollback",
    default=None,
    help="Undo what the operation has done, or leave it. By default, it is undone only if "
    "it was started with --enable-rollback.",
)
@message_option
@yes_option
def cancel(name: str, rollback: bool | None, message: str | None, yes: bool, as_json: bool) -> None:
    """Stop the operation that is running on the stack NAME, and wait for its end.

    It works from any terminal. What was already done stays, unless it is rolled back, and
    `stackview retry` does the rest. It asks only if you give --rollback. Heat cannot roll back a
    cancelled create of its own stacks.

    It exits 1 if the operation had already completed, or if the rollback failed.
    """
    engine = open_engine()
    stack = engine.show(name)
    number = stack.latest.number
    if rollback and stack.latest.running and not yes:
        confirm(f"Stop the {stack.latest.action} of {stack.name}, and undo what it has done?")
        if engine.show(name).latest.number != number:
            raise Refused("that operation has ended, and another has begun; nothing was changed")
    seen = engine.events(name, last=1)
    message = engine.audit.checked_message(name, f"cancel: {message}" if message else "")
    engine.cancel(name, rollback=rollback)
    engine.audit.add_message(stack.id, message, number)
    events = engine.follow(stack.id, after=seen[-1].seq if seen else 0, operation=number)
    follow_events(engine, stack.id, events, EventPrinter(as_json, [stack.name, *stack.resources]))
    ended = next(entry for entry in engine.history(stack.id) if entry.number == number)
    if ended.failure is None and ended.status.endswith("_COMPLETE"):
        print_error(f"the {ended.action} had completed before it could be cancelled")
    elif ended.status == "ROLLBACK_FAILED":
        print_error(f"it was cancelled, but not rolled back; see {command_line('show', name)}")
    else:
        return
    click.get_current_context().exit(FAILED)
