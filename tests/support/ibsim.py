"""Runs real OpenSM on a simulated copy of a rendered fabric."""

import csv
import os
import re
import subprocess
import time
import uuid
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.programs import program, succeed

KEYS = {"IB_M_KEY": "0x1234", "IB_SM_KEY": "0x5678", "IB_SA_KEY": "0x9abc"}


def _topology(cables, guids):
    """The simulator's view of cables.csv. Returns it with each host port's LID."""
    switches, adapters, lids = defaultdict(list), [], {}
    for cable in cables:
        a, a_port, b, b_port = (cable[k] for k in ("a_device", "a_port", "b_device", "b_port"))
        if cable["a_role"] == "host":
            port = a, int(cable["rail"])
            lids[port] = lid = 1000 + len(lids)
            guid = guids.get((a, cable["rail"]), 0xF000_0000 + 2 * lid)
            description, a, a_port = f"{a} {a_port}", f"{a}-{cable['rail']}", 1
            # The simulator gives a port its node's GUID plus its number.
            adapters.append(
                f'caguid={guid - 1:#x}\nCa 1 "{a}" # "{description}"\n'
                f'[1] "{b}"[{b_port}] # lid {lid} lmc 0 "{b}" lid 0 4xHDR\n'
            )
        else:
            switches[a].append((int(a_port), b, b_port))
        switches[b].append((int(b_port), a, a_port))
    records = [
        f"switchguid={guids.get((name, ''), 0xE000_0000 + lid):#x}\n"
        f'Switch {max(ports)[0]} "{name}" # "{name}" enhanced port 0 lid {lid} lmc 0\n'
        + "".join(f'[{n}] "{peer}"[{far}] # lid 0 4xHDR\n' for n, peer, far in sorted(ports))
        for lid, (name, ports) in enumerate(switches.items(), 1)
    ]
    lids.update({name: lid for lid, name in enumerate(switches, 1)})
    return "\n".join(records + adapters), lids


