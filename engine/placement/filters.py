"""The filters of Nova's scheduler that ask what a host is, and not how full it is."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from .hosts import SchedulerConfig
from .layout import HostTree
from .requests import HostRequest

NUMA_FILTER, PCI_FILTER = "NUMATopologyFilter", "PciPassthroughFilter"
_CAPABILITIES, _IMAGE = "ComputeCapabilitiesFilter", "ImagePropertiesFilter"
_AGGREGATE_SPECS = "AggregateInstanceExtraSpecsFilter"
_AGGREGATE_IMAGE = "AggregateImagePropertiesIsolation"
_AGGREGATE_FLAVORS = "AggregateTypeAffinityFilter"
_AGGREGATE_PROJECTS = "AggregateMultiTenancyIsolation"
_ASSUMED = (_CAPABILITIES, _IMAGE, NUMA_FILTER, PCI_FILTER)
"""The filters that are taken to be enabled where the settings are not known."""
_BY_AGGREGATE = (_AGGREGATE_SPECS, _AGGREGATE_IMAGE, _AGGREGATE_FLAVORS, _AGGREGATE_PROJECTS)
# These pass every host, unless a zone, a group or a hint rules it out.
_BY_PLACE = (
    "AllHostsFilter",
    "AvailabilityZoneFilter",
    "ComputeFilter",
    "DifferentHostFilter",
    "JsonFilter",
    "RetryFilter",
    "SameHostFilter",
    "ServerGroupAffinityFilter",
    "ServerGroupAntiAffinityFilter",
    "SimpleCIDRAffinityFilter",
)
_AGGREGATE_SCOPE = "aggregate_instance_extra_specs:"
_FIXED_CAPABILITIES = (
    "cpu_info",
    "hypervisor_type",
    "hypervisor_version",
    "hypervisor_hostname",
    "host",
)
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_VERSION_RULE = re.compile(r"\s*(==|!=|<=|>=|<|>)\s*([0-9]{1,9}(?:\.[0-9]{1,9})*)\s*")
_SYNONYMS = {"amd64": "x86_64", "xapi": "xen", "pv": "xen", "hv": "hvm", "baremetal": "hvm"}
_SYNONYMS |= dict.fromkeys(("i386", "i486", "i586", "x86_32", "x86_32p"), "i686")


class Finding(NamedTuple):
    """What a filter has against a host. Without a `rule`, it is only a doubt."""

    rule: str | None
    reason: str


def is_enabled(config: SchedulerConfig, name: str) -> bool:
    return name in (_ASSUMED if config.filters is None else config.filters)


def value_matches(value: str, wanted: str) -> bool:
    """Say whether a value meets an extra spec, which may start with an operator such as `<or>`."""
    sign, *words = wanted.split() or [""]
    if sign == "<or>":
        return value in words[::2]
    if sign in ("<in>", "<all-in>"):
        return bool(words) and all(w in value for w in (words[:1] if sign == "<in>" else words))
    if sign.startswith("s") and sign[1:] in _COMPARISONS:
        return bool(words) and _COMPARISONS[sign[1:]](value, words[0])
    if sign not in ("=", "==", "!=", ">=", "<="):
        return value == wanted
    try:
        return _COMPARISONS[">=" if sign == "=" else sign](float(value), float(words[0]))
    except (IndexError, ValueError):
        return False


class HostFilters:
    """The enabled filters, prepared for one request. `unknown` holds on every host."""

    def __init__(self, request: HostRequest, config: SchedulerConfig) -> None:
        self._request, self._config, self._image = request, config, dict(request.image)
        specs = dict(request.extra_specs)
        if bits := specs.get("hw:maxphysaddr_bits"):
            specs["capabilities:cpu_info:maxphysaddr:bits"] = f">= {bits}"
        self._capabilities, self._aggregate_specs = (
            {key: value for key, value in specs.items() if key.startswith(scope) or ":" not in key}
            for scope in ("capabilities:", _AGGREGATE_SCOPE)
        )
        keys = ("hw_architecture", "img_hv_type", "hw_vm_mode")
        given = {keys[0]: config.default_architecture or "", **self._image}
        names = (given[key].lower() for key in keys if given.get(key))
        self._machine = [_SYNONYMS.get(name, name) for name in names]
        self._checks = [self._implied_traits] if request.implied else []
        if self._capabilities and is_enabled(config, _CAPABILITIES):
            self._checks.append(self._host_capabilities)
        if self._machine and is_enabled(config, _IMAGE):
            self._checks.append(self._image_support)
        if config.aggregates or self._aggregate_specs or config.filters is not None:
            self._checks.append(self._aggregates)
        self._by_aggregates: dict[frozenset[str], list[Finding]] = {}
        self.unknown = tuple(self._doubts())

    def _doubts(self) -> Iterator[str]:
        request, config = self._request, self._config
        others = set(config.filters or ()).difference(_ASSUMED, _BY_AGGREGATE, _BY_PLACE)
        yield from (f"{name} is not modelled" for name in (*sorted(others), *config.unmodelled))
        for name, needed in ((NUMA_FILTER, request.topology), (PCI_FILTER, request.devices)):
            if needed and not is_enabled(config, name):
                yield f"{name} is not enabled, so Nova may choose a host that cannot take it"

    def check(self, tree: HostTree) -> list[Finding]:
        """Return all that the filters have against a host."""
        found: list[Finding] = []
        for check in self._checks:
            found += check(tree)
        return found

    def check_image(self, tree: HostTree) -> list[Finding]:
        """Return what the filters that Nova runs again for a rebuild have against a host."""
        found = [finding for finding in self._aggregates(tree) if finding.rule == _AGGREGATE_IMAGE]
        return (
            [*found, *self._image_support(tree)] if self._image_support in self._checks else found
        )

    def _implied_traits(self, tree: HostTree) -> Iterator[Finding]:
        for trait in sorted(self._request.implied - tree.root.traits):
            if tree.lists_traits:
                yield Finding(f"required trait {trait}", f"it lacks the trait {trait}")
            else:
                yield Finding(None, f"it is not known whether the host has the trait {trait}")

    def _host_capabilities(self, tree: HostTree) -> Iterator[Finding]:
        known = tree.facts.capabilities
        for key, wanted in self._capabilities.items():
            path = key.removeprefix("capabilities:").split(":")
            if ":" not in key and key not in (_FIXED_CAPABILITIES if known is None else known):
                continue
            if known is None or path[0] not in known:
                yield Finding(None, f"{key} is not checked: the host's {path[0]} is not known")
                continue
            value: Any = known
            for name in path:
                value = value.get(name) if isinstance(value, Mapping) else None
            if value is None or not value_matches(str(value), wanted):
                yield Finding(_CAPABILITIES, f"its {':'.join(path)} does not match '{wanted}'")
            elif path[0] not in _FIXED_CAPABILITIES:
                yield Finding(None, f"{key} may change as guests are added")

    def _image_support(self, tree: HostTree) -> Iterator[Finding]:
        facts, machine = tree.facts, " ".join(self._machine)
        if facts.supported is None:
            yield Finding(None, f"it is not known whether the host runs {machine} images")
        elif not any(set(self._machine).issubset(kind) for kind in facts.supported):
            yield Finding(_IMAGE, f"it does not run {machine} images")
        if rules := self._image.get("img_hv_requested_version"):
            version = str((facts.capabilities or {}).get("hypervisor_version"))
            suits = _version_suits(int(version), rules) if version.isdecimal() else None
            if suits is None:
                yield Finding(None, f"the hypervisor's version is not checked against '{rules}'")
            elif not suits:
                yield Finding(_IMAGE, f"its hypervisor's version is not {rules}")
        if "hw_maxphysaddr_bits" in self._image:
            yield Finding(None, "hw_maxphysaddr_bits is not modelled")

    def _aggregates(self, tree: HostTree) -> Iterator[Finding]:
        names = tree.root.aggregates
        if names not in self._by_aggregates:
            self._by_aggregates[names] = list(self._findings_in(names))
        return iter(self._by_aggregates[names])

    def _findings_in(self, names: frozenset[str]) -> Iterator[Finding]:
        """Yield what the aggregate filters have against a host that is in these aggregates.

        Where it is not known which filters are enabled, a host that one would reject is doubtful.
        """
        config = self._config
        for name, reason in self._aggregate_objections(names):
            if config.filters is not None and name not in config.filters:
                continue
            if config.aggregates is None:
                yield Finding(None, f"{reason} is not checked: aggregates' metadata is not known")
            elif config.filters is None:
                yield Finding(None, f"it is not known whether {name} is enabled to check {reason}")
            elif name == _AGGREGATE_PROJECTS:
                yield Finding(None, f"{reason} is not modelled")
            else:
                yield Finding(name, f"its aggregates do not allow {reason}")

    def _aggregate_objections(self, names: frozenset[str]) -> Iterator[tuple[str, str]]:
        """Yield each aggregate filter that may reject such a host, with what it objects to."""
        config, aggregates = self._config, self._config.aggregates or {}
        values: dict[str, set[str]] = defaultdict(set)
        for name in names.intersection(aggregates):
            for key, listed in aggregates[name].items():
                values[key].update(map(str.strip, listed.split(",")))
        for key, wanted in self._aggregate_specs.items():
            name = key.removeprefix(_AGGREGATE_SCOPE)
            # Flavors have other keys without a colon, so those need a sign that the filter is on.
            meant = name != key or config.filters is not None or bool(config.unread)
            meant = meant or any(name in metadata for metadata in aggregates.values())
            if meant and not any(value_matches(value, wanted) for value in values.get(name, ())):
                yield _AGGREGATE_SPECS, f"{key}={wanted}"
        unread = config.aggregates is None and config.filters is not None
        for key, value in self._image.items():
            if unread or value not in values.get(key, [value]):
                yield _AGGREGATE_IMAGE, f"the image's {key}={value}"
        flavor = self._request.flavor_name
        if unread or flavor not in values.get("instance_type", [flavor]):
            yield _AGGREGATE_FLAVORS, f"the flavor {flavor}"
        if unread or any(key.startswith("filter_tenant_id") for key in values):
            yield _AGGREGATE_PROJECTS, "the limit of a host to some projects"


def _version_suits(version: int, rules: str) -> bool | None:
    """Check a version such as 8002000, for 8.2.0, against rules such as `>=8.0`, if they parse."""
    have = tuple(int(part) for part in f"{version:,}".split(","))
    for rule in rules.split(","):
        if not (match := _VERSION_RULE.fullmatch(rule)):
            return None
        wanted = tuple(map(int, match[2].split(".")))
        if not _COMPARISONS[match[1]](have + (0,) * len(wanted), wanted + (0,) * len(have)):
            return False
    return True
