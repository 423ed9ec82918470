"""The options that every command takes, before or after its name."""

import os
import sys
from getpass import getpass
from typing import Any

import click

from .debug_log import debug_option

# The shell sets this when it asks for completions.
COMPLETION_VARIABLE = "_STACKVIEW_COMPLETE"
_LOCAL_ONLY = ("cloud", "demo")
# Their subcommands that do work on a real cloud.
_REAL_CLOUD = ("import",)
_OPEN_THE_SCREEN = ("demo", "FILE")
_DAEMONS = ("worker", "listen")
_KEY = "stackview.cloud"


def _store_cloud(context: click.Context, _: click.Parameter, name: str | None) -> None:
    """Remember --os-cloud. Refuse two different values, or one for a local-only command."""
    if name is not None and context.meta.setdefault(_KEY, name) != name:
        raise click.BadParameter(f"it is given as '{context.meta[_KEY]}' and as '{name}'")
    if name == "":
        raise click.BadParameter("it is empty; the local cloud is 'local'")
    is_last = not isinstance(context.command, click.Group)
    if is_last and _is_local_only(context) and context.meta.get(_KEY, "local") != "local":
        command = context.command_path.partition(" ")[2]
        raise click.UsageError(f"`{command}` is for the local cloud, and takes no --os-cloud")


def _is_local_only(context: click.Context) -> bool:
    command = context.find_root().invoked_subcommand
    return command in _LOCAL_ONLY and context.info_name not in _REAL_CLOUD


def _store_option(context: click.Context, option: click.Parameter, value: object) -> None:
    if value == "":
        raise click.BadParameter("it is empty")
    if value:
        context.meta[f"stackview.{option.name}"] = value


def _global_option(name: str, **details: Any) -> click.Option:
    """Return an option whose value is kept in the context's `meta`, not passed to the command."""
    return click.Option([name], expose_value=False, callback=_store_option, **details)


def common_options(*, local_only: bool = False, brief: bool = False) -> list[click.Parameter]:
    """Return the options that every command takes.

    `local_only` hides --os-cloud from the help, and `brief` hides the rarer options.
    """
    return [
        click.Option(
            ["--os-cloud"],
            metavar="NAME",
            expose_value=False,
            callback=_store_cloud,
            hidden=local_only,
            help="Use this cloud of clouds.yaml, `envvars` for an openrc file, or `local`. The "
            "default is $OS_CLOUD, or else the stack's own cloud.",
        ),
        _global_option(
            "--read-only",
            is_flag=True,
            help="Refuse every change to a stack or a cloud. Previews still work.",
        ),
        _global_option(
            "--state",
            metavar="URL",
            hidden=brief,
            help="Use the state at this postgresql:// URL, or in this folder.",
        ),
        _global_option(
            "--temporal",
            metavar="ADDRESS",
            hidden=brief,
            help="Give plans to workers, through the Temporal at HOST:PORT. With `none`, this "
            "process does the work.",
        ),
        _global_option(
            "--ascii",
            is_flag=True,
            hidden=brief,
            help="Draw lines, bars and states with ASCII alone.",
        ),
        debug_option(hidden=brief),
    ]


def add_common_options(command: click.Command, local_only: bool = False) -> click.Command:
    """Add the common options to a command and its subcommands, unless it has them already.

    Each command that prints a result also gets --json, as its argument `as_json`.
    """
    local_only = (local_only or command.name in _LOCAL_ONLY) and command.name not in _REAL_CLOUD
    if not any(parameter.name == "os_cloud" for parameter in command.params):
        if not (isinstance(command, click.Group) or command.name in _OPEN_THE_SCREEN):
            click.option("--json", "as_json", is_flag=True, help="Print JSON for scripts.")(command)
        command.params += common_options(local_only=local_only, brief=command.name not in _DAEMONS)
        for inner in getattr(command, "commands", {}).values():
            # Click would cut a long first sentence short in the list of subcommands.
            inner.short_help = inner.get_short_help_str(limit=200)
            add_common_options(inner, local_only)
    return command


def has_flag(context: click.Context, name: str) -> bool:
    """Return whether a common flag, such as `read_only`, was given before or after the command."""
    return f"stackview.{name}" in context.meta


def _ask_password(question: str) -> str | None:
    from ..wording import clean
    from .output import is_terminal

    if not is_terminal(sys.stdin):
        return None
    try:
        return getpass(f"{clean(question)}: ")
    except (EOFError, UnicodeDecodeError):
        return None


def engine_arguments(context: click.Context) -> dict[str, Any]:
    """Return the keyword arguments for `Engine` that the common options give."""
    given = {name: context.meta.get(f"stackview.{name}") for name in ("state", "temporal")}
    # Shell completion, workers and the listener have no user to ask for a password.
    unattended = context.resilient_parsing or context.info_name in _DAEMONS
    given["ask_password"] = None if unattended else _ask_password
    return given | {"cloud": chosen_cloud(context), "read_only": has_flag(context, "read_only")}


def chosen_cloud(context: click.Context) -> str | None:
    """Return the cloud named by --os-cloud or $OS_CLOUD, or None if none applies."""
    if _is_local_only(context):
        return None
    if context.info_name == "listen":
        # A variable left in the shell must not keep the other clouds' groups from scaling.
        return context.meta.get(_KEY)
    return context.meta.get(_KEY) or os.environ.get("OS_CLOUD") or None
