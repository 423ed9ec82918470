"""`output.template: metadata`, against a small inventory service on loopback."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.protobuf import (
    descriptor_pb2,
    descriptor_pool,
    json_format,
    message_factory,
    struct_pb2,
    text_format,
)
from grpc_reflection.v1alpha import reflection
from manifest_support import configure_spaceone, task

TEXT, MAP = "type: TYPE_STRING", 'type_name: ".google.protobuf.Struct"'
API = f"""
name: "inventory.proto" package: "inventory" syntax: "proto3"
dependency: "google/protobuf/struct.proto"
message_type {{ name: "Query" field {{ name: "only" number: 1 label: LABEL_REPEATED {TEXT} }} }}
message_type {{ name: "Request"
  field {{ name: "provider" number: 1 {TEXT} }} field {{ name: "group" number: 2 {TEXT} }}
  field {{ name: "name" number: 3 {TEXT} }}
  field {{ name: "query" number: 4 type_name: "Query" }} }}
message_type {{ name: "Info"
  field {{ name: "name" number: 1 {TEXT} }} field {{ name: "provider" number: 2 {TEXT} }}
  field {{ name: "metadata" number: 3 {MAP} }} field {{ name: "data" number: 4 {MAP} }} }}
message_type {{ name: "Reply"
  field {{ name: "results" number: 1 label: LABEL_REPEATED type_name: "Info" }} }}
service {{ name: "CloudServiceType"
  method {{ name: "list" input_type: "Request" output_type: "Reply" }} }}
service {{ name: "CloudService"
  method {{ name: "list" input_type: "Request" output_type: "Reply" }} }}
"""
FIELDS = [
    {"key": "name", "name": "Server"},
    {"key": "data.size", "name": "Size"},
    {"key": "data.disks", "name": "Disks", "options": {"sub_key": "id"}},
    {"key": "data.rare", "name": "Rare", "options": {"is_optional": True}},
]
KIND = {"metadata": {"view": {"table": {"layout": {"options": {"fields": FIELDS}}}}}}
SERVER = {"name": "web", "provider": "aws", "data": {"size": "s", "disks": [{"id": "d1"}]}}


@pytest.fixture
def inventory_requests(m, monkeypatch):
    """Start the inventory service, and yield the list of the requests that it gets for servers."""
    pool, requests = descriptor_pool.DescriptorPool(), []
    pool.AddSerializedFile(struct_pb2.DESCRIPTOR.serialized_pb)
    pool.Add(text_format.Parse(API, descriptor_pb2.FileDescriptorProto()))
    request, reply = (
        message_factory.GetMessageClass(pool.FindMessageTypeByName(f"inventory.{name}"))
        for name in ("Request", "Reply")
    )

    def kinds(given, _):
        found = (given.provider, given.group, given.name) == ("aws", "EC2", "Instance")
        return json_format.ParseDict({"results": [KIND] * found}, reply())

    def servers(given, _):
        requests.append(given)
        return json_format.ParseDict({"results": [SERVER]}, reply())

    server = grpc.server(ThreadPoolExecutor(2))
    services = {"inventory.CloudServiceType": kinds, "inventory.CloudService": servers}
    for name, answer in services.items():
        method = grpc.unary_unary_rpc_method_handler(
            answer, request.FromString, reply.SerializeToString
        )
        handler = grpc.method_handlers_generic_handler(name, {"list": method})
        server.add_generic_rpc_handlers([handler])
    reflection.enable_server_reflection(services, server, pool)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    file = configure_spaceone(m.folder, monkeypatch, f"grpc://127.0.0.1:{port}")
    file.write_text(file.read_text().replace("identity", "inventory"))
    yield requests
    server.stop(None)


def listing(metadata="aws.EC2.Instance", **options):
    return {
        "resource_type": "inventory.CloudService",
        "mode": "EXEC",
        "verb": {"exec": "list"},
        "output": {"template": "metadata", "options": {"metadata": metadata, **options}},
    }


def test_the_columns_are_those_of_the_type(m, inventory_requests):
    (row,) = m.result("resource", listing())
    assert row == {
        **dict.fromkeys(("project_id", "Region", "Resource ID")),
        "Provider": "aws",
        "Name": "web",
        "Size": "s",
        "Disks": ["d1"],
    }
    assert {"data.size", "data.disks.id"} < set(inventory_requests[0].query.only)
    (row,) = m.result("resource", listing(use_name_alias=False, add_only=False))
    assert (row["name"], row["size"], list(inventory_requests[1].query.only)) == ("web", "s", [])


def test_an_unknown_or_malformed_type_fails_the_task(m, inventory_requests):
    assert "no cloud service type aws.EC2.X" in m.failure(task("resource", listing("aws.EC2.X")))
    assert "provider.group.name" in m.failure(task("resource", listing("aws")))
    assert not inventory_requests
