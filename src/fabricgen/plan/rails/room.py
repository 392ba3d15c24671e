"""Where a rail fabric's switches sit, and how full its units and pods are."""

from collections import Counter
from collections.abc import Mapping

from fabricgen.catalog.switches import InfinibandPlatform
from fabricgen.plan.rails.seating import Seat
from fabricgen.plan.rails.shape import Shape, SwitchId
from fabricgen.site.design import FabricDesign, Place, Pool
from fabricgen.wording import counted


def rail_design(
    shape: Shape, seats: Mapping[str, list[Seat]], switches: Mapping[SwitchId, str]
) -> FabricDesign:
    taken = {seat.slot for own in seats.values() for seat in own}
    extent = f"{counted(shape.units, 'unit')} of {shape.hosts_per_unit}"
    design = FabricDesign(
        places={name: _place(shape, switch) for switch, name in switches.items()},
        slots=Pool("Host slots", extent, len(taken), shape.slots),
        zone_slots={pool.name: pool for pool in _zone_slots(shape, taken)},
        full_leaf=(len(shape.host_ports) * shape.host_speed, shape.uplinks * shape.uplink_speed),
    )
    for switch, name in switches.items():
        platform = shape.platform if switch.role == "leaf" else shape.spine_platform
        if isinstance(platform, InfinibandPlatform):
            design.models[name], design.port_counts[name] = platform.name, platform.port_count
    return design


def _place(shape: Shape, switch: SwitchId) -> Place:
    pod = f"Pod {switch.pod}" if shape.units_per_pod and switch.role != "core" else None
    unit = f"Unit {switch.unit}" if switch.role == "leaf" else None
    return Place(switch.plane, pod, unit, shape.rails_of(switch))


def _zone_slots(shape: Shape, taken: set[int]) -> list[Pool]:
    size, per_pod = shape.hosts_per_unit, shape.units_per_pod
    by_unit = Counter(slot // size for slot in taken)
    pools = [Pool(f"Unit {unit}", "", by_unit[unit], size) for unit in sorted(by_unit)]
    for pod, first in enumerate(range(0, shape.units, per_pod) if per_pod else ()):
        units = range(first, shape.units)[:per_pod]
        pools.append(Pool(f"Pod {pod}", "", sum(by_unit[u] for u in units), len(units) * size))
    return pools
