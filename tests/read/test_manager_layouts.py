"""How the managers' files of one site become subnets, however they are named and laid out."""

from pathlib import Path

import pytest

from fabricgen.linting.rules.ib_failover import managers_differ
from fabricgen.read.reader import reader_of
from fabricgen.read.source import Source
from tests.support.opensm_files import lint, places

MASTER, STANDBY = "sm_priority 15\nrouting_engine updn\n", "sm_priority 14\nrouting_engine minhop\n"
SECOND = "subnet_prefix 0xfe80000000000001\n"
OPEN = "Default=0x7fff, ipoib : ALL=full ;\n"
BROKEN = "Default=0x7fff, ipoib : all=full ;\n"
UFM = "opt/ufm/files/conf/opensm"


def subnets(files):
    """The files of options of each subnet, the master's first."""
    every = (subnet.files.managers for subnet in lint(files).site.subnets.values())
    groups = (managers for managers in every if managers[0].options)
    return sorted([m.options.raw.file.removeprefix("/site/") for m in each] for each in groups)


@pytest.mark.parametrize(
    ("master", "standby"),
    [
        ("opensm.conf", "opensm-standby.conf"),
        ("opensm-master.conf", "opensm-backup.conf"),
        ("opensm.conf.primary", "opensm.conf.secondary"),
        ("sm01.conf", "sm02.conf"),
        ("opensm-castor.conf", "opensm-pollux.conf"),
        ("primary/opensm.conf", "standby/opensm.conf"),
        ("sm-a/etc/rdma/opensm.conf", "sm-b/etc/rdma/opensm.conf"),
        ("sm1/ib0/opensm.conf", "sm2/ib0/opensm.conf"),
        ("cluster-head01/opensm.conf", "cluster-head02/opensm.conf"),
        (f"ufm1/{UFM}/opensm.conf", f"ufm2/{UFM}/opensm.conf"),
    ],
)
def test_a_standby_is_held_against_its_master(master, standby):
    files = {master: MASTER, standby: STANDBY}

    assert subnets(files) == [[master, standby]]
    assert places(lint(files)) == [("ib-standby-options", standby, 2)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("opensm-ib0.conf", "opensm-ib1.conf"),
        ("opensm.mlx5_0.conf", "opensm.mlx5_1.conf"),
        ("opensm.conf.1", "opensm.conf.2"),
        ("opensm.conf", "opensm.conf.1"),
        ("opensm-fabric-a.conf", "opensm-fabric-b.conf"),
        ("ib0/opensm.conf", "ib1/opensm.conf"),
        ("hall1/sm1/opensm.conf", "hall2/sm2/opensm.conf"),
        ("v1/opensm.conf", "v2/opensm.conf"),
        ("opensm.conf", "opensm.conf.bak"),
    ],
)
def test_other_subnets_and_versions_are_not_held_against_each_other(first, second):
    files = {first: MASTER, second: STANDBY + "sm_key 7\n", "partitions.conf": OPEN}

    assert subnets(files) == [[first], [second]]
    assert lint(files).findings == []


def test_two_hosts_with_two_subnets_each_are_paired_by_port():
    files = {
        f"{host}/etc/opensm/opensm-{port}.conf": f"sm_priority {priority}\n{own}"
        for host, priority in (("sm01", 15), ("sm02", 14))
        for port, own in (("ib0", "lmc 0\n"), ("ib1", f"lmc 1\n{SECOND}"))
    }
    names = list(files)

    assert subnets(files) == [names[::2], names[1::2]]
    assert lint(files).findings == []
    (finding,) = lint({**files, names[3]: f"sm_priority 14\n{SECOND}"}).findings
    assert finding.message.startswith("sm02/etc/opensm/opensm-ib1.conf differs from")


def test_a_file_that_one_manager_names_is_not_taken_for_its_neighbors():
    files = {
        f"opensm-{port}.conf": f"partition_config_file /etc/opensm/partitions-{port}.conf\n"
        for port in ("ib0", "ib1")
    }

    compiled = lint({**files, "partitions-ib1.conf": OPEN})

    assert compiled.findings == []
    assert [bool(s.files.managers[0].partitions) for s in compiled.site.subnets.values()] == [
        False,
        True,
    ]


