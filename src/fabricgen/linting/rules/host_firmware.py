"""A NIC's firmware keys and registers, against each other and against its fabric."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.positions import culprit
from fabricgen.host.nics import (
    ADAPTIVE_FIELD,
    ADAPTIVE_KEY,
    LINK_ETHERNET,
    LINK_INFINIBAND,
    PLAIN_GAP,
    VXLAN_GAP,
    Nic,
)
from fabricgen.linting.blame import fault_at
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network
from fabricgen.site.model import Host, Site
from fabricgen.site.origins import Path
from fabricgen.values.qos import Setting

_LINK_TYPES = {LINK_INFINIBAND: "InfiniBand", LINK_ETHERNET: "Ethernet"}
_BEFORE_ADAPTIVE_ROUTING = ("ConnectX4", "ConnectX5", "ConnectX6")


def _nics(network: Network) -> Iterator[tuple[Host, Nic]]:
    """The NICs of existing hosts only, since an intent cannot give a NIC firmware keys."""
    hosts = network.site.hosts.values() if network.site.is_read else ()
    return ((host, nic) for host in hosts for nic in host.setup.nics)


def _key(nic: Nic, name: str) -> Path:
    return "firmware", nic.netdev, name


@rule("host-link-type", Severity.ERROR)
def link_type(network: Network) -> Iterator[Fault]:
    """A port's LINK_TYPE is not that of its fabric, or of its other settings.

    The link does not come up.
    """
    for host, nic in _nics(network):
        needed = "InfiniBand" if nic.infiniband else "Ethernet" if nic.fabric or nic.roce else None
        own = _LINK_TYPES.get(nic.firmware_value("LINK_TYPE_P1") or 0)
        if needed and own and own != needed:
            message = f"{host.name} {nic.netdev} is used for {needed}, and its firmware has {own}."
            hint = f"set LINK_TYPE to {'IB(1)' if nic.infiniband else 'ETH(2)'}, and reset the NIC"
            yield fault_at(host, message, hint, _key(nic, "LINK_TYPE_P1"))


@rule("host-firmware-pending", Severity.WARNING)
def firmware_pending(network: Network) -> Iterator[Fault]:
    """A firmware key has been set, and is not in force yet.

    The NIC changes its behaviour at the next reboot. Other rules judge the new value.
    """
    for host, nic in _nics(network):
        for name, value, _ in nic.running:
            message = f"{host.name} {nic.netdev} still runs with {name}={value}."
            hint = "reset the NIC with mlxfwreset, or reboot"
            yield fault_at(host, message, hint, ("running", nic.netdev, name))


@rule("ar-nic-partial", Severity.ERROR)
def nic_partial(network: Network) -> Iterator[Fault]:
    """A NIC has adaptive routing in only one of its firmware and ROCE_ACCL, or is too old for it.

    It takes both, on a ConnectX-7, a BlueField-3 or later.
    """
    state = ("off", "on")
    for host, nic in _nics(network):
        key, label = nic.firmware_value(ADAPTIVE_KEY), f"{host.name} {nic.netdev}"
        forced = dict(nic.roce.acceleration).get(ADAPTIVE_FIELD) if nic.roce else None
        in_key = host.origins.of(_key(nic, ADAPTIVE_KEY))
        in_register = host.origins.of(("register", nic.netdev, ADAPTIVE_FIELD))
        if (key or forced) and (nic.model or "").startswith(_BEFORE_ADAPTIVE_ROUTING):
            message = f"{label} is a {nic.model}, which Spectrum-X does not route adaptively."
            origin = in_key if key else in_register
            yield Fault(
                origin, (host.name,), message, "turn it off", guess="its fabric is Spectrum-X"
            )
        elif key is not None and forced is not None and bool(key) != bool(forced):
            message = (
                f"{label} has adaptive routing {state[bool(key)]} in its firmware, and"
                f" {state[bool(forced)]} in ROCE_ACCL."
            )
            hint = f"give {ADAPTIVE_KEY} and {ADAPTIVE_FIELD} the same value"
            origin = culprit(*((in_register, in_key) if key else (in_key, in_register)))
            guess = "it is meant to be on" if key else ""
            yield Fault(origin, (host.name,), message, hint, guess=guess)


@rule("ecn-programmable-idle", Severity.ERROR)
def programmable_idle(network: Network) -> Iterator[Fault]:
    """A NIC is set up for programmable congestion control, which cannot run.

    It needs ROCE_CC_LEGACY_DCQCN=0, and for Spectrum-X a doca_spcx_cc for each device, which runs
    only on NVIDIA's driver.
    """
    yield from _without_the_driver(network.site)
    for host, nic in _nics(network):
        if not nic.firmware_value("USER_PROGRAMMABLE_CC"):
            continue
        start = f"{host.name} {nic.netdev} has USER_PROGRAMMABLE_CC"
        if nic.firmware_value("ROCE_CC_LEGACY_DCQCN"):
            message, hint = f"{start} and legacy DCQCN.", "set ROCE_CC_LEGACY_DCQCN=0"
            yield fault_at(host, message, hint, _key(nic, "ROCE_CC_LEGACY_DCQCN"))
        elif host.setup.lacks_spcx_daemon and not nic.infiniband:
            message = f"{start}, and none of its units starts doca_spcx_cc."
            source = _key(nic, "USER_PROGRAMMABLE_CC")
            fault = fault_at(host, message, "run it as a service", source)
            yield fault._replace(guess="all of its units are here")


def _without_the_driver(site: Site) -> Iterator[Fault]:
    """Only an intent tells the driver for certain. The operator brings NVIDIA's along."""
    hosts = () if site.is_read else site.hosts.values()
    for host in (host for host in hosts if host.setup.driver == "inbox"):
        for nic in host.setup.nics:
            if nic.roce and nic.roce.profile and nic.fabric not in site.operators:
                message = (
                    f"{host.name} {nic.netdev} has Spectrum-X congestion control, which does not"
                    " run on the inbox driver."
                )
                hint = "use `congestion_control: dcqcn`, or `driver: doca`"
                yield fault_at(host, message, hint, (Setting.CONGESTION_CONTROL.name, nic.netdev))


