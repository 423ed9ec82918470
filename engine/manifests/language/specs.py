"""The modules that a task's `uses` can name, and the rules for each module's `spec`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias
from urllib.parse import urlsplit

from ...model.errors import did_you_mean
from ...model.values import Unknown, Value, format_value
from .pieces import ExpressionError

# The rule for a spec's key: the types that it takes, or the words that it may be.
_Rule: TypeAlias = Value
_SECONDS = (int, float)
_PATH = (str, list)
_ROWS = (list, dict)
_TABLE = {"sheet": (str, int), "encoding": str, "delimiter": str, "header_row": int}
_UNSUPPORTED = ("export-s3", "export-mysql", "export-google-sheets")
_KIND_NAMES = {
    str: "text",
    list: "a list",
    dict: "a map",
    int: "a number",
    float: "a number",
    bool: "true or false",
}
VERBS: dict[str, dict[str, str | None]] = {
    "DEFAULT": {"read": "list", "create": "create", "update": "update"},
    "NO_UPDATE": {"read": "list", "create": "create"},
    "READ_ONLY": {"read": "list"},
    "EXEC": {"exec": None},
}


@dataclass(frozen=True, slots=True)
class _SpecRules:
    required: dict[str, _Rule] = field(default_factory=dict)
    optional: dict[str, _Rule] = field(default_factory=dict)
    # If true, other keys are allowed, for the author to read through `self`.
    open: bool = False


_BUILT_IN = {
    "shell": _SpecRules({"run": str}, {"timeout": _SECONDS}, open=True),
    "resource": _SpecRules(
        {"resource_type": str},
        dict.fromkeys(("data", "read_data", "create_data", "update_data", "verb"), dict)
        | {"matches": list, "mode": tuple(VERBS), "pagination": dict, "output": dict}
        | {"timeout": _SECONDS, "no_verification": bool},
    ),
    "excel": _SpecRules(
        {"action": ("load", "print", "append"), "file_path": str},
        {"not_exists": ("error", "ignore", "create"), "data": _ROWS, **_TABLE}
        | {"drop_results": bool},
    ),
    "csv": _SpecRules({"file": str}, dict(_TABLE)),
    "print": _SpecRules(
        {"data": object},
        {"output": ("json", "text", "yaml", "table", "csv", "quiet"), "path": _PATH},
    ),
    "concat": _SpecRules({"data": list}),
    "join": _SpecRules(
        {"origin_data": list, "other_data": list, "join_keys": (list, str)},
        {"how": ("left", "right", "inner", "outer"), "output": dict},
    ),
    "date": _SpecRules(optional={"base_date": str}),
    "export-excel": _SpecRules(
        {"path": _PATH, "sheet": (str, int), "data": list},
        {"reset": bool, "fill_na": (str, int, float)},
    ),
    "stack": _SpecRules(
        {"name": str, "template": str},
        {"parameters": dict, "environments": list, "rollback": bool, "rehearse": bool},
    ),
}
_SPECS = _BUILT_IN | {
    "python": _SpecRules(optional={"timeout": _SECONDS}, open=True),
    "web": _SpecRules(
        optional={"method": str, "params": dict, "headers": dict, "json": object}
        | {"timeout": _SECONDS, "accept": list}
    ),
}
# These keys take only numbers and booleans, so `yes` or `1.50` has one meaning there.
TYPED_KEYS = {"output"} | {
    key
    for spec in _SPECS.values()
    for key, rule in spec.optional.items()
    if rule in (_SECONDS, int, bool)
}


def module_name(uses: str) -> str:
    """Return the module for a `uses`: a built-in's name, `python` or `web`.

    Raises ExpressionError.
    """
    if uses.startswith("@"):
        prefix, _, name = uses.partition("/")
        name = "resource" if name == "resources" else name
        if prefix not in ("@modules", "@module"):
            raise ExpressionError(
                f"{format_value(uses)}: a built-in module is written '@modules/NAME'"
            )
        if name in _UNSUPPORTED:
            raise ExpressionError(
                f"the module '{name}' is not supported; write the rows to a file with "
                "'@modules/print' and send it from a shell task"
            )
        if name not in _BUILT_IN:
            raise ExpressionError(f"there is no module '{name}'{did_you_mean(name, _BUILT_IN)}")
        return name
    if uses.startswith(("https://", "http://")):
        try:
            address = urlsplit(uses)
            _ = address.port
        except ValueError:
            raise ExpressionError("this is not a valid web address") from None
        if address.path.endswith(".py"):
            raise ExpressionError("code is never downloaded and run; save the file and name that")
        return "web"
    if uses.endswith(".py") and "://" not in uses:
        return "python"
    hint = did_you_mean(f"@modules/{uses.rpartition('/')[2]}", (f"@modules/{n}" for n in _BUILT_IN))
    raise ExpressionError(f"'uses' takes '@modules/NAME', a .py file or a web address{hint}")


def enabled_verbs(spec: dict[str, Value]) -> dict[str, Value]:
    """Return a resource task's steps, such as `read`, each with the method that it calls."""
    verbs: dict[str, Value] = VERBS[spec.get("mode") or "DEFAULT"] | (spec.get("verb") or {})
    return {step: method for step, method in verbs.items() if method}


