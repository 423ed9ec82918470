"""The stackview command. A command's module is imported only when that command runs."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from .common_options import (
    COMPLETION_VARIABLE,
    add_common_options,
    common_options,
    engine_arguments,
    has_flag,
)
from .debug_log import log_to_file

# By purpose: the command's name, its `module:function`, and its line in the help.
COMMANDS = {
    "Try it": [("demo", ":demo", "Open the screen on a throw-away cloud with samples.")],
    "Before a change": [
        ("validate", "templates:validate", "Check a template or a manifest for errors."),
        ("graph", "templates:graph", "Show how the resources depend on each other."),
        ("types", "types:types", "List and describe the resource types."),
        ("add", "add:add", "Add a resource to a template, wired to the rest."),
        ("preview", "apply:preview", "Show what would change, and whether it fits."),
    ],
    "Change a stack": [
        ("apply", "apply:apply", "Create or update a stack, or apply a saved plan."),
        ("create", "apply:create", "Create a stack."),
        ("update", "apply:update", "Update a stack."),
        ("delete", "lifecycle:delete", "Delete a stack and its resources."),
        ("suspend", "lifecycle:suspend", "Suspend a stack's resources."),
        ("resume", "lifecycle:resume", "Resume a suspended stack."),
        ("import", "importing:import_objects", "Bring objects that no stack owns into a stack."),
        ("adopt", "apply:adopt", "Take over an abandoned stack and its objects."),
        ("abandon", "records:abandon", "End a stack, and leave its objects in the cloud."),
    ],
    "Look at stacks": [
        ("list", "listings:list_stacks", "List the stacks."),
        ("show", "show:show", "Show a stack, or one of its resources."),
        ("output", "stack_outputs:output", "Print an output's bare value, for a script."),
        ("events", "listings:events", "Print or follow a stack's events."),
        ("history", "listings:history", "List a stack's operations."),
        ("diff", "compare:diff", "Compare two stacks, or two revisions."),
        ("logs", "logs:logs", "Print or follow a server's console log."),
        ("template", "listings:template", "Print a stack's template."),
        ("check", "check:check", "Find drift between stacks and the cloud."),
        ("find", "project:find", "Find an address, id or name in the whole project."),
        ("used-by", "project:used_by", "Show who uses a stack, or the graph between stacks."),
    ],
    "Steer and repair": [
        ("cancel", "lifecycle:cancel", "Stop the running operation."),
        ("retry", "lifecycle:retry", "Finish a failed or interrupted operation."),
        ("replace", "lifecycle:replace", "Destroy a resource's object, and make a new one."),
        ("signal", "signals:signal", "Send a signal to a resource."),
        ("hook", "signals:hook", "List and clear the hooks that pause resources."),
        ("protect", "records:protect", "Refuse plans that would destroy a resource."),
        ("unprotect", "records:unprotect", "Lift a resource's protection."),
        ("move", "records:move", "Record that a resource was renamed."),
        ("forget", "records:forget", "Stop tracking a resource, and leave its object."),
        ("mark-unhealthy", "records:mark_unhealthy", "Have the next update replace a resource."),
    ],
    "Capacity": [("capacity", "capacity:capacity", "See what is allocated, and what still fits.")],
    "The local cloud": [("cloud", "cloud:cloud", "Set up, list or change the local cloud.")],
    "Set-up and teams": [
        ("state", "state:state", "Back up, restore or copy the state."),
        ("listen", "daemons:listen", "Receive the signals of alarms and guests."),
        ("worker", "daemons:worker", "Carry out a team's plans."),
        ("completion", "completion:completion", "Set up tab completion in your shell."),
    ],
}
_TARGETS = {name: target for rows in COMMANDS.values() for name, target, _ in rows}
# Heat's names for commands. They are accepted, but not listed.
_HEAT_NAMES = {"restart": "replace"}

_EXAMPLES = """\
stackview preview shop -t shop.yaml -P workers=3 --out shop.plan
stackview apply --plan shop.plan
stackview update shop --existing -P workers=5
stackview show shop
stackview capacity headroom m1.large"""


class _RootGroup(click.Group):
    """The top-level command. It imports subcommands lazily, and reports their errors."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if COMPLETION_VARIABLE in os.environ:
            from .completion import register_shells

            register_shells()
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_TARGETS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _TARGETS:
            return None
        module, _, function = _TARGETS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f".{module}", __name__), function)
        if ctx.resilient_parsing:
            from .completion import add_completion

            add_completion(command)
        return add_common_options(command)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from .completion import complete_command

        summaries = {name: summary for rows in COMMANDS.values() for name, _, summary in rows}
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [*complete_command(summaries, incomplete), *options]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        args = [_HEAT_NAMES.get(args[0], args[0]), *args[1:]]
        if args[0] not in _TARGETS and not ctx.resilient_parsing:
            if {".", "/"} & set(args[0]) or Path(args[0]).is_file():
                return "FILE", add_common_options(_open_file), args
            from stackview.engine import did_you_mean

            ctx.fail(f"there is no command {args[0]!r}{did_you_mean(args[0], _TARGETS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _TARGETS))
        for purpose, rows in COMMANDS.items():
            with formatter.section(purpose):
                formatter.write_dl([(name.ljust(width), summary) for name, _, summary in rows])
        with formatter.section("Examples"):
            for line in _EXAMPLES.splitlines():
                formatter.write(f"  {line}\n")

    def invoke(self, ctx: click.Context) -> Any:
        from .failures import report_errors

        # Most of what a command allocates lives until it exits, so garbage collection is wasted.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        with report_errors():
            return super().invoke(ctx)


@click.group(
    "stackview",
    cls=_RootGroup,
    invoke_without_command=True,
    params=common_options(),
    subcommand_metavar="[FILE | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="stackview-tui", message="stackview %(version)s")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Preview, apply and watch OpenStack Heat templates and spacectl manifests.

    Without a command, stackview opens its screen. With a FILE, it opens that template or manifest
    for editing, or that saved plan for review. Stacks are made on a simulated local cloud, unless
    you name a real one with --os-cloud.

    `stackview COMMAND --help` explains a command. The options below may also come after it, and so
    may --json, which prints output for scripts. In a command, NAME is a stack, and RESOURCE is a
    path such as web/2, or an id. A stack that the cloud's Heat owns is heat:NAME.
    """
    if ctx.invoked_subcommand is None:
        _open_screen(None)


@click.command("FILE")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
def _open_file(file: Path) -> None:
    """Open the screen with this template or manifest in Build, or with this saved plan."""
    _open_screen(file)


def _open_screen(file: Path | None) -> None:
    """Run the terminal UI, with `file` open in Build if one is given."""
    from stackview.engine import Engine, NotFound

    from ..paths import can_start_template

    if file and not (file.exists() or can_start_template(file)):
        raise NotFound(f"there is no file {file}")
    _require_terminal()
    from ..app import run

    context = click.get_current_context()
    arguments = engine_arguments(context)
    # The screen acts only on the cloud that its header names.
    arguments["cloud"] = arguments["cloud"] or "local"
    ask, opened = arguments["ask_password"], False
    # Once the screen has taken the terminal, nothing else may prompt on it.
    arguments["ask_password"] = lambda question: None if opened else ask(question)
    with Engine(**arguments) as engine:
        _ = engine.cloud_label  # It reads clouds.yaml, which may be refused or lack a password.
        opened = True
        log_to_file(context, engine.home)
        run(engine, file=file, ascii=has_flag(context, "ascii"))


@click.command()
def demo() -> None:
    """Open the screen on a throw-away local cloud with sample stacks.

    It needs no account, and touches neither your own stacks nor any real cloud. Press ? there to
    see the keys, and q to quit.
    """
    _require_terminal()
    from stackview.engine import Engine

    from ..demo import run

    context = click.get_current_context()
    log_to_file(context, Engine().home)
    run(has_flag(context, "read_only"), has_flag(context, "ascii"))


def _require_terminal() -> None:
    from stackview.engine import Refused

    from .output import is_terminal

    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        raise Refused("the screen needs a terminal; `stackview --help` lists the commands")
