import pytest

from fabricgen.values.addresses import format_address
from tests.support.collapsed import core, in_network

STATIC = "        static: 10.1.10.11-10.1.10.99\n"
IPV6 = in_network('subnet6: "2001:db8:1::/64"')
UNBONDED = "[ens1, ens2], access: data", "[ens1, ens2], bond: false, access: data"
SECOND_FABRIC = (
    "tenants:\n",
    """\
  annex:
    type: evpn-vxlan
    release: "5.16"
    pools: {loopbacks: 10.20.0.0/24, asns: 65200-65299}
    leaves:
      annex: {names: "annex[1-2]", platform: SN4700, interlinks: {ports: swp1}, networks: all}
tenants:
""",
)


def pinned(*pins, edits=()):
    lines = "".join(f"\n          {pin}" for pin in pins)
    return core(in_network(f"addresses:{lines}"), *edits)


def last_bytes(site):
    """Of each device's own address in red/data."""
    own = {n: [i.address for i in h.interfaces if i.address] for n, h in site.hosts.items()}
    own |= {n: [a.prefix for a in s.view.addresses] for n, s in site.switches.items()}
    return {
        name: prefix.address % 256
        for name, prefixes in own.items()
        for prefix in prefixes
        if str(prefix).startswith("10.1.10.") and prefix.address % 256 != 1
    }


@pytest.mark.parametrize("is_locked", [False, True])
def test_pinning_moves_nothing_else(workspace, is_locked):
    before = last_bytes((workspace.commit if is_locked else workspace.site)(core()))
    text = pinned("gpu02: 10.1.10.50", "gpu03: 10.1.10.200", "core1: 10.1.10.2")

    assert last_bytes(workspace.commit(text)) == {**before, "gpu02": 50, "gpu03": 200, "core1": 2}
    assert workspace.compile(text).lock == workspace.lock.read_text()


def test_in_the_first_render_only_the_host_in_the_way_makes_room(workspace):
    before = last_bytes(workspace.site(core()))
    after = last_bytes(workspace.site(pinned("core1: 10.1.10.12")))

    assert after == {**before, "core1": 12, "gpu02": 15}


def test_new_hosts_go_round_a_pin(workspace):
    workspace.commit(pinned("gpu02: 10.1.10.15"))
    site = workspace.commit(pinned("gpu02: 10.1.10.15", edits=[("01-04", "01-05")]))

    assert last_bytes(site)["gpu05"] == 12


def test_a_locked_address_is_not_taken_unless_its_holder_is_pinned_too(workspace):
    workspace.commit(core())

    finding = workspace.only_finding(pinned("gpu02: 10.1.10.11  # <-"))
    assert finding.message == "gpu02 cannot have 10.1.10.11, which belongs to gpu01"
    swapped = last_bytes(workspace.site(pinned("gpu02: 10.1.10.11", "gpu01: 10.1.10.12")))
    assert (swapped["gpu01"], swapped["gpu02"]) == (12, 11)


def test_other_fabrics_go_round_a_pin_and_keep_what_they_have(workspace):
    first = last_bytes(workspace.commit(pinned("annex2: 10.1.10.254", edits=[SECOND_FABRIC])))
    assert first["annex2"] == 254
    assert len(set(first.values())) == len(first) == 8

    finding = workspace.only_finding(pinned("annex2: 10.1.10.11  # <-", edits=[SECOND_FABRIC]))
    assert "gpu01 in `core`" in finding.message


def test_without_its_pin_a_host_stays_or_asks_to_be_renumbered(workspace):
    workspace.commit(pinned("gpu02: 10.1.10.50", "gpu03: 10.1.10.200"))

    assert last_bytes(workspace.site(pinned("gpu03: 10.1.10.200")))["gpu02"] == 50
    assert workspace.only_finding(core()).rule == "intent-renumbering"


def test_a_pin_needs_no_static_range_in_either_family(workspace):
    pins = 'gpu02: [10.1.10.50, "2001:db8:1::50"]', 'core2: "2001:db8:1::3"'
    text = pinned(*pins, edits=[IPV6, (STATIC, "")])
    site = workspace.commit(text)

    one, two = (site.hosts[host].interfaces[-1] for host in ("gpu01", "gpu02"))
    assert (one.dhcp, one.ipv6.address) == (True, None)
    assert (str(two.address), str(two.ipv6.address)) == ("10.1.10.50/24", "2001:db8:1::50/64")
    assert "2001:db8:1::3/64" in {str(a.prefix) for a in site.switches["core2"].view.addresses}
    assert workspace.findings(text) == []


def test_a_host_pinned_outside_the_range_needs_no_room_in_it(workspace):
    text = pinned("gpu02: 10.1.10.200", edits=[("10.1.10.99", "10.1.10.13")])

    assert sorted(last_bytes(workspace.site(text)).values()) == [11, 12, 13, 200, 253, 254]


def test_one_of_several_interfaces_is_named(workspace):
    site = workspace.commit(pinned("gpu02:ens2: 10.1.10.50", edits=[UNBONDED]))

    own = {
        each.name: format_address(each.address.address) for each in site.hosts["gpu02"].interfaces
    }
    assert own == {"ens1": "10.1.10.13", "ens2": "10.1.10.50"}


@pytest.mark.parametrize(
    ("pins", "edits", "words"),
    [
        (["gpu02: 10.1.11.5"], (), "not a usable address of 10.1.10.0/24"),
        (["gpu02: 10.1.10.255"], (), "not a usable address"),
        (["core1: 10.1.10.1"], (), "is the gateway"),
        (["gpu02: 10.1.10.300"], (), "not an IPv4 address"),
        (['gpu02: "2001:db8:1::5"'], (), "needs a `subnet6`"),
        (['gpu02: "2001:db8:1::1"'], (IPV6,), "is the gateway"),
        (["gpu02: [10.1.10.5, 10.1.10.6]"], (), "two IPv4 addresses"),
        (["gpu01: 10.1.10.5", "gpu02: 10.1.10.5"], (), "is pinned for gpu01"),
        (["gpu02: 10.1.10.5", "gpu02:ens1: 10.1.10.6"], (), "already pins"),
        (["gpu2: 10.1.10.5"], (), "no host or leaf in red/data"),
        (["nas1: 10.1.10.5"], (), "no host or leaf in red/data"),
        (["gpu02: 10.1.10.5"], (UNBONDED,), "several interfaces"),
    ],
)
def test_a_bad_pin_is_refused_at_its_line(workspace, pins, edits, words):
    text = pinned(*pins[:-1], f"{pins[-1]}  # <-", edits=edits)

    assert words in workspace.only_finding(text).message
