"""A mistake in MLAG, iBGP, the border, addresses or `switches` is one finding at its line."""

import pytest

from tests.support.border import EBGP, EVPN_MULTIHOMING, border, with_overrides
from tests.support.workspace import marked_lines

MARK = "  # <-"
EXPORT_DMZ = "le 24]", "le 24]\n            export: [10.1.90.0/24]"


def edit(old, new, *others):
    """The line on which `old` ends is the mistake."""
    before, _, after = border(*others, (old, new + "\0")).partition("\0")
    return before + after.replace("\n", MARK + "\n", 1)


def peer(*edits, **changes):
    keys = {"leaf": "border1", "port": "swp2", "speed": "100G", "tenant": "shop"}
    keys |= {"address": "198.51.100.5/31", "neighbor": "198.51.100.4", "remote_asn": 64998}
    pairs = (f"{key}: {value}" for key, value in (keys | changes).items() if value is not None)
    line = f"          - {{{', '.join(pairs)}}}{MARK}\n"
    return border(("        static_routes:", line + "        static_routes:"), *edits)


def route(keys):
    return edit("to: 10.99.0.0/16, via: 10.1.90.5", keys)


def override(text):
    return border(rest=with_overrides(text + MARK))


def switches(line, rest=""):
    return border(rest=f"  {line}{MARK}\n{rest}")


