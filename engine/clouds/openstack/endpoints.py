"""Turns a service's address, from the catalog or an override, into the root of its API.

The SDK's own discovery is not used for this. It fails on Octavia, which has no version document
at `/v2.0`, and it follows links that name the host that an override is meant to avoid.
"""

import re
from urllib.parse import urlsplit

from .api_settings import SERVICES

_VERSIONED = re.compile(r"(?P<root>.*)/(?P<version>v\d+(\.\d+)?)(?P<project>/[^/]+)?")


def api_root(service_type: str, url: str, project_id: str) -> str:
    """Return the URL that the service's paths are appended to.

    `url` may end before the version, with it, or with the project that follows it.
    """
    parts, settings = urlsplit(url), SERVICES[service_type]
    root, version, project = parts.path.rstrip("/"), settings.path_version, ""
    if not version:
        return url.rstrip("/")
    found = _VERSIONED.fullmatch(root)
    takes_project = service_type == "compute" or bool(settings.project_path)
    if found and (takes_project or not found["project"]):
        root, project = found["root"], found["project"] or ""
        if service_type == "load-balancer" and found["version"] == "v2":
            version = "v2"  # Octavia serves both, and a proxy may forward only one.
        if service_type == "block-storage" or root.endswith("/swift"):
            project_id = ""  # These work as given: a newer Cinder, and Ceph's `/swift/v1`.
    if not project and project_id:
        project = settings.project_path.format(project_id)
    return parts._replace(path=f"{root}/{version}{project}").geturl()
