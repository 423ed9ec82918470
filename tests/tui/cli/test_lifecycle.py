"""The commands that act on an existing stack: delete, retry, cancel, check, protect and so on."""

import pytest
from bench import eventually, group, hot, probe, resource, server

PAIR = hot({"a": probe(), "b": probe(_depends_on="a")})


@pytest.fixture
def slow(bench):
    """Yield a create operation that is still running."""
    operation = bench.engine.apply(
        bench.preview(hot({"a": probe(action_wait_secs={"create": 60})}))
    )
    eventually(lambda: bench.engine.show("s").resources["a"].status == "CREATE_IN_PROGRESS")
    yield operation
    operation.cancel()
    operation.wait()


@pytest.mark.parametrize(
    "words",
    [
        *("delete s", "suspend s", "replace s a", "unprotect s b", "move s a c", "forget s a"),
        *("mark-unhealthy s a", "abandon s --output-file out.json", "cloud load cloud.yaml"),
    ],
)
def test_a_change_needs_consent(cli, bench, words):
    bench.apply(PAIR)
    bench.write("cloud.yaml", {"latency": 0})
    if words.startswith("unprotect"):
        cli("protect s b")
    before = bench.engine.history("s")
    assert "--yes" in cli(words, status=2).stderr
    assert "nothing was changed" in cli(words, typed="", status=2).stderr
    assert bench.engine.history("s") == before
    assert cli(words, "--yes", "--json").stdout.startswith("{")


def test_delete_asks_for_the_name_and_keeps_the_history(cli, bench):
    id = bench.apply(PAIR).id
    cli("delete s", typed="y", status=2)
    cli("delete s", typed="s")
    assert cli.json("list") == []
    assert [stack["status"] for stack in cli.json("list --deleted")] == ["DELETE_COMPLETE"]
    cli("show s", status=2)
    assert cli.json("show", id)["status"] == "DELETE_COMPLETE"
    assert cli.events("events s --resource a")[-1] == ("a", "DELETE_COMPLETE")
    assert "2       · DELETE_COMPLETE" in cli("history s").stdout
    assert cli("template s").stdout == (bench.folder / "main.yaml").read_text()


def test_a_saved_copy_of_a_template_warns_only_of_masked_secrets(cli, bench):
    def secret(hidden):
        return {"key": {"type": "string", "hidden": hidden, "default": "open******sesame"}}

    bench.apply(PAIR | {"parameters": secret(False)})
    assert cli("template s").stderr == ""
    bench.apply(PAIR | {"parameters": secret(True)})
    assert "for one to apply, give --reveal" in cli("template s").stderr
    assert cli("template s --reveal").stderr == ""


def test_suspend_resume_and_replace(cli, bench):
    bench.apply(PAIR)
    before = bench.ids()
    assert "2 to suspend" in cli("suspend s --dry-run").stdout
    assert cli.events("suspend s --yes")[-1] == (None, "SUSPEND_COMPLETE")
    assert cli.events("resume s --yes")[-1] == (None, "RESUME_COMPLETE")
    assert cli.json("restart s b --dry-run") == cli.json("replace s b --dry-run")
    assert "restart" not in cli("--help").stdout
    cli("replace s --yes", before["b"])
    assert bench.ids()["a"] == before["a"]
    assert bench.ids()["b"] != before["b"]


def test_retry_finishes_what_was_cancelled(cli, bench):
    plan = bench.preview(hot({"a": probe(wait_secs=0.3)}))
    assert not bench.run(plan, timeout=0.0001).succeeded
    assert cli.events("retry s --yes")[-1][1].endswith("_COMPLETE")
    assert "nothing to retry" in cli("retry s --yes", status=2).stderr


def test_cancel_follows_the_operation_to_its_end(cli, slow):
    cli("delete s --yes", status=2)
    assert "0/1" in cli("list").stdout
    assert cli.events("cancel s")[-1] == (None, "CREATE_FAILED")
    assert "nothing to cancel" in cli("cancel s", status=2).stderr


def test_cancel_with_a_rollback_asks(cli, slow):
    cli("cancel s --rollback", status=2)
    assert not slow.done
    assert cli.events("cancel s --rollback", typed="y")[-1] == (None, "ROLLBACK_COMPLETE")


def test_following_ends_with_the_operation(cli, bench):
    bench.engine.apply(bench.preview(hot({"a": probe(wait_secs=0.3)})))
    followed = cli.events("events s --follow")
    assert followed[-1] == (None, "CREATE_COMPLETE")
    assert followed == cli.events("events s")


