"""The pages of docs/reference, and the examples in the commands' help."""

import re
import runpy
from pathlib import Path

import click
import pytest
from test_manual import parse, stackview_commands

from stackview.tui.actions import load_all_actions
from stackview.tui.cli import main

ROOT = Path(__file__).parents[1]
GENERATOR = runpy.run_path(str(ROOT / "scripts/make_reference.py"))


def page(name):
    return (ROOT / "docs/reference" / name).read_text("utf-8")


@pytest.fixture(scope="module")
def commands():
    context = click.Context(main)
    top = ((main.get_command(context, word), word) for word in main.list_commands(context))
    return dict(leaf for pair in top for leaf in GENERATOR["leaf_commands"](*pair))


@pytest.mark.parametrize("name", GENERATOR["PAGES"])
def test_a_generated_page_is_current(name):
    assert page(name) == GENERATOR["PAGES"][name](), "run `make reference`"


def test_every_command_flag_and_action_is_listed(commands):
    listed = page("commands.md")
    assert [name for name in commands if not re.search(rf"\*\*`{name}[ `]", listed)] == []
    options = [p for c in (main, *commands.values()) for p in c.params if p.opts[0][0] == "-"]
    flags = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
    described = re.findall(r"^ *- `(-[\w/-]+)[^`]*`: \w", listed, re.MULTILINE)
    assert flags == {flag for names in described for flag in names.split("/")}
    assert set(load_all_actions()) <= set(re.findall(r"\w+\.\w+", page("keys.md")))


def test_the_examples_in_the_help_parse(commands):
    examples = [words for c in commands.values() for words in stackview_commands(c.help)]
    examples = [words for words in examples if words]
    assert len(examples) > len(commands)
    for words in examples:
        parse(words)
