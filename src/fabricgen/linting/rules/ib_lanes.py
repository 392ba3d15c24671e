"""Virtual lanes: which one each service level gets, and whether it has a turn on the link."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.subnets import fault_at, managers
from fabricgen.network.model import Network
from fabricgen.opensm.deployment import ManagerFiles
from fabricgen.opensm.lane_tables import ARBITRATION, DROP, LaneTables

_UNLIMITED = 255
_USUAL_ENTRIES = 8
_USUAL_LANES = (4, 8)


def _tables(network: Network) -> Iterator[tuple[ManagerFiles, LaneTables]]:
    return ((manager, tables) for manager in managers(network) for tables in manager.lane_tables)


@rule("ib-sl-dropped", Severity.ERROR)
def sl_dropped(network: Network) -> Iterator[Fault]:
    """A service level that is in use is mapped to VL 15.

    Ports discard its packets, and the manager offers no paths on it.
    """
    for manager, tables in _tables(network):
        for sl in manager.service_levels:
            if (word := tables.word("sl2vl")) and tables.written_map[sl] == DROP:
                message = f"SL {sl} is in use, and is mapped to VL 15, which drops it."
                yield fault_at(word, message, "map it to a lane that carries data")


@rule("ib-lane-wraps", Severity.WARNING)
def lane_wraps(network: Network) -> Iterator[Fault]:
    """A lane is beyond those that `max_op_vls` puts in operation.

    Its number wraps round, so that two classes share a lane and its weight.
    """
    for manager, tables in _tables(network):
        limit, lanes = tables.options.word("max_op_vls"), tables.written_map
        if not limit or tables.options.is_on("enable_vl_packing"):
            continue
        own_map = tables.word("sl2vl")
        named = [lanes[sl] for sl in (range(16) if own_map else manager.service_levels)]
        for table in filter(tables.word, ARBITRATION):
            named += (lane for lane, weight in tables.written_weights[table] if weight)
        if beyond := [lane for lane in named if tables.wrapped(lane) != lane]:
            message = (
                f"This allows lanes up to VL {tables.count - 1}, so VL {beyond[0]} becomes "
                f"VL {tables.wrapped(beyond[0])}."
            )
            yield fault_at(limit, message, "raise this code, or use lower lanes")


@rule("ib-lane-starved", Severity.ERROR)
def lane_starved(network: Network) -> Iterator[Fault]:
    """A lane that is in use may get no turn on the link.

    It needs a weight in an arbitration table; by default VL 0 has one in the high table only. It
    is a warning if the weight comes after the 8 entries that many ports hold, or is in the low
    table while `qos_high_limit 255` lets the high one send without end.
    """
    for manager, tables in _tables(network):
        used = {tables.lanes.sl_to_vl[sl] for sl in manager.service_levels} - {DROP}
        for lane in sorted(used):
            yield from _starvation(lane, used, tables)


def _starvation(lane: int, used: set[int], tables: LaneTables) -> Iterator[Fault]:
    word = tables.word("vlarb_low") or tables.word("vlarb_high")
    high, limit = {lane for lane, _ in tables.lanes.high}, tables.word("high_limit")
    places = [
        place if tables.word(table) else 1
        for table in ARBITRATION
        for place, (written, weight) in enumerate(tables.written_weights[table], 1)
        if weight and tables.wrapped(written) == lane
    ]
    if word and not places:
        message = f"VL {lane} is in use, and has no weight in either table."
        # On a port with fewer lanes, it wraps round to one that may have a weight.
        weighted = {lane for lane, _ in (*tables.lanes.high, *tables.lanes.low)}
        may_wrap = any(lane % count in weighted for count in _USUAL_LANES)
        guess = f"the ports have more than {lane} lanes" if may_wrap else ""
        guess = "the lanes are not packed" if tables.options.is_on("enable_vl_packing") else guess
        yield fault_at(word, message, f"add `{lane}:64`, or another weight", guess=guess)
    elif word and min(places) > _USUAL_ENTRIES:
        message = f"VL {lane} has its weight after entry {_USUAL_ENTRIES}, where many ports stop."
        yield fault_at(word, message, "move it forward", is_doubtful=True)
    elif limit and tables.lanes.high_limit == _UNLIMITED and lane not in high and high & used:
        message = f"The high table sends without limit, so VL {lane} can starve."
        yield fault_at(limit, message, "use a lower limit", is_doubtful=True)


@rule("ib-lane-maps-differ", Severity.WARNING)
def lane_maps_differ(network: Network) -> Iterator[Fault]:
    """Hosts and switches map a service level to different lanes.

    Its packets change lanes at the first switch, and get another class's share from there on.
    """
    for manager in managers(network):
        if not manager.lane_tables:
            continue
        hosts, switches = manager.lane_tables
        own = (tables.options.word(f"qos_{tables.kind}_sl2vl") for tables in (switches, hosts))
        known = manager.service_levels if manager.partitions or manager.policy else range(16)
        maps = hosts.written_map, switches.written_map
        differing = [sl for sl in known if maps[0][sl] != maps[1][sl]]
        if differing and (word := next(filter(None, own), None)):
            sl = differing[0]
            message = f"Hosts put SL {sl} on VL {maps[0][sl]}, and switches on VL {maps[1][sl]}."
            yield fault_at(word, message, "set `qos_sl2vl` alone")
