"""Turning a guest's flavor, image and ports into a request for a host, by Nova's rules."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import prod

from ..model import limits
from .devices import DeviceRequest, GuestPort, alias_requests, port_requests
from .flavors import Flavor, FlavorError
from .guest_settings import GuestSettings
from .hosts import SchedulerConfig
from .names import CELL_CLASSES, DISK, MEMORY, PCPU, THREADS_TRAIT, VCPU
from .search import MAX_GROUPS, Amounts, RequestGroup
from .topology import GuestTopology, read_topology, stated_thread_policy

Pairs = tuple[tuple[str, str], ...]
_NOT_MODELLED = ("accel:device_profile", "hw:pmem")
_THREAD_RULES = {"isolate": "forbidden", "require": "required"}
# The trait that a host needs for each value of a setting.
_TRAITS_BY_VALUE = {
    "os:secure_boot": {"required": "COMPUTE_SECURITY_UEFI_SECURE_BOOT"},
    "hw:pci_numa_affinity_policy": {"socket": "COMPUTE_SOCKET_PCI_NUMA_AFFINITY"},
    "hw:tpm_version": {"1.2": "COMPUTE_SECURITY_TPM_1_2", "2.0": "COMPUTE_SECURITY_TPM_2_0"},
    "hw:maxphysaddr_mode": {
        "passthrough": "COMPUTE_ADDRESS_SPACE_PASSTHROUGH",
        "emulate": "COMPUTE_ADDRESS_SPACE_EMULATED",
    },
}
_TRAITS_BY_SWITCH = {
    "hw:virtio_packed_ring": "COMPUTE_NET_VIRTIO_PACKED",
    "hw:ephemeral_encryption": "COMPUTE_EPHEMERAL_ENCRYPTION",
}


@dataclass(frozen=True, slots=True)
class HostRequest:
    """All that one server needs from its host.

    The first six fields are what it needs of Placement. Each entry of `cells` is for one cell of
    its `topology`, and `anywhere` may come from any of the host's providers. `groups` are the
    flavor's suffixed request groups.
    """

    cells: tuple[Amounts, ...]
    anywhere: Amounts
    groups: tuple[RequestGroup, ...] = ()
    isolate: bool = False
    required: frozenset[str] = frozenset()
    forbidden: frozenset[str] = frozenset()
    fallback: "HostRequest | None" = None
    """What a pinned guest needs of Placement on a host that counts all its CPUs as VCPU."""
    implied: frozenset[str] = frozenset()
    """The traits that its settings imply, such as that of secure boot."""
    topology: GuestTopology | None = None
    devices: tuple[DeviceRequest, ...] = ()
    ports: tuple[GuestPort, ...] = ()
    flavor_name: str = ""
    extra_specs: Pairs = ()
    image: Pairs = ()
    unknown: tuple[str, ...] = ()
    """What cannot be checked on any host."""

    @property
    def totals(self) -> dict[str, int]:
        """What it needs of Placement, added up by resource class."""
        totals: Counter[str] = Counter()
        for amounts in (*self.cells, self.anywhere, *(group.amounts for group in self.groups)):
            totals.update(dict(amounts))
        return dict(totals)

    def with_topology(self, topology: GuestTopology) -> "HostRequest":
        """Return the request with other cells, and with the CPUs and memory that those need."""
        anywhere = tuple(part for part in self.anywhere if part[0] not in CELL_CLASSES)
        cells = tuple(map(_nonzero, _cell_amounts(topology)))
        changed = replace(self, cells=cells, anywhere=anywhere, topology=topology, fallback=None)
        if topology.cpu_policy == "dedicated" and (self.fallback or not self.topology):
            return replace(changed, fallback=_as_shared(changed, topology))
        return changed


def check_flavor(flavor: Flavor) -> list[str]:
    """Return a message for each thing that is wrong with a flavor, whatever its servers' images."""
    if flavor.vcpus > limits.CPUS:
        return [f"a flavor is over the limit of {limits.CPUS:,} CPUs"]
    settings = GuestSettings(flavor, {})
    read_topology(settings)
    _groups(settings)
    return settings.problems


