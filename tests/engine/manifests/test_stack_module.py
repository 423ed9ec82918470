"""`@modules/stack`: a task applies a stack, and does no more to it than its preview showed."""

import pytest
from bench import attr, hot, probe, resource, server
from manifest_support import append_line, shell, task

from stackview.engine import InvalidInput, NoFit


def template(*volumes):
    return hot(
        {"a": probe(value={"get_param": "v"})}
        | {name: resource("Cinder::Volume", size=1) for name in volumes},
        parameters={
            "v": {"type": "string"},
            "h": {"type": "string", "hidden": True, "default": "hush-hush"},
        },
        outputs={"v": {"value": attr("a", "output")}, "h": {"value": {"get_param": "h"}}},
    )


def apply_stack(v="one"):
    return task("stack", {"name": "s", "template": "t.yaml", "parameters": {"v": v}}, id="site")


def test_outputs_reach_later_tasks_and_stay_secret(m):
    m.bench.write("t.yaml", template())
    m.apply(
        apply_stack(), shell("echo ${{ tasks.site.output.v }} ${{ tasks.site.output.h }}", id="b")
    )
    assert m.logged_lines("b") == ["one ******"] and m.output("b")["result"] == "one hush-hush\n"
    m.bench.delete("m")
    assert m.engine.show("s").status == "CREATE_COMPLETE"


def test_what_the_preview_showed_may_be_destroyed(m):
    m.bench.write("t.yaml", template("disk"))
    m.apply(apply_stack())
    m.bench.write("t.yaml", template())
    plan = m.preview(apply_stack())
    assert plan.loses_data and [c.resource for c in plan.changes if c.action == "delete"] == [
        "site/disk"
    ]
    m.bench.complete(plan)
    assert not m.bench.objects("volume")


@pytest.mark.parametrize("surprise", ["unknown parameter", "rewritten template"])
def test_a_change_that_the_preview_did_not_show_waits_for_a_retry(m, surprise):
    m.bench.write("t.yaml", template("disk"))
    m.apply(apply_stack())
    m.bench.write("next.yaml", template())
    value, reason = "one", "t.yaml changed after the plan was made"
    if surprise == "unknown parameter":
        value, reason = "${{ tasks.first.output.result }}", "disk (delete)"
        m.bench.write("t.yaml", template())
    plan = m.preview(
        shell("cp next.yaml t.yaml", id="first"), apply_stack(value), append_line("end")
    )
    assert not plan.destructive
    assert reason in m.bench.run(plan).failure.reason
    assert m.bench.objects("volume") and m.engine.show("s").latest.number == 1
    plan = m.engine.preview_retry("m")
    assert plan.loses_data
    m.bench.complete(plan)
    assert not m.bench.objects("volume") and m.out == "end\n"


def test_a_stack_that_changed_since_the_preview_loses_nothing(m):
    m.bench.write("t.yaml", template("disk"))
    m.apply(apply_stack())
    m.bench.write("t.yaml", template())
    plan = m.preview(apply_stack())
    m.bench.apply(template("disk"), {"v": "two"})
    assert "did not show" in m.bench.run(plan).failure.reason


def test_a_bad_stack_is_refused_or_fails_its_task(m):
    with pytest.raises(InvalidInput, match="no such file"):
        m.preview(apply_stack())
    entry = task("stack", {"name": "s", "template": "t.yaml"})
    m.bench.write("t.yaml", hot({f"s{n}": server(flavor="m1.xlarge") for n in range(150)}))
    with pytest.raises(NoFit):
        m.engine.apply(m.preview(entry))
    m.bench.write("t.yaml", hot({"a": probe(fail=True)}))
    assert "stack 's' is CREATE_FAILED: a:" in m.failure(entry)


def test_a_later_change_to_the_stack_is_not_undone_unseen(m):
    m.bench.write("t.yaml", template())
    m.apply(apply_stack())
    plan = m.preview(apply_stack())
    m.bench.apply(template(), {"v": "two"})
    assert "a (update)" in m.bench.run(plan).failure.reason
    assert m.engine.show("s").outputs["v"] == "two"


@pytest.mark.parametrize("value", ["${{ var.pwd }}", "${{ tasks.token.output.result }}"])
def test_a_secret_stays_masked_in_a_stack_that_does_not_hide_it(m, value):
    m.bench.write("t.yaml", template())
    tasks = shell("printf ${{ var.pwd }}", id="token"), apply_stack(f"user:{value}")
    plan = m.preview(*tasks, var={"pwd": "Hunter2Secret99"})
    m.bench.complete(plan)
    engine = m.engine
    shown = plan.to_json(), engine.show("s"), engine.describe("s", "a"), engine.events("s")
    assert "Hunter2" not in str(shown)
    assert engine.show("s").outputs["v"] == "******"
    assert engine.show("s", reveal=True).outputs["v"] == "user:Hunter2Secret99"
    m.apply(*tasks, var={"pwd": "Hunter2Secret99"})
    assert "0 to change" in m.logged_lines("site")[0]


def test_a_hidden_parameters_value_is_masked_in_the_manifest(m):
    m.bench.write("t.yaml", template())
    spec = {"name": "s", "template": "t.yaml", "parameters": {"v": "one", "h": "${{ var.x }}"}}
    plan = m.preview(task("stack", spec, id="site"), var={"x": "Hunter2Secret99"})
    m.bench.complete(plan)
    engine = m.engine
    shown = plan.to_json(), engine.show("m"), engine.describe("m", "site"), engine.template("m")
    assert "Hunter2" not in str(shown)
