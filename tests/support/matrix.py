"""Intents that mix releases, platforms and features at random."""

import json
import random

from fabricgen.values.releases import MINORS

SECRET = {"secret": "PASSWORD"}
SECOND_NIC = {
    "count": 1,
    "nic": "connectx-7",
    "speed": "400G",
    "netdev": ["x0"],
    "rdma": ["mlx5_20"],
}
SERVICES = {
    "timezone": "Europe/Berlin",
    "ntp": ["192.168.200.2"],
    "dns": ["192.168.200.2"],
    "syslog": ["192.168.200.4:5514"],
    "snmp": {"community": SECRET, "traps": ["192.168.200.9"]},
    "telemetry": {"what_just_happened": True},
    "lldp": {"interval": 10},
    "users": {"netops": {"role": "system-admin", "password_hash": SECRET}},
    "banners": {"before_login": "Authorised use only"},
    "tacacs": {"servers": ["192.168.200.7", "192.168.200.8:4949"], "secret": SECRET},
    "radius": {"servers": ["192.168.200.6"], "secret": SECRET},
    "ssh_from": ["192.168.200.0/24", "2001:db8:200::/64"],
}


class _Mixer(random.Random):
    def some(self, **choices):
        """About a third of the keys, each with one of its values."""
        return {key: self.choice(values) for key, values in choices.items() if self.random() < 0.35}

    def host_group(self, names, count):
        nic = self.choice(["bluefield-3", "connectx-7", "connectx-8"])
        pci = [f"0000:{16 + rail:x}:00.0" for rail in range(count)]
        named = self.choice([{}, {"pci": pci}, {"rdma": "mlx5_{rail}", "netdev": "ens{rail}"}])
        rails = {"rails": {"count": count, "nic": nic, "speed": "400G", **named}}
        return {
            "names": names,
            **(rails if self.random() < 0.85 else {"model": "dgx-h100"}),
            **self.some(driver=["inbox"], network_config=["networkmanager", "networkd"]),
        }

    def roce(self):
        classes = self.choice([{}, {}, {"dscp": 34, "priority": 4}, {"dscp": 24}])
        return classes | self.some(
            mode=["lossy"],
            cnp=[{"dscp": 46, "priority": 5}],
            ecn=[{"min": "200KB", "max": "2000KB", "probability": 20}],
            pfc_watchdog=[False],
            congestion_control=["dcqcn"],
        )

    def ethernet(self, minor):
        return {"release": f"5.{minor}"} | self.some(
            mtu=[{"host": 4200}, {"fabric": 9100, "host": 8900}],
            cables=[{"host": "5m", "fabric": "100m"}, {"host": "2m", "fabric": "2m"}],
            bfd=[True],
            weighted_ecmp=[True],
        )

    def spectrum_x(self, minor, hosts):
        return {
            "type": "spectrum-x",
            "platform": self.choice(["SN5600", "SN5400", "SN5610" if minor > 13 else "SN5600"]),
            "hosts": hosts,
            "max_hosts": 4,
            "roce": self.roce(),
            **self.ethernet(minor),
            **self.some(adaptive_routing=[False], rails_per_leaf=[1]),
        }

    def infiniband(self, hosts):
        software = self.choice(["opensm", "nvidia", "ufm"])
        extras = {} if software == "opensm" else self.some(adaptive_routing=[True], sharp=[True])
        return {
            "type": "infiniband",
            "platform": "QM9700",
            "hosts": [*hosts, "sm"],
            "max_hosts": 8,
            "subnet_manager": {"software": software, "hosts": "sm"},
            **extras,
            **self.some(mtu=[2048], classes=[{"training": {"sl": 1, "share": 70}}]),
        }

    def evpn(self, minor, hosts):
        pairing = self.choice(["none", "evpn", "mlag"])
        links = ["e0"] if pairing == "none" and self.random() < 0.7 else ["e0", "e1"]
        downlink = {"hosts": hosts, "ports": "swp1-8", "speed": "100G", "interfaces": links}
        downlink |= self.choice(
            [{"access": "data"}, {"trunk": ["data"]}, {"access": "data", "trunk": ["infra/files"]}]
        )
        peer = {"leaf": "l1", "port": "swp20", "speed": "100G", "tenant": "red"}
        peer |= {"address": "198.51.100.1/31", "neighbor": "198.51.100.0", "remote_asn": 64999}
        peer |= self.some(vlan=[10], password=[SECRET], bfd=[True], default_route=[True])
        platform = self.choice(["SN4600C", "SN4700", "SN3700", "SN5600", "SN2700"])
        leaves = {
            "names": "l[1-2]",
            "platform": platform,
            "multihoming": pairing,
            "uplinks": {"ports": "swp31-32", "speed": "100G"},
            "downlinks": [downlink],
            **({"peerlink": {"ports": "swp29-30", "speed": "100G"}} if pairing == "mlag" else {}),
            **self.some(peers=[[peer]], networks=["all"]),
        }
        return {
            "type": "evpn-vxlan",
            "pools": {"loopbacks": "10.100.0.0/24", "asns": "65100-65199"},
            "spines": {"names": self.choice(["sp1", "sp[1-2]"]), "platform": platform},
            "leaves": {"rack": leaves},
            **({"roce": self.roce()} if self.random() < 0.6 else {}),
            **(common := self.ethernet(minor)),
            **({} if "weighted_ecmp" in common else self.some(routing=["ibgp"])),
        }

    def network(self, number):
        static = {"static": f"10.{number}.0.10-10.{number}.0.99"}
        six = {"subnet6": f"2001:db8:{number}::/64"}
        six["static6"] = f"2001:db8:{number}::10-2001:db8:{number}::99"
        hosts = self.choice([static, static, static | six, {"dhcp_relay": ["203.0.113.5"]}])
        return {"vlan": 100 + number, "subnet": f"10.{number}.0.0/24", **hosts}


