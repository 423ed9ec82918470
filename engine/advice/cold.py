"""Which guests Nova migrates only cold, and which it does not migrate at all."""

from ..placement import Fleet
from ..placement.consumers import GONE, ConsumerInfo
from ..placement.devices import ALIAS_SPEC

_MOVABLE_STATUSES = ("", "ACTIVE", "PAUSED", "SHUTOFF")
# Live migration of a vGPU needs recent versions of libvirt, QEMU and the driver.
_DEVICE_CLASSES = ("PGPU", "VGPU", "FPGA", "PCI_DEVICE", "SRIOV_NET_VF", "CUSTOM_PCI_")


def why_immovable(info: ConsumerInfo) -> str:
    """Say why Nova would not migrate a consumer to any host, or return nothing."""
    if info.kind in (GONE, "migration"):
        return "it is not a server"
    if info.status not in _MOVABLE_STATUSES:
        return f"it is {info.status.lower().replace('_', ' ')}"
    if info.guest and "accel:device_profile" in info.guest.flavor.extra_specs:
        return "it has an accelerator"
    return ""


def cold_reason(fleet: Fleet, info: ConsumerInfo, target: str) -> str:
    """Say why a consumer cannot be migrated live from its host to `target`, or return nothing."""
    if info.status == "SHUTOFF":
        return "it is shut off"
    classes = {cls for amounts in fleet.allocations[info.id].values() for cls in amounts}
    if _has_fixed_device(fleet, info) or any(c.startswith(_DEVICE_CLASSES) for c in classes):
        return "it has a PCI device"
    if "MEM_ENCRYPTION_CONTEXT" in classes:
        return "its memory is encrypted"
    if has_virtual_tpm(info):
        return "it has a virtual TPM"
    hosts = (fleet.location(info.id)[0] or target, target)
    old, new = (fleet.layout.trees[host].facts.capabilities or {} for host in hosts)
    versions = [str(known.get("hypervisor_version")) for known in (old, new)]
    if all(map(str.isdecimal, versions)) and int(versions[0]) > int(versions[1]):
        return "the new host's hypervisor is older"
    return ""


def has_virtual_tpm(info: ConsumerInfo) -> bool:
    """Say whether a consumer has a virtual TPM, whose state is kept on its host."""
    if (guest := info.guest) is None:
        return False
    return bool(guest.flavor.extra_specs.get("hw:tpm_version") or guest.image.get("hw_tpm_version"))


def _has_fixed_device(fleet: Fleet, info: ConsumerInfo) -> bool:
    """Say whether a guest has a device that is neither a port's nor marked as live-migratable."""
    guest, claim = info.guest, fleet.claims.get(info.id)
    left = sum(claim.devices.values()) if claim else 0
    if guest is None:
        return left > 0
    for item in filter(None, guest.flavor.extra_specs.get(ALIAS_SPEC, "").split(",")):
        name, _, count = map(str.strip, item.partition(":"))
        alias = (fleet.config.aliases or {}).get(name)
        if not alias or any(s.get("live_migratable", "").lower() != "true" for s in alias.specs):
            return True
        left -= int(count) if count.isdecimal() else 0
    return left > sum(port.takes_device for port in guest.ports)
