"""A fault in a subnet's files is an error where the files prove it, and else names its guess."""

import pytest

from fabricgen.findings import Severity
from fabricgen.opensm.options import option_kinds
from tests.support.opensm_files import lint

OPEN = "Default=0x7fff, ipoib : ALL=full ;\n"
RED = "red=0x10, indx0 : 0x21=full, 0x31=full ;\n"
BLUE = "blue=0x20, indx0 : 0x41=full, 0x51=full ;\n"
MISREAD = RED.replace("0x31=full", "0x31=FULL")
DUMP = """\
CA 2 1 0x11 4x EDR - SW 1 1 0x50 ( 'sm1 mlx5_0' - 'leaf1' )
CA 3 1 0x12 4x EDR - SW 6 1 0x60 ( 'sm2 mlx5_0' - 'leaf2' )
CA 4 1 0x21 4x EDR - SW 1 2 0x50 ( 'gpu1 mlx5_0' - 'leaf1' )
CA 5 1 0x31 4x EDR - SW 6 2 0x60 ( 'gpu2 mlx5_0' - 'leaf2' )
SW 1 9 0x50 4x EDR - SW 6 9 0x60 ( 'leaf1' - 'leaf2' )
"""
PAIR = {
    "sm1/opensm.conf": "guid 0x11\nsm_priority 9\nsa_key 7\n",
    "sm2/opensm.conf": "guid 0x12\nsa_key 8\n",
}
IPOIB = "network:\n  ethernets:\n    ib0: {mtu: 4092, dhcp4: true, infiniband-mode: datagram}\n"
DROPS_SL_1 = "qos TRUE\nqos_sl2vl 0,15" + ",0" * 14
ON_SL_1 = OPEN.replace("ipoib", "ipoib, sl=1")
TOO_FAST = OPEN.replace("ipoib", "ipoib, rate=17")
NO_DEFAULT = "qos-ulps\nrds : 0\nend-qos-ulps\n"
LIMIT = (
    "qos-levels\nqos-level\nname: DEFAULT\nsl: 0\nrate-limit: {}\nend-qos-level\nend-qos-levels\n"
)
UPSTREAM = (
    "".join(f"{k} (null)\n" for k, kind in option_kinds().items() if kind == "text")
    + "".join(f"{k} FALSE\n" for k, kind in option_kinds().items() if kind == "boolean")
    + "".join(f"{k} 0\n" for k, kind in option_kinds().items() if kind == "32 bits")
)
UPSTREAM = UPSTREAM.replace("part_enforce (null)", "part_enforce both")