def mixed_intent(seed):
    """Consecutive seeds take the releases in turn. Not every mix is one that can be built."""
    mix, minor = _Mixer(seed), MINORS[seed % len(MINORS)]
    kinds = mix.choice(["sx", "fe", "sx fe", "sx fe", "ib", "ib fe", "sx ib fe", "sx st"]).split()
    hosts, fabrics, tenants = {"g": mix.host_group("g[1-2]", mix.choice([1, 2]))}, {}, {}
    if "sx" in kinds:
        fabrics["sx"] = mix.spectrum_x(minor, ["g"])
        if kinds == ["sx"] and "rdma" not in hosts["g"].get("rails", {"rdma": 0}):
            fabrics["sx"]["planes"] = mix.choice([1, 2])
    if "st" in kinds:
        hosts["g"]["nics"] = {"st": SECOND_NIC}
        pools = {"loopbacks": "10.252.0.0/18", "hosts": "100.64.0.0/12"}
        fabrics["st"] = mix.spectrum_x(minor, ["g"]) | {"pools": pools}
    if "ib" in kinds:
        hosts["sm"] = mix.host_group("sm[1-2]", 1)
        if "sx" in kinds:
            hosts["g"]["nics"] = {"ib": SECOND_NIC}
        fabrics["ib"] = mix.infiniband(["g"])
    if "fe" in kinds:
        fabrics["fe"] = mix.evpn(minor, ["g"])
        tenants["red"] = {"id": 1, "hosts": "g[1-2]", "networks": {"data": mix.network(1)}}
        tenants["infra"] = {"id": 3, "networks": {"files": mix.network(3)}}
        if "ib" in kinds:  # Without GUIDs, no host can join a partition.
            del tenants["red"]["hosts"]
        elif mix.random() < 0.5:
            tenants["red"]["hosts"] = "g1"
            tenants["blue"] = {"id": 2, "hosts": "g2", "networks": {"data": mix.network(2)}}
    services = mix.some(**{key: [value] for key, value in SERVICES.items()})
    intent = {"hosts": hosts, "fabrics": fabrics, "tenants": tenants, "switches": services}
    parts = {"version": 1, "name": "mix", **intent}
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in parts.items() if value)
