"""How the lock names a host's bond or interfaces: `web01/ens1f0np0+ens1f1np1`."""

from collections.abc import Collection, Iterable

from fabricgen.plan.lock import Table


def host_key(host: str, interfaces: Iterable[str]) -> str:
    return f"{host}/{'+'.join(interfaces)}"


def parse_host_key(key: str) -> tuple[str, list[str]]:
    host, _, interfaces = key.partition("/")
    return host, interfaces.split("+")


def carried_over(held: Table, keys: Collection[str]) -> Table:
    """The locked values, with those of edited interface lists under their new keys.

    A key takes over from the one that it shares an interface with, else from any of its host's
    that is gone, as after a NIC is renamed.
    """
    current = set(keys)
    gone: dict[str, list[str]] = {}
    for key in (key for key in held if key not in current and "/" in key):
        gone.setdefault(parse_host_key(key)[0], []).append(key)
    result = dict(held)
    for must_share in (True, False):
        for key in (key for key in keys if key not in result):
            host, interfaces = parse_host_key(key)
            for old in gone.get(host, ()):
                if not must_share or not set(interfaces).isdisjoint(parse_host_key(old)[1]):
                    result[key] = held[old]
                    gone[host].remove(old)
                    break
    return result
