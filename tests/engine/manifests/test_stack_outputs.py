"""A stack task is previewed from the outputs of earlier stacks, as far as these will stay."""

import pytest
from bench import actions, change_of, hot, probe, ref, resource, server
from manifest_support import append_line, task


@pytest.fixture(autouse=True)
def templates(bench):
    text = {"type": "string", "default": ""}
    outputs = {"net": ref("net"), "word": {"get_param": "word"}, "key": {"get_param": "key"}}
    parameters = {"word": text, "key": text | {"hidden": True, "default": "canary-1"}}
    resources = {"net": resource("Neutron::Net"), "a": probe(value={"get_param": "word"})}
    outputs = {name: {"value": value} for name, value in outputs.items()}
    bench.write("t.yaml", hot(resources, parameters=parameters, outputs=outputs))


def stack(name, word="", template="t.yaml", **keys):
    spec = {"name": name, "template": template, "parameters": {"word": word}}
    return task("stack", spec, id=name, **keys)


def output(name, key):
    return f"${{{{ tasks.{name}.output.{key} }}}}"


def deferred(plan):
    return [change.resource for change in plan.changes if change.deferred]


def test_a_chain_of_stacks_is_previewed_and_may_do_what_was_shown(m):
    def tasks(suffix):
        middle = stack("mid", output("base", "net"))
        return stack("base"), middle, stack("app", output("mid", "word") + suffix)

    assert deferred(m.preview(*tasks(""))) == ["mid", "app"]
    m.apply(*tasks(""))
    plan, net = m.preview(*tasks("!")), m.bench.ids("base")["net"]
    assert {p: a for p, a in actions(plan).items() if a != "run"} == {"app/a": "update"}
    assert change_of(plan, "app/a").diff[0].after == f"{net}!"
    m.engine.save_plan(plan, saved := m.folder / "plan")
    m.bench.complete(m.engine.load_plan(saved))
    assert m.engine.show("app").outputs["word"] == f"{net}!"


def test_only_the_outputs_that_change_are_unknown(m):
    rest = stack("same", output("base", "net")), stack("other", output("base", "word"))
    m.apply(stack("base", "one"), *rest)
    plan = m.preview(stack("base", "two"), *rest)
    assert deferred(plan) == ["other"] and change_of(plan, "same/a").action == "keep"
    m.bench.complete(plan)
    assert m.engine.show("other").outputs["word"] == "two"


def test_an_output_that_a_repair_changes_is_unknown(m):
    tasks = stack("base"), stack("app", output("base", "net"))
    m.apply(*tasks)
    m.engine.mark_unhealthy("base", "net")
    plan = m.preview(*tasks)
    assert deferred(plan) == ["app"]
    m.bench.complete(plan)


def test_a_stack_is_not_touched_if_an_output_is_not_what_was_previewed(m):
    m.apply(stack("base"))
    plan = m.preview(stack("base"), stack("app", output("base", "net")))
    assert actions(plan)["app/a"] == "create"
    m.bench.complete(m.engine.preview_restart("base", "net"))
    assert "outputs of an earlier stack that have changed" in m.bench.run(plan).failure.reason
    assert "app" not in [found.name for found in m.engine.stacks()]
    m.bench.complete(m.engine.preview_retry("m"))
    assert m.engine.show("app").outputs["word"] == m.bench.ids("base")["net"]


def test_a_secret_output_stays_masked(m):
    m.apply(stack("base"))
    plan = m.preview(stack("base"), stack("app", "user:" + output("base", "key")))
    assert "app/a" in actions(plan) and "canary" not in str(plan.to_json())
    m.bench.complete(plan)
    assert m.engine.show("app", reveal=True).outputs["word"] == "user:canary-1"


def test_other_tasks_and_conditions_still_wait_for_the_run(m):
    m.apply(stack("base", "one"))
    word = output("base", "word")
    plan = m.preview(
        stack("base", "one"),
        append_line("${{ item }}", loop="${{ [tasks.base.output.word] }}", id="each"),
        stack("never", word, when=f"{word} == 'two'"),
        stack("typo", output("base", "wrod"), when=f"{word} == 'two'"),
        stack("app", word, when=f"{word} == 'one'"),
    )
    assert deferred(plan) == ["each", "never", "typo"] and not change_of(plan, "app/a").certain
    m.bench.complete(plan)
    assert m.out == "one\n"


def test_no_fit_is_certain_only_if_no_earlier_stack_changes(m):
    servers = {f"s{n}": server(flavor="m1.xlarge") for n in range(150)}
    m.bench.write("big.yaml", hot(servers, parameters={"word": {"type": "string"}}))
    m.apply(stack("base"))
    app = stack("app", output("base", "net"), "big.yaml")
    assert m.preview(stack("base"), app).fit.verdict == "no-fit"
    assert m.preview(stack("base", "new"), app).fit.verdict == "unknown"


def test_an_obstacle_that_an_earlier_stack_removes_does_not_block_the_manifest(m):
    port = resource("Neutron::Port", network="private", fixed_ips=[{"ip_address": "10.0.0.50"}])
    word = {"word": {"type": "string"}}
    m.bench.write("port.yaml", hot({"port": port}, parameters=word))
    m.bench.write("none.yaml", hot(parameters=word))
    m.apply(holds := stack("old", "", "port.yaml"))
    takes = stack("new", "", "port.yaml")
    assert m.preview(holds, takes).fit.verdict == "no-fit"
    assert "it does not fit" in m.failure(append_line("first"), takes)
    plan = m.preview(stack("old", "", "none.yaml"), takes)
    assert plan.fit.verdict == "unknown" and "port of stack 'old'" in plan.fit.reasons[0]
    m.bench.complete(plan)


def test_a_stack_that_does_not_fit_at_its_turn_can_be_forced_by_a_retry(m):
    port = resource("Neutron::Port", network="private", fixed_ips=[{"ip_address": "10.0.0.50"}])
    m.bench.write("port.yaml", hot({"port": port}, parameters={"word": {"type": "string"}}))
    failed = m.bench.run(m.preview(stack("old", "", "port.yaml"), stack("new", "", "port.yaml")))
    assert "a retry shows that plan, which can then be forced" in failed.failure.reason
    forced = m.bench.force(m.engine.preview_retry(failed.stack), "port of stack 'old'")
    assert "stack 'new' is CREATE_FAILED" in forced.reason
