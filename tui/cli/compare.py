"""`stackview diff`: compares two stacks or two revisions."""

from collections.abc import Iterator
from dataclasses import asdict

import click

from stackview.engine import Diff, StackComparison

from ..difference_wording import DIFFERENCE_GLYPHS, describe_file_difference
from ..wording import clean
from .diffs import diff_lines, line_diff
from .options import open_engine, reveal_option
from .output import Line, Styled, print_result, wrap_lines

_STYLES = {"added": "green", "removed": "red", "changed": "yellow"}
_DIFFERENT = 3


@click.command()
@click.argument("name", metavar="A")
@click.argument("other", metavar="B")
@reveal_option
@click.option("--detailed-exitcode", is_flag=True, help="Exit 3 if they differ.")
def diff(name: str, other: str, reveal: bool, detailed_exitcode: bool, as_json: bool) -> None:
    """Compare two stacks or revisions: their templates, files, parameters and resources.

    A and B are each a stack's name, or NAME@N for operation N of `stackview history`. Resources are
    compared as their templates declare them. To compare a stack with the cloud, use `stackview
    check`.

    Secrets are masked. A script or an environment may hold some, so without --reveal it is only
    said to differ.

    \b
    stackview diff staging production
    stackview diff shop@3 shop
    """
    found = open_engine().audit.compare(name, other, reveal=reveal)
    print_result(as_json, {"differs": found.differs, **asdict(found)}, _comparison_lines(found))
    if detailed_exitcode and found.differs:
        click.get_current_context().exit(_DIFFERENT)


def _comparison_lines(found: StackComparison) -> Iterator[Line]:
    yield [Styled(f"- {found.before}", "bold red"), "  ", Styled(f"+ {found.after}", "bold green")]
    if found.parameters:
        yield from ("", Styled("Parameters", "bold"))
        yield from diff_lines(found.parameters, "  ", "differs", "may differ")
    if found.resources:
        yield from ("", Styled("Resources", "bold"))
    for one in found.resources:
        name = Styled(
            f"  {DIFFERENCE_GLYPHS[one.difference]} {one.resource}", _STYLES[one.difference]
        )
        yield [name, Styled(f"  {one.type}", "dim")]
        yield from diff_lines(one.diff, "      ", "differs", "may differ")
    if found.template:
        yield from _file_lines(found.template.property.title(), found.template)
    for file in found.files:
        yield from _file_lines(file.property, file)
    if not found.differs:
        yield from ("", "No differences were found.")
    for note in found.notes:
        yield from ("", *wrap_lines(note, style="yellow"))


def _file_lines(title: str, file: Diff) -> Iterator[Line]:
    yield from ("", Styled(title, "bold"))
    if words := describe_file_difference(file):
        yield from wrap_lines(words, "  ", "yellow")
    else:
        old, new = (
            clean(text or "", lines=True).splitlines() for text in (file.before, file.after)
        )
        yield from (["  ", line] for line in line_diff(old, new))
