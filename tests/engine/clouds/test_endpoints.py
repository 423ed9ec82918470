"""Each service is reached at its catalog address or its override, with or without a version."""

from urllib.parse import urlsplit

import pytest
import yaml
from bench import hot, resource

from stackview.engine.clouds.openstack.connection import CloudConnection
from stackview.engine.clouds.openstack.endpoints import api_root

LISTINGS = {
    "identity": "/auth/projects",
    "compute": "/flavors",
    "network": "/networks",
    "block-storage": "/volumes",
    "image": "/images",
    "placement": "/resource_classes",
    "load-balancer": "/lbaas/pools",
    "object-store": "",
}


@pytest.mark.parametrize(
    ("service", "given", "root"),
    [
        ("load-balancer", "", "/v2.0"),
        ("load-balancer", "/v2/", "/v2"),
        ("load-balancer", "/lb/v2.0", "/lb/v2.0"),
        ("network", "/v1/network", "/v1/network/v2.0"),
        ("identity", "/v2.0", "/v3"),
        ("compute", "/v2/p", "/v2.1/p"),
        ("compute", "/compute/", "/compute/v2.1"),
        ("block-storage", "", "/v3/p"),
        ("block-storage", "/v3", "/v3"),
        ("placement", "/placement/", "/placement"),
        ("object-store", "/v1", "/v1/AUTH_p"),
        ("object-store", "/v1/KEY_other", "/v1/KEY_other"),
        ("object-store", "/swift/v1", "/swift/v1"),
        ("orchestration", "/heat-api", "/heat-api/v1/p"),
    ],
)
def test_the_root_of_an_api(service, given, root):
    assert api_root(service, f"https://v2:1{given}", "p") == f"https://v2:1{root}"


@pytest.mark.parametrize("suffix", [None, "", "/", "/v2", "/v2.0", "/v2.0/"])
def test_a_balancer_is_made_wherever_octavia_is_said_to_be(mock, mocked, suffix):
    if suffix is not None:
        del mock.catalog["load-balancer"]
        override = f"{mock.url}/octavia{suffix}"
        mock.configure(mock=mock.entry(load_balancer_endpoint_override=override))
    mock.add("subnet", name="sub")
    mocked.apply(hot({"balancer": resource("Octavia::LoadBalancer", vip_subnet="sub")}))
    assert list(mock.all("loadbalancer")) == [mocked.ids()["balancer"]]


@pytest.mark.peer
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("versioned", [False, True])
def test_each_real_service_answers_at_an_override(real_services, tmp_path, monkeypatch, versioned):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(real_services))
    listed, entry = (
        CloudConnection("peer"),
        yaml.safe_load(real_services.read_text())["clouds"]["peer"],
    )
    for service in LISTINGS:
        url = urlsplit(listed.proxy(service).endpoint_override)
        override = url if versioned else url._replace(path="")
        entry[f"{service.replace('-', '_')}_endpoint_override"] = override.geturl()
    (tmp_path / "clouds.yaml").write_text(yaml.safe_dump({"clouds": {"other": entry}}))
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))
    overridden = CloudConnection("other")
    for service, path in LISTINGS.items():
        assert overridden.api(service).request("GET", path).status_code in (200, 204)
        assert overridden.api(service).open()[1] == listed.api(service).open()[1]
