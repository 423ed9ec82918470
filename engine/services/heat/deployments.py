"""Software deployments, which apply a config to a server.

stackview delivers no config to a guest, so they work only on the local cloud.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence

from ...language.function_arguments import select_path
from ...model.errors import ResourceError, join_names
from ...model.values import (
    Unknown,
    Value,
    conceal,
    derived_unknown,
    has_secret,
    has_unknown,
    reveal,
)
from ...resources.containers import (
    Batches,
    ContainerType,
    Expansion,
    Member,
    MemberValues,
    PriorExpansion,
    conceal_each_value,
)
from ...resources.contract import Consequence, Diagnostic, FindPeer, PlannedStep, Properties
from ...resources.object_type import BuiltInType
from ...resources.step import Existing, Peer, Step
from .software_configs import COMPONENT, is_config
from .wait_conditions import SIGNAL_POLL_SECONDS, sanitize_guest_text, signal_command

_STATUS = "deploy_status_code"
_STANDARD_OUTPUTS: Properties = {"deploy_stdout": "", "deploy_stderr": "", _STATUS: 0}
# A derived property, which holds the values of the inputs that have this flag set.
_REPLACING = "replace_on_change"
_PLACEHOLDERS: Properties = {"Number": 1, "Boolean": True, "Json": {}, "CommaDelimitedList": []}
_UNDELIVERABLE = (
    "a deployment cannot reach its guest, because stackview does not serve os-collect-config; "
    "give the config to the server as user_data instead"
)


def _actions(properties: Properties, config: Peer | None) -> Value:
    """Return the actions, such as CREATE, on which a deployment's guest runs its config.

    A software component lists its own, and the deployment's are then ignored.
    """
    if config is None or config.type != COMPONENT:
        return reveal(properties["actions"])
    configs = reveal(config.properties["configs"])
    if isinstance(configs, Unknown) or any(isinstance(entry, Unknown) for entry in configs):
        return Unknown(config.path)
    lists = [entry["actions"] for entry in configs]
    return derived_unknown(lists) or [action for actions in lists for action in actions]


def _placeholder(output: Properties) -> Value:
    """Return the value that a rehearsal gives to one of a config's outputs."""
    if output["error_output"]:
        return None
    # Such an output often goes on to a property that must be an address.
    if output["type"] == "String" and {"ip", "address"} & {*output["name"].lower().split("_")}:
        return "192.0.2.1"
    return _PLACEHOLDERS.get(output["type"], f"assumed-{output['name']}")


