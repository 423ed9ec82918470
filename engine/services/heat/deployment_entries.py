"""Builds a deployment's entry in its server's document, in the form that heat-agents read."""

import json
from collections.abc import Callable
from datetime import UTC, datetime

from ...model.values import Value, reveal
from ...resources.contract import Properties
from ...resources.step import Peer, Step
from .software_configs import COMPONENT

_EMPTY: Properties = {
    "String": "",
    "Number": 0,
    "Boolean": False,
    "Json": {},
    "CommaDelimitedList": [],
}


def build_entry(step: Step, config: Peer | None, action: str, id: str, url: Value) -> Properties:
    """Return the config with its inputs' values, for one action. Secrets are revealed.

    A guest runs each `id` once. It answers at `url`, unless that is None.
    """
    source = reveal(config.properties) if config else {}
    inputs = _inputs(step, source.get("inputs", []), action, reveal(url))
    content = reveal(config.attributes.get("config")) if config else None
    if key := step.properties.get("input_key"):
        values = {entry["name"]: entry["value"] for entry in inputs}
        content = replace_inputs(content, key, values.get)
    is_component = config and config.type == COMPONENT
    return {
        "id": id,
        "name": step.properties.get("name") or _default_name(step, config),
        "group": "component" if is_component else source.get("group") or "Heat::Ungrouped",
        "config": content or "",
        "options": source.get("options") or {},
        "inputs": inputs,
        "outputs": [_without_nulls(entry) for entry in source.get("outputs", [])],
        "creation_time": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
    }


def replace_inputs(value: Value, key: Value, look_up: Callable[[str], Value]) -> Value:
    """Replace each `{key: name}` in a structured config. `key` is usually `get_input`."""
    if isinstance(value, list):
        return [replace_inputs(item, key, look_up) for item in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and isinstance(value.get(key), str):
        return look_up(value[key])
    return {name: replace_inputs(item, key, look_up) for name, item in value.items()}


def _default_name(step: Step, config: Peer | None) -> str:
    """Name an entry after its config, as Heat does, since the names decide the order."""
    if config is None:
        return step.default_name
    return f"{step.stack}-{config.path.replace('/', '-')}-{step.properties['config'][:8]}"


def _without_nulls(entry: Properties) -> Properties:
    return {key: value for key, value in entry.items() if value is not None}


def _default_value(entry: Properties) -> Value:
    """Return an input's default as Heat converts it, or else the empty value of its type.

    It is never null, which a script would get as the word `None`.
    """
    kind, default = entry["type"], entry.get("default")
    if default is None:
        return _EMPTY[kind]
    if kind == "String":
        return str(default) if isinstance(default, int) else default
    if kind == "Json" or not (default and isinstance(default, str)):
        return default
    if kind == "CommaDelimitedList":
        return default.split(",")
    try:
        return json.loads(default.lower())
    except (ValueError, RecursionError):
        return default


def _inputs(step: Step, declared: list[Properties], action: str, url: Value) -> list[Properties]:
    """Return the declared inputs, then the others that have a value, and then the standard ones."""
    given = step.properties.get("input_values") or {}
    inputs = [
        _without_nulls(entry | {"replace_on_change": entry["replace_on_change"] or None})
        | {"value": given.get(entry["name"], _default_value(entry))}
        for entry in declared
    ]
    names = {entry["name"] for entry in declared}
    others = {name: value for name, value in given.items() if name not in names}
    others |= {
        "deploy_server_id": step.properties["server"],
        "deploy_action": action,
        "deploy_stack_id": f"{step.stack}/{step.runtime.stack_id}",
        "deploy_resource_name": step.path.rpartition("/")[2],
        # Whatever the template names, this is what the guest does: a PUT that needs no sign-in.
        "deploy_signal_transport": "TEMP_URL_SIGNAL" if url else "NO_SIGNAL",
    }
    if url:
        others |= {"deploy_signal_id": url, "deploy_signal_verb": "PUT"}
    return inputs + [{"name": n, "type": "String", "value": value} for n, value in others.items()]