def convert_text_values(module: str, spec: dict[str, Value]) -> None:
    """Convert a spec's texts in place to the numbers or booleans that their keys take.

    `-v` gives only text.
    """
    for key, rule in _SPECS[module].optional.items():
        value = spec.get(key)
        if isinstance(value, str) and rule in (_SECONDS, int) and value.isdecimal():
            spec[key] = int(value[:20])
        elif isinstance(value, str) and rule is bool and value.lower() in ("true", "false"):
            spec[key] = value.lower() == "true"


def spec_errors(module: str, spec: dict[str, Value]) -> Iterator[str]:
    """Yield a message for each way in which a spec breaks its module's rules."""
    rules = _SPECS[module]
    found = [f"'{key}' is required" for key in rules.required if key not in spec]
    for key, rule in (rules.required | rules.optional).items():
        value, allowed = spec.get(key), rule if isinstance(rule, tuple) else (rule,)
        left_out = value is None and (key not in spec or key in rules.optional)
        if left_out or isinstance(value, Unknown):
            continue
        if isinstance(allowed[0], str):
            if value not in allowed:
                found.append(f"'{key}' must be one of {', '.join(allowed)}")
        elif not isinstance(value, allowed):
            kinds = dict.fromkeys(_KIND_NAMES[kind] for kind in allowed)
            found.append(f"'{key}' must be {' or '.join(kinds)}")
        elif rule in (_SECONDS, int) and not value > 0:
            found.append(f"'{key}' must be more than 0")
    if module in ("resource", "join") and isinstance(output := spec.get("output"), dict):
        for key in ("options", "append_origin_columns"):
            if not isinstance(output.get(key, {}), dict | Unknown):
                found.append(f"'output.{key}' must be a map")
    yield from found
    if module == "excel" and spec.get("action") == "append" and spec.get("data") is None:
        yield "'append' needs 'data': a row, or a list of rows"
    if module == "resource" and not found and Unknown not in map(type, spec.values()):
        yield from _resource_spec_errors(spec)


def _resource_spec_errors(spec: dict[str, Value]) -> Iterator[str]:
    mode = spec.get("mode") or "DEFAULT"
    if spec["resource_type"].count(".") != 1:
        yield "'resource_type' is written service.Resource, such as identity.User"
    for step, method in (spec.get("verb") or {}).items():
        if step not in VERBS[mode]:
            yield f"the mode {mode} has no verb '{step}'; it has {', '.join(VERBS[mode])}"
        elif not isinstance(method, str | Unknown | None):
            yield f"the verb '{step}' must be a method's name, or null"
    verbs = enabled_verbs(spec)
    if mode == "EXEC" and "exec" not in verbs:
        yield "the mode EXEC needs 'verb: {exec: METHOD}'"
    if "read" not in verbs:
        return
    given = (spec.get("data") or {}) | (spec.get("read_data") or {})
    for name in spec.get("matches") or []:
        if not isinstance(name, Unknown) and given.get(str(name)) is None:
            yield f"'matches' names '{name}', which 'data' lacks{did_you_mean(name, given)}"
    if mode != "READ_ONLY" and not (spec.get("matches") or spec.get("read_data")):
        yield (
            "'matches' is needed to tell this resource from others; "
            "to create one every time, write 'verb: {read: null}'"
        )


def unused_key_warnings(module: str, spec: dict[str, Value]) -> Iterator[str]:
    rules = _SPECS[module]
    known = rules.required | rules.optional
    for key in () if rules.open else spec:
        if key not in known:
            yield f"the module does not use '{key}'{did_you_mean(key, known)}"
