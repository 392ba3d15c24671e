"""Our reading of OpenSM's files against OpenSM's own. FABRICGEN_SEEDS asks for more mutations."""

import os
import random
import re

import pytest

from fabricgen.opensm.lane_tables import LaneTables
from fabricgen.opensm.membership import PartitionTable
from fabricgen.opensm.options import highest_value, option_kinds, parse_options
from fabricgen.opensm.partition_parser import parse_partitions
from fabricgen.opensm.policy_checks import rejections
from fabricgen.opensm.policy_parser import parse_policy
from fabricgen.opensm.raw_file import RawFile
from tests.support.opensm_verdicts import HOSTS, MANAGER, PORTS, verdict
from tests.support.programs import program, succeed

SEEDS = range(int(os.environ.get("FABRICGEN_SEEDS", "20")))

PARTITIONS = """\
# Two tenants.
Default=0x7fff : ALL=limited, ALL_SWITCHES=full, SELF=full ;
red=0x0010, indx0, ipoib, mtu=4, sl=1 :
    0x21=full,  # first
    mgid=ff12:401b::1,sl=1
    0x31=limited ;
blue = 0x20, defmember=full, indx0 : 0x31, 0x11 ; green : ALL_CAS=both ;
"""
PARTITION_QUIRKS = {
    "sound": PARTITIONS,
    "crlf": PARTITIONS.replace("\n", "\r\n"),
    "crlf behind comments": "a=0x10 : 0x21=full ; # one\r\n",
    "bom before a comment": "\ufeff" + PARTITIONS,
    "bom before a rule": "\ufeffa=0x10 : ALL=full ;\n",
    "no rule": "# nothing\n",
    "lone semicolon": "red=0x10 :\n  0x21=full\n;\n",
    "lone semicolon, by luck": "a=1:\n0x21\n  ;\n",
    "lone semicolon, which reads a comment as a rule": "a=1 : 0x21\n; # b=2 : ALL=full\n",
    "two semicolons": "red=0x10, ipoib : 0x21=full, 0x31=full ;\nb=2 : ALL ;;\n",
    "bare mgid": "Default=0x7fff, ipoib : ALL=full, SELF=full,\nmgid=ff12::1;\n",
    "mgid takes its line": "a=0x10 : mgid=ff12::1,sl=1, 0x21=full\n 0x31=full ;\n",
    "mgid that is not multicast": "a=0x10 : mgid=fe80::1, 0x21=full\n 0x31=full ;\n",
    "header over two lines": "a=0x10,\n ipoib : ALL ;\n",
    "no last semicolon": "a=0x10 : 0x21=full",
    "no semicolon between rules": "a=0x10 : 0x21=full\nb=0x20 : 0x31=full ;\n",
    "swallowed rule": "a=0x10 : 0x21=full\nS=0x20 : 0x11=full, 0x31=full ;\n",
    "prefixes": "a=0x10 : A=f ; b=0x20 : ALL_=, S=l ; c=0x30, d= : 0x21, N ;\n",
    "unknown membership": "a=0x10, defmember=full : 0x21=FULL, 0x31=full 0x11=full ;\n",
    "masked and octal keys": "a=0x8010 : 0x21 ; b=0x10010 : 0x31=full ; 010 : 33 ; c=-2 : 061 ;\n",
    "assigned keys": "a : 0x21 ; b=1 : 0x31 ; c=0x8000 : 0x11 ; a : SELF=full ; Default : A=f ;\n",
    "index 0": "a=1, indx0 : 0x21, 0x31 ; b=2, indx0 : 0x21 ; a=1 : 0x31 ; c=3, indx : 0x11 ;\n",
    "lower-case keyword": "a=0x10 : all ;\n",
    "nvidia keyword": "a=0x10 : ALL_VCAS=full ;\n",
    "guid cut in two": "a=0x10 :" + " " * 4083 + "0x21=full, 0x31=full ;\n",
    "long comment": "a=0x10 : ALL ; #" + "x" * 4100 + "\n",
}
PARTITION_SCRAPS = (
    *(";", ";", ",", ":", "=", " ", "\t", "\n", "\n", "\r", "#", "0", "0x", "=full", "=both"),
    *("ALL", "SELF", "A", ", indx0", ", defmember=full", "0x21", ", 0x50", "mgid=ff12::2", "8"),
)

