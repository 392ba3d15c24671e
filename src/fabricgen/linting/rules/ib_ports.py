"""The port that each manager binds to, and subnets that meet on one host."""

from collections.abc import Iterator
from itertools import count

from fabricgen.findings import Severity
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.subnets import fault_at, word_of
from fabricgen.network.manager_ports import Binding, bindings, meetings, rivals_for_a_port
from fabricgen.network.model import Network

_NO_FLAG = "OpenSM is started without `--guid`"


@rule("ib-manager-port", Severity.WARNING)
def manager_port(network: Network) -> Iterator[Fault]:
    """A manager binds to a port that is not on its subnet, or that another manager has.

    With no `guid`, OpenSM takes the first RDMA port that is not down, in the order of the devices'
    names, even if that port is Ethernet. It then exits, or manages another subnet.
    """
    for binding in bindings(network.site):
        yield from _binding_faults(binding)
    for first, second in rivals_for_a_port(network.site):
        what = "the same `guid`" if first.guid else "no `guid`"
        message = f"{second.name} and {first.name} have {what}, so only one of them can start."
        hint = "give each the GUID of its own port, which `ibstat -p` lists"
        yield fault_at(word_of(second, "guid"), message, hint)


def _binding_faults(binding: Binding) -> Iterator[Fault]:
    manager, host, port, usable, is_host_sure = binding
    if port in usable or (port and port.is_infiniband and not usable):
        return  # Where every port is down, the listing says nothing against this one.
    if not port:
        message = f"No port of {host.name} has this GUID, so OpenSM does not start."
    else:
        state = "down" if port.has_link is False else "on another subnet"
        state = state if port.is_infiniband else "Ethernet"
        start = "This is" if manager.guid else "With no `guid`, OpenSM takes"
        message = f"{start} {port} of {host.name}, which is {state}."
    hint = "set `guid` to the GUID of its InfiniBand port, which `ibstat` shows"
    if usable and usable[0].guid:
        hint = f"write `guid {usable[0].guid:#018x}`, which is {usable[0]}"
    guess = f"it runs on {host.name}" if not is_host_sure else "" if manager.guid else _NO_FLAG
    yield fault_at(word_of(manager, "guid"), message, hint, guess=guess)._replace(
        devices=(host.name,)
    )


@rule("ib-prefix-shared", Severity.WARNING)
def prefix_shared(network: Network) -> Iterator[Fault]:
    """Two subnets of the same hosts have one prefix.

    UCX and Open MPI take ports with the same prefix to be on one subnet, and try to connect them.
    """
    met = list(meetings(network.site))
    taken = {manager.prefix for each in met for _, manager in (each.first, each.second)}
    blamed = set()
    for (a, first), (b, second), host in met:
        options = [each.options for each in (first, second) if each.options]
        is_known = len(options) == 2 and not any(each.is_open("subnet_prefix") for each in options)
        if is_known and first.prefix == second.prefix and b not in blamed:
            blamed.add(b)
            taken.add(free := next(p for p in count(second.prefix) if p not in taken))
            message = f"`{b}` has the prefix of `{a}`, and {host or 'a host'} is on both."
            hint = f"write `subnet_prefix {free:#018x}` for every manager of `{b}`"
            is_stated = all(each.word("subnet_prefix") for each in options)
            guess = "" if is_stated else "OpenSM is started without `--subnet_prefix`"
            guess = (
                guess if host else f"{first.name} and {second.name} are for two subnets of one host"
            )
            yield fault_at(word_of(second, "subnet_prefix"), message, hint, guess=guess)
