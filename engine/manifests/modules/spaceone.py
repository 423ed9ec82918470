"""A client for SpaceONE's gRPC services. It has no stubs: each server describes itself."""

import os
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from ...language.config_files import read_document
from ...model import limits
from ...model.errors import Problem, did_you_mean
from ...model.log import log_call
from ...model.values import Value
from .context import POLL_SECONDS, TaskContext, TaskFailed

# Protobuf's classes and descriptors are made at run time.
Descriptor = Any
_CONNECT_SECONDS = 3
_CALL_SECONDS = 180
_READ_TRIES = 3
_METADATA = ("x_domain_id", "x_workspace_id")


class SpaceOneNotFound(TaskFailed):
    """The service says "not found"."""


class SpaceOneUnreachable(TaskFailed):
    pass


def read_configuration(
    environment: Mapping[str, str], warnings: list[Problem]
) -> tuple[Path, dict[str, Value]]:
    """spacectl's files, which a shell task may have changed since the last call."""
    folder = Path(environment.get("HOME") or Path.home()) / ".spaceone"
    choice = folder / "environment.yml"
    name = read_document(choice, warnings).get("environment") if os.path.lexists(choice) else None
    name = name or environment.get("SPACECTL_DEFAULT_ENVIRONMENT")
    if not name:
        raise SpaceOneUnreachable(
            f"SpaceONE is not configured: write `environment: NAME` in {choice}, and its "
            f"`endpoints` in {folder}/environments/NAME.yml"
        )
    path = folder / "environments" / f"{name}.yml"
    return path, read_document(path, warnings)


class _GrpcServer:
    def __init__(self, endpoint: str) -> None:
        address = urlsplit(endpoint)
        self.name = f"{address.scheme}://{address.netloc}"
        if address.scheme not in ("grpc", "grpc+ssl") or not address.netloc:
            raise SpaceOneUnreachable(
                f"the endpoint '{endpoint}' must start with grpc:// or grpc+ssl://"
            )
        options = [("grpc.max_receive_message_length", 16 * limits.TASK_OUTPUT_BYTES)]
        self.channel = (
            grpc.secure_channel(address.netloc, grpc.ssl_channel_credentials(), options)
            if address.scheme == "grpc+ssl"
            else grpc.insecure_channel(address.netloc, options)
        )
        self._pool = descriptor_pool.DescriptorPool()
        self._added: set[str] = set()
        self._sent: dict[str, descriptor_pb2.FileDescriptorProto] = {}
        self._services: dict[str, str] = {}

    def _reflect(self, **question: Value) -> Value:
        stub: Any = reflection_pb2_grpc.ServerReflectionStub(self.channel)
        request = reflection_pb2.ServerReflectionRequest(**question)
        seconds = _CONNECT_SECONDS * (5 if self._services else 1)
        try:
            (answer,) = stub.ServerReflectionInfo(iter([request]), timeout=seconds)
        except grpc.RpcError as error:
            raise SpaceOneUnreachable(
                f"cannot reach {self.name}: {_error_details(error)}"
            ) from None
        if answer.HasField("error_response"):
            raise TaskFailed(f"{self.name} cannot describe {next(iter(question.values()))}")
        files = answer.file_descriptor_response.file_descriptor_proto
        described = [descriptor_pb2.FileDescriptorProto.FromString(data) for data in files]
        self._sent |= {file.name: file for file in described}
        return described or answer

    def _add(self, name: str) -> None:
        if name not in self._added:
            if name not in self._sent:
                self._reflect(file_by_filename=name)
            self._added.add(name)
            for needed in self._sent[name].dependency:
                self._add(needed)
            self._pool.Add(self._sent[name])

    def service(self, resource: str) -> Descriptor:
        if not self._services:
            services = self._reflect(list_services="").list_services_response.service
            self._services = {s.name.rpartition(".")[2]: s.name for s in services}
        if resource not in self._services:
            hint = did_you_mean(resource, self._services)
            raise TaskFailed(f"{self.name} has no resource '{resource}'{hint}")
        with suppress(KeyError):
            return self._pool.FindServiceByName(self._services[resource])
        self._add(self._reflect(file_containing_symbol=self._services[resource])[0].name)
        return self._pool.FindServiceByName(self._services[resource])


@dataclass(slots=True)
class SpaceOneConnections:
    """Those of one preview or one run, by endpoint."""

    servers: dict[str, _GrpcServer] = field(default_factory=dict)
    warned: set[Problem] = field(default_factory=set)

    def close(self) -> None:
        for server in self.servers.values():
            server.channel.close()


def _error_details(error: Any) -> str:
    return " ".join(str(error.details() or error.code().name).split())


def _coerce_to_field(value: Value, place: Descriptor) -> Value:
    """A number where text is wanted is that text, and `true` from a table is a boolean."""
    inner = place.message_type
    if isinstance(value, list):
        return [_coerce_to_field(item, place) for item in value]
    if isinstance(value, dict) and inner and not inner.full_name.startswith("google.protobuf."):
        fields = inner.fields_by_name
        if inner.GetOptions().map_entry:
            return {key: _coerce_to_field(item, fields["value"]) for key, item in value.items()}
        return {k: _coerce_to_field(v, fields[k]) if k in fields else v for k, v in value.items()}
    if place.type == place.TYPE_STRING and isinstance(value, int | float):
        return str(value)
    if place.type == place.TYPE_BOOL and isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    return value


