"""Routing engines and their roots. OpenSM's last resort is minhop, which allows credit loops."""

from collections.abc import Iterator
from itertools import islice

from fabricgen.findings import Severity
from fabricgen.findings.phrases import closest, listed, quoted, suggest
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.subnets import fault_at, fault_of, managers, option_files
from fabricgen.network.model import Network
from fabricgen.opensm.guid_list import GuidList
from fabricgen.opensm.options import ENGINES, NVIDIA_ENGINES, OptionFile
from fabricgen.opensm.raw_file import RawWord
from fabricgen.opensm.topology import SubnetMap


@rule("ib-engine-unknown", Severity.ERROR)
def engine_unknown(network: Network) -> Iterator[Fault]:
    """The manager does not have a routing engine of that name.

    It goes on to the next in the list, and at last to minhop. Names are case-sensitive, and the
    adaptive `ar_` engines are NVIDIA's.
    """
    for manager, options in option_files(network):
        known = (*ENGINES, *(() if manager.software == "opensm" else NVIDIA_ENGINES))
        has_spare = any(word.text in known for word in options.engines)
        may_be_new = manager.software == "nvidia"
        for word in (word for word in options.engines if word.text not in (*known, "=")):
            cure = next((name for name in known if name.lower() == word.text.lower()), None)
            if word.text in NVIDIA_ENGINES:
                message = f"Only NVIDIA's manager has {word}, and upstream OpenSM wrote this file."
                if not has_spare:
                    yield fault_at(word, message, "add `,updn`, or run NVIDIA's manager")
            elif (is_slip := bool(cure or closest(word.text, known))) or not may_be_new:
                message, hint = f"There is no routing engine {word}.", suggest(word.text, known)
                guess = "" if is_slip else "the manager is no newer than those that lint knows"
                yield fault_at(word, message, hint, cure, has_spare, guess)


@rule("ib-ftree-unfit", Severity.WARNING)
def ftree_unfit(network: Network) -> Iterator[Fault]:
    """ftree will give up on this subnet, and no other engine follows it.

    It needs `lmc 0`, at least two tiers, and all hosts on the lowest. Without a root file it also
    gives up as soon as one link fails. OpenSM then routes with minhop.
    """
    for manager, options in option_files(network):
        engines = [word for word in options.engines if word.text not in ("minhop", "no_fallback")]
        if engines and engines[-1].text == "ftree":
            for word, cause in islice(_ftree_obstacles(options, engines[-1], manager.topology), 1):
                hint = "write `routing_engine ftree,updn`"
                yield fault_at(word, f"ftree gives up {cause}.", hint)


def _ftree_obstacles(
    options: OptionFile, engine: RawWord, topology: SubnetMap | None
) -> Iterator[tuple[RawWord, str]]:
    if (lmc := options.number("lmc")).value and lmc.word:
        yield lmc.word, "unless `lmc` is 0"
    if topology and len(topology.switches) == 1 and topology.dump.is_whole:
        yield engine, "on a single switch"
    if topology and not options.word("cn_guid_file"):
        uneven = (switch for switch in topology.host_counts if topology.leaves_next_to(switch))
        if upper := min(uneven, key=topology.host_counts.__getitem__, default=None):
            yield engine, f"because {quoted(upper.description)} has hosts, as the next tier does"
    if not options.word("root_guid_file") and not options.is_open("root_guid_file"):
        yield engine, "when a link fails, since it has no `root_guid_file`"


@rule("ib-roots-wrong", Severity.WARNING)
def roots_wrong(network: Network) -> Iterator[Fault]:
    """The root file is not the list of the top tier's switches.

    Traffic between leaves passes only through the switches listed. A line that OpenSM cannot read,
    or a leaf among the roots, makes it guess the roots or fall back to minhop.
    """
    for manager in managers(network):
        if not (roots := manager.roots):
            continue
        yield from (fault_of(each, "OpenSM guesses the roots.") for each in roots.problems)
        if not roots.entries and not roots.problems:
            if manager.options and manager.options.word("root_guid_file"):
                yield fault_at(roots.raw.start, "This file lists no root.", "list the top tier")
        elif manager.topology and not roots.problems:
            yield from _root_faults(roots, manager.topology)


def _root_faults(roots: GuidList, topology: SubnetMap) -> Iterator[Fault]:
    if not topology.dump.is_whole or not all(switch.guid for switch in topology.switches):
        return
    hosts, faults = topology.host_counts, []
    for guid, word, _ in roots.entries:
        if guid not in topology.nodes and guid not in topology.port_guids:
            message = f"No switch in {topology.source} has this GUID."
            faults.append(fault_at(word, message, "correct it"))
        elif (node := topology.nodes.get(guid)) and node.kind == "switch":
            around = [hosts[other] for other in topology.neighbours[node]]
            if around and min(around) == 0 and hosts[node] > max(around):
                message = f"{quoted(node.description)} is a leaf."
                faults.append(fault_at(word, message, "list only the top tier"))
    yield from faults
    known = [topology.nodes[entry.guid] for entry in roots.entries if entry.guid in topology.nodes]
    # Roots that are cabled alike have the same peers.
    unlike = {frozenset(topology.neighbours[root]): root for root in known}.values()
    peers = {peer: None for root in unlike for peer in topology.peers_of(root)}
    if not faults and (left_out := [peer for peer in peers if peer not in set(known)]):
        names = listed(quoted(switch.description) for switch in left_out)
        hint = f"add {listed(f'{switch.guid:#018x}' for switch in left_out)}"
        message = f"The roots lack {names}, which will lie idle."
        yield fault_at(roots.entries[-1].word, message, hint)


@rule("ib-credit-loop", Severity.WARNING)
def credit_loop(network: Network) -> Iterator[Fault]:
    """minhop routes a subnet in which switches with hosts form a ring.

    Shortest paths round a ring can each wait for the next one's buffers, which stops the fabric.
    """
    for manager, options in option_files(network):
        first = options.engines[0] if options.engines else None
        # NVIDIA's default is another engine.
        is_minhop = first.text == "minhop" if first else manager.software != "nvidia"
        is_known = not options.is_open("routing_engine")
        if is_minhop and is_known and manager.topology and (ring := manager.topology.ring()):
            names = listed(sorted({quoted(switch.description) for switch in ring}))
            message = f"With minhop, paths round {names} can deadlock."
            hint = "write `routing_engine updn`, or `nue`"
            yield fault_at(first or options.raw.start, message, hint)