class SoftwareDeployment(BuiltInType):
    """Waits for a signal that says the guest has run a config, and gives the signal's outputs."""

    name = "OS::Heat::SoftwareDeployment"
    pure = only_waits = True

    def derived_properties(
        self, properties: Properties, metadata: Value, peer: FindPeer
    ) -> Properties:
        reference = reveal(properties.get("config"))
        config = peer(reference) if reference else None
        if config is None:
            return {_REPLACING: Unknown(reference.origin)} if has_unknown(reference) else {}
        inputs = reveal(config.properties.get("inputs", []))
        if isinstance(inputs, Unknown) or any(isinstance(entry, Unknown) for entry in inputs):
            return {_REPLACING: Unknown(config.path)}
        given, values = conceal_each_value(properties.get("input_values", {})), {}
        hidden = has_secret(config.properties.get("inputs"))
        for entry in inputs:
            if entry[_REPLACING]:
                if isinstance(given, Unknown) or has_unknown([entry["name"], entry[_REPLACING]]):
                    return {_REPLACING: derived_unknown([given, entry])}
                default = conceal(entry.get("default")) if hidden else entry.get("default")
                values[entry["name"]] = given.get(entry["name"], default)
        return {_REPLACING: values} if values else {}

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name != _REPLACING:
            return super().consequence(name, before, after)
        old, new = before.get(name, {}), after.get(name, {})
        if isinstance(new, Unknown):
            return Consequence(bool(old), certain=False)
        differing = [new[key] for key in old.keys() & new.keys() if old[key] != new[key]]
        return Consequence(bool(differing), certain=not all(map(has_unknown, differing)))

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        action, guests, given = planned.action, planned.guests, reveal(planned.properties)
        assumed = guests.assumed or bool(planned.data.get("assumed"))
        actions = planned.data.get("actions", [])
        if action in ("CREATE", "UPDATE"):
            if not guests.simulated:
                yield Diagnostic("refusal", _UNDELIVERABLE)
                return
            config = planned.peer(given["config"]) if given.get("config") else None
            yield from self._config_diagnostics(planned, config)
            actions, assumed = _actions(given, config), guests.assumed
        acts = has_unknown(actions) or action in actions
        if not acts or given["signal_transport"] == "NO_SIGNAL":
            return
        if action == "UPDATE" and not planned.changed and not planned.data.get("awaited"):
            return
        if assumed:
            text = f"assuming that {planned.path} succeeds on its guest; outputs are placeholders"
        else:
            command = signal_command(planned.stack, planned.path)
            text = f"no guest boots on the local cloud, so {planned.path} will wait for {command}"
        yield Diagnostic("warning", text)

    def _config_diagnostics(
        self, planned: PlannedStep, config: Peer | None
    ) -> Iterator[Diagnostic]:
        """Yield what is wrong with the config that a planned deployment names."""
        reference = reveal(planned.properties.get("config"))
        if not reference or is_config(config) or (config is None and has_unknown(reference)):
            return
        if config is None and planned.guests.assumed:
            yield Diagnostic("warning", "assuming that this config exists", ["config"])
        else:
            yield Diagnostic("error", "this is not the id of a config in the stack", ["config"])

    def check_signal(self, data: Value) -> str | None:
        return None if isinstance(data, dict | None) else "a signal is a map of outputs"

    def attributes(self, existing: Existing) -> dict[str, Value]:
        return dict.fromkeys(_STANDARD_OUTPUTS) | dict(existing.data.get("values", {}))

    async def create(self, step: Step) -> None:
        await self._deploy(step, "CREATE")

    async def update(self, step: Step) -> None:
        await self._deploy(step, "UPDATE")

    async def delete(self, step: Step) -> None:
        # A deployment that never completed has no id.
        if not step.id or "DELETE" not in step.data.get("actions", ()):
            return
        if await step.call(step.cloud.read, "server", step.properties["server"]):
            await _wait_for_guest(step, "DELETE")

    async def suspend(self, step: Step) -> None:
        await _wait_for_guest(step, "SUSPEND")

    async def resume(self, step: Step) -> None:
        await _wait_for_guest(step, "RESUME")

    async def _deploy(self, step: Step, action: str) -> None:
        """Record the config's actions and outputs, and then wait for the guest."""
        if not step.runtime.guests.simulated:
            raise ResourceError(_UNDELIVERABLE)
        reference = step.properties.get("config")
        config = step.runtime.peer(reference) if reference else None
        step.data["actions"] = _actions(step.properties, config)
        step.data["outputs"] = reveal(config.properties.get("outputs", [])) if config else []
        # Remember a rehearsal, since a later delete has no --rehearse of its own.
        step.data["assumed"] = step.runtime.guests.assumed
        await _wait_for_guest(step, action)

    async def signal(self, step: Step, data: Value) -> str:
        if "awaited" not in step.data:
            raise ResourceError("it is not waiting for a signal")
        given = data or {}
        names = [*_STANDARD_OUTPUTS, *(output["name"] for output in step.data["outputs"])]
        step.data["answer"] = step.runtime.scrubber.mark({n: given[n] for n in names if n in given})
        return "the deployment failed" if _reported_errors(step) else "the deployment succeeded"


def _reported_errors(step: Step) -> list[str]:
    """List the failures in the guest's signal: a status code other than 0, and error outputs."""
    answer = reveal(step.data["answer"])
    names = [o["name"] for o in step.data["outputs"] if o["error_output"] and o["name"] in answer]
    if str(answer.get(_STATUS) or 0) != "0":
        names = [_STATUS, *names, *(["deploy_stderr"] if answer.get("deploy_stderr") else [])]
    return [f"{name}: {sanitize_guest_text(step, answer[name])}" for name in names]


