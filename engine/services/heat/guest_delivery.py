"""Says whether a real guest can be reached, and if not, why."""

from collections.abc import Iterator
from shlex import join

from ...model.values import Unknown, reveal
from ...resources.contract import Diagnostic, PlannedStep
from ...resources.step import GuestExpectations, Peer
from ..swift.temp_urls import read_signing
from .guest_channels import CHANNEL, NO_WAY

NOT_OWN_SERVER = "a deployment reaches only a server that its own stack made, and this is none"


def _replace_command(stack: str, path: str) -> str:
    return f"`{join(['stackview', 'replace', stack, path])}`"


def _only_while_listening(what: str, listener: str) -> str:
    return f"the guest gets {what} only while stackview listens at {listener}"


def server_error(stack: str, server: Peer | None) -> str | None:
    """Say why no deployment can reach a server that exists, or return None if one can."""
    if server is None or "os_collect_config" not in server.attributes:
        return NOT_OWN_SERVER
    if CHANNEL in server.data and server.attributes["os_collect_config"]:
        return None
    return (
        f"the guest of {server.path} was given nothing to poll that stackview serves, so no "
        "deployment can reach it; replace it with the shell command "
        f"{_replace_command(stack, server.path)}, and give --signal-url if the cloud has no Swift"
    )


def listener_error(guests: GuestExpectations, listener: str | None) -> str | None:
    """Say why the operation would not hear from a guest that polls this listener, if any."""
    if listener in (None, guests.signal_url):
        return None
    advice = f"start stackview with --signal-url {listener}"
    return f"it would wait for a guest that polls {listener}; {advice}"


def _boots_anew(server: Peer) -> bool:
    """Say whether the plan gives a server new boot data."""
    rebuilt = reveal(server.properties.get("user_data_update_policy")) == "REBUILD"
    rebuilt = rebuilt and not {"image", "user_data"}.isdisjoint(server.changed)
    return server.action in ("create", "replace") or (rebuilt and CHANNEL not in server.data)


def delivery_diagnostics(planned: PlannedStep, runs: bool, waits: bool) -> Iterator[Diagnostic]:
    """Report why a deployment that is created or updated may not reach its real guest.

    `runs` says that the guest is to act on this step, and `waits` that the step waits for it.
    """
    reference, guests = reveal(planned.properties["server"]), planned.guests
    server, listener, error = planned.peer(reference), None, None
    if server and not server.action:
        return  # The apply has begun, and the step finds out for itself.
    if (server is None and not isinstance(reference, Unknown)) or (
        server and server.type not in ("OS::Nova::Server", "OS::Heat::DeployedServer")
    ):
        error = NOT_OWN_SERVER
    elif server and reveal(server.properties.get("user_data_format")) in ("RAW", "HEAT_CFNTOOLS"):
        error = f"{server.path} needs the user_data_format SOFTWARE_CONFIG to get deployments"
    elif server and not _boots_anew(server):
        error = server_error(planned.stack, server)
        listener = server.data.get(CHANNEL, {}).get("listener")
    elif not read_signing(planned.cloud):
        listener = guests.signal_url
        error = None if listener else f"a deployment cannot reach its guest: {NO_WAY}"
    if error := error or (listener_error(guests, listener) if waits else None):
        yield Diagnostic("refusal", error)
    elif server is None:
        text = "its server is not known yet, and it fails unless that is one which the stack made"
        yield Diagnostic("warning", text, ["server"])
    elif listener and runs and not waits:
        yield Diagnostic("warning", _only_while_listening("this deployment", listener))


def channel_warnings(planned: PlannedStep, expects_to_poll: bool) -> Iterator[Diagnostic]:
    """Warn of a real server that will have no channel, or whose new metadata may not arrive."""
    if planned.guests.simulated:
        return
    if planned.action == "CREATE":
        wants_swift = any((reveal(planned.properties.get("deployment_swift_data")) or {}).values())
        if expects_to_poll and not read_signing(planned.cloud):
            if not planned.guests.signal_url:
                yield Diagnostic("warning", f"its guest gets nothing to poll: {NO_WAY}")
            elif wants_swift:
                text = "the cloud has no Swift that gives temporary URLs, so this has no effect"
                yield Diagnostic("warning", text, ["deployment_swift_data"])
    elif planned.metadata_changed:
        if CHANNEL not in planned.data:
            text = "the new 'metadata' is recorded, but the running guest polls nothing to get it"
            yield Diagnostic("warning", text)
        elif listener := planned.data[CHANNEL].get("listener"):
            yield Diagnostic("warning", _only_while_listening("the new 'metadata'", listener))
