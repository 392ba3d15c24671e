"""The lab's simulator, on a workspace's rendered files."""

import csv
import os
import re
from contextlib import contextmanager

import pytest

from fabricgen.lab.infiniband import ibsim
from fabricgen.lab.machine import Missing
from fabricgen.site.model import Cable
from tests.support.programs import succeed

KEYS = {"IB_M_KEY": "0x1234", "IB_SM_KEY": "0x5678", "IB_SA_KEY": "0x9abc"}


def simulator(folder, topology, lids):
    try:
        ibsim.client_library()
    except Missing as missing:
        pytest.skip(str(missing))
    return ibsim.simulator(folder, topology, lids)


class Fabric:
    """A running simulator. A node is `<host>-<rail>`, or whatever a dump calls it."""

    def __init__(self, workspace, running):
        self._workspace, self._running = workspace, running
        ports = ((port, lid) for port, lid in running.lids.items() if isinstance(port, tuple))
        self._nodes = {f"{host}-{rail}": ibsim.node_of(lid) for (host, rail), lid in ports}

    def environment(self, folder, node):
        return self._running.environment(folder, self._nodes.get(node, node))

    def opensm(self, folder, node):
        return self._running.opensm(folder, self._nodes.get(node, node))

    def manager(self, host, node=None, damage=None):
        """Install the rendered files as a user would, and start OpenSM on one of the nodes."""
        folder = self._workspace.folder / f"simulation-{host}"
        folder.mkdir()
        installer = self._workspace.out / "opensm/compute/install.sh"
        succeed(installer, host, env={**os.environ, **KEYS, "OPENSM_DIR": str(folder)})
        if damage:
            damage(folder)
        return self.opensm(folder, node or f"{host}-0")


@contextmanager
def _fabric(workspace, topology, lids):
    with simulator(workspace.folder, topology, lids) as running:
        yield Fabric(workspace, running)


def cabled(workspace):
    """The fabric of the rendered cables.csv, with the GUIDs of infiniband-guids.csv."""
    rows = csv.DictReader((workspace.folder / "infiniband-guids.csv").read_text().splitlines())
    guids = {
        (row["device"], int(row["rail"])) if row["rail"] else row["device"]: int(row["guid"], 16)
        for row in rows
    }
    cables = [
        Cable(*[*row.values()][:7], speed=0, rail=int(row["rail"] or 0))
        for row in workspace.cables()
    ]
    return _fabric(workspace, *ibsim.topology(cables, guids))


def replayed(workspace, dump):
    """The fabric of a dump whose adapters have one port each. Ports go by their GUIDs."""
    ports = re.findall(r"^\[1\]\((\w+)\).*# lid (\d+)", dump, re.MULTILINE)
    # The simulator knows no NDR, and gives a port its node's GUID plus its number.
    topology = re.sub(
        r"caguid=\w+(?=\n.*\n\[1\]\((\w+)\))",
        lambda found: f"caguid={int(found[1], 16) - 1:#x}",
        dump.replace("xNDR", "xHDR"),
    )
    return _fabric(workspace, topology, {int(guid, 16): int(lid) for guid, lid in ports})


@contextmanager
def simulate(workspace, manager="sm1", damage=None):
    """Bring the rendered subnet up, with one manager."""
    with cabled(workspace) as fabric, fabric.manager(manager, damage=damage) as simulation:
        simulation.wait_for("SUBNET UP")
        yield simulation
