"""Input past a limit is refused with a message that names it. benchmarks/limits.py times that."""

import pytest
from bench import attr, hot, resource
from click.testing import CliRunner
from oversized import CASES, each, value

from stackview.engine.model import limits
from stackview.tui.cli import main


@pytest.fixture
def lowered(monkeypatch):
    """Lower the limits, so that the costly cases reach the same checks sooner."""
    for name, limit in {
        "DOCUMENT_COLLECTIONS": 20_000,
        "TOTAL_RESOURCES": 3_000,
        "RESULT_VALUES": 200_000,
        "STACK_VALUES": 200_000,
        "STACK_CHARACTERS": 2**25,
        "MANIFEST_CHARACTERS": 2**25,
        "WORKBOOK_UNPACKED_BYTES": 2**22,
        "REPLACE_SEARCHES": 1_000_000,
        "HOST_CANDIDATES": 100,
        "PATTERN_SECONDS": 0.05,
        "EXPRESSION_SECONDS": 0.1,
        "TABLE_CELLS": 20_000,
        "TABLE_PLACES": 40_000,
    }.items():
        monkeypatch.setattr(limits, name, limit)


@pytest.mark.parametrize("name", CASES)
def test_the_refusal_names_the_limit(bench, name, monkeypatch, request):
    case = CASES[name]
    monkeypatch.chdir(bench.folder)
    monkeypatch.setenv("COLUMNS", "500")
    if case.costly:
        request.getfixturevalue("lowered")
    case.write(bench.folder)
    for command in case.commands[:1] if case.costly else case.commands:
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == case.status, (command, result.output)
        assert case.words in result.output, command
    assert case.status == 1 or bench.engine.stacks() == []


def test_a_large_value_may_be_shared_by_many(bench):
    readers = each(100, lambda _: value(attr("hosts", "value")))
    plan = bench.preview(hot({"hosts": value([f"host-{n}" for n in range(1000)]), **readers}))
    assert len(plan.changes) == 101


def test_a_resource_whose_condition_is_false_does_not_count(bench, lowered):
    bench.write("inner.yaml", hot(each(60, lambda _: resource("Heat::None", _condition=False))))
    assert bench.engine.validate(
        bench.inputs(hot(each(60, lambda _: resource("inner.yaml"))))
    ).valid


def test_a_chain_deeper_than_the_interpreter_recurses(bench):
    links = each(1_100, lambda n: value(attr(f"r{n - 1}", "value") if n else {"get_param": "p"}))
    last = {"last": {"value": attr("r1099", "value")}}
    template = hot(
        dict(reversed(links.items())), parameters={"p": {"type": "string"}}, outputs=last
    )
    assert bench.apply(template, {"p": "one"}).outputs == {"last": "one"}
    assert len(bench.engine.graph("s").edges) == 1_099
    assert bench.apply(template, {"p": "two"}).outputs == {"last": "two"}
    assert bench.delete().status == "DELETE_COMPLETE"
