"""A data hall that is as its rendered files say, until a test recables it, and its output.

It works from cables.csv and the rendered files, and imports nothing from fabricgen.
"""

import csv
import json
import re
import shutil
import zlib

import yaml

from tests.support.workspace import run


def mac_of(device, port):
    return "02:00:" + zlib.crc32(f"{device} {port}".encode()).to_bytes(4).hex(":")


def plug(text):
    return tuple(text.split())


class Hall:
    def __init__(self, intent, rendered, folder):
        self.intent, self.rendered, self.folder = intent, rendered, folder
        rows = list(csv.DictReader((rendered / "cabling/cables.csv").read_text().splitlines()))
        self.hosts = {row["a_device"] for row in rows if row["a_role"] == "host"}
        self.peers, self.speeds, self.rails, self.infiniband = {}, {}, {}, set()
        for row in rows:
            a, b = (row["a_device"], row["a_port"]), (row["b_device"], row["b_port"])
            self.peers[a], self.peers[b], self.rails[a] = b, a, row["rail"]
            self.speeds[a] = self.speeds[b] = int(row["speed"][:-1] or 100) * 1000
            self.infiniband |= {a, b} if b[1].isdigit() else set()
        self.names, self.guids = {}, {}  # What devices call themselves, and their GUIDs.
        for file in intent.parent.glob(f"{intent.stem}-guids.csv"):
            for row in csv.DictReader(file.read_text().splitlines()):
                self.guids[row["device"], row["rail"]] = int(row["guid"], 16)

    def unplug(self, port):
        far = self.peers.pop(plug(port))
        del self.peers[far]
        return far

    def connect(self, a, b):
        self.peers[a], self.peers[b] = b, a
        self.speeds.setdefault(a, 400_000)
        self.speeds.setdefault(b, 400_000)
        self.infiniband |= {a, b} if a[1].isdigit() or b[1].isdigit() else set()

    def move(self, source, target):
        self.connect(self.unplug(source), plug(target))

    def rotate(self, *ports):
        """Move each port's cable to the next port."""
        far_ends = [self.unplug(port) for port in ports]
        for far, port in zip(far_ends, (*ports[1:], ports[0]), strict=True):
            self.connect(far, plug(port))

    def put(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)

    def edit(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text
        self.put(path, text.replace(old, new, 1))

    def collect(self, configs=False):
        """The cabling's output, and with `configs` the files too."""
        ports = {}
        for device, port in self.speeds:
            is_ethernet = (device, port) not in self.infiniband
            if is_ethernet or device in self.hosts:
                ports.setdefault(device, []).extend([port] * is_ethernet)
        for device, own in ports.items():
            speeds = (f"/sys/class/net/{p}/speed:{self.speeds[device, p]}\n" for p in own)
            self.put(f"{device}/sysfs.txt", "".join(speeds) or "/sys/class/net/ib0/speed:-1\n")
            if own:
                self.put(f"{device}/ip-addr.json", json.dumps(self.netdevs(device, own), indent=4))
                self.put(f"{device}/lldpctl.json", json.dumps(self.lldp(device, own), indent=2))
            if configs:
                self._copy_files(device)
        if self.infiniband:
            self.put("sm1/ibnetdiscover.txt", self.dump())
        return self

    def netdevs(self, device, ports):
        settings = {name: {} for name in ports}
        for file in self.rendered.glob(f"hosts/{device}/etc/netplan/*"):
            network = yaml.load(file.read_text(), yaml.CSafeLoader)["network"]
            for kind in ("ethernets", "vlans", "bonds"):
                settings.update(network.get(kind, {}))
            for name, bond in network.get("bonds", {}).items():
                for member in bond["interfaces"]:
                    settings[member].update(master=name, mtu=bond["mtu"])
        return [self._netdev(device, name, each) for name, each in settings.items()]

    def _netdev(self, device, name, settings):
        is_up = (device, name) in self.peers or (device, name) not in self.speeds
        addresses = (each.split("/") for each in settings.get("addresses", ()))
        return {
            "ifindex": 2,
            "ifname": name,
            "flags": ["UP", "LOWER_UP"] if is_up else ["NO-CARRIER", "UP"],
            "mtu": settings.get("mtu", 9216),
            **({"master": settings["master"]} if "master" in settings else {}),
            "operstate": "UP" if is_up else "DOWN",
            "link_type": "ether",
            "address": mac_of(device, name),
            "addr_info": [
                {"local": a, "prefixlen": int(n), "scope": "global"} for a, n in addresses
            ],
        }

    def lldp(self, device, ports):
        """A switch sends its port's name, and a host its port's MAC."""
        entries = []
        for name in (name for name in ports if (device, name) in self.peers):
            peer, far = self.peers[device, name]
            port = {"id": [{"type": "ifname", "value": far}], "descr": [{"value": "to a peer"}]}
            if peer in self.hosts:
                port = {
                    "id": [{"type": "mac", "value": mac_of(peer, far)}],
                    "descr": [{"value": far}],
                }
            chassis = {
                "id": [{"type": "mac", "value": mac_of(peer, "eth0")}],
                "name": [{"value": self.names.get(peer, f"{peer}.example.com")}],
            }
            entries.append({"name": name, "via": "LLDP", "chassis": [chassis], "port": [port]})
        return {"lldp": [{"interface": entries}]}

    def _copy_files(self, device):
        if device not in self.hosts:
            self.put(f"{device}/nv-config-show.txt", self._text(f"switches/{device}.nv"))
            return
        inventory = self._text("ansible/inventory.yml")
        groups = re.findall(r'fabricgen_group: "(\S+)"\n  hosts:\n    "([a-z]+)', inventory)
        layers = [f"host-groups/{group}" for group, stem in groups if device.startswith(stem)]
        for layer in (self.rendered / each for each in (*layers, f"hosts/{device}")):
            if layer.exists():
                shutil.copytree(layer, self.folder / device, dirs_exist_ok=True)
        self.put(f"{device}/installed.txt", "")
        for options in self.rendered.glob(f"opensm/*/{device}/opensm.conf"):
            for name in ("partitions.conf", "qos-policy.conf", "root-guids.conf", "node-name-map"):
                self.put(f"{device}/etc/opensm/{name}", (options.parents[1] / name).read_text())
            keys = "".join(f"# {key}_key is set, and withheld\n" for key in ("m", "sm", "sa"))
            text = f"{options.read_text()}{keys}m_key_protection_level 1\n"
            self.put(f"{device}/etc/opensm/opensm.conf", text)

    def _text(self, path):
        return (self.rendered / path).read_text()

    def dump(self):
        """As `ibnetdiscover -p` prints it. Nothing has been given a description."""

        def end(device, port):
            if device in self.hosts:
                return f"CA 1 1 {self.guids[device, self.rails[device, port]]:#018x}"
            return f"SW 1 {port} {self.guids[device, '']:#018x}"

        def name(device):
            return self.names.get(device, "Mellanox Technologies")

        return "".join(
            f"{end(*a)} {self.speeds[a] // 100_000}x NDR - {end(*b)}"
            f" ( '{name(a[0])}' - '{name(b[0])}' )\n"
            for a, b in self.peers.items()
            if a in self.infiniband
        )

    def verify(self, *options):
        self.run = run("verify", self.intent, self.folder, "--format", "json", *options)
        self.result = json.loads(self.run.stdout)
        return self.result["findings"]

    def only_finding(self, rule, *options):
        findings = self.verify(*options)
        assert [finding["rule"] for finding in findings] == [rule], findings
        return findings[0]

    def line_of(self, finding):
        return (self.folder / finding["file"]).read_text().split("\n")[finding["line"] - 1].strip()

    @property
    def skipped(self):
        return "\n".join(f"{each['what']}: {each['reason']}" for each in self.result["skipped"])
