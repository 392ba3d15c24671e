"""Random edits within capacity all succeed, and move nothing that survives them."""

import json
import random

import pytest

from fabricgen.nvue.tree import subtree


def facts(site):
    """Every cable, address, ASN, VNI and PKey, keyed by what it belongs to."""
    found = {}
    for c in site.cables:
        found["cable", c.a_device, c.b_device] = found.get(
            ("cable", c.a_device, c.b_device), frozenset()
        ) | {(c.a_port, c.b_port)}
        found["far end", c.a_device, c.a_port] = c.b_device
    for name, switch in site.switches.items():
        found["asn", name] = switch.tree["router"]["bgp"]["autonomous-system"]
        for port, interface in switch.tree["interface"].items():
            if addresses := subtree(interface, "ipv4", "address"):
                found["address", name, port] = list(addresses)
            if segment := subtree(interface, "evpn", "multihoming", "segment"):
                found["segment", name, port] = segment
        for vlan, entry in subtree(switch.tree, "bridge", "domain", "br_default", "vlan").items():
            found["vni", vlan] = entry
        for vrf, entry in switch.tree["vrf"].items():
            found["vni", vrf] = entry.get("evpn")
    for name, host in site.hosts.items():
        found.update(
            {("address", name, each.name): each.address for each in host.interfaces if each.address}
        )
    for subnet in site.subnets.values():
        found.update(
            {("pkey", partition.name): partition.pkey for partition in subnet.config.partitions}
        )
    return found


def assert_nothing_moved(before, after, devices):
    for key in before.keys() & after.keys():
        # A cable to a switch that is gone cannot stay.
        if key[0] != "far end" or before[key] in devices:
            assert after[key] == before[key], key
    for kind, *ends in before:
        if kind == "cable" and set(ends) <= devices:
            assert (kind, *ends) in after


