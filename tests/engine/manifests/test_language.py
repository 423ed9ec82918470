"""The manifest language: expressions, conditions, loops, imports and their errors."""

import pytest
from manifest_support import CASES, append_line, shell, task

from stackview.engine import InvalidInput, ManifestInputs

VAR = {
    "n": 3,
    "word": "pine",
    "list": [1, 2],
    "map": {"items": "own", "a-b": 1},
    "deep": "${{ var.deeper }}!",
    "deeper": "${{ var.word }}",
    "alias": "${{ var.map }}",
    "unused": "${{ var.nothing }}",
    "cycle": "${{ var.cycle }}",
}


def rendered(m, text, **given):
    """Return `text` as a preview renders it with the variables in VAR and those `given`."""
    plan = m.preview(task("print", {"data": text}), var=VAR, given=given)
    return plan.changes[0].diff[0].after


def refusal(m, *tasks, **sections):
    """Preview a manifest that must be refused, and return the first problem."""
    with pytest.raises(InvalidInput) as caught:
        m.preview(*tasks, **sections)
    return caught.value.problems[0]


@pytest.mark.parametrize("case", [c for c in CASES if "needs" not in c], ids=lambda c: c["name"])
def test_recorded_case(m, case, monkeypatch):
    m.check_case(case, monkeypatch)


def test_expressions(m):
    expected = {
        "${{ var.n }}": 3,
        "${{ var.list | to_data }}": [1, 2],
        "${{ var.list }} ${{ none }} ${{ true }}": "[1, 2] None True",
        "${{ var.deep }}": "pine!",
        "${{ var.map.items }} ${{ var.alias.a-b }} ${{ var.n-1 }}": "own 1 2",
        "${{ var.list.0 }}${{ var.list[-1] }}${{ var['word'][:2] }}${{ var.word[0] }}": "12pip",
        "${{ var.word.upper() }} ${{ var.map.keys() | list | len }}": "PINE 2",
        "${{ var.no.such | default('x') }} ${{ var.no is defined }}": "x False",
        "{% for item in var.list %}${{ item * 2 }},{% endfor %}": "2,4,",
        "{% if var.n > 2 %}${{ var.n }}{% endif %}": "3",
        "{% set x %}<${{ var.n }}>{% endset %}${{ x ~ x }}": "<3><3>",
        "{% filter upper %}a ${{ var.word }}{% endfilter %}": "A PINE",
        "{% macro hi(x) %}hi ${{ x }}{% endmacro %}${{ hi(var.n) }}": "hi 3",
        "${#a[@]} {%s} ${{ '${{' }}{# gone #}": "${#a[@]} {%s} ${{",
        "${{ var.list | map('string') | join('+') }} ${{ {'a': 1} | tojson }}": '1+2 {"a": 1}',
        "${{ '%s-%02d' % (var.word, 7) }} ${{ '{}'.format(var.n) }}": "pine-07 3",
    }
    assert dict(zip(expected, rendered(m, list(expected)), strict=True)) == expected
    assert rendered(m, {"${{ var.word }}": 1}) == {"pine": 1}


def test_the_command_line_wins_and_is_only_data(m):
    assert rendered(m, "${{ var.deep }}", word="${{ var.n }}") == "${{ var.n }}!"
    file = m.bench.write("vars.yaml", {"var": {"a": "file", "b": "file"}})
    inputs = m.inputs(
        append_line("${{ var.a }} ${{ var.b }} $X $Y"), var={"a": 1}, env={"X": "1", "Y": "y"}
    )
    m.bench.complete(
        m.engine.preview("m", ManifestInputs(inputs.file, {"b": "v"}, {"X": "e"}, [file]))
    )
    assert m.out == "file v e y\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("${{ var.wrod }}", "var.wrod is not defined; did you mean 'word'?"),
        ("${{ [var.absent] }}", "var.absent is not defined"),
        ("${{ tasks.later.output }}", "tasks.later is not defined"),
        ("${{ item }}", "only a task with a `loop`"),
        ("${{ var.cycle }}", "refers to itself"),
        ("${{ self.spec.data }}", "refers to itself"),
        ("${{ var.n + }}", "not a valid expression"),
        ("${{ var.n | nofilter }}", "nofilter"),
        ("${{ 1 / 0 }}", "division by zero"),
        ("${{ var.word.__class__ }}", "not defined"),
        ("${{ ''.__class__.__mro__ }}", "unsafe"),
        ("${{ var.list.append(1) }}", "unsafe"),
        ("{% include 'x' %}", "not supported"),
        ("${{ 'a' * 10**9 }}", "limit"),
        ("${{ 9 ** (9 ** 9) }}", "limit"),
        ("${{ 'a' | center(10**10) }}", "limit"),
        ("${{ '%999999999s' % 'a' }}", "limit"),
        ("${{ '{:999999999}'.format(1) }}", "limit"),
        ("${{ ('a' * 10**6).replace('a', 'b' * 10**6) }}", "limit"),
        (
            "{% set n = namespace(s='ab') %}{% for _ in range(99) %}"
            "{% set n.s = n.s ~ n.s %}{% endfor %}",
            "limit",
        ),
        (
            "{% set r = range(99999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}",
            "seconds",
        ),
    ],
)
def test_a_bad_expression_is_refused_before_anything_runs(m, text, message, monkeypatch):
    monkeypatch.setattr("stackview.engine.model.limits.EXPRESSION_SECONDS", 0.2)
    problem = refusal(
        m,
        append_line("first"),
        task("print", {"data": text}),
        append_line("x", id="later"),
        var=VAR,
    )
    assert message in problem.message
    assert problem.file.endswith("m.yaml") and problem.line


