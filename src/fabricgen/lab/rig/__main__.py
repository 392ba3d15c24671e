"""Boots the job in the current folder and checks it, with a line of JSON for each outcome.

Nothing is cleaned up here: the namespaces and daemons end with this process, or with the guest.
"""

import json
import pickle
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fabricgen.lab.rig import frr
from fabricgen.lab.rig.checks import EthernetChecks
from fabricgen.lab.rig.job import JOB_FILE, OUTCOMES_FILE, CheckResult, Job, LabNode
from fabricgen.lab.rig.network import SetupRefused, batch, hide_host_folders, inside, lay_out, run

_KERNEL_STATE = ("address", "route show table all", "rule", "neighbor")
_FRR_STATE = {
    "zebra": (
        "show ip route vrf all",
        "show ipv6 route vrf all",
        "show evpn vni detail",
        "show evpn mac vni all",
    ),
    "bgpd": (
        "show bgp vrf all summary",
        "show bgp vrf all ipv4",
        "show bgp vrf all ipv6",
        "show bgp l2vpn evpn",
    ),
    "ospfd": ("show ip ospf vrf all neighbor", "show ip ospf vrf all route"),
}


def boot(job: Job) -> None:
    hide_host_folders()
    lay_out(job.nodes, job.wires)
    for node in job.nodes:
        batch(node.name, node.ip)
        batch(node.name, node.bridge, "bridge")
        batch(node.name, node.tc, "tc")
    frr.start(job.nodes)


def save_state(node: LabNode) -> None:
    with (
        inside(node.name),
        suppress(SetupRefused),
        Path("nodes", node.name, "state").open("w") as file,
    ):
        for query in _KERNEL_STATE:
            print(f"# ip {query}", run(node.name, "ip", *query.split()), sep="\n", file=file)
        print("# bridge fdb", run(node.name, "bridge", "fdb"), sep="\n", file=file)
        for daemon in ("zebra", *node.daemons) if node.is_router else ():
            for query in _FRR_STATE.get(daemon, ()):
                print(f"# {query}", frr.ask(node.name, daemon, query), sep="\n", file=file)


def outcomes(job: Job) -> Iterator[CheckResult]:
    stage = "boot", "the kernel and FRR take the configuration"
    try:
        boot(job)
        yield CheckResult.of(*stage, [])
        stage = "lab", "the lab runs to its end"
        yield from EthernetChecks(job).run()
    except (SetupRefused, OSError) as error:
        yield CheckResult.of(*stage, [str(error)])


def main() -> None:
    job: Job = pickle.loads(Path(JOB_FILE).read_bytes())
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 1 << 16), most))
    wants_state = job.keeps_state
    with Path(OUTCOMES_FILE).open("a", buffering=1) as file:
        for outcome in outcomes(job):
            print(json.dumps(outcome), file=file)
            if outcome.problems and wants_state and outcome.check != "boot":
                wants_state = False
                for node in job.nodes:
                    save_state(node)
        print("null", file=file)


if __name__ == "__main__":
    main()