@pytest.mark.parametrize("ending", [".rpmnew", ".dpkg-dist", ".sample", ".example"])
def test_a_sample_beside_the_real_file_is_skipped(ending):
    samples = {f"opensm.conf{ending}": STANDBY, f"partitions.conf{ending}": BROKEN}

    compiled = lint({"opensm.conf": MASTER, **samples})

    assert (compiled.findings, len(compiled.site.subnets)) == ([], 1)
    assert {f"/site/{name}" for name in samples} <= {each.what for each in compiled.skipped}
    assert [rule for rule, *_ in places(lint(samples))] == ["ib-partitions-rejected"]


def test_a_packages_documentation_is_a_sample():
    files = {
        "sm1/etc/opensm/opensm.conf": MASTER,
        "sm1/usr/share/doc/opensm/partitions.conf": BROKEN,
    }

    assert lint(files).findings == []


def test_a_sample_that_the_options_name_is_read():
    files = {"opensm.conf": "partition_config_file /etc/p.example\n", "p.example": BROKEN}

    assert places(lint(files)) == [("ib-partitions-rejected", "p.example", 1)]


def test_spare_files_do_not_keep_hosts_from_the_subnet():
    files = {
        f"{UFM}/opensm.conf": MASTER,
        f"{UFM}/partitions.conf": OPEN,
        f"{UFM}/partitions.conf.old": OPEN,
        "opt/ufm/files/conf/partitions.conf.user_ext": "a=0x10 : ALL=full ;\n",
        "gpu1.yaml": "network:\n  ethernets:\n    ib0: {mtu: 4092, dhcp4: true}\n",
    }

    assert places(lint(files)) == [("mtu-ipoib-partition", "gpu1.yaml", 3)]


def test_the_partitions_are_found_in_the_folder_that_the_options_name():
    files = {
        "sm1/etc/opensm/opensm.conf": "partition_config_file /etc/rdma/partitions.conf\n",
        "sm1/etc/rdma/partitions.conf": OPEN.replace("ipoib", "ipoib, sl=1"),
    }

    assert [rule for rule, *_ in places(lint(files))] == ["ib-qos-off"]


@pytest.mark.parametrize(
    ("name", "text", "is_on"),
    [
        ("opensm.service", "[Service]\nExecStart=/usr/sbin/opensm -B --qos\n", True),
        ("start.sh", "#!/bin/sh\nopensm -F /etc/opensm/opensm.conf \\\n  -Q\n", True),
        ("start.sh", "sudo -E opensm -B -Q\n", True),
        ("etc/sysconfig/opensm", 'OPTIONS="-Q"\n', True),
        ("start.sh", "#!/bin/sh\nopensm -F /etc/opensm/other.conf -Q\n", False),
        ("start.sh", "#!/bin/sh\n# opensm -Q\npacman -S opensm -Q\n", False),
    ],
)
def test_options_on_the_command_line_count(name, text, is_on):
    files = {"opensm.conf": "qos_vlarb_low 0:64,1:64\n", name: text}

    assert [rule for rule, *_ in places(lint(files))] == ["ib-qos-off"] * (not is_on)


@pytest.mark.parametrize(("folder", "is_read"), [("files", False), ("etc/opensm", True)])
@pytest.mark.parametrize(
    ("name", "text"),
    [("opensm.conf", "guid ${GUID}\nqos TRUE\n"), ("partitions.conf", "a=0x1 : <GUID>=full;\n")],
)
def test_a_blank_makes_a_template_unless_the_file_is_installed(name, text, folder, is_read):
    source = Source.of(Path(folder, name), text.encode())

    assert bool(reader_of(source)) is is_read


def test_a_line_that_starts_opensm_is_quoted_without_its_secrets():
    script = "#!/bin/sh\necho hunter2 | sudo opensm -k 0xdeadbeef -R UPDN\n"

    (finding,) = lint({"opensm.conf": MASTER, "start.sh": script}).findings

    assert finding.rule == "ib-engine-unknown"
    assert finding.position.text == "**** ******* * **** opensm ** ********** -R UPDN"


@pytest.mark.parametrize(
    ("flags", "is_open"),
    [("", False), ("-B -g $GUID", False), ("-B --smkey 0x5eed", True), ("-B $OPTIONS", True)],
)
def test_only_a_command_line_that_was_seen_excuses_differing_keys(flags, is_open):
    files = {"sm1/opensm.conf": MASTER, "sm2/opensm.conf": STANDBY + "sm_key 7\n"}
    files |= {"sm1/start.sh": f"#!/bin/sh\nopensm {flags}\n"} if flags else {}

    compiled = lint(files)
    (fault,) = managers_differ.check(compiled.network)

    assert bool(fault.guess) == is_open
    assert "5eed" not in repr(compiled.findings)
