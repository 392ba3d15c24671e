"""What a switch's ACLs do with a packet."""

import pytest

from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import Datagram
from tests.support.handwritten import network_of

ROCE = Datagram(Prefix.parse("10.1.0.0/24"), Prefix.parse("10.2.0.0/24"), "udp", 4791)
BOND = "interface bond1 bond member swp1-2\n"
DENY = "10 action deny"
UDP_PORT = "10 match ip udp dest-port"


def acl(*rules, name="A", kind="ipv4", on="interface swp1 acl {} inbound"):
    lines = [f"acl {name} type {kind}", *(f"acl {name} rule {rule}" for rule in rules)]
    return "\n".join([*lines, on.format(name), ""])


def view(text):
    return network_of("", one=text).views["one"].acls


def passes(text, packet=ROCE, interface="swp1", direction="inbound", is_own=False):
    return view(text).ruling(interface, direction, packet, is_own).passes


@pytest.mark.parametrize(
    ("protocol", "matches", "new", "established"),
    [
        ("tcp", ["tcp flags ack", "tcp mask ack"], True, False),
        ("tcp", ["tcp flags syn", "tcp mask syn", "tcp mask ack"], False, True),
        ("tcp", ["tcp flags syn", "tcp mask all"], False, True),
        ("tcp", ["tcp flags syn", "tcp mask syn"], False, None),
        ("tcp", ["tcp flags none", "tcp mask all"], True, True),
        ("tcp", ["tcp flags syn"], None, None),
        ("icmp", ["icmp-type echo-request"], False, True),
        ("icmp", ["icmp-type 0"], True, False),
        ("icmp", ["icmp-type port-unreachable"], True, True),
    ],
)
def test_flags_and_types_follow_from_the_stage(protocol, matches, new, established):
    text = acl(DENY, *(f"10 match ip {each}" for each in matches))
    packets = (ROCE._replace(protocol=protocol, stage=s) for s in ("new", "established", None))

    assert [passes(text, each) for each in packets] == [new, established, None]


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        ("ip protocol udp", False),
        ("ip protocol 17", False),
        ("ip protocol 0", False),
        ("ip protocol tcp", True),
        ("ip udp dest-port 4791", False),
        ("ip udp dest-port 4000:5000", False),
        ("ip udp dest-port 4000:4790", True),
        ("ip udp dest-port ANY", False),
        ("ip udp dest-port bfd", True),
        ("ip udp dest-port nonesuch", None),
        ("ip tcp dest-port 4791", True),
        ("ip udp source-port 5", None),
        ("ip source-ip 10.0.0.0/8", False),
        ("ip source-ip 0.0.0.0/0", False),
        ("ip source-ip ANY", False),
        ("ip source-ip 10.1.0.7", None),
        ("ip source-ip 10.2.0.0/24", True),
        ("ip dest-ip 10.2.0.0/24", False),
        ("ip dest-ip 10.2.0.0/25", None),
        ("ip dscp af31", None),
        ("ip ttl 1", None),
        ("ip tcp flags syn", True),
        ("ip icmp-type echo-request", True),
        ("ip fragment", True),
        ("ip connection-state new", None),
        ("vlan 7", None),
        ("ip dest-port 22", None),  # The switch refuses this spelling, which must not widen it.
    ],
)
def test_a_deny_with_one_match(match, expected):
    assert passes(acl(f"10 match {match}", DENY)) is expected


def test_a_named_dscp_is_its_number():
    text = acl("10 match ip dscp af31", DENY)
    assert [passes(text, ROCE._replace(dscp=dscp)) for dscp in (26, 24)] == [False, True]


def test_rules_run_in_the_order_of_their_numbers():
    ruling = view(acl("100 action permit", "20 action deny")).ruling("swp1", "inbound", ROCE)
    assert ruling == (False, ("acl", "A", "rule", "20", "action"))