def _wait_for(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


class Simulation:
    def __init__(self, folder, env, lids):
        self._folder, self._env, self._lids = folder, env, lids
        self.process = None

    def wait_for(self, text):
        _wait_for(lambda: text in self.log, text)

    @property
    def engine(self):
        return re.findall(r"(\w+) tables configured on all switches", self.log)[-1]

    @property
    def log(self):
        file = self._folder / "osm.log"
        return file.read_text() if file.exists() else ""

    @property
    def complaints(self):
        """OpenSM exits 0 and reports the subnet up whatever was wrong with its files."""
        lines = [*self.log.splitlines(), *(self._folder / "sm.out").read_text().splitlines()]
        pattern = r" 0x01 -> (?!log_trap_info)|Unrecognized|Invalid|Warning|-E-"
        return [line for line in lines if re.search(pattern, line)]

    def ask(self, tool, *arguments, node=None):
        env = {**self._env, "SIM_HOST": node or self._env["SIM_HOST"]}
        tool = program(tool, "infiniband-diags")
        return succeed(tool, *map(str, arguments), env=env, cwd=self._folder).stdout

    def pkeys(self, port):
        words = re.findall(r"0x[0-9a-f]{4}", self.ask("smpquery", "pkeys", self._lids[port]))
        return [int(word, 16) for word in words if int(word, 16)]

    def path_sl(self, source, target, pkey=None, service_id=None):
        """The SL of the path that the manager offers, or None if it offers none."""
        query = ["-p", "--slid", self._lids[source], "--dlid", self._lids[target]]
        query += ["--service_id", hex(service_id)] if service_id else []
        answer = self.ask("saquery", *query, *(["--pkey", hex(pkey)] if pkey else []))
        return int(re.search(r"\bsl\.+(\w+)", answer)[1], 16) if answer.strip() else None

    def sl_to_vl(self, port):
        row = self.ask("smpquery", "sl2vl", self._lids[port]).splitlines()[-1]
        return [int(lane) for lane in re.findall(r"\|\s*(\d+)", row)]

    def weights(self, device, *port):
        """The low and the high arbitration table, each as {lane: weight}."""
        rows = self.ask("smpquery", "vlarb", self._lids[device], *port).splitlines()
        low_lanes, low, high_lanes, high = (
            [int(cell, 16) for cell in re.findall(r"0x\w+", row)] for row in rows if "|" in row
        )
        tables = zip(low_lanes, low, strict=True), zip(high_lanes, high, strict=True)
        return [{lane: weight for lane, weight in table if weight} for table in tables]


@contextmanager
def _running(command, folder, env, output):
    with (folder / output).open("w") as stream:
        process = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


class Fabric:
    """A running simulator. `lids` are by host and rail, or by whatever else names the ports."""

    def __init__(self, workspace, socket, lids):
        self._workspace, self._socket, self._lids = workspace, socket, lids

    @contextmanager
    def manager(self, host, node=None, damage=None):
        """Install the rendered files as a user would, and start OpenSM on one of the nodes."""
        folder = self._workspace.folder / f"simulation-{host}"
        folder.mkdir()
        installer = self._workspace.out / "opensm/compute/install.sh"
        succeed(installer, host, env={**os.environ, **KEYS, "OPENSM_DIR": str(folder)})
        if damage:
            damage(folder)
        with self.opensm(folder, node or f"{host}-0") as simulation:
            yield simulation

    def environment(self, folder, node):
        """What puts a program on one of the simulator's nodes."""
        library = next(Path("/usr/lib").glob("*/umad2sim/libumad2sim.so"), None)
        if library is None:
            pytest.skip("needs libumad2sim.so: install libumad2sim0")
        return {
            "IBSIM_SOCKNAME": self._socket,
            "OSM_CACHE_DIR": str(folder),
            "OSM_TMP_DIR": str(folder),
            "LD_PRELOAD": str(library),
            "SIM_HOST": node,
        }

    @contextmanager
    def opensm(self, folder, node):
        """Start OpenSM with the opensm.conf of a folder."""
        env = self.environment(folder, node)
        with (folder / "opensm.conf").open("a") as options:
            options.write("force_log_flush TRUE\n")
        simulation = Simulation(folder, env, self._lids)
        opensm = program("opensm", "opensm")
        command = ["stdbuf", "-oL", opensm, "-F", "opensm.conf", "-f", folder / "osm.log"]
        with _running(command, folder, {**env, "PATH": os.defpath}, "sm.out") as simulation.process:
            yield simulation


@contextmanager
def _simulator(workspace, topology, lids):
    socket = f"fg{uuid.uuid4().hex[:12]}"
    (workspace.folder / f"{socket}.net").write_text(topology)
    command = [program("ibsim", "ibsim-utils"), "-s", "-n", f"{socket}.net"]
    with _running(command, workspace.folder, {"IBSIM_SOCKNAME": socket}, f"{socket}.out"):
        _wait_for(lambda: f"@{socket}:ctl" in Path("/proc/net/unix").read_text(), "ibsim")
        yield Fabric(workspace, socket, lids)


def cabled(workspace):
    """The fabric of the rendered cables.csv, with the GUIDs of infiniband-guids.csv."""
    rows = csv.DictReader((workspace.folder / "infiniband-guids.csv").read_text().splitlines())
    guids = {(row["device"], row["rail"]): int(row["guid"], 16) for row in rows}
    return _simulator(workspace, *_topology(workspace.cables(), guids))


def replayed(workspace, dump):
    """The fabric of a dump whose adapters have one port each. Ports go by their GUIDs."""
    ports = re.findall(r"^\[1\]\((\w+)\).*# lid (\d+)", dump, re.MULTILINE)
    # The simulator knows no NDR, and gives a port its node's GUID plus its number.
    topology = re.sub(
        r"caguid=\w+(?=\n.*\n\[1\]\((\w+)\))",
        lambda found: f"caguid={int(found[1], 16) - 1:#x}",
        dump.replace("xNDR", "xHDR"),
    )
    return _simulator(workspace, topology, {int(guid, 16): int(lid) for guid, lid in ports})


@contextmanager
def simulate(workspace, manager="sm1", damage=None):
    """Bring the rendered subnet up, with one manager."""
    with cabled(workspace) as fabric, fabric.manager(manager, damage=damage) as simulation:
        simulation.wait_for("SUBNET UP")
        yield simulation
