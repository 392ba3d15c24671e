"""TACACS+ and RADIUS before 5.12, when each had an `enable`, and TACACS+ servers were numbered."""

from fabricgen.nvue.tree import Tree, get, replaced, subtree, without

BY_HOST_SINCE = 12
AAA = ("system", "aaa")
ORDER = (*AAA, "authentication", "order")
TACACS_SERVERS = (*AAA, "tacacs", "server")


def _in_use(tree: Tree) -> list[str]:
    """From 5.12, a method is on if it has servers and a place in the order."""
    order = get(tree, *ORDER)
    named = order if isinstance(order, list) else ()
    return [m for m in ("tacacs", "radius") if m in named and subtree(tree, *AAA, m, "server")]


def lower_logins(tree: Tree, minor: int) -> Tree:
    if minor >= BY_HOST_SINCE or not subtree(tree, *AAA):
        return tree
    for method in _in_use(tree):
        if get(tree, *AAA, method, "state") is None:
            tree = replaced(tree, (*AAA, method, "state"), "enabled")
    return _rekeyed(tree, "priority", "host")


def lift_logins(tree: Tree, minor: int) -> Tree:
    if minor >= BY_HOST_SINCE or not subtree(tree, *AAA):
        return tree
    for method in _in_use(tree):
        path = (*AAA, method, "state")
        # One that is off has no newer form, and keeps a key for the schema check to refuse.
        state = get(tree, *path, default="disabled")
        tree = without(tree, path) if state == "enabled" else replaced(tree, path, state)
    return _rekeyed(tree, "host", "priority")


def _rekeyed(tree: Tree, field: str, key_becomes: str) -> Tree:
    """Each server under its `field`, unless one lacks it or two have the same."""
    servers = subtree(tree, *TACACS_SERVERS)
    keys = [get(server, field) for server in servers.values()]
    are_plain = all(isinstance(key, str | int) for key in keys)
    if not (servers and are_plain and len(set(map(str, keys))) == len(keys)):
        return tree
    is_number = key_becomes == "priority"
    if is_number and not all(key.isascii() and key.isdecimal() and len(key) < 9 for key in servers):
        return tree
    table = {
        str(server[field]): {
            **without(server, (field,)),
            key_becomes: int(key) if is_number else key,
        }
        for key, server in servers.items()
    }
    return replaced(tree, TACACS_SERVERS, table)
