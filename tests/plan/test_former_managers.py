"""The lock remembers each host that was given OpenSM's files."""

import pytest
import yaml

from tests.support.subnets import forget_history
from tests.support.workspace import edited, example, spectrum_x

EXAMPLE = example("infiniband")
DROPPED = edited(EXAMPLE, "hosts: sm[1-2]", "hosts: sm2")


def former(workspace):
    inventory = yaml.safe_load((workspace.out / "ansible/inventory.yml").read_text())
    hosts = inventory.get("former_subnet_managers", {"hosts": {}})["hosts"]
    return {host: variables["fabricgen_heirs"] for host, variables in hosts.items()}


@pytest.mark.parametrize("has_history", [True, False])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (DROPPED, {"sm1": ["compute"]}),
        (edited(DROPPED, "names: sm[1-2]", "names: sm2"), {"sm1": ["compute"]}),
        (edited(DROPPED, "  compute:", "  renamed:"), {"sm1": ["renamed"]}),
        (edited(EXAMPLE, ": opensm", ": ufm"), {"sm1": ["compute"], "sm2": ["compute"]}),
        (edited(EXAMPLE, ": opensm", ": nvidia"), {}),
        (
            spectrum_x().replace("name: test", "name: infiniband").replace("compute:", "roce:"),
            {"sm1": [], "sm2": []},
        ),
    ],
    ids=["manager", "host", "renamed", "ufm", "nvidia", "fabric"],
)
def test_one_that_leaves_is_remembered_by_every_later_render(
    workspace, text, expected, has_history
):
    workspace.render(EXAMPLE)
    if not has_history:
        forget_history(workspace)
    workspace.render(text)

    assert former(workspace) == expected
    assert workspace.try_render(text, "--check").exit_code == 0


def test_one_that_returns_or_is_deleted_from_the_lock_is_not_stopped(workspace):
    for text in (EXAMPLE, DROPPED, EXAMPLE):
        workspace.render(text)
    assert former(workspace) == {}

    workspace.render(DROPPED)
    workspace.lock.write_text(edited(workspace.lock.read_text(), "      sm1: opensm\n", ""))
    workspace.render(DROPPED)
    assert former(workspace) == {}
