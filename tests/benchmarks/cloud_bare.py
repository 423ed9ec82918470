"""Creates and deletes the stack of cloud.py with no engine, making each call as early as it can.

python tests/benchmarks/cloud_bare.py create|delete CLOUD NAME IDS_FILE [SERVERS] [--same-calls]

By default it makes only the necessary calls, and so shows how fast the cloud itself can go.
With --same-calls it also makes stackview's reads, and ignores their answers: those of the preview
all at once before the first write, a step's checks before its write, and its read-backs in the
background, where nothing waits for them. It plans nothing, and could not recover from a failure.
"""

import json
import os
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import requests
import yaml

POLL_SECONDS = 0.5
# Each server's name, and its security group. Those of the group `web` get a floating IP.
SERVERS = {"web1": "web", "web2": "web", "web3": "web", "db1": "db", "db2": "db"}
# Each rule's group, its port, and the group that may connect, or None for anybody.
RULES = [
    ("web", 22, None),
    ("web", 80, None),
    ("web", 443, None),
    ("db", 22, "web"),
    ("db", 5432, "web"),
]
CIDR, IMAGE, FLAVOR, PUBLIC = "10.77.0.0/24", "cirros", "m1.tiny", "public"
_VERSIONS = {"network": "/v2.0", "image": "/v2"}
# By service: what stackview reads before its first step, for a create and for a delete alike.
PREVIEW_READS = {
    "identity": "/",
    "network": "/extensions /quotas/{project}/details /networks /subnets /segments /ports /trunks "
    "/routers /floatingips /security-groups /vpn/vpnservices",
    "compute": "/limits / /limits /servers/detail /os-server-groups /os-keypairs /flavors/{flavor} "
    "/flavors/detail /flavors/detail",
    "block-storage": "/limits / /os-quota-sets/{project}?usage=True /volumes/detail "
    "/snapshots/detail /types /types/default",
    "placement": "/resource_providers /",
}
# What it reads besides for a create, most of it to check the fit again just before the apply.
CREATE_READS = {
    "orchestration": "/stacks?name={name}",
    "network": "/networks?name={public} /networks?name={public} /quotas/{project}/details",
    "compute": "/limits /os-keypairs /os-keypairs /flavors/{flavor} /flavors/detail",
    "image": "/images?name={image} /images?name={image} /images?name={image}",
    "block-storage": "/limits",
    "placement": "/resource_providers",
}


class Client:
    """Calls the services of one cloud of clouds.yaml, which signs in with a password."""

    def __init__(self, cloud, same_calls=False):
        self.same_calls = same_calls
        entry = yaml.safe_load(Path(os.environ["OS_CLIENT_CONFIG_FILE"]).read_text())
        entry = entry["clouds"][cloud]
        auth, self.http = entry["auth"], requests.Session()
        user = {"name": auth["username"], "password": auth["password"]}
        user["domain"] = {"id": auth["user_domain_id"]}
        project = {"name": auth["project_name"], "domain": {"id": auth["project_domain_id"]}}
        identity = {"methods": ["password"], "password": {"user": user}}
        body = {"auth": {"identity": identity, "scope": {"project": project}}}
        answer = self.http.post(f"{auth['auth_url']}/auth/tokens", json=body)
        answer.raise_for_status()
        self.http.headers["X-Auth-Token"] = answer.headers["X-Subject-Token"]
        self.http.headers["X-OpenStack-Nova-API-Version"] = "2.79"
        self._listing_lock, self._listed_at, self._listed = threading.Lock(), 0, set()
        self.project = answer.json()["token"]["project"]["id"]
        self.roots = {
            service["type"]: endpoint["url"].rstrip("/") + _VERSIONS.get(service["type"], "")
            for service in answer.json()["token"]["catalog"]
            for endpoint in service["endpoints"]
            if (endpoint["interface"], endpoint["region"]) == ("public", entry["region_name"])
        }
        self._first_calls = {service: threading.Lock() for service in self.roots}
        self._answered = {service: threading.Event() for service in self.roots}

    def _send(self, method, service, path, body=None):
        """Make a call. As in stackview, the first one to each service goes alone."""
        if not self._first_calls[service].acquire(blocking=False):
            self._answered[service].wait()
        try:
            return self.http.request(method, self.roots[service] + path, json=body)
        finally:
            self._answered[service].set()

    def call(self, method, service, path, body=None):
        """Return the body of the answer, or None if it has none or is a 404."""
        answer = self._send(method, service, path, body)
        if answer.status_code == 404 and method != "POST":
            return None
        assert answer.ok, f"{method} {path}: {answer.text}"
        return answer.json() if answer.content else None

    def read(self, service, *paths):
        """Make reads that only stackview needs, if the calls are to be the same."""
        for path in paths if self.same_calls else ():
            answer = self._send("GET", service, path)
            # A member may not read Placement, and a name is tried as an id first.
            assert answer.ok or answer.status_code in (403, 404), f"GET {path}: {answer.text}"

    def make(self, service, key, **fields):
        return self.call("POST", service, f"/{key.replace('_', '-')}s", {key: fields})[key]["id"]

    def wait_for_volume(self, id, wanted):
        """Poll until a volume has the wanted status. None stands for a volume that is gone."""
        while True:
            time.sleep(POLL_SECONDS)
            found = self.call("GET", "block-storage", f"/volumes/{id}")
            status = found and found["volume"]["status"]
            if status == wanted:
                return id
            assert status and not status.startswith("error"), f"volume {id} is {status}"

    def wait_while_listed(self, id, query=""):
        """Poll until a listing lacks a server. All servers share it, which costs Nova least."""
        began = time.monotonic()
        while time.monotonic() < began + 120:
            time.sleep(0.02)
            with self._listing_lock:
                if time.monotonic() > self._listed_at + POLL_SECONDS:
                    self._listed_at = time.monotonic()
                    servers = self.call("GET", "compute", f"/servers{query}")["servers"]
                    self._listed = {server["id"] for server in servers}
                if self._listed_at > began and id not in self._listed:
                    return id
        raise TimeoutError(f"server {id}")

    def find(self, service, key, name, query=""):
        listed = self.call("GET", service, f"/{key}s{query}")[f"{key}s"]
        return next(item["id"] for item in listed if item["name"] == name)


