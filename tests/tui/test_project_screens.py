"""Search, the graph between stacks, and drift on the screen."""

import asyncio

from screen_support import terminal

from stackview.tui import demo


def test_search_users_and_drift(bench):
    engine = bench.engine
    demo.add_drift(engine)
    engine.edit_cloud().add("volume", {"name": "[/stray]", "size": 1})
    address = engine.describe("bastion", "host").attributes["first_address"]

    async def drive():
        async with terminal(engine) as screen:
            await screen.see("~ bastion", "drifted", within="#stacks")
            await screen.command("drift")
            await screen.see("added rule ingress tcp 22", "does not repair", "A refresh repairs")
            await screen.press("escape", "s")
            await screen.type("stray")
            await screen.press("enter")
            await screen.see("volume [/stray]", "No stack owns it.")
            await screen.press("escape", "ctrl+u")
            await screen.type("10.80.0.0/24")
            await screen.press("enter")
            await screen.see(
                "Neutron::Subnet", "Used from outside", "bastion/host", within="#detail"
            )

            await screen.press("W")
            await screen.see("└─ ● bastion", "used by 1 stack", "bastion/host")
            await screen.press("j", "enter")
            await screen.see("bastion · CHECK_FAILED")
            await screen.press("enter", "/")
            await screen.type(address)
            await screen.see("1 shown", "host")
            await screen.press("escape")

            [server] = engine.project.read().find("bastion-do-not-touch")
            engine.edit_cloud().set(server.id, {"name": "bastion"})
            added = engine.show("bastion").resources["access"].additions[0]
            engine.edit_cloud().remove(added.rpartition("(")[2][:-1])
            await screen.press("A")
            await screen.see("No drift in 2 stacks.")
            await screen.press("escape")
            await screen.gone("drifted")

    asyncio.run(drive())
