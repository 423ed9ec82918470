"""The intrinsic functions that build or split text. Their arguments come without secret marks."""

import hashlib
import re
from urllib.parse import quote, urlencode, urlunsplit

from ..model import limits
from ..model.errors import did_you_mean
from ..model.values import Unknown, Value, derived_unknown
from .function_arguments import (
    FunctionError,
    FunctionLimitError,
    as_json,
    check_count,
    check_length,
    require_fully_known,
    require_known,
    require_list,
    require_map,
    require_text,
)

_URL_PARTS = ("scheme", "username", "password", "host", "port", "path", "query", "fragment")
_MEMBER = re.compile(r"\.member\.([0-9]{1,18})\.(.*)")


def _join_items(delimiter: Value, items: list[Value], collections: bool) -> str:
    parts = []
    for item in items:
        if item is None or isinstance(item, (str, Unknown)):
            parts.append(item or "")
        elif collections and isinstance(item, list | dict):
            parts.append(derived_unknown(item) or as_json(item))
        else:
            raise FunctionError("cannot join {}, which is not a string", item)
    if len(parts) < 2 and isinstance(delimiter, Unknown):
        delimiter = ""
    between = require_text(delimiter, "the delimiter")
    texts = [part if type(part) is str else require_known(part) for part in parts]
    check_length(sum(map(len, texts)) + len(between) * len(texts))
    return between.join(texts)


def join(args: list[Value]) -> str:
    """Implement `Fn::Join`, and `list_join` before 2015-10-15: one list of strings."""
    delimiter, items = args
    items = [] if items is None else require_list(items, "what is joined")
    return _join_items(delimiter, items, False)


def join_several(args: list[Value]) -> str:
    """Implement `list_join` since 2015-10-15: several lists, with maps and lists as JSON."""
    items = [item for part in args[1:] if part for item in require_list(part, "what is joined")]
    return _join_items(args[0], items, True)


