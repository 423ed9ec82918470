"""Reading cells from Nova's tables and nova.conf, beside a mock cloud's Placement."""

import json
import socket

import pytest
import yaml
from bench import eventually, hot, server
from canary import leaks
from capacity_mock import NOVA, SMALL, UNITS, MockCapacity
from click.testing import CliRunner
from nova_tables import (
    GPU,
    VF,
    cell,
    compute_node,
    instance_extra,
    pci_device,
    pinned_guest,
    pool,
    write_database,
)

from stackview.engine import Capacity, InvalidInput
from stackview.engine.capacity.nova_conf import read_nova_conf, scheduler_config
from stackview.engine.placement import cpu_numbers
from stackview.tui.cli import main

PINNED = SMALL | {"extra_specs": {"hw:cpu_policy": "dedicated"}}
NOVA_CONF = """\ufeff[DEFAULT]
transport_url = rabbit://nova:kanary-1@mq
pci_alias = {"name": "old", "vendor_id": "1111"}
   # This was kanary-2.
[Filter_Scheduler]
enabled_filters = ComputeFilter
enabled_filters: ComputeFilter,PciPassthroughFilter,
    NUMATopologyFilter,
; enabled_filters = Other
[compute]
packing_host_numa_cells_allocation_strategy = "True"

[pci]
#alias = {"name": "unused"}
alias = '{"name": "gpu", "vendor_id": "10de", "product_id": "20b5"}'
alias = {
    "name": "gpu",
\t"vendor_id": "10de", "product_id": "1db4"
    }
[neutron]
password = kanary-3
""".replace("\n", "\r\n")


class Cloud:
    """Two hosts of two cells. The server `a` is pinned in cell 1 of h0, and has a GPU and a VF."""

    def __init__(self, mock, world):
        self.mock, self.world, self.folder = mock, world, world.folder
        self.placement = MockCapacity(mock, 2)
        for inventories in self.placement.inventories.values():
            inventories["PCPU"] = UNITS | {"total": 8}
        self.placement.boot("a", "web-a", "h0", PCPU=2, MEMORY_MB=1024)
        self.placement.servers["a"]["flavor"] = {"original_name": "pinned", **PINNED}
        mock.canned[f"{NOVA}/flavors/detail"]["flavors"] += [
            {"id": "2", "name": "pinned", **PINNED}
        ]
        mock.canned[f"{NOVA}/os-aggregates"]["aggregates"][0]["metadata"] = {"ssd": "true"}
        port = {"request_id": "request-a", "spec": [{"physical_network": "core"}]}
        self.nodes = [self.node(0, pinned=[8, 9], used=1024), self.node(1)]
        self.guests = [instance_extra("a", pinned_guest(1, [8, 9]), requests=[port])]
        self.devices = [
            pci_device(0, "a", GPU, "type-PCI", "0000:81:00.0", 1) | {"request_id": "other"},
            pci_device(0, "a", VF, "type-VF", "0000:82:00.1", 1, "0000:82:00.0"),
            pci_device(0, None, GPU, "type-PCI", "0000:83:00.0", 1),
            pci_device(0, "gone", GPU, "type-PCI", "0000:84:00.0", 1) | {"deleted": 4},
        ]
        (self.folder / "nova.conf").write_bytes(NOVA_CONF.encode() + b"key = \xff")

    def node(self, number, version="1.5", **second):
        cells = [
            cell(0, [0, 1], range(2, 6), 2304, version=version),
            cell(1, [6, 7], range(8, 12), 2304, **second),
        ]
        used = {"memory_used": 512 + second.get("used", 0)}
        used["cpus_used"] = len(second.get("pinned", ()))
        return compute_node(number, f"h{number}", cells, [pool(GPU, 1, 1)], **used)

    def configure(self, urls=None, conf="../../nova.conf"):
        """Write the tables and config.yaml, and open an engine that has read that."""
        url = write_database(self.folder / "nova.db", self.nodes, self.guests, self.devices)
        entry = {"nova_database": url if urls is None else urls, "nova_conf": conf}
        self.world.write("config/stackview/config.yaml", {"clouds": {"mock": entry}})
        self.world.engine.close()
        self.world.engine = self.world.reopened()
        return self.world.engine.capacity

    def reasons(self, urls=None):
        """Return why each host's cells are unknown, which a preview and a command must agree on."""
        view = self.configure(urls).view()
        previewed = self.world.behind_its_back.read_capacity(["instances"], ["a"]).fleet
        reasons = [view.fleet.providers[host].host.cells_unknown for host in ("h0", "h1")]
        assert reasons == [previewed.providers[host].host.cells_unknown for host in ("h0", "h1")]
        return reasons


