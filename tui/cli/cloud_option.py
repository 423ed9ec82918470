"""--os-cloud and --read-only, which every command takes, before or after its name."""

import os

import click

LOCAL_ONLY = ("cloud", "demo")
# Below those, the commands that are for a real cloud.
_EXCEPT = ("import",)
_KEY = "stackview.cloud"


def _remember(context: click.Context, _: click.Parameter, name: str | None) -> None:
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
    return command in LOCAL_ONLY and context.info_name not in _EXCEPT


def cloud_option(*, hidden: bool = False) -> click.Option:
    return click.Option(
        ["--os-cloud"],
        metavar="NAME",
        expose_value=False,
        callback=_remember,
        hidden=hidden,
        help="A cloud of clouds.yaml, `envvars` or `local`. The default is $OS_CLOUD.",
    )


def read_only_option() -> click.Option:
    return click.Option(
        ["--read-only"],
        is_flag=True,
        expose_value=False,
        callback=lambda context, _, given: given and context.meta.update(read_only=True),
        help="Refuse all that would change something.",
    )


def is_read_only(context: click.Context) -> bool:
    return bool(context.meta.get("read_only"))


def with_cloud_option(command: click.Command, *, local_only: bool) -> click.Command:
    if not any(parameter.name == "os_cloud" for parameter in command.params):
        command.params += [cloud_option(hidden=local_only), read_only_option()]
        for inner in getattr(command, "commands", {}).values():
            with_cloud_option(inner, local_only=local_only and inner.name not in _EXCEPT)
    return command


def chosen_cloud(context: click.Context) -> str | None:
    if _is_local_only(context):
        return None
    return context.meta.get(_KEY) or os.environ.get("OS_CLOUD") or None
