"""How the command shows a plan that loses a volume, or that is refused for that."""

from bench import hot, ref, resource


def create_stack_with_volume(bench):
    disks = [{"volume_id": ref("disk"), "delete_on_termination": True}]
    vm = resource("Nova::Server", flavor="m1.tiny", block_device_mapping_v2=disks)
    disk = resource("Cinder::Volume", size=1, image="cirros", name="precious")
    bench.apply(hot({"disk": disk, "vm": vm}))
    bench.write("main.yaml", hot())


def test_the_plan_names_the_volume_that_goes_with_a_server(cli, bench):
    create_stack_with_volume(bench)
    assert "it destroys the data of volume disk ('precious'" in cli("preview s -t main.yaml").stdout


def test_a_refused_plan_has_an_exit_status_of_its_own(cli, bench):
    create_stack_with_volume(bench)
    cli("preview s -t main.yaml --detailed-exitcode", status=4)
    bench.engine.protect("s", "disk")
    cli("preview s -t main.yaml --detailed-exitcode", status=6)
    cli("preview s -t main.yaml", status=0)