@pytest.fixture
def cloud(mock, mocked):
    return Cloud(mock, mocked)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def pins(fleet, consumer):
    claim = fleet.claims[consumer]
    return claim.host, [(part.cell, cpu_numbers(part.held)) for part in claim.cells]


def test_a_preview_a_command_the_screen_and_an_import_see_the_same_cells(cloud, mocked):
    cloud.nodes.append(cloud.node(1, pinned=[8, 9], used=1024) | {"id": 7, "deleted": 7})
    capacity = cloud.configure()
    view = capacity.view()
    assert (view.source, view.warnings) == ("Placement and Nova's database of mock", ())
    assert "cells from Nova's database" in view.coverage.read_at["h0"]
    text, _ = capacity.import_cloud()
    eventually(lambda: "a" in capacity.poll("usage", ["h0"]).fleet.claims)
    eventually(lambda: not capacity.poll("inventories", ["h0"]).coverage.missing_for("inventories"))
    for fleet in (
        view.fleet,
        mocked.behind_its_back.read_capacity(["instances"], ["a"]).fleet,
        capacity.poll("inventories", ["h0"]).fleet,
        capacity.for_file(mocked.write("saved.yaml", text)).view().fleet,
    ):
        assert pins(fleet, "a") == ("h0", [(1, [8, 9])])
        free = [(s.free_dedicated, s.free_memory) for h in ("h0", "h1") for s in fleet.cells(h)]
        assert free == [(4, 2304), (2, 1280), (4, 2304), (4, 2304)]
        gpus, functions = fleet.providers["h0"].host.devices
        assert (gpus.count, functions.count, fleet.free_devices("h0")) == (2, 1, (1, 0))
        assert functions.tags == {"physical_network": "core"}
        assert fleet.claims["a"].devices == {gpus.name: 1, functions.name: 1}
        config = fleet.config
        assert config.filters == ("ComputeFilter", "PciPassthroughFilter", "NUMATopologyFilter")
        assert [spec["product_id"] for spec in config.aliases["gpu"].specs] == ["20b5", "1db4"]
        assert (config.pack_cells, config.aggregates) == (True, {"fast": {"ssd": "true"}})


def test_trains_objects_load_and_isolate_keeps_the_siblings(cloud):
    cloud.nodes[0] = cloud.node(0, "1.4", pinned=[8, 9], used=1024)
    cloud.guests = [instance_extra("a", pinned_guest(1, [8], 1024, "1.4", "isolate"))]
    fleet = cloud.configure().view().fleet
    (part,) = fleet.claims["a"].cells
    assert (part.cpus, cpu_numbers(part.pinned), cpu_numbers(part.idle)) == (0, [8], [9])


def test_a_moving_server_counts_on_both_hosts(cloud):
    cloud.mock.canned[f"{NOVA}/os-migrations"]["migrations"][0]["instance_uuid"] = "a"
    cloud.placement.allocate("moving", "h0", PCPU=2, MEMORY_MB=1024)
    cloud.placement.allocate("a", "h1", PCPU=2, MEMORY_MB=1024)
    cloud.nodes[1] = cloud.node(1, pinned=[10, 11], used=1024)
    cloud.guests = [instance_extra("a", pinned_guest(1, [8, 9]), pinned_guest(1, [10, 11]))]
    assert cloud.reasons() == ["", ""]
    fleet = cloud.configure().view().fleet
    assert pins(fleet, "moving") == ("h0", [(1, [8, 9])])
    assert pins(fleet, "a") == ("h1", [(1, [10, 11])])
    assert fleet.claims["moving"].devices and not fleet.claims["a"].devices