def test_conditions(m):
    given = {"ten": "10", "nine": "9", "no": "false", "tier": "gold"}
    expected = {
        "${{ var.ten }} > 9 and ${{ var.ten }} > ${{ var.nine }}": True,
        "${{ var.no }}": False,
        "not ${{ var.no }}": True,
        "${{ var.no }} == False": True,
        "'${{ var.tier }}-x' == \"gold-x\"": True,
        "${{ var.tier }} in ['tin', 'gold'] and 1 < ${{ var.nine }} < 5": False,
        "${{ var.tier }} not in ('tin',) and len('${{ var.tier }}') == 4": True,
        "'${{ var.tier }}'.startswith('go')": True,
        "${{ var.nine }} + 1 == 10 and ${{ var.ten }} % 2 == 0": True,
        "var.tier != 'gold'": False,
        "true": True,
    }
    plan = m.preview(*(append_line("x", when=condition) for condition in expected), given=given)
    assert [change.action == "run" for change in plan.changes] == list(expected.values())
    for condition, message in {
        "${{ var.tier }}": "neither true nor false",
        "${{ var.tier }} == gold": "'gold' is undefined",
        "${{ var.tier }} = 'gold'": "not a valid",
        "${{ var.tier }} > 1": "cannot be evaluated",
    }.items():
        assert message in refusal(m, append_line("x", when=condition), given=given).message


def test_loops_keep_empty_items_and_skip_by_item(m):
    m.apply(
        shell("printf '<${{ item }}>'", id="a-1", loop=[0, "", "x"], when="${{ item != 'x' }}"),
        shell("true", id="none", loop=[]),
        append_line(
            "${{ tasks.a-1 | map(attribute='output.result') | join }} ${{ tasks.none | len }}"
        ),
    )
    assert m.out == "<0><> 0\n"
    assert m.statuses()["a-1/2"] == "SKIP_COMPLETE"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (task("shel"), "did you mean 'shell'"),
        (task("export-s3"), "'export-s3' is not supported"),
        (task("shell"), "'run' is required"),
        (task("https://example.invalid/task.py"), "never downloaded"),
        (task("excel", {"action": "read", "file_path": "x"}), "one of load, print, append"),
        (task("resource", {"resource_type": "a.B", "data": {"x": 1}}), "'matches' is needed"),
        (task("resource", {"resource_type": "a.B", "matches": ["x"]}), "'data' lacks"),
        (task("resource", {"resource_type": "a.B", "verb": {"exec": "x"}}), "no verb 'exec'"),
        (shell("true", loop="text"), "must come to a list"),
        (shell("true", loop="${{ range(10001) }}"), "limit of 10,000"),
        ({"name": "nothing"}, "needs 'uses' or 'sub_tasks'"),
        ("text", "must be a map"),
    ],
)
def test_a_bad_task_is_refused(m, entry, message):
    assert message in refusal(m, entry).message


def test_imports_are_relative_and_cannot_form_a_cycle(m):
    m.bench.write("parts/a.yaml", {"import": ["b.yaml", "b.yaml"]})
    m.bench.write(
        "parts/b.yaml", {"tasks": [{"uses": "@module/shell", "spec": {"run": "echo b >> out.txt"}}]}
    )
    m.apply(**{"import": ["parts/a.yaml"]})
    assert m.out == "b\nb\n"
    m.bench.write("parts/b.yaml", {"import": ["../m.yaml"]})
    assert "imports itself" in refusal(m, **{"import": ["parts/a.yaml"]}).message


def test_validation_only_warns_of_what_the_command_line_can_give(m):
    found = m.engine.validate(m.inputs(append_line("${{ var.who }} ${{ env.SV_NONE }}")))
    assert found.valid and len(found.warnings) == 2
    found = m.engine.validate(
        m.inputs(append_line("${{ var.who }} ${{ tasks.x.id }}"), task("nope"))
    )
    assert len(found.errors) == 2


@pytest.mark.parametrize(
    ("condition", "action"),
    [
        ("${{ var.nothing }} is None", "run"),
        ("${{ var.nothing }} is not None", "skip"),
        ("${{ var.n > 1 }} is True", "run"),
        ("any([${{ var.n }} == 3, False]) and not all([True, False])", "run"),
        ("max(${{ var.n }}, 1) == abs(-3)", "run"),
        ("isinstance(${{ var.n }}, int)", "run"),
        ("'${{ var.ten }}' > '9'", "skip"),
        ("${{ var.ten }} > 9", "run"),
        ("'${{ 'x' if var.nothing }}' == ''", "run"),
    ],
)
def test_conditions_as_spacectl_decides_them(m, condition, action):
    plan = m.preview(append_line("x", when=condition), var={"nothing": None, "n": 3, "ten": "10"})
    assert plan.changes[0].action == action
