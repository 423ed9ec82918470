"""A guest's standard output and error, under its deployment on the Stacks page."""

from bench import eventually, hot, ref, resource
from screen_support import terminal


async def test_a_failed_deployment_shows_what_its_guest_printed(bench):
    deploy = resource("Heat::SoftwareDeployment", server=ref("machine"))
    template = hot({"machine": resource("Heat::DeployedServer"), "deploy": deploy})
    operation = bench.engine.apply(bench.preview(template))
    eventually(lambda: any("waiting" in event.reason for event in bench.engine.events("s")))
    printed = {"deploy_stdout": "[/etc/x] \x1b[31mdone\n", "deploy_stderr": "old\n" * 100 + "full"}
    bench.engine.signal("s", "deploy", printed | {"deploy_status_code": 1})
    assert operation.wait(30)
    async with terminal(bench.engine) as screen:
        await screen.see("deploy")
        await screen.press("enter", "G")
        await screen.see("Standard output", "[/etc/x] done", "Standard error", "1 earlier line")
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.see("…old old full")
        await screen.press("enter", "G", "d")
        await screen.see("Standard output", "[/etc/x] done")
