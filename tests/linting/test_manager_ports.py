"""What a manager needs of its host, and what the hosts need of their managers."""

import pytest

from tests.support.opensm_files import lint, places

OPEN = "Default=0x7fff, ipoib : ALL=full ;\n"
SECOND = "subnet_prefix 0xfe80000000000001\n"


def ibstat(*ports):
    return "".join(
        f"CA '{name}'\n\tPort 1:\n\t\tState: {state}\n\t\tPort GUID: {guid:#018x}\n"
        f"\t\tLink layer: {layer}\n"
        for name, guid, state, layer in ports
    )


def dump(base, device="mlx5_0"):
    return "".join(
        f"CA {n} 1 {base + n:#x} 4x HDR - SW 9 {n} {base:#x} ( 'gpu{n} {device}' - 'leaf{base}' )\n"
        for n in (1, 2)
    )


def rules(files):
    return [finding.rule for finding in lint(files).findings]


ETHERNET, DARK = ("mlx5_10", 0xE, "Active", "Ethernet"), ("mlx5_0", 0xD, "Down", "Ethernet")
FIRST, OTHER = (
    ("mlx5_2", 0x101, "Initializing", "InfiniBand"),
    ("mlx5_3", 0x201, "Active", "InfiniBand"),
)


@pytest.mark.parametrize(
    ("options", "ports", "beside", "said"),
    [
        ("lmc 0", [FIRST, ETHERNET], {}, "takes mlx5_10 port 1 of sm1, which is Ethernet"),
        ("guid 0x0000000000000000", [ETHERNET, FIRST], {}, "which is Ethernet"),
        ("guid 0xe", [ETHERNET, FIRST], {}, "This is mlx5_10 port 1 of sm1"),
        ("guid 0x100", [FIRST], {}, "No port of sm1 has this GUID"),
        ("guid 0xd", [(*DARK[:3], "InfiniBand"), FIRST], {}, "which is down"),
        (
            "lmc 0",
            [FIRST, OTHER],
            {"dump": dump(0x200)},
            "another subnet",
        ),
        ("lmc 0", [DARK, FIRST], {}, None),
        ("lmc 0", [FIRST, OTHER], {}, None),
        ("guid 0x101", [ETHERNET, FIRST], {}, None),
        ("lmc 0", [ETHERNET, FIRST], {"etc/default/opensm": "PORTS=ALL\n"}, None),
        ("lmc 0", [ETHERNET, FIRST], {"etc/sysconfig/opensm": 'GUIDS="0x101"\n'}, None),
        ("lmc 0", [ETHERNET, FIRST], {"sm.service": "[Service]\nExecStart=opensm -g %i\n"}, None),
    ],
)
def test_which_port_a_manager_binds_to(options, ports, beside, said):
    files = {"etc/opensm/opensm.conf": options, "ibstat.txt": ibstat(*ports), **beside}

    findings = lint({f"sm1/{name}": text for name, text in files.items()}).findings

    assert [finding.rule for finding in findings] == ["ib-manager-port"] * bool(said)
    assert all(said in f.message and "write `guid 0x0000000000000" in f.hint for f in findings)


@pytest.mark.parametrize(
    ("files", "is_fault"),
    [
        ({"sm1/opensm.conf": "guid 0x11\nsm_priority 9", "sm2/opensm.conf": "guid 0x11"}, True),
        ({"opensm-ib0.conf": "guid 0x11", "opensm-ib1.conf": f"{SECOND}guid 0x11"}, True),
        ({"opensm.conf.1": "lmc 0", "opensm.conf.2": SECOND}, True),
        ({"opensm.conf": "guid 0x11\nlmc 0", "opensm.conf.1": "guid 0x11\nlmc 0"}, False),
        ({"old/opensm.conf": "guid 0x11", "new/opensm.conf": "guid 0x11"}, False),
    ],
)
def test_two_managers_cannot_have_one_port(files, is_fault):
    files = {name: f"{text}\nlmc 0\nsweep_interval 10" for name, text in files.items()}

    assert rules(files) == ["ib-manager-port"] * is_fault


@pytest.mark.parametrize(
    ("second", "cabling", "is_fault"),
    [
        ("", dump(0x200, "mlx5_1"), True),
        (SECOND, dump(0x200, "mlx5_1"), False),
        ("", dump(0x200, "mlx5_1").replace("gpu", "cpu"), False),
        ("", dump(0x200), False),  # Another site, whose hosts have the same names.
    ],
)
def test_subnets_of_the_same_hosts_need_two_prefixes(second, cabling, is_fault):
    files = {"a/opensm.conf": "guid 0x101", "a/dump": dump(0x100)}
    files |= {"b/opensm.conf": f"guid 0x201\n{second}", "b/dump": cabling}

    assert places(lint(files)) == [("ib-prefix-shared", "b/opensm.conf", 1)] * is_fault


def test_the_managers_in_one_hosts_folder_need_two_prefixes():
    files = {f"sm/etc/rdma/opensm.conf.{n}": f"guid 0x1{n}\nlmc 0" for n in (1, 2, 3)}

    hints = [finding.hint for finding in lint(files).findings]

    assert [hint.split("`")[1][-2:] for hint in hints] == ["01", "02"]


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ("lmc 0", "run NVIDIA's manager"),
        ("routing_engine ar_updn", "set `virt_enabled 2`"),
        ("virt_enabled 0", "set `virt_enabled 2`"),
        ("virt_enabled 1", "write 2"),
        ("virt_enabled 2", None),
    ],
)
def test_virtual_functions_need_their_manager(options, hint):
    script = "#!/bin/sh\necho 4 > /sys/class/net/ib0/device/sriov_numvfs\n"

    findings = lint({"opensm.conf": options, "gpu1/vf.sh": script, "gpu2/vf.sh": script}).findings

    assert [(f.rule, f.hint.startswith(hint)) for f in findings] == [
        ("ib-feature-off", True)
    ] * bool(hint)


@pytest.mark.parametrize(
    ("rule", "lines", "is_fault"),
    [
        (OPEN, "default : 0\nipoib : 4", True),
        (OPEN, "default : 2", True),
        (OPEN, "default : 0\nany, pkey 0x7fff : 2", True),
        (OPEN.replace("ipoib", "ipoib, sl=4"), "default : 0\nipoib : 4", False),
        (OPEN, "default : 0\nrds : 4", False),
        (OPEN.replace(", ipoib", ""), "default : 2", False),
    ],
)
def test_a_policy_overrules_the_sl_0_that_an_ipoib_group_keeps(rule, lines, is_fault):
    files = {"partitions.conf": rule, "qos-policy.conf": f"qos-ulps\n{lines}\nend-qos-ulps\n"}

    assert rules({**files, "opensm.conf": "qos TRUE"}) == ["ib-policy-overrules"] * is_fault
