"""Takes fabrics for one where a custom fabric's cables join them, as a packet can cross those."""

from dataclasses import replace

from fabricgen.network.domains import DisjointSets
from fabricgen.network.model import Network
from fabricgen.site.model import Cable
from fabricgen.trace.stations import stations_of
from fabricgen.values.groups import grouped


def joined(network: Network, source: str, destination: str) -> Network:
    """The network as it is, unless the two ends share no fabric there."""
    if not (site := network.site).custom_fabrics:
        return network
    near, far = ({s.fabric for s in stations_of(network, word)} for word in (source, destination))
    if near & far:
        return network
    sets = DisjointSets()
    for cable in network.topology.switch_cables:
        for end in filter(None, map(site.switches.get, (cable.a_device, cable.b_device))):
            sets.join(cable.fabric, end.fabric)
    groups = grouped(network.topology.fabrics, sets.__getitem__)
    names = {name: "+".join(sorted(group)) for group in groups for name in group}

    def renamed(cable: Cable) -> Cable:
        return cable._replace(fabric=names[cable.fabric])

    return Network(
        replace(
            site,
            switches={n: s.with_changes(fabric=names[s.fabric]) for n, s in site.switches.items()},
            cables=list(map(renamed, site.cables)),
            cable_origins={renamed(cable): at for cable, at in site.cable_origins.items()},
            custom_fabrics=frozenset(names[name] for name in site.custom_fabrics),
        )
    )
