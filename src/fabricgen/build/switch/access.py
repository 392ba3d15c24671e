"""`ssh_from`: control-plane ACLs that close the management ports to all other sources.

They are bound to the whole control plane, which covers eth0 and the front ports in every VRF, and
comes before the factory's whitelist. They match destination ports only, so they touch nothing else.
"""

from ipaddress import ip_network

from fabricgen.build.switch.draft import SwitchDraft
from fabricgen.build.switch.settings import Layers
from fabricgen.findings import Report
from fabricgen.nvue.tree import Tree, get, members, merged, nested, subtree

_ACLS = {4: "ssh-from", 6: "ssh-from-v6"}
_OWN = {4: "127.0.0.0/8", 6: "::1/128"}  # The switch's own programs call its API.
_PORTS = {"tcp": (22, 8765, 9339), "udp": (161,)}  # SSH, the NVUE API and gNMI; SNMP.
_LISTENERS = ("ssh-server", "api", "gnmi-server")
_FIRST_DENIAL = 60000


def add_access(draft: SwitchDraft, settings: Layers, report: Report) -> None:
    if not (subnets := settings.get("ssh_from")):
        return
    origin = settings.origin("ssh_from")
    for version, name in _ACLS.items():
        sources = dict.fromkeys([_OWN[version], *(str(s) for s in subnets if s.version == version)])
        permits = [_rule("permit", protocol, source) for source in sources for protocol in _PORTS]
        rules = {str(10 * number): rule for number, rule in enumerate(permits, 1)}
        for number, protocol in enumerate(_PORTS):
            rules[str(_FIRST_DENIAL + 10 * number)] = _rule("deny", protocol)
        binding = ("system", "control-plane", "acl", name)
        draft.add({"acl": {name: {"type": f"ipv{version}", "rule": rules}}})
        draft.add(nested(binding, {"inbound": {}}))
        draft.origins.claim(origin, "acl", name)
        draft.origins.claim(origin, *binding)
    _check_reach(draft, settings, report)


def _rule(action: str, protocol: str, source: str | None = None) -> Tree:
    match: Tree = {"protocol": protocol, protocol: {"dest-port": members(*_PORTS[protocol])}}
    if source and not source.endswith("/0"):
        match["source-ip"] = source
    return {"action": {action: {}}, "match": {"ip": match}}


def _check_reach(draft: SwitchDraft, settings: Layers, report: Report) -> None:
    subnets = settings.get("ssh_from")
    if draft.management and not draft.management_gateway:
        own = ip_network(str(draft.management.subnet))
        if not any(subnet.version == 6 or subnet.overlaps(own) for subnet in subnets):
            report.warning(
                "intent-unreachable",
                f"`ssh_from` has nothing in {own}, whose switches have no gateway",
                "add that subnet, or add `gateway` to `pools.management`",
                settings.origin("ssh_from").position,
            )
    for poller in settings.get_dependent(("snmp", "allow"), ("snmp", "community")) or ():
        if not any(subnet.version == 4 and subnet.overlaps(poller) for subnet in subnets):
            report.warning(
                "intent-unreachable",
                f"{poller} may use the community, but `ssh_from` closes SNMP to it",
                "add it to `ssh_from`",
                settings.origin("snmp", "allow").position,
            )


def with_moved_ports(tree: Tree, settings: Layers) -> Tree:
    """A raw tree may put a service on another port, which has to be closed too."""
    if not settings.get("ssh_from"):
        return tree
    given = (get(tree, "system", service, "port") for service in _LISTENERS)
    ports = [p for each in given if each for p in (each if isinstance(each, dict) else [each])]
    for name in _ACLS.values() if ports else ():
        for number in subtree(tree, "acl", name, "rule"):
            path = ("acl", name, "rule", number, "match", "ip", "tcp", "dest-port")
            if subtree(tree, *path).keys() == members(*_PORTS["tcp"]).keys():
                tree = merged(tree, nested(path, members(*ports)))
    return tree
