"""Software deployments, which apply a config to a server, and groups of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...language.function_arguments import select_path
from ...model.errors import ResourceError, join_names
from ...model.remedies import Remedy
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
from ...resources.guest_access import AnsweredByGuest
from ...resources.object_type import BuiltInType
from ...resources.step import Existing, Peer, Step
from ..swift.temp_urls import read_signing
from . import deployment_requests
from .deployment_entries import replace_inputs
from .deployment_requests import STANDARD_OUTPUTS
from .guest_channels import CHANNEL, NO_WAY
from .guest_delivery import delivery_diagnostics, listener_error, server_error
from .software_configs import COMPONENT, is_config

# A derived property, which holds the values of the inputs that have this flag set.
_REPLACING = "replace_on_change"
_PLACEHOLDERS: Properties = {"Number": 1, "Boolean": True, "Json": {}, "CommaDelimitedList": []}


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


class SoftwareDeployment(AnsweredByGuest, BuiltInType):
    """Has a server's guest run a config, and gives the outputs with which the guest answers."""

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
        actions, deploys = planned.data.get("actions", []), action in ("CREATE", "UPDATE")
        if deploys:
            config = planned.peer(given["config"]) if given.get("config") else None
            yield from self._config_diagnostics(planned, config)
            actions, assumed = _actions(given, config), guests.assumed
        if action == "UPDATE" and not planned.changed and not planned.data.get("awaited"):
            return
        runs = has_unknown(actions) or action in actions
        waits = runs and given["signal_transport"] != "NO_SIGNAL"
        if guests.simulated:
            if waits:
                yield _simulated_warning(planned, assumed)
        elif deploys:
            yield from delivery_diagnostics(planned, runs, waits)
        elif waits and (error := listener_error(guests, planned.data.get("listener"))):
            yield Diagnostic("refusal", f"{planned.path}: {error}")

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
        return deployment_requests.answer_error(data)

    def request_keys(self, data: Mapping[str, Value], token: str) -> dict[str, Value] | None:
        return deployment_requests.request_keys(data, token)

    def attributes(self, existing: Existing) -> dict[str, Value]:
        return dict.fromkeys(STANDARD_OUTPUTS) | dict(existing.data.get("values", {}))

    async def create(self, step: Step) -> None:
        await self._deploy(step, "CREATE")

    async def update(self, step: Step) -> None:
        await self._deploy(step, "UPDATE")

    async def delete(self, step: Step) -> None:
        if "DELETE" in step.data.get("actions", ()) and await _should_run_delete(step):
            await _run_action(step, "DELETE")
        await deployment_requests.withdraw(step)

    async def suspend(self, step: Step) -> None:
        await _run_action(step, "SUSPEND")

    async def resume(self, step: Step) -> None:
        await _run_action(step, "RESUME")

    async def _deploy(self, step: Step, action: str) -> None:
        """Record the config's actions and outputs, and then have the guest run it."""
        runtime, reference = step.runtime, step.properties.get("config")
        config = runtime.peer(reference) if reference else None
        server = runtime.peer(step.properties["server"])
        if not runtime.guests.simulated and (error := server_error(step.stack, server)):
            raise ResourceError(error)
        step.data["actions"] = _actions(step.properties, config)
        step.data["outputs"] = reveal(config.properties.get("outputs", [])) if config else []
        step.data["listener"] = server.data.get(CHANNEL, {}).get("listener") if server else None
        # Remember a rehearsal, since a later delete has no --rehearse of its own.
        step.data["assumed"] = runtime.guests.assumed
        await _run_action(step, action)

    async def signal(self, step: Step, data: Value) -> str:
        return deployment_requests.accept_answer(step, data or {})


def _simulated_warning(planned: PlannedStep, assumed: bool) -> Diagnostic:
    """Say how a deployment's wait ends on the local cloud."""
    if assumed:
        text = f"assuming that {planned.path} succeeds on its guest; outputs are placeholders"
        return Diagnostic("warning", text)
    signal = Remedy("signal", planned.stack, (planned.path,))
    text = f"no guest boots on the local cloud, so {planned.path} will wait for {signal}"
    return Diagnostic("warning", text, remedies=(signal,))


def _delivery_error(step: Step) -> str | None:
    """Say why the step's real guest cannot be sent its config, or could not answer."""
    guests, reference = step.runtime.guests, step.properties.get("config")
    if guests.simulated:
        return None
    if reference and not step.runtime.peer(reference):
        return "its config is no longer in the stack"
    waits = step.properties["signal_transport"] != "NO_SIGNAL"
    error = server_error(step.stack, step.runtime.peer(step.properties["server"]))
    return error or (listener_error(guests, step.data.get("listener")) if waits else None)


async def _should_run_delete(step: Step) -> bool:
    """Say whether a deployment that has a DELETE action is to run it, and report why not."""
    if not step.id:
        # It never completed. If its guest ran it and failed, that is undone, but not for a retry.
        is_final = any(other.token == step.token for _, other in step.runtime.pending_deletes())
        if not ("values" in step.data and is_final) or step.runtime.guests.simulated:
            return False
    why, server = _delivery_error(step), step.runtime.peer(step.properties["server"])
    if not (why or (server and server.type == "OS::Heat::DeployedServer")):
        item = await step.call(step.cloud.read, "server", step.properties["server"])
        if item is None:
            why = "its server is gone"
        elif server and server.attributes.get("addresses") and item.get("addresses") == {}:
            why = "its server has given up its addresses"
        elif item["status"] != "ACTIVE" and not step.runtime.guests.simulated:
            how = Remedy("signal", step.stack, (step.path,)).in_both_forms
            step.report(f"its server is {item['status']}, and may not answer; to go on, use {how}")
    if why:
        step.report(f"its DELETE action is skipped: {why}")
    return not why


async def _run_action(step: Step, action: str) -> None:
    """Have the guest run the config, if it acts on this action. A rehearsal does not wait."""
    data = step.data
    if action not in data.get("actions", ()):
        return
    if not data["assumed"]:
        if error := _delivery_error(step):
            raise ResourceError(error)
        await deployment_requests.ask_guest(step, action)
    elif step.properties["signal_transport"] != "NO_SIGNAL":
        data["values"] = STANDARD_OUTPUTS | {o["name"]: _placeholder(o) for o in data["outputs"]}
        data.pop("awaited", None)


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
            used: list[str] = []
            replace_inputs(source.get("config"), given["input_key"], used.append)
            # Heat itself supplies the inputs whose names begin with `deploy_`.
            if missing := [n for n in used if n not in known and not n.startswith("deploy_")]:
                text = f"the config asks for the input {join_names(missing)}, which has no value"
                yield Diagnostic("error", text, ["input_values"])


class SoftwareDeploymentGroup(BuiltInType, ContainerType):
    """Expands into one deployment for each entry of `servers`."""

    name = "OS::Heat::SoftwareDeploymentGroup"
    member = SoftwareDeployment.name

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        # Each member is checked too, but only once the members are known.
        guests, unknown = planned.guests, isinstance(planned.properties["servers"], Unknown)
        if unknown and not (guests.simulated or guests.signal_url or read_signing(planned.cloud)):
            yield Diagnostic("refusal", f"a deployment cannot reach its guest: {NO_WAY}")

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
        own = name.removesuffix("s") if name.removesuffix("s") in STANDARD_OUTPUTS else name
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
