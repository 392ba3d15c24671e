"""Asks the rules about NCCL and UCX again for each job, with its variables on top of the hosts'."""

from collections.abc import Iterator

from fabricgen.linting.rule import Fault, Rule
from fabricgen.network.model import Network

_TOS = ("NCCL_IB_TC", "NCCL_IB_FIFO_TC", "NCCL_GIN_IB_TC", "UCX_IB_TRAFFIC_CLASS")
_ANY = ("",)
# The starts of rules' ids, each with the starts of the variables that can change their answer.
_ASKED = {
    ("host-variable-",): _ANY,
    ("host-hca-",): ("NCCL_IB_HCA", "UCX_NET_DEVICES", "NCCL_IGNORE_NET_MISMATCH"),
    ("host-socket-",): ("NCCL_SOCKET_IFNAME",),
    ("host-gid-", "host-roce-not-routable"): ("NCCL_IB_GID_INDEX", "NCCL_IB_ROCE_VERSION_NUM"),
    ("host-pkey-", "ib-nccl-pkey"): ("NCCL_IB_PKEY",),
    ("host-sharp-", "ib-feature-off"): ("NCCL_COLLNET_ENABLE",),
    ("host-rails-not-connected",): ("NCCL_CROSS_NIC",),
    ("host-rdma-disabled",): ("NCCL_IB_DISABLE", "NCCL_NET"),
    ("ib-sl-mismatch",): ("NCCL_IB_SL",),
    ("ar-nccl-off",): ("NCCL_IB_ADAPTIVE_ROUTING",),
    ("pfc-traffic-unprotected", "ecn-nic-ignores-marks"): _TOS,
    ("qos-tos-conflict", "qos-dscp-as-tos", "qos-nccl-", "qos-gin-", "qos-ucx-"): _TOS,
}
# What these find is wrong on any host.
_ANYWHERE = ("host-variable-", "host-socket-loopback", "host-pkey-", "host-gid-", "host-hca-prefix")
# A job on one host has no use for RDMA, and may well meet on the loopback.
_BETWEEN_HOSTS = (
    "host-rdma-disabled",
    "host-socket-loopback",
    "host-hca-unreachable",
    "host-hca-count",
)


def job_faults(rule: Rule, network: Network) -> Iterator[Fault]:
    """Only the faults in a job's own lines. The rest are the hosts', and found without it."""
    variables = tuple(v for ids, own in _ASKED.items() if rule.id.startswith(ids) for v in own)
    sound = set[int]()
    for job, its in network.jobs if rule.check and variables else ():
        if job.kind in sound or (job.on_one_host and rule.id in _BETWEEN_HOSTS):
            continue
        sound.add(job.kind)
        if rule.check and any(name.startswith(variables) for name in job.variables):
            places = set(job.variables.values())
            for fault in (each for each in rule.check(its) if each.origin.position in places):
                sound.discard(job.kind)
                is_sure = job.is_alone or rule.id.startswith(_ANYWHERE)
                host = next((h.name for h in job.hosts if h.name in fault.devices), None)
                guess = f"this job runs on {host or job.hosts[0].name}"
                yield fault if is_sure else fault._replace(guess=fault.guess or guess)
