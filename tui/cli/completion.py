"""Shell completion: Click's own, extended with the names of stacks and files."""

import json
import re
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from itertools import pairwise

import click
from click.shell_completion import (
    BashComplete,
    CompletionItem,
    add_completion_class,
    get_completion_class,
)

from .common_options import COMPLETION_VARIABLE, engine_arguments

# The NAME of these commands is not that of an existing stack.
_NO_STACK_COMPLETION = ("create", "adopt", "types", "capacity", "cloud")
# Bash would put any other character on the command line unquoted, and a first `-` makes a flag.
_PLAIN = re.compile(r"(\w+:)?\w[\w.-]*")
# How long a press of Tab may wait for the cloud.
HEAT_SECONDS = 3.0


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str, as_json: bool) -> None:
    """Print the script that completes commands, options and the names of stacks.

    With --os-cloud or OS_CLOUD, the stacks of that cloud's Heat are completed too. That waits for
    up to 3 seconds, and never asks for a password. Bash must be 4.4 or later.

    \b
    In ~/.bashrc:                 eval "$(stackview completion bash)"
    In ~/.zshrc, after compinit:  eval "$(stackview completion zsh)"
    For fish, run once:
    stackview completion fish > ~/.config/fish/completions/stackview.fish
    """
    kind = get_completion_class(shell)
    assert kind
    root = click.get_current_context().find_root().command
    script = kind(root, {}, "stackview", COMPLETION_VARIABLE).source()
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
    """Return the names that start with `typed`: of stackview's stacks, and then of Heat's.

    A stack of Heat's has its prefix if that was typed, or if one of stackview's has the same name.
    """
    from stackview.engine import Engine

    own: list[str] = []
    of_heat: list[str] = []
    # Print no error or warning into a half-typed line. The command itself will report it.
    with (
        redirect_stdout(StringIO()),
        redirect_stderr(StringIO()),
        suppress(Exception),
        Engine(**engine_arguments(context)) as engine,
    ):
        own = engine.stack_names()
        of_heat = engine.heat_stack_names(HEAT_SECONDS)
    names = list(own)
    for prefixed in of_heat:
        bare = prefixed.partition(":")[2]
        names.append(prefixed if ":" in typed or bare in own else bare)
    return [n for n in names if n.startswith(typed) and _PLAIN.fullmatch(n)]


class _BashComplete(BashComplete):
    """Click's completion for bash, which also copes with words such as heat:shop and --os-cloud=a.

    Bash splits a word at each `:` and `=`, and lets a completion replace only its last part.
    """

    _already_typed = ""

    def get_completion_args(self) -> tuple[list[str], str]:
        earlier, typed = super().get_completion_args()
        words: list[str] = []
        for before, part in pairwise(["", *earlier, typed]):
            if words and {before, part} & {":", "="}:
                words[-1] += part
            else:
                words.append(part)
        self._already_typed = words[-1].removesuffix("" if typed == ":" else typed)
        return words[:-1], words[-1]

    def format_completion(self, item: CompletionItem) -> str:
        return f"{item.type},{item.value.removeprefix(self._already_typed)}"


def register_shells() -> None:
    """Put stackview's completion for bash in the place of Click's."""
    add_completion_class(_BashComplete)
