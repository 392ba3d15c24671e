"""Each switch's tree, in both of NVUE's forms."""

from collections.abc import Iterator
from functools import partial

from fabricgen.nvue.commands import to_commands
from fabricgen.nvue.tree import Tree, get, subtree
from fabricgen.nvue.yaml_form import to_yaml
from fabricgen.render.output import BANNER, Output
from fabricgen.site.model import Site, Switch

_PATCH_ONLY = """\
# Apply it with `nv config patch`. It holds no users or passwords, so never boot from it
# or use it with `nv config replace`: that would delete every account.
"""


def switch_files(site: Site) -> Iterator[Output]:
    for name, switch in site.switches.items():
        yield Output(f"switches/{name}.nv", partial(_commands, switch))
        yield Output(f"switches/{name}.yaml", partial(_yaml, switch))
        if any(map(_breakout, subtree(switch.tree, "interface").values())):
            yield Output(f"breakouts/{name}.yaml", partial(_breakouts, switch))


def _heading(switch: Switch) -> str:
    return f"# {BANNER}\n# {switch.name}: {switch.platform.name}, Cumulus Linux {switch.release}\n"


def _commands(switch: Switch) -> str:
    return _heading(switch) + to_commands(switch.tree)


def _yaml(switch: Switch) -> str:
    return _heading(switch) + _PATCH_ONLY + to_yaml(switch.tree)


def _breakout(interface: Tree) -> Tree:
    return subtree(interface, "link", "breakout")


def _breakouts(switch: Switch) -> str:
    cages = {
        name: {"type": get(interface, "type", default="swp"), "link": {"breakout": breakout}}
        for name, interface in switch.tree["interface"].items()
        if (breakout := _breakout(interface))
    }
    note = "# On a new switch, patch and apply this first: QoS needs the split ports to exist.\n"
    return _heading(switch) + note + to_yaml({"interface": cages})
