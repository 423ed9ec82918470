"""The commands that take a manifest."""

from manifest_support import append_line, shell


def test_apply_takes_variables_and_asks_first(cli, bench):
    tasks = [
        append_line("${{ var.a }} ${{ var.b }} ${{ var.c }} $X", id="say"),
        append_line("no", when=False),
    ]
    bench.write("01 setup.yaml", {"var": {"a": 0}, "env": {"X": "own"}, "tasks": tasks})
    bench.write("vars.yaml", {"var": {"c": 3}})
    given = ["-f", "01 setup.yaml", "-v", "a=x=1", "--set", "b=2", "--var-file", "vars.yaml"]
    shown = cli("apply -e X=4", *given, status=2).output
    assert "1 to run, 1 to skip" in shown and 'echo "x=1 2 3 $X"' in shown
    assert not (bench.folder / "out.txt").exists()
    assert cli.events("apply -e X=4 --yes", *given)[-3:] == [
        ("say", "RUN_COMPLETE"),
        ("task-2", "SKIP_COMPLETE"),
        (None, "RUN_COMPLETE"),
    ]
    assert (bench.folder / "out.txt").read_text() == "x=1 2 3 4\n"
    assert [entry["name"] for entry in cli.json("list")] == ["manifest-01-setup"]


def test_a_saved_plan_a_failure_and_a_retry(cli, bench):
    bench.write("m.yaml", {"tasks": [append_line("a"), shell("echo hello; test -e ok", id="b")]})
    cli("preview -f m.yaml --name n --out plan --detailed-exitcode", status=3)
    message = cli("apply --plan plan --yes", status=1).output
    assert "exit status 1: hello" in message and "stackview retry n" in message
    assert cli.json("show n b")["attributes"]["output"] == {"result": "hello\n", "return_code": 1}
    bench.write("ok", "")
    cli("retry n --yes")
    assert "is a manifest, and suspend is only for stacks" in cli("suspend n -y", status=2).stderr
    for command in ("show n", "events n", "history n", "template n", "graph n", "delete n --yes"):
        cli(command)
    assert (bench.folder / "out.txt").read_text() == "a\n" and cli.json("list") == []


def test_bad_input_is_refused(cli, bench):
    bench.write("m.yaml", "tasks:\n  - use: x\n")
    (error,) = cli.json("validate -f m.yaml", status=2)["errors"]
    assert (error["line"], error["message"]) == (2, "unknown key 'use'; did you mean 'uses'?")
    for words, message in {
        "apply -f m.yaml -e env.yaml": "with -f, -e sets a variable",
        "apply -f m.yaml -P a=b": "give no others",
        "apply -f m.yaml -f m.yaml": "give one -f",
        "apply s -t m.yaml -v a=b": "go with -f",
    }.items():
        assert message in cli(words, status=2).stderr
