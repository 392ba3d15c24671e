"""The faults of names that are used and not defined, which several rules share out."""

from collections.abc import Iterator

from fabricgen.findings.phrases import closest, quoted
from fabricgen.linting.blame import fault_at, if_whole
from fabricgen.linting.objections import found_on_switches
from fabricgen.linting.rule import Fault, shared_by_rules
from fabricgen.network.model import Network
from fabricgen.nvue.named_objects import VRF, NameGroup
from fabricgen.nvue.references import Reference
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Switch
from fabricgen.values.groups import grouped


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
    # A switch takes a leak from a VRF that it lacks, so only a slip of the pen loses a route.
    is_spare = "from-vrf" in source and kind is VRF and not meant
    fault = fault_at(switch, message, hint, source, (*table, name))
    if not is_read:
        return fault
    if name == source[-1]:
        fault = fault._replace(origin=switch.origins.key(source))
    # Whoever blanked out a file's addresses may have cut a whole table from it as well.
    is_cut = not choices and any(r.is_masked and r.kind == "invalid" for r in switch.view.refusals)
    return fault._replace(
        is_doubtful=is_spare, is_note=is_cut, guess=if_whole(switch), lacks=((*table, name),)
    )
