"""Saved plans, messages, comparisons, console logs and ssh on the screen."""

import sys
from contextlib import nullcontext

from bench import hot, probe, server
from rich.text import Text
from screen_support import terminal

from stackview.engine import Inputs
from stackview.engine.backends import servers
from stackview.engine.clouds.simulated.cloud import LocalCloud
from stackview.engine.services.nova import console_log
from stackview.tui.screens.console_log import _LogViewer

TEMPLATE = hot(
    {"a": probe(value={"get_param": "word"})},
    parameters={"word": {"type": "string"}, "key": {"type": "string", "hidden": True}},
)


async def test_a_saved_plan_is_reviewed_applied_and_compared(bench, monkeypatch):
    engine, file = bench.engine, bench.folder / "next.plan"
    monkeypatch.chdir(bench.folder)
    bench.apply(TEMPLATE, {"word": "one", "key": "kanary-1"})
    plan = engine.preview(
        "s", Inputs(parameters={"word": "[/two]", "key": "kanary-2"}, existing=True)
    )
    engine.save_plan(engine.audit.with_message(plan, "from [b]review"), file)
    title = "Update s, as saved in next.plan"
    async with terminal(engine, (80, 24), file=file) as screen:
        await screen.see(title, "message: from [b]review")
        await screen.press("escape", "n")
        await screen.see("New stack from")
        await screen.type("/next")
        await screen.press("enter")
        await screen.see("A saved plan")
        await screen.press("enter")
        await screen.see(title)
        await screen.command("message not kanary-2")
        await screen.see("message: not ******")
        await screen.apply()
        await screen.see("UPDATE_COMPLETE")
        await screen.command("plan next.plan")
        await screen.see("has changed since the plan")
        await screen.press("escape")
        await screen.see("UPDATE_COMPLETE")
        await screen.press("=")
        await screen.see("Diff s against", "s@1")
        await screen.press("enter")
        await screen.see("- s@1  + s", "[/two]", "holds a secret", "~ a")
        assert "kanary" not in screen.text
        await screen.press("s")
        await screen.see("- s  + s@1")
        await screen.press("escape", "L")
        await screen.see("not ******")
        await screen.command("message checked")
        await screen.see("checked (")
        await screen.press("=")
        await screen.see("- s@1  + s@2")


async def test_a_servers_log_is_followed_and_its_ssh_command_is_run(bench, monkeypatch):
    bench.apply(hot({"web": server()}))
    record = bench.folder / "arguments"
    fake = bench.write(
        "bin/ssh",
        f"#!{sys.executable}\nimport sys\nopen('{record}', 'w').write(repr(sys.argv[1:]))",
    )
    fake.chmod(0o755)
    monkeypatch.setenv("PATH", str(fake.parent))
    _, target = bench.engine.servers.ssh_command("s", "web").arguments
    async with terminal(bench.engine, (80, 24)) as screen:
        monkeypatch.setattr(screen.app, "suspend", nullcontext)
        await screen.see("web")
        await screen.press("enter", "O")
        await screen.see("Logs of web in s", "The local cloud boots nothing")
        await screen.press("escape", "!")
        await screen.see(f"ssh {target}", "nothing to log in to")
        assert "Run it" not in screen.text
        await screen.press("enter")
        await screen.until(lambda: screen.app.clipboard == f"ssh {target}")

        log = [f"line {n}\n" for n in range(50)]
        monkeypatch.setattr(LocalCloud, "simulated", False)
        monkeypatch.setattr(servers, "_fetch_console", lambda *_: "".join(log))
        monkeypatch.setattr(console_log, "_SHORTEST_PAUSE", 0.05)
        await screen.press("!")
        await screen.see("Run it")
        await screen.press("enter")
        await screen.until(lambda: record.exists() and record.read_text() == repr([target]))
        await screen.press("O")
        await screen.see("line 49")
        log.append("[/etc/x] [bold]\x07text\nlogin: ")
        await screen.see("[/etc/x] [bold]text", "login:", "following")
        await screen.type("/line 33")
        await screen.gone("line 49")
        await screen.see("line 33")


async def test_a_log_that_comes_before_its_viewer_has_a_size_opens_at_its_end(bench):
    async with terminal(bench.engine, (80, 24)) as screen:
        viewer = _LogViewer()
        viewer.styles.height = 10
        viewer.show(Text(f"line {n}") for n in range(50))
        await screen.app.screen.mount(viewer)
        await screen.until(lambda: viewer.scroll_offset.y == viewer.max_scroll_y > 0)
