"""From NVUE trees and host files to the lines that Linux and FRR are given."""

from dataclasses import replace
from functools import cache

import pytest

from fabricgen.lab.translate.host import translate_host
from fabricgen.lab.translate.switch import translate
from fabricgen.network.model import Network
from fabricgen.nvue.dialect import convert
from fabricgen.nvue.tree import merged, nested
from fabricgen.stages.booting import shipped_files
from fabricgen.stages.compiling import compile_intent
from fabricgen.values.releases import Release
from tests.support import every_setting
from tests.support.configs import lint_texts
from tests.support.workspace import ROOT


@cache
def site(name):
    return compile_intent(ROOT / f"intent/{name}.yaml", lints=False).site


def changed(path, value, example="evpn-border", name="border1"):
    switch = site(example).switches[name]
    return translate(replace(switch, tree=merged(switch.tree, nested(path.split(), value))))


def frr(translation):
    return [line.strip() for line in translation.node.frr]


@pytest.mark.parametrize("example", ["evpn-border", "evpn-vxlan", "hall", "spectrum-x"])
def test_all_that_the_builders_write_is_modelled(example):
    unmodelled = [translate(switch).unmodelled for switch in site(example).switches.values()]

    assert unmodelled and not any(unmodelled)


def test_a_switch_is_the_same_in_either_dialect():
    old, release = site("evpn-vxlan").switches["leaf01"], Release.parse("5.16")
    new = replace(old, tree=convert(old.tree, old.release, release), release=release)

    assert new.tree != old.tree
    assert translate(new).node == translate(old).node


BGP = "vrf shop router bgp"
PEER = f"{BGP} neighbor 198.51.100.0"


@pytest.mark.parametrize(
    ("path", "value", "line"),
    [
        (f"{BGP} address-family ipv4-unicast multipaths ebgp", 2, "maximum-paths 2"),
        (f"{BGP} address-family ipv4-unicast route-import from-vrf list x", {}, "import vrf x"),
        (f"{BGP} route-import from-evpn route-target 7:7", {}, "route-target import 7:7"),
        (f"{PEER} remote-as", 65001, "neighbor 198.51.100.0 remote-as 65001"),
        (f"{PEER} shutdown", "enabled", "neighbor 198.51.100.0 shutdown"),
        (
            f"{PEER} address-family ipv4-unicast state",
            "disabled",
            "no neighbor 198.51.100.0 activate",
        ),
        ("interface swp57 router ospf cost", 9, "ip ospf cost 9"),
        ("interface swp57 link mtu", 1500, "link set dev swp57 mtu 1500"),
        ("interface swp57 link state down", {}, "link set dev swp57 down"),
        (
            "interface bond9 bridge domain br_default untagged",
            190,
            "vlan add dev bond9 vid 190 pvid untagged",
        ),
    ],
)
def test_a_setting_in_the_tree_becomes_its_line(path, value, line):
    def lines(translation):
        return [*frr(translation), *translation.node.ip, *translation.node.bridge]

    translation = changed(path, value)

    assert line not in lines(translate(site("evpn-border").switches["border1"]))
    assert line in lines(translation)
    assert translation.unmodelled == []


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("acl drop rule 10 action deny", {}),
        ("interface swp57 router ospf network-type", "non-broadcast"),
        ("interface swp1 ipv4 forward", "disabled"),
        ("bridge domain other type", "vlan-aware"),
        ("interface swp57 bridge domain other", {}),
        ("mlag state", "disabled"),
        (f"{PEER} address-family l2vpn-evpn aspath replace-peer-as", "enabled"),
        ("router policy route-map m rule 10 set metric", "rtt"),
        (f"{BGP} confederation id", 250),
        ("system config snippet frr.conf", "router rip"),
        ("interface swp57 link mtu", "huge"),
    ],
)
def test_a_setting_that_is_not_modelled_is_named(path, value):
    (unmodelled,) = changed(path, value).unmodelled

    assert unmodelled.startswith(path)