def preview(cloud, start, name, more):
    """Make the reads of stackview's preview all at once, and wait for them."""
    names = {"flavor": FLAVOR, "image": IMAGE, "public": PUBLIC, "name": name}
    reads = [
        start(cloud.read, service, path)
        for service, paths in [*PREVIEW_READS.items(), *more.items()]
        for path in paths.format(project=cloud.project, **names).split()
    ]
    for read in reads:
        read.result()


def create(cloud, start, name, servers, ids):
    """Create everything. Each id goes into `ids` as soon as it is known."""

    def make(label, service, key, **fields):
        def post():
            known = {k: v.result() if isinstance(v, Future) else v for k, v in fields.items()}
            ids[label] = cloud.make(service, key, **known)
            if key != "volume":
                start(cloud.read, service, f"/{key.replace('_', '-')}s/{ids[label]}")
            return ids[label]

        return start(post)

    image = start(cloud.find, "image", "image", IMAGE, f"?name={IMAGE}")
    flavor = start(cloud.find, "compute", "flavor", FLAVOR)
    public = start(cloud.find, "network", "network", PUBLIC, f"?name={PUBLIC}")
    preview(cloud, start, name, CREATE_READS)
    start(cloud.read, "compute", f"/flavors/{FLAVOR}")
    start(cloud.read, "network", f"/networks?name={PUBLIC}")
    net = make("net", "network", "network", name=name)
    subnet = make("subnet", "network", "subnet", network_id=net, cidr=CIDR, ip_version=4)
    start(lambda: cloud.read("network", f"/segments?network_id={net.result()}"))
    start(lambda: cloud.read("network", f"/subnets/{subnet.result()}", f"/networks/{net.result()}"))
    gateway = start(lambda: {"network_id": public.result()})
    router = make("router", "network", "router", name=name, external_gateway_info=gateway)

    def add_interface():
        cloud.read("network", f"/ports?device_id={router.result()}")
        path = f"/routers/{router.result()}/add_router_interface"
        ids["interface"] = cloud.call("PUT", "network", path, {"subnet_id": subnet.result()})["id"]
        start(cloud.read, "network", f"/routers/{router.result()}")

    interface = start(add_interface)
    groups = {g: make(g, "network", "security_group", name=f"{name}-{g}") for g in ("web", "db")}
    for group, port, source in RULES:
        rule = {"direction": "ingress", "protocol": "tcp", "remote_group_id": groups.get(source)}
        rule |= {"port_range_min": port, "port_range_max": port, "security_group_id": groups[group]}
        make(f"{group}_{port}", "network", "security_group_rule", **rule)

    def add_server(server, group):
        volume = make(f"{server}_volume", "block-storage", "volume", name=name, size=1)
        ready = start(lambda: cloud.wait_for_volume(volume.result(), "available"))
        fields = {"fixed_ips": [{"subnet_id": subnet.result()}], "network_id": net}
        fields["security_groups"] = [groups[group].result()]
        port = make(f"{server}_port", "network", "port", name=name, **fields).result()
        fields = {"imageRef": image, "flavorRef": flavor, "networks": [{"port": port}]}
        made = make(server, "compute", "server", name=name, key_name="default", **fields)
        if group == "web":
            routed = start(lambda: interface.result() or port)
            make(
                f"{server}_ip", "network", "floatingip", floating_network_id=public, port_id=routed
            )
        id = cloud.wait_while_listed(made.result(), "?status=BUILD")
        start(cloud.read, "compute", f"/servers/{id}")
        start(cloud.read, "network", f"/ports?device_id={id}", f"/floatingips?port_id={port}")
        cloud.read("block-storage", *[f"/volumes/{ready.result()}"] * 2)
        body = {"volumeAttachment": {"volumeId": ready.result()}}
        cloud.call("POST", "compute", f"/servers/{id}/os-volume_attachments", body)
        ids[f"{server}_attachment"] = volume.result()
        cloud.wait_for_volume(volume.result(), "in-use")
        start(cloud.read, "compute", f"/servers/{id}/os-volume_attachments/{volume.result()}")
        start(cloud.read, "block-storage", f"/volumes/{volume.result()}")

    for server in servers:
        start(add_server, server, SERVERS[server])


