"""A section that is indented under another is an error, and not an empty stack."""

from textwrap import indent

import pytest
from bench import actions, hot, resource

from stackview.engine import Inputs, InvalidInput
from stackview.engine.language import indented_sections

VERSION = "heat_template_version: 2021-04-16\n"
NET = "net:\n  type: OS::Neutron::Net\n"
RESOURCES = "resources:\n" + indent(NET, "  ")
CFN = "HeatTemplateFormatVersion: '2012-12-12'\n"
CFN_RESOURCES = "Resources:\n  Net:\n    Type: OS::Neutron::Net\n"


def under(host, block, spaces=2):
    return host + indent(block, " " * spaces)


MISTAKES = [
    (under("description:\n", RESOURCES), 3, "section 'resources'", "description"),
    (under("description: |\n  A shop.\n\n", RESOURCES), 5, "section 'resources'", "description"),
    (under("description: >\n  A shop.\n", RESOURCES), 4, "section 'resources'", "description"),
    (under("description: >\n  A shop.\n", RESOURCES, 4), 4, "section 'resources'", "description"),
    (under("description:\n", NET), 3, "resource 'net'", "description"),
    (under("description: >\n  A shop.\n", NET), 4, "resource 'net'", "description"),
    ("description: |\n  net: {type: OS::Neutron::Net}\n", 3, "resource 'net'", "description"),
    (under("resources:\ndescription:\n", NET), 4, "resource 'net'", "description"),
    (under(RESOURCES + "description:\n", RESOURCES), 7, "resource 'net'", "description"),
    (
        under("parameters:\n  p: {type: string}\n", RESOURCES),
        4,
        "section 'resources'",
        "parameters",
    ),
    (
        under(
            "parameters:\n  p:\n    type: string\n    description: |\n      Its name.\n",
            RESOURCES,
            6,
        ),
        7,
        "section 'resources'",
        "description",
    ),
    (under("outputs:\n  o:\n    value: 1\n", RESOURCES, 4), 5, "section 'resources'", "o"),
    (RESOURCES + "  outputs:\n    o: {value: 1}\n", 5, "section 'outputs'", "resources"),
    (
        RESOURCES + "description: |\n  outputs:\n    o: {value: 1}\n",
        6,
        "section 'outputs'",
        "description",
    ),
    (
        "description: |\n  parameters:\n    p: {type: string}\n",
        3,
        "section 'parameters'",
        "description",
    ),
    ("description:\n  conditions:\n    c: {not: true}\n", 3, "section 'conditions'", "description"),
    (under(CFN + "Description: |\n", CFN_RESOURCES), 3, "section 'Resources'", "Description"),
    (under(CFN + "Mappings:\n", CFN_RESOURCES), 3, "section 'Resources'", "Mappings"),
]


@pytest.mark.parametrize(("text", "line", "what", "host"), MISTAKES)
def test_the_error_has_the_file_the_line_and_the_cause(bench, text, line, what, host):
    inputs = bench.inputs(text if text.startswith(CFN) else VERSION + text)
    (error,) = bench.engine.validate(inputs).errors
    assert (error.file, error.line) == (str(inputs.template), line)
    assert f"the {what} is indented under '{host}'" in error.message
    with pytest.raises(InvalidInput, match="is indented under"):
        bench.engine.preview("s", inputs)


@pytest.mark.parametrize(
    "text",
    [
        "description:\n  emptied\n",
        "description: |\n  Its resources:\n    - a network\n  outputs:\n    ip: its own\n",
        under("description: |\n  Use it so:\n", RESOURCES) + RESOURCES,
        under("description: |\n  Use it so:\n", RESOURCES) + "resources: {}\n",
        "outputs:\n  resources:\n    value: {type: OS::Neutron::Net}\n",
        "parameters:\n  resources: {type: json, default: {net: {type: OS::Neutron::Net}}}\n",
        "outputs:\n  template:\n    value:\n" + indent(RESOURCES, " " * 6),
    ],
)
def test_examples_and_data_are_no_mistake(bench, text):
    assert bench.engine.validate(bench.inputs(VERSION + text)).errors == []


def test_it_is_found_in_a_nested_template_before_an_update_empties_that(bench):
    bench.write("inner.yaml", VERSION + RESOURCES)
    bench.apply(template := hot({"site": resource("inner.yaml")}))
    bench.write("inner.yaml", VERSION + under("description: |\n", RESOURCES))
    with pytest.raises(InvalidInput, match=r"inner\.yaml:3"):
        bench.preview(template)


def test_a_stack_that_was_made_with_the_mistake_keeps_working(bench, monkeypatch):
    text = VERSION + under("description: |\n", RESOURCES)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(indented_sections, "check_indentation", lambda *_: [])
        bench.apply(text)
    assert actions(bench.preview(text)) == {}
    assert "the stack was made with this mistake" in bench.engine.warnings[-1].message
    bench.complete(bench.engine.preview("s", Inputs(existing=True)))
    with pytest.raises(InvalidInput, match="is indented under"):
        bench.preview(text.replace("net:", "other:"))
    assert actions(bench.preview(VERSION + RESOURCES)) == {"net": "create"}
    bench.delete()
