"""Shell completion: Click's own, extended with the names of stacks and files."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

import click
from click.shell_completion import CompletionItem, get_completion_class

from .common_options import engine_arguments

# The NAME of these commands is not that of an existing stack.
_NO_STACK_COMPLETION = ("create", "adopt", "types", "capacity", "cloud")
# Bash would put any other character on the command line unquoted.
_PLAIN = re.compile(r"[\w.-]+")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str, as_json: bool) -> None:
    """Print the script that completes commands, options and the names of stacks.

    \b
    bash  in ~/.bashrc:  eval "$(stackview completion bash)"
    zsh   in ~/.zshrc, after compinit:  eval "$(stackview completion zsh)"
    fish  stackview completion fish > ~/.config/fish/completions/stackview.fish
    """
    kind = get_completion_class(shell)
    assert kind
    root = click.get_current_context().find_root().command
    script = kind(root, {}, "stackview", "_STACKVIEW_COMPLETE").source()
    click.echo(json.dumps({"script": script}) if as_json else script)


def complete_command(summaries: Mapping[str, str], typed: str) -> list[CompletionItem]:
    """Return the commands that start with `typed`, or else let the shell complete a file name."""
    found = [CompletionItem(n, help=line) for n, line in summaries.items() if n.startswith(typed)]
    return found if found or typed.startswith("-") else [CompletionItem(typed, type="file")]


def add_completion(command: click.Command, *, of_stacks: bool = True) -> click.Command:
    """Add completion to a command and its subcommands: stack names for `name`, files for FILE.

    With `of_stacks` false, stack names are not completed.
    """
    of_stacks = of_stacks and command.name not in _NO_STACK_COMPLETION
    for parameter in command.params:
        if of_stacks and parameter.name in ("name", "other"):
            parameter._custom_shell_complete = _complete_stack_names
        elif parameter.metavar == "FILE":
            parameter._custom_shell_complete = _complete_files
        elif parameter.metavar == "FOLDER":
            parameter._custom_shell_complete = _complete_folders
    for inner in getattr(command, "commands", {}).values():
        add_completion(inner, of_stacks=of_stacks)
    return command


def _complete_files(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def _complete_folders(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="dir")]


def _complete_stack_names(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from stackview.engine import Engine

    # Print no error into a half-typed line. The command itself will report it.
    with suppress(Exception), Engine(**engine_arguments(context)) as engine:
        names = engine.stack_names()
        return [name for name in names if name.startswith(typed) and _PLAIN.fullmatch(name)]
    return []