def delete(cloud, start, name, ids):
    """Delete whatever has an id in `ids`, each object before those that it depends on."""

    def remove(label, service, key, *after):
        for earlier in after:
            earlier.result()
        if label in ids:
            path = f"/{key.replace('_', '-')}s/{ids[label]}"
            if key in ("server", "volume", "port"):  # Whether data is lost, or it is in use.
                cloud.read(service, path)
            elif key == "network":
                cloud.read(service, f"/subnets?network_id={ids[label]}")
            cloud.call("DELETE", service, path)
            if key == "server":
                start(cloud.read, service, path)
                cloud.wait_while_listed(ids[label])
                start(cloud.read, service, path)
            elif key == "volume":
                cloud.wait_for_volume(ids[label], None)

    def detach(server):
        if volume := ids.get(f"{server}_attachment"):
            path = f"/servers/{ids[server]}/os-volume_attachments/{volume}"
            cloud.read("block-storage", f"/volumes/{volume}")
            cloud.call("DELETE", "compute", path)
            cloud.wait_for_volume(volume, "available")
            start(cloud.read, "compute", path)
            start(cloud.read, "block-storage", f"/volumes/{volume}")

    def remove_interface(*after):
        for earlier in after:
            earlier.result()
        if "interface" in ids:
            path = f"/routers/{ids['router']}/remove_router_interface"
            cloud.read("network", f"/ports?device_id={ids['router']}")
            cloud.call("PUT", "network", path, {"subnet_id": ids["subnet"]})
            start(cloud.read, "network", f"/routers/{ids['router']}")

    servers = " ".join(f"/servers/{ids[server]}" for server in SERVERS if server in ids)
    networks = f"/networks/{ids.get('net')} /networks?name={PUBLIC}"
    preview(cloud, start, name, {"compute": f"{servers} /flavors/detail", "network": networks})
    addresses, ports = [], []
    for server in SERVERS:
        detached = start(detach, server)
        addresses.append(start(remove, f"{server}_ip", "network", "floatingip"))
        gone = start(remove, server, "compute", "server", detached)
        ports.append(start(remove, f"{server}_port", "network", "port", gone, addresses[-1]))
        start(remove, f"{server}_volume", "block-storage", "volume", detached)
    rules = [start(remove, f"{g}_{port}", "network", "security_group_rule") for g, port, _ in RULES]
    for group in ("web", "db"):
        users = (port for port, own in zip(ports, SERVERS.values(), strict=True) if own == group)
        start(remove, group, "network", "security_group", *users, *rules)
    interface = start(remove_interface, *addresses)
    start(remove, "router", "network", "router", interface)
    subnet = start(remove, "subnet", "network", "subnet", interface, *ports)
    start(remove, "net", "network", "network", subnet)


def main(action, cloud, name, ids_file, *more):
    servers = [word for word in more if word != "--same-calls"]
    client = Client(cloud, "--same-calls" in more)
    ids = json.loads(Path(ids_file).read_text()) if action == "delete" else {}
    pool, started = ThreadPoolExecutor(100), []

    def start(*call):
        started.append(future := pool.submit(*call))
        return future

    if action == "create":
        create(client, start, name, servers or SERVERS, ids)
    else:
        delete(client, start, name, ids)
    errors = [future.exception() for future in started]  # The list grows meanwhile.
    Path(ids_file).write_text(json.dumps(ids))
    for error in filter(None, errors):
        raise error


if __name__ == "__main__":
    main(*sys.argv[1:])
