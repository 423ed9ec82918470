"""Turns a service's address, from the catalog or an override, into the root of its API.

The SDK's own discovery is not used for this. It fails on Octavia, which has no version document
at `/v2.0`, and it follows links that name the host that an override is meant to avoid.
"""

import re
from urllib.parse import urlsplit

# The API version that each service is called with. Placement has none in its paths.
_VERSIONS = {
    "identity": "v3",
    "compute": "v2.1",
    "network": "v2.0",
    "block-storage": "v3",
    "image": "v2",
    "load-balancer": "v2.0",
    "object-store": "v1",
    "orchestration": "v1",
}
# What must follow the version. Cinder has needed no project there since API 3.67.
_PROJECT_PATHS = {"block-storage": "/{}", "object-store": "/AUTH_{}", "orchestration": "/{}"}
_VERSIONED = re.compile(r"(?P<root>.*)/(?P<version>v\d+(\.\d+)?)(?P<project>/[^/]+)?")


def api_root(service_type: str, url: str, project_id: str) -> str:
    """Return the URL that the service's paths are appended to.

    `url` may end before the version, with it, or with the project that follows it.
    """
    parts = urlsplit(url)
    root, version, project = parts.path.rstrip("/"), _VERSIONS.get(service_type), ""
    if version is None:
        return url.rstrip("/")
    found = _VERSIONED.fullmatch(root)
    takes_project = service_type == "compute" or service_type in _PROJECT_PATHS
    if found and (takes_project or not found["project"]):
        root, project = found["root"], found["project"] or ""
        if service_type == "load-balancer" and found["version"] == "v2":
            version = "v2"  # Octavia serves both, and a proxy may forward only one.
        if service_type == "block-storage" or root.endswith("/swift"):
            project_id = ""  # These work as given: a newer Cinder, and Ceph's `/swift/v1`.
    if not project and project_id:
        project = _PROJECT_PATHS.get(service_type, "").format(project_id)
    return parts._replace(path=f"{root}/{version}{project}").geturl()
