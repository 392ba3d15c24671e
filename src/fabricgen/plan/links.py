"""Cables between Ethernet switches."""

from fabricgen.plan.model import Plan, PlannedPort
from fabricgen.site.model import Cable


def connect(plan: Plan, cable: Cable, bond: str | None = None) -> None:
    """Add the cable, and a port at each of its ends."""
    lower, upper, speed = plan.switches[cable.a_device], plan.switches[cable.b_device], cable.speed
    # A link comes up only if both ends negotiate, or neither does.
    forced = speed in lower.platform.forced_speeds or speed in upper.platform.forced_speeds
    to_upper, to_lower = f"{upper.name} {cable.b_port}", f"{lower.name} {cable.a_port}"
    lower.ports.append(PlannedPort(cable.a_port, speed, to_upper, upper.role, forced, bond=bond))
    upper.ports.append(PlannedPort(cable.b_port, speed, to_lower, lower.role, forced, bond=bond))
    plan.cables.append(cable)
