"""The switches' addresses in the out-of-band network."""

from fabricgen.addresses import format_address
from fabricgen.findings import Mistake
from fabricgen.intent.ethernet import ManagementPool
from fabricgen.plan.ledger import Choices, Demand, Ledger, address_of
from fabricgen.plan.overrides import Overrides
from fabricgen.plan.pools import usable
from fabricgen.wording import counted

_TABLE = "management"


def assign_management(
    pool: ManagementPool | None, switches: dict[str, str], overrides: Overrides, ledger: Ledger
) -> dict[str, int]:
    """Each switch's address, counted up from `first`. `switches` has their keys in the lock."""
    if pool is None:
        return {}
    room = usable(pool.subnet)
    for key, address in (("first", pool.first), ("gateway", pool.gateway)):
        if address and address not in room:
            message, hint = f"`{key}` is not within {pool.subnet}", "use an address of the subnet"
            raise Mistake("intent-conflict", message, hint, pool.at(key))
    room = range(pool.first or room.start, room.stop)
    own = overrides.giving("management", switches)
    chosen = [ranked.override.management for ranked in own.values()]

    def shortage() -> Mistake:
        return Mistake(
            "intent-pool-too-small",
            f"from {format_address(room.start)}, {pool.subnet} has too few free addresses for"
            f" {counted(len(switches), 'switch')}",
            "lower `first`, or use a larger subnet",
            pool.at("first" if pool.first else "subnet"),
        )

    # A switch with an override keeps its place, so that adding or removing one moves no other.
    held = ledger.held(_TABLE)
    demand = Demand(
        list(switches.values()),
        Choices.addresses(room),
        "management address",
        "pools.management",
        pool.at(),
        shortage,
        shunned={format_address(each.address) for each in chosen if each and each.address},
    )
    gateways = [format_address(pool.gateway)] if pool.gateway else []
    labels = ledger.allocate(_TABLE, [demand], held, gateways)
    return {name: address_of(labels[key]) for name, key in switches.items()}
