"""A small lossless fabric as its owner's files, to be edited and linted."""

import re

from tests.support.configs import lint_texts

BGP = "vrf default router bgp"
LOSSLESS = "qos roce mode lossless"


def commands(*lines):
    return "".join(f"nv set {line}\n" for line in lines)


def switch(name, number, fabric_ports, *lines):
    return f"# {name}: SN5600, Cumulus Linux 5.16\n" + commands(
        f"system hostname {name}",
        f"interface lo ipv4 address 10.0.0.{number}/32",
        f"router bgp autonomous-system {65100 if 'spine' in name else 65000 + number}",
        f"router bgp router-id 10.0.0.{number}",
        f"{BGP} address-family ipv4-unicast redistribute connected route-map ALL",
        "router policy route-map ALL rule 10 action permit",
        *(line for port in fabric_ports for line in fabric_port(port)),
        *lines,
    )


def fabric_port(port):
    return f"interface {port} link mtu 9216", f"{BGP} neighbor {port} remote-as external"


def host(name, address, gateway):
    return {
        f"{name}/etc/netplan/60-roce.yaml": (
            "network:\n  version: 2\n  ethernets:\n    ens1np0:\n      mtu: 9000\n"
            f"      addresses: [{address}/31]\n"
            f"      routes: [{{to: 10.1.0.0/16, via: {gateway}}}]\n"
        ),
        f"{name}/roce.sh": (
            "#!/bin/bash\n"
            "mlnx_qos -i ens1np0 --trust dscp\n"
            "mlnx_qos -i ens1np0 --pfc 0,0,0,1,0,0,0,0\n"
            "echo 106 > /sys/class/infiniband/mlx5_0/tc/1/traffic_class\n"
        ),
    }


def roce_site(leaves=3, spines=2, hosts=2, has_cables=True, has_hosts=True):
    """Leaf N has the hosts gpuN1 and up. Its uplinks start at swp31."""
    texts, cables = {}, []
    for leaf in range(1, leaves + 1):
        lines = []
        for n in range(1, hosts + 1):
            own, gateway = f"10.1.{leaf}.{2 * n}", f"10.1.{leaf}.{2 * n + 1}"
            lines += (
                f"interface swp{n} ipv4 address {gateway}/31",
                f"interface swp{n} link mtu 9216",
            )
            texts |= host(f"gpu{leaf}{n}", own, gateway) if has_hosts else {}
        uplinks = [f"swp{30 + n}" for n in range(1, spines + 1)]
        texts[f"leaf{leaf}.nv"] = switch(f"leaf{leaf}", leaf, uplinks, *lines, LOSSLESS)
        cables += (f"leaf{leaf}:{p} -- spine{n}:swp{leaf}" for n, p in enumerate(uplinks, 1))
    for n in range(1, spines + 1):
        ports = [f"swp{leaf}" for leaf in range(1, leaves + 1)]
        texts[f"spine{n}.nv"] = switch(f"spine{n}", 100 + n, ports, LOSSLESS)
    if has_cables and cables:
        texts["topology.dot"] = "graph G {\n" + "".join(f"  {c}\n" for c in cables) + "}\n"
    return Files(texts)


class Files(dict):
    """Each edit is to the files whose names match a pattern, and gives a new set."""

    def replacing(self, files, old, new):
        edited = {n: t.replace(old, new) for n, t in self.items() if re.search(files, n)}
        assert any(text != self[name] for name, text in edited.items())
        return Files(self | edited)

    def adding(self, files, *lines):
        edited = {n: t + commands(*lines) for n, t in self.items() if re.search(files, n)}
        assert edited
        return Files(self | edited)

    def without_roce(self, files):
        return self.replacing(files, commands(LOSSLESS), "")

    def cabled(self, *cables):
        return self.replacing("topology", "}", "\n".join(cables) + "\n}")

    def plus(self, texts):
        return Files(self | texts)

    def findings(self):
        return [each for each in lint_texts(self).findings if each.severity != "info"]

    def verdicts(self):
        """Each finding's severity and rule, and the device whose file it is in."""
        return sorted(
            (str(each.severity), each.rule, re.split("[./]", each.position.file)[0])
            for each in self.findings()
        )
