"""ToS bytes that are at odds with a NIC's class, and the cure for a DSCP in place of one."""

import re
from collections.abc import Iterator

from fabricgen.findings import Fix
from fabricgen.findings.positions import Origin, culprit
from fabricgen.host.nics import ECN_CAPABLE
from fabricgen.linting.rule import Fault
from fabricgen.network.traffic import Sender, tos_variables
from fabricgen.values.qos import Setting

ROCE_DSCPS = (24, 26)
_DSCPS = range(64)
_TAKES_TOS = re.compile(r"NCCL_IB_|UCX_IB_|traffic_class|roce_tos")


def conflicting_tos(sender: Sender) -> Iterator[Fault]:
    host, roce = sender.hosts[0], sender.roce
    given, env = tos_variables(host) if sender.nic.carries_nccl else {}, dict(host.setup.env)
    asked = {name: (f"{name}={env[name]}", *each) for name, each in given.items()}
    if roce.cm_tos is not None:
        origin = host.origins.of(("cm tos", sender.nic.netdev))
        asked["RDMA-CM"] = f"RDMA-CM's ToS {roce.cm_tos}", roce.cm_tos, origin
    for name, (what, tos, origin) in asked.items() if sender.knows(Setting.TOS) else ():
        priority = roce.dscp_map[tos >> 2]
        # NCCL's control messages may overtake its data.
        if priority == roce.priority or (name, priority) == ("NCCL_IB_FIFO_TC", roce.cnp_priority):
            continue
        # An existing host may keep two lossless classes.
        if host.setup.is_read and {priority, roce.priority} <= roce.pfc:
            continue
        is_sure = not host.setup.is_read or (roce.pfc and name != "NCCL_IB_FIFO_TC")
        guess = "" if is_sure else "the two are meant to share a priority"
        message = (
            f"{what} on {host.name} is DSCP {tos >> 2} and priority {priority}, but RoCE runs in"
            f" priority {roce.priority}."
        )
        blamed = culprit(origin, sender.origin(Setting.TOS)) if host.setup.is_read else origin
        cure = f"remove it, or use {roce.tos}" if blamed is origin else f"use {tos} here too"
        is_dscp = blamed is origin and tos in _DSCPS and roce.dscp_map[tos] == roce.priority
        fix = as_tos(tos, origin) if is_dscp else None
        hint = f"{cure}: the ToS byte is the DSCP x 4 + 2"
        yield Fault(blamed, sender.names, message, hint, fix, guess=guess)


def as_tos(dscp: int, origin: Origin) -> Fix | None:
    """The cure for a DSCP where a ToS byte belongs, if the number itself stands at the origin.

    A script's variable may be a DSCP in its other uses, so that is left alone.
    """
    at = origin.position
    is_written = at.text[at.column - 1 : at.column - 1 + at.width] == str(dscp)
    is_certain = is_written and _TAKES_TOS.search(at.text)
    return Fix(str(dscp), str(dscp << 2 | ECN_CAPABLE)) if is_certain else None
