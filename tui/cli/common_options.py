"""The options that every command takes, before or after its name."""

import os
import sys
from getpass import getpass
from typing import Any

import click

from .ascii_option import ascii_option
from .debugging import debug_option

LOCAL_ONLY = ("cloud", "demo")
# Below those, the commands that are for a real cloud.
_REAL_CLOUD_SUBCOMMANDS = ("import",)
_KEY = "stackview.cloud"


def _store_cloud(context: click.Context, _: click.Parameter, name: str | None) -> None:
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
    return command in LOCAL_ONLY and context.info_name not in _REAL_CLOUD_SUBCOMMANDS


def _store_option(context: click.Context, option: click.Parameter, value: object) -> None:
    if value == "":
        raise click.BadParameter("it is empty")
    if value:
        context.meta[f"stackview.{option.name}"] = value


def _engine_option(name: str, **details: Any) -> click.Option:
    """It is the engine's, so `engine_arguments` reads it and the command is not given it."""
    return click.Option([name], expose_value=False, callback=_store_option, **details)


def common_options(*, local_only: bool = False, brief: bool = False) -> list[click.Parameter]:
    """With `brief`, the rarer ones are left to the main help."""
    plain = ascii_option()
    plain.hidden = brief
    return [
        click.Option(
            ["--os-cloud"],
            metavar="NAME",
            expose_value=False,
            callback=_store_cloud,
            hidden=local_only,
            help="A cloud of clouds.yaml, `envvars` or `local`. The default is $OS_CLOUD.",
        ),
        _engine_option("--read-only", is_flag=True, help="Refuse all that would change something."),
        _engine_option(
            "--state",
            metavar="URL",
            hidden=brief,
            help="A team's postgresql:// state, or a folder.",
        ),
        _engine_option(
            "--temporal",
            metavar="ADDRESS",
            hidden=brief,
            help="Hand plans to workers, through the Temporal at HOST:PORT; or `none`.",
        ),
        plain,
        debug_option(hidden=brief),
    ]


def add_common_options(command: click.Command, *, local_only: bool) -> click.Command:
    if not any(parameter.name == "os_cloud" for parameter in command.params):
        command.params += common_options(local_only=local_only, brief=command.name != "worker")
        for inner in getattr(command, "commands", {}).values():
            add_common_options(
                inner, local_only=local_only and inner.name not in _REAL_CLOUD_SUBCOMMANDS
            )
    return command


def is_read_only(context: click.Context) -> bool:
    return "stackview.read_only" in context.meta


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
    given = {name: context.meta.get(f"stackview.{name}") for name in ("state", "temporal")}
    # Neither the shell's completion nor a worker has anybody to answer.
    unattended = context.resilient_parsing or context.info_name == "worker"
    given["ask_password"] = None if unattended else _ask_password
    return given | {"cloud": chosen_cloud(context), "read_only": is_read_only(context)}


def chosen_cloud(context: click.Context) -> str | None:
    if _is_local_only(context):
        return None
    return context.meta.get(_KEY) or os.environ.get("OS_CLOUD") or None
