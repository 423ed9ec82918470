"""The Types tab, by keys."""

import re

from screen_support import terminal

from stackview.engine import Inputs


async def search(screen, words):
    await screen.press("escape")
    await screen.type(f"/{words}")
    await screen.press("enter")


async def test_search_by_name_property_and_description(bench):
    async with terminal(bench.engine, (160, 32)) as screen:
        await screen.press("4")
        await screen.see("✔ OS::Cinder::Volume", "✔ can be created")
        await search(screen, "nova server")
        await screen.see(
            "▌✔ OS::Nova::Server ",
            re.compile(r"flavor +string, required"),
            "an existing nova.flavor",
            "~ in place (reboot) if flavor_update_policy is RESIZE",
            "± replaces (data-loss, address-change) if flavor_update_policy is REPLACE",
        )
        await screen.press("enter", "G")
        await screen.see("- As in Heat, port_extra_properties", "Attributes", "first_address")
        await screen.press("escape")

        await search(screen, "dns_nameservers")
        await screen.see(re.compile(r"▌✔ OS::Neutron::Subnet +dns_nameservers"))
        await screen.see(re.compile(r"Properties.*\n.*dns_nameservers +list, default \[\]"))
        await search(screen, "datastore_type")
        await screen.see("▌  OS::Trove::Cluster", "validates and graphs, but cannot be created")
        await search(screen, "[/etc/x")
        await screen.see("No match. esc clears the filter.")
        await screen.press("a", "c", "y", "enter")
        await search(screen, "harestarter")
        await screen.see("Types · 0 of")
        await screen.press("H")
        await screen.see("OS::Heat::HARestarter")


async def test_copy_a_template_and_add_a_resource_to_a_blank_one(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.press("4")
        await screen.see("✔ can be created")
        await search(screen, "keypair")
        await screen.press("y", "c")
        await screen.see("heat_template_version")
        await screen.until(lambda: screen.app.clipboard)
        assert screen.app.clipboard == bench.engine.type_template("OS::Nova::KeyPair")

        await screen.press("a")
        await screen.see("untitled.yaml · unsaved", "type: OS::Nova::KeyPair", "○ key_pair")
        await screen.press("ctrl+s")
        await screen.see("Save as")
        await screen.type("keys.yaml")
        await screen.press("enter")
        await screen.see("─ keys.yaml ─")
    graph = bench.engine.graph(Inputs(bench.folder / "keys.yaml"))
    assert graph.resources == {"key_pair": "OS::Nova::KeyPair"}


async def test_a_faulty_mapping_leaves_the_rest_of_the_catalog(bench):
    registry = {"resource_registry": {"My::Lost": "OS::No::Such", "My::Disk": "OS::Cinder::Volume"}}
    bench.write("config/stackview/environment.d/mine.yaml", registry)
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.press("4")
        await screen.see("Some types were left out", "My::Lost")
        await screen.press("escape")
        await screen.see("✔ My::Disk", "stands for")
