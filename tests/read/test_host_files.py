"""Host files as people keep them: what is read from each, and whose it is taken to be."""

import json
import textwrap

import pytest

from fabricgen.read.hosts import assemble, masking
from fabricgen.stages.examining import examine
from fabricgen.values.qos import Setting
from tests.support.workspace import MARK, run

PFC3, PFC4 = "0,0,0,1,0,0,0,0", "0,0,0,0,1,0,0,0"
QOS = f"mlnx_qos -i eth0 --trust dscp --pfc {PFC3}\n"
NETPLAN = "network:\n  ethernets:\n    eth0: {mtu: 9000}\n"
COLUMNS = "Configurations:   Next Boot\n"
INSTALL = "[Install]\nWantedBy=multi-user.target"
LEAF = """
    nv set system hostname leaf1
    nv set interface swp1 ip address 10.0.0.1/31
    nv set interface swp1 link mtu 9000
    nv set qos roce mode lossless
"""
CABLED = {
    "leaf1.nv": LEAF,
    "gpu01/net.yaml": "network:\n  ethernets:\n    eth0: {addresses: [10.0.0.0/31]}\n",
}


def qos_output(trust="dscp", enabled="0   0   0   1   0   0   0   0   "):
    return (
        f"DCBX mode: OS controlled\nPriority trust state: {trust}\ndscp2prio mapping:\n"
        "\tprio:3 dscp:31,29,28,27,26,25,24,\n\tprio:6 dscp:30,48,\ndefault priority:\n"
        "Cable len: 9\nPFC configuration:\n\tpriority    0   1   2   3   4   5   6   7\n"
        f"\tenabled     {enabled}\ntc: 0 ratelimit: unlimited, tsa: vendor\n\t priority:  1\n"
    )


@pytest.fixture
def lint(tmp_path):
    def lint(files):
        folder = tmp_path / "site"
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(textwrap.dedent(text))
        return examine([folder])[0]

    return lint


def found(compiled):
    return [(finding.rule, finding.position.line) for finding in compiled.findings]


def nics(compiled, host="site"):
    return {nic.netdev: nic for nic in compiled.site.hosts[host].setup.nics}


@pytest.mark.parametrize(
    ("files", "hosts"),
    [
        (["gpu01/etc/netplan/50-cloud-init.yaml", "gpu02/etc/netplan/a.yaml"], "gpu01 gpu02"),
        (["anna/50-cloud-init.yaml", "bert/netplan/01-netcfg.yaml"], "anna bert"),
        (["netplan/gpu01.yaml", "netplan/gpu02.example.org.yaml"], "gpu01 gpu02"),
        (["dgx-01-netplan.yaml", "netplan_dgx-02_eth0.yaml"], "dgx-01 dgx-02"),
        (["gpu01/eth0.yaml", "gpu01/60-roce-v2.yaml", "gpu01/cx7.yaml"], "gpu01"),
        (["gpu01/50-bond0.yaml", "gpu01/99-net2.yaml", "gpu01/ib0.yaml"], "gpu01"),
        (["anna/etc/netplan/a.yaml", "anna/opt/roce/node7.yaml", "anna-extra.yaml"], "anna"),
        (["etc/backups/gpu01/a.yaml", "etc/backups/gpu02/a.yaml"], "gpu01 gpu02"),
        (["rack1/gpu01.yaml", "rack1/gpu02.yaml", "gpu03/try2.yaml"], "gpu01 gpu02 gpu03"),
        (["one.yaml", "two.yaml"], "site"),
    ],
)
def test_a_file_belongs_to_the_host_that_its_path_names(lint, files, hosts):
    assert sorted(lint(dict.fromkeys(files, NETPLAN)).site.hosts) == hosts.split()


def test_a_file_above_the_hosts_is_shared_unless_one_has_its_own(lint):
    own = {"gpu01/net.yaml": NETPLAN, "gpu02/nccl.conf": "NCCL_IB_TC=96"}

    hosts = lint({"nccl.conf": "NCCL_IB_TC=106\nNCCL_DEBUG=WARN", **own}).site.hosts

    assert dict(hosts["gpu01"].setup.env) == {"NCCL_IB_TC": "106", "NCCL_DEBUG": "WARN"}
    assert dict(hosts["gpu02"].setup.env) == {"NCCL_IB_TC": "96"}