class Editor:
    """Edits lists of names at random, as people do: anywhere in the list."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self._serial = 0

    def new(self, stem, count=1):
        self._serial += count
        return [f"{stem}{number}" for number in range(self._serial - count + 1, self._serial + 1)]

    def edit(self, names, stem, fewest, most):
        action = self.random.choice(["add", "add", "remove", "replace", "reorder"])
        if action == "reorder":
            self.random.shuffle(names)
        elif action == "add" and len(names) < most:
            names.insert(self.random.randint(0, len(names)), *self.new(stem))
        elif action == "remove" and len(names) > fewest:
            names.remove(self.random.choice(names))
        elif action == "replace" and names:
            names.remove(self.random.choice(names))
            names.insert(self.random.randint(0, len(names)), *self.new(stem))


def number_of(name):
    return int(name.lstrip("abcdefghijklmnopqrstuvwxyz"))


class RailSite(Editor):
    def __init__(self, seed, kind):
        super().__init__(seed)
        self.kind = kind
        self.gpus, self.small, self.tenants = (
            self.new("gpu", 5),
            self.new("st", 2),
            self.new("t", 2),
        )
        self.shape = self.random.choice([{}, {"tiers": 3, "units_per_pod": 2}])

    def step(self):
        choices = (self.gpus, "gpu", 1, 10), (self.small, "st", 1, 3), (self.tenants, "t", 0, 3)
        self.edit(*self.random.choice([*choices, choices[0]]))

    def intent(self):
        fabric = {
            "type": self.kind,
            "hosts": ["gpu", "small", "sm"],
            "hosts_per_unit": 4,
            **self.shape,
        }
        if self.kind == "spectrum-x":
            fabric.update(release="5.16", platform="SN5600", max_hosts=15)
        else:
            fabric.update(platform="QM9700", subnet_manager={"hosts": "sm"}, max_hosts=15)
        tenants = {}
        for name in self.tenants:
            share = len(self.tenants), sorted(self.tenants).index(name)
            hosts = [gpu for gpu in self.gpus if number_of(gpu) % share[0] == share[1]]
            tenants[name] = {"id": number_of(name), **({"hosts": hosts} if hosts else {})}
        if self.kind == "infiniband":
            partition = {"clients": self.gpus, "ipoib": "10.50.0.0/24"}
            tenants["storage"] = {"id": 999, "hosts": self.small, "infiniband": partition}
        groups = {"gpu": (self.gpus, 4), "small": (self.small, 2), "sm": (["sm"], 1)}
        hosts = {
            g: {"names": n, "rails": {"count": c, "nic": "connectx-7"}}
            for g, (n, c) in groups.items()
        }
        return {"hosts": hosts, "fabrics": {"f": fabric}, "tenants": tenants}


class EvpnSite(Editor):
    def __init__(self, seed, kind):
        super().__init__(seed)
        self.spines, self.paired, self.single = (
            self.new("spine", 2),
            self.new("p", 4),
            self.new("s", 2),
        )
        self.web, self.db = self.new("web", 4), self.new("db", 3)
        self.networks, self.tenants = self.new("n", 2), self.new("t", 1)

    def step(self):
        choice = self.random.choice(
            [
                (self.spines, "spine", 1, 4),
                (self.single, "s", 2, 4),
                (self.web, "web", 1, 6),
                (self.db, "db", 1, 6),
                (self.networks, "n", 1, 4),
                (self.tenants, "t", 1, 3),
                (self.paired, "p", 99, 0),  # Only replaced and reordered: leaves come in pairs.
                None,
            ]
        )
        if choice:
            self.edit(*choice)
        elif len(self.paired) < 8:
            at = self.random.randrange(0, len(self.paired) + 1, 2)
            self.paired[at:at] = self.new("p", 2)

    def intent(self):
        def network(name):
            n = number_of(name)
            return {
                "vlan": 100 + n,
                "subnet": f"10.1.{n}.0/24",
                "static": f"10.1.{n}.11-10.1.{n}.22",
            }

        def group(names, hosts, interfaces, **keys):
            downlink = {
                "hosts": hosts,
                "ports": "swp1-3",
                "speed": "100G",
                "interfaces": interfaces,
            }
            return {
                "names": names,
                "platform": "SN4600C",
                "downlinks": [{**downlink, "trunk": self.networks + self.tenants}],
                **keys,
            }

        pairs = group(self.paired, "web", ["a", "b"], multihoming="evpn")
        pairs["uplinks"] = {"ports": "swp57-64", "per_spine": 2, "speed": "100G"}
        singles = group(self.single, "db", ["a"], uplinks={"ports": "swp61-64", "speed": "100G"})
        groups = [("pairs", pairs), ("singles", singles)]
        fabric = {
            "type": "evpn-vxlan",
            "release": "5.16",
            "pools": {"loopbacks": "10.10.0.0/27", "asns": "65100-65112"},
            "spines": {"names": self.spines, "platform": "SN4600C", "ports": "swp1-20"},
            "leaves": dict(self.random.sample(groups, 2)),
        }
        tenants = {
            name: {"id": number_of(name), "networks": {name: network(name)}}
            for name in self.tenants
        }
        tenants["shop"] = {"id": 999, "networks": {name: network(name) for name in self.networks}}
        hosts = {"web": {"names": self.web}, "db": {"names": self.db}}
        return {"hosts": hosts, "fabrics": {"f": fabric}, "tenants": tenants}


@pytest.mark.parametrize(
    ("kind", "model", "seed"),
    [
        *(("spectrum-x", RailSite, seed) for seed in range(2)),
        *(("infiniband", RailSite, seed) for seed in range(8)),
        *(("evpn-vxlan", EvpnSite, seed) for seed in range(3)),
    ],
)
@pytest.mark.slow
def test_random_edits_move_nothing(workspace, kind, model, seed):
    editor, before = model(seed, kind), {}
    for _ in range(25):
        text = json.dumps({"version": 1, "name": "test", **editor.intent()}, indent=1)
        site = workspace.commit(text)
        after = facts(site)

        switches = [name for subnet in site.subnets.values() for name in subnet.config.switches]
        assert_nothing_moved(before, after, {*site.switches, *site.hosts, *switches})
        assert workspace.compile(text).lock == workspace.lock.read_text()
        before = after
        editor.step()


def test_the_comparison_notices_when_the_lock_is_lost(workspace):
    editor = EvpnSite(0, "evpn-vxlan")
    before = facts(workspace.site(json.dumps({"version": 1, "name": "test", **editor.intent()})))
    editor.web.reverse()
    site = workspace.site(json.dumps({"version": 1, "name": "test", **editor.intent()}))

    with pytest.raises(AssertionError):
        assert_nothing_moved(before, facts(site), {*site.switches, *site.hosts})
