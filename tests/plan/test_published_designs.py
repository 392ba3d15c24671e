"""Switch counts, cable counts and addresses that NVIDIA and its partners have published."""

from collections import Counter

import pytest

from fabricgen.findings import Report
from fabricgen.inputs.files import FileSource
from fabricgen.intent.root import load_intent
from fabricgen.plan.planner import plan_intent
from fabricgen.plan.rails.sizing import Need, choose_shape
from tests.support.workspace import spectrum_x

TIERS = (("host", "leaf"), ("leaf", "spine"), ("spine", "core"))
TEN = "pools: {hosts: 10.0.0.0/8, loopbacks: 100.64.0.0/16}"


def infiniband(hosts, platform="QM9700", nic="connectx-7", ufm=False):
    return f"""
        version: 1
        name: test
        hosts:
          dgx: {{names: "dgx[1-{hosts}]", rails: {{count: 8, nic: {nic}}}}}
          ufm: {{names: "ufm[1-2]", rails: {{count: 2, nic: {nic}}}}}
        fabrics:
          compute:
            type: infiniband
            platform: {platform}
            hosts: [dgx{", ufm" if ufm else ""}]
            subnet_manager: {{hosts: dgx1, software: nvidia}}
    """


def load(workspace, text):
    workspace.intent.write_text(text)
    return load_intent(workspace.intent, FileSource(), Report())


def planned(workspace, text):
    return plan_intent(
        load(workspace, text), workspace.intent, FileSource(), (), Report(), list
    ).plan


def counts(workspace, text):
    """Leaves, spines and cores; then the cables up to each of them."""
    cables = planned(workspace, text).cables
    switches = Counter(role for role, _ in {(c.b_role, c.b_device) for c in cables})
    links = Counter((cable.a_role, cable.b_role) for cable in cables)
    return (*(switches[role] for _, role in TIERS), *(links[tier] for tier in TIERS))


@pytest.mark.parametrize(
    ("units", "spines"),
    [(1, 2), (2, 4), (3, 8), (4, 8), (5, 16), (8, 16), (9, 32), (17, 64), (32, 64)],
)
def test_spectrum_x_hgx(workspace, units, spines):
    text = spectrum_x(hosts=f"gpu[1-{32 * units}]")
    assert counts(workspace, text) == (4 * units, spines, 0, 256 * units, 256 * units, 0)


@pytest.mark.parametrize("units", [1, 2, 4, 8, 16])
def test_superpod_b300_whose_cables_each_carry_two_links(workspace, units):
    fabric = "planes: 2; rails_per_leaf: 1"
    text = spectrum_x(fabric, f"gpu[1-{64 * units}]", nic="connectx-8", speed="800G")
    assert counts(workspace, text) == (16 * units, 8 * units, 0, 1024 * units, 1024 * units, 0)


@pytest.mark.parametrize(
    ("fabric", "hosts", "rails", "spines"),
    [("planes: 2", 128, 8, 8), ("planes: 2; hosts_per_unit: 18", 144, 4, 6)],
)
def test_enterprise_reference_architectures(workspace, fabric, hosts, rails, spines):
    text = spectrum_x(fabric, f"gpu[1-{hosts}]", count=rails, nic="connectx-8", speed="800G")
    assert counts(workspace, text)[:2] == (2 * 16, 2 * spines)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (infiniband(31, ufm=True), (8, 4, 0, 252, 256, 0)),
        (infiniband(63, ufm=True), (16, 8, 0, 508, 512, 0)),
        (infiniband(95, ufm=True), (24, 16, 0, 764, 768, 0)),
        (infiniband(127, ufm=True), (32, 16, 0, 1020, 1024, 0)),
        (infiniband(64), (16, 8, 0, 512, 512, 0)),
        (infiniband(128), (32, 16, 0, 1024, 1024, 0)),
        (infiniband(256), (64, 32, 0, 2048, 2048, 0)),
        (infiniband(512), (128, 128, 64, 4096, 4096, 4096)),
        (infiniband(1024), (256, 256, 128, 8192, 8192, 8192)),
        (infiniband(2048), (512, 512, 256, 16384, 16384, 16384)),
        (infiniband(72, "Q3400", "connectx-8"), (8, 4, 0, 576, 576, 0)),
        (infiniband(144, "Q3400", "connectx-8"), (16, 8, 0, 1152, 1152, 0)),
        (infiniband(288, "Q3400", "connectx-8"), (32, 18, 0, 2304, 2304, 0)),
        (infiniband(576, "Q3400", "connectx-8"), (64, 36, 0, 4608, 4608, 0)),
        (infiniband(1296, "Q3400", "connectx-8"), (144, 72, 0, 10368, 10368, 0)),
    ],
    ids=lambda value: "-".join(map(str, value)) if isinstance(value, tuple) else "",
)
def test_superpod_infiniband(workspace, text, expected):
    assert counts(workspace, text) == expected