def test_an_evacuated_server_keeps_its_pins_on_both_hosts(cloud, mock, mocked):
    cloud.placement.allocate("a-again", "h1", PCPU=2, MEMORY_MB=1024)
    held = mock.canned["/placement/allocations/a"]["allocations"]
    held["id-h1"] = held["id-h0"]
    cloud.nodes[1] = cloud.node(1, pinned=[8, 9], used=1024)
    cloud.configure()
    fleet = mocked.behind_its_back.read_capacity(["instances"], ["a"]).fleet
    assert [cpu_numbers(fleet.cells(h)[1].used.pinned) for h in ("h0", "h1")] == [[8, 9], [8, 9]]


def test_reserved_cpus_do_not_hide_a_server_that_the_database_lacks(cloud):
    cloud.placement.boot("b", "web-b", "h1", VCPU=2, MEMORY_MB=700)
    cloud.nodes[1]["vcpus_used"] = 2
    assert "it lags" in cloud.reasons()[1]


def test_cells_without_memory_or_cpus_take_no_guest(cloud, mocked):
    cells = [cell(0, [0, 1], range(2, 6), 4608), cell(1, [6, 7], range(8, 12), 0)]
    cells += [cell(8, [], [], 4096), cell(9, [], [], 0)]
    cells[1]["nova_object.data"]["mempages"] = cells[3]["nova_object.data"]["mempages"] = []
    cloud.nodes[1] = compute_node(1, "h1", cells)
    capacity = cloud.configure()
    saved = capacity.for_file(mocked.write("saved.yaml", capacity.import_cloud()[0]))
    for view in (capacity.view(), saved.view()):
        assert [one.number for one in view.host_map("h1").cells] == [0, 1, 8, 9]
        assert view.headroom(["pinned"])[0].count_text == "5"


def test_nova_conf_is_read_as_nova_reads_it(tmp_path):
    def read(**files):
        for name, content in files.items():
            (tmp_path / f"{name}.conf").write_bytes(content)
        return scheduler_config(read_nova_conf(tmp_path), {})

    former = b"[DEFAULT]\nscheduler_default_filters = Old"
    present = "[filter_scheduler]\nenabled_filters = New".encode("utf-16")
    assert read(a=present, b=former, c=b"# Nothing yet.").filters == ("New",)
    for wrong, words in [
        (b'  [pci]\n  x = 1\n  alias = {"name": "gpu"}', "c.conf:1: only the rest of a value"),
        (b'[pci]\nalias = {"name": "gpu", "dev_type": "type-PF"}', "a key that Nova"),
    ]:
        with pytest.raises(InvalidInput, match=words):
            read(c=wrong)
    with pytest.raises(InvalidInput, match="no sections"):
        read(a=b"", b=b"", c=b"")


def test_what_cannot_be_relied_on_is_unknown_with_its_reason(cloud, closed_port, monkeypatch):
    def says(*words, urls=None):
        for word, reason in zip(words, cloud.reasons(urls), strict=True):
            assert word in reason if word else not reason

    says("set nova_database", "set nova_database", urls=[])
    down = f"mysql://reader:x@127.0.0.1:{closed_port}/nova"
    says("database cannot be reached", "cannot be reached", urls=down)
    first, second = cloud.nodes
    cloud.nodes = [cloud.node(0), cloud.node(1, "1.6")]
    says("it lags", "version 1.6 of NUMACell")
    cloud.nodes = [first | {"uuid": "elsewhere"}]
    says("another cloud's", "another cloud's")
    config = cloud.configure().view().fleet.config
    assert config.aliases is None and "not this cloud's" in config.unread
    cloud.nodes = [first]
    says("", "a URL for each Nova cell")
    urls = [f"sqlite:///{cloud.folder}/nova.db", write_database(cloud.folder / "2.db", [second])]
    says("", "database 2 cannot be reached", urls=[urls[0], down])
    monkeypatch.setenv("STACKVIEW_NOVA_DATABASE", " ".join(urls))
    says("", "", urls=down)
    cloud.guests = [instance_extra("a", pinned_guest(1, [8, 9], version="2.0"))]
    says("version 2.0 of InstanceNUMACell", "")