# By a part of the message.
MISTAKES = {
    # MLAG and iBGP
    "this group has 3": edit("leaf[1-2]", "leaf[1-3]"),
    "needs a `peerlink`": edit(EVPN_MULTIHOMING[0][0], "mlag"),
    "only MLAG has a peer link": edit(
        "mlag\n        peerlink: {ports: swp49", "none\n        peerlink: {ports: swp49"
    ),
    "uses EVPN multihoming": edit(
        "SN4600C\n        multihoming: mlag",
        "SN4600C\n        multihoming: mlag",
        EVPN_MULTIHOMING[0],
    ),
    "swp57 is already used": edit("swp49-50", "swp57-58"),
    "cannot run at 400G": edit("swp49-50, speed: 100G", "swp49-50, speed: 400G"),
    "keeps VLANs 4000 to 4064": edit("vlan: 190", "vlan: 4001"),
    "6 switches and 2 MLAG pairs": edit("10.20.0.0/24", "10.20.0.0/29"),
    "is for bonds": edit("lacp_bypass: true", "bond: false\n            lacp_bypass: true"),
    "its MLAG peer leaf2 5.16": override('{match: leaf1, release: "5.15"}'),
    "shared address is 10.20.0.77": override("{match: leaf1, shared_address: 10.20.0.77}"),
    "applies to MLAG leaves": override("{match: spine1, shared_address: 10.20.0.77}"),
    "has the address 10.20.0.2": override("{match: leaf1, loopback: 10.20.0.2}"),
    "border1 has ASN 65000": override("{match: border1, asn: 65000}"),
    "needs an eBGP underlay": edit("ibgp", "ibgp\n    weighted_ecmp: true"),
    "swp57 of the SN3420 cannot": edit("per_spine: 2, speed: 100G", "per_spine: 2, speed: 400G"),
    # The border
    "no leaf of this group": peer(leaf="leaf1"),
    "no tenant is named `shpo`": peer(tenant="shpo"),
    "swp55 is already used": peer(port="swp55"),
    "has no port swp99": peer(port="swp99"),
    "not another address of 198.51.100.4/31": peer(neighbor="198.51.100.9"),
    "needs its subnet's length": peer(address="198.51.100.5"),
    "`remote_asn` is missing": peer(remote_asn=None),
    "one of the fabric's ASNs": peer(remote_asn=4200000000),
    "64998 is one of the fabric's": peer(*EBGP) + with_overrides("{match: leaf1, asn: 64998}"),
    "border1 runs MLAG": peer(vlan=4094),
    "which this peer does not run": peer(bgp="false"),
    "this session is IPv4": peer(export='["::/0"]'),
    "out of order": peer(export="[10.0.0.0/8 ge 24 le 16]"),
    "another `speed`": peer(port="swp1", vlan=20, speed="50G"),
    "another `address`": peer(port="swp1"),
    "already has this neighbor": peer(address="198.51.100.1/31", neighbor="198.51.100.0"),
    "has the address 198.51.100.1": peer(
        leaf="border2", address="198.51.100.1/31", neighbor="198.51.100.0"
    ),
    "bridges VLAN 190 for shop/dmz": peer(vlan=190),
    "keeps VLANs 3725 to 3999": peer(vlan=3800),
    "sits on swp1, with 9000": peer(port="swp1", vlan=20, mtu=9100),
    "9216 inside VXLAN": peer(("    pools:", "    mtu: {fabric: 9100}\n    pools:"), mtu=9166),
    "cannot lead to ::/0": route('to: "::/0", via: 10.1.90.5'),
    "10.1.10.5 is not another device's": route("to: 0.0.0.0/0, via: 10.1.10.5"),
    "10.1.90.1 is not another device's": route("to: 0.0.0.0/0, via: 10.1.90.1"),
    "the address of border1 itself": route("to: 0.0.0.0/0, via: 10.1.90.254"),
    "the address of border2 itself": edit(
        "via: 10.1.90.5",
        "via: 198.51.100.2",
        ("198.51.100.1/31", "198.51.100.1/29"),
        ("neighbor: 198.51.100.0", "neighbor: 198.51.100.6"),
        ("2001:db8:ffff::1/127", "198.51.100.2/29"),
        ('"2001:db8:ffff::"', "198.51.100.6"),
    ),
    "leaf1 is in 10.1.10.0/24 itself": route("to: 10.1.10.0/24, via: 10.1.90.5"),
    "`shop` on border2": route("to: 0.0.0.0/0, via: 198.51.100.0, leaves: 'border[1-2]'"),
    # Networks
    "`dhcp_relay` needs a `subnet`": edit("vlan: 120,", "vlan: 120, dhcp_relay: [10.0.0.1],"),
    "own gateway address": edit("[172.16.0.5]", "[10.1.10.1]"),
    "is the address of leaf1": edit("[172.16.0.5]", "[10.1.10.254]"),
    "the gateway of shop/dmz": edit("[172.16.0.5]", "[10.1.90.1]"),
    "peer of `shop` leads to": edit("[172.16.0.5]", "[10.5.0.5]", ("[0.0.0.0/0, 172", "[172")),
    "reply to the MLAG leaves' loopbacks": edit("[172.16.0.5]", "[172.16.0.6]", EXPORT_DMZ),
    "reply to 10.1.10.0/24": edit("[172.16.0.5]", "[172.16.0.6]", EXPORT_DMZ, *EVPN_MULTIHOMING),
    "its hosts join that of `shop`": edit(
        "access: web",
        "access: web",
        ("[storage]", "[shop/storage]"),
        ("tenants:", "tenants:\n  ops: {id: 2, hosts: web}"),
    ),
    "not an IPv4 address": edit("[172.16.0.5]", '["2001:db8::5"]'),
    "for each of 2 leaves": edit("10.1.90.0/24", "10.1.90.0/30"),
    "`static` reaches too high": edit("90.0/24", "90.0/24, static: 10.1.90.9-10.1.90.253"),
    "`static6` reaches too high": edit("10::ff", "10::f0", ("10::/64", "10::/120")),
    "`static6` holds 1 address": edit("10::ff", "10::11"),
    "SLAAC, which does not work": edit("20::/64", "20::/80"),
    "not an IPv4 subnet": edit('subnet6: "2001', 'subnet: "2001'),
    # Management
    "too few free addresses": edit("first: 192.168.100.11", "first: 192.168.100.252"),
    "`gateway` is not within": edit("gateway: 192.168.100.1", "gateway: 192.168.101.1"),
    "is the gateway or an end": override("{match: leaf1, management: 192.168.100.1}"),
    "in no management pool": override("{match: leaf1, management: 10.0.0.1}"),
    "not within 192.168.100.64/26": override("{match: leaf1, management: 192.168.100.77/26}"),
    "has the address 192.168.100.77": override("{match: leaf*, management: 192.168.100.77}"),
    "the management address of leaf1": switches(
        "telemetry: {netq: 192.168.100.77}",
        with_overrides("{match: leaf1, management: 192.168.100.77}"),
    ),
    "whose switches have no gateway": edit(
        "192.168.100.4:", "10.0.0.4:", (", gateway: 192.168.100.1", "")
    ),
    "no name server": edit("ntp.example.com", "a.example.com", ("  dns: [192.168.100.2]\n", "")),
    # Settings
    "`privacy_password` is missing": edit(", privacy_password: {secret: SNMP_PRIVACY}", ""),
    "unknown key `dsn`": edit("dns:", "dsn:"),
    "not a usable banner": edit("Authorised use only", '"a\\0b"'),
    "not a usable name": switches("users: {ops: {full_name: 'Ops: night'}}"),
    "not a time zone": edit("Europe/Berlin", "Berlin"),
    "neither a host name nor an address": edit("ntp.example.com", "ntp..example.com"),
    "`10.0.0.1a` is not an IPv4 address": edit("ntp.example.com", "10.0.0.1a"),
    "is not a port": edit(":5514", ":99999"),
    "has two ports": edit(':5514"', ':5514", 192.168.100.4'),
    "may use a `community`": edit("location: Hall 2", "allow: [10.0.0.0/8]"),
    "`root` is not a user": switches("users: {root: {}}"),
    "damaged or cut short": switches("users: {ops: {ssh_keys: [ssh-ed25519 AAAA]}}"),
    "there is no collector": switches("telemetry: {otlp_certificate: ca}"),
    "a static management address": switches(
        "telemetry: {gnmi: true}", with_overrides("{match: leaf1, management: dhcp}")
    ),
    "applies to Ethernet switches": override("{match: web1, ntp: [10.0.0.1]}"),
    "narrows only": override("{match: leaf1, ports: swp1, dns: [10.0.0.1]}"),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_one_finding_at_the_line_with_a_cure(workspace, message):
    finding = workspace.only_finding(MISTAKES[message])

    assert marked_lines(MISTAKES[message]) == [finding.position.line]
    assert message in finding.message
    assert finding.hint


@pytest.mark.parametrize(
    "setting",
    [
        "snmp: hunter2",
        "snmp: {users: {ops: {auth: hunter2, priv: hunter2}}}",
        "users: {ops: hunter2}",
        "users: {ops: {pass: hunter2}}",
    ],
)
def test_a_password_in_the_wrong_place_is_not_repeated(workspace, setting):
    findings = workspace.findings(override(f"{{match: leaf1, {setting}}}"))

    assert findings
    assert not [f for f in findings if "hunter2" in f.message + f.hint + f.position.text]
