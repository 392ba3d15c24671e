"""The faults of names that are used and not defined, which several rules share out."""

import re
from collections.abc import Iterator

from fabricgen.findings.phrases import closest, quoted
from fabricgen.linting.blame import fault_at, fault_of_omission, if_whole
from fabricgen.linting.objections import found_on_switches
from fabricgen.linting.rule import Fault, shared_by_rules
from fabricgen.network.model import Network
from fabricgen.nvue.named_objects import NameGroup
from fabricgen.nvue.references import Reference
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Switch
from fabricgen.site.origins import Path
from fabricgen.values.groups import grouped

_BLANKED_ADDRESS = re.compile(r"\d\.[xX]{2,3}\b")


@shared_by_rules
def _references(network: Network) -> list[tuple[Switch, list[Reference]]]:
    return list(found_on_switches(network, SwitchView.undefined_references, by_overrides=True))


def undefined_name_faults(network: Network, group: NameGroup) -> Iterator[Fault]:
    return (fault for fault, _, _ in undefined_names(network, group))


def undefined_names(network: Network, group: NameGroup) -> Iterator[tuple[Fault, Switch, str]]:
    """In a switch's file, the first use of a name stands for all."""
    for switch, references in _references(network):
        own = [each for each in references if each.kind.group is group]
        for alike in grouped(own, lambda each: (each.table, each.name)):
            for each in alike[:1] if network.site.is_read else alike:
                yield _fault(switch, each, network.site.is_read), switch, each.name


def _fault(switch: Switch, reference: Reference, is_read: bool) -> Fault:
    kind, name, source, table, choices = reference
    message = f"{switch.name} has no {kind.noun} {quoted(name)}."
    hint = f"define it under `{' '.join(table)}`"
    built_in = (word for word in kind.built_in.split("|") if word.replace("-", "_").isidentifier())
    if meant := closest(name, (*choices, *built_in)):
        hint = f"did you mean {quoted(meant)}? If not, {hint}"
    fault = fault_at(switch, message, hint, source, (*table, name))
    fault = fault._replace(lacks=((*table, name),))
    if not is_read:
        return fault
    if name == source[-1]:
        fault = fault._replace(origin=switch.origins.key(source))
    # Whoever blanked out a file's addresses may have cut a whole table from it as well.
    is_cut = not choices and _is_blanked(switch)
    guess = "no table was cut from the file when its addresses were blanked" * is_cut
    return fault._replace(is_note=is_cut, guess=guess or if_whole(switch))


def _is_blanked(switch: Switch) -> bool:
    is_masked = any(each.is_masked and each.kind == "invalid" for each in switch.view.refusals)
    return is_masked or any(_BLANKED_ADDRESS.search(line.position.text) for line in switch.unread)


def unknown_number_faults(network: Network) -> Iterator[Fault]:
    """A VLAN interface or a VNI's settings, for a number that no switch has.

    If others have it, the rules that compare switches tell better which line is wrong.
    """
    for switch, found in found_on_switches(network, _unknown_numbers, by_overrides=True):
        views = network.views.values()
        for noun, number, source in found if switch.view.services.has_hostname else ():
            if not any(number in _numbers(view)[noun] for view in views):
                message = f"{switch.name} has no {noun} {number}."
                hint = f"correct the number, or add the {noun} under `bridge domain`"
                for fault in fault_of_omission(switch, message, hint, source):
                    yield fault._replace(lacks=(("bridge",),))


def _numbers(view: SwitchView) -> dict[str, set[int | None]]:
    ports = view.bridging.ports.values()
    of_vrfs = (vlan for _, vlan, _ in view.overlay.vrf_vlans())
    of_ports = (vlan for port in ports for vlan in (port.untagged, *port.vlans))
    return {
        "VLAN": {1, *view.bridging.vlans, *of_vrfs, *of_ports},
        "VNI": {vni.number for vni in view.routing.vnis},
    }


def _unknown_numbers(view: SwitchView) -> list[tuple[str, int, Path]]:
    used = [("VNI", *each) for each in view.routing.tuned_vnis.items()]
    used += (
        ("VLAN", vlan, view.interface_source(name))
        for vlan, name in view.svis.items()
        if vlan not in view.bridging.vlans and view.bridging.vlans and not name.endswith("_l3")
    )
    known = _numbers(view) if used else {}
    return [each for each in used if each[1] not in known[each[0]]]
