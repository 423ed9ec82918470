"""Finds the sample templates and manifests that are installed with the program."""

from importlib.resources import files
from pathlib import Path

# For each file in `templates`: a name for its stack, and a line on what it shows.
TEMPLATES = {
    "three-tier": ("shop", "load balancer, web group, nested database"),
    "pinned-workers": ("workers", "pinned CPUs, one NUMA cell each"),
    "one-server": ("server", "see where a flavor lands, or why not"),
}
# The same for `manifests`.
MANIFESTS = {"tour": ("tour", "a manifest of tasks that needs no server")}


def sample(name: str) -> Path:
    """Return the path of a sample file.

    It must be a real path, since templates name other files and a stack records its template's
    path.
    """
    return Path(str(files("stackview.samples") / name))


def suggested_name(file: Path) -> str:
    """Return a name for a stack made from this sample, or an empty text for any other file."""
    return (TEMPLATES | MANIFESTS).get(file.stem, ("", ""))[0] if is_sample(file) else ""


def is_sample(file: Path) -> bool:
    # In an editable install each file is a link, so both the link and its target are checked.
    folder = sample("")
    return any(
        path.is_relative_to(home)
        for path in (file.absolute(), file.resolve())
        for home in (folder, sample("__init__.py").resolve().parent)
    )
