"""What Build does to a file's bytes and to a template's text."""

import json
import os

import pytest
import yaml
from bench import hot, probe

from stackview.engine import Inputs, ManifestInputs, Refused
from stackview.tui.highlighting import highlight_spans
from stackview.tui.samples import sample
from stackview.tui.screens.build import files

HEAD = "heat_template_version: 2021-04-16\n"
NONE = "{type: OS::Heat::None}"
CFN = {"AWSTemplateFormatVersion": "2010-09-09"}
TEXTS = {
    "no section": HEAD + "description: |\n  text\n  # of the description\n",
    "no last line end": HEAD + f"resources:\n  a: {NONE}",
    "empty": HEAD + "resources:  # to come\n\n# Then\noutputs: {}\n",
    "empty at the end": HEAD + "resources:",
    "empty map": HEAD + "resources: {}  # none\n",
    "null": HEAD + "resources: null\n",
    "four spaces": HEAD + f"resources:\n    volume: {NONE}\n\n# Then\noutputs: {{}}\n",
    "a script last": HEAD + "resources:\n  a:\n    type: OS::Heat::Value\n    properties:\n"
    "      value: |\n        echo\n        # its end\n\n  # A comment\n",
    "markers": f"---\n{HEAD}resources:\n  a: &a {NONE}\n  b: *a\n...\n",
    "a name in use": HEAD + "parameters:\n  volume: {type: string, default: a}\nresources:\n",
    "flow": HEAD + f"resources: {{a: {NONE}}}\n",
    "json": json.dumps(hot({"a": probe()}), indent=4),
    "json with tabs": json.dumps(hot({"a": probe()}), indent="\t"),
    "json on one line": json.dumps(hot({"a": probe(value="é")}), ensure_ascii=False),
    "empty json": json.dumps(CFN | {"Resources": {}}, indent=2),
    "json with no section": json.dumps(CFN, indent=2),
    "cfn": yaml.safe_dump(CFN | {"Resources": {"A": {"Type": "OS::Heat::None"}}}),
}


def inserted(bench, text, type_name, row=0):
    edit = bench.engine.editing.open(Inputs("t.yaml", text=text)).add(type_name, row=row)
    (new, *ends), lines = edit.replacement(), text.split("\n")
    start, end = (sum(len(line) + 1 for line in lines[:r]) + c for r, c in ends)
    return edit.name, text[:start] + new + text[end:]


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_a_new_resource_changes_nothing_else(bench, text):
    for row in range(text.count("\n") + 1):
        name, after = inserted(bench, text, "OS::Cinder::Volume", row)
        load = json.loads if text.startswith("{") else yaml.safe_load
        old, new = load(text), load(after)
        section = "Resources" if "AWS" in text else "resources"
        added = new[section].pop(name)
        assert {key.lower(): value for key, value in added.items()} == {
            "type": "OS::Cinder::Volume",
            "properties": {"size": 10},
        }
        assert new == old | {section: old.get(section) or {}}
        assert after.count("#") == text.count("#")
        assert bench.engine.validate(Inputs("t.yaml", text=after)).errors == []


def test_every_type_that_can_be_created_has_a_description_and_an_example(bench):
    for row in bench.engine.types():
        if row.creatable and row.status != "hidden":
            detail = bench.engine.describe_type(row.name)
            assert detail.description, row.name
            assert {p.name for p in detail.properties if p.required} <= detail.example.keys()


@pytest.mark.parametrize("text", ["- a", HEAD + "resources: [a]", HEAD + "resources: {"])
def test_nothing_is_added_to_what_is_no_template(bench, text):
    with pytest.raises(Refused):
        inserted(bench, text, "OS::Heat::None")


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")],
)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: é\nb: 2", "a: é\nnew:\nb: 2"),
        ("a: é\rb: 2\r", "a: é\rnew:\rb: 2\r"),
        ("a: é\nb: 2\r\nc: 3\r\n", "a: é\nnew:\r\nb: 2\r\nc: 3\r\n"),
    ],
)
def test_a_file_keeps_its_encoding_mark_and_line_ends(tmp_path, encoding, mark, before, after):
    path = tmp_path / "a.yaml"
    path.write_bytes((mark + before).encode(encoding))
    file = files.read(path)
    files.write(file, file.text.replace("b:", "new:\nb:"), path)
    assert path.read_bytes() == (mark + after).encode(encoding)