async def _wait_for_guest(step: Step, action: str) -> None:
    """Wait for the guest's signal, if the guest acts on this action, and record its outputs.

    Raise `ResourceError` if the signal reports a failure. A rehearsal does not wait.
    """
    data = step.data
    if action not in data.get("actions", ()) or step.properties["signal_transport"] == "NO_SIGNAL":
        return
    if data["assumed"]:
        data["values"] = _STANDARD_OUTPUTS | {o["name"]: _placeholder(o) for o in data["outputs"]}
        data.pop("awaited", None)
        return
    # An answer that came just before a kill still counts, if it was to this same request.
    request = hashlib.sha256(json.dumps([action, step.properties]).encode()).hexdigest()
    if data.get("awaited") != request:
        data["awaited"] = request
        data.pop("answer", None)
    step.report("waiting for a signal")
    while "answer" not in data:
        await step.sleep(SIGNAL_POLL_SECONDS)
    errors = _reported_errors(step)
    del data["awaited"]
    data["values"] = data.get("values", {}) | dict.fromkeys(_STANDARD_OUTPUTS) | data.pop("answer")
    if errors:
        raise ResourceError(f"the deployment failed on its guest: {', '.join(errors)}")


class StructuredDeployment(SoftwareDeployment):
    """A deployment whose config is data, in which `get_input` stands for an input's value."""

    name = "OS::Heat::StructuredDeployment"

    def _config_diagnostics(
        self, planned: PlannedStep, config: Peer | None
    ) -> Iterator[Diagnostic]:
        yield from super()._config_diagnostics(planned, config)
        given = reveal(planned.properties)
        if config is None or given["input_values_validate"] != "STRICT":
            return
        source, values = reveal(config.properties), given.get("input_values", {})
        if isinstance(values, dict) and not has_unknown(source.get("inputs")):
            known = {*values, *(entry["name"] for entry in source.get("inputs", []))}
            used = _referenced_inputs(source.get("config"), given["input_key"])
            # Heat itself supplies the inputs whose names begin with `deploy_`.
            if missing := [n for n in used if n not in known and not n.startswith("deploy_")]:
                text = f"the config asks for the input {join_names(missing)}, which has no value"
                yield Diagnostic("error", text, ["input_values"])


def _referenced_inputs(value: Value, key: Value) -> Iterator[str]:
    """Yield the name in each `{key: name}` of a structured config. `key` is usually `get_input`."""
    if isinstance(value, dict) and len(value) == 1 and isinstance(value.get(key), str):
        yield value[key]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _referenced_inputs(item, key)


class SoftwareDeploymentGroup(BuiltInType, ContainerType):
    """Expands into one deployment for each entry of `servers`."""

    name = "OS::Heat::SoftwareDeploymentGroup"
    member = SoftwareDeployment.name

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        # The members are refused too, but only once they are known.
        if not planned.guests.simulated and planned.action in ("CREATE", "UPDATE"):
            yield Diagnostic("refusal", _UNDELIVERABLE)

    def expand_for_validation(self, properties: Properties) -> Expansion | None:
        return None  # The members have the group's properties, which are checked already.

    def expand(
        self, properties: Properties, policy: Properties, earlier: PriorExpansion | None
    ) -> Expansion | None:
        servers = conceal_each_value(properties["servers"])
        if isinstance(servers, Unknown):
            return None
        if not all(str(name) and "/" not in str(name) for name in servers):
            raise ResourceError("a key of 'servers' names a member: it cannot be empty or hold '/'")
        shared = {name: value for name, value in properties.items() if name != "servers"}
        members = [Member(str(n), self.member, shared | {"server": s}) for n, s in servers.items()]
        rule = reveal(policy).get("rolling_update" if earlier else "batch_create")
        if not rule or has_unknown(rule):
            return Expansion(members)
        return Expansion(members, batches=Batches(rule["max_batch_size"], rule["pause_time"]))

    def attribute(self, members: MemberValues, name: str, path: Sequence[Value]) -> Value:
        own = name.removesuffix("s") if name.removesuffix("s") in _STANDARD_OUTPUTS else name
        return select_path({m: members.attribute(m, own, ()) for m in members.names}, path)


class SoftwareDeployments(SoftwareDeploymentGroup):
    """The old name of `OS::Heat::SoftwareDeploymentGroup`."""

    name = "OS::Heat::SoftwareDeployments"


class StructuredDeploymentGroup(SoftwareDeploymentGroup):
    """Expands into one structured deployment for each entry of `servers`."""

    name = "OS::Heat::StructuredDeploymentGroup"
    member = StructuredDeployment.name


class StructuredDeployments(StructuredDeploymentGroup):
    """The old name of `OS::Heat::StructuredDeploymentGroup`."""

    name = "OS::Heat::StructuredDeployments"
