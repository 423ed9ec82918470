"""Asks for consent before a change. Questions go to standard error, so that JSON stays clean."""

import sys

import click

from stackview.engine import Refused

from ..wording import clean
from .common_options import has_flag
from .output import is_terminal, write


def confirm(question: str = "Go ahead?") -> None:
    """Ask a yes-or-no question, and raise Refused unless the answer is yes."""
    if _read_answer(f"{question} [y/N] ").lower() not in ("y", "yes"):
        raise Refused("nothing was changed")


def confirm_by_name(warning: str, stack: str) -> None:
    """Ask for the stack's name, and raise Refused unless it is typed."""
    if _read_answer(f"{warning} Type the stack's name, {stack}, to go ahead: ") != stack:
        raise Refused("that is not the stack's name; nothing was changed")


def _read_answer(prompt: str) -> str:
    if has_flag(click.get_current_context(), "read_only"):
        raise Refused("it is refused: stackview was started with --read-only")
    if not is_terminal(sys.stdin):
        raise Refused("there is no terminal to ask on; give --yes to go ahead")
    try:
        write(clean(prompt), err=True)
        line = sys.stdin.readline()
    except (KeyboardInterrupt, UnicodeDecodeError):
        line = ""
    if not line.endswith("\n"):
        write("\n", err=True)
        raise Refused("nothing was changed")
    return line.strip()
