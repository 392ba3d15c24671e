"""A fault in the settings of one switch or host."""

from collections.abc import Iterator

from fabricgen.findings import Fix
from fabricgen.linting.rule import Fault
from fabricgen.site.model import Host, Switch
from fabricgen.site.origins import Path

# A refused setting of one interface, service or VRF says nothing about the others.
_TABLES = ("interface", "service", "vrf")


def fault_at(
    device: Switch | Host,
    message: str,
    hint: str,
    *sources: Path,
    fix: Fix | None = None,
    is_doubtful: bool = False,
) -> Fault:
    """The source with the highest rank is blamed, and the first wins a tie."""
    return Fault(device.origins.of(*sources), (device.name,), message, hint, fix, is_doubtful)


def fault_of_omission(switch: Switch, message: str, hint: str, *sources: Path) -> Iterator[Fault]:
    """Something is missing that the sources need.

    It is not reported if it may have been written and refused, as a masked or misspelt setting
    is. It is doubtful in a file that need not be the whole config.
    """
    owners = {source[:2] if source[0] in _TABLES else source[:1] for source in sources}
    paths = (refusal.path for refusal in switch.view.refusals if refusal.kind != "secret")
    if not any(path[:1] in owners or path[:2] in owners for path in paths):
        yield fault_at(switch, message, hint, *sources)._replace(guess=if_whole(switch))


def if_whole(*switches: Switch) -> str:
    """The guess behind what these lack. A file with no hostname may be a part of a config."""
    part = next((switch for switch in switches if not switch.view.services.has_hostname), None)
    return f"the file of {part.name}, which sets no hostname, is its whole config" if part else ""


def variable_fault(hosts: list[Host], name: str, message: str, hint: str) -> Fault:
    return Fault(hosts[0].origins.of(("env", name)), tuple(h.name for h in hosts), message, hint)
