"""Keys that were renamed between 5.0 and the oldest release with a schema."""

import pytest

from tests.support.workspace import run

_RELAY6, _PIM, _RULE = (
    "service dhcp-relay6 default interface",
    "vrf default router pim",
    "acl A rule 1",
)
_REST = f"""system hostname a
interface swp1 ip address 10.0.0.0/31
interface swp2 ip address 10.0.1.0/31
interface swp1 acl A inbound
acl A type ipv4
{_RULE} action permit
{_RULE} match ip protocol udp
service dhcp-relay default interface swp2
service dhcp-relay default server 10.0.0.1
router pim enable on"""
# The words before, the old name, the new one, and the words after.
_NAMES = [
    ("router pim timers", "keep-alive", "keepalive", "3600"),
    (f"{_PIM} timers", "rp-keep-alive", "rp-keepalive", "200"),
    (f"{_PIM} address-family", "ipv4-unicast", "ipv4", "rp 10.9.9.9 group-range 239.1.1.0/24"),
    ("service dhcp-relay default", "giaddress-interface", "gateway-interface", "lo"),
    (f"{_RELAY6} upstream swp1", "address", "server-address", "2001:db8::1"),
    (f"{_RELAY6} downstream swp2", "address", "link-address", "2001:db8:1::1"),
    (f"{_RULE} match ip", "dest-port", "udp dest-port", "53"),
    (f"{_RULE} match ip", "source-port", "udp source-port", "54"),
]


def config(folder, is_old, *more):
    own = (f"{before} {old if is_old else new} {after}" for before, old, new, after in _NAMES)
    file = folder / ("old.nv" if is_old else "new.nv")
    file.write_text("".join(f"nv set {line}\n" for line in (*_REST.splitlines(), *own, *more)))
    return file


@pytest.mark.parametrize("options", [(), ("--release", "5.4")])
def test_they_mean_what_their_new_names_do(tmp_path, options):
    old, new = config(tmp_path, is_old=True), config(tmp_path, is_old=False)
    linted = run("lint", old, *options).output

    assert run("diff", "--exit-code", old, new, *options).exit_code == 0
    assert "nvue-" not in linted
    assert options or "the syntax is older than 5.9" in linted


def test_they_are_unknown_to_a_later_release(tmp_path):
    assert "keep-alive" in run("lint", config(tmp_path, is_old=True), "--release", "5.12").output


def test_one_among_newer_keys_is_still_a_slip(tmp_path):
    file = tmp_path / "a.nv"
    file.write_text("nv set router pim state enabled\nnv set router pim timers keep-alive 60\n")

    assert "nvue-unknown-key" in run("lint", file).output
