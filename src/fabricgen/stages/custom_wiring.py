"""Cables the switches of custom fabrics, in the way that existing configs are cabled."""

from fabricgen.plan.model import Plan
from fabricgen.read.cabling.wiring import wire_switches
from fabricgen.read.source import SiteReading
from fabricgen.site.model import Site


def wire_custom(site: Site, plan: Plan) -> None:
    own = {name: switch for name, switch in site.switches.items() if switch.is_custom}
    fabrics = {name: switch.fabric for name, switch in own.items()}
    reading = SiteReading(site=Site(is_read=True, switches=own), links=plan.listed)
    wire_switches(reading, plan.stated_roles)
    for name, switch in own.items():
        switch.fabric = fabrics[name]
    for found in reading.site.cables:
        cable = found._replace(fabric=fabrics.get(found.b_device) or fabrics[found.a_device])
        site.cables.append(cable)
        if origin := reading.site.cable_origins.get(found):
            site.cable_origins[cable] = origin
    site.guessed_roles = reading.site.guessed_roles
    site.is_read, site.custom_fabrics = True, frozenset(fabrics.values())