def to_message(kind: Descriptor, data: Mapping[str, Value]) -> Any:
    fields = kind.fields_by_name
    fitted = {name: _coerce_to_field(value, fields[name]) for name, value in data.items()}
    try:
        return json_format.ParseDict(fitted, message_factory.GetMessageClass(kind)())
    except (json_format.ParseError, TypeError, ValueError) as error:
        raise TaskFailed(f"the data does not suit {kind.name}: {error}") from None


def from_message(message: Any) -> dict[str, Value]:
    return dict(json_format.MessageToDict(message, preserving_proto_field_name=True))


class SpaceOneClient:
    """One kind of resource, such as `identity.User`."""

    def __init__(
        self,
        call: TaskContext,
        connections: SpaceOneConnections,
        resource_type: str,
        seconds: float | None = None,
    ) -> None:
        self.name = resource_type
        self._call, self._connections = call, connections
        self._seconds = seconds or call.spec.get("timeout") or _CALL_SECONDS
        self.methods: Mapping[str, Descriptor] = self._connect()[1].methods_by_name

    def _connect(self) -> tuple[_GrpcServer, Descriptor, list[tuple[str, str]]]:
        service, _, resource = self.name.partition(".")
        warnings: list[Problem] = []
        path, configuration = read_configuration(self._call.environment, warnings)
        for warning in (w for w in warnings if w not in self._connections.warned):
            self._connections.warned.add(warning)
            self._call.log(f"warning: {warning}")
        self._call.secrets.collect(configuration)
        endpoints = configuration.get("endpoints")
        endpoints = endpoints if isinstance(endpoints, dict) else {}
        if not endpoints.get(service):
            hint = did_you_mean(service, endpoints)
            raise SpaceOneUnreachable(f"{path} has no endpoint for the service '{service}'{hint}")
        servers, endpoint = self._connections.servers, str(endpoints[service])
        server = servers[endpoint] = servers.get(endpoint) or _GrpcServer(endpoint)
        given = {"token": configuration.get("token") or configuration.get("api_key")}
        given |= {key: configuration.get(key) for key in _METADATA}
        metadata = [(key, str(value).strip()) for key, value in given.items() if value]
        if not all(value.isascii() and value.isprintable() for _, value in metadata):
            raise TaskFailed(f"{path}: the token and the ids must be plain ASCII text")
        try:
            return server, server.service(resource), metadata
        except SpaceOneUnreachable:
            # gRPC would wait before it tried this channel again, though the service may be up.
            servers.pop(endpoint).channel.close()
            raise

    def method(self, verb: str) -> Descriptor:
        if verb not in self.methods:
            raise TaskFailed(f"{self.name} has no verb '{verb}'; it has {', '.join(self.methods)}")
        return self.methods[verb]

    def send(self, verb: str, data: Mapping[str, Value]) -> dict[str, Value]:
        """Only a read is tried again: anything else may have been carried out."""
        tries = _READ_TRIES if verb in ("list", "get", "stat", "analyze") else 1
        check = self._call.stop_check()
        while True:
            tries -= 1
            try:
                return self._send_once(verb, data, check)
            except grpc.RpcError as error:
                code, details = error.code(), _error_details(error)
                if code == grpc.StatusCode.UNAVAILABLE and tries:
                    time.sleep(0.3)
                    continue
                absent = code == grpc.StatusCode.NOT_FOUND or re.match(
                    r"ERROR_NOT_FOUND\b", details
                )
                if "ERROR_AUTHENTICATE_FAILURE" in details:
                    details += " (is `api_key` set in spacectl's configuration, and still good?)"
                raise (SpaceOneNotFound if absent else TaskFailed)(
                    f"{self.name}.{verb}: {details}"
                ) from None

    def _send_once(
        self, verb: str, data: Mapping[str, Value], check: Callable[[], None]
    ) -> dict[str, Value]:
        server, service, metadata = self._connect()
        method = self.method(verb)
        request = to_message(method.input_type, data)
        path = f"/{service.full_name}/{verb}"
        reply = message_factory.GetMessageClass(method.output_type)
        # On the wire, a single reply is a stream of one.
        stream: Any = server.channel.unary_stream(
            path, type(request).SerializeToString, reply.FromString
        )
        replies = stream(request, timeout=self._seconds, metadata=metadata)
        began, outcome = time.monotonic(), "no answer"
        try:
            answer, outcome = _first_reply(replies, method.server_streaming, check), "OK"
            return from_message(answer or reply())
        except grpc.RpcError as error:
            outcome = error.code().name
            raise
        finally:
            replies.cancel()
            log_call("gRPC", path, outcome, time.monotonic() - began)


def _first_reply(replies: Any, streaming: bool, check: Callable[[], None]) -> Any:
    reader = ThreadPoolExecutor(1)
    # A single reply counts only with the status that follows it.
    waiting = reader.submit(lambda: next(replies if streaming else iter(list(replies)), None))
    reader.shutdown(wait=False)
    while not wait([waiting], POLL_SECONDS).done:
        check()
    return waiting.result()
