"""A client for SpaceONE's gRPC services. It needs no stubs, as it uses server reflection."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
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
from ..errors import TaskFailed
from .context import POLL_SECONDS, TaskContext

# Protobuf's classes and descriptors are made at run time.
Descriptor = Any
_CONNECT_SECONDS = 3
_CALL_SECONDS = 180
_READ_TRIES = 3
# SpaceONE puts its own error code at the start of a status's details.
_NOT_FOUND_CODE = re.compile(r"ERROR_NOT_FOUND\b")
_METADATA = ("x_domain_id", "x_workspace_id")


class SpaceOneNotFound(TaskFailed):
    """The service answered that the resource does not exist."""


class SpaceOneUnreachable(TaskFailed):
    """The service is not configured, or does not answer."""


def read_configuration(
    environment: Mapping[str, str], warnings: list[Problem]
) -> tuple[Path, dict[str, Value]]:
    """Return the path and the content of spacectl's current environment file.

    It is read at each call, since a shell task may have changed it.
    """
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


@contextmanager
def _logged(url: str) -> Iterator[None]:
    """Put the gRPC call that the block makes in the debug log."""
    began, outcome = time.monotonic(), "no answer"
    try:
        yield
        outcome = "OK"
    except grpc.RpcError as error:
        outcome = error.code().name
        raise
    finally:
        log_call("gRPC", url, outcome, time.monotonic() - began)


class _GrpcServer:
    """A channel to one endpoint, and the descriptors that reflection has given for it."""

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

    def _reflect(self, **fields: Value) -> Value:
        stub: Any = reflection_pb2_grpc.ServerReflectionStub(self.channel)
        request = reflection_pb2.ServerReflectionRequest(**fields)
        seconds = _CONNECT_SECONDS * (5 if self._services else 1)
        try:
            with _logged(f"{self.name}/ServerReflectionInfo"):
                (answer,) = stub.ServerReflectionInfo(iter([request]), timeout=seconds)
        except grpc.RpcError as error:
            raise SpaceOneUnreachable(f"cannot reach {self.name}: {_details(error)}") from None
        if answer.HasField("error_response"):
            raise TaskFailed(f"{self.name} cannot describe {next(iter(fields.values()))}")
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
        """Return the descriptor of the service for a resource, such as `User`."""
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
    """The open channels of one preview or one run, by endpoint."""

    servers: dict[str, _GrpcServer] = field(default_factory=dict)
    warned: set[Problem] = field(default_factory=set)

    def close(self) -> None:
        for server in self.servers.values():
            server.channel.close()


def _details(error: Any) -> str:
    return " ".join(str(error.details() or error.code().name).split())


def _coerce_to_field(value: Value, descriptor: Descriptor) -> Value:
    """Convert a value to a field's type: a number to text, or the text `true` to a boolean."""
    inner = descriptor.message_type
    if isinstance(value, list):
        return [_coerce_to_field(item, descriptor) for item in value]
    if isinstance(value, dict) and inner and not inner.full_name.startswith("google.protobuf."):
        fields = inner.fields_by_name
        if inner.GetOptions().map_entry:
            return {key: _coerce_to_field(item, fields["value"]) for key, item in value.items()}
        return {k: _coerce_to_field(v, fields[k]) if k in fields else v for k, v in value.items()}
    if descriptor.type == descriptor.TYPE_STRING and isinstance(value, int | float):
        return str(value)
    if descriptor.type == descriptor.TYPE_BOOL and isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    return value


def _to_message(kind: Descriptor, data: Mapping[str, Value]) -> Any:
    fields = kind.fields_by_name
    fitted = {name: _coerce_to_field(value, fields[name]) for name, value in data.items()}
    try:
        return json_format.ParseDict(fitted, message_factory.GetMessageClass(kind)())
    except (json_format.ParseError, TypeError, ValueError) as error:
        raise TaskFailed(f"the data does not suit {kind.name}: {error}") from None


def _from_message(message: Any) -> dict[str, Value]:
    return dict(json_format.MessageToDict(message, preserving_proto_field_name=True))


def normalize(kind: Descriptor, data: Mapping[str, Value]) -> dict[str, Value]:
    """Return `data` as a service would give it back in a message of the type `kind`."""
    return _from_message(_to_message(kind, data))


class SpaceOneClient:
    """Calls the methods of one resource type, such as `identity.User`."""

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
        """Call a method and return its reply. Raises TaskFailed.

        Only a read is retried, since any other call may already have been carried out.
        """
        tries = _READ_TRIES if verb in ("list", "get", "stat", "analyze") else 1
        check = self._call.stop_check()
        while True:
            tries -= 1
            try:
                return self._send_once(verb, data, check)
            except grpc.RpcError as error:
                code, details = error.code(), _details(error)
                if code == grpc.StatusCode.UNAVAILABLE and tries:
                    time.sleep(0.3)
                    continue
                absent = code == grpc.StatusCode.NOT_FOUND or _NOT_FOUND_CODE.match(details)
                if "ERROR_AUTHENTICATE_FAILURE" in details:
                    details += " (is `api_key` set in spacectl's configuration, and still good?)"
                kind = SpaceOneNotFound if absent else TaskFailed
                raise kind(f"{self.name}.{verb}: {details}") from None

    def _send_once(
        self, verb: str, data: Mapping[str, Value], check: Callable[[], None]
    ) -> dict[str, Value]:
        server, service, metadata = self._connect()
        method = self.method(verb)
        request = _to_message(method.input_type, data)
        path = f"/{service.full_name}/{verb}"
        reply = message_factory.GetMessageClass(method.output_type)
        # On the wire, a single reply is a stream of one.
        stream: Any = server.channel.unary_stream(
            path, type(request).SerializeToString, reply.FromString
        )
        replies = stream(request, timeout=self._seconds, metadata=metadata)
        try:
            with _logged(server.name + path):
                return _from_message(
                    _first_reply(replies, method.server_streaming, check) or reply()
                )
        finally:
            replies.cancel()


def _first_reply(replies: Any, streaming: bool, check: Callable[[], None]) -> Any:
    """Wait for a call's first reply, calling `check` meanwhile so that it can be cancelled."""
    reader = ThreadPoolExecutor(1)
    # A single reply counts only with the status that follows it.
    waiting = reader.submit(lambda: next(replies if streaming else iter(list(replies)), None))
    reader.shutdown(wait=False)
    while not wait([waiting], POLL_SECONDS).done:
        check()
    return waiting.result()
