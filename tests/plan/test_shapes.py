"""What has to hold for a rail fabric of any shape."""

import ipaddress
import tempfile
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fabricgen.nvue.tree import subtree
from tests.support.bgp_model import BgpModel
from tests.support.workspace import Workspace, edited, example, spectrum_x


@st.composite
def shapes(draw):
    rails = draw(st.sampled_from([1, 2, 3, 4, 6, 8]))
    hosts = draw(st.integers(1, 24))
    keys = {
        "platform": draw(st.sampled_from(["SN5600", "SN5400", "SN4700", "SN5640"])),
        "planes": draw(st.sampled_from([1, 1, 2, 4])),
        "rails_per_leaf": draw(st.sampled_from([n for n in (1, 2, 3, 4) if rails % n == 0])),
        "hosts_per_unit": draw(st.integers(1, 9)),
        "oversubscription": draw(st.sampled_from(["1", "1", "2", "1.5", "3"])),
        "adaptive_routing": "false",
    }
    if draw(st.booleans()):
        keys.update(tiers=3, units_per_pod=draw(st.integers(1, 5)))
    if draw(st.booleans()):
        keys["uplink_speed"] = draw(st.sampled_from(["100G", "200G", "400G"]))
    if draw(st.booleans()):
        keys["max_hosts"] = hosts + draw(st.integers(1, 12))
    text = spectrum_x(
        "; ".join(f"{k}: {v}" for k, v in keys.items()), f"gpu[1-{hosts}]", count=rails
    )
    if rails > 1 and draw(st.booleans()):
        narrow = "  storage: {names: 'st[1-2]', rails: {count: 1, nic: bluefield-3}}\nfabrics:"
        text = edited(edited(text, "fabrics:", narrow), "hosts: gpu", "hosts: [gpu, storage]")
    return text, Fraction(keys["oversubscription"])


def summaries(switch):
    path = ("vrf", "default", "router", "bgp", "address-family", "ipv4-unicast", "aggregate-route")
    return [ipaddress.ip_network(prefix) for prefix in subtree(switch.tree, *path)]


def assert_ports_and_addresses_are_unique(site):
    ends = [end for c in site.cables for end in ((c.a_device, c.a_port), (c.b_device, c.b_port))]
    addresses = [str(each.address) for host in site.hosts.values() for each in host.interfaces]
    for switch in site.switches.values():
        for interface in switch.tree["interface"].values():
            addresses += subtree(interface, "ipv4", "address")
    assert len(set(ends)) == len(ends)
    assert len({address.partition("/")[0] for address in addresses}) == len(addresses)


def assert_bandwidth(site, oversubscription):
    down, up = Counter(), Counter()
    for cable in site.cables:
        down[cable.b_device] += cable.speed
        up[cable.a_device] += cable.speed
    for name, switch in site.switches.items():
        if switch.role == "leaf":
            assert up[name] * oversubscription >= down[name]
        elif up[name]:
            assert up[name] >= down[name]


def assert_every_host_reaches_every_other(site):
    model, leaves = BgpModel(site), {}
    for cable in (cable for cable in site.cables if cable.a_role == "host"):
        leaves[cable.b_device] = cable.plane
        leaf = site.switches[cable.b_device]
        (own,) = (
            each for each in site.hosts[cable.a_device].interfaces if each.name == cable.a_port
        )
        (gateway,) = leaf.tree["interface"][cable.b_port]["ipv4"]["address"]
        link = ipaddress.ip_interface(gateway).network
        assert str(link) == str(own.address)
        assert all(link.subnet_of(ipaddress.ip_network(str(route.to))) for route in own.routes)
        assert any(link.subnet_of(block) for block in summaries(leaf) or [link])
    blocks = [block for switch in site.switches.values() for block in summaries(switch)]
    assert sum(b.num_addresses for b in ipaddress.collapse_addresses(blocks)) == sum(
        block.num_addresses for block in blocks
    )
    for target, plane in leaves.items():
        paths, next_hops = model.best_paths(target)
        for source in (leaf for leaf in leaves if leaves[leaf] == plane and leaf != target):
            assert not model.has_valley(paths[source])
            assert next_hops[source] == model.peers[source]


