"""What the signal listener does for the URL of a scaling policy."""

from functools import partial
from http import HTTPStatus

from ..model.signal_data import parse_signal
from ..model.values import Value
from ..resources.containers import ScalingPolicyType
from ..resources.guest_access import is_same_token
from ..resources.registry import TypeRegistry
from ..store import Store
from ..store.scaling_signals import queue_scaling
from .listener_routes import Rejected, Request, Route, wrong_token

_FIELD_LENGTH = 1000


def scaling_route(store: Store, types: TypeRegistry) -> Route:
    """Return the route that queues a policy's signal for `stackview listen` or a worker."""
    return Route(("POST", "PUT"), partial(_queue, store, types))


def _queue(store: Store, types: TypeRegistry, request: Request) -> Value:
    stack, policy = store.find_resource(request.key) or (None, None)
    if not (stack and policy and isinstance(types.get(policy.type), ScalingPolicyType)):
        raise wrong_token()
    if not is_same_token(policy.data.get("token"), request.token):
        raise wrong_token()
    try:
        details = parse_signal(request.body, _check_details)
    except ValueError as error:
        raise Rejected(HTTPStatus.BAD_REQUEST, str(error)) from None
    queue_scaling(store, stack.id, request.key, request.client, _describe(details or {}))
    return {"accepted": True}


def _check_details(details: Value) -> str | None:
    if details is not None and not isinstance(details, dict):
        return "a signal to a scaling policy is a map, or has no body"
    return "this URL clears no hooks" if details and "unset_hook" in details else None


def _describe(details: dict[str, Value]) -> str:
    """Return what the body says about the alarm. As in Heat, its state decides nothing."""

    def text(*keys: str) -> str:
        values = (details.get(key) for key in keys)
        return next((v[:_FIELD_LENGTH] for v in values if v and isinstance(v, str)), "")

    name, state = text("alarm_name", "alarm_id"), text("current", "state").lower()
    alarm = f"the alarm {name}" if name else "an alarm" if state else ""
    subject = f"{alarm} is in the state '{state}'" if state else alarm
    return ": ".join(filter(None, (subject, text("reason"))))
