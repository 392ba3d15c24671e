"""What was guessed, or not read, supports a warning that says so and never an error."""

from pathlib import Path

import pytest

from fabricgen.findings import Severity
from fabricgen.linting.baseline import Baseline
from fabricgen.linting.blame import fault_at
from fabricgen.linting.catalog import RULES
from fabricgen.linting.linter import Linter
from fabricgen.linting.policy import Policy
from fabricgen.linting.premises import PREMISES
from fabricgen.linting.rule import Rule
from fabricgen.network.model import Network
from tests.linting.test_handwritten_fabrics import pair
from tests.linting.test_switch_mistakes import BGP, config, lint
from tests.support.configs import lint_texts

CABLE = ["a swp1 b swp1"]
ROLES = "fabric,a_device,a_role,a_port,b_device,b_role,b_port\nf,a,leaf,swp1,b,spine,swp1\n"


def verdicts(compiled):
    return [f"{f.severity} {f.rule}" for f in compiled.findings if f.rule != "nvue-syntax"]


@pytest.fixture
def careless(monkeypatch):
    """Lints a site with a new rule that trusts whatever it is told, and blames the switch `b`."""

    def finding(holds, site):
        def check(network):
            if (b := network.site.switches.get("b")) and holds(network, b):
                yield fault_at(b, "b is wrong.", "mend it", ("system",))

        monkeypatch.setitem(RULES, "new", Rule("new", Severity.ERROR, "", "", check))
        found = Linter(Policy([])).lint(Network(site))
        return [f"{f.severity}: {f.message}" for f in found if f.rule == "new"]

    return finding


def guessed(clause):
    return [f"warning: b is wrong. This assumes that {clause}."]


PROVEN = ["error: b is wrong."]


def test_a_guessed_role(careless):
    switches = {
        "a": "interface swp1; interface swp2 bridge domain br_default",
        "b": "interface swp1",
    }
    texts = {f"{name}.nv": config(name, text) for name, text in switches.items()}

    def holds(network, b):
        return b.role == "spine" and network.topology.below("b")

    assert careless(holds, lint(CABLE, **switches)[0].site) == guessed("b is a spine")
    assert careless(holds, lint_texts(texts | {"cables.csv": ROLES}).site) == PROVEN
    assert careless(lambda *_: True, lint(CABLE, **switches)[0].site) == PROVEN


def test_a_guessed_pair(careless):
    a, b = pair("", 1).values()
    named = f"{a}; interface eth0 ipv4 address 192.168.1.1/24"

    def holds(network, _):
        return network.mlag_pairs

    assert careless(holds, lint(a=a, b=b)[0].site) == guessed("b and a are one MLAG pair")
    assert careless(holds, lint(a=named, b=b)[0].site) == PROVEN
    assert careless(holds, lint(["a swp49 b swp49"], a=a, b=b)[0].site) == PROVEN


def test_a_guessed_site(careless):
    site = lint(a="interface swp1", b="interface swp1")[0].site

    def holds(network, _):
        return "a" in network.site.switches

    assert careless(holds, site) == PROVEN
    site.parts = {"a": "east", "b": "west"}
    assert careless(holds, site) == guessed("east and west are one site")


def test_a_guessed_release(careless):
    def holds(_, b):
        return b.release.minor > 12

    unnamed = lint_texts({"b.nv": "nv set interface swp1 link mtu 9000\n"}).site

    assert careless(holds, unnamed) == guessed("b runs 5.18")
    assert careless(holds, lint(b="interface swp1")[0].site) == PROVEN


def test_a_model_that_the_catalog_lacks(careless):
    def holds(_, b):
        return b.platform

    assert careless(holds, lint(b="SN5600Z 5.16; qos")[0].site) == guessed("b is like an SN5600")
    assert careless(holds, lint(b="SN5600 5.16; qos")[0].site) == PROVEN


