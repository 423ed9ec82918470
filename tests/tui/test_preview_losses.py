"""The Preview page names the volumes that are deleted with a server, and keeps a moved resource."""

from bench import hot, probe, ref, resource
from screen_support import terminal


async def test_a_preview_names_the_volume_that_goes_with_a_server(bench):
    disks = [{"volume_id": ref("disk"), "delete_on_termination": True}]
    vm = resource("Nova::Server", flavor="m1.tiny", block_device_mapping_v2=disks)
    disk = resource("Cinder::Volume", size=1, image="cirros", name="[b]")
    bench.apply(hot({"disk": disk, "vm": vm}))
    async with terminal(bench.engine) as screen:
        await screen.see("s · CREATE_COMPLETE")
        await screen.press("D")
        await screen.see("Preview · Delete s", "2 to delete")
        await screen.press("G")
        await screen.see("destroys  volume disk ('[b]',")


async def test_changing_a_parameter_keeps_a_moved_volume(bench):
    resources = {"vol": resource("Cinder::Volume", size=1), "a": probe(value={"get_param": "note"})}
    bench.apply(hot(resources, parameters={"note": {"type": "string", "default": "old"}}))
    bench.engine.move("s", "vol", "data")
    async with terminal(bench.engine) as screen:
        await screen.see("s · CREATE_COMPLETE")
        await screen.press("P")
        await screen.see("note", "old")
        await screen.type("new")
        await screen.press("enter")
        await screen.see("1 to update, 1 unchanged", "data")