def test_16384_hosts_are_8_pods_of_64_units(workspace):
    shape = choose_shape(load(workspace, spectrum_x()).fabrics["compute"], Need(8, 400_000, 16384))
    roles = Counter(switch.role for switch in shape.switches(list(range(shape.units))))

    assert (shape.pods, shape.units_per_pod) == (8, 64)
    assert roles == {"leaf": 2048, "spine": 2048, "core": 1024}


def test_the_wiring_of_one_unit(workspace):
    ends = {
        (c.a_device, c.a_port): (c.b_device, c.b_port)
        for c in planned(workspace, spectrum_x()).cables
    }

    assert ends["gpu003", "eth_rail5"] == ("compute-leaf-su00-r1", "swp3s1")
    assert ends["compute-leaf-su00-r1", "swp33s0"] == ("compute-spine-s00", "swp17s0")


NVIDIAS = "pools: {hosts: 172.16.0.0/12}"
PODS = "tiers: 3; units_per_pod: 4; hosts_per_unit: 16"


@pytest.mark.parametrize(
    ("fabric", "slot", "rail", "plane", "expected"),
    [
        ("", 0, 4, 0, "172.24.0.0/31 172.24.0.0/15 172.16.0.0/12"),
        ("", 8, 0, 0, "172.16.0.16/31 172.16.0.0/15 172.16.0.0/12"),
        (f"planes: 2; {NVIDIAS}", 0, 1, 1, "172.20.64.0/31 172.20.64.0/18 172.20.0.0/14"),
        # Pod 2, unit 3, host 0; then pod 1, unit 2, host 3.
        (f"{PODS}; planes: 2; {TEN}", 11 * 16, 0, 0, "10.0.131.0/31 10.0.0.0/13 10.0.0.0/10"),
        (f"{PODS}; planes: 2; {TEN}", 6 * 16 + 3, 1, 0, "10.8.66.6/31 10.8.0.0/13 10.0.0.0/10"),
        (
            f"{PODS}; pools: {{hosts: 172.0.0.0/8}}",
            9,
            1,
            0,
            "172.32.0.18/31 172.32.0.0/11 172.0.0.0/8",
        ),
        # Ours: the same fields, packed.
        ("pools: {hosts: 10.9.0.0/23}", 2, 7, 0, "10.9.1.196/31 10.9.1.192/26 10.9.0.0/23"),
    ],
)
def test_host_addresses(workspace, fabric, slot, rail, plane, expected):
    text = spectrum_x(fabric, "gpu1", rest=f"overrides: [{{match: gpu1, slot: {slot}}}]")
    (attachment,) = planned(workspace, text).hosts["gpu1"].rails
    (address,) = (a for nic, a in attachment.addresses.items() if nic[:2] == (rail, plane))

    assert f"{address.prefix} {address.rail} {address.plane}" == expected
