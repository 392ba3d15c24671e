"""What a switch port leads to, where no cable is known."""

from fabricgen.nvue.views.session import EVPN
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Role, Site, Switch


class Uncabled:
    def __init__(self, site: Site) -> None:
        switches = [each for each in site.switches.values() if site.is_unplanned(each.fabric)]
        asns = {switch.view.routing.asn for switch in switches}
        self._outside = {switch: _outside_links(switch.view, asns) for switch in switches}

    def outside(self, switch: Switch) -> set[str]:
        """The routed interfaces that lead out of the fabric."""
        return self._outside.get(switch, set())

    def peer_role(self, switch: Switch, port: str) -> Role | None:
        """A port leads to another switch of the fabric if it carries the underlay."""
        is_underlay = port in switch.view.routing_links and switch.view.vrf(port) == "default"
        if not is_underlay or port in self.outside(switch):
            return None
        return "spine" if switch.role == "leaf" else "leaf"


def _outside_links(view: SwitchView, asns: set[int | None]) -> set[str]:
    """The routed ports that lead out of the fabric, as to a provider.

    Their sessions lack the EVPN that the switch has on other ports, or are with an AS that no
    switch here has, where its other sessions are not.
    """
    peerings = view.sessions.peerings
    has_evpn = any(EVPN in peering.terms.families for peering in view.sessions.unnumbered.values())
    has_own = any(peering.terms.remote_as in asns for peering in peerings)
    found = set()
    for peering in peerings:
        asn = peering.terms.remote_as
        is_foreign = has_own and isinstance(asn, int) and asn not in asns
        if is_foreign or (has_evpn and EVPN not in peering.terms.families):
            near = (own for own in view.addresses if own.prefix.holds(peering.address or 0))
            found.update([own.interface for own in near] if peering.address else [peering.name])
    return found
