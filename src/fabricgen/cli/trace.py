"""`fabricgen trace`."""

import json
from pathlib import Path

import click

from fabricgen.cli.failures import as_unusable
from fabricgen.cli.formats import FORMATS, Results, say
from fabricgen.cli.parameters import cabling_option, format_option, release_option
from fabricgen.cli.without import outage_of, without_option
from fabricgen.findings.phrases import counted
from fabricgen.values.releases import Release

# After one of these findings, a network that the hosts share may have gone unread.
_HIDE_NETWORKS = (
    *("nvue-syntax", "nvue-no-config", "system-duplicate-hostname"),
    *("cabling-syntax", "cabling-port-reused"),
)


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.argument("source", metavar="HOST[:RAIL]")
@click.argument("destination", metavar="HOST[:RAIL]")
@click.option("--fabric", metavar="NAME", help="The fabric to cross, if the hosts share several.")
@click.option("--dscp", type=click.IntRange(0, 63), help="Send this DSCP, not the host's own.")
@click.option("--isolated", is_flag=True, help="Succeed only if the hosts share no network.")
@without_option
@format_option(["text", "json"], "trace")
@cabling_option("in PATH")
@release_option
def trace(
    path: Path,
    source: str,
    destination: str,
    fabric: str | None,
    dscp: int | None,
    isolated: bool,
    without: tuple[str, ...],
    output_format: str,
    cabling: tuple[Path, ...],
    release: Release | None,
) -> None:
    """Follow an RDMA packet and its CNP, hop by hop.

    PATH is an intent or a folder of configs. RAIL is a rail's number, or the name of an
    interface or an RDMA device.

    \b
    Examples:
      fabricgen trace intent/spectrum-x.yaml gpu001:0 gpu016:3
      fabricgen trace intent/evpn-vxlan.yaml web01 db01 --without spine01
      fabricgen trace backups/ server01 server04 --cabling topology.dot
    """
    from fabricgen.stages.examining import load_site
    from fabricgen.trace import table
    from fabricgen.trace.tracer import trace_isolation, trace_site

    with as_unusable():
        loaded = load_site(path, release, cabling)
        if not loaded.network:
            say(FORMATS[output_format](Results(findings=loaded.findings)))
            raise SystemExit(1)
        follow = trace_isolation if isolated else trace_site
        outage = outage_of(loaded.network, without)
        result = follow(loaded.network, source, destination, fabric, dscp, outage)
    for each in loaded.beside:
        result.note(f"Skipped {each.what}: {each.reason}.")
    if loaded.findings:
        first = loaded.findings[0]
        result.note(
            f"Reading {path} gave {counted(len(loaded.findings), 'finding')}, which lint lists."
            f" The first is {first.rule}, at {first.position}."
        )
    if result.isolation and not result.isolation.shared:
        result.isolation.unknown += (
            f"{finding.position} was not read: see {finding.rule}."
            for finding in loaded.findings
            if finding.rule in _HIDE_NETWORKS
        )
    if output_format == "json":
        say(json.dumps(table.as_data(result), indent=2))
    else:
        say(table.as_text(result, lambda text: click.style(text, fg="red", bold=True)))
    raise SystemExit(int(result.verdict != "isolated" if isolated else result.is_broken))
