"""Host files, read by the programs that they are for."""

import configparser
import re
import subprocess

import pytest

from tests.support.border import border
from tests.support.programs import program, succeed
from tests.support.sharing import sharing
from tests.support.two_networks import DUAL_STACK, SLOW_BY_DHCP, two_networks
from tests.support.workspace import edited, example, run, spectrum_x

EVPN = edited(
    edited(
        example("evpn-vxlan"),
        "            access: web\n",
        "            access: web\n            trunk: [backup]\n",
    ),
    ", static: 10.2.30.11-10.2.30.99",
    "",
)
WEB_BY_NETPLAN = "names: web[1-2]", "names: web[1-2]\n    network_config: netplan"
# The intent, the group and the host.
HOSTS = {
    "rails": (
        spectrum_x(hosts="gpu[1-3]", group="network_config: netplan", count=2),
        "gpu",
        "gpu3",
    ),
    "bond": (edited(EVPN, "  web:\n", "  web:\n    network_config: netplan\n"), "web", "web01"),
    "trunk": (edited(EVPN, "  db:\n", "  db:\n    network_config: netplan\n"), "db", "db01"),
    "ipoib": (example("infiniband").replace("networkmanager", "netplan"), "dgx", "dgx01"),
    "storage": (example("infiniband").replace("networkmanager", "netplan"), "storage", "stor01"),
    # DHCP beside a static IPv6 address, and a tagged network with SLAAC alone.
    "dual stack": (border(WEB_BY_NETPLAN), "web", "web1"),
    "static dual stack": (
        border(WEB_BY_NETPLAN, ("dhcp_relay: [172.16.0.5]", "static: 10.1.10.11-10.1.10.99")),
        "web",
        "web1",
    ),
    "ipv6 alone": (
        border(WEB_BY_NETPLAN, ("access: web\n            trunk: [storage]", "access: storage")),
        "web",
        "web1",
    ),
    "two networks": (two_networks(), "gpu", "gpu1"),
    "two leased networks": (two_networks(*DUAL_STACK, SLOW_BY_DHCP), "gpu", "gpu1"),
    # Name servers, and routes to other tenants over a tagged network.
    "shared": (
        sharing(
            ("networkmanager", "netplan"),
            ("vlan: 900", 'vlan: 900\n        dns: [10.9.0.12, "2001:db8:9::12"]'),
        ),
        "nas",
        "nas1",
    ),
}


def deploy(workspace, kind, network_config):
    text, group, host = HOSTS[kind]
    workspace.render(text.replace("config: netplan", f"config: {network_config}"))
    return workspace.host_root(group, host)


def generate(root):
    done = succeed(program("generate", "netplan.io"), "--root-dir", root)
    assert done.stderr == ""
    for drop_in in root.glob("etc/systemd/network/*.d/*.conf"):
        with (root / "run/systemd/network" / drop_in.parent.stem).open("r+") as file:
            file.write(file.read() and drop_in.read_text().split("\n", 2)[2])
    return root / "run/systemd/network"


def meaning(folder):
    """The settings in a folder of networkd files, by interface, in a form that can be compared."""
    settings = set()
    defaults = ("LinkLocalAddressing", "ConfigureWithoutCarrier", "UseMTU", "Mode=datagram")
    for file in folder.glob("*.net[wd]*"):
        name = re.search(r"^Name=(.*)", file.read_text(), re.MULTILINE)[1]
        for title, body in re.findall(r"\[(\w+)\]\n([^[]*)", file.read_text()):
            lines = [line for line in body.split() if not line.startswith(defaults)]
            lines = [line.replace("=true", "=yes").replace("UseRoutes=yes", "") for line in lines]
            parts = [frozenset(lines)] if title.startswith("Rout") else filter(None, lines)
            settings |= {(name, title.replace("DHCPv4", "DHCP"), part) for part in parts}
    return settings


def test_netplan_gives_each_rail_its_own_routes_and_rule(workspace):
    network = (
        generate(deploy(workspace, "rails", "netplan")) / "10-netplan-eth_rail1.network"
    ).read_text()

    for expected in (
        "MTUBytes=9000",
        "Address=172.18.0.4/31",
        "Destination=172.18.0.0/15\nGateway=172.18.0.5\n",
        "Destination=172.16.0.0/12\nGateway=172.18.0.5\nMetric=101",
        "Destination=172.16.0.0/12\nGateway=172.18.0.5\nTable=101",
        "From=172.18.0.4/32\nTable=101",
    ):
        assert expected in network


def test_netplan_gives_a_dual_stack_host_both_families_and_one_ipv6_default_route(workspace):
    folder = generate(deploy(workspace, "dual stack", "netplan"))
    access, tagged = (
        (folder / f"10-netplan-{name}.network").read_text() for name in ("bond0", "bond0.120")
    )

    for expected in (
        "DHCP=ipv4",
        "Address=2001:db8:10::11/64",
        "IPv6AcceptRA=no",
        "Destination=::/0\nGateway=2001:db8:10::1\n",
    ):
        assert expected in access
    assert "IPv6AcceptRA=yes" in tagged
    assert not re.search("^(Address|Gateway|DHCP)=", tagged, re.MULTILINE)


@pytest.mark.parametrize("kind", HOSTS)
def test_our_networkd_files_say_what_netplan_makes_of_our_netplan(workspace, kind):
    from_netplan = meaning(generate(deploy(workspace, kind, "netplan")))

    assert from_netplan
    assert meaning(deploy(workspace, kind, "networkd") / "etc/systemd/network") == from_netplan


