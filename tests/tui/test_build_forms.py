"""Building a template without typing YAML: adding, the form, and edits on the graph."""

import re

import pytest
import yaml
from build_support import build_three_tiers, keys
from screen_support import terminal

from stackview.engine import Inputs

SITE = """\
# Keep this comment.
heat_template_version: 2021-04-16

resources:
  disk:
    type: OS::Cinder::Volume
    properties:
      size: 1  # and this one

  box:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.small
      networks:
        - network: private
"""


def row(*parts):
    return re.compile(".*".join(map(re.escape, parts)))


async def saved(screen, file):
    """Save the text, and return the file's data."""
    await screen.see("unsaved")
    await keys(screen, "<ctrl+s>")
    await screen.gone("unsaved")
    return yaml.safe_load(file.read_text())


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def test_three_tiers_from_an_empty_file_by_keys_alone(bench, monkeypatch):
    file = bench.write("shop.yaml", "")
    monkeypatch.setattr("stackview.tui.screens.build.editor.Editor.action_type", pytest.fail)
    async with terminal(bench.engine, (80, 24), file=file) as screen:
        await screen.see("b for a blueprint")
        pressed = await build_three_tiers(screen)
        pressed += await keys(screen, "p<enter>")
        await screen.apply()
        await screen.see("shop · CREATE_COMPLETE")
    assert pressed + 1 < 150
    assert len(bench.engine.history("shop")) == 1
    made = [kind for kind, _ in bench.objects()]
    wanted = {"server": 6, "member": 2, "volume": 1, "floatingip": 1, "router": 1}
    assert {kind: made.count(kind) for kind in wanted} == wanted
    given = {
        n: r.get("properties") for n, r in yaml.safe_load(file.read_text())["resources"].items()
    }
    group = [{"get_resource": "security_group"}]
    assert given["db"]["flavor"] == "m1.large"
    assert given["db"]["security_groups"] == group
    assert given["app"]["resource_def"]["properties"]["security_groups"] == group
    assert given["volume_attachment"]["instance_uuid"] == {"get_resource": "db"}
    assert given["floating_ip"]["port_id"] == {"get_attr": ["balancer", "vip_port_id"]}
    assert given["router_interface"]["subnet"] == given["balancer"]["vip_subnet"]


async def test_the_form_changes_values_lists_and_maps_and_says_what_that_does(bench):
    file = bench.write("site.yaml", SITE)
    bench.complete(bench.engine.preview("shop", Inputs(file)))
    async with terminal(bench.engine, (160, 48), file=file) as screen:
        await screen.see("✔ valid")
        await keys(screen, "m<enter>many<enter>")
        await screen.see("✖ 'size' must be an integer")
        await keys(screen, "5<enter>")
        await screen.see(row("size", "5", "~ in place"), "size: 5  # and this one")

        await keys(screen, "<escape>Gmj<enter>")
        await screen.see(row("m1.large", "4 vCPU", "room for"))
        await keys(screen, "large<enter>/metad<enter><enter>role<enter>[/web<enter>")
        await screen.see(row("role", "[/web"), row("flavor", "m1.large", "~ in place ("))
        await keys(screen, "/admin_p<enter><enter>hunter2")
        await screen.see("•••••••  ")
        assert "hunter2" not in screen.text
        await keys(screen, "<enter>")
        await screen.see(row("admin_pass", "******"), within="#form")
        await keys(screen, "-/security<enter><enter>default<enter>/flavor<enter>$size<enter>")
        await screen.see(row("flavor", "{get_param: size}"), within="#form")
        await keys(screen, "u")
        await screen.see(row("flavor", "m1.large"), within="#form")
        await keys(screen, "<ctrl+r>/networks<enter><enter>")
        await screen.see("item 1")
        await keys(screen, "u")
        await screen.gone("item 1")
        data = await saved(screen, file)
    assert data["parameters"]["size"]["default"] == "m1.large"
    assert data["resources"]["box"]["properties"] == {
        "image": "cirros",
        "flavor": {"get_param": "size"},
        "networks": [{"network": "private"}],
        "metadata": {"role": "[/web"},
        "security_groups": ["default"],
    }
    assert file.read_text().startswith("# Keep this comment.\n")
    assert file.stat().st_mode & 0o777 == 0o600  # It was given a password.


