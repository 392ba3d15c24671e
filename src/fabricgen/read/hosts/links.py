"""The output of `ip -j link` and `ip -j address`."""

import json
import re
from collections.abc import Iterator
from ipaddress import ip_interface
from typing import Any, NamedTuple

from fabricgen.read.hosts.notes import HOST, DeviceName, Notes, number_in, prefix_in

LINKS = re.compile(r"\[\s*\{")

_MTU = re.compile(r'"mtu"\s*:\s*(\d*)')
_NAME = re.compile(r"[!-~]+")
_VIRTUAL = re.compile(r"veth|docker|br|virbr|cali|cni|flannel|cilium|lxc|tap|vnet|ovs|tmfifo|kube")


class Netdev(NamedTuple):
    """One interface, as `ip -j` prints it."""

    name: str
    flags: frozenset[str]
    mtu: int
    link_type: str | None
    mac: str  # The permanent address, even while it uses its bond's.
    master: str | None
    parent: str | None
    kind: str | None  # This and `details` are printed with `-d` only.
    details: dict[str, Any]
    scopes: dict[str, str | None] | None  # By address. None if they are left out or masked.


def netdev_of(link: Any) -> Netdev | None:
    """None if an entry of the list is not as `ip` prints it."""
    try:
        info = link.get("linkinfo", {})
        return Netdev(
            name=str(link["ifname"]),
            flags=frozenset(link["flags"]),
            mtu=int(str(link["mtu"])),
            link_type=link.get("link_type"),
            mac=str(link.get("permaddr") or link.get("address")),
            master=str(link["master"]) if "master" in link else None,
            parent=str(link["link"]) if link.get("link") else None,
            kind=info.get("info_kind"),
            details=dict(info.get("info_data", {})),
            scopes=_scopes(link["addr_info"]) if "addr_info" in link else None,
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        return None


def _scopes(entries: list[dict[str, Any]]) -> dict[str, str | None] | None:
    """`ip` prints `{}` for an address that its filter leaves out."""
    texts = {f"{each['local']}/{each['prefixlen']}": each.get("scope") for each in entries if each}
    try:
        return {str(ip_interface(text)): scope for text, scope in texts.items()}
    except ValueError:
        return None


def read_links(notes: Notes, start: int) -> int:
    """Notes the interfaces of the JSON list at `start`, and returns where the list ends."""
    text = notes.source.text
    try:
        links, end = json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError):
        notes.skip_line("the JSON is cut off or damaged", "save it again", notes.at_offset(start))
        return start
    # Keys may have been sorted, so the n-th MTU is that of the n-th link that has one.
    mtus = _MTU.finditer(text, start, end)
    for link in filter(None, links):
        mtu = next(mtus, None) if isinstance(link, dict) and "mtu" in link else None
        here = notes.at_offset(mtu.start(1), len(mtu[1])) if mtu else notes.at_offset(start)
        # Output that was trimmed by hand may have lost the flags.
        netdev = netdev_of({"flags": ["UP"], **link}) if isinstance(link, dict) else None
        if netdev and _NAME.fullmatch(netdev.name):
            notes.add(HOST, f"netdev {netdev.name}", True, here)
        if not (netdev and netdev.link_type and _NAME.fullmatch(netdev.name)):
            notes.skip_line("an interface is not as `ip` prints it", "save it again", here)
        elif "UP" in netdev.flags and _is_physical(netdev):
            for key, value in _settings(netdev):
                notes.add(DeviceName("netdev", netdev.name), key, value, here)
    return end


def _is_physical(netdev: Netdev) -> bool:
    is_plain = netdev.kind in (None, "bond", "vlan", "ipoib") and not _VIRTUAL.match(netdev.name)
    return is_plain and netdev.link_type in ("ether", "infiniband")


def _settings(netdev: Netdev) -> Iterator[tuple[str, object]]:
    kind, details = netdev.kind, netdev.details
    settings = {
        "mtu": netdev.mtu,
        "bond": "SLAVE" in netdev.flags and netdev.master,
        "parent": netdev.parent,
        "vlan": kind == "vlan" and number_in(details.get("id")),
        "pkey": kind == "ipoib" and netdev.parent and number_in(details.get("key")),
        "datagram": details.get("mode") == "datagram",
        "lacp": details.get("mode") == "802.3ad",
    }
    yield from ((key, value) for key, value in settings.items() if value)
    if "MASTER" in netdev.flags or netdev.link_type == "infiniband":
        yield "kind", "bond" if "MASTER" in netdev.flags else "infiniband"
    elif kind == "vlan" or (netdev.parent and "." in netdev.name):
        yield "kind", "vlan"
    for address, scope in list((netdev.scopes or {}).items())[:1]:
        if own := scope == "global" and prefix_in(address):
            yield f"address {own.version}", own