def networkd_log(folder):
    """Start systemd-networkd on these files, in namespaces of its own with no real interface."""
    unshare, networkd = program("unshare", "util-linux"), program("systemd-networkd", "systemd")
    private = [unshare, "--user", "--map-root-user", "--mount", "--net"]
    if subprocess.run([*private, "true"]).returncode:
        pytest.skip("needs user namespaces")
    script = f"""
        mount -t tmpfs none /run && mkdir -p /run/systemd/netif
        mount --bind "{folder}" /etc/systemd/network
        exec {unshare} --user --map-user=1 --map-group=1 --keep-caps {networkd}"""
    env = {"PATH": "/usr/bin:/bin", "SYSTEMD_LOG_TARGET": "console", "SYSTEMD_LOG_LEVEL": "debug"}
    lines = []
    with subprocess.Popen(
        ["timeout", "60", *private, "sh", "-ec", script], env=env, stderr=subprocess.PIPE, text=True
    ) as process:
        for line in process.stderr:
            lines.append(line)
            if "Enumeration completed" in line:
                process.terminate()
    assert any("Enumeration completed" in line for line in lines), lines
    return [line for line in lines if "fabricgen" in line]


@pytest.mark.parametrize("kind", HOSTS)
def test_networkd_loads_every_file_without_complaint(workspace, kind):
    assert networkd_log(deploy(workspace, kind, "networkd") / "etc/systemd/network") == []


def test_networkd_would_complain(workspace):
    folder = deploy(workspace, "rails", "networkd") / "etc/systemd/network"
    file = next(folder.iterdir())
    file.write_text(file.read_text().replace("Gateway=", "Gatewy="))

    assert "Gatewy" in networkd_log(folder)[0]


def keyfile(text):
    parser = configparser.ConfigParser()
    parser.read_string(text)
    return {(section, *item) for section in parser for item in parser[section].items()}


@pytest.mark.parametrize("kind", HOSTS)
def test_networkmanager_keeps_every_setting(workspace, kind):
    nmcli = program("nmcli", "network-manager")
    files = list(deploy(workspace, kind, "networkmanager").rglob("*.nmconnection"))

    assert files
    for file in files:
        command = nmcli, "--offline", "connection", "modify", "connection.autoconnect", "yes"
        understood = keyfile(succeed(*command, input=file.read_text()).stdout)
        on_link = {(s, k, v.removesuffix(",0.0.0.0")) for s, k, v in understood}
        assert keyfile(file.read_text()) <= on_link
        assert file.stat().st_mode & 0o077 == 0


VARIANTS = {
    "spectrum-x": example("spectrum-x"),
    "inbox": spectrum_x(
        "roce: {mode: lossy, congestion_control: dcqcn}", "gpu1", "driver: inbox", count=1
    ),
    "planes": spectrum_x("planes: 2", "gpu1", count=1),
    "evpn": edited(HOSTS["bond"][0], "    pools:", "    roce: {}\n    pools:"),
    "evpn inbox": edited(HOSTS["bond"][0], "    pools:", "    roce: {}\n    pools:").replace(
        "network_config: netplan", "driver: inbox"
    ),
    "infiniband": HOSTS["ipoib"][0],
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
@pytest.mark.slow
def test_shellcheck_and_systemd_accept_the_scripts_and_units(workspace, text):
    out = workspace.render(text)
    scripts = [*out.glob("*/*/usr/local/sbin/*"), *out.glob("opensm/*/*.sh")]
    succeed(program("shellcheck", "shellcheck"), *scripts)

    units = list(out.glob("host-groups/*/etc/systemd/system/*"))
    assert units
    for unit in units:
        # The script is not installed on this machine, so point at the rendered one.
        unit.write_text(unit.read_text().replace("=/usr/local", f"={unit.parents[3]}/usr/local"))
    for unit in units:
        verify = program("systemd-analyze", "systemd"), "verify", "--recursive-errors=no"
        assert succeed(*verify, unit).stderr == ""


def test_the_netq_script_passes_shellcheck_and_names_the_server(workspace):
    out = workspace.render(border(rest="  telemetry: {netq: netq.example.com}"))
    script = out / "netq/leaf1.sh"
    succeed(program("shellcheck", "shellcheck"), script)

    assert succeed("sh", "-c", 'netq() { echo "$@"; }; . "$0"', script).stdout.splitlines() == [
        "config add agent server netq.example.com vrf mgmt",
        "config restart agent",
    ]


def test_graphviz_reads_the_topology_and_finds_every_cable(workspace):
    topology = workspace.render(example("evpn-vxlan")) / "cabling/topology.dot"
    counts = succeed(program("gc", "graphviz"), "-n", "-e", topology).stdout.split()

    assert counts[:2] == ["11", str(len(workspace.cables()))]


@pytest.mark.parametrize("name", ["spectrum-x", "infiniband"])
@pytest.mark.slow
def test_lint_lists_none_of_our_own_host_files_as_unknown(workspace, name):
    out = workspace.render(example(name))
    (stranger := out / "host-groups/theirs/etc/fabricgen/nic-names").parent.mkdir(parents=True)
    stranger.write_text("Not ours.\n")
    output = run("lint", out / "host-groups", out / "hosts").output

    assert re.findall(r"Skipped (.*): not an intent", output) == [str(stranger)]
