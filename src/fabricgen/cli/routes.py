"""`fabricgen routes`."""

import json
from pathlib import Path

import click

from fabricgen.cli.failures import as_unusable
from fabricgen.cli.formats import FORMATS, Results, say
from fabricgen.cli.parameters import cabling_option, format_option, release_option
from fabricgen.cli.without import outage_of, without_option
from fabricgen.findings import Skipped
from fabricgen.findings.phrases import counted
from fabricgen.values.releases import Release


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.argument("switch")
@click.option("--vrf", default="default", metavar="VRF", help="The VRF, if not the default one.")
@click.option("--to", metavar="PREFIX", help="Explain the route to a prefix or an address.")
@without_option
@format_option(["text", "json"], "routes")
@cabling_option("in PATH")
@release_option
def routes(
    path: Path,
    switch: str,
    vrf: str,
    to: str | None,
    without: tuple[str, ...],
    output_format: str,
    cabling: tuple[Path, ...],
    release: Release | None,
) -> None:
    """Show the routes that a switch will have, or explain one.

    PATH is an intent or a folder of configs.

    \b
    Examples:
      fabricgen routes intent/spectrum-x.yaml compute-leaf-su00-r0
      fabricgen routes backups/ leaf01 --vrf red --to 10.1.20.5
    """
    from fabricgen.route_table.answering import list_routes
    from fabricgen.route_table.listing import as_data, as_text
    from fabricgen.route_table.question import prefix_named
    from fabricgen.stages.examining import load_site

    with as_unusable():
        prefix = None if to is None else prefix_named(to)
        loaded = load_site(path, release, cabling)
        if not loaded.network:
            say(FORMATS[output_format](Results(findings=loaded.findings)))
            raise SystemExit(1)
        outage = outage_of(loaded.network, without)
        listing = list_routes(loaded.network, switch, vrf, prefix, outage)
    listing.skipped.extend(loaded.beside)
    if loaded.findings:
        first = loaded.findings[0]
        what = f"{counted(len(loaded.findings), 'finding')} from reading {path}, which lint lists"
        listing.skipped.append(Skipped(what, f"the first is {first.rule}, at {first.position}"))
    say(json.dumps(as_data(listing), indent=2) if output_format == "json" else as_text(listing))
