"""Running a manifest from the screen."""

from manifest_support import append_line, shell
from screen_support import terminal


async def test_a_manifest_is_picked_watched_and_retried(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    tasks = [
        shell("echo [bold]${{ var.who }} ${{ var.password }}", id="greet"),
        append_line("never", id="never", when="${{ var.who }} == 'root'"),
        shell("test -e ok", id="gate"),
        append_line("end", id="last"),
    ]
    bench.write("setup.yaml", {"var": {"password": "canary-77"}, "tasks": tasks})
    async with terminal(bench.engine, (150, 40)) as t:
        await t.press("n")
        await t.see("setup.yaml")
        await t.command("open setup.yaml")
        await t.see("Variables", "required", "secret")
        await t.press("tab")
        await t.type("mina")
        await t.press("enter")
        await t.see("3 to run, 1 to skip", "echo [bold]mina ******")
        await t.apply()
        await t.see("RUN_FAILED", "exit status 1", "skipped, not true: ${{ var.who }} == 'root'")
        await t.see("[bold]mina ******")
        assert "canary" not in t.text and "Placement" not in t.text
        bench.write("ok", "")
        await t.press("R")
        await t.see("2 to run", "already done")
        await t.apply()
        await t.see("setup · RUN_COMPLETE")
        assert (bench.folder / "out.txt").read_text() == "end\n"
        await t.press("p")
        await t.see("Run setup as it is on disk", "echo [bold]mina")
