"""Central logins, with the local accounts behind them."""

from collections.abc import Sequence
from typing import Any

from fabricgen.build.switch.draft import MANAGEMENT_VRF, SwitchDraft
from fabricgen.build.switch.settings import Layers
from fabricgen.findings import Mistake
from fabricgen.findings.positions import Origin
from fabricgen.nvue.logins import AAA, BY_HOST_SINCE, ORDER
from fabricgen.nvue.secrets import placeholder_for
from fabricgen.nvue.tree import Tree, nested

_MOST_SERVERS = 8
_LDAP_SINCE = 11
_LDAP_NEEDS = (
    ("servers", "base_dn"),
    ("base_dn", "servers"),
    ("bind_dn", "secret"),
    ("secret", "bind_dn"),
)


def add_logins(draft: SwitchDraft, settings: Layers) -> None:
    methods = [method for method in ("tacacs", "radius") if _add_method(draft, settings, method)]
    methods += ["ldap"] * _add_ldap(draft, settings)
    if methods:
        # Local comes after TACACS+ and RADIUS, whose users get wrong names and rights otherwise.
        order = [*methods, "local"]
        if "ldap" in methods and settings.get("ldap", "after_local"):
            order[-2:] = "local", "ldap"
        draft.add(nested(ORDER, order))
        keys = frozenset({"authentication", "authentication-order"})
        draft.origins.claim(settings.origin(methods[0]), *AAA, keys)


def _check_servers(hosts: Sequence[str], origin: Origin) -> None:
    if len(set(hosts)) < len(hosts) or len(hosts) > _MOST_SERVERS:
        message = f"a switch takes up to {_MOST_SERVERS} servers, each with a host of its own"
        raise Mistake("intent-unsupported", message, "shorten the list", origin.position)


def _add_ldap(draft: SwitchDraft, settings: Layers) -> bool:
    def get(key: str) -> Any:
        return settings.get("ldap", key)

    for key, needed in _LDAP_NEEDS:
        if get(needed) is None and settings.get_dependent(("ldap", key), ("ldap", needed)):
            position = settings.origin("ldap", key).position
            raise Mistake("intent-missing-key", f"`{key}` needs `{needed}`", "add it", position)
    if not (servers := get("servers")):
        return False
    origin = settings.origin("ldap", "servers")
    if draft.release.minor < _LDAP_SINCE:
        message = f"NVUE has no settings for LDAP on Cumulus Linux {draft.release}"
        hint = f"use 5.{_LDAP_SINCE} or later, or give these switches `ldap: null` in an override"
        raise Mistake("intent-unsupported", message, hint, origin.position)
    if any(":" in server for server in servers):
        message = "Cumulus Linux reaches LDAP servers over IPv4 only"
        raise Mistake("intent-unsupported", message, "give IPv4 addresses", origin.position)
    _check_servers(servers, origin)
    tree = {
        "vrf": MANAGEMENT_VRF,
        "server": {host: {"priority": priority} for priority, host in enumerate(servers, 1)},
        "base-dn": get("base_dn"),
        "bind-dn": get("bind_dn"),
        "ssl": get("tls") and {"mode": get("tls")},
    }
    draft.add(nested((*AAA, "ldap"), {key: value for key, value in tree.items() if value}))
    if get("bind_dn") and (secret := get("secret")):
        draft.add_secret(nested((*AAA, "ldap", "secret"), placeholder_for(secret.name)))
    draft.origins.claim(origin, *AAA, "ldap")
    return True


def _add_method(draft: SwitchDraft, settings: Layers, method: str) -> bool:
    secret, servers = settings.get(method, "secret"), settings.get(method, "servers")
    origin = settings.origin(method, "servers")
    if servers is None and settings.get_dependent((method, "secret"), (method, "servers")):
        position = settings.origin(method).position
        raise Mistake("intent-missing-key", f"`{method}` has no `servers`", "add them", position)
    if not servers:
        return False
    if not secret:
        hint = f"add `secret: {{secret: {method.upper()}_KEY}}`"
        raise Mistake("intent-missing-key", f"`{method}` has no `secret`", hint, origin.position)
    _check_servers([server.host for server in servers], origin)
    entries: Tree = {}
    for priority, (host, port) in enumerate(servers, 1):
        entries[host] = {"priority": priority, **({"port": port} if port else {})}
        if method == "tacacs" and ":" in host:
            entries[host]["prefer-ip-version"] = 6
        # The secrets are respelt apart from the tree, where nothing says which server is which.
        is_numbered = method == "tacacs" and draft.release.minor < BY_HOST_SINCE
        path = (*AAA, method, "server", str(priority) if is_numbered else host, "secret")
        draft.add_secret(nested(path, placeholder_for(secret.name)))
    tree: Tree = {"vrf": MANAGEMENT_VRF, "server": entries}
    if timeout := settings.get(method, "timeout"):
        tree["timeout"] = timeout
    draft.add(nested((*AAA, method), tree))
    draft.origins.claim(origin, *AAA, method)
    return True