@rule("host-packet-gap", Severity.WARNING)
def packet_gap(network: Network) -> Iterator[Fault]:
    """A NIC's inter-packet gap is that of the other kind of fabric.

    NVIDIA's profile has 33 where the leaf adds a VXLAN header, and 25 where it does not.
    """
    for host, nic in _nics(network):
        gap = nic.roce and nic.roce.packet_gap
        far = network.attachments.far_ports(host.name).get(nic.netdev)
        if not (gap and far):
            continue
        view = network.views[far.b_device]
        is_tunnelled = view.routing.is_vtep and (
            view.vrf(far.b_port) != "default" or view.vlans(far.b_port)
        )
        if (gap == PLAIN_GAP and is_tunnelled) or (gap == VXLAN_GAP and not view.routing.is_vtep):
            message = f"{host.name} {nic.netdev} has a gap of {gap}, and {far.b_device} adds"
            message += f" {'a' if is_tunnelled else 'no'} VXLAN header."
            hint = f"use ipg={VXLAN_GAP if is_tunnelled else PLAIN_GAP:#x}"
            yield fault_at(host, message, hint, ("register", nic.netdev, "ipg"))


@rule("host-planes", Severity.ERROR)
def planes(network: Network) -> Iterator[Fault]:
    """A NIC is split otherwise than its fabric has planes, or in a way that it does not have.

    Each plane takes a PCI function. A BlueField-3 has no hardware plane load balancing.
    """
    for host, nic in _nics(network):
        label, functions = f"{host.name} {nic.netdev}", nic.firmware_value("NUM_OF_PF")
        cabled = network.topology.planes_of(host.name, nic.netdev)
        if nic.firmware_value("NUM_OF_PLANES_P1") and (nic.model or "").startswith("BlueField3"):
            message = f"{label} is a BlueField-3, and is set to balance planes in hardware."
            hint = "set NUM_OF_PLANES_P1=0"
            yield fault_at(host, message, hint, _key(nic, "NUM_OF_PLANES_P1"))
        elif functions and cabled > 1 and functions != cabled:
            message = f"{label} has NUM_OF_PF={functions}, and is cabled to {cabled} planes."
            yield fault_at(host, message, f"use {cabled}", _key(nic, "NUM_OF_PF"))
