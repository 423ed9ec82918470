"""Completion, the explanation and the verdict in Build's editor, by keys."""

import re
import threading

from screen_support import terminal
from textual import events

from stackview.engine import Inputs
from stackview.engine.building.forecast import Forecaster

START = "heat_template_version: 2021-04-16\nresources:\n  net: {type: OS::Neutron::Net}\n"
DISK = "  disk:\n    type: OS::Cinder::Volume\n    properties:\n      size: 1"


async def keys(screen, typed):
    """Send keys without waiting for the list, as a quick typist does."""
    for key in typed:
        screen.send({"\t": "tab", "\n": "enter", "↓": "down", "⇤": "shift+tab"}.get(key, key))
    await screen.pilot.pause(0)


async def test_complete_a_server_and_leave_plain_typing_alone(bench):
    async with terminal(bench.engine, (80, 24), file=bench.write("a.yaml", START)) as screen:
        await screen.see("✔ valid")
        area = screen.app.screen.area
        await keys(screen, "Gi\tweb:\nty\tserv")
        await screen.see("▸ OS::Nova::Server", "│ OS::Nova::ServerGroup", "A virtual machine")
        await keys(screen, "\t\npro\t\nfla\tm1.sm")
        await screen.see(re.compile(r"▸ m1.small +1 vCPU"), "flavor  The server's size")
        await keys(screen, "\t\nima\tcir\t\nnetworks: [{netw\t{get_r\t\t}]\nuser_data_f\t")
        await screen.see("│ RAW")
        await keys(screen, "↓\n")
        # Enter with the list open only starts a line, and a paste opens no list.
        await keys(screen, "\nname: get")
        await screen.see("▸ get_param")
        await keys(screen, "\n")
        screen.app.post_message(events.Paste("key"))
        await keys(screen, "\t")
        await screen.until(lambda: area.content.endswith("key "))
        assert area.content == START + (
            "  web:\n    type: OS::Nova::Server\n    properties:\n      flavor: m1.small\n"
            "      image: cirros\n      networks: [{network: {get_resource: net}}]\n"
            "      user_data_format: RAW\n      name: get\n      key "
        )

        await screen.press("enter", "ctrl+n")
        await screen.see("▸ admin_pass")
        row = next(y for y, line in enumerate(screen.text.split("\n")) if "│ availab" in line)
        await screen.pilot.click(offset=(20, row))
        await screen.until(lambda: area.content.endswith("availability_zone: "))


async def test_the_verdict_follows_the_text_and_is_never_stale(bench, monkeypatch):
    file = bench.write("a.yaml", START + DISK)
    bench.cloud(quotas={"gigabytes": 100})
    bench.complete(bench.engine.preview("shop", Inputs(file)))
    may_answer, forecast = threading.Event(), Forecaster.forecast
    monkeypatch.setattr(Forecaster, "forecast", lambda *a: may_answer.wait(60) and forecast(*a))
    may_answer.set()
    async with terminal(bench.engine, file=file) as screen:
        await screen.see("As a new stack", "✔ fits", "+ 2 to create", within="#forecast")
        screen.app.screen.show_file(file, stack="shop")
        await screen.see("To update shop", "no resource changes", within="#forecast")

        may_answer.clear()
        await screen.press("G", "i", "end", "0")
        await screen.see("working it out", within="#forecast")
        await screen.type("000000")
        await screen.see("size: 10000000", "✔ valid")
        assert "fits" not in screen.pane("#forecast")
        may_answer.set()
        await screen.see("✖ does not fit", "~ 1 to update", "gigabytes +9,999,999")
        await screen.see(re.compile(r"✖ 4 +disk: over the quota"), within="#problems")

        await screen.type(": [")
        await screen.see("Fix the errors to see", within="#forecast")
