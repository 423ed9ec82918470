"""Reading a guest's settings from its flavor's extra specs and its image's properties."""

import re
from collections.abc import Mapping

from ..model.errors import did_you_mean
from .flavors import Flavor
from .hosts import NUMA_POLICIES
from .validation import check_class, check_trait

_GROUP_KEY = re.compile(r"(resources|trait)([A-Za-z0-9_-]{1,64})?:(.*)")
_TRUE, _FALSE = ("1", "t", "true", "on", "y", "yes"), ("0", "f", "false", "off", "n", "no")
# A wrong value of one of these makes the flavor itself invalid.
_FLAVOR_CHOICES = {
    "hw:cpu_policy": ("shared", "dedicated", "mixed"),
    "hw:cpu_thread_policy": ("prefer", "isolate", "require"),
    "hw:emulator_threads_policy": ("share", "isolate"),
    "group_policy": ("none", "isolate"),
}
_CHOICES = _FLAVOR_CHOICES | {
    "hw:pci_numa_affinity_policy": NUMA_POLICIES,
    "hw:tpm_version": ("1.2", "2.0"),
    "hw:tpm_model": ("tpm-tis", "tpm-crb"),
    "hw:maxphysaddr_mode": ("passthrough", "emulate"),
    "hw:ephemeral_encryption_format": ("plain", "luks", "luksv2"),
    "os:secure_boot": ("required", "optional", "disabled"),
}
_COMMON_KEYS = (*_FLAVOR_CHOICES, "hw:numa_nodes", "hw:mem_page_size", "hw:cpu_dedicated_mask")
_MISSPELLINGS = {key.replace("_", "").rstrip("s") for key in _COMMON_KEYS}
_OTHER_HW_KEYS = re.compile(
    r"hw:(numa_(cpus|mem)\.[0-9]+|(max_)?cpu_(max_)?(sockets|cores|threads)|cpu_realtime(_mask)?"
    r"|boot_menu|ephemeral_encryption|hide_hypervisor_id|locked_memory|machine_type|pmem|pmu"
    r"|maxphysaddr_bits|mem_encryption(_model)?|redirected_usb_ports|serial_port_count|sound_model"
    r"|tpm_secret_security|usb_model|vif_multiqueue_enabled|viommu_model|virtio_packed_ring"
    r"|watchdog_action)"
)


def unregistered_specs(flavor: Flavor) -> list[str]:
    """Return a message for each `hw:` extra spec that Nova does not have.

    Its API refuses to set those, but a flavor that already has one still boots.
    """
    known = {*_CHOICES, *_COMMON_KEYS}
    return [
        f"unknown extra spec '{key}'{did_you_mean(key, known)}"
        for key in flavor.extra_specs
        if key.startswith("hw:") and key not in known and not _OTHER_HW_KEYS.fullmatch(key)
    ]


def _property_name(key: str) -> str:
    """Return the image property that stands for an extra spec, such as `hw_cpu_policy`."""
    return key.replace(":", "_", 1)


class GuestSettings:
    """The extra specs of one flavor, beside the properties of one image.

    What is wrong is collected as it is read: in `problems` if no image could mend it, and in
    `refusals` if it only rules out a server with this image. `unknown` collects what is not
    modelled.
    """

    def __init__(self, flavor: Flavor, image: Mapping[str, str]) -> None:
        self.flavor, self.image = flavor, image
        self.specs = {str(key): str(value).strip() for key, value in flavor.extra_specs.items()}
        self.problems: list[str] = []
        self.refusals: list[str] = []
        self.unknown: list[str] = []
        self.resources: dict[str, dict[str, int]] = {"": {}}
        """The amounts of `resources:` specs, by the suffix of their group."""
        self.traits: dict[str, dict[str, str]] = {"": {}}
        """Whether each trait is `required` or `forbidden`, by the suffix of its group."""
        for key, value in self.specs.items():
            self._read_spec(key, value)
        for key, choices in _CHOICES.items():
            if (given := self.from_image(key)) not in (None, *choices):
                name = f"the image's {_property_name(key)}"
                self.refusals.append(f"{name} must be {' or '.join(choices)}, not '{given}'")
        for key, value in image.items():
            if key.startswith("trait:") and value == "required":
                self.set_trait(key.removeprefix("trait:"), value)

    def _read_spec(self, key: str, value: str) -> None:
        if key in _CHOICES and value not in _CHOICES[key]:
            found = self.problems if key in _FLAVOR_CHOICES else self.refusals
            found.append(f"{key} must be {' or '.join(_CHOICES[key])}, not '{value}'")
        elif match := _GROUP_KEY.fullmatch(key):
            kind, suffix, name = match[1], match[2] or "", match[3]
            if wrong := (check_trait if kind == "trait" else check_class)(name):
                self.problems.append(f"{key}: {wrong}")
            elif kind == "resources":
                self.resources.setdefault(suffix, {})[name] = self.integer(key, value, least=0)
            elif value in ("required", "forbidden"):
                self.traits.setdefault(suffix, {})[name] = value
            else:
                self.problems.append(f"{key} must be required or forbidden, not '{value}'")
        elif key not in _COMMON_KEYS and key.replace("_", "").rstrip("s") in _MISSPELLINGS:
            self.problems.append(f"unknown extra spec '{key}'{did_you_mean(key, _COMMON_KEYS)}")

    def set_trait(self, name: str, rule: str) -> None:
        """Require or forbid a trait of the host."""
        if self.traits[""].setdefault(name, rule) != rule:
            self.refusals.append(f"the trait {name} is both required and forbidden")

    def integer(self, key: str, value: str, least: int) -> int:
        """Return the value of a setting as a whole number, or `least` if it is not one."""
        if value.isdecimal() and len(value) <= 10 and int(value) >= least:
            return int(value)
        self.problems.append(f"{key} must be a whole number of at least {least}, not '{value}'")
        return least

    def override(self, cls: str) -> int | None:
        """Return what `resources*:CLASS` specs ask for in place of the flavor's figure, or None."""
        amounts = [group[cls] for group in self.resources.values() if cls in group]
        return sum(amounts) if amounts else None

    def from_image(self, key: str) -> str | None:
        """Return the image's value for the extra spec `key`, if it has one."""
        return self.image.get(_property_name(key)) or None

    def conflict(self, key: str) -> None:
        """Record that the flavor does not allow the image's value for `key`."""
        own = f"{key}={self.specs[key]}" if key in self.specs else f"a flavor without {key}"
        theirs = f"{_property_name(key)}={self.from_image(key)}"
        self.refusals.append(f"the image's {theirs} does not go with {own}")

    def agreed(self, key: str) -> str | None:
        """Return a setting that the flavor or the image may give, or both if they agree."""
        own, theirs = self.specs.get(key), self.from_image(key)
        if own and theirs and own != theirs:
            self.conflict(key)
        return own or theirs

    def switched_on(self, key: str) -> bool:
        """Say whether the flavor or the image turns something on. They must not disagree."""
        given = [value.lower() for value in (self.specs.get(key), self.from_image(key)) if value]
        if key in self.specs and self.specs[key].lower() not in _TRUE + _FALSE:
            self.refusals.append(f"{key} must be true or false, not '{self.specs[key]}'")
        elif len({value in _TRUE for value in given}) > 1:
            self.conflict(key)
        return any(value in _TRUE for value in given)

    def image_switches_on(self, name: str) -> bool:
        """Say whether the image turns on something for which there is no extra spec."""
        return self.image.get(name, "").lower() in _TRUE
