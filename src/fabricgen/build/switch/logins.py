"""Central logins, with the local accounts behind them."""

from fabricgen.build.switch.draft import MANAGEMENT_VRF, SwitchDraft
from fabricgen.build.switch.settings import Layers
from fabricgen.findings import Mistake
from fabricgen.nvue.logins import AAA, BY_HOST_SINCE, ORDER
from fabricgen.nvue.secrets import placeholder_for
from fabricgen.nvue.tree import Tree, nested

_MOST_SERVERS = 8


def add_logins(draft: SwitchDraft, settings: Layers) -> None:
    methods = [method for method in ("tacacs", "radius") if _add_method(draft, settings, method)]
    if methods:
        # Local comes last, since central users get wrong names and rights if it is first.
        draft.add(nested(ORDER, [*methods, "local"]))
        keys = frozenset({"authentication", "authentication-order"})
        draft.origins.claim(settings.origin(methods[0]), *AAA, keys)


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
    if len({server.host for server in servers}) < len(servers) or len(servers) > _MOST_SERVERS:
        message = f"a switch takes up to {_MOST_SERVERS} servers, each with a host of its own"
        raise Mistake("intent-unsupported", message, "shorten the list", origin.position)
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
