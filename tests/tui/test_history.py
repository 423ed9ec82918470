"""History shows all that a revision changed, and no secret."""

from bench import hot, probe, resource
from manifest_support import ManifestBench, task
from screen_support import terminal


def write_files(bench, word):
    hidden = {"key": {"type": "string", "hidden": True, "default": f"kanary-{word}"}}
    bench.write("parts/inner.yaml", hot({"one": probe(value=word)}, parameters=hidden))
    bench.write("locked.yaml", hot(parameters=hidden))
    bench.write("script.sh", f"login kanary-{word}")


async def test_a_revision_that_changed_only_other_files_shows_them(bench):
    resources = {"a": resource("parts/inner.yaml"), "b": resource("locked.yaml")}
    template = hot(resources | {"c": probe(value={"get_file": "script.sh"})})
    write_files(bench, "old")
    bench.apply(template)
    write_files(bench, "new")
    bench.apply(template, environment={"parameter_defaults": {"key": "kanary-given"}})
    changes = bench.engine.file_changes("s", 1, 2)
    assert [c.property for c in changes] == [
        "env.yaml",
        "locked.yaml",
        "parts/inner.yaml",
        "script.sh",
    ]
    assert "kanary" not in repr(changes)
    assert bench.engine.file_changes("s", 2, 2) == ()
    async with terminal(bench.engine, (160, 60)) as screen:
        await screen.press("L")
        await screen.see("parts/inner.yaml, against revision 1", "-       value: old")
        await screen.see("+       value: new", "Added. Its", "Changed. Its", "Only a secret")


async def test_a_run_that_changed_only_a_variable_shows_it(bench):
    tasks = ManifestBench(bench)
    for word in ("one", "two"):
        tasks.apply(task("print", {"data": "${{ var.word }}"}), given={"word": word})
    async with terminal(bench.engine) as screen:
        await screen.press("L")
        await screen.see("Parameters, against revision 1", "var.word")