def test_a_save_that_fails_leaves_the_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.yaml"
    path.write_text("old")
    file = files.read(path)
    with pytest.raises(Refused, match="No such file or directory"):
        files.write(file, "new", tmp_path / "missing" / "a.yaml")
    path.chmod(0o444)
    with pytest.raises(Refused, match="read-only"):
        files.write(file, "new", path)
    path.chmod(0o644)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refused, match="No space left"):
        files.write(file, "new", path)
    assert [(one.name, one.read_text()) for one in tmp_path.iterdir()] == [("a.yaml", "old")]


def test_a_copy_of_a_private_file_is_private(tmp_path):
    path = tmp_path / "a.yaml"
    path.write_text("old")
    path.chmod(0o600)
    files.write(files.read(path), "new", tmp_path / "b.yaml")
    assert (tmp_path / "b.yaml").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_refused_without_waiting_for_it(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Refused, match="a pipe"):
        files.read(tmp_path / "pipe")


def test_a_samples_parts_are_not_copied_above_its_new_folder(bench):
    folder = bench.folder / "outer" / "mine"
    folder.mkdir(parents=True)
    file = files.read(sample("manifests/tour.yaml"))
    files.write_sample(file, file.text, folder / "t.yaml")
    assert list(folder.parent.iterdir()) == [folder]
    plan = bench.engine.preview("t", ManifestInputs(folder / "t.yaml"))
    assert "server/server" in [change.resource for change in plan.changes]


def test_parameters_without_a_value_hide_neither_the_graph_nor_an_error(bench):
    parameters = {
        "cidr": {"type": "string"},
        "stage": {"type": "string", "constraints": [{"allowed_values": ["prod", "qa"]}]},
    }
    subnet = {"cidr": {"get_param": "cidr"}, "network": {"get_resource": "net"}, "nmae": "a"}
    resources = {
        "net": {
            "type": "OS::Neutron::Net",
            "condition": {"equals": [{"get_param": "stage"}, "prod"]},
        },
        "subnet": {"type": "OS::Neutron::Subnet", "properties": subnet},
    }
    sketch = bench.engine.sketch(bench.inputs(hot(resources, parameters=parameters)))
    assert {name: part.requires for name, part in sketch.parts.items()} == {
        "net": (),
        "subnet": ("net",),
    }
    assert [error.path for error in sketch.errors] == ["resources.subnet.properties.nmae"]
    assert [warning.path for warning in sketch.warnings] == ["parameters.stage"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  size: 10  # big", {"size": "accent", "10": "warn", "# big": "muted"}),
        ("  a: {get_param: b}", {"a": "accent", "get_param": "needs"}),
        ("  url: http://a/#b it's", {"url": "accent"}),
        ('  "Type": "a: b # c",', {'"Type"': "accent", '"a: b # c"': "ok"}),
        ("  - type: OS::Nova::Server", {"type": "accent", "OS::Nova::Server": "needed"}),
        ("  run: |\n    if a:\n      # b: 1", {"      # b: 1": "ok"}),
        ("  - run: |\n      a\n    id: b", {"id": "accent"}),
    ],
)
def test_colours(text, expected):
    lines = text.split("\n")
    assert {
        lines[-1][a:b]: role for role, a, b in highlight_spans(lines, len(lines) - 1)
    } == expected


HIDDEN = (
    "heat_template_version: 2021-04-16\nparameters:\n  password: {type: string, hidden: true%s}\n"
)


@pytest.mark.parametrize(
    ("plain", "secret"),
    [
        (HIDDEN % "", HIDDEN % ", default: Hunter2"),
        ("var:\n  pwd: ${{ env.DB }}\n", "var:\n  pwd: Hunter2\n"),
        ("parameters: {}\n", "parameters: {db_password: Hunter2}\n"),
    ],
)
def test_a_file_that_gets_a_secret_becomes_private(tmp_path, plain, secret):
    path, new = tmp_path / "a.yaml", tmp_path / "new.yaml"
    path.write_text("")
    path.chmod(0o644)
    for text, mode in ((plain, 0o644), ("broken: [", 0o644), (secret, 0o600)):
        files.write(files.read(path), text, path)
        assert path.stat().st_mode & 0o777 == mode
    files.write(files.TextFile(new, ""), secret, new)
    assert new.stat().st_mode & 0o777 == 0o600


def test_every_hard_link_gets_the_new_text(tmp_path):
    path, other = tmp_path / "a.yaml", tmp_path / "b.yaml"
    path.write_text("a: a long line\n")
    other.hardlink_to(path)
    files.write(files.read(path), "a: 2\n", path)
    assert other.read_text() == "a: 2\n" and len([*tmp_path.glob(".stackview*")]) == 0
