"""Start-up does not grow with the number of types: a service is imported only when it is used."""

import subprocess
import sys

from bench import hot, ref, resource, server

REPORTING = """
import atexit, sys
from stackview.tui.cli import main

def report():
    prefix = "stackview.engine.services."
    found = {name.removeprefix(prefix) for name in sys.modules if name.startswith(prefix)}
    print(*sorted(found), file=sys.stderr)

atexit.register(report)
main(sys.argv[1:])
"""


# A server uses these to write its user data, and to deliver deployments to its guest.
SERVER_HELPERS = {
    *("heat", "heat.guest_channels", "heat.guest_delivery", "heat.mime", "heat.software_configs"),
    *("swift", "swift.headers", "swift.temp_urls"),
}


def modules_imported_by(*command):
    done = subprocess.run(
        [sys.executable, "-c", REPORTING, *command], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stderr.splitlines()[-1].split()


def test_a_command_imports_only_the_services_that_it_uses(bench):
    resources = {
        "net": resource("Neutron::Net"),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
        "server": server(networks=[{"subnet": ref("subnet")}]),
    }
    bench.apply(hot(resources), name="other")
    assert modules_imported_by("list") == []
    imported = modules_imported_by("preview", "s", "-t", bench.folder / "main.yaml")
    services = {name.partition(".")[0] for name in imported if name not in SERVER_HELPERS}
    assert services == {"glance", "neutron", "nova"}  # The server names an image.
