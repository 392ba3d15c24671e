"""What the hosts playbook does on a host, called without Ansible."""

import pytest

from fabricgen.rendering.ansible.device import host
from fabricgen.rendering.ansible.device.system import Device, Failure
from fabricgen.rendering.ansible.filters import rendered_files
from tests.support.testbed import Testbed
from tests.support.workspace import ROOT

NETPLAN = "etc/netplan/60-fabricgen.yaml"
BOOT_ID = "proc/sys/kernel/random/boot_id"


def files_of(group, name):
    return rendered_files(ROOT / "rendered/hall", f"host-groups/{group}", f"hosts/{name}")


def without_udev(files):
    return {path: text for path, text in files.items() if "udev" not in path}


@pytest.fixture
def machine(workspace, monkeypatch):
    bed = Testbed(workspace)
    machine = bed.host("host")
    monkeypatch.setenv("PATH", str(bed.devices / "bin"))
    monkeypatch.setenv("DEVICE_ROOT", str(machine.root))
    return machine


def install(machine, files):
    return host.install(Device(machine.root), {"files": files}, False)


def test_a_hosts_own_file_comes_back_and_the_service_stops_before_it_goes(machine):
    machine.put("etc/nccl.conf", "theirs")
    files = without_udev(files_of("hgx", "hgx01"))
    install(machine, files)
    install(machine, {**files, "etc/nccl.conf": "with no banner"})
    machine.take_calls()
    install(machine, {})

    assert [path for path in files if machine.read(path)] == ["etc/nccl.conf"]
    assert machine.read("etc/nccl.conf") == "theirs"
    assert machine.take_calls()[0] == "systemctl disable --now fabricgen-nics.service"


def test_a_plan_that_netplan_refuses_is_taken_back(machine):
    install(machine, {NETPLAN: "old", "etc/nccl.conf": "old"})
    machine.put("failing", "netplan generate")

    with pytest.raises(Failure, match="has its old files"):
        install(machine, {NETPLAN: "new", "etc/nccl.conf": "new"})

    assert (machine.read(NETPLAN), machine.read("etc/nccl.conf")) == ("old", "old")


def test_nothing_is_put_in_force_until_udev_has_named_the_nics(machine):
    files = files_of("hgx", "hgx01")
    machine.put(BOOT_ID, "first")

    assert install(machine, files)["needs_reboot"]
    assert not install(machine, files)["changed"]
    machine.put(BOOT_ID, "second")
    for rail in range(8):
        machine.put(f"sys/class/net/eth_rail{rail}")
        machine.put(f"sys/class/infiniband/roce_rail{rail}")
    result = install(machine, files)

    assert (result["changed"], result["needs_reboot"]) == (False, False)
    assert not [call for call in machine.take_calls() if "apply" in call or "restart" in call]


def test_a_changed_bond_is_brought_up_and_then_its_ports(machine):
    files = files_of("dgx", "dgx01")
    bond = next(path for path in files if "bond0" in path)
    install(machine, files)
    machine.take_calls()
    install(machine, {**files, bond: files[bond] + "# Changed\n"})

    reload, *ups = machine.take_calls()
    raised = [next(p for p in files if call.split()[-1] in files[p]) for call in ups]
    assert reload == "nmcli connection reload"
    assert [path.split("-")[-1] for path in raised] == [
        f"{name}.nmconnection" for name in ("bond0", "ens6f0np0", "ens6f1np1")
    ]


def test_a_damaged_record_is_named(machine):
    machine.put("var/lib/fabricgen/host.json", "{")

    with pytest.raises(Failure, match=r"host\.json is damaged"):
        install(machine, {})