def test_prompts_tell_the_hosts_and_nics_of_one_paste_apart(lint):
    odd = qos_output(enabled="0 0 0 0 1 0 0 0")
    paste = (
        f"root@gpu01:~# mlnx_qos -i ens1\n{qos_output()}"
        f"[me@gpu02 ~]$ sudo mlnx_qos -i ens1\n{odd}"
        f"(venv) me@gpu03:/tmp$ mlnx_qos --interface=ens1\n{qos_output()}"
    )

    compiled = lint({"paste": paste})

    roce = nics(compiled, "gpu03")["ens1"].roce
    assert (roce.pfc, roce.cable_length, roce.dscp_map[30], roce.dscp_map[26]) == ({3}, 9, 6, 3)
    assert found(compiled) == [("host-odd-one-out", 24)]
    assert compiled.findings[0].devices == ("gpu02",)


def test_the_output_of_pdsh_is_sorted_by_its_prefixes(lint):
    lines = zip(qos_output().splitlines(), qos_output("pcp").splitlines(), strict=True)
    text = "".join(f"gpu01: {a}\ngpu02: {b}\ngpu03: {a}\n" for a, b in lines)

    assert [finding.devices for finding in lint({"all.txt": text}).findings] == [("gpu02",)]


def test_each_port_of_a_card_has_its_own_firmware_keys(lint):
    compiled = lint(
        {
            "query": """
                Device #1:
                ----------
                Device type:    ConnectX7
                Device:         0000:18:00.1
                Configurations:                Default     Current     Next Boot
                         LINK_TYPE_P1          IB(1)       IB(1)       IB(1)
                *        LINK_TYPE_P2          IB(1)       ETH(2)      ETH(2)
                *RO      NUM_OF_PF             2           4           4
                         MODULE_SPLIT_M0       Array[0..15] Array[0..15] Array[0..15]
            """,
            "roce.sh": "mlnx_qos -i enp24s0f1np1 --trust dscp",
        }
    )

    nic = nics(compiled)["enp24s0f1np1"]
    assert (nic.model, nic.firmware_value("LINK_TYPE_P1"), nic.running) == ("ConnectX7", 2, ())
    assert nic.firmware_value("NUM_OF_PF") == 4
    assert found(compiled) == []


@pytest.mark.parametrize("indent", [None, 2])
def test_ip_link_gives_the_mtus_of_the_ports_that_are_up(lint, indent):
    def link(name, mtu, *flags, **more):
        return {
            "ifindex": 1,
            "ifname": name,
            "flags": flags,
            "mtu": mtu,
            "link_type": "ether",
        } | more

    links = [
        link("lo", 65536, "UP", link_type="loopback"),
        link("docker0", 1500, "UP"),
        link("eth1", 1500),
        link("eth0", 9216, "UP"),
    ]
    output = json.dumps(links, indent=indent, sort_keys=bool(indent))
    text = f"me@gpu01:~$ ip -j link\n{output}\nme@gpu01:~$ "

    compiled = lint({**CABLED, "links.json": text})

    (finding,) = compiled.findings
    assert [(i.name, i.mtu) for i in compiled.site.hosts["gpu01"].interfaces] == [("eth0", 9216)]
    assert finding.rule == "mtu-link-mismatch"
    assert text.split("\n")[finding.position.line - 1][finding.position.column - 1 :][:4] == "9216"