# The rule, files that prove its fault, what to change so that they do not, and the guess.
CASES = [
    ("ib-managers-differ", {**PAIR, "dump": DUMP}, {"dump": ""}, "sm1 and sm2 manage one subnet"),
    (
        "mtu-ipoib-partition",
        {"partitions.conf": OPEN, "gpu1.yaml": IPOIB, "dump": DUMP, "opensm.conf": "guid 0x11"},
        {"dump": ""},
        "the hosts are on the subnet",
    ),
    (
        "mtu-ipoib-partition",
        {"partitions.conf": OPEN, "gpu1.yaml": IPOIB, "dump": DUMP, "opensm.conf": "guid 0x11"},
        {"gpu1.yaml": IPOIB.replace(", infiniband-mode: datagram", "")},
        "datagram mode",
    ),
    (
        "ib-ipoib-too-fast",
        {"partitions.conf": TOO_FAST, "dump": DUMP, "opensm.conf": "guid 0x11"},
        {"opensm.conf": "lmc 0"},
        "dump shows the subnet",
    ),
    (
        "ib-sl-dropped",
        {"opensm.conf": DROPS_SL_1, "partitions.conf": ON_SL_1},
        {"partitions.conf": "", "tenants.txt": ON_SL_1},
        "reads tenants.txt",
    ),
    (
        "ib-engine-unknown",
        {"opensm.conf": UPSTREAM + "routing_engine UPDN\n"},
        {"opensm.conf": UPSTREAM + "routing_engine ar_updn\n"},
        "not NVIDIA's",
    ),
    (
        "ib-partitions-rejected",
        {"opensm.conf": UPSTREAM, "partitions.conf": OPEN.replace("ALL", "all")},
        {"partitions.conf": OPEN.replace("ALL", "ALL_VCAS")},
        "not NVIDIA's",
    ),
    (
        "ib-membership-misread",
        {"partitions.conf": MISREAD},
        {"opensm.conf": "routing_engine ar_updn"},
        "NVIDIA's manager reads it as OpenSM does",
    ),
    (
        "ib-partitions-rejected",
        {"partitions.conf": OPEN + ";"},
        {"partitions.conf": "# Nothing yet.\n"},
        "meant to have some",
    ),
    (
        "ib-policy-rejected",
        {"qos-policy.conf": NO_DEFAULT, "opensm.conf": "qos TRUE"},
        {"opensm.conf": "qos FALSE", "qos-policy.conf": "qos-levels\nend-qos-levels\n"},
        "`--qos`",
    ),
    ("ib-policy-rejected", {"qos": LIMIT.format(99)}, {"qos": LIMIT.format(23)}, "3.3.23"),
    (
        "ib-default-partition-open",
        {"partitions.conf": OPEN + RED + BLUE},
        {"partitions.conf": OPEN + RED + RED.replace("red=0x10, indx0", "mpi=0x20")},
        "meant to keep hosts apart",
    ),
    (
        "ib-duplicate-pkey",
        {"partitions.conf": RED + BLUE.replace("0x20", "0x10")},
        {"partitions.conf": RED + "clients=0x10 : 0x41, 0x51 ;"},
        "meant to be two",
    ),
]


def only(files):
    (finding,) = lint({name: text for name, text in files.items() if text}).findings
    return finding


@pytest.mark.parametrize(("rule", "proof", "change", "guess"), CASES, ids=[c[3] for c in CASES])
def test_an_error_becomes_a_warning_that_names_its_guess(rule, proof, change, guess):
    proven, guessed = only(proof), only({**proof, **change})

    assert (proven.rule, proven.severity) == (rule, Severity.ERROR)
    assert (guessed.rule, guessed.severity) == (rule, Severity.WARNING)
    assert guess in guessed.message.partition("This assumes that")[2]


def test_a_fault_within_one_file_stays_an_error_whatever_is_guessed_around_it():
    files = {**PAIR, "sm2/opensm.conf": "sa_key 7\n", "tenants.txt": MISREAD}

    assert only(files).severity is Severity.ERROR


def test_managers_whose_rules_come_to_the_same_do_not_differ():
    rules = "Default=0x7fff : ALL=limited, {}=full ;\n" + RED
    files = {f"sm{n}/partitions.conf": rules.format(f"0x1{n}") for n in (1, 2)}

    assert lint({**files, **PAIR, "sm2/opensm.conf": "guid 0x12\nsa_key 7\n"}).findings == []


def test_an_interface_on_another_subnet_is_not_held_to_this_ones_mtu():
    files = {
        "a/opensm.conf": "guid 0x11\n",
        "a/partitions.conf": OPEN,
        "a/dump": DUMP,
        "b/opensm.conf": "guid 0x711\nsubnet_prefix 0xfe80000000000001\n",
        "b/partitions.conf": OPEN.replace("ipoib", "ipoib, mtu=5"),
        "b/dump": DUMP.replace("0x", "0x7").replace("mlx5_0", "mlx5_1"),
        "gpu1/netplan.yaml": IPOIB,
    }

    def found(device):
        listing = {"gpu1/devices.txt": f"{device} port 1 ==> ib0 (Up)\n"}
        return [finding.rule for finding in lint(files | listing).findings]

    assert (found("mlx5_0"), found("mlx5_1")) == (["mtu-ipoib-partition"], [])


def test_the_hint_leads_with_the_partition_where_all_hosts_ask_for_more():
    files = {"partitions.conf": OPEN, "gpu1.yaml": IPOIB}

    first, _ = lint({**files, "gpu2.yaml": IPOIB}).findings

    assert first.hint.startswith("give the partition `mtu=5`")
    assert only(files).hint.startswith("use 2044, or give the partition `mtu=5`")