@lru_cache(maxsize=512)
def build_request(
    flavor: Flavor,
    image: Pairs,
    ports: tuple[GuestPort, ...],
    unknown: tuple[str, ...],
    config: SchedulerConfig,
    boots_from_volume: bool,
    counts_disk: bool,
) -> HostRequest:
    """Return what a server needs from its host, or raise `FlavorError` where Nova refuses it."""
    if flavor.vcpus > limits.CPUS:
        raise FlavorError(check_flavor(flavor))
    settings = GuestSettings(flavor, dict(image))
    topology = read_topology(settings)
    cells, anywhere = _cpus_and_memory(settings, topology)
    if settings.override(DISK) is None and counts_disk:
        root_disk = 0 if boots_from_volume else flavor.disk
        anywhere[DISK] = root_disk + flavor.ephemeral + -(-flavor.swap // 1024)
    if _encrypts_memory(settings):
        anywhere["MEM_ENCRYPTION_CONTEXT"] = 1
    _check_virtual_hardware(settings)
    policy = settings.agreed("hw:pci_numa_affinity_policy")
    devices = (
        *alias_requests(settings, config, policy),
        *port_requests(settings, ports, policy),
    )
    settings.unknown += (f"{key} is not modelled" for key in _NOT_MODELLED if key in settings.specs)
    request = HostRequest(
        tuple(map(_nonzero, cells)),
        _nonzero(anywhere),
        _groups(settings),
        settings.specs.get("group_policy") == "isolate",
        _traits(settings, "", "required"),
        _traits(settings, "", "forbidden"),
        implied=frozenset(_implied_traits(settings, ports)),
        topology=topology,
        devices=devices,
        ports=ports,
        flavor_name=flavor.name,
        extra_specs=tuple(settings.specs.items()),
        image=image,
        unknown=tuple(dict.fromkeys((*unknown, *settings.unknown))),
    )
    if topology and topology.cpu_policy == "dedicated" and not settings.override(PCPU):
        request = replace(request, fallback=_as_shared(request, topology))
    if rule := _THREAD_RULES.get(stated_thread_policy(settings) or ""):
        settings.set_trait(THREADS_TRAIT, rule)
        required, forbidden = _traits(settings, "", "required"), _traits(settings, "", "forbidden")
        request = replace(request, required=required, forbidden=forbidden)
    if wrong := settings.problems + settings.refusals:
        raise FlavorError(list(dict.fromkeys(wrong)))
    return request


def _cell_amounts(topology: GuestTopology) -> list[dict[str, int]]:
    return [
        {VCPU: cell.shared, PCPU: cell.pinned + cell.emulator, MEMORY: cell.memory}
        for cell in topology.cells
    ]


def _as_shared(request: HostRequest, topology: GuestTopology) -> HostRequest:
    """Return a pinned guest's request with VCPU for PCPU. Its emulator's CPU is not counted."""
    cells = (
        tuple((VCPU, cell.pinned) if part[0] == PCPU else part for part in amounts)
        for amounts, cell in zip(request.cells, topology.cells, strict=True)
    )
    return replace(request, cells=tuple(cells))


def _cpus_and_memory(
    settings: GuestSettings, topology: GuestTopology | None
) -> tuple[list[dict[str, int]], dict[str, int]]:
    """Return the amounts for each of a guest's cells, and those that may come from anywhere."""
    anywhere, flavor = dict(settings.resources[""]), settings.flavor
    if topology is None:
        if settings.override(VCPU) is None and settings.override(PCPU) is None:
            anywhere = {VCPU: flavor.vcpus, **anywhere}
        if settings.override(MEMORY) is None:
            anywhere[MEMORY] = flavor.ram
        return [], anywhere
    cells = _cell_amounts(topology)
    for cls in CELL_CLASSES:
        asked = settings.override(cls)
        if asked == anywhere.get(cls) == sum(cell[cls] for cell in cells):
            del anywhere[cls]
        elif asked is not None:
            for cell in cells:
                del cell[cls]
    return cells, anywhere


def _check_virtual_hardware(settings: GuestSettings) -> None:
    """Note what Nova refuses among the settings that have no bearing on the choice of a host."""
    vcpus = settings.flavor.vcpus
    settings.switched_on("hw:pmu")
    if vcpus > 1:
        settings.switched_on("hw:vif_multiqueue_enabled")
    most = []
    for part in ("sockets", "cores", "threads"):
        key = f"hw:cpu_max_{part}"
        own, theirs, preferred = (
            settings.integer(name, value or "0", least=0)
            for name, value in (
                (key, settings.specs.get(key)),
                (f"hw_cpu_max_{part}", settings.from_image(key)),
                (f"hw_cpu_{part}", settings.from_image(f"hw:cpu_{part}")),
            )
        )
        if 0 < own < theirs:
            settings.conflict(key)
        if 0 < (limit := theirs or own) < preferred:
            settings.refusals.append(f"the image's hw_cpu_{part} is over the limit of {limit}")
        most.append(limit or vcpus)
    if prod(most) < vcpus:
        settings.refusals.append(
            f"the limits on its sockets, cores and threads allow {prod(most)} of its {vcpus} CPUs"
        )


def _encrypts_memory(settings: GuestSettings) -> bool:
    if not settings.switched_on("hw:mem_encryption"):
        return False
    image, needs = settings.image, "hw:mem_encryption needs an image with hw_firmware_type=uefi"
    if image.get("hw_firmware_type") != "uefi":
        # With no properties at all, the question may be about the flavor alone.
        (settings.refusals if image else settings.unknown).append(needs)
    if "q35" not in image.get("hw_machine_type", "q35"):
        settings.refusals.append("hw:mem_encryption needs a q35 machine type")
    return True


def _implied_traits(settings: GuestSettings, ports: Sequence[GuestPort]) -> Iterator[str]:
    """Yield the traits that a host must report to run a guest with these settings."""
    for key, traits in _TRAITS_BY_VALUE.items():
        if (value := settings.agreed(key)) in traits:
            yield traits[value]
    yield from (trait for key, trait in _TRAITS_BY_SWITCH.items() if settings.switched_on(key))
    if version := settings.agreed("hw:tpm_version"):
        buffered = settings.agreed("hw:tpm_model") == "tpm-crb"
        if buffered and version != "2.0":
            settings.refusals.append("hw:tpm_model=tpm-crb needs hw:tpm_version=2.0")
        yield "COMPUTE_SECURITY_TPM_CRB" if buffered else "COMPUTE_SECURITY_TPM_TIS"
    form = settings.agreed("hw:ephemeral_encryption_format")
    if form and settings.switched_on("hw:ephemeral_encryption"):
        yield f"COMPUTE_EPHEMERAL_ENCRYPTION_{form.upper()}"
    if settings.image_switches_on("hw_firmware_stateless"):
        if settings.image.get("hw_firmware_type") != "uefi":
            settings.refusals.append("hw_firmware_stateless needs hw_firmware_type=uefi")
        yield "COMPUTE_SECURITY_STATELESS_FIRMWARE"
    if any(port.vnic_type == "remote-managed" for port in ports):
        yield "COMPUTE_REMOTE_MANAGED_PORTS"


def _traits(settings: GuestSettings, suffix: str, rule: str) -> frozenset[str]:
    return frozenset(name for name, how in settings.traits.get(suffix, {}).items() if how == rule)


def _groups(settings: GuestSettings) -> tuple[RequestGroup, ...]:
    groups = []
    for suffix in sorted({*settings.resources, *settings.traits} - {""}):
        required = tuple(frozenset([n]) for n in sorted(_traits(settings, suffix, "required")))
        if amounts := _nonzero(settings.resources.get(suffix, {})):
            forbidden = _traits(settings, suffix, "forbidden")
            groups.append(RequestGroup(suffix, amounts, required, forbidden))
        elif suffix in settings.traits:
            settings.problems.append(f"trait{suffix} needs resources{suffix} beside it")
    if len(groups) > MAX_GROUPS:
        settings.problems.append(f"a flavor may have {MAX_GROUPS} groups of resources at most")
    return tuple(groups)


def _nonzero(amounts: Mapping[str, int]) -> Amounts:
    return tuple((cls, amount) for cls, amount in amounts.items() if amount)
