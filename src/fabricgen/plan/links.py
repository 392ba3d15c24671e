"""Cables between Ethernet switches."""

from fabricgen.plan.model import Plan, PlannedPort
from fabricgen.site.model import Cable


def connect(plan: Plan, cable: Cable, bond: str | None = None) -> None:
    """Add the cable, and a port at each of its ends."""
    _, a, _, a_port, b, _, b_port, speed, _, _, _ = cable
    lower, upper = plan.switches[a], plan.switches[b]
    # A link comes up only if both ends negotiate, or neither does.
    forced = speed in lower.platform.forced_speeds or speed in upper.platform.forced_speeds
    lower.ports.append(PlannedPort(a_port, speed, f"{b} {b_port}", upper.role, forced, bond))
    upper.ports.append(PlannedPort(b_port, speed, f"{a} {a_port}", lower.role, forced, bond))
    plan.cables.append(cable)