def test_netplan_files_merge_in_the_order_of_their_names(lint):
    first = """
        network:
          ethernets:
            a: {match: {macaddress: "02:00:00:00:00:01"}, set-name: eth0}
            eth1: {}
          bonds:
            bond0: {interfaces: [a, eth1], mtu: 1500, parameters: {mode: active-backup}}
          vlans:
            storage:
              {id: 7, link: bond0, gateway4: 10.0.0.1, addresses: [{10.0.0.5/24: {label: x}}]}
    """
    later = "network: {bonds: {bond0: {mtu: 9000}}}"

    compiled = lint({"90-later.yaml": later, "10-first.yaml": first})

    own = {each.name: each for each in compiled.site.hosts["site"].interfaces}
    assert (own["eth0"].bond, own["bond0"].mtu, own["bond0"].is_lacp) == ("bond0", 9000, False)
    vlan = own["storage"]
    assert (vlan.vlan, vlan.parent, str(vlan.address)) == (7, "bond0", "10.0.0.5/24")
    assert vlan.has_default_route
    assert found(compiled) == []


FINDS_ITS_NICS = """#!/bin/bash
TOS={}  # <-
for dev in /sys/class/infiniband/*; do
    nic=$(ls $dev/device/net)
    mlnx_qos -i $nic --trust dscp --pfc {}
    echo $TOS > $dev/tc/1/traffic_class
done
"""


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({"roce": FINDS_ITS_NICS.format(26, PFC3)}, "pfc-traffic-unprotected"),
        ({"a.sh": f"{QOS}cma_roce_tos -d mlx5_2 -t 162  # <-"}, "pfc-traffic-unprotected"),
        ({"a.sh": f"{QOS}ethtool -A eth0 rx on tx off  # <-"}, "pfc-with-link-pause"),
        (
            {"a.sh": f"{QOS}echo 26 >/sys/class/net/eth0/ecn/roce_np/cnp_dscp # <-"},
            "ecn-cnp-paused",
        ),
        (
            {"a.sh": f"{QOS}echo 0 >/sys/class/net/eth0/ecn/roce_rp/enable/3  # <-"},
            "ecn-nic-ignores-marks",
        ),
        ({"a.sh": f"{QOS}ifconfig eth0 mtu 4096  # <-"}, "mtu-rdma-small"),
        ({"a.sh": "cma_roce_mode -d mlx5_0 -m 1  # <-"}, "host-roce-not-routable"),
        ({"a.sh": "mlnx_qos -i a --trust dscp --dscp2prio set,26,3  # <-"}, "host-invalid-setting"),
        ({"a.sh": "mlnx_qos -i eth0 \N{EN DASH}trust dscp  # <-"}, "host-invalid-setting"),
        ({"a.sh": "mlnx_qos -i eth0 --cable_len 1000  # <-"}, "host-invalid-setting"),
        ({"nccl.conf": "export NCCL_IB_TC=106  # <-"}, "host-invalid-setting"),
        ({"nccl.conf": "NCCL_IB_TC=106\nNCCL_IB_TC=96  # <-"}, "host-invalid-setting"),
        ({"job.env": "export NCCL_IB_TC='26'  # <-"}, "qos-dscp-as-tos"),
        (
            {"n.yaml": f"{NETPLAN}    eth1: {{addresses: [10.0.0.256/24]}} # <-"},
            "host-invalid-setting",
        ),
        (
            {"a.sh": f"{QOS}mlnx_qos -i eth0 --dcbx fw  # <-"},
            "qos-dcbx-overwrites",
        ),
        (
            {"q": f"Device type: BlueField3\n{COLUMNS} NUM_OF_PLANES_P1  4"},
            "host-planes",
        ),
        (
            {"q": f"Device type: ConnectX6DX\n{COLUMNS} ROCE_ADAPTIVE_ROUTING_EN 1"},
            "ar-nic-partial",
        ),
        ({**CABLED, "gpu01/nccl.conf": "NCCL_IB_TC=162  # <-"}, "pfc-traffic-unprotected"),
        ({**CABLED, "gpu01/a.sh": f"mlnx_qos -i $1 --pfc {PFC4}  # <-"}, "pfc-priority-mismatch"),
        ({**CABLED, "gpu01/eth0.txt": "\n\n" + qos_output("pcp")}, "pfc-trust-mismatch"),
        (
            {
                "gpu01.yaml": "network: {ethernets: {eth0: {addresses: [10.0.0.1/24]}}}",
                "gpu02.yaml": "network: {ethernets: {eth0: {addresses: [10.0.0.1/24]}}}  # <-",
            },
            "ip-duplicate",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_few_files_are_enough_to_find_a_mistake(lint, files, rule):
    (finding,) = lint(files).findings

    assert finding.rule == rule
    assert MARK in finding.position.text or MARK not in "".join(files.values())


@pytest.mark.parametrize(
    "files",
    [
        {"roce": FINDS_ITS_NICS.format(130, PFC4)},
        {**CABLED, "gpu01/a.sh": "mlnx_qos -i eth0 --trust dscp"},
        {**CABLED, "gpu01/a.sh": f"mlnx_qos -i eth0 --pfc {PFC3}"},
        {**CABLED, "gpu01/a.sh": "cma_roce_tos -d mlx5_0 -t 106"},
        {**CABLED, "gpu01/nccl.conf": "NCCL_DEBUG=WARN"},
        {"out": qos_output("pcp")},
        {"nccl.conf": "NCCL_IB_GID_INDEX=0\nNCCL_COLLNET_ENABLE=1\nNCCL_IB_HCA=mlx5"},
        {"a.sh": f"mlnx_qos -i eth0 --pfc {PFC4}\n{QOS}cma_roce_tos -t 106"},
        {"a.sh": f"{QOS}mlnx_qos -i eth0 --dscp2prio set,40,3\ncma_roce_tos -t 162"},
        {"a.sh": f"{QOS}echo usage: mlnx_qos -i IF --pfc 1\n# mlnx_qos --pfc 2"},
        {
            "a.sh": "ip rule add from $A table 5",
            "n.yaml": NETPLAN
            + "    a: {addresses: [10.0.0.1/8]}\n    b: {addresses: [10.0.0.2/8]}",
        },
        {
            "n.yaml": """
                network:
                  ethernets:
                    eth0: {addresses: [10.1.0.2/24]}
                    mgmt: {addresses: [10.9.0.2/24], routes: [{to: 10.0.0.0/8, via: 10.9.0.1}]}
            """
        },
        {
            "gpu01/etc/systemd/system/a.service": f"[Service]\nExecStart=/opt/a.sh\n{INSTALL}",
            "gpu01/opt/a.sh": "#!/bin/sh\nip link set eth0 mtu 9000\n/opt/b.sh",
            "gpu01/opt/b.sh": QOS,
        },
    ],
)
def test_what_the_files_do_not_show_raises_no_alarm(lint, files):
    compiled = lint(files)

    assert compiled.site.hosts
    assert compiled.findings == []


@pytest.mark.parametrize(
    "line",
    [
        'mlnx_qos -i eth1 --pfc "$(cat mask)"',
        "mlnx_qos -i eth1 $OPTIONS",
        f'ssh gpu02 "mlnx_qos -i eth1 --pfc {PFC3}"',
        f"unused() {{ mlnx_qos -i eth1 --pfc {PFC3}; }}",
        "ls /dev/mst | xargs -I@ mlxconfig -d @ set LINK_TYPE_P1=2",
        f"if probe; then mlnx_qos -i eth1 -f {PFC3}; else mlnx_qos -i eth1 -f {PFC4}; fi",
    ],
)
def test_a_line_that_is_not_followed_is_listed_and_the_rest_is_checked(lint, line):
    compiled = lint({"a.sh": f"{QOS}{line}\nethtool -A eth0 rx on"})

    assert found(compiled) == [("host-line-not-followed", 2), ("pfc-with-link-pause", 3)]
    assert any(skipped.what.endswith("a.sh:2") for skipped in compiled.skipped)
    assert all(Setting.PFC in n.roce.unknown for n in nics(compiled).values() if n.netdev != "eth0")


@pytest.mark.parametrize(
    ("body", "netdevs", "is_whole"),
    [
        ('probe || each "$@"; probe && each "$@"', ["eth0"], True),
        ('shift; [ -z "$1" ] || each "$@"', ["eth0", "eth1"], True),
        ('each "$@" more', ["eth0"], False),
    ],
)
def test_a_function_that_calls_itself_is_followed_until_it_repeats(lint, body, netdevs, is_whole):
    script = f"each() {{ mlnx_qos -i $1 --pfc {PFC3}; {body}; }}\neach eth0 eth1"
    compiled = lint({"a.sh": script})

    assert list(nics(compiled)) == netdevs
    assert any("the rest of" in skipped.what for skipped in compiled.skipped) != is_whole


def test_a_call_is_no_repeat_once_a_function_has_been_defined_anew(lint):
    last = f"step() {{ mlnx_qos -i $1 --pfc {PFC3}; }}"
    script = f"step() {{ step() {{ {last}; go $1; }}; go $1; }}\ngo() {{ step $1; }}\ngo eth0"

    assert list(nics(lint({"a.sh": script}))) == ["eth0"]


def test_a_long_line_is_masked_once_however_many_values_it_has(lint):
    masking._after_secret.cache_clear()
    addresses = ", ".join(f"10.0.{number}.1/24" for number in range(200))

    lint({"net.yaml": f"network:\n  ethernets:\n    eth0: {{addresses: [{addresses}]}}\n"})

    assert 0 < masking._after_secret.cache_info().misses <= 3  # The lines of the file.


@pytest.mark.parametrize(("count", "hosts"), [(3, ["gpu1", "gpu2"]), (4, ["gpu2"])])
def test_a_host_with_too_many_nics_is_refused_and_the_others_are_checked(
    lint, monkeypatch, count, hosts
):
    monkeypatch.setattr(assemble, "MOST_PORTS", 3)
    many = "".join(QOS.replace("eth0", f"eth{number}") for number in range(count))

    compiled = lint({"gpu1/a.sh": many, "gpu2/a.sh": QOS})

    assert (list(compiled.site.hosts), compiled.has_errors) == (hosts, count > 3)
    assert ("gpu1" in [skipped.what for skipped in compiled.skipped]) == (count > 3)


def test_a_paste_with_colours_and_hard_spaces_is_read(lint):
    paste = qos_output().replace(" ", "\xa0").replace("enabled", "\x1b[01;31m\x1b[Kenabled\x1b[m")

    assert nics(lint({"eth0.txt": paste}))["eth0"].roce.pfc == {3}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("cma_roce_tos -t 26\n", "cma_roce_tos -t 106\n"),
        ("D=26\ncma_roce_tos -t $D\n", "D=26\ncma_roce_tos -t $D\n"),
    ],
)
def test_a_dscp_for_a_tos_is_fixed_only_where_it_can_be_nothing_else(tmp_path, before, after):
    (script := tmp_path / "roce.sh").write_text(QOS + before)

    run("lint", "--fix", script)

    assert script.read_text() == QOS + after


