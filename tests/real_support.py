"""Starts the real OpenStack services, and kills the command in the middle of its work on them."""

import fcntl
import itertools
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from manifest_support import TESTS, peer_folder

PORTS_PER_CLOUD = 30

# Runs the command, and dies once the service has taken this call, before its answer is read.
VICTIM = """
import os, re, signal, sys
from stackview.engine.clouds.openstack.api import Api
from stackview.tui.cli import main

send = Api.send

def mortal(self, method, path, *more, **how):
    response = send(self, method, path, *more, **how)
    if re.fullmatch(sys.argv[1], f"{method} {path}"):
        os.kill(os.getpid(), signal.SIGKILL)
    return response

Api.send = mortal
main(sys.argv[2:])
"""


def killed_after(call, *command):
    """Run a command on the real services, and SIGKILL it just after it makes a matching API call.

    `call` is a pattern for a method and a path, such as `POST /servers`.
    """
    words = [sys.executable, "-c", VICTIM, call, *command, "--yes", "--os-cloud", "peer"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stdout + done.stderr


class ChangeLog:
    """Tells from the services' own logs which of them anybody has asked to change something."""

    _CHANGE = re.compile(rb'"(POST|PUT|PATCH|DELETE) (?!/v3/auth/tokens)')

    def __init__(self, clouds_file):
        self._folder = clouds_file.parent / "openstack-state/log"
        self._read = {}

    def has_changed(self, service):
        """Say whether a service has had such a request since this was last asked of it."""
        names = (f"{service}-api.log", f"{service}.log")
        path = next(path for name in names if (path := self._folder / name).exists())
        with path.open("rb") as log:
            log.seek(self._read.get(service, 0))
            news = log.read()
            self._read[service] = log.tell()
        return bool(self._CHANGE.search(news))


def describe_trouble():
    """Name the services of the selected cloud that have died, and quote each one's last error."""
    state = Path(os.environ["OS_CLIENT_CONFIG_FILE"]).parent / "openstack-state"
    lines = [
        f"{file.name} has died"
        for file in (state / "pid").iterdir()
        if not Path("/proc", file.read_text().strip()).exists()
    ]
    for log in (state / "log").iterdir():
        errors = re.findall(r"^(?:.* ERROR |[\w.]+Error).*", log.read_text(errors="replace"), re.M)
        lines += [f"{log.name}: {error[:200]}" for error in errors[-1:]]
    return "\n".join(lines)


@contextmanager
def real_openstack():
    """Yield the folder of a running OpenStack that is this process's alone.

    Test processes that run side by side get a cloud each, and share one installation. A cloud
    that is running already is used, and left running.
    """
    first, script = peer_folder("openstack"), TESTS / "peers/openstack"
    first.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        with (first / "start.lock").open("w") as starting:
            fcntl.flock(starting, fcntl.LOCK_EX)
            number = next(n for n in itertools.count() if _try_lock(first / f"{n}.lock", held))
            folder = peer_folder(f"openstack-{number}") if number else first
            port = int(os.environ.get("OPENSTACK_PEER_PORT", "18200")) + number * PORTS_PER_CLOUD
            if not folder.exists():
                folder.mkdir()
                (folder / "openstack-venv").symlink_to(first.absolute() / "openstack-venv")
            if not ((folder / "clouds.yaml").exists() and _is_listening(port)):
                given = {"OPENSTACK_PEER_WITH": "all", "OPENSTACK_PEER_PORT": str(port)}
                words, quiet = [script, "up", folder], subprocess.DEVNULL
                subprocess.run(words, check=True, stdout=quiet, env=os.environ | given)
                held.callback(subprocess.run, [script, "down", folder], check=True)
        yield folder


def admin_client(clouds_file, service_type, **options):
    """Return a plain HTTP client of one service, signed in as the admin."""
    from keystoneauth1.adapter import Adapter
    from openstack.config import OpenStackConfig

    region = OpenStackConfig(config_files=[str(clouds_file)]).get_one("peer")
    return Adapter(region.get_session(), service_type, interface="public", **options)


def set_metrics(clouds_file, value):
    """Give every metric this value, and have Aodh evaluate its Gnocchi alarms once.

    Aodh calls an alarm's URLs just after this returns.
    """
    admin_client(clouds_file, "metric").post("/measure", json=value)


def use_numa_hosts(clouds_file, enabled):
    """Enable the NUMA hosts with quotas to match, or disable them and restore the stock quotas."""
    nova = admin_client(clouds_file, "compute", default_microversion="2.53")
    for service in nova.get("/os-services").json()["services"]:
        if service["host"] in ("numa1", "numa2", "numa3"):
            status = "enabled" if enabled else "disabled"
            nova.put(f"/os-services/{service['id']}", json={"status": status})
    limits = {"instances": 100, "cores": 400} if enabled else {"instances": 10, "cores": 20}
    nova.put(f"/os-quota-sets/{nova.get_project_id()}", json={"quota_set": limits})


def _try_lock(path, held):
    try:
        fcntl.flock(held.enter_context(path.open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
