"""Asks real OpenSM, on a tiny simulated fabric, what it makes of a set of files."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support.ibsim import simulator

# Small, because OpenSM walks through every number of a range of GUIDs.
SWITCH, MANAGER, HOSTS = 0x50, 0x11, (0x21, 0x31)
PORTS = {SWITCH: "switch", **dict.fromkeys((MANAGER, *HOSTS), "adapter")}

_ADAPTERS = list(enumerate((MANAGER, *HOSTS), 1))
_FABRIC = "\n".join(
    [
        f'switchguid={SWITCH:#x}\nSwitch 3 "leaf" # "leaf" enhanced port 0 lid {SWITCH} lmc 0',
        *(f'[{port}] "{guid}"[1] # lid 0 4xHDR' for port, guid in _ADAPTERS),
        *(
            f'\ncaguid={guid - 1:#x}\nCa 1 "{guid}"\n'
            f'[1] "leaf"[{port}] # lid {guid} lmc 0 "leaf" lid 0 4xHDR'
            for port, guid in _ADAPTERS
        ),
        "",
    ]
)
_OPTIONS = "partition_config_file partitions.conf\nqos_policy_file qos-policy.conf\n"


class Verdict(NamedTuple):
    accepts_partitions: bool
    accepts_policy: bool
    answer: object


def verdict(partitions, policy=None, options="", ask=lambda simulation: None):
    """Run one sweep. `ask` can then query the ports, which it names by their GUIDs."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "partitions.conf").write_bytes(partitions)
        if policy is not None:
            (folder / "qos-policy.conf").write_bytes(policy)
        qos = "qos TRUE\n" * (policy is not None)
        (folder / "opensm.conf").write_text(f"{_OPTIONS}dump_files_dir .\n{qos}{options}")
        with (
            simulator(folder, _FABRIC, {guid: guid for guid in PORTS}) as running,
            running.opensm(folder, str(MANAGER), "--once") as manager,
        ):
            manager.process.wait(timeout=120)
            log = manager.log
            assert "SUBNET UP" in log, log
            return Verdict(
                accepts_partitions="Partition configuration in error" not in log,
                accepts_policy=not re.search("ERR AC0[134]", log),
                answer=ask(manager),
            )
