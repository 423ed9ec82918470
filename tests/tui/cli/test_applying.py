"""The commands that plan and apply a template: preview, create, update and apply."""

import pytest
from bench import attr, group, hot, probe, resource, server

SCRIPT = "".join(f"step {n}\n" for n in range(20))


def echo_template(hidden=False):
    """Return a template whose output `v` is its parameter `v`."""
    return hot(
        {"a": probe(value={"get_param": "v"})},
        parameters={"v": {"type": "string", "default": "one", "hidden": hidden}},
        outputs={"v": {"value": attr("a", "output")}},
    )


def output_value(cli):
    return cli.json("show s --reveal")["outputs"]["v"]


def test_create_prints_only_events_as_json(cli, bench):
    bench.write("main.yaml", echo_template())
    events = cli.events("create s -t main.yaml -P v=a=b,c --yes")
    assert events[0] == (None, "CREATE_IN_PROGRESS")
    assert events[-2:] == [("a", "CREATE_COMPLETE"), (None, "CREATE_COMPLETE")]
    assert output_value(cli) == "a=b,c"
    assert "exists" in cli("create s -t main.yaml --yes", status=2).stderr
    assert "did you mean 's'" in cli("update ss -t main.yaml --yes", status=2).stderr


def test_nothing_changes_without_consent(cli, bench):
    bench.write("main.yaml", echo_template())
    refused = cli("apply s -t main.yaml", status=2)
    assert "1 to create" in refused.stdout
    assert "--yes" in refused.stderr
    assert not cli("apply s -t main.yaml --json", typed="n", status=2).stdout
    assert cli.json("apply s -t main.yaml --dry-run --yes")["changes"][0]["action"] == "create"
    assert cli.json("list") == []
    assert "Outputs\n  v  one" in cli("apply s -t main.yaml", typed="y").stdout


def test_data_loss_asks_for_the_name(cli, bench):
    bench.apply(hot({"web": server(user_data="a")}))
    before = bench.ids()
    bench.write("main.yaml", hot({"web": server(user_data="b")}))
    assert "! data loss" in cli("update s -t main.yaml", typed="y", status=2).stdout
    assert bench.ids() == before
    cli("update s -t main.yaml", typed="s")
    assert bench.ids() != before


def test_a_plan_reads_well_in_80_columns(cli, bench):
    def template(script, **more):
        user = probe(value=attr("web", "first_address"), update_replace=True)
        web = server(user_data=script, metadata={"role": "web", "tier": len(script)})
        return hot({"web": web, "user": user, "kept": probe(), **more})

    bench.apply(
        template(SCRIPT, disk=resource("Cinder::Volume", size=1, _deletion_policy="Retain"))
    )
    bench.write("main.yaml", template(SCRIPT.replace("step 9", "leap 9.5")))
    shown = cli("preview s -t main.yaml").stdout
    for words in (
        *("± web", "because user_data changes", "- step 9\n", "+ leap 9.5\n", "metadata.tier"),
        *("may be replaced", "because it depends on web", "(known after apply)", "- disk"),
        *("deletion policy Retain", "unchanged: kept", "cn-1", "before → after", "It fits."),
    ):
        assert words in shown
    assert "step 2\n" not in shown
    assert "role" not in shown
    assert "\x1b" not in shown
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize(
    ("resources", "status"),
    [
        ({"a": probe()}, 0),
        ({"a": probe(value="x")}, 3),
        ({}, 4),
        ({"many": group(70, server(flavor="m1.xlarge"))}, 5),
    ],
)
def test_detailed_exit_codes(cli, bench, resources, status):
    bench.apply(hot({"a": probe()}))
    bench.write("main.yaml", hot(resources))
    cli("preview s -t main.yaml --detailed-exitcode", status=status)
    cli("preview s -t main.yaml")


def test_no_fit_is_refused_before_any_question(cli, bench):
    bench.cloud(flavors={"vast": {"vcpus": 1, "ram": 2**22, "disk": 1}})
    bench.write("main.yaml", hot({"web": server(flavor="vast")}))
    for how in ("", "--yes", "--yes --json"):
        output = cli(f"create s -t main.yaml {how}", typed="y", status=2).stderr
        assert "short by" in output
        assert "--force" in output
        assert "Go ahead?" not in output
    assert cli.json("list") == []
    assert cli.events("create s -t main.yaml --force --yes", status=1)[-1][1] == "CREATE_FAILED"


