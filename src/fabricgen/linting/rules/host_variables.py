"""Variables that NCCL and UCX do not get, or do not read as they were meant."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import did_you_mean, quoted
from fabricgen.host.effective import rdma_off_by
from fabricgen.host.variables import misreading, name_list, variable_meant
from fabricgen.linting.blame import variable_fault
from fabricgen.linting.rule import Fault, Rule, rule
from fabricgen.network.model import Network

RULES = (
    Rule(
        "host-variable-not-passed",
        Severity.WARNING,
        "A script sets a variable of NCCL or UCX, and the job does not get it.",
        "It is not exported, or Open MPI is not told to pass it to the other hosts, or Slurm's"
        " --export cuts its value at a comma.",
    ),
)


@rule("host-variable-misspelt", Severity.WARNING)
def variable_misspelt(network: Network) -> Iterator[Fault]:
    """A variable's name is a slip for one of NCCL's or UCX's.

    The library keeps its default, and NCCL does not say so.
    """
    for hosts in network.traffic.alike_hosts:
        setup = hosts[0].setup
        for name, _ in setup.env:
            if (meant := variable_meant(name)) and not setup.sets(meant):
                message = f"{name.partition('_')[0]} has no variable {name}."
                yield variable_fault(hosts, name, message, f"did you mean `{meant}`?")


@rule("host-variable-misread", Severity.WARNING)
def variable_misread(network: Network) -> Iterator[Fault]:
    """NCCL or UCX reads a value otherwise than it was meant.

    To NCCL, `true` is no number and a leading 0 means octal. Its lists have no wildcards or spaces,
    and `^` or `=` counts only in front of the first name. UCX reads numbers only in decimal.
    """
    for hosts in network.traffic.alike_hosts:
        for name, text in hosts[0].setup.env:
            if found := misreading(name, text):
                library = name.partition("_")[0]
                message = f"{name} is {quoted(text)}, and {library} {found.effect}."
                yield variable_fault(hosts, name, message, found.cure)


@rule("host-socket-loopback", Severity.WARNING)
def socket_loopback(network: Network) -> Iterator[Fault]:
    """NCCL_SOCKET_IFNAME excludes some interfaces, and not the loopback.

    NCCL leaves `lo` out only while the variable is unset. It then takes the first interface that
    is left, and tells the other hosts to connect to 127.0.0.1.
    """
    name = "NCCL_SOCKET_IFNAME"
    for hosts in network.traffic.alike_hosts:
        setup = hosts[0].setup
        names = name_list(setup.variable(name) or "")
        # NCCL skips the loopback's IPv6 address in any case.
        is_ipv6 = setup.variable("NCCL_SOCKET_FAMILY") == "AF_INET6"
        if names.is_exclusion and names.selects("lo") and not is_ipv6:
            message = f"{name} does not exclude `lo`, so NCCL picks the loopback."
            yield variable_fault(hosts, name, message, "add `,lo` to the list")


@rule("host-socket-missing", Severity.WARNING)
def socket_missing(network: Network) -> Iterator[Fault]:
    """NCCL_SOCKET_IFNAME fits none of the interfaces that `ip link` shows on the host.

    NCCL does not fall back on another, so the job fails as it starts.
    """
    name = "NCCL_SOCKET_IFNAME"
    for hosts in network.traffic.alike_hosts:
        setup = hosts[0].setup
        text = setup.variable(name) or ""
        fits = any(map(name_list(text).selects, setup.netdevs))
        if setup.netdevs and not (fits or misreading(name, text)):
            message = f"{name} is {quoted(text)}, which fits no interface of {hosts[0].name}."
            hint = did_you_mean(text.lstrip("^="), setup.netdevs, "name one that it has")
            yield variable_fault(hosts, name, message, hint)


@rule("host-rdma-disabled", Severity.WARNING)
def rdma_disabled(network: Network) -> Iterator[Fault]:
    """NCCL is told not to use RDMA, on a host whose NICs are set up for lossless RoCE.

    It falls back to TCP, at a fraction of the speed. The setting is often left over from debugging.
    """
    for hosts in network.traffic.alike_hosts:
        setup = hosts[0].setup
        has_roce = any(nic.roce and nic.roce.lossless and nic.carries_nccl for nic in setup.nics)
        if has_roce and (name := rdma_off_by(setup)):
            message = f"{name}={setup.variable(name)} keeps NCCL on {hosts[0].name} off RoCE."
            yield variable_fault(hosts, name, message, "remove it")
