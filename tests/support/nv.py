"""A stand-in for a switch's `nv config` and `vtysh`, written from NVIDIA's user guide.

It imports nothing from fabricgen. Run it as `nv.py nv ...` or `nv.py vtysh ...`, with the
switch's root folder in DEVICE_ROOT. Where the guide leaves room, it takes the less convenient
reading: a refused apply exits 0, and a secret is encrypted differently each time.

`nv.json` holds `release`, `applied`, `pending`, and the faults that a test asks for. Each fault
is a text, and strikes when the configuration contains it: `rejects` fails the patch, `refuses` the
apply, `hangs` holds that while the file `hold` exists, `breaks_bgp` drops a session, and
`starves_bgp` its routes.
"""

import copy
import json
import os
import re
import sys
import time
from pathlib import Path

SECRET_TABLES = ("readonly-community", "auth-sha", "encrypt-aes")


def factory_settings(release):
    if int(release.split(".")[1]) >= 15:
        eth0 = {"ipv4": {"dhcp-client": {"state": "enabled"}}, "vrf": "mgmt"}
    else:
        eth0 = {"ip": {"address": {"dhcp": {}}, "vrf": "mgmt"}}
    account = {"role": "system-admin", "hashed-password": "$6$factory"}
    return {
        "interface": {"eth0": {**eth0, "type": "eth"}},
        "system": {"hostname": "cumulus", "aaa": {"user": {"cumulus": account}}},
    }


def encrypted(text):
    if text.startswith("$nvsec$"):
        return text
    return f"$nvsec${os.urandom(2).hex()}{text.encode().hex()}"


def decrypted(text):
    return bytes.fromhex(text.removeprefix("$nvsec$")[4:]).decode()


def merge(tree, patch, table=None):
    for key, value in patch.items():
        assert isinstance(key, str) and not isinstance(value, bool), key
        key = encrypted(key) if table in SECRET_TABLES else key
        if isinstance(value, dict):
            merge(tree.setdefault(key, {}), value, key)
        else:
            tree[key] = encrypted(value) if key == "password" else value


def remove(tree, patch):
    for key, value in patch.items():
        if value is None:
            tree.pop(key, None)
        elif key in tree:
            remove(tree[key], value)


def without_hashes(tree):
    return json.loads(re.sub(r'(?<="hashed-password": )"[^"]*"', '"*"', json.dumps(tree)))


def folded(tree):
    """Both halves of a cage under one key for what they share, and their own for the rest."""
    ports = tree["interface"]
    for first in [name for name in ports if re.fullmatch(r"swp\d+s0", name)]:
        pair = ports[first], ports.get(f"{first[:-1]}1", {})
        shared = {key: value for key, value in pair[0].items() if pair[1].get(key) == value}
        for port in pair:
            remove(port, dict.fromkeys(shared))
        ports.update({f"{first}-1": shared} if shared else {})
    return tree


def added(old, new):
    found = {}
    for key, value in new.items():
        if key not in old or (old[key] != value and not isinstance(value, dict)):
            found[key] = value
        elif isinstance(value, dict) and (below := added(old[key], value)):
            found[key] = below
    return found


def gone(old, new):
    found = {key: None for key in old if key not in new}
    shared = (key for key in old if key in new and isinstance(old[key], dict))
    return found | {key: below for key in shared if (below := gone(old[key], new[key]))}


def objections(old, new):
    def split(tree, cage):
        return tree["interface"].get(cage, {}).get("link", {}).get("breakout")

    def asn(tree):
        return tree.get("router", {}).get("bgp", {}).get("autonomous-system")

    vrfs = old.get("vrf", {}).values()
    if asn(old) not in (None, asn(new)) and any(vrf.get("evpn", {}).get("vni") for vrf in vrfs):
        yield "remove the L3 VNIs before changing the ASN"
    for name in {*old["interface"], *new["interface"]}:
        if port := re.fullmatch(r"(swp\d+)s\d", name):
            was, now = split(old, port[1]), split(new, port[1])
            if name in new["interface"] and not now:
                yield f"{name} needs a breakout on {port[1]}"
            if name in old["interface"] and not now:
                yield f"unset {name} and apply, before unsetting the breakout"
            if now and not was and "qos" in new["interface"].get(name, {}):
                yield f"apply the breakout before QoS on {name}"