async def test_moves_and_new_files_follow_saving_and_undo(bench):
    file, nested = bench.write("site.yaml", SITE), bench.folder / "data.yaml"
    bench.complete(bench.engine.preview("shop", Inputs(file)))
    ids = bench.ids("shop")

    async def recorded(path):
        await screen.until(lambda: bench.ids("shop").get(path) == ids["disk"], path)
        await screen.gone("move to record")

    async with terminal(bench.engine, (100, 24), file=file) as screen:
        await screen.see("✔ valid")
        await keys(screen, "rone<enter>rtwo<enter>")
        await screen.see("two:", "with a move to record")
        assert bench.ids("shop") == ids
        await keys(screen, "<ctrl+s>")
        await recorded("two")
        await keys(screen, "*<enter><ctrl+s><ctrl+s>")
        await recorded("two/0")
        await keys(screen, "uuu<ctrl+s>")
        await recorded("disk")
        assert file.read_text() == SITE

        await keys(screen, "rthree<enter>:reload<enter>")
        await screen.see("─ site.yaml ─", "disk:")
        await keys(screen, "xXdata<enter>")
        await screen.see("type: data.yaml")
        assert "# and this one" in nested.read_text()
        await keys(screen, "u")
        await screen.until(lambda: not nested.exists())
        await keys(screen, "<ctrl+r>p<enter>")
        await screen.see("A move is not recorded")
        await keys(screen, "<enter>")
        await screen.see("enter preview")
        await recorded("data/disk")
        await keys(screen, "<escape>u")
        await screen.see("size: 1")
        assert nested.exists()  # The saved file still names it.
        await keys(screen, "<ctrl+s>")
        await recorded("disk")
        await screen.until(lambda: not nested.exists())
    assert file.read_text() == SITE
    assert {c.action for c in bench.engine.preview("shop", Inputs(file)).changes} == {"keep"}


async def test_a_new_file_with_declining_connecting_and_deleting(bench):
    file = bench.folder / "new.yaml"
    async with terminal(bench.engine, (80, 24), file=file) as screen:
        await screen.see("new.yaml · new")
        await keys(screen, "asubnet<enter>")
        await screen.see("▌+ OS::Neutron::Net", "none")
        await keys(screen, "none<enter>")
        await screen.see(row("▌", "network", "✖ needs a value"))
        await keys(screen, "<escape>anet<enter>Csub<enter>")
        await screen.see(row("▌subnet.network", "refer to net"))
        await keys(screen, "<enter>")
        await screen.see("network: {get_resource: net}", "✔ valid")
        await keys(screen, "<tab>gD")
        await screen.see("Delete net", "! subnet.network refers to net")
        await keys(screen, "delete<enter>")
        await screen.see("No resources yet")
        await keys(screen, "u")
        await screen.see("2 resources")
        assert not file.exists()
        assert (await saved(screen, file))["resources"].keys() == {"net", "subnet"}


async def test_the_form_follows_jumps_and_the_disk_and_new_files_follow_what_is_saved(bench):
    file = bench.write("site.yaml", SITE.replace("flavor:", "flavour:"))
    async with terminal(bench.engine, (80, 24), file=file) as screen:
        await screen.see("did you mean")
        await keys(screen, "m]")
        await screen.see("box · ")
        file.write_text(SITE.replace("m1.small", "m1.large"))
        await screen.see(row("flavor", "m1.large"), within="#form")

        await keys(screen, "<escape>Xkept<enter><ctrl+s>")
        await screen.until(lambda: "kept.yaml" in file.read_text())
        await keys(screen, "u:w copy.yaml<enter>")
        await screen.see("─ copy.yaml ─", "✔ valid")
        await keys(screen, "Xdropped<enter>")
        await screen.see("type: dropped.yaml")
        await keys(screen, ":open site.yaml<enter>")
        await screen.see("Discard them")
        await screen.press("down", "enter")
        await screen.see("─ site.yaml ─")
    assert (bench.folder / "kept.yaml").exists()  # site.yaml names it, though its copy does not.
    assert not (bench.folder / "dropped.yaml").exists()
