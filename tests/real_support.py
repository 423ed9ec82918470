"""Kills the command in the middle of its work on the real services."""

import signal
import subprocess
import sys

# Runs the command, and dies once the service has taken this call, before its answer is read.
VICTIM = """
import os, re, signal, sys
from stackview.engine.clouds.openstack.api import Api
from stackview.engine.clouds.openstack.cloud import OpenStackCloud
from stackview.tui.cli import main

send = Api.send

def mortal(self, method, path, *more, **how):
    response = send(self, method, path, *more, **how)
    if re.fullmatch(sys.argv[1], f"{method} {path}"):
        os.kill(os.getpid(), signal.SIGKILL)
    return response

Api.send, OpenStackCloud.poll_seconds = mortal, 0.5
main(sys.argv[2:])
"""


def killed_after(call, *command):
    """`call` is a pattern for a method and a path, such as `POST /servers`."""
    words = [sys.executable, "-c", VICTIM, call, *command, "--yes", "--os-cloud", "peer"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stdout + done.stderr
