"""Reading the few options of nova.conf that decide where a server fits.

The rest of that file holds passwords. It is dropped once it is parsed, and no error quotes a line.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import webencodings

from ..language.files import read_bytes
from ..model.errors import InvalidInput, Problem
from ..placement import DeviceAlias, SchedulerConfig
from ..placement.hosts import NUMA_POLICIES

NovaOptions: TypeAlias = Mapping[str, Mapping[str, Any]]
"""Options by group and name: as text from the file, or as the JSON values of a dump."""

_DEFAULT_FILTERS = (
    "ComputeFilter",
    "ComputeCapabilitiesFilter",
    "ImagePropertiesFilter",
    "ServerGroupAntiAffinityFilter",
    "ServerGroupAffinityFilter",
)
_ALIAS, _FILTERS = ("pci", "alias"), ("filter_scheduler", "enabled_filters")
_PACK = ("compute", "packing_host_numa_cells_allocation_strategy")
_ARCHITECTURE = ("filter_scheduler", "image_properties_default_architecture")
_NO_FALLBACK = ("workarounds", "disable_fallback_pcpu_query")
_PCI_IN_PLACEMENT = ("filter_scheduler", "pci_in_placement")
# The options that stackview does not model. Two of them act only through aggregates that have a
# key with the given prefix.
_UNMODELLED = {
    ("scheduler", "enable_isolated_aggregate_filtering"): "trait:",
    ("scheduler", "limit_tenants_to_placement_aggregate"): "filter_tenant_id",
    ("scheduler", "query_placement_for_routed_network_aggregates"): "",
    ("scheduler", "query_placement_for_image_type_support"): "",
    ("scheduler", "image_metadata_prefilter"): "",
}
_KEPT = {_ALIAS, _FILTERS, _PACK, _ARCHITECTURE, _NO_FALLBACK, _PCI_IN_PLACEMENT, *_UNMODELLED}
_FORMER_NAMES = {
    ("default", "pci_alias"): _ALIAS,
    ("default", "scheduler_default_filters"): _FILTERS,
}
_ALIAS_KEYS = ("vendor_id", "product_id", "device_type", "live_migratable")
_OTHER_ALIAS_KEYS = ("name", "numa_policy", "capability_type", "resource_class", "traits")
_BOOLEANS = dict.fromkeys(("true", "1", "on", "yes"), True) | dict.fromkeys(
    ("false", "0", "off", "no"), False
)
_ASSIGNMENT = re.compile(r"([^=:]+)[=:](.*)")
_URL_WITH_USER = re.compile(":/.*@")


def read_nova_conf(path: Path) -> NovaOptions:
    """Read a nova.conf, or a folder's `*.conf` files in order. Raises `InvalidInput`."""
    if _URL_WITH_USER.search(str(path)):
        raise InvalidInput(Problem("nova.conf must be given as a path, not as a URL"))
    written: list[tuple[tuple[str, str], str]] = []
    has_sections = False
    for file in (sorted(path.glob("*.conf")) if path.is_dir() else []) or [path]:
        # A password in another encoding must not keep the other lines from being read.
        text, _ = webencodings.decode(read_bytes(file), webencodings.UTF8, "replace")
        written += _assignments(text, str(file))
        has_sections |= bool(re.search(r"^\[", text, re.MULTILINE))
    if not has_sections:
        raise InvalidInput(Problem("it has no sections, so it is not a nova.conf", str(path)))
    options: dict[str, dict[str, Any]] = {}
    # Former names go first, so that a present name replaces them.
    for given, value in sorted(written, key=lambda pair: pair[0] not in _FORMER_NAMES):
        group, name = option = _FORMER_NAMES.get(given, given)
        if option == _ALIAS:
            options.setdefault(group, {}).setdefault(name, []).append(value)
        elif option in _KEPT:
            options.setdefault(group, {})[name] = value
    return options


def options_or_error(path: Path) -> NovaOptions | str:
    """Return the options of a nova.conf, or why it cannot be read."""
    try:
        return read_nova_conf(path)
    except InvalidInput as error:
        return str(error)


