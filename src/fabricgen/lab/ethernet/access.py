"""What `uses` and `allow` promise between two stations. None of it asks the configs."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import count, permutations

from fabricgen.lab.ethernet.hosts import LabStation
from fabricgen.lab.rig.job import Call, Outcome
from fabricgen.site.design import TenantNetwork
from fabricgen.site.model import Site
from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import CLIENT_PORTS

_USUAL_PORTS = (("tcp", 22), ("udp", 123))
_FIRST_CLIENT_PORT = 49152
_TAKEN_PORTS = range(20000, 20006)  # The check `reach` listens on these.


class Access:
    def __init__(self, site: Site) -> None:
        self._networks: dict[tuple[str | None, Prefix], tuple[str, TenantNetwork]] = {
            (site.vrf_of(tenant), gateway.subnet): (f"{tenant}/{network.name}", network)
            for tenant, design in site.tenants.items()
            for network in design.networks
            for gateway in network.gateways
        }
        self._vrfs = {name: vrf for (vrf, _), (name, _) in self._networks.items()}

    def _network(self, station: LabStation) -> TenantNetwork | None:
        found = self._networks.get((station.tenant, station.subnet)) if station.cable else None
        return found[1] if found else None

    def are_partners(self, one: LabStation, other: LabStation) -> bool:
        near, far = self._network(one), self._networks.get((other.tenant, other.subnet))
        return bool(near and far and other.cable and far[0] in near.partners)

    def is_leaked_into(self, vrf: str, station: LabStation) -> bool:
        network = self._network(station)
        return bool(network and any(self._vrfs.get(each) == vrf for each in network.partners))

    def is_limited(self, source: LabStation, target: LabStation) -> bool:
        network = self._network(target)
        return bool(network and network.allow is not None and network != self._network(source))

    def _admits(self, station: LabStation, protocol: str, port: int) -> bool:
        allow = network.allow if (network := self._network(station)) else None
        return allow is None or any(each.holds(protocol, port) for each in allow)

    def _looks_like_answer(self, sender: LabStation, source_port: int, port: int) -> bool:
        allow = network.allow if (network := self._network(sender)) else None
        return port in CLIENT_PORTS and any(each.holds("udp", source_port) for each in allow or ())

    def calls(
        self, stations: Sequence[LabStation], outside: Mapping[LabStation, list[LabStation]]
    ) -> list[Call]:
        """Between each two networks that either key is about, on one leaf and across leaves."""
        pairs: dict[Hashable, tuple[LabStation, LabStation]] = {}
        inside = permutations(stations, 2) if self._networks else ()
        told = ((far, near) for far, nears in outside.items() for near in nears)
        for a, b in (*inside, *told):
            if self._is_of_interest(a, b):
                key = a.tenant, a.subnet, b.tenant, b.subnet, a.leaves == b.leaves
                pairs.setdefault(key, (a, b))
        ports = count(_FIRST_CLIENT_PORT)
        return [call for pair in pairs.values() for call in self._calls(*pair, ports)]

    def _is_of_interest(self, a: LabStation, b: LabStation) -> bool:
        if a.subnet.version != b.subnet.version or a.endpoint.nodes == b.endpoint.nodes:
            return False
        is_limited = a.tenant == b.tenant and (self.is_limited(a, b) or self.is_limited(b, a))
        has_routes = a.has_route_to(b) and b.has_route_to(a)
        return (is_limited or self.are_partners(a, b)) and has_routes

    def _calls(self, a: LabStation, b: LabStation, ports: Iterator[int]) -> Iterator[Call]:
        """On the ends of each allowed range, next to them, and by the other protocol."""
        network = self._network(b)
        tried: dict[tuple[str, int], None] = dict.fromkeys(_USUAL_PORTS)
        for kind, own in (network and network.allow) or ():
            if own:
                numbers = own[0] - 1, own[0], own[-1], own[-1] + 1
                tried.update(dict.fromkeys((kind, n) for n in numbers if 0 < n < 65536))
                tried["udp" if kind == "tcp" else "tcp", own[0]] = None
        for protocol, port in tried:
            client = next(ports) if protocol == "udp" else 0
            outcome: Outcome = "answered"
            if not (self._admits(b, protocol, port) or self._looks_like_answer(a, client, port)):
                outcome = "dropped"
            elif client and not self.is_limited(a, b) and not self._admits(a, protocol, client):
                outcome = "unanswered"
            # The answer to one of several routers may go to another. DHCP has rules of its own.
            is_plain = port not in (*_TAKEN_PORTS, 67)
            if is_plain and (len(a.endpoint.nodes) == 1 or outcome == "dropped"):
                yield Call(a.endpoint, b.endpoint, protocol, port, client, outcome)
