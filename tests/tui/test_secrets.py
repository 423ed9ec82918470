"""No page shows or copies a secret. test_app.py also types one in, and crashes the screen."""

from functools import partial
from pathlib import Path

import canary
from bench import server
from canary import NEW, OLD, leaks
from screen_support import terminal

from stackview.engine.backends import servers
from stackview.tui.actions import load_all_actions
from stackview.tui.screens.page import Page

# The editor shows the operator's own file as it is. test_build.py looks at the panes around it.
NOT_VISITED = {"BuildPage"}


def pages(kind=Page):
    for page in kind.__subclasses__():
        yield from pages(page) if page.__subclasses__() else [page.__name__]


async def test_no_page_shows_or_copies_a_secret(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    canary.create_external_key(bench)
    template = canary.template(bench, vm=server(_depends_on="web"))
    stack = bench.apply(template)
    generated = bench.engine.describe("s", "made", reveal=True).attributes["value"]
    bench.behind_its_back.update("server", stack.resources["web"].id, {"metadata": {"pw": OLD * 2}})
    assert not bench.run_check().succeeded
    canary.cloud(bench, fails=1)
    assert not bench.run(bench.preview(template, {"password": NEW})).succeeded
    bench.engine.save_plan(bench.preview(template, {"password": OLD}), Path("next.plan"))
    stray = {"name": "stray", "size": 1, "description": f"made with {NEW}"}
    bench.behind_its_back.create("volume", stray, "stray")
    log = partial(servers.ConsoleLog, lambda _: f"{canary.leaky_error()}\n")
    monkeypatch.setattr(servers, "ConsoleLog", lambda _, *others: log(*others))
    seen, copied, visited = [], [], set()

    async with terminal(bench.engine, (170, 60)) as screen:
        monkeypatch.setattr(screen.app, "copy_to_clipboard", copied.append)

        async def look(keys, *awaited):
            await screen.press(*keys.split())
            await screen.see(*awaited)
            visited.add(type(screen.app.screen).__name__)
            seen.append(screen.text)

        async def copy_each_pane():
            for _ in screen.app.screen.focus_chain:
                await screen.press("c", "tab")

        await look("", "s · UPDATE_FAILED", "cannot use '******'", "echo: ******")
        await copy_each_pane()
        for path in ("size", "borrowed", "made", "web"):
            await screen.app.show_resource("s", path)
            await look("c", f"─ {path} ─")
        await copy_each_pane()
        await screen.app.show_resource("s")
        await look("y", "Template of s", "RandomString")
        await look("c escape L", "Revision 3")
        await copy_each_pane()
        await look("escape t", "Timeline")
        await look("escape R", "a apply")
        for _ in range(4):
            await look("c j")
        await look("escape P", "(unchanged)")
        await look("escape s w e b", "s/web")
        await look("escape W", "each stack is below", "objects, as of")
        await look("escape n", "main.yaml")
        await look("escape =", "Diff s against")
        await look("enter", "- s@1", "Parameters")
        await look("c escape I", "stray")
        await look("enter t enter", "t.yaml")
        await look("enter", "1 resource for a new stack", "may hold a secret")
        await look("escape escape", "s · UPDATE_FAILED")
        await screen.command("plan next.plan")
        await look("", "as saved in next.plan", "a apply")
        await look("c escape", "s · UPDATE_FAILED")
        await screen.app.show_resource("s", "vm")
        await look("", "─ vm ─")
        await look("O", "Logs of vm", "cannot use '******'")
        await look("escape 2", "cn-1")
        await screen.app.show_provider("cn-1")
        await look("", "web")
        await copy_each_pane()
        await look("4", "OS::Aodh::")
        seen[-1] = seen[-1].replace(canary.TYPE, "")  # It lists every type.

    assert len(copied) > 5
    assert leaks("\n".join([*seen, *copied]), generated) == []
    load_all_actions()
    assert visited >= {*pages()} - NOT_VISITED, "a new page needs a visit"
