"""A site's addresses and ASNs, through the public API alone, so that any release can list them."""

import re

import fabricgen


def numbers(path):
    site = fabricgen.load(path)
    lines = [
        f"{host.name} {interface} {address}"
        for host in site.hosts.values()
        for interface, addresses in host.addresses.items()
        for address in addresses
    ]
    for switch in site.switches.values():
        lines.append(f"{switch.name} asn {switch.config['router']['bgp']['autonomous-system']}")
        for name, interface in switch.config["interface"].items():
            addresses = re.findall(r"[0-9a-f.:]+/[0-9]+", str(interface))
            lines += (f"{switch.name} {name} {address}" for address in addresses)
    return sorted(lines)