POLICY = """\
port-groups
    port-group  # the first
        name: Storage hosts
        use: sl: 1, qos-level and more
        port-guid: 0x21, 0x30-0x32
        port-name: "h1 mlx5_0/P1"
        partition: red
        node-type: CA, self
    end-port-group
end-port-groups
qos-setup
    vlarb-tables
        vlarb-scope
            group: a
            vlarb-high: 0:4, 1:8
        end-vlarb-scope
    end-vlarb-tables
    sl2vl-tables
        sl2vl-scope
            across-to: a
            from: *
            to: 1-12
            sl2vl-table: 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        end-sl2vl-scope
    end-sl2vl-tables
end-qos-setup
qos-levels
    qos-level
        name: DEFAULT
        sl: 0
    end-qos-level
    qos-level
        name: fast-1
        sl: 1
        mtu-limit: 4
        rate-limit: 16
    end-qos-level
end-qos-levels
qos-match-rules
    qos-match-rule
        source: storagehosts
        pkey: 0x10
        qos-level-name: FAST-1
    end-qos-match-rule
end-qos-match-rules
qos-ulps
    sdp, port-num 100-6000 : 2
    ipoib, pkey 0x20 : 3
    any, target-port-guid 0x21 : 4
end-qos-ulps
"""
POLICY_QUIRKS = {
    "sound": POLICY,
    "crlf": POLICY.replace("\n", "\r\n"),
    "empty": "",
    "last comment": POLICY + "# end",
    "one line": "qos-ulps DEFAULT:0 end-qos-ulps",
    "empty section": "qos-ulps\nend-qos-ulps\n" + POLICY,
    "keyword in a name": POLICY.replace("Storage hosts", "port-group-a"),
    "keyword in quotes": re.sub("fast-1|FAST-1", '"qos-level-a"', POLICY),
    "name over two lines": POLICY.replace("FAST-1", "FA\nST-1".replace("-1", '"-1"')),
    "no default": POLICY.replace("DEFAULT", "usual"),
    "undefined level": POLICY.replace("FAST-1", "slow"),
    "undefined group": POLICY.replace("storagehosts", "storage"),
    "sl 16 in a level": POLICY.replace("sl: 0", "sl: 16"),
    "sl 16 for a protocol": POLICY.replace(": 2", ": 16"),
    "rate 23": POLICY.replace("rate-limit: 16", "rate-limit: 23"),
    "two sls": POLICY.replace("sl: 0", "sl: 0 sl: 0"),
    "port name without a port": POLICY.replace("/P1", ""),
    "ipoib with one full member": POLICY.replace("pkey 0x20", "pkey 0x10"),
    "ipoib on the default partition": POLICY.replace(", pkey 0x20", ""),
    "unknown pkey in a rule": POLICY.replace("pkey: 0x10", "pkey: 0x99"),
}
POLICY_SCRAPS = (
    *(":", ",", "-", " ", "\n", "\n", "\r", "#", '"', "*", "1", "x", "ca", "use: ", "sl: 2\n"),
    *("name: ", "default: 1\n", "pkey: 7\n", "qos-level", "# note\n", "\t"),
)


def mutated(text, scraps, seed):
    chance = random.Random(seed)
    for _ in range(chance.choice((1, 1, 2, 3))):
        parts = re.findall(chance.choice((r"(?s).", r"\w+|\W", r"\w+|\W", r".*\n?")), text)
        at, scrap = chance.randrange(len(parts)), chance.choice(scraps)
        edits = ("", scrap, scrap + parts[at], chance.choice(parts) + parts[at], parts[at].upper())
        parts[at] = chance.choice(edits)
        text = "".join(parts)
    return text