def test_each_routing_setting_becomes_frr_s_line():
    translation = translate(lint_texts(every_setting.FILES, lints=False).site.switches["one"])

    assert translation.unmodelled == []
    assert [line for line in every_setting.LINES if line not in frr(translation)] == []


def test_what_cannot_change_a_result_is_only_listed():
    translation = changed("qos roce mode", "lossy")

    assert translation.unmodelled == []
    assert {"QoS, PFC and ECN", "MLAG's daemon"} <= set(translation.harmless)


def test_a_disabled_feature_takes_its_settings_with_it():
    translation = changed("router ospf state", "disabled")

    assert not any("ospf" in line for line in frr(translation))
    assert (translation.unmodelled, "ospfd" in translation.node.daemons) == ([], False)


def test_a_neighbor_with_its_own_asn_leaves_the_others_theirs():
    path = "vrf default router bgp neighbor swp33s0 remote-as"
    lines = frr(changed(path, 65000, "spectrum-x", "compute-leaf-su00-r0"))

    assert "neighbor swp33s0 interface remote-as 65000" in lines
    assert "neighbor swp33s1 interface remote-as external" in lines
    assert "neighbor fabric remote-as external" not in lines


def test_only_the_active_mlag_leaf_has_the_shared_address_and_the_bonds():
    switch = site("evpn-border").switches["leaf2"]
    active, standby = translate(switch), translate(switch, is_standby=True)
    claim = "address add 10.20.0.128/32 dev lo"

    assert claim in active.node.ip and claim not in standby.node.ip
    assert standby.node.ip[-2:] == ["link set dev swp1 down", "link set dev swp2 down"]
    assert {claim, "link set dev swp1 up"} <= set(standby.take_over)


def test_a_port_that_a_slice_lacks_is_not_configured_but_still_read():
    switch = site("evpn-vxlan").switches["leaf01"]
    odd = replace(switch, tree=merged(switch.tree, nested(("interface", "swp57", "acl", "a"), {})))
    translation = translate(odd, absent={"swp1", "swp57"})

    words = " ".join([*translation.node.ip, *translation.node.frr]).split()
    assert {"swp1", "bond1", "swp57"}.isdisjoint(words) and {"bond2", "swp58"} <= set(words)
    assert translation.unmodelled == ["interface swp57 acl a"]


def test_a_host_runs_what_its_rendered_files_say():
    host, shipped = site("spectrum-x").hosts["gpu001"], shipped_files(Network(site("spectrum-x")))
    path = "hosts/gpu001/etc/netplan/60-fabricgen.yaml"
    text = shipped.texts[path]().replace("mtu: 9000", "mtu: 1400", 1)
    shipped = replace(shipped, texts={**shipped.texts, path: lambda: text})
    node = translate_host(host.name, shipped.interfaces(host), shipped.sysctls(host))

    assert [line.split()[-1] for line in node.ip if " mtu " in line] == ["1400", *["9000"] * 7]
    assert "route append 172.16.0.0/12 via 172.16.0.1 dev eth_rail0 table 100" in node.ip
    assert "rule add from 172.16.0.0 table 100 pref 1000" in node.ip
    assert node.sysctls["ipv4/conf/all/rp_filter"] == 2


def test_a_subinterface_brings_up_a_port_that_has_no_line():
    text = "nv set interface swp1.50 ip address 10.0.0.0/31\n"
    translation = translate(lint_texts({"leaf.nv": text}).site.switches["leaf"])

    assert translation.ports == ["swp1"]
    assert "link set dev swp1 up" in str(translation.node)
    assert translation.unmodelled == []


def test_a_neighbor_is_awaited_under_the_address_that_frr_reports():
    switch = changed("vrf default router bgp neighbor 2001:DB8:0:0::1 remote-as", "external")

    assert "2001:db8::1" in {session.peer for session in switch.sessions}
