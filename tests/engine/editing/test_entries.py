"""Adding resources to a template's text leaves the rest of it as it was."""

import json

import pytest
import yaml
from bench import hot, probe

from stackview.engine import Refused
from stackview.engine.editing.template_text import TemplateText

HEAD = "heat_template_version: 2021-04-16\n"
NONE = "{type: OS::Heat::None}"
SCRIPT = "  z:\n    type: OS::Heat::Value\n    properties:\n      value: |{}\n        echo\n"
TEXTS = [
    HEAD,
    HEAD + "description: |\n  text\n",
    HEAD + "resources:   # é 🙂\n\n# Then\noutputs: {}",
    HEAD + f"description: 'a\u2028b 🙂'\nresources:\n      a: &a {NONE}  \n      b: *a\n...\n",
    HEAD + f"resources:\n  <<: {{m: {NONE}}}\n  &k a: {NONE}\n",
    HEAD + f"resources: {{\n  a: {NONE},  # one\n}}\n",
    HEAD + "resources:\n" + SCRIPT.format(""),
    HEAD + f"resources:\n  a: {NONE}\n\n  # Last\n" + SCRIPT.format("+") + "\n\noutputs: {}\n",
    " " + HEAD + f" resources:\n  a: {NONE}",
    json.dumps(hot({"a": probe()}), indent=4),
]
ADDED = {
    "yes": {"type": "OS::Heat::Value", "properties": {"value": ["1.10", "a\nb: #", "\x85", ""]}},
    "two": {"type": "OS::Heat::Value", "properties": {"value": {"get_resource": "yes"}}},
}


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_only_the_new_lines_differ(mark, end):
    for plain in TEXTS:
        text = mark + plain.replace("\n", end)
        edit = TemplateText(text).add_resources(ADDED)
        after = edit.apply(text)
        old, new = (yaml.safe_load(each.rstrip()) for each in (text, after))
        assert new == old | {"resources": (old.get("resources") or {}) | ADDED}
        assert {*edit.text.replace(end, "")}.isdisjoint("\r\n")
        left = iter(after.split(end))
        kept = [line for line in text.split(end) if "{" not in line and "}" not in line]
        assert all(line in left for line in kept), after


@pytest.mark.parametrize(
    "text",
    [
        HEAD + f"resources: &all\n  a: {NONE}\ndescription: *all\n",
        HEAD + f"description: &all\n  a: {NONE}\nresources: *all\n",
        HEAD + f"resources:\n  two: {NONE}\n",
        HEAD + "---\n" + HEAD,
    ],
)
def test_an_edit_that_would_change_another_value_is_refused(text):
    with pytest.raises(Refused):
        TemplateText(text).add_resources(ADDED)
