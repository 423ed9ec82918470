"""Any sequence of edits leaves a file that parses, and its untouched lines as they were."""

import json
import os
import random
import re
from collections import Counter

import pytest
import yaml

from stackview.engine import Inputs, Refused

ROUNDS = int(os.environ.get("STACKVIEW_TEST_ROUNDS", "1"))
ODD = """\
# About 🙂
heat_template_version: '2018-08-31'
parameters:
     size: {type: number, default: 5}   # GB

resources:   # all of them
   net: {type: 'OS::Neutron::Net'}
   # The subnet
   sub:
       type: OS::Neutron::Subnet
       properties: {network: {get_resource: net},
          # Its range
          cidr: 10.9.0.0/24,
          dns_nameservers: [10.9.0.2, 10.9.0.3]
       }


   disk: &disk
      type: OS::Cinder::Volume  # trailing\x20\x20
      properties:
           size: {get_param: size}
           metadata: &labels
             tier: "db"
   spare:
      <<: *disk
   web:
      depends_on:
      - sub   # first
      # and then
      - disk
      type: OS::Nova::Server
      properties:
         image: cirros
         flavor:   m1.small   # small
         metadata: *labels
         key_name:
         networks:
         -   network: {get_resource: net}
             # on this one
             subnet:
                get_resource: sub
         - network: private
         user_data: |
            #!/bin/sh

            echo é
"""
TEXTS = {
    "odd": ODD,
    "marked": "\ufeff"
    + ODD.replace("\n", "\r\n")
    + "outputs:\r\n  o: {value: {get_attr: [web, name]}}",
    "json": json.dumps(yaml.safe_load(ODD), indent=4),
}
TYPED = [
    *("no", "010", "1e3", "null", "~", "2024-01-02", "a: b", "# c", "- d", "'", '"', "*e", "&f"),
    *(" g ", "h\ni\n", "\t", "é🙂\u2028\x85", "{j", "a, b]", "", "!k", "%", "<<", "=", "x" * 200),
]
TYPES = ["server", "volume_attachment", "subnet", "floating_ip", "pool_member", "random_string"]


def flattened(fields):
    for field in fields:
        yield field
        yield from flattened(field.children)


def random_edit(draft, names, blueprints, chance):
    """Return a random edit's name, the edit, and a path with the text that it must now hold."""
    name, other = chance.choice(names), chance.choice(names)
    new = chance.choice(["n", "yes", "1", "a b", "é:"]) + "x" * chance.randrange(4)
    fields = list(flattened(draft.form(name).fields))
    present = chance.choice([field for field in fields if field.is_set] or [None])
    texts = [f for f in fields if f.type == "string" and not f.rules]
    texts += [f for f in texts if f.is_set] * 9
    lists = [field for field in fields if field.grows_by == "item"]
    edits = {
        "add": lambda: draft.add(chance.choice(TYPES), row=chance.randrange(80)),
        "insert": lambda: draft.insert(chance.choice(blueprints)),
        "connect": lambda: draft.connect(name, other),
        "rename": lambda: draft.rename(name, new),
        "delete": lambda: draft.delete([name]),
        "group": lambda: draft.make_group(name, 2),
        "extract": lambda: draft.extract({name, other}, new, f"{chance.random()}.yaml"),
        "unset": present and (lambda: draft.unset(name, present.path)),
        "parameter": present and (lambda: draft.make_parameter(name, present.path)),
        "item": lists and (lambda: draft.add_item(name, chance.choice(lists).path)),
    }
    if texts and chance.random() < 0.3:
        path, text = chance.choice(texts).path, chance.choice(TYPED)
        return "set", draft.set_text(name, path, text), ((name, "properties", *path), text)
    what = chance.choice([what for what, edit in edits.items() if edit])
    return what, edits[what](), None


