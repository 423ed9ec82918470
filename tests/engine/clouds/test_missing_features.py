"""What a cloud lacks is found at the preview, and each service's errors are read."""

import json

import pytest
from bench import hot, resource

from stackview.engine import Refused
from stackview.engine.clouds.openstack.api import Api
from stackview.engine.clouds.openstack.errors import parse_error_body


def test_a_missing_service_is_refused_with_its_resource(mocked):
    zone = resource("Designate::Zone", name="shop.example.", email="admin@example.org")
    with pytest.raises(Refused, match=r"resources.zone.*has no Designate \(dns\)"):
        mocked.preview(hot({"zone": zone}))


def test_an_extension_is_needed_only_by_the_property_that_is_used(mocked, monkeypatch):
    get, listed = Api.get, {"extensions": [{"alias": "router"}]}
    monkeypatch.setattr(
        Api, "get", lambda api, path, **q: listed if path == "/extensions" else get(api, path, **q)
    )
    assert mocked.preview(hot({"net": resource("Neutron::Net")})).changes
    with pytest.raises(Refused, match=r"net.properties.qos_policy.*lacks the extension 'qos'"):
        mocked.preview(hot({"net": resource("Neutron::Net", qos_policy="gold")}))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"code": 404, "type": "zone_not_found", "request_id": "r"}, "zone not found"),
        ({"code": 400, "type": "invalid_object", "errors": {"errors": [{"message": "m"}]}}, "m"),
        ({"code": 400, "title": "Bad Request", "description": "m"}, "m"),
    ],
)
def test_the_errors_of_designate_and_barbican(body, message):
    assert parse_error_body(json.dumps(body))[0] == message