def _assignments(text: str, file: str) -> Iterator[tuple[tuple[str, str], str]]:
    """Yield each option's group and name, and its value.

    Python's configparser cannot do this, since it keeps one value of an option that is repeated.
    """
    group, name, parts = "", "", list[str]()
    for number, raw in enumerate([*re.split(r"\r\n?|\n", text), ""], 1):
        line = raw.strip()
        if name and line and raw[0] in " \t":
            parts += [line] * (line[0] not in "#;")
            continue
        if name:
            yield (group, name), "\n".join(parts)
            name = ""
        if not line or line[0] in "#;":
            continue
        if raw[0] in " \t":
            raise InvalidInput(Problem("only the rest of a value may be indented", file, number))
        if line[0] == "[" and line[-1] == "]":
            group = line[1:-1].lower()
        elif group and line[0] != "[" and (match := _ASSIGNMENT.fullmatch(line)):
            name, value = match[1].strip(), match[2].strip()
            is_quoted = value[:1] in ("'", '"') and value[0] == value[-1]
            parts = [value[1:-1] if is_quoted else value]
        else:
            raise InvalidInput(Problem("this is not a section, or an option in one", file, number))


def scheduler_config(
    options: NovaOptions, aggregates: Mapping[str, Mapping[str, str]] | None
) -> SchedulerConfig:
    """Return what these options mean, with Nova's defaults for the rest. Raises `InvalidInput`.

    `aggregates` has each aggregate's metadata, or is None if that is not known.
    """

    def value(option: tuple[str, str], default: Any = None) -> Any:
        return options.get(option[0], {}).get(option[1], default)

    def is_on(option: tuple[str, str]) -> bool:
        if (text := str(value(option, False)).lower()) not in _BOOLEANS:
            raise _mistake(option, "must be true or false")
        return _BOOLEANS[text]

    def may_act(prefix: str) -> bool:
        if not prefix or aggregates is None:
            return True
        return any(key.startswith(prefix) for metadata in aggregates.values() for key in metadata)

    architecture = value(_ARCHITECTURE) or None
    if architecture and not re.fullmatch(r"\w+", str(architecture)):
        raise _mistake(_ARCHITECTURE, "must be an architecture, such as x86_64")
    config = SchedulerConfig(
        filters=_filters(value(_FILTERS, _DEFAULT_FILTERS)),
        aliases=_aliases(value(_ALIAS, ())),
        pack_cells=is_on(_PACK),
        aggregates=aggregates,
        default_architecture=architecture,
        pcpu_fallback=not is_on(_NO_FALLBACK),
        unmodelled=tuple(_title(o) for o, key in _UNMODELLED.items() if is_on(o) and may_act(key)),
    )
    if is_on(_PCI_IN_PLACEMENT):
        return replace(config, aliases=None, unread=f"{_title(_PCI_IN_PLACEMENT)} is not modelled")
    return config


def _title(option: tuple[str, str]) -> str:
    return "[{}] {}".format(*option)


def _mistake(option: tuple[str, str], what: str) -> InvalidInput:
    return InvalidInput(Problem(f"{_title(option)} {what}"))


def _filters(given: Any) -> tuple[str, ...]:
    listed = given if isinstance(given, list | tuple) else str(given).split(",")
    names = tuple(filter(None, (str(name).strip() for name in listed)))
    # An indented line continues the value, so this may well be another option's secret.
    if not all(name.isidentifier() for name in names):
        raise _mistake(_FILTERS, "must be names of filters, with commas between them")
    return names


def _aliases(given: Any) -> dict[str, DeviceAlias]:
    """Return the PCI aliases by name. A name that is repeated matches any of its specs."""
    aliases: dict[str, DeviceAlias] = {}
    for number, entry in enumerate(given if isinstance(given, list | tuple) else [given], 1):
        if not entry:
            continue
        try:
            fields = json.loads(entry) if isinstance(entry, str) else entry
            name, policy = fields["name"].strip(), fields.get("numa_policy") or "legacy"
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise _mistake(_ALIAS, f"number {number} must be a JSON object with a name") from None
        if fields.keys() - {*_ALIAS_KEYS, *_OTHER_ALIAS_KEYS}:
            raise _mistake(_ALIAS, f"number {number} has a key that Nova 2025.1 refuses")
        earlier = aliases.get(name, DeviceAlias((), policy))
        if policy not in NUMA_POLICIES or policy != earlier.numa_policy:
            raise _mistake(_ALIAS, f"number {number} has a wrong or conflicting numa_policy")
        spec = {key: str(fields[key]) for key in _ALIAS_KEYS if key in fields}
        if "live_migratable" in spec:
            is_true = spec["live_migratable"].lower() in ("true", "t", "1", "on", "yes", "y")
            spec["live_migratable"] = str(is_true).lower()
        aliases[name] = DeviceAlias((*earlier.specs, spec), policy)
    return aliases
