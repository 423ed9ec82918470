"""The commands that act on a stack without a template: delete, suspend, retry, check and so on."""

from typing import Any

import click

from stackview.engine import Refused

from .failures import FAILED
from .operations import apply_options, confirm_and_apply, delete_options, run_options
from .options import Decorator, message_option, open_engine, yes_option
from .output import command_line, print_error
from .progress import EventPrinter, follow_events
from .prompts import confirm


def _plan_command(verb: str, summary: str, options: Decorator = run_options) -> click.Command:
    """Return a command that confirms and applies the plan from `Engine.preview_<verb>`."""

    @click.command(verb, help=summary)
    @click.argument("name")
    @options
    def command(name: str, **how: Any) -> None:
        engine = open_engine()
        confirm_and_apply(engine, getattr(engine, f"preview_{verb}")(name), **how)

    return command


delete = _plan_command(
    "delete", "Delete the stack NAME and its resources. Its history is kept.", delete_options
)
suspend = _plan_command("suspend", "Suspend the resources of the stack NAME.")
resume = _plan_command("resume", "Resume the suspended stack NAME.")
retry = _plan_command(
    "retry",
    "Do what is left of an operation that failed or was interrupted. No files are needed.",
    apply_options,
)


@click.command()
@click.argument("name")
@click.argument("resource")
@apply_options
def replace(name: str, resource: str, **how: Any) -> None:
    """Destroy a resource's object, and make a new one in its place.

    This is not a reboot: the id changes, and the data on a server's own disk or on a volume is
    lost. The resources of the same template that need it are replaced too. The plan shows all of
    that before it asks. RESOURCE is a path, such as web/2, or an id.

    Heat calls this `restart`, and that name works too.
    """
    engine = open_engine()
    confirm_and_apply(engine, engine.preview_restart(name, resource), **how)


@click.command()
@click.argument("name")
@click.option(
    "--rollback/--no-rollback",
    default=None,
    help="Undo what it has done, or not. By default, as it would after a failure.",
)
@message_option
@yes_option
def cancel(name: str, rollback: bool | None, message: str | None, yes: bool, as_json: bool) -> None:
    """Stop the operation that is running on the stack NAME, and follow it to its end."""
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
