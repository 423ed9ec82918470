"""Guests for software deployments: the real agent, and a plain client that a test drives."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from email import message_from_string
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from bench import eventually
from manifest_support import TESTS, peer_folder

# The default collectors call the cloud's metadata address, so all others are taken out of it.
COLLECT = """
import sys
from os_collect_config import collect
collect.COLLECTORS = {"request": collect.COLLECTORS["request"]}
sys.exit(collect.main(sys.argv))
"""
# os-apply-config's command would also log to /var/log.
RENDER = """
import os, sys
from os_apply_config.apply_config import install_config
install_config(os.environ["OS_CONFIG_FILES"].split(":"), *sys.argv[1:], False)
"""


def boot(user_data, root):
    """Run the user data's part handler as cloud-init would, below `root`. Return what it wrote."""
    parts = {part.get_content_subtype(): part for part in message_from_string(user_data).walk()}
    handler, source = {}, parts["part-handler"].get_payload()
    exec(source.replace("/var/lib", f"{root}/var/lib"), handler)
    (wanted,) = handler["list_types"]()
    part = parts[wanted.removeprefix("text/")]
    handler["handle_part"](None, "__begin__", None, None)
    handler["handle_part"](None, wanted, part.get_filename(), part.get_payload())
    return root / "var/lib/heat-cfntools/cfn-init-data"


def call(method, url, body=None):
    """Make a request with no credentials, and return its status and body."""
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    connection = HTTPConnection(parts.netloc, timeout=20)
    content = body if isinstance(body, bytes | None) else json.dumps(body)
    try:
        connection.request(method, f"{parts.path}?{parts.query}", content)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def inputs_of(entry):
    return {given["name"]: given["value"] for given in entry["inputs"]}


class PlainGuest:
    """Polls a document, and answers its entries when the test says so."""

    def __init__(self, settings):
        self.url, self.seen = settings["request"]["metadata_url"], set()

    def document(self):
        status, body = call("GET", self.url)
        assert status == 200
        return json.loads(body)

    def new_entries(self, count=1):
        """Wait until the document has this many entries that the guest has not seen."""

        def unseen():
            found = [e for e in self.document()["deployments"] if e["id"] not in self.seen]
            return found if len(found) >= count else None

        entries = eventually(unseen)
        self.seen |= {entry["id"] for entry in entries}
        return entries

    def answer(self, entry, body=None):
        given = inputs_of(entry)
        return call(given["deploy_signal_verb"], given["deploy_signal_id"], body or {})[0]


@cache
def _installed():
    folder, path = peer_folder("guest"), f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    words = [TESTS / "peers/guest", "install", folder]
    subprocess.run(words, check=True, env=os.environ | {"PATH": path})
    return folder.absolute()


@contextmanager
def real_agent(user_data, root):
    """Run os-collect-config and heat-agents, set up from a server's user data, below `root`.

    Yields the file in which the agent keeps the document that it has polled.
    """
    programs, agents = _installed() / "venv/bin", _installed() / "agents"
    python, heat_config = programs / "python", agents / "heat-config"
    (root / "hooks").mkdir(parents=True)
    (root / "hooks/script").symlink_to(agents / "heat-config-script/install.d/hook-script.py")
    (root / "render.py").write_text(RENDER)
    env = {
        "PATH": f"{programs}:/usr/bin:/bin",
        "HOME": root,
        "GUEST_ROOT": root,
        "HEAT_CONFIG_HOOKS": root / "hooks",
        "HEAT_SHELL_CONFIG": root / "var/run/heat-config/heat-config",
        "HEAT_CONFIG_DEPLOYED": root / "deployed",
        "HEAT_CONFIG_DEPLOYED_OLD": root / "deployed",
        "HEAT_CONFIG_NOTIFY": heat_config / "bin/heat-config-notify",
        "HEAT_SCRIPT_WORKING": root / "scripts",
        "HEAT_SCRIPT_OUTPUTS": root / "outputs",
    }
    render = [python, root / "render.py", heat_config / "os-apply-config", root]
    subprocess.run(render, check=True, env=env | {"OS_CONFIG_FILES": boot(user_data, root)})
    # The image's own template has now written the agent's settings. Only their URL is used.
    written = (root / "etc/os-collect-config.conf").read_text()
    assert "collectors = request" in written
    request = written[written.index("[request]") :]
    assert "metadata_url = http://127.0.0.1:" in request and "collectors" not in request
    (root / "agent.conf").write_text(request)
    deploy = heat_config / "os-refresh-config/configure.d/55-heat-config"
    words = [python, "-c", COLLECT, "--config-file", root / "agent.conf"]
    words += ["--command", f"{' '.join(map(str, render))} && {python} {deploy}"]
    words += ["--cachedir", root / "cache", "--backup-cachedir", root / "backup"]
    words += ["--min-polling-interval", "0.5", "--polling-interval", "0.5", "request"]
    with (root / "agent.log").open("w") as log:
        agent = subprocess.Popen(words, env=env, stdout=log, stderr=log, start_new_session=True)
    try:
        yield root / "cache/request.json"
    finally:
        os.killpg(agent.pid, signal.SIGKILL)
        agent.wait()