def test_a_doubt_counts_only_if_it_changes_the_outcome():
    assert passes(acl("5 match ip ttl 1", "5 action deny", DENY)) is False
    assert passes(acl("5 match ip ttl 1", "5 action permit")) is True
    acls = view(acl("5 match ip ttl 1", "5 action permit", DENY))
    assert acls.ruling("swp1", "inbound", ROCE) == (None, ("acl", "A", "rule", "5", "action"))


@pytest.mark.parametrize(
    ("first", "alone", "before_deny"),
    [
        ("action permit", True, True),
        ("action police rate 400", True, False),
        ("action set class 3", True, False),
        ("action set dscp 26", True, None),
        ("match ip protocol udp", True, None),
        ("action log", None, None),
        ("action source-nat translate-ip 10.9.9.9", None, None),
    ],
)
def test_actions(first, alone, before_deny):
    assert passes(acl(f"5 {first}")) is alone
    assert passes(acl(f"5 {first}", DENY)) is before_deny


def test_an_acl_is_for_one_version():
    six = Datagram(Prefix.parse("2001:db8::1"), None)
    assert passes(acl(DENY), six) is True
    assert passes(acl(DENY, "10 match ip source-ip ::/0", kind="ipv6"), six) is False
    assert passes(acl(DENY, "10 match ip source-ip ::/8", kind="ipv6"), six) is True
    assert passes(acl(DENY), Datagram(None, None)) is None


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        ("protocol ipv4", False),
        ("protocol ipv6", True),
        ("protocol arp", True),
        ("dest-mac lldp", True),
        ("source-mac 00:00:00:00:00:12", None),
    ],
)
def test_a_mac_acl(match, expected):
    assert passes(acl(f"10 match mac {match}", DENY, kind="mac")) is expected


def test_two_acls_have_no_known_order():
    assert passes(acl(DENY) + acl("10 action permit", name="B")) is None
    assert passes(acl(DENY) + acl(f"{UDP_PORT} 53", "10 action permit", name="B")) is False


def test_who_sees_the_switchs_own_packets():
    assert passes(acl(DENY), is_own=True) is False
    assert passes(acl(DENY), direction="outbound") is True
    for on in (
        "interface swp1 acl {} inbound control-plane",
        "system control-plane acl {} inbound",
    ):
        assert passes(acl(DENY, on=on)) is True
        assert passes(acl(DENY, on=on) + acl("1 action permit", name="B"), is_own=True) is False


def test_a_bond_and_its_members():
    on_bond = BOND + acl(DENY, on="interface bond1 acl {} inbound")
    assert [passes(on_bond, interface=name) for name in ("bond1", "swp2")] == [False, False]
    assert view(on_bond).bound.keys() == {"bond1", "swp1", "swp2"}
    on_member = BOND + acl(DENY)
    names = ("bond1", "swp1", "swp2")
    assert [passes(on_member, interface=name) for name in names] == [None, None, True]
    leaving = BOND + acl(DENY, on="interface bond1 acl {} outbound")
    assert passes(leaving, interface="bond1", direction="outbound") is None


def test_bound_is_equal_where_acls_act_alike():
    text = acl(DENY, on="interface swp1-2 acl {} inbound") + "interface swp3 acl A outbound\n"
    bound = view(
        text + acl("10 action set dscp 1", name="B", on="interface swp4 acl B inbound")
    ).bound
    assert bound.keys() == {"swp1", "swp2", "swp3"}
    assert bound["swp1"] == bound["swp2"] == view(text).bound["swp1"] != bound["swp3"]


def test_the_factorys_firewall():
    text = "system control-plane acl acl-default-whitelist inbound\n"
    assert not view(text).bound
    assert passes(text, ROCE._replace(port=4789), is_own=True) is True
    assert passes(text, is_own=True) is None


def test_markings():
    text = acl("5 action set class 3", f"{UDP_PORT} 4791", "10 action set dscp af31")
    marks = view(text + "acl A rule 20 action set dscp 0").markings("swp1", "inbound", ROCE)
    assert [mark[:3] for mark in marks] == [(None, 3, True), (26, None, True)]
    (_, doubtful) = view(text).markings("swp1", "inbound", ROCE._replace(port=None))
    assert not doubtful.is_certain
