"""The interface on which NCCL's ranks find each other."""

from fabricgen.intent.infiniband import Infiniband
from fabricgen.plan.model import PlannedHost

# NCCL leaves these out only while the variable is unset.
_VIRTUAL = ("docker", "lo", "virbr")
_MOST_PREFIXES = 16  # MAX_IFS in NCCL, which drops the rest of a list.


def socket_interfaces(host: PlannedHost, front_end: str | None) -> str | None:
    """Left to itself, NCCL takes an `ib` interface, or else the first with an address."""
    if front_end:
        return f"={front_end}"
    names = {name for rails in host.rails for name in rails.nics.netdevs if name}
    # The intent need not know what IPoIB interfaces are called.
    names.update("ib" for rails in host.rails if isinstance(rails.fabric, Infiniband))
    if not names:
        return None
    return "^" + ",".join((*_VIRTUAL, *_prefixes(names, _MOST_PREFIXES - len(_VIRTUAL))))


def _prefixes(names: set[str], most: int) -> list[str]:
    """Cut no shorter than they have to be, since they may then match a port that is no rail."""
    needed = sorted(name for name in names if not name.startswith(tuple(names - {name})))
    if len(needed) <= most:
        return needed
    length = max(map(len, needed)) - 1
    return _prefixes({name[:length] for name in needed}, most)
