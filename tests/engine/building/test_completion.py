"""Completion and explanations in text that does not parse. `¦` marks the cursor."""

import random

import pytest

from stackview.engine import Engine, Inputs

HEAD = """\
heat_template_version: 2021-04-16
parameters:
  size: {type: number}
  password:
    type: string
    hidden: true
    default: hunter2
conditions:
  big: {equals: [1, 1]}
resources:
  disk: {type: OS::Cinder::Volume, properties: {size: [
  web:
    type: OS::Nova::Server
"""
TAIL = "\n  net:\n    type: OS::Neutron::Net\n"
PROPERTIES = "    properties:\n      "
NETWORKS = PROPERTIES + "networks:\n      "
OUTPUT = "  x: {type: part.yaml}\noutputs:\n  o:\n    value: "
GROUP = """\
  all:
    type: OS::Heat::ResourceGroup
    properties:
      resource_def:
        """
JSON = """\
{"AWSTemplateFormatVersion": "2010-09-09",
"Resources": {
"Net": {"Type": "AWS::EC2::VPC"},
"Sub": {"Type": "AWS::EC2::Subnet", "Properties": {
"""


@pytest.fixture(scope="module")
def completer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("completion")
    (folder / "part.yaml").write_text(
        "heat_template_version: rocky\nparameters: {colour: {type: string}}\n"
        "outputs: {address: {value: 1}}"
    )
    with Engine(folder / "state", folder / "config") as engine:
        engine.editing.cloud_choices()
        yield engine.editing.completer(Inputs(folder / "main.yaml"))


def help_at(completer, text):
    lines = text.split("\n")
    row = next(number for number, line in enumerate(lines) if "¦" in line)
    column = lines[row].index("¦")
    lines[row] = lines[row].replace("¦", "")
    return completer.at(lines, row, column), lines[row]


def first_choice(completer, text):
    found, line = help_at(completer, text)
    return (line[: found.start] + found.completions[0].text + line[found.end :]).lstrip()


def labels(completer, text):
    return [one.label for one in help_at(completer, text)[0].completions]


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("  x:\n    type: OS::Nova::Ser¦", "type: OS::Nova::Server"),
        ("  x:\n    type: keyp¦", "type: OS::Nova::KeyPair"),
        ("  x:\n    type: 'OS::Nova::Key¦'  # c", "type: 'OS::Nova::KeyPair'  # c"),
        ("    prop¦", "properties:"),
        ("    depends_on: [disk, ¦", "depends_on: [disk, net"),
        ("    depends_on:\n    - n¦", "- net"),
        ("    condition: ¦", "condition: big"),
        (PROPERTIES + "¦", "flavor: "),
        (PROPERTIES + "flavor: a\n      fla¦", "flavor_update_policy: "),
        (PROPERTIES + "ima¦e: cirros", "image: cirros"),
        (PROPERTIES + "networks:\n      - port: a\n      - fix¦", "- fixed_ip: "),
        (PROPERTIES + "networks: [{port: a, sub¦}]", "networks: [{port: a, subnet: }]"),
        (PROPERTIES + "user_data_format: so¦", "user_data_format: SOFTWARE_CONFIG"),
        (PROPERTIES + "config_drive: t¦", "config_drive: true"),
        (PROPERTIES + "flavor: m1.sm¦", "flavor: m1.small"),
        (PROPERTIES + "image: {if: [big, cir¦", "image: {if: [big, cirros"),
        (PROPERTIES + "name: get_p¦", "name: {get_param: "),
        (PROPERTIES + "name: {get_a¦", "name: {get_attr: ["),
        (PROPERTIES + "name: {get_param: pa¦", "name: {get_param: password}"),
        (PROPERTIES + "name:\n        get_param: s¦", "get_param: size"),
        (NETWORKS + "- network: {get_resource: ¦}", "- network: {get_resource: net}"),
        (PROPERTIES + "name: {get_attr: [n¦", "name: {get_attr: [net, "),
        (PROPERTIES + "name: {get_attr: [net, mt¦", "name: {get_attr: [net, mtu]}"),
        (GROUP + "type: Cinder::Vol¦", "type: OS::Cinder::Volume"),
        (GROUP + "properties:\n          si¦\n        type: OS::Cinder::Volume", "size: "),
        ("  x:\n    type: part.yaml\n" + PROPERTIES + "c¦", "colour: "),
        (OUTPUT + "{get_attr: [x, ad¦]}", "value: {get_attr: [x, address]}"),
    ],
)  # fmt: skip
def test_the_first_choice(completer, typed, completed):
    assert first_choice(completer, HEAD + typed + TAIL) == completed


def test_json_and_a_byte_order_mark(completer):
    assert first_choice(completer, JSON + '"Cid¦') == '"CidrBlock": '
    assert first_choice(completer, JSON + '"VpcId": {"Ref": "N¦"}') == '"VpcId": {"Ref": "Net"}'
    assert labels(completer, "\ufeffresources:\n  a:\n    ty¦") == ["type"]


def test_functions_follow_the_version(completer):
    text = HEAD + PROPERTIES + "name: {¦"
    new, old = (labels(completer, text.replace("2021-04-16", v)) for v in ("rocky", "2013-05-23"))
    assert "make_url" in new and "Fn::Join" not in new
    assert "Fn::Join" in old and "make_url" not in old
    in_condition = labels(completer, HEAD.replace("{equals: [1, 1]}", "{¦"))
    assert "equals" in in_condition and "get_resource" not in in_condition


@pytest.mark.parametrize(
    "typed",
    ["¦", "# fla¦", "user_data: |\n        fla¦", "name: ¦", "name: re¦", "image: cirros¦"],
)  # fmt: skip
def test_nothing_is_offered_unasked(completer, typed):
    assert not help_at(completer, HEAD + PROPERTIES + typed + TAIL)[0].is_timely


def test_the_property_at_the_cursor_is_explained(completer):
    def explained(typed):
        found = help_at(completer, HEAD + typed + TAIL)[0]
        return f"{found.subject}: {found.explanation}"

    assert explained(PROPERTIES + "¦flavor: a").startswith("flavor: The server's size")
    assert explained(PROPERTIES + "networks:\n      - port: {get_param: a¦}").startswith("port: An")
    assert explained(PROPERTIES + "user_data: |\n        a¦").startswith("user_data: A script")
    assert explained("  x:\n    type: OS::Neutron::Ne¦t").startswith("OS::Neutron::Net: A")


def test_no_text_raises_or_shows_a_secret(completer):
    chance, text = random.Random(1), HEAD + PROPERTIES + "name: {get_param: [a, b]}" + TAIL + GROUP
    for _ in range(400):
        letters = [*text]
        for _ in range(3):
            letters.insert(chance.randrange(len(letters)), chance.choice("{}[],:-'\"#|&\n\t "))
        letters.insert(chance.randrange(len(letters)), "¦")
        found, line = help_at(completer, "".join(letters))
        assert 0 <= found.start <= found.end <= len(line)
        assert "hunter2" not in repr(found)