def test_a_rule_that_states_no_premises_depends_on_any_line_about_forwarding(careless):
    def site(line):
        return lint(b=f"interface swp1; {line}")[0].site

    unread = guessed("line 3, which was not read, does not change it")

    assert careless(lambda *_: True, site("bridge domain br_default vlan $V")) == unread
    assert careless(lambda *_: True, site("system message pre-login $TEXT")) == PROVEN


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("interface swp1 link mtu $MTU", None),
        ("interface swp1-4 link mtu $(cat mtu)", None),
        ("interface $PORT link mtu 9000", "warning"),
        ("interface swp1 $MORE", "warning"),
        ("nv config patch more.yaml", "warning"),
        ("interface swp2 link mtu $MTU", "error"),
        ("interface swp2-4 link mtu $MTU", "error"),
        ("interface swp1 description $PEER", "error"),
        ("interface $PORT description spare", "error"),
        ("interface swp1 link speed $SPEED", "error"),
        ("system hostname $NAME", "error"),
        ("interface swp2 link mtu $MTU; interface swp2 link speed $SPEED; qos; evpn", "error"),
        ("system date-time timezone $ZONE", "error"),
    ],
)
def test_an_unread_line_counts_by_the_words_that_were_read(line, verdict):
    b = f"system hostname b; interface swp1-2; {line}"
    compiled, _ = lint(CABLE, a="interface swp1 link mtu 9000", b=b)
    is_listed = any(each.what == "mtu-link-mismatch on b" for each in compiled.skipped)

    assert verdicts(compiled) == [f"{verdict} mtu-link-mismatch"] * bool(verdict)
    assert is_listed == (not verdict)


def test_two_values_that_were_read_do_not_rest_on_an_absence():
    b = "interface swp1 link mtu 1500; interface $PORT link mtu 9000"

    assert verdicts(lint(CABLE, a="interface swp1 link mtu 9000", b=b)[0]) == [
        "error mtu-link-mismatch"
    ]


def test_a_setting_in_another_dialect_is_not_taken_for_absent():
    a, b = pair("", 1, "mlag state enabled", "system ntp state enabled").values()
    a, b = a.replace("192.168.1.2 vrf mgmt", "10.0.0.2"), f"{b}; system hostname b"
    cables = ["a swp49 b swp49"]

    assert verdicts(lint(cables, a=a, b=b)[0]) == ["error mlag-wrong-backup"]
    assert verdicts(lint(cables, a=a, b=f"{b}; interface lo ip address 10.0.0.2/32")[0]) == [
        "warning nvue-unknown-key"
    ]


def speaker(asn, *settings):
    return "; ".join([f"router bgp autonomous-system {asn}", "interface swp1-2", *settings])


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        ([f"{BGP} neighbor swp1 remote-as $AS"], ["warning bgp-no-session"]),
        ([f"{BGP} neighbor swp2 remote-as $AS"], ["error bgp-no-session"]),
        (["system config apply ignore /etc/frr/frr.conf"], ["warning bgp-no-session"]),
        (["system config apply ignore /etc/ntp.conf"], ["error bgp-no-session"]),
        (["system config snippet frr.conf 'router bgp 2'"], ["warning bgp-no-session"]),
        (
            [f"{BGP} neighbor swp1 remote-as 7", f"{BGP} neighbor swp1 timers hold $H"],
            ["error bgp-asn-mismatch"],
        ),
    ],
)
def test_a_session_depends_only_on_its_own_unread_lines(lines, found):
    a = speaker(1, f"{BGP} neighbor swp1 remote-as external")
    b = speaker(2, f"{BGP} neighbor 192.0.2.1 remote-as internal", *lines)

    assert verdicts(lint(CABLE, a=a, b=b)[0]) == found


def test_each_premise_is_of_some_rule():
    assert [key for key in PREMISES if not any(name.startswith(key) for name in RULES)] == []


def test_a_baseline_holds_back_an_error_that_has_become_a_warning():
    def findings(*more):
        b = "; ".join(["system hostname b; interface swp1", *more])
        compiled, _ = lint(CABLE, a="interface swp1 link mtu 9000", b=b)
        return [finding for finding in compiled.findings if finding.rule != "nvue-syntax"]

    def sifted(before, after):
        return (
            Baseline(Path("base"), [])
            .accepting(before, lambda *_: True)
            .sift(after, lambda *_: True)
        )

    error, warning = findings(), findings("interface $P link mtu 9000")

    assert (sifted(error, warning).new, sifted(error, warning).stale) == ([], [])
    assert sifted(warning, error).new == error