def test_answers_are_certain_only_with_what_they_depend_on(cloud, cli):
    gpu = SMALL | {"extra_specs": {"pci_passthrough:alias": "gpu:1"}}
    cloud.mock.canned[f"{NOVA}/flavors/detail"]["flavors"] += [{"id": "3", "name": "gpu", **gpu}]

    def counts(**settings):
        rows = cloud.configure(**settings).view("inventories").headroom(["small", "pinned", "gpu"])
        return [" ".join(row.unknown) or row.fits for row in rows]

    assert counts() == [7, 7, 2]
    plain, pinned, with_gpu = counts(conf=None)
    assert (plain, pinned) == (7, 7) and "set nova_conf" in with_gpu
    plain, pinned, with_gpu = counts(urls=[])
    assert plain == 7 and "set nova_database" in pinned and "set nova_database" in with_gpu
    assert cli("capacity show --os-cloud mock").count("set nova_database") == 1


def test_no_password_is_shown_or_stored(cloud, closed_port, monkeypatch):
    folder, printed, place = cloud.folder, [], f"127.0.0.1:{closed_port}"
    monkeypatch.chdir(folder)
    cloud.world.write("main.yaml", hot({"vm": server(flavor="pinned")}))

    def run(*commands, status=0):
        for words in commands:
            arguments = [*words.split(), "--os-cloud", "mock", "--debug"]
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == status, result.output
            printed.append(result.output)

    cloud.configure([f"sqlite:///{folder}/nova.db", f"mysql://u:kanary-4@{place}/nova"])
    run("cloud import saved.yaml", "capacity show --json", "capacity headroom")
    assert "SELECT compute_nodes" in printed[-1]
    mistyped = [
        f"mysql://u:kanary@kanary@{place}/nova",
        f"u:kanary@{place}/nova",
        "mysql://u:kanary/nova",
        f"kanary://u:kanary@{place}/nova",
        f"mysql://u:x@{place}/nova?kanary=kanary",
    ]
    cloud.configure(mistyped)
    run("capacity show")
    assert all(f"database {number} " in printed[-1] for number in range(1, 6))
    for mistake, words in [
        ("[a]\nkanary\n", "nova.conf:2"),
        ("[pci]\nalias = kanary\n", "alias number 1"),
        ("[filter_scheduler]\nenabled_filters = A\n  password = kanary\n", "names of filters"),
    ]:
        (folder / "nova.conf").write_text(mistake)
        run("capacity show")
        assert words in printed[-1]
    cloud.configure(conf=f"mysql://u:kanary@{place}/nova")
    run("capacity show")
    assert "not as a URL" in printed[-1]
    for mistake in (
        f"{{nova_database: mysql://u:kanary@{place}: [}}",
        f"{{nova_database:mysql://u:kanary@{place}}}",
        f"{{nova_database: mysql://u:a,kanary@{place}}}",
        f"mysql://u:kanary@{place}",
    ):
        cloud.world.write("config/stackview/config.yaml", f"clouds:\n  mock: {mistake}\n")
        run("capacity show", status=2)
    kept = [folder / "saved.yaml", *(f for f in (folder / "state").rglob("*") if f.is_file())]
    assert leaks("\n".join([*printed, *(f.read_text("latin-1") for f in kept)])) == []


def test_a_drain_and_an_import_know_each_servers_image_and_ports(cloud, mock, mocked):
    cloud.placement.servers["a"]["image"]["properties"] = {"hw_numa_nodes": "1", "os": "linux"}
    cloud.placement.boot("v", "on-a-volume", "h1")
    cloud.placement.servers["v"]["image"] = ""
    network = mock.add("network", name="fast", **{"provider:physical_network": "core"})
    mock.add("port", device_id="a", network_id=network["id"], **{"binding:vnic_type": "direct"})
    capacity = cloud.configure()
    text, _ = capacity.import_cloud()
    assert yaml.safe_load(text)["networks"]["fast"]["physical_network"] == "core"
    for view in (capacity.view(), capacity.for_file(mocked.write("saved.yaml", text)).view()):
        guest = view.consumers["a"].guest
        assert (guest.image, guest.unknown) == ({"hw_numa_nodes": "1"}, ())
        assert [(port.physnet, port.vnic_type) for port in guest.ports] == [("core", "direct")]
        assert "image" in view.consumers["v"].guest.unknown[0]


