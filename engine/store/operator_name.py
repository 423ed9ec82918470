"""The name under which the history records who ran an operation."""

import getpass
import os
import socket

from ..model.storable import to_storable_text


def current_operator() -> str:
    """Return `user@host`, by which the history names who ran an operation."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = str(os.getuid())
    return to_storable_text(f"{user}@{socket.gethostname()}")