def test_an_apply_is_bound_to_its_plan(cli, bench):
    bench.write("main.yaml", echo_template())
    cli("preview s -t main.yaml -P v=planned --out first.plan")
    bench.write("main.yaml", hot({"other": probe()}))
    cli("apply --plan first.plan -P v=x --yes", status=2)
    cli("apply other --plan first.plan --yes", status=2)
    cli("apply --plan first.plan --yes")
    assert output_value(cli) == "planned"
    cli("apply --plan first.plan --yes", status=2)

    cli("preview s --existing -P v=stale --out second.plan")
    cli("update s --existing -P v=elsewhere --yes")
    output = cli("apply --plan second.plan --yes", status=2).stderr
    assert "update" in output
    assert "Go ahead?" not in cli("apply --plan second.plan", typed="y", status=2).stderr
    assert bench.engine.history("s")[-1].user in output
    assert output_value(cli) == "elsewhere"
    assert len(cli.json("history s")) == 2


@pytest.mark.parametrize("out", ["main.yaml", "env.yaml", "v.txt", "link", "state/state.db"])
def test_a_saved_plan_takes_the_place_of_no_input_and_no_state(cli, bench, out):
    bench.apply(echo_template(), environment={"parameters": {"v": "two"}})
    bench.write("v.txt", "three")
    (bench.folder / "link").symlink_to("main.yaml")
    words = f"preview s -t main.yaml -e env.yaml --parameter-file v=v.txt --out {out}"
    assert "name another file" in cli(words, status=2).stderr
    cli("update s -t main.yaml -e env.yaml --parameter-file v=v.txt --yes")
    assert output_value(cli) == "three"


def test_a_saved_plan_replaces_only_an_earlier_plan_or_an_empty_file(cli, bench):
    inner = bench.write("inner.yaml", echo_template())
    bench.apply(hot({"part": {"type": "inner.yaml"}}))
    for kept in (inner, bench.folder / "main.yaml", bench.write("notes.txt", "mine")):
        before = kept.read_bytes()
        assert "is not a saved plan" in cli("preview s --existing --out", kept, status=2).stderr
        assert kept.read_bytes() == before
    out = bench.write("next.plan", "")
    cli("preview s --existing --out", out)
    out.write_text(out.read_text(), encoding="utf-16")
    cli("preview s --existing --out", out)
    cli("apply --yes --plan", out)


def test_further_folders_are_kept_with_the_stack(cli, bench):
    for name in ("lib/a.yaml", "site/b.yaml"):
        bench.write(name, echo_template())
    bench.write(
        "main.yaml", hot({"a": {"type": "a.yaml"}, "b": {"type": "http://x.invalid/b.yaml"}})
    )
    cli("create s -t main.yaml --search-dir lib --map-url http://x.invalid=site --yes")
    changes = cli.json("preview s -t main.yaml --existing")["changes"]
    assert {change["action"] for change in changes} == {"keep"}


def test_going_back_to_a_revision(cli, bench):
    bench.apply(echo_template())
    bench.write("value.txt", "from a file")
    cli("update s --existing --parameter-file v=value.txt --yes")
    assert output_value(cli) == "from a file"
    cli("update s --revision 1 -P v=x --yes", status=2)
    cli("update s --revision 1 --yes")
    assert output_value(cli) == "one"


def test_a_failure_gives_its_root_cause_on_standard_error(cli, bench):
    bench.write("main.yaml", hot({"bad": probe(fail=True)}))
    done = cli("create s -t main.yaml --enable-rollback --yes --json", status=1)
    assert "ROLLBACK_COMPLETE" in done.stdout.splitlines()[-1]
    assert done.stderr.startswith("error: bad: ")
    assert "main.yaml:3" in done.stderr
    assert cli("show s").stdout.splitlines()[1].startswith("  Root cause: bad: ")


def test_a_timeout_fails_the_operation(cli, bench):
    bench.write("main.yaml", hot({"slow": probe(wait_secs=60)}))
    cli("create s -t main.yaml --yes --timeout nan", status=2)
    assert "time" in cli("create s -t main.yaml --yes --timeout 0.002", status=1).stderr


def test_a_secret_is_shown_only_when_revealed(cli, bench):
    bench.write("main.yaml", echo_template(hidden=True))
    output = cli("create s -t main.yaml -P v=canary1 --yes").output
    output += cli("update s --existing -P v=canary2 --yes").output
    assert "value: ****** (a secret, which changes)" in output
    for words in ("show s", "show s a", "events s", "history s", "template s", "list"):
        output += cli(words).output + cli(words, "--json").output
    assert "canary" not in output
    assert "canary2" in cli("show s --reveal").stdout


def test_users_text_stays_text(cli, bench):
    text = "[/etc/x]\x1b[2J\x1b]0;title\x07\x9b\u202e!"
    bench.apply(echo_template())
    output = cli("update s --existing --yes -P", f"v={text}").output + cli("show s").output
    assert "[/etc/x]!" in output
    assert not set(output) & set("\x1b\x07\x9b\u202e")
    assert output_value(cli) == text