def test_a_script_is_never_run(lint, tmp_path):
    lint({"a.sh": f"{QOS}touch {tmp_path}/a; echo $(touch {tmp_path}/b) > {tmp_path}/c"})

    assert [path.name for path in tmp_path.iterdir()] == ["site"]


@pytest.mark.parametrize(
    "text",
    [
        "#!/bin/sh\nAPI_TOKEN=hunter2 mlnx_qos -i eth0 --pfc 1",
        "#!/bin/sh\nsshpass -p hunter2 ssh gpu02 mlnx_qos -i eth0 --trust dscp",
        "#!/bin/sh\necho hunter2 | sudo -S mlnx_qos -i eth0 --pfc 1",
        "#!/bin/sh\nmlnx_qos -i eth0 --pfc 1 || curl -u me:hunter2 $URL",
        "network: {wifis: {w: {access-points: {a: {password: hunter2}}}}, vlans: {v: {id: x}}}",
        "network:\n  wifis:\n    w:\n      password: 'hunter2\n",
        "network:\n  wifis:\n    w:\n      password:\n        @hunter2\n",
        "network:\n  wifis:\n    w:\n      psk: hunter2\n      psk: hunter2\n",
    ],
)
def test_secrets_are_masked_in_quoted_lines(tmp_path, text):
    (tmp_path / "file").write_text(text)

    output = run("lint", tmp_path).output

    assert "host-" in output
    assert "hunter2" not in output
