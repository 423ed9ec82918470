"""What a preview suggests can be done in the preview, by the key that it names."""

from bench import hot, probe, ref, resource, server
from screen_support import terminal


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
        assert "`stackview" not in screen.text
        await screen.press("M")
        await screen.see("Move old to new?")
        await screen.press("y")
        await screen.see("1 to delete, 1 unchanged")
        assert "M move" not in screen.text
        await screen.press("U")
        await screen.see("Unprotect guarded?")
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