def test_a_dump_becomes_a_fleet_file(tmp_path):
    def discover(*parts, conf=None):
        (tmp_path / "dump.json").write_text("\n".join(map(json.dumps, parts)))
        return Capacity.discover_nova(tmp_path / "dump.json", conf)

    cells = [cell(0, [0, 1], [2, 3], 4608, pinned=[2, 3], used=1024)]
    nodes = {"compute_nodes": [compute_node(0, "h0", cells, memory_used=1536) | {"disabled": 1}]}
    inventories = {"PCPU": {"total": 2}, "MEMORY_MB": {"total": 4608, "reserved": 512}}
    provider = {"uuid": "id-h0", "name": "h0", "inventories": inventories}
    usages = {"PCPU": 2, "MEMORY_MB": 1024}
    zone = {"name": "a,b", "hosts": ["h0.service"], "metadata": {"availability_zone": "east"}}
    whole = nodes | {"resource_providers": [provider | {"usages": usages}], "config": {}}
    document, warnings = discover(whole | {"aggregates": [zone]})
    (host,) = document["providers"]
    assert (warnings, host["aggregates"]) == ([], ["aggregate 1", "zone:east"])
    assert host["traits"] == ["COMPUTE_STATUS_DISABLED"]
    assert host["children"][0]["cell"]["used"]["pinned"] == "2-3"
    assert "ImagePropertiesFilter" in document["scheduler"]["filters"]

    held = [
        {"consumer_id": "a", "uuid": "id-h0", "resource_class": c, "used": n}
        for c, n in usages.items()
    ]
    rows = [{"resource_providers": provider}, *({"allocations": row} for row in held)]
    document, warnings = discover(
        nodes, *rows, {"instance_extra": instance_extra("a", pinned_guest(0, [2, 3]))}
    )
    assert document["claims"]["a"]["cells"][0]["pinned"] == "2-3"
    assert "--nova-conf" in warnings[0] and "filters" not in document["scheduler"]

    # The server was evacuated to h1, whose traits are written as text. h2 has no compute node.
    more = [
        provider | {"uuid": f"id-{h}", "name": h, "traits": '["CUSTOM_A"]'} for h in ("h1", "h2")
    ]
    document, warnings = discover(
        nodes,
        *rows,
        {"compute_nodes": compute_node(1, "h1", cells, memory_used=1536), "config": {}},
        {"resource_providers": more, "allocations": [row | {"uuid": "id-h1"} for row in held]},
        {"instance_extra": instance_extra("a", pinned_guest(0, [2, 3]))},
    )
    first, second, third = document["providers"]
    assert [h["children"][0]["cell"]["used"]["pinned"] for h in (first, second)] == ["2-3", "2-3"]
    assert second["traits"] == ["CUSTOM_A"]
    assert warnings == [f"cells unknown on h2: {third['host']['cells_unknown']}"]

    cells[0]["nova_object.data"]["cpuset"] = [10**15]
    _, warnings = discover(whole | {"compute_nodes": compute_node(0, "h0", cells)})
    assert "cannot be read" in warnings[0]

    conf = tmp_path / "nova.conf"
    conf.write_text(
        "[scheduler]\nimage_metadata_prefilter=on\nenable_isolated_aggregate_filtering=1"
    )
    document, warnings = discover(nodes, rows[0], conf=conf)
    assert document["scheduler"]["unmodelled"] == ["[scheduler] image_metadata_prefilter"]
    assert "disagrees with Placement" in warnings[0]
    endless = {"VCPU": {"total": float("inf")}}
    for wrong, words in [
        (nodes, "no resource_providers"),
        ([], "not a dump"),
        (nodes | {"resource_providers": more, "allocations": held}, "lacks some providers"),
        (nodes | {"resource_providers": provider | {"inventories": endless}}, "not a dump"),
        (whole | {"aggregates": [{}]}, "'name' is missing"),
    ]:
        with pytest.raises(InvalidInput, match=words):
            discover(wrong)
