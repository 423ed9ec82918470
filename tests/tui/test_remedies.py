"""What a preview suggests can be done in the preview, by the key that it names."""

import re

from bench import actions, hot, probe, ref, resource, server
from screen_support import terminal

from stackview.engine import Engine


async def test_a_rename_is_moved_and_a_protection_lifted_from_the_preview(bench):
    disk = resource("Cinder::Volume", size=1)
    bench.apply(hot({"old": disk, "guarded": probe()}))
    before = bench.ids()["old"]
    bench.engine.protect("s", "guarded")
    bench.write("main.yaml", hot({"new": disk}))
    async with terminal(bench.engine) as screen:
        await screen.see("s · CREATE_COMPLETE")
        await screen.press("p")
        await screen.see("M (move) keeps it", "U (unprotect) allows that", " M move ")
        assert "`stackview" not in screen.text and "a apply" not in screen.text
        await screen.press("M")
        await screen.see("Move old to new?")
        await screen.press("y")
        await screen.see("1 to delete, 1 unchanged")
        assert "M move" not in screen.text
        await screen.press("U")
        await screen.see("Unprotect guarded?", "belongs to the stack s.")
        await screen.press("y")
        await screen.gone("REFUSED")
        await screen.apply()
        await screen.see("s · UPDATE_COMPLETE")
    assert bench.ids() == {"new": before}


async def test_a_rename_that_cannot_be_planned_is_moved_too(bench):
    def template(name):
        port = resource("Neutron::Port", network="private")
        return hot({"port": port, name: server(networks=[{"port": ref("port")}])})

    bench.apply(template("old"))
    before = bench.ids()["old"]
    bench.write("main.yaml", template("new"))
    async with terminal(bench.engine) as screen:
        await screen.see("s · CREATE_COMPLETE")
        await screen.press("p")
        await screen.see("There is no plan until", " M move ")
        await screen.press("M", "y")
        await screen.see("no changes, 2 unchanged")
    assert bench.ids()["new"] == before


async def test_a_saved_plan_says_that_its_remedy_is_a_shell_command(bench):
    bench.apply(hot({"old": resource("Cinder::Volume", size=1)}))
    plan = bench.preview(hot({"new": resource("Cinder::Volume", size=1)}))
    bench.engine.save_plan(plan, file := bench.folder / "rename.plan")
    async with terminal(bench.engine, file=file) as screen:
        await screen.see("`stackview move s old new` in a shell", "a apply")
        assert "M move" not in screen.text


async def test_forget_and_refresh_work_in_the_preview_unless_it_is_read_only(bench):
    net = resource("Neutron::Net", name="ours")
    ids = bench.apply(hot({"disk": resource("Cinder::Volume", size=1), "net": net})) and bench.ids()
    bench.engine.edit_cloud().set("s/net", {"name": "theirs"})
    bench.run_check()
    external = {"type": "OS::Cinder::Volume", "external_id": ids["disk"]}
    bench.write("main.yaml", hot({"borrowed": external, "net": net}))
    with Engine(bench.engine.home, bench.engine.config, state=bench.state, read_only=True) as shown:
        async with terminal(shown) as screen:
            await screen.see("s · CHECK_FAILED")
            await screen.press("p")
            await screen.see("`stackview forget s disk` in a shell")
            await screen.command("forget")
            await screen.until(lambda: "no command 'forget'" in "".join(screen.app._warned))
    async with terminal(bench.engine) as screen:
        await screen.see("s · CHECK_FAILED")
        await screen.press("p")
        await screen.see(":forget lets it go", ":refresh plans its repair")
        await screen.command("forget")
        await screen.see("Forget disk?")
        await screen.type("s")
        await screen.press("enter")
        await screen.gone("REFUSED")
        await screen.see("a apply")
        assert bench.ids() == {"net": ids["net"]} and bench.objects("volume")
        await screen.command("refresh")
        await screen.see("Preview · Refresh s", re.compile("~ net .* update"))


def test_forget_names_only_the_old_side_of_an_unfinished_replacement(bench):
    def template(policy, **more):
        return hot({"group": resource("Nova::ServerGroup", policies=[policy]), **more})

    old = bench.apply(template("affinity")).resources["group"].id
    bench.run(bench.preview(template("anti-affinity", bad=probe(fail=True, value=ref("group")))))
    new = bench.ids()["group"]
    kept = template("anti-affinity", old={"type": "OS::Nova::ServerGroup", "external_id": old})
    (remedy,) = bench.preview(kept).remedies
    bench.engine.forget(remedy.stack, *remedy.paths)
    assert bench.ids()["group"] == new != old
    assert "group" not in actions(bench.preview(kept))