@settings(max_examples=40)
@given(shapes())
@pytest.mark.slow
def test_any_shape_that_fits_is_sound(shape):
    text, oversubscription = shape
    with tempfile.TemporaryDirectory() as folder:
        compiled = Workspace(folder).compile(text)
    assume([finding.rule for finding in compiled.findings] != ["intent-capacity"])

    assert compiled.findings == []
    assert_ports_and_addresses_are_unique(compiled.site)
    assert_bandwidth(compiled.site, oversubscription)
    assert_every_host_reaches_every_other(compiled.site)


@pytest.mark.parametrize("fabric", ["", "tiers: 3; hosts_per_unit: 4; units_per_pod: 2"])
def test_a_leaf_can_lose_all_but_any_one_uplink(workspace, fabric):
    site = workspace.site(spectrum_x(fabric))
    leaves = [name for name, switch in site.switches.items() if switch.role == "leaf"]
    uplinks = [cable for cable in site.cables if cable.a_device == leaves[0]]

    assert all(not summaries(s) for s in site.switches.values() if s.role != "leaf")
    for survivor in (uplinks[0], uplinks[-1]):
        model = BgpModel(site, down=set(uplinks) - {survivor})
        for target in leaves:
            paths, _ = model.best_paths(target)
            assert not any(model.has_valley(paths[source]) for source in leaves)


@pytest.mark.parametrize(
    ("text", "limit", "cure"),
    [
        (spectrum_x("tiers: 2", "gpu[1-1025]"), "at most 1024 hosts in 32 units", "set it to 3"),
        (spectrum_x("hosts_per_unit: 40"), "80 host ports at 400G and 80 uplinks", "at most 32"),
        (spectrum_x("rails_per_leaf: 3"), "8 rails cannot be shared out 3", "1, 2, 4 or 8"),
        (spectrum_x("max_hosts: 8"), "take 16 slots", "at least 16"),
        (spectrum_x("tiers: 3; units_per_pod: 65"), "64 ports for the units", "at most 64"),
        (spectrum_x("max_hosts: 70000"), "at most 65536 hosts", "more planes"),
        (spectrum_x("planes: 2; plane_mode: hwplb"), "has not published", "swplb"),
        (spectrum_x("planes: 2", nic="connectx-7"), "cannot be split", "connectx-8"),
        (spectrum_x("planes: 3"), "cannot be split in 3", "1, 2 or 4"),
        (spectrum_x("names: {leaf: 'leaf{rail}{rack}'}"), "no field `{rack}`", "unit"),
        (spectrum_x("names: {spine: spine}"), "spine is already", "{index:02}"),
    ],
)
def test_a_shape_that_cannot_be_built_names_its_limit_and_a_cure(workspace, text, limit, cure):
    finding = workspace.only_finding(text)

    assert limit in finding.message
    assert cure in finding.hint


def test_name_patterns(workspace):
    site = workspace.site(
        spectrum_x("names: {leaf: 'l{unit:02}-{rail}', spine: '{fabric}{index}'}")
    )

    assert list(site.switches) == ["l00-0", "l00-1", "l00-2", "l00-3", "compute0", "compute1"]


def test_spines_are_built_for_max_hosts_and_leaves_come_with_their_hosts(workspace):
    site = workspace.site(spectrum_x("max_hosts: 128", "gpu[1-33]"))

    assert Counter(switch.role for switch in site.switches.values()) == {"leaf": 8, "spine": 8}


def test_hosts_with_fewer_rails_share_the_last_slot_on_successive_leaves(workspace):
    cables = workspace.site(example("infiniband")).cables
    places = [
        (c.a_device, c.b_device[-2:]) for c in cables if c.a_role == "host" and c.b_port == "32"
    ]

    assert places == [
        *[("stor01", "r0"), ("stor01", "r1"), ("stor02", "r2"), ("stor02", "r3")],
        *[("sm1", "r4"), ("sm2", "r5")],
    ]
