"""Services that older releases configure once for each VRF, and DHCP relay's older form."""

from fabricgen.nvue.tree import Tree, merged, nested, subtree, without

SYSTEM_SINCE = {"ntp": 15, "dns": 15, "syslog": 13}
SERVER_GROUPS_SINCE = 14

_RELAY = ("service", "dhcp-relay")


def lower_services(tree: Tree, minor: int) -> Tree:
    for name, since in SYSTEM_SINCE.items():
        if minor < since and subtree(tree, "system", name, "server"):
            tree = _lower_ntp(tree) if name == "ntp" else _lower_servers(tree, name)
    return _lower_relays(tree) if minor < SERVER_GROUPS_SINCE else tree


def lift_services(tree: Tree, minor: int) -> Tree:
    for name, since in SYSTEM_SINCE.items():
        if minor < since and subtree(tree, "service", name):
            tree = _lift_ntp(tree) if name == "ntp" else _lift_servers(tree, name)
    return _lift_relays(tree) if minor < SERVER_GROUPS_SINCE else tree


def _tables(tree: Tree, *path: str) -> dict[str, Tree]:
    """The entries of a table that have the shape of one. The schema check judges the rest."""
    return {key: entry for key, entry in subtree(tree, *path).items() if isinstance(entry, dict)}


def _less(tree: Tree, *keys: str) -> Tree:
    return {key: value for key, value in tree.items() if key not in keys}


def _lower_servers(tree: Tree, name: str) -> Tree:
    for server, entry in _tables(tree, "system", name, "server").items():
        path = ("service", name, str(entry.get("vrf", "default")), "server", server)
        tree = without(tree, ("system", name, "server", server))
        tree = merged(tree, nested(path, _less(entry, "vrf")))
    return tree


def _lift_servers(tree: Tree, name: str) -> Tree:
    for vrf in _tables(tree, "service", name):
        for server, entry in _tables(tree, "service", name, vrf, "server").items():
            # One server in two VRFs has no newer form.
            if server not in subtree(tree, "system", name, "server"):
                tree = without(tree, ("service", name, vrf, "server", server))
                path = ("system", name, "server", server)
                tree = merged(tree, nested(path, {**entry, "vrf": vrf}))
    return tree


def _lower_ntp(tree: Tree) -> Tree:
    ntp = subtree(tree, "system", "ntp")
    if ntp.get("state", "enabled") != "enabled":
        return tree
    lowered = nested(("service", "ntp", str(ntp.get("vrf", "default"))), _less(ntp, "state", "vrf"))
    return merged(without(tree, ("system", "ntp")), lowered)


def _lift_ntp(tree: Tree) -> Tree:
    instances = _tables(tree, "service", "ntp")
    if len(instances) != 1:
        return tree
    ((vrf, ntp),) = instances.items()
    if not ntp.get("server"):
        return tree
    lifted = {"state": "enabled", "vrf": vrf, "server": ntp["server"]}
    tree = without(tree, ("service", "ntp", vrf, "server"))
    return merged(tree, {"system": {"ntp": lifted}})


def _lower_relays(tree: Tree) -> Tree:
    """Without groups a VRF has one list of servers, so a relay with several is left as it is."""
    for vrf, relay in _tables(tree, *_RELAY).items():
        if len(groups := _tables(relay, "server-group")) == 1:
            (group,) = groups.values()
            names = [*subtree(relay, "downstream-interface"), *subtree(group, "upstream-interface")]
            flat = {"server": subtree(group, "server"), "interface": {name: {} for name in names}}
            lowered = {**_less(relay, "server-group", "downstream-interface"), **flat}
            tree = merged(without(tree, (*_RELAY, vrf)), nested((*_RELAY, vrf), lowered))
    return tree


def _lift_relays(tree: Tree) -> Tree:
    """The older form listens and forwards on every interface that it names."""
    for vrf, relay in _tables(tree, *_RELAY).items():
        servers, interfaces = subtree(relay, "server"), subtree(relay, "interface")
        if servers and interfaces:
            lifted = {
                **_less(relay, "server", "interface"),
                "server-group": {vrf: {"server": servers, "upstream-interface": interfaces}},
                "downstream-interface": {name: {"server-group-name": vrf} for name in interfaces},
            }
            tree = merged(without(tree, (*_RELAY, vrf)), nested((*_RELAY, vrf), lifted))
    return tree
