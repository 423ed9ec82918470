"""`stackview output`: prints a stack's outputs in a form that a script can use."""

import json
import sys
from typing import Any

import click

from stackview.engine import NotFound, Refused, Stack, did_you_mean, join_names

from ..wording import clean, phase
from .options import open_engine, reveal_option
from .output import is_terminal, print_json, print_line, print_result, table, warn, write

_MASK = "******"


@click.command()
@click.argument("name")
@click.argument("key", required=False)
@reveal_option
def output(name: str, key: str | None, reveal: bool, as_json: bool) -> None:
    """Print the bare value of the output KEY of the stack NAME, or list all of its outputs.

    Text is printed as it is, and any other value as JSON. It prints nothing and exits 2 if the
    output does not exist, has no value, or is a secret and you did not give --reveal.

    \b
    address=$(stackview output shop address)
    password=$(stackview output shop password --reveal)
    """
    stack = open_engine().show(name, reveal=reveal)
    if phase(stack.status) in ("running", "failed"):
        warn([f"{stack.address} is {stack.status}, so its outputs may be out of date"])
    secret = [k for k, value in stack.outputs.items() if not reveal and _MASK in json.dumps(value)]
    if key is None:
        _print_all(stack, secret, as_json)
        return
    if key in stack.output_errors:
        raise Refused(f"the output '{key}' has no value: {stack.output_errors[key]}")
    if key not in stack.outputs:
        hint = did_you_mean(key, [*stack.outputs, *stack.output_errors])
        raise NotFound(f"stack '{name}' has no output '{key}'{hint}")
    if key in secret:
        raise Refused(f"the output '{key}' holds a secret; --reveal prints it")
    if as_json:
        print_json(stack.outputs[key])
    elif stack.outputs[key] is None:
        raise Refused(f"the output '{key}' has no value; --json prints it as null")
    else:
        text = _bare(stack.outputs[key])
        write(
            (clean(text, lines=True) if is_terminal(sys.stdout) else text).removesuffix("\n") + "\n"
        )


def _bare(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _print_all(stack: Stack, secret: list[str], as_json: bool) -> None:
    """Print the outputs that have a value. A secret is left out, so no mask is taken for one."""
    left_out = {*secret, *stack.output_errors}
    values = {key: value for key, value in stack.outputs.items() if key not in left_out}
    print_result(as_json, values, table((key, _bare(value)) for key, value in values.items()))
    warn(f"the output {key} has no value: {why}" for key, why in stack.output_errors.items())
    if not (stack.outputs or stack.output_errors or as_json):
        print_line(f"{stack.address} has no outputs.", err=True)
    if secret:
        warn([f"secrets are left out without --reveal: {join_names(secret)}"])
