"""The output of `ip -j link` and `ip -j address`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fabricgen.read.hosts.notes import Device, Notes, number_in, prefix_in

LINKS = re.compile(r"\[\s*\{")

_MTU = re.compile(r'"mtu"\s*:\s*(\d*)')
_NAME = re.compile(r"[!-~]+")
_VIRTUAL = re.compile(r"veth|docker|br|virbr|cali|cni|flannel|cilium|lxc|tap|vnet|ovs|tmfifo|kube")


def read_links(notes: Notes, start: int) -> int:
    """Returns where the list ends."""
    text = notes.source.text
    try:
        links, end = json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError):
        notes.pass_over("the JSON is cut off or damaged", "save it again", notes.at_offset(start))
        return start
    # Keys may have been sorted, so the n-th MTU is that of the n-th link that has one.
    mtus = _MTU.finditer(text, start, end)
    for link in filter(None, links):
        mtu = next(mtus, None) if isinstance(link, dict) and "mtu" in link else None
        here = notes.at_offset(mtu.start(1), len(mtu[1])) if mtu else notes.at_offset(start)
        try:
            settings = list(_link_settings(link))
        except (AttributeError, KeyError, TypeError, ValueError):
            notes.pass_over("an interface is not as `ip` prints it", "save it again", here)
        else:
            for key, value in settings:
                notes.add(Device("netdev", link["ifname"]), key, value, here)
    return end


def _link_settings(link: dict[str, Any]) -> Iterator[tuple[str, object]]:
    info, flags = link.get("linkinfo", {}), link.get("flags", ["UP"])
    kind, data = info.get("info_kind"), info.get("info_data", {})
    if not _NAME.fullmatch(link["ifname"]):
        raise ValueError
    is_physical = kind in (None, "bond", "vlan", "ipoib") and not _VIRTUAL.match(link["ifname"])
    if not is_physical or "UP" not in flags or link["link_type"] not in ("ether", "infiniband"):
        return
    settings = {
        "mtu": int(str(link["mtu"])),
        "bond": "SLAVE" in flags and str(link["master"]),
        "parent": str(link.get("link") or ""),
        "vlan": kind == "vlan" and number_in(data["id"]),
        "pkey": kind == "ipoib" and link.get("link") and number_in(data.get("key")),
        "datagram": data.get("mode") == "datagram",
        "lacp": data.get("mode") == "802.3ad",
    }
    yield from ((key, value) for key, value in settings.items() if value)
    if "MASTER" in flags or link["link_type"] == "infiniband":
        yield "kind", "bond" if "MASTER" in flags else "infiniband"
    elif kind == "vlan" or (settings["parent"] and "." in link["ifname"]):
        yield "kind", "vlan"
    for each in link.get("addr_info", [])[:1]:
        if own := each.get("scope") == "global" and prefix_in("{local}/{prefixlen}".format(**each)):
            yield f"address {own.version}", own
