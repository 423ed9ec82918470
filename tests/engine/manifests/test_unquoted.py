"""Unquoted values that YAML would change are refused."""

from unittest.mock import patch

import pytest
from bench import hot

from stackview.engine import InvalidInput, ManifestInputs

ECHO = "tasks:\n  - {id: a, uses: '@modules/shell', spec: {run: 'echo ${{ var.v }}'}}\n"
READINGS = {
    "1.10": "1.1",
    "01234567": "342391",
    "22:22": "1342",
    "NO": "False",
    "on": "True",
    "0x1F": "31",
    "1_000": "1000",
    "+49": "49",
}
PLACES = {
    "var": ("m.yaml", "var:\n  v: VALUE\n" + ECHO),
    "nested": ("m.yaml", "var:\n  v: {a: [x, VALUE]}\n" + ECHO),
    "env": ("m.yaml", "env:\n  V: VALUE\nvar: {v: x}\n" + ECHO),
    "task": ("m.yaml", "tasks:\n- var: {v: VALUE}\n  uses: '@modules/date'\n"),
    "loop": ("m.yaml", "tasks:\n- loop: [VALUE]\n  uses: '@modules/date'\n"),
    "spec": ("m.yaml", "tasks:\n- spec: {data: {a: VALUE}}\n  uses: '@modules/print'\n"),
    "file": ("vars.yaml", "var:\n  v: VALUE\n"),
    "import": ("other.yaml", "var:\n  v: VALUE\n"),
}


def inputs(m, text, **more):
    return ManifestInputs(m.bench.write("m.yaml", text), **more)


def refusal(m, given):
    with pytest.raises(InvalidInput) as error:
        m.engine.preview("m", given)
    assert m.engine.validate(given).errors == list(error.value.problems)
    (problem,) = error.value.problems
    return problem


@pytest.mark.parametrize("place", PLACES)
def test_a_misread_value_is_refused_with_both_readings(m, place):
    name, text = PLACES[place]
    m.bench.write("m.yaml", "import: [other.yaml]\n" * (place == "import") + ECHO)
    for written, read in READINGS.items():
        m.bench.write(name, text.replace("VALUE", written))
        problem = refusal(m, ManifestInputs("m.yaml", variable_files=[name] * (place == "file")))
        assert (problem.file, problem.line) == (str(m.folder / name), 2)
        assert all(word in problem.message for word in (f"'{written}'", f"'{read}'", "quote"))


@pytest.mark.parametrize(
    "variables", ["{v: x, pin: 01234567}", "{v: x, n: 01234567, w: {password: '${{ var.n }}'}}"]
)
def test_a_secret_is_not_spelled_out(m, variables):
    text = f"var: {variables}\n" + ECHO.replace("var.v", "var.w | default(0)")
    message = refusal(m, inputs(m, text)).message
    assert "quote it" in message and "1234567" not in message and "342391" not in message


def test_plain_and_quoted_values_and_switches_stay(m):
    text = "var: {v: [true, False, 5, -3, 1.5, null, '1.10', 2024-01-02]}\n" + ECHO
    text += "  - {uses: '@modules/shell', debug: yes, spec: {run: 'true', timeout: 9.50}}\n"
    plan = m.engine.preview("m", inputs(m, text))
    m.bench.complete(plan)
    assert not plan.warnings
    assert m.logged_lines("a") == ["[True, False, 5, -3, 1.5, None, '1.10', '2024-01-02']"]


def test_a_value_that_is_overridden_does_not_count(m):
    given = inputs(m, "var: {v: 1.10}\n" + ECHO, variables={"v": "1.10"})
    m.bench.complete(m.engine.preview("m", given))
    assert m.logged_lines("a") == ["1.10"]


def test_a_manifest_that_holds_such_a_value_keeps_it_with_a_warning(m):
    given = inputs(m, "var: {v: 1.10}\n" + ECHO)
    with patch("stackview.engine.manifests.preview._unquoted_problems", lambda *_: ([], [])):
        m.bench.complete(m.engine.preview("m", given))
    for plan in (m.engine.preview_revision("m", 1), m.engine.preview("m", given)):
        assert "'1.10'" in plan.warnings[0].message
    m.bench.complete(plan)
    assert m.logged_lines("a") == ["1.1"]
    assert "'1.20'" in refusal(m, inputs(m, "var: {v: 1.20}\n" + ECHO)).message


def test_a_key_is_refused_too(m):
    message = refusal(m, inputs(m, "var: {v: {NO: Norway, 5: five}}\n" + ECHO)).message
    assert "'NO'" in message and "'false'" in message


def test_validate_and_the_form_show_no_value_that_only_a_template_hides(m):
    m.bench.write("t.yaml", hot(parameters={"code": {"type": "string", "hidden": True}}))
    spec = "{name: s, template: t.yaml, parameters: {code: '${{ var.v }}'}}"
    given = inputs(m, f"var: {{v: 01234567}}\ntasks: [{{uses: '@modules/stack', spec: {spec}}}]")
    for found in (m.engine.validate(given), m.engine.sketch(given)):
        (problem,) = found.errors
        assert "read as a number" in problem.message and "1234567" not in problem.message
    (field,) = m.engine.form(given).fields
    assert field.hidden and field.value is None
