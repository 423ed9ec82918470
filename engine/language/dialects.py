"""The template formats and versions: their keywords, and the functions that each one has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial

from ..model.errors import InvalidInput, Location, did_you_mean
from ..model.values import Unknown, Value, format_value
from . import data_functions as data
from . import text_functions as text
from .calls import Function, FunctionCall
from .function_arguments import FunctionError, require_text
from .reader import locate

HOT, AWS, HEAT = "heat_template_version", "AWSTemplateFormatVersion", "HeatTemplateFormatVersion"
_RELEASES = {
    "newton": "2016-10-14",
    "ocata": "2017-02-24",
    "pike": "2017-09-01",
    "queens": "2018-03-02",
    "rocky": "2018-08-31",
    "wallaby": "2021-04-16",
}
_HOT_DATES = ("2013-05-23", "2014-10-16", "2015-04-30", "2015-10-15", "2016-04-08")
VERSIONS = {
    HOT: (*_HOT_DATES, *_RELEASES.values(), *_RELEASES),
    AWS: ("2010-09-09",),
    HEAT: ("2012-12-12",),
}
FACADE_FIELDS = ("metadata", "deletion_policy", "update_policy")
_Shape = Callable[[Value], None]


@dataclass(frozen=True, slots=True)
class Dialect:
    """One version of a template format (HOT or CloudFormation), and the functions that it has."""

    version: str
    hot: bool
    functions: Mapping[str, Function]
    # Empty where the version has no conditions.
    condition_functions: Mapping[str, Function]

    def is_at_least(self, date: str) -> bool:
        """Return whether this is HOT of the version `date` or later."""
        return self.hot and _RELEASES.get(self.version, self.version) >= date

    def keyword(self, keyword: str) -> str:
        """Return a HOT keyword as this format spells it, such as `DependsOn` for `depends_on`."""
        return keyword if self.hot else camel_case(keyword)


def camel_case(keyword: str) -> str:
    return keyword.title().replace("_", "")


def _list_shape(usage: str, least: int, most: int | None = None) -> _Shape:
    """Return a check that the arguments are a list of `least` to `most` items."""

    def shape(args: Value) -> None:
        if not isinstance(args, list) or not least <= len(args) <= (most or len(args)):
            raise FunctionError(f"expected {usage}")

    return shape


def _map_shape(*required: str) -> _Shape:
    """Return a check that the arguments are a map with these keys."""

    def shape(args: Value) -> None:
        if not isinstance(args, dict) or any(key not in args for key in required):
            raise FunctionError(
                "expected a map with " + " and ".join(f"'{key}'" for key in required)
            )

    return shape


def _choice_shape(*fields: str) -> _Shape:
    """Return a check that the argument is one of these words."""

    def shape(args: Value) -> None:
        if args not in fields:
            raise FunctionError("expected one of " + ", ".join(fields))

    return shape


def _always_fail(message: str) -> _Shape:
    def shape(args: Value) -> None:
        raise FunctionError(message)

    return shape


def _require_map_or_call(value: Value, what: str) -> None:
    if not isinstance(value, dict | FunctionCall):
        raise FunctionError(f"{what} must be a map")


def _replace_shape(args: Value) -> None:
    _map_shape("template", "params")(args)
    _require_map_or_call(args["params"], "'params'")


def _cfn_replace_shape(args: Value) -> None:
    _list_shape("[map of replacements, string]", 2, 2)(args)
    _require_map_or_call(args[0], "the first argument")


def _members_shape(args: Value) -> None:
    _list_shape("[key name, value name, list]", 3, 3)(args)
    if not all(isinstance(name, str) for name in args[:2]):
        raise FunctionError("the key name and the value name must be strings")


def _split_shape(args: Value) -> None:
    if isinstance(args, str | dict):
        raise FunctionError("expected [delimiter, string] or [delimiter, string, index]")


def _pairing_repeat_shape(args: Value) -> None:
    _map_shape("for_each", "template")(args)
    if not isinstance(args.get("permutations", True), bool):
        raise FunctionError("'permutations' must be true or false")


def _ref_shape(args: Value) -> None:
    if isinstance(args, dict | list | FunctionCall):
        raise FunctionError("expected the name of a parameter or a resource")


def _not_shape(args: Value) -> None:
    if args is None:
        raise FunctionError("expected a condition")


def _yaql_shape(args: Value) -> None:
    _map_shape("expression")(args)
    for key in args.keys() - {"expression", "data"}:
        raise FunctionError(f"unknown key '{key}'; it takes 'expression' and 'data'")


def _check_yaql(args: Value) -> None:
    from .yaql_function import check_syntax

    if isinstance(args["expression"], list | dict):
        raise FunctionError("'expression' must be a string")
    if not isinstance(args["expression"], FunctionCall):
        check_syntax(require_text(args["expression"], "'expression'"))


def _run_yaql(args: Value) -> Value:
    from .yaql_function import evaluate

    return evaluate(args)


def _without_calls(tree: Value) -> Value:
    """Return a copy of the arguments with Unknown in place of each function call."""
    if isinstance(tree, dict):
        return {key: _without_calls(item) for key, item in tree.items()}
    if isinstance(tree, list):
        return [_without_calls(item) for item in tree]
    return Unknown() if isinstance(tree, FunctionCall) else tree


def _check_url(args: Value) -> None:
    text.check_url_keys(args)
    parts = _without_calls(args)
    if "query" in parts:
        # Heat's check ends at the query, so a wrong fragment fails only when it is evaluated.
        parts.pop("fragment", None)
    text.check_url_parts(parts)


def _takes_two(run: Callable[[Value], Value], usage: str) -> Function:
    return Function(run, shape=_list_shape(usage, 2, 2), positional=True)


def _replace_function(**options: Value) -> Function:
    return Function(partial(text.replace, **options), shape=_replace_shape, positional=True)


def _repeat_function(**options: Value) -> Function:
    shape = _pairing_repeat_shape if "may_pair" in options else _map_shape("for_each", "template")
    return Function(
        partial(data.repeat, **options), shape=shape, check=_check_repeat, positional=True
    )


def _check_repeat(args: Value) -> None:
    _require_map_or_call(args["for_each"], "'for_each'")


def _get_attr_function(least_arguments: int) -> Function:
    shape = _list_shape("[resource, attribute, path...]", least_arguments)
    return Function(kind="attribute", shape=shape)


def _removed_function(instead: str) -> Function:
    """Return a function that always fails, advising what to use `instead`."""
    refuse = _always_fail(f"this template version no longer has the function; {instead}")
    return Function(refuse, check=refuse)


_JOIN = _takes_two(text.join, "[delimiter, list]")
_EQUALS = _takes_two(data.equals, "[value, value]")
_CONTAINS = _takes_two(data.contains, "[value, list]")
_YAQL = Function(_run_yaql, shape=_yaql_shape, check=_check_yaql, positional=True)
_IF = Function(kind="choice", shape=_list_shape("[condition, value if true, value if false]", 3, 3))
_AND = Function(kind="all_of", shape=_list_shape("a list of two or more conditions", 2))
_OR = Function(kind="any_of", shape=_AND.shape)
_GET_PARAM = Function(kind="parameter")
_FIND_IN_MAP = Function(kind="mapping", shape=_list_shape("[map, key, key]", 3, 3))
_CFN_SHARED = {
    "Ref": Function(kind="ref", shape=_ref_shape),
    "Fn::GetAZs": Function(kind="zones"),
    "Fn::Select": _takes_two(data.select, "[index, list]"),
    "Fn::Join": _JOIN,
    "Fn::Split": _takes_two(text.cfn_split, "[delimiter, string]"),
    "Fn::Replace": Function(text.cfn_replace, shape=_cfn_replace_shape, positional=True),
    "Fn::Base64": Function(text.base64),
    "Fn::MemberListToMap": Function(text.member_list_to_map, shape=_members_shape),
    "Fn::ResourceFacade": Function(
        kind="facade", shape=_choice_shape(*map(camel_case, FACADE_FIELDS))
    ),
}
_CFN = {
    **_CFN_SHARED,
    "Fn::FindInMap": _FIND_IN_MAP,
    "Fn::GetAtt": Function(kind="attribute", shape=_list_shape("[resource, attribute]", 2, 2)),
}
_CFN_CONDITIONS = {
    "Ref": Function(kind="parameter_ref"),
    "Fn::FindInMap": _FIND_IN_MAP,
    "Fn::Equals": _EQUALS,
    "Fn::Not": Function(kind="negation", shape=_list_shape("[condition]", 1, 1), positional=True),
    "Fn::And": _AND,
    "Fn::Or": _OR,
}
# What each HOT version adds or changes.
_HOT_CHANGES: dict[str, dict[str, Function]] = {
    "2013-05-23": {
        **_CFN_SHARED,
        "get_param": _GET_PARAM,
        "get_resource": Function(kind="reference"),
        "get_attr": _get_attr_function(2),
        "get_file": Function(kind="file"),
        "list_join": _JOIN,
        "str_replace": _replace_function(),
        "resource_facade": Function(kind="facade", shape=_choice_shape(*FACADE_FIELDS)),
    },
    "2014-10-16": {
        "Ref": _removed_function("use get_param or get_resource"),
        "Fn::GetAZs": _removed_function("use a parameter"),
        "Fn::Join": _removed_function("use list_join"),
        "Fn::Split": _removed_function("use str_split"),
        "Fn::Replace": _removed_function("use str_replace"),
        "Fn::Base64": _removed_function("give the text as it is"),
        "Fn::MemberListToMap": _removed_function("use a json parameter"),
        "Fn::ResourceFacade": _removed_function("use resource_facade"),
    },
    "2015-04-30": {"repeat": _repeat_function(), "digest": Function(text.digest)},
    "2015-10-15": {
        "get_attr": _get_attr_function(1),
        "list_join": Function(
            text.join_several, shape=_list_shape("[delimiter, list, list...]", 2), positional=True
        ),
        "str_replace": _replace_function(collections=True),
        "str_split": Function(text.split, shape=_split_shape),
        "Fn::Select": _removed_function("use a path in get_param or get_attr"),
    },
    "2016-04-08": {"map_merge": Function(data.map_merge, rearranges=True)},
    "2016-10-14": {
        "repeat": _repeat_function(maps=True),
        "yaql": _YAQL,
        "map_replace": Function(data.map_replace),
        "if": _IF,
    },
    "2017-02-24": {
        "filter": _takes_two(data.filter_list, "[values to remove, list]"),
        "str_replace_strict": _replace_function(collections=True, strict=True),
    },
    "2017-09-01": {
        "repeat": _repeat_function(maps=True, may_pair=True),
        "make_url": Function(text.make_url, check=_check_url),
        "list_concat": Function(data.list_concat, rearranges=True),
        "list_concat_unique": Function(data.list_concat_unique),
        "str_replace_vstrict": _replace_function(collections=True, strict=True, filled=True),
        "contains": _CONTAINS,
    },
    "2021-04-16": {
        "if": Function(
            kind="choice",
            shape=_list_shape("[condition, value if true, optional value if false]", 2, 3),
        )
    },
}
_HOT_CONDITION_CHANGES = {
    "2016-10-14": {
        "get_param": _GET_PARAM,
        "equals": _EQUALS,
        "not": Function(kind="negation", shape=_not_shape),
        "and": _AND,
        "or": _OR,
    },
    "2017-09-01": {"yaql": _YAQL, "contains": _CONTAINS},
}
_NOT_IN_CONDITIONS = Function(shape=_always_fail("this function cannot be used in a condition"))
# The HOT version that first has each function.
INTRODUCED = {name: date for date in reversed(_HOT_CHANGES) for name in _HOT_CHANGES[date]}


def _functions_up_to(changes: dict[str, dict[str, Function]], date: str) -> dict[str, Function]:
    return {k: f for since, added in changes.items() if since <= date for k, f in added.items()}


@cache
def _build_dialect(key: str, version: str) -> Dialect:
    if key == HOT:
        date = _RELEASES.get(version, version)
        functions = _functions_up_to(_HOT_CHANGES, date)
        conditions = _functions_up_to(_HOT_CONDITION_CHANGES, date)
    elif key == AWS:
        functions, conditions = {**_CFN, "Fn::If": _IF}, _CFN_CONDITIONS
    else:
        functions, conditions = _CFN, {}
    if conditions:
        conditions = dict.fromkeys(functions, _NOT_IN_CONDITIONS) | conditions
    return Dialect(version, key == HOT, functions, conditions)


def is_template(document: Value) -> bool:
    """Return whether a parsed document has the version key of a template format."""
    return isinstance(document, dict) and any(key in document for key in VERSIONS)


def detect_dialect(document: Value, file: str) -> Dialect:
    """Return the dialect that a parsed template declares. Raises InvalidInput."""
    if not isinstance(document, dict):
        found = "the file is empty" if document is None else "the file does not hold a map"
        raise InvalidInput(Location(file, 1).problem(f"{found}; a template starts with '{HOT}'"))
    keys = [key for key in VERSIONS if key in document]
    if not keys:
        message = f"no template version; add a line such as '{HOT}: 2021-04-16'"
        raise InvalidInput(locate(document, file, ()).problem(message, "no-template-version"))
    key, version = keys[-1], document[keys[-1]]
    if len(keys) > 1:
        message = "a template has one format, but this one has " + " and ".join(keys)
    elif version not in VERSIONS[key]:
        choices = ", ".join(VERSIONS[key])
        nearest = did_you_mean(version, VERSIONS[key])
        message = f"unknown template version {format_value(version)} (known: {choices}){nearest}"
    else:
        return _build_dialect(key, version)
    raise InvalidInput(locate(document, file, [key]).problem(message))
