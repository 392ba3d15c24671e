"""Variations on the example that has MLAG, iBGP, a border and a switch's other settings."""

import base64
from functools import reduce

from fabricgen.nvue.commands import to_commands
from tests.support.workspace import edited, example

SSH_KEY = base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes(range(32))).decode()
EBGP = ("    routing: ibgp\n", ""), ("asns: 4200000000", "asns: 4200000000-4200000099")
EVPN_MULTIHOMING = tuple(
    (f"mlag\n        peerlink: {{ports: {ports}, speed: 100G}}", "evpn")
    for ports in ("swp49-50", "swp55-56")
)


def border(*edits, rest=""):
    """Each edit is the old text and the new. `rest` goes on after the last key of `switches`."""
    return reduce(lambda text, edit: edited(text, *edit), edits, example("evpn-border")) + rest


def with_overrides(*overrides):
    return "overrides:\n" + "".join(f"  - {override}\n" for override in overrides)


def settings(switch):
    """The switch's commands, less `nv set`."""
    return {line.removeprefix("nv set ") for line in to_commands(switch.tree).splitlines()}


def below(switch, prefix):
    """What follows these words, in the commands that start with them."""
    start = prefix + " "
    return {line.removeprefix(start) for line in settings(switch) if line.startswith(start)}
