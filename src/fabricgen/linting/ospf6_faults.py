"""What the ends of an OSPFv3 link must agree on. The routes that it carries are not computed."""

from collections import Counter
from collections.abc import Iterator

from fabricgen.linting.blame import fault_at, fault_of_omission
from fabricgen.linting.rule import Fault
from fabricgen.network.adjacencies import LinkEnd
from fabricgen.network.model import Network


def ospf6_faults(network: Network) -> Iterator[Fault]:
    links = {
        LinkEnd(switch, name): link
        for switch, view in network.switches()
        for name, link in view.policy.ospf6_interfaces.items()
    }
    counts = Counter(term for link in links.values() for term in link.terms.items())
    for pair in network.sessions.other_links if links else ():
        idle = [end for end in pair if end not in links]
        if len(idle) == 1:
            (switch, name), peer = idle[0], pair[idle[0] is pair[0]]
            message = f"{idle[0]} runs no OSPFv3, and its peer {peer} does."
            source = ("interface", name, "router", "ospf6")
            faults = fault_of_omission(switch, message, "put it in its peer's area", source)
            yield from (fault._replace(is_doubtful=True) for fault in faults)
        for path in () if idle else links[pair[0]].terms:
            odd, peer = sorted(pair, key=lambda end: counts[path, links[end].terms[path]])
            ours, theirs = (links[end].terms[path] for end in (odd, peer))
            if ours != theirs:
                message = (
                    f"{odd} has the OSPFv3 {path[-1]} {ours}, but its peer {peer} has {theirs}."
                )
                setting = (*links[odd].source, *path)
                fault = fault_at(odd.switch, message, "give both ends the same", setting)
                yield fault._replace(devices=(odd.switch.name, peer.switch.name))
