"""The samples that are installed with the program."""

from importlib.resources import files
from pathlib import Path

# By file in `templates`: a name for the stack, and what it shows.
TEMPLATES = {
    "three-tier": ("shop", "web group, application, nested database"),
    "pinned-workers": ("workers", "pinned CPUs, one NUMA cell each"),
    "one-server": ("server", "see where a flavor lands, or why not"),
}
# The same for `manifests`.
MANIFESTS = {"tour": ("tour", "a manifest of tasks that needs no server")}


def sample(name: str) -> Path:
    """A real path, since a template names other files and a stack remembers where it came from."""
    return Path(str(files("stackview.samples") / name))