def cases(quirks, scraps):
    named = {**quirks, **{f"seed {n}": mutated(quirks["sound"], scraps, n) for n in SEEDS}}
    return pytest.mark.parametrize("data", [text.encode() for text in named.values()], ids=named)


@cases(PARTITION_QUIRKS, PARTITION_SCRAPS)
@pytest.mark.slow
def test_partitions_have_the_members_that_opensm_gives_them(data):
    file = parse_partitions(RawFile("partitions.conf", data))
    if file.is_unpredictable:
        assert file.problems
        return

    real = verdict(data, ask=lambda simulation: {port: simulation.pkeys(port) for port in PORTS})

    assert file.is_accepted == real.accepts_partitions
    if not file.is_accepted:
        assert file.problems
        assert real.answer == {port: [0xFFFF] for port in PORTS}
        return
    table = PartitionTable(file.statements, PORTS, MANAGER)
    for port, held in real.answer.items():
        grants = {key: table.partitions[key].members[port] for key in table.keys_by_port[port]}
        assert set(held) == {key | 0x8000 * grant.is_full for key, grant in grants.items()}
        assert held[0] & 0x7FFF == table.first_keys.get(port, 0x7FFF)


@cases(POLICY_QUIRKS, POLICY_SCRAPS)
@pytest.mark.slow
def test_a_policy_is_discarded_when_opensm_discards_it(data):
    partitions = PARTITIONS.encode()
    table = PartitionTable(
        parse_partitions(RawFile("partitions.conf", partitions)).statements, PORTS, MANAGER
    )

    problems = rejections(parse_policy(RawFile("qos-policy.conf", data)), table)

    assert (not problems) == verdict(partitions, data).accepts_policy, problems


def test_options_have_the_values_that_opensm_writes_back(tmp_path):
    text = (
        "qos true\nlmc 2\nlmc 256\nsm_priority 16\nmax_op_vls=2\nsm_sl 010 # eight\r\n"
        "  routing_engine  'updn, ftree' \nroot_guid_file x\nroot_guid_file (null)\n"
        "allow_both_pkeys\tTRUE\r\nsweep_interval 5s\nQOS TRUE\n"
    )
    (tmp_path / "in.conf").write_text(text)
    succeed(program("opensm", "opensm"), "-F", "in.conf", "-c", "out.conf", cwd=tmp_path)

    ours = parse_options("in.conf", text.encode())
    real = parse_options("out.conf", (tmp_path / "out.conf").read_bytes())

    defaults = {"lmc": 0, "sm_priority": 0, "max_op_vls": 5, "sm_sl": 0, "sweep_interval": 10}
    for key, default in defaults.items():
        assert ours.number(key, default).value == real.number(key).value
    for key in ("qos", "allow_both_pkeys"):
        assert ours.is_on(key) == real.is_on(key)
    for key in ("routing_engine", "root_guid_file"):
        assert ours.text(key) == real.text(key)
    assert real.software == "opensm"
    for key, value in ((line.key.text, line.value.text) for line in real.lines):
        assert (option_kinds()[key] == "boolean") == (value in ("TRUE", "FALSE")), key
        assert real.number(key).value <= (highest_value(key) or 2**64), key


@pytest.mark.parametrize(
    "options",
    [
        "max_op_vls 2\n",
        "max_op_vls 3\nqos_sl2vl 0,5,15,18\nqos_vlarb_low 1:257,6:8\nqos_vlarb_high 0:9\n",
        "max_op_vls 4\nqos_sl2vl 1,1\nqos_ca_sl2vl 2;3, 4\nqos_ca_vlarb_low 1:7,2-9\n",
    ],
)
def test_lanes_are_the_ones_that_opensm_programs(options):
    ours = LaneTables(parse_options("opensm.conf", options.encode()), "ca").lanes

    def ask(simulation):
        return simulation.sl_to_vl(HOSTS[0]), simulation.weights(HOSTS[0])

    real = verdict(PARTITIONS.encode(), POLICY.encode(), options, ask).answer

    assert (list(ours.sl_to_vl), [dict(ours.low), dict(ours.high)]) == real
