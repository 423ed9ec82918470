"""What docs/python.md promises."""

import ast
import re
from pathlib import Path

from bench import group, hot, probe

import stackview.engine
from stackview.engine import Engine, Operation

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
RELEASED = """
    AllowedValues Busy Cause Change Consequence Custom Diff Engine Event Existing Failure Fit Graph
    Inputs InvalidInput Length ManifestInputs NoFit NotFound Observation Operation Pattern Plan
    Problem Property Range Refused Resource ResourceDetail ResourceError ResourceType Revision
    Schema Secret Stack StackSummary StackviewError StalePlan Step Unknown Validation
"""


def test_no_released_name_has_gone():
    assert set(RELEASED.split()) <= set(stackview.engine.__all__)
    assert all(getattr(stackview.engine, name) for name in stackview.engine.__all__)
    methods = set(re.findall(r"`([a-z_]+)`", PAGE.partition("| Templates")[2]))
    assert len(methods) > 30
    assert methods - {*dir(Engine), *dir(Operation)} == {"status", "failure"}


def test_the_example_runs(bench, monkeypatch, capsys):
    template = hot(
        {"web": group({"get_param": "workers"}, probe())},
        parameters={"workers": {"type": "number"}},
        outputs={"size": {"value": {"get_param": "workers"}}},
    )
    monkeypatch.chdir(bench.write("shop.yaml", template).parent)
    exec(PAGE.split("```")[1].removeprefix("python"))
    assert capsys.readouterr().out.endswith("shop CREATE_COMPLETE\n{'size': 3}\n")


def test_type_checkers_see_the_names_that_are_imported_lazily():
    source = ast.parse(Path(stackview.engine.__file__).read_text())
    imports = [node for node in ast.walk(source) if isinstance(node, ast.ImportFrom) and node.level]
    declared = {name.asname: node.module for node in imports for name in node.names}
    assert declared == stackview.engine._MODULE_OF
