"""The samples that are installed with the program."""

from importlib.resources import files
from pathlib import Path

# By file in `templates`: a name for the stack, and what it shows.
TEMPLATES = {
    "three-tier": ("shop", "load balancer, web group, nested database"),
    "pinned-workers": ("workers", "pinned CPUs, one NUMA cell each"),
    "one-server": ("server", "see where a flavor lands, or why not"),
}
# The same for `manifests`.
MANIFESTS = {"tour": ("tour", "a manifest of tasks that needs no server")}


def sample(name: str) -> Path:
    """A real path, since a template names other files and a stack remembers where it came from."""
    return Path(str(files("stackview.samples") / name))


def suggested_name(file: Path) -> str:
    """For a stack made from this file, if it is a sample."""
    return (TEMPLATES | MANIFESTS).get(file.stem, ("", ""))[0] if is_sample(file) else ""


def is_sample(file: Path) -> bool:
    # In an editable install each file is a link, and so is judged by where it is named too.
    folder = sample("")
    return any(
        path.is_relative_to(home)
        for path in (file.absolute(), file.resolve())
        for home in (folder, sample("__init__.py").resolve().parent)
    )