class Switch:
    def __init__(self, root):
        self.root = root
        self.state = json.loads((root / "nv.json").read_text())
        self.applied = self.state["applied"]
        self.pending = self.state.get("pending") or copy.deepcopy(self.applied)

    def store(self, **changes):
        self.state.update(changes)
        (self.root / "nv.new").write_text(json.dumps(self.state))
        (self.root / "nv.new").replace(self.root / "nv.json")

    def strikes(self, fault, tree):
        return fault in self.state and self.state[fault] in json.dumps(tree)

    def show(self, *options):
        assert options == ("-o", "json"), options
        header = {"model": "vx", "version": f"Cumulus Linux {self.state['release']}.0"}
        print(json.dumps([{"header": header}, {"set": folded(without_hashes(self.applied))}]))

    def diff(self):
        old, new = without_hashes(self.applied), without_hashes(self.pending)
        changes = {"unset": gone(old, new), "set": added(old, new)}
        if items := [{verb: tree} for verb, tree in changes.items() if tree]:
            import yaml  # Most calls do without it, and it is slow to load.

            print(yaml.dump(items, Dumper=yaml.CSafeDumper).replace(" null\n", "\n"), end="")

    def detach(self):
        detached = [self.state["pending"]] if self.state.get("pending") else []
        self.store(pending=None, detached=self.state.get("detached", []) + detached)

    def patch(self, file):
        import yaml

        items = yaml.load(Path(file).read_text(), yaml.CSafeLoader)
        if not isinstance(items, list):
            sys.exit("Error: failed to parse the file as YAML")
        verbs = {verb for item in items for verb in item}
        if verbs >= {"set", "unset"} and int(self.state["release"].split(".")[1]) < 16:
            sys.exit("Error: set and unset in a single patch")
        if self.strikes("rejects", items):
            sys.exit(f"Error: {self.state['rejects']!r} is not valid")
        for item in items:
            remove(self.pending, item.get("unset", {}))
            merge(self.pending, item.get("set", {}))
        self.store(pending=self.pending)

    def replace(self, file):
        self.pending = {}
        self.patch(file)

    def apply(self, *options):
        assert options[:2] == ("--assume-yes", "-m") and len(options) == 3, options
        problems = list(objections(self.applied, self.pending))
        if problems or self.strikes("refuses", self.pending):
            print("Invalid config [rev_id: 7]", *problems, sep="\n  ")
            return
        self.applied = self.pending
        self.store(applied=self.applied, pending=None)
        self.save()
        with (self.root.parent / "applies").open("a") as log:
            print(self.root.name, options[2], file=log)
        if self.strikes("hangs", self.applied):
            (self.root / "hanging").write_text(str(os.getppid()))
            while (self.root / "hold").exists():
                time.sleep(0.05)
        print("applied_and_saved [rev_id: 7]")

    def save(self):
        (self.root / "etc/nvue.d").mkdir(parents=True, exist_ok=True)
        (self.root / "etc/nvue.d/startup.yaml").write_text(json.dumps([{"set": self.applied}]))

    def bgp_summary(self):
        summary = {}
        for name, vrf in self.applied.get("vrf", {}).items():
            neighbors = vrf.get("router", {}).get("bgp", {}).get("neighbor", {})
            peers = {each: {"state": "Established", "pfxRcd": 3} for each in sorted(neighbors)}
            for peer in list(peers.values())[:1]:
                if self.strikes("breaks_bgp", self.applied):
                    peer.update(state="Active", pfxRcd=0)
                if self.strikes("starves_bgp", self.applied):
                    peer.update(pfxRcd=0)
            summary[name] = {"ipv4Unicast": {"as": 1, "peers": peers}} if peers else {}
        print(json.dumps(summary))


if __name__ == "__main__":
    switch = Switch(Path(os.environ["DEVICE_ROOT"]))
    match sys.argv[1:]:
        case ["vtysh", "-c", "show bgp vrf all summary json"]:
            switch.bgp_summary()
        case ["nv", "config", verb, *options]:
            getattr(switch, verb)(*options)
        case words:
            sys.exit(f"Invalid Command: {' '.join(words)}")
