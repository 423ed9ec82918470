"""`stackview signal` and `hook`: the commands that send a message to one resource."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from stackview.engine import Engine, Problem, Refused

from .operations import apply_options, confirm_and_apply
from .options import FILE, ignored_yes_option, message_option, open_engine
from .output import ignore_closed_output, print_result, titled_table, warn
from .progress import EventPrinter

_ANSWER_SECONDS = 5
_MAX_BYTES = 1024 * 1024


def _send_and_wait(
    engine: Engine,
    name: str,
    resource: str,
    send: Callable[[], None],
    as_json: bool,
    message: str | None,
    answer: str = "",
) -> None:
    """Call `send`, wait for the resource to respond, and print its new events.

    The response is an event whose status starts with `answer`. Warn if none comes in time, and
    raise Refused if the resource rejects a signal.
    """
    path, seen = engine.describe(name, resource).resource.path, engine.events(name, last=1)
    note = engine.audit.checked_message(name, f"{path}: {message}" if message else "")
    send()
    engine.audit.add_message(name, note)
    ignore_closed_output()
    # A running operation gets the message a moment later, perhaps in another process.
    deadline = time.monotonic() + _ANSWER_SECONDS
    while time.monotonic() < deadline:
        events = engine.events(name, after=seen[-1].seq if seen else 0)
        own = [event for event in events if event.resource == path]
        if first := next((event for event in own if event.status.startswith(answer)), None):
            if first.status == "SIGNAL_FAILED":
                raise Refused(f"{path} did not accept the signal: {first.reason}")
            EventPrinter(as_json).print(own)
            return
        time.sleep(0.05)
    warn([f"it was sent, but {path} has not answered yet"])


def _read_signal_data(text: str | None, file: Path | None) -> Any:
    if text is not None and file:
        raise click.UsageError("give --data or --data-file, not both")
    if text is None and not file:
        return None
    from stackview.engine import parse_json, read_bytes

    warnings: list[Problem] = []
    content = read_bytes(file, _MAX_BYTES) if file else text or ""
    data = parse_json(content, str(file or "--data"), warnings)
    warn(warnings)
    return data


@click.command()
@click.argument("name")
@click.argument("resource")
@click.option("--data", metavar="JSON", help="The data that the signal carries.")
@click.option(
    "--data-file",
    type=FILE,
    metavar="FILE",
    help="Read that data from a file. It may have up to 1 MiB.",
)
@apply_options
def signal(name: str, resource: str, data: str | None, data_file: Path | None, **how: Any) -> None:
    """Send a signal to RESOURCE, a path or an id, in the stack NAME.

    Use it to end the wait of a wait condition's handle or of a deployment, in a guest's place. It
    needs no listener.

    A signal to a scaling policy resizes its group, so it shows a plan and asks first. The group's
    cooldown and bounds still hold. The options from --enable-rollback to --detach are only for that
    plan.

    \b
    stackview signal shop handle --data '{"data": "up"}'
    stackview signal shop scale_up
    """
    engine, payload = open_engine(), _read_signal_data(data, data_file)
    about_hook = isinstance(payload, dict) and "unset_hook" in payload
    if not about_hook and (plan := engine.preview_signal(name, resource)):
        confirm_and_apply(engine, plan, **how)
    elif how["dry_run"]:
        raise click.UsageError("only a signal to a scaling policy has a plan for --dry-run to show")
    else:
        send = partial(engine.signal, name, resource, payload)
        _send_and_wait(
            engine,
            name,
            resource,
            send,
            how["as_json"],
            how["message"],
            "" if about_hook else "SIGNAL_",
        )


@click.group()
def hook() -> None:
    """List and clear the hooks at which resources are paused.

    An environment sets hooks, such as pre-update, in its resource_registry. The operation's timeout
    keeps running while a resource is paused.
    """


@hook.command("list")
@click.argument("name")
def list_hooks(name: str, as_json: bool) -> None:
    """List the resources that are paused at a hook.

    `stackview hook clear NAME RESOURCE` lets one go on.
    """
    resources = open_engine().show(name).resources
    paused = [(path, item.hook) for path, item in resources.items() if item.hook]
    lines = titled_table(("RESOURCE", "PAUSED AT"), paused) if paused else ["Nothing is paused."]
    print_result(as_json, [{"resource": path, "hook": at} for path, at in paused], lines)


@hook.command()
@click.argument("name")
@click.argument("resource")
@click.argument("at", metavar="[HOOK]", required=False)
@message_option
@ignored_yes_option
def clear(name: str, resource: str, at: str | None, message: str | None, as_json: bool) -> None:
    """Let a paused resource go on.

    With HOOK, such as pre-update, it is released only if it is paused at that hook.

    \b
    stackview hook clear shop db
    """
    engine = open_engine()
    _send_and_wait(
        engine, name, resource, lambda: engine.clear_hook(name, resource, at), as_json, message
    )