def test_check_shows_drift_and_refresh_repairs_it(cli, bench):
    bench.apply(hot({"net": resource("Neutron::Net", name="ours")}))
    cli("check s --yes")
    bench.behind_its_back.update("network", bench.ids()["net"], {"name": "theirs"})
    assert 'name: "ours" → "theirs"' in cli("check s", status=1).stdout
    drift = cli.json("show s")["resources"]["net"]["drift"]
    assert drift == [{"property": "name", "before": "ours", "after": "theirs"}]
    cli("update s --refresh --yes")
    assert cli.events("check s")[-1] == (None, "CHECK_COMPLETE")


def test_a_protected_resource_is_refused_until_its_rename_is_recorded(cli, bench):
    volume = resource("Cinder::Volume", size=1)
    bench.apply(hot({"archive": volume}))
    cli("protect s", bench.ids()["archive"])
    bench.write("main.yaml", hot({"archive_v2": volume}))
    assert "It cannot be applied" in cli("preview s -t main.yaml").stdout
    stderr = cli("update s -t main.yaml --force", typed="s", status=2).stderr
    assert "is protected" in stderr
    assert "stackview move s archive archive_v2" in stderr
    assert "Type the stack's name" not in stderr
    cli("move s archive archive_v2", typed="y")
    cli("preview s -t main.yaml --detailed-exitcode")
    assert cli.json("show s archive_v2")["protected"]


def test_abandon_and_adopt_keep_every_id(cli, bench):
    bench.apply(hot({"web": group(2, server())}))
    before = bench.ids()
    cli("abandon s --output-file s.json --yes")
    assert cli.json("list") == []
    assert cli.events("adopt t --adopt-file s.json --yes")[-1] == (None, "ADOPT_COMPLETE")
    assert bench.ids("t") == before
    owners = [
        item["owner"] for item in cli.json("cloud show")["objects"] if item["kind"] == "server"
    ]
    assert {(o["stack"], o["resource"]) for o in owners} == {("t", "web/0"), ("t", "web/1")}
    assert "3 resources" in cli("show t").stdout
    assert "2 GiB" in cli("show t web/1").stdout


def test_mark_unhealthy_and_reset(cli, bench):
    bench.apply(PAIR)
    cli("mark-unhealthy s b stuck --yes")
    assert cli.json("show s")["resources"]["b"]["reason"] == "stuck"
    cli("preview s --existing --detailed-exitcode", status=4)
    cli("mark-unhealthy s b --reset --yes")
    cli("preview s --existing --detailed-exitcode")


@pytest.mark.parametrize(
    "words",
    [
        "hook clear s a",
        "hook clear s a pre-create",
        'signal s a --data {"unset_hook":"pre-create"}',
    ],
)
def test_a_hook_is_listed_and_cleared(cli, bench, words):
    environment = {"resource_registry": {"resources": {"a": {"hooks": "pre-create"}}}}
    operation = bench.engine.apply(bench.preview(PAIR, environment=environment))
    assert eventually(lambda: cli.json("hook list s")) == [{"resource": "a", "hook": "pre-create"}]
    assert "paused at pre-create" in cli("show s").stdout
    assert "cleared" in cli(words).stdout
    assert operation.wait(30)
    assert operation.succeeded


def test_bad_signal_data_names_its_line(cli, bench):
    bench.write("data.json", '{\n"a": canary}')
    stderr = cli("signal s a --data-file data.json", status=2).stderr
    assert "data.json:2" in stderr
    assert "canary" not in stderr


def test_a_cloud_file_is_asked_about_even_in_an_empty_state(cli, bench):
    bench.write("cloud.yaml", {"images": {"debian": {}}})
    assert "--yes" in cli("cloud load cloud.yaml", status=2).stderr
    assert "debian" not in cli("cloud show").stdout
    cli("cloud load cloud.yaml", typed="y")
    assert "debian" in cli("cloud show").stdout


def test_a_delete_that_does_not_fit_can_be_forced_and_so_can_its_retry(cli, bench):
    bench.apply(hot({"net": resource("Neutron::Net", name="shared"), "a": probe()}))
    bench.apply(hot({"port": resource("Neutron::Port", network="shared")}), name="other")
    for verb in ("delete", "retry"):
        assert "--force" in cli(f"{verb} s --yes", status=2).stderr
        assert "is in use" in cli(f"{verb} s --yes --force", status=1).stderr
        assert list(bench.engine.show("s").resources) == ["net"]