def replace(
    args: dict[str, Value], collections: bool = False, strict: bool = False, filled: bool = False
) -> str:
    """Implement `str_replace`. Longer keys go first, and inserted text is never searched again.

    `collections` allows maps and lists as values, `strict` refuses unused keys, and `filled`
    refuses empty values.
    """
    params = require_map(args["params"], "'params'")
    texts = {
        key: _replacement_text(key, value, collections, filled) for key, value in params.items()
    }
    # The template's own text is at even places, and what replaces a key at odd ones.
    template = require_text(args["template"], "'template'")
    parts: list[Value] = [template]
    unused, searches = [], 0
    for key in sorted(params, key=lambda key: (-len(key), key)):
        if key not in template:
            unused.append(key)
            continue
        searches += len(parts)
        if searches > limits.REPLACE_SEARCHES:
            raise FunctionLimitError(
                f"the work is over the limit of {limits.REPLACE_SEARCHES:,} searches"
            )
        cut = []
        for place, part in enumerate(parts):
            if place % 2 or key not in part:
                cut.append(part)
            else:
                pieces = part.split(key, limits.RESULT_VALUES)
                check_count(len(cut) // 2 + len(pieces))
                interleaved = [texts[key]] * (2 * len(pieces) - 1)
                interleaved[::2] = pieces
                cut += interleaved
        if len(cut) == len(parts):
            unused.append(key)
        parts = cut
    if strict and unused:
        raise FunctionError("these params are not in the template: {}", unused)
    check_length(sum(len(require_known(part)) for part in parts))
    return "".join(parts)


def _replacement_text(key: str, value: Value, collections: bool, filled: bool) -> str | Unknown:
    if not key:
        raise FunctionError("a key of 'params' is empty")
    if filled and value in (None, "", [], {}):
        raise FunctionError("the param {} is empty", key)
    if isinstance(value, list | dict):
        if not collections:
            raise FunctionError(
                "the param {} must be a string or a number in this template version", key
            )
        return derived_unknown(value) or as_json(value)
    if isinstance(value, Unknown):
        return value
    return "" if value is None else str(value)


def cfn_replace(args: list[Value]) -> str:
    return replace({"params": args[0], "template": args[1]})


def _split(delimiter: Value, text: Value) -> list[str]:
    if delimiter == "":
        raise FunctionError("the delimiter is empty")
    between = None if delimiter is None else require_text(delimiter, "the delimiter")
    parts = require_text(text, "what is split").split(between, limits.RESULT_VALUES)
    check_count(len(parts))
    return parts


def split(args: Value) -> Value:
    if len(require_list(args, "the argument")) < 2:
        raise FunctionError("expected [delimiter, string] or [delimiter, string, index]")
    if args[1] is None:
        return None
    parts = _split(args[0], args[1])
    if len(args) == 2:
        return parts
    try:
        return parts[int(require_known(args[2]))]
    except (ValueError, TypeError, OverflowError, IndexError):
        raise FunctionError(
            "the index must be from 0 to {}, not {}", len(parts) - 1, args[2]
        ) from None


def cfn_split(args: list[Value]) -> list[str]:
    return _split(require_text(args[0], "the delimiter"), args[1])


def base64(text: Value) -> str:
    """Implement `Fn::Base64`. As in Heat, the text is returned unencoded."""
    return require_text(text, "the argument")


def member_list_to_map(args: list[Value]) -> dict[str, str]:
    key_name, value_name, lines = args
    members: dict[int, dict[str, str]] = {}
    for line in require_list(lines, "the members"):
        name, equals, text = require_text(line, "a member").partition("=")
        if not equals:
            raise FunctionError("the member {} has no '='", line)
        if match := _MEMBER.match(name):
            members.setdefault(int(match[1]), {})[match[2]] = text
    return {
        member[key_name]: member[value_name]
        for _, member in sorted(members.items())
        if key_name in member and value_name in member
    }


def digest(args: Value) -> str:
    if len(require_list(args, "the argument")) != 2:
        raise FunctionError("expected [algorithm, string]")
    algorithm = require_text(args[0], "the algorithm").lower()
    usable = sorted(name for name in hashlib.algorithms_available if "shake" not in name)
    if algorithm not in usable:
        raise FunctionError("unknown algorithm {}; try md5, sha1, sha256 or sha512", args[0])
    try:
        return hashlib.new(
            algorithm, require_text(args[1], "the text").encode("latin-1")
        ).hexdigest()
    except UnicodeError:
        raise FunctionError("the text has characters outside Latin-1") from None


def check_url_keys(args: Value) -> None:
    if not isinstance(args, dict):
        raise FunctionError("expected a map with any of " + ", ".join(_URL_PARTS))
    for key in args:
        if key not in _URL_PARTS:
            raise FunctionError(f"unknown key '{key}'{did_you_mean(key, _URL_PARTS)}")


def check_url_parts(args: dict[str, Value]) -> None:
    for key, part in args.items():
        if isinstance(part, Unknown):
            continue
        if key == "query":
            require_map(part, "'query'")
        elif key != "port":
            require_text(part, f"'{key}'")
        elif not _is_port(part):
            raise FunctionError("'port' must be from 1 to 65535, not {}", part)


def _is_port(port: Value) -> bool:
    try:
        return 0 < int(port) <= 65535
    except (ValueError, TypeError, OverflowError):
        return False


def make_url(args: Value) -> str:
    check_url_keys(args)
    check_url_parts(args)
    scheme, user, password, host, port, path, query, fragment = (
        require_fully_known(args.get(key, "")) for key in _URL_PARTS
    )
    if ":" in scheme:
        raise FunctionError("'scheme' cannot contain ':'")
    if host.startswith("[") and host.endswith("]"):
        host = host[1:-1]
    place = quote(host, safe=":")
    place = (f"[{place}]" if ":" in place else place) + (f":{port}" if port else "")
    if user or password:
        login = quote(user, safe="") + (":" + quote(password, safe="") if password else "")
        place = f"{login}@{place}"
    search = urlencode(query or {}).replace("%2F", "/")
    return str(urlunsplit((scheme, place, quote(path), search, quote(fragment))))