def touched_rows(node, old, new, first):
    """Yield the rows of the values that differ. `first` is the row of the value's key."""
    if old == new:
        return
    is_block = node.start_mark.line >= first and not getattr(node, "flow_style", True)
    if is_block and isinstance(old, dict) and isinstance(new, dict) and old.keys() & new:
        for key, child in node.value:
            if key.value == "<<":
                yield from [key.start_mark.line] * (old.get("type") != new.get("type"))
            else:
                after = new.get(key.value, ...)
                yield from touched_rows(child, old[key.value], after, key.start_mark.line)
    elif is_block and isinstance(old, list) and isinstance(new, list) and new:
        for child, item, after in zip(node.value, old, [*new, ...], strict=False):
            if item not in new or len(old) == len(new):
                after = after if len(old) == len(new) else ...
                yield from touched_rows(child, item, after, child.start_mark.line)
            elif old.count(item) > new.count(item):
                yield from touched_rows(child, item, ..., child.start_mark.line)
    else:
        yield from range(first, max(first, last_row(node)) + 1)


def last_row(node):
    """Return the row on which a value ends. An alias has the earlier rows of its anchor."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return node.end_mark.line - (node.end_mark.column == 0)
    return max(map(last_row, node.value[-1] if node.id == "mapping" else node.value[-1:]))


def check_lines(before, after, is_json):
    assert after.startswith("\ufeff") == before.startswith("\ufeff")
    assert "\r" not in before or not re.search("(?<!\r)\n", after)
    if is_json:
        json.loads(after)
        return
    old, new = (yaml.load(text.rstrip(), yaml.CSafeLoader) for text in (before, after))
    touched = {*touched_rows(yaml.compose(before, yaml.CSafeLoader), old, new, 0)}
    remaining = iter(re.split("\r?\n", after))
    for row, line in enumerate(re.split("\r?\n", before)):
        # Removing an entry also removes one of the blank lines around it.
        is_kept = row in touched or not line or line in remaining
        assert is_kept, f"{line!r} was lost:\n{before}\n-----\n{after}"


@pytest.mark.parametrize("style", TEXTS)
def test_random_edits_keep_every_other_line(bench, style):
    editing, file, done = bench.engine.editing, bench.folder / "t.yaml", Counter()
    for seed in range(5 * ROUNDS):
        chance, text = random.Random(f"{style} {seed}"), TEXTS[style]
        for _ in range(10):
            draft = editing.open(Inputs(file, text=text))
            if not (names := list(yaml.load(text, yaml.CSafeLoader)["resources"])):
                break
            try:
                what, edit, expected = random_edit(draft, names, editing.blueprints(), chance)
            except Refused:
                done["refused"] += 1
                continue
            editing.write_files(edit)
            check_lines(text, edit.text, style == "json")
            if expected:
                found = yaml.load(edit.text, yaml.CSafeLoader)["resources"]
                for key in expected[0]:
                    found = found[key]
                assert found == expected[1]
            new, start, end = edit.replacement()
            lines = text.split("\n")
            start, end = (sum(len(x) + 1 for x in lines[:row]) + n for row, n in (start, end))
            text = text[:start] + new + text[end:]
            assert text == edit.text
            done[what] += 1
    assert len(done) >= 10
    assert done["refused"] < done.total() / 3


def test_a_rename_changes_only_the_name(bench):
    draft = bench.engine.editing.open(Inputs(bench.folder / "t.yaml", text=TEXTS["marked"]))
    assert draft.rename("sub", "lan").text == re.sub(r"\bsub\b", "lan", TEXTS["marked"])


def test_a_list_keeps_its_comments_and_a_shared_value_is_not_changed(bench):
    draft = bench.engine.editing.open(Inputs(bench.folder / "t.yaml", text=ODD))
    assert "- lan   # first\n      # and then\n      - disk\n" in draft.extract(["sub"], "lan").text
    with pytest.raises(Refused, match="shared through a YAML anchor"):
        draft.set("disk", ("metadata", "tier"), "web")
