"""Benchmarks the search of a project with 200 stacks and 20,000 objects. Needs Linux.

python tests/benchmarks/project.py

The cloud is a mock that makes up each page as it is asked for. Half of the stacks are Heat's. The
screen is the installed command in a pseudo-terminal, as in `screen.py`.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

import yaml
from screen import BACKSPACE, STACKVIEW, Window, key_row, row

sys.path.insert(0, str(Path(__file__).parents[1]))

from bench import Bench, hot
from openstack_mock import MockCloud

from stackview.engine.model.cloud_binding import CloudBinding
from stackview.engine.model.records import Record
from stackview.engine.store import Writer

STACKS, PAGE, KEYS = 200, 1000, 300
# By kind: its type, how many each stack has, and where it is listed.
KINDS = {
    "network": ("OS::Neutron::Net", 1, "/network/v2.0/networks"),
    "subnet": ("OS::Neutron::Subnet", 1, "/network/v2.0/subnets"),
    "port": ("OS::Neutron::Port", 49, "/network/v2.0/ports"),
    "server": ("OS::Nova::Server", 49, "/compute/v2.1/servers/detail"),
}
TIMES = {"created_at": "2025-01-01T00:00:00Z", "updated_at": "2025-01-01T00:00:00Z"}


def id_of(kind, stack, number=0):
    return str(uuid5(NAMESPACE_URL, f"{kind} {stack} {number}"))


def made_up(kind, stack, number):
    """Return an object with about the fields that the real service sends."""
    id, address = id_of(kind, stack, number), f"10.{stack}.0.{number + 2}"
    mac = f"fa:16:3e:00:{stack:02x}:{number:02x}"
    item = {"id": id, "name": f"app{stack}-{kind}-{number}", "status": "ACTIVE", "tags": []}
    item |= {"project_id": "p1", "tenant_id": "p1", "description": "", **TIMES}
    if kind == "subnet":
        return item | {"network_id": id_of("network", stack), "cidr": f"10.{stack}.0.0/24"}
    if kind == "port":
        # One port of each stack is on the first stack's network.
        on = stack if number else 0
        item |= {"network_id": id_of("network", on), "mac_address": mac, "admin_state_up": True}
        item |= {"fixed_ips": [{"subnet_id": id_of("subnet", on), "ip_address": address}]}
        item |= {"device_id": id_of("server", stack, number), "device_owner": "compute:nova"}
        item |= {"security_groups": [], "allowed_address_pairs": [], "extra_dhcp_opts": []}
        item |= {"binding:vnic_type": "normal", "port_security_enabled": True, "revision_number": 4}
    if kind == "server":
        links = [{"rel": r, "href": f"http://nova.example/servers/{id}"} for r in ("self", "mark")]
        entry = {"addr": address, "version": 4, "OS-EXT-IPS-MAC:mac_addr": mac}
        flavor = {"original_name": "m1.small", "vcpus": 1, "ram": 2048, "disk": 20, "swap": 0}
        item |= {"flavor": flavor | {"extra_specs": {}}, "image": {"id": id_of("image", 0)}}
        item |= {"addresses": {f"app{stack}-network-0": [entry]}, "links": links, "metadata": {}}
        item |= {"hostId": id * 2, "user_id": "u", "key_name": None, "config_drive": ""}
        item |= {"OS-EXT-AZ:availability_zone": "nova", "OS-EXT-STS:vm_state": "active"}
        item |= {"os-extended-volumes:volumes_attached": [], "security_groups": [{"name": "web"}]}
    return item


def page_of(kind, query):
    each, start = KINDS[kind][1], int(query.get("marker", 0))
    end = min(start + PAGE, STACKS * each)
    page = {f"{kind}s": [made_up(kind, *divmod(n, each)) for n in range(start, end)]}
    if end < STACKS * each:
        page[f"{kind}s_links"] = [{"rel": "next", "href": f"/?marker={end}"}]
    return page


def resources_of(stack):
    for kind, (type, count, _) in KINDS.items():
        yield from ((f"{kind}{n}", type, kind, n) for n in range(count))


def heat_resources(stack, query):
    common = {"resource_status": "CREATE_COMPLETE", "creation_time": TIMES["created_at"]}
    return {
        "resources": [
            {"resource_name": name, "resource_type": type, **common}
            | {"physical_resource_id": id_of(kind, stack, n)}
            for name, type, kind, n in resources_of(stack)
        ]
    }


def fill_cloud(cloud):
    cloud.catalog = {name: cloud.catalog[name] for name in ("identity", "network", "compute")}
    cloud.catalog["orchestration"] = "/heat/v1/p1"
    cloud.canned |= {path: partial(page_of, kind) for kind, (_, _, path) in KINDS.items()}
    flavor = {"id": "2", "name": "m1.small", "vcpus": 1, "ram": 2048, "disk": 20}
    cloud.canned["/compute/v2.1/flavors/detail"] = {"flavors": [flavor]}
    template = hot({name: {"type": type} for name, type, _, _ in resources_of(0)})
    stacks = []
    for stack in range(STACKS // 2, STACKS):
        name, id = f"app{stack}", id_of("stack", stack)
        stacks.append({"id": id, "stack_name": name, "stack_status": "CREATE_COMPLETE"})
        cloud.canned[f"/heat/v1/p1/stacks/{name}/{id}/resources"] = partial(heat_resources, stack)
        cloud.canned[f"/heat/v1/p1/stacks/{name}/{id}/template"] = template
    cloud.canned["/heat/v1/p1/stacks"] = {"stacks": stacks}
    cloud.fail("GET /identity/v3/.|os-aggregates", 403, times=10**6)
    known = "|".join(("networks", "subnets", "ports", "routers", "floatingips", "extensions"))
    cloud.fail(f"GET /network/v2.0/(?!{known}).", 404, times=10**6)


def fill_state(folder, cloud):
    """Write the records of stackview's stacks directly, which is quicker than creating them."""
    endpoint = f"{cloud.url.removeprefix('http://')}/identity"
    binding = str(CloudBinding("mock", endpoint, "one", "p1", "shop", "u"))
    with Bench(folder) as bench:
        for stack in range(STACKS // 2):
            id, new = id_of("stack", stack), (f"app{stack}", binding)
            writer = Writer.begin(
                bench.engine._wiring.store, "create", id, 0, lambda _: None, new=new
            )
            for name, type, kind, n in resources_of(stack):
                item = made_up(kind, stack, n)
                record = Record(f"{stack}-{name}", name, type, type, id=item["id"], built=True)
                record.status, record.attributes = "CREATE_COMPLETE", {"show": item}
                record.properties = {"name": item["name"]}
                writer.put(record)
            writer.set_status("CREATE_COMPLETE")
            writer.finish()


def cpu_seconds(window):
    """Return the processor time that the screen's thread has used."""
    return int(Path(f"/proc/{window._process.pid}/schedstat").read_text().split()[0]) / 1e9


def time_keys(window):
    """Type and erase searches of each sort, and return each key's seconds: waited and computed."""
    seconds, texts = [], ["server-4", "10.150.0.17", "app17-port", "m1.small", id_of("port", 7)[:9]]
    cpu = []
    while len(seconds) < KEYS:
        for text in texts:
            for key in (*text, *BACKSPACE * len(text)):
                # Each search draws the list's title again, with the count of matches.
                before = cpu_seconds(window)
                seconds.append(window.press(key, "Find"))
                window.rest(random.uniform(0.03, 0.08))
                cpu.append(cpu_seconds(window) - before)
    return seconds, cpu


def main(folder):
    cloud, file = MockCloud(), folder / "clouds.yaml"
    file.write_text(yaml.safe_dump({"clouds": {"mock": cloud.entry()}}))
    fill_cloud(cloud)
    fill_state(folder, cloud)
    with Window(folder, STACKVIEW, "--os-cloud", "mock") as window:
        window.until("Stacks 200")
        window.rest(1)
        cloud.calls.clear()
        began = time.perf_counter()
        window.press("s", "20,001 objects")
        row("Reading the project", f"{time.perf_counter() - began:.1f} s")
        assert "could not be read" not in window.text, window.text
        calls = Counter(call for call in cloud.calls if "/heat/" not in call)
        pages = {f"GET {path}": -(-STACKS * count // PAGE) for _, count, path in KINDS.values()}
        repeated = {call: n for call, n in calls.items() if n != pages.get(call, 1)}
        row("Listings", f"{calls.total()} calls; repeated: {repeated}", "one paged for each kind")
        row("Calls to Heat", f"{cloud.count('/heat/v1/p1/stacks/')} for {STACKS // 2} stacks")
        window.until(lambda text: text.rfind("ago.") > text.rfind("Reading the project"))
        waited, computed = time_keys(window)
        key_row("search", waited)
        key_row("search, in processor time", computed)
        cloud.calls.clear()
        window.press("\x12", "Reading the project")
        window.until(lambda text: text.rfind("ago.") > text.rfind("Reading the project"))
        row("Calls to Heat, reading again", f"{cloud.count('/heat/v1/p1/stacks/')}")
        status = Path(f"/proc/{window._process.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
        row("Peak memory, after reading twice", f"{peak:.0f} MiB", "under 300 MiB", peak < 300)
    cloud.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        Path(temporary, "project").mkdir()
        main(Path(temporary, "project"))
