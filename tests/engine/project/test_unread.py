"""What a member may not list is no fault, and a listing that fails is never taken for empty."""

import json

from bench import hot, resource


def test_a_failed_listing_is_said_and_a_forbidden_one_is_not(mocked, cli):
    mock = mocked.mock
    mock.catalog = {name: mock.catalog[name] for name in ("identity", "network")}
    mock.fail("GET /identity/v3/.", 403, times=99)
    mock.fail(
        "GET /network/v2.0/(?!networks|ports|subnets|routers|extensions|quotas).", 404, times=999
    )
    mocked.apply(hot({"net": resource("Neutron::Net", name="backbone")}))
    mock.calls.clear()
    assert json.loads(cli("find backbone --json --os-cloud mock"))[0]["resource"] == "net"
    listings = [c for c in mock.calls if "/network/v2.0/" in c]
    assert len(listings) == len(set(listings))
    assert "warning" not in cli("find nothing --os-cloud mock")
    assert "No other stack" in cli("used-by s --os-cloud mock")

    # Neutron answers 404 if the object at which a page should start has just been deleted.
    def networks(query):
        mock.fail("GET /network/v2.0/networks", 404)
        page = [{"id": "n", "name": "first"}]
        return {"networks": page, "networks_links": [{"rel": "next", "href": "/?marker=n"}]}

    mock.canned["/network/v2.0/networks"] = networks
    assert "networks could not be read" in cli("find backbone --os-cloud mock", 1)
    mock.canned.pop("/network/v2.0/networks")

    mock.fail("GET /network/v2.0/ports", 400, times=99)
    for words in ("find 10.0.0.7", "used-by s"):
        output = cli(f"{words} --os-cloud mock", 1)
        assert "ports could not be read" in output and "the rest is not known" in output
    assert "not known in full: ports" in cli("show s net --os-cloud mock")
