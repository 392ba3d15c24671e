"""A switch's DHCP relays, name servers, name and accounts."""

from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.nvue.features import View
from fabricgen.nvue.tree import Path, Tree, subtree

_RELAY = ("service", "dhcp-relay")
_RELAY6 = ("service", "dhcp-relay6")


class RelayGroup(NamedTuple):
    vrf: str
    name: str | None  # None in the releases that have one list of servers for each VRF.
    servers: dict[str, tuple[Path, ...]]  # Each with its sources.
    missing: str | None  # The key without which it relays nothing.
    source: Path


def _missing(relay: Tree, *keys: str) -> str | None:
    return next((key for key in keys if not relay.get(key)), None)


class ServiceView(View):
    def relay_groups(self) -> Iterator[RelayGroup]:
        for vrf, relay in subtree(self._tree, *_RELAY).items():
            flat = (*_RELAY, vrf)
            groups = subtree(relay, "server-group")
            for name, group in groups.items():
                source: Path = (*flat, "server-group", name)
                servers: dict[str, tuple[Path, ...]] = {
                    server: ((*source, "server", server), (*flat, "server", server))
                    for server in subtree(group, "server")
                }
                missing = _missing(group, "server", "upstream-interface")
                yield RelayGroup(vrf, name, servers, missing, source)
            for port, entry in subtree(relay, "downstream-interface").items():
                if (name := entry.get("server-group-name")) and name not in groups:
                    source = (*flat, "downstream-interface", port, "server-group-name")
                    yield RelayGroup(vrf, name, {}, "server", source)
            # A relay that lacks its servers or its interfaces is left in the older form.
            if relay.get("server") or relay.get("interface"):
                servers = {s: ((*flat, "server", s),) for s in subtree(relay, "server")}
                yield RelayGroup(vrf, None, servers, _missing(relay, "server", "interface"), flat)
        # An IPv6 relay needs no server, since it can send to the group of all of them.
        for vrf, relay in subtree(self._tree, *_RELAY6).items():
            source = (*_RELAY6, vrf, "interface")
            servers = {
                own["server-address"]: ((*source, "upstream", port, "server-address"),)
                for port, own in subtree(relay, "interface", "upstream").items()
                if "server-address" in own
            }
            missing = _missing(subtree(relay, "interface"), "upstream", "downstream")
            yield RelayGroup(vrf, None, servers, missing, source)

    @property
    def management_name_servers(self) -> dict[str, Path]:
        table = ("system", "dns", "server")
        servers = subtree(self._tree, *table).items()
        return {name: (*table, name) for name, entry in servers if entry.get("vrf") == "mgmt"}

    @property
    def has_hostname(self) -> bool:
        """A file that sets none may be a change, or only a part of a config."""
        return "hostname" in subtree(self._tree, "system")

    def leaves_to_files(self, name: str) -> bool:
        """Whether a snippet, a profile or a person writes a file with this in its path."""
        system = subtree(self._tree, "system")
        snippets = subtree(system, "config", "snippet").values()
        written = (str(each.get("file")) for each in snippets if isinstance(each, dict))
        paths = (*subtree(system, "config", "apply", "ignore"), *written)
        return "do-spx" in system or any(name in path for path in paths)

    @property
    def has_users(self) -> bool:
        return bool(subtree(self._tree, "system", "aaa", "user"))
